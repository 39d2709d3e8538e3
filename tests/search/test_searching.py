import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from resources.models import Placement, Resource, Section, StoredFile, Subject, TextPage
from resources.services.activity import rate_resource
from resources.services.changes import announce_change
from resources.services.editing import update_resource
from tests import campus
from tests.search.indexing import catch_up


def with_pages(teacher, title, *pages, suffix="pdf"):
    resource = campus.resource(teacher, title)
    file = StoredFile.objects.create(sha256=f"{resource.pk:064}", suffix=suffix, size=1)
    TextPage.objects.bulk_create(TextPage(file=file, number=n, text=text) for n, text in enumerate(pages, 1))
    Resource.objects.filter(pk=resource.pk).update(file=file, file_name=f"handout.{suffix}")
    announce_change([resource.pk])
    return resource


def counts(answer, facet):
    return {option["label"]: option["count"] for option in answer["facets"][facet]}


@pytest.mark.parametrize(
    "typed", ["duration", "coupons", "Okafor", "fin 201", "金融", "finance", "convexity"]
)
def test_a_resource_is_found_by_its_text_tags_teacher_course_and_subjects(find, student, typed):
    teacher = campus.person("t1", role="teacher", name="Ada Okafor")
    subject = Subject.objects.create(
        name="Bonds", parent=Subject.objects.create(name="Finance", name_zh="金融")
    )
    course = campus.course(teacher, name="Markets")
    campus.resource(
        teacher,
        "Week 3",
        description="Duration",
        body="Convexity",
        tags=["coupon"],
        subject=subject,
        courses=[course],
    )
    campus.resource(campus.person("t2", role="teacher"), "Poetry")
    assert find(student, typed) == ["Week 3"]


def test_a_hit_in_a_file_shows_its_passage_and_opens_at_its_page(ask, student, teacher):
    resource = with_pages(
        teacher, "Lecture", "Welcome.", "Nothing yet.", "filler " * 900 + "A <b>zugzwang</b> arises."
    )
    catch_up()
    [hit] = ask(student, "zugzwang")["results"]
    [(start, end)] = hit["highlights"]
    assert (hit["snippet"][start:end], hit["page_number"]) == ("zugzwang", 3)
    page = campus.browser_of(student).get("/search/?q=zugzwang").content.decode()
    assert f'href="/resources/{resource.pk}/?page=3"' in page
    assert "&lt;b&gt;<mark>zugzwang</mark>&lt;/b&gt;" in page
    assert "Page 3" in page


def test_a_resource_with_three_versions_is_one_hit_for_its_newest_words(find, student, teacher):
    resource = campus.resource(teacher, "Notes alpha")
    for title in ("Notes beta", "Notes gamma"):
        catch_up()
        update_resource(actor=teacher, resource_id=resource.pk, changes={"title": title})
    assert find(student, "notes") == ["Notes gamma"]
    assert find(student, "alpha") == []


def test_fifty_uploads_at_once_each_become_searchable_once(find, student, teacher):
    keeper = catch_up()
    titles = [campus.resource(teacher, f"Handout {number}").title for number in range(50)]
    catch_up(keeper)
    assert sorted(find(student, "handout", page_size=100)) == sorted(titles)


def test_renamed_teachers_and_subjects_and_new_placements_reach_a_running_indexer(
    ask, student, teacher, monkeypatch
):
    monkeypatch.setattr("search.selectors.names.LEAST_REST", 0)
    monkeypatch.setattr("search.selectors.names.RESTS_FOR", 0)
    subject = Subject.objects.create(name="Optics")
    resource = campus.resource(teacher, "Lenses", subject=subject)
    section = Section.objects.create(course=campus.course(teacher), title="Week 1")
    other = Section.objects.create(course=campus.course(teacher, code="PHY300"), title="Week 1")
    keeper = catch_up()
    for change, typed in [
        (lambda: User.objects.filter(pk=teacher.pk).update(name="Okafor"), "okafor"),
        (lambda: Subject.objects.update(name="Photonics"), "photonics"),
        (lambda: Placement.objects.create(section=section, resource=resource), "FIN201"),
        (lambda: Placement.objects.update(section=other), "PHY300"),
    ]:
        assert ask(student, typed)["count"] == 0
        change()
        catch_up(keeper)
        assert ask(student, typed)["count"] == 1


def test_reindex_builds_an_index_where_no_portal_runs(ask, student, teacher, capsys):
    campus.resource(teacher, "Optics")
    assert "being prepared" in campus.browser_of(student).get("/search/?q=optics").text
    call_command("reindex")
    assert capsys.readouterr().out == "Resources in the index: 1.\n"
    assert ask(student, "optics")["count"] == 1


def test_facets_count_what_each_choice_would_give(ask, find, student, teacher):
    science = Subject.objects.create(name="Science")
    optics, arts = Subject.objects.create(name="Optics", parent=science), Subject.objects.create(name="Arts")
    course = campus.course(teacher)
    campus.resource(teacher, "Light A", type="paper", subject=optics, level="advanced", courses=[course])
    campus.resource(teacher, "Light B", type="tool", subject=science, language="en")
    campus.resource(teacher, "Light C", type="tool", subject=arts)
    campus.resource(teacher, "Sound", type="tool", subject=arts)
    assert sorted(find(student, "light", subject=science.pk)) == ["Light A", "Light B"]
    assert find(student, "light", course=course.pk) == ["Light A"]
    assert len(find(student, "light", type=["paper", "tool"])) == 3
    answer = ask(student, "light", subject=science.pk, type="paper")
    assert counts(answer, "type") == {"Tools": 1, "Research papers": 1}
    assert counts(answer, "subject") == {"Science": 1, "Optics": 1}
    assert counts(answer, "course") == {str(course): 1}
    assert (counts(answer, "level"), counts(answer, "language")) == ({"Advanced": 1}, {})


