"""The ways in which a workbook's formulas refer to each other."""

from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from support.books import FIRST_SHEET, parts_of, stored, with_rows, workbook
from xlbayes_engine.builtins import BUILTINS
from xlbayes_engine.values import cells_of
from xlbayes_udfs.cells import CellError
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.recalc import compute, evaluate

NA = CellError("#N/A")


def results(source, overrides=None):
    return stored(compute(source, overrides).to_xlsx())


def test_formulas_are_computed_in_whatever_order_they_need():
    book = workbook(
        {"A1": "=POSTERIOR_MEAN(A2)", "A2": "=BETA_POSTERIOR(1,1,SUM('It''s Data'!A1:A2),8)"},
        **{"It's Data": {"A1": "=A2+1", "A2": 1}},
    )
    assert results(book) == {"A1": pytest.approx(0.4), "A2": "Beta(alpha=4, beta=6)"}


@pytest.mark.parametrize(("step", "seed", "end"), [(-1, 1, 5000), (1, 5000, 1)])
def test_a_long_chain_runs_in_either_direction(step, seed, end):
    cells = {f"A{row}": f"=A{row + step}+1" for row in range(1, 5001)} | {f"A{seed}": 1}
    assert compute(workbook(cells)).evaluate(f"A{end}") == 5000


def test_an_address_with_no_sheet_is_on_its_own_formulas():
    computed = compute(workbook({"A1": 1, "B1": "=$A$1"}, Other={"A1": 2, "B1": "=$A$1"}))
    assert [computed.evaluate(cell) for cell in ("B1", "Other!B1")] == [1, 2]


def test_a_text_too_long_for_a_name_is_refused():
    with pytest.raises(InputError, match="too long for label"):
        compute(workbook({"A1": "=label"}, {"label": '"short"'}), {"label": "x" * 256})


def test_a_sheets_own_name_hides_the_workbooks():
    book = workbook(
        {"A1": "=Rate", "A2": "=Other!rate", "B1": 1}, {"rate": "Sheet!$B$1"}, Other={"A1": "=rate"}
    )
    book["Other"].defined_names["rate"] = DefinedName("rate", attr_text="0.5")
    computed = compute(book)
    assert [computed.evaluate(cell) for cell in ("A1", "A2", "Other!A1")] == [1, 0.5, 0.5]
    assert computed.named == {"rate": 1, "Other!rate": 0.5}


def test_names_may_be_formulas_functions_or_relative():
    names = {
        "post": "GAMMA_POSTERIOR(2,1,Sheet!$A$1,3)",
        "above": "Sheet!A1048576",
        "twice": "_xlfn.LAMBDA(_xlpm.n,2*_xlpm.n)",
    }
    book = workbook({"A1": 6, "A2": "=POSTERIOR_MEAN(post)", "A3": "=twice(above)"}, names)
    assert results(book) == {"A1": 6, "A2": 2, "A3": 4}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("SUM(Arms[Won])", 9),
        ("SUM(arms[[won]:[No. '# tried]])", 39),
        ("SUM(Arms)+SUM(Arms[])", 78),
        ("ROWS(Arms[#All])", 4),
        ("Arms[[#Headers],[Won]]", "Won"),
        ("Arms[[#Totals],[Won]]", 9),
        ("ROWS(Arms[[#Data],[#Totals],[Won]])", 3),
        ("Arms[[#This Row],[Won]]", 7),
        ("Arms[@Won]+Arms[@[No. '# tried]]", 27),
        ("Arms[Lost]", CellError("#REF!")),
    ],
)
def test_structured_references(formula, expected):
    cells = {"A1": "Won", "B1": "No. # tried", "A2": 2, "B2": 10, "A3": 7, "B3": 20}
    book = workbook(cells | {"A4": "=SUBTOTAL(109,[Won])", "D3": f"={formula}"})
    book.active.add_table(Table(displayName="Arms", ref="A1:B4", totalsRowCount=1))
    assert results(book)["D3"] == expected


def test_shared_formulas_move_with_their_cells():
    content = with_rows(
        '<row r="1"><c r="A1"><v>2</v></c><c r="B1"><f t="shared" ref="B1:C2" si="0">A1*$A$1+A$1</f></c>'
        '<c r="C1"><f t="shared" si="0"/><v>-1</v></c></row>'
        '<row r="2"><c r="A2"><v>3</v></c><c r="B2"><f t="shared" si="0"/></c></row>'
    )
    assert results(content) == {"A1": 2, "B1": 6, "C1": 18, "A2": 3, "B2": 8}


