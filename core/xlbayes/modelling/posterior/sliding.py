"""The unknowns that slide a feature along the data, and so may have a peak wherever the noise suits it."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.graph.nodes import SUBTRACT, Node, ancestry, substituted
from xlbayes.modelling.graph.operations import COMPARISONS, COS, SIN
from xlbayes.modelling.graph.sums import terms_of
from xlbayes.modelling.language.compounds import Blending
from xlbayes.modelling.posterior.target import ModelTarget

_MOST_SLIDING = 3


def sliding_places(target: ModelTarget, with_components: bool) -> Array:
    """Their coordinates. Each kind is taken whole or not at all, and none is if the jumps are too many."""
    jumps = [node for node in _formulas(target) if node.operation and node.operation.jumps]
    places: set[int] = set()
    for kind in [jumps, *_smoother_kinds(target), _components(target) if with_components else []]:
        more = places | places_behind(target, kind)
        if len(more) <= _MOST_SLIDING and more.isdisjoint(target.grouped):
            places = more
        elif kind is jumps:
            break
    return np.array(sorted(places), dtype=np.intp)


def frequencies(target: ModelTarget) -> list[tuple[Array, Node]]:
    """Each column within a sine or a cosine, with the unknown value that multiplies it."""
    terms = (term for angle in _angles(target) for term in terms_of(angle))
    return [
        (term.weights, term.factor) for term in terms if np.ndim(term.weights) and not term.factor.constant
    ]


def shifts(target: ModelTarget) -> list[tuple[Node, Node]]:
    """Each column with a single value that it is compared with or measured from, as in x - centre."""
    return [
        (column, shift)
        for node in _formulas(target)
        if node.operation in (SUBTRACT, *COMPARISONS.values())
        for column, shift in permutations(node.arguments)
        if column.constant and column.axis and not shift.axis
    ]


def _smoother_kinds(target: ModelTarget) -> Iterator[list[Node]]:
    """Periods or else phases, centres, kinks, and unknowns whose prior has several parts."""
    yield [factor for _, factor in frequencies(target)] or _angles(target)
    yield [shift for _, shift in shifts(target)]
    yield [node for node in _formulas(target) if node.operation and not node.operation.smooth]
    yield [block.unknown for block in target.blocks if isinstance(block.unknown.law, Blending)]


def _components(target: ModelTarget) -> list[Node]:
    """Roughly where each part of an observed mixture lies."""
    mixtures = (seen.law for seen in target.model.observations.values() if isinstance(seen.law, Blending))
    return [centre for law in mixtures for centre, _ in law.spreads()]


def places_behind(target: ModelTarget, nodes: list[Node]) -> set[int]:
    """The coordinates that move these nodes, which include those of an unknown's limits."""
    behind = set(ancestry(substituted(nodes, target.done)))
    return {at for _, leaf, place in target.blocks if leaf in behind for at in range(target.size)[place]}


def _angles(target: ModelTarget) -> list[Node]:
    return [node.arguments[0] for node in _formulas(target) if node.operation in (SIN, COS)]


def _formulas(target: ModelTarget) -> list[Node]:
    return ancestry(node for seen in target.model.observations.values() for node in seen.law.parameters)