def test_facet_links_add_and_remove_a_choice_and_keep_names_as_text(student, teacher):
    subject = Subject.objects.create(name="<i>Optics</i>")
    campus.resource(teacher, "Light A", type="paper", subject=subject)
    campus.resource(teacher, "Light B", type="tool")
    catch_up()
    page = campus.browser_of(student).get("/search/?q=light&type=paper&page=1").text
    assert 'href="?q=light&amp;type=paper&amp;type=tool"' in page
    assert 'href="?q=light" class="depth-0" aria-current="true"' in page
    assert "<i>" not in page


def test_a_tag_filter_is_exact(find, student, teacher):
    campus.resource(teacher, "A", tags=["Machine Learning"])
    campus.resource(teacher, "B", tags=["machine learning theory"], description="machine learning")
    assert find(student, tag="machine learning") == ["A"]


def test_hits_sort_by_relevance_date_and_rating(find, student, teacher):
    campus.resource(teacher, "Optics")
    rated = campus.resource(teacher, "Rated", description="optics")
    campus.resource(teacher, "New", description="optics")
    for resource in (rated, campus.resource(teacher, "Poetry")):
        rate_resource(actor=student, resource_id=resource.pk, stars=5)
    firsts = [find(student, "optics", sort=order, page_size=1) for order in ("relevance", "date", "rating")]
    assert firsts == [["Optics"], ["New"], ["Rated"]]


def test_pages_of_results_never_overlap(ask, student):
    Resource.objects.bulk_create(
        Resource(title=f"Optics {n}", description="optics " * (n % 3), visibility="campus") for n in range(60)
    )
    catch_up()
    assert (
        len({hit["id"] for page in (1, 2, 3) for hit in ask(student, "optics", page=page)["results"]}) == 60
    )


@pytest.mark.parametrize(
    "typed", ['"', "*", "the of", "-", '-"', "%", "<script>", "a" * 5000, "😀", "树 " * 400]
)
def test_no_text_is_an_error(ask, student, teacher, typed):
    campus.resource(teacher, "The art of war")
    catch_up()
    assert ask(student, typed)["count"] == (typed in ("*", "the of"))
    for path in ("", "suggest/", "topics/"):
        page = campus.browser_of(student).get(f"/search/{path}", {"q": typed})
        assert page.status_code == 200
        assert b"<script>" not in page.content


def test_a_page_ignores_a_senseless_filter_and_the_api_names_it(student, teacher):
    campus.resource(teacher, "Optics")
    catch_up()
    query = "?q=optics&type=x&subject=99999999999999999999999&course=-1&sort=up"
    assert campus.browser_of(student).get(f"/search/{query}&page=zz").context["count"] == 1
    refusal = campus.api_of(student).get(f"/api/v1/search/{query}").json()
    assert set(refusal["fields"]) == {"type", "subject", "course", "sort"}


def test_a_misspelling_is_corrected(ask, student, teacher):
    campus.resource(teacher, "Thermodynamics primer")
    catch_up()
    answer = ask(student, "termodynamics")
    assert (answer["count"], answer["correction"]) == (0, "thermodynamics")
    browser = campus.browser_of(student)
    assert "<mark>Thermodynamics</mark>" in browser.get("/search/?q=termodynamics").text
    page = browser.get("/search/?q=termodynamics+primer").text
    assert "<mark>Thermodynamics primer</mark>" in page
    assert "Nothing was found for “termodynamics primer”" in page
    assert 'href="?q=thermodynamics+zzzz"' in browser.get("/search/?q=termodynamics+zzzz").text


def test_suggestions_finish_the_word_and_name_titles(ask, student, teacher):
    resource = campus.resource(teacher, "Computer graphics")
    catch_up()
    assert ask(student, "graph", "suggest/")["results"] == [
        {"id": None, "title": "graphics"},
        {"id": resource.pk, "title": "Computer graphics"},
    ]


def test_topics_are_labelled_and_a_result_between_two_is_under_both(ask, student, teacher):
    snakes, code = "snake venom jungle reptile", "code interpreter syntax library"
    for title, text in [("Snake", snakes), ("Code", code)] * 2 + [("Both", f"{snakes} {code}")]:
        campus.resource(teacher, f"Python {title}", description=text)
    catch_up()
    topics = ask(student, "python", "topics/")["results"]
    assert sorted(sorted({r["title"][7:] for r in topic["resources"]}) for topic in topics) == [
        ["Both", "Code"],
        ["Both", "Snake"],
    ]
    assert {topic["label"] for topic in topics} == {"Python Snake", "Python Code"}
    assert campus.browser_of(student).get("/search/topics/?q=python").text.count("Also under") == 2


def test_the_page_takes_as_many_queries_for_many_hits_as_for_few(student, teacher):
    browser, taken = campus.browser_of(student), []
    for size in (1, 10):
        for _ in range(size):
            with_pages(teacher, "Slides", "On optics", suffix="pptx")
            campus.resource(
                teacher, "Notes", description="optics", courses=[campus.course(teacher, code=f"{size}{_}")]
            )
        catch_up()
        browser.get("/search/?q=optics")
        with CaptureQueriesContext(connection) as queries:
            assert "Slide 1" in browser.get("/search/?q=optics&sort=date").text
        taken.append(len(queries))
    assert taken[0] == taken[1]
