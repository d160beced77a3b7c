"""Whether the default priors yield to the data: coverage of 95% intervals at a fixed, awkward truth.

    python -m benchmarks.default_priors [--runs 400] [--seed 1] [WORD...]

Each scenario has skewed predictors, a large effect or heavy censoring, and is fitted as a user would fit
it, with default priors and the default method. The ratio is the median over the runs of the posterior
median over the truth. The exit code is 1 if a scenario covers less than 89% or is refused in over 5%.
"""

import argparse
import sys
from functools import partial

import numpy as np
from scipy import special, stats

from xlbayes import OutOfRange
from xlbayes.modelling.fits import FAMILY_FITS, FamilyFit
from xlbayes.regression.design import Design
from xlbayes.regression.glm import LogisticLikelihood, PoissonLikelihood
from xlbayes.regression.linear import fit_regression
from xlbayes.regression.models import CountRegression, LinearRegression

PREDICTORS = {
    "normal": lambda random, rows: random.normal(size=rows),
    "lognormal": lambda random, rows: random.lognormal(0, 2, rows),
    "doses": lambda random, rows: np.resize([1.0, 3, 10, 30, 100, 300, 1000], rows),
    "mostly 0": lambda random, rows: random.lognormal(0, 2, rows) * (np.arange(rows) % 4 == 0),
    "one outlier": lambda random, rows: np.append(random.normal(size=rows - 1), 1000),
    "a rare label": lambda random, rows: 1.0 * (np.arange(rows) % 20 == 0),
}


def regression(family, predictor, rows, intercept, slope, idle, random):
    """The model, the place of the slope among its parameters, and its truth. `idle` terms have no effect."""
    x = np.column_stack([PREDICTORS[predictor](random, rows), random.normal(size=(rows, idle))])
    design, line = Design(x, [f"x{term}" for term in range(idle + 1)]), intercept + slope * x[:, 0]
    if family == "linear":
        return LinearRegression(design, random.normal(line)), 1, slope
    if family == "logistic":
        likelihood, y = LogisticLikelihood, random.binomial(1, special.expit(line))
    else:
        likelihood, y = PoissonLikelihood, random.poisson(np.exp(line))
    return CountRegression(likelihood, design, 1.0 * y, np.ones(rows)), 1, slope


def lifetimes(family, frozen, rows, failing, place, truth, random):
    values, end = frozen.rvs(rows, random_state=random), frozen.ppf(failing)
    return FAMILY_FITS[family](np.minimum(values, end), values < end), place, truth


def of_regression(family, predictor, rows, intercept, slope, idle=0):
    name = f"{family}, {predictor}, {rows} rows, slope {slope}" + f", {idle} idle terms" * bool(idle)
    return name, partial(regression, family, predictor, rows, intercept, slope, idle)


def of_lifetimes(family, frozen, parameter, place, truth):
    for units, failing in ((1000, 0.01), (100, 0.04)):
        name = f"{family} {parameter}, {units} units of which {failing:.0%} fail"
        yield name, partial(lifetimes, family, frozen, units, failing, place, truth)


SCENARIOS = dict(
    [
        of_regression("logistic", "doses", 140, -2.2, 0.2),
        of_regression("logistic", "lognormal", 200, -2, 1),
        of_regression("logistic", "mostly 0", 400, -2, 1),
        of_regression("logistic", "one outlier", 200, 0, 0.5),
        of_regression("logistic", "normal", 300, 0, 12),
        of_regression("logistic", "normal", 30, 0, 1),
        of_regression("logistic", "normal", 100, 0, 2, idle=8),
        of_regression("logistic", "normal", 50, 0, 3, idle=4),
        of_regression("logistic", "a rare label", 2000, -6, 9),
        of_regression("poisson", "doses", 70, 2, -0.2),
        of_regression("poisson", "lognormal", 200, 1, -1),
        of_regression("poisson", "a rare label", 200, -4, 12),
        of_regression("poisson", "a rare label", 200, -5, 6),
        of_regression("poisson", "normal", 60, -2, 1.5, idle=8),
        of_regression("linear", "lognormal", 20, 0, 50),
        of_regression("linear", "one outlier", 20, 0, 0.5, idle=3),
        *of_lifetimes("Weibull", stats.weibull_min(0.7, scale=1e4), "scale", 1, 1e4),
        *of_lifetimes("LogNormal", stats.lognorm(2, scale=np.exp(9)), "meanlog", 0, 9),
        *of_lifetimes("Gamma", stats.gamma(0.7, scale=1e4), "rate", 1, 1e-4),
    ]
)


def cover(name, runs, seed):
    """The share of intervals that hold the truth, the median ratio, and how many runs were refused."""
    random, found = np.random.default_rng(seed), []
    for _ in range(runs):
        try:
            model, place, truth = SCENARIOS[name](random)
            summary = (model.fitted() if isinstance(model, FamilyFit) else fit_regression(model)).summary(
                0.95
            )
        except OutOfRange:
            continue
        found.append((summary.low[place] <= truth <= summary.high[place], summary.median[place] / truth))
    hits, ratios = np.transpose(found or [(0, np.nan)])
    return hits.mean(), np.median(ratios), runs - len(found)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="run only the scenarios whose names hold one of these")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options, passed = parser.parse_args(), True
    print("| scenario | 95% interval covers | ratio | refused |\n|---|--:|--:|--:|")
    for name in SCENARIOS:
        if not options.words or any(word in name for word in options.words):
            covered, ratio, refused = cover(name, options.runs, options.seed)
            print(f"| {name} | {covered:.1%} | {ratio:.2f} | {refused} |", flush=True)
            passed &= covered >= 0.89 and refused <= options.runs / 20
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
