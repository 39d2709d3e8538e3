from django import forms
from django.utils.translation import gettext_lazy as _


class GoalForm(forms.Form):
    text = forms.CharField(
        label=_("A learning goal"),
        max_length=200,
        widget=forms.TextInput({"placeholder": _("For example: pass corporate finance")}),
    )
