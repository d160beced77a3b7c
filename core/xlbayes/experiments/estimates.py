"""Each arm's figure and its uncertainty, and those as the data value that a prior is updated with."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from xlbayes.arrays import Array, quiet
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.families import Beta, Gamma, StudentT
from xlbayes.likelihood import Data
from xlbayes.models import BinomialData, NormalData, PoissonData

Outcome: TypeAlias = Literal["yes/no", "counts", "averages"]

# From here on, Student's 95% interval is within 1.2% of the normal one.
_AMPLE_FREEDOM = 100
_MOST_FREEDOM = 1e12
_FEWEST_FREEDOM = 2  # for the mean to exist


def trial_variance(outcome: Outcome, level: Array) -> Array:
    """The variance of one unit of size, if they are independent. For averages it is only a shape."""
    if outcome == "averages":
        return np.ones_like(level)
    return np.maximum(level * (1 - level) if outcome == "yes/no" else level, 0)


@dataclass(frozen=True)
class Estimates:
    """For each arm, a level with a variance that rests on `freedom` degrees of freedom.

    The variance is trial_variance(level) / size, so `sizes` are effective sample sizes (Kish, 1965). They
    stay finite where an arm has no events. They are NaN for averages whose spread is unknown.
    """

    outcome: Outcome
    levels: Array
    sizes: Array
    freedom: Array

    @property
    def are_known(self) -> bool:
        return bool(np.isfinite(self.sizes).all())

    @property
    def variances(self) -> Array:
        return trial_variance(self.outcome, self.levels) / self.sizes

    @quiet
    def data(self) -> Data:
        """Independent trials that say as much: the very counts, where nothing had to be allowed for."""
        if not self.are_known:
            raise OutOfRange("The spread of these averages is unknown or 0; give SDs, or more rows or days.")
        freedom = np.minimum(self.freedom, _MOST_FREEDOM)
        if self.outcome == "averages" or self._needs_student(freedom):
            whole = np.maximum(np.floor(freedom + 1e-6), _FEWEST_FREEDOM)
            widening = reach(freedom) / reach(whole)
            return NormalData(whole + 1, self.levels, widening * np.sqrt(self.variances * (whole + 1)))
        # Korn and Graubard (1998): fewer trials stand in for Student's wider interval.
        sizes = self.sizes * np.where(np.isinf(self.freedom), 1, (reach(np.inf) / reach(freedom)) ** 2)
        # Events are whole, so the size is then set to keep the level.
        rarer = self._room()
        events = np.where(rarer > 0, np.maximum(np.rint(rarer * sizes), 1), 0)
        sizes = np.where(rarer > 0, events / rarer, sizes)
        if self.outcome == "counts":
            return PoissonData(events, sizes)
        trials = np.maximum(np.rint(sizes), 1)
        return BinomialData(np.where(self.levels > 0.5, trials - events, events), trials)

    @quiet
    def events(self) -> Array:
        """How many of the rarer outcome each level rests on, in effect: for an amount, 1 / CV^2."""
        return self.levels**2 * self.sizes if self.outcome == "averages" else self._room() * self.sizes

    def _room(self) -> Array:
        """How far each level is from the nearer end of its range."""
        return np.minimum(self.levels, 1 - self.levels) if self.outcome == "yes/no" else self.levels

    def _needs_student(self, freedom: Array) -> bool:
        """Few units call for its long tails, unless those would run past the end of the range."""
        fits = self._room() > special.stdtrit(freedom, 0.995) * np.sqrt(self.variances)
        return bool(freedom.min() < _AMPLE_FREEDOM and fits.all())


def reach(freedom: Array | float) -> Array:
    """Half of a 95% interval, in standard errors."""
    return special.stdtrit(np.minimum(freedom, _MOST_FREEDOM), 0.975)


def default_posterior(data: Data) -> Distribution:
    """After a flat prior, or for counts the Jeffreys prior."""
    if isinstance(data, BinomialData):
        return Beta(data.successes + 1, data.trials - data.successes + 1)
    if isinstance(data, PoissonData):
        return Gamma(data.events + 0.5, data.exposure)
    assert isinstance(data, NormalData)
    return StudentT(data.n - 1, data.centre, data.sd / np.sqrt(data.n))
