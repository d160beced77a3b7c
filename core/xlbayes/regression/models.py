"""Linear, logistic and Poisson regression as models, with their default priors and their refusals."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.families import Exponential, Flat, Normal
from xlbayes.limits import require_moderate
from xlbayes.regression.design import INTERCEPT, Design
from xlbayes.regression.glm import CountLikelihood, LogisticLikelihood
from xlbayes.regression.joint_prior import JointPrior
from xlbayes.regression.widths import PRIOR_WIDTH, Bulk, yielding_widths
from xlbayes.sampling.priors import Parameter, Priors, assign
from xlbayes.sampling.target import Gaussian, triangular_factor

RESIDUAL_SD = "Residual SD"
PROPER_REMEDY = "leave priors blank for the default ones"


class Regression(ABC):
    """The coefficients are those reported; the likelihood sees them standardised."""

    parameters: Sequence[Parameter]
    guess: Gaussian
    cost: int
    # Whether the fitted curve is a probability.
    bounded = False

    def __init__(
        self, design: Design, priors: Priors, centre: float, widths: Array, others: list[Parameter]
    ) -> None:
        """`centre` is the likely predictor at the mean of x, and `widths` the SDs of the default priors."""
        self.design = design
        slopes = zip(design.names[1:], widths[1:] / design.scales[1:], strict=True)
        defaults = [Parameter(design.names[0], None), *(Parameter(n, Normal(0.0, sd)) for n, sd in slopes)]
        self.parameters = assign([*defaults, *others], priors)
        # The default prior is on the intercept at the mean of x, since x = 0 may lie far from the data.
        self._centre = centre
        self._centre_precision = 0.0 if self.parameters[0].stated else widths[0] ** -2
        self.flat = np.array([p.stated and p.prior is None for p in self.parameters[: design.size]])
        design.require_independent(self.flat)
        # Each prior, taken as normal, is one more observation of the standardised coefficients.
        middles, weights = np.transpose([p.rough_normal() for p in self.parameters[: design.size]])
        centring = np.sqrt(self._centre_precision)
        self._prior_rows = np.vstack(
            [weights[:, None] * design.to_reported, centring * np.eye(1, design.size)]
        )
        self._prior_outcomes = np.append(weights * middles, centring * centre)

    def priors(self) -> list[tuple[str, Distribution]]:
        """Each parameter's name and prior, with the defaults rounded for reading."""
        found = [(each.name, each.prior or Flat()) for each in self.parameters]
        if self._centre_precision:
            found[0] = (f"{INTERCEPT}, at the mean of x", Normal(self._centre, self._centre_precision**-0.5))
        return [
            (name, prior if each.stated else _rounded(prior))
            for (name, prior), each in zip(found, self.parameters, strict=True)
        ]

    def log_likelihood(self, values: Array) -> tuple[Array, Array]:
        """Includes the default prior of the intercept, which involves every coefficient."""
        size, standardise = self.design.size, self.design.standardise
        coefficients = values[:, :size] @ standardise.T
        value, gradient = self._standard_likelihood(coefficients, values[:, size:])
        if self._centre_precision:
            offset = coefficients[:, 0] - self._centre
            value -= self._centre_precision / 2 * offset**2
            gradient[:, 0] -= self._centre_precision * offset
        gradient[:, :size] = gradient[:, :size] @ standardise
        return value, gradient

    @abstractmethod
    def expected(self, predictor: Array) -> Array:
        """The fitted curve at these values of the linear predictor."""

    @abstractmethod
    def simulate(self, expected: Array, draws: Array, size: float, random: np.random.Generator) -> Array:
        """A new observation for each draw of the parameters."""

    @abstractmethod
    def _standard_likelihood(self, coefficients: Array, others: Array) -> tuple[Array, Array]: ...

    def _least_squares(self, rows: Array, outcomes: Array) -> Gaussian:
        """The coefficients, were these standardised rows measured with unit error and each prior normal."""
        size, to_reported = self.design.size, self.design.to_reported
        system = np.vstack([rows, self._prior_rows])
        right = np.concatenate([outcomes, self._prior_outcomes])
        triangle = triangular_factor(np.column_stack([system, right]))
        root = to_reported @ np.linalg.inv(triangle[:size, :size])
        return Gaussian(root @ triangle[:size, size], root)


def _rounded(default: Distribution) -> Distribution:
    """To the third digit of its last parameter, which is its scale or its rate."""
    terms = list(default.terms().values())
    digits = 2 - int(np.floor(np.log10(terms[-1])))
    return type(default)(*(round(float(term), digits) for term in terms))


