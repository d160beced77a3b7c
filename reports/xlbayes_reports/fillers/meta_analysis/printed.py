"""An estimate and its interval in one cell, as papers print them: 0.50 (0.25 to 1.01)."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.reducing.frame import Reader
from xlbayes_reports.reducing.sums import Floats
from xlbayes_reports.reducing.values import BadValue, once_each
from xlbayes_udfs.cells.spelling import Spelling, UnknownSpelling
from xlbayes_udfs.cells.words import MISSING

_NUMBER = r"[-+]?(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)"
# A hyphen with a space only before it may be a minus, and a comma with none after it a decimal mark.
_BETWEEN = r"\s*(?:;|to|\N{EN DASH}|,(?=\s|[-+]|[0-9]*\.))\s*|-| - "
_PRINTED = re.compile(
    rf"(?:(?P<estimate>{_NUMBER})\s*(?=[(\[]))?[(\[]?\s*(?P<low>{_NUMBER})(?:{_BETWEEN})(?P<high>{_NUMBER})\s*[)\]]?"
)
_OF_OBSERVATIONS = re.compile(r"\b(iqr|range|quartiles?|q1|min)\b", re.IGNORECASE)
_NO_RESULT = MISSING | {"not estimable"}


def _parts(text: str) -> re.Match[str] | None:
    return _PRINTED.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-").replace("\N{MIDDLE DOT}", "."))


def printed_roles(column: FileColumn) -> list[str]:
    """The figures that most of its cells hold. A range of the observations is no interval of an estimate."""
    found = [each for each in map(_parts, column.sample) if each]
    if 2 * len(found) <= len(column.sample) or _OF_OBSERVATIONS.search(column.name):
        return []
    return ["estimate"] * any(each["estimate"] for each in found) + ["low", "high"]


class Printed(Reader):
    """One figure of each cell."""

    def __init__(self, table: Table, column: FileColumn, role: str, mark: str | None) -> None:
        self.column, self._role = column, role
        figures = {text for parts in map(_parts, column.sample) if parts for text in parts.groups() if text}
        self._spelling = Spelling(mark or table.decimal_mark(replace(column, sample=frozenset(figures))))

    def read(self, cells: Any) -> Floats:
        return once_each(lambda texts: np.array([*map(self._read, enumerate(texts.to_pylist()))]), cells)

    def _read(self, cell: tuple[int, str]) -> float:
        position, text = cell
        if text.strip().lower() in _NO_RESULT:
            return np.nan
        if not ((parts := _parts(text)) and parts[self._role]):
            raise BadValue(position, "is not written like the others, as in 0.50 (0.25 to 1.01)")
        try:
            return self._spelling.read(parts[self._role])
        except UnknownSpelling as reason:
            raise BadValue(position, f"has a figure that {reason}") from None
