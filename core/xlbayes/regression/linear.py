"""Linear regression without sampling.

Given the residual SD, flat or normal priors leave the coefficients normal. Under flat priors throughout
that SD integrates out in closed form, and under its default prior by quadrature.
"""

from abc import abstractmethod

import numpy as np
from scipy import special

from xlbayes.arrays import Array, quiet
from xlbayes.families import Normal, RootInverseGamma
from xlbayes.numerics.roots import solve
from xlbayes.regression.design import blocks
from xlbayes.regression.models import CountRegression, LinearRegression, Regression
from xlbayes.sampling.fitting import Fit, Method, fit, stream
from xlbayes.sampling.posterior import PosteriorTarget
from xlbayes.summary import Summary

# The residual SD is tabulated wherever its log density is within this of the peak.
DEPTH = 36.0
FINE_NODES = 4097


class ExactLinear(Fit):
    """A linear regression's posterior, read without sampling. Its draws are independent."""

    def __init__(self, model: LinearRegression, seed: int) -> None:
        self.names, self.seed = [parameter.name for parameter in model.parameters], seed

    @quiet
    def summary(self, level: float) -> Summary:
        coefficients = self.combinations(np.eye(len(self.names) - 1), level)
        return Summary(*np.column_stack([coefficients, self._residual_sd(level)]))

    def draws(self, count: int) -> Array:
        for_sd, for_coefficients = stream(self.seed, 0), stream(self.seed, 1)
        sd = self._sd_quantile(for_sd.random((count, 1)))
        standard = for_coefficients.standard_normal((count, len(self.names) - 1))
        return np.hstack([self._coefficients(sd, standard), sd])

    @abstractmethod
    def combinations(self, rows: Array, level: float, with_noise: bool = False) -> Summary:
        """Each row times the coefficients; `with_noise`, a new observation there."""

    @abstractmethod
    def _sd_moments(self) -> tuple[float, float]:
        """The mean and the SD of the residual SD."""

    @abstractmethod
    def _sd_quantile(self, p: Array) -> Array: ...

    @abstractmethod
    def _coefficients(self, sd: Array, standard: Array) -> Array:
        """Standard normal draws, turned into coefficients given a column of residual SDs."""

    def _residual_sd(self, level: float) -> Array:
        return np.append(self._sd_moments(), self._sd_quantile(np.array([1 - level, 1 + level, 1]) / 2))


class FlatLinear(ExactLinear):
    """Student t for the coefficients, with the intervals of classical least squares."""

    def __init__(self, model: LinearRegression, seed: int) -> None:
        super().__init__(model, seed)
        self.frame, squares = model.least_squares(1.0)
        self.df = model.count - model.design.size
        self.scale = np.sqrt(squares / self.df)
        self.sd = RootInverseGamma(self.df / 2, squares / 2)

    def combinations(self, rows: Array, level: float, with_noise: bool = False) -> Summary:
        centre = rows @ self.frame.centre
        scale = self.scale * np.sqrt(((rows @ self.frame.root) ** 2).sum(axis=1) + with_noise)
        margin = -special.stdtrit(self.df, (1 - level) / 2) * scale
        mean = centre if self.df > 1 else centre * np.nan
        sd = scale * (np.sqrt(self.df / (self.df - 2)) if self.df > 2 else np.nan)
        return Summary(mean, sd, centre - margin, centre + margin, centre)

    def _sd_moments(self) -> tuple[float, float]:
        return float(self.sd.mean()) if self.df > 1 else np.nan, float(
            self.sd.sd()
        ) if self.df > 2 else np.nan

    def _sd_quantile(self, p: Array) -> Array:
        return self.sd.quantile(p)

    def _coefficients(self, sd: Array, standard: Array) -> Array:
        return self.frame.points(sd * standard)


