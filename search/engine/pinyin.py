"""Pinyin: of titles when they are indexed, and of queries when they are read."""

import os
import re
from functools import cache, lru_cache

_SYLLABLE = re.compile(
    r"(?:[zcs]h?|[dtnlgkhr])(?:a[io]?|[ae]ng?|ei?|ong|ou|u[aoin]?|uai|uang?)"
    r"|[bpmfw](?:a[io]?|[ae]ng?|ei?|ou?|u)|(?:[zcs]h?|r)i"
    r"|[bpmdtnljqx]i(?:a[on]?|[eu]|ng?|[ao]ng)?"
    r"|[jqxy][uv](?:e|a?n)?|[nl](?:ve?|ue)|y(?:ao?|[ai]ng?|[eio]|ong|ou)"
    r"|a[io]?|ang?|e[nr]?|ou"
)
_MOST_READINGS = 3


@cache
def sounds(character: str) -> tuple[str, ...]:
    """A character's usual readings, commonest first: 行 is xing in 行为 and hang in 银行."""
    # Only single characters are looked up, and its table of phrases would take 40 MB.
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")
    from pypinyin import Style, pinyin

    found = pinyin(character, style=Style.NORMAL, heteronym=True, errors="ignore")
    return tuple(map(_without_umlaut, found[0][:_MOST_READINGS])) if found else ()


def _without_umlaut(syllable: str) -> str:
    """People type lü as "lv" or "lu"."""
    return syllable.replace("v", "u")


@lru_cache(maxsize=10_000)
def readings(letters: str) -> tuple[tuple[str, ...], ...]:
    """The ways to cut typed letters into syllables, fewest first: "xian" is xian or xi-an."""
    if not letters:
        return ((),)
    found = [
        (_without_umlaut(letters[:size]), *rest)
        for size in range(min(6, len(letters)), 0, -1)
        if _SYLLABLE.fullmatch(letters[:size])
        for rest in readings(letters[size:])
    ]
    return tuple(sorted(found, key=len)[:_MOST_READINGS])
