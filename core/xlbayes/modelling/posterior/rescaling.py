"""Coordinates for groups that are neither centred nor non-centred, but as much of each as their data asks.

Given the other unknowns, a group's posterior is roughly its prior times a normal likelihood. The sampler
moves in standard deviations of that product (dynamic rescaling: Kleppe, 2019), which takes the funnel out
of a hierarchy whether its groups have little data or much. The change of variables is exact, and only the
sampler's speed depends on how well it is tuned.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.graph.nodes import (
    MULTIPLY,
    Axis,
    Node,
    Operation,
    ancestry,
    constant,
    result_of,
    spread,
)
from xlbayes.modelling.graph.operations import log, sqrt, square
from xlbayes.modelling.graph.sums import added, side_by_side
from xlbayes.modelling.language.compounds import Truncation
from xlbayes.modelling.language.laws import Family, Law, Unknown
from xlbayes.modelling.language.model import Model

# Groups with a known prior are rescaled only if there are so many that their joint mode misleads.
_MANY_GROUPS = 20
# The graph of a Cholesky factor grows with the cube of this.
_MOST_TOGETHER = 5


class Block(NamedTuple):
    """An unknown's coordinates: their leaf in the graph, and their place in a point."""

    unknown: Unknown
    leaf: Node
    place: slice


