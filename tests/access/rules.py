"""The words in which the tables of this folder say who may use each URL."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace

from tests import campus

SECRET = "Zugzwang"  # in the title of the world's restricted resource

EDITORS = {"coeditor", "owner", "admin"}
CONTROLLERS = {"owner", "admin"}
READERS = EDITORS | {"classmate"}
TEACHERS = EDITORS | {"colleague"}
ADMIN = {"admin"}
SIGNED_IN = READERS | TEACHERS | {"student", "reviewer", "moderator"}
ANYONE = SIGNED_IN | {"visitor", "suspended"}


@dataclass(frozen=True)
class Rule:
    """`args` and `data` are functions of the world, and may add to it; `args` runs once for all roles.

    Those `allowed` must succeed.
    """

    url_name: str
    allowed: set[str]
    method: str = "get"
    args: Callable = lambda world: []
    data: Callable = lambda world: {}
    multipart: bool = field(default=False, kw_only=True)  # for the API, which otherwise gets JSON


def one(world):
    return [world.resource.pk]


def build_world():
    """One account in each role, and a resource of two versions that is shared with `owner`'s course alone."""
    world = SimpleNamespace(
        visitor=None,
        student=campus.person("student"),
        classmate=campus.person("classmate"),
        suspended=campus.person("suspended", role="admin"),
        owner=campus.person("owner", role="teacher"),
        coeditor=campus.person("coeditor", role="teacher"),
        colleague=campus.person("colleague", role="teacher"),
        reviewer=campus.person("reviewer", role="reviewer", permissions=["review"]),
        moderator=campus.person("moderator", role="moderator", permissions=["moderate"]),
        admin=campus.person("admin", role="admin"),
    )
    world.course = campus.course(world.owner, world.classmate, world.suspended)
    world.resource = campus.resource(
        world.owner,
        f"{SECRET} solutions",
        visibility="private",
        courses=[world.course],
        editors=[world.coeditor],
        file=campus.upload(),
    )
    campus.api_of(world.owner).patch(
        f"/api/v1/resources/{world.resource.pk}/", {"description": "Worked through."}
    )
    campus.run_jobs()
    world.resource.refresh_from_db()
    return world
