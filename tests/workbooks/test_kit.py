import io
import re
from pathlib import Path

import pytest
from openpyxl import load_workbook

from support.templates import column, run
from xlbayes_workbooks.kit import Book, Column, Entry, Field, Intervals, charts, findings, rules, words
from xlbayes_workbooks.recalc import compute

MANUAL = Path(__file__).parents[2] / "docs" / "templates.md"
NONE_TESTED = "No assumption was tested on this data. The sheet's own inputs and arithmetic are in order."


def defects():
    """The manual's example."""
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1], namespace)
    return namespace["TEMPLATE"].build()


def test_the_manuals_example():
    assert findings(run(defects())) == [
        "The defect rate is about 2.0%.",
        NONE_TESTED,
        "Assumed, and not tested: a random sample.",
    ]


@pytest.mark.parametrize("bad", [-1, 2.5, "three", None, True, "=1/0"])
def test_an_input_that_breaks_its_rule_is_named(bad):
    assert findings(run(defects(), defects=bad)) == [
        "No finding: a check fails.",
        "CHECK FAILS: The input defects (Summary, cell B8) must be a whole number, 0 or more.",
    ]


def test_editing_a_values_only_copy_withholds_the_stale_finding():
    frozen = compute(defects().finish()).to_xlsx(values=True)
    assert compute(frozen).named["checks_pass"]
    edited = load_workbook(io.BytesIO(frozen))
    ((sheet, address),) = edited.defined_names["defects"].destinations
    edited[sheet][address] = 30
    said = findings(compute(edited).named)
    assert said[0] == "No finding: a check fails."
    assert "fixed values" in said[1]


def test_a_missing_add_in_is_named_with_its_remedy():
    parts = {name: part.replace(b"BAYES_HELP()", b"#NAME?") for name, part in defects().finish().items()}
    assert "xlbayes install" in compute(parts).named["status"]


def with_assumptions(**cells):
    book = Book("Assumptions")
    sheet = book.sheet("Summary", "Assumptions", "")
    sheet.findings('"Fine."')
    for name in ("drift", "skew", "rows"):
        sheet.input(name, name, 0, rules.NUMBER)
    book.assumption("no drift", "drift<1", "It drifts.", warning="drift<2")
    book.assumption("no skew", "skew<1", "It leans.", warning=True, tested="rows>0", if_untested="Add rows.")
    book.check("The rows are few", "rows<9", "Many rows.", warning=True)
    book.untested("a fair sample", "Only you know.")
    return run(book, **cells)


@pytest.mark.parametrize(
    ("cells", "status", "untested"),
    [
        ({}, "Assumptions that passed a test on this data: no drift.", "no skew; a fair sample"),
        ({"skew": 5}, "Assumptions that passed a test on this data: no drift.", "no skew; a fair sample"),
        ({"rows": 1}, "Assumptions that passed a test on this data: no drift; no skew.", "a fair sample"),
        ({"rows": 9, "skew": 5}, "WARNING: It leans. More on Checks.", "a fair sample"),
        ({"rows": 1, "skew": 5}, "WARNING: It leans.", "a fair sample"),
        ({"rows": 1, "skew": 5, "drift": 1}, "WARNING: It drifts. More on Checks.", "a fair sample"),
    ],
)
def test_the_status_says_which_assumptions_were_tested(cells, status, untested):
    assert findings(with_assumptions(**cells)) == ["Fine.", status, f"Assumed, and not tested: {untested}."]


def test_a_broken_assumption_withholds_the_findings():
    named = with_assumptions(drift=2)
    assert named["checks_pass"] is False
    assert findings(named) == ["No finding: a check fails.", "CHECK FAILS: It drifts."]
    assert column(named["assumption_advice"]) == ["It drifts.", "Add rows.", "Only you know."]


def test_a_bad_input_is_named_before_the_assumption_that_it_spoils():
    assert with_assumptions(drift="much")["status"].startswith("CHECK FAILS: The input drift")


