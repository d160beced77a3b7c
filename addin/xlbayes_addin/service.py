"""What a spreadsheet program may ask of xlbayes. Excel's tab and Calc's menu both come here.

A request that cannot be met raises InputError, with a sentence for the user. The templates and the formula
engine are imported only where they are needed, so that the first formula does not wait for them.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlbayes_engine.errors import WorkbookError
from xlbayes_udfs import FUNCTIONS
from xlbayes_udfs.boundary.results import as_table
from xlbayes_udfs.cells import Cell, CellError, Grid
from xlbayes_workbooks.errors import InputError

if TYPE_CHECKING:
    from xlbayes_engine.xlsx.package import Parts

_drafts: dict[str, tempfile.TemporaryDirectory[str]] = {}


def answer(request: str, *arguments: Any) -> Cell | Grid:
    try:
        return _REQUESTS[request](*arguments)
    except (WorkbookError, OSError) as error:
        raise InputError(str(error)) from error


def ping() -> None:
    """By which a host tells a refusal from a Python that has died."""


def compute(name: str, *arguments: Cell | Grid) -> Cell | Grid:
    if name not in FUNCTIONS:
        raise InputError(f"This version of xlbayes has no {name}. Run `xlbayes install` again.")
    return FUNCTIONS[name](*arguments)


def explain(name: str, *arguments: Any) -> str:
    """The sentence behind an error of that call, whose arguments are followed by a row's number.

    It is that of the row's first error, or else of the result's.
    """
    *given, row = arguments
    rows = as_table(compute(name, *given))
    cells = (cell for each in (*rows[int(row) - 1 : int(row)], *rows) for cell in each)
    return next((f"{name}: {c.message}" for c in cells if isinstance(c, CellError) and c.message), "")


def reference() -> Grid:
    rows: Grid = [[f.section.value, f.signature, f.summary, f.example.formula] for f in FUNCTIONS.values()]
    return [["Topic", "Function", "Gives", "Example"], *rows]


def draft(name: str) -> str:
    """A path for a workbook on its way between the host and xlbayes, until it is discarded."""
    folder = tempfile.TemporaryDirectory(prefix="xlbayes-", ignore_cleanup_errors=True)
    path = str(Path(folder.name, f"{name}.xlsx"))
    _drafts[path] = folder
    return path


def discard(path: str) -> None:
    if path in _drafts:
        _drafts.pop(path).cleanup()


def draft_template(name: str) -> str:
    from xlbayes_workbooks.templates import catalogue

    path = draft(name)
    _save(catalogue()[name].build().finish(), path, values=False)
    return path


def exists(path: str) -> bool:
    return Path(path).exists()


def save_values(copy: str, target: str) -> str:
    """Turns the draft `copy` into a workbook that needs no add-in, and says how that went."""
    try:
        failure = _save(Path(copy), target, values=True)
    finally:
        discard(copy)
    return f"Saved {target}. " + (failure or "It reads correctly without the add-in.")


def _save(source: "Parts | Path", path: str, *, values: bool) -> str:
    from xlbayes_workbooks.files import write_atomically
    from xlbayes_workbooks.recalc import compute as compute_workbook

    computed = compute_workbook(source)
    write_atomically(path, computed.to_xlsx(values=values))
    if not computed.failures:
        return ""
    first = computed.failures[0]
    return f"It has errors ({len(computed.failures)}). The first, in {first.address}: {first.reason}"


_REQUESTS: dict[str, Callable[..., Cell | Grid]] = {
    each.__name__: each
    for each in (ping, compute, explain, reference, draft, discard, draft_template, exists, save_values)
}
