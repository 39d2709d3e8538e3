import os
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import User
from portal.core import jobs, worker
from portal.core.models import Job
from portal.privacy import erase_account
from recommender.engine import storage
from recommender.engine.daily import Daily
from recommender.models import Comparisons, Run, Screening, StudentLists
from recommender.selectors import trained
from recommender.selectors.dataset import portal_dataset
from recommender.selectors.model_files import cached_path, read_file
from recommender.selectors.runs import NIGHTLY_HOUR
from recommender.services import gathering, preparing, workflow
from recommender.services.runs import start_run
from recommender.services.serving import live_models, models_at_hand
from recommender.tasks.integrity import screen_for_rings
from recommender.tasks.runs import recompute_if_stale
from resources.models import Resource
from tests import campus
from tests.recommender.school import daily, later, recompute, share_of, studied

PAGES = "/manage/recommendations"


def states():
    return list(Run.objects.order_by("pk").values_list("state", flat=True))


def scheduler_looks(**interval):
    with later(**interval):
        recompute_if_stale.run()
        campus.run_jobs()
    return Run.objects.count()


def restart(home):
    """As a web process on a new host would find things."""
    trained._loaded.cache_clear()
    shutil.rmtree(home / "cache" / "models")


@contextmanager
def storage_that_stalls(key):
    """Opening a pipe waits for its other end."""
    path = cached_path(key, "daily")
    path.unlink()
    os.mkfifo(path)
    try:
        yield
    finally:
        path.write_bytes(b"")


def test_recompute_publishes_a_run_and_prepares_lists_and_can_be_quiet(untrained, capsys):
    recompute("--no-lists")
    assert not StudentLists.objects.exists()
    assert capsys.readouterr() == ("", "")
    call_command("recompute")
    assert StudentLists.objects.filter(shown_on=None).count() == 16
    assert "17 users, 36 resources, 160 events" in capsys.readouterr().out
    assert states() == ["retired", "live"]


@pytest.mark.django_db(transaction=True, reset_sequences=True)  # Growth is read from the ids.
def test_runs_start_on_first_content_on_growth_and_nightly_but_not_over_and_over(teacher, student, settings):
    # A zone in which it is about noon, so that only the last step crosses a night.
    settings.TIME_ZONE = f"Etc/GMT{timezone.now().hour - 12:+d}"
    assert scheduler_looks(minutes=1) == 0
    lesson = campus.resource(teacher)
    assert scheduler_looks(minutes=1) == 1
    studied(student, [lesson], days_ago=0)
    assert scheduler_looks(hours=1) == 1
    campus.resource(teacher, "Bond yields")
    assert scheduler_looks(seconds=70) == 1
    assert scheduler_looks(minutes=10) == 2
    assert scheduler_looks(hours=2) == 2
    with later(hours=13 + NIGHTLY_HOUR):
        assert scheduler_looks(seconds=1) == 3
        assert scheduler_looks(hours=2) == 3


def test_a_failed_run_leaves_the_last_good_one_serving_and_is_not_tried_again_at_once(school, admin):
    Comparisons.objects.create(values=[0])
    with pytest.raises(CommandError, match="Give 6 comparisons"):
        recompute()
    assert states() == ["live", "failed"]
    assert share_of(daily(campus.api_of(school.finance.students[0])), school.finance) >= 0.7
    assert (
        "Give 6 comparisons" in campus.browser_of(admin).get(f"{PAGES}/runs/{Run.objects.first().pk}/").text
    )
    Comparisons.objects.all().delete()
    assert scheduler_looks(minutes=1) == 2
    assert scheduler_looks(minutes=11) == 3


def test_a_run_whose_step_keeps_killing_its_worker_is_given_up(untrained):
    start_run(actor=SYSTEM)
    Job.objects.update(attempts=worker.MOST_ATTEMPTS)
    campus.run_jobs()
    recompute_if_stale.run()
    assert states() == ["failed"]
    assert "died" in Run.objects.get().error


