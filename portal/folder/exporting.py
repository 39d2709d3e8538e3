"""Writes the portal's data as a folder that `import_data` reads back."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from accounts.actors import Actor, require_system
from accounts.models import Course, Enrolment, Membership, Role, StudyGroup, Trust, User
from portal.core import audit
from portal.core.errors import Invalid
from portal.core.folder_ids import folder_ids
from portal.core.storage import copy_out, side_by_side
from portal.core.tables import write_table
from portal.folder.layout import ACTIONS, FILES
from recommender.models import Goal, Preferences
from resources.models import Event, Placement, Rating, Resource, StoredFile, Visibility
from resources.selectors.subjects import SubjectTree

Rows = Iterator[Sequence[object]]

CHUNK = 5_000
# What Windows or a path does not allow in a file's name.
UNSAFE_IN_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^\.+$')


def export_folder(*, actor: Actor, path: Path, written: Callable[[str, int], None]) -> None:
    """`written` hears each file's name and number of rows. The folder appears only once it is whole."""
    require_system(actor)
    try:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise Invalid(f"{path} is not an empty folder. Name a new one, so that nothing is overwritten.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=".export-", dir=path if path.exists() else path.parent
        ) as draft:
            export = _Export(actor, Path(draft))
            for kind, layout in FILES.items():
                written(f"{kind}.csv", export.write(kind, list(layout.columns)))
            list(side_by_side(lambda pair: copy_out(pair[1], pair[0]), export.files.items()))
            # It holds personal data.
            path.mkdir(mode=0o700, exist_ok=True)
            for entry in Path(draft).iterdir():
                entry.rename(path / entry.name)
    except OSError as error:
        raise Invalid(f"The export failed at {error.filename or path}: {error.strerror}.") from error
    audit.record(actor, "data.exported", path.resolve().name)


def _time(moment: datetime | None) -> str:
    return moment.isoformat() if moment else ""


class _Export:
    """Each method gives the rows of the file of its name, with the columns in the order of the layout.

    The portal may be in use meanwhile, so rows about accounts and resources newer than the start are left out.
    """

    def __init__(self, actor: Actor, folder: Path) -> None:
        self.folder, self.tree = folder, SubjectTree()
        self.library = Resource.objects.visible_to(actor)
        self.resource_ids = folder_ids(self.library)
        self.usernames = dict(User.objects.values_list("pk", "username"))
        self.files: dict[Path, str] = {}  # where each stored file is to go

    def write(self, kind: str, header: list[str]) -> int:
        count = 0

        def counted() -> Rows:
            nonlocal count
            for row in getattr(self, kind)():
                count += 1
                yield row

        write_table(self.folder / f"{kind}.csv", header, counted())
        return count

    def resources(self) -> Rows:
        for resource in self.library.select_related("file").order_by("pk").iterator(200):
            if resource.pk not in self.resource_ids:
                continue
            yield (
                self.resource_ids[resource.pk],
                resource.title,
                resource.description,
                resource.type,
                self._subject(resource.subject_id),
                "; ".join(resource.tags),
                resource.level,
                resource.language,
                resource.licence,
                resource.url,
                self._place_for(resource, resource.file) if resource.file else "",
                resource.body,
                self.usernames.get(resource.owner_id or 0, ""),
                # What has not passed review must not be published by an import.
                resource.visibility if resource.is_published else Visibility.PRIVATE.value,
                _time(resource.created_at),
                _time(resource.release_at),
            )

    def users(self) -> Rows:
        interests, goals = defaultdict(list), defaultdict(list)
        for key, subject in Preferences.objects.exclude(subjects=None).values_list("user", "subjects"):
            interests[key].append(self._subject(subject))
        for key, text in Goal.objects.values_list("user", "text"):
            goals[key].append(text)
        for user in User.objects.order_by("pk").iterator(CHUNK):
            yield (
                *(user.username, user.name, user.email, user.role_id, user.major, user.year),
                _time(user.joined_at),
                "active" if user.is_active else "suspended",
                "; ".join(sorted(interests.get(user.pk, ()))),
                "; ".join(goals.get(user.pk, ())),
            )

    def events(self) -> Rows:
        actions = list(ACTIONS)
        for user, resource, action, time in self._activity(Event, "action", "time"):
            yield user, resource, actions[action], _time(time)

    def ratings(self) -> Rows:
        for user, resource, stars, time, review in self._activity(Rating, "stars", "time", "comment"):
            yield user, resource, int(stars) if stars.is_integer() else stars, _time(time), review

    def trust(self) -> Rows:
        return (
            Trust.objects.order_by("pk")
            .values_list("user__username", "trusted__username", "weight")
            .iterator()
        )

    def groups(self) -> Rows:
        ids = folder_ids(StudyGroup.objects.all())
        members = Membership.objects.values_list("group", "user", "group__owner", "group__name", "pk")
        # The first member of a group is its owner.
        for group, user, _, name, _ in sorted(members, key=lambda row: (row[0], row[1] != row[2], row[4])):
            if group in ids and user in self.usernames:
                yield ids[group], self.usernames[user], name

    def courses(self) -> Rows:
        return Course.objects.order_by("pk").values_list("code", "term", "name", "description").iterator()

    def enrolments(self) -> Rows:
        rows = Enrolment.objects.order_by("pk").values_list(
            "course__code", "course__term", "user__username", "is_teacher"
        )
        for *cells, is_teacher in rows.iterator(CHUNK):
            yield *cells, Role.TEACHER if is_teacher else Role.STUDENT

    def sections(self) -> Rows:
        ordered = Placement.objects.order_by(
            "section__course_id", "section__position", "section_id", "position", "pk"
        )
        rows = ordered.values_list(
            "section__course__code", "section__course__term", "section__title", "resource"
        )
        for code, term, title, resource in rows.iterator(CHUNK):
            if resource in self.resource_ids:
                yield code, term, title, self.resource_ids[resource]

    def _subject(self, key: int | None) -> str:
        return " > ".join(" | ".join(filter(None, (node.name, node.name_zh))) for node in self.tree.path(key))

    def _activity(self, model: type[Event | Rating], *fields: str) -> Iterator[tuple]:
        for user, resource, *rest in (
            model.objects.order_by("pk").values_list("user", "resource", *fields).iterator(CHUNK)
        ):
            if user in self.usernames and resource in self.resource_ids:
                yield self.usernames[user], self.resource_ids[resource], *rest

    def _place_for(self, resource: Resource, file: StoredFile) -> str:
        name = Path("files", file.sha256[:16], UNSAFE_IN_NAME.sub("_", resource.file_name) or "file")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.files[self.folder / name] = file.storage_name
        return name.as_posix()
