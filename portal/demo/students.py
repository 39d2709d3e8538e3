"""Made-up students: who they are, which courses they take, whom they trust and study with."""

from dataclasses import dataclass
from random import Random

from pypinyin import lazy_pinyin

from portal.demo.syllabus import content, syllabuses

STUDENTS = 320
FAKE_ACCOUNTS = 14
TYPES = ("material", "tool", "exercise", "training", "paper", "case")


@dataclass(frozen=True, eq=False)
class Student:
    username: str
    name: str
    language: str
    major: str
    year: int
    # For each course taken: how many days ago they began, and which share of it they have reached.
    courses: dict[str, tuple[int, float]]
    goals: tuple[str, ...] = ()
    liked_types: tuple[str, ...] = ("material", "case")
    diligence: float = 0.8
    generosity: float = 0.0


# The one-click account: one course behind them, and three under way.
VISITOR = Student(
    "student",
    "Alex Chen",
    "en",
    "Finance",
    2,
    {"CS101": (110, 1.0), "FIN101": (45, 0.6), "MATH210": (30, 0.4), "ENT110": (12, 0.3)},
    ("Estimate a firm's cost of capital", "Learn SQL"),
)


def enrol_students(random: Random) -> tuple[list[Student], list[Student]]:
    """The honest students, and fake accounts that look like them but take no course."""
    people = content("people")
    found = {VISITOR.username: VISITOR}
    while len(found) < STUDENTS + FAKE_ACCOUNTS:
        language = "zh" if random.random() < 0.6 else "en"
        family, given = (
            random.choice(people["names"][language][part].split()) for part in ("family", "given")
        )
        name = family + given if language == "zh" else f"{given} {family}"
        username = ".".join("".join(lazy_pinyin(part)).lower() for part in (given, family))
        if username in found or username in people["staff"]:
            continue
        major = random.choice(list(people["majors"]))
        found[username] = Student(
            username,
            name,
            language,
            major,
            year=random.randint(1, 4),
            courses=_courses(random, people["majors"][major], language) if len(found) < STUDENTS else {},
            liked_types=tuple(random.sample(TYPES, 2)),
            diligence=random.uniform(0.45, 0.95),
            generosity=random.gauss(0, 0.35),
        )
    everyone = list(found.values())
    return everyone[:STUDENTS], everyone[STUDENTS:]


def _courses(random: Random, usual: list[str], language: str) -> dict[str, tuple[int, float]]:
    def appeal(code: str) -> float:
        readable = syllabuses()[code].language in (language, "en")
        return random.random() * 0.85 ** usual.index(code) * (1 if readable else 0.3)

    chosen = sorted(usual, key=appeal, reverse=True)[: random.randint(2, 4)]
    starts = sorted((random.randint(6, 150) for _ in chosen), reverse=True)
    # Courses with lower numbers come first, and the longer ago one began, the further one has come.
    return {
        code: (days, min(1.0, random.uniform(0.15, 0.5) + days / 130))
        for code, days in zip(sorted(chosen, key=lambda code: code[-3:]), starts, strict=True)
    }


def trust_links(random: Random, students: list[Student]) -> list[tuple[str, str]]:
    """People trust classmates whose taste is like theirs, and sometimes a teacher."""
    links = []
    for student in students:
        classmates = [other for other in students if other.major == student.major and other is not student]
        likeness = {
            other.username: len(set(other.liked_types) & set(student.liked_types))
            + (other.language == student.language)
            + 2 * random.random()
            for other in classmates
        }
        count = 6 if student is VISITOR else random.randint(0, 6)
        links += [
            (student.username, other) for other in sorted(likeness, key=lambda name: -likeness[name])[:count]
        ]
        if student is VISITOR or random.random() < 0.3:
            links.append((student.username, syllabuses()[random.choice(list(student.courses))].teacher))
    return links


def study_groups(random: Random, students: list[Student]) -> dict[str, list[str]]:
    """Each group's name and members, its owner first."""
    groups = {}
    for syllabus in syllabuses().values():
        taking = [student.username for student in students if syllabus.code in student.courses]
        taking = [username for username in taking if username != VISITOR.username]
        for pattern in random.sample(content("people")["groups"][syllabus.language], 2):
            groups[pattern % syllabus.title] = random.sample(taking, random.randint(3, 5))
    for code, place in (("FIN101", 0), ("ENT110", 1)):
        name = next(name for name in groups if syllabuses()[code].title in name)
        groups[name].insert(place, VISITOR.username)
    return groups
