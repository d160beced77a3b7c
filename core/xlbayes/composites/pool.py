"""The like parts of a mixture as one operand, so that a difference needs one integral and not one a pair."""

import math
from functools import cached_property

import numpy as np

from xlbayes.arrays import Array, choose, flatten, take
from xlbayes.composites.blend import Blend, Parts
from xlbayes.distribution import Distribution
from xlbayes.distribution.measure import Measure
from xlbayes.distribution.numbered import Numbered
from xlbayes.numerics.landmarks import distinct, merged, sorted_edges
from xlbayes.numerics.point import Point


class _Marks:
    """Shared by every selection of rows from one pool."""

    def __init__(self, source: "Pool") -> None:
        self.source = source

    @cached_property
    def positions(self) -> Array:
        shape = self.source.shape
        column, endless = (
            take(flatten(self.source, shape), (..., None)),
            np.full((math.prod(shape), 1), np.inf),
        )
        marks = merged(Blend.landmarks(column), column.axis, len(endless))
        return distinct(sorted_edges(marks, -endless, endless))


class Pool(Blend, Numbered, abstract=True):
    """Continuous parts on one axis, which can therefore be integrated together."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._number_rows()
        self._marks = _Marks(self)

    def landmarks(self) -> list[Point]:
        return [self.axis.point(self._marks.positions[self._row].reshape(*self.shape[:-1], -1))]

    log_expectation = Measure.log_expectation

    def reciprocal_moments(self, order: int) -> Array:
        mean = self._sum(lambda part: part.reciprocal_moments(1))
        if order == 1:
            return mean
        return self._sum(lambda part: part.reciprocal_moments(2) + (part.reciprocal_moments(1) - mean) ** 2)


def pooled(parts: Parts) -> Parts:
    """The same mixture in as few parts as can each be integrated at once."""
    kinds: dict[object, Parts] = {}
    for number, (weight, part) in enumerate(parts):
        kind = number if part.counts or part.atoms() else (part.axis, part.nesting)
        kinds.setdefault(kind, []).append((weight, part))
    return [_joined(alike) if len(alike) > 1 else alike[0] for alike in kinds.values()]


def _joined(parts: Parts) -> tuple[Array, Distribution]:
    total = sum(weight for weight, _ in parts)
    return total, Pool([(choose(total > 0, weight / total, 1 / len(parts)), part) for weight, part in parts])
