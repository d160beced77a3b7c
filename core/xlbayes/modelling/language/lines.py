"""The lines of a model: their names, their parsed definitions, and the order in which they can be built."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange, Refusal, Unreadable
from xlbayes.modelling.language.grammar import (
    Syntax,
    key_of,
    parse_formula,
)
from xlbayes.modelling.language.slips import refuse_slips

Definition: TypeAlias = str | float | Distribution
Definitions: TypeAlias = Mapping[str, Definition] | Iterable[tuple[str, Definition]]
MOST_LINES = 2000
MOST_CHARACTERS = 500_000
_NAME = re.compile(r"\[([^\[\]]+)\]|([^\[\]]+?)\s*(?:\[([^\[\]]+)\])?")


@dataclass(frozen=True, slots=True)
class Line:
    """`name` as typed, less any `index` in square brackets."""

    name: str
    index: str | None
    text: str
    syntax: Syntax

    @property
    def title(self) -> str:
        return f"{self.name}[{self.index}]" if self.index else self.name


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Says where a refusal comes from."""
    try:
        yield
    except Refusal as refusal:
        sentence = str(refusal)
        first = sentence.split(" ", 1)[0]
        # Names keep their capitals.
        if first in _OPENERS:
            sentence = sentence[0].lower() + sentence[1:]
        raise type(refusal)(f"In {place}, {sentence}") from None


_OPENERS = {
    "A",
    "An",
    "Arrays",
    "Counts",
    "For",
    "In",
    "It",
    "Only",
    "Separate",
    "The",
    "There",
    "This",
    "Write",
}


def text_of(definition: Definition) -> str:
    if isinstance(definition, Distribution) and definition.shape:
        raise Unreadable("A definition is one distribution, not an array of them.")
    return (
        definition
        if isinstance(definition, str)
        else repr(definition)
        if isinstance(definition, Distribution)
        else repr(float(definition))
    )


def read_lines(definitions: Definitions) -> dict[str, Line]:
    """Each line by the key of its name, in the order given."""
    pairs = list(definitions.items() if isinstance(definitions, Mapping) else definitions)
    texts = [(name.strip(), text_of(definition)) for name, definition in pairs]
    if len(texts) > MOST_LINES or sum(len(text) for _, text in texts) > MOST_CHARACTERS:
        raise OutOfRange(
            f"A model may have at most {MOST_LINES:,} lines and {MOST_CHARACTERS:,} characters; "
            "give alike quantities one line, as in theta[school]."
        )
    lines: dict[str, Line] = {}
    for title, text in texts:
        if not (match := _NAME.fullmatch(title[:256])):
            raise Unreadable(f'"{title[:40]}" cannot name a line; write a name such as mu, or theta[school].')
        name = (match[1] or match[2]).strip()
        if key_of(name) in lines:
            raise Unreadable(f"Two lines are named {name}, in any letter case; rename one.")
        with blaming(f"the line {title}"):
            refuse_slips(syntax := parse_formula(text))
            lines[key_of(name)] = Line(name, match[3] and match[3].strip(), text, syntax)
    return lines


def in_order(uses: Mapping[str, Sequence[str]], lines: Mapping[str, Line]) -> list[str]:
    """The keys, each after those that it uses."""
    try:
        return list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        circle = [lines[key].name for key in reversed(error.args[1])]
        shown = " uses ".join(circle if len(circle) < 8 else [*circle[:4], "...", circle[-1]])
        raise Unreadable(
            f"The definitions go in a circle: {shown}; define one of them without the rest."
        ) from None


def nearest(word: str, names: Collection[str], otherwise: str, likeness: float = 0.5) -> str:
    """Advice for a name that is not known."""
    spelled = {name.casefold(): name for name in names}
    close = difflib.get_close_matches(word[:40].casefold(), spelled, n=1, cutoff=likeness)
    return f"the nearest is {spelled[close[0]]}" if close else otherwise
