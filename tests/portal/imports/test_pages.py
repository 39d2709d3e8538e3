import os

import pytest
from django.core.files.storage import default_storage

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.services.setup import change_site_settings
from portal.imports.held import clear_abandoned
from resources.models import Resource, Subject
from tests import campus

ROSTER, CATALOGUE = "/manage/import/roster/", "/manage/import/catalogue/"
COURSES = (
    "编号,标题,,难度,学科,链接\n"
    "490,游戏音乐,,简单（初级）,艺术,\n"
    "490,财务报表编制,,大三,金融,https://example.org/a\n"
    "490,游戏音乐,,,艺术,\n"
    "7,坏链接,,,,not a link\n"
)


def preview_address(browser, page, text, encoding="utf-8"):
    return browser.post(page, {"file": campus.upload("表.csv", text.encode(encoding))})["Location"]


def outcomes(response):
    return [line.outcome.value for line in (response.context.get("plan") or response.context["done"]).lines]


def test_a_catalogue_is_previewed_then_imported_and_a_repeat_changes_nothing(admin):
    browser = campus.browser_of(admin)
    address = preview_address(browser, CATALOGUE, COURSES, "gb18030")
    preview = browser.get(address)
    assert outcomes(preview) == ["add", "add", "same", "refuse"]
    assert "Column 链接: Enter a valid URL." in preview.text
    assert not Resource.objects.exists()
    assert not Subject.objects.exists()
    browser.post(address)
    imported = Resource.objects.values_list("title", "level", "subject__name", "owner", "visibility")
    assert set(imported) == {
        ("游戏音乐", "introductory", "艺术", admin.pk, "campus"),
        ("财务报表编制", "", "金融", admin.pk, "campus"),
    }
    assert outcomes(browser.get(preview_address(browser, CATALOGUE, COURSES))) == [
        "same",
        "same",
        "same",
        "refuse",
    ]


def test_a_changed_row_becomes_a_new_version(admin):
    browser = campus.browser_of(admin)
    browser.post(preview_address(browser, CATALOGUE, "title,subject\nLoops,Python\n"))
    address = preview_address(browser, CATALOGUE, "title,subject\nLoops,Programming\n")
    assert "Changes: Subject" in browser.get(address).text
    browser.post(address)
    assert Resource.objects.values_list("subject__name", "live_version").get() == ("Programming", 2)


def test_the_admin_says_which_column_is_which(admin):
    browser = campus.browser_of(admin)
    address = preview_address(browser, CATALOGUE, "Heading,Blurb\nLoops,For and while\n")
    assert "Say which column holds the titles." in browser.post(address).text
    browser.post(f"{address}&title=Heading&description=Blurb&visibility=private")
    assert Resource.objects.values_list("title", "description", "visibility").get() == (
        "Loops",
        "For and while",
        "private",
    )


def test_a_role_that_cannot_edit_subjects_adds_none(db):
    browser = campus.browser_of(campus.person("librarian", "library", ["manage_resources"]))
    browser.post(preview_address(browser, CATALOGUE, "title,subject\nLoops,Python\n"))
    assert (Resource.objects.get().subject, Subject.objects.count()) == (None, 0)


def test_a_catalogue_is_no_way_round_review(db):
    change_site_settings(actor=SYSTEM, review_required=True)
    browser = campus.browser_of(campus.person("librarian", "library", ["manage_resources"]))
    assert browser.post(preview_address(browser, CATALOGUE, "title\nLoops\n")).status_code == 403
    assert not Resource.objects.exists()


def test_an_unreadable_upload_is_refused_beside_its_field(admin):
    response = campus.browser_of(admin).post(ROSTER, {"file": campus.upload("old.xls", b"\xd0\xcf\x11\xe0")})
    assert "old.xls cannot be read as a table" in response.text


def test_an_upload_serves_only_its_uploader_and_only_once(admin):
    browser = campus.browser_of(admin)
    address = preview_address(browser, ROSTER, "username\nann\n")
    assert campus.browser_of(campus.person("other", "admin")).post(address).status_code == 404
    assert outcomes(browser.post(address)) == ["add"]
    assert browser.post(address).status_code == 404
    assert User.objects.filter(username="ann").exists()


@pytest.mark.parametrize(("is_old", "status"), [(False, 200), (True, 404)])
def test_an_abandoned_upload_is_cleared_away(admin, is_old, status):
    browser = campus.browser_of(admin)
    address = preview_address(browser, ROSTER, "username\nann\n")
    if is_old:
        os.utime(default_storage.path(f"imports/{default_storage.listdir('imports')[1][0]}"), (0, 0))
    clear_abandoned(actor=SYSTEM)
    assert browser.get(address).status_code == status
