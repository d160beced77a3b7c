"""Turning our formulas into their values, for readers who do not have the add-in."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from xlbayes_engine.book import Formula, Name
from xlbayes_engine.calculation import some
from xlbayes_engine.errors import Uncomputable, WorkbookError
from xlbayes_engine.interpreter import Areas, Frame, Lambda, Session
from xlbayes_engine.literals import literal
from xlbayes_engine.precedents import Precedents
from xlbayes_engine.references import is_relative
from xlbayes_engine.syntax import function_name, parse, walk
from xlbayes_udfs import FUNCTIONS

_SPILL, _RELATIVE = "ANCHORARRAY(", "a relative address"
_PIECE = re.compile(r"\w+|#")


def _mentions(text: str) -> Iterator[str]:
    """The names in a formula, and its calls, each with a bracket: a name may be spelled as a function is."""
    try:
        nodes = list(walk(parse(text)))
    except Uncomputable:
        yield from (function_name(word) + bracket for word, bracket in re.findall(r"([\w.]+)(\(?)", text))
        return
    for node in nodes:
        if "name" in node:
            yield function_name(node["name"]).rpartition("!")[2] + "("
        if node.get("operator") == "#":
            yield _SPILL
        if "reference" in node:
            yield (address := node["reference"].rpartition("!")[2].upper())
            if is_relative(address):
                yield _RELATIVE


class Freezing:
    """What a values-only copy does with the formulas and names that call us."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._book = book = session.book
        self._mentions: Callable[[str], set[str]] = cache(lambda text: set(_mentions(text)))
        self._calls = {name + "(" for name in FUNCTIONS}
        # A spill counts as ours, since it is gone once its formula is.
        self.is_ours = self._user_of({*self._calls, _SPILL}, book.names.values())
        ours = {formula for formula in book.formulas() if self.is_ours(formula.text)}
        # Excel would fill a what-if table again, from cells that no longer respond.
        tables = (formula for formula in book.formulas() if formula.kind == "dataTable")
        ours |= {table for table in tables if not ours.isdisjoint(Precedents(session).formulas_behind(table))}
        # A cell without a value keeps its formula, and so does whatever shares that formula's text.
        self._unfrozen = {(formula.area.sheet, formula.text) for formula in ours if formula.obstacle}
        self.formulas: set[Formula] = {f for f in ours if (f.area.sheet, f.text) not in self._unfrozen}

    def names(self, other_formulas: Iterable[tuple[str, str]]) -> dict[Name, str | None]:
        """The constant that each name of ours becomes, or None if it has none and is to go.

        `other_formulas` are those outside cells, each after its place. They have no value to become.
        """
        every = self._book.names.values()
        varies = self._user_of({_RELATIVE, "ROW(", "COLUMN("}, every)
        ours = [name for name in every if self.is_ours(name.text)]
        constants = {name: text for name in ours if not varies(name.text) and (text := self._constant(name))}
        live = [name for name in every if name not in constants]
        calls_us = self._user_of(self._calls, live)
        if places := dict.fromkeys(place for place, text in other_formulas if calls_us(text)):
            raise WorkbookError(
                f"A values-only copy cannot be made, since xlbayes is called in {some(places)}: "
                "put the call in a cell, and refer to that."
            )
        unwanted = [] if self._unfrozen else [name for name in live if calls_us(name.text)]
        return {**constants, **dict.fromkeys(unwanted)}

    def _user_of(self, words: set[str], names: Iterable[Name]) -> Callable[[str], bool]:
        """A test of whether a formula mentions one of `words`, directly or through those names."""
        uses = [(name.spelling.upper(), self._mentions(name.text)) for name in names]
        while more := {name + end for name, used in uses if used & words for end in ("", "(")} - words:
            words = words | more
        if _RELATIVE in words:
            return lambda text: not words.isdisjoint(self._mentions(text))
        # Most formulas lack even the letters of any, which takes far less time to see than to parse them.
        signs = {"#", *(piece for word in words for piece in _PIECE.findall(word))}
        return lambda text: (
            not signs.isdisjoint(_PIECE.findall(text.upper())) and not words.isdisjoint(self._mentions(text))
        )

    def _constant(self, name: Name) -> str | None:
        frame = Frame.outside(self._session, name.scope)
        try:
            value = frame.defined(name)
        except (Uncomputable, RecursionError):
            return None
        return None if isinstance(value, Lambda | Areas) else literal(value)