class Rescaling:
    """For the unknowns of one kind of group, such as each school's intercept and slope.

    With y their positions times their `gains`, a group's likelihood is taken as
    exp(weight (pull' y - y' information y / 2)). A gain is the factor in a model that was written
    non-centred, the weight is the precision of the observations, and the pull moves in a straight line
    with the `coefficients` that the groups compete with.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        gains: Sequence[Node],
        weight: Node,
        coefficients: Sequence[Block],
        independent: bool,
    ) -> None:
        # Whether the groups are, given all the other unknowns.
        self.independent = independent
        self.unknowns, self._axis = [block.unknown for block in blocks], blocks[0].unknown.axis
        # A row for each group, and a column for each unknown.
        self.places = np.array([np.r_[block.place] for block in blocks]).T
        self._others = [other.place.start for other in coefficients]
        groups, count = self.places.shape
        self._information, self._pull = np.zeros((groups, count, count)), np.zeros((groups, count))
        self._slopes = np.zeros((count, len(coefficients), groups))
        self.leaves = [Node(self._axis) for _ in range(count * (count + 1))]
        self.arrays: list[Array] = []
        self._publish()
        information = [self.leaves[row * count : (row + 1) * count] for row in range(count)]
        pulls = self.leaves[-count:]
        if coefficients:
            joined = side_by_side([other.leaf for other in coefficients])
            pulls = [pull + self._shift(joined, row) for row, pull in enumerate(pulls)]
        centres, widths = zip(*(unknown.law.spreads()[0] for unknown in self.unknowns), strict=True)
        # The tuning needs the values of these.
        self.state = [weight, *gains, *centres, *widths]
        self.scales = [*widths, *gains]

        root: dict[tuple[int, int], Node] = {}
        standard: list[Node] = []
        for i in range(count):
            for j in range(i + 1):
                precision = weight * gains[i] * gains[j] * information[i][j]
                precision = precision - added([root[i, k] * root[j, k] for k in range(j)])
                root[i, j] = sqrt(precision + 1 / square(widths[i])) if i == j else precision / root[j, j]
            expected = [
                gains[j] * centres[j] * information[i][j] for j in range(count) if not centres[j].equals(0)
            ]
            force = weight * gains[i] * (pulls[i] - added(expected))
            standard.append((force - added([root[i, k] * standard[k] for k in range(i)])) / root[i, i])
        offsets: dict[int, Node] = {}
        for i in reversed(range(count)):
            later = added([root[k, i] * offsets[k] for k in offsets])
            offsets[i] = (standard[i] + blocks[i].leaf - later) / root[i, i]
        # For each unknown, its position and its share of the log Jacobian.
        self.positions = {
            unknown: (centres[i] + offsets[i], -log(root[i, i])) for i, unknown in enumerate(self.unknowns)
        }

    def copy(self, tuned: "Rescaling") -> None:
        self.arrays, self._slopes = tuned.arrays, tuned._slopes

    def retune(self, point: Array, state: Sequence[Array], gradient: Array, curvatures: Array) -> None:
        """Fit the likelihood to each group's gradient and curvature. `point` changes to keep its meaning."""
        forces, centres, widths = self._arrays_of(state)
        root = self._root(forces, widths, self._information)
        pull = self._pull + (point[self._others] @ self._slopes).T
        offsets = _solved(
            root.mT,
            _solved(root, forces[0] * (pull - _times(self._information, centres))) + point[self.places],
        )
        # In units of the prior's widths, whatever curvature it does not account for is the likelihood's.
        scaled = widths[..., None] * root
        observed = scaled @ (curvatures + curvatures.mT) @ scaled.mT / 2 - np.eye(root.shape[1])
        if not np.isfinite(observed).all():
            return
        values, axes = np.linalg.eigh(observed)
        axes = axes / (widths * forces[1])[..., None]
        information = (axes * abs(values)[:, None]) @ axes.mT
        new_root = self._root(forces, widths, information)
        coordinates = -_solved(new_root, _times(root, gradient[self.places]))
        force = _times(new_root, _times(new_root.mT, offsets) - coordinates)
        new_pull = force / forces[0] + _times(information, centres)
        if np.isfinite(new_pull).all():
            self._information, self._pull = information, self._pull + new_pull - pull
            point[self.places] = coordinates
            self._publish()

    def follow(self, point: Array, state: Sequence[Array], regression: Array) -> None:
        """Make the groups move with the coefficients as their posterior does: by that matrix of slopes."""
        forces, _, widths = self._arrays_of(state)
        root = self._root(forces, widths, self._information)
        change = (root @ regression[self.places][..., self._others] / forces[0][..., None]).transpose(1, 2, 0)
        if np.isfinite(change).all():
            self._slopes, self._pull = self._slopes + change, self._pull - (point[self._others] @ change).T
            self._publish()

    def _arrays_of(self, state: Sequence[Array]) -> tuple[tuple[Array, Array], Array, Array]:
        """The gains times the weight and times its root, the centres times the gains, and the widths."""
        columns = np.array([np.broadcast_to(np.ravel(part), len(self.places)) for part in state]).T
        weight, (gains, centres, widths) = columns[:, :1], np.split(columns[:, 1:], 3, axis=1)
        return (weight * gains, np.sqrt(weight) * gains), gains * centres, widths

    @staticmethod
    def _root(forces: tuple[Array, Array], widths: Array, information: Array) -> Array:
        """The Cholesky factor of each group's precision; NaN where that is out of a float's range."""
        factors = forces[1] * widths
        scaled = np.eye(widths.shape[1]) + factors[..., None] * information * factors[:, None]
        try:
            return np.linalg.cholesky(scaled) / widths[..., None]
        except np.linalg.LinAlgError:
            return np.full(scaled.shape, np.nan)

    def _publish(self) -> None:
        """The values of `leaves`."""
        tuning = np.hstack([self._information.reshape(len(self._pull), -1), self._pull])
        self.arrays = list(np.ascontiguousarray(tuning.T)[:, None])

    def _shift(self, coefficients: Node, row: int) -> Node:
        backwards = Operation(lambda adjoint: adjoint @ self._slopes[row].T)

        def pull_back(adjoint: Node, _: Node) -> list[Node]:
            return [result_of(backwards, [spread(adjoint, self._axis)], coefficients.axis)]

        forwards = Operation(lambda values: values @ self._slopes[row], None, pull_back)
        return result_of(forwards, [coefficients], self._axis)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _solved(matrices: Array, vectors: Array) -> Array:
    return np.linalg.solve(matrices, vectors[..., None])[..., 0]


