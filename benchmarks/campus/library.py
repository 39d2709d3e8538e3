"""The made-up campus's teachers, courses and resources.

A course holds about a hundred resources at every size, and there are half as many teachers as courses. One
teacher has ten courses, the busiest among them. One resource in fifty holds a file of 20 to 60 pages.
"""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import Course, Enrolment, User
from benchmarks.campus.population import DAYS
from benchmarks.search.corpus import CAMPUS, SUBJECTS, Corpus
from resources.models import Placement, Resource, Section, Share, StoredFile, Subject, TextPage, Version
from resources.models.details import Details, Level, ResourceType
from resources.services.storing import store_upload
from search.engine.documents import Document

RESOURCES_A_COURSE = 100
FEWEST_COURSES = 10
NEW_SHARE = 0.01  # added in the last month; the others are from before the term


def fill_library(corpus: Corpus) -> None:
    courses = range(1, max(corpus.size // RESOURCES_A_COURSE, FEWEST_COURSES) + 1)
    teachers = User.objects.bulk_create(
        User(username=f"teacher{n}", name=f"Teacher {n}", role_id="teacher") for n in range(len(courses) // 2)
    )
    teacher_of = {course: teachers[course % len(teachers)] for course in courses}
    teacher_of |= dict.fromkeys(courses[:: max(len(courses) // 10, 5)], teachers[0])
    Subject.objects.bulk_create(
        Subject(pk=n + 1, name=f"Subject {n}", parent_id=n % 10 + 1 if n >= 10 else None)
        for n in range(SUBJECTS)
    )
    Course.objects.bulk_create(Course(pk=n, code=f"C{n}", name=f"Course {n}") for n in courses)
    Section.objects.bulk_create(Section(pk=n, course_id=n, title="Week 1") for n in courses)
    Enrolment.objects.bulk_create(
        Enrolment(course_id=course, user=teacher, is_teacher=True) for course, teacher in teacher_of.items()
    )
    placed = ((document, courses[document.courses[0] % len(courses)]) for document in corpus)
    while batch := list(islice(placed, 2000)):
        Resource.objects.bulk_create(_resource(d, teacher_of[course], corpus.size) for d, course in batch)
        Placement.objects.bulk_create(Placement(resource_id=d.id, section_id=course) for d, course in batch)
        Share.objects.bulk_create(
            Share(resource_id=d.id, course_id=course) for d, course in batch if d.values["audience"] != CAMPUS
        )
    add_first_versions()


def _resource(document: Document, owner: User, among: int) -> Resource:
    later = 1 - document.id / among
    added = timezone.now() - timedelta(30 * later / NEW_SHARE if later < NEW_SHARE else DAYS + 1000 * later)
    return Resource(
        created_at=added,
        updated_at=added,
        pk=document.id,
        title=document.title,
        description=document.description,
        summary=document.description[:200],
        tags=document.labels,
        owner=owner,
        type=ResourceType.values[document.values["type"]],
        level=["", *Level.values][document.values["level"]],
        language="en" if document.title.isascii() else "zh",
        subject_id=document.values["subject"] + 1,
        visibility="campus" if document.values["audience"] == CAMPUS else "private",
        **(stored_text(document.pages) if document.pages else {}),
    )


def stored_text(pages: Sequence[tuple[int, str]]) -> dict[str, Any]:
    """A text file, as it stands once a worker has read it."""
    upload = ContentFile("\n\n".join(text for _, text in pages).encode(), "notes.txt")
    held: dict[str, Any] = store_upload(actor=SYSTEM, upload=upload)
    StoredFile.objects.filter(pk=held["file_id"]).update(is_read=True, page_count=len(pages))
    TextPage.objects.bulk_create(
        TextPage(file_id=held["file_id"], number=number, text=text, html=f"<p>{text}</p>")
        for number, text in pages
    )
    return held


def add_first_versions() -> None:
    details = ", ".join(connection.ops.quote_name(str(field.column)) for field in Details._meta.fields)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Version._meta.db_table} "
            f"({details}, resource_id, author_id, number, created_at, note, state, is_withdrawn) "
            f"SELECT {details}, id, owner_id, 1, created_at, '', 'approved', false "
            f"FROM {Resource._meta.db_table}"
        )
