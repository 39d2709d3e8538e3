"""What a term leaves behind on the made-up campus, so that no page is timed empty. Amounts grow with the campus."""

from datetime import timedelta
from random import Random
from typing import Any

from django.core.files.base import ContentFile
from django.db.models import F
from django.db.models.functions import Mod
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import Enrolment, Invitation, Membership, StudyGroup, User
from accounts.services.discounting import discount_accounts
from benchmarks.campus.population import DAYS
from benchmarks.search.corpus import Corpus
from portal.core.bulk import insert_like
from portal.core.models import AuditEntry, SiteSettings
from portal.demo.pdf import handout_pdf
from portal.web.audit_actions import LABELS
from recommender.models import (
    Dismissal,
    Goal,
    GroupList,
    PlanItem,
    Ring,
    RingMember,
    RingTarget,
    Shelf,
    ShelfDay,
    Vote,
)
from resources.models import AssignedResource, Assignment, Notification, Placement, Rating, Resource
from resources.models.review import Decision, Report
from resources.services.editing import update_resource
from resources.services.review import decide
from resources.services.trash import trash_resource
from search.models import SearchTally

ADMINS = 5
PDFS, PDF_PAGES = 10, 30
DUE_IN_DAYS = (-30, -3, 7)
RINGS_IN_A_STATE, RING_SIZE = 3, 5


