"""Whether draws can be trusted.

R-hat and the effective sample sizes are the rank-normalised ones of Vehtari, Gelman, Simpson,
Carpenter and Buerkner (2021). Draws are shaped (parameters, chains, iterations).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from xlbayes.arrays import Array

# What stays in the processor's cache.
_DRAWS_AT_ONCE = 2**14


@dataclass(frozen=True, slots=True)
class Diagnostics:
    """One figure of each kind for each parameter, which say whether to sample on.

    R-hat is sqrt(pooled variance / variance within chains), and is 1 when the chains agree. An effective
    sample size is n / (1 + 2 * the sum of the autocorrelations): of the ranks for the bulk, and of being
    beyond the 5% or the 95% quantile for the tail.
    """

    r_hat: Array
    bulk_ess: Array
    tail_ess: Array


def diagnose(draws: Array) -> Diagnostics:
    half = draws.shape[2] // 2
    count = 2 * half * draws.shape[1]
    # Tied draws share the mean of their ranks, so ranks come in half steps.
    score_of_rank = special.ndtri((np.arange(2, 2 * count + 1) / 2 - 0.375) / (count + 0.25))
    figures, step = np.empty((3, len(draws))), max(_DRAWS_AT_ONCE // count, 1)
    for start in range(0, len(draws), step):
        whole = np.ascontiguousarray(draws[start : start + step])
        chains = np.concatenate([whole[:, :, :half], whole[:, :, -half:]], axis=1)
        ranks, median = _doubled_ranks(chains)
        scores, folded = score_of_rank[ranks], score_of_rank[_doubled_ranks(abs(chains - median))[0]]
        ends = np.quantile(np.sort(whole.reshape(len(whole), -1)), [0.05, 0.95], axis=1)[..., None, None]
        figures[:, start : start + step] = (
            np.maximum(_r_hat(scores), _r_hat(folded)),
            _effective_size(scores),
            np.minimum(*(_effective_size(1.0 * (chains <= end)) for end in ends)),
        )
    return Diagnostics(*figures)


def _doubled_ranks(chains: Array) -> tuple[Array, Array]:
    """For each parameter, twice the ranks from 0, averaged over ties; and the median."""
    size = chains[0].size
    offsets = size * np.arange(len(chains))[:, None]
    order = chains.reshape(-1, size).argsort() + offsets
    ordered = chains.take(order)
    is_first = np.ones(ordered.shape, dtype=bool)
    is_first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    edges = np.append(np.flatnonzero(is_first), chains.size)
    ranks = np.empty(chains.size, dtype=np.intp)
    ranks[order] = (edges[:-1] + edges[1:] - 1).repeat(np.diff(edges)).reshape(-1, size) - 2 * offsets
    return ranks.reshape(chains.shape), ordered[:, size // 2 - 1 : size // 2 + 1].mean(axis=1)[:, None, None]


def _variances(chains: Array) -> tuple[Array, Array, Array]:
    """The centred chains, their variance, and the estimate that also counts their disagreement."""
    _, count, length = chains.shape
    means = chains @ np.full(length, 1 / length)
    centred = chains - means[..., None]
    within = np.einsum("pci,pci->p", centred, centred) / (count * (length - 1))
    return centred, within, within * (1 - 1 / length) + means.var(axis=1, ddof=1)


def _r_hat(chains: Array) -> Array:
    _, within, pooled = _variances(chains)
    return np.sqrt(pooled / within)


def _effective_size(chains: Array) -> Array:
    """Geyer's estimate: autocorrelations are summed in pairs for as long as those stay positive."""
    parameters, count, length = chains.shape
    centred, within, pooled = _variances(chains)
    # Padded to twice the length, and on to a size with small factors.
    unit = 2 ** length.bit_length() // 4
    spectrum = np.fft.rfft(centred, 2 * unit * math.ceil(length / unit)).view(np.float64)
    squares = np.einsum("pcf,pcf->pf", spectrum, spectrum)
    covariance = np.fft.irfft(squares[:, ::2] + squares[:, 1::2])[:, :length] / (count * length)
    correlation = 1 - (within[:, None] - covariance) / pooled[:, None]
    correlation[:, 0] = 1
    evens = correlation[:, : (length - 1) // 2 * 2 : 2]
    pairs = evens + correlation[:, 1 : (length - 1) // 2 * 2 : 2]
    summed = np.logical_and.accumulate(pairs[:, :-1] > 0, axis=1)
    end = np.arange(parameters), summed.sum(axis=1)
    last = np.where(pairs[end] >= 0, evens[end], np.maximum(evens[end], 0))
    time = 2 * np.minimum.accumulate(pairs[:, :-1], axis=1).sum(axis=1, where=summed) + last - 1
    return count * length / np.maximum(time, 1 / np.log10(count * length))


def pareto_k(log_weights: Array) -> float:
    """How heavy the tail of importance weights is: above 0.7 the approximation misses real mass."""
    return tail_shape(np.exp(log_weights - log_weights.max()))


def tail_shape(values: Array) -> float:
    """The shape k of a generalised Pareto fitted to the largest values; moments exist below order 1/k.

    The estimator is Zhang and Stephens' (2009), shrunk towards 0.5 as in Pareto-smoothed
    importance sampling.
    """
    count = int(np.ceil(min(len(values) / 5, 3 * np.sqrt(len(values)))))
    largest = np.sort(values)[-count - 1 :]
    excess = np.maximum(largest[1:] - largest[0], 1e-300)
    candidates = 30 + int(np.sqrt(count))
    offsets = 1 - np.sqrt(candidates / (np.arange(candidates) + 0.5))
    slopes = 1 / excess[-1] + offsets / (3 * excess[int(count / 4 + 0.5) - 1])
    shapes = np.log1p(-slopes[:, None] * excess).mean(axis=1)
    weights = special.softmax(np.nan_to_num(count * (np.log(-slopes / shapes) - shapes - 1), nan=-np.inf))
    shape = np.log1p(-(weights @ slopes) * excess).mean()
    return float((count * shape + 5) / (count + 10))
