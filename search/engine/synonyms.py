"""Expressions that mean the same. A rule is "a, b, c" (each finds all) or "a => b, c" (a finds b and c)."""

import re
from collections.abc import Iterable
from pathlib import Path

from search import analyser
from search.engine.terms import Phrase, in_a_row

_ARROW = re.compile("=>|→")
_COMMA = re.compile("[,，、;；↔]")


def sides(rule: str) -> tuple[list[str], list[str]]:
    """The expressions that a rule answers to, and those that it looks for."""
    halves = [[e.strip() for e in _COMMA.split(half) if e.strip()] for half in _ARROW.split(rule, maxsplit=1)]
    return halves[0], halves[-1]


def starter_rules() -> list[str]:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


class Synonyms:
    def __init__(self, rules: Iterable[tuple[list[str], list[str]]] = ()) -> None:
        self._wider: dict[tuple[str, ...], dict[Phrase, None]] = {}
        for asked, sought in rules:
            meanings = [atoms for expression in sought if (atoms := analyser.atoms(expression))]
            for expression in asked:
                atoms = analyser.atoms(expression)
                if others := [in_a_row(meaning) for meaning in meanings if meaning != atoms]:
                    self._wider.setdefault(tuple(atoms), {}).update(dict.fromkeys(others))
        self._starts = {atoms[:size] for atoms in self._wider for size in range(1, len(atoms) + 1)}

    def longest(self, words: list[tuple[str, ...]]) -> tuple[int, list[Phrase]]:
        """How many of the first words make a known expression, and its synonyms."""
        best: tuple[int, list[Phrase]] = 0, []
        atoms: tuple[str, ...] = ()
        for size, word in enumerate(words, 1):
            atoms += word
            if atoms not in self._starts:
                break
            if atoms in self._wider:
                best = size, list(self._wider[atoms])
        return best
