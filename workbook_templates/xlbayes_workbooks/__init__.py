"""Workbooks: templates, reports, and computing them with no office suite."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openpyxl import Workbook

    from xlbayes_engine.xlsx.package import Parts
    from xlbayes_workbooks.recalc import Computed

__all__ = ["save"]


def save(workbook: "Workbook | Parts", path: str | os.PathLike[str], *, values: bool = False) -> "Computed":
    """Save an openpyxl workbook with every formula computed, and return its results.

    With `values`, our formulas become their values, for readers without the add-in. The file is written
    even if some cells fail; the result's `failures` lists them.
    """
    # Imported here so that commands which compute nothing start without scipy.
    from xlbayes_workbooks.files import write_atomically
    from xlbayes_workbooks.recalc import compute

    computed = compute(workbook)
    write_atomically(path, computed.to_xlsx(values=values))
    return computed
