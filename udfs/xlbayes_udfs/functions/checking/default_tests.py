"""The Bayes factors that stand in for a t test, a test of correlation, an ANOVA and a regression's F test."""

import math

from xlbayes.arrays import Array, Numbers
from xlbayes.distribution import Distribution
from xlbayes.errors import Unreadable
from xlbayes.evidence.correlation import log_bayes_factor_correlation
from xlbayes.evidence.effect_size import EffectSize
from xlbayes.evidence.linear_models import (
    ANOVA_WIDTH,
    REGRESSION_WIDTH,
    log_bayes_factor_anova,
    log_bayes_factor_regression,
)
from xlbayes.evidence.sides import Side
from xlbayes.evidence.t_test import DEFAULT_WIDTH, log_bayes_factor_samples, log_bayes_factor_t
from xlbayes_udfs.boundary.arguments import numbers_or_nan
from xlbayes_udfs.boundary.observations import observations_in
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank
from xlbayes_udfs.functions.beyond.regression_inputs import rows_in
from xlbayes_udfs.functions.checking.bayes_factors import reported
from xlbayes_udfs.registry import Section, worksheet


@worksheet(Section.CHECKING, "=BAYES_FACTOR_T(3.5, 20, 20)", 26.743546)
def BAYES_FACTOR_T(
    t: Numbers,
    n1: Numbers,
    n2: Numbers | None = None,
    side: Side = "two-sided",
    width: Numbers = DEFAULT_WIDTH,
    log: bool = False,
) -> Array:
    """The Bayes factor for a difference in means over none, from a t statistic (the JZS t test).

    The effect size, in standard deviations, has a Cauchy prior centred on 0. Two groups share one variance.

    t: the t statistic
    n1: the size of the sample or of the first group, or the number of pairs
    n2: the size of the second group; leave it out for one sample or for pairs
    side: "two-sided" (default), or "greater" or "less" for an effect of that sign alone
    width: the prior's median effect size; 0.707 by default
    log: TRUE for the natural log of the factor
    """
    return reported(log_bayes_factor_t(t, n1, n2, side, width), log)


@worksheet(Section.CHECKING, "=BAYES_FACTOR_TTEST({1.2;2.4;1.3;1.3;0;1;1.8;0.8;4.6;1.4})", 17.25888)
def BAYES_FACTOR_TTEST(
    x: Grid,
    y: Grid | None = None,
    paired: bool = False,
    side: Side = "two-sided",
    width: Numbers = DEFAULT_WIDTH,
    log: bool = False,
) -> Array:
    """The Bayes factor for a difference in means over none, from observations (the JZS t test).

    It tests the mean of x minus that of y, or without y the mean of x against 0. Two groups share one
    variance.

    x: a range of observations; blanks and a heading are skipped
    y: the second group, or the second of each pair
    paired: TRUE if each row of x and y is a pair
    side: "two-sided" (default), "greater" for x above y, or "less"
    width: the prior's median effect size, in standard deviations; 0.707 by default
    log: TRUE for the natural log of the factor
    """
    first, second = observations_in(x, "x"), None
    if y is None and len(set(first.headings)) > 1:
        first.refuse_columns("give one as x and the other as y")
    if y is not None:
        first, observed = first.as_one_sample(), observations_in(y, "y").as_one_sample()
        second = observed.values
        if observed.shape == (1, 1):
            raise Unreadable("y is one number, but must be a group; to test against it, use x minus it.")
        if paired:
            # Half a pair is an error, whichever half is missing.
            observed.beside(x, "x")
            second = first.beside(y, "y")
    return reported(log_bayes_factor_samples(first.values, second, paired, side, width), log)


@worksheet(Section.CHECKING, "=BAYES_FACTOR_CORREL(0.4, 50)", 9.8642608)
def BAYES_FACTOR_CORREL(
    r: Numbers, n: Numbers, side: Side = "two-sided", width: Numbers = 1.0, log: bool = False
) -> Array:
    """The Bayes factor for a correlation over none, from Pearson's r.

    The prior on the true correlation is a Beta(1/width, 1/width) stretched from -1 to 1.

    r: the correlation in the sample, as CORREL gives it
    n: the number of pairs, at least 3
    side: "two-sided" (default), "greater" for a positive correlation, or "less"
    width: 1 (default) makes every correlation equally likely; less favours those near 0
    log: TRUE for the natural log of the factor
    """
    return reported(log_bayes_factor_correlation(r, n, side, width), log)


