"""What all of a portal's hosts must be given alike. The database remembers what the first one had."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from accounts.actors import Actor, require_system
from portal.core import audit
from portal.core.errors import Conflict
from portal.core.home import kept_secret
from portal.core.locks import portal_lock, portal_stopped
from portal.core.models import CommonSetting

FILES, SECRET_KEY, TIME_ZONE = "files", "secret key", "time zone"
IF_MEANT = "If the change is meant, stop every host and run `studyshelf adopt_settings`."
REFUSALS = {
    FILES: "This host would keep files in {here}, but the portal keeps them in {common}.\n"
    "Give every host the same STORAGE_URL and, if that names a folder, the same folder there.",
    SECRET_KEY: "This host has another secret key than the portal, so sign-ins and links would work only at times.\n"
    "Give every host the same STUDYSHELF_SECRET_KEY. If the first had none, it is in its home folder, in secret-key.",
    TIME_ZONE: "This host's days start by {here} time, but the portal's by {common} time.\n"
    "Give every host STUDYSHELF_TIME_ZONE={common}.",
}


def require_common_settings() -> None:
    here = _on_this_host()
    common = _remembered() or _be_the_first(here)
    for name, value in here.items():
        if common.get(name, value) != value:
            raise Conflict(f"{REFUSALS[name].format(here=value, common=common[name])} {IF_MEANT}")


def adopt_settings(*, actor: Actor) -> list[str]:
    """Make this host's the portal's. Returns the names of those that changed."""
    require_system(actor)
    with portal_stopped(), transaction.atomic():
        here, before = _on_this_host(), _remembered()
        CommonSetting.objects.all().delete()
        _remember(here)
        if changed := [name for name, value in here.items() if before.get(name) != value]:
            audit.record(actor, "settings.changed", ", ".join(changed))
    return changed


def _be_the_first(here: dict[str, str]) -> dict[str, str]:
    with portal_lock("common-settings"):
        if not _remembered():
            # Two portals in one place would each sweep away files that the other needs.
            if _named_store() and any(default_storage.listdir("")):
                raise Conflict(
                    f"This database is new, but {here[FILES]} is not empty, and may be another portal's.\n"
                    f"Name an empty bucket or folder in STORAGE_URL. {IF_MEANT}"
                )
            _remember(here)
        return _remembered()


def _remembered() -> dict[str, str]:
    return dict(CommonSetting.objects.values_list("name", "value"))


def _remember(values: dict[str, str]) -> None:
    CommonSetting.objects.bulk_create(CommonSetting(name, value) for name, value in values.items())


def _on_this_host() -> dict[str, str]:
    if connection.vendor == "sqlite":  # There is no other host.
        return {FILES: _named_store() or "the home folder"}
    return {
        FILES: _named_store() or f"one machine's home folder (#{_mark(settings.HOME / 'home-id')})",
        SECRET_KEY: salted_hmac("common settings", "", algorithm="sha256").hexdigest(),
        TIME_ZONE: settings.TIME_ZONE,
    }


def _named_store() -> str:
    if folder := settings.SHARED_FOLDER:
        return f"{folder} (#{_mark(folder / 'folder-id')})"
    return "{endpoint_url}/{bucket_name}/{location}".format(**settings.BUCKET) if settings.BUCKET else ""


def _mark(path: Path) -> str:
    """Tells a folder from another machine's at the same path."""
    return hashlib.sha256(kept_secret(path).encode()).hexdigest()[:8]
