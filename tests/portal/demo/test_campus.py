import ast
import io
import wave

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from django.db.models import Count, F, Max
from django.utils import timezone
from PIL import Image

from accounts.models import User
from portal.demo.campus import fill
from portal.demo.files import make_file
from portal.demo.syllabus import all_handouts
from resources.models import Event, Rating, Resource, Subject
from resources.models.details import ResourceType


def in_form(form):
    return [handout for handout in all_handouts() if handout.form == form]


def newest(handout):
    return io.BytesIO(make_file(handout, len(handout.updates) + 1).read())


@pytest.mark.django_db
def test_the_demo_campus_has_what_its_tour_needs():
    fill()
    resources, student = Resource.objects.all(), User.objects.get(username="student")
    assert resources.visible_to(student).count() >= 150
    assert set(resources.values_list("type", flat=True)) == set(ResourceType.values)
    assert set(resources.values_list("language", flat=True)) == {"en", "zh"}
    assert Subject.objects.filter(parent=None).count() == 5
    for resource in resources:
        resource.clean_fields(exclude=["file", "subject", "owner"])
    assert User.objects.count() > 300
    assert not any(user.has_usable_password() for user in User.objects.all())

    assert timezone.localdate(Event.objects.aggregate(last=Max("time"))["last"]) < timezone.localdate()
    assert not Event.objects.filter(time__lt=F("resource__created_at")).exists()
    assert not Event.objects.filter(time__lt=F("user__joined_at")).exists()
    for user in User.objects.filter(shelf__resource__visibility="private").distinct():
        assert not resources.filter(entries__user=user).exclude(pk__in=resources.visible_to(user)).exists()

    for mark in ("favourite", "planned", "completed"):
        assert student.shelf.filter(**{mark: True}).count() >= 3
    assert student.trusts.exists()
    assert student.memberships.filter(group__plan__is_done=True).exists()
    own = resources.filter(owner__username="teacher")
    assert own.exclude(trashed_at=None).count() == own.filter(release_at__gt=timezone.now()).count() == 1
    assert own.filter(live_version=3).exists()
    assert resources.filter(reports__state="open").count() == 1
    ring = (
        Rating.objects.filter(user__enrolments=None, stars=5)
        .values("resource")
        .annotate(accounts=Count("pk"))
    )
    assert max(target["accounts"] for target in ring) >= 10


@pytest.mark.parametrize("handout", in_form("pdf"), ids=lambda handout: handout.id)
def test_a_pdf_holds_all_its_text_within_its_pages(handout):
    parts = handout.parts(len(handout.updates) + 1)
    for page, (_, text) in zip(pypdfium2.PdfDocument(newest(handout)), parts, strict=True):
        inside = page.get_textpage().get_text_bounded(left=30, bottom=40, right=page.get_width() - 30)
        assert " ".join(text.split()) in " ".join(inside.split())


def test_the_other_kinds_of_file_open():
    document, deck, sheet = (in_form(form)[-1] for form in ("docx", "pptx", "xlsx"))
    assert docx.Document(newest(document)).paragraphs[0].text == document.title
    assert pptx.Presentation(newest(deck)).slides[1].shapes.title.text == deck.parts(1)[0][0]
    assert openpyxl.load_workbook(newest(sheet)).active["A1"].value == sheet.table[0][0]
    assert Image.open(newest(in_form("chart")[0])).size == (800, 500)
    with wave.open(newest(in_form("wav")[0])) as sound:
        assert sound.getnframes() / sound.getframerate() == 6
    assert all(ast.parse(newest(program).read()).body for program in in_form("py"))
