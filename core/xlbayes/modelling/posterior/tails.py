"""How heavy the tails of a fitted unknown are. Chains seldom go far enough out for their draws to show it."""

import math

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.language.laws import Unknown
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.posterior.climbing import Surface, climb, root_holding
from xlbayes.modelling.posterior.fitting import Updated
from xlbayes.modelling.posterior.target import ModelTarget, fitted_unknowns

# Where the density is looked at: in SDs, or in the log of a value that has a link.
_FAR_IN_SDS, _FAR_IN_LOGS = np.array([1e3, 1e4]), np.array([8.0, 11.0])
# A tail that lacks a variance shows draws beyond this many SDs, and a normal one never does.
_TELLING_SDS = 5.5
# A whole order, as of a t distribution, must not be passed by the error in finding it.
_SLACK = 0.05
# Lighter tails than this hold no figure of a table back.
_LIGHT = 3
_MOST_COORDINATES, _ITERATIONS = 60, 60


def fitted_order(model: Model, fit: Updated, unknown: Unknown, at_zero: bool) -> float:
    """The k for which it passes x with a chance that falls like x^-k; or, `at_zero`, is below x like x^k.

    Infinity says that the tail is light, or that it cannot be told.
    """
    target = fit.posterior
    place = target.blocks[fitted_unknowns(model).index(unknown)].place.start
    if unknown.axis or place in target.grouped or target.bends or target.size > _MOST_COORDINATES:
        return math.inf
    draws = fit.rows[:, place]
    if at_zero:
        sides = [-1] * unknown.law.low.equals(0)
    elif abs(draws - draws.mean()).max() > _TELLING_SDS * draws.std():
        sides = [side for side, ends in zip((-1, 1), unknown.law.ends, strict=True) if not ends]
    else:
        return math.inf
    points = fit.chains.reshape(-1, target.size)
    order = min((_order_on(target, points, place, side) for side in sides), default=math.inf)
    return order if 0 < order < _LIGHT else math.inf


def _order_on(target: ModelTarget, points: Array, place: int, side: int) -> float:
    """From the marginal density at two far values, with the rest integrated out by Laplace's method."""
    lower, centre, upper = np.quantile(points, [0.16, 0.5, 0.84], axis=0)
    sds, linked = (upper - lower) / 2, target.linked[place]
    distances = _FAR_IN_LOGS if linked else _FAR_IN_SDS * sds[place]
    starts, root = np.array([centre, centre]), root_holding(sds, place)
    starts[:, place] += side * distances
    masses = []
    for start in starts:
        found = climb(Surface(target), start[None], root[None], _ITERATIONS)
        if target.size > 1 and not found.settled[0]:
            return math.inf
        masses.append(found.heights[0] + np.linalg.slogdet(np.delete(found.roots[0], place, axis=0))[1])
    fall = (masses[0] - masses[1]) / np.ptp(distances if linked else np.log(distances))
    return float(fall - (not linked) - _SLACK)