class NormalLinear(ExactLinear):
    """A mixture of normals, on axes along which both the data and the priors are uncorrelated."""

    def __init__(self, model: LinearRegression, seed: int) -> None:
        super().__init__(model, seed)
        self._model, self._unit = model, model.guess.centre[-1]
        frame, squares = model.least_squares(self._unit)
        rows, residuals = model.in_frame(frame, self._unit)
        axes = np.linalg.svd(rows)[2].T
        self.frame, rows = frame.moved(np.zeros(frame.size), axes), rows @ axes
        self._from_data = (rows**2).sum(axis=0)
        self._from_priors = (model.prior_rows(self.frame.root) ** 2).sum(axis=0)
        self._pull, self._squares = residuals @ rows, squares / self._unit**2
        self._tabulate()

    @quiet
    def combinations(self, rows: Array, level: float, with_noise: bool = False) -> Summary:
        shifts, variances = self._given(self._nodes[:, None])
        figures, score = np.empty((5, len(rows))), special.ndtri((1 - level) / 2)
        for block in blocks(len(rows), len(self._nodes)):
            loadings = rows[block] @ self.frame.root
            means = loadings @ shifts.T
            sds = np.sqrt(loadings**2 @ variances.T + with_noise * self._nodes**2)
            mean = means @ self._weights
            sd = np.sqrt((sds**2 + (means - mean[:, None]) ** 2) @ self._weights)
            low, high = (sign * self._lower_end(sign * means, sds, score) for sign in (1, -1))
            figures[:, block] = mean, sd, low, high, self._lower_end(means, sds, 0.0)
        figures[[0, 2, 3, 4]] += rows @ self.frame.centre
        return Summary(*figures)

    def _lower_end(self, means: Array, sds: Array, score: float) -> Array:
        def excess(x: Array, rows: Array) -> Array:
            tails = special.ndtr((x[:, None] - means[rows]) / sds[rows])
            return np.asarray(special.ndtri(np.minimum(tails @ self._weights, 1)) - score)

        start, scale = (means + score * sds) @ self._weights, sds @ self._weights
        return solve(excess, start, scale, -np.inf, np.inf, np.arange(len(means)), tolerance=1e-6)

    def _given(self, sd: Array) -> tuple[Array, Array]:
        """The means and variances along the axes, for a column of residual SDs."""
        weight = (self._unit / sd) ** 2
        variances = 1 / (weight * self._from_data + self._from_priors)
        return (weight - 1) * self._pull * variances, variances

    def _log_density(self, log_sd: Array) -> Array:
        sd = np.exp(log_sd)
        shifts, variances = self._given(sd[:, None])
        misfit = (self._unit / sd) ** 2 * self._squares - (shifts**2 / variances + np.log(variances)).sum(
            axis=1
        )
        density: Array = -misfit / 2 - (self._model.count - 1) * log_sd - sd / self._model.outcome_sd
        return density

    def _tabulate(self) -> None:
        """Close in on the log of the residual SD. Priors at odds with the data can give it two peaks."""
        low, high = np.log(self._model.outcome_sd) + np.array([-32.0, 32.0])
        for _ in range(2):
            log_sd = np.linspace(low, high, FINE_NODES // 8)
            density = self._log_density(log_sd)
            first, last = np.flatnonzero(density > np.nanmax(density) - DEPTH)[[0, -1]]
            low, high = log_sd[max(first - 1, 0)], log_sd[min(last + 1, len(log_sd) - 1)]
        self._log_sd = np.linspace(low, high, FINE_NODES)
        weights = special.softmax(self._log_density(self._log_sd))
        # The trapezoid rule with its first correction, as normal scores, which are nearly straight.
        self._scores = special.ndtri(
            np.clip(weights.cumsum() - weights / 2 - np.gradient(weights) / 12, 1e-17, 1 - 1e-16)
        )
        # Integrals over the whole range converge on far fewer nodes.
        stride = int(np.clip(min(0.15 * FINE_NODES / (high - low), 0.2 / weights.max()), 1, 64))
        self._nodes, self._weights = (
            np.exp(self._log_sd[::stride]),
            weights[::stride] / weights[::stride].sum(),
        )

    def _sd_moments(self) -> tuple[float, float]:
        mean = self._nodes @ self._weights
        return mean, np.sqrt((self._nodes - mean) ** 2 @ self._weights)

    def _sd_quantile(self, p: Array) -> Array:
        return np.exp(np.interp(special.ndtri(p), self._scores, self._log_sd))

    def _coefficients(self, sd: Array, standard: Array) -> Array:
        shifts, variances = self._given(sd)
        return self.frame.points(shifts + np.sqrt(variances) * standard)


@quiet
def fit_regression(model: Regression, method: Method = "mcmc", seed: int = 1, draws: int = 0) -> Fit:
    """As `fit`, except that what can be computed is not sampled."""
    if method == "mcmc" and isinstance(model, LinearRegression):
        *coefficients, residual_sd = model.parameters
        if model.flat.all() and residual_sd.prior is None:
            return FlatLinear(model, seed)
        if not residual_sd.stated and all(isinstance(p.prior, Normal | None) for p in coefficients):
            return NormalLinear(model, seed)
    # A default logistic fit is not quite log-concave, but its prior's bend is bounded and makes no funnel.
    normal = all(isinstance(each.prior, Normal | None) for each in model.parameters)
    return fit(
        PosteriorTarget(model, log_concave=normal and isinstance(model, CountRegression)), method, seed, draws
    )
