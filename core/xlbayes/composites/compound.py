"""Distributions that average a simple one over an uncertain parameter."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from xlbayes.arrays import (
    Array,
    Numbers,
    Shape,
    choose,
    every,
    floats,
    patch,
    quiet,
)
from xlbayes.composites.points import Points
from xlbayes.distribution import INFINITY, ZERO, Distribution, Pair, modes
from xlbayes.distribution.measure import spread_on
from xlbayes.distribution.numbered import Numbered
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.likelihood import nuisance_data
from xlbayes.model import model_named
from xlbayes.numerics.interpolation import Interpolant
from xlbayes.numerics.memo import CountMemo, PlaceMemo
from xlbayes.numerics.point import Axis, Point
from xlbayes.numerics.quadrature import log_floored, unfloored

MOST_NESTING = 2
# A parameter is kept inside these bounds, so that the squares of it and of its reciprocal are finite.
_FARTHEST = 1e150
# So many places at once mean an outer integral or sum, which will ask again.
_MANY_PLACES = 10


class Compound(Numbered, abstract=True):
    """The density p(x) = E[p(x | parameter)], with one integral for each value."""

    is_family = False
    parameter: Distribution
    parameter_axis: Axis

    def _conditional(self, point: Point) -> Distribution:
        """The distribution if the parameter were known."""
        raise NotImplementedError

    def _turning_points(self, point: Point) -> list[Point]:
        """Values of the parameter around which the conditional's tail at `point` changes."""
        return []

    def _settle_kind(self) -> None:
        self.nesting = self.parameter.nesting + 1
        if self.nesting > MOST_NESTING:
            raise OutOfRange(f"Predictives may be nested at most {MOST_NESTING} deep; use a simpler prior.")
        self._interpolants: dict[str, Interpolant] = {}
        self._number_rows()
        self._memo, self._places = CountMemo(self._row.size), PlaceMemo()
        example = self._given(Point(floats(0.5)))
        self.counts = example.counts
        self.axis = Axis.LINEAR if self.counts else example.axis

    def _given(self, point: Point) -> Distribution:
        least = -_FARTHEST if self.parameter_axis is Axis.LINEAR else 1 / _FARTHEST
        return self._conditional(Point(np.clip(point.x, least, _FARTHEST), complement=point.complement))

    def _log_average_at(self, what: str, log_term: Callable[..., Array], point: Point) -> Array:
        """An outer sum asks for the same few counts many times over, and an outer integral for close ones."""
        # One row that was picked from many still shares what they keep.
        has_rows = self._memo.rows > 1 or self.shape

        def computed(rows: Compound, at: Point) -> Array:
            if has_rows:
                return rows._log_average(log_term, at)
            return self._places.read(what, self.axis.position(at), partial(self._log_average, log_term), at)

        def directly(rows: Compound, at: Point) -> Array:
            if not self.counts:
                return computed(rows, at)
            return self._memo.read(what, rows._row, at.x, lambda some, k: computed(some, Point(k)), rows)

        if has_rows or (what not in self._interpolants and np.size(point.x) < _MANY_PLACES):
            return directly(self, point)
        if what not in self._interpolants:
            self._interpolants[what] = Interpolant(
                lambda at: self._log_average(log_term, self.axis.point(at)), *self.spread(), self.counts
            )
        logs = self._interpolants[what](self.axis.position(point))
        return patch(logs, np.isnan(logs), directly, self, point)

    def _log_average(self, log_term: Callable[..., Array], *context: Point) -> Array:
        return self.parameter.log_expectation(
            lambda point, rows, *rest: log_term(rows._given(point), *rest),
            self,
            *context,
            landmarks=lambda rows, *rest: rows._turning_points(*rest) if rest else [Point(ZERO)],
            axis=self.parameter_axis,
        )

    def _at_quantiles(self) -> list[Distribution]:
        centre, width = self.parameter.spread()
        points = (self.parameter.axis.point(centre + step * width) for step in (-1, 0, 1))
        return [self._given(self.parameter.clamped(point)) for point in points]

    def spread(self) -> Pair:
        (left, _), (centre, width), (right, _) = (given.spread() for given in self._at_quantiles())
        return centre, np.hypot(width, np.minimum(abs(right - centre), abs(centre - left)))

    def support(self) -> Pair:
        ends = [self._conditional(Point(end)).support() for end in self.parameter.support()]
        return np.fmin(ends[0][0], ends[1][0]), np.fmax(ends[0][1], ends[1][1])

    def single_peak(self) -> Array | bool:
        return False

    def locate(self, p: Array, upper: bool) -> Point:
        point = super().locate(p, upper)
        too_far = (abs(np.log(abs(point.x))) > np.log(_FARTHEST) - 25) & (p > 0) & (p < 1)
        return Point(floats(np.nan)).where(too_far & ((self.axis is Axis.LOG) | (point.x > 1)), point)

    def _log_density(self, point: Point) -> Array:
        return self._log_average_at("density", lambda given, at: given.log_density(at), point)

    def _tail(self, point: Point, upper: bool) -> Array:
        def log_tail(given: Distribution, at: Point) -> Array:
            return log_floored(given.tail(at, upper))

        return unfloored(self._log_average_at("above" if upper else "below", log_tail, point))

    def _mean(self) -> Array:
        mean = self.parameter.expectation(
            lambda point, rows: rows._given(point)._mean(), self, axis=self.parameter_axis
        )
        return self._unless_barely_finite(mean, 1)

    def _variance(self) -> Array:
        def log_square(given: Distribution, mean: Point) -> Array:
            return np.log(given._variance() + (given._mean() - mean.x) ** 2)

        return self._unless_barely_finite(np.exp(self._log_average(log_square, Point(self._mean()))), 2)

    def _unless_barely_finite(self, moment: Array, order: int) -> Array:
        """A moment that barely exists comes from parameters beyond `_FARTHEST`."""
        return choose(np.minimum(*self.tail_orders()) < order + 0.08, np.nan, moment)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return self._given(Point(floats(self.parameter._draw(rng, shape))))._draw(rng, shape)