class Term:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.random, self.now = corpus, Random(0), timezone.now()
        self.students = list(User.objects.filter(role="student").order_by("pk").values_list("pk", flat=True))
        self.admins = User.objects.bulk_create(
            User(username=f"admin{n}", name=f"Admin {n}", role_id="admin") for n in range(ADMINS)
        )
        self.open = Resource.objects.filter(visibility="campus").order_by("-learner_count", "pk")
        self.by_use = list(self.open.values_list("pk", flat=True))

    def happen(self) -> None:
        # So every student is expected back, and has a list prepared.
        User.objects.filter(role="student").update(last_login=self.now - timedelta(days=1))
        self.edit()
        self.assign()
        self.moderate()
        self.steer()
        self.meet()
        self.keep_logs()

    def popular(self) -> int:
        return self.by_use[int(len(self.by_use) * self.random.random() ** 3)]

    def some_students(self, one_in: int) -> list[int]:
        return self.random.sample(self.students, max(len(self.students) // one_in, 5))

    def edit(self) -> None:
        """PDFs for the most studied; new versions, of which some are reviewed and some wait; the trash."""
        for resource in self.open[:PDFS]:
            words = resource.description.encode("ascii", "ignore").decode()[:400]
            parts = [(f"Part {n}", words) for n in range(PDF_PAGES)]
            pdf = ContentFile(handout_pdf(f"Handout {resource.pk}", parts, "Made up", (20, 60, 120)), "a.pdf")
            update_resource(actor=resource.owner or SYSTEM, resource_id=resource.pk, changes={}, upload=pdf)
        SiteSettings.objects.update_or_create(pk=1, defaults={"review_required": True})
        chosen = self.random.sample(self.by_use[PDFS:], max(len(self.students) // 40, 20))
        for place, resource in enumerate(
            Resource.objects.filter(pk__in=chosen).select_related("owner__role")
        ):
            if place % 4 == 0:
                trash_resource(actor=resource.owner or SYSTEM, resource_id=resource.pk)
                self.by_use.remove(resource.pk)
                continue
            changes = {"description": f"{resource.description} {resource.title}"}
            update_resource(actor=resource.owner or SYSTEM, resource_id=resource.pk, changes=changes)
            if place % 4 > 1:
                scores: dict[str, Any] = dict.fromkeys(Decision.CRITERIA, 4)
                decide(actor=self.admins[0], resource_id=resource.pk, number=2, approve=True, **scores)
        SiteSettings.objects.update(review_required=False)

    def assign(self) -> None:
        """Each course has three assignments of five resources, and each of its students was told of them."""
        told = Notification(message="An assignment for %(audience)s is now due on %(date)s.")
        for teaching in Enrolment.objects.filter(is_teacher=True).select_related("course"):
            course = teaching.course
            placed = list(Placement.objects.filter(section__course=course).values_list("resource", flat=True))
            students = list(course.enrolments.filter(is_teacher=False).values_list("user", flat=True))
            for place, days in enumerate(DUE_IN_DAYS):
                due_on = timezone.localdate() + timedelta(days)
                made = Assignment.objects.create(course=course, teacher_id=teaching.user_id, due_on=due_on)
                AssignedResource.objects.bulk_create(
                    AssignedResource(assignment=made, resource_id=pk) for pk in placed[5 * place :][:5]
                )
                told.values = {"audience": str(course), "date": due_on.isoformat()}
                told.link, told.is_read = made.get_absolute_url(), days < 0
                insert_like(told, ({"user_id": pk} for pk in students))

    def moderate(self) -> None:
        """A seventh of the ratings have a written review. A fifth of the reports are open."""
        Rating.objects.alias(turn=Mod(F("pk"), 7)).filter(turn=0).update(comment="A made-up review. " * 8)
        settled = {"state": Report.State.DISMISSED, "moderator": self.admins[0], "settled_at": self.now}
        Report.objects.bulk_create(
            Report(resource_id=self.popular(), reporter_id=pk, reason="wrong", **(settled if n % 5 else {}))
            for n, pk in enumerate(self.some_students(20))
        )
        # Each screening drops the open rings that it does not find, so these are decided ones.
        accused = iter(self.random.sample(self.students, len(self.students)))
        for state in [Ring.State.CONFIRMED, Ring.State.CLEARED] * min(
            RINGS_IN_A_STATE, len(self.students) // 200 + 1
        ):
            evidence = [{"sign": "unopened", "value": 0.9, "usual": 0.1}]
            ring = Ring.objects.create(
                state=state, suspicion=0.9, is_suspected=True, evidence=evidence, decided_at=self.now
            )
            RingMember.objects.bulk_create(
                RingMember(ring=ring, user_id=next(accused)) for _ in range(RING_SIZE)
            )
            RingTarget.objects.create(ring=ring, resource_id=self.popular(), push="up")
        confirmed = RingMember.objects.filter(ring__state=Ring.State.CONFIRMED)
        discount_accounts(actor=SYSTEM, user_ids=set(confirmed.values_list("user", flat=True)))

    def steer(self) -> None:
        """A tenth of the students have a goal, and a tenth have dismissed three resources."""
        hopeful = self.some_students(10)
        texts = self.corpus.queries(len(hopeful), seed=1)
        Goal.objects.bulk_create(Goal(user_id=pk, text=t[:200]) for pk, t in zip(hopeful, texts, strict=True))
        dismissed = {(pk, self.popular()) for pk in self.some_students(10) for _ in range(3)}
        Dismissal.objects.bulk_create(
            Dismissal(user_id=user, resource_id=resource, kind="not_interested")
            for user, resource in sorted(dismissed)
        )

    def meet(self) -> None:
        """Each study group has a plan of five resources and an open invitation, and each member has voted."""
        groups = list(StudyGroup.objects.exclude(owner=None))
        plans = (PlanItem(group=group, resource_id=self.popular()) for group in groups for _ in range(5))
        PlanItem.objects.bulk_create(plans, ignore_conflicts=True)
        # Each has looked at its list before, so a run prepares a new one.
        GroupList.objects.bulk_create(
            GroupList(group=group, fusion=group.fusion, resource_ids=[]) for group in groups
        )
        Invitation.objects.bulk_create(
            Invitation(group=group, sender_id=group.owner_id, user_id=self.random.choice(self.students))
            for group in groups
        )
        Vote.objects.bulk_create(
            Vote(membership_id=pk, resource_id=self.popular(), value=1)
            for pk in Membership.objects.values_list("pk", flat=True)
        )

    def keep_logs(self) -> None:
        """Ten audit entries and five tallied searches a student, and the shelves' totals for each day."""
        count, actions = 10 * len(self.students), ["session.signed_in"] * 4 * len(LABELS) + list(LABELS)
        names = list(User.objects.values_list("username", flat=True))
        insert_like(
            AuditEntry(details={"address": "192.0.2.1"}),
            (
                {
                    "time": self.now - timedelta(DAYS * (1 - n / count)),
                    "actor": (name := self.random.choice(names)),
                    "action": self.random.choice(actions),
                    "target": name,
                }
                for n in range(count)
            ),
        )
        days = [timezone.localdate() - timedelta(back) for back in range(1, DAYS)]
        texts = [text[:200] for text in self.corpus.queries(len(self.students), seed=2)]
        tallied = {
            (self.random.choice(days), texts[int(len(texts) * self.random.random() ** 3)])
            for _ in range(count // 2)
        }
        insert_like(
            SearchTally(searches=3),
            (
                {"day": day, "text": text, "misses": 3 * (len(text) % 10 == 0)}
                for day, text in sorted(tallied)
            ),
        )
        totals = (
            ShelfDay(day=day, shelf=shelf, shown=900, opened=90, completed=9)
            for day in days
            for shelf in Shelf
        )
        ShelfDay.objects.bulk_create(totals, ignore_conflicts=True)
