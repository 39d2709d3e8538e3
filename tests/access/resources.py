from resources.services.activity import rate_resource
from resources.services.trash import trash_resource
from tests import campus
from tests.access.rules import ANYONE, CONTROLLERS, EDITORS, READERS, SIGNED_IN, TEACHERS, Rule, one

RATERS = {"classmate", "admin"}


def first_version(world):
    return [world.resource.pk, 1]


def trashed(world):
    return [trash_resource(actor=world.owner, resource_id=world.resource.pk).pk]


def rated(world):
    rate_resource(actor=world.classmate, resource_id=world.resource.pk, stars=4)
    return one(world)


def given(**data):
    return lambda world: data


RULES = [
    Rule("resources:library", ANYONE),
    Rule("resources:teachers", ANYONE),
    Rule("resources:shelf", SIGNED_IN),
    Rule("resources:named_shelf", SIGNED_IN, args=lambda world: ["history"]),
    Rule("resources:notifications", SIGNED_IN),
    Rule("resources:own", SIGNED_IN),
    Rule("resources:trash", SIGNED_IN, args=lambda world: trashed(world)[:0]),
    Rule("resources:new", TEACHERS),
    Rule("resources:new", TEACHERS, "post", data=given(title="New", type="tool", visibility="campus")),
    Rule("resources:detail", READERS, args=one),
    Rule("resources:mark", READERS, "post", one, given(set="planned")),
    Rule("resources:rate", RATERS, "post", one, given(stars=4)),
    Rule("resources:reviews", READERS, args=one),
    Rule("resources:edit", EDITORS, args=one),
    Rule(
        "resources:edit",
        EDITORS,
        "post",
        one,
        given(title="New", type="tool", started_from=2, expected_version=2),
    ),
    Rule("resources:delete", CONTROLLERS, "post", one),
    Rule("resources:undelete", CONTROLLERS, "post", trashed),
    Rule("resources:purge", CONTROLLERS, "post", trashed),
    Rule("resources:ticks", TEACHERS, args=lambda world: ["groups"]),
    Rule(
        "resources:ticks", CONTROLLERS, args=lambda w: ["courses"], data=lambda w: {"resource": w.resource.pk}
    ),
    Rule("resources:sharing", CONTROLLERS, args=one),
    Rule("resources:sharing", CONTROLLERS, "post", one, given(visibility="public")),
    Rule(
        "resources:share_with_person",
        CONTROLLERS,
        "post",
        one,
        lambda w: {"person": w.student.pk, "access": "edit"},
    ),
    Rule(
        "resources:share_with_person",
        CONTROLLERS,
        "post",
        one,
        lambda w: {"person": w.coeditor.pk, "access": "own"},
    ),
    Rule("resources:versions", READERS, args=one),
    Rule("resources:version", READERS, args=lambda world: [world.resource.pk, 2]),
    Rule("resources:restore_version", EDITORS, "post", first_version),
    Rule("resources:withdraw_version", EDITORS, "post", first_version),
    Rule("api:resources", SIGNED_IN),
    Rule("api:resources", TEACHERS, "post", data=given(title="New")),
    Rule("api:resource", READERS, args=one),
    Rule("api:resource", EDITORS, "patch", one, given(title="New")),
    Rule("api:resource", CONTROLLERS, "patch", one, given(visibility="public")),
    Rule("api:resource", CONTROLLERS, "delete", one),
    Rule("api:sharing", CONTROLLERS, args=one),
    Rule("api:sharing", CONTROLLERS, "patch", one, given(visibility="public")),
    Rule("api:transfer", CONTROLLERS, "post", one, lambda world: {"owner": world.colleague.pk}),
    Rule("api:versions", READERS, args=one),
    Rule(
        "api:versions", EDITORS, "post", one, lambda world: {"file": campus.upload("new.txt")}, multipart=True
    ),
    Rule("api:version", READERS, args=first_version),
    Rule("api:version", EDITORS, "patch", first_version, given(is_withdrawn=True)),
    Rule("api:version_changes", READERS, args=first_version),
    Rule("api:restore_version", EDITORS, "post", first_version),
    Rule("api:views", READERS, "post", one),
    Rule("api:marks", READERS, "patch", one, given(planned=True)),
    Rule("api:rating", {"classmate"}, args=rated),
    Rule("api:rating", RATERS, "put", one, given(stars=5)),
    Rule("api:rating", READERS, "delete", one),
    Rule("api:reviews", READERS, args=one),
    Rule("api:own_resources", SIGNED_IN),
    Rule("api:trash", SIGNED_IN, args=lambda world: trashed(world)[:0]),
    Rule("api:trashed", CONTROLLERS, "post", trashed),
    Rule("api:trashed", CONTROLLERS, "delete", trashed),
    Rule("api:subjects", SIGNED_IN),
    Rule("api:shelf", SIGNED_IN, args=lambda world: ["plan"]),
    Rule("api:notifications", SIGNED_IN),
    Rule("api:notifications", SIGNED_IN, "post", data=given(ids=[1])),
]