def test_a_fixed_array_is_padded_cut_or_repeated_to_fit():
    cells = {"A1:A3": "={1;2}", "B1:B2": "={1;2;3}", "C1:D2": "={5;6}", "E1": "=SUM(B1:D2)"}
    computed = compute(workbook(cells))
    assert computed.evaluate("A1:E3") == [[1, 1, 5, 5, 25], [2, 2, 6, 6, None], [NA, None, None, None, None]]
    assert computed.failures == []


def test_a_plain_formula_takes_the_cell_in_its_own_row_or_the_first_of_an_array():
    cells = {"A1": 1, "A2": 2, "B2": "=A1:A2*10", "B3": "=A1:A2*10", "C1": '=POSTERIOR_PARAMS("Beta(3,4)")'}
    assert results(workbook(cells)) == {"A1": 1, "A2": 2, "B2": 20, "B3": CellError("#VALUE!"), "C1": 3}


def spilling(size, below=""):
    return with_rows(
        f'<row r="1"><c r="A1"><f>SUM(D:D)</f></c><c r="B1"><f>SUM(_xlfn.ANCHORARRAY(D1))+ROWS(D1#)</f></c>'
        f'<c r="C1"><v>{size}</v></c>'
        '<c r="D1" cm="1"><f t="array" ref="D1:D2">_xlfn.SEQUENCE(C1)</f><v>8</v></c></row>'
        f'<row r="2"><c r="D2"><v>9</v></c></row>{below}'
    )


@pytest.mark.parametrize(("size", "total", "extent"), [(1, 1, "D1"), (2, 3, "D1:D2"), (4, 10, "D1:D4")])
def test_a_dynamic_array_grows_and_shrinks(size, total, extent):
    content = compute(spilling(size)).to_xlsx()
    spilled = {f"D{row}": row for row in range(1, size + 1)}
    assert stored(content) == {"A1": total, "B1": total + size, "C1": size, **spilled}
    sheet = parts_of(content)[FIRST_SHEET].decode()
    assert f'<c r="D1" cm="1"><f t="array" ref="{extent}">' in sheet
    assert f'<dimension ref="A1:D{max(size, 2)}"/>' in sheet


def test_a_dynamic_array_never_overwrites_a_cell():
    computed = compute(spilling(4, below='<row r="4"><c r="D4"><v>7</v></c></row>'))
    assert computed.failures[0][:2] == ("Sheet!D1", "#SPILL!")
    assert computed.evaluate("D2:D4") == [[None], [None], [7]]


def test_a_dynamic_array_that_spills_into_its_own_input_is_circular():
    content = with_rows(
        '<row r="1"><c r="A1" cm="1"><f t="array" ref="A1">SEQUENCE(IF(A2=2,1,2))</f></c></row>'
    )
    assert "circular" in compute(content).failures[0].reason


def test_arrays_may_be_far_larger_than_ten_thousand_cells():
    cells = {
        "A1:A30000": '=POSTERIOR_SAMPLE("Beta(2,6)",30000,1)',
        "B1": "=COUNT(A:A)",
        "B2": "=AVERAGE(A:A)",
    }
    computed = compute(workbook(cells))
    assert computed.evaluate("B1:B2") == [[30000], [pytest.approx(0.25, abs=0.005)]]
    assert parts_of(computed.to_xlsx())[FIRST_SHEET].count(b"<v>") == 30002


def test_whole_columns_stay_aligned_across_sheets():
    formula = '=MLE(SUFFICIENT_STATS("poisson",Events!A:A,Years!A:A))'
    events, years = {"A1": "Events", "A2": 3, "A3": 5}, {"A1": "Years", "A2": 1, "A3": 3, "C9": "note"}
    assert results(workbook({"A1": formula}, Events=events, Years=years)) == {"A1": 2}


def test_sumif_computes_all_of_the_range_that_it_stretches():
    cells = {"A1": '=SUMIF(B1:B2,">0",C1)', "B1": 1, "B2": 1, "C1": 10, "C2": "=C1*2"}
    assert results(workbook(cells))["A1"] == 30


