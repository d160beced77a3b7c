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
from xlbayes_udfs.boundary.observations import observations_in
from xlbayes_udfs.cells import Grid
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
    if y is not None:
        observed = observations_in(y, "y")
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
    observed = observations_in(observations)
    if len(groups) == 1 and len(groups[0]) == observed.shape[1] > 1:
        groups = groups * observed.shape[0]
    labels = observed.labels_beside(groups, "groups")
    return reported(log_bayes_factor_anova(labels.places, observed.values, width), log)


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
