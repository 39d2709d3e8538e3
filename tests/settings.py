import atexit
import os
import shutil
import tempfile

import jinja2

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does
os.environ["STUDYSHELF_HOME"] = tempfile.mkdtemp(prefix="studyshelf-tests-")
atexit.register(shutil.rmtree, os.environ["STUDYSHELF_HOME"], ignore_errors=True)

from portal.settings import *  # noqa: F403
from portal.settings import DATABASES, HOME, REDIS_URL, TEMPLATES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
BROKER_URL = REDIS_URL or "memory://"
WHITENOISE_AUTOREFRESH = True  # or every test client would list all static files
TIME_ZONE = "UTC"
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in use, so that threads get connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"


class Loud(jinja2.StrictUndefined):
    def __bool__(self) -> bool:  # type: ignore[override]
        """Django's own widgets ask whether there is a `widget.attrs.class`."""
        return False if self._undefined_name == "class" else super().__bool__()


TEMPLATES[0]["OPTIONS"]["undefined"] = Loud
