import io

from openpyxl import load_workbook

from support.templates import column, example, run
from xlbayes_udfs import FUNCTIONS
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates.self_test import build


def test_stored_results_cover_every_function_but_do_not_read_pass():
    named = example("self-test")[2].named
    assert set(column(named["functions"])) >= set(FUNCTIONS)
    assert set(column(named["results"])) == {"ok"}
    assert named["finding_1"].startswith("NOT RUN YET")


def test_it_passes_when_another_program_computes_it():
    assert run(build(), program="16.0")["finding_1"] == "PASS"


def test_a_values_only_copy_never_passes():
    frozen = load_workbook(io.BytesIO(example("self-test")[2].to_xlsx(values=True)))
    frozen["Self-test"][example("self-test")[0].places["program"].a1] = "16.0"
    assert compute(frozen).named["finding_1"].startswith("NOT RUN YET")


def test_one_wrong_result_fails_it_and_is_named():
    expected = column(example("self-test")[2].named["expected"])
    expected[list(FUNCTIONS).index("POSTERIOR_MEAN")] *= 1.0001
    named = run(build(), program="16.0", expected=expected)
    assert named["finding_1"] == "FAIL"
    assert "POSTERIOR_MEAN did not give" in named["status"]
