from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.utils.translation import gettext_lazy as _

from accounts.actors import SYSTEM
from accounts.models import Permission, Role, User
from accounts.selectors.people import accounts, one_called
from accounts.services.passwords import set_password
from portal.core.models import Branding, SiteSettings


def _user_field(name: str, **options: Any) -> Any:
    """A plain form's field for one of the account's, so that only services write to it."""
    return forms.fields_for_model(User, [name], **options)[name]


def _username_field() -> forms.Field:
    return _user_field("username", widgets={"username": forms.TextInput({"autocapitalize": "none"})})


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("The username or password is not right. Check both and try again.")
    }

    def clean_username(self) -> str:
        """As the account spells it, so that the limit on wrong passwords counts every spelling together."""
        typed = self.cleaned_data["username"]
        return account.username if (account := one_called(accounts(SYSTEM), typed)) else typed


class NewPasswordForm(SetPasswordForm):
    def save(self, commit: bool = True) -> User:
        return set_password(user=self.user, password=self.cleaned_data["new_password1"])


class ChangePasswordForm(NewPasswordForm, PasswordChangeForm):
    """Asks for the old one too."""


class NewAccountForm(forms.Form):
    """Someone's own account."""

    username = _username_field()
    name = _user_field("name")
    email = _user_field("email", help_texts={"email": _("Used only to reset your password.")})
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        help_text=_("At least 8 characters, and not a common one."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class EmailForm(forms.Form):
    email = forms.EmailField(label=_("Email"))


class ProfileForm(forms.Form):
    name = _user_field("name")
    major = _user_field("major")
    year = _user_field("year")
    shares_likes = forms.BooleanField(
        label=_("Let people who trust me see my name on what I liked"),
        help_text=_("Otherwise your likes count only in totals that are large enough to hide them."),
        required=False,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)


def _role_choices() -> list[tuple[str, str]]:
    return [(role.pk, str(role)) for role in Role.objects.order_by("name")]


class AccountFilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    role = forms.ChoiceField(
        required=False,
        choices=lambda: [("", _("Any role")), *_role_choices()],
        widget=forms.Select({"aria-label": _("Role")}),
    )
    status = forms.ChoiceField(
        required=False,
        choices=[
            ("", _("Any status")),
            ("active", _("Active")),
            ("suspended", _("Suspended")),
            ("new", _("Never signed in")),
        ],
        widget=forms.Select({"aria-label": _("Status")}),
    )

    def filters(self) -> dict[str, str]:
        self.is_valid()
        chosen = self.cleaned_data
        return {
            "matching": chosen.get("q", ""),
            "role": chosen.get("role", ""),
            "status": chosen.get("status", ""),
        }


class RoleForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=40, help_text=_("For example Reviewer or Teaching assistant.")
    )
    permissions = forms.MultipleChoiceField(
        label=_("Besides studying, it may"),
        choices=Permission,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class AccountForm(forms.Form):
    """An account, as an admin sees it."""

    username = _username_field()
    name = _user_field("name")
    email = _user_field("email")
    role = forms.ChoiceField(
        label=_("Role"),
        initial=Role.STUDENT,
        choices=_role_choices,
    )
    major = _user_field("major")
    year = _user_field("year")


class AccountChangeForm(AccountForm):
    is_self_registered = forms.BooleanField(
        label=_("Its owner chose this username, and nobody has checked who they are"),
        help_text=_("Untick this once you have. Until then, imports and campus sign-in do not go by it."),
        required=False,
    )

    def __init__(self, account: User, **options: Any) -> None:
        super().__init__(initial=forms.model_to_dict(account, self.base_fields), **options)
        del self.fields["username"]
        if not account.is_self_registered:
            del self.fields["is_self_registered"]


class SiteSettingsForm(forms.ModelForm):
    class Meta:
        model = SiteSettings
        fields = ["registration_open", "review_required", "retention_days"]


class BrandingForm(forms.Form):
    name = Branding._meta.get_field("name").formfield(
        help_text=_("It stands in the header, in page titles, on the sign-in page and in mail.")
    )
    name_zh = Branding._meta.get_field("name_zh").formfield()
    colour = Branding._meta.get_field("colour").formfield(
        widget=forms.ColorInput,
        help_text=_("For links and buttons. It is darkened or lightened where text would be hard to read."),
    )
    logo = forms.FileField(
        label=_("Logo"),
        required=False,
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/webp,image/gif"}),
        help_text=_(
            "A PNG, JPEG, WebP or GIF that looks right on white. It is also the icon in the browser’s tab."
        ),
    )
    remove_logo = forms.BooleanField(label=_("Remove the logo"), required=False)

    def __init__(self, branding: Branding, **options: Any) -> None:
        initial = {"name": branding.name, "name_zh": branding.name_zh, "colour": branding.colour}
        super().__init__(initial=initial, **options)
        if not branding.logo:
            del self.fields["remove_logo"]
