"""The calls in a formula's text, and how to spell them so that Calc treats them as other hosts do."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol

from .formulas import PREFIX

_TOKEN = re.compile(r""" "[^"]*" | '[^']*' | (?P<name> [\w.]* ) [({\[] | [\w.]+ | [;)}\]] """, re.VERBOSE)
_PLACE = r"(?:\$?(?:'(?:[^']|'')*'|\w+)\.)?\$?\w+\$?\d*"  # a cell or a name
ADDRESS = re.compile(r"(?P<column>(?:.*\.)?\$?[A-Z]{1,3})\$?(?P<row>\d+)")
_ONE_PLACE = re.compile(rf"(?![\d.]){_PLACE}")
_BLOCK = re.compile(rf"{_PLACE}:{_PLACE}")
_NOT_ZERO = re.compile(r'|"(?:[^"]|"")*"|-?[0.]*[1-9][\d.]*(?:E[-+]?\d+)?%?|\{.*\}')
# Functions that hand on a cell: by choosing among arguments, or by looking in the range at that position.
_CHOOSERS = {"IF": 1, "CHOOSE": 1, "IFERROR": 0, "IFNA": 0}
_FINDERS = {
    "INDEX": 0,
    "VLOOKUP": 1,
    "HLOOKUP": 1,
    "LOOKUP": -1,
    "XLOOKUP": 2,
    "OFFSET": None,
    "INDIRECT": None,
}
_GIVE_RANGES = ("INDEX", "OFFSET", "INDIRECT")


class Span(NamedTuple):
    start: int
    end: int


class Call(NamedTuple):
    name: str
    arguments: tuple[Span, ...]


class Cells(Protocol):
    """What is known, with no calculation, of the places that a formula names."""

    def is_blank(self, place: str) -> bool | None:
        """None if that depends on the calling cell, or on a calculation."""

    def may_hold_a_blank(self, place: str) -> bool: ...

    def may_be_zero(self, place: str) -> bool: ...


class Argument(NamedTuple):
    formula: str
    span: Span

    @property
    def text(self) -> str:
        return self.formula[self.span.start : self.span.end]

    @property
    def call(self) -> Call | None:
        return _calls(self.formula).get(self.span)

    def is_blank(self, cells: Cells) -> bool | None:
        return bool(_ONE_PLACE.fullmatch(self.text)) and cells.is_blank(self.text)

    def may_be_zero(self, cells: Cells) -> bool:
        if _NOT_ZERO.fullmatch(self.text) or _BLOCK.fullmatch(self.text):
            return False
        return not _ONE_PLACE.fullmatch(self.text) or cells.may_be_zero(self.text)

    def respellings(self, cells: Cells, in_array: bool) -> Iterator[tuple[Span, str]]:
        """For each part that may hand on a blank cell, what would keep it blank."""
        keeps_blank = f'IF(ISBLANK({self.text});"";{self.text})'
        is_blank = self.is_blank(cells)
        if is_blank is None and not ADDRESS.fullmatch(self.text):
            # A name may give a range too, which ISBLANK alone would cut to one cell.
            name = self.text
            yield self.span, f'IF(IF(ISREF({name});COUNTA({name})=0;ISBLANK({name}));"";{name})'
        elif is_blank is not False:
            yield self.span, keeps_blank
        if self.call is None:
            return
        name, parts = self.call.name, [Argument(self.formula, span) for span in self.call.arguments]
        if name == "":  # parentheses
            yield from parts[0].respellings(cells, in_array)
        elif name in _CHOOSERS:
            for part in parts[_CHOOSERS[name] :]:
                if not _tests_for_a_blank(parts[0].text, part.text):
                    yield from part.respellings(cells, in_array)
        elif name in _FINDERS and _may_find_a_blank(parts, _FINDERS[name], cells):
            # Outside an array, IF would cut a range to one cell. A range of one cell keeps its blank.
            yield (
                self.span,
                f"{self.text}:{self.text}" if name in _GIVE_RANGES and not in_array else keeps_blank,
            )


def arguments_at(formula: str, function: str, position: int) -> Iterator[Argument]:
    """What each call of our `function` in the formula has at that position."""
    for call in _calls(formula).values():
        if call.name == function and position < len(call.arguments):
            yield Argument(formula, call.arguments[position])


def comparable(formula: str, giving_text: Collection[str]) -> str:
    """An array formula that is one call of those functions, with "" joined to it.

    Calc compares texts by their places in a pool, to which it adds what & gives but not an add-in's array.
    """
    call = _calls(formula).get(Span(1, len(formula)))
    return f'{formula}&""' if call and call.name in giving_text else formula


def respelled(formula: str, respellings: list[tuple[Span, str]]) -> str:
    """Of two parts that lie one within the other, the outer waits for another round."""
    done_from = len(formula)
    for span, text in sorted(respellings, reverse=True):
        if span.end <= done_from:
            formula, done_from = formula[: span.start] + text + formula[span.end :], span.start
    return formula


def _tests_for_a_blank(condition: str, place: str) -> bool:
    return f"ISBLANK({place})" in condition or condition in (f'{place}=""', f'{place}<>""')


def _may_find_a_blank(parts: list[Argument], position: int | None, cells: Cells) -> bool:
    if position is None:
        return True
    searched = parts[position].text if position < len(parts) else ""
    is_a_place = _BLOCK.fullmatch(searched) or _ONE_PLACE.fullmatch(searched)
    return bool(is_a_place) and cells.may_hold_a_blank(searched)


@lru_cache(maxsize=50_000)
def _calls(formula: str) -> dict[Span, Call]:
    """Each call by where it stands, with a bare pair of parentheses as a call that has no name."""

    def trimmed(start: int, end: int) -> Span:
        text = formula[start:end]
        start += len(text) - len(text.lstrip())
        return Span(start, start + len(text.strip()))

    calls = {}
    unclosed: list[tuple[re.Match[str], list[int]]] = []
    for token in _TOKEN.finditer(formula):
        if token["name"] is not None:
            unclosed.append((token, [token.end()]))
        elif token[0] == ";" and unclosed:
            unclosed[-1][1].append(token.end())
        elif token[0] in ")}]" and unclosed:
            opening, starts = unclosed.pop()
            ends = [start - 1 for start in starts[1:]] + [token.start()]
            if token[0] == ")":
                name = opening["name"].upper().replace(PREFIX, "")
                calls[Span(opening.start(), token.end())] = Call(name, tuple(map(trimmed, starts, ends)))
    return calls
