"""Ranges of competing arms: a row or a column is one experiment, and a block has one in each row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np

from xlbayes.arrays import Array
from xlbayes.decisions.best import MOST_ARMS
from xlbayes.distribution import Distribution
from xlbayes.errors import Refusal, Unreadable
from xlbayes_udfs.boundary.arguments import DISTRIBUTIONS, REQUIRED, Group, Parameter
from xlbayes_udfs.boundary.broadcasting import Boundary
from xlbayes_udfs.boundary.results import as_table, by_rows
from xlbayes_udfs.cells import Cell, Grid, PassedError, flat, is_blank

_ARMS = Parameter("distributions", "", DISTRIBUTIONS, REQUIRED)
_BLANK = -1


def per_arm(decide: Callable[..., Array], grid: Grid) -> Grid:
    """`decide(*groups of arms)`, shaped like `grid`. Blanks stay blank; a bad arm spoils its experiment."""
    cells = flat(grid)
    if len(grid[0]) == 1 and _is_dirichlet(next((cell for cell in cells if not is_blank(cell)), None)):
        return as_table(Boundary(lambda whole: _per_share(decide, whole), (_ARMS,), tuple)(grid))
    width = len(grid[0]) if len(grid[0]) > 1 else len(cells)
    # A composite keeps tables of what it has been asked, so it is built afresh.
    is_plain = len(cells) <= MOST_ARMS and all(type(cell) is str and cell.count("(") == 1 for cell in cells)
    groups, arms = _read_lately(tuple(cells), width) if is_plain else _read(cells, width)
    if arms:
        with suppress(Refusal):
            return cast(Grid, decide(*arms).reshape(len(grid), -1))
    table = _sorted_out(decide, cells, groups, width)
    return table if len(grid[0]) > 1 else [[cell] for cell in table[0]]


def _read(cells: Sequence[Cell], width: int) -> tuple[list[Group], list[object]]:
    """The cells by kind, and their arms if they are one pair or all of one kind, as most ranges are."""
    groups = list(DISTRIBUTIONS.bulk(cells, _ARMS.name)) if len(cells) > 2 else []
    with suppress(Refusal, PassedError):
        if len(cells) == 2:
            return groups, [*map(_ARMS.value_of, cells)]
        if groups and groups[0].positions.size == len(cells):
            return groups, [groups[0].value(np.arange(len(cells)).reshape(-1, width))]
    return groups, []


_read_lately = lru_cache(8)(_read)  # PROB_BEST and EXPECTED_LOSS mostly stand side by side


def _is_dirichlet(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lstrip()[:9].lower() == "dirichlet"


def _per_share(decide: Callable[..., Array], whole: Distribution) -> tuple[Array, ...]:
    if not whole.joint:
        raise Unreadable(
            "{d} stands among Dirichlets, each a whole experiment; give it a range of its own.", d=whole
        )
    return tuple(np.moveaxis(decide(whole), -1, 0))


def _sorted_out(decide: Callable[..., Array], cells: list[Cell], groups: list[Group], width: int) -> Grid:
    """Experiments with the same kinds of arm in the same places are computed together."""
    kinds, indices, values = _classified(cells, groups)
    indices = indices.reshape(-1, width)

    def compute(columns: dict[int, list[int]], rows: Array) -> tuple[Array, ...]:
        chosen = indices[rows]
        return tuple(decide(*(values[kind](chosen[:, own]) for kind, own in columns.items())).T)

    table: list[Any] = [None] * len(indices)
    for pattern, rows in _alike(kinds.reshape(-1, width)).items():
        columns: dict[int, list[int]] = {}
        for column, kind in enumerate(pattern):
            if kind != _BLANK:
                columns.setdefault(kind, []).append(column)
        order = [column for own in columns.values() for column in own]
        outcomes = by_rows(partial(compute, columns), np.array(rows)) if columns else [""] * len(rows)
        for row, outcome in zip(rows, outcomes, strict=True):
            table[row] = _placed(outcome, order, width)
    return table


def _classified(
    cells: list[Cell], groups: list[Group]
) -> tuple[Array, Array, list[Callable[[Array], object]]]:
    """For each cell its kind and its index among that kind, and for each kind a way to its distributions."""
    kinds, indices = np.full(len(cells), _BLANK), np.zeros(len(cells), dtype=np.intp)
    values: list[Callable[[Array], object]] = []
    for positions, value in groups:
        kinds[positions], indices[positions] = len(values), np.arange(positions.size)
        values.append(value)
    for position in (kinds == _BLANK).nonzero()[0].tolist():
        if not is_blank(cells[position]):
            kinds[position] = len(values)
            values.append(partial(_alone, cells[position]))
    return kinds, indices, values


def _alone(cell: Cell, _: Array) -> object:
    return _ARMS.value_of(cell)


def _alike(kinds: Array) -> dict[tuple[int, ...], list[int]]:
    """Each pattern of kinds, and the experiments that have it."""
    patterns: dict[tuple[int, ...], list[int]] = {}
    for row, pattern in enumerate(map(tuple, kinds.tolist())):
        patterns.setdefault(pattern, []).append(row)
    return patterns


def _placed(outcome: Any, order: list[int], width: int) -> list[Cell]:
    row: list[Cell] = [""] * width
    for place, column in enumerate(order):
        row[column] = outcome[place] if type(outcome) is list else outcome
    return row
