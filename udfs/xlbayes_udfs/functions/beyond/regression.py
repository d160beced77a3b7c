"""Regression: its coefficients, its draws and its predictions."""

from functools import partial

import numpy as np

from xlbayes import validate
from xlbayes.regression.linear import fit_regression
from xlbayes.regression.models import Regression
from xlbayes.regression.prediction import predict
from xlbayes.sampling.fitting import Fit, Method
from xlbayes_udfs.cells import Cell, Grid, transposed
from xlbayes_udfs.functions.beyond.fitted import (
    HEADINGS,
    draws_table,
    fitted_once,
    require_draws,
    room,
    rows_of,
    summary_table,
)
from xlbayes_udfs.functions.beyond.regression_inputs import Family, new_rows_in, regression_in
from xlbayes_udfs.registry import Section, worksheet

_PREDICTION_HEADINGS: list[Cell] = [*HEADINGS[1:], "next low", "next high", "median"]


@worksheet(
    Section.BEYOND,
    '=INDEX(BAYES_REGRESSION({0;1;3;5}, {-0.86;-0.3;-0.05;0.73}, "logistic", "Flat", 5), 3, 2)',
    11.6356,
    rel=0.02,
)
def BAYES_REGRESSION(
    y: Grid,
    x: Grid,
    family: Family = "linear",
    priors: Grid | None = None,
    extra: Grid | None = None,
    method: Method = "mcmc",
    seed: int = 1,
    level: float = 0.95,
    rows: int | None = None,
) -> Grid:
    """Linear, logistic or Poisson regression: each coefficient with its interval.

    The result has a heading row, then the intercept, each term and (if linear) the residual SD: name,
    mean, sd, low and high, R-hat and the effective sample size (for an approximation its Pareto k; empty
    where the answer is exact), and the median. A text column becomes an indicator for each label but the
    alphabetically first.

    y: a column of outcomes; blanks and a heading are skipped
    x: a column for each predictor, row for row with y; headings name the terms
    family: "linear" (default), "logistic" or "poisson"
    priors: blank for weak ones that suit the data, "Flat", or a range with a distribution for each term
    extra: the trials (logistic) or exposure (Poisson) of each row; 1 by default
    method: "mcmc" (default), or the approximation "vi" or "laplace"
    seed: any whole number; 1 by default
    level: the probability inside the central interval; 0.95 by default
    rows: pads the table with empty rows to this many, to fill a fixed array
    """
    validate.open_probability("level", level)
    model, _ = regression_in(y, x, family, priors, extra)
    height = room("rows", rows, len(model.parameters) + 1)
    table = summary_table(_fit(model, (y, x, family, priors, extra), method, seed), level)
    return table + [[""] * len(table[0])] * (height - len(table))


@worksheet(
    Section.BEYOND, "=INDEX(BAYES_REGRESSION_PRIORS({1;3;3;1}, {0;0;4;4}), 3, 2)", "Normal(mean=0, sd=1.25)"
)
def BAYES_REGRESSION_PRIORS(
    y: Grid,
    x: Grid,
    family: Family = "linear",
    priors: Grid | None = None,
    extra: Grid | None = None,
    rows: int | None = None,
) -> Grid:
    """The prior of each row of BAYES_REGRESSION, with the defaults written out to three digits.

    The result has a heading row, then each name and its prior. The intercept's default is for its value at
    the mean of x, as its name then says, so do not give that one back as a prior. With no prior stated, a
    logistic or Poisson fit also blends in half a made-up trial or event for each coefficient, and a logistic
    one holds back its effects together, so as not to overstate them.

    y: a column of outcomes; blanks and a heading are skipped
    x: a column for each predictor, row for row with y; headings name the terms
    family: "linear" (default), "logistic" or "poisson"
    priors: as in BAYES_REGRESSION
    extra: the trials (logistic) or exposure (Poisson) of each row; 1 by default
    rows: pads the table with empty rows to this many, to fill a fixed array
    """
    model, _ = regression_in(y, x, family, priors, extra)
    table: Grid = [["name", "prior"]]
    table += [[name, repr(prior)] for name, prior in model.priors()]
    return table + [["", ""]] * (room("rows", rows, len(table)) - len(table))


