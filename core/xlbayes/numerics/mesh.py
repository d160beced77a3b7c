"""Densities on shared panels, where their tails follow from the same values by a matrix product.

A tail costs ten times what a density does, or a whole integral where it has no closed form. Comparisons need
tails at every node, so this is far quicker than quadrature.py. It gives up on poles and very heavy tails.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial import legendre

from xlbayes.arrays import Array, some
from xlbayes.numerics.landmarks import distinct

_ORDER = 40
# For the last two Legendre coefficients. Those beyond are smaller, and integrating divides them by the order.
TOLERANCE = 2e-8
_MOST_ROUNDS = 4
_QUARTERS = np.array([0.25, 0.5, 0.75])
_VALUES_AT_ONCE = 40_000
_MOST_VALUES = 300_000


class Mesh:
    """The Gauss nodes of the panels between each row's edges."""

    def __init__(self, edges: Array) -> None:
        self.edges, self.widths = edges, edges[:, 1:] - edges[:, :-1]
        self.places = (edges[:, :-1, None] + self.widths[..., None] * _rules()[0]).reshape(len(edges), -1)

    def integral(self, heights: Array) -> Array:
        return np.vecdot(
            np.vecdot(heights.reshape(*self.widths.shape, _ORDER), _rules()[1][:, 0]), self.widths
        )


class Curve:
    """A function that is never negative, at a mesh's places. Several go between the rows and the places."""

    def __init__(self, mesh: Mesh, heights: Array) -> None:
        # A product for each row is too small for BLAS to share among threads, which stall on a busy machine.
        self.heights, self._values = heights, heights.reshape(*heights.shape[:-1], -1, _ORDER)
        self._widths = mesh.widths if heights.ndim == 2 else mesh.widths[:, None]
        sums = self._values @ _rules()[1]
        self.masses = sums[..., 0] * self._widths
        self._errors = (abs(sums[..., 1]) + abs(sums[..., 2])) * self._widths
        self.total = self.masses.sum(axis=-1)

    def gathered(self, upper: bool) -> Array:
        """Its integral up to the end of each panel, or from the start of each on."""
        onward = (..., slice(None, None, -1 if upper else 1))
        return self.masses[onward].cumsum(axis=-1)[onward]

    def tail(self, upper: bool) -> Array:
        """Its integral up to each place, or from there on."""
        whole = np.roll(self.gathered(upper), -1 if upper else 1, axis=-1)
        whole[..., -1 if upper else 0] = 0
        partial = self._values @ _running(upper) * self._widths[..., None]
        return np.maximum(whole[..., None] + partial, 0).reshape(self.heights.shape)

    def rough(self, floor: Array, is_step: Array = False) -> Array:
        """The panels in which it is not accurate beside itself, nor beside a mass of `floor`.

        `is_step` marks the inner edges at which it is known to jump.
        """
        first, last = self._values[..., 0], self._values[..., -1]
        errors = self._errors.copy()
        # The flank of a spike can hide between an edge and the nearest node; the next panel towers over it.
        gaps = _rules()[0][0] * self._widths
        errors[..., 1:] += _towering(last[..., :-1], first[..., 1:]) * gaps[..., 1:] * (1 - is_step)
        errors[..., :-1] += _towering(first[..., 1:], last[..., :-1]) * gaps[..., :-1] * (1 - is_step)
        rough = errors > TOLERANCE * np.maximum(np.minimum(first, last) * self._widths, floor)
        return rough if rough.ndim == 2 else rough.any(axis=1)


def integrate(
    results: Array, edges: Array, attempt: Callable[[Mesh, Array], tuple[Array, Array]], curves: int = 1
) -> Array:
    """Fills `results` by `attempt(mesh, rows)`, which also tells what panels to split before trying again.

    A row is left as it is if its edges are NaN, if what it gives is not finite, or if it stays rough.
    """
    rows = np.arange(len(edges))
    going = edges[:, 0] <= edges[:, -1]
    for _ in range(_MOST_ROUNDS):
        counts = np.maximum((edges < edges[:, -1:]).sum(axis=1), 1)
        queue = (going & (counts * _ORDER * curves <= _MOST_VALUES)).nonzero()[0]
        queue = queue[(-counts[queue]).argsort()]
        rough = np.zeros((rows.size, edges.shape[1] - 1), dtype=bool)
        while queue.size:
            count = counts[queue[0]]
            size = 1 + _VALUES_AT_ONCE // (count * _ORDER * curves)
            block, queue = queue[:size], queue[size:]
            found, split = attempt(Mesh(edges[block, : count + 1]), rows[block])
            finite: Array = np.isfinite(found).reshape(block.size, -1).all(axis=1)
            rough[block, :count], settled = split & finite[:, None], finite & ~split.any(axis=1)
            results[rows[block[settled]]] = found[settled]
        again: Array = rough.any(axis=1)
        if not some(again):
            break
        rows, edges, going = rows[again], _split(edges[again], rough[again]), again[again]
    return results


def _towering(neighbour: Array, own: Array) -> Array:
    """A height of 0 lies outside the support, where nothing hides."""
    return neighbour * ((neighbour > 3 * own) & (own > 0))


def _split(edges: Array, rough: Array) -> Array:
    cuts = edges[:, :-1, None] + (np.diff(edges) * rough)[..., None] * _QUARTERS
    return distinct(np.sort(np.hstack([edges, cuts.reshape(len(edges), -1)])))


@cache
def _rules() -> tuple[Array, Array]:
    """The nodes in [0, 1], and the weights that give the mean and the last two Legendre coefficients."""
    return (legendre.leggauss(_ORDER)[0] + 1) / 2, _to_coefficients()[[0, -2, -1]].T.copy()


@cache
def _running(upper: bool) -> Array:
    """Weights for the integral over [0, 1] up to each node, or from it on."""
    series = legendre.legint(_to_coefficients(), lbnd=-1) / 2
    weights = legendre.legval(2 * _rules()[0] - 1, series)
    return weights[::-1, ::-1].copy() if upper else weights


@cache
def _to_coefficients() -> Array:
    return np.linalg.inv(legendre.legvander(legendre.leggauss(_ORDER)[0], _ORDER - 1))
