"""Writes a folder's checked rows, kind by kind: in turns, or in the caller's transaction."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from accounts.actors import Actor
from accounts.models import Role
from accounts.services import importing as people
from portal.core.bulk import Tally, in_turns
from portal.core.folder_ids import keys_by_folder_id
from portal.folder import checking
from portal.folder.reading import Folder, course_keys
from recommender.engine.data import Floats, Ints
from recommender.services.importing import import_interests
from resources.models import Resource
from resources.services import importing as library
from resources.services.importing_activity import import_events, import_ratings

# Hears what is being done, and which share of the whole is finished.
Progress = Callable[[str, float], None]


class Writer:
    """`users` and `resources` are primary keys, in the order of the folder's numbers."""

    def __init__(self, actor: Actor, folder: Folder, progress: Progress) -> None:
        self.actor, self.folder, self.progress = actor, folder, progress
        self.tallies: dict[str, Tally] = {}

    def accounts(self, profiles: list[dict[str, Any]]) -> Ints:
        self.progress("Accounts", 0.2)
        usernames = self.folder.users.ids
        profiles = profiles + [{}] * (len(usernames) - len(profiles))
        teachers = set(self.folder.tables["resources"].column("owner").values)
        known: dict[str, int] = {}
        return self._keys(
            "users",
            list(zip(usernames, profiles, strict=True)),
            lambda some: people.import_accounts(
                actor=self.actor, accounts=some, teachers=teachers, keys=known
            ),
        )

    def resources(self, rows: list[checking.ResourceRow], users: Ints) -> Ints:
        self.progress("Resources", 0.3)
        subjects, self.tallies["subjects"] = library.import_subjects(
            actor=self.actor, paths=(row.subject for row in rows)
        )
        ids = self.folder.resources.ids
        listed = [
            library.IncomingResource(
                folder_id,
                row.details | ({"subject_id": subjects[row.subject]} if row.subject else {}),
                int(users[self.folder.users.numbers[row.owner]]) if row.owner else None,
                row.visibility,
                row.release_at,
                row.published_at,
            )
            for folder_id, row in zip(ids, rows, strict=False)
        ]
        placeholders = [library.IncomingResource(folder_id) for folder_id in ids[len(rows) :]]
        known = keys_by_folder_id(Resource.objects.all())
        return self._keys(
            "resources",
            listed + placeholders,
            lambda some: library.import_resources(actor=self.actor, resources=some, keys=known),
        )

    def interests(self, rows: dict[int, tuple[list[library.SubjectPath], list[str]]], users: Ints) -> None:
        named = (path for paths, _ in rows.values() for path in paths)
        subjects, _ = library.import_subjects(actor=self.actor, paths=named)
        wishes = [
            (int(users[row]), ([subjects[path] for path in paths], goals))
            for row, (paths, goals) in rows.items()
        ]
        self._tally(
            "interests", wishes, lambda some: import_interests(actor=self.actor, interests=dict(some))
        )

    def activity(self, users: Ints, resources: Ints, stars: Floats) -> None:
        events, ratings = self.folder.events, self.folder.ratings
        self.progress("Events", 0.4)
        self.tallies["events"] = import_events(
            actor=self.actor,
            user=users[events.user],
            resource=resources[events.resource],
            action=events.action,
            time=events.time,
            progress=lambda share: self.progress("Events", 0.4 + 0.5 * share),
        )
        self.progress("Ratings", 0.9)
        reviews = self.folder.tables["ratings"].texts("review")
        columns = (
            users[ratings.user].tolist(),
            resources[ratings.resource].tolist(),
            stars.tolist(),
            checking.moments(ratings.time),
            [reviews[row] or None for row in self.folder.rating_rows.tolist()],
        )
        self.tallies["ratings"] = import_ratings(actor=self.actor, ratings=zip(*columns, strict=True))

    def trust_and_groups(self, users: Ints) -> None:
        self.progress("Trust and groups", 0.95)
        trust, memberships, table = self.folder.trust, self.folder.memberships, self.folder.tables["groups"]
        links = zip(
            users[trust.user].tolist(), users[trust.trusted].tolist(), trust.weight.tolist(), strict=True
        )
        self._tally(
            "trust links", list(links), lambda some: people.import_trust(actor=self.actor, links=some)
        )
        ids = self.folder.groups.ids
        members = zip(memberships.group.tolist(), users[memberships.user].tolist(), strict=True)
        names = {
            group: name for group, name in zip(table.texts("group"), table.texts("name"), strict=True) if name
        }
        turns = in_turns(
            [(ids[group], user) for group, user in members],
            lambda some: people.import_groups(actor=self.actor, members=some, names=names),
        )
        self.tallies["groups"], self.tallies["memberships"] = map(Tally.of, zip(*turns, strict=True))

    def courses(
        self, courses: dict[people.CourseKey, dict[str, str]], roles: list[str], users: Ints, resources: Ints
    ) -> None:
        folder = self.folder
        turns = in_turns(
            list(courses.items()), lambda some: people.import_courses(actor=self.actor, courses=dict(some))
        )
        keys, self.tallies["courses"] = turns[-1][0], Tally.of(tally for _, tally in turns)
        table = folder.tables["enrolments"]
        enrolments = zip(
            map(keys.__getitem__, course_keys(table)),
            users[folder.users.add_column(table.column("user"))].tolist(),
            (role == Role.TEACHER for role in roles),
            strict=True,
        )
        # Of a person's two rows for one course the last counts, whichever turns they would fall in.
        last = {enrolment[:2]: enrolment for enrolment in enrolments}
        self._tally(
            "enrolments",
            list(last.values()),
            lambda some: people.import_enrolments(actor=self.actor, enrolments=some),
        )
        table = folder.tables["sections"]
        placements = zip(
            map(keys.__getitem__, course_keys(table)),
            table.texts("section"),
            resources[folder.resources.add_column(table.column("resource"))].tolist(),
            strict=True,
        )
        self._tally(
            "section entries",
            list(placements),
            lambda some: library.import_placements(actor=self.actor, placements=some),
        )

    def _tally[Row](self, kind: str, rows: Sequence[Row], write: Callable[[Sequence[Row]], Tally]) -> None:
        self.tallies[kind] = Tally.of(in_turns(rows, write))

    def _keys[Row](
        self, kind: str, rows: Sequence[Row], write: Callable[[Sequence[Row]], tuple[list[int], Tally]]
    ) -> Ints:
        turns = in_turns(rows, write)
        self.tallies[kind] = Tally.of(tally for _, tally in turns)
        return np.array([key for keys, _ in turns for key in keys], dtype=np.int64)
