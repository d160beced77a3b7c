"""Life data: the ages at which units failed, or were last seen running."""

import math
from typing import Literal

import numpy as np

from xlbayes import validate
from xlbayes.distribution import Distribution
from xlbayes.lifetimes import InspectedLife, Lives, ObservedLife, Service, WeibullLife
from xlbayes_udfs.boundary.lists import numbers_in
from xlbayes_udfs.cells import Cell, Grid, flat
from xlbayes_udfs.functions.beyond.life_columns import lives_in
from xlbayes_udfs.registry import Section, worksheet

LifeModel = Literal["weibull", "observed"]


@worksheet(Section.BEYOND, '=INDEX(LIFE_SUMMARY({10,1,0;20,1,0;40,0,1}, "weibull", TRUE), 2, 2)', 0.807114)
def LIFE_SUMMARY(
    lives: Grid, model: LifeModel = "weibull", repaired: bool = False, level: float = 0.95
) -> Grid:
    """Whether parts wear out, and how long they last: the Weibull shape and scale, B10 life and mean life.

    The result has a heading row (name, estimate, low, high, at least), rows for the shape, scale, B10 life,
    median life and mean life, and last the p-value of the Weibull's fit, which needs 15 failures. An
    estimate is a posterior median, and "at least" is a one-sided bound. Nothing is sampled.

    For failures found at an inspection, a fourth column of lives has the age when each was last seen running:
    0 if never, and blank if its age is exact.

    Under headings, the columns may come in any order, and may also be "censored" (1 if still running),
    "quantity" (how many units a row stands for), "at risk" (of a life table) or "unit" (which is skipped).

    lives: a column of ages at failure; or ages beside a status, F or 1 if failed and S or 0 if still running;
        or ages beside the number that failed and the number still running. A fourth column is for inspections
    model: "weibull" (default), or "observed" for no curve, where every life stops at the oldest age
    repaired: TRUE where a failed unit carries on; the mean life is then the MTBF at the oldest age
    level: the probability inside the central interval; 0.95 by default
    """
    validate.open_probability("level", level)
    life = _life(lives_in(lives, repaired), model)
    ps = np.array([0.5, (1 - level) / 2, (1 + level) / 2, 1 - level])
    shape = scale = p_value = [math.nan] * 4
    if isinstance(life, WeibullLife):
        shape, scale = life.shape_quantiles(ps).tolist(), life.life_quantiles(1 - 1 / math.e, ps).tolist()
        p_value = [life.fit_p_value(), *p_value[1:]]
    rows = {
        "Shape": shape,
        "Scale": scale,
        "B10 life": life.life_quantiles(0.1, ps).tolist(),
        "Median life": life.life_quantiles(0.5, ps).tolist(),
        "MTBF" if repaired else "Mean life": life.mtbf_quantiles(ps).tolist(),
        "p-value of the fit": p_value,
    }
    return [
        ["name", "estimate", "low", "high", "at least"],
        *([name, *("" if math.isnan(each) else each for each in row)] for name, row in rows.items()),
    ]


@worksheet(Section.BEYOND, '=INDEX(LIFE_SURVIVAL({1,1;2,0;3,1;4,0}, 3, "observed"), 1, 1)', 0.375)
def LIFE_SURVIVAL(
    lives: Grid,
    lengths: Grid,
    model: LifeModel = "weibull",
    repaired: bool = False,
    level: float = 0.95,
    age: float = 0,
) -> Grid:
    """The chance of no failure in a mission, by a Weibull fit or as observed.

    Each length gets a row: the chance, the low and high ends of its interval, and the failures to expect
    of a unit that is repaired. "observed" is the Kaplan-Meier estimate (for inspections, Turnbull's), and
    is blank beyond the oldest age, unless all have failed by then.

    lives: as in LIFE_SUMMARY
    lengths: one length or a range of them
    model: "weibull" (default) or "observed"
    repaired: TRUE where a failed unit carries on
    level: the probability inside the central interval; 0.95 by default
    age: the age at which a mission starts; 0 by default
    """
    validate.open_probability("level", level)
    validate.non_negative("age", age)
    record = lives_in(lives, repaired)
    life = _life(record, model)
    positions, spans = numbers_in(lengths, "lengths")
    ends = age + validate.non_negative("a length", spans)
    survival = life.survival(age, ends)
    interval = (life.survival_quantile(age, ends, (1 + sign * level) / 2) for sign in (-1, 1))
    figures = np.column_stack([survival, *interval, life.expected_failures(age, ends)])
    is_known = (ends <= record.oldest * (1 + 1e-12)) | (survival == 0) | (model == "weibull")
    table: list[list[Cell]] = [[""] * 4 for _ in flat(lengths)]
    for position, row in zip(positions[is_known], figures[is_known].tolist(), strict=True):
        table[position] = row
    return table


@worksheet(
    Section.BEYOND, "=POSTERIOR_QUANTILE(LIFE_FORECAST({90,1,0;100,1,0;110,1,0;120,0,1}, 900), 0.5)", 1.0
)
def LIFE_FORECAST(lives: Grid, further: float, repaired: bool = False) -> Distribution:
    """How many failures the units still running will have, if each runs for longer, by the Weibull fit.

    Units that replace them are not counted. The result is a distribution with the exact mean and variance.

    lives: as in LIFE_SUMMARY
    further: how much longer each unit runs
    repaired: TRUE where a failed unit carries on, and can fail again
    """
    return WeibullLife(lives_in(lives, repaired)).forecast(float(validate.positive("further", further)))


@worksheet(Section.BEYOND, "=INDEX(LIFE_EXPOSURE({10,1,1,0}), 1, 1)", 14.42695)
def LIFE_EXPOSURE(lives: Grid, shape: float = 1) -> Grid:
    """The total time in service, where a failure found at an inspection counts for its likely age.

    The result is a row of two: that time, and the share of the information about the rate that is left by
    not knowing when the failures happened. With a shape of 1, failures over that time is the likeliest rate.

    lives: as in LIFE_SUMMARY
    shape: of the Weibull curve between inspections; 1, a constant rate, by default
    """
    service = Service(lives_in(lives, repaired=False), float(validate.positive("shape", shape)))
    return [[service.exposure, service.information]]


def _life(lives: Lives, model: LifeModel) -> WeibullLife | ObservedLife | InspectedLife:
    if model == "weibull":
        return WeibullLife(lives)
    return InspectedLife(lives) if lives.found.counts.size else ObservedLife(lives)
