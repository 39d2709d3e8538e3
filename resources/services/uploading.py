"""Making resources of many files: dropped in the page, sent to the API, in a ZIP or in a folder."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.actors import Actor, require, signed_in
from accounts.models import Permission
from accounts.selectors.courses import get_run_course
from accounts.services.courses import locked_course
from portal.core import jobs
from portal.core.errors import DomainError, Invalid, Unavailable
from resources.formats.names import Proposal, propose
from resources.models import Resource, StoredFile
from resources.models.details import LONGEST_TAG
from resources.selectors.audience import Audience, fields_from_json, fields_to_json
from resources.selectors.outline import get_run_section
from resources.services.archives import MOST_ENTRIES, entries_of, too_many
from resources.services.editing import create_resource
from resources.services.sections import place_resources, section_titled
from resources.services.storing import store_upload

UNPACKING_JOB = "resources.unpack_zip"
# What a ZIP may hold to be unpacked while its sender waits.
MOST_ENTRIES_AWAITED = 100
MOST_BYTES_AWAITED = 200 * 2**20


@dataclass(frozen=True)
class Batch:
    """What the files of one upload share. `course` and `section` are ids."""

    audience: Audience
    details: Mapping[str, Any] = field(default_factory=dict)
    course: int | None = None
    section: int | None = None  # for the files that are in no folder
    keep_zips: bool = False
    add_duplicates: bool = False
    is_awaited: bool = False  # by a request, which leaves a large ZIP to a worker
    # In a worker: starts the import id of each resource, so that a second run of the job knows what the first added.
    job_mark: str = ""

    def as_json(self) -> dict[str, Any]:
        details = dict(self.details)
        if subject := details.pop("subject", None):
            details["subject_id"] = subject.pk
        return vars(self) | {"details": details, "audience": fields_to_json(vars(self.audience))}

    @classmethod
    def from_json(cls, given: Mapping[str, Any]) -> Batch:
        return cls(**{**given, "audience": Audience(**fields_from_json(given["audience"]))})


@dataclass(frozen=True)
class Outcome:
    path: str
    status: str  # "added", "duplicate", "failed", or "queued" for a ZIP that a worker will unpack
    resource: Resource | None = None  # the new one, or the one that holds the file already
    message: str = ""


def add_file(*, actor: Actor, batch: Batch, upload: File, title: str = "", folder: str = "") -> list[Outcome]:
    """One outcome, or one for each file in a ZIP. If the upload as a whole is refused, it raises."""
    batch = _checked(actor, replace(batch, is_awaited=True))
    if not (proposals := propose([upload.name or ""])):
        raise Invalid(_("Hidden and system files are left out."), field="file")
    wanted = replace(proposals[0], title=title or proposals[0].title, folder=folder)
    return list(_add(actor, batch, wanted, upload))


def add_files(*, actor: Actor, batch: Batch, files: Mapping[str, Callable]) -> Iterator[Outcome]:
    """`files` maps paths to functions that open them as context managers. One that fails stops no other."""
    return _add_each(actor, _checked(actor, batch), propose(files), files)


def add_uploads(*, actor: Actor, batch: Batch, uploads: list[File]) -> list[Outcome]:
    """Files from a form, which have no folders and may have equal names."""
    files = {
        f"{' ' * n}/{each.name}": (lambda each=each: nullcontext(each)) for n, each in enumerate(uploads)
    }
    outcomes = add_files(actor=actor, batch=replace(batch, is_awaited=True), files=files)
    return [replace(outcome, path=outcome.path.lstrip(" /")) for outcome in outcomes]


def add_entries(*, actor: Actor, batch: Batch, archive: File) -> Iterator[Outcome]:
    """The files in a ZIP."""
    return _unpack(actor, _checked(actor, batch), archive)


def _checked(actor: Actor, batch: Batch) -> Batch:
    """With the section's course filled in."""
    require(actor, Permission.TEACH)
    course = batch.course
    if batch.section:
        course = get_run_section(actor, batch.section).course_id
        if batch.course not in (None, course):
            raise Invalid(_("Choose a section of the same course."), field="section")
    elif course:
        get_run_course(actor, course)
    return replace(batch, course=course)


