"""Rows that are not data: blank ones, and those that add up or average the others."""

import math
import re
from typing import Any

import numpy as np

from xlbayes_reports.files.arrays import distinct, matches
from xlbayes_reports.files.table import FileColumn
from xlbayes_reports.reducing.frame import Frame
from xlbayes_reports.reducing.measures import Measure
from xlbayes_reports.reducing.readers import Labels
from xlbayes_reports.reducing.sums import Codes, Floats, sums_by
from xlbayes_udfs.cells.labels import label_key
from xlbayes_udfs.cells.words import TOTALS
from xlbayes_workbooks.errors import InputError

EVERYTHING = "All rows"
BLANK = ""
# These are dropped where they add up the other rows, and are otherwise a group like any other.
PERHAPS_TOTALS = ("all", "overall")
_SUBTOTAL = re.compile(r"^(sub)?total:?|(sub)?total:?$")
_TOTAL_WORD = re.compile(r"\b(totals?|all|overall|combined)\b", re.IGNORECASE)
_AVERAGES = ("average", "avg", "mean")


class OneGroup(Labels):
    """With no groups, the first cell is where a row says that it is a total, or is blank."""

    def __init__(self, column: FileColumn) -> None:
        super().__init__(column)
        self.names = [EVERYTHING, TOTALS[0], BLANK]

    def read(self, cells: Any) -> Codes:
        spellings, codes = distinct(cells)
        is_total = matches(spellings, rf"(?i)^\s*(grand )?({'|'.join(TOTALS)})\s*$")
        return (is_total + 2 * matches(spellings, r"^\s*$")).astype(np.int8).take(codes)

    def finish(self, array: Codes) -> Codes:
        return array


def without_total_rows(frame: Frame, groups: Labels, measure: Measure) -> tuple[Frame, int]:
    """Take out blank rows and totals, and count the totals. Refuse what only seems to be one."""
    keys = list(map(label_key, groups.names))
    suspects = (BLANK, *PERHAPS_TOTALS, *TOTALS, *_AVERAGES)
    if not any(key in suspects or _SUBTOTAL.search(key) for key in keys) and not any(
        map(_TOTAL_WORD.search, groups.names)
    ):
        return frame, 0
    if BLANK in keys:
        frame = frame.without((frame[groups] == keys.index(BLANK)) & measure.is_missing(frame))
        if isinstance(groups, OneGroup):
            frame[groups][frame[groups] == keys.index(BLANK)] = 0
    code = _Ledger(frame.without(measure.is_missing(frame)), groups, measure).total_group()
    if code is None:
        return frame, 0
    rest = frame.without(frame[groups] == code)
    return rest, len(frame) - len(rest)


class _Ledger:
    """Each group's rows, and the sums of its outcomes and sizes."""

    def __init__(self, frame: Frame, groups: Labels, measure: Measure) -> None:
        self.frame, self.groups, self.file = frame, groups, frame.table.name
        codes, count = frame[groups], len(groups.names)
        self.rows = sums_by(codes, count)
        self.sums = [
            sums_by(codes, count, np.nan_to_num(frame[each]))
            for each in (measure.value, measure.size)
            if each
        ]
        self.used = {label_key(groups.names[code]): int(code) for code in np.flatnonzero(self.rows)}

    def total_group(self) -> int | None:
        self._refuse_subtotals()
        for key in (key for key in (BLANK, *TOTALS, *PERHAPS_TOTALS) if key in self.used):
            code = self.used[key]
            may_be = len(self.used) > 1 and (key in TOTALS or self.rows[code] == 1 or len(self.used) > 2)
            # Sizes add up even where the outcome is a mean.
            if may_be and _adds_up(self.sums[-1], code, rel_tol=1e-6, abs_tol=0.5 * (key in TOTALS)):
                return code
            number = self.frame.row_number(int(np.argmax(self.frame[self.groups] == code)))
            where = f"In {self.file}, row {number:,}"
            if key == BLANK:
                name = self.groups.column.name
                raise InputError(
                    f"{where} has an outcome but no {name}: fill it in, "
                    f'or drop such rows with --where "{name}!=".'
                )
            if key in TOTALS and len(self.used) > 1:
                raise InputError(
                    f"{where} looks like a total, but is not the sum of the other rows: "
                    "delete it, or rename it if it is a group."
                )
        self._refuse_averages()
        return self._named_total()

    def _named_total(self) -> int | None:
        """A row such as Fleet total or All users, where its outcome and its size add up the others'."""
        for code in self.used.values() if len(self.used) > 2 else ():
            is_named = self.rows[code] == 1 and _TOTAL_WORD.search(self.groups.names[code])
            if is_named and all(_adds_up(sums, code, rel_tol=1e-3) for sums in self.sums):
                return code
        return None

    def _refuse_subtotals(self) -> None:
        for key, code in self.used.items():
            if (rest := _SUBTOTAL.sub("", key)) not in (key, BLANK) and rest in self.used:
                raise InputError(
                    f'In {self.file}, "{self.groups.names[code]}" looks like a subtotal, which '
                    "would count its rows twice: take the subtotals out."
                )

    def _refuse_averages(self) -> None:
        values, others = self.sums[0], self.rows.sum() - 1
        for code in (self.used[key] for key in _AVERAGES if key in self.used):
            is_lone = self.rows[code] == 1 and others > 1
            if is_lone and abs((values.sum() - values[code]) / others - values[code]) <= 0.5:
                raise InputError(
                    f'In {self.file}, "{self.groups.names[code]}" looks like the average of the '
                    "other rows: delete it, or rename it if it is a group."
                )


def _adds_up(sums: Floats, code: int, **tolerance: float) -> bool:
    return math.isclose(2 * sums[code], math.fsum(sums), **tolerance)
