"""A model typed as a table of names and definitions."""

import math
from typing import Literal

import numpy as np

from xlbayes import Distribution, validate
from xlbayes.errors import Unreadable
from xlbayes.sampling.fitting import Method
from xlbayes_udfs.boundary.arguments import Text
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank, label, pass_on_errors
from xlbayes_udfs.functions.beyond.fitted import HEADINGS, checked_table, require_draws, rows_of
from xlbayes_udfs.functions.modelling.inputs import model_in, table_in
from xlbayes_udfs.registry import Section, worksheet

_COIN = '{"p","Beta(2, 2)";"heads","Binomial(tosses, p)"}'
_TOSSES = '{"heads","tosses";70,100}'
_PROFIT = '{"sales","Normal(100, 20)";"cost","Normal(50, 10)";"profit","sales - cost"}'
_LONGEST_TRACE = 150


@worksheet(Section.MODELLING, f"=INDEX(BAYES_MODEL({_COIN}, {_TOSSES}), 2, 2)", 0.69230769, rel=0.005)
def BAYES_MODEL(
    model: Grid, data: Grid | None = None, method: Method = "mcmc", seed: int = 1, level: float = 0.95
) -> Grid:
    """Summarises a model of your own: simulated forward if there is no data, and updated if there is.

    A definition is a number, a formula, or a distribution whose parameters may be formulas. A line named
    like a heading of the data is observed, and theta[school] is one quantity for each label in that column.
    The result is a table like that of BAYES_FIT, with a row for each unknown and each formula that has one
    value. A model that is improper, has separate peaks or does not converge is an error.

    model: two columns, of names and definitions, in any order; blank rows and a heading are skipped
    data: a range with headings
    method: "mcmc" (default), or the approximation "vi" or "laplace"
    seed: any whole number; 1 by default
    level: the probability inside the central interval; 0.95 by default
    """
    names, figures, diagnostics, pareto_k = model_in(model, data, seed).summary(level, method)
    return checked_table(
        names, figures, diagnostics or pareto_k, at_mode=pareto_k is not None and method == "laplace"
    )


@worksheet(
    Section.MODELLING, f'=POSTERIOR_SD(BAYES_MODEL_POSTERIOR({_PROFIT}, "profit"))', 22.36068, rel=0.001
)
def BAYES_MODEL_POSTERIOR(
    model: Grid, quantity: Text, data: Grid | None = None, seed: int = 1
) -> Distribution:
    """One quantity of a model, as a simulated distribution in a cell, which every reading function takes.

    Quantities of one model depend on each other, so compare them here: ask for "income - outlay".

    model: two columns, of names and definitions
    quantity: a name, or any formula of names
    data: a range with headings
    seed: any whole number; 1 by default
    """
    return model_in(model, data, seed).posterior(quantity)


@worksheet(Section.MODELLING, f"=BAYES_MODEL_EVIDENCE({_COIN}, {_TOSSES})", -4.3863958, rel=0.002)
def BAYES_MODEL_EVIDENCE(model: Grid, data: Grid, seed: int = 1) -> float:
    """The log of the whole probability of the data under a model, for MODEL_PROBABILITIES.

    It is found by bridge sampling, to about 0.01 for a small model. Every prior must be proper, and the
    result depends on their widths.

    model: two columns, of names and definitions
    data: a range with headings
    seed: any whole number; 1 by default
    """
    return model_in(model, data, seed).log_evidence()


