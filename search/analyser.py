"""Turns text into terms, the same way for resources and for queries. It needs no Django.

Text is cut into pieces: a run of Chinese characters, or a word in another script with whatever is glued
to it ("CS101", "Vue.js", "C++"). A Chinese character takes one position, and so does each part of a word.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise

import Stemmer
from opencc import OpenCC

from search.chinese import chinese_words, inner_words
from search.stopwords import ACRONYMS, STOP_WORDS

# Stamped on the index: raise it whenever a text's terms change, and every index rebuilds itself.
VERSION = 2
LONGEST_TERM = 40

# Kana and Thai are written without spaces too, so they are also matched character by character.
_UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_WORD = rf"[^\W_{_UNSPACED}]"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
PIECE = re.compile(
    rf"[{_UNSPACED}]+"
    rf"|(?:(?<![\w.])\.(?=(?i:net)(?!{_WORD}))|\.(?=NET(?!{_WORD})))?{_WORD}+"
    rf"(?:(?:['’]|(?<=\d)\.(?=\d)|\.(?=(?:(?i:js|net))(?!{_WORD}))){_WORD}+)*"
    rf"(?:(?<={_LETTER})(?:\+\+\d*|#))?"
)
_PART = re.compile(rf"(?:(?:^|(?<=asp)|(?<=ado)|(?<=vb)|(?<=ml))\.net$)|\b[acdfgj]#|{_LETTER}+(?:\+\+)?|\d+")
_CLITIC = re.compile(r"['’](?:s|ll|re|ve|d|m)$|n['’]t$")
_ACCENT = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")
_is_unspaced = re.compile(f"[{_UNSPACED}]").match
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate`. One character at a time, so that a query and a text always agree."""

    def __missing__(self, code: int) -> str:
        character = " " if 0xD800 <= code <= 0xDFFF else chr(code)
        plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", character)))
        if _is_unspaced(plain):
            plain = _simplifier().convert(plain)
        elif unicodedata.category(character) == "So":
            plain = character  # "Java™" must not become "JavaTM"
        self[code] = plain
        return plain


_PLAIN = _PlainCharacters(str.maketrans({"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "♯": "#"}))


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def plain(text: str) -> str:
    """Without accents, full-width forms and traditional characters. Case is kept."""
    return text if text.isascii() else text.translate(_PLAIN)


def fold(text: str) -> str:
    return plain(text).casefold()


def pieces(text: str) -> list[str]:
    return PIECE.findall(plain(text))


def is_chinese(piece: str) -> bool:
    return _is_unspaced(piece) is not None


@lru_cache(maxsize=50_000)
def parts(piece: str) -> tuple[tuple[str, str], ...]:
    """The spelling and the term of each part of a word: "CS101" has "cs" and "101"."""
    if piece in ACRONYMS:
        return ((piece, piece),)
    spellings: list[str] = []
    for part in _PART.findall(_CLITIC.sub("", piece.casefold())):
        is_framework = len(part) > 4 and part.endswith("js")
        spellings += [part[:-2], "js"] if is_framework else [part[:LONGEST_TERM]]
    # The C of CS61C is not the language.
    return tuple(
        (spelling, spelling.upper() if before.isdigit() and len(spelling) == 1 else _stem(spelling))
        for before, spelling in pairwise(["", *spellings])
    )


def _stem(spelling: str) -> str:
    if (len(spelling) <= 3 and spelling.endswith("s")) or spelling in STOP_WORDS:
        return spelling  # "iOS", "DNS" and "GIS" are no plurals
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(spelling)
    return spelling if stem in STOP_WORDS else stem  # "cans" is not "can"


def spelled_words(text: str) -> Iterator[tuple[str, str]]:
    """The spelling and the term of each word that says something of the subject, in order."""
    words: list[str] = []
    for piece in pieces(text):
        words += chinese_words(piece) if not piece.isascii() and is_chinese(piece) else (piece,)
    return chain.from_iterable(map(_telling, words))


@lru_cache(maxsize=50_000)
def _telling(word: str) -> tuple[tuple[str, str], ...]:
    if not is_chinese(word):
        return tuple(part for part in parts(word) if part[1] not in STOP_WORDS)
    within = () if word in STOP_WORDS else (word, *(inner for _, inner in inner_words(word)))
    return tuple((each, each) for each in within if each not in STOP_WORDS)


def content_words(text: str) -> list[str]:
    """Stems and Chinese words, with repeats, without stop words."""
    return [term for _, term in spelled_words(text)]


def atoms(text: str) -> list[str]:
    """The term at each position: single characters for Chinese, so this needs no dictionary."""
    return [
        atom
        for piece in pieces(text)
        for atom in (piece if is_chinese(piece) else [term for _, term in parts(piece)])
    ]
