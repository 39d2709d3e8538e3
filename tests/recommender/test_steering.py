from datetime import timedelta

from django.utils import timezone

from recommender.tasks.lists import match_goals
from resources.models import Subject
from resources.services.sharing import change_audience
from tests import campus
from tests.recommender.school import daily, ids, later, results, share_of, shelf


def test_a_newcomer_who_picks_a_subject_gets_it_at_once_with_its_parts(school, student):
    computing = Subject.objects.create(name="Computing")
    computing.children.add(school.databases.subject)
    browser = campus.browser_of(student)
    assert "What do you want to learn?" in browser.get("/").text

    page = browser.post("/interests/choose/", {"subjects": [computing.pk]}, follow=True)

    listed = daily(campus.api_of(student))
    assert share_of(listed, school.databases) >= 0.7
    assert listed[0]["reason"] == "In Databases, among the subjects you chose"
    assert "What do you want to learn?" not in page.text


def test_a_goal_shapes_the_list_until_it_is_removed(school, student):
    api = campus.api_of(student)
    api.post("/api/v1/me/goals/", {"text": "speak Spanish"})
    goal = api.post("/api/v1/me/goals/", {"text": "understand  inflation"}).json()

    first = daily(api)[0]

    assert (first["title"], first["reason"]) == (
        "Finance: inflation",
        "Fits your goal “understand inflation”",
    )
    api.delete(f"/api/v1/me/goals/{goal['id']}/")
    assert "goal" not in str(daily(api))


def test_goals_and_subjects_past_their_limits_are_refused(student):
    api = campus.api_of(student)
    assert api.post("/api/v1/me/goals/", {"text": "x" * 201}).status_code == 400
    assert api.patch("/api/v1/me/interests/", {"subjects": [404]}, format="json").status_code == 400
    answers = [api.post("/api/v1/me/goals/", {"text": f"goal {n}"}).status_code for n in (0, *range(11))]
    assert answers == [201] * 11 + [400]
    assert "Remove one first" in campus.browser_of(student).post("/interests/", {"text": "more"}).text


def test_a_new_match_for_a_goal_is_told_once_and_only_when_it_may_be_seen(school, student):
    api = campus.api_of(student)
    api.post("/api/v1/me/goals/", {"text": "understand inflation"})
    match = campus.resource(school.teacher, "Inflation and wages")
    campus.resource(school.teacher, "Poetry")
    campus.resource(school.teacher, "Inflation: the exam key", visibility="private")
    held = campus.resource(school.teacher, "Inflation quiz", release_at=timezone.now() + timedelta(hours=1))

    match_goals.run()
    told = results(api, "notifications")
    assert [news["text"] for news in told] == [
        "“Inflation and wages” is new, and fits your goal “understand inflation”."
    ]
    api.post("/api/v1/notifications/", {"ids": ids(told)})
    campus.api_of(school.teacher).patch(f"/api/v1/resources/{match.pk}/", {"description": "On inflation."})
    with later(hours=2):
        match_goals.run()
        assert [news["resource"] for news in results(api, "notifications")] == [held.pk, match.pk]


def test_a_course_uploaded_at_once_is_no_flood_of_notifications(school, student):
    campus.api_of(student).post("/api/v1/me/goals/", {"text": "inflation"})
    for part in range(6):
        campus.resource(school.teacher, f"Inflation, part {part}")
        match_goals.run()
    assert student.notifications.count() == 3


def test_a_dismissed_resource_goes_at_once_and_comes_back_to_its_place(school):
    student = school.finance.students[0]
    api, browser = campus.api_of(student), campus.browser_of(student)
    before = daily(api)
    address = f"/resources/{before[2]['id']}/dismiss/"

    page = browser.post(address, {"kind": "not_interested"}, follow=True)

    assert f"“{before[2]['title']}” is hidden" in page.text
    assert before[2]["id"] not in ids(
        daily(api) + daily(api, 2) + shelf(api, "up-next") + shelf(api, "alike")
    )
    assert ids(results(api, "me/dismissals")) == [before[2]["id"]]
    browser.post(address, {"undo": ""})
    assert ids(daily(api)) == ids(before)
    assert browser.post(address, {"kind": "bored"}).status_code == 400


def test_a_dismissed_resource_is_not_named_once_it_may_not_be_seen(teacher, student):
    api, resource = campus.api_of(student), campus.resource(teacher)
    api.put(f"/api/v1/resources/{resource.pk}/dismissal/", {"kind": "known"})
    assert ids(results(api, "me/dismissals")) == [resource.pk]
    change_audience(actor=teacher, resource_id=resource.pk, visibility="private")
    assert results(api, "me/dismissals") == []


def test_what_reads_like_the_unwanted_falls_and_what_follows_the_known_rises(school, student):
    api = campus.api_of(student)
    twin = campus.resource(school.teacher, "Finance: inflation again", subject=school.finance.subject)
    api.post("/api/v1/me/goals/", {"text": "finance"})
    before = ids(daily(api) + daily(api, 2)).index(twin.pk)
    api.put(f"/api/v1/resources/{school.finance.lessons[-2].pk}/dismissal/", {"kind": "not_interested"})
    api.post("/api/v1/me/interests/reset/")
    assert [*ids(daily(api) + daily(api, 2)), twin.pk].index(twin.pk) > before

    known = school.databases.lessons[3]
    api.put(f"/api/v1/resources/{known.pk}/dismissal/", {"kind": "known"})
    assert f"Follows “{known.title}”" in [item["reason"] for item in shelf(api, "up-next")]


def test_a_student_sees_what_the_portal_goes_by_and_can_start_afresh(school):
    student = school.finance.students[0]
    api = campus.api_of(student)
    (studied,) = api.get("/api/v1/me/interests/").json()["studied"]
    assert (studied["subject"]["name"], studied["share"]) == ("Finance", 1)

    page = campus.browser_of(student).post("/interests/reset/", follow=True)

    assert "Subjects you have studied" not in page.text
    listed = daily(api) + daily(api, 2)
    assert "“" not in str([item["reason"] for item in listed])
    assert not campus.ids(*school.finance.lessons[:5]) & set(ids(listed))
    api.delete("/api/v1/me/interests/reset/")
    assert "which you finished" in daily(api)[0]["reason"]


def test_with_personalisation_off_nothing_about_the_student_shapes_the_list(school, student):
    api = campus.api_of(school.finance.students[0])
    api.post("/api/v1/me/goals/", {"text": "understand inflation"})
    api.patch("/api/v1/me/interests/", {"personalised": False}, format="json")

    listed = daily(api)

    reasons = {item["reason"] for item in listed}
    assert reasons <= {item["reason"] for item in daily(campus.api_of(student))} | {
        "Popular with other students"
    }
    assert share_of(listed, school.databases) >= 0.5
    assert shelf(api, "up-next") == shelf(api, "alike") == []
    api.patch("/api/v1/me/interests/", {"personalised": True}, format="json")
    assert share_of(daily(api), school.finance) >= 0.7


def test_a_knowledge_point_chosen_through_the_api_has_a_box_on_the_page(student):
    branch = Subject.objects.create(name="Databases", parent=Subject.objects.create(name="Computing"))
    point = Subject.objects.create(name="Joins", parent=branch)
    campus.api_of(student).patch("/api/v1/me/interests/", {"subjects": [point.pk]}, format="json")
    assert f'value="{point.pk}" checked>Joins' in campus.browser_of(student).get("/interests/").text
