from playwright.sync_api import expect

from resources.models import Resource
from tests import campus
from tests.browser.conftest import PHONE
from tests.resources.files import documents


def test_a_teacher_uploads_a_folder_replaces_a_file_and_restores_it(tab_of, teacher, tmp_path):
    course = campus.course(teacher)
    for path in ("Week 10/bond_pricing.txt", "Week 2/time-value.md", "Week 2/.DS_Store"):
        (tmp_path / "FIN201" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "FIN201" / path).write_text(f"First text of {path}")
    page = tab_of(teacher)
    page.goto(f"/teach/upload/?course={course.pk}")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "FIN201")
    page.locator("#queue input").first.fill("The time value of money")
    page.route("**/teach/upload/", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#summary")).to_have_text("Added 1 Failed 1", use_inner_text=True)
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#summary")).to_have_text("Added 2", use_inner_text=True)
    placed = Resource.objects.values_list("placements__section__title", "title")
    assert set(placed) == {("Week 2", "The time value of money"), ("Week 10", "Bond pricing")}

    address = Resource.objects.get(title="Bond pricing").get_absolute_url()
    page.goto(f"{address}edit/")
    page.locator("[name=file]").set_input_files(
        {"name": "new.txt", "mimeType": "text/plain", "buffer": b"Second text"}
    )
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.locator("#reader")).to_contain_text("being prepared")
    campus.run_jobs()
    expect(page.locator("#reader")).to_contain_text("Second text")
    page.goto(f"{address}versions/")
    page.get_by_role("button", name="Restore").click()
    page.goto(address)
    expect(page.locator("#reader")).to_contain_text("First text")


def test_a_dropped_folder_is_added_without_its_clutter_and_its_duplicates(tab_of, teacher, tmp_path):
    course = campus.course(teacher)
    for path in ("Week 1/notes.txt", "Week 2/old/notes again.txt", "Week 2/Thumbs.db"):
        (tmp_path / "FIN201" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "FIN201" / path).write_text("The same text")
    page = tab_of(teacher)
    page.goto(f"/teach/upload/?course={course.pk}")
    # A drop that a script makes up has no folders. This one comes as if from the desktop.
    browser = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "FIN201")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 300, "data": dragged})
    expect(page.get_by_text("Hidden and system files are left out.")).to_be_visible()
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#summary")).to_have_text("Added 1 Already there 1", use_inner_text=True)
    page.get_by_role("link", name="See what was added").click()
    expect(page.locator("#outline section")).to_contain_text(["Week 1"])
    expect(page.locator(".outline a")).to_have_text(["Notes"])


def test_page_three_of_a_pdf_can_be_reached_and_read_on_a_phone(tab_of, teacher, student):
    resource = campus.resource(teacher, file=campus.upload("a.pdf", documents.pdf("One", "Two", "Three")))
    campus.run_jobs()
    page = tab_of(student, phone=True)
    page.goto(resource.get_absolute_url())
    page.get_by_label("Enlarge").check()
    for number in (2, 3):
        page.locator("#next-top").click()
        page.get_by_alt_text(f"Page {number}").evaluate("picture => picture.decode()")
    assert page.get_by_alt_text("Page 3").bounding_box()["width"] > 800
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_label("As text").check()
    expect(page.locator(".page-text")).to_have_text("Three")


def test_a_recording_resumes_and_is_completed_by_playing_it(tab_of, teacher, student):
    resource = campus.resource(teacher, file=campus.upload("a.wav", documents.silence(3)))
    campus.run_jobs()
    report = {"position": 0.2, "duration": 3, "played": []}
    campus.api_of(student).post(f"/api/v1/resources/{resource.pk}/playback/", report, format="json")
    page = tab_of(student)
    page.goto(resource.get_absolute_url())
    expect(page.locator("audio")).to_have_js_property("currentTime", 0.2)
    page.locator("audio").evaluate("player => { player.muted = true; player.play() }")
    expect(page.get_by_text("You have played this through.")).to_be_visible(timeout=15_000)
    assert student.shelf.get().completed
