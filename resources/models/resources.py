from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.actors import SYSTEM, Actor, active_user, can
from accounts.models import Course, Enrolment, Membership, Permission, StudyGroup, User
from portal.core.prepared import now
from portal.core.web.addresses import url
from resources.models.details import Details

if TYPE_CHECKING:
    from resources.models.activity import ShelfEntry


class Visibility(models.TextChoices):
    """The widest audience. Courses, study groups and people are added by shares."""

    PRIVATE = "private", _("Only those I choose")
    CAMPUS = "campus", _("Everyone on campus")
    PUBLIC = "public", _("Anyone, without signing in")


# Higher for more people.
REACH = {visibility: reach for reach, visibility in enumerate(Visibility.values)}


def _released() -> Q:
    return Q(is_published=True, is_taken_down=False) & (Q(release_at=None) | Q(release_at__lte=now()))


def _audiences(user: User) -> list[Q]:
    """The shares that reach a user."""
    return [
        Q(user=user),
        Q(course__in=Enrolment.objects.filter(user=user).values("course")),
        Q(group__in=Membership.objects.filter(user=user).values("group")),
    ]


def shared_with(user: User) -> models.QuerySet[Share, int]:
    """The ids of what is shared with the user, their courses or their groups, released or not."""
    first, *others = (
        Share.objects.filter(which).values_list("resource", flat=True) for which in _audiences(user)
    )
    return first.union(*others, all=True)


def _has_share(which: Q) -> Q:
    """Asked of each row. Given a list to look in instead, PostgreSQL would rather read every resource."""
    return Q(Exists(Share.objects.filter(which, resource=OuterRef("pk"))))


def _edited_by(user: User) -> Q:
    return Q(owner=user) | _has_share(Q(user=user, can_edit=True))


def _owned_or_shared(user: User, *shares: Q) -> Q:
    """Where indexes lead. It narrows no rule, and only spares the database a look at every resource."""
    parts = [Share.objects.filter(which).values("resource") for which in shares]
    return Q(pk__in=Resource.objects.filter(owner=user).values("pk").union(*parts, all=True))


def _open(actor: Actor) -> Q:
    reach = [Visibility.PUBLIC, Visibility.CAMPUS] if active_user(actor) else [Visibility.PUBLIC]
    return _released() & Q(visibility__in=reach)


def _granted(user: User) -> Q:
    # One question for each audience. Asked all three at once, PostgreSQL would read every share.
    return (_released() & reduce(or_, map(_has_share, _audiences(user)))) | _edited_by(user)


class ResourceQuerySet(models.QuerySet["Resource"]):
    def visible_to(self, actor: Actor) -> Self:
        """The one rule for what may be shown, counted, found or recommended.

        Nothing in the trash. Its owner and co-editors see a resource at once; its audience sees it when it
        is published and its release time has come, unless a moderator has taken it down. An admin's lists are
        like anyone else's.
        """
        if actor is SYSTEM:
            return self.filter(trashed_at=None)
        user = active_user(actor)
        return self.filter(_open(actor) | _granted(user) if user else _open(actor), trashed_at=None)

    def open_to(self, actor: Actor) -> Self:
        """The half of `visible_to` that is the same for everyone signed in, and so worth caching."""
        return self.filter(_open(actor), trashed_at=None)

    def granted_to(self, user: User) -> Self:
        """The other half: the user's own, and what is shared with them, their courses or their groups."""
        if not user.is_active:
            return self.none()
        return self.filter(_granted(user), _owned_or_shared(user, *_audiences(user)), trashed_at=None)

    def released(self) -> Self:
        """Those that their audience can see by now."""
        return self.filter(_released(), trashed_at=None)

    def edited_by(self, actor: Actor) -> Self:
        """The actor's own and co-edited ones, the trash included."""
        user = active_user(actor)
        return self.filter(_edited_by(user), _owned_or_shared(user, Q(user=user))) if user else self.none()

    def editable_by(self, actor: Actor) -> Self:
        return self.all() if can(actor, Permission.MANAGE_RESOURCES) else self.edited_by(actor)

    def openable_by(self, actor: Actor) -> Self:
        """What opens by its address: the visible ones, and those that the actor's role looks after."""
        if can(actor, Permission.MANAGE_RESOURCES):
            return self.filter(trashed_at=None)
        openable = self.visible_to(actor)
        if can(actor, Permission.REVIEW):
            openable |= self.awaiting_review()
        if can(actor, Permission.MODERATE):
            reported = Resource.objects.filter(reports__state="open").values("pk")
            openable |= self.filter(Q(pk__in=reported) | Q(is_taken_down=True), trashed_at=None)
        return openable

    def awaiting_review(self) -> Self:
        """Those whose newest version waits. A resource that is shared with nobody is not up for review yet."""
        waiting = Version.objects.filter(state=Version.State.PENDING).values("resource")
        has_audience = ~Q(visibility=Visibility.PRIVATE) | Q(
            pk__in=Share.objects.filter(can_edit=False).values("resource")
        )
        return self.filter(has_audience, pk__in=waiting, trashed_at=None)