class LinearRegression(Regression):
    """Normal errors of one unknown SD. The data enter only through a small triangular matrix."""

    def __init__(self, design: Design, y: Array, priors: Priors = None) -> None:
        require_moderate("y", abs(y).max(keepdims=True))
        size, self.count, mean, sd = design.size, len(y), y.mean(), y.std()
        if y.min() == y.max():
            raise OutOfRange(f"y is {y[0]:g} in every row, so there is nothing to explain; check the range.")
        residual_sd = Parameter(RESIDUAL_SD, Exponential(1 / sd), positive=True, optional=True)
        # No least-squares slope exceeds the SD of y over that of its predictor's own part, so these yield.
        widths = PRIOR_WIDTH * sd * np.append(1.0, design.inflation())
        super().__init__(design, priors, mean, widths, [residual_sd])
        triangle = triangular_factor(np.column_stack([design.standard, y - mean]))
        self._rows, self._outcomes = triangle[:, :size], triangle[:, size] + mean * triangle[:, 0]
        self._require_scatter(noise=1e-13 * abs(y).max() + 1e-11 * sd)
        self.cost, self.outcome_sd = size, sd
        self.guess = self._guess(sd)

    def expected(self, predictor: Array) -> Array:
        return predictor

    def simulate(self, expected: Array, draws: Array, size: float, random: np.random.Generator) -> Array:
        return random.normal(expected, draws[:, -1])

    def least_squares(self, sd: float) -> tuple[Gaussian, float]:
        """The coefficients given this residual SD, and the sum of squared residuals at their centre."""
        coefficients = self._least_squares(self._rows / sd, self._outcomes / sd)
        residuals = self.in_frame(coefficients, 1.0)[1]
        return coefficients, float(residuals @ residuals)

    def in_frame(self, frame: Gaussian, sd: float) -> tuple[Array, Array]:
        """The rows in a frame's coordinates, and the residuals at its centre, both in units of `sd`."""
        standardise = self.design.standardise
        residuals = self._outcomes - self._rows @ (standardise @ frame.centre)
        return self._rows @ (standardise @ frame.root) / sd, residuals / sd

    def prior_rows(self, root: Array) -> Array:
        """The same rows for the priors."""
        rows: Array = self._prior_rows @ (self.design.standardise @ root)
        return rows

    def _standard_likelihood(self, coefficients: Array, others: Array) -> tuple[Array, Array]:
        residuals = (self._outcomes - coefficients @ self._rows.T) / others
        squares = np.einsum("ij,ij->i", residuals, residuals)
        gradient = np.column_stack([residuals @ self._rows, squares - self.count]) / others
        return -squares / 2 - self.count * np.log(others[:, 0]), gradient

    def _guess(self, sd: float) -> Gaussian:
        size = self.design.size
        for _ in range(3):
            coefficients, squares = self.least_squares(sd)
            if self.count > size:
                sd = np.sqrt(squares / (self.count - size))
        root = np.pad(coefficients.root, (0, 1))
        root[size, size] = sd / np.sqrt(2 * self.count)
        return Gaussian(np.append(coefficients.centre, sd), root)

    def _require_scatter(self, noise: float) -> None:
        """Where the terms can fit y exactly, the residual SD would collapse to 0."""
        best, _, rank, _ = np.linalg.lstsq(self._rows, self._outcomes, rcond=self.design.tolerance)
        residual_sd = self.parameters[-1]
        if self.count <= rank:
            if residual_sd.prior is None or not residual_sd.stated:
                raise OutOfRange(
                    f"y has {self.count} rows for {self.design.size} coefficients, and it takes more "
                    "rows than coefficients to see the scatter; add rows, drop terms, or give a prior for "
                    "the residual SD."
                )
        elif np.linalg.norm(self._outcomes - self._rows @ best) < noise * np.sqrt(self.count):
            raise OutOfRange(
                "x fits y exactly, which leaves no scatter to estimate an uncertainty from; "
                "check that y is not among the columns of x or calculated from them."
            )


class CountRegression(Regression):
    """Logistic regression of successes out of trials, or Poisson regression of events over exposure."""

    def __init__(
        self, family: type[CountLikelihood], design: Design, y: Array, sizes: Array, priors: Priors = None
    ) -> None:
        require_moderate("extra", sizes)
        self.likelihood = likelihood = family(design.standard, y, sizes)
        pooled, self.bounded = likelihood.pooled(), family is LogisticLikelihood
        bulk = Bulk(design)
        widths = bulk.widths if isinstance(priors, Flat) else yielding_widths(likelihood, bulk.widths)
        super().__init__(design, priors, pooled, widths, [])
        self._joint_prior = None
        if not any(each.stated for each in self.parameters):
            # At an extreme predictor, one made-up event would pin the slope.
            usual, (variances, leverages) = bulk.holds(likelihood.design), likelihood.influence(widths)
            self.likelihood = likelihood.with_made_up_data(usual * leverages)
            if self.bounded:
                self._joint_prior = JointPrior(likelihood.design, usual * likelihood.sizes, variances)
        if self.flat.any() and not likelihood.has_maximum(design.span(likelihood.design, self.flat)):
            raise OutOfRange(
                "x separates the outcomes in y (some rule on x picks out rows where the outcome never "
                f"varies), so under Flat priors a coefficient has no bound; {PROPER_REMEDY}."
            )
        self.cost = len(likelihood.design) * (1 + design.size // 25)
        weights = np.sqrt(likelihood.residuals(np.full(len(likelihood.design), pooled))[1])
        self.guess = self._least_squares(weights[:, None] * likelihood.design, weights * pooled)

    def expected(self, predictor: Array) -> Array:
        return self.likelihood.mean(predictor)

    def simulate(self, expected: Array, draws: Array, size: float, random: np.random.Generator) -> Array:
        return self.likelihood.simulate(expected, size, random)

    def _standard_likelihood(self, coefficients: Array, others: Array) -> tuple[Array, Array]:
        value, gradient = self.likelihood.evaluate(coefficients)
        if self._joint_prior is None:
            return value, gradient
        log_prior, pull = self._joint_prior.evaluate(coefficients)
        return value + log_prior, gradient + pull