@worksheet(Section.MODELLING, f'=AVERAGE(BAYES_MODEL_DRAWS({_PROFIT}, "profit"))', 50.0, rel=0.05)
def BAYES_MODEL_DRAWS(
    model: Grid,
    quantities: Grid | None = None,
    data: Grid | None = None,
    draws: int | None = None,
    kind: Literal["posterior", "prior", "trace"] = "posterior",
    seed: int = 1,
) -> Grid:
    """A heading row, then a column of draws for each quantity of a model. Each row is one joint draw.

    The name of an observed line gives new observations, for the rows of the data in turn: from the prior,
    they show what the model expects before it has seen any. A trace has four columns for each quantity,
    with successive draws of four chains.

    model: two columns, of names and definitions
    quantities: a range of names or formulas; those of BAYES_MODEL by default
    data: a range with headings
    draws: how many rows; 1000 by default, and for a trace 100, or at most 150
    kind: "posterior" (default), "prior" or "trace"
    seed: any whole number; 1 by default
    """
    cells = [cell for cell in flat(quantities or []) if not is_blank(cell)]
    pass_on_errors(cells)
    texts, built = list(map(label, cells)), model_in(model, data, seed)
    if kind == "trace":
        length = int(validate.count("draws", 100 if draws is None else draws, 1, _LONGEST_TRACE))
        columns = [
            (f"{name}, chain {number}", chain[:length])
            for name, chains in built.traces(texts)
            for number, chain in enumerate(chains, 1)
        ]
    else:
        count = 1000 if draws is None else draws
        require_draws(count, built.width(texts))
        columns = built.draws(texts, count, prior=kind == "prior")
    return [[name for name, _ in columns], *np.column_stack([column for _, column in columns]).tolist()]


@worksheet(
    Section.MODELLING,
    f'=INDEX(BAYES_MODEL_PREDICT({_COIN}, {_TOSSES}, {{"tosses";26}}), 2, 1)',
    18.0,
    rel=0.01,
)
def BAYES_MODEL_PREDICT(
    model: Grid,
    data: Grid,
    new_data: Grid | None = None,
    quantity: Text | None = None,
    kind: Literal["posterior", "prior"] = "posterior",
    seed: int = 1,
    level: float = 0.95,
) -> Grid:
    """A heading row, then for each new row the mean, sd, low, high and median of what a model predicts.

    With no new rows it predicts those of the data, which shows the fit. A label that the data lacks is a
    new group. A row that lacks something that the prediction needs stays blank.

    model: two columns, of names and definitions
    data: a range with headings
    new_data: the rows to predict, under headings of the data
    quantity: an observed name, for a new observation, or any formula; the first observed line by default
    kind: "posterior" (default), or "prior" for what the model expects before the data
    seed: any whole number; 1 by default
    level: the probability inside the central interval; 0.95 by default
    """
    built, new = model_in(model, data, seed), table_in(new_data, "new_data", whole=True)
    whole = new or table_in(data, "data", whole=True)
    if whole is None:
        raise Unreadable("data is blank, but is required; fill it in.")
    figures = built.predict(new, quantity, level, prior=kind == "prior")
    headings: list[Cell] = [*HEADINGS[1:], "median"]
    blank: list[Cell] = [""] * len(headings)
    rows = [
        blank if math.isnan(median) else row
        for median, row in zip(figures.median, rows_of(figures), strict=True)
    ]
    return [headings, *rows, *[blank] * (whole.size - len(rows))]


@worksheet(Section.MODELLING, f'=INDEX(BAYES_MODEL_SENSITIVITY({_PROFIT}, "profit"), 2, 2)', 0.8, rel=0.005)
def BAYES_MODEL_SENSITIVITY(model: Grid, quantity: Text, data: Grid | None = None, seed: int = 1) -> Grid:
    """A heading row, then each input's name, its share of a quantity's variance, and a tornado chart's ends.

    The share is how much of the variance would go, on average, if that input were known; the largest comes
    first. Low and high are the quantity's mean when the input is at its 10th and its 90th percentile.

    model: two columns, of names and definitions
    quantity: a name, or any formula of names
    data: a range with headings
    seed: any whole number; 1 by default
    """
    found = model_in(model, data, seed).sensitivity(quantity)
    return [["name", "share", "low", "high"], *map(list, zip(*found, strict=True))]
