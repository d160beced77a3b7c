"""For many functions at once, the integral of each one's factor times a function of the sum of their terms.

The sum has a corner wherever any term has one, so it needs many panels, but each function is smooth on a few
wide ones. So each is read only until it is a polynomial on a panel. That panel's children inherit the sum of
such polynomials, and hand back weights for the factors. The cost grows in step with the functions.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from xlbayes.arrays import Array

_NODES, _WEIGHTS = legendre.leggauss(20)
_TO_SERIES = np.linalg.inv(legendre.legvander(_NODES, _NODES.size - 1)).T
# A panel is read at its nodes and at its ends, which bound whatever only rises or falls across it.
_PLACES = np.concatenate([[-1], _NODES, [1]])
_AT_NODES = (slice(None), slice(1, -1))
_QUARTERS = np.array([-0.5, 0, 0.5])
# For the last two Legendre coefficients, as a share of a result. Integrating cancels nearly all of that.
_TOLERANCE = 2e-9
_LEAST, _NOTHING = 1e-280, 1e-290
_MOST_LEVELS, _MOST_READINGS = 30, 40_000


class _Level(NamedTuple):
    """Panels, and the factors that proved smooth on them."""

    parent: Array
    # The Legendre polynomials of its parent, at each panel's places.
    basis: Array
    # They are 0 where a panel was split.
    weights: Array
    panel: Array
    function: Array
    factors: Array


class PanelTree(NamedTuple):
    """`read(function, panel, places)` gives those functions' terms and factors at those panels' places.

    A term is the log of a chance that rises, `outer` only rises or falls, and a factor is not negative.
    """

    read: Callable[[Array, Array, Array], tuple[Array, Array]]
    outer: Callable[[Array], Array]
    # For each function: a row of places around which it changes, and whether its factor is ever above 0.
    marks: Array
    has_factor: Array

    def integrals(self, edges: Array) -> Array:
        """One for each function, from the first edge to the last; NaN on failure."""
        count = len(self.marks)
        start, stop = edges[:-1], edges[1:]
        panel, function = np.divmod(np.arange(start.size * count), count)
        # A panel inherits a sum of terms, and the greatest of those functions' factors over its own integral.
        inherited, pull = np.zeros((start.size, _PLACES.size)), np.zeros(start.size)
        least, parent, basis = np.full(count, _LEAST), np.empty(0), np.empty(0)
        levels: list[_Level] = []
        while len(levels) < _MOST_LEVELS and panel.size <= _MOST_READINGS:
            middle, half = (start + stop) / 2, (stop - start) / 2
            terms, factors = self.read(function, panel, middle[:, None] + half[:, None] * _PLACES)
            logs = inherited + _sums(terms, panel, start.size)
            shared = self.outer(logs)
            most, allowed = np.maximum(shared[:, 0], shared[:, -1]), _TOLERANCE / (2 * half)
            shared, factors = shared[_AT_NODES], np.where(most[panel, None] < _NOTHING, 0, factors[_AT_NODES])
            if not np.isfinite(factors.sum() + logs.sum()):
                break
            under = _lesser(factors) * _lesser(shared)[panel] @ np.diff(_NODES) * half[panel]
            least = np.maximum(least, np.bincount(function, under, count))

            marks = self.marks[function]
            inside = (marks > start[panel, None]) & (marks < stop[panel, None])
            hidden = _may_hide((marks - middle[panel, None]) / half[panel, None], inside)
            hidden &= most[panel] >= _NOTHING
            unseen = hidden & self.has_factor[function]
            heights = np.where(unseen, 1 / _NOTHING, factors.max(axis=1) / least[function])
            pulls = _raised(pull, panel, heights)
            # How many tolerances an error of 1 in the sum could move a result by.
            lever = np.exp(logs[:, -1]) * pulls / allowed
            is_idle = lever < 1e-3
            bearable = np.clip(1 / lever, _TOLERANCE * np.minimum(-logs[:, -1], 1), 0.01)
            rough = unseen | (~is_idle[panel] & (hidden | (_error(terms[_AT_NODES]) > bearable[panel])))
            # Interpolating a factor also leaves rounding errors, in proportion to its greatest value.
            rough |= (_error(factors) / least[function] + 1e-12 * heights) * most[panel] > allowed[panel]
            split = _error(shared) > np.maximum(allowed / pulls, _TOLERANCE * most)
            split[panel[rough]] = True

            weights, done = shared * _WEIGHTS * (half * ~split)[:, None], ~rough
            levels.append(_Level(parent, basis, weights, panel[done], function[done], factors[done]))
            if not split.any():
                return _gathered(levels, count)
            settled = np.where(
                is_idle[:, None], -1000, inherited + _sums(terms[done], panel[done], start.size)
            )
            reading, mark = np.nonzero(inside & rough[:, None])
            edges = np.column_stack([start, _cuts(middle, half, panel[reading], marks[reading, mark]), stop])
            start, stop, parent = (
                edges[split, :-1].ravel(),
                edges[split, 1:].ravel(),
                split.nonzero()[0].repeat(4),
            )
            offsets = ((start + stop) / 2 - middle[parent])[:, None] + ((stop - start) / 2)[:, None] * _PLACES
            basis = legendre.legvander(offsets / half[parent, None], _NODES.size - 1)
            inherited = np.einsum("pnk,pk->pn", basis, (settled[_AT_NODES] @ _TO_SERIES)[parent])
            pull = _raised(pull, panel[done], heights[done])[parent]
            panel = (4 * (split.cumsum() - 1)[panel[rough], None] + np.arange(4)).ravel()
            function = function[rough].repeat(4)
        return np.full(count, np.nan)


def _gathered(levels: list[_Level], count: int) -> Array:
    """From the finest panels up, each one's weights become weights at its parent's nodes."""
    results, weights = np.zeros(count), levels[-1].weights
    for level, above in zip(levels[::-1], [*levels[-2::-1], None], strict=True):
        results += np.bincount(level.function, np.vecdot(level.factors, weights[level.panel]), count)
        if above:
            moments = np.einsum("pn,pnk->pk", weights, level.basis[_AT_NODES])
            weights = above.weights + _sums(moments, level.parent, len(above.weights)) @ _TO_SERIES.T
    return np.maximum(results, 0)


def _may_hide(marks: Array, inside: Array) -> Array:
    """A spike, which has several landmarks, can hide between two nodes, and a corner beyond the outermost."""
    return (inside.sum(axis=1) > 3) | (inside & (abs(marks) > _NODES[-1])).any(axis=1)


def _cuts(middle: Array, half: Array, panel: Array, marks: Array) -> Array:
    """Three for each panel: its quarters, or the landmarks nearest to them, since a corner lies on one."""
    cuts = middle[:, None] + half[:, None] * _QUARTERS
    gaps = abs(marks[:, None] - cuts[panel])
    order = np.argsort(-gaps.min(axis=1))
    cuts[panel[order], gaps.argmin(axis=1)[order]] = marks[order]
    return cuts


def _sums(rows: Array, panel: Array, panels: int) -> Array:
    width = rows.shape[1]
    places = panel[:, None] * width + np.arange(width)
    return np.bincount(places.ravel(), rows.ravel(), panels * width).reshape(panels, width)


def _raised(bounds: Array, panel: Array, values: Array) -> Array:
    np.maximum.at(bounds := bounds.copy(), panel, values)
    return bounds


def _lesser(values: Array) -> Array:
    return np.minimum(values[:, :-1], values[:, 1:])


def _error(values: Array) -> Array:
    return abs(values @ _TO_SERIES[:, -2:]).sum(axis=1)
