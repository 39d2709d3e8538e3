"""Who sends each request.

A student is drawn in proportion to how many resources they have touched, since the busy ones send most requests
and cost most. They have what the nightly run prepared; those who stayed away for a month, and have not, are calls of
their own. Every fifth teacher is the busiest course's, so a p95 is theirs.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache
from importlib import import_module
from itertools import count, cycle
from urllib.parse import quote

import numpy as np
from django.conf import settings
from django.contrib import auth
from django.db.models import Count
from django.utils import timezone

from accounts.models import Enrolment, Membership, StudyGroup, Token, User
from accounts.services.tokens import digest_of
from benchmarks.campus.arguments import Arguments, Campus
from benchmarks.campus.calls import Call, Request, Who
from recommender.models import GroupList, StudentLists, Taste
from recommender.services.steering import add_goal
from resources.models import ShelfEntry

CSRF_SECRET = "b" * 32
BUSIEST_EVERY = 5


class Cast:
    def __init__(self, online: int | None = None) -> None:
        """With `online`, only that many students take part, all equally."""
        self.random = np.random.default_rng(1)
        self.campus = Campus(self.random)
        touched = dict(ShelfEntry.objects.values_list("user").annotate(Count("user")))
        prepared = StudentLists.objects.filter(user__role="student", shown_on=None).order_by("pk")
        self._weights = {pk: touched.get(pk, 0) + 1 for pk in prepared.values_list("pk", flat=True)}
        if online:
            self._weights = dict.fromkeys(self._shuffled(list(self._weights))[:online], 1)
        self._students = list(self._weights)
        self._arriving = iter(self._shuffled(self._students))
        groups = dict(Membership.objects.values_list("user", "group"))
        self._members = [pk for pk in self._weights if pk in groups]
        self._owners = sorted(self._weights.keys() & StudyGroup.objects.values_list("owner", flat=True))
        self._first_members = iter({groups[pk]: pk for pk in self._shuffled(self._members)}.values())
        self._admins = list(User.objects.filter(role="admin").values_list("pk", flat=True))
        self._teacher_of = dict(Enrolment.objects.filter(is_teacher=True).values_list("course", "user"))
        self._turns: dict[str, Iterator[int]] = {}
        self._counts: defaultdict[str, Iterator[int]] = defaultdict(count)

    def request(self, call: Call) -> Request:
        arguments = self._person(call)

        def filled(call: Call, *after: Request) -> Request:
            data = {
                name: value.format_map(arguments) if isinstance(value, str) else value
                for name, value in call.data.items()
            }
            headers, body = call.encoded(data)
            if arguments.user:
                headers |= (_token if call.is_api else _cookies)(arguments.user)
            return Request(call, quote(call.path.format_map(arguments), safe="/?&="), headers, body, after)

        return filled(call, *(filled(Call(call.who, path)) for path in call.after))

    def _shuffled(self, students: Sequence[int]) -> list[int]:
        """Each comes next with a chance in proportion to their weight."""
        waits = self.random.exponential(size=len(students)) / [self._weights[pk] for pk in students]
        return [students[place] for place in np.argsort(waits)]

    def _in_turn(self, call: Call, students: Sequence[int]) -> int:
        if call.name not in self._turns:
            self._turns[call.name] = cycle(self._shuffled(students))
        return next(self._turns[call.name])

    def _person(self, call: Call) -> Arguments:
        turn, user = next(self._counts[call.name]), None
        course = self.campus.any_course() if turn % BUSIEST_EVERY else self.campus.busiest_course
        match call.who:
            case Who.STUDENT:
                user = self._in_turn(call, self._students)
            case Who.MEMBER:
                user = self._in_turn(call, self._members)
            case Who.GROUP_OWNER:
                user = self._in_turn(call, self._owners)
            case Who.FIRST_MEMBER:
                user = self._another(self._first_members)
            case Who.UNPREPARED_MEMBER:
                user = self._another(self._first_members)
                GroupList.objects.filter(group__memberships__user=user).delete()
            case Who.ARRIVING:
                user = self._another(self._arriving)
            case Who.UNPREPARED:
                user = self._another(self._arriving)
                StudentLists.objects.filter(user=user).delete()
                Taste.objects.filter(user=user).delete()
            case Who.NEWCOMER:
                user = self._newcomer(course, with_goal=turn % 2 == 0)
            case Who.TEACHER:
                user = self._teacher_of[course]
            case Who.ADMIN:
                user = self._admins[turn % len(self._admins)]
        return Arguments(self.campus, user, course if call.is_staff else None)

    def _another(self, students: Iterator[int]) -> int:
        if student := next(students, None):
            return student
        raise RuntimeError("The campus has too few students for so many requests.")

    def _newcomer(self, course: int, *, with_goal: bool) -> int:
        user = User.objects.create(username=secrets.token_hex(8))
        user.enrolments.create(course_id=course)
        if with_goal:
            add_goal(actor=user, text=self.campus.query()[:200])
        return user.pk


@cache
def _cookies(user_id: int) -> dict[str, str]:
    session = import_module(settings.SESSION_ENGINE).SessionStore()
    session[auth.SESSION_KEY] = str(user_id)
    session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[-1]
    session[auth.HASH_SESSION_KEY] = User.objects.get(pk=user_id).get_session_auth_hash()
    session.save()
    cookies = (
        f"{settings.SESSION_COOKIE_NAME}={session.session_key}; {settings.CSRF_COOKIE_NAME}={CSRF_SECRET}"
    )
    return {"Cookie": cookies, "X-CSRFToken": CSRF_SECRET}


@cache
def _token(user_id: int) -> dict[str, str]:
    secret, tomorrow = secrets.token_urlsafe(32), timezone.now() + timedelta(days=1)
    Token.objects.create(user_id=user_id, name="benchmark", digest=digest_of(secret), expires_at=tomorrow)
    return {"Authorization": f"Bearer {secret}"}
