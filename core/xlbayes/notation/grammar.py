"""From a text's skeleton to its plan."""

import difflib
import inspect
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import xlbayes.models  # noqa: F401  (defining a class is what makes its name readable)
from xlbayes.arrays import Array
from xlbayes.composites.mixture import Weighted
from xlbayes.distribution import Distribution
from xlbayes.errors import Unreadable
from xlbayes.families import PointMass
from xlbayes.likelihood import Data
from xlbayes.value import Value

LONGEST_TEXT = 32_767
DEEPEST = 12

# No leading zeros, so that "1,000" is never read as the two numbers 1 and 0.
_NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_SPLIT = re.compile(rf"(?=[-+.0-9])(?<![\w.])({_NUMBER})(?![\w.])").split
_TOKEN = re.compile(r"\w+(?:[- ](?![0-9])\w+)*|\S")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_SLOT = "<number>"
_EXAMPLE = "write it like Beta(2, 3) or Gamma(shape=2, rate=1)"

Plan: TypeAlias = Callable[[Sequence[Array] | Array], Any]


def kind_spelled(word: str) -> type[Value] | None:
    return Value.spelled.get(re.sub(r"[-_\s]", "", word))


def plan_and_pieces(text: str) -> tuple[Plan, list[str]]:
    """The pieces are the skeleton's, with the text of a number between each two."""
    if len(text) > LONGEST_TEXT:
        raise Unreadable(f"The text is longer than {LONGEST_TEXT:,} characters, which no cell can hold.")
    plain = text.replace("\N{MINUS SIGN}", "-")
    try:
        if ";" in plain:
            plain = _DECIMAL_COMMA.sub(".", plain)
            if "," in plain:
                raise _Mistake("separate all parameters with commas, or all with semicolons")
            plain = plain.replace(";", ",")
        pieces = _SPLIT(plain)
        return _compile(tuple(pieces[::2])), pieces
    except _Mistake as mistake:
        raise Unreadable(
            '"{text}" cannot be read: ' + str(mistake).replace("{", "{{").replace("}", "}}") + ".", text=text
        ) from None


class _Mistake(Exception):
    """What is wrong with a skeleton, as the end of a sentence."""


class _Term(NamedTuple):
    """A part of the text: the type that it stands for, and how to build it from the numbers."""

    kind: type
    build: Plan


@lru_cache(maxsize=1024)
def _compile(skeleton: tuple[str, ...]) -> Plan:
    tokens = [token for literal in skeleton for token in (*_TOKEN.findall(literal.lower()), _SLOT)][:-1]
    parser = _Parser(tokens)
    term = parser.term(depth=0)
    if parser.peek():
        raise parser.unexpected()
    if term.kind is str:
        raise _unknown(tokens[0])
    return _converted(term, Value, "the text")


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens, self.position, self.slots = tokens, 0, 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead] if self.position + ahead < len(self.tokens) else ""

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.position += found
        return found

    def unexpected(self) -> _Mistake:
        token = self.peek()
        if token[:1].isdigit():
            return _Mistake("write numbers plainly, with no thousands separators or leading zeros")
        found = (
            "it ends too soon"
            if not token
            else "a number is out of place"
            if token == _SLOT
            else f'"{token[:30]}" is out of place'
        )
        return _Mistake(f"{found}; {_EXAMPLE}")

    def term(self, depth: int) -> _Term:
        if depth > DEEPEST:
            raise _Mistake(f"it is nested more than {DEEPEST} deep")
        if self.accept(_SLOT):
            number = self.number()
            if not self.accept("*"):
                return number
            component = _converted(self.term(depth + 1), Distribution, "a component")
            return _Term(Weighted, lambda numbers: Weighted(number.build(numbers), component(numbers)))
        word = self.peek()
        if not word[:1].isalpha():
            raise self.unexpected()
        self.position += 1
        kind = kind_spelled(word)
        if self.accept("("):
            if kind is None:
                raise _unknown(word)
            return _call(kind, *self.arguments(depth))
        if kind and not kind.parameters:
            return _call(kind, [], {})
        return _Term(str, lambda _: word)

    def number(self) -> _Term:
        slot = self.slots
        self.slots += 1
        if self.accept("%"):
            return _Term(float, lambda numbers: numbers[slot] / 100)
        return _Term(float, itemgetter(slot))

    def arguments(self, depth: int) -> tuple[list[_Term], dict[str, _Term]]:
        unnamed: list[_Term] = []
        named: dict[str, _Term] = {}
        while not self.accept(")"):
            if (unnamed or named) and not self.accept(","):
                raise self.unexpected()
            name = self.peek().replace(" ", "_") if self.peek(1) == "=" else None
            self.position += 2 * bool(name)
            if name in named:
                raise _Mistake(f"{name} is given twice")
            # A Dirichlet's a1, a2, ... are only positions.
            if name and name != f"a{len(unnamed) + 1}":
                named[name] = self.term(depth + 1)
            elif named:
                raise _Mistake("after a named parameter, name the rest too")
            else:
                unnamed.append(self.term(depth + 1))
        return unnamed, named


def _call(kind: type[Value], unnamed: list[_Term], named: dict[str, _Term]) -> _Term:
    for constructor in kind.spellings():
        signature = inspect.signature(constructor)
        try:
            signature.bind(*unnamed, **named)
        except TypeError:
            continue
        wanted = list(signature.parameters.values())
        builders = [
            _argument(term, wanted[min(place, len(wanted) - 1)]) for place, term in enumerate(unnamed)
        ]
        keywords = {name: _argument(term, signature.parameters[name]) for name, term in named.items()}
        return _Term(kind, partial(_construct, constructor, builders, keywords))
    takes = ", ".join(name for name in kind.parameters if name not in kind.optional) or "no parameters"
    hint = "; write no thousands separators, and use ; between numbers with decimal commas" * (
        len(unnamed) > len(kind.parameters)
    )
    raise _Mistake(f"{kind.__name__} takes {takes}{hint}")


def _construct(
    constructor: Callable[..., Value],
    builders: list[Plan],
    keywords: dict[str, Plan],
    numbers: Sequence[Array],
) -> Value:
    return constructor(
        *[build(numbers) for build in builders], **{name: build(numbers) for name, build in keywords.items()}
    )


def _argument(term: _Term, parameter: inspect.Parameter) -> Plan:
    wanted = parameter.annotation
    return _converted(
        term, wanted if wanted in (Distribution, Data, Weighted, str) else float, parameter.name
    )


def _converted(term: _Term, wanted: type, name: str) -> Plan:
    if issubclass(term.kind, wanted):
        return term.build
    if term.kind is float and wanted in (Distribution, Value):
        return lambda numbers: PointMass(term.build(numbers))
    words = {
        float: "a number",
        str: "a word",
        Data: "data",
        Weighted: "a weight times a distribution, like 0.8*Beta(2, 8)",
    }
    raise _Mistake(f"{name} must be {words.get(wanted, 'a distribution')}")


def _unknown(word: str) -> _Mistake:
    if kind := Value.spelled.get(word):
        return _Mistake(f"{kind.__name__} needs its parameters in brackets")
    close = difflib.get_close_matches(word[:40], Value.spelled, n=1)
    advice = f"the nearest name is {Value.spelled[close[0]].__name__}" if close else _EXAMPLE
    return _Mistake(f"it names no known distribution or data; {advice}")
