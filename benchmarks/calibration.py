"""Simulation-based calibration of every sampled model, and the coverage of hierarchical intervals.

    python -m benchmarks.calibration [--runs 200] [--seed 1]

Parameters are drawn from the priors, data from the parameters, and the model is fitted. If the fit is
right, the share of its draws below the true value is uniform over the runs. The exit code is 1 if a
model fails that test, or if 90% hierarchical intervals, over populations
drawn from their priors, cover under 87% or over 93%.
"""

import argparse
import sys
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import special, stats

from xlbayes import (
    BinomialData,
    EstimateData,
    Gamma,
    HalfCauchy,
    LogNormal,
    Normal,
    OutOfRange,
    PoissonData,
    StudentT,
    Uniform,
    truncate,
)
from xlbayes.hierarchical import hierarchical_summary
from xlbayes.hierarchical.population import LOCATION_SD
from xlbayes.modelling.fits import FAMILY_FITS
from xlbayes.regression.design import Design
from xlbayes.regression.glm import LogisticLikelihood, PoissonLikelihood
from xlbayes.regression.models import CountRegression, LinearRegression
from xlbayes.sampling.fitting import fit
from xlbayes.sampling.posterior import PosteriorTarget

ROWS = 25
# Pooling is quick, and the groups of one run miss together, so it gets this many times the runs.
POOLED_RUNS_EACH = 2
# Where coverage is judged, fewer groups than this get more runs again, for a standard error of half a point.
JUDGED_GROUPS = 15
SPREADS = (0.1, 0.7, 2)
# The default for counts, less the spreads at which a true share rounds to 0.
PRIOR = truncate(HalfCauchy(1), high=3)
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
            draws = fit(PosteriorTarget(simulate(truth, priors, random)), seed=run).draws(10**6)
            shares.append((draws < truth).mean(axis=0))
        except OutOfRange:
            refused += 1
    least_p = min(stats.kstest(column, "uniform").pvalue for column in np.transpose(shares))
    covered = (abs(np.array(shares) - 0.5) < 0.45).mean()
    print(f"| {name} | {least_p:.3f} | {covered:.1%} | {refused} |", flush=True)
    return least_p > SIGNIFICANCE and refused <= runs / 100


def shares(groups, spread, shift, random, mean=0.2, trials=(3, 16)):
    mean = special.expit(special.logit(mean) + shift)
    truth = random.beta(spread**-2 / (1 - mean), spread**-2 / mean, groups)
    sizes = random.integers(*trials, groups)
    return truth, BinomialData(random.binomial(sizes, truth), sizes)


def rare_shares(groups, spread, shift, random):
    return shares(groups, spread, shift, random, 0.001, (2000, 20_000))


def rates(groups, spread, shift, random):
    truth, exposure = (
        np.exp(shift) * random.gamma(spread**-2, spread**2, groups),
        random.uniform(0.3, 3, groups),
    )
    return truth, PoissonData(random.poisson(truth * exposure), exposure)


def effects(groups, spread, shift, random):
    truth, errors = random.normal(shift, spread, groups), random.uniform(0.7, 2, groups)
    return truth, EstimateData(random.normal(truth, errors), errors)


def cover(simulate, groups, spreads, random, prior=None):
    """The share of the groups' 90% intervals that hold the truth. A run with no event is left out.

    With a `prior` of the spread, the population's mean is drawn too. Only then must a right posterior cover.
    """
    hits = []
    for spread in spreads:
        truth, data = simulate(groups, spread, random.normal(0, LOCATION_SD) if prior else 0, random)
        with suppress(OutOfRange):
            summary = hierarchical_summary(data, 0.9, prior)
            hits.append((summary.low[:-1] <= truth) & (truth <= summary.high[:-1]))
    return np.mean(hits)


def cover_each_spread(simulate, groups, runs, random):
    """In fixed populations under the default prior, and in those drawn from the priors of the fit."""
    fixed = [cover(simulate, groups, [spread] * runs, random) for spread in SPREADS]
    spreads = PRIOR.sample(runs * max(1, JUDGED_GROUPS // groups), random)
    drawn = cover(simulate, groups, spreads, random, PRIOR)
    cells = [simulate.__name__.replace("_", " "), str(groups), *(f"{share:.1%}" for share in (*fixed, drawn))]
    print(f"| {' | '.join(cells)} |", flush=True)
    return 0.87 <= drawn <= 0.93


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    print(f"| data | groups | spread {' | '.join(map(str, SPREADS))} | from the prior |\n|---{'|--:' * 5}|")
    passed = [
        cover_each_spread(kind, groups, POOLED_RUNS_EACH * options.runs, random)
        for kind in (shares, rare_shares, rates, effects)
        for groups in (5, 30)
    ]
    print("\n| model | least p of uniformity | 90% interval covers | refused |\n|---|---|---|---|")
    passed += [calibrate(name, options.runs, random) for name in MODELS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