class Predictive(Compound):
    """The next observation, p(y) = E[p(y | parameter)], where no family describes it.

    Next year's failures under a LogNormal rate are one. `xlbayes.predictive` builds it where it must.
    """

    optional = ("size", "extra")
    kept_as = {"distribution": "parameter", "model": "model_name"}

    @quiet
    def __init__(
        self, distribution: Distribution, model: str, size: Numbers = 1, extra: Numbers = np.nan
    ) -> None:
        self.model = model_named(model)
        self.model_name = self.model.names[0]
        if distribution.joint or (not isinstance(distribution, Points) and len(distribution.parts()) > 1):
            raise OutOfRange(
                "Predict from {d} with POSTERIOR_PREDICTIVE, which chooses the right form.", d=distribution
            )
        self.size, self.extra = self.model.checked_future(size, extra)
        self.model.data_type.require_within(distribution)
        distribution.require_proper()
        self.parameter, self.parameter_axis = distribution, self.model.data_type.axis
        self._settle_kind()

    def terms(self) -> dict[str, Any]:
        return super().terms() | {"size": choose(self.size == 1, np.nan, self.size)}

    def single_peak(self) -> Array | bool:
        # Poisson and binomial kernels are totally positive, so they add no peak to their parameter's density.
        inherits = self.model_name in ("poisson", "binomial") and not self.parameter.counts
        return inherits and self.parameter.single_peak()

    def _mode(self) -> Array:
        return modes.by_slope(self) if every(self.single_peak()) else modes.search(self)

    def _conditional(self, point: Point) -> Distribution:
        return self.model.observation(point, self.size, self.extra, nuisance_data(self.parameter))

    def _turning_points(self, point: Point) -> list[Point]:
        return self.model.turning_points(point, self.size, self.extra, nuisance_data(self.parameter))

    def _log_density(self, point: Point) -> Array:
        if self.parameter_axis is not Axis.LINEAR or self.axis is not Axis.LINEAR:
            return super()._log_density(point)
        # Far out in a heavy tail, noise added to the parameter changes nothing, and floats cannot resolve it.
        centre, width = spread_on(Axis.LINEAR, self.parameter)
        place, noise = self._given(point).spread()
        far = (place == point.x) & (abs(point.x - centre) > 1e6 * (width + noise))
        far &= np.minimum(*self.parameter.tail_orders()) < np.inf
        outer = patch(np.nan, far, type(self.parameter).log_density, self.parameter, point)
        return patch(outer, ~far, Compound._log_density, self, point)

    def tail_orders(self) -> Pair:
        return self.model.tail_orders(self.parameter, self.extra)

    def zero_order(self) -> Array:
        return self.model.zero_order(self.parameter, self._at_quantiles()[1])


class Spread(Compound):
    """The SD or the variance that was integrated out of the posterior of a normal's mean.

    Its density is E[p(sd | mean, data)] over that posterior. It says how much the measurements scatter.
    """

    parameter_axis = Axis.LINEAR
    kept_as = {"posterior": "parameter"}

    @quiet
    def __init__(self, posterior: Distribution, measure: str) -> None:
        if nuisance_data(posterior) is None or measure not in ("sd", "variance"):
            raise Unreadable("A Spread is written by POSTERIOR_MARGINAL, from a posterior with normal data.")
        self.parameter, self.measure = posterior, measure
        self._settle_kind()

    def _conditional(self, point: Point) -> Distribution:
        earlier = nuisance_data(self.parameter)
        assert earlier is not None
        return earlier.nuisance(point, self.measure)

    def support(self) -> Pair:
        return ZERO, INFINITY

    def tail_orders(self) -> Pair:
        # The SD is large when the data's own scatter is, or when the mean lies far from the data.
        per_sd = 1 if self.measure == "sd" else 0.5
        own = self._at_quantiles()[1].tail_orders()[1]
        return INFINITY, np.minimum(own, per_sd * np.minimum(*self.parameter.tail_orders()))

    def zero_order(self) -> Array:
        return INFINITY
