"""Fills an empty portal with the made-up campus."""

from datetime import datetime, timedelta
from random import Random
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.services import importing as people
from portal.demo.files import make_file, page_text
from portal.demo.happenings import set_assignments, stir_groups, tell_story
from portal.demo.histories import RING_BEGAN_DAYS_AGO, Histories, days_since_upload
from portal.demo.students import Student, enrol_students, study_groups, trust_links
from portal.demo.syllabus import Handout, all_handouts, content, syllabuses
from portal.folder.checking import subject_path
from portal.folder.reading import split_list, split_subject
from recommender.services.importing import import_interests
from resources.models import Resource, ShelfEntry, Subject, Version, Visibility
from resources.services import importing as library
from resources.services.editing import update_resource
from resources.services.importing_activity import import_events, import_ratings
from resources.services.storing import store_upload

SEED = 7
MADE_UP = {"en": "This course is made up for the demo.", "zh": "本课程为演示而虚构。"}
# What the one-click teacher and admin have been reading.
STAFF_READING = [
    Student(
        "teacher",
        "",
        "en",
        "Finance",
        0,
        {"SUS120": (40, 0.6), "MATH110": (15, 0.3)},
        ("Teach carbon pricing",),
    ),
    Student("admin", "", "en", "Data Science", 0, {"CS305": (35, 0.6)}, ("Tune database indexes",)),
]


@transaction.atomic
def fill() -> None:
    """The same campus every time, with its dates counted back from today."""
    campus = _Campus()
    campus.add_people()
    campus.add_resources()
    campus.add_interests()
    campus.add_courses()
    campus.add_activity()
    for handout in all_handouts():
        campus.add_versions(handout)
        if handout.story:
            tell_story(handout, campus.morning(-7))
    set_assignments(campus.morning(-6).date())
    stir_groups()


