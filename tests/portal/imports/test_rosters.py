import io
from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation
from openpyxl import Workbook

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.services.identities import account_for_identity
from portal.core.errors import Forbidden, Invalid
from portal.core.models import AuditEntry
from portal.core.tables import read_table
from portal.imports.plans import guess_columns, read_whole
from portal.imports.roster_rows import COLUMNS, LIMITS, roster_table
from portal.imports.rosters import apply_roster, plan_roster
from tests import campus
from tests.portal.folder.folders import run

pytestmark = pytest.mark.django_db


def table(text):
    whole = read_whole(io.BytesIO(text.encode()), "class.csv", COLUMNS, LIMITS)
    return roster_table(whole, guess_columns(whole, COLUMNS))


def apply(text, actor=SYSTEM, **options):
    lines = apply_roster(actor=actor, table=table(text), **options).plan.lines
    return [(line.outcome.value, " ".join(line.notes)) for line in lines]


def saved(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    return tmp_path / "class.csv"


def test_a_roster_gives_the_same_account_however_excel_saved_it(tmp_path):
    workbook = Workbook()
    workbook.active.append(["学号", "姓名"])
    workbook.active.append(["00123", "张三"])
    workbook.save(tmp_path / "class.xlsx")
    assert "New: 1" in run("import_users", tmp_path / "class.xlsx")
    logged = AuditEntry.objects.count()
    for encoding in ("utf-8", "utf-8-sig", "gb18030", "utf-16"):
        (tmp_path / "class.csv").write_bytes("学号,姓名\r\n00123,张三\r\n".encode(encoding))
        assert "Unchanged: 1" in run("import_users", tmp_path / "class.csv")
    user = User.objects.get()
    assert (user.username, user.name, user.role_id, user.has_usable_password()) == (
        "00123",
        "张三",
        "student",
        False,
    )
    assert AuditEntry.objects.count() == logged


def test_a_dry_run_shows_each_row_and_changes_nothing(tmp_path, student):
    file, output = (
        saved(tmp_path, "username,name,email\nann,Ann,\nSTUDENT,Sam,\nbo,Bo,nowhere\n"),
        io.StringIO(),
    )
    with pytest.raises(CommandError, match="Rows refused: 1"):
        call_command("import_users", file, "--dry-run", stdout=output)
    first, second, third, totals, _ = output.getvalue().splitlines()
    assert first.startswith("Row 2, ann: New.")
    assert second == "Row 3, student: Changed. Full name: Student → Sam"
    assert third.startswith("Row 4, bo: Refused. Column email: 'nowhere'")
    assert totals == "Refused: 1, New: 1, Changed: 1"
    assert User.objects.get().name == "Student"


def test_changes_are_applied_and_empty_cells_change_nothing():
    campus.person("ann", email="ann@example.org", major="Finance", year=1)
    apply("用户名,邮箱,专业,年级,角色\nann,,金融学,大二,教师\n")
    fields = User.objects.values_list("email", "major", "year", "role")
    assert fields.get() == ("ann@example.org", "金融学", 2, "teacher")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ann,,", "already in row 2"),
        ("two words,,", "valid username"),
        ("2.02401E+11,,", "saved as a number"),
        (",student,", "needs a value"),
        ("bo,dean,", "Column role: “dean” is not one of"),
        ("bo,,soon", "Column year: “soon” is no year"),
    ],
)
def test_a_bad_row_is_refused_and_the_others_are_imported(row, cause):
    good, (outcome, note) = apply(f"username,role,year\nAnn,,\n{row}\n")
    assert (good[0], outcome, User.objects.get().username) == ("add", "refuse", "Ann")
    assert cause in note


def test_a_refusal_in_chinese_lists_the_choices_with_chinese_commas():
    with translation.override("zh-hans"):
        assert "active、suspended" in apply("username,status\nann,away\n")[0][1]


def test_a_total_under_the_roster_is_no_person_and_years_have_several_spellings():
    apply("username,year\na,2.0E+00\nb,n/a\nc,3rd year\n合计,5\n")
    assert dict(User.objects.values_list("username", "year")) == {"a": 2, "b": None, "c": 3}


