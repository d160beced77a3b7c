"""The extension in a real LibreOffice."""

import os
import re
import signal
import subprocess
import tempfile
import venv
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import LineChart
from openpyxl.packaging.relationship import Relationship
from openpyxl.workbook.external_link.external import ExternalBook, ExternalDefinedName, ExternalLink

from support.books import RESULT_CELL, cases_workbook, workbook
from support.cases import CASES, holds
from support.libreoffice import install_extension
from xlbayes_addin.libreoffice import system_python
from xlbayes_addin.wizard import wizard_text
from xlbayes_udfs import FUNCTIONS
from xlbayes_udfs.cells import NUM, VALUE, CellError
from xlbayes_workbooks.recalc import compute

# The one case that a rule of Calc decides: an error anywhere in an argument fails the whole call.
GOOD_ROW_BESIDE_A_BAD_ONE = "=INDEX(POSTERIOR_MEAN(BETA_POSTERIOR(1,1,A1:A3,B1:B3)),3,1)"
NOT_IN_CALC = re.compile(r"\b(?:LET|SEQUENCE)\(")  # before version 24.8


def test_the_acceptance_cases_hold(opened):
    cases = [case for case in CASES if not NOT_IN_CALC.search(case["formula"])]
    calc = opened(cases_workbook(cases))
    results = [calc.value(f"case_{number}!{RESULT_CELL}") for number in range(len(cases))]
    wrong = [
        (case["formula"], got)
        for case, got in zip(cases, results, strict=True)
        if not holds(case, got == 1 if case["expect"] is True else got)
    ]
    assert wrong == [(GOOD_ROW_BESIDE_A_BAD_ONE, CellError(NUM))]


def test_every_function_gives_its_example(opened):
    examples = {f"A{row}": function.example for row, function in enumerate(FUNCTIONS.values(), 1)}
    calc = opened(workbook({address: example.formula for address, example in examples.items()}))
    for address, example in examples.items():
        assert holds({"expect": example.result, "rel": example.rel}, calc.value(address)), example.formula


def test_every_function_has_wizard_help(calc):
    for name, function in FUNCTIONS.items():
        arguments = [[parameter.name, wizard_text(parameter)] for parameter in function.parameters]
        assert calc.wizard_help(name) == [function.summary, arguments]


def test_the_wizard_says_what_is_required_and_which_is_the_control(calc):
    variant, control, margin = (text for _, text in calc.wizard_help("PROB_GREATER")[1])
    assert [text.split(":")[0] for text in (variant, control, margin)] == ["Required", "Required", "Optional"]
    assert ("control" in variant, "control" in control) == (False, True)


def test_a_typed_formula_follows_its_inputs(calc):
    calc.open()
    calc.enter("A1", 217)
    calc.enter("B1", "=gamma_posterior(2; 1; A1; 111)")
    assert calc.value("B1") == "Gamma(shape=219, rate=112)"
    calc.enter("A1", 10)
    assert calc.value("B1") == "Gamma(shape=12, rate=112)"


def test_errors_are_real_also_inside_arrays(opened):
    calc = opened(
        workbook(
            {"A1": "Beta(1,3)", "A2": "nonsense", "A3": "Cauchy(0,1)", "B1:B4": "=POSTERIOR_MEAN(A1:A4)"}
        )
    )
    assert calc.read("B1:B4") == [[0.25], [CellError(VALUE)], [CellError(NUM)], [""]]


def test_whole_columns_stay_aligned(opened):
    cells = {"A1": 1, "A2": 2, "A3": 3, "B1": 1, "B2": 1, "D1": '=MLE(SUFFICIENT_STATS("poisson",A:A,B:B))'}
    calc = opened(workbook(cells))
    assert isinstance(calc.value("D1"), CellError)  # the third count has no exposure
    calc.enter("B3", 10)
    assert calc.value("D1") == 0.5


def test_an_error_in_a_range_fails_the_whole_call_as_the_manual_says(opened):
    calc = opened(workbook({"A2": "=NA()", "B3:B4": "=POSTERIOR_MEAN(A1:A2)"}))
    assert calc.read("B3:B4") == [[CellError("Err:504")]] * 2


