"""From lines and data to a graph: each name's value, the unknowns with their laws, and what was observed."""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array, quiet
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.modelling.graph.nodes import (
    Axis,
    Node,
    aligned,
    ancestry,
    by_row,
    constant,
    gather,
    restricted,
    spread,
)
from xlbayes.modelling.graph.operations import COMPARISONS
from xlbayes.modelling.graph.sums import entry
from xlbayes.modelling.language.calls import Distributions, family_of, keys_in, restrictions_in
from xlbayes.modelling.language.compounds import Blending, Censoring, Truncation
from xlbayes.modelling.language.functions import (
    FUNCTIONS,
    OPERATORS,
    SAME_FOR_REPEATS,
    Parts,
    Value,
    between,
    called,
    flattened,
    part_by_part,
    single,
)
from xlbayes.modelling.language.grammar import Call, Chain, Name, Syntax, key_of, parse_formula
from xlbayes.modelling.language.groups import Groups, place_of
from xlbayes.modelling.language.laws import Law, Unknown
from xlbayes.modelling.language.lines import (
    Definitions,
    Line,
    blaming,
    in_order,
    nearest,
    read_lines,
)
from xlbayes.modelling.language.slips import refuse_slips
from xlbayes.modelling.language.table import Table
from xlbayes.value import Value as Spelled

MOST_NODES = 100_000
_KNOWN_AS = {"n": "Normal", "u": "Uniform", "t": "StudentT", "discrete": "Mixture"}


class Observation(NamedTuple):
    """A line named like a heading: its law and column, the rows that are filled, and those not censored."""

    line: str
    law: Law
    values: Node
    rows: Array
    exact: Array


