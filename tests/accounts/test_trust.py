import pytest

from accounts.selectors.trust import suggested_people, trusted_people
from accounts.services import trust
from accounts.services.trust import set_trust
from portal.core.errors import Invalid
from portal.core.models import AuditEntry
from tests import campus


def test_suggestions_come_from_groups_and_courses_and_leave_out_the_trusted(student, teacher):
    friend, near, far, known, _stranger = map(campus.person, ["friend", "near", "far", "known", "stranger"])
    campus.course(teacher, student, far, near, friend, known)
    campus.course(teacher, student, near, code="FIN202")
    campus.group(student, friend)
    set_trust(actor=student, user_id=known.pk, on=True)
    assert suggested_people(student) == {"groups": [friend], "teachers": [teacher], "classmates": [near, far]}


def test_trust_is_given_and_taken_back_in_place(student, teacher):
    client, url = campus.browser_of(student), f"/groups/trust/{teacher.pk}/"
    assert url in client.get("/groups/trust/?q=teach").text
    for _ in range(2):
        assert 'aria-pressed="true"' in client.post(url, {"set": ""}, HTTP_HX_REQUEST="true").text
    assert list(trusted_people(student)) == [teacher]
    client.post(url, {"clear": ""})
    assert list(trusted_people(student)) == []


def test_nothing_tells_a_person_that_they_are_trusted(student, teacher):
    campus.course(teacher, campus.person("other"), student)
    api = campus.api_of(teacher)

    def seen():
        paths = ("trust/", "trust/suggestions/", "notifications/", "people/")
        return [api.get(f"/api/v1/{path}").json() for path in paths], AuditEntry.objects.count()

    before = seen()
    set_trust(actor=student, user_id=teacher.pk, on=True)
    assert seen() == before


def test_nobody_trusts_themselves_or_more_than_the_limit(student, teacher, admin, monkeypatch):
    monkeypatch.setattr(trust, "MOST_TRUSTED", 1)
    with pytest.raises(Invalid, match="yourself"):
        set_trust(actor=student, user_id=student.pk, on=True)
    set_trust(actor=student, user_id=teacher.pk, on=True)
    with pytest.raises(Invalid, match="at most 1"):
        set_trust(actor=student, user_id=admin.pk, on=True)
