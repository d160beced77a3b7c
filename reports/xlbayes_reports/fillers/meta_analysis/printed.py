"""Several figures in one cell, as papers print them: 0.50 (0.25 to 1.01), 12/100 or 4.2 (1.3)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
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
_FRACTION = re.compile(rf"(?P<events>{_NUMBER}) ?(?:/| of ) ?(?P<total>{_NUMBER})(?: ?\([0-9.,]+ ?%?\))?")
_WITH_SPREAD = re.compile(rf"(?P<centre>{_NUMBER}) ?(?:\(|±|\+/-) ?(?P<spread>{_NUMBER})\)?")
_EXAMPLES = {_PRINTED: "0.50 (0.25 to 1.01)", _FRACTION: "12/100", _WITH_SPREAD: "4.2 (1.3)"}
# What a heading says of how its cells are written, after which the rest names the arm or the measure.
_OF_FRACTIONS = re.compile(r"\b(n|no|of|events?|total|patients|participants)\b|[^\w ]", re.IGNORECASE)
_OF_SPREADS = re.compile(r"[ ,(]*(?:(mean) ?)?(?:\(|±|\+/-) ?(s[de])\)*$", re.IGNORECASE)
_OF_OBSERVATIONS = re.compile(r"\b(iqr|range|quartiles?|q1|min)\b", re.IGNORECASE)
_NO_RESULT = MISSING | {"not estimable"}


@dataclass(frozen=True, kw_only=True)
class Part(FileColumn):
    """One figure of each cell of the `whole`, under the name that a column of its own would have."""

    whole: FileColumn
    form: re.Pattern[str]
    figure: str


def with_parts(column: FileColumn) -> Iterator[FileColumn]:
    """Two columns for one of fractions, or of figures with their SD or SE. Any other stays as it is."""
    form, names = _FRACTION, {}
    if _most_fit(column, _FRACTION):
        arm = " ".join(_OF_FRACTIONS.sub(" ", column.name.replace("_", " ")).split())
        bare = re.sub(r" ?\bdeaths\b", "", arm, flags=re.IGNORECASE)
        names = {"events": arm if bare != arm else f"{arm} events", "total": f"{bare} total"}
    elif (said := _OF_SPREADS.search(column.name)) and _most_fit(column, form := _WITH_SPREAD):
        rest = column.name[: said.start()]
        names = {"centre": f"{rest} mean" if said[1] else rest, "spread": f"{rest} {said[2]}"}
    for figure, name in names.items():
        sample = frozenset(found[figure] for text in column.sample if (found := _parts(text, form)))
        yield Part(column.position, name.strip(), sample, whole=column, form=form, figure=figure)
    if not names:
        yield column


def whole_of(column: FileColumn) -> FileColumn:
    return column.whole if isinstance(column, Part) else column


def _most_fit(column: FileColumn, form: re.Pattern[str]) -> bool:
    return 2 * sum(bool(_parts(text, form)) for text in column.sample) > len(column.sample)


def _parts(text: str, form: re.Pattern[str] = _PRINTED) -> re.Match[str] | None:
    return form.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-").replace("\N{MIDDLE DOT}", "."))


def printed_roles(column: FileColumn) -> list[str]:
    """The figures that most of its cells hold. A range of the observations is no interval of an estimate."""
    found = [each for each in map(_parts, column.sample) if each]
    if not _most_fit(column, _PRINTED) or _OF_OBSERVATIONS.search(column.name):
        return []
    return ["estimate"] * any(each["estimate"] for each in found) + ["low", "high"]


class Printed(Reader):
    """One figure of each cell."""

    def __init__(self, table: Table, column: FileColumn, role: str, mark: str | None) -> None:
        self._form, self._role = (
            (column.form, column.figure) if isinstance(column, Part) else (_PRINTED, role)
        )
        self.column = column = whole_of(column)
        found = filter(None, (_parts(text, self._form) for text in column.sample))
        figures = {text for parts in found for text in parts.groups() if text}
        self._spelling = Spelling(mark or table.decimal_mark(replace(column, sample=frozenset(figures))))

    def read(self, cells: Any) -> Floats:
        return once_each(lambda texts: np.array([*map(self._read, enumerate(texts.to_pylist()))]), cells)

    def _read(self, cell: tuple[int, str]) -> float:
        position, text = cell
        if text.strip().lower() in _NO_RESULT:
            return np.nan
        if not ((parts := _parts(text, self._form)) and parts[self._role]):
            raise BadValue(position, f"is not written like the others, as in {_EXAMPLES[self._form]}")
        try:
            return self._spelling.read(parts[self._role])
        except UnknownSpelling as reason:
            raise BadValue(position, f"has a figure that {reason}") from None
