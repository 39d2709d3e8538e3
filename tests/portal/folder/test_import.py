from collections import Counter
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.actors import SYSTEM
from accounts.models import Course, StudyGroup, Trust, User
from accounts.services.identities import account_for_identity
from portal.core.errors import Forbidden, Invalid
from portal.core.models import Heartbeat, Job
from portal.folder.exporting import export_folder
from portal.folder.importing import MOST_ROWS_AT_ONCE, CutShort, import_folder
from resources.models import Event, Rating, Resource, ShelfEntry, Subject
from resources.services.activity import rate_resource
from resources.services.editing import update_resource
from resources.services.sharing import change_audience
from tests import campus
from tests.portal.folder.folders import import_files, write

pytestmark = pytest.mark.django_db

CAMPUS = {
    "resources": "id,title,subject,tags,level,language,owner,pages\n"
    "007,债券定价,Finance | 金融 > Bonds,bond; yield,入门,中文,lee,12\n8,Duration,ｂonds.,,Advanced,,,3\n",
    "users": "username,name,role,year,interests,goals\n00123,张三,学生,2,金融,Price a bond; Pass\n",
    "events": "user,resource,action,time\n00123,007,view,2024-01-01T09:00:00.000001Z\nbo,9,plan,\nbo,9,plan,\n",
    "ratings": "user,resource,rating,review\n00123,007,5,Clear\nbo,007,2,\n",
    "trust": "user,trusts\n00123,bo\n",
    "groups": "group,user,name\ng,bo,Tuesday\ng,00123,\n",
    "courses": "code,name\nFIN205,Investments\n",
    "enrolments": "course,user,role\nFIN205,lee,teacher\nFIN205,00123,\n",
    "sections": "course,section,resource\nFIN205,Week 1,8\nFIN205,Week 1,007\n",
}


def everything():
    return {model: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}


def test_a_folder_becomes_a_campus(tmp_path):
    import_files(tmp_path, **CAMPUS)
    student, bonds = User.objects.get(username="00123"), Resource.objects.get(import_id="007")
    assert (student.name, student.role_id, student.year, student.has_usable_password()) == (
        "张三",
        "student",
        2,
        False,
    )
    assert Resource.objects.visible_to(student).count() == 3
    assert (bonds.tags, bonds.level, bonds.language) == (["bond", "yield"], "introductory", "zh")
    assert (bonds.owner.role_id, bonds.subject.parent.name_zh, Subject.objects.count()) == (
        "teacher",
        "金融",
        2,
    )
    assert (bonds.learner_count, bonds.rating_mean, bonds.versions.get().title) == (2, 3.5, "债券定价")
    assert (student.preferences.subjects.get().name, student.goals.count()) == ("Finance", 2)
    assert student.ratings.get().comment == "Clear"
    assert Trust.objects.get(user=student).trusted == StudyGroup.objects.get(name="Tuesday").owner
    section = Course.objects.get(name="Investments", enrolments__user=student).sections.get()
    assert [placement.resource.title for placement in section.placements.all()] == ["Duration", "债券定价"]


def test_the_summary_counts_placeholders_and_names_ignored_columns(tmp_path):
    summary = import_files(tmp_path, **CAMPUS)
    assert ["Events", "3", "3", "0"] in [line.split() for line in summary.splitlines()]
    assert "Placeholder users, named only outside users.csv: 2." in summary
    assert "Placeholder resources, named only outside resources.csv: 1." in summary
    assert "resources.csv: these columns are ignored: pages." in summary


def test_importing_twice_changes_nothing(tmp_path):
    import_files(tmp_path, **CAMPUS)
    before = everything()
    assert "Nothing changed" in import_files(tmp_path)
    assert everything() == before


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("resources", "id,title\n1,Fine\n2,\n", "resources.csv, row 3, column title"),
        ("resources", "id,title,link\n1,A,javascript:alert(1)\n", "row 2, column link: Enter a valid URL"),
        (
            "resources",
            "id,title,visibility\n1,A,secret\n",
            "row 2, column visibility: “secret” is not one of",
        ),
        ("resources", "id,title,file\n1,A,gone.pdf\n", "row 2, column file: The folder has no file"),
        ("users", "username,email\nann,not an address\n", "users.csv, row 2, column email"),
        ("users", "username,year\nann,1.5\n", "row 2, column year"),
        ("users", "username,role\nann,dean\n", "row 2, column role"),
        ("users", "username\nann\nANN\n", "row 3, column username: “ANN” is the same account as in row 2"),
        (
            "events",
            "user,resource\nann lee,1\n",
            "events.csv, row 2, column user: 'ann lee': Enter a valid username",
        ),
        ("events", f"user,resource\nann,{'9' * 201}\n", "row 2, column resource: Use at most 200"),
        ("ratings", "user,resource,rating\na,1,4\nb,1,0.5\n", "row 3, column rating.*--rating-scale=0.5:4"),
        ("courses", f"code\n{'X' * 31}\n", "courses.csv, row 2, column code"),
    ],
)
def test_a_fault_is_named_by_file_row_and_column_and_nothing_is_imported(tmp_path, kind, content, message):
    before = everything()
    with pytest.raises(Invalid, match=message):
        import_files(tmp_path, **CAMPUS | {kind: content})
    assert everything() == before


