"""What partial pooling needs to know about one kind of data.

Every group's parameter comes from one conjugate population, which has a location and a spread. A
spread of 0 means that the groups are all alike, and the likelihood is an even function of it.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution, Pair
from xlbayes.errors import OutOfRange, refuse
from xlbayes.families import Flat, HalfCauchy
from xlbayes.limits import MAX_COUNT
from xlbayes.numerics.condense import condensed
from xlbayes.numerics.point import Axis
from xlbayes.numerics.stirling import stirling_remainder

# The hyperprior of the location of shares and rates is normal, around that of all the groups together.
# This SD allows a factor of 50 either way; under a flat one a new group's rate would have no mean.
LOCATION_SD = 2.0
_BAND = 0.02  # in the log of a size


class Population(ABC):
    """The distinct groups, each an outcome and a size, and after them a new group with no data."""

    model: ClassVar[str]
    axis: ClassVar[Axis]
    # As Gelman (2006) advises for few groups. A spread of 1 is a factor of e between typical groups.
    default_spread_prior: ClassVar[Distribution] = HalfCauchy(1.0)
    # Below the first spread the data see no difference from 0, and above the second, no likeness.
    spread_range: tuple[float, float]
    # The k for which the likelihood of a vast spread falls like its power -k.
    likelihood_order: int
    # How many terms `log_density` sums at each node.
    cost: int

    def __init__(self, outcomes: Array, sizes: Array, spread_prior: Distribution | None) -> None:
        self.spread_prior = self._usable(spread_prior or self.default_spread_prior)
        self.informative = int(np.count_nonzero(sizes))
        fewest = 3 if isinstance(self.spread_prior, Flat) else 1 if spread_prior else 2
        if self.informative < fewest:
            raise OutOfRange(
                f"data has {self.informative} of the {fewest} groups with observations that it takes to "
                "learn how groups differ; add groups, or say how much they may differ with spread_prior."
            )
        first, second = (np.unique(each, return_inverse=True) for each in (outcomes, sizes))
        keys, self.places, repeats = np.unique(
            first[1] * len(second[0]) + second[1], return_inverse=True, return_counts=True
        )
        self.outcomes = np.append(first[0][keys // len(second[0])], 0)
        self.sizes, self.repeats = np.append(second[0][keys % len(second[0])], 0), np.append(repeats, 0.0)

    @abstractmethod
    def log_density(self, location: Array, spread: Array) -> Array:
        """The log likelihood at these flat arrays, with the location's hyperprior, up to a constant."""

    @abstractmethod
    def rough_location(self, spread: Array) -> Pair:
        """Roughly the location's posterior mean and SD at each spread."""

    @abstractmethod
    def moments(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        """The mean and variance of a group's parameter, given the hyperparameters."""

    @abstractmethod
    def member(self, mean: Array, variance: Array) -> Distribution:
        """The conjugate distribution with these moments."""

    @abstractmethod
    def coordinates(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        """Two parameters of a group's posterior, on scales along which it changes evenly."""

    @abstractmethod
    def groups_at(self, location: Array, spread: Array, first: Array, second: Array) -> Pair:
        """The outcomes and sizes that have these coordinates."""

    @cached_property
    def in_bands(self) -> tuple[Array, Array, Array]:
        """The number of groups in each narrow band of size, and their average outcome and size."""
        seen = self.sizes > 0
        logs = np.log(self.sizes[seen])
        bands = ((logs - logs.min()) / _BAND).astype(np.intp)
        totals = np.array(
            [np.bincount(bands, (self.repeats * each)[seen]) for each in (1, self.outcomes, self.sizes)]
        )
        repeats, outcomes, sizes = totals[:, totals[0] > 0]
        return repeats, outcomes / repeats, sizes / repeats

    def spread_order(self) -> float:
        """The k for which the spread's posterior tail falls like its power -k."""
        return float(self.spread_prior.tail_orders()[1]) + self.likelihood_order

    def computable(self, spread: Array) -> Array:
        """Spreads moved to where floats can follow, which no result can tell from 0 or from infinity."""
        finest, widest = self.spread_range
        return np.clip(spread, 1e-8 * finest, 1e30 * widest)

    def _usable(self, prior: Distribution) -> Distribution:
        def refuse_if(wrong: object, reason: str) -> None:
            refuse(wrong, "spread_prior is {prior}, but " + reason, prior=prior)

        if isinstance(prior, Flat) and isinstance(self.default_spread_prior, Flat):
            return prior
        refuse_if(
            prior.counts or prior.joint or prior.read_only or prior.shape != () or len(prior.parts()) > 1,
            "must be a number or one continuous prior, not a mixture; use one such as HalfNormal(0.5).",
        )
        prior = prior.parts()[0][1]
        refuse_if(prior.improper(), "must be proper; use one such as HalfNormal(0.5), or leave it blank.")
        refuse_if(
            prior.support()[0] < 0, "a spread cannot be negative; use one such as HalfNormal or HalfCauchy."
        )
        return prior


class RisingFactorials:
    """Counts with their multiplicities, for sums of log rising factorials."""

    def __init__(self, counts: Array, repeats: Array) -> None:
        if counts.max() > MAX_COUNT:
            raise OutOfRange(
                f"data has a count of {counts.max():.3g}, and the limit is {MAX_COUNT:g}; give each group's "
                "estimate and standard error to ESTIMATE_DATA instead."
            )
        self.total = counts @ repeats
        self.counts, self.repeats = condensed(counts[counts > 0], repeats[counts > 0])

    def log_sum(self, base: Array) -> Array:
        """The sum of log(base (base + 1) ... (base + count - 1) / base^count), which is 0 in the limit.

        Differences of `gammaln` would lose every digit as the spread nears 0 and the base grows.
        """
        top = base[:, None] + self.counts
        terms = (top - 0.5) * np.log1p(self.counts / base[:, None]) - self.counts + stirling_remainder(top)
        rise: Array = terms @ self.repeats - stirling_remainder(base) * self.repeats.sum()
        return rise
