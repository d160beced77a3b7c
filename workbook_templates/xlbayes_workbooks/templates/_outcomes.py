"""Formulas that read a column of words, such as Pass and Fail, as the functions do."""

from collections.abc import Iterable

from xlbayes_udfs.cells.words import NAMED_NOES, NAMED_YESES
from xlbayes_workbooks.kit import words
from xlbayes_workbooks.templates._shared import is_yes


def is_among(cells: str, options: Iterable[str]) -> str:
    return f"ISNUMBER(MATCH(TRIM({cells}),{{{','.join(map(words.quoted, options))}}},0))"


def names_noes(heading: str) -> str:
    """Whether it asks for failures or tails to be counted."""
    return is_among(f'SUBSTITUTE({heading},"?","")', NAMED_NOES)


def outcome_value(column: str, heading: str) -> str:
    """For an array formula: the number that each cell under the heading stands for."""
    is_tails = f'(TRIM({column})="t")*(COUNTIF({column},"f")=0)'
    is_reversed = f"{names_noes(heading)}*({is_among(column, (*NAMED_YESES, *NAMED_NOES))}+{is_tails})"
    return f"IFERROR({column}*1,ABS({is_reversed}-({is_yes(column)})))"
