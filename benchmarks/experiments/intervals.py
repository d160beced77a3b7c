"""How often the uplift's 95% interval holds the truth where that is hard, and how wide it is.

    python -m benchmarks.experiments.intervals [RUNS]

It works on totals, so it can afford more runs than benchmarks.coverage, which starts from files. The width
is the median over that of an interval which knows the estimate's true spread.
"""

import sys
from functools import partial

import numpy as np

from xlbayes.experiments.totals import Totals, by_arm_and_day
from xlbayes.experiments.uplifts import Comparing

UPLIFT = 0.1
LIFT = np.array([[1], [1 + UPLIFT]])


def from_units(arms, values, sizes=1, days=0, covariates=()):
    sums = np.column_stack(np.broadcast_arrays(values, sizes, *covariates)).astype(float)
    rows = Totals(np.ones(len(sums)), sums, np.zeros((*sums.shape, sums.shape[1])), has_spread=True)
    return by_arm_and_day(rows, arms, days + 0 * arms, (arms.max() + 1, np.max(days) + 1))


def from_days(values, sizes):
    """Arms by days."""
    sums = np.stack(np.broadcast_arrays(values, sizes), axis=-1).astype(float)
    return Totals(sums[..., 1], sums, np.zeros((*sums.shape, 2)), has_spread=False)


def daily(rng, days, dispersion, visitors=4000, rate=0.05, uneven=0.0):
    sizes = np.rint(visitors * rng.lognormal(0, uneven, days)).astype(int) + np.zeros((2, 1), int)
    swing = np.sqrt((dispersion - 1) * (1 - rate) / (visitors * rate))
    chances = rate * LIFT * rng.uniform(0.7, 1.3, days) * rng.lognormal(0, swing, (2, days))
    return "yes/no", from_days(rng.binomial(sizes, chances), sizes)


def daily_revenue(rng, days):
    orders = rng.binomial(3000, 0.04 * LIFT * rng.uniform(0.7, 1.3, days))
    return "averages", from_days(rng.gamma(orders, 30), 3000)


def stores(rng, count, spread=0.2, uneven=0.5):
    arms = np.arange(2 * count) % 2
    visitors = np.rint(3000 * rng.lognormal(0, uneven, len(arms))).astype(int)
    chances = 0.1 * LIFT[arms, 0] * rng.lognormal(0, spread, len(arms))
    return "yes/no", from_units(arms, rng.binomial(visitors, chances), visitors)


def rare(rng, events):
    arms, days = rng.integers(0, 2, 4000), rng.integers(0, 14, 4000)
    sessions = rng.geometric(0.2, 4000)
    return "yes/no", from_units(arms, rng.binomial(sessions, events / 1e4 * LIFT[arms, 0]), sessions, days)


def skewed_counts(rng, users):
    arms = np.arange(2 * users) % 2
    return "counts", from_units(arms, rng.poisson(rng.gamma(0.5, 10, len(arms)) * LIFT[arms, 0]))


def revenue(rng, buyers):
    arms = np.arange(4000) % 2
    amounts = (rng.random(4000) < buyers / 2000) * rng.lognormal(3, 0.8, 4000)
    return "averages", from_units(arms, amounts * LIFT[arms, 0])


def stores_with_covariate(rng, count):
    arms, before = np.arange(2 * count) % 2, rng.normal(100, 15, 2 * count)
    return "averages", from_units(arms, before + 10 * arms + rng.normal(0, 5, 2 * count), covariates=[before])


def ramp(rng, users):
    days = rng.integers(0, 20, users)
    arms = 1 * (rng.random(users) < 0.1 + 0.04 * days)
    return "averages", from_units(arms, rng.gamma(2, 5 + days) * LIFT[arms, 0], days=days)


def late_arm(rng):
    sizes = 2000 * (np.arange(28) >= np.array([[0], [21], [0]]))
    return "yes/no", from_days(rng.binomial(sizes, np.linspace(0.05, 0.1, 28) * LIFT[[0, 1, 0]]), sizes)


CASES = {
    "28 days of totals, as steady as coin tosses": partial(daily, days=28, dispersion=1),
    "3 days, with 4 times the variance": partial(daily, days=3, dispersion=4),
    "7 days, as steady": partial(daily, days=7, dispersion=1),
    "28 days, with 1.5 times the variance": partial(daily, days=28, dispersion=1.5),
    "14 days, with 2 times": partial(daily, days=14, dispersion=2),
    "7 days, with 3 times": partial(daily, days=7, dispersion=3),
    "7 days, with 20 times": partial(daily, days=7, dispersion=20),
    "28 days of very unequal traffic, with 10 times": partial(daily, days=28, dispersion=10, uneven=1),
    "28 days with half an order each": partial(daily, days=28, dispersion=1, visitors=100, rate=0.005),
    "5 days of revenue, with no SD": partial(daily_revenue, days=5),
    "2 stores an arm, that differ mildly": partial(stores, count=2, spread=0.08),
    "3 stores an arm": partial(stores, count=3),
    "6 stores an arm": partial(stores, count=6),
    "20 stores an arm, of very unequal size": partial(stores, count=20, uneven=1),
    "6 stores an arm, as steady as coin tosses": partial(stores, count=6, spread=0),
    "8 stores an arm, with a covariate": partial(stores_with_covariate, count=8),
    "5 clicks an arm, in users' sessions": partial(rare, events=5),
    "Skewed counts from 30 users an arm": partial(skewed_counts, users=30),
    "Revenue from 50 buyers an arm": partial(revenue, buyers=50),
    "600 users over 20 days, as the split ramps up": partial(ramp, users=600),
    "A third arm that joins for the last week of four": late_arm,
}


def main(runs=1000):
    print("| data | covered | width |\n|---|--:|--:|")
    for name, draw in CASES.items():
        rng = np.random.default_rng(1)
        outcomes, tests = zip(*(draw(rng) for _ in range(runs)), strict=True)
        found = Comparing(outcomes[0], control=0).each(tests, variant=1)
        uplift, low, high = np.array([found.uplift, found.low, found.high])[:, np.isfinite(found.low)]
        ideal = np.ptp(np.quantile(uplift, [0.025, 0.975]))
        covered = np.mean((low <= UPLIFT) & (high >= UPLIFT))
        print(f"| {name} | {covered:.1%} | {np.median(high - low) / ideal:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
