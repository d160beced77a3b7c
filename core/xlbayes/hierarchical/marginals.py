"""The density of one quantity of a pooled fit, as a curve along its axis."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.hierarchical.grid import DEPTH, Grid, log_location_density, log_spread_likelihood
from xlbayes.hierarchical.log_curve import LogCurve, probable_range
from xlbayes.hierarchical.pooling import ConjugateMixture
from xlbayes.hierarchical.population import Population
from xlbayes.numerics.point import Axis, Point

# A curve stops short of the grid's depth, where rows that were left out begin to be missed.
_CURVE_DEPTH = DEPTH - 4
# The hyperparameters' densities cost a pass over the data at each node, and a group's does not.
_DEAR_PIECES, _CHEAP_PIECES = 12, 24
# Past this, rounding in the log of a share or a rate would show in its density.
_FARTHEST_LOG = 1e7
# The mixture is made accurate enough for the ends of a 99.9% interval.
_TAIL = 5e-4


class Marginal:
    """The subclasses give a log density up to a constant, and points that cut it into smooth pieces."""

    def __init__(self, population: Population, grid: Grid) -> None:
        self.population, self.grid = population, grid

    @cached_property
    def curve(self) -> LogCurve:
        raise NotImplementedError

    def log_kernel(self, point: Point) -> Array:
        axis = self.population.axis
        position = np.minimum(np.maximum(axis.position(point), -1e300), 1e300)
        return self.curve(position) - axis.log_stretch(axis.point(position))

    def edges(self) -> Array:
        """As positions on the quantity's axis."""
        return self.curve.edges

    def _curve_of(
        self, log_density: Callable[[Array], Array], centre: float, scale: float, pieces: int
    ) -> LogCurve:
        if self.population.axis is Axis.LINEAR:
            ends = probable_range(log_density, centre, scale, _CURVE_DEPTH)
            return LogCurve(log_density, centre, scale, ends, pieces, power_tails=True)
        # On a log axis a density has shoulders about 1 wide, however long its tail.
        scale = min(scale, 1.0)
        ends = np.clip(
            probable_range(log_density, centre, scale, _CURVE_DEPTH), -_FARTHEST_LOG, _FARTHEST_LOG
        )
        return LogCurve(log_density, centre, scale, ends, pieces)


class GroupMarginal(Marginal):
    """A group's own parameter; with an outcome and a size of 0, a new group's."""

    def __init__(self, population: Population, grid: Grid, outcome: float, size: float) -> None:
        super().__init__(population, grid)
        self._data = np.array([outcome]), np.array([size])

    @cached_property
    def _mixture(self) -> ConjugateMixture:
        return ConjugateMixture(self.population, self.grid, _TAIL)

    def moments(self) -> Array:
        """The mean and the variance. Far tails can hold much of them, so they are not read off the curve."""
        return np.ravel(self._mixture.moments(self._mixture.components(*self._data)))

    @cached_property
    def curve(self) -> LogCurve:
        mixture, moments = self._mixture, self._mixture.components(*self._data)
        low, centre, high = (mixture.quantile(moments, p, False)[0] for p in special.ndtr([-1, 0, 1]))
        return self._curve_of(partial(mixture.log_density, moments), centre, (high - low) / 2, _CHEAP_PIECES)


class MeanMarginal(Marginal):
    """The mean of the population."""

    @cached_property
    def curve(self) -> LogCurve:
        grid = self.grid
        row = grid.weight.sum(axis=1).argmax()
        centre = np.average(grid.location[row], weights=grid.weight[row])
        log_density = partial(log_location_density, self.population, grid)
        return self._curve_of(log_density, centre, grid.scale[row], _DEAR_PIECES)


class SpreadMarginal(Marginal):
    """The likelihood of the spread, along asinh(spread / finest). Its prior is multiplied in later."""

    @cached_property
    def curve(self) -> LogCurve:
        population, finest = self.population, self.population.spread_range[0]
        rows, shares = np.arcsinh(self.grid.spread[:, 0] / finest), self.grid.weight.sum(axis=1)
        # The first row lies half a step from 0, or else past all the probability.
        ends = np.array([max(2 * rows[0] - rows[1], 0), max(rows[-1], rows[0] + 1e-3)])

        def log_likelihood(position: Array) -> Array:
            return log_spread_likelihood(population, population.computable(finest * np.sinh(position)))

        return LogCurve(log_likelihood, rows[shares.argmax()], 2.0, ends, _DEAR_PIECES)

    def log_kernel(self, point: Point) -> Array:
        # asinh from the log, which outlasts a float's range.
        log = np.minimum(point.log, 1e300) - np.log(self.population.spread_range[0])
        return self.curve(np.logaddexp(log, np.logaddexp(0, 2 * log) / 2))

    def edges(self) -> Array:
        return np.log(self.population.spread_range[0] * np.sinh(np.maximum(self.curve.edges, 0)))