def test_a_range_of_sheets():
    book = workbook({"A1": "=SUM(Jan:Mar!A1)"}, Jan={"A1": 1}, Feb={"A1": "=2"}, Mar={"A1": 4}, Apr={"A1": 8})
    assert results(book) == {"A1": 7}


def test_a_skipped_argument_is_the_default_and_not_zero():
    assert evaluate('CREDIBLE_INTERVAL("Beta(1,1)",,"central")') == [pytest.approx([0.025, 0.975])]


def test_subtotals_leave_out_hidden_rows_and_each_other():
    cells = {"A1": 1, "A2": 2, "A3": "=SUBTOTAL(9,A1:A2)", "A4": 4, "B1": "=SUBTOTAL(109,A1:A4)"}
    book = workbook(cells)
    book.active.row_dimensions[2].hidden = True
    assert compute(book).evaluate("HSTACK(A3,B1)") == [[3, 5]]
    book.active.auto_filter.ref = "A1:A2"
    book.active.auto_filter.add_filter_column(0, ["1"])
    assert compute(book).evaluate("A3") == 1
    book.active.row_dimensions[4].hidden = True
    assert "hidden by hand" in compute(book).evaluate("SUBTOTAL(9,A1:A4)").message


@pytest.mark.parametrize("iso", [False, True])
@pytest.mark.parametrize(("mac", "serial"), [(False, 45351), (True, 43889)])
def test_dates_in_both_systems(mac, serial, iso):
    cells = {
        "A1": datetime(2024, 2, 29),
        "A2": "=DATE(2024,2,29)",
        "A3": '=TEXT(A1,"yyyy-mm-dd ddd")&YEAR(A1)',
    }
    book = workbook(cells)
    book.iso_dates = iso
    if mac:
        book.epoch = CALENDAR_MAC_1904
    computed = compute(book, {"Sheet!A4": date(2024, 2, 29)})
    assert computed.evaluate("A1:A4") == [[serial], [serial], ["2024-02-29 Thu2024"], [serial]]


@pytest.mark.parametrize(
    ("prefix", "saved_as"),
    [
        ("[1]!", "[1]!"),
        (r"'C:\Users\A B\XLSTART\xlbayes.xlam'!", r"'C:\Users\A B\XLSTART\xlbayes.xlam'!"),
        ("xlbayes.xlam!", "xlbayes.xlam!"),
        ("_xludf.", "_xludf."),
        ("ORG.XLBAYES.FUNCTIONS.", ""),
    ],
)
def test_calls_as_other_programs_save_them(prefix, saved_as):
    def formula(before):
        return f'{before}POSTERIOR_MEAN(post)&amp;"ORG.XLBAYES.FUNCTIONS."'

    book = workbook({}, {"post": f"{prefix}GAMMA_POSTERIOR(2,1,6,3)"})
    content = compute(with_rows(f'<row r="1"><c r="A1"><f>{formula(prefix)}</f></c></row>', book)).to_xlsx()
    assert stored(content) == {"A1": "2ORG.XLBAYES.FUNCTIONS."}
    assert f"<f>{formula(saved_as)}</f>" in parts_of(content)[FIRST_SHEET].decode()
    assert f">{saved_as}GAMMA_POSTERIOR(" in parts_of(content)["xl/workbook.xml"].decode()


SMALL = compute(workbook({"A1": 3, "A2": "a", "B2": "=1/0"}))
ARGUMENTS = [
    "",
    "0",
    "1",
    "-2",
    "2.5",
    '""',
    '"a"',
    "TRUE",
    "#N/A",
    "A1",
    "A1:B2",
    "{1;2}",
    '{1,"a"}',
    "(A1,B2)",
]


@given(st.randoms(use_true_random=False))
def test_no_call_of_a_builtin_raises_or_gives_what_a_cell_cannot_hold(random):
    for name in random.sample(sorted(BUILTINS), 40):
        formula = f"{name}({','.join(random.choices(ARGUMENTS, k=random.randint(0, 5)))})"
        for cell in cells_of(SMALL.evaluate(formula)):
            assert cell is None or type(cell) in (float, str, bool, CellError), formula
            assert not isinstance(cell, float) or cell - cell == 0, formula
