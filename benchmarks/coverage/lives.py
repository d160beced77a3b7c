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


def _inspected(rng, shape, units, looks):
    """A test of parts with a scale of 1,000 hours, whose failures are only found at the `looks`."""
    life, looks = stats.weibull_min(shape, scale=1000), np.array(looks)
    ages = life.rvs(units, random_state=rng)
    found = looks[np.searchsorted(looks[:-1], ages)]
    return Export({"hours": found, "status": np.where(ages <= found, "F", "S")}, {}, life.ppf(0.1))


def found_at_inspections(rng):
    """Parts that wear out, inspected every 250 hours"""
    return _inspected(rng, 2, 200, range(250, 1501, 250))


def a_late_first_inspection(rng):
    """Parts that wear out, of which 43% have failed by the first inspection"""
    return _inspected(rng, 2, 200, range(750, 1501, 250))


def early_failures_at_inspections(rng):
    """Parts that fail young, of which 46% have failed by the first inspection"""
    return _inspected(rng, 0.7, 300, range(500, 2001, 500))


def a_small_inspected_test(rng):
    """Thirty parts with a constant rate, inspected three times"""
    return _inspected(rng, 1, 30, [300, 800, 1500])


def one_inspection(rng):
    """A constant rate, and one inspection, by which 63% have failed"""
    return _inspected(rng, 1, 100, [1000])


_DRAWS = (
    *(status_f_and_s, status_f_alone, status_two_and_one, a_censored_column, a_quantity_column),
    *(parts_that_wear_out, a_weak_batch, found_at_inspections, a_late_first_inspection),
    *(early_failures_at_inspections, a_small_inspected_test, one_inspection),
)
SHAPES = Shapes(_DRAWS, from_workbook("reliability", "b10_life_low", "b10_life_high"))