def test_named_intervals_close_up_over_empty_rows():
    book = Book("Forest")
    sheet = book.sheet("Summary", "Forest", "")
    sheet.findings('"Fine."')
    figures = {
        "labels": ["a", None, "c"],
        "means": [1, None, 3],
        "lows": [0.5, None, 2],
        "highs": [2, None, 7],
    }
    sheet.table(3, *(Column(name, name, cells) for name, cells in figures.items()))
    sheet.fields(Field("pooled", "All"), Field("mean", 2), Field("low", 1), Field("high", 4))
    rows, pooled = Intervals(*figures, rows=3), Intervals("pooled", "mean", "low", "high")
    sheet.chart(
        book.charts.intervals("forest", "Forest", charts.Axis("Effect"), rows, pooled, reference="0"), "A:F"
    )
    named = run(book)
    heights = [*column(named["forest_0_y"])[::2], named["forest_1_y"]]
    assert heights == pytest.approx([5 / 6, 3 / 6, 1 / 6])
    assert column(named["forest_0_from"]) == [0.5, 0, 2]  # with no x, Calc would stretch the axis to 2
    assert named["forest_least"] == 0  # so that the reference line strikes through no label


def with_entries(labels, **options):
    book = Book("Entries", for_more="a longer book")
    sheet = book.sheet("Summary", "Entries", "")
    sheet.findings('"Fine."')
    sheet.table(3, Entry("labels", "Label", labels, None, **options))
    return book


def test_a_users_text_stays_text():
    assert column(run(with_entries(["=1+1", "001", "#N/A"]))["labels"]) == ["=1+1", "001", "#N/A"]


def test_retyping_a_letter_in_a_values_only_copy_is_noticed():
    edited = load_workbook(io.BytesIO(compute(with_entries(["H", "T"]).finish()).to_xlsx(values=True)))
    assert compute(edited).named["checks_pass"]
    edited["Summary"]["A7"] = "T"
    assert "fixed values" in compute(edited).named["status"]


def test_data_past_the_last_row_fails_a_check():
    status = run(with_entries([]), labels=["a", "b", "c", None, "d"])["status"]
    assert status.endswith("runs past row 9, where its yellow cells end. For more, use a longer book.")


def test_data_past_the_last_column_fails_a_check():
    book = with_entries(["a"])
    book.sheets[0].put(9, 2, "pasted")
    assert "runs past column A" in run(book)["status"]


@pytest.mark.parametrize("change", [-1, 1])
@pytest.mark.parametrize("any_length", [False, True])
def test_inserted_or_deleted_rows_fail_a_check_where_formulas_would_not_follow(change, any_length):
    book = with_entries(["a"], any_length=any_length)
    book.places["labels"] = book.places["labels"]._replace(rows=3 + change)  # as a spreadsheet would
    assert ("has gained or lost rows" in run(book)["status"]) is not any_length


def test_the_method_explains_only_the_terms_that_readers_meet():
    book = defects()
    method = book.method("", {"Comparing": "By the Bayes factor."})
    book.workings("Model", "R-hat", [9])
    book.finish()
    terms = [cell.value.partition(":")[0] for cell in method.cells.values() if ":" in str(cell.value)]
    assert terms == ["Posterior", "Bayes factor"]


def test_a_name_that_excel_would_read_as_an_address_is_refused():
    with pytest.raises(ValueError, match="cell address"):
        Book("").sheet("Summary", "", "").input("bf10", "", 1, rules.NUMBER)


def test_wording_of_numbers():
    expected = {
        words.figure("1234.567"): "1,235",
        words.figure("0.00012345"): "0.000123",
        words.figure("0"): "0",
        words.figure("5.12345", "0.021"): "5.123",
        words.amount("1952"): "1952",
        words.amount("25000"): "25,000",
        words.chance("0.99996"): "over 99.9%",
        words.chance("0"): "under 0.1%",
        words.as_typed("0.995"): "99.5%",
        words.factor("LN(537.2)"): "537",
        words.factor("(1000.5*LN(10))"): "over 10^1000",
        words.factor("(-9.5*LN(10))"): "under 10^-9",
        words.counted("1", "toss", "tosses"): "1 toss",
        words.sentence('a "{word}"', word="2"): 'a "2"',
    }
    computed = compute(defects().finish())
    assert {formula: computed.evaluate(formula) for formula in expected} == expected
