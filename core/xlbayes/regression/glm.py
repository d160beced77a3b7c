"""Logistic and Poisson regression: counts whose mean is a size times a function of the predictors."""

import copy
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from xlbayes.arrays import Array, floats
from xlbayes.regression.design import blocks

_MADE_UP = 0.5  # trials or events, for each coefficient
_MOST_NEWTON_STEPS = 100
# In log density. A Newton step that promises no more is a ten-thousandth of an SD long.
_LEAST_GAIN = 1e-8


class CountLikelihood(ABC):
    """The likelihood of standardised coefficients. Rows with equal predictors are added together."""

    def __init__(self, design: Array, counts: Array, sizes: Array) -> None:
        # Equal rows have equal sums, and one key sorts many times faster than all the columns.
        order = np.argsort((design * np.cos(np.arange(design.shape[1]))).sum(axis=1))
        design = design[order]
        starts = np.flatnonzero(np.append(True, (design[1:] != design[:-1]).any(axis=1)))
        self.design = design[starts]
        self.counts = np.add.reduceat(counts[order], starts)
        self.sizes = np.add.reduceat(sizes[order], starts)
        # With this many trials, the rounding in 1 + odds would show.
        self._many_trials = self.sizes.sum() > 1e8
        self._totals = self.counts @ self.design
        self._sized_design = self.sizes[:, None] * self.design

    @staticmethod
    @abstractmethod
    def mean(predictor: Array) -> Array:
        """The expected count per unit of size."""

    @staticmethod
    @abstractmethod
    def simulate(mean: Array, size: float, random: np.random.Generator) -> Array:
        """A count for each of these means."""

    @abstractmethod
    def pooled(self) -> float:
        """The linear predictor that fits if no term matters; finite even with no events."""

    @abstractmethod
    def _cumulant(self, predictor: Array) -> tuple[Array, Array]:
        """The log partition function, and its slope, which is the mean."""

    @abstractmethod
    def residuals(self, predictor: Array) -> tuple[Array, Array]:
        """Each row's count less its expected count, and the variance of that."""

    def evaluate(self, coefficients: Array) -> tuple[Array, Array]:
        value, gradient = coefficients @ self._totals, self._totals
        for rows in blocks(len(self.design), len(coefficients)):
            cumulant, mean = self._cumulant(coefficients @ self.design[rows].T)
            value -= cumulant @ self.sizes[rows]
            gradient = gradient - mean @ self._sized_design[rows]
        return value, gradient

    def has_maximum(self, columns: Array) -> bool:
        """Whether the likelihood falls in every direction that these (independent) columns span.

        If a Newton step moves no row's predictor by as much as 1, the residuals that it predicts keep
        their signs and are orthogonal to the columns, which rules out a separating direction.
        Under separation the steps never shrink.
        """
        basis = np.linalg.qr(columns)[0]
        predictor = basis @ (basis.T @ self._rough_predictor())
        for _ in range(_MOST_NEWTON_STEPS):
            residuals, variances = self.residuals(predictor)
            curvatures, axes = np.linalg.eigh(basis.T @ (variances[:, None] * basis))
            if not curvatures[0] > 1e-13 * curvatures[-1]:  # singular, to the digits of a float
                return False
            step = basis @ (axes @ (residuals @ basis @ axes / curvatures))
            if abs(step).max() < 0.5:
                return True
            height = self._height(predictor)
            rounding = 1e-12 * abs(height)
            # A step of 0.1 changes the curvature by 10% at most, so it cannot overshoot.
            while abs(step).max() > 0.1 and not self._height(predictor + step) >= height - rounding:
                step /= 2
            predictor = predictor + step
        return False

    def mode_under(self, widths: Array, offsets: Array) -> tuple[Array, Array]:
        """The posterior mode under normal priors of these SDs, and the covariance that its curvature implies.

        Coefficients are offsets from the fit in which no term matters. Newton's method starts at `offsets`.
        """
        pooled = self.pooled()

        def height(offsets: Array) -> float:
            return self._height(pooled + self.design @ offsets) - float(((offsets / widths) ** 2).sum()) / 2

        for _ in range(_MOST_NEWTON_STEPS):
            residuals, variances = self.residuals(pooled + self.design @ offsets)
            curvature = self.design.T @ (variances[:, None] * self.design)
            # The tiny ridge keeps collinear terms invertible under the widest priors.
            covariance = np.linalg.inv(curvature + np.diag(widths**-2.0 + 1e-13 * curvature.diagonal()))
            slope = residuals @ self.design - offsets / widths**2
            step, start = covariance @ slope, height(offsets)
            while step @ slope > _LEAST_GAIN and not height(offsets + step) >= start:
                step /= 2
            if not step @ slope > _LEAST_GAIN:
                break
            offsets = offsets + step
        return offsets, covariance

    def influence(self, widths: Array) -> tuple[Array, Array]:
        """At the mode under these priors, each row's variance for each unit of its size, and its leverage."""
        offsets, covariance = self.mode_under(widths, np.zeros(len(widths)))
        variances = self.residuals(self.pooled() + self.design @ offsets)[1]
        return variances / self.sizes, variances * np.vecdot(self.design @ covariance, self.design)

    def with_made_up_data(self, leverages: Array) -> "CountLikelihood":
        """With half a trial or event for each coefficient, shared out by leverage, after Firth (1993).

        Without them, a label with no event would have a rate as low as its prior allows. The data keep their
        size, since any that were only added would narrow the intervals.
        """
        blend = copy.copy(self)
        blend.counts = self._blended(_MADE_UP * leverages)
        blend._totals = blend.counts @ self.design
        return blend

    @abstractmethod
    def _blended(self, added: Array) -> Array:
        """Each row's count, with so much made-up data in it."""

    @abstractmethod
    def _rough_predictor(self) -> Array:
        """Each row's predictor as its own count suggests."""

    def _height(self, predictor: Array) -> float:
        return float(self.counts @ predictor - self.sizes @ self._cumulant(predictor)[0])


