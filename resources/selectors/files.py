"""The file of a resource, or of one of its versions."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, active_user
from portal.core.errors import NotFound
from portal.core.prepared import prepared
from resources.models import Resource, StoredFile, TextPage, Version
from resources.models.files import Playback
from resources.selectors.resources import get_resource, get_version


@dataclass(frozen=True)
class HeldFile:
    resource: Resource
    version: int
    file: StoredFile
    name: str


def get_file(actor: Actor, resource_id: int, version: int | None = None) -> HeldFile:
    """Without a version's number, the live one."""
    resource = get_resource(actor, resource_id)
    if held := file_of(resource, None if version is None else get_version(actor, resource, version)):
        return held
    raise NotFound(_("This resource has no file."))


def file_of(resource: Resource, version: Version | None) -> HeldFile | None:
    """For a resource and a version that the actor has been let open."""
    holder, number = (version, version.number) if version else (resource, resource.live_version)
    return HeldFile(resource, number, holder.file, holder.file_name) if holder.file else None


def playback_of(actor: Actor, held: HeldFile) -> Playback:
    """An unsaved one where the actor has not begun."""
    pair = {"resource": held.resource, "file": held.file}
    return Playback.objects.filter(user=active_user(actor), **pair).first() or Playback(**pair)


@prepared
def text_pages(file: StoredFile, first: int, stop: int) -> QuerySet[TextPage]:
    """Of a file that the actor has been let open."""
    return TextPage.objects.filter(file=file, number__gte=first, number__lt=stop)
