"""Why something is recommended: as it is stored, and in the words that a student reads."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import compress
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from recommender.models import Dismissal
from recommender.selectors.situations import LEAST_UNNAMED_LIKES, Situation
from resources.models import Resource, ShelfEntry

# A resource's id, and its reasons with the main one first. Each reason is a Why and a detail, or None.
type Pick = tuple[int, list[list[Any]]]

LONGEST_TITLE = 70


class Why(StrEnum):
    """The engine's causes, under the same values, and a few that only the portal knows."""

    POPULAR = "popular"
    TRENDING = "trending"
    COHORT = "cohort"
    WELL_RATED = "well_rated"
    NEW = "new"
    UNFINISHED = "unfinished"
    SUBJECT = "subject"
    CHOSEN = "chosen"
    GOAL = "goal"  # its text
    COURSE = "course"  # its id
    TRUSTED = "trusted"  # their ids
    NEIGHBOURS = "neighbours"  # how many, where that is known
    ESTIMATE = "estimate"  # stars
    # These have the id of an earlier resource.
    SIMILAR = "similar"
    USED_WITH = "used_with"
    FOLLOWS = "follows"
    SERIES = "series"
    BESIDE = "beside"


# What can be said for an upload that hardly anyone has opened yet.
FITS = (Why.GOAL, Why.COURSE, Why.CHOSEN, Why.SUBJECT, Why.SIMILAR, Why.SERIES)
PLAIN = {
    Why.POPULAR: gettext_noop("Popular with other students"),
    Why.TRENDING: gettext_noop("Many students have opened it lately"),
    Why.COHORT: gettext_noop("Popular with students in your major or year"),
    Why.WELL_RATED: gettext_noop("Rated highly by other students"),
    Why.NEW: gettext_noop("Newly added"),
    Why.NEIGHBOURS: gettext_noop("Students with a history like yours studied it"),
}
# For an earlier resource that they finished, that they opened, that they planned, that they did something
# else with, and that may not be named.
FROM_EARLIER = {
    Why.FOLLOWS: (
        gettext_noop("Follows “%(title)s”, which you finished"),
        gettext_noop("Follows “%(title)s”, which you opened"),
        gettext_noop("Follows “%(title)s”, which is in your plan"),
        gettext_noop("Follows “%(title)s”"),
        gettext_noop("Follows on from what you studied earlier"),
    ),
    Why.SIMILAR: (
        gettext_noop("Similar to “%(title)s”, which you finished"),
        gettext_noop("Similar to “%(title)s”, which you opened"),
        gettext_noop("Similar to “%(title)s”, which is in your plan"),
        gettext_noop("Similar to “%(title)s”"),
        gettext_noop("Similar to what you studied earlier"),
    ),
    Why.USED_WITH: (
        gettext_noop("Often studied with “%(title)s”, which you finished"),
        gettext_noop("Often studied with “%(title)s”, which you opened"),
        gettext_noop("Often studied with “%(title)s”, which is in your plan"),
        gettext_noop("Often studied with “%(title)s”"),
        gettext_noop("Goes with what you studied earlier"),
    ),
    Why.SERIES: (
        gettext_noop("Comes after “%(title)s”, which you finished"),
        gettext_noop("Comes after “%(title)s”, which you opened"),
        gettext_noop("Comes after “%(title)s”, which is in your plan"),
        gettext_noop("Comes after “%(title)s”"),
        gettext_noop("Follows on from what you studied earlier"),
    ),
    Why.BESIDE: (
        gettext_noop("Comes before “%(title)s”, which you finished"),
        gettext_noop("Comes before “%(title)s”, which you opened"),
        gettext_noop("Comes before “%(title)s”, which is in your plan"),
        gettext_noop("Comes before “%(title)s”"),
        gettext_noop("Goes with what you studied earlier"),
    ),
}


def earlier_resources(picks: Iterable[Pick]) -> set[int]:
    return {detail for _id, reasons in picks for why, detail in reasons if why in FROM_EARLIER and detail}


