"""The evidence against a ring, in plain words."""

from django.utils.translation import gettext_lazy as _

from recommender.engine.integrity.findings import Sign
from recommender.models import Ring

SHARES = {
    Sign.ODD_PROFILES: _(
        "For %(value)s of them, the rest of their activity looks made up. That is so for %(usual)s of all accounts."
    ),
    Sign.UNOPENED: _("%(value)s of them rated or saved it without opening it. Usually %(usual)s do."),
    Sign.REPEATS: _("%(value)s of them came back to it again and again in one day. Usually %(usual)s do."),
    Sign.THROWAWAY: _(
        "%(value)s of them have done next to nothing else. That is so for %(usual)s of all accounts."
    ),
    Sign.NEW_ACCOUNTS: _("%(value)s of the accounts were less than a week old. Usually %(usual)s are."),
    Sign.BURST: _(
        "%(value)s of them acted within one week. Of its other users, %(usual)s did so in that week."
    ),
}
NUMBERS = {
    Sign.DISAGREEMENT: _("Their rating is %(value).1f out of 5. Everyone else gives %(usual).1f on average."),
    Sign.SEVERAL_TARGETS: _("They all push the same %(value)d resources, which chance does not explain."),
}


def in_words(ring: Ring) -> list[str]:
    """The weightiest first."""
    return [_sentence(Sign(item["sign"]), item["value"], item["usual"]) for item in ring.evidence]


def _sentence(sign: Sign, value: float, usual: float) -> str:
    if sign in NUMBERS:
        return NUMBERS[sign] % {"value": value, "usual": usual}
    return SHARES[sign] % {"value": f"{value:.0%}", "usual": f"{usual:.0%}"}