def test_an_interrupted_import_leaves_nothing(tmp_path):
    def interrupt(step, share):
        if step == "Saving":
            raise KeyboardInterrupt

    before = everything()
    with pytest.raises(KeyboardInterrupt):
        import_folder(actor=SYSTEM, path=write(tmp_path, **CAMPUS), progress=interrupt)
    assert everything() == before


def large_folder(path):
    actions = ["plan", "complete", "plan", "view"]
    events = "".join(f"u{n % 150},r{n % 7},{actions[n % 11 % 4]}\n" for n in range(MOST_ROWS_AT_ONCE))
    ratings = "".join(f"u{n % 150},r{n % 7},{1 + n % 5}\n" for n in range(300))
    files = {"events": f"user,resource,action\n{events}", "ratings": f"user,resource,rating\n{ratings}"}
    return write(path, **CAMPUS | files)


def shelves_and_totals():
    entries = ("user__username", "resource__import_id", "opened", "planned", "completed")
    totals = Resource.objects.values_list("import_id", "learner_count", "rating_count", "rating_mean")
    return Event.objects.count(), set(ShelfEntry.objects.values_list(*entries)), set(totals)


def interrupt_beside_a_portal(folder):
    def interrupt(step, share):
        if step == "Events" and share > 0.4 and Event.objects.count() > 500:
            raise KeyboardInterrupt

    Heartbeat.objects.create(process="a worker", duty="quick", seen_at=timezone.now())
    with pytest.raises(CutShort, match="the portal will finish it"):
        import_folder(actor=SYSTEM, path=folder, progress=interrupt)
    assert 0 < Event.objects.count() < MOST_ROWS_AT_ONCE


@pytest.mark.django_db(transaction=True)
def test_beside_a_running_portal_an_interrupted_import_is_finished_by_a_worker(tmp_path):
    folder = large_folder(tmp_path)
    with transaction.atomic():
        import_folder(actor=SYSTEM, path=folder)
        all_at_once = shelves_and_totals()
        transaction.set_rollback(True)
    interrupt_beside_a_portal(folder)
    campus.run_jobs()
    assert (shelves_and_totals(), Job.objects.count()) == (all_at_once, 0)


@pytest.mark.django_db(transaction=True)
def test_a_worker_does_not_finish_an_import_from_a_folder_that_has_changed(tmp_path):
    interrupt_beside_a_portal(large_folder(tmp_path))
    write(tmp_path, events="user,resource\nsomeone,else\n")
    campus.run_jobs()
    assert "does not find that folder as it was" in Job.objects.get().error
    assert not User.objects.filter(username="someone").exists()


def test_only_the_system_imports_a_folder(tmp_path, admin):
    with pytest.raises(Forbidden):
        import_folder(actor=admin, path=write(tmp_path, **CAMPUS))


def test_an_unknown_level_gets_a_notice(tmp_path):
    assert "such as “Year 3”" in import_files(tmp_path, resources="id,title,level\n1,A,Year 3\n")
    assert Resource.objects.get().level == ""


def test_the_total_under_a_table_becomes_no_user(tmp_path):
    assert "row 4 is taken for a total" in import_files(tmp_path, events="user,resource\na,1\nb,2\nTotal,3\n")
    assert (User.objects.count(), Event.objects.count()) == (2, 2)


def test_another_rating_scale_is_mapped_to_stars(tmp_path):
    import_files(
        tmp_path, "--rating-scale", "0.5:4", ratings="user,resource,rating\na,1,0.5\nb,1,2.25\nc,1,4\n"
    )
    assert sorted(Rating.objects.values_list("stars", flat=True)) == [1, 3, 5]
    with pytest.raises(CommandError, match="is no scale"):
        import_files(tmp_path, "--rating-scale", "5:1")


