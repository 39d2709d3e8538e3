import errno
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from portal.core import jobs, worker
from portal.core.models import Job

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def only_these_jobs():
    declared = dict(jobs.JOB_TYPES)
    jobs.JOB_TYPES.clear()
    yield
    jobs.JOB_TYPES.clear()
    jobs.JOB_TYPES.update(declared)


@pytest.fixture
def calls():
    return []


@pytest.fixture
def note(calls):
    @jobs.job()
    def note(word):
        calls.append(word)
        if word == "bad":
            raise ValueError("cannot do that")
        if word == "large":
            raise OSError(errno.ENOSPC, "No space left on device")

    return note


def let_time_pass():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1), nudged_at=None)


def test_a_job_is_owed_only_if_its_transaction_commits_and_waits_once(note, calls):
    with transaction.atomic():
        note.enqueue(word="undone")
        transaction.set_rollback(True)
    for word in ("a", "a", "b"):
        note.enqueue(word=word)
    worker.drain(jobs.QUICK)
    assert (calls, Job.objects.count()) == (["a", "b"], 0)


def test_a_job_asked_for_while_it_runs_is_run_again(note, calls):
    note.enqueue(word="a")
    worker.claim(jobs.QUICK)
    note.enqueue(word="a")
    assert worker.drain(jobs.QUICK) == 1


def test_a_claimed_job_is_left_alone_until_its_lease_ends(note, calls):
    note.enqueue(word="a")
    assert worker.claim(jobs.QUICK)
    assert worker.drain(jobs.QUICK) == 0
    let_time_pass()
    worker.drain(jobs.QUICK)
    assert calls == ["a"]


def test_a_failing_job_is_retried_then_kept_with_its_error_and_blocks_nothing(note, calls):
    note.enqueue(word="bad")
    note.enqueue(word="good")
    for _ in range(worker.MOST_ATTEMPTS + 2):
        worker.drain(jobs.QUICK)
        let_time_pass()
    assert (calls.count("bad"), calls.count("good")) == (worker.MOST_ATTEMPTS, 1)
    assert list(Job.objects.values_list("has_failed", "error")) == [(True, "ValueError: cannot do that")]


def test_a_job_outlasts_a_full_disk_without_using_up_its_attempts(note, calls):
    note.enqueue(word="large")
    for _ in range(worker.MOST_ATTEMPTS + 2):
        worker.drain(jobs.QUICK)
        let_time_pass()
    assert (len(calls), Job.objects.get().has_failed) == (worker.MOST_ATTEMPTS + 2, False)


def test_a_job_that_kills_its_worker_each_time_is_given_up(note, calls):
    note.enqueue(word="a")
    for _ in range(worker.MOST_ATTEMPTS):
        worker.claim(jobs.QUICK)
        let_time_pass()
    worker.drain(jobs.QUICK)
    assert (calls, Job.objects.get().has_failed) == ([], True)


def test_a_periodic_job_runs_once_a_period_however_many_schedulers_there_are(calls):
    jobs.job(every=timedelta(hours=1))(lambda: calls.append("tick"))
    for _ in range(2):
        worker.schedule_periodic_jobs()
        worker.drain(jobs.QUICK)
    assert calls == ["tick"]
    let_time_pass()
    worker.drain(jobs.QUICK)
    assert calls == ["tick", "tick"]
