import io
import re
import time
from email import message_from_bytes, policy

import pytest
from django.core import mail
from django.core.management import call_command
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from accounts.actors import SYSTEM
from accounts.services.passwords import mail_password_links
from accounts.services.setup import change_branding
from portal.core.branding import current
from portal.core.branding.colours import stylesheet
from portal.core.models import Branding
from tests import campus
from tests.processes.portal import ROOT

SCRIPT = b"<script>alert(1)</script>"


def picture(size=(900, 300), mode="RGB"):
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("Comment", SCRIPT.decode())
    Image.new(mode, size, "maroon").save(file, "PNG", pnginfo=notes)
    return file.getvalue() + SCRIPT


def save(admin, logo=None, **fields):
    sent = {"branding": "", "name": "Made-up <U>", "colour": "#A41F36", **fields}
    sent |= {"logo": campus.upload("logo.png", logo)} if logo else {}
    return campus.browser_of(admin).post("/manage/settings/", sent, follow=True)


def linked(name):
    visitor = campus.browser_of(None)
    return visitor.get(re.search(rf"/branding/\w+/{name}", visitor.get("/sign-in/").text)[0])


def test_a_visitor_sees_the_name_in_their_language_with_the_logo_and_colour(admin):
    save(admin, picture(), name_zh="虚构大学")
    visitor = campus.browser_of(None)
    assert "<title>Sign in · Made-up &lt;U&gt;</title>" in visitor.get("/sign-in/").text
    assert "· 虚构大学</title>" in visitor.get("/sign-in/", headers={"Accept-Language": "zh-CN"}).text
    assert "--brand: #a41f36" in linked("colours").text
    assert [Image.open(io.BytesIO(linked(name).content)).size for name in ("logo", "icon")] == [
        (648, 216),
        (64, 64),
    ]


def test_only_the_pixels_of_a_logo_are_served(admin):
    save(admin, picture())
    logo = linked("logo")
    assert (logo["Content-Type"], logo["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert b"script" not in logo.content


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"logo": b'<svg xmlns="http://www.w3.org/2000/svg">' + SCRIPT + b"</svg>"}, "Export an SVG"),
        ({"logo": picture()[:200]}, "not a PNG"),
        ({"logo": picture((5000, 5000), "1")}, "16 million pixels"),
        ({"logo": picture() + bytes(5 * 2**20)}, "at most 5 MB"),
        ({"colour": "red;}a{"}, "Write a colour like"),
    ],
    ids=["svg", "cut off", "pixels", "bytes", "colour"],
)
def test_a_bad_logo_or_colour_is_refused_and_what_was_typed_stays(admin, fields, said):
    page = save(admin, **fields).text
    assert said in page
    assert 'value="Made-up &lt;U&gt;"' in page
    assert not Branding.objects.exists()


def test_the_logo_stays_until_it_is_removed_and_ours_then_takes_the_colour(admin):
    save(admin, picture())
    save(admin, name="Renamed")
    assert linked("logo")["Content-Type"] == "image/png"
    save(admin, remove_logo="on")
    assert 'fill="#a41f36"' in linked("icon").text


def test_another_process_asks_once_in_a_few_seconds_and_then_shows_the_change(db, django_assert_num_queries):
    change_branding(actor=SYSTEM, name="Made-up U", name_zh="", colour="#a41f36")
    with django_assert_num_queries(0):
        assert str(current.branding()) == "Studyshelf"
    current.kept.until = time.monotonic()
    with django_assert_num_queries(2):
        assert [str(current.branding()) for _ in range(3)] == ["Made-up U"] * 3


def test_mail_names_the_university(admin):
    save(admin, name="虚构, U\nBcc: x@example.org")
    campus.person("someone", email="someone@example.org")
    mail_password_links(actor=SYSTEM, email="someone@example.org", language="en")
    (sent,) = mail.outbox
    assert sent.subject == "[虚构, U Bcc: x@example.org] Set your Studyshelf password"
    received = message_from_bytes(sent.message().as_bytes(), policy=policy.default)
    (sender,) = received["From"].addresses
    assert (sender.display_name, sender.addr_spec) == ("虚构, U Bcc: x@example.org", "studyshelf@localhost")
    assert "Bcc" not in received


@pytest.mark.django_db(transaction=True)
def test_a_backup_brings_them_back(admin, tmp_path):
    save(admin, picture())
    before = linked("logo").content
    call_command("backup", tmp_path / "backup.zip")
    save(admin, name="Other", remove_logo="on")
    call_command("restore", tmp_path / "backup.zip", "--overwrite")
    assert (str(current.refreshed()), linked("logo").content) == ("Made-up <U>", before)


def themes(css):
    return [dict(re.findall(r"--([\w-]+): #(\w+)", part)) for part in css.split("prefers-color-scheme")]


def contrast(*colours):
    def luminance(colour):
        parts = [part / 255 for part in bytes.fromhex(colour if len(colour) == 6 else colour * 2)]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@given(st.binary(min_size=3, max_size=3))
@example(b"\xff\xff\xff")
@example(b"\xff\xff\x00")
@example(b"\x00\x00\xff")
def test_text_can_be_read_whatever_the_colour(colour):
    base = themes((ROOT / "static/css/base.css").read_text())
    for ours, chosen in zip(base, themes(stylesheet(f"#{colour.hex()}")), strict=True):
        theme = ours | chosen
        backs = ("on-brand", "paper", "surface", "sunken", "brand-soft", "good-soft", "warn-soft", "bad-soft")
        pairs = [("brand", back) for back in backs] + [("ink", "brand-soft"), ("muted", "brand-soft")]
        assert [pair for pair in pairs if contrast(*map(theme.get, pair)) < 4.5] == []
