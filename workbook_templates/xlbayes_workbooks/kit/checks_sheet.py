"""The Checks sheet, whose verdict the first sheet shows and every sentence waits for.

It has two parts: the assumptions, which the user's data could break, and the sheet's own arithmetic.
"""

from collections.abc import Mapping, Sequence

from xlbayes_workbooks.kit import style
from xlbayes_workbooks.kit.checks import ADD_IN, CURRENT, FAILS, NONE_TESTED, NOT_TESTED, OK, WARNING, Check
from xlbayes_workbooks.kit.sheet import Sheet
from xlbayes_workbooks.kit.tables import Array, Column, Formula
from xlbayes_workbooks.kit.words import capitalised, expression, quoted, sentence


def write_checks(
    sheet: Sheet, assumptions: Sequence[Check], own: Sequence[Check], watched: Mapping[str, str]
) -> None:
    # A bad input spoils the tests of assumptions too, so the arithmetic's failures are named first.
    parts = ["check", "assumption"] if assumptions else ["check"]
    sheet.line(Formula(_summary(parts, assumptions)), style.STATUS, name="checks_summary")
    sheet.colour_status(sheet.book.places["checks_summary"], "checks_pass", "checks_warnings=0")
    untested = _listing("Assumed, and not tested: {list}.", assumptions, NOT_TESTED, "")
    sheet.line(Formula(f'IF(checks_pass,{untested},"")'), style.NOTE, name="checks_untested")
    if assumptions:
        sheet.heading("Assumptions: could this data have come from the model?")
        _table(sheet, "assumption", "Assumption", assumptions)
    sheet.end_printing()

    sheet.heading("The sheet's own inputs and arithmetic, which say nothing of the model")
    _table(sheet, "check", "Check", [ADD_IN, *own, CURRENT])
    sheet.row += 1
    sheet.output("checks_pass", "Nothing fails, in either part", f"{_count(parts, FAILS)}=0", style.YES_OR_NO)
    sheet.output("checks_warnings", "Warnings", _count(parts, WARNING), style.WHOLE)

    sheet.heading("The inputs, as they are now and as the xlbayes functions last saw them")
    now = ["ready", *(Formula(f'IFERROR({expression},"error")') for expression in watched.values())]
    sheet.table(
        len(now),
        Column(None, "Input", ["The functions", *watched], None),
        Column("inputs_now", "Now", now, None),
        Array("IF(LEN(BAYES_HELP())>0,inputs_now)", [Column("inputs_computed", "Last computed", shown=None)]),
    )


def _table(sheet: Sheet, part: str, heading: str, checks: Sequence[Check]) -> None:
    results = f"{part}_results"
    advice = [check.advice(f"INDEX({results},{at})") for at, check in enumerate(checks, 1)]
    sheet.table(
        len(checks),
        Column(None, heading, [_capitalised(check.claim) for check in checks], None),
        Column(results, "Result", [check.result for check in checks], None),
        Column(f"{part}_advice", "What to do", advice, None),
    )
    place = sheet.book.places[results]
    sheet.colour_status(place, *(f"{place.corner}<>{quoted(each)}" for each in (FAILS, WARNING)))


def _capitalised(claim: str) -> str:
    return capitalised(claim) if isinstance(claim, Formula) else claim[:1].upper() + claim[1:]


def _summary(parts: Sequence[str], assumptions: Sequence[Check]) -> str:
    failed = sentence("CHECK FAILS: {why}", why=_first_advice(parts, FAILS))
    warned = sentence(
        "WARNING: {why}{more}",
        why=_first_advice(parts[::-1], WARNING),
        more='IF(checks_warnings>1," More on Checks.","")',
    )
    passed = _listing("Assumptions that passed a test on this data: {list}.", assumptions, OK, NONE_TESTED)
    return f"IF(checks_pass,IF(checks_warnings>0,{warned},{passed}),{failed})"


def _count(parts: Sequence[str], result: str) -> str:
    return "+".join(f"COUNTIF({part}_results,{quoted(result)})" for part in parts)


def _first_advice(parts: Sequence[str], result: str) -> str:
    found = f"INDEX({parts[0]}_advice,MATCH({quoted(result)},{parts[0]}_results,0))"
    return f"IFERROR({found},{_first_advice(parts[1:], result)})" if parts[1:] else found


def _listing(text: str, assumptions: Sequence[Check], result: str, otherwise: str) -> str:
    """`text` around the assumptions that have this result."""
    if not assumptions:
        return quoted(otherwise)
    joined = "&".join(
        f'IF(INDEX(assumption_results,{at})={quoted(result)},"; "&{expression(each.claim)},"")'
        for at, each in enumerate(assumptions, 1)
    )
    listed = sentence(text, list=f"MID({joined},3,999)")
    return f"IF({_count(['assumption'], result)}=0,{quoted(otherwise)},{listed})"
