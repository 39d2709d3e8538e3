"""Limits on how often one person may do something."""

import hashlib
import time

from django.core.cache import cache
from django.utils.translation import gettext as _

from portal.core.errors import TooFast


def limit_rate(what: str, who: object, *, most: int, seconds: int = 60) -> None:
    """Count one more `what` by `who`, and refuse it past `most` in the current window."""
    window = int(time.time()) // seconds
    key = "rate:" + hashlib.sha256(f"{what}:{who}:{window}".encode()).hexdigest()
    try:
        count = 1 if cache.add(key, 1, timeout=2 * seconds) else cache.incr(key)
    except ValueError:  # The cache has just dropped the count, for want of room or in an outage.
        return
    if count > most:
        raise TooFast(_("That is too many in a short time. Wait a little, then try again."))
