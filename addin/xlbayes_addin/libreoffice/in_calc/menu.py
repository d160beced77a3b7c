"""What the items of the xlbayes menu do. Each gives what the user is to be told, if anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import uno
from com.sun.star.beans import PropertyValue

from .client import Worker
from .formulas import FETCHES, formula_at, unnoticed

_ERRORS = 4  # com.sun.star.sheet.FormulaResult.ERROR
_NAME_ERROR = 525
_SAVE_DIALOG = 10  # com.sun.star.ui.dialogs.TemplateDescription.FILESAVE_AUTOEXTENSION
_DEEPEST_TRACE = 50


def new_from_template(worker: Worker, desktop: Any, name: str) -> None:
    draft = worker.ask("draft_template", name)
    try:
        # Opened as a template, it is a new document that the user has yet to name.
        desktop.loadComponentFromURL(
            _url(draft), "_blank", 0, (PropertyValue(Name="AsTemplate", Value=True),)
        )
    finally:
        worker.ask("discard", draft)


def save_values(worker: Worker, document: Any, target_url: str) -> str:
    target = uno.fileUrlToSystemPath(target_url)
    if document.URL.startswith("file:") and Path(uno.fileUrlToSystemPath(document.URL)) == Path(target):
        return "That is this document's own file, which would lose its formulas. Choose another name."
    draft = worker.ask("draft", "copy")
    document.storeToURL(_url(draft), (PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML"),))
    return str(worker.ask("save_values", draft, target))


def chosen_target(context: Any, document: Any) -> str | None:
    """The dialog itself asks before a file is replaced."""
    service = "com.sun.star.ui.dialogs.FilePicker"
    dialog = context.ServiceManager.createInstanceWithArguments(service, (_SAVE_DIALOG,))
    dialog.appendFilter("Excel Workbook (.xlsx)", "*.xlsx")
    if document.URL:
        dialog.setDisplayDirectory(document.URL.rpartition("/")[0])
    dialog.setDefaultName(f"{Path(document.Title).stem} (values).xlsx")
    return dialog.getSelectedFiles()[0] if dialog.execute() else None


def why_this_error(worker: Worker, document: Any) -> str:
    selection = document.CurrentSelection
    cell = selection.getCellByPosition(0, 0) if hasattr(selection, "RangeAddress") else None
    if cell is None or not cell.getError():
        return "This cell is not an error."
    origin = ""
    for _ in range(_DEEPEST_TRACE):
        sentences = list(dict.fromkeys(filter(None, _sentences(worker, document, cell))))
        source = None if sentences else _failed_input(cell)
        if source is None:
            break
        cell = source
        origin = f"The error comes from {re.sub(r'[$]', '', cell.AbsoluteName)}.\n\n"
    if sentences:
        return origin + "\n\n".join(sentences)
    if cell.getError() == _NAME_ERROR:
        return origin + "Calc does not know a name in that formula. Check its spelling."
    if FETCHES.search(cell.Formula):
        return origin + "That formula fetches data, so it is not run again. Give its call a cell of its own."
    if cell.Spreadsheet.isProtected():
        return origin + "To learn more, unprotect its sheet and ask again."
    return origin + "No xlbayes function raised it. Calc's status bar names it when that cell is selected."


def _sentences(worker: Worker, document: Any, cell: Any) -> Iterator[str]:
    """Entering the formula again shows which calls it makes, and with what."""
    address = cell.CellAddress
    formula = formula_at(cell.Spreadsheet, address.Column, address.Row, cell.Formula)
    if FETCHES.search(formula.text):
        return
    with unnoticed(document), worker.noting() as calls:
        formula.enter(formula.text)
        document.calculate()
    for call in calls:
        yield worker.ask("explain", *call, address.Row - formula.row + 1)


def _failed_input(cell: Any) -> Any:
    """Calc fails a call whose argument holds an error, without asking the function."""
    for each in cell.queryPrecedents(False).queryFormulaCells(_ERRORS).Cells:
        if each.Formula != cell.Formula:  # neither itself nor the rest of its array
            return each
    return None


def _url(path: str) -> str:
    return str(uno.systemPathToFileUrl(path))
