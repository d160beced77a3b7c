"""The figures of very many groups, from polynomials through those of a few hundred.

A group's figures are smooth in its two statistics. They are measured from its posterior under one typical
population, in that posterior's SDs, which leaves little for a polynomial to follow.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from xlbayes.arrays import Array
from xlbayes.hierarchical.grid import Grid
from xlbayes.hierarchical.population import Population
from xlbayes.numerics.point import Point

_NODES = chebyshev.chebpts1(10)  # on each axis
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
_FEWEST_GROUPS = 3 * len(_NODES) ** 2
_ERROR = 5e-4  # in SDs, of the last terms of a series
_GROUPS_AT_ONCE = 2048


class Surface:
    """`exact` gives rows of means and of SDs, and then of quantiles as positions on the population's axis."""

    def __init__(self, population: Population, grid: Grid, exact: Callable[[Array, Array], Array]) -> None:
        self._population, self._exact = population, exact
        self._typical = (grid.weight * grid.location).sum(), np.sqrt((grid.weight * grid.spread**2).sum())

    def figures(self, outcomes: Array, sizes: Array) -> Array:
        """A box of groups that one series cannot follow is halved, until few enough are left to compute."""
        places = np.array(self._population.coordinates(*self._typical, outcomes, sizes))
        standard, is_left = np.zeros((5, len(sizes))), np.ones(len(sizes), dtype=bool)
        boxes = [np.arange(len(sizes))]
        while boxes:
            if len(rows := boxes.pop()) < _FEWEST_GROUPS:
                continue
            own = places.take(rows, axis=1)
            low, high = own.min(axis=1, keepdims=True), own.max(axis=1, keepdims=True)
            middle, reach = (low + high) / 2, (high - low) / 2
            series = self._series(middle + reach * _NODES)
            errors = [abs(last).sum(axis=1).max() for last in (series[:, -1], series[:, :, -1])]
            if np.max(errors) < _ERROR:
                standard[:, rows] = _evaluated(series, np.nan_to_num((own - middle) / reach))
                is_left[rows] = False
            elif np.isfinite(errors).all():
                is_low = (own <= middle)[np.argmax(errors)]
                boxes += [] if is_low.all() else [rows[is_low], rows[~is_low]]
        centres, units = self._frame(outcomes, sizes)
        figures: Array = centres + units * standard
        if is_left.any():
            figures[:, is_left] = self._exact(outcomes[is_left], sizes[is_left])
        return figures

    def _series(self, axes: Array) -> Array:
        nodes = (each.ravel() for each in np.meshgrid(*axes, indexing="ij"))
        groups = self._population.groups_at(*self._typical, *nodes)
        centres, units = self._frame(*groups)
        standard = ((self._exact(*groups) - centres) / units).reshape(5, len(_NODES), len(_NODES))
        series: Array = _TO_SERIES @ standard @ _TO_SERIES.T
        return series

    def _frame(self, outcomes: Array, sizes: Array) -> tuple[Array, Array]:
        mean, variance = self._population.moments(*self._typical, outcomes, sizes)
        axis, point, sd = self._population.axis, Point(mean), np.sqrt(variance)
        position, unit = axis.position(point), sd / np.exp(axis.log_stretch(point))
        return np.array([mean, sd, *[position] * 3]), np.array([sd, sd, *[unit] * 3])


def _evaluated(series: Array, places: Array) -> Array:
    values, count = np.empty((5, places.shape[1])), len(_NODES)
    for start in range(0, places.shape[1], _GROUPS_AT_ONCE):
        rows = slice(start, start + _GROUPS_AT_ONCE)
        first, second = (chebyshev.chebvander(each, count - 1).T for each in places[:, rows])
        values[:, rows] = np.einsum("fin,in->fn", series @ second, first)
    return values
