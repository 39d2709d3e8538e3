"""What the made-up students did, up to yesterday. They work through their courses in order, and stray a little."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

from portal.demo.students import VISITOR, Student
from portal.demo.syllabus import Handout, all_handouts, content, syllabuses
from resources.models import Action

RING_BEGAN_DAYS_AGO = 6


def days_since_upload(handout: Handout) -> int:
    """Each course was put up in order before term, but for its last resource, which is recent."""
    if handout.story:
        return {"pushed": 24, "scheduled": 1}.get(handout.story, 60)
    ordinary = [other for other in syllabuses()[handout.course].handouts if not other.story]
    stagger = list(syllabuses()).index(handout.course)
    return 2 + 2 * stagger if handout is ordinary[-1] else 200 - stagger - 3 * ordinary.index(handout)


@dataclass
class Histories:
    random: Random
    midnight: datetime  # at the start of today
    events: list[tuple[datetime, str, Handout, Action]] = field(default_factory=list)
    ratings: dict[tuple[str, Handout], tuple[int, datetime, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.age = {handout: days_since_upload(handout) for handout in all_handouts()}
        self.quality = {handout: self.random.gauss(3.8, 0.4) for handout in self.age}
        self.pushed = next(handout for handout in self.age if handout.story == "pushed")
        self.quality[self.pushed] = 1.1
        self.reviews_given: set[tuple[Handout, str]] = set()

    def study(self, student: Student) -> None:
        for code, (began, share) in student.courses.items():
            sequence = [
                handout for handout in syllabuses()[code].handouts if handout.story in ("", "restricted")
            ]
            reached = max(2, round(share * len(sequence)))
            stopped = 1 if share < 1 else self.random.randint(1, max(1, began - 30))
            self._follow(student, sequence[:reached], began, stopped)
            for handout in sequence[reached : reached + 2]:
                if self.age[handout] > stopped and (student is VISITOR or self.random.random() < 0.3):
                    self._record(self._evening(stopped) + timedelta(hours=2), student, handout, Action.PLAN)
                    break
        if student is not VISITOR:
            self._stray(student)

    def push(self, fakes: list[Student]) -> None:
        """Within two days each gives one poor resource five stars, and rates a few others as cover."""
        cover = self.random.sample([handout for handout in self.age if self.age[handout] > 100], 8)
        for fake in fakes:
            time = self._evening(RING_BEGAN_DAYS_AGO - self.random.randint(0, 1))
            for handout in [*self.random.sample(cover, 6), self.pushed]:
                time += timedelta(seconds=self.random.randint(8, 30))
                self._record(time, fake, handout, Action.VIEW)
                self.ratings[fake.username, handout] = (self.random.choice((3, 3, 4)), time, "")
            self._record(time, fake, self.pushed, Action.FAVOURITE)
            self.ratings[fake.username, self.pushed] = (5, time, self._review(self.pushed, "en", "fake"))

    def _follow(self, student: Student, sequence: list[Handout], began: int, stopped: int) -> None:
        """Sittings of one to three resources, spread between two days."""
        sittings: list[list[Handout]] = []
        for handout in sequence:
            wanted = handout.type in ("material", *student.liked_types)
            if self.random.random() < (0.95 if wanted else student.diligence):
                if not sittings or len(sittings[-1]) == 3 or self.random.random() < 0.55:
                    sittings.append([])
                sittings[-1].append(handout)
        days = range(stopped, max(began, stopped + len(sittings)) + 1)
        for day, sitting in zip(
            sorted(self.random.sample(days, len(sittings)), reverse=True), sittings, strict=True
        ):
            time = self._evening(day)
            for handout in sitting:
                if self.age[handout] > day:
                    time = self._visit(student, handout, time, day)

    def _stray(self, student: Student) -> None:
        """The start of a neighbouring course, and for some the resource that the ring pushes."""
        others = [code for code in content("people")["majors"][student.major] if code not in student.courses]
        if self.random.random() < 0.6:
            sequence = [
                handout for handout in syllabuses()[self.random.choice(others)].handouts if not handout.story
            ]
            began = self.random.randint(5, 90)
            self._follow(student, sequence[: self.random.randint(1, 6)], began, max(1, began - 20))
        if self.pushed.course in student.courses and self.random.random() < 0.25:
            day = self.random.randint(1, self.age[self.pushed] - 1)
            self._visit(student, self.pushed, self._evening(day), day)

    def _visit(self, student: Student, handout: Handout, time: datetime, day: int) -> datetime:
        chance = self.random.random
        taste = 0.6 if handout.type in student.liked_types else -0.1
        liking = self.quality[handout] + student.generosity + taste + self.random.gauss(0, 0.45)
        self._record(time, student, handout, Action.VIEW)
        time += timedelta(minutes=self.random.uniform(5, 30))
        if liking > 2.5 and chance() < student.diligence:
            self._record(time, student, handout, Action.COMPLETE)
        elif liking > 3 and chance() < 0.4:
            self._record(time, student, handout, Action.PLAN)
        is_showcase = student is VISITOR and bool(handout.updates)
        if is_showcase or (liking > 4.2 and chance() < 0.4):
            self._record(time + timedelta(seconds=10), student, handout, Action.FAVOURITE)
            if day > 1 and not is_showcase and chance() < 0.5:
                self._record(self._evening(self.random.randint(1, day - 1)), student, handout, Action.VIEW)
        if chance() < (0.8 if handout is self.pushed else 0.45):
            stars = min(5, max(1, round(liking)))
            kind = (
                "pushed"
                if handout is self.pushed
                else {1: "poor", 2: "poor", 3: "middling"}.get(stars, handout.type)
            )
            review = self._review(handout, student.language, kind) if chance() < 0.2 else ""
            self.ratings[student.username, handout] = (stars, time + timedelta(seconds=20), review)
        return time + timedelta(minutes=1)

    def _review(self, handout: Handout, language: str, kind: str) -> str:
        """No resource gets the same words twice."""
        review = self.random.choice(content("people")["reviews"][language][kind])
        if (handout, review) in self.reviews_given:
            return ""
        self.reviews_given.add((handout, review))
        return review

    def _evening(self, days_ago: int) -> datetime:
        return self.midnight - timedelta(days=days_ago) + timedelta(hours=self.random.triangular(9, 21.5, 19))

    def _record(self, time: datetime, student: Student, handout: Handout, action: Action) -> None:
        self.events.append((time, student.username, handout, action))
