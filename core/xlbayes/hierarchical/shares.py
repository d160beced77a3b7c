"""Success probabilities from one Beta(alpha, beta).

The location is the logit of its mean. The spread is sqrt(1 / alpha + 1 / beta), which is about the SD of
the groups' log odds. For rare events these become the location and the spread of `Rates`, and they have
the same hyperpriors, so counting trials or exposure gives the same answer.
"""

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.distribution import ZERO, Distribution, Pair
from xlbayes.errors import OutOfRange
from xlbayes.families import Beta
from xlbayes.hierarchical.population import LOCATION_SD, Population, RisingFactorials
from xlbayes.models.share import ShareData
from xlbayes.numerics.point import Axis, Point


class Shares(Population):
    """The beta-binomial model, as for conversion rates by store: successes ~ Binomial(trials, p)."""

    model = "binomial"
    axis = Axis.LOGIT

    def __init__(self, successes: Array, trials: Array, spread_prior: Distribution | None = None) -> None:
        ShareData(successes, trials - successes)  # refuses what is negative
        super().__init__(successes, trials, spread_prior)
        self._successes, self._failures, self._trials = (
            RisingFactorials(counts, self.repeats)
            for counts in (self.outcomes, self.sizes - self.outcomes, self.sizes)
        )
        if not (self._successes.total and self._failures.total):
            raise OutOfRange(
                f"data has no {'failure' if self._successes.total else 'success'} in any group, so nothing "
                "says how rare one is; add data, or give each group a prior with POSTERIOR."
            )
        self._pooled = Point.from_logit(np.log(self._successes.total / self._failures.total))
        self._variance = self._pooled.x * self._pooled.complement
        self.cost = sum(len(tally.counts) for tally in (self._successes, self._failures, self._trials))
        self.spread_range = ((self._trials.total * self._variance) ** -0.5, 1.0)
        self.likelihood_order = 2 * int(np.count_nonzero((successes > 0) & (successes < trials)))

    def log_density(self, location: Array, spread: Array) -> Array:
        mean = Point.from_logit(location)
        alpha, beta = spread**-2.0 / mean.complement, spread**-2.0 / mean.x
        density: Array = (
            self._successes.total * (mean.log - self._pooled.log)
            + self._failures.total * (mean.log_complement - self._pooled.log_complement)
            + self._successes.log_sum(alpha)
            + self._failures.log_sum(beta)
            - self._trials.log_sum(alpha + beta)
            - ((location - self.axis.position(self._pooled)) / LOCATION_SD) ** 2 / 2
        )
        return density

    def rough_location(self, spread: Array) -> Pair:
        repeats, outcomes, sizes = self.in_bands
        worth = repeats / (1 + self._variance * np.maximum(sizes - 1, 0) * spread[:, None] ** 2)
        successes = worth @ outcomes + LOCATION_SD**-2 / self._pooled.complement
        failures = worth @ (sizes - outcomes) + LOCATION_SD**-2 / self._pooled.x
        return np.log(successes / failures), np.sqrt(1 / successes + 1 / failures)

    def moments(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        alpha, beta = _shapes(location, spread, outcomes, sizes)
        total = alpha + beta
        mean = alpha / total
        return mean, mean * (beta / total) / (total + 1)

    def coordinates(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        alpha, beta = _shapes(location, spread, outcomes, sizes)
        return np.log(alpha), np.log(beta)

    def groups_at(self, location: Array, spread: Array, first: Array, second: Array) -> Pair:
        alpha, beta = _shapes(location, spread, ZERO, ZERO)
        successes = np.exp(first) - alpha
        return successes, successes + (np.exp(second) - beta)

    def member(self, mean: Array, variance: Array) -> Distribution:
        mean = np.minimum(mean, 1 - 1e-16)
        total = np.maximum(mean * (1 - mean) / variance - 1, 1e-12)
        return Beta.unchecked(alpha=mean * total, beta=(1 - mean) * total)


def _shapes(location: Array, spread: Array, successes: Array, trials: Array) -> Pair:
    """Of a group's posterior."""
    alpha = spread**-2.0 / special.expit(-location) + successes
    return alpha, spread**-2.0 / special.expit(location) + (trials - successes)
