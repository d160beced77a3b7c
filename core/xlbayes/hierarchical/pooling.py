"""Each group's posterior: a mixture of conjugate posteriors, one for each node of the grid.

Means and SDs use every node. An interval takes a search, so a row of the grid whose mixture is as good
as one conjugate distribution is first replaced by the one with the same mean and variance. Many groups settle
the population so well that a coarser grid, or even one component, will often do.
"""

import numpy as np
from scipy import special

from xlbayes.arrays import Array, quiet, take
from xlbayes.distribution import Pair
from xlbayes.hierarchical.grid import Grid, hyperparameter_grid
from xlbayes.hierarchical.population import Population
from xlbayes.hierarchical.surface import Surface
from xlbayes.numerics.point import Axis
from xlbayes.numerics.roots import solve
from xlbayes.numerics.stirling import LOG_ROOT_TWO_PI
from xlbayes.summary import Summary

# What replacing one row may add to the error of an interval's tail, as a share of that tail.
MERGING_ERROR = 2e-5
# A component that holds under this share of a tail is left out of the search for it.
NEGLIGIBLE = 1e-7
# From this many groups a coarser mixture is tried, on a few of them, and kept if it is within so many SDs.
_MANY_GROUPS, _TRIED_GROUPS, _COARSE_ERROR = 300, 8, 1e-3
_VALUES_AT_ONCE = 2**16


@quiet
def pool(population: Population, level: float) -> Summary:
    """A summary for each group in order, and last for a new group."""
    outcomes, sizes = population.outcomes, population.sizes
    grid, tail = hyperparameter_grid(population), (1 - level) / 2
    full = mixture = ConjugateMixture(population, grid, tail)
    if len(sizes) > _MANY_GROUPS:
        mixture = _coarsest(full, grid)
    figures = Surface(population, grid, mixture.figures).figures(outcomes, sizes)
    if mixture is not full:  # a new group depends on the population most, and was not among those tried
        figures[:, -1:] = full.figures(outcomes[-1:], sizes[-1:])
    figures[2:] = population.axis.point(figures[2:]).x
    if population.axis is Axis.LINEAR:  # a new group's tails are as heavy as the spread's
        figures[:2][np.outer(population.spread_order() <= np.array([1, 2]), sizes == 0)] = np.nan
    return Summary(*figures[:, np.append(population.places, -1)])


