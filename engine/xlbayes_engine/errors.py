"""The three ways in which computing stops: for the whole workbook, with a cell's error, and with no value."""

from xlbayes_udfs.cells import NUM, VALUE, CellError

NA = "#N/A"
REF = "#REF!"
NAME = "#NAME?"
DIV0 = "#DIV/0!"
NULL = "#NULL!"
CALC = "#CALC!"
SPILL = "#SPILL!"
# Those that a file can store and a criterion can name, in the order in which ERROR.TYPE numbers them.
CLASSIC = (NULL, DIV0, VALUE, REF, NAME, NUM, NA)

# The one error that is no failure. It is recognised by identity.
GAP = CellError(NA, "NA() or an array that is shorter than its range leaves this cell empty.")
# Excel stores a picture, a linked data type or one of its newer errors as #VALUE!, with the rest elsewhere.
RICH_VALUE = CellError(VALUE, "A cell holds a picture, a linked data type or an error such as #SPILL!.")


class WorkbookError(ValueError):
    """A workbook, name or formula that cannot be computed. Its text is one sentence that names the cause."""


class Erred(Exception):
    """Ends a function early with an ordinary spreadsheet error, which IFERROR can catch."""

    def __init__(self, error: CellError) -> None:
        self.error = error


class Uncomputable(Exception):
    """Excel would know the value and we do not, so nothing that depends on it may have one."""

    def __init__(self, error: CellError) -> None:
        self.error = error


def erred(code: str, message: str) -> Erred:
    return Erred(CellError(code, message))


def uncomputable(message: str, code: str = VALUE) -> Uncomputable:
    return Uncomputable(CellError(code, message))


def passed_on(name: str, error: CellError) -> CellError:
    """A function's whole result that is lost to a gap is a failure."""
    return CellError(NA, f"{name} was given #N/A.") if error is GAP else error
