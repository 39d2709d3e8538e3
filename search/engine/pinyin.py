"""Pinyin: of titles when they are indexed, and of queries when they are read."""

import re
from functools import lru_cache

_SYLLABLE = re.compile(
    r"(?:[zcs]h?|[dtnlgkhr])(?:a[io]?|[ae]ng?|ei?|ong|ou|u[aoin]?|uai|uang?)"
    r"|[bpmfw](?:a[io]?|[ae]ng?|ei?|ou?|u)|(?:[zcs]h?|r)i"
    r"|[bpmdtnljqx]i(?:a[on]?|[eu]|ng?|[ao]ng)?"
    r"|[jqxy][uv](?:e|a?n)?|[nl](?:ve?|ue)|y(?:ao?|[ai]ng?|[eio]|ong|ou)"
    r"|a[io]?|ang?|e[nr]?|ou"
)
_MOST_READINGS = 3


def syllables_of(words: list[str]) -> list[str]:
    """One syllable a character. Whole words go in, because 行 is read differently in 银行 and 行为."""
    return [syllable for word in words for syllable in _word_syllables(word)]


@lru_cache(maxsize=50_000)
def _word_syllables(word: str) -> list[str]:
    from pypinyin import lazy_pinyin  # 50 MB, which only the indexer needs

    return [_without_umlaut(syllable) for syllable in lazy_pinyin(word, errors=lambda unknown: "?")]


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
