"""A check, and the ones that every workbook has."""

from typing import NamedTuple

from xlbayes_workbooks.kit.tables import Formula
from xlbayes_workbooks.kit.words import expression, quoted, sentence

OK, WARNING, FAILS, NOT_TESTED, NOT_NEEDED = "OK", "Warning", "FAILS", "Not tested", "Not needed"
NONE_TESTED = "No assumption was tested on this data. The sheet's own inputs and arithmetic are in order."


class Check(NamedTuple):
    claim: str
    condition: str
    remedy: str
    warning: bool | str = False  # or a formula, which is TRUE where a misfit is mild
    tested: str = "TRUE"  # whether these data allow the test
    if_untested: str = ""
    applies: str = "TRUE"  # whether the model assumes it of such data at all

    @property
    def result(self) -> Formula:
        otherwise = quoted(WARNING if self.warning else FAILS)
        if isinstance(self.warning, str):
            otherwise = f"IF(IFERROR({self.warning},FALSE),{quoted(WARNING)},{quoted(FAILS)})"
        result = f"IF({self.condition},{quoted(OK)},{otherwise})"
        if self.tested != "TRUE":
            result = f"IF({self.tested},{result},{quoted(NOT_TESTED)})"
        if self.applies != "TRUE":
            result = f"IF({self.applies},{result},{quoted(NOT_NEEDED)})"
        return Formula(f"IFERROR({result},{otherwise})")

    def advice(self, result: str) -> Formula:
        remedy = expression(self.remedy)
        unknown = sentence("Could not confirm: {claim}.", claim=expression(self.claim))
        advice = f"IFERROR({remedy},{unknown})"
        if self.tested != "TRUE":
            advice = f"IF({result}={quoted(NOT_TESTED)},{quoted(self.if_untested)},{advice})"
        if self.applies != "TRUE":
            advice = f'IF({result}={quoted(NOT_NEEDED)},"",{advice})'
        return Formula(f'IF({result}={quoted(OK)},"",{advice})')


# Naming inputs_now makes LibreOffice look again after an edit, which an unknown function does not.
ADD_IN = Check(
    "The xlbayes functions are available",
    "AND(COUNTA(inputs_now)>0,ISTEXT(INDEX(inputs_computed,1)))",
    "The xlbayes add-in is missing. Run  xlbayes install  in a terminal, then open this file again.",
)
# In a values-only copy our formulas are constants while the others stay live, so an edit there
# would put new labels on old numbers. The frozen echo of the inputs gives that away.
CURRENT = Check(
    "The results belong to these inputs",
    "SUMPRODUCT(--(inputs_now<>inputs_computed))=0",
    "This copy holds fixed values, which do not follow an edit. Undo it, or use a live workbook.",
)
# LibreOffice trusts stored values, but recomputes an array formula on opening: so the status is one.
STATUS = f"IF({ADD_IN.condition},checks_summary,{quoted(ADD_IN.remedy)})"
