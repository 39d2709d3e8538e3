import gettext
import re
import shutil
import subprocess
import sys

import polib
import pytest

from tests.processes.portal import APPS, ROOT

CATALOGUE = "locale/zh_Hans/LC_MESSAGES/django.po"


def entries(root):
    return {(entry.msgctxt, entry.msgid): entry for entry in polib.pofile(str(root / CATALOGUE))}


def translation(entry):
    return entry.msgstr or entry.msgstr_plural.get(0, "")


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_the_catalogue_has_exactly_the_strings_in_the_source(tmp_path):
    for folder in (*APPS, "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "locale").mkdir()
    command = [sys.executable, "-m", "portal", "makemessages", "--locale", "zh_Hans"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert entries(tmp_path).keys() == entries(ROOT).keys(), "run `make messages`"


def test_every_string_is_translated_with_the_same_placeholders():
    def placeholders(text):
        return set(re.findall(r"%\(\w+\)", text))

    faulty = [
        entry.msgid
        for entry in entries(ROOT).values()
        if not entry.translated()
        or placeholders(translation(entry)) != placeholders(entry.msgid_plural or entry.msgid)
    ]
    assert faulty == []


def test_the_compiled_catalogue_is_up_to_date():
    with (ROOT / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for (context, text), entry in entries(ROOT).items():
        key = f"{context}\x04{text}" if context else text
        found = compiled.ngettext(key, entry.msgid_plural, 2) if entry.msgid_plural else compiled.gettext(key)
        assert found == translation(entry), "run `make messages`"