@worksheet(
    Section.BEYOND,
    "=INDEX(DRAWS_SUMMARY(BAYES_REGRESSION_DRAWS({2;4;5;4;5;7;8}, {1;2;3;4;5;6;7})), 3, 1)",
    0.857143,
    rel=0.03,
)
def BAYES_REGRESSION_DRAWS(
    y: Grid,
    x: Grid,
    family: Family = "linear",
    priors: Grid | None = None,
    extra: Grid | None = None,
    method: Method = "mcmc",
    seed: int = 1,
    draws: int = 1000,
    columns: int | None = None,
) -> Grid:
    """A heading row, then a column of posterior draws for each row of BAYES_REGRESSION.

    MCMC draws are in the order sampled, chain after chain, so a chart of a column is a trace.

    y: a column of outcomes; blanks and a heading are skipped
    x: a column for each predictor, row for row with y; headings name the terms
    family: "linear" (default), "logistic" or "poisson"
    priors: as in BAYES_REGRESSION
    extra: the trials (logistic) or exposure (Poisson) of each row; 1 by default
    method: "mcmc" (default), or the approximation "vi" or "laplace"
    seed: any whole number; 1 by default
    draws: how many rows; 1000 by default
    columns: pads the table with empty columns to this many, to fill a fixed array
    """
    model, _ = regression_in(y, x, family, priors, extra)
    width = room("columns", columns, len(model.parameters))
    require_draws(draws, width)
    return draws_table(_fit(model, (y, x, family, priors, extra), method, seed, draws), draws, width)


@worksheet(
    Section.BEYOND,
    '=INDEX(BAYES_REGRESSION_PREDICT({2;4;5;4;5}, {1;2;3;4;5}, 6, "linear", "Flat"), 2, 1)',
    5.8,
)
def BAYES_REGRESSION_PREDICT(
    y: Grid,
    x: Grid,
    new_x: Grid,
    family: Family = "linear",
    priors: Grid | None = None,
    extra: Grid | None = None,
    method: Method = "mcmc",
    seed: int = 1,
    level: float = 0.95,
    new_extra: Grid | None = None,
) -> Grid:
    """Predictions from a regression: the fitted curve with its band, and the range of a new observation.

    The result has a heading row, then for each new row the mean, sd, low and high of the expected
    outcome (a probability if logistic, a rate per unit of exposure if Poisson), the low and high of
    the next observation there, and the median of the expected outcome.

    y: a column of outcomes; blanks and a heading are skipped
    x: a column for each predictor, row for row with y; headings name the terms
    new_x: the rows to predict, with the columns of x in the same order or under the same headings
    family: "linear" (default), "logistic" or "poisson"
    priors: as in BAYES_REGRESSION
    extra: the trials (logistic) or exposure (Poisson) of each row; 1 by default
    method: "mcmc" (default), or the approximation "vi" or "laplace"
    seed: any whole number; 1 by default
    level: the probability inside the central intervals; 0.95 by default
    new_extra: the trials or exposure of each new observation; 1 by default
    """
    validate.open_probability("level", level)
    model, predictors = regression_in(y, x, family, priors, extra)
    if len(new_x if predictors.width == 1 else y) == 1:
        new_x = transposed(new_x)
    fillers, readable = new_rows_in(new_x, predictors, family, new_extra)
    table = [[filler] * len(_PREDICTION_HEADINGS) for filler in fillers]
    fitted = _fit(model, (y, x, family, priors, extra), method, seed)
    if readable:
        values = np.array(list(readable.values()))
        curve, *bounds = predict(model, fitted, values[:, :-1], values[:, -1], level, seed)
        for row, figures in zip(readable, rows_of(curve, np.transpose(bounds).tolist()), strict=True):
            table[row] = figures
    return [_PREDICTION_HEADINGS, *table]


def _fit(model: Regression, inputs: tuple[object, ...], method: Method, seed: int, draws: int = 0) -> Fit:
    return fitted_once(partial(fit_regression, model, method, seed), (*inputs, method, seed), draws)
