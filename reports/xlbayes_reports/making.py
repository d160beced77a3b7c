"""From a request to a filled template."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from xlbayes_engine.xlsx.package import Parts
from xlbayes_reports.files import as_file
from xlbayes_reports.fillers import filler_for
from xlbayes_reports.filling import Listing
from xlbayes_reports.request import Request
from xlbayes_workbooks import kit
from xlbayes_workbooks.errors import InputError

if TYPE_CHECKING:
    from xlbayes_engine.inputs import Input
    from xlbayes_udfs.cells import Cell, Grid
    from xlbayes_workbooks.recalc import Computed

Named: TypeAlias = "Mapping[str, Cell | Grid]"


@dataclass(frozen=True)
class Report:
    """A workbook to compute. `findings` and `lists` take the computed values of its named cells."""

    workbook: Parts
    source: str
    _lists: Mapping[str, Listing]

    def compute(self, overrides: "Mapping[str, Input] | None" = None) -> "Computed":
        from xlbayes_workbooks.recalc import compute

        return compute(self.workbook, overrides)

    def findings(self, named: Named) -> str:
        lines = kit.findings(named)
        lines.insert(lines.index(str(named["status"])), self.source)
        return "\n".join(lines)

    def lists(self, named: Named) -> "dict[str, list[dict[str, Cell]]]":
        return {key: _entries(listing, named) for key, listing in self._lists.items()}


def _entries(listing: Listing, named: Named) -> "list[dict[str, Cell]]":
    # A book may lack a table, as a test without dates has no days.
    columns = [
        [cell for name in names if name in named for cell in _cells(named[name])]
        for names in listing.values()
    ]
    rows = [dict(zip(listing, row, strict=True)) for row in zip(*columns, strict=True)]
    return [{key: None if cell == "" else cell for key, cell in row.items()} for row in rows]


def _cells(value: "Cell | Grid") -> "list[Cell]":
    return [row[0] for row in value] if isinstance(value, list) else [value]


def make_report(template: str, request: Request) -> Report:
    filler = filler_for(template)
    if unused := [flag for name, flag in request.options().items() if name not in filler.options]:
        raise InputError(f"The {template} report has no use for {unused[0]}: leave it out.")
    with as_file(request.path) as path:
        filled = filler.fill(replace(request, path=path))
    filled.book.sheets[0].put(2, 1, filled.brief or filled.source, kit.style.NOTE)
    return Report(filled.book.finish(), filled.source, filler.lists)