def test_workers_share_the_steps_in_any_order_and_nothing_is_live_until_all_models_are(
    untrained, monkeypatch
):
    monkeypatch.setattr(preparing, "SHARD", 6)
    monkeypatch.setattr(Run, "TEXTS_A_SHARD", Resource.objects.latest("pk").pk // 2 + 1)
    monkeypatch.setattr(Run, "LARGE_FROM", 0)
    run, stages = start_run(actor=SYSTEM), []
    while run.steps:
        stages.append((run.stage, len(run.steps), live_models() is not None))
        assert Job.objects.filter(queue=jobs.TRAINING).count() == len(run.steps)
        Job.objects.all().delete()
        for step in [*reversed(run.steps), run.steps[0]]:
            workflow.run_step(actor=SYSTEM, run_id=run.pk, step=step)
        run.refresh_from_db()
    fitting = [("fit", 7, False), ("fit", 5, False)]  # the GRU with six parts of `daily`, and then the rest
    assert stages == [("gather", 3, False), *fitting, ("judge", 1, False), ("lists", 3, True)]
    assert StudentLists.objects.count() == 16


def test_a_run_reads_changed_texts_again_and_ends_up_as_if_it_had_read_them_all(school, monkeypatch):
    monkeypatch.setattr(Run, "TEXTS_A_SHARD", Resource.objects.latest("pk").pk // 3 + 1)
    Resource.objects.filter(pk=school.finance.lessons[0].pk).update(title="Volcanoes")
    campus.resource(school.teacher, "Glaciers")
    recompute("--no-lists", "--force")
    content, afresh = live_models().daily.content, portal_dataset(SYSTEM).data.catalogue.terms
    assert (content.vectors(np.arange(37)) != content.text_vectors(afresh)).nnz == 0


def test_pages_go_on_with_the_run_before_until_a_large_one_has_loaded(school, monkeypatch):
    monkeypatch.setattr(trained, "LARGE", 0)
    before = live_models().key
    recompute("--no-lists", "--force")
    with storage_that_stalls(Run.objects.first().key):
        assert models_at_hand().key == before
    assert live_models().key == models_at_hand().key != before


def a_worse_run(school):
    for cohort in (school.finance, school.databases):
        for n, student in enumerate(cohort.students):
            for day in range(3):
                studied(student, [cohort.lessons[n + 5 + day]], days_ago=3 - day)
    run = start_run(actor=SYSTEM)
    while run.stage != "judge":
        workflow.run_step(actor=SYSTEM, run_id=run.pk, step=run.steps[0])
        run.refresh_from_db()
    # As if it had missed at every held-out visit.
    model = read_file(run.key, "daily", Daily)
    missed = replace(model.report, ndcg=0 * model.report.ndcg)
    storage.save(replace(model, report=missed), cached_path(run.key, "daily"))
    campus.run_jobs()
    return run


def test_a_worse_run_stays_out_until_an_admin_takes_it(school, admin):
    run = a_worse_run(school)
    assert states() == ["live", "refused"]
    browser = campus.browser_of(admin)
    assert "that neither had seen, it scored 0.000" in browser.get(f"{PAGES}/runs/{run.pk}/").text
    browser.post(f"{PAGES}/runs/{run.pk}/live/")
    assert states() == ["retired", "live"]


def test_even_a_worse_run_replaces_one_that_learnt_from_an_erased_account(school):
    erase_account(actor=SYSTEM, user_id=school.finance.students.pop().pk)
    a_worse_run(school)
    assert states() == ["retired", "live"]


def test_a_discount_made_while_a_run_writes_its_data_is_left_for_the_next_run(untrained, monkeypatch):
    write_file = gathering.write_file

    def decide_and_write(*arguments):
        User.objects.filter(username="finance0").update(is_discounted=True)
        write_file(*arguments)

    monkeypatch.setattr(gathering, "write_file", decide_and_write)
    workflow.run_step(actor=SYSTEM, run_id=start_run(actor=SYSTEM).pk, step="gather")
    assert Run.objects.get().facts["discounted"] == [0, 0]


def test_the_activity_is_not_read_for_the_screen_alone_when_a_run_is_about_to_read_it(untrained):
    run = start_run(actor=SYSTEM)
    screen_for_rings.run()
    assert not Screening.objects.exists()
    workflow.run_step(actor=SYSTEM, run_id=run.pk, step="gather")
    first = Screening.objects.get().time
    screen_for_rings.run()
    assert Screening.objects.get().time > first


def test_recompute_takes_over_from_a_run_under_way_and_old_files_are_dropped(school, home):
    start_run(actor=SYSTEM)
    recompute()
    recompute()
    assert states() == ["retired", "cancelled", "retired", "live"]
    kept = {run.key.hex for run in Run.objects.all()[:2]}
    assert {folder.name for folder in (home / "files" / "models").iterdir()} == kept
    assert len(list((home / "cache" / "models").iterdir())) == 1


def test_a_damaged_copy_is_fetched_again_and_damaged_storage_falls_back_and_is_rebuilt(school, home, student):
    recompute()
    first, second = Run.objects.order_by("pk")
    restart(home)
    live_models()
    trained._loaded.cache_clear()
    (home / "cache" / second.folder / "daily").write_bytes(b"cut short")
    assert live_models().key == second.key

    restart(home)
    (home / "files" / second.folder / "daily").write_bytes(b"cut short")
    assert live_models().key == first.key

    restart(home)
    shutil.rmtree(home / "files" / first.folder)
    assert len(daily(campus.api_of(student))) == 10
    campus.run_jobs()
    assert states() == ["damaged", "damaged", "live"]


def test_an_admin_starts_a_run_sees_its_signals_and_clusters_and_goes_back(school, admin):
    browser, first = campus.browser_of(admin), Run.objects.get()
    assert "Reading the data" in browser.post(f"{PAGES}/runs/start/", follow=True).text
    assert browser.post(f"{PAGES}/runs/start/").status_code == 409
    campus.run_jobs()

    assert "What students open next" in browser.get(f"{PAGES}/runs/{first.pk}/").text
    clusters = browser.get(f"{PAGES}/clusters/").context["clusters"]
    assert sum(cluster["sure"] for cluster in clusters) + clusters[0]["boundary"] == 16
    assert {cluster["subjects"][0][0].name for cluster in clusters} == {"Finance", "Databases"}
    assert f"Go back to run {first.pk}" in browser.get(f"{PAGES}/").text
    browser.post(f"{PAGES}/runs/{first.pk}/live/")
    assert live_models().key == first.key
    assert browser.post(f"{PAGES}/runs/{first.pk}/live/").status_code == 409


def test_comparisons_show_their_weights_and_are_refused_when_they_contradict(school, admin):
    browser = campus.browser_of(admin)
    pairs = ["view_favourite", "view_plan", "view_complete", "favourite_plan", "favourite_complete"]
    equal = dict.fromkeys([*pairs, "plan_complete"], "1")

    refused = browser.post(f"{PAGES}/behaviours/", equal | {"view_complete": "9", "save": ""})
    assert "Look again at “Opening or Completing”: the others suggest “They count the same”" in refused.text
    assert "25%" in browser.post(f"{PAGES}/behaviours/", equal).text
    assert not Comparisons.objects.exists()

    browser.post(f"{PAGES}/behaviours/", equal | {"save": ""})
    scheduler_looks(minutes=5)
    assert live_models().rough.behaviour_weights == pytest.approx([0.25] * 4)


def test_a_worker_compares_the_methods_and_an_admin_sees_charts(admin, request):
    browser = campus.browser_of(admin)
    assert "Comparing the methods" in browser.post(f"{PAGES}/methods/", follow=True).text
    campus.run_jobs()
    assert "nothing to test on yet" in browser.get(f"{PAGES}/methods/").text

    request.getfixturevalue("untrained")
    browser.post(f"{PAGES}/methods/")
    campus.run_jobs()

    charts = browser.get(f"{PAGES}/methods/").context["charts"]
    ndcg = dict(charts[0][1])
    assert len(charts) == 11
    assert ndcg["daily"] > ndcg["popular"]


def test_a_run_starts_when_an_account_is_discounted(db):
    """PostgreSQL would add up their ids as a Decimal, which JSON cannot hold."""
    fake = campus.person("fake", is_discounted=True)
    assert start_run(actor=SYSTEM).facts["discounted"] == [1, fake.pk]
