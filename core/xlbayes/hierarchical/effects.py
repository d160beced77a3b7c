"""True values behind estimates, from one normal distribution whose mean has a flat hyperprior."""

import numpy as np

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution, Pair
from xlbayes.families import Flat, Normal
from xlbayes.hierarchical.population import Population
from xlbayes.limits import require_moderate
from xlbayes.models import EstimateData
from xlbayes.numerics.condense import condensed
from xlbayes.numerics.point import Axis


class Effects(Population):
    """Random-effects meta-analysis: estimate ~ Normal(effect, standard error), effect ~ Normal(mean, spread).

    A group's size is the precision of its estimate.
    """

    model = "estimate"
    axis = Axis.LINEAR
    # Estimates have no natural unit for a proper default (Gelman et al., Bayesian Data Analysis, 5.4).
    default_spread_prior = Flat()

    def __init__(
        self, estimates: Array, standard_errors: Array, spread_prior: Distribution | None = None
    ) -> None:
        EstimateData(estimates, standard_errors)  # refuses what is not estimates
        require_moderate("data", np.append(standard_errors[standard_errors < np.inf], abs(estimates).max()))
        precisions = standard_errors**-2.0
        super().__init__(estimates, precisions, spread_prior)
        widest = np.ptp(estimates) + standard_errors[precisions > 0].max()
        # Groups enter the likelihood by their number, sum and sum of squares at each precision.
        self._centre = precisions @ estimates / precisions.sum()
        seen = precisions > 0
        offsets, precisions = estimates[seen] - self._centre, precisions[seen]
        self._precisions, self._groups = condensed(precisions)
        self._sums, self._squares = (condensed(precisions, each)[1] for each in (offsets, offsets**2))
        self.cost = len(self._precisions)
        self.spread_range = (precisions.sum() ** -0.5, widest)
        self.likelihood_order = self.informative - 1

    def log_density(self, location: Array, spread: Array) -> Array:
        widening, offset = 1 + self._precisions * spread[:, None] ** 2, location - self._centre
        weights = self._precisions / widening
        squares = weights @ self._squares - offset * (
            2 * weights @ self._sums - offset * (weights @ self._groups)
        )
        density: Array = -(squares + np.log(widening) @ self._groups) / 2
        return density

    def rough_location(self, spread: Array) -> Pair:
        weights = self._precisions / (1 + self._precisions * spread[:, None] ** 2)
        total = weights @ self._groups
        return self._centre + weights @ self._sums / total, total**-0.5

    def moments(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        prior = spread**-2.0
        variance = 1 / (prior + sizes)
        return (prior * location + sizes * outcomes) * variance, variance

    def coordinates(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        return outcomes, np.log(spread**-2.0 + sizes)

    def groups_at(self, location: Array, spread: Array, first: Array, second: Array) -> Pair:
        return first, np.exp(second) - spread**-2.0

    def member(self, mean: Array, variance: Array) -> Distribution:
        return Normal.unchecked(location=mean, scale=np.sqrt(variance))