class Model:
    """The graph of a table of names and definitions."""

    @quiet
    def __init__(self, definitions: Definitions, table: Table | None = None) -> None:
        self.lines, self.table = read_lines(definitions), table or Table({})
        self.rows = Axis(self.table.size, counted=np.arange(self.table.fitted))
        self.values: dict[str, Value] = {}
        self.unknowns: list[Unknown] = []
        self.observations: dict[str, Observation] = {}
        self.distributions = Distributions(self._evaluated, self._unknown, self._failures, self._is_named)
        self._groups = Groups(self.lines, self.table, self.rows)
        self._columns: dict[str, Node] = {}
        # The line that is being built, and the labels or rows for each of which it has a value.
        self._line = ""
        self._axis: Axis | None = None
        self._first_serial = Node().serial
        defined = {key for key in self.lines if key not in self.table.headings}
        uses = {
            key: [used for used in keys_in(line.syntax) if used in defined]
            for key, line in self.lines.items()
        }
        order = in_order(uses, self.lines)
        informed = set(self.lines) - defined
        for key in reversed(order):
            informed.update(uses[key] if key in informed else ())
        self._ranges = restrictions_in([self.lines[key].syntax for key in self.lines if key in informed])
        for key in order:
            with blaming(f"the line {self.lines[key].title}"):
                (self._define if key in defined else self._observe)(key, self.lines[key])
        if self.table.columns and not self.observations:
            self._require_use_of_data()
        self.inputs = sorted(self.table.read.items())

    @quiet
    def quantity(self, text: str, predicted: bool = False) -> Value:
        """A name, or any formula of names. If `predicted`, an observed name is a new observation."""
        with blaming(f'"{text if len(text) < 60 else text[:57] + "..."}"'):
            self._line, self._axis, self._first_serial = text[:40], self.rows, Node().serial
            syntax = Name(text) if self._is_named(text) else parse_formula(text)
            refuse_slips(syntax)
            columns = dict(self._columns)
            if predicted:
                for key, seen in self.observations.items():
                    law = seen.law.base if isinstance(seen.law, Censoring) else seen.law
                    self._columns[key] = self._unknown(law, seen.line)
            self._axis = None
            try:
                return self._evaluated(syntax)
            finally:
                self._columns = columns

    def reported(self) -> dict[str, Node]:
        """Each unknown and each formula that has one value, or one for each label or part."""
        found: dict[str, Node] = {}
        for key, line in self.lines.items():
            value = self.values.get(key)
            if isinstance(value, Parts):
                parts = value.named.items() or enumerate(value.nodes, 1)
                each = {f"{line.name}[{part}]": node for part, node in parts}
                found |= {line.name: value.main} if value.main and len(value.nodes) == 1 else each
            elif value and not isinstance(line.syntax, float):
                found[line.name] = value
        return {name: node for name, node in found.items() if node.axis is not self.rows}

    def needed(self, roots: Iterable[Node]) -> list[Unknown]:
        """The unknowns that these depend on, each after those that it depends on."""
        found: set[Node] = set()
        waiting = list(roots)
        while waiting:
            new = [node for node in ancestry(waiting) if isinstance(node, Unknown) and node not in found]
            found.update(new)
            waiting = [parameter for node in new for parameter in node.law.parameters]
        return [unknown for unknown in self.unknowns if unknown in found]

    def is_observed(self, name: str) -> bool:
        return key_of(name) in self.observations

    def on_rows(self, node: Node, rows: Array) -> Node:
        """A value on the rows, for only some of them. New observations are drawn for no others."""
        axis = Axis(len(rows))

        def cut(part: Node) -> Node:
            return restricted(by_row(part), rows, axis, fresh) if part.axis else part

        fresh: dict[Node, Node] = {}
        for unknown in self.needed([node]):
            if unknown.axis is self.rows:
                fresh[unknown] = own = Unknown(unknown.line, unknown.law.moved(cut), axis)
                self.unknowns.append(own)
        return cut(node)

    def complete(self, node: Node) -> Array:
        """Which rows have all that a node reads."""
        complete = np.ones(self.rows.size, dtype=bool)
        for key in node.columns:
            complete &= self.table.filled(key)
        return complete

    def _require_use_of_data(self) -> None:
        """Data may only describe the inputs, but a misspelled line must not leave its column unseen."""
        read = {key for key, _ in self.table.read}
        names = [line.name for line in self.lines.values()]
        unread = [heading for key, heading in self.table.headings.items() if key not in read]
        near = [(heading, nearest(heading, names, "", 0.8 if read else 0.5)) for heading in unread]
        if not read or any(advice for _, advice in near):
            heading, advice = max(near, key=lambda pair: bool(pair[1]))
            raise Unreadable(
                f'No line is named like a heading of the data, such as "{heading}"; {advice or "name one"}.'
            )

    def _define(self, key: str, line: Line) -> None:
        self._line, self._axis = line.name, self._groups.axis(line.index) if line.index else None
        law = self.distributions.law(line.syntax)
        if isinstance(law, Law):
            low, high = self._ranges.get(key, (-math.inf, math.inf))
            if not law.discrete and (law.low.bounds[0] < low or law.high.bounds[1] > high):
                law = Truncation(law, constant(low), constant(high))
            value = self.distributions.drawn(law)
        else:
            value = law or self._evaluated(line.syntax)
        if self._axis and isinstance(value, Parts):
            raise Unreadable("A line with square brackets has one number for each label, not several parts.")
        self.values[key] = (
            spread(self._groups.by_label(self._axis, single(value)), self._axis) if self._axis else value
        )

    def _observe(self, key: str, line: Line) -> None:
        self._line, self._axis = line.name, None
        law = self.distributions.law(line.syntax)
        if not isinstance(law, Law) or law.improper:
            raise Unreadable(
                f"The data has a column {line.name}, so this must be the proper distribution of each of its "
                "values, such as Normal(mu, sigma); or else rename the line."
            )
        parts = law.components if isinstance(law, Blending) else []
        if any(isinstance(part, Node) and not part.constant for part in parts):
            raise Unreadable("A component of an observed Mixture must be written out, like w*Normal(mu, 1).")
        values = self._column(key)
        rows = np.flatnonzero(self.table.filled(key)[: self.table.fitted])
        if not rows.size:
            raise OutOfRange(f"The column {line.name} is empty; fill it in, or leave out the data.")
        if any(key in node.columns for node in (law.base if isinstance(law, Censoring) else law).parameters):
            raise Unreadable(f"The definition goes in a circle, since it uses {line.name} itself.")
        for column in sorted(frozenset[str]().union(*(by_row(node).columns for node in law.parameters))):
            if (blank := rows[~self.table.filled(column)[rows]]).size:
                raise Unreadable(
                    f"The column {self.table.headings[column]} is blank in {self.table.place(blank[0])}; "
                    f"fill it in, or clear {line.name} there too."
                )
        low, high = (by_row(end) for end in (law.low, law.high))
        least = low.value if low.constant else low.bounds[0]
        most = high.value if high.constant else high.bounds[1]
        exact = np.broadcast_to(not isinstance(law, Censoring) or by_row(law.failed).value == 1, values.size)
        # A unit may be withdrawn before it could have failed, but not before it began.
        wrong = (values.value < np.where(exact, least, np.minimum(least, 0))) | (values.value > most)
        wrong |= law.counts & (values.value % 1 != 0)
        if (impossible := rows[wrong[rows]]).size:
            raise OutOfRange(
                f"The {values.value[impossible[0]]:.15g} in {self.table.place(impossible[0])} is impossible "
                f"under {line.text[:60]}; correct it, or use another distribution."
            )
        self.observations[key] = Observation(line.name, law, values, rows, rows[exact[rows]])

    def _unknown(self, law: Law, line: str = "") -> Unknown:
        if isinstance(law, Censoring):
            raise Unreadable(self._unobserved("Censored is for an observed line"))
        axis = aligned(law.parameters)[1]
        if axis and axis is not self._axis:
            if not self._axis:
                raise Unreadable(self._unobserved(f"This has a value for each {axis.name or 'row'}"))
            law = law.moved(by_row if self._axis is self.rows else partial(self._groups.by_label, self._axis))
        self.unknowns.append(unknown := Unknown(line or self._line, law, self._axis))
        return unknown

    def _unobserved(self, problem: str) -> str:
        advice = nearest(self._line, self.table.columns, "")
        return (
            f"{problem}, but the data has no column {self._line}; "
            f"{advice or 'name it like a heading, or give it a column of labels, as in theta[school]'}."
        )

    def _column(self, key: str) -> Node:
        if key not in self._columns:
            self._columns[key] = constant(self.table.numbers(key), self.rows, frozenset([key]))
        return self._columns[key]

    def _failures(self, syntax: Syntax) -> Node:
        if isinstance(syntax, Name) and (key := key_of(syntax.text)) in self.table.headings:
            return constant(self.table.numbers(key, failures=True), self.rows, frozenset([key]))
        return single(self._evaluated(syntax))

    def _is_named(self, text: str) -> bool:
        return key_of(text) in self.lines or key_of(text) in self.table.headings

    def _counted(self, function: str, written: list[Unknown], node: Node) -> Array:
        """The entries that a function goes over. `written` are the distributions within its brackets."""
        assert node.axis
        if any(unknown.axis is None for unknown in written):
            raise Unreadable(
                f"The distribution within {function} could be one for all rows or one for each; give it a "
                f"line, named like risk for one, or like risk[{node.axis.name or 'item'}] for each."
            )
        if node.axis is self.rows:
            self._groups.require_labels(node.columns)
        elif function not in SAME_FOR_REPEATS:
            self._groups.require_single_rows(node.axis, function)
        counted = node.axis.counted
        return counted[self.complete(node)[counted]] if node.axis is self.rows else counted

    def _evaluated(self, syntax: Syntax) -> Value:
        if Node().serial - self._first_serial > 4 * MOST_NODES:
            raise OutOfRange(f"The model has more than about {MOST_NODES:,} operations; simplify it.")
        if law := self.distributions.law(syntax):
            return self.distributions.drawn(law) if isinstance(law, Law) else law
        match syntax:
            case float():
                return constant(syntax)
            case str():
                raise Unreadable(f'The text "{syntax[:30]}" can only be compared with a column, by = or <>.')
            case Name():
                return self._named(syntax)
            case Chain(
                operands=(Name(index=None) as column, str(label)) | (str(label), Name(index=None) as column)
            ) if syntax.operators[0] in ("=", "<>") and key_of(column.text) in self.table.headings:
                matches = self._groups.matching(key_of(column.text), label)
                return matches if syntax.operators[0] == "=" else 1 - matches
            case Chain(operators=(sign, _, *_)) if sign in COMPARISONS:
                return between(syntax.operators, list(map(self._evaluated, syntax.operands)))
            case Chain(operands=(first, *rest)):
                value = self._evaluated(first)
                for sign, operand in zip(syntax.operators, rest, strict=True):
                    value = part_by_part(OPERATORS[sign], value, self._evaluated(operand))
                return value
            case Call(name=name) if name.upper() in FUNCTIONS:
                known, values = len(self.unknowns), list(map(self._evaluated, syntax.arguments))
                return called(
                    name.upper(), values, partial(self._counted, name.upper(), self.unknowns[known:])
                )
            case Call(name=name):
                families = [kind.__name__ for kind in Spelled.spelled.values() if family_of(kind.__name__)]
                name_here = _KNOWN_AS.get(key_of(name), name)
                advice = nearest(name_here, [*FUNCTIONS, *families, "Censored"], "see the list in the manual")
                raise Unreadable(f'There is no function or distribution "{name[:40]}"; {advice}.')
        assert isinstance(syntax, tuple)
        return Parts(flattened(list(map(self._evaluated, syntax))))

    def _named(self, name: Name) -> Value:
        key, index = key_of(name.text), name.index
        if key in self.table.headings:
            value: Value = self._column(key)
        elif key in self.values:
            value = self.values[key]
        elif key in ("true", "false"):
            value = constant(key == "true")
        else:
            known = [*(line.name for line in self.lines.values()), *self.table.columns, "Flat"]
            if family_of(name.text):
                raise Unreadable(f"{name.text} needs its parameters in brackets.")
            advice = nearest(name.text, known, "add a line for it")
            raise Unreadable(f'The name "{name.text[:40]}" is not defined; {advice}.')
        if index is None:
            return value
        if isinstance(value, Parts):
            parts = {str(place): node for place, node in enumerate(value.nodes, 1)} | dict(value.named)
            return parts[list(parts)[place_of(index, list(parts), name.text)]]
        if not (value.axis and value.axis.labels):
            if value.axis or key_of(index) not in ("1", "mean"):
                raise Unreadable(
                    f"{name.text} has no [{index[:40]}], since its line has no square brackets or parts."
                )
            return value
        axis, column = value.axis, key_of(index)
        if not name.quoted and column == axis.name:
            return value
        if not name.quoted and column in self.table.headings:
            return gather(value, self._groups.positions(axis.labels, column), self.rows, column)
        return entry(
            value, place_of(index, axis.labels, name.text, [] if name.quoted else self.table.columns)
        )
