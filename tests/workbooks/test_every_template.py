"""The rules that every template keeps."""

import io
import re
import zipfile
from pathlib import Path

import pytest
from openpyxl import load_workbook
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula
from python_calamine import CalamineWorkbook

from support.templates import chart_titles, example
from xlbayes_udfs import FUNCTIONS
from xlbayes_udfs.cells import CellError
from xlbayes_workbooks.kit import findings
from xlbayes_workbooks.templates import catalogue

pytestmark = pytest.mark.parametrize("name", catalogue())

READY_MADE = Path(__file__).parents[2] / "workbook_templates"
LITERAL = re.compile(r'"((?:[^"]|"")*)"')
NUMBER = re.compile(r"(-?\d+\.?\d*(?:[eE][-+]?\d+)?)")
STORED = re.compile(rb"<((?:c:)?v)>[^<]*</\1>")
NEWER_THAN_EXCEL_2016 = re.compile(
    r"CONCAT|FILTER|(MAX|MIN)?IFS|LAMBDA|LET|SEQUENCE|SORT.*|SWITCH|TEXTJOIN|UNIQUE|.STACK|X(LOOKUP|MATCH)"
)


def formulas(workbook):
    for sheet in workbook:
        for cell in sheet._cells.values():
            if cell.data_type == "f":
                yield cell.value.text if isinstance(cell.value, ArrayFormula) else cell.value


def calls(workbook):
    return [name for text in formulas(workbook) for name in re.findall(r"(\w+)\(", LITERAL.sub("", text))]


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_example_computes_and_passes_every_check(name):
    computed = example(name)[2]
    assert computed.failures == []
    assert (computed.named["checks_pass"], computed.named["checks_warnings"]) == (True, 0)
    assert len(findings(computed.named)) >= 3


def test_the_first_sheet_holds_the_findings_and_the_status(name):
    book, workbook, _ = example(name)
    assert book.places["finding_1"].tab == book.places["status"].tab == workbook.sheetnames[0]


def test_no_cell_shows_an_error_but_a_gap_in_a_chart(name):
    book, workbook, computed = example(name)
    for tab in workbook.sheetnames:
        cells = computed.evaluate(f"'{tab}'!{workbook[tab].dimensions}")
        errors = {cell.code for row in cells for cell in row if isinstance(cell, CellError)}
        assert errors <= (set() if tab == book.places["status"].tab else {"#N/A"}), tab


def test_an_edit_costs_at_most_150_calls(name):
    assert 0 < sum(call in FUNCTIONS for call in calls(example(name)[1])) <= 150


def test_formulas_keep_to_what_excel_2016_accepts(name):
    workbook = example(name)[1]
    assert not any(map(NEWER_THAN_EXCEL_2016.fullmatch, calls(workbook)))
    for text in formulas(workbook):
        assert len(text) <= 8192
        assert all(len(literal) <= 255 for literal in LITERAL.findall(text)), text
    for sheet in workbook:
        assert all(len(rule.formula1) <= 255 for rule in sheet.data_validations.dataValidation)


def test_no_name_hides_a_function(name):
    """Excel looks among a workbook's names first, so a cell named prior breaks =PRIOR(...)."""
    assert not {key.upper() for key in example(name)[0].places} & set(FUNCTIONS)


def test_every_input_is_validated(name):
    book, workbook, _ = example(name)
    for key in book.inputs:
        place = book.places[key]
        assert any(place.a1 in rule.sqref for rule in workbook[place.tab].data_validations.dataValidation)


def test_sheets_are_ready_to_read_and_print(name):
    for sheet in example(name)[1]:
        assert sheet["A1"].value
        printed = CellRange(sheet.print_area)
        assert printed.max_col > 1, "Calc cuts off a lone column that is wider than the page"
        assert not sheet.merged_cells.ranges
        assert sheet.sheet_view.selection[-1].activeCell in ("A1", None)


def test_the_ready_made_file_is_current(name):
    """If this fails, run python workbook_templates/rebuild.py."""
    _, workbook, computed = example(name)
    kept, fresh = (READY_MADE / f"{name}.xlsx").read_bytes(), computed.to_xlsx()
    old, new = ({part: STORED.sub(b"", xml) for part, xml in parts(each).items()} for each in (kept, fresh))
    assert [part for part in old | new if old.get(part) != new.get(part)] == []
    # A Markov chain turns a last digit's difference between machines into another sample.
    is_sampled = name == "model" or any(
        call.startswith(("BAYES_REGRESSION", "BAYES_FIT")) for call in calls(workbook)
    )
    old, new = (CalamineWorkbook.from_filelike(io.BytesIO(each)) for each in (kept, fresh))
    for tab in workbook.sheetnames:
        rows = zip(
            *(each.get_sheet_by_name(tab, load_merged_cells=False).to_python(False) for each in (old, new)),
            strict=True,
        )
        for row, (old_row, new_row) in enumerate(rows, 1):
            for column, (was, now) in enumerate(zip(old_row, new_row, strict=True), 1):
                if was != now and not (is_sampled and is_computed(workbook[tab], row, column)):
                    assert agree(was, now), (tab, row, column, was, now)


def is_computed(sheet, row, column):
    cell = sheet._cells.get((row, column))
    return cell is None or cell.data_type == "f" or cell.value is None


def agree(one, other):
    """In their words, and in their numbers but for the last digits, which differ between machines."""
    one, other = NUMBER.split(str(one)), NUMBER.split(str(other))
    numbers = pytest.approx(list(map(float, other[1::2])), rel=1e-6, abs=1e-12)
    return one[::2] == other[::2] and list(map(float, one[1::2])) == numbers


def test_the_manual_lists_only_names_and_sheets_that_exist(name):
    manual = (READY_MADE.parent / "docs" / "templates.md").read_text(encoding="utf-8")
    assert f"[`{name}`]" in manual
    section = manual.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    book, workbook, _ = example(name)
    names = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (?:inputs|results) .*", section, re.MULTILINE)))
    assert set(names) <= set(book.places)
    sheets = re.findall(r"^\| (.+?) \|", section.partition("| sheet |")[2].partition("\n\n")[0], re.MULTILINE)
    assert set(sheets) <= set(workbook.sheetnames)


def test_rows_under_charts_have_fixed_heights(name):
    """Or Calc refits them as it binds the formulas, and prints a chart without its legend."""
    for sheet in example(name)[1]:
        last = max((chart.anchor.to.row for chart in sheet._charts), default=0)
        assert all(sheet.row_dimensions[row].height for row in range(1, last + 1))


def test_workings_print_nothing(name):
    for sheet in example(name)[1]:
        if str(sheet["A2"].value).startswith("Workings:"):
            assert CellRange(sheet.print_area).min_col > sheet.max_column


def test_a_title_that_follows_a_cell_is_stored_with_its_text(name):
    assert all(chart_titles(example(name)[2]))


def test_an_arrays_format_runs_down_all_its_rows(name):
    book, _, computed = example(name)
    first = book.sheets[0]
    saved = load_workbook(io.BytesIO(computed.to_xlsx()), read_only=True).worksheets[0]
    for place in first.arrays:
        assert saved.cell(place.bottom, place.left).number_format == saved[place.corner].number_format
