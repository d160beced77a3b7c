"""What the kit puts in a file, as another library reads it."""

import io
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook

from support.templates import column
from xlbayes_engine.xlsx.package import unpack
from xlbayes_workbooks.kit import Book, Column, Entry, Formula, Intervals, rules, style
from xlbayes_workbooks.kit.charts import Axis, Chart, Series
from xlbayes_workbooks.recalc import compute

AWKWARD = ["<r><t>bold</t></r>", "bell\a", "SORT(x)", "{=1+1}", "http://example.org", "_x0041_"]


@pytest.fixture(scope="module")
def written():
    book = Book("Writing")
    sheet = book.sheet("Summary", "Writing", "")
    sheet.findings('"Fine."')
    sheet.input("side", "Side", "left", rules.choice("left", "right"))
    figures = (Column(name, name, [1, 2]) for name in ("across", "up", "below", "above"))
    sheet.table(2, *figures, Entry("counts", "Count", [3], rule=rules.POSITIVE))
    sheet.row += 9
    sheet.table(len(AWKWARD), Column("texts", "Text", AWKWARD, None))
    sheet.output("quoted", "Quoted", '"FILTER(a)"')
    series = [
        Series("across", "up", mark="points", whiskers=("below", "above")),
        Series("across", "below", in_legend=False),
        Series("across", "above"),
    ]
    sheet.chart(Chart(Formula("side"), Axis("x"), Axis("y"), series), "G:K")
    rows = Intervals("texts", "up", "below", "above", 2)
    sheet.chart(book.charts.intervals("rows", "Rows", Axis("x"), rows), "G:K", top=50)
    curves = book.charts.curves("bell", '"Uniform(0, 1)"', [("Flat", style.NAVY, "line")], scale="100")
    computed = compute(book.finish())
    return book, computed, computed.to_xlsx(), curves


def chart(content, number):
    return ElementTree.fromstring(unpack(content)[f"xl/charts/chart{number}.xml"])


def test_text_that_looks_like_markup_or_a_formula_is_kept(written):
    named = written[1].named
    assert (column(named["texts"]), named["quoted"]) == (AWKWARD, "FILTER(a)")


def test_a_rule_guards_its_own_cells(written):
    guards = load_workbook(io.BytesIO(written[2])).active.data_validations.dataValidation
    assert {str(each.sqref): each.formula1 for each in guards} == {
        "B6": '"left,right"',
        "E8:E9": "IF(ISNUMBER(E8),E8>0,FALSE)",
    }


@pytest.mark.parametrize(
    ("number", "shown"),
    [(0, "0"), (-2e-5, "0.00E+00"), (-0.005, "0.0000"), (-0.5, None), (-250, "0.0"), (5000, "#,##0")],
)
def test_a_number_of_any_size_gets_the_first_format_that_fits_it(written, number, shown):
    formats = load_workbook(io.BytesIO(written[2])).active.conditional_formatting
    (sizes,) = (each.rules for each in formats if "A8" in each.sqref)
    assert all(rule.stopIfTrue for rule in sizes)
    fitting = (
        rule.dxf.numFmt.formatCode
        for rule in sizes
        if (float(rule.formula[0]) <= number <= float(rule.formula[1])) == (rule.operator == "between")
    )
    assert next(fitting, None) == shown


def test_a_chart_draws_on_the_columns_that_it_names(written):
    book, _, content, _ = written
    first = chart(content, 1)
    whiskers = [first.findtext(f".//{{*}}{side}//{{*}}f") for side in ("minus", "plus")]
    assert whiskers == [book.places[name].address for name in ("below", "above")]
    assert [each.get("val") for each in first.iterfind(".//{*}legendEntry/{*}idx")] == ["1"]
    assert first.findtext("{*}chart/{*}title//{*}v") == "left"


def test_a_rows_label_stays_on_one_line(written):
    labels = chart(written[2], 2).iterfind(".//{*}dLbls//{*}bodyPr")
    assert [each.get("wrap") for each in labels] == ["none", "none"]


def test_curves_are_charted_on_their_scale(written):
    _, computed, _, (curve,) = written
    assert column(computed.named[curve.x]) == pytest.approx(
        [100 * x for x in column(computed.named["bell_x"])]
    )
