"""What a table is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from xlbayes_workbooks.kit import style

if TYPE_CHECKING:
    from xlbayes_workbooks.kit.rules import Rule


class Formula(str):
    """A formula without its "=". Any other string is written as text, so a user's label is never run."""


Value: TypeAlias = float | str | bool | None


@dataclass(frozen=True)
class Field:
    """One named cell in a row: an input where it has a rule, and otherwise an output."""

    name: str | None
    value: Value
    shown: str | None = style.GENERAL
    rule: "Rule | None" = None


@dataclass(frozen=True)
class Column:
    """A value for each row, or one formula filled down. A `shown` of None is left-aligned text.

    In a formula filled down, [@name] is this row's cell of that column in the same table, and
    [#] counts the rows from 1.
    """

    name: str | None
    heading: str
    content: Formula | Sequence[Value] = ()
    shown: str | None = style.NUMBER


@dataclass(frozen=True)
class Entry(Column):
    """A column for the user to fill. Anything below its last row fails a check."""

    rule: "Rule | None" = None
    is_last: bool = True  # or else the sheet goes on below, after one row that must stay empty
    any_length: bool = False  # only functions read it, whole, so that rows may be inserted and deleted


@dataclass(frozen=True)
class Array:
    """One array formula over the whole height of some columns, which its result must fill exactly.

    A `headed` one brings its own heading row.
    """

    formula: str
    columns: Sequence[Column]
    name: str | None = None
    headed: bool = False

    @classmethod
    def of(cls, name: str | None, heading: str, formula: str, shown: str | None = style.NUMBER) -> "Array":
        """One column."""
        return cls(formula, [Column(name, heading, shown=shown)])


def copied(name: str | None, heading: str, source: str, shown: str | None = style.NUMBER) -> Column:
    """The first rows of a column of workings, for readers. Its spare rows are empty."""
    cell = f"INDEX({source},[#])"
    # Calc 7.4 cannot compare text from a function's table until it has been joined to something.
    return Column(name, heading, Formula(f'IF(ISNUMBER({cell}),{cell},IFERROR({cell}&"",""))'), shown)


def columns_of(parts: Sequence[Column | Array]) -> list[Column]:
    return [each for part in parts for each in (part.columns if isinstance(part, Array) else [part])]
