"""Makes up the campus: for each student, five resources and a hundred events."""

from django.core.management import call_command

from accounts.actors import SYSTEM
from accounts.models import Course, User
from benchmarks.campus.library import fill_library
from benchmarks.campus.population import populate
from benchmarks.campus.steps import Work
from benchmarks.campus.term import Term
from benchmarks.search.corpus import Corpus
from portal.core.bulk import bulk_transaction
from portal.core.models import Job
from resources.models import Event, Rating, Resource, StoredFile
from resources.services.extraction import extract_text

RESOURCES_A_STUDENT = 5


def fill(work: Work) -> dict:
    call_command("migrate", verbosity=0)
    corpus = Corpus(RESOURCES_A_STUDENT * work.students)
    with bulk_transaction():
        fill_library(corpus)
        populate(work.students)
        Term(corpus).happen()
    return finish()


def finish() -> dict:
    for file in StoredFile.objects.filter(is_read=False):
        extract_text(actor=SYSTEM, file_id=file.pk)
    Job.objects.all().delete()  # All that they ask for is done.
    return {
        "students": User.objects.filter(role="student").count(),
        "courses": Course.objects.count(),
        "resources": Resource.objects.count(),
        "events": Event.objects.count(),
        "ratings": Rating.objects.count(),
    }