class Resource(Details):
    """Holds the details of its live version: the last approved one or, until there is one, the newest."""

    owner = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="resources")
    # Its id in the data folder that it came from.
    import_id = models.CharField(max_length=200, null=True, blank=True, unique=True)
    summary = models.CharField(max_length=200, blank=True)

    live_version = models.PositiveIntegerField(default=1)
    latest_version = models.PositiveIntegerField(default=1)
    is_published = models.BooleanField(default=True)
    is_taken_down = models.BooleanField(default=False, db_default=False)  # only a moderator changes this
    visibility = models.CharField(max_length=7, choices=Visibility, default=Visibility.PRIVATE)
    release_at = models.DateTimeField(null=True, blank=True)
    trashed_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    # The visibility counter at its last change of any kind, so that caches and indexes can catch up.
    revision = models.BigIntegerField(default=0, db_index=True)

    # Totals that `services.totals` keeps, leaving out discounted accounts.
    learner_count = models.PositiveIntegerField(default=0)
    rating_count = models.PositiveIntegerField(default=0)
    rating_mean = models.FloatField(default=0)
    rating_rank = models.FloatField(default=0)  # the mean, drawn to the middle while ratings are few

    objects = ResourceQuerySet.as_manager()

    # What the person looking has done with it; `selectors.cards` fills this in.
    entry: ShelfEntry | None = None

    class Meta:
        indexes = [
            models.Index(fields=["-learner_count", "-id"], name="resource_by_learners"),
            models.Index(fields=["-rating_rank", "-id"], name="resource_by_rating"),
            models.Index(fields=["title", "id"], name="resource_by_title"),
            models.Index(
                fields=["release_at"], condition=Q(release_at__isnull=False), name="resource_releases"
            ),
            models.Index(fields=["trashed_at"], condition=Q(trashed_at__isnull=False), name="resource_trash"),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return url("resources:detail", self.pk)

    @property
    def is_scheduled(self) -> bool:
        return self.release_at is not None and self.release_at > timezone.now()

    @property
    def is_released(self) -> bool:
        """Whether its audience can see it by now."""
        return self.is_published and not self.is_taken_down and not self.is_scheduled

    @property
    def has_news(self) -> bool:
        """Whether it changed since the person looking, who planned or favourited it, last opened it."""
        entry = self.entry
        return bool(entry and (entry.planned or entry.favourite) and entry.seen_version < self.live_version)


class Version(Details):
    """The details and file as they were saved. Those never change."""

    class State(models.TextChoices):
        APPROVED = "approved", _("Published")
        PENDING = "pending", _("Waiting for review")
        RETURNED = "returned", _("Returned")
        SUPERSEDED = "superseded", _("Replaced before review")

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    note = models.CharField(_("What changed"), max_length=300, blank=True)
    restores = models.PositiveIntegerField(null=True, blank=True)  # the number of the version it brings back
    state = models.CharField(max_length=10, choices=State, default=State.APPROVED)
    # Kept from readers: a draft from before they could see the resource, or a mistake.
    is_withdrawn = models.BooleanField(default=False)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["resource", "number"], name="version_once")]
        indexes = [models.Index(fields=["resource"], condition=Q(state="pending"), name="version_pending")]

    def __str__(self) -> str:
        return f"{self.title} v{self.number}"


class Share(models.Model):
    """One more audience of a resource: a course, a study group or a person, who may be a co-editor."""

    resource = models.ForeignKey(Resource, models.CASCADE, related_name="shares")
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="shares")
    group = models.ForeignKey(StudyGroup, models.CASCADE, null=True, related_name="shares")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="shares")
    can_edit = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(course__isnull=False, group=None, user=None, can_edit=False)
                | Q(course=None, group__isnull=False, user=None, can_edit=False)
                | Q(course=None, group=None, user__isnull=False),
                name="share_has_one_audience",
            ),
            models.UniqueConstraint(fields=["resource", "course"], name="shared_once_with_course"),
            models.UniqueConstraint(fields=["resource", "group"], name="shared_once_with_group"),
            models.UniqueConstraint(fields=["resource", "user"], name="shared_once_with_user"),
        ]

    def __str__(self) -> str:
        return str(self.course or self.group or self.user)
