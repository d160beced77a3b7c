"""Rules that estimate an integral, or a sum over whole numbers, from 23 places in a panel.

The first and last places only probe the panel's ends. Each rule also has coarser weights for the
same places; the gap between the two estimates bounds the error.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from xlbayes.arrays import Array

_ORDER = 21


class Nodes(NamedTuple):
    """A row of places for each panel, and rows of weights: for each panel, or the same for all.

    They give the mean of the values, the gap to the coarse rule, and that gap for the values times a straight
    line. For an integral the six highest Legendre coefficients follow, highest first.
    """

    places: Array
    weights: Array


def weighed(values: Array, nodes: Nodes) -> tuple[Array, Array, Array | bool]:
    """From a column of values for each panel: their mean, its error, and whether they are smooth."""
    shared = nodes.weights.ndim == 2
    sums = nodes.weights @ values if shared else np.einsum("pwn,np->wp", nodes.weights, values)
    # The two rules can agree by chance, but hardly also on the integrand times a straight line.
    error, *coefficients = np.sqrt(sums[1::2] ** 2 + sums[2::2] ** 2)
    if not coefficients:
        return sums[0], error, False
    # Where the Legendre coefficients fall fast, the fine rule is far better than that.
    last, earlier, earliest = coefficients
    decay = np.fmax(last / earlier, earlier / earliest)
    return sums[0], error * np.fmin(np.maximum(3 * decay, 0.3), 1) ** 4, decay < 0.5


def integral_nodes(start: Array, stop: Array) -> Nodes:
    shares, weights = _gauss_kronrod()
    width = stop - start
    places = start[:, None] + width[:, None] * shares
    # A probe sits just inside its end, however wide the panel, since the integrand may jump at the end.
    places[:, 0] = start + np.minimum(1e-9 * width, 1e-12 * abs(start) + 1e-30)
    places[:, -1] = stop - np.minimum(1e-9 * width, 1e-12 * abs(stop) + 1e-30)
    return Nodes(places, weights)


@cache
def _gauss_kronrod() -> tuple[Array, Array]:
    """The 10-point Gauss rule and its 21-point Kronrod extension, on [0, 1]."""
    gauss, gauss_weights = legendre.leggauss(10)
    # The added nodes are the roots of the degree-11 polynomial orthogonal to P10 times any lower one.
    x, weights = legendre.leggauss(20)
    basis = legendre.legvander(x, 11)
    products = (basis[:, :11] * (weights * basis[:, 10])[:, None]).T @ basis
    added = legendre.legroots(np.append(np.linalg.solve(products[:, :11], -products[:, 11]), 1.0)).real
    nodes = np.sort(np.concatenate([gauss, added]))
    coefficients = np.linalg.inv(legendre.legvander(nodes, _ORDER - 1))
    gaps = coefficients[0].copy()
    gaps[1::2] -= gauss_weights / 2
    rules = np.vstack([coefficients[0], gaps, gaps * nodes, coefficients[:-7:-1]])
    return np.pad((nodes + 1) / 2, 1), np.pad(rules, ((0, 0), (1, 1)))


def sum_nodes(start: Array, stop: Array) -> Nodes:
    """For the whole numbers from `start` up to, but not including, `stop`.

    A short run is summed term by term. A long one is interpolated, so 1e12 terms cost what 21 do.
    """
    lengths, which = np.unique(np.maximum(stop - start, 1), return_inverse=True)
    length = lengths[:, None]
    index = np.arange(_ORDER)
    crowded_at_ends = (1 - np.cos(np.pi * index / (_ORDER - 1))) / 2
    offsets = np.minimum(index + np.rint(np.maximum(length - _ORDER, 0) * crowded_at_ends), length - 1)
    fine = (index < length) / length
    coarse = fine.copy()
    if (long := lengths > _ORDER).any():
        basis = _gram_polynomials(offsets[long], length[long])
        fine[long] = np.linalg.solve(basis, np.eye(_ORDER)[0])
        coarse[long, 1::2] = 0
        coarse[long, ::2] = np.linalg.solve(basis[:, :11, ::2], np.eye(11)[0])
    weights = np.zeros((len(lengths), 3, _ORDER + 2))
    gaps = fine - coarse
    weights[..., 1:-1] = np.stack([fine, gaps, gaps * (2 * offsets / length - 1)], axis=1)
    with_probes = np.concatenate([[0], index, [_ORDER - 1]])
    return Nodes(start[:, None] + offsets[:, with_probes][which], weights[which])


def _gram_polynomials(offsets: Array, length: Array) -> Array:
    """Polynomials orthogonal over 0 .. length - 1, so that all but the first sum to zero."""
    x = 2 * (2 * offsets + 1 - length) / length
    degree = np.arange(_ORDER)
    factors = 4 * degree**2 * (1 - (degree / length) ** 2) / (4 * degree**2 - 1)
    rows = [np.ones_like(x), x]
    for k in range(1, _ORDER - 1):
        rows.append(x * rows[k] - factors[:, k, None] * rows[k - 1])
    return np.stack(rows, axis=1)
