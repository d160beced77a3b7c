"""Distributions whose parameters are formulas. Each gives its density and its draws as more of the graph."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution
from xlbayes.distribution.hooks import Origin
from xlbayes.errors import OutOfRange, Refusal
from xlbayes.families import Flat, LogNormal, Normal, PointMass
from xlbayes.modelling.chance import Chance, QuantileTable
from xlbayes.modelling.graph.nodes import (
    Axis,
    Node,
    Operand,
    Operation,
    aligned,
    apply,
    as_node,
    constant,
    result_of,
)
from xlbayes.modelling.graph.operations import (
    exp,
    log,
    log_normal_cdf,
    maximum,
    minimum,
    not_negative,
)
from xlbayes.modelling.graph.sums import added, entry, side_by_side
from xlbayes.modelling.language.densities import FORMULAS, range_of
from xlbayes.modelling.language.lines import blaming
from xlbayes.numerics.point import Point

# The leaf that stands for a `Chance` when a graph of draws is run.
CHANCE = Node()
# Each input on the lattice keeps a table of half a megabyte; more labels than this are drawn at random.
_MOST_LABELS_ON_LATTICE = 200
Spread = tuple[Node, Node]


class Law:
    """One distribution, given as it is. A subclass has `parameters`, and is `fixed` only if those are."""

    def __init__(self, fixed: Distribution) -> None:
        self.fixed: Distribution | None = fixed
        self.parameters: list[Node] = []
        self.low, self.high = map(constant, fixed.support())
        self.counts, self.improper = fixed.counts, bool(fixed.improper())
        self.discrete = fixed.counts or bool(fixed.atoms())

    def moved(self, move: Callable[[Node], Node]) -> "Law":
        """The same, with each parameter changed."""
        return self

    def origins(self) -> list[Origin]:
        return self.fixed.origins() if self.fixed else []

    def log_density(self, x: Node) -> Node:
        """For an x within the support."""
        if isinstance(self.fixed, Flat):
            return constant(0.0)
        return self.read(lambda own, at: own.log_density(Point(at)), x)

    def log_tail(self, x: Node, upper: bool) -> Node:
        """The log of P(X > x), or of P(X <= x), for an x that is `clamped`."""
        return self.read(lambda own, at: np.log(own.tail(Point(at), upper)), x)

    def clamped(self, x: Node) -> Node:
        """The nearest value with the same tails, if x lies outside the support."""
        x = maximum(x, self.low - float(self.counts)) if x.bounds[0] < self.low.bounds[1] else x
        return minimum(x, self.high) if x.bounds[1] > self.high.bounds[0] else x

    def spreads(self) -> list[Spread]:
        """Roughly its centre and SD, as positions on `link`. A mixture has those of each component."""
        if self.fixed is None or self.improper:
            return []
        quartiles = self.fixed.locate(np.array([0.25, 0.5, 0.75]), False).x
        lower, centre, upper = (self.position(constant(value)) for value in quartiles)
        width = (upper - lower) / 1.35
        return [(centre, width)] if 0 < width.value < math.inf else []

    @property
    def ends(self) -> tuple[bool, bool]:
        """Whether it is bounded below, and above."""
        return not self.low.equals(-math.inf), not self.high.equals(math.inf)

    def position(self, x: Node) -> Node:
        """Where a value lies when the support is stretched over the whole line, by a log or a logit."""
        below, above = self.ends
        if not (below or above):
            return x
        return (log(x - self.low) if below else constant(0.0)) - (log(self.high - x) if above else 0.0)

    def draw(self, axis: Axis | None) -> Node:
        if self.improper:
            raise OutOfRange("An improper prior such as Flat has no draws; give a proper one, or data.")
        if self.fixed is None:
            return self._drawn(axis)
        if axis and axis.labels and axis.size <= _MOST_LABELS_ON_LATTICE:
            return side_by_side([self.draw(None) for _ in axis.labels], axis)
        key, size = object(), axis.size if axis else 1
        return result_of(Operation(lambda chance: chance.draw(key, self._quantiles, size)), [CHANCE], axis)

    @cached_property
    def _quantiles(self) -> QuantileTable:
        assert self.fixed
        return QuantileTable(self.fixed)

    def _drawn(self, axis: Axis | None) -> Node:
        raise NotImplementedError

    def _built(self, *parameters: Array) -> Distribution:
        assert self.fixed
        return self.fixed

    def read(self, read: Callable[..., Array], *given: Node) -> Node:
        """A figure from the core's own distribution, which is NaN where that refuses the parameters."""
        count = len(given)

        def compute(*values: Array) -> Array:
            parameters = tuple(np.broadcast_arrays(*values[count:]))
            refused: Array = np.False_
            while not refused.all():
                try:
                    return np.where(refused, np.nan, read(self._built(*parameters), *values[:count]))
                except Refusal as refusal:
                    fresh = refusal.where if refusal.is_about(np.shape(parameters[0])) else True
                    refused = np.broadcast_to(refused | fresh, np.shape(parameters[0]))
                    parameters = tuple(
                        np.where(refused, own.flat[refused.argmin()], own) for own in parameters
                    )
            return np.full(np.broadcast_shapes(*map(np.shape, values)), np.nan)

        return apply(Operation(compute, partial(_differences, compute)), *given, *self.parameters)


