"""True values behind estimates, from one normal distribution whose mean has a flat hyperprior."""

import numpy as np

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution, Pair
from xlbayes.families import Flat, Normal
from xlbayes.hierarchical.population import Population
from xlbayes.limits import require_moderate
from xlbayes.models import EstimateData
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
        self.cost = len(self.sizes)
        self.spread_range = (precisions.sum() ** -0.5, widest)
        self.likelihood_order = self.informative - 1

    def log_density(self, location: Array, spread: Array) -> Array:
        widening = 1 + self.sizes * spread[:, None] ** 2
        squares = (self.outcomes - location[:, None]) ** 2 * self.sizes / widening
        density: Array = -(squares + np.log(widening)) @ self.repeats / 2
        return density

    def rough_location(self, spread: Array) -> Pair:
        weights = self.repeats * self.sizes / (1 + self.sizes * spread[:, None] ** 2)
        return weights @ self.outcomes / weights.sum(axis=1), weights.sum(axis=1) ** -0.5

    def moments(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        prior = spread**-2.0
        variance = 1 / (prior + sizes)
        return (prior * location + sizes * outcomes) * variance, variance

    def member(self, mean: Array, variance: Array) -> Distribution:
        return Normal.unchecked(location=mean, scale=np.sqrt(variance))
