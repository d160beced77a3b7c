"""Ranges of raw observations: headings, blanks and totals are skipped, and nothing else is ever dropped."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import compress
from types import NoneType
from typing import NamedTuple, NoReturn

import numpy as np

from xlbayes.arrays import Array, floats
from xlbayes.errors import Unreadable
from xlbayes.model import Model, Outcomes
from xlbayes_udfs.boundary.groups import Labels, labels_in
from xlbayes_udfs.boundary.totals import named_as_totals, total_rows
from xlbayes_udfs.cells import (
    Cell,
    CellError,
    Grid,
    PassedError,
    flat,
    is_blank,
    label,
    number_in,
    pass_on_errors,
    shown,
)
from xlbayes_udfs.cells.headings import is_heading
from xlbayes_udfs.cells.labels import key_among, label_keys
from xlbayes_udfs.cells.meanings import are_one_series, code_of_failure, counts_noes
from xlbayes_udfs.cells.numbers import currencies_in, decimal_marks, largest_beside_percentages, plain
from xlbayes_udfs.cells.words import FATE_LETTERS, FATES, counting_noes, outcome_words

MOST_CATEGORIES = 1000


class Observed(NamedTuple):
    """The observations of a range, with each one's position among its cells, row after row."""

    values: Array
    positions: Array
    shape: tuple[int, int]
    name: str
    headings: Sequence[str] = ()

    def as_one_sample(self) -> "Observed":
        """Refuses a block whose headings say that its columns are different things."""
        if not are_one_series(self.headings):
            self.refuse_columns("select one of them")
        return self

    def refuse_columns(self, remedy: str) -> NoReturn:
        raise Unreadable(
            "{name} has columns headed {headings}, which would be pooled as one sample; {remedy}, or to "
            "pool them, leave the headings out.",
            name=self.name,
            headings=" and ".join(map(shown, list(dict.fromkeys(self.headings))[:3])),
            remedy=remedy,
        )

    def without_totals(self, labels: Grid, name: str) -> "Observed":
        """Less the observations that are labelled as totals of the others."""
        if not named_as_totals(flat(labels)):
            return self
        kept = ~total_rows(self._cells_beside(labels, name), self.values[:, None], name, self._place_of)
        return self._replace(values=self.values[kept], positions=self.positions[kept])

    def labels_beside(self, grid: Grid, name: str) -> Labels:
        """The label beside each observation, from a range of the same size."""
        labels = labels_in(self._cells_beside(grid, name))
        if "" in labels.names:
            self._refuse_blanks(labels.places == labels.names.index(""), name)
        return labels

    def beside(self, grid: Grid, name: str, outcomes: Outcomes = Outcomes.NUMBERS) -> Array:
        """The number beside each observation, or one number for all from a single cell.

        A two-way outcome beside an observation says whether that unit failed, or under a heading such as
        "censored", whether it did not.
        """
        if len(grid) == len(grid[0]) == 1:
            return floats(_numbers(grid[0], name, outcomes, None, lambda _: "its one cell", True)[0])
        cells = self._cells_beside(grid, name)
        if outcomes is Outcomes.TWO_WAY and cells:
            above = flat(grid)[: self.positions[0]]
            heading = next((cell for cell in above if type(cell) is str and not is_blank(cell)), "")
            values = column_of(cells, heading, name, self._place_of, failures=True)
        else:
            values = _numbers(cells, name, outcomes, None, self._place_of, True)
        self._refuse_blanks(np.isnan(values), name)
        return values

    def _cells_beside(self, grid: Grid, name: str) -> list[Cell]:
        shape = len(grid), len(grid[0])
        if shape != self.shape and not (1 in shape and shape == self.shape[::-1]):
            own, wanted = (
                f"{max(size):,}" if 1 in size else "{} by {}".format(*size) for size in (shape, self.shape)
            )
            raise Unreadable(
                f"The size of {name} is {own}, but that of {self.name} is {wanted}; make the ranges match."
            )
        return self.among(flat(grid))

    def among(self, cells: Sequence[Cell]) -> list[Cell]:
        """Those of the cells that are in the observations' positions."""
        is_chosen = np.zeros(len(cells), dtype=bool)
        is_chosen[self.positions] = True
        return list(compress(cells, is_chosen.tobytes()))

    def _refuse_blanks(self, is_blank: Array, name: str) -> None:
        if is_blank.any():
            place = self._place_of(int(is_blank.argmax()))
            raise Unreadable(f"{name} is blank in {place}, beside an observation; fill it in or clear both.")

    def _place_of(self, index: int) -> str:
        return _place(self.positions[index], self.shape)


