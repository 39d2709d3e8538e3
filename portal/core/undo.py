"""Taking a change back. A service hands out a signed note of how, so nothing has to be stored."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core import signing
from django.utils.translation import gettext as _

from portal.core.audit import Named
from portal.core.errors import NotFound

VALID_FOR = timedelta(days=1)


@dataclass(frozen=True)
class Reversal:
    name: str
    run: Callable[..., object]

    def token(self, actor: Named, **arguments: Any) -> str:
        """Lets this actor, and nobody else, run it with these JSON arguments."""
        return signing.dumps([self.name, arguments], salt=_salt(actor), compress=True)


REVERSALS: dict[str, Reversal] = {}


def reversal(function: Callable[..., object]) -> Reversal:
    """Declare a function of (actor, **arguments). It checks permission afresh, and is safe to run twice."""
    name = f"{function.__module__}.{function.__name__}"
    REVERSALS[name] = Reversal(name, function)
    return REVERSALS[name]


def undo(*, actor: Named, token: str) -> None:
    try:
        name, arguments = signing.loads(token, salt=_salt(actor), max_age=VALID_FOR)
        run = REVERSALS[name].run
    except signing.BadSignature, KeyError:
        raise NotFound(_("This can no longer be undone.")) from None
    run(actor, **arguments)


def _salt(actor: Named) -> str:
    return f"undo:{actor.get_username()}"
