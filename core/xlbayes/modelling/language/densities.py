"""The common families as formulas of their parameters, so that those may be formulas too.

A family that is not listed still serves, through its own density and differences of that.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from xlbayes.modelling.graph.nodes import MULTIPLY, Node, Operand
from xlbayes.modelling.graph.operations import (
    compare,
    exp,
    log,
    log1p,
    log_gamma,
    log_normal_cdf,
    sqrt,
    square,
    where,
)
from xlbayes.numerics.stirling import LOG_ROOT_TWO_PI

_INF = math.inf


class Formulas(NamedTuple):
    """Each takes the family's parameters in order; the density and the tail take the value before them."""

    support: Callable[..., tuple[Operand, Operand]]
    log_density: Callable[..., Node] | None = None
    # Roughly its centre and SD: of the log if it is positive, and of the logit if it is bounded.
    spread: Callable[..., tuple[Operand, Operand]] | None = None
    log_survival: Callable[..., Node] | None = None
    # Whether its quantiles are as quick to compute as a random draw.
    quick_quantiles: bool = False
    # The value and the parameters with no units, so that a tail has fewer slopes to difference.
    standardised: Callable[..., tuple[Operand, ...]] | None = None


def _line(*_: Node) -> tuple[float, float]:
    return -_INF, _INF


def _positive(*_: Node) -> tuple[float, float]:
    return 0.0, _INF


def _normal(x: Node, mean: Node, sd: Node) -> Node:
    return -0.5 / square(sd) * square(x - mean) - (log(sd) + LOG_ROOT_TWO_PI)


def _student(x: Node, df: Node, location: Node, scale: Node) -> Node:
    constant = log_gamma((df + 1) / 2) - log_gamma(df / 2) - log(df * math.pi) / 2 - log(scale)
    return constant - (df + 1) / 2 * log1p(1 / (df * square(scale)) * square(x - location))


def _cauchy(x: Node, location: Operand, scale: Node) -> Node:
    return -log1p(square((x - location) / scale)) - (log(scale) + math.log(math.pi))


def _gamma(x: Node, shape: Node, rate: Node) -> Node:
    return shape * log(rate) - log_gamma(shape) + (shape - 1) * log(x) - rate * x


def _log_beta(a: Node, b: Node) -> Node:
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b)


def _beta(x: Node, alpha: Node, beta: Node) -> Node:
    return (alpha - 1) * log(x) + (beta - 1) * log(1 - x) - _log_beta(alpha, beta)


def _pert(x: Node, low: Node, mode: Node, high: Node) -> Node:
    width = high - low
    return _beta((x - low) / width, 1 + 4 * (mode - low) / width, 1 + 4 * (high - mode) / width) - log(width)


def _triangular(x: Node, low: Node, mode: Node, high: Node) -> Node:
    height = where(compare("<", x, mode), (x - low) / (mode - low), (high - x) / (high - mode))
    return log(2 * height / (high - low))


def _weibull(x: Node, shape: Node, scale: Node) -> Node:
    log_hazard = shape * (log(x) - log(scale))
    return log(shape) - log(x) + log_hazard - exp(log_hazard)


def _log_choose(trials: Node, x: Node) -> Node:
    return log_gamma(trials + 1) - log_gamma(x + 1) - log_gamma(trials - x + 1)


def _times_log(count: Node, value: Node) -> Node:
    """0 where the count is, even if the value is 0 as well, as on a row with no exposure."""
    return count * log(_lifted(value, compare("=", count, 0.0)))


def _lifted(value: Node, where_idle: Node) -> Node:
    """Above 0 on the idle rows. A link, and each factor of a product, stays as `log` can undo it."""
    if value.bounds[0] > 0 or not value.axis:
        return value
    if value.operation is MULTIPLY and all(part.bounds[0] >= 0 for part in value.arguments):
        first, second = value.arguments
        return _lifted(first, where_idle) * _lifted(second, where_idle)
    return value + where_idle if value.constant or log(value).arguments == (value,) else value


def _bernoulli(x: Node, p: Node, trials: Operand = 1.0) -> Node:
    return _times_log(x, p) + _times_log(trials - x, 1 - p)


def _negative_binomial(x: Node, size: Node, mean: Node) -> Node:
    ways = log_gamma(x + size) - log_gamma(size) - log_gamma(x + 1)
    return ways + size * log(size) + _times_log(x, mean) - (size + x) * log(size + mean)


def _categorical(x: Node, *chances: Node) -> Node:
    terms = [compare("=", x, float(place)) * log(chance) for place, chance in enumerate(chances, 1)]
    return sum(terms, -log(sum(chances)))


