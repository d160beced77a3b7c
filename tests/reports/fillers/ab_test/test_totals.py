"""Rows that are totals: how they are paired, dated, and turned back from running totals."""

import calendar
from datetime import date

import numpy as np
import pytest
from benchmarks.coverage.ab_tests import arms, by_day, dates

from support.exports import by_arm, read
from xlbayes_workbooks.errors import InputError

DAYS = 12
_rng = np.random.default_rng(2)
VISITORS = _rng.integers(900, 1100, (DAYS, 2))
ORDERS = _rng.binomial(VISITORS, 0.1)
DAILY, RUNNING = by_day(ORDERS, VISITORS), by_day(ORDERS.cumsum(axis=0), VISITORS.cumsum(axis=0))
DAY = np.repeat(np.arange(DAYS), 2)
EXPECTED = {
    arm: [VISITORS[:, at].sum(), ORDERS[:, at].sum(), VISITORS[:, at].sum()]
    for at, arm in enumerate(["old", "new"])
}


def orders(folder, columns, **options):
    return read(folder, columns, "orders", **{"size": "visitors", **options}).experiment


def renamed(columns, heading, days):
    return {heading: days} | {name: each for name, each in columns.items() if name != "date"}


def spelled(pattern):
    return [date.fromisoformat(each).strftime(pattern) for each in DAILY["date"]]


PERIODS = {
    "date": spelled("%d.%m.%Y"),
    "when": spelled("%m/%d/%y 11:30 PM"),
    "created at": spelled("%Y-%m-%dT23:59:59.5+01:00"),
    "timestamp": 1_790_000_000_000 + DAY * 86_400_000,
    "ds": spelled("%Y%m%d"),
    "Date": spelled("%a, %b %d"),
    "week": DAY + 1,
    "Tag": DAY + 1,
    "phase": [f"Phase {day + 1}" for day in DAY],
}


@pytest.mark.parametrize("heading", PERIODS)
def test_totals_are_paired_in_order_under_any_heading_and_spelling(tmp_path, heading):
    experiment = orders(tmp_path, renamed(DAILY, heading, PERIODS[heading]))
    totals = experiment.metrics[0].totals
    assert [each.sums[0] for each in totals if each.arm == "old"] == ORDERS[:, 0].tolist()
    assert (len({each.day for each in totals}), experiment.is_timed, experiment.unused) == (DAYS, True, [])
    assert {each.scatter for each in totals} == {None}


def test_totals_of_countries_are_paired_but_not_as_time(tmp_path):
    experiment = orders(tmp_path, renamed(DAILY, "Country", np.array(list("LKJIHGFEDCBA"))[DAY]))
    assert (experiment.period, experiment.is_timed, by_arm(experiment.metrics[0])) == (
        "country",
        False,
        EXPECTED,
    )


