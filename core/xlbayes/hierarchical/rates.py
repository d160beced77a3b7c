"""Poisson rates from one Gamma. The location is the log of its mean, and the spread is its SD over its mean.

Neither hyperprior depends on the unit of exposure.
"""

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array
from xlbayes.distribution import Distribution, Pair
from xlbayes.errors import OutOfRange
from xlbayes.families import Gamma
from xlbayes.hierarchical.population import LOCATION_SD, Population, RisingFactorials
from xlbayes.limits import require_moderate
from xlbayes.numerics.condense import condensed
from xlbayes.numerics.point import Axis


class Rates(Population):
    """The gamma-Poisson model, as for failures by machine: events ~ Poisson(rate * exposure)."""

    model = "poisson"
    axis = Axis.LOG

    def __init__(self, events: Array, exposure: Array, spread_prior: Distribution | None = None) -> None:
        validate.non_negative("events", events)
        validate.non_negative("exposure", exposure)
        validate.positive("The exposure of a group with events", exposure[events > 0])
        require_moderate("The exposure in data", exposure)
        super().__init__(events, exposure, spread_prior)
        if not events.any():
            raise OutOfRange(
                "data has no events in any group, so nothing says how rare one is; "
                "add data, or give each group a prior with POSTERIOR."
            )
        self._events = RisingFactorials(self.outcomes, self.repeats)
        exposed = exposure > 0
        self._exposures, self._groups = condensed(exposure[exposed])
        self._events_there = condensed(exposure[exposed], events[exposed])[1]
        self.cost = len(self._exposures)
        self._pooled = events.sum() / exposure.sum()
        self.spread_range = (self._events.total**-0.5, 1.0)
        self.likelihood_order = 2 * int(np.count_nonzero(events))

    def log_density(self, location: Array, spread: Array) -> Array:
        shape, offset = spread**-2.0, location - np.log(self._pooled)
        shapes, places = np.unique(shape, return_inverse=True)
        stretch = np.log1p((np.exp(location) / shape)[:, None] * self._exposures)
        density: Array = (
            self._events.log_sum(shapes)[places]
            + self._events.total * offset
            - shape * (stretch @ self._groups)
            - stretch @ self._events_there
            - (offset / LOCATION_SD) ** 2 / 2
        )
        return density

    def rough_location(self, spread: Array) -> Pair:
        repeats, outcomes, sizes = self.in_bands
        worth = repeats / (1 + self._pooled * sizes * spread[:, None] ** 2)
        events = worth @ outcomes + LOCATION_SD**-2
        return np.log(events / (worth @ sizes + LOCATION_SD**-2 / self._pooled)), events**-0.5

    def moments(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        shape = spread**-2.0
        rate = shape * np.exp(-location) + sizes
        mean = (shape + outcomes) / rate
        return mean, mean / rate

    def coordinates(self, location: Array, spread: Array, outcomes: Array, sizes: Array) -> Pair:
        return np.log(spread**-2.0 + outcomes), np.log(spread**-2.0 * np.exp(-location) + sizes)

    def groups_at(self, location: Array, spread: Array, first: Array, second: Array) -> Pair:
        return np.exp(first) - spread**-2.0, np.exp(second) - spread**-2.0 * np.exp(-location)

    def member(self, mean: Array, variance: Array) -> Distribution:
        rate = mean / variance
        return Gamma.unchecked(alpha=mean * rate, rate=rate)
