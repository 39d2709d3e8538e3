"""Reads what a person typed. Quotes and a leading minus are the only syntax, and nothing is an error."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from search import analyser, chinese
from search.engine import pinyin
from search.engine.snapshot import Wordings
from search.engine.synonyms import Synonyms
from search.engine.terms import INITIAL, LONGEST_PREFIX, PREFIX, SYLLABLE, Phrase, in_a_row
from search.stopwords import ACRONYMS, STOP_WORDS

LONGEST_QUERY = 500
MOST_WORDS = 64
SYNONYM_WEIGHT = 0.6
GUESS_WEIGHT = 0.5

_CLAUSE = re.compile(
    r'(?P<minus>(?<!\S)-)?["“「](?P<quoted>[^"“”「」]*)["”」]|(?<!\S)-(?P<word>[^\s\d"“-]\S*)'
)
_is_letters = re.compile("[a-z]+").fullmatch
# Names that people write with a version, and that mean the same subject without it.
_VERSIONED = re.compile(
    r"android|angular|bootstrap|c#|c\+\+|css|django|excel|fortran|gpt|html|http|ios|java|jdk|junit|lua|matlab"
    r"|mysql|office|opencv|opengl|perl|php|python|qt|react|ros|ruby|scala|spring|sql|sqlite|swift|tensorflow"
    r"|ubuntu|unity|vue|windows|word|yolo"
)


class Word(NamedTuple):
    """One thing that a resource may match."""

    phrase: Phrase
    atoms: tuple[str, ...]  # its characters, or the terms of its parts: one for each position
    spelling: str
    place: int
    is_counted: bool  # towards the minimum match; a stop word is not
    is_quoted: bool = False
    others: Wordings = ()  # synonyms and pinyin
    guesses: Wordings = ()  # tried only when nothing else is found

    @property
    def wordings(self) -> Wordings:
        return ((self.phrase, 1.0), *self.others)


@dataclass(frozen=True)
class Query:
    words: list[Word] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    excluded: list[Phrase] = field(default_factory=list)

    @property
    def counted(self) -> list[Word]:
        return list({word.phrase: word for word in self.words if word.is_counted}.values())

    def loosened(self) -> Query:
        return replace(self, words=[word._replace(others=word.others + word.guesses) for word in self.words])


def parse(text: str, synonyms: Synonyms) -> Query:
    text = analyser.plain(text[:LONGEST_QUERY])
    words: list[Word] = []
    phrases, excluded = [], []
    end = 0
    for clause in _CLAUSE.finditer(text):
        _read(text[end : clause.start()], words)
        end = clause.end()
        inside = clause["word"] or clause["quoted"]
        if not (atoms := analyser.atoms(inside)):
            continue
        if clause["minus"] or clause["word"]:
            excluded.append(in_a_row(atoms))
        else:
            phrases.append(in_a_row(atoms))
            _read(inside, words, is_quoted=True)
    _read(text[end:], words)
    words = _with_synonyms(_with_readings(words[:MOST_WORDS]), synonyms)
    if not any(word.is_counted for word in words):
        words = [word._replace(is_counted=True, others=word.others + _as_acronym(word)) for word in words]
    return Query(words, phrases, excluded)


def _read(text: str, words: list[Word], *, is_quoted: bool = False) -> None:
    def add(
        phrase: Phrase, atoms: list[str], spelling: str, is_counted: bool, guesses: Wordings = ()
    ) -> None:
        place = words[-1].place + len(words[-1].atoms) if words else 0
        words.append(Word(phrase, tuple(atoms), spelling, place, is_counted, is_quoted, guesses=guesses))

    for piece in analyser.PIECE.findall(text):
        if analyser.is_chinese(piece):
            for word in (part for whole in chinese.chinese_words(piece) for part in _smallest(whole)):
                # jieba may have cut the same characters differently among their neighbours in a resource.
                loose = in_a_row(list(word))
                phrase = loose if is_quoted else in_a_row([word])
                add(phrase, list(word), word, word not in STOP_WORDS, ((loose, GUESS_WEIGHT),))
            continue
        parts = analyser.parts(piece)
        terms = [term for _, term in parts]
        has_number = len(parts) > 1 and all(map(str.isdigit, terms[1:]))
        if has_number and _VERSIONED.fullmatch(parts[0][0]):
            add(in_a_row(terms[:1]), terms[:1], parts[0][0], True)
            add(in_a_row(terms[1:]), terms[1:], "", False)
        elif parts:
            spelling = "".join(spelling for spelling, _ in parts)
            # "Julia1" and "VueJS" may be written without their endings; "CS101" may not.
            is_name = len(parts) == 2 and len(terms[0]) >= 3 and terms[0].isalpha() and len(terms[1]) <= 2
            guesses = ((in_a_row(terms[:1]), GUESS_WEIGHT),) if is_name else ()
            add(in_a_row(terms), terms, spelling, len(terms) > 1 or terms[0] not in STOP_WORDS, guesses)


def _smallest(word: str) -> list[str]:
    """数据结构 is asked for as 数据 and 结构, so that it finds 数据的结构. 计算机 stays whole."""
    if word in STOP_WORDS:
        return [word]
    covers: dict[int, list[str]] = {0: []}
    for start, inner in sorted(chinese.inner_words(word)):
        if start in covers and len(covers[start]) >= len(covers.get(start + len(inner), [])):
            covers[start + len(inner)] = [*covers[start], inner]
    return covers.get(len(word), [word])


def _as_acronym(word: Word) -> Wordings:
    """A lone "it" most likely means IT."""
    capitals = word.spelling.upper()
    return ((in_a_row([capitals]), 10.0),) if capitals in ACRONYMS else ()


def _with_readings(words: list[Word]) -> list[Word]:
    """Letters may be pinyin, its initials, or the start of a word in a title.

    Many short English words could be one syllable, so one counts only in a query of nothing but pinyin.
    """
    is_all_pinyin = len(words) > 1 and all(
        _is_letters(w.spelling) and pinyin.readings(w.spelling) for w in words
    )
    read = []
    for word in words:
        if _is_letters(word.spelling) and not word.is_quoted and (word.is_counted or is_all_pinyin):
            others, guesses = _readings(word.spelling, is_all_pinyin)
            word = word._replace(others=others, guesses=word.guesses + guesses)
        read.append(word)
    return read


@lru_cache(maxsize=10_000)
def _readings(typed: str, is_all_pinyin: bool) -> tuple[Wordings, Wordings]:
    """The likely ones, and the guesses."""
    likely: list[list[str]] = []
    guessed: list[list[str]] = []
    for syllables in pinyin.readings(typed):
        is_likely = is_all_pinyin or (len(syllables) > 1 and len(typed) > 3)
        (likely if is_likely else guessed).append([SYLLABLE + syllable for syllable in syllables])
    if 3 <= len(typed) <= LONGEST_PREFIX:
        guessed += [[INITIAL + letter for letter in typed], [PREFIX + typed]]
    others, guesses = (tuple((in_a_row(terms), GUESS_WEIGHT) for terms in each) for each in (likely, guessed))
    return others, guesses


def _with_synonyms(words: list[Word], synonyms: Synonyms) -> list[Word]:
    """A synonym of several words stands for each of them. The longest expression wins."""
    words, atoms = list(words), [word.atoms for word in words]
    start = 0
    while start < len(words):
        size, phrases = synonyms.longest(atoms[start:])
        for number in range(start, start + size):
            word = words[number]
            if not word.is_quoted:
                others = tuple((phrase, SYNONYM_WEIGHT) for phrase in phrases)
                words[number] = word._replace(others=word.others + others)
        start += max(size, 1)
    return words
