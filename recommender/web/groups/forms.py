from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Fusion
from portal.core.web.forms import IdField


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name of the group"), max_length=100)


class GroupSettingsForm(NameForm):
    fusion = forms.ChoiceField(
        label=_("How the list is chosen"),
        choices=Fusion,
        widget=forms.RadioSelect,
        help_text=_("Nobody is shown who trusts whom, or how much a member counts."),
    )


class MemberForm(forms.Form):
    person = IdField()
    action = forms.ChoiceField(
        choices=[(name, name) for name in ("invite", "withdraw", "remove", "hand_over")]
    )


class VoteForm(forms.Form):
    value = forms.IntegerField(min_value=-1, max_value=1)


class PlanForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("add", "done", "undone", "remove")])
