"""The buttons of the xlbayes tab that ask Python."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from pyopenvba.apps.excel import Application, Range, Workbook
from pyopenvba.interpreter import VBAInt

from support.books import workbook
from xlbayes_udfs import FUNCTIONS
from xlbayes_workbooks.templates import catalogue


def test_why_explains_the_selected_row_of_an_array(excel, tmp_path, supply):
    excel.open(tmp_path, workbook({"A1:A3": "={1;#NUM!;#NUM!}"}))
    successes = [[1], [12], [-3]]
    supply(Range, "Calculate", lambda _: excel.call("BETA_POSTERIOR", [1, 1, successes, 10]))
    answers = []
    for address in ("A1", "A2", "A3"):
        excel.range(address).vba_get("Select")
        answers.append(excel.press("XlbayesWhyError").strip())
    sentences = [row[0].message for row in FUNCTIONS["BETA_POSTERIOR"](1, 1, successes, 10)[1:]]
    assert answers == ["This cell is not an error.", *(f"BETA_POSTERIOR: {each}" for each in sentences)]


def test_help_lists_every_function_with_its_example_as_text(excel):
    assert excel.press("XlbayesHelp") is None
    rows = excel.sheet(1).rows()
    assert [row[3] for row in rows[1:]] == [function.example.formula for function in FUNCTIONS.values()]


def test_new_from_template_opens_a_computed_copy_and_tidies_up(excel, supply):
    titles, drafts = [], []

    def add(_, template):
        titles.append(openpyxl.load_workbook(template, data_only=True).active["A1"].value)
        drafts.append(Path(template))
        return excel.book

    supply(type(excel.application.workbooks_), "Add", add, ("Template",))
    assert excel.press("XlbayesNewFromTemplate", tag="coin") is None
    assert titles == [catalogue()["coin"].build().sheets[0].cells[1, 1].value]
    assert not drafts[0].parent.exists()


@pytest.fixture
def saving(excel, tmp_path, supply):
    source, target = tmp_path / "live.xlsx", tmp_path / "Ζωή 李.xlsx"
    workbook({"A1": '=POSTERIOR_MEAN("Beta(1,3)")'}).save(source)
    supply(Workbook, "FileFormat", lambda _: VBAInt(51, "Long"))
    supply(Workbook, "SaveCopyAs", lambda _, path: shutil.copy(source, path), ("Filename",))
    supply(Application, "GetSaveAsFilename", lambda *_: str(target), ("InitialFilename", "FileFilter"))
    return target


def test_a_values_only_copy_holds_no_call(excel, saving):
    assert excel.press("XlbayesSaveValues").startswith("Saved")
    assert openpyxl.load_workbook(saving).active["A1"].value == 0.25


def test_a_values_only_copy_replaces_no_file_unasked(excel, saving):
    saving.write_text("mine")
    excel.interpreter.answers.append(VBAInt(7, "Integer"))  # No
    assert "Replace it?" in excel.press("XlbayesSaveValues")
    assert saving.read_text() == "mine"


def test_a_copy_that_cannot_be_written_says_why_and_python_goes_on(excel, saving, supply):
    supply(Application, "GetSaveAsFilename", lambda *_: str(saving / "a.xlsx"), ("Name", "FileFilter"))
    assert excel.press("XlbayesSaveValues").startswith("Cannot write")
    assert [action for _, action in excel.libraries.actions] == [1]
