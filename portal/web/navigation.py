"""The portal's menus, which span the apps."""

from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, active_user, can
from accounts.models import Permission


@dataclass(frozen=True)
class Link:
    url_name: str
    icon: str
    title: Promise
    purpose: Promise | None = None
    permissions: tuple[Permission, ...] = ()  # any one of them will do

    @cached_property
    def url(self) -> str:
        return reverse(self.url_name)


ACCOUNTS, PORTAL = (Permission.MANAGE_ACCOUNTS,), (Permission.MANAGE_PORTAL,)
RESOURCES = (Permission.MANAGE_RESOURCES,)
REVIEW, MODERATE = (Permission.REVIEW,), (Permission.MODERATE,)

LIBRARY = Link("resources:library", "library", _("Library"))
FOR_VISITORS = [LIBRARY, Link("accounts:sign_in", "person", _("Sign in"))]
SECTIONS = [
    Link("recommender:home", "today", _("Today")),
    LIBRARY,
    Link("teaching:courses", "course", _("Courses")),
    Link("groups:list", "group", _("Groups")),
    Link("resources:shelf", "bookmark", _("My shelf")),
    Link("resources:own", "upload", _("Teach"), permissions=(Permission.TEACH,)),
    Link("manage", "settings", _("Manage"), permissions=ACCOUNTS + PORTAL + RESOURCES + REVIEW + MODERATE),
]
MANAGE_PAGES = [
    Link(
        "accounts:list",
        "person",
        _("Accounts"),
        _("Add people, change their roles and suspend them."),
        ACCOUNTS,
    ),
    Link("accounts:roles", "key", _("Roles"), _("What each role may do, and new roles."), ACCOUNTS),
    Link(
        "import_roster", "upload", _("Import a roster"), _("Add and update accounts from a table."), ACCOUNTS
    ),
    Link("import_catalogue", "folder", _("Import a catalogue"), _("Add resources from a table."), RESOURCES),
    Link("access", "lock", _("Check access"), _("Why a person can or cannot see a resource."), RESOURCES),
    Link(
        "teaching:review_queue",
        "check",
        _("Review"),
        _("Approve or return what waits to be published."),
        REVIEW,
    ),
    Link("teaching:reports", "flag", _("Reports"), _("What readers say is wrong with a resource."), MODERATE),
    Link(
        "groups:rings",
        "shield",
        _("Suspicious activity"),
        _("Accounts that seem to rate in concert."),
        MODERATE,
    ),
    Link("teaching:subjects", "tag", _("Subjects"), _("The tree of subjects and knowledge points."), PORTAL),
    Link(
        "search:insights", "search", _("Search"), _("What people look for, and synonyms that help."), PORTAL
    ),
    Link(
        "recommender:runs",
        "spark",
        _("Recommendations"),
        _("How the daily lists are made and received."),
        PORTAL,
    ),
    Link("audit_log", "history", _("Audit log"), _("Who signed in, and who changed what."), ACCOUNTS),
    Link("status", "chart", _("Status"), _("Workers, waiting jobs, the search index and storage."), PORTAL),
    Link(
        "accounts:site_settings",
        "settings",
        _("Settings"),
        _("Your name, logo and colour, registration, review, and how long activity is kept."),
        PORTAL,
    ),
]


def sections_for(actor: Actor) -> list[Link]:
    return _allowed(actor, SECTIONS) if active_user(actor) else FOR_VISITORS


def manage_pages_for(actor: Actor) -> list[Link]:
    return _allowed(actor, MANAGE_PAGES)


def _allowed(actor: Actor, links: list[Link]) -> list[Link]:
    return [link for link in links if not link.permissions or any(can(actor, p) for p in link.permissions)]
