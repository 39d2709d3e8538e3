from playwright.sync_api import expect

from accounts.models import User
from portal.core.tables import read_table
from resources.models import Resource
from tests.browser.conftest import click_through


def test_an_admin_previews_a_roster_imports_it_and_downloads_the_links(tab_of, admin, tmp_path):
    (tmp_path / "class.csv").write_text(
        "学籍号,姓名,邮箱\n00123,张三,\n00124,李四,broken\n", encoding="gb18030"
    )
    page = tab_of(admin)
    page.goto("/manage/import/roster/")
    page.get_by_label("CSV or Excel file").set_input_files(tmp_path / "class.csv")
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Username", exact=True).select_option("学籍号")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_role("row", name="00124")).to_contain_text("Enter a valid email address")
    page.get_by_role("link", name="New 1").click()
    expect(page.get_by_role("row", name="00123")).to_contain_text("张三")
    page.get_by_role("button", name="Import as previewed").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download links to set passwords").click()
    assert read_table(download.value.path()).texts("username") == ["00123"]
    assert User.objects.count() == 2


def test_a_catalogue_cannot_be_imported_as_it_was_previewed_for_another_audience(tab_of, admin, tmp_path):
    (tmp_path / "exams.csv").write_text("title\nFinal exam\n")
    page = tab_of(admin)
    page.goto("/manage/import/catalogue/")
    page.get_by_label("CSV or Excel file").set_input_files(tmp_path / "exams.csv")
    click_through(page.get_by_role("button", name="Upload and preview"))
    page.get_by_label("Who can see the new resources").select_option("private")
    expect(page.get_by_role("button", name="Import as previewed")).to_have_count(0)
    page.get_by_role("button", name="Update the preview").click()
    page.get_by_role("button", name="Import as previewed").click()
    expect(page.get_by_text("The import is finished.")).to_be_visible()
    assert Resource.objects.get().visibility == "private"