def _differences(compute: Callable[..., Array], result: Node, *arguments: Node) -> list[Operand]:
    """Slopes by differences, all from one call. They only steer the sampler, whose draws stay exact."""
    varying = [place for place, argument in enumerate(arguments) if not argument.constant]
    turns = np.eye(len(varying))[..., None, None]

    def stacked(here: Array, *values: Array) -> list[Array]:
        steps = [np.where(values[place] == 0, 1e-8, 3e-7 * abs(values[place])) for place in varying]
        probes = list(values)
        for place, step, turn in zip(varying, steps, turns, strict=True):
            probes[place] = values[place] + turn * step
        slopes = ((ahead - here) / step for ahead, step in zip(compute(*probes), steps, strict=True))
        return [np.where(np.isfinite(slope), slope, 0.0) for slope in slopes]

    together = apply(Operation(stacked, lambda *_: ()), result, *arguments)
    picks = {place: Operation(itemgetter(row), lambda *_: ()) for row, place in enumerate(varying)}
    return [apply(picks[place], together) if place in picks else 0.0 for place in range(len(arguments))]


def uniform_draw(axis: Axis | None) -> Node:
    key, size = object(), axis.size if axis else 1
    return result_of(Operation(lambda chance: chance.uniform(key, size)), [CHANCE], axis)


_STANDARD_NORMAL = Law(Normal(0, 1))


class Family(Law):
    """A member of one of the families in `FORMULAS`."""

    def __init__(self, kind: type[Distribution], parameters: Sequence[Node]) -> None:
        self.kind, self.formulas = kind, FORMULAS[kind.__name__]
        self.parameters = aligned(parameters)[0]
        self.fixed = None
        if all(node.constant and not node.axis for node in parameters):
            self.fixed = self._built(*(node.value for node in parameters))
        self.low, self.high = map(as_node, self.formulas.support(*self.parameters))
        self.counts = self.discrete = kind.counts
        self.improper = bool(self.fixed and self.fixed.improper())

    def moved(self, move: Callable[[Node], Node]) -> Law:
        return Family(self.kind, list(map(move, self.parameters)))

    def log_density(self, x: Node) -> Node:
        if self.improper or not self.formulas.log_density:
            return super().log_density(x)
        terms = [self.formulas.log_density(x, *self.parameters)]
        for name, node in zip(self.kind.parameters, self.parameters, strict=False):
            low, high = range_of(self.kind.__name__, name)
            terms += [not_negative(node)] * (low == 0) + [not_negative(high - node)] * (high < math.inf)
        return added(terms)

    def log_tail(self, x: Node, upper: bool) -> Node:
        if self.kind is Normal and not upper:
            return log_normal_cdf((x - self.parameters[0]) / self.parameters[1])
        if upper and self.formulas.log_survival:
            return self.formulas.log_survival(x, *self.parameters)
        if self.formulas.standardised:
            score, *shape = map(as_node, self.formulas.standardised(x, *self.parameters))
            return Law.log_tail(Family(self.kind, shape), score, upper)
        return super().log_tail(x, upper)

    def spreads(self) -> list[Spread]:
        if self.improper or not self.formulas.spread:
            return super().spreads()
        centre, width = map(as_node, self.formulas.spread(*self.parameters))
        return [(centre, width)]

    def _built(self, *parameters: Array) -> Distribution:
        build: Callable[..., Distribution] = self.kind
        return build(*parameters)

    def for_each_label(self, axis: Axis | None) -> list[Law]:
        """Where the parameters are known, and the labels few. A row with no spread is a fixed number."""
        if not (
            axis
            and 0 < len(axis.labels) <= _MOST_LABELS_ON_LATTICE
            and all(node.constant for node in self.parameters)
        ):
            return []
        laws: list[Law] = []
        for at, label in enumerate(axis.labels):
            own = [entry(node, at) for node in self.parameters]
            values = [float(node.value) for node in own]
            is_fixed = (
                values[1] == 0
                if self.kind is Normal
                else "high" in self.kind.parameters and len({*values}) == 1
            )
            with blaming(f'the row of "{label[:40]}"'):
                laws.append(Law(PointMass(values[0])) if is_fixed else Family(self.kind, own))
        return laws

    def _drawn(self, axis: Axis | None) -> Node:
        if each := self.for_each_label(axis):
            return side_by_side([law.draw(None) for law in each], axis)
        if self.kind in (Normal, LogNormal) and self.parameters[1].bounds[0] >= 0:
            shifted = self.parameters[0] + self.parameters[1] * _STANDARD_NORMAL.draw(axis)
            return shifted if self.kind is Normal else exp(shifted)
        key, size = object(), axis.size if axis else 1

        def compute(chance: Chance, *values: Array) -> Array:
            if self.kind.__name__ == "BetaBinomial":  # building one would add up all its masses
                trials, alpha, beta = values
                return chance.random.binomial(
                    np.int64(trials), chance.random.beta(alpha, beta, (chance.count, size))
                )
            own = self._built(*values)
            own.require_proper()
            if self.formulas.quick_quantiles:
                return own.locate(chance.uniform(key, size), False).x
            return np.asarray(own._draw(chance.random, (chance.count, size)), np.float64)

        return result_of(Operation(compute), [CHANCE, *self.parameters], axis)


class Unknown(Node):
    """A leaf that follows a law. `line` is the name of the line that it stands on."""

    __slots__ = ("law", "line")

    def __init__(self, line: str, law: Law, axis: Axis | None) -> None:
        super().__init__(axis, (law.low.bounds[0], law.high.bounds[1]))
        self.line, self.law = line, law
        self.columns = frozenset[str]().union(
            *(node.columns for node in law.parameters if axis and not axis.labels)
        )

    @property
    def names(self) -> list[str]:
        return names_of(self.line, self)


def names_of(name: str, node: Node) -> list[str]:
    """As a table shows each entry."""
    return [f"{name}[{label}]" for label in node.axis.labels] if node.axis else [name]
