"""The names, inputs and checks that a workbook's sheets declare."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from xlbayes_engine.book import column_letters
from xlbayes_workbooks.kit.checks import Check
from xlbayes_workbooks.kit.figures import ChartData
from xlbayes_workbooks.kit.places import Place
from xlbayes_workbooks.kit.rules import Rule
from xlbayes_workbooks.kit.tables import Entry, Value
from xlbayes_workbooks.kit.words import quoted

_READS_AS_AN_ADDRESS = re.compile(r"[a-z]{1,3}\d+|r\d*(c\d*)?|c\d*", re.IGNORECASE)
_LAST_ROW = 1_048_576
THE_INPUT = "The input"


class Input(NamedTuple):
    value: Value
    rule: Rule


class Register:
    """Formulas and charts refer to cells by name, so sheets can be written in any order."""

    def __init__(self, for_more: str) -> None:
        self.charts = ChartData()
        self._for_more = for_more
        self.inputs: dict[str, Input] = {}
        self.places: dict[str, Place] = {}
        self._input_checks: list[Check] = []
        self._checks: list[Check] = []
        self._assumptions: list[Check] = []
        self._watched: dict[str, str] = {}
        self._findings = count(1)

    def name(self, name: str | None, place: Place) -> None:
        if name is None:
            return
        if name in self.places or _READS_AS_AN_ADDRESS.fullmatch(name):
            raise ValueError(f"The name {name} is taken, or reads as a cell address.")
        self.places[name] = place

    def join(self, name: str, first: str, last: str) -> None:
        """Name the block that runs from one name to another on the same sheet."""
        self.name(name, self.places[first].through(self.places[last]))

    def check(self, claim: str, condition: str, remedy: str, *, warning: bool = False) -> None:
        """A check of the inputs or the arithmetic.

        Unless `condition` is TRUE, show `remedy` (text or a Formula) and, if no `warning`, no finding.
        """
        self._checks.append(Check(claim, condition, remedy, warning))

    def assumption(
        self,
        phrase: str,
        condition: str,
        remedy: str,
        *,
        warning: bool | str = False,
        tested: str = "TRUE",
        if_untested: str = "",
        applies: str = "TRUE",
    ) -> None:
        """A check that the user's data could fail. The status lists it by `phrase`: "a constant rate".

        `warning` may be a formula, so that a mild misfit warns and a grave one withholds the findings.
        Where the formula `tested` is FALSE it is listed as not tested, and `if_untested` says what it needs.
        Where the formula `applies` is FALSE it is not listed at all.
        """
        self._assumptions.append(Check(phrase, condition, remedy, warning, tested, if_untested, applies))

    def untested(self, phrase: str, why: str) -> None:
        """An assumption that this workbook makes and can never test."""
        self.assumption(phrase, "TRUE", "", tested="FALSE", if_untested=why)

    def add_input(self, name: str, value: Value, rule: Rule) -> None:
        self.inputs[name] = Input(value, rule)
        place = self.places[name]
        remedy = f"{THE_INPUT} {name} ({place.tab}, cell {place.a1}) must be {rule.wording}."
        self._guard(f"Input {name} is valid", rule.holds(name), remedy)
        self._watched[name] = f"IF(ISBLANK({name}),{quoted('empty')},{name})"

    def add_entries(self, entries: Sequence[Entry], *, is_open_to_the_right: bool) -> None:
        """Guard the neighbouring columns of one table against data that the formulas would not see."""
        names = [str(each.name) for each in entries]
        block = self.places[names[0]].through(self.places[names[-1]])
        table = f"The table at {block.corner} of {block.tab}"
        if not entries[0].any_length:
            remedy = f"{table} has gained or lost rows. Undo that, and clear or type over cells."
            self._guard(f"{table} keeps its rows", f"ROWS({names[0]})={block.rows}", remedy)
        below = block._replace(
            top=block.bottom + 1, rows=_LAST_ROW - block.bottom if entries[0].is_last else 1
        )
        spills = {f"row {block.bottom:,}": f"COUNTA({below.address})"}
        if is_open_to_the_right:
            # Asked to count a column that was never used, Calc 7.4 counts the last one that was.
            beside = block._replace(left=block.right + 1, columns=1)
            spills[f"column {column_letters(block.right)}"] = f"SUMPRODUCT(LEN({beside.address}))"
        for end, spilled in spills.items():
            remedy = (
                f"{block.tab} runs past {end}, where its yellow cells end. For more, use {self._for_more}."
            )
            self._guard(f"{table} ends at {end}", f"{spilled}=0", remedy)
        for name, entry in zip(names, entries, strict=True):
            self._watched[f"{name}, cells filled"] = f"COUNTA({name})"
            self._watched[f"{name}, total"] = f"ROUND(SUM({name}),4)"
            if not entry.rule:  # only columns of numbers have rules
                first_letters = f'ISTEXT({name})*ROW({name})*(LEN({name})+_xlfn.UNICODE({name}&" "))'
                self._watched[f"{name}, checksum of its text"] = f"SUMPRODUCT({first_letters})"

    def _guard(self, claim: str, condition: str, remedy: str) -> None:
        self._input_checks.append(Check(claim, condition, remedy))

    def next_finding(self) -> str:
        return f"finding_{next(self._findings)}"
