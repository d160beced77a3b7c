"""CPU seconds of one worksheet call on a large made-up problem, the median of three with no fit kept.

python -m benchmarks.large_fits [WORD...]
"""

import statistics
import sys
import time
from functools import partial

import numpy as np
from scipy import special

import xlbayes_udfs as x
from xlbayes import cache


def column(values):
    return np.asarray(values, dtype=float)[:, None].tolist()


def model(text, **columns):
    data = (
        [list(columns), *np.column_stack(list(columns.values())).astype(float).tolist()] if columns else None
    )
    return partial(x.BAYES_MODEL, [line.split("=", 1) for line in text.split("; ")], data)


def pooled_rates(groups, rng):
    exposure = rng.lognormal(1, 1, groups)
    events = rng.poisson(exposure * rng.gamma(3, 0.5, groups))
    return partial(x.HIERARCHICAL_SUMMARY, x.POISSON_DATA(column(events), column(exposure)))


def pooled_stars(groups, rng):
    worth, truth = rng.lognormal(3, 1.2, groups), rng.beta(12, 3, groups)
    shares = rng.beta(worth * truth, worth * (1 - truth))
    return partial(x.HIERARCHICAL_SUMMARY, x.SHARE_DATA(column(shares), column(worth)))


def short_test(rng):
    ages = rng.weibull(1.5, 1000)
    return partial(x.BAYES_FIT, "Weibull", column(np.minimum(ages, 0.05)), None, column(ages < 0.05))


def risk(rng):
    inputs = (
        f"p{i}=PERT(1, {rng.uniform(2, 8)}, 9); v{i}=LogNormal(1, {rng.uniform(0.1, 0.4)})" for i in range(10)
    )
    income, outlay = ("+".join(f"p{i}{sign}v{i}" for i in range(10)) for sign in "*+")
    return model(f"{'; '.join(inputs)}; income={income}; outlay={outlay}; profit=income - outlay")


def varying_slopes(rng):
    g, floor = rng.integers(85, size=900), rng.normal(size=900)
    y = rng.normal(rng.normal(1, 0.3, 85)[g] + rng.normal(-0.6, 0.3, 85)[g] * floor, 0.7)
    text = "ma=Normal(0, 5); mb=Normal(0, 5); ta=HalfNormal(1); tb=HalfNormal(1); s=HalfNormal(1); "
    return model(
        text + "a[g]=Normal(ma, ta); b[g]=Normal(mb, tb); y=Normal(a[g] + b[g]*x, s)", g=g, x=floor, y=y
    )


def poisson_groups(rng):
    exposure = rng.lognormal(1, 1, 1000)
    y = rng.poisson(exposure * rng.lognormal(0, 0.5, 1000))
    text = "mu=Normal(0, 2); tau=HalfNormal(1); a[g]=Normal(mu, tau); y=Poisson(e*EXP(a[g]))"
    return model(text, g=np.arange(1000), e=exposure, y=y)


def crossed(rng):
    state, age, school, sex = (rng.integers(count, size=11_566) for count in (51, 4, 4, 2))
    effects = rng.normal(0, 0.4, 51)[state] + rng.normal(0, 0.2, 4)[age] + rng.normal(0, 0.2, 4)[school]
    text = (
        "m=Normal(0, 2); b=Normal(0, 2); t1=HalfNormal(1); t2=HalfNormal(1); t3=HalfNormal(1); "
        "s[state]=Normal(0, t1); a[age]=Normal(0, t2); e[school]=Normal(0, t3); "
        "y=Bernoulli(LOGISTIC(m + b*sex + s[state] + a[age] + e[school]))"
    )
    y = rng.binomial(1, special.expit(effects - 0.2 * sex))
    return model(text, state=state, age=age, school=school, sex=sex, y=y)


CALLS = {
    "HIERARCHICAL_SUMMARY, 600 rates": partial(pooled_rates, 600),
    "HIERARCHICAL_SUMMARY, 10,000 rates": partial(pooled_rates, 10_000),
    "HIERARCHICAL_SUMMARY, 10,000 star ratings": partial(pooled_stars, 10_000),
    "HIERARCHICAL_SUMMARY, 100,000 star ratings": partial(pooled_stars, 100_000),
    "BAYES_FIT, 1,000 units of which 1% fail": short_test,
    "BAYES_MODEL, three totals of 20 inputs": risk,
    "BAYES_MODEL, varying slopes in 85 groups": varying_slopes,
    "BAYES_MODEL, 1,000 Poisson groups": poisson_groups,
    "BAYES_MODEL, a crossed logistic model of 11,566 rows": crossed,
}


def seconds(call):
    cache.forget()
    start = time.process_time()
    assert isinstance(table := call(), list), table
    return time.process_time() - start


if __name__ == "__main__":
    print("| call | seconds |\n|---|--:|")
    for name, prepare in CALLS.items():
        if any(word in name for word in sys.argv[1:] or [""]):
            times = [seconds(prepare(np.random.default_rng(seed))) for seed in range(3)]
            print(f"| {name} | {statistics.median(times):.2g} |", flush=True)
