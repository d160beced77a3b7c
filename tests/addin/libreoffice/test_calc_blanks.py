"""A blank cell is a blank in Calc too, and a zero is still a zero."""

import re

import pytest
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule, FormulaRule
from openpyxl.styles import PatternFill

from support.books import as_bytes, workbook
from xlbayes_udfs.cells import VALUE, CellError
from xlbayes_workbooks.recalc import compute

# A mean of 0.5 if the lower limit is left out, and of 0.75 if it is 0.
CUT = 'POSTERIOR_MEAN(PRIOR_TRUNCATE("Uniform(-0.5,1.5)",{},1.5))'
BLANK, ZERO = pytest.approx(0.5), pytest.approx(0.75)
CELLS = {"Y1": "blank", "Y2": "zero", "Z2": 0}
NAMES = {
    "nothing": "Sheet!$Z$1",
    "limit_A1": "Sheet!$Z$2",
    "limits": "Sheet!$Z$1:$Z$2",
    "on_this_row": "Sheet!$Z1",
    "first": "INDEX(limits,1)",
    "found": 'VLOOKUP("blank",Sheet!$Y$1:$Z$2,2,0)',
    "moving": "OFFSET(Sheet!$Y$1,0,0,2,2)",
    "nought": "0",
}


def typed(formula):
    return "=" + formula.replace(",", ";").replace("-0.5;1.5", "-0.5,1.5")


@pytest.mark.parametrize(
    ("blank", "zero"),
    [
        ("Z1", "Z2"),
        ("$Z$1", "0"),
        ("'It''s (a); b'!A1", "1-1"),
        ("nothing", "limit_A1"),
        ("on_this_row", "on_this_row"),
        ("first", "nought"),
        ("found", "FALSE"),
        ('VLOOKUP("blank",moving,2,0)', 'VLOOKUP("zero",moving,2,0)'),
        ("( Z1 )", "Z1+0"),
        ("IF(Y1<>0,Z1,Z2)", "IF(Y1=0,Z1,Z2)"),
        ("CHOOSE(1,Z1,Z2)", "CHOOSE(2,Z1,Z2)"),
        ("INDEX(limits,1)", "INDEX(Z1:Z2,2)"),
        ("OFFSET(Y1,0,1)", "OFFSET(Y1,1,1)"),
        ('VLOOKUP("blank",Y1:Z2,2,0)', 'VLOOKUP("zero",Y1:Z2,2,0)'),
    ],
)
def test_each_way_to_a_blank_cell_beside_the_same_way_to_a_zero(opened, blank, zero):
    formulas = {"A1": "=" + CUT.format(blank), "A2": "=" + CUT.format(zero), "B1:B2": "=" + CUT.format(blank)}
    calc = opened(workbook({**CELLS, **formulas}, NAMES, **{"It's (a); b": {}}))
    assert calc.read("A1:B2") == [[BLANK, BLANK], [ZERO, BLANK]]
    assert not calc.looks_edited()


@pytest.mark.parametrize(
    "formula",
    [
        '=PROB_GREATER("Beta(1,3)",Z1)',
        '=PRIOR_TRUNCATE("Normal(0,1)",-2,Z1)',
        '=SUFFICIENT_STATS("exponential",B1:B2,Z1)',
        '=BAYES_WHY_ERROR("BETA_POSTERIOR",1,1,Z1,10)',
    ],
)
def test_it_gives_what_recalc_gives(opened, formula):
    book = workbook({"A1": formula, "B1": 3, "B2": 5})
    assert opened(book).value("A1") == compute(as_bytes(book)).evaluate("Sheet!A1")


def test_a_formula_follows_a_cell_that_is_cleared_and_filled_and_stays_as_typed(calc):
    calc.open()
    calc.enter("A1", "=BETA_POSTERIOR(1;1;Z1;10)")
    formula = calc.formula("A1")
    assert calc.value("A1") == CellError(VALUE)
    calc.enter("Z1", 0)
    assert calc.value("A1") == "Beta(alpha=1, beta=11)"
    calc.clear("Z1")
    assert calc.value("A1") == CellError(VALUE)
    calc.wait_until_idle()
    assert calc.formula("A1") == formula


def test_a_macro_sees_each_answer_as_soon_as_it_has_changed_the_cell(calc):
    calc.open()
    calc.enter("A1", typed(CUT.format("Z1")))
    macro = """
        limit = sheet.getCellRangeByName("Z1") : mean = sheet.getCellRangeByName("A1")
        limit.Value = 0 : first = mean.Value
        limit.clearContents(1) : middle = mean.Value
        limit.Value = 0 : Run = Array(first, middle, mean.Value)
    """
    assert calc.run_macro(macro) == [ZERO, BLANK, ZERO]