def observations_in(
    grid: Grid,
    name: str = "observations",
    outcomes: Outcomes = Outcomes.NUMBERS,
    categories: Sequence[str] | None = None,
    headed: int | None = None,
) -> Observed:
    """All the observations of a range, pooled. With `categories`, each is its position among those keys.

    `headed` is the row of headings, where another range shows which that is.
    """
    cells, shape = flat(grid), (len(grid), len(grid[0]))
    known = None if categories is None else {key: float(place) for place, key in enumerate(categories)}
    headings = []
    if shape[0] > 1:
        for column in range(shape[1]):
            row = heading_row(cells[column :: shape[1]], outcomes, known) if headed is None else headed
            if row is not None:
                headings.append((column, label(cells[row * shape[1] + column])))
                cells[row * shape[1] + column] = None
    if known is None:
        _refuse_filtered_out(cells, name, outcomes)
    noes = bool(headings) and all(counts_noes(text) for _, text in headings)
    values = _numbers(cells, name, outcomes, known, partial(_place, shape=shape), counts_noes=noes)
    positions = np.flatnonzero(~np.isnan(values))
    used = [
        text for column, text in headings if shape[1] == 1 or (~np.isnan(values[column :: shape[1]])).any()
    ]
    return Observed(values[positions], positions, shape, name, used)


def column_of(
    cells: Sequence[Cell], heading: str, name: str, place: Callable[[int], str], failures: bool
) -> Array:
    """A number for each cell under a heading, and NaN for a blank. Words such as yes and no are 1 and 0.

    With `failures`, 1 is a unit that failed, whichever fate the heading asks about.
    """
    values = _numbers(cells, name, Outcomes.TWO_WAY, None, place, failures, counts_noes(heading))
    if not failures or (code := code_of_failure(heading)) == 1:
        return values
    texts = {cell: plain(cell) for cell in set(cells) if type(cell) is str}
    fates = FATES.keys() | (() if {"t", "true", "false"} & {*texts.values()} else FATE_LETTERS)
    worded = {cell for cell, text in texts.items() if text in fates}
    is_coded = np.isin(values, (0, 1)) & np.array([cell not in worded for cell in cells], dtype=bool)
    if code is None and is_coded.any():
        raise Unreadable(
            'Under the heading {heading}, programs differ on whether 1 is a failure; head it "failed" if it '
            'is, or else "censored".',
            heading=shown(heading),
        )
    return np.where(is_coded, 1 - values, values)


def observed_for(
    model: Model, observations: Grid, extra: Grid | None, groups: Grid | None = None
) -> tuple[Observed, Array | None]:
    """The observations and `extra`, read as that model takes them."""
    if model.outcomes is Outcomes.CATEGORIES:
        if extra is None:
            raise Unreadable("The categorical model needs the list of categories as extra.")
        categories = _categories(extra)
        return observations_in(observations, categories=categories).as_one_sample(), floats(len(categories))
    observed = observations_in(observations, outcomes=model.outcomes)
    observed = observed.as_one_sample() if groups is None else observed.without_totals(groups, "groups")
    return observed, None if extra is None else observed.beside(extra, "extra", model.extra_outcomes)


def heading_row(
    column: Sequence[Cell], outcomes: Outcomes = Outcomes.NUMBERS, known: dict[str, float] | None = None
) -> int | None:
    """The row of the column's heading: its first filled cell, if that is a word and no observation."""
    row = next((row for row, cell in enumerate(column) if not is_blank(cell)), None)
    if row is None or not isinstance(first := column[row], str):
        return None
    if known is not None:
        return row if key_among(first, known) is None else None
    takes_words = outcomes is Outcomes.TWO_WAY
    below = set(column[row + 1 :]) - {None} if takes_words else ()
    return row if is_heading(first, map(label, below), takes_words=takes_words) else None


