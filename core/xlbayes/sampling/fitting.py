"""Fitting any model by any of the three methods, and reading the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, Literal, TypeVar

import numpy as np
from scipy import special

from xlbayes import cache
from xlbayes.arrays import Array, quiet
from xlbayes.errors import OutOfRange
from xlbayes.sampling.atlas import Atlas
from xlbayes.sampling.diagnostics import Diagnostics, pareto_k
from xlbayes.sampling.laplace import laplace
from xlbayes.sampling.mcmc import sample
from xlbayes.sampling.peaks import Peak, find_peaks, require_visited
from xlbayes.sampling.posterior import PosteriorTarget
from xlbayes.sampling.summaries import summarise
from xlbayes.sampling.target import Gaussian, Posterior, Target
from xlbayes.sampling.variational import variational
from xlbayes.summary import Summary

Method = Literal["mcmc", "vi", "laplace"]
Fitted = TypeVar("Fitted", bound=Posterior)
Kept = TypeVar("Kept", bound="Fit")

# How many draws stand in for a distribution that can be drawn from at no cost.
PLENTY = 40_000


def stream(seed: int, purpose: int) -> np.random.Generator:
    """Random numbers for any whole seed, independent of those for another purpose."""
    return np.random.default_rng([purpose, int(seed < 0), abs(seed)])


class Fit(ABC):
    """A posterior over named parameters, by any method: what a table of results or of draws is read from."""

    names: list[str]

    @abstractmethod
    def summary(self, level: float) -> Summary:
        """Each parameter's mean, SD, central interval and median."""

    @abstractmethod
    def draws(self, count: int) -> Array:
        """The first `count` draws, in rows; fewer only if the sampler was not asked for that many."""


@dataclass(frozen=True)
class Sample(Fit, Generic[Fitted]):
    """Checked draws from MCMC, a row each. The mean of any f(parameters) is its average over the rows."""

    names: list[str]
    posterior: Fitted
    rows: Array
    diagnostics: Diagnostics
    # The checked points, shaped (chains, iterations, size), whose values come first in `rows`.
    chains: Array

    def summary(self, level: float) -> Summary:
        return summarise(np.sort(self.rows.T), level)

    def draws(self, count: int) -> Array:
        return self.rows[:count]

    def thinned(self, count: int) -> Array:
        """Draws from all along the chains, which are more nearly independent than the first few."""
        return self.rows[:: len(self.rows) // count][:count]


@dataclass(frozen=True)
class Approximation(Fit, Generic[Fitted]):
    """A normal distribution in the posterior's unbounded coordinates, never reweighted.

    By Laplace's method its centre is the peak and its precision the curvature there; by variational inference
    it is the q that minimises KL(q, posterior). It serves where sampling would take too long.
    """

    names: list[str]
    posterior: Fitted
    normal: Gaussian
    at_mode: bool
    seed: int

    @quiet
    def summary(self, level: float) -> Summary:
        """With `at_mode`, the mode stands in place of the mean."""
        nodes, weights = special.roots_hermitenorm(96)
        edge = -special.ndtri((1 - level) / 2)
        offsets = np.append(nodes, [0.0, -edge, edge])[:, None] * self.normal.sds
        values = self.posterior.values(self.normal.centre + offsets)
        mean = np.average(values[:-3], axis=0, weights=weights)
        sd = np.sqrt(np.average((values[:-3] - mean) ** 2, axis=0, weights=weights))
        figures = np.array([mean, sd, values[-2], values[-1], values[-3]])
        if self.posterior.sheared.any():  # these depend on more than their own coordinate
            sampled = summarise(np.sort(self.draws(PLENTY).T), level)
            figures = np.where(self.posterior.sheared, sampled, figures)
        if self.at_mode:
            figures[0] = values[-3]
        return Summary(*figures)

    @quiet
    def draws(self, count: int) -> Array:
        return self.posterior.values(
            self.normal.points(stream(self.seed, 1).standard_normal((count, self.normal.size)))
        )

    @quiet
    def pareto_k(self) -> float:
        """Under 0.5 the approximation is good; over 0.7 it misses much of the posterior."""
        return approximation_k(self.posterior, self.normal, self.seed)


def approximation_k(target: Target, normal: Gaussian, seed: int) -> float:
    """The Pareto k of the importance weights that would turn the normal distribution into the target."""
    # The fewer the draws, the more of the bulk is taken for the tail, which makes k far too high for VI.
    count = int(np.clip(1e7 / (target.cost + 20 * normal.size), 1000, 100_000))
    random = stream(seed, 1)
    standard = random.standard_normal((count, normal.size))
    pieces = np.array_split(standard, count // 500)
    log_density = np.concatenate([normal.evaluate(target, piece)[0] for piece in pieces])
    log_weights = normal.log_weights(log_density, standard)
    # The fit sees only the shape of the largest weights, and finds a heavy tail in a ripple on weights that
    # are all but equal. An exponential factor drowns that, and leaves a true tail its k (Breiman, 1965).
    log_weights += np.log(random.standard_exponential(count))
    return pareto_k(np.where(np.isfinite(log_weights), log_weights, -np.inf))


@quiet
def fit(posterior: PosteriorTarget, method: Method = "mcmc", seed: int = 1, draws: int = 0) -> Fit:
    """MCMC makes at least `draws` draws, and as many more as it needs."""
    peaks = find_peaks(posterior)
    return (
        sampled(posterior, peaks, seed, draws)
        if method == "mcmc"
        else approximated(posterior, peaks, method, seed)
    )


def sampled(
    posterior: Fitted, peaks: list[Peak], seed: int, draws: int, atlas: Atlas | None = None
) -> Sample[Fitted]:
    try:
        run = sample(posterior, peaks[0].normal, stream(seed, 0), draws, atlas)
    except OutOfRange:
        # Another peak is the likelier cause, and the more useful one to name.
        require_visited(posterior, peaks, posterior.values(peaks[0].normal.centre[None]))
        raise
    require_visited(posterior, peaks, run.rows)
    return Sample(posterior.names, posterior, *run)


def approximated(posterior: Fitted, peaks: list[Peak], method: Method, seed: int) -> Approximation[Fitted]:
    peak = peaks[0].normal
    if len(peaks) > 1:
        require_visited(
            posterior, peaks, Approximation(posterior.names, posterior, peak, False, seed).draws(4000)
        )
    if method == "vi":
        return Approximation(
            posterior.names, posterior, variational(posterior, peak, stream(seed, 0)), False, seed
        )
    try:
        return Approximation(posterior.names, posterior, laplace(posterior.for_mode(), peak), True, seed)
    except OutOfRange:
        # The links keep a peak inside every bound, so one that goes missing without them is on a bound.
        raise OutOfRange(
            'The mode of a parameter lies at the edge of its prior, or on a kink, where method "laplace" has '
            'no peak to work from; widen that prior, or use "mcmc".'
        ) from None


def fitted_once(make: Callable[[int], Kept], inputs: object, draws: int = 0, data_bytes: int = 0) -> Kept:
    """`make(draws)`, unless it was just made from the same `inputs`, which are all that it depends on.

    Asking for more draws than a sample has makes it again, with the same draws first.
    """

    def size(fit: Fit) -> int:
        return data_bytes + (fit.rows.nbytes + fit.chains.nbytes if isinstance(fit, Sample) else 0)

    def made(at_least: int) -> Kept:
        return cache.remembered(cache.digest(inputs, at_least), partial(make, at_least), size)

    fit = made(0)
    return made(draws) if isinstance(fit, Sample) and len(fit.rows) < draws else fit
