"""Simulation-based calibration of every sampled model, and the coverage of hierarchical intervals.

    python -m benchmarks.calibration [--runs 200] [--seed 1]

Parameters are drawn from the priors, data from the parameters, and the model is fitted. If the fit is
right, the share of its draws below the true value is uniform over the runs. The exit code is 1 if a
model fails that test, or if a 90% hierarchical interval covers less than 85% or more than 95%.
"""

import argparse
import sys
from functools import partial

import numpy as np
from scipy import special, stats

from xlbayes import (
    BinomialData,
    EstimateData,
    Gamma,
    LogNormal,
    Normal,
    OutOfRange,
    PoissonData,
    StudentT,
    Uniform,
)
from xlbayes.hierarchical import hierarchical_summary
from xlbayes.modelling.fits import FAMILY_FITS
from xlbayes.regression.design import Design
from xlbayes.regression.glm import LogisticLikelihood, PoissonLikelihood
from xlbayes.regression.models import CountRegression, LinearRegression
from xlbayes.sampling.fitting import fit

ROWS = 25
# Pooling is quick, and the groups of one run miss together, so it gets this many times the runs.
POOLED_RUNS_EACH = 5
# About 25 parameters are tested, so a sound sampler trips this once in 40 full runs.
SIGNIFICANCE = 0.001


def predictors(random):
    """Uncentred, on different scales, and correlated."""
    first = random.normal(size=ROWS)
    return np.column_stack([2 + first, 10 * (first + random.normal(size=ROWS))])


def linear(truth, priors, random):
    x = predictors(random)
    return LinearRegression(Design(x, "ab"), random.normal(truth[0] + x @ truth[1:3], truth[3]), priors)


def logistic(truth, priors, random):
    x = predictors(random)
    y = 1.0 * (random.random(ROWS) < special.expit(truth[0] + x @ truth[1:]))
    return CountRegression(LogisticLikelihood, Design(x, "ab"), y, np.ones(ROWS), priors)


def poisson(truth, priors, random):
    x, exposure = predictors(random), random.uniform(0.1, 2, ROWS)
    y = 1.0 * random.poisson(exposure * np.exp(truth[0] + x @ truth[1:]))
    return CountRegression(PoissonLikelihood, Design(x, "ab"), y, exposure, priors)


def censored(family, frozen, limits, truth, priors, random):
    values = 1.0 * frozen(*truth).rvs(ROWS, random_state=random)
    ends = random.choice(limits, ROWS)
    return FAMILY_FITS[family](np.minimum(values, ends), values < ends, priors)


def fit_of(family, frozen, limits, *priors):
    return family, (partial(censored, family, frozen, limits), priors)


COEFFICIENTS = (Normal(-1, 1), Uniform(-0.5, 1), StudentT(8, 0, 0.04))
MODELS = dict(
    [
        ("linear", (linear, (*COEFFICIENTS, Gamma(3, 3)))),
        ("logistic", (logistic, COEFFICIENTS)),
        ("poisson", (poisson, COEFFICIENTS)),
        fit_of(
            "Weibull",
            lambda k, s: stats.weibull_min(k, scale=s),
            [8, 15],
            LogNormal(0.4, 0.5),
            LogNormal(2.3, 0.5),
        ),
        fit_of("Gamma", lambda k, r: stats.gamma(k, scale=1 / r), [3, 6], Gamma(4, 1.5), LogNormal(0, 0.5)),
        fit_of("Beta", stats.beta, [0.5, 0.8], Gamma(4, 2), Gamma(4, 1)),
        fit_of(
            "LogNormal",
            lambda m, s: stats.lognorm(s, scale=np.exp(m)),
            [2, 5],
            Normal(0, 1),
            LogNormal(0, 0.5),
        ),
        fit_of(
            "NegativeBinomial",
            lambda n, m: stats.nbinom(n, n / (n + m)),
            [6, 12],
            LogNormal(1, 0.7),
            Gamma(5, 1),
        ),
        fit_of("StudentT", stats.t, [1, 4], Gamma(3, 0.4), Normal(0, 1), LogNormal(0, 0.5)),
    ]
)


def calibrate(name, runs, random):
    simulate, priors = MODELS[name]
    shares, refused = [], 0
    for run in range(runs):
        truth = np.array([prior.sample(1, random)[0] for prior in priors])
        try:
            shares.append((fit(simulate(truth, priors, random), seed=run).draws(10**6) < truth).mean(axis=0))
        except OutOfRange:
            refused += 1
    least_p = min(stats.kstest(column, "uniform").pvalue for column in np.transpose(shares))
    covered = (abs(np.array(shares) - 0.5) < 0.45).mean()
    print(f"| {name} | {least_p:.3f} | {covered:.1%} | {refused} |", flush=True)
    return least_p > SIGNIFICANCE and refused <= runs / 100


def shares(groups, random):
    truth, trials = random.beta(2, 8, groups + 1), random.integers(3, 16, groups)
    return truth, BinomialData(random.binomial(trials, truth[:-1]), trials)


def rare_shares(groups, random):
    truth, trials = random.beta(4, 3996, groups + 1), random.integers(2000, 20_000, groups)
    return truth, BinomialData(random.binomial(trials, truth[:-1]), trials)


def rates(groups, random):
    truth, exposure = random.gamma(2, 0.5, groups + 1), random.uniform(0.3, 3, groups)
    return truth, PoissonData(random.poisson(truth[:-1] * exposure), exposure)


def effects(groups, random):
    truth, errors = random.normal(size=groups + 1), random.uniform(0.7, 2, groups)
    return truth, EstimateData(random.normal(truth[:-1], errors), errors)


def cover(simulate, groups, runs, random):
    hits, refused = [], 0
    for _ in range(runs):
        truth, data = simulate(groups, random)
        try:
            summary = hierarchical_summary(data, 0.9)
        except OutOfRange:
            refused += 1
            continue
        hits.append((summary.low <= truth) & (truth <= summary.high))
    seen, new = np.mean(np.array(hits)[:, :-1]), np.mean(np.array(hits)[:, -1])
    name = simulate.__name__.replace("_", " ")
    print(f"| {name} | {groups} | {seen:.1%} | {new:.1%} | {refused} |", flush=True)
    return 0.85 <= seen <= 0.95


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    print("| data | groups | 90% interval covers | for a new group | refused |\n|---|---|---|---|---|")
    passed = [
        cover(kind, groups, POOLED_RUNS_EACH * options.runs, random)
        for kind in (shares, rare_shares, rates, effects)
        for groups in (5, 10, 30)
    ]
    print("\n| model | least p of uniformity | 90% interval covers | refused |\n|---|---|---|---|")
    passed += [calibrate(name, options.runs, random) for name in MODELS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