def _add_each(
    actor: Actor, batch: Batch, proposals: list[Proposal], files: Mapping[str, Callable]
) -> Iterator[Outcome]:
    for proposal in proposals:
        try:
            with files[proposal.path]() as upload:
                yield from _add(actor, batch, proposal, upload)
        except DomainError as error:
            if batch.job_mark and isinstance(error, Unavailable):
                raise  # The job goes on when that has passed.
            yield Outcome(proposal.path, "failed", message=error.message)


def _add(actor: Actor, batch: Batch, proposal: Proposal, upload: File) -> Iterator[Outcome]:
    if not upload.size:
        raise Invalid(_("This file is empty."), field="file")
    if batch.keep_zips or proposal.folder or not proposal.is_archive:
        yield _make_resource(actor, batch, proposal, store_upload(actor=actor, upload=upload))
    else:
        yield from _unpack(actor, batch, upload, proposal.path)


def _unpack(actor: Actor, batch: Batch, archive: File, path: str = "") -> Iterator[Outcome]:
    entries, size = entries_of(actor, archive)
    if len(proposals := propose(entries)) > MOST_ENTRIES:
        raise too_many()
    if not proposals:
        raise Invalid(_("This ZIP holds no files to add."), field="file")
    if not batch.is_awaited or (len(proposals) <= MOST_ENTRIES_AWAITED and size <= MOST_BYTES_AWAITED):
        yield from _add_each(actor, replace(batch, keep_zips=True), proposals, entries)
        return
    stored = store_upload(actor=actor, upload=archive)
    jobs.enqueue(
        UNPACKING_JOB,
        user_id=signed_in(actor).pk,
        file_id=stored["file_id"],
        name=stored["file_name"],
        batch=replace(batch, is_awaited=False, job_mark=f"zip-{uuid4().hex[:12]}").as_json(),
        language=get_language(),
    )
    message = _("This ZIP has arrived and is being unpacked. A notification will tell you when that is done.")
    yield Outcome(path, "queued", message=message)


@transaction.atomic
def _make_resource(actor: Actor, batch: Batch, proposal: Proposal, stored: dict[str, Any]) -> Outcome:
    # Held, so that a retry which overtakes its first try does not add the file twice.
    file = StoredFile.objects.select_for_update().get(pk=stored["file_id"])
    import_id = batch.job_mark and f"{batch.job_mark}-{sha256(proposal.path.encode()).hexdigest()[:12]}"
    if import_id and (added := Resource.objects.filter(import_id=import_id).first()):
        return Outcome(proposal.path, "added", added)
    same = Resource.objects.visible_to(actor).filter(file__in=StoredFile.objects.filter(sha256=file.sha256))
    if not batch.add_duplicates and (holder := same.first()):
        return Outcome(proposal.path, "duplicate", holder, _("The library has this file already."))
    details = {**batch.details, **stored, "title": proposal.title}
    if proposal.folder and not batch.course:
        details["tags"] = [*details.get("tags", []), proposal.folder[:LONGEST_TAG]]
    section = batch.section
    if batch.course:  # Before the counter, which saving the resource takes, or two uploads could deadlock.
        locked_course(actor, batch.course)
    if batch.course and (proposal.folder or not section):
        section = section_titled(actor=actor, course_id=batch.course, title=proposal.folder or _("Files")).pk
    resource = create_resource(actor=actor, details=details, audience=batch.audience)
    if import_id:
        Resource.objects.filter(pk=resource.pk).update(import_id=import_id)
    if section:
        place_resources(actor=actor, section_id=section, resource_ids=[resource.pk])
    return Outcome(proposal.path, "added", resource)
