"""A sample from one family with every parameter unknown, where some values may be only lower bounds."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from xlbayes.arrays import Array, quiet
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.limits import require_moderate
from xlbayes.modelling.fits.funnel import Funnel, Unfunnelled
from xlbayes.modelling.graph.gradient import gradient
from xlbayes.modelling.graph.nodes import Axis, Node, constant
from xlbayes.modelling.graph.program import Program
from xlbayes.modelling.graph.sums import fused, total
from xlbayes.modelling.language.laws import Family
from xlbayes.sampling.fitting import Fit, Method, fit
from xlbayes.sampling.posterior import PosteriorTarget
from xlbayes.sampling.priors import Parameter, Priors, assign
from xlbayes.sampling.target import Gaussian

# In rows visited by one evaluation, of which a fit makes thousands.
MAX_COST = 1_000_000


class RoughEstimate(NamedTuple):
    """A parameter with its default prior, a rough value for it, and the size of a large change in it."""

    parameter: Parameter
    value: float
    unit: float


class FamilyFit(ABC):
    """A family states its rough estimates. Its density and its tail are those of any model."""

    kind: ClassVar[type[Distribution]]
    # Parameters that the data cannot bound from above, so that a flat prior leaves the posterior improper.
    unbounded: ClassVar[tuple[str, ...]] = ()
    # A value censored here says nothing, since every value is at least this.
    floor: ClassVar[float] = 0.0
    # What one distinct value adds to the cost. It is nothing where a few sums stand in for the values.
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
        self.cost = self._affordable_cost(values, failed)
        estimates = self.estimates(values, failed)
        self.parameters = assign([estimate.parameter for estimate in estimates], priors)
        self._require_information(values, failed)
        centre, units = np.transpose([(estimate.value, estimate.unit) for estimate in estimates])
        self.guess = Gaussian(centre, np.diag(units / np.sqrt(failed.sum() + 1)))
        self._program = self._compiled(values, failed)
        is_free = not any(each.stated and each.prior for each in self.parameters)
        self._funnel = self.funnel(values.max()) if is_free and failed.mean() < 0.5 else None

    def fitted(self, method: Method = "mcmc", seed: int = 1, draws: int = 0) -> Fit:
        """The approximations are normal in the parameters' own logs, funnel or not."""
        funnel = self._funnel if method == "mcmc" else None
        return fit(Unfunnelled(self, funnel) if funnel else PosteriorTarget(self), method, seed, draws)

    def funnel(self, end: float) -> Funnel | None:
        """That of a test which most units survive to this end, if the family has one."""
        return None

    @abstractmethod
    def checked(self, values: Array, failed: Array) -> Array:
        """The values, if the family can produce them."""

    @abstractmethod
    def estimates(self, values: Array, failed: Array) -> list[RoughEstimate]: ...

    def log_likelihood(self, values: Array) -> tuple[Array, Array]:
        found = self._program.table(values, lambda rows: rows.T[..., None])
        return found[:, 0], found[:, 1:]

    def _compiled(self, values: Array, failed: Array) -> Program:
        """The log likelihood, and then its slope in each parameter."""
        leaves = [Node(bounds=(0.0 if each.positive else -np.inf, np.inf)) for each in self.parameters]
        law, rows = Family(self.kind, leaves), Axis(len(values))
        x = constant(values, rows)
        exact = total(law.log_density(x), rows, np.flatnonzero(failed))
        reached = total(law.log_tail(x - float(law.counts), upper=True), rows, np.flatnonzero(~failed))
        whole = fused(exact + reached)
        return Program(leaves, [whole, *gradient(whole, leaves)])

    def _affordable_cost(self, values: Array, failed: Array) -> int:
        costs = {
            "uncensored": (len(np.unique(values[failed])), self.observed_cost),
            "censored": (len(np.unique(values[~failed])), self.censored_cost),
        }
        for kind, (distinct, each) in costs.items():
            if distinct * each > MAX_COST:
                raise OutOfRange(
                    f"observations has {distinct:,} different {kind} values, and the limit for this family "
                    f"is {MAX_COST // each:,}; round them to fewer digits."
                )
        return 1 + sum(distinct * each for distinct, each in costs.values())

    def _require_information(self, values: Array, failed: Array) -> None:
        for parameter in self.parameters:
            name, flat = parameter.name, parameter.prior is None
            if flat and name in self.unbounded:
                raise OutOfRange(
                    f"priors is Flat for {name}, which no data can bound from above, so the posterior is "
                    "improper; leave its prior blank for the default one."
                )
            if flat and not (failed.any() and np.ptp(values[failed])):
                raise OutOfRange(
                    f"observations has under 2 different uncensored values, too few for a Flat prior on "
                    f"{name}; add data, or give a proper prior for every parameter."
                )
            if not parameter.stated and not (failed.any() and np.ptp(values)):
                raise OutOfRange(
                    "observations needs 2 different values, one of them uncensored, to scale the default "
                    f"prior on {name}; add data, or give a proper prior for every parameter."
                )
