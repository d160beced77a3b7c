"""A model with data, as a log density over unbounded coordinates, with its gradient."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from graphlib import TopologicalSorter

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.modelling.graph.gradient import gradient
from xlbayes.modelling.graph.nodes import Node, ancestry, by_row, constant, spread, substituted
from xlbayes.modelling.graph.operations import exp, log, logistic, not_negative, softplus
from xlbayes.modelling.graph.program import Program
from xlbayes.modelling.graph.sums import added, fused, places_of, total
from xlbayes.modelling.language.compounds import Censoring
from xlbayes.modelling.language.laws import Law, Unknown
from xlbayes.modelling.language.model import Model, Observation
from xlbayes.modelling.posterior.rescaling import Block, rescalings
from xlbayes.modelling.posterior.straightening import Bend
from xlbayes.sampling.frame import NONE_APART

MOST_UNKNOWNS = 2000
# With fewer groups than this, a full matrix costs no more.
_FEWEST_APART = 30


def row_terms(seen: Observation) -> list[tuple[Node, Array]]:
    """The log likelihood row by row, as nodes with the rows that each is for."""
    law, x, rows, exact = seen.law, seen.values, seen.rows, seen.exact
    if not isinstance(law, Censoring):
        return [(by_row(_log_density(law, x)), rows)]
    survival = law.base.log_tail(law.base.clamped(x), upper=True)
    return [(_log_density(law.base, x), exact), (survival, np.setdiff1d(rows, exact))]


def _log_density(law: Law, x: Node) -> Node:
    walls = [
        not_negative(gap)
        for end, gap in ((law.low, x - law.low), (law.high, law.high - x))
        if not end.constant
    ]
    return added([law.log_density(x), *walls])


def fitted_unknowns(model: Model) -> list[Unknown]:
    """Those that the data bears on. The others follow from them, and are drawn afterwards."""
    return model.needed(node for seen in model.observations.values() for node in seen.law.parameters)


class ModelTarget:
    """With `at_mode`, a link does not stretch its prior, so that the peak is the mode as reported."""

    log_concave = False

    def __init__(self, model: Model, at_mode: bool = False) -> None:
        self.model, unknowns = model, fitted_unknowns(model)
        _require_fittable(unknowns)
        self.blocks = list(map(Block, unknowns, (Node(own.axis) for own in unknowns), places_of(unknowns)))
        sizes = [unknown.size for unknown in unknowns]
        self.size = sum(sizes)
        self.names = [name for unknown in unknowns for name in unknown.names]
        likelihood = added(
            [
                total(node, model.rows, rows)
                for seen in model.observations.values()
                for node, rows in row_terms(seen)
            ]
        )
        self.linked = np.repeat([any(own.law.ends) for own in unknowns], sizes)
        self.improper = np.repeat([own.law.improper for own in unknowns], sizes)
        # 1 for a log link, -1 for its mirror image, and 0 for a logit or none.
        self.sides = np.repeat([below - above for below, above in (own.law.ends for own in unknowns)], sizes)
        self.sheared = np.ones(self.size, dtype=bool)
        self.rescalings = rescalings(model, self.blocks)
        self.grouped = [int(place) for own in self.rescalings for place in own.places.flat]
        # The coordinates of the largest set of groups that are independent, given all the others.
        many = (
            own.places.ravel()
            for own in self.rescalings
            if own.independent and len(own.places) >= _FEWEST_APART
        )
        self.apart = np.sort(max(many, key=len, default=NONE_APART))
        scales = model.needed(node for own in self.rescalings for node in own.scales)
        # The coordinates that say how far the groups spread.
        self.spreads = [
            place.start
            for unknown, _, place in self.blocks
            if unknown in scales and not unknown.axis and place.start not in self.grouped
        ]
        self.bends: list[Bend] = []
        # The power to which the priors are raised, but for those of the groups.
        self.prior_weight, weight = 1.0, Node()
        self._leaves = [block.leaf for block in self.blocks]
        self._leaves += [weight, *(leaf for rescaling in self.rescalings for leaf in rescaling.leaves)]
        self.done: dict[Node, Node] = {}
        groups, priors = self._priors(at_mode)
        self._root = density = fused(
            added(substituted([likelihood, *groups, weight * added(priors)], self.done))
        )
        operations = [node.operation for node in ancestry([density]) if node.operation]
        self.smooth = all(operation.smooth for operation in operations)
        self.jumps = any(operation.jumps for operation in operations)
        self._density = self.program([density])
        self._gradient = self._with_gradient(guarded=False)
        self._values = self.program([spread(self.done[unknown], unknown.axis) for unknown in unknowns])
        # In the sampler's unit, a row of a regression; the frame's two products count too.
        self.cost = max(self._gradient.work // 8 + self.size * (self.size - len(self.apart)) // 100, 1)

    def for_mode(self) -> "ModelTarget":
        unstretched = ModelTarget(self.model, at_mode=True)
        for own, tuned in zip(unstretched.rescalings, self.rescalings, strict=True):
            own.copy(tuned)
        unstretched.bends = self.bends
        return unstretched

    def program(self, outputs: Sequence[Node]) -> Program:
        return Program(self._leaves, outputs)

    def run(self, program: Program, points: Array) -> list[Array]:
        return program(*self._leaves_at(points))

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        stages = self._bent(points)
        results = self._gradient.table(stages[-1], self._leaves_at)
        if not math.isfinite(results.sum()):
            again = np.isfinite(results[:, -1]) & ~np.isfinite(results).all(axis=1)
            if again.any():
                results[again] = self._guarded_gradient.table(stages[-1][again], self._leaves_at)
        gradients = results[:, :-1]
        for bend, before in zip(self.bends, reversed(stages[:-1]), strict=True):
            gradients[:, bend.place] += bend.departure(before)[1] * (gradients @ bend.shifts)
        return results[:, -1], gradients

    def log_density(self, points: Array) -> Array:
        """-inf where there is none."""
        heights = self._density.table(self._bent(points)[-1], self._leaves_at)[:, 0]
        return np.where(np.isfinite(heights), heights, -np.inf)

    def values(self, points: Array) -> Array:
        rows = self._bent(points.reshape(-1, self.size))[-1]
        return self._values.table(rows, self._leaves_at).reshape(points.shape)

    def row_likelihoods(self, points: Array) -> Iterator[tuple[Observation, Array, Array]]:
        """Each observed line, some of its rows, and their log likelihoods at each point."""
        for seen in self.model.observations.values():
            for node, rows in row_terms(seen):
                program = self.program(substituted([spread(by_row(node), self.model.rows)], self.done))
                yield seen, rows, program.table(self._bent(points)[-1], self._leaves_at)[:, rows]

    def _with_gradient(self, guarded: bool) -> Program:
        leaves = [block.leaf for block in self.blocks]
        slopes = gradient(self._root, leaves, guarded)
        return self.program([*map(spread, slopes, (leaf.axis for leaf in leaves)), self._root])

    @cached_property
    def _guarded_gradient(self) -> Program:
        return self._with_gradient(guarded=True)

    def _leaves_at(self, points: Array) -> list[Array]:
        tuning = (array for rescaling in self.rescalings for array in rescaling.arrays)
        return [*(points[:, block.place] for block in self.blocks), self.prior_weight, *tuning]

    def _bent(self, points: Array) -> list[Array]:
        """The points, and then after each bend, from the last to the first."""
        stages = [points]
        for bend in reversed(self.bends):
            stages.append(bend.applied(stages[-1]))
        return stages

    def _priors(self, at_mode: bool) -> tuple[list[Node], list[Node]]:
        """The log priors and log Jacobians of the rescaled unknowns, and of the rest.

        Each unknown's value in terms of the leaves is added to `done`.
        """
        rescaled = {unknown: pair for own in self.rescalings for unknown, pair in own.positions.items()}
        limits = {block.unknown: self._limits(block.unknown) for block in self.blocks}
        # A rescaling may use unknowns that come later in the model.
        uses = {
            unknown: [node for node in ancestry([*ends, *rescaled.get(unknown, ())]) if node in limits]
            for unknown, ends in limits.items()
        }
        blocks = {block.unknown: block for block in self.blocks}
        groups: list[Node] = []
        others: list[Node] = []
        for unknown in TopologicalSorter(uses).static_order():
            _, leaf, place = blocks[unknown]
            position, log_slope = rescaled.get(unknown, (leaf, constant(0.0)))
            value, log_stretch = _linked(position, *limits[unknown])
            (self.done[unknown],) = substituted([value], self.done)
            if at_mode and unknown not in rescaled and place.start not in self.spreads:
                log_stretch = constant(0.0)
            term = total(added([unknown.law.log_density(unknown), log_slope, log_stretch]), unknown.axis)
            (groups if unknown in rescaled else others).append(term)
        return groups, others

    def _limits(self, unknown: Unknown) -> tuple[Node, Node]:
        """Its support, less what the data rules out where it is itself an end of what is observed."""
        low, high = unknown.law.low, unknown.law.high
        for seen in self.model.observations.values():
            observed = seen.values.value
            if seen.law.high is unknown and not unknown.axis and low.constant:
                low = constant(max(low.value, observed[seen.rows].max()))
            if seen.law.low is unknown and not unknown.axis and high.constant:
                high = constant(min(high.value, observed[seen.exact].min(initial=math.inf)))
        return low, high


def _linked(position: Node, low: Node, high: Node) -> tuple[Node, Node]:
    """The value at a position on the whole line, and the log of its slope there."""
    below, above = not low.equals(-math.inf), not high.equals(math.inf)
    if below and above:
        return low + (high - low) * logistic(position), log(high - low) + position - 2 * softplus(position)
    if below:
        return low + exp(position), position
    return (high - exp(-position), -position) if above else (position, constant(0.0))


def _require_fittable(unknowns: Sequence[Unknown]) -> None:
    for unknown in unknowns:
        if unknown.law.discrete:
            raise OutOfRange(
                f"In the line {unknown.line}, the unknown is discrete, but those that data updates must be "
                "continuous; put the alternatives in a Mixture on the observed line, or use BAYES_RULE."
            )
    if (count := sum(unknown.size for unknown in unknowns)) > MOST_UNKNOWNS:
        raise OutOfRange(
            f"The model has {count:,} unknowns, and the limit is {MOST_UNKNOWNS:,}; pool some groups."
        )
