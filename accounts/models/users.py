from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Permission(models.TextChoices):
    """What a role may do beyond studying, which everyone may."""

    TEACH = "teach", _("Add resources and run courses")
    REVIEW = "review", _("Review resources before publication")
    MODERATE = "moderate", _("Handle reports and suspicious ratings")
    MANAGE_RESOURCES = "manage_resources", _("Edit any resource or course")
    MANAGE_ACCOUNTS = "manage_accounts", _("Manage accounts")
    MANAGE_PORTAL = "manage_portal", _("Change settings, subjects, search and recommendations")


class Role(models.Model):
    STUDENT, TEACHER, ADMIN = "student", "teacher", "admin"
    BUILT_IN = {STUDENT: _("Student"), TEACHER: _("Teacher"), ADMIN: _("Admin")}

    name = models.CharField(_("Name"), max_length=40, primary_key=True)
    permissions = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return str(self.BUILT_IN.get(self.name, self.name))


class User(AbstractBaseUser):
    username = models.CharField(
        _("Username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(_("Full name"), max_length=150, blank=True)
    email = models.EmailField(_("Email"), blank=True)
    role = models.ForeignKey(Role, models.PROTECT, default=Role.STUDENT, verbose_name=_("Role"))
    major = models.CharField(_("Major"), max_length=100, blank=True)
    year = models.PositiveSmallIntegerField(
        _("Year of study"), null=True, blank=True, validators=[MaxValueValidator(9999)]
    )
    joined_at = models.DateTimeField(default=timezone.now)
    is_active = models.BooleanField(default=True)
    # Its owner chose its username, here or at the campus's provider. Rosters and campus sign-in do not go by that.
    is_self_registered = models.BooleanField(default=False)
    # Set by the defence against fake accounts: this account's activity then counts for nobody else.
    is_discounted = models.BooleanField(default=False)
    # Whether people who trust this user may be told by name what they liked.
    shares_likes = models.BooleanField(default=False)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        indexes = [models.Index(Lower("username"), name="user_username_lower")]

    def __str__(self) -> str:
        return self.name or self.username

    @property
    def query_facts(self) -> tuple[bool, tuple[str, ...]]:
        """All that a prepared query may know of a user beside their id."""
        return self.is_active, tuple(self.role.permissions)

    @query_facts.setter
    def query_facts(self, facts: tuple[bool, tuple[str, ...]]) -> None:
        self.is_active, self.role = facts[0], Role(permissions=facts[1])


class Identity(models.Model):
    """Who a user is at the campus's OpenID provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=300)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="identity_once"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_a_user"),
        ]

    def __str__(self) -> str:
        return self.subject


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("What it is for"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
