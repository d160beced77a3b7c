"""Ranges that are lists: of distributions, of data or of numbers. Blanks are skipped; a bad cell refuses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xlbayes.arrays import Array, Item, take
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange, Unreadable
from xlbayes.likelihood import Data
from xlbayes_udfs.boundary.arguments import DATA, DISTRIBUTIONS, NUMBERS, Reader
from xlbayes_udfs.cells import Cell, Grid, flat, is_blank, pass_on_errors


def batches_in(grid: Grid, name: str, reader: Reader) -> list[tuple[Array, Any]]:
    """For each group of alike cells, their positions row after row, and one array-valued object."""
    cells = flat(grid)
    found = [
        (positions, value(np.arange(positions.size)))
        for positions, value in reader.bulk(cells, name)
        if positions.size
    ]
    left = np.ones(len(cells), dtype=bool)
    for positions, _ in found:
        left[positions] = False
    found += [
        (np.array([position]), value)
        for position, value in _one_by_one(cells, np.flatnonzero(left).tolist(), name, reader)
    ]
    return _not_empty(found, name)


def distributions_in(
    grid: Grid, name: str, most: int, reader: Reader = DISTRIBUTIONS
) -> dict[int, Distribution]:
    """Each distribution of a short list, by its position."""
    cells = flat(grid)
    filled = [position for position, cell in enumerate(cells) if not is_blank(cell)]
    if len(filled) > most:
        raise OutOfRange(
            f"{name} has {len(filled):,} entries, but at most {most:,} are allowed; split the range."
        )
    return dict(_not_empty(_one_by_one(cells, filled, name, reader), name))


def data_in(grid: Grid, name: str = "data") -> tuple[Array, Data]:
    """The positions of the data values, in order, and all of them as one. They must be of one model."""
    found = batches_in(grid, name, DATA)
    first = take(found[0][1], 0)
    for _, other in found[1:]:
        first + take(other, 0)  # Refuses unless they are of one model.
    positions = np.concatenate([positions for positions, _ in found])
    order = np.argsort(positions)
    rows = type(first).stacked([data for _, data in found], [positions.size for positions, _ in found])
    return positions[order], take(rows, order)


def numbers_in(grid: Grid, name: str) -> tuple[Array, Array]:
    """The positions of the filled cells, in order, and their numbers."""
    return batches_in(grid, name, NUMBERS)[0]


def numbers_for(positions: Sequence[int], of: Grid, grid: Grid, name: str) -> Array:
    """A number from `grid` for each listed position of the list `of`: beside it, or else in order."""
    filled, numbers = numbers_in(grid, name)
    if len(flat(grid)) == len(flat(of)):
        beside = np.isin(filled, positions)
        numbers = numbers[beside]
    if len(numbers) != len(positions):
        raise Unreadable(
            f"{name} has {len(numbers)} numbers for {len(positions)} entries; give one for each."
        )
    return numbers


def _one_by_one(
    cells: Sequence[Cell], positions: list[int], name: str, reader: Reader
) -> list[tuple[int, Any]]:
    chosen = {position: cells[position] for position in positions}
    pass_on_errors(list(chosen.values()))
    return [(position, reader.read(cell, name)) for position, cell in chosen.items() if not is_blank(cell)]


def _not_empty(found: list[Item], name: str) -> list[Item]:
    if not found:
        raise Unreadable(f"{name} is blank, but is required; fill it in.")
    return found
