"""What the names of columns and groups say, and how a sentence has them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.headings import words_and_numbers
from xlbayes_reports.reducing import Roles
from xlbayes_reports.request import Request
from xlbayes_udfs.cells.controls import place_of_control
from xlbayes_udfs.cells.labels import exact_key, label_key
from xlbayes_udfs.cells.meanings import spaced
from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import outcome_words
from xlbayes_workbooks.errors import InputError

_UNWANTED = re.compile(
    "churn|bounce|cancel|unsubscri|refund|complain|defect|error|crash|fail|death|incident|abandon"
    "|latency|delay|timeout|(load|response|wait|handle|handling).?time|page.?load|time.?on.?task"
    "|(time|days).to[ _]|mortality|readmi|relapse|no.?show|opt.?out|fraud|chargeback|defaulted"
    "|(?<![a-z])(died|dead|costs?|cp[ac]|pain|rank|position)(?![a-z])"
)
_SPARED = re.compile("free|sav(ed|ing)|relief|avoid|prevent|profit|surviv|^no[ _](?!show|of)")
_FLAGS_THE_CONTROL = re.compile("((is|in) )?(control|ctrl|hold ?out|placebo)( (group|flag))?")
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
    words = spaced(labels.name if labels and spoken(labels, "") else "").replace("_", " ").lower()
    name = re.sub(r"^(first|last|full) name$| ?\b(id|name|no\.?|number|title)$", "", words)[:40]
    return name if len(name) > 2 else otherwise


def choose_control(names: Sequence[str], asked: str | None, column: FileColumn | None = None) -> str:
    """Under a heading such as is_control or holdout, it is the arm marked 1 or yes."""
    if asked is None:
        words = {"1": 1.0, "0": 0.0} | outcome_words(set(map(plain, names)))
        marks = [words.get(plain(name)) for name in names]
        is_flag = column and _FLAGS_THE_CONTROL.fullmatch(" ".join(words_and_numbers(column)))
        if is_flag and marks in ([0, 1], [1, 0]):
            return names[marks.index(1)]
        return names[place_of_control(names) or 0]
    for key in (exact_key, label_key):
        if found := [name for name in names if key(name) == key(asked)]:
            return found[0]
    raise InputError(f'No group is named "{asked}", for --control. The groups are: {", ".join(names)}.')


def not_used(table: Table, used: Collection[object]) -> list[str]:
    """A sentence that names the file's other columns, if it has any."""
    names = [
        column.name
        for column in table.columns
        if column not in (*used, *table.hand_picked) and column.kind != "empty"
    ]
    return [f"Not used: {some(names, 8)}."] if names else []


def some(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(name[:30] for name in names[:most]) + more


def is_unwanted(value: FileColumn | float) -> bool:
    return bool(_UNWANTED.search(name := spoken(value, "")) and not _SPARED.search(name))


def doubts_of_direction(value: FileColumn | float, request: Request) -> list[str]:
    name = spoken(value, "")
    if request.best or not is_unwanted(value):
        return []
    return [
        f"For {name}, the highest is taken as best. Say --best lowest if less is better, or --best highest."
    ]