FORMULAS = {
    "Normal": Formulas(
        _line, _normal, lambda mean, sd: (mean, sd), lambda x, mean, sd: log_normal_cdf((mean - x) / sd), True
    ),
    "LogNormal": Formulas(
        _positive,
        lambda x, meanlog, sdlog: _normal(log(x), meanlog, sdlog) - log(x),
        lambda meanlog, sdlog: (meanlog, sdlog),
        lambda x, meanlog, sdlog: log_normal_cdf((meanlog - log(x)) / sdlog),
        True,
    ),
    "StudentT": Formulas(
        _line,
        _student,
        lambda df, location, scale: (location, scale),
        standardised=lambda x, df, location, scale: ((x - location) / scale, df, 0.0, 1.0),
    ),
    "LogStudentT": Formulas(
        _positive,
        lambda x, *parameters: _student(log(x), *parameters) - log(x),
        lambda df, location, scale: (location, scale),
    ),
    "Cauchy": Formulas(
        _line,
        _cauchy,
        lambda location, scale: (location, scale),
        standardised=lambda x, location, scale: ((x - location) / scale, 0.0, 1.0),
    ),
    "HalfNormal": Formulas(
        _positive,
        lambda x, sd: math.log(2) - LOG_ROOT_TWO_PI - log(sd) - 0.5 * square(x / sd),
        lambda sd: (log(sd), 1.0),
        quick_quantiles=True,
    ),
    "HalfCauchy": Formulas(
        _positive,
        lambda x, scale: _cauchy(x, 0.0, scale) + math.log(2),
        lambda scale: (log(scale), 1.5),
        quick_quantiles=True,
    ),
    "Exponential": Formulas(
        _positive,
        lambda x, rate: log(rate) - rate * x,
        lambda rate: (-log(rate), 1.0),
        lambda x, rate: -rate * x,
    ),
    "Gamma": Formulas(_positive, _gamma, lambda shape, rate: (log(shape) - log(rate), 1 / sqrt(shape))),
    "InverseGamma": Formulas(
        _positive,
        lambda x, shape, scale: shape * log(scale) - log_gamma(shape) - (shape + 1) * log(x) - scale / x,
        lambda shape, scale: (log(scale) - log(shape), 1 / sqrt(shape)),
    ),
    "RootInverseGamma": Formulas(_positive),
    "Weibull": Formulas(
        _positive,
        _weibull,
        lambda shape, scale: (log(scale), 1 / shape),
        lambda x, shape, scale: -exp(shape * (log(x) - log(scale))),
        True,
    ),
    "Pareto": Formulas(
        lambda shape, minimum: (minimum, _INF),
        lambda x, shape, minimum: log(shape) + shape * log(minimum) - (shape + 1) * log(x),
        log_survival=lambda x, shape, minimum: shape * (log(minimum) - log(x)),
        quick_quantiles=True,
    ),
    "Lomax": Formulas(
        _positive,
        lambda x, shape, scale: log(shape) - log(scale) - (shape + 1) * log1p(x / scale),
        log_survival=lambda x, shape, scale: -shape * log1p(x / scale),
        quick_quantiles=True,
    ),
    "Beta": Formulas(
        lambda *_: (0.0, 1.0), _beta, lambda alpha, beta: (log(alpha) - log(beta), sqrt(1 / alpha + 1 / beta))
    ),
    "Uniform": Formulas(
        lambda low, high: (low, high), lambda x, low, high: -log(high - low), quick_quantiles=True
    ),
    "PERT": Formulas(lambda low, mode, high: (low, high), _pert),
    "Triangular": Formulas(lambda low, mode, high: (low, high), _triangular, quick_quantiles=True),
    "Bernoulli": Formulas(lambda p: (0.0, 1.0), _bernoulli),
    "Binomial": Formulas(
        lambda trials, p: (0.0, trials),
        lambda x, trials, p: _log_choose(trials, x) + _bernoulli(x, p, trials),
    ),
    "BetaBinomial": Formulas(
        lambda trials, *_: (0.0, trials),
        lambda x, trials, a, b: _log_choose(trials, x) + _log_beta(a + x, b + (trials - x)) - _log_beta(a, b),
    ),
    "Poisson": Formulas(_positive, lambda x, rate: _times_log(x, rate) - rate - log_gamma(x + 1)),
    "NegativeBinomial": Formulas(_positive, _negative_binomial),
    "Categorical": Formulas(lambda *chances: (1.0, float(len(chances))), _categorical),
}
# Other spellings of a family: the names of their parameters, and the usual parameters from those.
_ERROR_FACTOR_SCORE = 1.6448536269514722
SPELLINGS: dict[tuple[str, tuple[str, ...]], Callable[..., tuple[Node, ...]]] = {
    ("Gamma", ("shape", "scale")): lambda shape, scale: (shape, 1 / scale),
    ("Exponential", ("mean",)): lambda mean: (1 / mean,),
    ("LogNormal", ("median", "error_factor")): lambda median, factor: (
        log(median),
        log(factor) / _ERROR_FACTOR_SCORE,
    ),
    ("LogNormal", ("mean", "error_factor")): lambda mean, factor: (
        log(mean) - square(log(factor) / _ERROR_FACTOR_SCORE) / 2,
        log(factor) / _ERROR_FACTOR_SCORE,
    ),
}
_POSITIVE = {"sd", "sdlog", "scale", "rate", "shape", "df", "alpha", "beta", "size", "minimum", "chances"}


def range_of(family: str, parameter: str) -> tuple[float, float]:
    """What a parameter must lie between."""
    if parameter in _POSITIVE or (family, parameter) == ("NegativeBinomial", "mean"):
        return 0.0, _INF
    return (0.0, 1.0) if parameter == "p" else (-_INF, _INF)
