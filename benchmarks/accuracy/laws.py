"""Every family in mpmath, with the means to draw a member of it and to walk out along its tails."""

from collections.abc import Callable
from dataclasses import dataclass

from scipy import stats

from benchmarks.accuracy import exact
from benchmarks.accuracy.integration import log_integral, mp, mpf
from benchmarks.accuracy.scoring import count, shape, spread, typed, written


@dataclass(frozen=True)
class Law:
    """`place(t)` runs over the support as t runs over the line, and is near the middle at t = 0."""

    text: str
    log_density: Callable
    tails: Callable
    place: Callable
    scipy: Callable | None
    support: tuple = (0, mp.inf)
    # An error in x counts relative to the larger of |x| and this.
    scale: float = 0
    counts: bool = False


def expit(t):
    return 1 / (1 + mp.exp(-t))


def beta(a, b):
    return Law(
        written("Beta", a, b),
        lambda x: exact.beta_log_density(a, b, x),
        lambda x: exact.beta_tails(a, b, x),
        lambda t: expit(t + mp.log(mpf(a) / b)),
        lambda: stats.beta(a, b),
        (0, 1),
    )


def gamma(a, rate):
    return Law(
        written("Gamma", a, rate),
        lambda x: exact.gamma_log_density(a, mpf(x) * rate) + mp.log(rate),
        lambda x: exact.gamma_tails(a, mpf(x) * rate),
        lambda t: mp.exp(t) * a / rate,
        lambda: stats.gamma(a, scale=1 / rate),
    )


def inverse_gamma(a, scale):
    return Law(
        written("InverseGamma", a, scale),
        lambda x: exact.gamma_log_density(a, scale / mpf(x)) + mp.log(scale / mpf(x) ** 2),
        lambda x: exact.gamma_tails(a, scale / mpf(x))[::-1],
        lambda t: mp.exp(t) * scale / a,
        lambda: stats.invgamma(a, scale=scale),
    )


def normal(mean, sd):
    return Law(
        written("Normal", mean, sd),
        lambda x: -(((mpf(x) - mean) / sd) ** 2) / 2 - mp.log(sd * mp.sqrt(2 * mp.pi)),
        lambda x: (mp.ncdf((mpf(x) - mean) / sd), mp.ncdf((mean - mpf(x)) / sd)),
        lambda t: mean + sd * mpf(t),
        lambda: stats.norm(mean, sd),
        (-mp.inf, mp.inf),
        sd,
    )


def lognormal(meanlog, sdlog):
    of_log = normal(meanlog, sdlog)
    return Law(
        written("LogNormal", meanlog, sdlog),
        lambda x: of_log.log_density(mp.log(x)) - mp.log(x),
        lambda x: of_log.tails(mp.log(x)),
        lambda t: mp.exp(of_log.place(t)),
        lambda: stats.lognorm(sdlog, scale=float(mp.exp(meanlog))),
    )


def student_t(df, location, scale):
    half = mpf(df) / 2

    def odds(x):
        return ((mpf(x) - location) / scale) ** 2 / df

    def tails(x):
        beyond = exact.beta_tails(half, 0.5, 1 / (1 + odds(x)), odds(x) / (1 + odds(x)))[0] / 2
        return (beyond, 1 - beyond) if x < location else (1 - beyond, beyond)

    return Law(
        written("Cauchy", location, scale) if df == 1 else written("StudentT", df, location, scale),
        lambda x: -(half + 0.5) * mp.log1p(odds(x)) - exact.log_beta(half, 0.5) - mp.log(scale * mp.sqrt(df)),
        tails,
        lambda t: location + scale * mp.sinh(t),
        lambda: stats.cauchy(location, scale) if df == 1 else stats.t(df, location, scale),
        (-mp.inf, mp.inf),
        scale,
    )


def stretched_beta(text, a, b, low, high):
    width = mpf(high) - low
    return Law(
        text,
        lambda x: exact.beta_log_density(a, b, (mpf(x) - low) / width) - mp.log(width),
        lambda x: exact.beta_tails(a, b, (mpf(x) - low) / width),
        lambda t: low + width * expit(t),
        lambda: stats.beta(float(a), float(b), low, high - low),
        (low, high),
        abs(low),
    )


def uniform(low, high):
    return stretched_beta(written("Uniform", low, high), 1, 1, low, high)


def pert(low, mode, high):
    a = 1 + 4 * (mpf(mode) - low) / (mpf(high) - low)
    return stretched_beta(written("PERT", low, mode, high), a, 6 - a, low, high)


def triangular(low, mode, high):
    width = mpf(high) - low

    def side(x):
        """How far x is from the end on its side of the mode, and how far the mode is."""
        return (mpf(x) - low, mpf(mode) - low) if x < mode else (high - mpf(x), high - mpf(mode))

    def tails(x):
        beyond = side(x)[0] ** 2 / (side(x)[1] * width)
        return (beyond, 1 - beyond) if x < mode else (1 - beyond, beyond)

    return Law(
        written("Triangular", low, mode, high),
        lambda x: mp.log(2 * side(x)[0] / (side(x)[1] * width)),
        tails,
        lambda t: low + width * expit(t),
        lambda: stats.triang((mode - low) / (high - low), low, high - low),
        (low, high),
        abs(low),
    )


def weibull(a, scale):
    def hazard(x):
        return (mpf(x) / scale) ** a

    return Law(
        written("Weibull", a, scale),
        lambda x: mp.log(a * hazard(x) / x) - hazard(x),
        lambda x: (-mp.expm1(-hazard(x)), mp.exp(-hazard(x))),
        lambda t: scale * mp.exp(t / a),
        lambda: stats.weibull_min(a, scale=scale),
    )


