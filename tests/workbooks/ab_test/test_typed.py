"""The live template, as a user types over its example."""

import numpy as np
import pytest

from support.experiments import said
from support.templates import column, example, run
from xlbayes_workbooks.templates import ab_test

OWN = {"names": ["old", "new"], "sizes": [5000, 5000], "totals": [500, 640]}
NO_DETAIL = {f"detail_{key}": [] for key in ("arms", "days", "segments", "units", "totals")}


def test_the_data_is_on_the_first_screen_and_the_workings_do_not_print():
    book, workbook, _ = example("ab-test")
    assert {(book.places[key].tab, book.places[key].top < 16) for key in (*OWN, "outcome")} == {
        ("Summary", True)
    }
    printed = [sheet.title for sheet in workbook if "!$A$1:" in sheet.print_area]
    assert printed == ["Summary", "Metrics", "Days", "Segments", "Comparison", "Checks"]


def test_renaming_the_arms_breaks_nothing():
    before, after = example("ab-test")[2].named, run(ab_test.build(), names=["2024", "a*", "<b>"])
    for key in ("uplift", "ship", "status", "day_uplifts", "segment_uplifts_1", "score_uplifts"):
        assert after[key] == before[key]
    assert (after["control_name"], after["leader"]) == ("2024", "a*")
    assert sum(each != "" for each in column(after["day_uplifts"])) == 14


def test_what_is_left_of_the_example_stays_out_of_the_users_result():
    named = run(ab_test.build(), **OWN)
    assert named["finding_1"] == "Ship. new is best for sign-ups: the chance is over 99.9%."
    assert column(named["score_names"]) == ["sign-ups", "", "", ""]
    assert set(column(named["day_uplifts"])) == {""}


def test_a_typed_guardrail_counts():
    named = run(ab_test.build(), **OWN, sizes_2=[4900, 4800], totals_2=[3000, 2500])
    assert (
        named["finding_1"] == "Stop. new is better for sign-ups, but breaks the guardrail on return visits."
    )


def test_pasted_rows_take_the_place_of_the_totals():
    rng = np.random.default_rng(1)
    arms, before = np.arange(600) % 2, rng.gamma(2, 20, 600)
    spend = (rng.random(600) < 0.6) * before
    rows = {"detail_arms": np.array(OWN["names"])[arms], "detail_totals": spend, "detail_covariates": before}
    cells = NO_DETAIL | {key: values.tolist() for key, values in rows.items()}
    named = run(ab_test.build(), names=OWN["names"], sizes=[], totals=[], outcome="averages", **cells)
    assert column(named["arm_totals"])[:2] == pytest.approx([spend[::2].sum(), spend[1::2].sum()])
    assert "the covariate took out" in said(named)
    assert "In parts" in said(named)


DETAIL = NO_DETAIL | {
    "detail_arms": ["old", "new"],
    "detail_units": [5000, 5000],
    "detail_totals": [500, 600],
}


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        (OWN | DETAIL, "Detail does not add up"),
        (
            OWN
            | DETAIL
            | {
                "detail_arms": ["old", "new", "nwe"],
                "detail_units": [5000, 5000, 9],
                "detail_totals": [500, 640, 1],
            },
            "Detail has an arm that is not named on Summary",
        ),
        (
            OWN | {"sizes_2": [5000, 5000], "totals_2": [3000]},
            "Metrics, row 12, needs a name and two numbers",
        ),
        (
            OWN | {"sizes_2": [5000, 5000], "totals_2": [3000, 9000]},
            "Metric 2: new: the total is 9000 of 5000",
        ),
        ({"uplift_prior": "Beta(2, 2)"}, "The prior on the uplift"),
    ],
)
def test_data_that_does_not_fit_fails_a_check(cells, advice):
    named = run(ab_test.build(), **cells)
    assert advice in named["status"]
    assert named["ship"] is False


def amounts_by_user(amounts):
    arms = [OWN["names"][at % 2] for at in range(len(amounts))]
    cells = NO_DETAIL | {"detail_arms": arms, "detail_totals": amounts.tolist()}
    return run(ab_test.build(), names=OWN["names"], sizes=[], totals=[], outcome="averages", **cells)


def test_one_user_who_decides_the_result_is_named_and_nothing_ships():
    amounts = np.tile([10.0, 20.0, 30.0, 40.0], 200)
    assert "no deciding user" in amounts_by_user(amounts)["status"]
    amounts[6] = 30_000
    named = amounts_by_user(amounts)
    assert named["chance_with_1"] < 0.5 < 0.999 < named["chance_without_1"]
    assert named["status"].startswith("WARNING: One user decides the result: row 12 of Detail, with 30,000.")
    assert (named["verdict"], named["ship"]) == ("hold", False)


def test_an_extreme_user_does_not_hold_back_a_result_that_stands_without_them():
    amounts = np.tile([10.0, 20.0, 30.0, 40.0], 200)
    amounts[7] = 400
    named = amounts_by_user(amounts)
    assert named["ship"] is True
    assert "One user sways" in said(named)


def test_a_few_large_amounts_are_too_skewed_to_ship_on():
    amounts = np.zeros(400)
    amounts[1:40:2], amounts[:4:2] = 100, 100
    assert "A few large values carry" in amounts_by_user(amounts)["status"]


def test_an_assumption_that_is_not_made_is_not_listed():
    assert example("ab-test")[2].named["status_untested"] == "Assumed, and not tested: random assignment."


@pytest.mark.parametrize(
    ("names", "control"), [(["Variant", "Control"], "Control"), (["B", "Parental controls"], "B")]
)
def test_the_control_is_the_arm_so_named_or_else_the_first(names, control):
    assert run(ab_test.build(), **OWN | {"names": names})["control_name"] == control