def _refuse_filtered_out(cells: Sequence[Cell], name: str, outcomes: Outcomes) -> None:
    """IF(test, range) leaves FALSE in the rows that it means to drop, which must not count as zeros."""
    if bool not in map(type, cells) or any(cell is True for cell in cells):
        return
    if outcomes is not Outcomes.TWO_WAY or any(cell is not False and not is_blank(cell) for cell in cells):
        raise Unreadable(f'{name} has FALSE among its values; to leave rows out, write IF(test, range, "").')


def _numbers(
    cells: Sequence[Cell],
    name: str,
    outcomes: Outcomes,
    known: dict[str, float] | None,
    place: Callable[[int], str],
    counts_failures: bool = False,
    counts_noes: bool = False,
) -> Array:
    """A number for each cell, and NaN for a blank."""
    if known is None and set(map(type, cells)) <= {float, NoneType}:
        return np.fromiter(cells, np.float64, len(cells))
    texts = {cell for cell in cells if type(cell) is str} if known is None else set()
    words = _two_way_words(texts, name, counts_failures) if outcomes is Outcomes.TWO_WAY else {}
    if counts_noes and not counts_failures:
        words = counting_noes(words)
    marks = decimal_marks(texts) if any("," in text for text in texts) else set()
    mark = marks.pop() if len(marks) == 1 else None
    if len(currencies_in(texts)) > 1:
        raise Unreadable(f"{name} has amounts in several currencies; convert them to one.")

    @lru_cache(maxsize=None, typed=True)
    def read(cell: Cell) -> float:
        if isinstance(cell, CellError):
            raise PassedError(cell)
        if is_blank(cell):
            return np.nan
        if known is not None:
            value = known.get(key_among(cell, known) or "")
        elif (value := number_in(cell, mark)) is None:
            value = words.get(plain(label(cell)))
        if value is None:
            wanted = (
                "one of the categories"
                if known is not None
                else "a number, or a word such as yes or no"
                if words
                else "a number"
            )
            raise Unreadable(
                "{name} has {cell} in {place}, which is not {wanted}; correct or clear it.",
                name=name,
                cell=shown(cell),
                place=place(cells.index(cell)),
                wanted=wanted,
            )
        return value

    numeric = float if known is None else None
    values = np.array([cell if type(cell) is numeric else read(cell) for cell in cells], dtype=np.float64)
    if percentages := {text for text in texts if "%" in text}:
        _refuse_lost_percent_signs(values, np.array([cell in percentages for cell in cells]), name, place)
    return values


def _refuse_lost_percent_signs(
    values: Array, has_sign: Array, name: str, place: Callable[[int], str]
) -> None:
    is_lost = ~has_sign & (np.abs(values) > largest_beside_percentages(np.abs(values[has_sign]).max()))
    if is_lost.any():
        at = int(is_lost.argmax())
        raise Unreadable(
            f"{name} has {values[at]:g} in {place(at)}, beside percentages; "
            "write them all with % or all without."
        )


def _two_way_words(texts: set[str], name: str, counts_failures: bool) -> dict[str, float]:
    seen = set(map(plain, texts))
    words = outcome_words(seen, counts_failures=counts_failures)
    if "t" in seen and "t" not in words:
        raise Unreadable(f"In {name}, T could mean tails or TRUE; write the words in full, or use 1 and 0.")
    return words


def _categories(grid: Grid) -> list[str]:
    cells = [cell for cell in flat(grid) if not is_blank(cell)]
    pass_on_errors(cells)
    keys = label_keys(cells)
    if len(set(keys)) < len(keys) or not 2 <= len(keys) <= MOST_CATEGORIES:
        raise Unreadable(
            f"extra must list from 2 to {MOST_CATEGORIES:,} categories, each once; correct the list."
        )
    return keys


def _place(position: int, shape: tuple[int, int]) -> str:
    row, column = divmod(int(position), shape[1])
    return f"row {row + 1}" if shape[1] == 1 else f"row {row + 1}, column {column + 1}"
