"""How much one person may upload."""

import shutil

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user, can
from accounts.models import Permission
from portal.core.errors import DiskFull, TooLarge
from resources.models import StoredFile, Version

SPARE_BYTES = 256 * 2**20


def files_saved_by(actor: Actor) -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(pk__in=Version.objects.filter(author=active_user(actor)).values("file"))


def room_left(actor: Actor) -> int | None:
    """Each file counts once, whether or not someone else has it too. Admins and commands have no quota."""
    if can(actor, Permission.MANAGE_RESOURCES):
        return None
    return max(
        settings.UPLOAD_QUOTA - files_saved_by(actor).aggregate(used=Sum("size", default=0))["used"], 0
    )


def check_size(size: int) -> None:
    if size > settings.LARGEST_FILE:
        message = _("This is larger than the %(limit)s that one upload may be. Compress it, or split it.")
        raise TooLarge(message % {"limit": filesizeformat(settings.LARGEST_FILE)}, field="file")


def check_room(actor: Actor, size: int) -> None:
    room = room_left(actor)
    if room is not None and size > room:
        message = _("You have only %(room)s of your %(quota)s left. Delete resources and empty your trash.")
        sizes = {"room": filesizeformat(room), "quota": filesizeformat(settings.UPLOAD_QUOTA)}
        raise TooLarge(message % sizes, field="file")


def check_disk(size: int) -> None:
    """Uploads leave the end of the disk to the database, so that people can still sign in and rate."""
    disk = shutil.disk_usage(str(settings.FILE_UPLOAD_TEMP_DIR))
    if disk.free - size < min(SPARE_BYTES, disk.total // 20):
        raise no_room_on_disk()


def no_room_on_disk() -> DiskFull:
    return DiskFull(_("The portal’s disk is full, so the file was not saved. Tell an admin."))
