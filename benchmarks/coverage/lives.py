"""Logs of lifetimes. The truth is the B10 life, and no option names a column."""

import numpy as np
from scipy import stats

from benchmarks.coverage.shapes import Export, Shapes, from_workbook


def _test(rng, life, units, end, marks, heading="status"):
    """A test that stops at `end`. `marks` are what a failure and a survivor are written as."""
    ages = np.ceil(10 * life.rvs(units, random_state=rng)) / 10
    columns = {"hours": np.minimum(ages, end), heading: np.where(ages < end, *marks)}
    return Export(columns, {}, life.ppf(0.1))


def status_f_and_s(rng):
    """A constant rate, with a status of F or S"""
    return _test(rng, stats.expon(scale=500), 50, 400, "FS")


def status_f_alone(rng):
    """Twelve failures, each marked F"""
    return _test(rng, stats.expon(scale=500), 12, np.inf, "FS")


def status_two_and_one(rng):
    """Mild wear, with a status of 2 or 1"""
    return _test(rng, stats.weibull_min(1.4, scale=500), 40, 550, (2, 1))


def a_censored_column(rng):
    """Early failures, with a column named censored"""
    return _test(rng, stats.weibull_min(0.6, scale=2000), 80, 1500, (0, 1), "censored")


def a_quantity_column(rng):
    """A row for each failure, and one for hundreds of survivors"""
    life = stats.weibull_min(1.5, scale=9000)
    ages = np.ceil(life.rvs(400, random_state=rng))
    failed = ages[ages < 1000]
    columns = {
        "hours": [*failed, 1000],
        "state": ["failed"] * len(failed) + ["suspended"],
        "qty": [1] * len(failed) + [400 - len(failed)],
    }
    return Export(columns, {}, life.ppf(0.1))


def parts_that_wear_out(rng):
    """Nothing but the ages of parts that wear out"""
    life = stats.weibull_min(3.5, scale=800)
    return Export({"cycles": life.rvs(150, random_state=rng).round(1)}, {}, life.ppf(0.1))


def a_weak_batch(rng):
    """A weak batch among sound parts, which no Weibull fits"""
    weak, sound = stats.expon(scale=40), stats.weibull_min(5, loc=300, scale=700)
    ages = np.where(rng.random(300) < 0.2, *(each.rvs(300, random_state=rng) for each in (weak, sound)))
    return Export({"hours": np.ceil(100 * ages) / 100}, {}, weak.median())


def found_at_inspections(rng):
    """Parts that wear out, inspected every 250 hours"""
    life = stats.weibull_min(2, scale=1000)
    ages = 250 * np.ceil(life.rvs(200, random_state=rng) / 250)
    columns = {"hours": np.minimum(ages, 1500), "status": np.where(ages <= 1500, "F", "S")}
    return Export(columns, {}, life.ppf(0.1))


_DRAWS = (
    *(status_f_and_s, status_f_alone, status_two_and_one, a_censored_column, a_quantity_column),
    *(parts_that_wear_out, a_weak_batch, found_at_inspections),
)
SHAPES = Shapes(_DRAWS, from_workbook("reliability", "b10_life_low", "b10_life_high"))