@pytest.mark.parametrize(
    "formula",
    [
        "=BETA_POSTERIOR(1,1,3,10)=BETA_POSTERIOR(1,1,4,10)",
        "=A1=A2",
        "=A1<>A3",
        '=A1<>"Beta(alpha=4, beta=8)"',
        "=NOT(EXACT(A1,A3))",
        '=MATCH("Beta(alpha=5, beta=7)",A1:A3,0)<>2',
        "=COUNTIF(A1:A3,A1)<>2",
        "=BINOMIAL_DATA(1,2)=BINOMIAL_DATA(1,3)",
    ],
)
def test_our_text_compares_as_typed_text_does(opened, formula):
    posteriors = {f"A{row}": f"=BETA_POSTERIOR(1,1,{hits},10)" for row, hits in enumerate((3, 4, 3), 1)}
    assert opened(workbook({**posteriors, "B1": formula})).value("B1") == 0
    assert opened(workbook({"A1:A3": "=BETA_POSTERIOR(1,1,{3;4;3},10)", "B1": formula})).value("B1") == 0


def test_a_typed_array_of_posteriors_compares_too_and_keeps_its_errors(calc):
    calc.open()
    calc.enter("A1:A3", "=BETA_POSTERIOR(1;1;{3|12|3};10)")
    calc.enter("B1", '=COUNTIF(A1:A3;"Beta(alpha=4, beta=8)")+(A1=A3)')
    calc.wait_until_idle()
    assert (calc.value("A2"), calc.value("B1")) == (CellError(NUM), 3)


def test_a_label_in_a_table_is_found_in_the_way_that_the_manual_gives(opened):
    cells = {"A1:B2": '=GROUP_STATS("poisson",{"a";7},{1;2})', "C1:C2": '=MATCH("a",A1:A2&"",0)'}
    assert opened(workbook(cells)).value("C1") == 1


def test_a_defined_name_does_not_hide_the_function_of_that_name(opened):
    cells = {"A1": '=PRIOR("beta",1,3)', "A2": "=POSTERIOR_MEAN(prior)"}
    calc = opened(workbook(cells, names={"prior": "Sheet!$A$1"}))
    calc.enter("A3", '=POSTERIOR_MEAN(PRIOR("beta";1;1))')
    assert calc.read("A2:A3") == [[0.25], [0.5]]


def test_the_answer_to_why_compares_as_typed_text_does(opened):
    cells = {
        "A1": '=BAYES_WHY_ERROR("MLE","BinomialData(1,2)")="OK"',
        "A2": '=BAYES_WHY_ERROR("MLE","BinomialData(0,0)")=BAYES_HELP()',
        "A3": '=BAYES_HELP("nothing")',
    }
    assert opened(workbook(cells)).read("A1:A3") == [[1], [0], [CellError(VALUE)]]


def test_calls_bind_wherever_they_stand_and_the_file_stays_unedited(opened):
    cells = {"A1": "=prior_mean", "A2": '=IFERROR(POSTERIOR_MEAN("Beta(1,4)"),-1)', "A3": '="MLE("&1'}
    book = workbook(cells, names={"prior_mean": 'POSTERIOR_MEAN("Beta(1,3)")'})
    chart = LineChart()
    chart.add_data("Sheet!A1:A2")
    book.active.add_chart(chart)
    calc = opened(book)
    assert calc.read("A1:A3") == [[0.25], [0.2], ["MLE(1"]]
    assert not calc.looks_edited()


def test_a_workbook_that_calculates_only_on_request_still_does(opened):
    book = workbook({"A1": '=POSTERIOR_MEAN("Beta(1,3)")'})
    book.calculation.calcMode = "manual"
    calc = opened(book)
    assert (calc.value("A1"), calc.calculates_by_itself()) == (0.25, False)