class ConjugateMixture:
    """The grid's nodes, gathered into runs that each make one component.

    `tail` is the least one read, and a search for a quantile ends one step after it is `tolerance` SDs away.
    """

    def __init__(
        self, population: Population, grid: Grid, tail: float, tolerance: float = 1e-5, as_one: bool = False
    ) -> None:
        self.population, self.tail, self._tolerance = population, tail, tolerance
        # The more groups, the dearer each component, and the less any one group depends on the location.
        allowed = tail * MERGING_ERROR * np.clip(len(population.sizes) / 100, 1, 20)
        kept, self._starts = grid.weight > 1e-200, np.array([0])
        if not as_one:
            merged = _mergeable_rows(population, grid, allowed)
            self._starts = np.flatnonzero((~merged[:, None] | (kept.cumsum(axis=1) == 1))[kept])
        self._location, self._spread, self._node_weights = (
            part[kept] for part in np.broadcast_arrays(grid.location, grid.spread, grid.weight)
        )
        self.weights = np.add.reduceat(self._node_weights, self._starts)

    def components(self, outcomes: Array, sizes: Array) -> Pair:
        """The mean and the variance of each component, in a row for each group."""
        nodes = self.population.moments(self._location, self._spread, outcomes[:, None], sizes[:, None])
        return _combined(nodes, self._node_weights, self._starts)

    def moments(self, components: Pair) -> Pair:
        """The mean and the variance of each group."""
        return _whole(components, self.weights)

    def figures(self, outcomes: Array, sizes: Array) -> Array:
        """Rows of means and of SDs, then the interval's ends and the median as positions on the axis."""
        figures, count = np.empty((5, len(sizes))), len(sizes)
        blocks = min(count, 1 + count * len(self._node_weights) // _VALUES_AT_ONCE)
        for rows in np.array_split(np.arange(count), blocks):
            moments = self.components(outcomes[rows], sizes[rows])
            mean, variance = self.moments(moments)
            places = ((self.tail, False), (self.tail, True), (0.5, False))
            figures[:, rows] = mean, np.sqrt(variance), *(self.quantile(moments, *place) for place in places)
        return figures

    def log_density(self, moments: Pair, position: Array) -> Array:
        """Along the axis, for the components of one group."""
        axis = self.population.axis
        point = axis.point(position[:, None])
        terms = self.population.member(*moments).log_kernel(point) + axis.log_stretch(point)
        return np.logaddexp.reduce(np.fmax(terms + np.log(self.weights), -np.inf), axis=1)

    def quantile(self, moments: Pair, p: float, upper: bool) -> Array:
        """For each group, as a position on the axis."""
        felt = self.weights > NEGLIGIBLE * self.tail
        moments, weights = (moments[0][:, felt], moments[1][:, felt]), self.weights[felt]
        members, weights = self.population.member(*moments), weights / weights.sum()
        axis, sign, score = self.population.axis, -1 if upper else 1, special.ndtri(p)

        def excess(position: Array, rows: Array) -> Array:
            tails = take(members, rows)._tail(axis.point(position[:, None]), upper)
            return np.asarray(sign * (special.ndtri(np.minimum(tails @ weights, 1)) - score))

        # The components' own quantiles are dear, so start from those of one distribution like the whole.
        whole = self.population.member(*_whole(moments, weights))
        point = whole.locate(np.float64(p), upper)
        start = axis.position(point)
        if len(weights) == 1:
            return start
        scale = np.exp(-(score**2) / 2 - LOG_ROOT_TWO_PI - whole.log_kernel(point) - axis.log_stretch(point))
        return solve(excess, start, scale, -np.inf, np.inf, np.arange(len(start)), tolerance=self._tolerance)


def _coarsest(full: ConjugateMixture, grid: Grid) -> ConjugateMixture:
    """The cheapest mixture that agrees with the full one, on groups of all sizes and with all results."""
    population, thin = full.population, grid.thinned()
    seen = np.flatnonzero(population.sizes)
    outcomes, sizes = population.outcomes[seen], population.sizes[seen]
    # What the least and the most spread would make of a group shows how much it depends on that.
    pooled, apart = population.moments(thin.location.mean(), thin.spread[[0, -1]], outcomes, sizes)[0]
    ranks = np.linspace(0, len(sizes) - 1, _TRIED_GROUPS).astype(int)
    tried = np.unique([np.argsort(key)[ranks] for key in (sizes, apart, apart - pooled)])
    exact = full.figures(outcomes[tried], sizes[tried])
    sds = np.repeat([exact[1], (exact[3] - exact[2]) / (-2 * special.ndtri(full.tail))], [2, 3], axis=0)
    for as_one in (True, False):
        coarse = ConjugateMixture(population, thin, full.tail, _COARSE_ERROR, as_one)
        if (abs(coarse.figures(outcomes[tried], sizes[tried]) - exact) < _COARSE_ERROR * sds).all():
            return coarse
    return ConjugateMixture(population, grid, full.tail, _COARSE_ERROR)


def _combined(moments: Pair, weight: Array, starts: Array) -> Pair:
    """The mean and variance of each run of mixture components along the last axis."""
    means, variances = moments
    lengths = np.diff(starts, append=len(weight))
    share = weight / np.add.reduceat(weight, starts).repeat(lengths)
    mean = np.add.reduceat(share * means, starts, axis=-1)
    offsets = means - mean.repeat(lengths, axis=-1)
    return mean, np.add.reduceat(share * (variances + offsets**2), starts, axis=-1)


def _whole(moments: Pair, weights: Array) -> Pair:
    """The mean and the variance of each group's mixture."""
    mean, variance = _combined(moments, weights, np.array([0]))
    return mean[:, 0], variance[:, 0]


def _mergeable_rows(population: Population, grid: Grid, allowed: float) -> Array:
    """Judged on the new group, which depends on the location most."""
    rows, columns = grid.weight.shape
    nothing = np.zeros(1)
    means, variances = np.broadcast_arrays(*population.moments(grid.location, grid.spread, nothing, nothing))
    starts = np.arange(rows) * columns
    whole = population.member(*_combined((means.ravel(), variances.ravel()), grid.weight.ravel(), starts))
    p = np.array([[0.02], [0.5], [0.98]])
    points = whole.locate(p, False).mapped(lambda part: part[..., None])
    tails = population.member(means, variances)._tail(points, False)
    error = abs(((tails - p[..., None]) * grid.weight).sum(axis=-1)).max(axis=0)
    # With next to no spread the nodes are separate spikes, and the one smooth curve is the truer.
    # Normal curves 0.8 steps wide add up with a ripple of 2 exp(-2 pi^2 0.8^2), which is under 1e-5.
    middle = columns // 2
    spiky = np.sqrt(variances[:, middle]) < 0.8 * (means[:, middle + 1] - means[:, middle])
    mergeable: Array = spiky | (error < allowed)
    return mergeable
