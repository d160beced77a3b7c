"""The grammar of definitions: the notation's calls, with names and Excel's operators. Nothing is run.

formula   sum (("=" | "<>" | "<" | ">" | "<=" | ">=") sum)*
sum       product (("+" | "-") product)*
product   power (("*" | "/") power)*
power     signed ("^" signed)*                   from the left, and below the sign, as in Excel
signed    ("-" | "+")* atom "%"*
atom      number | "text" | name | [any heading] | name[index] | name(formulas) | {formulas} | (formula)
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from xlbayes.errors import Unreadable
from xlbayes.notation import LONGEST_TEXT

# Excel's own limit on nested functions.
DEEPEST = 64
_LEVELS = (("=", "<>", "<", ">", "<=", ">="), ("+", "-"), ("*", "/"), ("^",))
_WORD = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{_WORD}(?: +\w[\w.]*)*)"
    r'|"(?P<text>(?>(?:[^"]|"")*))"|\[(?P<index>[^\[\]]*+)\]|(?P<sign><=|>=|<>|\S)'
)
_QUOTED = re.compile(r'("[^"]*+"|\[[^\[\]]*+\])')
_ARRAY = re.compile(r"\{[^{}]*+\}")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}×\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}\xa0", '--*"" '
)


@dataclass(frozen=True, slots=True)
class Name:
    """A line or a column. `index` is what stands in its square brackets, and a quoted one is a label."""

    text: str
    index: str | None = None
    quoted: bool = False


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: tuple["Syntax", ...]
    text: str


@dataclass(frozen=True, slots=True)
class Chain:
    """Operands of one precedence, to be taken from the left. A long sum is wide, not deep."""

    operands: tuple["Syntax", ...]
    operators: tuple[str, ...]


# A number, a text in quotes, or an array in braces.
Syntax: TypeAlias = float | str | tuple["Syntax", ...] | Name | Call | Chain


def key_of(name: str) -> str:
    """Names are the same in any letter case, and with spaces for underscores."""
    return "_".join(name.casefold().split())


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Syntax:
    if len(text) > LONGEST_TEXT:
        raise Unreadable(f"The text is longer than {LONGEST_TEXT:,} characters, which no cell can hold.")
    parser = _Parser(_with_commas(text.translate(_TYPOGRAPHY).strip().lstrip("=~")))
    syntax = parser.formula(depth=0)
    if parser.kind != "end":
        raise parser.unexpected()
    return syntax


def names_in(syntax: Syntax) -> Iterator[Name]:
    """Every name that a formula uses. The keywords of a call's arguments are among them."""
    return (part for part in parts_of(syntax) if isinstance(part, Name))


def parts_of(syntax: Syntax) -> Iterator[Syntax]:
    waiting = [syntax]
    while waiting:
        yield (part := waiting.pop())
        match part:
            case Call(arguments=inner) | Chain(operands=inner) | (tuple() as inner):
                waiting += reversed(inner)


def keyword_of(argument: Syntax) -> tuple[str | None, Syntax]:
    """In a distribution's brackets, `sd=2` names a parameter and compares nothing."""
    match argument:
        case Chain(operands=(Name(text=name, index=None), value), operators=("=",)):
            return key_of(name), value
    return None, argument


def _with_commas(text: str) -> str:
    """As in the notation, semicolons between arguments mean that commas are decimal."""
    pieces = _QUOTED.split(text)
    if ";" not in _ARRAY.sub("", "".join(pieces[::2])):
        return text
    pieces[::2] = (_DECIMAL_COMMA.sub(".", piece) for piece in pieces[::2])
    if "," in "".join(pieces[::2]):
        raise Unreadable("Separate all arguments with commas, or all with semicolons.")
    pieces[::2] = (re.sub("; ?", ", ", piece) for piece in pieces[::2])
    return "".join(pieces)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.matches = text, _TOKEN.finditer(text)
        self.kind, self.token, self.start, self.end, self.taken_to = "", "", 0, 0, 0
        self.take()

    def take(self) -> str:
        taken, self.taken_to = self.token, self.end
        if match := next(self.matches, None):
            self.kind = match.lastgroup or ""
            self.token, (self.start, self.end) = match[self.kind], match.span()
        else:
            self.kind, self.token = "end", ""
        return taken

    def at(self, *signs: str) -> bool:
        return self.kind == "sign" and self.token in signs

    def unexpected(self) -> Unreadable:
        if self.kind == "end":
            return Unreadable("The formula ends too soon; check its brackets and its last operator.")
        before = self.text[max(self.start - 25, 0) : self.start].strip()
        place = f'after "{before}"' if before else "at the start"
        hint = "; write * to multiply" if before and (self.kind in ("name", "number") or self.at("(")) else ""
        return Unreadable(f'The "{self.token[:30]}" {place} is out of place{hint}.')

    def formula(self, depth: int, level: int = 0) -> Syntax:
        if level == len(_LEVELS):
            return self.signed(depth)
        operands, operators = [self.formula(depth, level + 1)], []
        while self.at(*_LEVELS[level]):
            operators.append(self.take())
            operands.append(self.formula(depth, level + 1))
        return Chain(tuple(operands), tuple(operators)) if operators else operands[0]

    def signed(self, depth: int) -> Syntax:
        factor = 1.0
        while self.at("-", "+"):
            factor *= -1 if self.take() == "-" else 1
        atom = self.atom(depth)
        divisor = 1.0
        while self.at("%"):
            self.take()
            divisor *= 100
        if isinstance(atom, float):
            return factor * atom / divisor
        return atom if factor == divisor == 1 else Chain((factor / divisor, atom), ("*",))

    def atom(self, depth: int) -> Syntax:
        if depth > DEEPEST:
            raise Unreadable(f"The formula is nested more than {DEEPEST} deep; split it into several lines.")
        kind, start = self.kind, self.start
        if kind == "number":
            # So that "1,000" is never read as the two numbers 1 and 0.
            if re.match("0[0-9]", self.token):
                raise Unreadable("Write numbers plainly, with no thousands separators or leading zeros.")
            return float(self.take())
        if kind == "text":
            return self.take().replace('""', '"')
        if kind in ("name", "index"):
            name = self.take().strip()
            if kind == "name" and self.at("("):
                return Call(name, self.listed(depth, ")"), self.text[start : self.taken_to])
            if self.kind != "index":
                return Name(name)
            index = self.take().strip()
            quoted = len(index) > 1 and index[0] == index[-1] and index[0] in "\"'"
            return Name(name, index[1:-1] if quoted else index, quoted)
        if self.at("{"):
            return self.listed(depth, "}")
        if not self.at("("):
            raise self.unexpected()
        self.take()
        inner = self.formula(depth + 1)
        self.close(")")
        return inner

    def listed(self, depth: int, closing: str) -> tuple[Syntax, ...]:
        self.take()
        items = [] if self.at(")") else [self.formula(depth + 1)]
        while self.at(",", ";"):
            self.take()
            items.append(self.formula(depth + 1))
        self.close(closing)
        return tuple(items)

    def close(self, sign: str) -> None:
        if not self.at(sign):
            raise self.unexpected()
        self.take()