@dataclass(frozen=True)
class Wording:
    """It goes by what the student may see now, whatever they could when the list was made."""

    situation: Situation
    titles: Mapping[int, str]  # only of what they may see
    entries: Mapping[int, ShelfEntry]

    def reason(self, resource: Resource, reasons: list[list[Any]]) -> str:
        """The main cause that can be told."""
        told = ((why, text) for why, detail in reasons if (text := self._text(resource, why, detail)))
        why, main = next(told, (None, None))
        if why == Why.NEW and (fit := next((text for why, text in told if why in FITS), None)):
            return f"{main} · {fit}"
        return main or _("Something you have not explored yet")

    def liked_by(self, user_ids: list[int]) -> str | None:
        situation = self.situation
        match [situation.named[pk] for pk in user_ids if pk in situation.named]:
            case [name]:
                return _("Liked by %(name)s, whom you trust") % {"name": name}
            case [name, other]:
                return _("Liked by %(name)s and %(other)s, whom you trust") % {"name": name, "other": other}
            case [name, *_others]:
                return _("Liked by %(name)s and others whom you trust") % {"name": name}
        is_hidden = len(situation.heeded.intersection(user_ids)) >= LEAST_UNNAMED_LIKES
        return _("Liked by several people you trust") if is_hidden else None

    def _text(self, resource: Resource, why: Why, detail: Any) -> str | None:
        subject = {"subject": resource.subject}
        match why:
            case Why.CHOSEN if resource.subject:
                return _("In %(subject)s, among the subjects you chose") % subject
            case Why.SUBJECT if resource.subject:
                return _("More on %(subject)s, which you have been studying") % subject
            case Why.GOAL if detail:
                return _("Fits your goal “%(goal)s”") % {"goal": Truncator(detail).chars(LONGEST_TITLE)}
            case Why.COURSE if detail in self.situation.courses:
                return _("From your course %(course)s") % {"course": self.situation.courses[detail]}
            case Why.TRUSTED:
                return self.liked_by(detail)
            case Why.NEIGHBOURS if detail:
                return ngettext(
                    "%(count)d student with a history like yours studied it",
                    "%(count)d students with a history like yours studied it",
                    detail,
                ) % {"count": detail}
            case Why.ESTIMATE:
                return estimate_text(detail)
            case Why.UNFINISHED:
                return _unfinished(self.entries[resource.pk])
        if why in FROM_EARLIER:
            return self._from_earlier(resource, why, detail)
        return _(PLAIN[why]) if why in PLAIN else None

    def _from_earlier(self, resource: Resource, why: Why, earlier: int) -> str:
        *by_mark, other, unnamed = FROM_EARLIER[why]
        if (
            earlier not in self.titles
            or self.situation.dismissed.get(earlier) == Dismissal.Kind.NOT_INTERESTED
        ):
            return _(unnamed)
        entry, title = self.entries.get(earlier), self.titles[earlier]
        marks = (entry.completed, entry.opened, entry.planned) if entry else ()
        short = title if len(title) <= LONGEST_TITLE else f"{title[:LONGEST_TITLE]}…"
        text = _(next(compress(by_mark, marks), other)) % {"title": short}
        # The order is that of one owner's uploads, or of a catalogue that was imported without owners.
        if why in (Why.SERIES, Why.BESIDE) and resource.owner:
            return _("%(reason)s, in %(name)s’s materials") % {"reason": text, "name": resource.owner}
        return text


def estimate_text(stars: float) -> str:
    return _("Going by your ratings, you would give it about %(stars)s stars") % {
        "stars": number_format(round(stars, 1), 1)
    }


def _unfinished(entry: ShelfEntry) -> str:
    if entry.planned or not entry.last_at:
        return _("In your plan") if entry.planned else _("You have opened it")
    if (day := timezone.localdate(entry.last_at)) == timezone.localdate():
        return _("You looked at it today")
    return _("You last looked at it on %(date)s") % {"date": date_format(day)}
