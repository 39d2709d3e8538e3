import shutil
from copy import copy
from uuid import uuid4

import pytest

from accounts.models import User
from recommender.models import Run, Screening
from resources.models import Resource
from tests.recommender.school import build_school, recompute


@pytest.fixture
def untrained(db):
    return build_school()


@pytest.fixture(scope="session")
def first_runs():
    """By the ids that it learnt from: what the first run on the school left behind."""
    return {}


@pytest.fixture
def school(untrained, first_runs, home, tmp_path_factory):
    """Training is most of a test's time, so a school with the same ids as an earlier one gets a copy of its run."""
    ids = *User.objects.values_list("pk", "username"), *Resource.objects.values_list("pk", "subject")
    if ids in first_runs:
        run, screening, files = map(copy, first_runs[ids])
        run.pk, run.key = None, uuid4()
        run.save()
        screening.save()
        shutil.copytree(files, home / "files" / run.folder)
    else:
        recompute("--no-lists")
        run, files = Run.objects.get(), tmp_path_factory.mktemp("run")
        shutil.copytree(home / "files" / run.folder, files, dirs_exist_ok=True)
        first_runs[ids] = run, Screening.objects.get(), files
    return untrained
