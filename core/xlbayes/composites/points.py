"""A mixture of plain numbers, kept as two arrays so that a grid of thousands costs little more than one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from xlbayes.arrays import Array, Item, Shape, choose, floats, row_numbers, take
from xlbayes.composites.blend import Blend
from xlbayes.distribution import Distribution, Pair
from xlbayes.distribution.hooks import Origin
from xlbayes.distribution.measure import Measure, no_landmarks
from xlbayes.distribution.modes import heaviest_along
from xlbayes.distribution.quantiles import TIE
from xlbayes.families import PointMass
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.rows import count_up_to
from xlbayes.value import NUMBER_FORMAT, Layout


@dataclass(frozen=True)
class _Grids:
    """A row for each mixture and a column for each point, shared by every selection of rows."""

    values: Array
    weights: Array

    @cached_property
    def ordered(self) -> tuple[Array, Array, Array]:
        """The values in order, and the weight below and above each gap between and around them."""
        order = self.values.argsort(axis=1)
        values, weights = (np.take_along_axis(part, order, axis=1) for part in (self.values, self.weights))
        below, above = np.zeros((2, len(values), values.shape[1] + 1))
        below[:, 1:], above[:, :-1] = weights.cumsum(axis=1), weights[:, ::-1].cumsum(axis=1)[:, ::-1]
        return values, np.minimum(below, 1), np.minimum(above, 1)


class Points(Blend, abstract=True):
    """P(X = x_i) = w_i: a table of hypotheses, or a posterior on a grid. It is written as a `Mixture`."""

    def __init__(self, values: Array, weights: Array) -> None:
        """Both have the points along their last axis, and the weights sum to 1."""
        values, weights = np.broadcast_arrays(values, weights)
        *shape, count = values.shape
        self._grids = _Grids(values.reshape(-1, count), weights.reshape(-1, count))
        self._row = row_numbers(tuple(shape))

    @property
    def values(self) -> Array:
        return self._grids.values[self._row]

    @property
    def weights(self) -> Array:
        return self._grids.weights[self._row]

    def each(self) -> PointMass:
        """All the points, along a new last axis."""
        return PointMass.unchecked(value=self.values)

    def layout(self, nested: bool = False) -> Layout:
        atoms = self.atoms()
        template = ", ".join([f"{NUMBER_FORMAT}*{NUMBER_FORMAT}"] * len(atoms))
        return Layout(f"Mixture({template})", [number for atom in atoms for number in atom])

    def atoms(self) -> list[Pair]:
        return list(zip(np.moveaxis(self.weights, -1, 0), np.moveaxis(self.values, -1, 0), strict=True))

    def parts(self) -> list[tuple[Array, Distribution]]:
        return [(weight, PointMass.unchecked(value=value)) for weight, value in self.atoms()]

    def origins(self) -> list[Origin]:
        return []

    def weighted_sum(self, terms: Array) -> Array:
        return floats(np.where(self.weights > 0, self.weights * terms, 0.0).sum(axis=-1))

    def _least(self, term: Callable[[Distribution], Array]) -> Array:
        return floats(np.where(self.weights > 0, term(self.each()), np.inf).min(axis=-1))

    def spread(self) -> Pair:
        sd = np.sqrt(self._variance())
        return self._mean(), choose(sd > 0, sd, 1.0)

    def landmarks(self) -> list[Point]:
        # The parameters' own last axis has length 1 here.
        return [Point(self.values.reshape(*self.shape[:-1], -1))]

    def log_density(self, point: Point) -> Array:
        return np.log(self.weighted_sum(np.exp(self.each().log_density(_beside(point)))))

    def tail(self, point: Point, upper: bool, tie_up: bool = False) -> Array:
        values, below, above = self._grids.ordered
        # A point ties with what is within rounding of it, as a single one does.
        cut = point.x * (1 + np.sign(point.x) * (-1e-15 if tie_up else 1e-15))
        count = count_up_to(values, self._row, np.nextafter(cut, -np.inf) if tie_up else cut)
        return choose(np.isnan(cut), np.nan, (above if upper else below)[self._row, count])

    tail_beside = Measure.tail_beside

    def between(self, low: Point, high: Point) -> Array:
        each = self.each()
        inside = each.tail(_beside(low), True, tie_up=True) * each.tail(_beside(high), False)
        return np.minimum(self.weighted_sum(inside), 1)

    def locate(self, p: Array, upper: bool) -> Point:
        values, below, above = take(self._grids.ordered, self._row)
        # Each row uses its smaller tail, which is the one known to full relative accuracy.
        from_above, tail = _beside((floats(p > 0.5) != upper, np.minimum(p, 1 - p)))
        reached = choose(from_above, above[..., 1:] <= tail * (1 + TIE), below[..., 1:] >= tail * (1 - TIE))
        return Point(floats(np.where((reached > 0) & (below[..., 1:] > 0), values, np.inf).min(axis=-1)))

    def log_expectation(
        self,
        log_f: Callable[..., Array] | None,
        *context: object,
        landmarks: Callable[..., Sequence[Point]] = no_landmarks,
        axis: Axis = Axis.LINEAR,
        within: Sequence[Point] | None = None,
    ) -> Array:
        terms = self.each().log_expectation(log_f, *_beside(context), within=_beside(tuple(within or ())))
        return floats(
            special.logsumexp(np.where(self.weights > 0, np.log(self.weights) + terms, -np.inf), -1)
        )

    def _mean(self) -> Array:
        return self.weighted_sum(self.values) / self.weights.sum(axis=-1)

    def _variance(self) -> Array:
        return self.weighted_sum((self.values - _beside(self._mean())) ** 2)

    def _mode(self) -> Array:
        return heaviest_along(self.weights, self.values)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        chances, rows = rng.random(shape), np.broadcast_to(self._row, shape)
        draws = np.empty(shape)
        for row in np.unique(self._row):
            bounds = self._grids.weights[row].cumsum()
            places = bounds.searchsorted(chances[rows == row] * bounds[-1], side="right")
            draws[rows == row] = self._grids.values[row, places]
        return draws


def _beside(item: Item) -> Item:
    """`item` with a last axis, to meet that of the points."""
    return take(item, (..., None))
