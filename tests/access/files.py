from resources.services.editing import update_resource
from tests import campus
from tests.access.rules import READERS, Rule, one
from tests.resources.files import documents


def holding(name, content, *more):
    def args(world):
        upload = campus.upload(name, content)
        update_resource(actor=world.owner, resource_id=world.resource.pk, changes={}, upload=upload)
        campus.run_jobs()
        return [world.resource.pk, *more]

    return args


RULES = [
    Rule("files:download", READERS, args=one),
    Rule("files:thumbnail", READERS, args=holding("a.png", documents.image())),
    Rule("files:page", READERS, args=holding("a.png", documents.image(), 1)),
    Rule("api:download", READERS, args=one),
]