def test_a_moodle_upload_enrols_and_suspends_and_its_passwords_are_not_used(teacher, student):
    course = campus.course(teacher, code="FIN201")
    text = (
        "username,password,firstname,lastname,course1,role1,course2,suspended\n"
        "ann,secret,Ann,Lee,fin201,student,NONE1,0\n"
        "zhou,secret,敏,周,FIN201,editingteacher,,\n"
        "student,,,,,,,1\n"
    )
    assert table(text).ignored == ["password"]
    assert "Not enrolled in NONE1" in apply(text)[0][1]
    enrolled = course.enrolments.exclude(user=teacher).values_list("user__name", "user__role", "is_teacher")
    assert set(enrolled) == {("Ann Lee", "student", False), ("周敏", "teacher", True)}
    assert not User.objects.get(username="ann").has_usable_password()
    assert not User.objects.get(username="student").is_active
    assert [outcome for outcome, _ in apply(text)] == ["same"] * 3


def test_only_students_who_are_not_listed_at_all_are_suspended_as_leavers(student, teacher, admin):
    campus.person("leaver")
    apply("username,email\nstudent,broken\nann,\n", suspend_leavers=True)
    assert [user.username for user in User.objects.filter(is_active=False)] == ["leaver"]
    assert apply("username\nleaver\n") == [("same", "This account stays suspended.")]


@pytest.mark.parametrize("text", ["username\n", "username\nann\n2.02401E+11\n"])
def test_nobody_is_suspended_on_the_word_of_an_empty_or_damaged_roster(student, text):
    with pytest.raises(Invalid, match="every row has a readable username"):
        apply(text, suspend_leavers=True)


def test_the_list_of_one_class_does_not_suspend_the_rest_of_the_campus():
    User.objects.bulk_create(User(username=f"s{number}") for number in range(30))
    with pytest.raises(Invalid, match="would suspend 28 students"):
        apply("username\ns1\ns2\n", suspend_leavers=True)


def test_nobody_grants_more_than_they_hold(admin, teacher):
    clerk = campus.person("clerk", "registry", ["manage_accounts"])
    text = "username,role,email\nann,admin,\nadmin,,mine@example.org\nclerk,student,\nbo,student,\n"
    assert [outcome for outcome, _ in apply(text, clerk)] == ["refuse", "refuse", "refuse", "add"]
    with pytest.raises(Forbidden):
        plan_roster(actor=teacher, table=table(text))


def test_the_last_admin_stays_unless_the_roster_names_another_first(admin, student):
    assert "last admin" in apply("username,role\nadmin,student\n")[0][1]
    apply("username,role\nstudent,admin\nadmin,student\n")
    assert User.objects.get(role="admin") == student


def test_whoever_registered_a_username_themselves_gains_nothing_from_a_roster():
    campus.person("dean", is_self_registered=True)
    assert apply("username,role\ndean,teacher\n")[0][0] == "refuse"


def test_a_username_chosen_at_campus_sign_in_counts_only_beside_its_verified_address():
    claims = {"sub": "1", "preferred_username": "dean", "email": "Mei@example.edu", "email_verified": True}
    account_for_identity(actor=SYSTEM, claims=claims)
    outcomes = [
        apply(f"username,role,email\ndean,teacher,{email}\n")[0][0]
        for email in ("", "dean@example.edu", "mei@example.edu")
    ]
    assert outcomes == ["refuse", "refuse", "change"]


def test_new_users_get_a_link_that_sets_their_password(tmp_path, settings, mailoutbox, student):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://shelf.example.org"
    file = saved(tmp_path, "username,email\nann,ann@example.org\nbo,\nstudent,s@example.org\n")
    run("import_users", file, "--links", tmp_path / "links.csv")
    campus.run_jobs()
    links = read_table(tmp_path / "links.csv")
    assert links.texts("username") == ["ann", "bo"]
    assert [mail.to for mail in mailoutbox] == [["ann@example.org"]]
    for link in (links.texts("link")[1], mailoutbox[0].body.split()[-1]):
        assert campus.browser_of(None).get(urlsplit(link).path, follow=True).context["validlink"]


def test_no_account_is_made_if_its_link_cannot_be_written(tmp_path):
    file = saved(tmp_path, "username\nann\n")
    with pytest.raises(CommandError, match="cannot be written"):
        run("import_users", file, "--links", file)
    assert not User.objects.exists()