def rescalings(model: Model, blocks: Sequence[Block]) -> list[Rescaling]:
    """For the unknowns whose spread is itself unknown, by their own law or by a factor."""
    observed = [node for seen in model.observations.values() for node in seen.law.parameters]
    parameters, factors = (
        [node for block in blocks for node in block.unknown.law.parameters],
        _gains(observed),
    )
    spreads = {block.unknown: own[0] for block in blocks if len(own := block.unknown.law.spreads()) == 1}
    factors = {
        unknown: factors[unknown] for unknown in spreads if unknown in factors and not any(unknown.law.ends)
    }
    chosen = {
        unknown
        for unknown in spreads
        if _spread_varies(unknown.law) or unknown in factors or unknown.size >= _MANY_GROUPS
    }

    def unless_rescaled(node: Node | None) -> Node | None:
        return node if node and chosen.isdisjoint(model.needed([node])) else None

    parents = set(model.needed(parameters))
    together: list[list[Block]] = []
    for block in (block for block in blocks if block.unknown in chosen):
        alike = (
            group
            for group in together
            if block.unknown.axis is group[0].unknown.axis is not None
            and len(group) < _MOST_TOGETHER
            and parents.isdisjoint([block.unknown, group[0].unknown])
        )
        if group := next(alike, None):
            group.append(block)
        else:
            together.append([block])
    coefficients = [
        block
        for block in blocks
        if not (block.unknown.axis or any(block.unknown.law.ends) or block.unknown in chosen)
    ]
    found = []
    for group in together:
        unknowns = [block.unknown for block in group]
        gains = [unless_rescaled(factors.get(own)) if spreads[own][1].constant else None for own in unknowns]
        sd = unless_rescaled(_noise(model, unknowns)) if parents.isdisjoint(unknowns) else None
        weight = 1 / square(sd) if sd else constant(1.0)
        independent = _independent(unknowns, [*observed, *parameters])
        found.append(
            Rescaling(group, [gain or constant(1.0) for gain in gains], weight, coefficients, independent)
        )
    return found


def _spread_varies(law: Law) -> bool:
    """A limit that moves makes no hierarchy."""
    return any(
        not width.constant for _, width in (law.base if isinstance(law, Truncation) else law).spreads()
    )


def _gains(roots: Sequence[Node]) -> dict[Node, Node]:
    """For each group that is multiplied by a positive single value, as in mu + tau*z[school], that value."""
    gains: dict[Node, Node] = {}
    # For each product, a factor that is a positive single value, and a group.
    products: dict[Node, tuple[Node | None, Node | None]] = {}
    for node in ancestry(roots):
        if node.axis and node.operation and (node.operation is MULTIPLY or node.operation.index is not None):
            first, last = (products.get(node.arguments[at], (None, None)) for at in (0, -1))
            products[node] = factor, group = first[0] or last[0], first[1] or last[1]
            if factor and group:
                gains.setdefault(group, factor)
        elif isinstance(node, Unknown) and node.axis:
            products[node] = None, node
        elif not (node.axis or node.constant) and node.bounds[0] >= 0:
            products[node] = node, None
    return gains


def _noise(model: Model, unknowns: Sequence[Unknown]) -> Node | None:
    """The SD of the one normal line that these bear on, if it is a single value."""
    laws = [
        seen.law
        for seen in model.observations.values()
        if not set(unknowns).isdisjoint(model.needed(seen.law.parameters))
    ]
    if len(laws) == 1 and isinstance(law := laws[0], Family) and law.kind.__name__ in ("Normal", "LogNormal"):
        return None if law.parameters[1].axis else law.parameters[1]
    return None


def _independent(unknowns: Sequence[Unknown], roots: Sequence[Node]) -> bool:
    """Whether no entry of any root reads two of the groups, as a match does its teams, or an average all."""
    reached, indexes = set[Node](unknowns), dict[Axis, Array]()
    for node in ancestry(roots):
        if node.operation and not reached.isdisjoint(node.arguments):
            reached.add(node)
            index = node.operation.index
            by_one_label = (
                node.axis
                and index is not None
                and np.array_equal(indexes.setdefault(node.axis, index), index)
            )
            if not (node.operation.slopes or by_one_label):
                return False
    return True
