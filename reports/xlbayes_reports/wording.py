"""What the names of columns and groups say, and how a sentence has them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.reducing import Roles
from xlbayes_reports.request import Request
from xlbayes_udfs.cells.labels import exact_key, label_key
from xlbayes_workbooks.errors import InputError

# Best first: a name that starts with one of these, and then one such as "B (control)".
_CONTROLS = (
    *("control", "ctrl", "baseline", "original", "holdout", "placebo", "current", "default", "old"),
    *("kontroll", "contrôle", "témoin", ".*(control|ctrl|baseline)"),
    *("champion", "(usual|standard)( ?care)?$", "existing", "legacy", "status.?quo", "bau$", "untreated"),
    *("cont$", "ctl$", "before$", "pre.?(test)?$"),
)
_UNWANTED = re.compile(
    "churn|bounce|cancel|unsubscri|refund|complain|defect|error|crash|fail|death|incident|abandon"
    "|latency|delay|timeout|(load|response|wait).?time"
)
_HOW_MANY = re.compile(r"^((total|number|num|no\.?|n|count|of|#) )+")


def spoken(column: FileColumn | float, otherwise: str) -> str:
    """A column's name as a sentence has it, however the file capitalises it."""
    is_named = isinstance(column, FileColumn) and column.name != f"column {column.position + 1}"
    return column.name.lower()[:40] if isinstance(column, FileColumn) and is_named else otherwise


def trials_of(roles: Roles) -> FileColumn | float:
    """The size, for a sentence to name. Wins beside losses are out of trials, and not out of losses."""
    if roles.size_is_rest and isinstance(roles.size, FileColumn):
        return replace(roles.size, name="trials")
    return roles.size


def plural(column: FileColumn | float, otherwise: str) -> str:
    """What a column counts, where its name says so: "Number of trips" does, and "status" does not."""
    name = _HOW_MANY.sub("", spoken(column, "").replace("_", " "))
    return name if re.search(r"[^su ]s\b", name) else otherwise


def one_of(size: FileColumn | float) -> str:
    name = _HOW_MANY.sub("", spoken(size, "row" if size == 1 else "unit of exposure").replace("_", " "))
    return re.sub(r"([^aeius]|le)s$", r"\1", name)


def noun(labels: FileColumn | None, otherwise: str) -> str:
    """What a column's labels name: engine, for Engine ID."""
    words = re.sub(
        r"(?<=[a-z])(?=[A-Z])|_", " ", labels.name if labels and spoken(labels, "") else ""
    ).lower()
    name = re.sub(r"^(first|last|full) name$| ?\b(id|name|no\.?|number|title)$", "", words)[:40]
    return name if len(name) > 2 else otherwise


def choose_control(names: Sequence[str], asked: str | None) -> str:
    if asked is None:
        usual = (name for word in _CONTROLS for name in names if re.match(word, label_key(name)))
        return next(usual, names[0])
    for key in (exact_key, label_key):
        if found := [name for name in names if key(name) == key(asked)]:
            return found[0]
    raise InputError(f'No group is named "{asked}", for --control. The groups are: {", ".join(names)}.')


def not_used(table: Table, used: Collection[object]) -> list[str]:
    """A sentence that names the file's other columns, if it has any."""
    names = [column.name for column in table.columns if column not in used and column.kind != "empty"]
    return [f"Not used: {some(names, 8)}."] if names else []


def some(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(name[:30] for name in names[:most]) + more


def is_unwanted(value: FileColumn | float) -> bool:
    return bool(_UNWANTED.search(spoken(value, "")))


def doubts_of_direction(value: FileColumn | float, request: Request) -> list[str]:
    name = spoken(value, "")
    if request.best or not is_unwanted(value):
        return []
    return [
        f"For {name}, the highest is taken as best. Say --best lowest if less is better, or --best highest."
    ]