@worksheet(
    Section.CHECKING, "=POSTERIOR_MEDIAN(POSTERIOR_EFFECT_SIZE(4.06212768338, 10))", 1.083794, rel=1e-5
)
def POSTERIOR_EFFECT_SIZE(
    t: Numbers, n1: Numbers, n2: Numbers = math.inf, width: Numbers = DEFAULT_WIDTH
) -> Distribution:
    """The effect size behind BAYES_FACTOR_T, as a distribution: the difference in means over the SD.

    The Bayes factor says whether there is an effect, and this says how large it is if there is one. For a
    one-sided test, cut it off at 0 with PRIOR_TRUNCATE.

    t: the t statistic
    n1: the size of the sample or of the first group, or the number of pairs
    n2: the size of the second group; leave it out for one sample or for pairs
    width: the prior's median effect size; 0.707 by default
    """
    return EffectSize(t, n1, n2, width)


@worksheet(
    Section.CHECKING, '=BAYES_FACTOR_ANOVA({"a";"a";"a";"b";"b";"b";"c";"c"}, {4;5;7;6;8;9;10;12})', 2.960149
)
def BAYES_FACTOR_ANOVA(
    groups: Grid, observations: Grid, width: Numbers = ANOVA_WIDTH, log: bool = False
) -> Array:
    """The Bayes factor for the means of several groups differing, over one mean for all (a one-way ANOVA).

    The groups share one variance, and their effects have a Cauchy prior, as in R's BayesFactor and JASP.

    groups: a label beside each observation, or a row of labels with one above each column of observations
    observations: a range; blanks and a heading are skipped
    width: the prior's scale for a group's effect, in standard deviations; 0.5 by default
    log: TRUE for the natural log of the factor
    """
    headed = None
    if len(groups) == 1 and len(groups[0]) == len(observations[0]) > 1:
        headed, groups = _row_of_labels(groups[0], observations), groups * len(observations)
    observed = observations_in(observations, headed=headed).without_totals(groups, "groups")
    labels = observed.labels_beside(groups, "groups")
    return reported(log_bayes_factor_anova(labels.places, observed.values, width), log)


def _row_of_labels(labels: list[Cell], observations: Grid) -> int | None:
    """The row that repeats the labels above their columns. As years or doses, they look like data."""
    top = next((row for row, cells in enumerate(observations) if not all(map(is_blank, cells))), 0)
    if observations[top] != labels or len(observations) == 1:
        return None
    own, rest = (
        numbers_or_nan([cell for cell in labels if not is_blank(cell)]),
        numbers_or_nan(flat(observations[top + 1 :])),
    )
    if all((rest <= each).any() and (rest >= each).any() for each in own):
        raise Unreadable(
            "The first row of observations equals groups, so it could be headings or data; put a word "
            "before each label, as in Dose 1."
        )
    return top


@worksheet(Section.CHECKING, "=BAYES_FACTOR_REGRESSION({2;4;5;4;5;7;8}, {1;2;3;4;5;6;7})", 12.08582)
def BAYES_FACTOR_REGRESSION(y: Grid, x: Grid, width: Numbers = REGRESSION_WIDTH, log: bool = False) -> Array:
    """The Bayes factor for a linear regression on all the columns of x, over the intercept alone.

    The slopes have the Zellner-Siow prior, as in R's BayesFactor and JASP. To test one column, divide the
    factor with it by the factor without it.

    y: a column of outcomes; blanks and a heading are skipped
    x: a column for each predictor, row for row with y; text becomes indicators
    width: the prior's scale for a standardised slope; 0.354 by default
    log: TRUE for the natural log of the factor
    """
    outcomes, _, predictors = rows_in(y, x, "linear", None)
    return reported(log_bayes_factor_regression(outcomes, predictors.design.standard[:, 1:], width), log)
