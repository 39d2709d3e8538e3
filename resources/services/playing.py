"""Where someone is in a video or audio file, and how much of it they have really played."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor, signed_in
from portal.core.errors import Invalid
from resources.formats.kinds import Kind
from resources.models.files import Playback
from resources.selectors.files import get_file
from resources.services.activity import mark_resource

COMPLETE_AT = 0.9
FASTEST = 2.0  # seconds of a recording for each second on the server's clock
LONGEST_SILENCE = 300  # seconds between two reports that can count
MOST_SPANS = 500

Span = Sequence[float]


@transaction.atomic
def record_playing(
    *,
    actor: Actor,
    resource_id: int,
    position: float,
    duration: float,
    played: Iterable[Span],
    version: int | None = None,
) -> Playback:
    """The first report starts the clock. The player's `duration` is used only where the file states none."""
    user, held = signed_in(actor), get_file(actor, resource_id, version)
    if held.file.kind not in (Kind.VIDEO, Kind.AUDIO):
        raise Invalid(_("This resource is not a video or an audio recording."))
    playback, is_new = Playback.objects.select_for_update().get_or_create(
        user=user, resource=held.resource, file=held.file
    )
    now, length = timezone.now(), held.file.seconds or duration
    elapsed = 0 if is_new else min((now - playback.reported_at).total_seconds(), LONGEST_SILENCE)
    claimed = _merged((start, min(end, length)) for start, end in played)
    playback.spans = _extended(playback.spans, claimed, FASTEST * elapsed)[:MOST_SPANS]
    playback.position, playback.reported_at = min(position, length), now
    is_enough = playback.seconds_played >= COMPLETE_AT * length > 0
    if is_enough and not playback.is_finished:
        playback.is_finished = True
        if held.file.pk == held.resource.file_id and user.pk != held.resource.owner_id:
            mark_resource(actor=user, resource_id=resource_id, mark="completed", on=True)
    playback.save()
    return playback


def _extended(known: list[Span], claimed: list[Span], allowance: float) -> list[Span]:
    """The known spans, and the earliest `allowance` seconds of the claimed ones that are new."""
    added: list[Span] = []
    edges = [0, *(edge for span in known for edge in span), float("inf")]
    for gap_start, gap_end in zip(edges[::2], edges[1::2], strict=True):
        for claimed_start, claimed_end in claimed:
            start = max(gap_start, claimed_start)
            end = min(gap_end, claimed_end, start + allowance)
            if end > start:
                added.append((start, end))
                allowance -= end - start
    return _merged([*known, *added])


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(tuple(span) for span in spans if span[1] > span[0]):
        if merged and start <= merged[-1][1]:
            merged[-1] = [merged[-1][0], max(merged[-1][1], end)]
        else:
            merged.append([start, end])
    return merged
