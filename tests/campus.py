"""Builders for what tests need on a campus."""

import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.test import APIClient

from accounts.actors import SYSTEM
from accounts.models import Course, Enrolment, Membership, Role, StudyGroup, User
from accounts.services.tokens import create_token
from portal.core import jobs, worker
from resources.selectors.audience import Audience
from resources.services.editing import create_resource

PASSWORD = "a long made-up password"


def person(username, role="student", permissions=None, **profile):
    """With `permissions`, `role` is a new role that has them."""
    if permissions is not None:
        Role.objects.create(name=role, permissions=permissions)
    user = User(username=username, role_id=role, **{"name": username.title()} | profile)
    user.set_password(PASSWORD)
    user.save()
    return user


def course(teacher, *students, code="FIN201", name="Corporate finance", term=""):
    made = Course.objects.create(code=code, name=name, term=term)
    Enrolment.objects.create(course=made, user=teacher, is_teacher=True)
    Enrolment.objects.bulk_create(Enrolment(course=made, user=student) for student in students)
    return made


def group(owner, *members, name="Tuesday group"):
    made = StudyGroup.objects.create(name=name, owner=owner)
    Membership.objects.bulk_create(Membership(group=made, user=user) for user in (owner, *members))
    return made


def upload(name="notes.txt", content=b"Some notes."):
    return SimpleUploadedFile(name, content)


def resource(owner, title="Bond pricing", *, visibility="campus", release_at=None, file=None, **more):
    """`courses`, `groups`, `readers` and `editors` are lists of rows; other keywords are details."""
    shared = {name: ids(*more.pop(name, ())) for name in ("courses", "groups", "readers", "editors")}
    audience = Audience(visibility=visibility, release_at=release_at, **shared)
    return create_resource(actor=owner, details={"title": title, **more}, audience=audience, upload=file)


def ids(*rows):
    return frozenset(row.pk for row in rows)


def browser_of(user):
    """Django's test client, signed in as the user, or a visitor's for None."""
    client = Client()
    if user:
        client.force_login(user, backend="accounts.web.authentication.PasswordBackend")
    return client


def api_of(user):
    """An API client with the user's token."""
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_token(actor=SYSTEM, user=user, name='test')}")
    return client


def fresh_cache(settings):
    """Without clearing the cache, which on Redis would empty a database that others may use."""
    settings.CACHES = {"default": settings.CACHES["default"] | {"KEY_PREFIX": uuid.uuid4().hex}}


def run_jobs():
    """Do what the workers would, until nothing is due."""
    while sum(worker.drain(queue) for queue in jobs.QUEUES):
        pass
