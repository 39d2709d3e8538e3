from resources.services.editing import update_resource
from tests import campus
from tests.access.rules import READERS, TEACHERS, Rule, one
from tests.resources.files import documents


def holding(name, content, *more):
    def args(world):
        upload = campus.upload(name, content)
        update_resource(actor=world.owner, resource_id=world.resource.pk, changes={}, upload=upload)
        campus.run_jobs()
        return [world.resource.pk, *more]

    return args


def new_file(world):
    return {"file": campus.upload(), "type": "tool", "visibility": "campus"}


RULES = [
    Rule("files:download", READERS, args=one),
    Rule("files:thumbnail", READERS, args=holding("a.png", documents.image())),
    Rule("files:page", READERS, args=holding("a.png", documents.image(), 1)),
    Rule("files:read", READERS, args=one),
    Rule("files:upload", TEACHERS),
    Rule("files:upload", TEACHERS, "post", data=new_file),
    Rule("api:download", READERS, args=one),
    Rule("api:file", READERS, args=one),
    Rule("api:file_text", READERS, args=one),
    Rule("api:file_page", READERS, args=holding("a.png", documents.image(), 1)),
    Rule("api:playback", READERS, args=one),
    Rule(
        "api:playback",
        READERS,
        "post",
        holding("a.wav", documents.silence(1)),
        lambda world: {"position": 0, "duration": 1, "played": []},
    ),
    Rule("api:upload_proposals", TEACHERS, "post", data=lambda world: {"paths": ["a.txt"]}),
    Rule("api:uploads", TEACHERS, "post", data=new_file, multipart=True),
]