@pytest.mark.parametrize("total", ["All", "Total", ""])
def test_days_are_added_up_over_other_columns_but_not_over_their_subtotals(tmp_path, total):
    parts = [
        by_day(ORDERS // 3, VISITORS // 3),
        by_day(ORDERS - ORDERS // 3, VISITORS - VISITORS // 3),
        DAILY,
    ]
    columns = {name: np.concatenate([each[name] for each in parts]) for name in DAILY}
    columns["device"] = np.repeat(["app", "web", total], 2 * DAYS)
    assert orders(tmp_path, columns).metrics == orders(tmp_path, DAILY).metrics
    assert by_arm(orders(tmp_path, columns, by=("device",)).metrics[0]) == EXPECTED


def test_users_with_sizes_are_units_even_beside_dates(tmp_path):
    rng = np.random.default_rng(3)
    visits = rng.integers(1, 9, 400)
    columns = {
        "date": dates(rng.integers(0, 9, 400)),
        "arm": arms(rng.random(400) < 0.5),
        "age": rng.integers(18, 80, 400),
    }
    metric = orders(tmp_path, columns | {"visitors": visits, "orders": rng.binomial(visits, 0.3)}).metrics[0]
    assert sum(each.units for each in metric.totals) == 400
    assert None not in [each.scatter for each in metric.totals]


@pytest.mark.parametrize(
    "columns", [RUNNING, renamed(RUNNING, "t", DAY), renamed(RUNNING, "note", [""] * 2 * DAYS)]
)
def test_running_totals_are_noticed_and_then_undone(tmp_path, columns):
    with pytest.raises(InputError, match=r"--cumulative.*--no-cumulative"):
        orders(tmp_path, columns)
    assert by_arm(orders(tmp_path, columns, cumulative=True).metrics[0]) == EXPECTED
    assert (
        by_arm(orders(tmp_path, columns, cumulative=False).metrics[0])["old"][1]
        == ORDERS[:, 0].cumsum().sum()
    )


def test_running_totals_give_each_days_own_in_any_order(tmp_path):
    backwards = {name: each[::-1] for name, each in RUNNING.items()}
    assert orders(tmp_path, backwards, cumulative=True).metrics == orders(tmp_path, DAILY).metrics


@pytest.mark.parametrize("growth", [[1, 1.1, 1.2], [1, 1.3, 1.4, 1.5, 1.7], [0.3, 1]])
def test_a_few_days_of_growing_traffic_are_not_running_totals(tmp_path, growth):
    visitors = np.outer(growth, [1000, 1000]).astype(int)
    assert (
        by_arm(orders(tmp_path, by_day(visitors // 10, visitors)).metrics[0])["old"][0] == visitors.sum() / 2
    )


def test_only_the_last_totals_count_where_earlier_users_go_on_converting(tmp_path):
    visitors, converted = np.outer([900, 950, 960], [1, 1]), np.outer([90, 130, 160], [1, 1])
    result = read(tmp_path, by_day(converted, visitors), "orders", size="visitors", cumulative=True)
    assert [each.sums for each in result.experiment.metrics[0].totals] == [[160, 960]] * 2
    assert "Only the last totals" in result.remarks[-1]


def test_running_means_and_sds_give_each_days_own(tmp_path):
    values = np.random.default_rng(4).normal(9, 2, (2, 4, 50))
    so_far = [values[arm, : day + 1] for day in range(4) for arm in range(2)]
    columns = {"day": DAY[:8], "arm": arms([0, 1] * 4), "n": [each.size for each in so_far]}
    columns |= {"mean": [each.mean() for each in so_far], "sd": [each.std(ddof=1) for each in so_far]}
    last = (
        read(tmp_path, columns, "mean", size="n", sd="sd", cumulative=True).experiment.metrics[0].totals[-1]
    )
    assert [last.units, last.sums[0], last.scatter[0][0]] == pytest.approx(
        [50, values[0, 3].sum(), 50 * values[0, 3].var()]
    )


def test_running_totals_of_each_store_count_once(tmp_path):
    sales = np.random.default_rng(5).uniform(50, 150, (12, 8)).round(2)
    store, week = np.indices(sales.shape).reshape(2, -1)
    columns = {"store": store, "week": week, "arm": arms(store % 2), "sales": sales.cumsum(axis=1).ravel()}
    with pytest.raises(InputError, match="--cumulative"):
        read(tmp_path, columns, "sales")
    metric = read(tmp_path, columns, "sales", cumulative=True).experiment.metrics[0]
    assert by_arm(metric)["new"] == pytest.approx([6, sales[1::2].sum(), 6])


@pytest.mark.parametrize(
    ("heading", "yes", "no"), [("users", 1, 0), ("Anzahl", 1, 0), ("users", "yes", "no")]
)
def test_a_row_of_yes_and_one_of_no_for_each_day_are_frequencies(tmp_path, heading, yes, no):
    columns = {name: np.tile(DAILY[name], 2) for name in ("date", "arm")}
    columns |= {"bought": np.repeat([yes, no], 2 * DAYS), heading: np.r_[ORDERS, VISITORS - ORDERS].ravel()}
    with pytest.raises(InputError, match=r"--count|--size"):
        read(tmp_path, columns, "bought")
    assert by_arm(read(tmp_path, columns, "bought", count=heading).experiment.metrics[0]) == EXPECTED


def test_a_long_test_is_read_by_the_week(tmp_path):
    visitors = np.full((200, 2), 100)
    experiment = orders(tmp_path, by_day(visitors // 10, visitors))
    assert (experiment.period, [each.units for each in experiment.metrics[0].totals[::2]]) == (
        "week",
        [700] * 28 + [400],
    )


@pytest.mark.parametrize(
    ("heading", "spread", "is_used"),
    [
        ("signed up", 20, True),
        ("last_seen", 20, False),
        ("ConversionDate", 20, False),
        ("joined", 3000, False),
    ],
)
def test_a_date_that_is_not_when_users_entered_is_left_alone(tmp_path, heading, spread, is_used):
    rng = np.random.default_rng(6)
    columns = {
        heading: dates(rng.integers(0, spread, 500)),
        "arm": arms(rng.random(500) < 0.5),
        "bought": rng.integers(0, 2, 500),
    }
    assert read(tmp_path, columns, "bought").experiment.unused == ([] if is_used else [heading])
    assert read(tmp_path, columns, "bought", date=heading).experiment.unused == []
    assert read(tmp_path, columns, "bought", date="none").experiment.unused == [heading]


def test_a_date_that_only_buyers_have_is_left_alone_or_refused(tmp_path):
    bought = np.arange(500) % 3 == 0
    columns = {
        "when": np.where(bought, dates(np.arange(500) % 7), ""),
        "arm": arms(np.arange(500) % 2),
        "bought": bought,
    }
    assert read(tmp_path, columns, "bought").experiment.unused == ["when"]
    with pytest.raises(InputError, match="row 3 has nothing for when"):
        read(tmp_path, columns, "bought", date="when")


@pytest.mark.parametrize(
    ("name", "values", "outcome"),
    [("revenue", ORDERS * 19.99, "averages"), ("clicks", VISITORS + ORDERS % 5 - 3, "counts")],
)
def test_daily_totals_need_not_be_successes(tmp_path, name, values, outcome):
    result = read(tmp_path, DAILY | {name: values.ravel()}, name, size="visitors")
    assert result.experiment.metrics[0].outcome == outcome


@pytest.mark.parametrize(("name", "values"), [("x", ORDERS / VISITORS), ("spend per head", ORDERS / 7)])
def test_what_is_already_divided_is_not_divided_again(tmp_path, name, values):
    with pytest.raises(InputError, match="looks like a rate or an average"):
        read(tmp_path, DAILY | {name: values.ravel()}, name, size="visitors")


def test_hourly_totals_are_added_up_by_day_even_as_running_totals(tmp_path):
    hours = (np.datetime64("2026-09-07T00:00") + np.timedelta64(6, "h") * DAY).astype(str)
    daily = orders(
        tmp_path, by_day(*(each.reshape(-1, 4, 2).sum(axis=1) for each in (ORDERS, VISITORS)))
    ).metrics
    assert orders(tmp_path, DAILY | {"date": hours}).metrics == daily
    with pytest.raises(InputError, match="--cumulative"):
        orders(tmp_path, RUNNING | {"date": hours})
    assert orders(tmp_path, RUNNING | {"date": hours}, cumulative=True).metrics == daily


def test_a_word_deep_among_times_is_no_date_wherever_its_bytes_are_cut(tmp_path):
    rng, rows = np.random.default_rng(3), 3000
    since = np.timedelta64(100, "s") * np.arange(rows)
    times = (np.datetime64("2026-09-07T00:00:00") + since).astype(str).astype(object)
    times[-2] = "non relevée"
    columns = {"time": times, "arm": arms(rng.random(rows) < 0.5), "won": rng.integers(0, 2, rows)}
    result = read(tmp_path, columns, "won")
    assert len({each.day for each in result.experiment.metrics[0].totals}) == 4
    assert "Rows with no date (1) count in the last day." in result.remarks


def ramping(shares):
    rng, step = np.random.default_rng(8), np.repeat(np.arange(3), 1500)
    return {
        "stufe": step,
        "arm": arms(rng.random(4500) < np.array(shares)[step]),
        "won": rng.integers(0, 2, 4500),
    }


def test_a_split_that_changes_along_an_unfamiliar_column_needs_the_users_word(tmp_path):
    assert read(tmp_path, ramping([0.5, 0.5, 0.5]), "won").experiment.unused == ["stufe"]
    with pytest.raises(InputError, match='--date "stufe"'):
        read(tmp_path, ramping([0.1, 0.5, 0.9]), "won")
    assert (
        len(read(tmp_path, ramping([0.1, 0.5, 0.9]), "won", date="stufe").experiment.metrics[0].totals) == 6
    )


@pytest.mark.parametrize(("shares", "holds"), [([0.3, 0.3, 0.3], True), ([0.3, 0.3, 0.5], False)])
def test_a_split_that_differs_by_segment_is_doubted(tmp_path, shares, holds):
    (assumption,) = read(tmp_path, ramping(shares), "won", by=("stufe",)).experiment.assumptions
    assert (assumption.claim, assumption.holds) == ("the same split in each stufe", holds)


def test_an_amount_of_each_user_is_not_divided_by_something_else_recorded(tmp_path):
    rng = np.random.default_rng(9)
    columns = {"arm": arms(np.arange(500) % 2), "views": rng.poisson(2, 500), "minutes": rng.gamma(2, 3, 500)}
    assert read(tmp_path, columns, "minutes").experiment.unused == ["views"]


def test_a_note_on_half_the_rows_does_not_make_the_others_subtotals(tmp_path):
    even = DAILY | {"visitors": np.full(2 * DAYS, 1000)}
    for is_noted in (DAY % 2, np.arange(2 * DAYS) % 2):
        assert (
            orders(tmp_path, even | {"note": np.where(is_noted, "sale", "")}).metrics
            == orders(tmp_path, even).metrics
        )


@pytest.mark.parametrize("days", [np.array(calendar.month_name[1:])[DAY], -DAY], ids=["months", "days ago"])
def test_running_totals_are_undone_whatever_order_their_periods_sort_in(tmp_path, days):
    assert by_arm(orders(tmp_path, renamed(RUNNING, "as of", days), cumulative=True).metrics[0]) == EXPECTED


@pytest.mark.parametrize(
    "columns",
    [
        renamed(RUNNING, "as of", np.array(calendar.month_name[1:])[DAY]),
        RUNNING | {"visitors": [9000] * 2 * DAYS},
    ],
    ids=["months", "one cohort"],
)
def test_running_totals_are_noticed_without_dates_or_new_users(tmp_path, columns):
    with pytest.raises(InputError, match="only ever grows"):
        orders(tmp_path, columns)


def test_daily_figures_are_not_taken_for_running_totals_on_the_users_word_alone(tmp_path):
    with pytest.raises(InputError, match="rises and falls"):
        orders(tmp_path, DAILY, cumulative=True)


@pytest.mark.parametrize(("stores", "units"), [(4, 200), (10, 10)])
def test_many_summaries_that_nothing_pairs_are_units_themselves(tmp_path, stores, units):
    means = np.random.default_rng(10).normal(20, 3, stores).round(2)
    columns = {"arm": arms(np.arange(stores) % 2), "mean": means, "sd": [4.5] * stores, "n": [50] * stores}
    totals = read(tmp_path, columns, "mean").experiment.metrics[0].totals
    assert sum(each.units for each in totals) == units


def test_the_date_of_entry_is_preferred_and_a_stray_blank_goes_last(tmp_path):
    day = np.arange(300) % 3
    columns = {"date": dates(day + 9), "first seen": ["", *dates(day)[1:]], "arm": arms(np.arange(300) % 2)}
    experiment = read(tmp_path, columns | {"won": np.arange(300) % 5 == 1}, "won").experiment
    assert experiment.unused == ["date"]
    assert [each.units for each in experiment.metrics[0].totals if each.arm == "old"] == [49, 50, 51]


WAREHOUSE = {"arm": ["old", "new"], "users": [100, 100], "orders": [20, 30]}


@pytest.mark.parametrize(("squares", "outcome"), [([20, 30], "yes/no"), ([26, 44], "counts")])
def test_sums_of_squares_tell_counts_from_conversions(tmp_path, squares, outcome):
    (metric,) = read(tmp_path, WAREHOUSE | {"orders_squared": squares}, "orders").experiment.metrics
    assert (metric.outcome, metric.totals[0].scatter[0][0]) == (outcome, squares[1] - 9)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"orders_squared": [20, 8]}, {}, 'row 3 has "8" for orders_squared'),
        ({"before": [5, 6]}, {"covariates": ("before",)}, "sums of squares and products"),
        ({"before": [5, 6], "orders_squared": [20, 30]}, {"covariates": ("before",)}, "orders_times_before"),
        ({"orders_squared": [26, 44]}, {"cap": "2"}, "cap before adding up"),
    ],
)
def test_totals_that_lack_something_say_what(tmp_path, columns, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, WAREHOUSE | columns, "orders", **options)


def test_a_day_that_one_arm_skips_in_running_totals_joins_the_next(tmp_path):
    skipping = {name: np.delete(each, 2 * 5 + 1) for name, each in RUNNING.items()}
    joined = {name: np.delete(each, [2 * 5, 2 * 5 + 1]) for name, each in RUNNING.items()}
    metric = orders(tmp_path, skipping, cumulative=True).metrics[0]
    assert by_arm(metric) == EXPECTED
    assert metric.totals == orders(tmp_path, joined, cumulative=True).metrics[0].totals


@pytest.mark.parametrize(
    ("heading", "first", "step"),
    [("KW", 10, 1), ("signup_week", 1, 1), ("exposure_day", 0, 1), ("partition", 20260301, 1),
     ("created", 1_790_000_000, 86_400)],
)  # fmt: skip
def test_unsorted_rows_are_dated_under_other_headings(tmp_path, heading, first, step):
    order = np.random.default_rng(9).permutation(4500)
    columns = {name: each[order] for name, each in ramping([0.1, 0.5, 0.9]).items()}
    columns[heading] = first + step * columns.pop("stufe")
    assert len({each.day for each in read(tmp_path, columns, "won").experiment.metrics[0].totals}) == 3


def test_a_date_that_tells_who_converted_is_not_when_they_entered(tmp_path):
    rng = np.random.default_rng(10)
    is_new, luck, day = rng.random(4000) < 0.5, rng.random(4000), rng.integers(0, 14, 4000)

    def export(uplift):
        paid = luck < 0.1 + uplift * is_new
        return {"arm": arms(is_new), "paid": paid * 1, "seen": dates(np.minimum(day + 12 * paid, 15))}

    assert read(tmp_path, export(0.01), "paid").experiment.unused == ["seen"]
    assert read(tmp_path, export(0.01), "paid", date="seen").experiment.unused == []
    with pytest.raises(InputError, match=r'--date "seen".*--date none'):
        read(tmp_path, export(0.3), "paid")


def test_totals_of_numbered_stores_are_paired_but_not_as_time(tmp_path):
    experiment = orders(tmp_path, renamed(DAILY, "store", DAY + 1))
    assert (experiment.period, experiment.is_timed) == ("store", False)