def test_times_without_an_offset_are_in_the_portals_zone(tmp_path, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    import_files(tmp_path, events="user,resource,time\na,1,2024-01-01 08:00\n")
    assert Event.objects.get().time == datetime(2024, 1, 1, tzinfo=UTC)


EVENTS = st.lists(
    st.tuples(st.sampled_from("ab"), st.sampled_from(["view", "plan"]), st.sampled_from(["", "2024-01-01"])),
    max_size=8,
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(EVENTS, EVENTS)
def test_two_folders_leave_each_event_as_often_as_the_fuller_one_has_it(tmp_path, first, second):
    with transaction.atomic():
        for events in (first, second):
            lines = "".join(f"{user},1,{action},{time}\n" for user, action, time in events)
            import_files(tmp_path, events=f"user,resource,action,time\n{lines}")
        stored = Counter(
            (event.user.username, event.get_action_display().lower(), "2024-01-01" if event.time else "")
            for event in Event.objects.all()
        )
        transaction.set_rollback(True)
    assert stored == Counter(first) | Counter(second)


def test_shelves_follow_the_events_across_imports(tmp_path):
    header = "user,resource,action,time\n"
    import_files(
        tmp_path, events=header + "a,1,plan,2024-02-01\na,2,plan,2024-02-01\na,2,complete,2024-02-02\n"
    )
    shelf = ShelfEntry.objects.order_by("resource").values_list("opened", "planned", "completed")
    assert list(shelf) == [(False, True, False), (False, False, True)]
    import_files(tmp_path, events=header + "a,1,view,2024-01-15T12:00Z\na,1,complete,2024-03-15T12:00Z\n")
    assert shelf.all()[0] == (True, False, True)
    entry = ShelfEntry.objects.get(resource__import_id="1")
    assert (entry.first_at.month, entry.last_at.month) == (1, 3)


def test_a_later_folder_fills_in_placeholders(tmp_path):
    import_files(tmp_path / "first", events="user,resource\nLee,1\n")
    import_files(
        tmp_path / "second",
        users="username,name,role\nlee,Ann Lee,teacher\n",
        resources="id,title,owner,visibility\n1,Loops,lee,public\n",
    )
    resource = Resource.objects.get()
    assert (resource.title, resource.visibility, resource.learner_count) == ("Loops", "public", 1)
    assert (resource.owner.name, resource.owner.role_id, User.objects.count()) == ("Ann Lee", "teacher", 1)


def test_a_repeat_keeps_what_people_have_changed_in_the_portal(tmp_path, teacher, student):
    import_files(
        tmp_path,
        resources="id,title,description,owner,visibility\n1,Loops,Old,teacher,campus\n",
        ratings="user,resource,rating\nstudent,1,2\nteacher,1,5\n",
    )
    key = Resource.objects.get().pk
    rate_resource(actor=student, resource_id=key, stars=4)
    update_resource(actor=teacher, resource_id=key, changes={"title": "For loops"})
    change_audience(actor=teacher, resource_id=key, visibility="private")
    import_files(
        tmp_path,
        resources="id,title,description,visibility\n1,Loops,New,campus\n",
        users="username,role,email\nstudent,admin,other@example.org\n",
    )
    resource = Resource.objects.get()
    assert (resource.title, resource.description, resource.visibility) == ("For loops", "New", "private")
    assert (resource.live_version, Rating.objects.get().stars) == (3, 4)
    assert User.objects.filter(username="student", role="student", email="").exists()


def test_a_file_inside_the_folder_is_stored(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "第1讲.txt").write_bytes(b"Notes")
    import_files(tmp_path, resources="id,title,file\n1,Notes,files\\第1讲.txt\n")
    resource = Resource.objects.get()
    with default_storage.open(resource.file.storage_name) as stored:
        assert (resource.file_name, stored.read()) == ("第1讲.txt", b"Notes")


@pytest.mark.parametrize("path", ["../outside.txt", "{outside}", "link.txt"])
def test_a_file_outside_the_folder_is_refused(tmp_path, path):
    outside = tmp_path / "outside.txt"
    outside.write_text("Not for the portal")
    folder = write(tmp_path / "data", resources=f"id,title,file\n1,A,{path.format(outside=outside)}\n")
    (folder / "link.txt").symlink_to(outside)
    with pytest.raises(Invalid, match="is outside the folder"):
        import_files(folder)


def test_whoever_chose_a_username_is_not_handed_the_history_of_its_rightful_owner(tmp_path):
    campus.person("Ann", email="ann@example.edu", is_self_registered=True)
    events = "user,resource\nann,7\n"
    with pytest.raises(Invalid, match=r"events\.csv, row 2, column user: The owner of “ann” chose"):
        import_files(tmp_path, events=events)
    # Anyone can type that address on registering.
    with pytest.raises(Invalid, match=r"users\.csv, row 2"):
        import_files(tmp_path, events=events, users="username,email\nann,ann@example.edu\n")
    assert not Event.objects.exists()


def test_a_verified_address_or_the_portal_s_own_export_shows_whose_a_chosen_username_is(tmp_path):
    claims = {"sub": "1", "preferred_username": "mei", "email": "Mei@example.edu", "email_verified": True}
    account_for_identity(actor=SYSTEM, claims=claims)
    campus.person("ann", is_self_registered=True)
    import_files(tmp_path, events="user,resource\nmei,7\n", users="username,email\nmei,mei@example.edu\n")
    assert Event.objects.get().user.username == "mei"
    export_folder(actor=SYSTEM, path=tmp_path / "out", written=lambda name, rows: None)
    assert import_folder(actor=SYSTEM, path=tmp_path / "out").read["users"] == 2
