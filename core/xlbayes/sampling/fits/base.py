"""A sample from one family with every parameter unknown, where some values may be only lower bounds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from xlbayes.arrays import Array, quiet
from xlbayes.errors import OutOfRange
from xlbayes.families import LogNormal, Normal
from xlbayes.limits import require_moderate
from xlbayes.sampling.priors import Parameter, Priors, assign
from xlbayes.sampling.target import Gaussian, blocks

# Default priors are centred on a rough estimate. A positive parameter may be 100 times more or less.
LOG_SD = 2.5
# A location may lie this many SDs of the data away, as it does when nearly all of it is censored.
LOCATION_WIDTH = 25.0
# In rows visited by one evaluation, of which a fit makes thousands.
MAX_COST = 1_000_000


class Frequencies(NamedTuple):
    """Distinct values, and how often each occurs."""

    values: Array
    repeats: Array

    @classmethod
    def of(cls, values: Array) -> "Frequencies":
        distinct, repeats = np.unique(values, return_counts=True)
        return cls(distinct, repeats.astype(float))

    def part(self, rows: slice) -> "Frequencies":
        return Frequencies(self.values[rows], self.repeats[rows])


class RoughEstimate(NamedTuple):
    """A parameter with its default prior, a rough value for it, and the size of a large change in it."""

    parameter: Parameter
    value: float
    unit: float


def positive(name: str, value: float, log_sd: float = LOG_SD, tilt: float = 1.0) -> RoughEstimate:
    return RoughEstimate(
        Parameter(name, LogNormal(np.log(value * tilt), log_sd), positive=True), value, value
    )


def location(name: str, value: float, spread: float) -> RoughEstimate:
    return RoughEstimate(Parameter(name, Normal(value, LOCATION_WIDTH * spread)), value, spread)


def rough_sd(values: Array, failed: Array) -> float:
    """Censored values tend to sit together at the end of a study, so they count only when needed."""
    return next((float(part.std()) for part in (values[failed], values) if len(part) and np.ptp(part)), 1.0)


class FamilyFit(ABC):
    """A family states its rough estimates, and its density and upper tail with their slopes."""

    # Parameters that the data cannot bound from above, so that a flat prior leaves the posterior improper.
    unbounded: ClassVar[tuple[str, ...]] = ()
    # A value censored here says nothing, since every value is at least this.
    floor: ClassVar[float] = 0.0
    # What one distinct value adds to the cost. It is nothing where `totals` stand in for the values.
    observed_cost: ClassVar[int] = 0
    censored_cost: ClassVar[int] = 100

    @quiet
    def __init__(self, values: Array, failed: Array | None = None, priors: Priors = None) -> None:
        """`failed` is False where the true value is only known to be above the one given."""
        failed = np.ones(len(values), dtype=bool) if failed is None else failed
        values = self.checked(values, failed)
        informative = failed | (values > self.floor)
        values, failed = values[informative], failed[informative]
        if not len(values):
            raise OutOfRange("observations has no values to fit; point it at a range that holds the data.")
        require_moderate("observations", abs(values).max(keepdims=True))
        self.observed, self.censored = Frequencies.of(values[failed]), Frequencies.of(values[~failed])
        self.cost = self._affordable_cost()
        self.count = float(failed.sum())
        estimates = self.estimates(values, failed)
        self.sums = [terms @ self.observed.repeats for terms in self.totals(self.observed.values)]
        self.parameters = assign([estimate.parameter for estimate in estimates], priors)
        self._require_information(values)
        self._units = np.array([estimate.unit for estimate in estimates])
        self._positive = np.array([parameter.positive for parameter in self.parameters])
        centre = np.array([estimate.value for estimate in estimates])
        self.guess = Gaussian(centre, np.diag(self._units / np.sqrt(self.count + 1)))

    @abstractmethod
    def checked(self, values: Array, failed: Array) -> Array:
        """The values, if the family can produce them."""

    @abstractmethod
    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]: ...

    def totals(self, values: Array) -> list[Array]:
        """Functions of the values whose `sums` are sufficient, if the family has any."""
        return []

    @abstractmethod
    def log_density(self, data: Frequencies, *parameters: Array) -> list[Array]:
        """For a column of each parameter: the total log density, then its slope in each parameter."""

    @abstractmethod
    def censored_terms(self, data: Frequencies, *parameters: Array) -> list[Array]:
        """The same for the log probability of reaching these values."""

    def log_likelihood(self, values: Array) -> tuple[Array, Array]:
        columns, total = values.T[:, :, None], np.zeros((1 + values.shape[1], len(values)))
        for rows in blocks(len(self.observed.values), len(values)) if self.observed_cost else [slice(None)]:
            total += self.log_density(self.observed.part(rows), *columns)
        for rows in blocks(len(self.censored.values), len(values)):
            total += self.censored_terms(self.censored.part(rows), *columns)
        return total[0], total[1:].T

    def differenced(
        self, tail: Callable[..., Array], data: Frequencies, parameters: Sequence[Array]
    ) -> list[Array]:
        """`censored_terms` from the tail alone, for a family in which its slopes have no closed form."""
        columns, size = np.array(parameters), len(parameters)
        steps = 1e-5 * np.where(self._positive[:, None, None], columns, self._units[:, None, None])
        probes = np.hstack([np.zeros((size, 1)), np.eye(size), -np.eye(size)])[:, :, None, None]
        totals = np.log(tail(*(columns[:, None] + probes * steps[:, None]))) @ data.repeats
        return [totals[0], *((totals[1 : size + 1] - totals[size + 1 :]) / (2 * steps[..., 0]))]

    def _affordable_cost(self) -> int:
        costs = {
            "uncensored": (len(self.observed.values), self.observed_cost),
            "censored": (len(self.censored.values), self.censored_cost),
        }
        for kind, (distinct, each) in costs.items():
            if distinct * each > MAX_COST:
                raise OutOfRange(
                    f"observations has {distinct:,} different {kind} values, and the limit for this family "
                    f"is {MAX_COST // each:,}; round them to fewer digits."
                )
        return 1 + sum(distinct * each for distinct, each in costs.values())

    def _require_information(self, values: Array) -> None:
        for parameter in self.parameters:
            name, flat = parameter.name, parameter.prior is None
            if flat and name in self.unbounded:
                raise OutOfRange(
                    f"priors is Flat for {name}, which no data can bound from above, so the posterior is "
                    "improper; leave its prior blank for the default one."
                )
            if flat and len(self.observed.values) < 2:
                raise OutOfRange(
                    f"observations has under 2 different uncensored values, too few for a Flat prior on "
                    f"{name}; add data, or give a proper prior for every parameter."
                )
            if not parameter.stated and not (self.count and np.ptp(values)):
                raise OutOfRange(
                    "observations needs 2 different values, one of them uncensored, to scale the default "
                    f"prior on {name}; add data, or give a proper prior for every parameter."
                )