class _Campus:
    def __init__(self) -> None:
        self.random = Random(SEED)
        self.midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
        self.students, self.fakes = enrol_students(self.random)
        self.users: dict[str, int] = {}
        self.resources: dict[Handout, int] = {}
        self.courses: dict[str, int] = {}

    def morning(self, days_ago: int) -> datetime:
        return self.midnight - timedelta(days=days_ago, hours=-8)

    def add_people(self) -> None:
        profiles: dict[str, dict[str, Any]] = {
            username: {"name": staff["name"], "role_id": staff["role"], "major": staff["major"]}
            | {"joined_at": self.morning(400), "shares_likes": True}
            for username, staff in content("people")["staff"].items()
        }
        for student in self.students + self.fakes:
            days = self.random.randint(155, 200) if student.courses else RING_BEGAN_DAYS_AGO + 1
            profiles[student.username] = {
                "name": student.name,
                "major": student.major,
                "year": student.year,
                "joined_at": self.morning(days),
                "shares_likes": self.random.random() < 0.7,
            }
        accounts = [(name, profile | {"email": f"{name}@example.org"}) for name, profile in profiles.items()]
        keys, _ = people.import_accounts(actor=SYSTEM, accounts=accounts)
        users = self.users = dict(zip(profiles, keys, strict=True))
        links = [
            *trust_links(self.random, self.students),
            ("teacher", "amara.okafor"),
            ("teacher", "zhou.min"),
        ]
        people.import_trust(actor=SYSTEM, links=[(users[one], users[other], 1.0) for one, other in links])
        groups = {
            f"group-{place}": group
            for place, group in enumerate(study_groups(self.random, self.students).items())
        }
        people.import_groups(
            actor=SYSTEM,
            members=[(key, users[member]) for key, (_, members) in groups.items() for member in members],
            names={key: name for key, (name, _) in groups.items()},
        )

    def add_resources(self) -> None:
        handouts = all_handouts()
        paths = {handout: subject_path(" > ".join(handout.subject)) for handout in handouts}
        subjects, _ = library.import_subjects(actor=SYSTEM, paths=paths.values())
        incoming = [
            library.IncomingResource(
                handout.id,
                _details(handout) | {"subject_id": subjects[paths[handout]]},
                self.users[handout.owner],
                _visibility(handout),
                published_at=self.morning(days_since_upload(handout)),
            )
            for handout in handouts
        ]
        keys, _ = library.import_resources(actor=SYSTEM, resources=incoming)
        self.resources = dict(zip(handouts, keys, strict=True))
        Version.objects.update(
            author=Subquery(Resource.objects.filter(pk=OuterRef("resource")).values("owner"))
        )

    def add_interests(self) -> None:
        """Most students chose the subjects of their own courses."""
        subjects = dict(Subject.objects.values_list("name", "pk"))
        taught = {
            code: subjects[split_subject(course.handouts[0].subject[1])[0][0]]
            for code, course in syllabuses().items()
        }
        import_interests(
            actor=SYSTEM,
            interests={
                self.users[student.username]: ([taught[code] for code in student.courses], student.goals)
                for student in self.students + STAFF_READING
                if student.goals or self.random.random() < 0.7
            },
        )

    def add_courses(self) -> None:
        courses = {
            (code, ""): {
                "name": syllabus.title,
                "description": f"{syllabus.about}\n\n{MADE_UP[syllabus.language]}",
            }
            for code, syllabus in syllabuses().items()
        }
        keys, _ = people.import_courses(actor=SYSTEM, courses=courses)
        self.courses = {code: key for (code, _), key in keys.items()}
        enrolments = [(code, syllabus.teacher, True) for code, syllabus in syllabuses().items()]
        enrolments += [
            (code, student.username, False) for student in self.students for code in student.courses
        ]
        people.import_enrolments(
            actor=SYSTEM,
            enrolments=[
                (self.courses[code], self.users[name], teaches) for code, name, teaches in enrolments
            ],
        )
        library.import_placements(
            actor=SYSTEM,
            placements=[
                (self.courses[handout.course], handout.section, key)
                for handout, key in self.resources.items()
                if handout.story != "pushed"
            ],
        )

    def add_activity(self) -> None:
        histories = Histories(self.random, self.midnight)
        for student in self.students + STAFF_READING:
            histories.study(student)
        histories.push(self.fakes)
        events = [
            (time.timestamp(), self.users[name], self.resources[handout], action)
            for time, name, handout, action in histories.events
            if name != handout.owner
        ]
        time, user, resource, action = map(np.array, zip(*sorted(events), strict=True))
        import_events(actor=SYSTEM, user=user, resource=resource, action=action, time=time)
        ratings = sorted(histories.ratings.items(), key=lambda rating: rating[1][1])
        import_ratings(
            actor=SYSTEM,
            ratings=[
                (self.users[name], self.resources[handout], *rating) for (name, handout), rating in ratings
            ],
        )

    def add_versions(self, handout: Handout) -> None:
        """Saved as a teacher saves them, so that those who follow the resource are told; then dated back."""
        key = self.resources[handout]
        for number, note in enumerate(handout.updates, 2):
            update_resource(
                actor=User.objects.get(username=handout.owner),
                resource_id=key,
                changes={"body": page_text(handout, number)},
                upload=make_file(handout, number),
                note=note,
            )
            saved_at = self.morning(3 + key % 5 + 30 * (len(handout.updates) + 1 - number))
            Version.objects.filter(resource=key, number=number).update(created_at=saved_at)
            Resource.objects.filter(pk=key).update(updated_at=saved_at)
            ShelfEntry.objects.filter(resource=key, last_at__gt=saved_at).update(seen_version=number)


def _details(handout: Handout) -> dict[str, Any]:
    file = make_file(handout, 1)
    return {
        "title": handout.title,
        "description": handout.about,
        "type": handout.type,
        "tags": split_list(handout.tags),
        "level": handout.level,
        "language": handout.language,
        # A linked site has its own terms.
        "licence": "" if handout.url else handout.licence,
        "url": handout.url,
        "body": page_text(handout, 1),
        **(store_upload(actor=SYSTEM, upload=file) if file else {}),
    }


def _visibility(handout: Handout) -> str:
    if handout.story in ("restricted", "scheduled"):
        return Visibility.PRIVATE
    return (
        Visibility.PUBLIC
        if handout.level == "introductory" and handout.type == "material"
        else Visibility.CAMPUS
    )
