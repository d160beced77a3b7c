"""What the functions that fit a model share: priors from cells, and tables of results."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from xlbayes import validate
from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.families import Flat
from xlbayes.sampling import fitting
from xlbayes.sampling.diagnostics import Diagnostics
from xlbayes.sampling.fitting import Approximation, Fit, Sample
from xlbayes.sampling.priors import Priors
from xlbayes.summary import Summary
from xlbayes_udfs.boundary.lists import distributions_in
from xlbayes_udfs.boundary.results import cells_in_array
from xlbayes_udfs.cells import MOST_CELLS, NUM, Cell, CellError, Grid, flat, is_blank, label_key

HEADINGS: list[Cell] = ["name", "mean", "sd", "low", "high"]
MOST_DRAWS = 1_000_000
_MOST_PRIORS = 200
_NO_MOMENT = CellError(
    NUM, "The tails are too heavy, or too few draws differ, for this mean or SD to be stated; use the median."
)


def priors_in(grid: Grid | None) -> Priors:
    """A lone Flat is for every parameter. In a range each cell is for one, and a blank keeps its default."""
    cells = [None if label_key(cell) == "default" else cell for cell in flat(grid or [])]
    if all(map(is_blank, cells)):
        return None
    stated = distributions_in([cells], "priors", _MOST_PRIORS)
    if len(cells) == 1 and isinstance(only := stated[0], Flat):
        return only
    return [stated.get(position) for position in range(len(cells))]


def fitted_once(make: Callable[[int], Fit], inputs: Sequence[object], draws: int = 0) -> Fit:
    """A fit keeps a few copies of each cell of its inputs."""
    cells = sum(len(grid) * len(grid[0]) for grid in inputs if isinstance(grid, list))
    return fitting.fitted_once(make, inputs, draws, 24 * cells)


def rows_of(summary: Summary, further: Grid | None = None) -> Grid:
    """Mean, sd, low and high, any `further` cells, and the median, which ends every fitted table."""
    rows = zip(summary_cells(summary).tolist(), further or [[]] * len(summary.mean), strict=True)
    return [[*row[:-1], *cells, row[-1]] for row, cells in rows]


def summary_cells(summary: Summary) -> Array:
    figures = np.column_stack(summary)
    cells = cells_in_array(figures)
    cells[:, :2][np.isnan(figures[:, :2])] = _NO_MOMENT
    return cells


def summary_table(fit: Fit, level: float) -> Grid:
    if isinstance(fit, Approximation):
        return checked_table(fit.names, fit.summary(level), fit.pareto_k(), fit.at_mode)
    return checked_table(fit.names, fit.summary(level), fit.diagnostics if isinstance(fit, Sample) else None)


def checked_table(
    names: list[str], summary: Summary, check: Diagnostics | float | None, at_mode: bool = False
) -> Grid:
    """Eight columns whatever the method, so that one array formula serves them all.

    The check is a sampler's diagnostics, an approximation's Pareto k, or None where neither is needed.
    """
    headings: list[Cell] = [*HEADINGS, "R-hat", "ESS"]
    checks: Grid = [["", ""]] * len(names)
    if isinstance(check, Diagnostics):
        pairs = zip(check.r_hat, check.bulk_ess, strict=True)
        checks = [[r_hat, round(size)] if math.isfinite(r_hat + size) else ["", ""] for r_hat, size in pairs]
    elif check is not None:
        headings[1], headings[-2:] = "mode" if at_mode else "mean", ["Pareto k", ""]
        checks = [[check, ""]] * len(names)
    rows = zip(names, rows_of(summary, checks), strict=True)
    return [[*headings, "median"], *([name, *figures] for name, figures in rows)]


def require_draws(draws: int, columns: int) -> None:
    validate.count("draws", draws, 1, min(MOST_DRAWS, MOST_CELLS // columns))


def draws_table(fit: Fit, draws: int, columns: int = 0) -> Grid:
    padding: list[Cell] = [""] * (columns - len(fit.names))
    return [row + padding for row in (list[Cell](fit.names), *fit.draws(draws).tolist())]


def room(name: str, given: int | None, needed: int) -> int:
    """How many rows or columns a table is to fill."""
    if given is not None and validate.count(name, given, 1, 1000) < needed:
        raise OutOfRange(f"{name} is {given}, but the table needs {needed}; raise it, or use fewer terms.")
    return given or needed
