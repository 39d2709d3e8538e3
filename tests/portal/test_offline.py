import csv
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from portal.core.errors import Invalid
from tests.recommender.engine.datasets import cohorts


@pytest.fixture
def folder(tmp_path):
    data, path = cohorts(n_users=20), tmp_path / "data"
    path.mkdir()
    events, ratings, actions = data.events, data.ratings, ("view", "favourite", "plan", "complete")
    tables = {
        "resources": ["id,title", *(f"r{n},Handout {n}" for n in range(40)), "00123,Pricing bonds"],
        "events": ["user,resource,action"]
        + [
            f"u{u},r{r},{actions[a]}"
            for u, r, a in zip(events.user, events.resource, events.action, strict=True)
        ],
        "ratings": ["user,resource,rating"]
        + [f"u{u},r{r},{v}" for u, r, v in zip(ratings.user, ratings.resource, ratings.value, strict=True)],
        "trust": ["user,trusts", "u0,u2"],
        "groups": ["group,user", "evens,u0", "evens,u2"],
    }
    for name, lines in tables.items():
        (path / f"{name}.csv").write_text("\n".join(lines))
    return path


@pytest.fixture
def offline(folder):
    def run(kind, *lines, model=None, out="out.csv"):
        ask, out = folder.parent / "ask.csv", folder.parent / out
        ask.write_text("\n".join(lines))
        run.notices = StringIO()
        call_command("offline", kind, folder, ask=ask, out=out, model=model, stderr=run.notices)
        return list(csv.DictReader(out.read_text().splitlines()))

    return run


def test_rank_lists_ten_untouched_resources_once_for_each_user_known_or_not(offline, folder):
    rows = offline("rank", "user", "u0", "stranger", "u0")
    assert [row["user"] for row in rows] == ["u0"] * 10 + ["stranger"] * 10
    assert not any(f"u0,{row['resource']}," in (folder / "events.csv").read_text() for row in rows[:10])
    assert "treated as new: 1" in offline.notices.getvalue()


def test_predict_answers_every_pair_in_order_known_or_not(offline):
    pairs = ["u0,r2", "u0,r3", "stranger,r2", "u0,unheard", "u0,00123"]
    rows = offline("predict", "user,resource", *pairs)
    assert [f"{row['user']},{row['resource']}" for row in rows] == pairs
    assert all(1 <= float(row["rating"]) <= 5 for row in rows)
    assert float(rows[0]["rating"]) > float(rows[1]["rating"]) + 1


def test_forecast_gives_a_users_likeliest_first(offline):
    rows = offline("forecast", "user", "u1")
    scores = [float(row["score"]) for row in rows]
    assert {row["user"] for row in rows} == {"u1"}
    assert scores == sorted(scores, reverse=True)


def test_a_group_gets_what_its_members_would_like_and_an_unknown_one_an_answer_too(offline):
    rows = offline("rank-groups", "group", "evens", "unheard", model="rough-cf")
    assert [row["group"] for row in rows] == ["evens"] * 10 + ["unheard"] * 10
    assert int(rows[0]["resource"][1:]) % 2 == 0
    liked, _, disliked = offline("predict-groups", "group,resource", "evens,r2", "unheard,r2", "evens,r3")
    assert float(liked["rating"]) > float(disliked["rating"]) + 1


def test_suspects_discounts_a_ring_and_nobody_else(offline, folder):
    with (folder / "events.csv").open("a") as file:
        file.writelines(f"\nbot{n},00123,view" for n in list(range(12)) * 40)
    rows = offline("suspects", "user", "u0", "bot3", "stranger")
    assert [row["discounted"] for row in rows] == ["0", "1", "0"]


def test_search_answers_with_the_folders_own_ids(offline):
    assert offline("search", "query,text", "1,bond pricing", "2,") == [{"query": "1", "resource": "00123"}]


def test_no_questions_get_no_answers(offline):
    assert offline("predict", "user,resource") == []


@pytest.mark.parametrize(
    ("kind", "header", "options", "message"),
    [
        ("rank", "user", {"model": "svd"}, "no model called 'svd'"),
        ("predict", "user,resource", {"model": "content"}, "cannot answer.*trust-mf"),
        ("suspects", "user", {"model": "popular"}, "Leave out --model"),
        ("predict", "user", {}, "resource"),
        ("rank", "user", {"out": "nowhere/out.csv"}, "cannot be written"),
        ("rank", "user", {"out": "ask.csv"}, "overwrite the questions"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(offline, folder, kind, header, options, message):
    with pytest.raises((CommandError, Invalid), match=message):
        offline(kind, header, **options)
    assert not (folder.parent / "out.csv").exists()


def test_an_empty_folder_is_refused_with_the_files_that_it_should_hold(offline, folder):
    for file in folder.iterdir():
        file.unlink()
    with pytest.raises(Invalid, match=r"events\.csv"):
        offline("rank", "user", "u0", model="popular")


def test_evaluate_reports_the_same_figures_as_a_table_and_as_json(folder, capsys):
    call_command("evaluate", folder, "--model", "stars", "--json")
    popular, stars = json.loads(capsys.readouterr().out)["results"]
    call_command("evaluate", folder, "--model", "stars")
    rows = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert ["popular", f"{popular['ndcg']:.4f}"] in rows
    assert ["stars", f"{stars['ndcg']:.4f}"] in rows


@pytest.mark.django_db
def test_evaluate_reads_the_portals_own_data_and_says_when_there_is_none(folder, capsys):
    with pytest.raises(CommandError, match="nothing to test on"):
        call_command("evaluate")
    (folder / "events.csv").write_text("user,resource,time\nu0,r1,2026-03-01\nu0,r2,2026-03-02")
    (folder / "ratings.csv").unlink()
    call_command("import_data", folder)
    capsys.readouterr()
    call_command("evaluate", "--model", "popular", "--json")
    assert json.loads(capsys.readouterr().out)["students_tested"] == 1
