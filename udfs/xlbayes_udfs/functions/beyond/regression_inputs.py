"""A regression from ranges of cells, and the new rows that it is asked to predict."""

from itertools import islice
from typing import Literal, TypeAlias

from xlbayes import validate
from xlbayes.arrays import Array, Numbers, spread_out
from xlbayes.errors import OutOfRange, Refusal, Unreadable, refuse
from xlbayes.limits import MAX_COUNT
from xlbayes.model import Outcomes
from xlbayes.regression.glm import LogisticLikelihood, PoissonLikelihood
from xlbayes.regression.models import CountRegression, LinearRegression, Regression
from xlbayes_udfs.boundary.observations import Observed, heading_row, observations_in
from xlbayes_udfs.boundary.results import error_of
from xlbayes_udfs.cells import Cell, Grid, PassedError, flat, is_blank, label, transposed
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import is_word
from xlbayes_udfs.functions.beyond.fitted import priors_in
from xlbayes_udfs.functions.beyond.predictors import Predictors, predictors_in, required_number

Family: TypeAlias = Literal["linear", "logistic", "poisson"]
MOST_NEW_ROWS = 100_000


def regression_in(
    y: Grid, x: Grid, family: Family, priors: Grid | None, extra: Grid | None
) -> tuple[Regression, Predictors]:
    values, sizes, predictors = rows_in(y, x, family, extra)
    if family == "linear":
        return LinearRegression(predictors.design, values, priors_in(priors)), predictors
    likelihood = LogisticLikelihood if family == "logistic" else PoissonLikelihood
    return CountRegression(likelihood, predictors.design, values, sizes, priors_in(priors)), predictors


def rows_in(y: Grid, x: Grid, family: Family, extra: Grid | None) -> tuple[Array, Array, Predictors]:
    """The outcomes, their trials or exposure if they are counts, and their predictors."""
    # Observations along a row have their predictors in rows too, as for LINEST.
    if len(y) == 1:
        y, x = transposed(y), x if len(x[0]) == 1 else transposed(x)
    elif len(x) == 1:
        x = transposed(x)
    if len(y[0]) > 1:
        raise Unreadable(
            f"y is {len(y)} by {len(y[0])} cells, but must be one column; fit one outcome at a time."
        )
    outcomes = Outcomes.TWO_WAY if family == "logistic" else Outcomes.NUMBERS
    heading = heading_row(flat(y), outcomes)
    if heading is None and family == "logistic":
        heading = _heading_by_x(flat(y), x)
    observed = observations_in(y, "y", outcomes, headed=heading)
    for labels in _text_columns(x) if len(x) == len(y) else ():
        observed = observed.without_totals([labels], "x")
    extra = _unless_empty(extra, "extra", family)
    observed, sizes = (observed, None) if family == "linear" else _counts(observed, extra, family)
    if len(observed.values) < 2:
        raise OutOfRange(
            f"y has {len(observed.values)} rows of data, but a regression needs at least 2; add rows."
        )
    predictors = predictors_in(x, observed, heading)
    return validate.finite("y", observed.values), sizes, predictors


def _heading_by_x(y: list[Cell], x: Grid) -> int | None:
    """The row of y's heading, where that is also a word for an outcome, but x has a heading beside it."""
    row = next((row for row, cell in enumerate(y[: len(x)]) if not is_blank(cell)), None)
    if row is None or type(y[row]) is not str or not is_word(plain(label(y[row]))):
        return None
    below = next((cells for cells in x[row + 1 :] if not all(map(is_blank, cells))), x[row])
    pairs = zip(x[row], below, strict=True)
    return (
        row
        if any(isinstance(under, float | int) and heading_row([top]) is not None for top, under in pairs)
        else None
    )


def _text_columns(x: Grid) -> list[list[Cell]]:
    """Those with text at either end, where a total stands. Reading every cell would slow a long range."""
    filled = (row for row in reversed(x) if any(cell is not None and cell != "" for cell in row))
    ends = [*x[1:2], *islice(filled, 1)]
    return [[row[at] for row in x] for at in range(len(x[0])) if any(type(row[at]) is str for row in ends)]


def _counts(observed: Observed, extra: Grid | None, family: Family) -> tuple[Observed, Array]:
    """The counts with their sizes, less the rows of size 0, which say nothing."""
    counts = validate.count("y", observed.values, most=MAX_COUNT)
    given = 1 if extra is None else observed.beside(extra, "extra")
    sizes = spread_out(_sizes("extra", given, family), counts.shape)
    refuse(
        counts > sizes if family == "logistic" else (counts > 0) & (sizes == 0),
        "y is {y} in row {row}, but cannot be with {size} for its {kind}; give each row's {kind} as extra.",
        y=counts,
        row=observed.positions + 1,
        size=sizes,
        kind="trials" if family == "logistic" else "exposure",
    )
    kept = sizes > 0
    return observed._replace(values=counts[kept], positions=observed.positions[kept]), sizes[kept]


def _sizes(name: str, values: Numbers, family: Family) -> Array:
    return (validate.count if family == "logistic" else validate.non_negative)(name, values)


def _unless_empty(sizes: Grid | None, name: str, family: Family) -> Grid | None:
    """None for a range of trials or exposure that holds at most a heading."""
    cells = flat(sizes or [])
    if sum(not is_blank(cell) for cell in cells) <= (len(cells) > 1 and heading_row(cells) is not None):
        return None
    if family == "linear":
        raise Unreadable(
            f"{name} is given, but a linear regression has no trials or exposure; clear it, or set family to "
            '"logistic" or "poisson".'
        )
    return sizes


def new_rows_in(
    new_x: Grid, predictors: Predictors, family: Family, new_extra: Grid | None
) -> tuple[list[Cell], dict[int, list[float]]]:
    """Each new row's error or else empty text, and the terms and size of those that can be read."""
    sizes = flat(_unless_empty(new_extra, "new_extra", family) or [[1.0]])
    if len(sizes) not in (1, len(new_x)):
        raise Unreadable(
            f"new_extra has {len(sizes):,} cells, but new_x has {len(new_x):,} rows; make them match."
        )
    heading, places = predictors.located_in(new_x)
    fillers: list[Cell] = []
    readable: dict[int, list[float]] = {}
    for row, cells in enumerate(new_x):
        if row == heading:
            continue
        filler: Cell = ""
        if not all(is_blank(cells[place]) for place in places):
            try:
                terms = predictors.encoded([cells[place] for place in places])
                size = _sizes("new_extra", required_number(sizes[row % len(sizes)], "new_extra"), family)
                readable[len(fillers)] = [*terms, float(size)]
            except (Refusal, PassedError) as refusal:
                filler = error_of(refusal)
            if len(readable) > MOST_NEW_ROWS:
                raise OutOfRange(
                    f"new_x has over {MOST_NEW_ROWS:,} rows, which is the limit; split the range."
                )
        fillers.append(filler)
    return fillers, readable
