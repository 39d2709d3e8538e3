"""`python -m tests.fuzz TARGET [-max_total_time=180]` fuzzes one of our parsers. It needs atheris."""

import os
import sys
import tempfile
from pathlib import Path

import atheris
import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
with atheris.instrument_imports(include=["portal", "resources", "search", "dateutil"]):
    django.setup()
    from tests.fuzz.targets import TARGETS

by_name = {target.__name__: target for target in TARGETS}
if len(sys.argv) < 2 or sys.argv[1] not in by_name:
    sys.exit(f"Name one of: {', '.join(by_name)}.")
target, corpus = by_name[sys.argv[1]], Path(tempfile.mkdtemp(prefix="studyshelf-fuzz-"))
for number, start in enumerate(TARGETS[target]):
    (corpus / str(number)).write_bytes(start.encode())
    target(start.encode())  # Dictionaries load now, and not within the time that one input may take.
options = [
    "-max_total_time=180",
    "-timeout=10",
    "-max_len=2000",
    f"-artifact_prefix={corpus}-",
    *sys.argv[2:],
]
atheris.enabled_hooks.add("RegEx")
atheris.Setup([sys.argv[0], *options, str(corpus)], target)
atheris.Fuzz()
