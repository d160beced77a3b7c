"""A quadrature rule for the posterior of a population's location and spread.

Both directions use the midpoint rule, which converges geometrically on smooth integrands, on scales
that are even near the centre and logarithmic in the tails.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.distribution import Pair
from xlbayes.errors import OutOfRange, refuse
from xlbayes.families import Flat, HalfCauchy, PointMass
from xlbayes.hierarchical.population import Population
from xlbayes.numerics.point import Point
from xlbayes.numerics.roots import solve
from xlbayes.numerics.rows import in_blocks

# Spreads whose log density is this far below the peak are left out: 1e-13 of the probability.
DEPTH = 30.0
# A normal curve spans 15.5 SDs to that depth, and steps of 0.7 SD integrate it to 1e-17.
FEWEST_ROWS = 22
MOST_ROWS = 1000
# In the log of the spread. The likelihood's poles lie pi / 2 off the real line, so the error is 1e-14.
WIDEST_STEP = 0.3
# The normal score of the least probability that a float can hold.
_FARTHEST_SCORE = 37.0
_LEAST_THINNED_WEIGHT = 1e-8
_VALUES_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Grid:
    """A row for each spread, with locations placed around the likeliest one there. Weights sum to 1."""

    location: Array
    spread: Array
    weight: Array
    # The prior probability that each row stands for, up to a factor, and the location's SD there.
    log_prior: Array
    scale: Array

    def thinned(self) -> "Grid":
        """Every other row and column, less the nodes of no weight. It integrates a normal curve to 1e-4."""
        weight = np.where(self.weight > _LEAST_THINNED_WEIGHT, self.weight, 0)[::2, ::2]
        rows = 2 * np.flatnonzero(weight.any(axis=1))
        return Grid(
            self.location[rows, ::2],
            self.spread[rows],
            weight[rows // 2] / weight.sum(),
            self.log_prior[rows],
            self.scale[rows],
        )


def hyperparameter_grid(population: Population) -> Grid:
    spread, log_prior, centre, scale = _rows(population)
    location, log_mass = _across(population, spread, centre, scale)
    return Grid(location, spread[:, None], special.softmax(log_mass + log_prior[:, None]), log_prior, scale)


def log_spread_likelihood(population: Population, spread: Array) -> Array:
    """With the location integrated out, up to a constant."""
    log_mass = _across(population, spread, *_likeliest_location(population, spread))[1]
    return np.logaddexp.reduce(log_mass, axis=1)


def log_location_density(population: Population, grid: Grid, location: Array) -> Array:
    """With the spread integrated out, up to a constant."""
    joint = _log_density(population, *np.broadcast_arrays(location, grid.spread))
    return np.logaddexp.reduce(joint + grid.log_prior[:, None], axis=0)


def _across(population: Population, spread: Array, centre: Array, scale: Array) -> Pair:
    """The locations of each row, and the log of the mass that each stands for."""
    # Many groups leave the location nearly normal, and make each node dear.
    steps = np.linspace(-9, 9, 45 if len(population.sizes) < 50 else 25)
    location = centre[:, None] + scale[:, None] * 3 * np.sinh(steps / 3)
    log_width = np.log(scale[:, None] * np.cosh(steps / 3))
    return location, _log_density(population, location, spread[:, None]) + log_width


class _SinhScale:
    """Positions asinh(spread / finest), for a default prior: smooth, and even in the spread."""

    def __init__(self, population: Population) -> None:
        self.prior = population.spread_prior
        self.finest, widest = population.spread_range
        if isinstance(self.prior, HalfCauchy):
            self.finest, widest = (
                min(self.finest, float(self.prior.scale)),
                max(widest, float(self.prior.scale)),
            )
        self.ends = (0.0, float(np.arcsinh(widest / self.finest)) + DEPTH)

    def at(self, position: Array) -> Pair:
        """The spreads, and the log of the prior's density along this scale."""
        spread = self.finest * np.sinh(position)
        return spread, self.prior.log_density(Point(spread)) + np.log(np.cosh(position))


class _ScoreScale:
    """Positions that are the prior's own normal scores, which smooths away its limits and poles."""

    ends = (-_FARTHEST_SCORE, _FARTHEST_SCORE)

    def __init__(self, population: Population) -> None:
        self.population, self.finest = population, population.spread_range[0]

    def at(self, position: Array) -> Pair:
        spread = np.empty(len(position))
        for upper in (False, True):
            if (side := (position > 0) == upper).any():
                spread[side] = self.population.spread_prior.locate(
                    special.ndtr(-abs(position[side])), upper
                ).x
        return self.population.computable(spread), -(position**2) / 2


def _rows(population: Population) -> tuple[Array, Array, Array, Array]:
    """Close in on the spreads that matter: with each, its log prior, and the location's centre and SD."""
    prior = population.spread_prior
    if isinstance(prior, PointMass):
        spread = population.computable(np.array([prior.value]))
        return spread, np.zeros(1), *_likeliest_location(population, spread)
    axis = _SinhScale(population) if isinstance(prior, Flat | HalfCauchy) else _ScoreScale(population)
    low, high = axis.ends
    count, surveyed = int((high - low) / 2), False
    for _ in range(20):
        step = (high - low) / count
        position = low + step * (np.arange(count) + 0.5)
        spread, log_prior = axis.at(position)
        centre, scale = _likeliest_location(population, spread)
        mass = _log_density(population, centre, spread) + np.log(scale) + log_prior
        if not np.isfinite(mass.max()):
            break
        first, last = np.flatnonzero(mass >= mass.max() - DEPTH)[[0, -1]]
        kept = slice(first, last + 1)
        refuse(
            isinstance(axis, _ScoreScale) and abs(position[kept]).max() > _FARTHEST_SCORE - 1.5,
            "spread_prior is {prior}, but the groups differ far more, or far less, than that allows; "
            "check its units, or widen it.",
            prior=prior,
        )
        if surveyed and last - first >= 0.7 * FEWEST_ROWS:
            return spread[kept], log_prior[kept], centre[kept], scale[kept]
        low, high = max(position[first] - step, axis.ends[0]), position[last] + step
        steepest = np.fmax.reduce(np.diff(np.arcsinh(spread[kept] / axis.finest)), initial=step) / step
        count, surveyed = int(np.clip((high - low) * steepest / WIDEST_STEP, FEWEST_ROWS, MOST_ROWS)), True
    raise OutOfRange("data has groups too far apart to pool accurately; check that they share one unit.")


def _likeliest_location(population: Population, spread: Array) -> Pair:
    """The peak at each spread, to a third of an SD, and the SD that its curvature implies."""

    def fall(location: Array, spread: Array, scale: Array) -> Array:
        before, after = _log_density(population, location + np.outer([-1, 1], scale), spread)
        return np.asarray(before - after) / 2

    centre, scale = population.rough_location(spread)
    centre = solve(fall, centre, scale, -np.inf, np.inf, spread, scale, tolerance=0.3)
    curvature = [-1, 2, -1] @ _log_density(population, centre + np.outer([-1, 0, 1], scale), spread)
    return centre, scale / np.sqrt(np.clip(np.nan_to_num(curvature, nan=1), 0.01, 100))


def _log_density(population: Population, location: Array, spread: Array) -> Array:
    """In pieces that fit the processor's cache."""
    nodes = map(np.ravel, np.broadcast_arrays(location, spread))
    density = in_blocks(population.log_density, *nodes, size=1 + _VALUES_AT_ONCE // population.cost)
    return np.where(np.isfinite(density), density, -np.inf).reshape(location.shape)