def test_a_file_opened_read_only_computes(calc, tmp_path):
    workbook({"A1": '=POSTERIOR_MEAN("Beta(1,3)")', "B1:C1": '=POSTERIOR_PARAMS("Beta(1,3)")'}).save(
        tmp_path / "book.xlsx"
    )
    calc.open(tmp_path / "book.xlsx", {"ReadOnly": True, "Hidden": False})
    assert calc.read("A1:C1") == [[0.25, 1, 3]]


def test_a_workbook_saved_by_excel_computes(opened):
    book = workbook({"A1": "=[1]!POSTERIOR_MEAN([1]!BETA_POSTERIOR(1,1,2,2))"})
    names = [ExternalDefinedName(name=name) for name in ("BETA_POSTERIOR", "POSTERIOR_MEAN")]
    link = ExternalLink(externalBook=ExternalBook(id="rId1", definedNames=names))
    path = r"file:///C:\Users\someone\AppData\Roaming\Microsoft\Excel\XLSTART\xlbayes.xlam"
    link.file_link = Relationship(Id="rId1", type="externalLinkPath", Target=path, TargetMode="External")
    book._external_links.append(link)
    assert opened(book).value("A1") == 0.75


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_file_saved_by_calc_opens_live(opened, tmp_path, suffix):
    calc = opened(workbook({"A1": 2, "B1": "=POSTERIOR_MEAN(BETA_POSTERIOR(1,1,A1,2))"}))
    calc.save(tmp_path / f"saved{suffix}")
    calc.open(tmp_path / f"saved{suffix}")
    calc.enter("A1", 0)
    assert calc.value("B1") == 0.25


def test_recalc_computes_a_file_saved_by_calc_and_restores_the_bare_names(opened, tmp_path):
    formula = "=POSTERIOR_MEAN(BETA_POSTERIOR(1,1,A1,2))"
    opened(workbook({"A1": 2, "B1": formula})).save(tmp_path / "saved.xlsx")
    computed = compute(tmp_path / "saved.xlsx", {"Sheet!A1": 0.0})
    assert computed.evaluate("Sheet!B1") == 0.25
    (tmp_path / "out.xlsx").write_bytes(computed.to_xlsx())
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B1"].value == formula


def test_a_conversion_from_the_command_line_computes(calc, tmp_path):
    workbook({"A1": '=POSTERIOR_MEAN("Beta(1,3)")'}).save(tmp_path / "book.xlsx")
    profile = f"-env:UserInstallation={calc.profile.as_uri()}"
    command = ["soffice", profile, "--convert-to", "csv", "--outdir", tmp_path, tmp_path / "book.xlsx"]
    subprocess.run(command, check=True, timeout=120)
    assert (tmp_path / "book.csv").read_text().strip() == "0.25"


def test_calc_survives_another_environment_and_computes_in_ours(calc, tmp_path, monkeypatch):
    venv.create(tmp_path / "venv", symlinks=True)
    scripts = tmp_path / "venv/bin"
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    workbook({"A1": "=1+1", "B1": '=POSTERIOR_MEAN("Beta(1,3)")'}).save(tmp_path / "book.xlsx")
    with tempfile.TemporaryDirectory() as folder:
        command = ["soffice", install_extension(Path(folder)), "--convert-to", "csv", "book.xlsx"]

        def converted():
            subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
            return (tmp_path / "book.csv").read_text().strip()

        was_misled = system_python.is_misled()
        assert converted() in (("2,#NAME?", "2,Err:504") if was_misled else ("2,0.25",))
        system_python.lend_uno(scripts)
        assert not system_python.is_misled()
        assert converted() == "2,0.25"
    system_python.take_back_uno(scripts)
    assert system_python.is_misled() == was_misled


def workers_of(calc):
    return [int(each.name) for each in calc.processes() if b".worker" in (each / "cmdline").read_bytes()]


def test_there_is_one_worker_and_it_is_replaced_if_it_dies(opened):
    calc = opened(workbook({"A1": 2, "B1": "=POSTERIOR_MEAN(BETA_POSTERIOR(1,1,A1,2))"}))
    [first] = workers_of(calc)
    os.kill(first, signal.SIGKILL)
    calc.enter("A1", 0)
    assert calc.value("B1") == 0.25
    [second] = workers_of(calc)
    assert second != first
