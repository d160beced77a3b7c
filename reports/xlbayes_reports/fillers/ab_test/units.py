"""What was randomised: the column whose repeated values keep to one arm.

A country or an age repeats in every arm. A user or a store repeats in its own arm only, far more often than
chance allows, and so its rows are not independent trials. Headings decide only what values cannot.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.ab_test.afresh import fewest_numbers
from xlbayes_reports.fillers.ab_test.hints import (
    counts_from_one,
    is_measured,
    names_goods,
    names_row_numbers,
    names_things,
    names_what_is_shown,
)
from xlbayes_reports.fillers.ab_test.repeats import Repeats
from xlbayes_reports.headings import FEWEST_PEOPLE, names_people
from xlbayes_reports.reducing.sums import Codes, Floats, sums_by
from xlbayes_udfs.cells.labels import label_key
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.ab_test import MOST_ARMS

Residuals = Callable[[], Floats]  # how far each row's outcome is from what its arm's would make it

# Too long to be equal by chance. People do share a network's address.
_CODE = re.compile(r"(?!\d+(\.\d+){3})(?=.*\d)[\w@.+=-]{8,}")

_ROWS_TO_COMPARE = 200_000
_FEW_IN_AN_ARM = 5
_NEARLY_ALL = 0.9
_SOME_AGREEMENT = 0.3  # so that users are still known where most of them are in both arms
_DIFFERENCE = 0.01  # the p-value below which a doubtful column matters to the answer


def labels_among(columns: Sequence[FileColumn]) -> list[FileColumn]:
    return [column for column in columns if column.kind != "empty" and not is_measured(column)]


def possible_units(
    table: Table, columns: Sequence[FileColumn], group: FileColumn
) -> tuple[list[FileColumn], list[FileColumn]]:
    """The columns that the first rows do not rule out, and those that are units only if numbered afresh."""

    def keys(column: FileColumn, key: Callable[[str], str] = str) -> Codes:
        cells = map(column.cell_in, table.first_rows)
        codes: dict[str, int] = {}
        return np.array([codes.setdefault(key(cell), len(codes)) for cell in cells])

    arms = np.minimum(keys(group, label_key), MOST_ARMS)
    possible, shared = [], []
    for column in columns:
        repeats = Repeats(keys(column), arms)
        if _may_be_unit(column, repeats):
            possible.append(column)
        elif fewest_numbers(column) <= repeats.distinct and counts_from_one(column):
            shared.append(column)
    return possible, shared


def _may_be_unit(column: FileColumn, first: Repeats) -> bool:
    if first.distinct >= _NEARLY_ALL * len(first.arms):
        return column.kind != "dates"  # the moments of events, which only coincide
    if first.distinct == 1:
        return True  # the file may be sorted by it
    return first.agreement > _SOME_AGREEMENT / 2 or (names_people(column) and first.distinct > 2)


@dataclass(frozen=True)
class Found:
    column: FileColumn
    repeats: Repeats


def find_unit(keys: dict[FileColumn, Codes], arms: Codes, residuals: Residuals) -> Found | None:
    """The largest thing that keeps to one arm: a store rather than its users, a user rather than a visit.

    It may have no repeats, where a column only shows that each row is another user.
    """
    likely = []
    for column, each in keys.items():
        if names_what_is_shown(column) or (not names_people(column) and _is_plainly_shared(each, arms)):
            continue
        found = Found(column, repeats := Repeats(each, arms))
        if 2 * repeats.blank > len(each):
            continue
        if not repeats.has_repeats and not names_people(column):
            continue
        if not repeats.has_repeats or _are_people(found) or repeats.is_nested(_SOME_AGREEMENT):
            likely.append(found)
    unit = None
    for found in sorted(likely, key=lambda each: (-each.repeats.distinct, not names_people(each.column))):
        if unit and found.repeats.distinct == unit.repeats.distinct:
            continue
        is_person = (unit is None or names_people(found.column)) and _are_people(found)
        if is_person or not found.repeats.has_repeats or _groups_units(found, unit, residuals):
            unit = found
    return unit


def spread_rows(count: int) -> slice:
    """Enough rows to compare, from all over a file."""
    return slice(None, None, 1 + count // _ROWS_TO_COMPARE)


def _is_plainly_shared(keys: Codes, arms: Codes) -> bool:
    """Whether some rows show nearly all their values in several arms, which more rows could not undo."""
    some = spread_rows(len(keys))
    repeats = Repeats(keys[some], arms[some])
    return bool(np.count_nonzero(repeats.is_crossed) >= _NEARLY_ALL * repeats.distinct)


def _are_people(found: Found) -> bool:
    """Whether equal values are one person even in different arms, where nesting cannot show it."""
    column, repeats, rows = found.column, found.repeats, len(found.repeats.keys)
    if names_people(column):
        return repeats.distinct >= FEWEST_PEOPLE
    if repeats.distinct < _NEARLY_ALL * rows or column.kind == "dates" or names_row_numbers(column):
        return False
    if column.kind == "text":
        return all(_CODE.fullmatch(text.strip()) for text in column.sample)
    # Serial numbers fill their range with far fewer coincidences than any measurement would.
    span = float(repeats.keys.max()) - float(repeats.keys.min()) + 1
    coincidences = rows + span * math.expm1(-rows / span)
    return coincidences > 50 and rows - repeats.distinct < coincidences / 2


def _groups_units(found: Found, smaller: Found | None, residuals: Residuals) -> bool:
    """Whether the column still keeps to its arms when each `smaller` unit counts once.

    A user's balance does so over that user's rows, but two users with one balance are in any two arms.
    """
    column, repeats = found.column, found.repeats
    within = smaller.repeats if smaller and smaller.repeats.has_repeats else None
    if within:
        a_row = np.zeros(within.count, np.int32)
        a_row[within.codes] = np.arange(len(within.codes), dtype=np.int32)
        rows = a_row[within.rows > 0]
        repeats = Repeats(repeats.keys[rows], repeats.arms[rows])
    if not repeats.is_nested(_NEARLY_ALL if smaller and names_people(smaller.column) else _SOME_AGREEMENT):
        return False
    are_few = repeats.distinct < _FEW_IN_AN_ARM * repeats.arm_count
    is_named = names_things(column)
    if not (are_few or names_goods(column)) and (
        is_named or not (column.kind == "dates" or repeats.follows_the_arm)
    ):
        return True
    # What is left may only describe the arms, so it must keep to them strictly, and matter to the answer.
    if repeats.agreement < 1 or is_named:
        return repeats.agreement >= 1
    each = sums_by(within.codes, within.count, residuals())[within.rows > 0] if within else residuals()
    if repeats.chance_of_differing_so(each) > _DIFFERENCE:
        return False
    if are_few:
        raise InputError(
            f"Each {column.name} is in one arm only, and their outcomes differ. If those were what was "
            f'randomised, say --unit "{column.name}"; if the rows were, say --unit row.'
        )
    return True