def test_a_blank_typed_beside_a_zero_is_respelled_and_recalc_agrees(calc, tmp_path):
    calc.open()
    calc.enter("A1", typed(CUT.format(0)))
    calc.enter("A2", typed(CUT.format("Z1")))
    assert calc.value("A2") in (BLANK, CellError("#N/A"))
    calc.wait_until_idle()
    assert calc.read("A1:A2") == [[ZERO], [BLANK]]
    calc.enter("Z1", 0)
    assert calc.value("A2") == ZERO
    calc.clear("Z1")
    calc.save(tmp_path / "saved.xlsx")
    assert compute(tmp_path / "saved.xlsx").evaluate("Sheet1!A2") == BLANK


def test_a_call_in_a_defined_name_too(opened):
    names = {"blank": CUT.format("Sheet!$Z$1"), "zero": CUT.format(0)}
    assert opened(workbook({"A1": "=blank", "A2": "=zero"}, names)).read("A1:A2") == [[BLANK], [ZERO]]


def test_a_relative_address_in_a_defined_name_is_blank_only_on_some_rows(opened):
    book = workbook({**CELLS, "A1": "=cut", "A2": "=cut"}, {"cut": CUT.format("Sheet!$Z1")})
    assert opened(book).read("A1:A2") == [[BLANK], [ZERO]]


def test_a_name_for_a_range_stays_a_range_beside_a_zero(opened, tmp_path):
    cells = {"A1": "=MAX(POSTERIOR_CDF(Y3,moving))", "A2": "=POSTERIOR_CDF(Y3,0)", "Y3": "Uniform(0,4)"}
    calc = opened(workbook({**cells, "Z2": 1, "Z3": 3}, {"moving": "OFFSET(Sheet!$Z$1,0,0,3)"}))
    assert calc.read("A1:A2") == [[0.75], [0]]
    calc.save(tmp_path / "saved.xlsx")
    assert compute(tmp_path / "saved.xlsx").evaluate("Sheet!A1") == 0.75


def test_a_conditional_format_is_bound_and_tells_a_blank_from_a_zero(opened, tmp_path):
    book = workbook({**CELLS, "A1": 0.6, "A2": 0.6, "B1": 0.6, "B2": 0.6, "C1": 1})
    red, add = PatternFill(bgColor="FF0000"), book.active.conditional_formatting.add
    add("A1:A2", FormulaRule([CUT.format("Z1") + "<A1"], fill=red))
    add("B1:B2", CellIsRule("between", ["0", CUT.format("Z1")], fill=red))
    add("C1", ColorScaleRule("num", 0, "0000FF", end_type="num", end_value=1, end_color="00FF00"))
    calc = opened(book)
    for _ in ("a first drawing, which makes the calls", "the next"):
        calc.wait_until_idle()
        calc.save(tmp_path / "page.html")
    shown = re.findall(r'<td[^>]*sdval="0.6"', (tmp_path / "page.html").read_text())
    assert ["#FF0000" in cell for cell in shown] == [True, False, False, True]
    assert not calc.looks_edited()


def test_a_blank_within_the_way_to_a_blank(opened):
    cells = {"A1": "=" + CUT.format("INDEX(Z1:Z2,1+0*POSTERIOR_MEAN(PRIOR_TRUNCATE(Y3,Z1,1)))")}
    calc = opened(workbook({**CELLS, **cells, "Y3": "Normal(0,1)", "A2": "=" + CUT.format(0)}))
    assert calc.read("A1:A2") == [[BLANK], [ZERO]]


def test_where_protection_forbids_respelling_it_is_an_error_and_never_a_guess(calc):
    calc.open()
    calc.enter("Z1", 0)
    calc.enter("A1", typed(CUT.format(0)))
    calc.enter("A2", typed(CUT.format("Z1")))
    calc.protect_all_but("Z1")
    calc.clear("Z1")
    calc.value("A2")
    calc.wait_until_idle()
    assert calc.value("A2") == CellError("#N/A")


def test_a_formula_from_the_keyboard_sees_its_blank(calc):
    calc.open()
    calc.type_into("A1", typed(CUT.format("Z1")))
    calc.wait_until_idle()
    assert calc.value("A1") == BLANK


def test_an_array_of_lookups_stays_one_beside_a_zero(opened):
    cells = {"A1": "=POSTERIOR_CDF(Y3,0)", "A2:A3": "=POSTERIOR_CDF(Y3,INDEX(Z1:Z3,{3;2}))"}
    calc = opened(workbook({**cells, "Y3": "Uniform(0,4)", "Z2": 1, "Z3": 3}))
    assert calc.read("A1:A3") == [[0], [0.75], [0.25]]


def test_a_formula_that_may_fetch_is_never_entered_again(calc):
    calc.open()
    calc.enter("A1", typed(CUT.format(0)))
    calc.enter("A2", typed(f'IF(1,{CUT.format("Z1")},WEBSERVICE(""))'))
    calc.value("A2")
    calc.wait_until_idle()
    assert "ISBLANK" not in calc.formula("A2")