def power_law(family, a, scale):
    start = scale if family == "Pareto" else 0

    def log_upper(x):
        return -a * mp.log1p((mpf(x) - start) / scale)

    return Law(
        written(family, a, scale),
        lambda x: log_upper(x) + mp.log(a / (mpf(x) - start + scale)),
        lambda x: (-mp.expm1(log_upper(x)), mp.exp(log_upper(x))),
        lambda t: start + mp.exp(t) * scale / a,
        lambda: (stats.pareto if start else stats.lomax)(a, scale=scale),
        (start, mp.inf),
    )


def _log_choose(n, k):
    return -mp.log(mpf(n) + 1) - exact.log_beta(mpf(k) + 1, mpf(n) - k + 1)


def binomial(n, p):
    return Law(
        written("Binomial", n, p),
        lambda k: _log_choose(n, k) + k * mp.log(p) + (n - k) * mp.log1p(-p),
        lambda k: exact.beta_tails(k + 1, n - k, p)[::-1],
        lambda t: n * expit(t + mp.log(p / (1 - p))),
        lambda: stats.binom(int(n), p),
        (0, n),
        counts=True,
    )


def poisson(rate):
    return Law(
        written("Poisson", rate),
        lambda k: exact.gamma_log_density(k + 1, rate),
        lambda k: exact.gamma_tails(k + 1, rate)[::-1],
        lambda t: rate * mp.exp(t),
        lambda: stats.poisson(rate),
        counts=True,
    )


def negative_binomial(size, mean):
    p = size / (mpf(size) + mean)
    return Law(
        written("NegativeBinomial", size, mean),
        lambda k: exact.beta_log_density(size, k + 1, p) + mp.log(p / (mpf(size) + k)),
        lambda k: exact.beta_tails(size, k + 1, p),
        lambda t: mean * mp.exp(t),
        lambda: stats.nbinom(size, float(p)),
        counts=True,
    )


def beta_binomial(n, a, b):
    def log_mass(k):
        return _log_choose(n, k) + exact.log_beta(mpf(a) + k, mpf(b) + n - k) - exact.log_beta(a, b)

    def tails(k):
        if n <= 1000:
            masses = [mp.exp(log_mass(j)) for j in range(int(n) + 1)]
            return mp.fsum(masses[: int(k) + 1]), mp.fsum(masses[int(k) + 1 :])
        # At most k successes means that the (k + 1)th smallest of n uniforms exceeds the probability.
        if k < n * a / (a + b):
            lower = beta_greater((k + 1, n - k), (a, b))
            return lower, 1 - lower
        upper = beta_greater((a, b), (k + 1, n - k))
        return 1 - upper, upper

    return Law(
        written("BetaBinomial", n, a, b),
        log_mass,
        tails,
        lambda t: n * expit(t + mp.log(mpf(a) / b)),
        # scipy adds up every term.
        (lambda: stats.betabinom(int(n), a, b)) if n <= 1e4 else None,
        (0, n),
        counts=True,
    )


def beta_greater(first, second):
    """P(A > B) for two betas, as an integral over the logit of the narrower."""
    over_first = min(first) > min(second)
    (a, b), other = (first, second) if over_first else (second, first)

    def log_integrand(t):
        x, y = expit(t), expit(-t)
        beyond = exact.beta_tails(*other, x, y)[0 if over_first else 1]
        return a * mp.log(x) + b * mp.log(y) + mp.log(beyond)

    reach = 60 + 400 / min(a, b)
    return mp.exp(log_integral(log_integrand, -reach, reach) - exact.log_beta(a, b))


def _scale(random):
    return spread(random, 1e-9, 1e9)


def _location_and_scale(random):
    scale = _scale(random)
    return typed(random.gauss(0, scale) * spread(random, 0.01, 1000)), scale


def _three_points(random):
    low = random.choice([0.0, typed(random.gauss(0, 100))])
    width = spread(random, 0.1, 1e6)
    return low, typed(low + width * random.uniform(0.05, 0.95), 9), typed(low + width, 9)


def _probability(random):
    small = spread(random, random.choice([0.01, 1e-12]), 0.5)
    return small if random.random() < 0.7 else typed(1 - small, 15)


DRAW = {
    "Beta": lambda random: beta(shape(random), shape(random)),
    "Gamma": lambda random: gamma(shape(random), _scale(random)),
    "InverseGamma": lambda random: inverse_gamma(shape(random), _scale(random)),
    "Normal": lambda random: normal(*_location_and_scale(random)),
    "LogNormal": lambda random: lognormal(typed(random.uniform(-20, 20)), spread(random, 1e-3, 10)),
    "StudentT": lambda random: student_t(shape(random), *_location_and_scale(random)),
    "Cauchy": lambda random: student_t(1, *_location_and_scale(random)),
    "Uniform": lambda random: uniform(*_three_points(random)[::2]),
    "PERT": lambda random: pert(*_three_points(random)),
    "Triangular": lambda random: triangular(*_three_points(random)),
    "Weibull": lambda random: weibull(spread(random, 0.01, 1e4), _scale(random)),
    "Pareto": lambda random: power_law("Pareto", shape(random), _scale(random)),
    "Lomax": lambda random: power_law("Lomax", shape(random), _scale(random)),
    "Binomial": lambda random: binomial(count(random), _probability(random)),
    "Poisson": lambda random: poisson(shape(random)),
    "NegativeBinomial": lambda random: negative_binomial(shape(random), shape(random)),
    "BetaBinomial": lambda random: beta_binomial(count(random), shape(random), shape(random)),
}