class LogisticLikelihood(CountLikelihood):
    """Successes ~ Binomial(trials, 1 / (1 + exp(-x b))), as for purchases by price."""

    def _blended(self, added: Array) -> Array:
        # At the pooled rate, where Firth's are at a half, which suits rare outcomes.
        return floats(self.sizes * (self.counts + added * self.mean(self.pooled())) / (self.sizes + added))

    @staticmethod
    def mean(predictor: Array) -> Array:
        return special.expit(predictor)

    @staticmethod
    def simulate(mean: Array, size: float, random: np.random.Generator) -> Array:
        return random.binomial(int(size), mean)

    def pooled(self) -> float:
        return float(np.log((self.counts.sum() + 0.5) / ((self.sizes - self.counts).sum() + 0.5)))

    def _cumulant(self, predictor: Array) -> tuple[Array, Array]:
        if predictor.max() > 700 or self._many_trials:  # exp overflows at 709
            return np.logaddexp(0, predictor), special.expit(predictor)
        # Sampling spends most of its time here, and this is several times quicker than the above.
        odds = np.exp(predictor)
        total = odds + 1
        odds /= total
        return np.log(total, out=total), odds

    def residuals(self, predictor: Array) -> tuple[Array, Array]:
        success, failure = special.expit(predictor), special.expit(-predictor)
        return self.counts * failure - (self.sizes - self.counts) * success, self.sizes * success * failure

    def _rough_predictor(self) -> Array:
        return np.log((self.counts + 0.5) / (self.sizes - self.counts + 0.5))


class PoissonLikelihood(CountLikelihood):
    """Events ~ Poisson(exposure * exp(x b)), as for claims by age."""

    def _blended(self, added: Array) -> Array:
        total = self.counts.sum()  # which gains only the half event of Jeffreys's prior
        return floats((self.counts + added) * min(1, (total + _MADE_UP) / (total + added.sum() or 1)))

    @staticmethod
    def mean(predictor: Array) -> Array:
        return np.exp(predictor)

    @staticmethod
    def simulate(mean: Array, size: float, random: np.random.Generator) -> Array:
        expected = mean * size
        # numpy refuses a mean past 9e18, where the noise is far below the last digit shown anyway.
        return np.where(expected < 1e18, random.poisson(np.minimum(expected, 1e18)), expected)

    def pooled(self) -> float:
        return float(np.log((self.counts.sum() + 0.5) / self.sizes.sum()))

    def _cumulant(self, predictor: Array) -> tuple[Array, Array]:
        rate = np.exp(predictor)
        return rate, rate

    def residuals(self, predictor: Array) -> tuple[Array, Array]:
        expected = self.sizes * np.exp(predictor)
        return self.counts - expected, expected

    def _rough_predictor(self) -> Array:
        return np.log((self.counts + 0.5) / self.sizes)
