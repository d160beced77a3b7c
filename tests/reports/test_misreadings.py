"""Files that could be added up without complaint, to a wrong answer. All are made up."""

import numpy as np
import pytest
from openpyxl import Workbook
from scipy import stats

from support.exports import read, save, units_in
from xlbayes_reports import Request, make_report
from xlbayes_reports.reducing.dispersion import dispersion
from xlbayes_workbooks.errors import InputError

ARMS = np.tile(["a", "b"], 300)
SCALE = np.random.default_rng(1).integers(1, 6, 600)


@pytest.fixture
def report(tmp_path):
    def made(template, columns, *metrics, **options):
        report = make_report(
            template, Request(save(tmp_path / "rows.csv", columns), None, metrics, **options)
        )
        named = report.compute().named
        return named | report.lists(named)

    return made


def table(heading, *rows):
    return dict(zip(heading.split(","), zip(*rows, strict=True), strict=True))


def failed(result):
    return [each.claim for each in result.experiment.assumptions if not each.holds]


@pytest.mark.parametrize("code", [99, 98, 999, -1, -9])
@pytest.mark.parametrize("template", ["ab-test", "ranking"])
def test_a_code_beside_a_scale_is_named(report, template, code):
    columns = {"arm": ARMS, "answer": np.where(np.arange(600) % 20 == 7, code, SCALE)}
    with pytest.raises(InputError, match=f'row 9 has "{code}" for answer, which looks like a code'):
        report(template, columns)
    assert len(report(template, columns, outcome="averages")["groups"]) == 2


@pytest.mark.parametrize("values", [(0, 9, 99), (0, 1, 2, 40, 99), (-1, 0, 1, 2), (-2, -1, 0, 1, 2)])
def test_prices_and_signed_scales_hold_no_codes(tmp_path, values):
    amounts = np.random.default_rng(2).choice(values, 600)
    metric = read(tmp_path, {"arm": ARMS, "amount": amounts}).experiment.metrics[0]
    assert sum(each.sums[0] for each in metric.totals) == amounts.sum()


def test_minus_one_for_yes_gets_a_question(tmp_path):
    with pytest.raises(InputError, match='--value "bought=-1"'):
        read(tmp_path, {"arm": ARMS, "bought": -1 * (SCALE == 5)})


def test_zero_stars_may_mean_not_rated(report):
    stars = np.where((ARMS == "a") & (np.arange(600) < 200), 0, np.maximum(SCALE, 3))
    with pytest.raises(InputError, match="0 may mean not rated"):
        report("ranking", {"item": ARMS, "rating": stars})
    from_zero = np.random.default_rng(3).integers(0, 6, 600)
    assert report("ranking", {"item": ARMS, "rating": from_zero})["checks_pass"]


