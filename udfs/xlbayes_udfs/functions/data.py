"""Observations and totals as data values."""

import numpy as np

from xlbayes import (
    BinomialData,
    CategoryData,
    Data,
    EstimateData,
    ExponentialData,
    NormalData,
    PoissonData,
)
from xlbayes.arrays import Array, Numbers
from xlbayes.errors import OutOfRange, refuse
from xlbayes.model import model_named
from xlbayes.updating.merging import group_totals, sufficient_stats, total
from xlbayes_udfs.boundary.lists import data_in
from xlbayes_udfs.boundary.observations import observed_for
from xlbayes_udfs.boundary.results import cells_of
from xlbayes_udfs.boundary.vectors import per_vector
from xlbayes_udfs.cells import Grid
from xlbayes_udfs.registry import Section, worksheet


@worksheet(Section.DATA, '=SUFFICIENT_STATS("coin", {"H";"T";"H"})', "BinomialData(successes=2, trials=3)")
def SUFFICIENT_STATS(
    model: str, observations: Grid, extra: Grid | None = None, frequencies: Grid | None = None
) -> Data:
    """Reduces a range of observations to one data value.

    It keeps the likelihood's constant, so the evidences of different models for the same observations
    can be compared. A range with no observations gives a data value with no information.

    model: binomial, poisson, geometric, exponential, gamma, pareto, uniform, normal, lognormal or categorical
    observations: a range; blanks and a heading are skipped
    extra: by model: trials, exposure, failed (1 or 0), the known shape, minimum or SD, or the categories
    frequencies: how many times each observation was made
    """
    observed, known = observed_for(model_named(model), observations, extra)
    times = 1 if frequencies is None else observed.beside(frequencies, "frequencies")
    return sufficient_stats(model, observed.values, known, times)


@worksheet(
    Section.DATA,
    '=INDEX(GROUP_STATS("coin", {"A";"B";"a"}, {1;0;1}), 1, 2)',
    "BinomialData(successes=2, trials=2)",
)
def GROUP_STATS(model: str, groups: Grid, observations: Grid, extra: Grid | None = None) -> Grid:
    """Each group, in order of first appearance, beside its data value.

    As in a PivotTable or SUMIF, Control, control and CONTROL are one group, under its first spelling. Stray
    spaces do not split a group either. Codes such as aB3x and Ab3X, where the case means something, are two.
    A row that is labelled as a total of the others is skipped.

    model: the model's name, as in SUFFICIENT_STATS
    groups: the group of each observation
    observations: a range; blanks and a heading are skipped
    extra: as in SUFFICIENT_STATS
    """
    chosen = model_named(model)
    observed, known = observed_for(chosen, observations, extra, groups)
    if not observed.values.size:
        raise OutOfRange("observations is empty, so there are no groups; give at least one.")
    labels = observed.labels_beside(groups, "groups")
    totals = group_totals(chosen.data(observed.values, known), labels.places, len(labels.names))
    return list(map(list, zip(labels.names, cells_of(totals, len(labels.names)), strict=True)))


@worksheet(Section.DATA, "=BINOMIAL_DATA(70, 100)", "BinomialData(successes=70, trials=100)")
def BINOMIAL_DATA(successes: Numbers, trials: Numbers) -> Data:
    """A data value from successes out of trials.

    successes: how many trials succeeded
    trials: how many there were
    """
    return BinomialData(successes, trials)


@worksheet(Section.DATA, "=POISSON_DATA(217, 111)", "PoissonData(events=217, exposure=111)")
def POISSON_DATA(events: Numbers, exposure: Numbers) -> Data:
    """A data value from a count of events and the exposure in which they happened.

    events: how many events there were
    exposure: the time, or the number of people or units, that was observed
    """
    return PoissonData(events, exposure)


@worksheet(Section.DATA, "=EXPONENTIAL_DATA(2, 2800)", "ExponentialData(failures=2, total_time=2800)")
def EXPONENTIAL_DATA(failures: Numbers, total_time: Numbers) -> Data:
    """A data value from failures and the total time on test.

    failures: how many units failed
    total_time: the time that all units ran, including those still running
    """
    return ExponentialData(failures, total_time).checked_as_total()


@worksheet(Section.DATA, "=NORMAL_DATA(4, 14, 3)", "NormalData(n=4, mean=14, sd=3)")
def NORMAL_DATA(n: Numbers, mean: Numbers, sd: Numbers) -> Data:
    """A data value from a sample's size, mean and SD. The true SD stays unknown.

    n: the number of observations
    mean: their average
    sd: their standard deviation, as STDEV.S gives it
    """
    return NormalData(n, mean, sd)


@worksheet(Section.DATA, "=ESTIMATE_DATA(28, 15)", "EstimateData(estimate=28, standard_error=15)")
def ESTIMATE_DATA(estimate: Numbers, standard_error: Numbers) -> Data:
    """A data value from an estimate and its standard error.

    estimate: the estimate
    standard_error: its standard error, taken as known
    """
    return EstimateData(estimate, standard_error)


@worksheet(Section.DATA, "=CATEGORY_DATA({727,583,137})", "CategoryData(727, 583, 137)")
def CATEGORY_DATA(counts: Grid) -> Grid:
    """A data value from the count in each category; a block gives one for each row.

    counts: a row or column with a count for each category
    """
    return per_vector(CategoryData, counts, "counts")


@worksheet(
    Section.DATA, "=COMBINE_DATA(POISSON_DATA({217;66}, {111;44}))", "PoissonData(events=283, exposure=155)"
)
def COMBINE_DATA(data: Grid) -> Data:
    """Merges data values of one model into one.

    data: a range of data values; blanks are skipped
    """
    return total(data_in(data)[1])


@worksheet(Section.DATA, "=MLE(BINOMIAL_DATA(70, 100))", 0.7)
def MLE(data: Data) -> Array:
    """The maximum-likelihood estimate of the (first) parameter.

    data: a data value
    """
    return data.mle()


@worksheet(Section.DATA, "=LOG_LIKELIHOOD(BINOMIAL_DATA(70, 100), 0.6)", -63.246516)
def LOG_LIKELIHOOD(data: Data, parameter: Numbers) -> Array:
    """The natural log of the likelihood at one value of the parameter.

    data: a data value of a model with one unknown parameter
    parameter: the value at which to take it
    """
    result = data.log_likelihood(parameter)
    refuse(
        result == -np.inf,
        "{data} is impossible at {x}, so its likelihood has no log; use another value.",
        data=data,
        x=parameter,
    )
    return result
