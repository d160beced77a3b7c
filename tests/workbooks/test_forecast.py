import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from support.templates import chart_titles, column, example, filled, run, sentences_on
from xlbayes_workbooks.kit import findings
from xlbayes_workbooks.recalc import compute
from xlbayes_workbooks.templates.forecast import build

EMPTY = {name: [] for name in ("lowest", "likeliest", "highest", "counted", "out_of")}


def typed(lines, **cells):
    formulas = {"line_names": list(lines), "line_formulas": list(lines.values())}
    computed = compute(filled(build(), **EMPTY, **formulas, **cells))
    assert computed.failures == []
    return computed


def test_the_example_agrees_with_plain_simulation():
    rng, size = np.random.default_rng(1), 1_000_000
    visitors = rng.triangular(150e3, 240e3, 400e3, size)
    margin = rng.triangular(44, 49, 52, size) * (1 - rng.beta(10, 132, size)) - rng.triangular(
        17, 19, 25, size
    )
    profit = visitors * rng.beta(32, 790, size) * margin - rng.triangular(140e3, 170e3, 240e3, size)
    computed = example("forecast")[2]
    named = computed.named
    expected = [*np.quantile(profit, [0.05, 0.5, 0.95]), profit.mean(), -profit[profit < 0].mean()]
    assert [named[each] for each in ("low", "median", "high", "mean", "shortfall")] == approx(
        expected, abs=750
    )
    assert named["prob_loss"] == approx((profit < 0).mean(), abs=0.002)
    assert findings(named)[0].startswith(
        "Profit is about 61,000 dollars (90% interval -40,000 to 204,000), and"
    )
    assert findings(named)[1:3] == [
        "The average outcome is 69,000 dollars. When it falls short, it does so by 29,000 on average.",
        "The largest share of the uncertainty comes from visitors (44%), ahead of conversion (34%), so that "
        "is where to learn more.",
    ]
    assert sentences_on(computed, "Drivers")[0].endswith("The rest comes from their acting together.")


def test_the_histogram_parts_losses_from_gains():
    named = example("forecast")[2].named
    losses, gains = (
        sum(each for each in column(named[side]) if isinstance(each, float))
        for side in ("bin_loss", "bin_gain")
    )
    assert (losses, gains) == approx((named["prob_loss"], 1 - named["prob_loss"]), abs=0.02)


def test_a_sum_of_normals_against_a_target_has_its_exact_tornado():
    lines = {"slack": "budget - work", "work": "Normal(60, 4)", "budget": "Normal(70, 3)"}
    computed = typed(lines, result="slack", unit="days", target=5)
    named, z = computed.named, norm.ppf(0.9)
    assert named["finding_1"] == (
        "Slack is about 10.0 days (90% interval 1.8 to 18.2), and the chance that it is below 5 is 15.9%."
    )
    assert column(named["drivers"])[:3] == ["work", "budget", ""]
    assert column(named["tornado_0_from"])[:2] == approx([10 - 4 * z, 10 - 3 * z], abs=0.1)
    assert column(named["swing_high"])[:2] == approx([10 + 4 * z, 10 + 3 * z], abs=0.1)
    assert sentences_on(computed, "Drivers") == ["Taken one at a time, the inputs explain all the variance."]
    assert "Slack (days)" in chart_titles(computed)


@pytest.mark.parametrize("mean", [3.3, 3.9, 4.2, 9])
def test_a_rare_loss_is_neither_an_error_nor_averaged(mean):
    said = findings(typed({"income": f"Normal({mean}, 1)", "profit": "income"}, unit=None).named)
    assert said[0].endswith("the chance of a loss is under 0.1%.")
    assert said[1] == f"The average outcome is {mean:.2f}."
    assert "comes from income (100%), so" in said[2]


def test_a_result_with_no_mean_keeps_its_headline():
    said = findings(typed({"a": "Normal(0, 1)", "b": "Normal(0, 1)", "profit": "a / b"}).named)
    assert said[0].endswith("(90% interval -6.3 to 6.3), and the chance of a loss is 50.0%.")  # a Cauchy's
    assert said[1] == "A few extreme outcomes decide the average, so it cannot be stated."
    assert said[2].startswith("There is no tornado: ")


def test_only_the_likeliest_is_a_fixed_number():
    named = run(build(), lowest=[None, None, None, 44, 17, 140e3], highest=[None, None, None, 52, 25, 240e3])
    assert named["checks_pass"]
    assert "visitors" not in column(named["drivers"])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"lowest": [500e3]}, "Row 26 of Summary needs three numbers in rising order"),
        ({"counted": [None, 900, 9]}, "Row 27 of Summary needs a count, and a total that is no smaller."),
        ({"counted": [5, 31, 9]}, "Row 26 of Summary must have only one of"),
        ({"line_names": [None]}, "Row 26 of Summary needs a name."),
        ({"line_formulas": []}, "Row 32 of Summary needs three points, a count or a formula."),
        ({"line_formulas": [*[None] * 6, "visitor", "orders"]}, "the nearest is visitors"),
        ({"result": "income"}, 'The line to forecast is "income", but no line has that name.'),
    ],
)
def test_a_line_that_cannot_be_read_is_named(cells, cause):
    headline, status = findings(run(build(), **cells))
    assert headline == "No finding: a check fails."
    assert cause in status


def test_both_charts_show_large_results_in_thousands():
    computed = example("forecast")[2]
    named = computed.named
    assert "Profit (dollars), in thousands" in chart_titles(computed)
    assert named["bin_shown"][0][0] == approx(named["bin_x"][0][0] / 1000)
    assert named["tornado_0_from"][0][0] == approx(named["swing_low"][0][0] / 1000)


def test_a_formula_that_excel_works_out_is_not_taken_for_the_model():
    ranges = EMPTY | {
        "lowest": [800, 3],
        "highest": [1500, 5],
        "line_names": ["units", "cost", "sales", "profit"],
    }

    def status(sales, profit):
        cells = {"likeliest": [1000, 4, sales], "line_formulas": [None, None, None, profit]}
        return run(build(), **ranges | cells)["checks_summary"]

    assert status(4000, "=C26*4").startswith('CHECK FAILS: The line "profit" is one fixed number.')
    assert status("=C26*4", "sales - cost").startswith('CHECK FAILS: No formula uses the line "units"')
    assert status(4000, "sales - cost").startswith('WARNING: No formula uses the line "units"')
    assert status("=2*2", "(Sales-cost)*units").startswith("No assumption was tested")