@pytest.mark.parametrize("seed", range(5))
def test_daily_averages_are_told_from_daily_totals(tmp_path, seed):
    rng = np.random.default_rng(seed)
    days = {"arm": ARMS[:20], "day": np.arange(20) // 2, "users": rng.integers(500, 2000, 20)}
    seconds = rng.normal(60, 3, 20).round(2)
    with pytest.raises(InputError, match="seconds does not grow with users"):
        read(tmp_path, days | {"seconds": seconds}, "seconds", size="users")
    totals = read(tmp_path, days | {"seconds": seconds * days["users"]}, "seconds", size="users")
    assert totals.experiment.metrics[0].outcome == "averages"


def test_percentages_are_told_from_counts(report):
    sizes = {"agent": [*"abcdef"], "surveys": [400, 135, 220, 150, 190, 310]}
    with pytest.raises(InputError, match="happy does not grow with surveys"):
        report("ranking", sizes | {"happy": [91, 95, 84, 88, 79, 93]}, "happy", size="surveys")
    assert report("ranking", sizes | {"faults": [1, 2, 1, 1, 2, 1]}, "faults", size="surveys")["checks_pass"]


def test_money_is_no_yes_or_no(tmp_path):
    totals = table("arm,visitors,sales", ("a", 10000, "$7,400"), ("b", 10000, "$7,900"))
    assert read(tmp_path, totals).experiment.metrics[0].outcome == "counts"


def segments(*parts):
    rows = [(arm, name, users, yes + 9 * (arm == "b")) for arm in "ab" for name, users, yes in parts]
    return table("arm,segment,users,conversions", *rows)


@pytest.mark.parametrize(
    ("parts", "kept"),
    [
        ([("All visitors", 9000, 500), ("Mobile", 7000, 300), ("New", 6000, 240)], ["All visitors"]),
        (
            [("Desktop", 2000, 200), ("Mobile", 7000, 300), ("New", 6000, 240), ("Old", 3000, 260)],
            ["Desktop", "Mobile"],
        ),
    ],
)
def test_people_who_are_counted_twice_are_refused(tmp_path, parts, kept):
    advice = " ".join(f'--where "segment={each}"' for each in kept)
    with pytest.raises(InputError, match=advice):
        read(tmp_path, segments(*parts))
    result = read(tmp_path, segments(*parts), where=tuple(f"segment={each}" for each in kept))
    assert sum(each.units for each in result.experiment.metrics[0].totals) == 18000


def test_a_segment_may_be_half_of_the_whole(tmp_path):
    sizes = ("web", 2000), ("ios", 1000), ("android", 1000)
    rows = [(arm, name, n, n // per) for arm, per in (("a", 10), ("b", 8)) for name, n in sizes]
    result = read(tmp_path, table("arm,segment,users,conversions", *rows))
    assert sum(each.units for each in result.experiment.metrics[0].totals) == 8000


def test_a_subtotal_is_known_by_its_figures(report):
    rows = [("A", 2023, 150, 500), ("A", 2024, 140, 520), ("A", "Career", 290, 1020), ("C", 2024, 90, 400)]
    rows += [("B", 2023, 120, 480), ("B", 2024, 130, 450), ("B", "Career", 250, 930)]
    with pytest.raises(InputError, match="the rows of Career seem to count the same"):
        report("ranking", table("player,season,hits,tries", *rows), "hits", size="tries", outcome="yes/no")


@pytest.mark.parametrize("heading", ["goal", "experiment"])
def test_several_goals_or_experiments_are_not_added_up(tmp_path, heading):
    columns = segments(("cart", 9000, 1500), ("purchase", 9000, 500))
    columns[heading] = columns.pop("segment")
    with pytest.raises(InputError, match="would mix the rows of cart, purchase"):
        read(tmp_path, columns)


def test_a_retention_curve_is_no_run_of_days(tmp_path):
    rows = [(arm, day, 5000, left) for arm in "ab" for day, left in ((1, 2000), (7, 900), (30, 400))]
    curve = table("arm,day,users,retained", *rows)
    with pytest.raises(InputError, match="as if one lot of users were followed"):
        read(tmp_path, curve)
    assert (
        sum(each.units for each in read(tmp_path, curve, where=("day=7",)).experiment.metrics[0].totals)
        == 1e4
    )


@pytest.mark.parametrize(("price", "is_doubted"), [(20, True), (35, False)])
def test_more_orders_of_less_each_are_no_loss(tmp_path, price, is_doubted):
    rng = np.random.default_rng(4)
    user = np.repeat(np.arange(600), rng.poisson(np.where(ARMS == "b", 3, 1)) + 1)
    amounts = rng.normal(np.where(ARMS[user] == "b", price, 30), 3).round(2)
    orders = {"user_id": user, "arm": ARMS[user], "revenue": amounts}
    assert failed(read(tmp_path, orders)) == ["as many rows for each user in every arm"] * is_doubted
    assert (
        failed(read(tmp_path, orders, "revenue/1")) == failed(read(tmp_path, orders, "revenue/user_id")) == []
    )


@pytest.mark.parametrize(("late", "is_doubted"), [(0.094, True), (0.11, False)])
def test_an_effect_that_has_turned_does_not_ship(tmp_path, late, is_doubted):
    day = np.arange(56) // 2
    rates = np.where(ARMS[:56] == "a", 0.1, np.where(day < 14, 0.12, late))
    days = {"arm": ARMS[:56], "day": day, "users": np.full(56, 20000)}
    days["conversions"] = np.random.default_rng(6).binomial(20000, rates)
    assert failed(read(tmp_path, days)) == ["an effect that keeps its sign"] * is_doubted


@pytest.mark.parametrize(
    ("heading", "names", "control"),
    [
        ("is_control", ("0", "1"), "1"),
        ("Holdout", ("no", "yes"), "yes"),
        ("treated", ("0", "1"), "0"),
        ("arm", ("Mail", "None"), "None"),
        ("arm", ("A", "No sign-up wall"), "A"),
    ],
)
def test_the_control_is_read_from_its_name_or_heading(tmp_path, heading, names, control):
    path = save(tmp_path / "rows.csv", {heading: np.tile(names, 300), "bought": 1 * (SCALE == 5)})
    assert make_report("ab-test", Request(path, heading)).compute().named["control_name"] == control


@pytest.mark.parametrize(
    ("name", "is_doubted"),
    [
        ("died", True),
        ("days_to_close", True),
        ("cost", True),
        ("costumes", False),
        ("cost_savings", False),
        ("no_show", True),
        ("time_total", False),
    ],
)
def test_more_is_not_always_better(tmp_path, name, is_doubted):
    assert (
        failed(read(tmp_path, {"arm": ARMS, name: 1 * (SCALE == 5)}, name)) == ["more is better"] * is_doubted
    )


def test_three_rows_can_show_a_glaring_spread():
    one_group, sizes = np.zeros(3, int), np.full(3, 1000.0)
    assert dispersion(one_group, np.array([540.0, 570, 550]), sizes, are_trials=True) is None
    times = dispersion(one_group, np.array([400.0, 700, 550]), sizes, are_trials=True)
    # As wide as the t interval of the three shares.
    half_width = stats.t.ppf(0.975, 2) * np.std([0.4, 0.7, 0.55], ddof=1) / 3**0.5
    assert 1.96 * (times * 0.55 * 0.45 / 3000) ** 0.5 == pytest.approx(half_width, rel=0.1)


@pytest.mark.parametrize("hours_a_unit", [1, 8, 100, 30_000])
def test_equal_rates_are_even_in_any_unit(report, hours_a_unit):
    rows = ("ours", 6, 1e5 / hours_a_unit), ("theirs", 600, 1e7 / hours_a_unit)
    result = report("birth-rates", table("site,incidents,hours", *rows))
    assert result["mean_1"] == pytest.approx(result["mean_2"], rel=0.03)


def test_two_rates_from_a_table_of_frequencies(report):
    counts = {"a": (10, 20, 35, 25, 10), "b": (30, 28, 27, 11, 4)}
    rows = [(name, children, n) for name, each in counts.items() for children, n in enumerate(each)]
    with pytest.raises(InputError, match="women may be how often"):
        report("birth-rates", table("group,children,women", *rows), "children")
    members = [(name, children) for name, children, n in rows for _ in range(n)]
    tallied = report("birth-rates", table("group,children,women", *rows), count="women")["groups"]
    listed = report("birth-rates", table("group,children", *members))["groups"]
    assert tallied == [pytest.approx(each) for each in listed]


@pytest.mark.parametrize("whole", [100, 1])
def test_shares_of_stars_are_out_of_the_reviews(report, whole):
    items = {"A": ((5, 5, 10, 20, 60), 2000), "B": ((0, 0, 0, 10, 90), 10), "C": ((10, 10, 20, 30, 30), 500)}
    shares = [(name, *(each * whole / 100 for each in parts), n) for name, (parts, n) in items.items()]
    counts = [(name, *(each * n // 100 for each in parts), n) for name, (parts, n) in items.items()]
    found, expected = (report("ranking", table("item,1,2,3,4,5,reviews", *rows)) for rows in (shares, counts))
    assert found["groups"] == [pytest.approx(each) for each in expected["groups"]]


def figures_of(path):
    report = make_report("ab-test", Request(path, "arm", ("conversions",), size="users"))
    return report.lists(report.compute().named)["groups"]


def test_merged_labels_and_a_marked_total_give_what_a_clean_file_gives(tmp_path):
    clean = segments(("web", 900, 50), ("ios", 700, 30), ("android", 400, 40))
    expected = figures_of(path := save(tmp_path / "clean.csv", clean))
    heading, *rows = path.read_text().splitlines()
    path.write_text("\n".join([heading, ",,4000,267,Grand total", *rows]))
    assert figures_of(path) == expected

    sheet = (workbook := Workbook()).active
    for row in ([], [None, *clean], *([None, *each] for each in zip(*clean.values(), strict=True))):
        sheet.append(row)
    for cells in ("B3:B5", "B6:B8"):
        sheet.merge_cells(cells)
    workbook.save(tmp_path / "merged.xlsx")
    assert figures_of(tmp_path / "merged.xlsx") == expected
    sheet.merge_cells("D3:D4")
    workbook.save(tmp_path / "merged.xlsx")
    with pytest.raises(InputError, match="row 4 has nothing for users"):
        figures_of(tmp_path / "merged.xlsx")


@pytest.mark.parametrize(("heading", "counted"), [("failures", 10), ("result", 30), ("passed", 30)])
def test_a_heading_says_which_word_is_counted(report, heading, counted):
    assert (
        report("coin", {"lot": range(40), heading: ["Pass", "Fail", "Pass", "Pass"] * 10}, heading)["heads"]
        == counted
    )


def test_a_small_segment_named_all_is_no_total(tmp_path):
    assert (
        units_in(read(tmp_path, segments(("All", 500, 50), ("Women", 4000, 440), ("Men", 3000, 310))))
        == 15000
    )


def test_a_chance_gap_in_rows_a_user_is_no_doubt(tmp_path):
    """One more row in b, whose rows are a hair smaller, is enough to turn the users' totals."""
    user = np.r_[np.repeat(np.arange(600), 1 + np.arange(600) // 2 % 3), 1]
    amounts = 30 + np.arange(len(user)) // 4 % 2 / 1000 - 0.01 * (ARMS[user] == "b")
    assert failed(read(tmp_path, {"user_id": user, "arm": ARMS[user], "revenue": amounts})) == []


def test_three_worsening_dates_are_no_retention_curve(tmp_path):
    rows = [(arm, f"2026-03-0{day}", 5000, 900 // day) for arm in "ab" for day in (1, 2, 3)]
    assert units_in(read(tmp_path, table("arm,date,users,orders", *rows))) == 30000


def test_an_outcome_in_a_tall_merged_cell_counts_once(tmp_path):
    sheet = (workbook := Workbook()).active
    for row in [("part", "result"), *enumerate(["Pass", "Fail", None, "Pass", "Pass"])]:
        sheet.append(row)
    sheet.merge_cells("B3:B4")
    workbook.save(path := tmp_path / "parts.xlsx")
    assert make_report("coin", Request(path, metrics=("result",))).compute().named["tosses_used"] == 4


def test_pre_and_post_are_segments_where_each_user_has_one_row(tmp_path):
    rows = {"user_id": np.arange(600), "arm": ARMS, "pays": np.repeat(["pre", "post"], 300), "score": SCALE}
    assert units_in(read(tmp_path, rows)) == 600
    with pytest.raises(InputError, match="would mix"):
        read(tmp_path, rows | {"user_id": np.arange(600) % 300})


def test_notes_do_not_hide_a_table_of_frequencies(tmp_path):
    rows = [(arm, clicks, 90 // (1 + clicks) + (arm == "b"), "") for arm in "ab" for clicks in range(8)]
    rows[:2] = [(*row[:3], note) for row, note in zip(rows, ("checked", "late"), strict=False)]
    with pytest.raises(InputError, match="count may be how often"):
        read(tmp_path, table("arm,clicks,count,notes", *rows), "clicks")
