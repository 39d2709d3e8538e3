"""Upkeep of study groups and assignments, and their news."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext_noop

from accounts.actors import SYSTEM
from accounts.models import StudyGroup, User
from accounts.services.groups import Change, tidy_groups
from accounts.signals import group_changed
from portal.core.jobs import job
from resources.services.assignments import remind_students
from resources.services.notifications import notify

NEWS = {
    Change.INVITED: gettext_noop("%(name)s invites you to the study group “%(group)s”."),
    Change.JOINED: gettext_noop("%(name)s joined the study group “%(group)s”."),
    Change.REMOVED: gettext_noop("You are no longer in the study group “%(group)s”."),
    Change.HANDED_OVER: gettext_noop("You are now the owner of the study group “%(group)s”."),
    Change.DELETED: gettext_noop("%(name)s deleted the study group “%(group)s”."),
}


@receiver(group_changed)
def tell_those_concerned(group: StudyGroup, change: Change, user_ids: list[int], by: User, **_: Any) -> None:
    may_open = change in (Change.JOINED, Change.HANDED_OVER)
    link = group.get_absolute_url() if may_open else reverse("groups:list")
    notify(user_ids, NEWS[change], link=link, name=str(by), group=group.name)


@job(every=timedelta(hours=1))
def remind_of_assignments() -> None:
    remind_students(actor=SYSTEM)


@job(every=timedelta(days=1))
def tidy_study_groups() -> None:
    tidy_groups(actor=SYSTEM)
