"""The xlbayes menu in a real LibreOffice."""

from support.books import stored, workbook
from xlbayes_udfs import FUNCTIONS
from xlbayes_workbooks.templates import catalogue


def sentence(successes):
    return "BETA_POSTERIOR: " + FUNCTIONS["BETA_POSTERIOR"](1, 1, successes, 10).message


def test_the_menu_has_every_template_in_order(calc):
    templates = [f"service:org.xlbayes.Menu?new={name}" for name in catalogue()]
    assert calc.menu_commands() == [
        *templates,
        *(f"service:org.xlbayes.Menu?{item}" for item in ("why", "values")),
    ]


def test_new_from_template_opens_a_live_copy_with_no_name(calc):
    calc.open()
    assert calc.choose("new", "self-test") is None
    assert calc.take_the_unnamed() == ""
    assert calc.value("finding_1") == "PASS"


def test_why_explains_the_selected_row_of_an_array(opened):
    calc = opened(workbook({"A1": 1, "A2": 12, "A3": -3, "B1:B3": "=BETA_POSTERIOR(1,1,A1:A3,10)"}))
    answers = [calc.choose("why", "", place) for place in ("B1", "B2", "B3")]
    assert answers == ["This cell is not an error.", sentence(12), sentence(-3)]
    assert not calc.looks_edited()


def test_why_finds_the_inner_call_and_the_cell_where_an_error_began(opened):
    cells = {
        "A1": "=2*POSTERIOR_MEAN(BETA_POSTERIOR(1,1,12,10))",
        "A2": "=A1+1",
        "A3": '=PRIOR("normal",A2,1)',
    }
    calc = opened(workbook({**cells, "B1": "=1/0", "B2": "=BETA_POSTERIOR(1,1,Z1,10)", "B3": "=MEL(1)"}))
    assert calc.choose("why", "", "A1") == sentence(12)
    assert calc.choose("why", "", "A3") == f"The error comes from Sheet.A1.\n\n{sentence(12)}"
    assert calc.choose("why", "", "B1").startswith("No xlbayes function")
    assert calc.choose("why", "", "B2") == sentence(None)
    assert "spelling" in calc.choose("why", "", "B3")


def test_a_values_only_copy_has_the_unsaved_edit_and_no_call(opened, tmp_path):
    calc = opened(workbook({"A1": 2, "B1": "=POSTERIOR_MEAN(BETA_POSTERIOR(1,1,A1,2))"}))
    calc.enter("A1", 0)
    target = tmp_path / "Zoë's copy.xlsx"
    assert calc.choose("values", target.as_uri()).endswith("without the add-in.")
    assert stored(target.read_bytes())["B1"] == 0.25
    calc.open(target)
    assert calc.formula("B1") == "0.25"


def test_a_values_only_copy_never_replaces_the_document_and_says_what_stops_it(opened, tmp_path):
    calc = opened(workbook({"A1": '=POSTERIOR_MEAN("Beta(1,3)")'}))
    before = (tmp_path / "book.xlsx").read_bytes()
    assert "own file" in calc.choose("values", (tmp_path / "book.xlsx").as_uri())
    assert (tmp_path / "book.xlsx").read_bytes() == before
    assert calc.choose("values", (tmp_path / "nowhere/copy.xlsx").as_uri()).startswith("Cannot write")


def test_why_does_not_run_a_formula_that_may_fetch(calc):
    calc.open()
    calc.enter("A1", '=IF(1;BETA_POSTERIOR(1;1;12;10);WEBSERVICE(""))')
    assert "fetches data" in calc.choose("why")
