"""Failure logs as engineers keep them. Expected figures come from scipy.stats and arithmetic."""

import numpy as np
import pytest
from scipy import stats

from xlbayes_reports import Request, make_report
from xlbayes_reports.fillers.reliability.columns import choose_columns
from xlbayes_reports.fillers.reliability.log import Log
from xlbayes_reports.narrowing import table_for
from xlbayes_workbooks.errors import InputError


@pytest.fixture
def request_for(tmp_path):
    def request(heading, rows, value=None, **options):
        path = tmp_path / "log.csv"
        path.write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]), encoding="utf-8")
        return Request(path, metrics=(value,) if value else (), **options)

    return request


@pytest.fixture
def read(request_for):
    """Failures, exposure, and how the rows were taken."""

    def totals(*arguments, **options):
        request = request_for(*arguments, **options)
        table = table_for(request)
        log = Log(table, choose_columns(table, request), request)
        kind = "repaired" if log.repaired else "lives" if log.are_lives else "counts"
        return log.failures.sum(), log.exposures.sum(), kind

    return totals


@pytest.fixture
def report(request_for):
    def results(*arguments, inputs=None, **options):
        made = make_report("reliability", request_for(*arguments, **options))
        computed = made.compute(inputs)
        assert computed.failures == []
        return {**computed.named, **made.lists(computed.named), "source": made.source}

    return results


AGES = [70, 20, 150, 90, 200, 200, 200]


def marked(failed, running):
    return [(age, failed if age < 200 else running) for age in AGES]


@pytest.mark.parametrize(
    ("heading", "failed", "running"),
    [
        *(("hours,status", *marks) for marks in ("FS", "fc", "FP", "TF", (1, 0), (2, 1), (1, 2))),
        ("Time to failure (h),State F or S", "F", "S"),
        ("cycles,result", "Failure", "Suspension"),
        ("Lebensdauer,Kennung", "F", "S"),
        ("km,censored", 0, 1),
        ("km,is_censored", "F", "T"),
        ("age,Censored", "no", "yes"),
        ("life,survived", "FALSE", "TRUE"),
        ("time,cens", 1, 0),
        ("hours,ok", 0, 1),
        ("Stunden,zensiert", "nein", "ja"),
        ("hours,not_failed", 0, 1),
        ("hours,not censored", 1, 0),
        ("time,censor", 0, 1),
        ("hours,failed", "Y", "N"),
        ("miles,failure mode", "seal", "Censored"),
    ],
)
def test_a_status_is_read_as_engineers_write_it(read, heading, failed, running):
    assert read(heading, marked(failed, running)) == (4, 930, "lives")


def test_f_alone_is_a_failure(read):
    assert read("hours,status", [(age, "F") for age in AGES]) == (7, 930, "lives")


@pytest.mark.parametrize(
    ("heading", "rows", "failed"),
    [
        ("hours,status", [(70, 2), (20, 1), (150, 2), (90, 1)], "2"),
        ("hours,censor", [(70, 1), (20, 0), (150, 1), (90, 0)], "1"),
        ("hours,status", [(70, "burst"), (20, "fine"), (150, "leak"), (90, "fine")], "burst,leak"),
        ("hours,status", [(70, "F"), (20, "S"), (150, "F"), (90, "X")], "f"),
        ("hours,failed", [(70, 1), (20, ""), (150, 1), (90, "")], "1"),
    ],
)
def test_a_status_that_is_ambiguous_needs_its_option(read, heading, rows, failed):
    with pytest.raises(InputError, match="--failed"):
        read(heading, rows)
    assert read(heading, rows, failed=failed) == (2, 330, "lives")


def test_ones_that_look_like_survivors_are_not_taken_for_failures(read):
    with pytest.raises(InputError, match="--failed"):
        read("hours,status", marked(0, 1))


def test_a_slip_in_the_option_is_no_faultless_test(read):
    with pytest.raises(InputError, match='No row has "X"'):
        read("hours,status", marked("F", "S"), failed="X")


@pytest.mark.parametrize("heading", ["quantity", "Number in State", "n_units", "count"])
def test_a_quantity_multiplies_a_row(read, heading):
    rows = [(50, "F", 1), (80, "F", 2), (100, "S", 500)]
    assert read(f"hours,status,{heading}", rows) == (3, 50_210, "lives")


def test_a_quantity_is_never_dropped_for_its_spelling(read):
    assert read("hours;status;qty", [("50,5;F;1",), ("100;S;1.200",)]) == (1, 120_050.5, "lives")
    with pytest.raises(InputError, match="whole number of units"):
        read("hours,status,qty", [(50, "F", 1), (100, "S", 2.5)])


def test_a_quantity_under_an_unknown_name_is_asked_about(read):
    rows = [(50, "F", 1), (80, "F", 1), (100, "S", 500)]
    with pytest.raises(InputError, match="--count"):
        read("hours,status,Stück", rows)
    assert read("hours,status,Stück", rows, count="stück") == (2, 50_130, "lives")
    assert read("hours,status,Stück", rows, count="1") == (2, 230, "lives")


def test_counts_of_failures_beside_survivors_or_a_sample(read):
    assert read("hours,failures,suspensions", [(50, 2, ""), (80, 1, 3)]) == (3, 420, "lives")
    assert read("lot,hours,sample size,failures", [("A", 1000, 77, 1), ("B", 500, 80, 0)]) == (
        1,
        117_000,
        "counts",
    )


HISTORIES = [
    ("A", 100, 1),
    ("A", 250, 1),
    ("A", 400, 0),
    ("B", 30, 1),
    ("B", 90, 1),
    ("B", 310, 1),
    ("B", 500, 0),
]
FAILURES_ONLY = [(unit, age) for unit, age, _ in HISTORIES]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("unit", ["engine", "id"])
def test_a_units_ages_are_not_added_up(read, unit, order):
    rows = [*HISTORIES, ("C", 60, 1), ("C", 70, 0)][::order]
    assert read(f"{unit},hours,status", rows) == (6, 970, "repaired")


def test_a_history_may_have_quantities_of_one(read):
    rows = [(*row, 1) for row in (*HISTORIES, ("C", 60, 1), ("C", 70, 0))]
    assert read("engine,hours,status,qty", rows) == (6, 970, "repaired")
    with pytest.raises(InputError, match="each stand for one unit"):
        read("engine,hours,status,qty", [*rows, ("D", 90, 0, 5)], cumulative=True)


def test_rising_times_with_no_other_sign_are_asked_about(read):
    with pytest.raises(InputError, match=r"--cumulative .* --no-cumulative"):
        read("truck,km", FAILURES_ONLY)
    assert read("truck,km", FAILURES_ONLY, cumulative=False) == (7, 1680, "lives")
    for heading, options in (
        ("truck,km", {"unit": "truck"}),
        ("truck,km", {"cumulative": True}),
        ("truck,odometer km", {}),
    ):
        assert read(heading, FAILURES_ONLY, **options) == (7, 900, "repaired")


def test_sorted_lives_of_two_brands_and_gaps_of_one_unit_are_lives(read):
    assert read("brand,km", FAILURES_ONLY) == (7, 1680, "lives")
    assert read("truck,km", [("A", 50), ("A", 20), ("A", 70), ("B", 5), ("B", 9)]) == (5, 154, "lives")


def test_one_systems_cumulative_times(read):
    assert read("cumulative hours", [(5,), (40,), (90,)]) == (3, 90, "repaired")


def test_running_totals_of_counts_are_taken_apart(read):
    rows = [(unit, 700 * month, month * month // 4) for unit in "AB" for month in range(1, 7)]
    assert read("pump,hours,failures", rows) == (18, 8400, "counts")


def test_periods_with_a_yes_or_a_no_are_no_lifetimes(read):
    rows = [(unit, 700 + 7 * month % 30, int(month == 4)) for unit in "AB" for month in range(9)]
    assert read("pump,hours,failed", rows)[2] == "counts"


def test_failures_that_are_never_two_are_statuses(read):
    rows = [(100 + 7 * at % 50, at % 3 > 0) for at in range(90)]
    for some, kind in ((rows, "lives"), (rows[:9], "counts")):
        assert read("hours,failures", [(age, int(failed)) for age, failed in some])[2] == kind


def test_a_fleet_that_grows_a_little_is_no_running_total(read):
    rows = [(f"2026-{month:02}-01", 1000 + 20 * month, 2 + month % 3) for month in range(1, 13)]
    assert read("date,hours,failures", rows) == (36, 13_560, "counts")


def test_lots_that_fail_faster_at_greater_ages_get_no_finding(report):
    rows = [(100 * at, 500, at**2) for at in range(1, 9)]
    assert "The rate is rising" in report("hours,population,failed", rows)["status"]


def test_another_column_is_not_taken_for_the_failures(read):
    rows = [(5.5, 26), (9.1, 26), (2.2, 30), (0.4, 34)]
    with pytest.raises(InputError, match="--value 1"):
        read("time,gap", rows)
    assert read("time,gap", rows, value="1") == (4, pytest.approx(17.2), "lives")


def test_parts_that_wear_out_get_a_weibull(report):
    ages = (1000 * np.random.default_rng(1).weibull(4, 200)).round(1)
    shape, _, scale = stats.weibull_min.fit(ages, floc=0)
    fit = stats.weibull_min(shape, scale=scale)
    result = report("Life (hours),operator", [(age, "") for age in ages], inputs={"mission": 500})
    assert [result[name] for name in ("shape", "b10_life", "mtbf", "survival")] == pytest.approx(
        [shape, fit.ppf(0.1), fit.mean(), fit.sf(500)], rel=0.01
    )
    assert result["groups"][0]["survival"] is None
    assert "a mission of 500 hours" in result["finding_3"]


def test_many_ages_share_rows_and_keep_their_figures(report):
    ages = 1000 * np.random.default_rng(2).weibull(0.7, 20_000)
    seen, failed = np.minimum(ages, 3000), ages < 3000
    shape, _, _ = stats.weibull_min.fit(
        stats.CensoredData.right_censored(seen, ~failed), 0.7, floc=0, scale=1000
    )
    result = report("hours,failed", zip(seen, failed, strict=True))
    assert len(result["life_ages"]) <= 1000
    assert (result["failures"], result["exposure"]) == (failed.sum(), pytest.approx(seen.sum(), rel=1e-12))
    assert result["shape"] == pytest.approx(shape, rel=1e-3)


def test_ages_in_whole_months_do_not_pass_for_wear(report):
    ages = stats.expon(scale=20).ppf((np.arange(2000) + 0.5) / 2000)
    result = report("months,failed", zip(np.minimum(np.ceil(ages), 24), ages < 24, strict=True))
    assert (result["life_in_use"], result["mtbf"]) == ("constant rate", pytest.approx(20, rel=0.005))


@pytest.mark.parametrize(("shape", "inspected"), [(0.7, [168, 500, 1000, 2000]), (4, range(250, 1501, 250))])
@pytest.mark.parametrize("heading", ["hours,status,qty", "hours,failed,suspended"])
def test_failures_found_at_inspections_give_the_curve_between_them(report, shape, inspected, heading):
    life = stats.weibull_min(shape, scale=1000)
    *found, left = np.diff(np.round(2000 * life.cdf([0, *inspected, np.inf]))).astype(int)
    rows = [
        *((age, "F", count) for age, count in zip(inspected, found, strict=True)),
        (inspected[-1], "S", left),
    ]
    if "status" not in heading:
        rows = [(age, count * (fate == "F"), count * (fate == "S")) for age, fate, count in rows]
    result = report(heading, rows)
    assert (result["shape"], result["b10_life"]) == pytest.approx((shape, life.ppf(0.1)), rel=0.03)
    assert result["exposure"] == pytest.approx(
        2000 * life.expect(lambda age: min(age, inspected[-1])), rel=0.005
    )


def test_units_that_were_watched_from_some_age_on_are_refused(read):
    with pytest.raises(InputError, match="entry looks like the age from which"):
        read("entry,time,status", [(10, 25, "F"), (0, 40, "F"), (30, 35, "S")])


def test_an_exposure_in_thousands_is_worded_so(report):
    result = report("plant,trips,reactor hours (thousands)", [("A", 3, 6.25), ("B", 6, 8.5)])
    assert (
        "in 14.8 thousand reactor hours, the rate is 0.64 per thousand reactor hours" in result["finding_2"]
    )


def test_where_keeps_some_rows(report):
    result = report("site,hours,failures", [("A", 10, 1), ("B", 20, 2), ("C", 40, 4)], where=("site!=b",))
    assert (result["failures"], result["source"].endswith("Only rows where site!=b.")) == (5, True)


def test_serial_numbers_are_no_groups(report):
    result = report("serial,hours,status", [(f"SN{at}", *row) for at, row in enumerate(marked("F", "S"))])
    assert ([each["name"] for each in result["groups"]], result["group_column"]) == (["All rows"], "none")
    assert result["source"].endswith("Not used: serial.")


def test_a_unit_that_repeats_only_far_down_is_still_followed(read):
    rows = [(unit, age, status) for age, status in ((10, "F"), (30, "S")) for unit in range(1200)]
    assert read("id,hours,status", rows) == (1200, 36_000, "repaired")


def test_each_supplier_gets_its_own_curve(report):
    rng = np.random.default_rng(3)
    lives = {"Acme": 600 * rng.weibull(4, 80), "Best": 1200 * rng.weibull(4, 80)}
    rows = [(name, age.round(1), "x") for name, ages in lives.items() for age in ages]
    result = report("supplier,hours,note", rows, inputs={"mission": 500})
    for group in result["groups"]:
        ages = lives[group["name"]]
        assert group["survival"] == pytest.approx((ages > 500).mean(), abs=0.06)
        assert group["mtbf"] == pytest.approx(ages.mean(), rel=0.02)
    assert result["source"].endswith("Not used: note.")


def months(rates, seed=4):
    rng = np.random.default_rng(seed)
    return [
        (f"P{pump}", f"2026-{month:02}-01", 700, rng.poisson(rate))
        for pump in range(5)
        for month, rate in enumerate(rates, 1)
    ]


def test_steady_counts_pass_their_tests(report):
    result = report("pump,date,hours,failures", months([3] * 12))
    assert (result["dispersion"], result["checks_warnings"]) == (1, 0)
    assert "a constant rate over the periods; failures that come one at a time" in result["status"]


@pytest.mark.parametrize(("order", "way"), [(1, "rising"), (-1, "falling")])
def test_a_trend_withholds_the_findings(report, order, way):
    result = report("pump,date,hours,failures", months(np.linspace(1, 8, 12)[::order]))
    assert (result["checks_pass"], result["finding_1"]) == (False, "No finding: a check fails.")
    assert f"The rate is {way}" in result["status"]


def test_a_slight_trend_only_warns(report):
    result = report("pump,date,hours,failures", months(np.linspace(100, 135, 12)))
    assert result["status"].startswith("WARNING: The rate is rising")


def test_counts_that_cluster_get_the_width_of_their_own_spread(report):
    counts = np.random.default_rng(5).negative_binomial(2, 0.2, 200)
    result = report("hours,failures", [(100, count) for count in counts])
    assert result["rate_high"] - result["rate_low"] == pytest.approx(3.92 * stats.sem(counts) / 100, rel=0.02)
    spread = np.sqrt(2 * 200) * counts.std()  # the next period is as long as the record
    assert result["next_failures_high"] - result["next_failures_low"] == pytest.approx(
        3.92 * spread, rel=0.02
    )


def test_a_status_that_ends_in_the_letter_s_is_no_name_for_failures(report):
    assert "between failures" in report("hours,State F or S", marked("F", "S"))["finding_1"]


@pytest.mark.parametrize("shape", [1.2, 4])
@pytest.mark.parametrize(("ages", "ahead"), [("inspected", 0), ("rounded", 0.5), ("completed", 1)])
def test_whole_years_are_read_as_the_user_says(report, shape, ages, ahead):
    life = stats.weibull_min(shape, scale=8)
    years = np.arange(0 if ahead else 1, 13)
    *found, left = np.diff(np.round(4000 * life.cdf([0, *(years + ahead), np.inf]))).astype(int)
    rows = [
        *((age, "F", count) for age, count in zip(years, found, strict=True) if count),
        (12 + ahead, "S", left),
    ]
    with pytest.raises(InputError, match="--ages rounded" if rows[0][0] else 'has "0" for years'):
        report("years,status,qty", rows)
    result = report("years,status,qty", rows, ages=ages)
    assert (result["shape"], result["b10_life"]) == pytest.approx((shape, life.ppf(0.1)), rel=0.02)


def test_one_inspection_gives_each_lot_the_rate_of_its_own_share(report):
    rows = [("A", 1000, "F", 900), ("A", 1000, "S", 100), ("B", 1000, "F", 100), ("B", 1000, "S", 900)]
    result = report("lot,hours,status,qty", rows)
    assert result["life_in_use"] == "constant rate"
    assert [each["mean"] for each in result["groups"]] == pytest.approx(-np.log([0.1, 0.9]) / 1000, rel=0.02)


def test_inspected_lots_each_get_a_curve_though_none_survive(report):
    looks, rows = np.arange(0, 3001, 500), []
    for lot, shape in (("A", 2), ("B", 4)):
        found = np.diff(np.round(1000 * stats.weibull_min.cdf(looks, shape, scale=1000))).astype(int)
        rows += [(lot, age, "F", count) for age, count in zip(looks[1:], found, strict=True) if count]
    means = [each["mtbf"] for each in report("lot,hours,status,qty", rows)["groups"]]
    assert means == pytest.approx(stats.weibull_min.mean([2, 4], scale=1000), rel=0.01)


def likeliest(intervals, survivors=()):
    """The Weibull's shape and B10 life, from (start, end, units) and (age, units)."""
    data = stats.CensoredData(
        interval=[(start, end) for start, end, units in intervals for _ in range(units)],
        right=[age for age, units in survivors for _ in range(units)],
    )
    shape, _, scale = stats.weibull_min.fit(data, 2, floc=0, scale=1000)
    return pytest.approx((shape, stats.weibull_min.ppf(0.1, shape, scale=scale)), rel=0.015)


FOUND, LEFT = [(0, 400, 50), (0, 900, 90), (400, 900, 180), (700, 1300, 160)], [(900, 40), (1300, 70)]


@pytest.mark.parametrize(
    ("heading", "first", "found", "left"),
    [
        ("lower,upper,count", "0,{1},{2}", "{0},{1},{2}", "{0},,{1}"),
        ("left,right,qty", "NA,{1},{2}", "{0},{1},{2}", "{0},Inf,{1}"),
        ("L,R,n", "0,{1},{2}", "{0},{1},{2}", "{0},-1,{1}"),
        ("Start,End,Frequency", "*,{1},{2}", "{0},{1},{2}", "{0},*,{1}"),
        ("lower hours,upper hours,failures", "0,{1},{2}", "{0},{1},{2}", "{0},,{1}"),
        ("lower,upper,event,count", "{1},{1},Left,{2}", "{0},{1},Interval,{2}", "{0},9999,Right,{1}"),
        ("Quantity,Last Inspected,State,End Time", "{2},0,F,{1}", "{2},{0},F,{1}", "{1},0,S,{0}"),
        ("last seen running,found failed,qty", "0,{1},{2}", "{0},{1},{2}", "{0},,{1}"),
        ("last seen running,hours,status,qty", "0,{1},F,{2}", "{0},{1},F,{2}", "400,{0},S,{1}"),
        ("lower,upper,failed,suspended", "0,{1},{2},0", "{0},{1},{2},0", "{0},,0,{1}"),
    ],
)
def test_two_columns_give_the_ages_between_which_a_unit_failed(report, heading, first, found, left):
    rows = [(found if each[0] else first).format(*each) for each in FOUND]
    result = report(heading, [(row,) for row in (*rows, *(left.format(*each) for each in LEFT))])
    assert (result["shape"], result["b10_life"]) == likeliest(FOUND, LEFT)


def test_many_intervals_share_rows_and_keep_their_curve(report):
    rng = np.random.default_rng(6)
    ages, gaps = 1000 * rng.weibull(2, 6000), rng.uniform(200, 900, 6000)
    starts = np.floor(ages / gaps) * gaps
    result = report("lower,upper", zip(starts, starts + gaps, strict=True))
    assert len(result["life_ages"]) <= 1000
    assert (result["shape"], result["b10_life"]) == likeliest(
        zip(starts, starts + gaps, [1] * 6000, strict=True)
    )


@pytest.mark.parametrize(
    ("heading", "rows", "reason"),
    [
        ("lower,upper", [(10, 20), (30, 25)], "which is before its lower"),
        ("lower,upper,status", [(10, 20, "F"), (30, "", "F")], "though it failed"),
        ("last seen,hours,status", [(10, 20, "F"), ("", 30, "F")], "put 0 if it was never seen"),
        ("left,right,hours", [(3, 4, 200), (2, 5, 300)], "holds the exposure"),
        ("months,status", [(10, "Left"), (30, "Working")], "name the failures with --failed"),
        ("hours,tested,failed", [(168, 77, 1), (500, 77, 0), (1000, 77, 2)], "inspected again"),
        ("hours,event", [(10, "Left"), (30, "Interval")], "columns headed lower and upper"),
        ("start,end,status,qty", [(10, 20, 1, 2), (5, 25, 0, 1)], "holds the exposure"),
        ("car,km,event", [("A", 70, "Start"), ("A", 90, "Fail"), ("A", 99, "End")], "only from that age on"),
        ("installed,removed,status", [("2024-01-05", "2025-03-01", "F")], "not turned into ages"),
        ("days,fail", [(30 * at * at, 3 + at % 4) for at in range(1, 9)], "days only rises"),
        ("temperature,n_failures,fail", [(66, 0, "no"), (70, 2, "yes"), (53, 1, "yes")], "not obvious"),
    ],
)
def test_what_would_be_misread_is_refused(read, heading, rows, reason):
    with pytest.raises(InputError, match=reason):
        read(heading, rows)


@pytest.mark.parametrize("is_worded", [False, True])
def test_units_inspected_once_failed_at_any_time_before(report, is_worded):
    looks = [(300, 400, 35), (600, 350, 105), (900, 420, 235), (1300, 380, 310)]
    heading, rows = "hours,inspected,failed", looks
    if is_worded:
        heading = "hours,event,count"
        rows = [row for age, n, x in looks for row in ((age, "Left", x), (age, "Right", n - x))]
    result = report(heading, rows)
    expected = likeliest([(0, age, x) for age, _, x in looks], [(age, n - x) for age, n, x in looks])
    assert (result["shape"], result["b10_life"]) == expected


@pytest.mark.parametrize(
    ("heading", "withdrawn"),
    [("hours,tested,failed", 0), ("hours,at risk,failed", 20), ("lower,upper,inspected,failed", 20)],
)
def test_a_sample_that_is_what_was_left_is_the_same_units(report, heading, withdrawn):
    found = [(0, 400, 70), (400, 900, 190), (900, 1300, 110)]
    sizes = [500, 430 - withdrawn, 240 - 2 * withdrawn]
    rows = [
        (start, end, n, x)[3 - heading.count(",") :] for (start, end, x), n in zip(found, sizes, strict=True)
    ]
    result = report(heading, rows)
    left = [(400, withdrawn), (900, withdrawn), (1300, sizes[2] - 110)]
    assert (result["shape"], result["b10_life"]) == likeliest(found, left)


def test_readouts_of_one_faultless_sample_count_its_hours_once(read):
    rows = [(168, 77, 0), (500, 77, 0), (1000, 77, 0)]
    assert read("hours,sample size,failures", rows)[1] == 77_000
    assert read("hours,sample size,failures", rows, cumulative=False)[1] == 77 * 1668


@pytest.mark.parametrize(
    ("heading", "rests", "options"),
    [
        ("side,failed", ("Left,1", "Right,1", "Left,0"), {}),
        ("mode", ("Left", "Right", "Suspended"), {}),
        ("status", ("Left", "Right", "Unworn"), {"failed": "Left,Right"}),
        ("status", ("Left", "Left", "Stayed"), {"failed": "Left"}),
        ("status,lower spec,upper spec", ("F,5,10", "F,5,10", "S,5,10"), {}),
        ("status,left,right", ("F,5,10", "F,5,10", "S,5,10"), {"size": "hours"}),
        ("status,risk", ("F,5", "F,3", "S,2"), {}),
    ],
)
def test_what_only_sounds_like_censoring_leaves_ages_exact(report, heading, rests, options):
    result = report(f"hours,{heading}", zip((50, 80, 90), rests, strict=True), **options)
    assert (result["failures"], result["exposure"]) == (2, 220)


def test_a_failure_with_no_last_sighting_is_exact_as_in_the_template(report):
    rows = [(0, 100, "F"), (100, 220, "F"), (200, 500, "S")]
    blank, stated = (
        report("last seen running,hours,status", [*rows, (since, 330, "F")])["shape"] for since in ("", 330)
    )
    assert blank == stated


@pytest.mark.parametrize("event", ["Repair", "replacement"])
def test_whatever_comes_before_the_end_of_a_record_is_an_event(read, event):
    rows = [(ord(unit), age, event if failed else "End") for unit, age, failed in HISTORIES]
    assert read("printer,days,event", [(65, 0, "Start"), (66, 0, "Start"), *rows]) == (5, 900, "repaired")
    counted = [(*row, 2 * (row[2] == event)) for row in rows]
    assert read("engine,days,event,count", counted) == (10, 900, "repaired")


def test_a_unit_is_known_by_ending_once(read):
    rows = [(unit, 10 * unit + age, int(age < 90)) for unit in range(1, 8) for age in (5, 40, 90)]
    assert read("press,days,status", rows) == (14, 910, "repaired")


def test_an_mtbf_beyond_the_oldest_age_says_so(report):
    rows = [(100, "F", 1), (450, "F", 1), (800, "F", 1), (1000, "S", 900)]
    assert ", up to an age of 1,000." in report("hours,status,qty", rows)["finding_1"]
    ages = stats.expon(scale=100).ppf((np.arange(20) + 0.5) / 20)
    assert "up to an age" not in report("hours", zip(ages))["finding_1"]


@pytest.mark.parametrize(("factor", "is_mixed"), [(30, True), (1, False)])
def test_levels_of_stress_are_groups_and_a_mix_is_called_one(report, factor, is_mixed):
    ages = stats.weibull_min(2, scale=100).ppf((np.arange(12) + 0.5) / 12)
    result = report("hours,celsius", [*((age * factor, 85) for age in ages), *((age, 150) for age in ages)])
    assert [each["name"] for each in result["groups"]] == ["85", "150"]
    assert ("Only for this mix" in result["finding_1"]) == is_mixed


def test_a_column_that_only_failures_have_is_no_group(report):
    rows = [(f"SN{at}", age, fate, "worn" * (fate == "F")) for at, (age, fate) in enumerate(marked("F", "S"))]
    assert report("serial,hours,status,fault type", rows)["failures"] == 4


@pytest.mark.parametrize("heading", ["sample", "Sample No", "n", "number", "part number"])
def test_a_number_for_each_row_is_no_quantity(read, heading):
    rows = [(3 * at % 7 + 1, *row) for at, row in enumerate(marked("F", "S"))]
    assert read(f"{heading},hours,status", rows) == (4, 930, "lives")


@pytest.mark.parametrize("heading", ["failure number", "n", "rank"])
def test_a_number_for_each_failure_is_no_count(read, heading):
    assert read(f"{heading},hours", enumerate(AGES[:5], 1)) == (5, 530, "lives")


def test_quantities_that_all_differ_are_still_quantities(read):
    rows = [(100, "F", 2), (220, "F", 1), (300, "S", 41), (410, "F", 3)]
    assert read("hours,status,Number in State", rows)[0] == 6


@pytest.mark.parametrize(
    ("heading", "failed", "running"),
    [
        ("hours,failure date", "2025-03-14", ""),
        ("hours,still in use", 0, 1),
        ("hours,status", "Failed", "Active"),
        ("kilocycles,mpa,status", "300,F", "280,Runout"),
    ],
)
def test_other_marks_of_a_survivor(read, heading, failed, running):
    rows = [(age + at, fate) for at, (age, fate) in enumerate(marked(failed, running))]
    assert read(heading, rows) == (4, 951, "lives")


@pytest.mark.parametrize(
    ("heading", "rests", "reason"),
    [
        ("failure mode", ("seal", "leak", "", ""), "some units did not fail"),
        ("failure mode", ("seal", "leak", "none", "none"), "some units did not fail"),
        ("removal reason", ("seal", "leak", "PM", "Planned"), "some units did not fail"),
        ("notes", ("", "", "did not fail", ""), "some units did not fail"),
        ("removal reason", ("Failed", "Failed", "Sold", "Sold"), "name the failures"),
        ("failure date", ("2025-01-04", "2025-03-09", "", "not yet"), "where a date belongs"),
        ("status", ("F", "F", "", ""), "may mean still running"),
        ("status", ("", "", "S", "S"), "marks only survivors"),
        ("censored", ("", "", "x", "x"), "marks only survivors"),
        ("in use", ("no", "no", "yes", "yes"), "either way"),
        ("left_censored", (0, 1, 0, 1), "Left-censored"),
        ("status,cycle count", ("F,900", "F,700", "S,2100", "S,800"), "how many units"),
        ("status,size", ("F,10", "F,12", "S,10", "S,12"), "how many units"),
        ("status,truncation", ("F,10", "F,12", "S,0", "S,12"), "from which each unit was watched"),
        ("count", (2, 7, 3, 2), "failed at that age"),
        ("grams", (20, 50, 20, 90), "holds the failures"),
    ],
)
def test_a_column_that_could_change_the_count_of_failures_is_asked_about(read, heading, rests, reason):
    with pytest.raises(InputError, match=reason):
        read(f"hours,{heading}", zip((50, 180, 90, 120), rests, strict=True))


@pytest.mark.parametrize(
    ("heading", "rows", "reason"),
    [
        ("cycles", [(100,), (220,), ("300+",)], "may mark a survivor"),
        ("failures,suspensions", [(100, 300), (220, 500)], "ages of survivors alone"),
        ("hours at failure,current hours", [(100, 100), ("", 500)], "some units did not fail"),
        ("failure number,hours", [(at, 10 * at * at) for at in range(1, 9)], "hours only rises"),
        ("machine,mtbf hours,failures", [("a", 900, 2), ("b", 400, 5)], "holds the exposure"),
    ],
)
def test_times_of_another_kind_are_refused(read, heading, rows, reason):
    with pytest.raises(InputError, match=reason):
        read(heading, rows)


def test_t_is_a_time_unless_it_has_the_few_levels_of_a_temperature(read):
    assert read("T,E,weight", [(10 * at, at % 2, at / 7) for at in range(1, 15)]) == (7, 1050, "lives")
    with pytest.raises(InputError, match="holds the exposure"):
        read("T,E,weight", [(85 + 40 * (at % 3), at % 2, at / 7) for at in range(1, 15)])


FLEETS = [("A", 300, 12, 9), ("B", 80, 24, 7), ("C", 900, 6, 11)]


@pytest.mark.parametrize("heading", ["installed base", "Lorries", "in service", "Bestand"])
def test_whole_numbers_beside_counts_of_failures_may_be_units(read, heading):
    rows = f"product,{heading},months,failures", FLEETS
    with pytest.raises(InputError, match=f"If {heading} says how many units.*--count 1"):
        read(*rows, size="months")
    assert read(*rows, size="months", count=heading) == (27, 10_920, "counts")
    assert read(*rows, size="months", count="1") == (27, 42, "counts")


@pytest.mark.parametrize(
    ("label", "hours", "is_asked"),
    [
        ("product", (4000, 3100, 5200), True),
        ("pump", (4000, 3100, 5200), False),
        ("pump", (8760, 8760, 8760), True),
        ("product", (61_000, 15_500, 190_000), False),
    ],
)
def test_an_exposure_is_the_rows_whole_if_of_one_machine_or_growing_with_the_fleet(
    read, label, hours, is_asked
):
    rows = [(name, size, own, failures) for (name, size, _, failures), own in zip(FLEETS, hours, strict=True)]
    if is_asked:
        with pytest.raises(InputError, match="how many units"):
            read(f"{label},bore,hours,failures", rows)
    else:
        assert read(f"{label},bore,hours,failures", rows) == (27, sum(hours), "counts")


@pytest.mark.parametrize("heading", ["labour hours", "Lost minutes", "wrench time (h)"])
def test_the_time_spent_on_failures_is_no_exposure(read, heading):
    rows = [("A", 4, 19), ("B", 7, 45), ("C", 0, 0)]
    with pytest.raises(InputError, match="time spent on them"):
        read(f"asset,failures,{heading}", rows)
    with pytest.raises(InputError, match="time spent on them"):
        read(f"asset,{heading}", [("A", 4.5), ("A", 2), ("B", 7)])
    assert read(f"asset,failures,{heading}", rows, size=heading) == (11, 64, "counts")
    assert read(f"asset,failures,{heading}", [*rows, ("D", 0, 6)]) == (11, 70, "counts")
    assert read(f"site,incidents,{heading}", [("A", 4, 90_000), ("B", 7, 50_000)])[1] == 140_000


def evenly(life, count):
    return life.ppf((np.arange(count) * 7 % count + 0.5) / count).round(1)


WORN = evenly(stats.weibull_min(2.5, scale=1000), 60)


@pytest.mark.parametrize("status", ["", ",status"])
def test_rows_with_no_age_beside_failures_alone_may_be_survivors(read, status):
    rows = [
        (f"SN{at}", *((age, "F") if age < 900 else ("", ""))[: 1 + bool(status)])
        for at, age in enumerate(WORN)
    ]
    heading = f"serial,hours{status}"
    with pytest.raises(InputError, match=r'have not failed.*--where "hours!="'):
        read(heading, rows)
    assert read(heading, rows, where=("hours!=",))[0] == (WORN < 900).sum()


@pytest.mark.parametrize(
    ("heading", "rows", "sign"),
    [
        ("hours", [(min(age, 1200),) for age in WORN], "share 1,200"),
        ("hours,qty", [(130, 1), (420, 2), (610, 1), (800, 40)], "share 800"),
        ("lot,hours", [*(("A", min(age, 700)) for age in WORN), *(("B", age) for age in WORN)], "share 700"),
        ("RMA,hours", [(f"R{at}", age) for at, age in enumerate(WORN)], "RMA suggests"),
        ("km", [(age,) for age in evenly(stats.truncexpon(0.05, scale=1e6), 60)], "stops short"),
    ],
)
def test_failures_alone_are_asked_about_where_survivors_leave_a_trace(read, heading, rows, sign):
    with pytest.raises(InputError, match=f"{sign}.*--value 1"):
        read(heading, rows)
    assert read(heading, rows, value="1")[2] == "lives"


@pytest.mark.parametrize(
    "ages",
    [
        WORN,
        np.ceil(WORN / 50) * 50,
        evenly(stats.lognorm(1, scale=500), 60),
        np.append(evenly(stats.expon(scale=40), 8), 300 + WORN[:32]),
    ],
)
def test_whole_lives_raise_no_question(read, ages):
    assert read("hours", zip(ages))[0] == len(ages)


GAPS = evenly(stats.expon(scale=400), 24).round()
DAYS = np.datetime64("2025-01-01") + np.cumsum(GAPS).astype(int) // 8


@pytest.mark.parametrize("heading", ["date,hours", "date,Engine hours", "note,Hour meter"])
def test_times_that_rise_with_their_dates_or_on_a_meter_may_be_one_history(read, heading):
    rows = list(zip(DAYS if "date" in heading else [""] * 24, np.cumsum(GAPS), strict=True))
    with pytest.raises(InputError, match="only rises"):
        read(heading, rows)
    assert read(heading, rows, cumulative=True) == (24, GAPS.sum(), "repaired")
    assert read("date,hours", zip(DAYS, GAPS, strict=True)) == (24, GAPS.sum(), "lives")


def test_lives_tested_on_one_date_do_not_rise_with_it(read):
    assert read("date,hours", [("2025-03-01", gap) for gap in GAPS])[2] == "lives"


def test_a_meter_that_barely_grows_is_no_exposure_for_each_period(read):
    rows = [(f"2026-{month:02}-01", 20_000 + 300 * month, 1 + month % 3) for month in range(1, 13)]
    with pytest.raises(InputError, match="only rises"):
        read("date,hour meter,failures", rows)
    assert read("date,hour meter,failures", rows, cumulative=True) == (22, 3300, "counts")


def test_a_history_that_starts_late_is_not_taken_for_wear(read, report):
    rows = list(zip(DAYS, 9000 + np.cumsum(GAPS), strict=True))
    with pytest.raises(InputError, match=r"--no-from-new.*--from-new"):
        read("date,odometer", rows)
    result = report("date,odometer", rows, from_new=False)
    assert (result["failures"], result["exposure"]) == (23, GAPS[1:].sum())
    assert (result["checks_pass"], result["dispersion"]) == (True, 1)
    with pytest.raises(InputError, match="already old"):
        read("cumulative hours", zip(90_000 + np.cumsum(GAPS)))
    assert read("date,hours since new", rows) == (24, 9000 + GAPS.sum(), "repaired")
    assert read("date,odometer", rows, from_new=True) == (24, 9000 + GAPS.sum(), "repaired")


def test_a_history_that_starts_late_is_still_tested_for_a_trend(report):
    gaps = evenly(stats.expon(scale=400), 120) * np.geomspace(3, 0.3, 120)
    result = report("odometer", zip(500_000 + np.cumsum(gaps).round()), from_new=False)
    assert "The rate is rising" in result["status"]


def test_a_fleet_that_starts_late_shows_it_without_dates(read):
    rows = [
        (unit, 2500 * unit + age) for unit in range(1, 9) for age in np.cumsum(np.roll(GAPS, 3 * unit)[:12])
    ]
    with pytest.raises(InputError, match="already old"):
        read("truck,cumulative km", rows)


def test_late_first_failures_are_wear_where_the_rest_bear_it_out(read):
    rows = [
        (unit, round(5000 * ((at + unit / 9) / 12) ** (1 / 3))) for unit in range(1, 9) for at in range(12)
    ]
    assert read("truck,odometer", rows)[::2] == (96, "repaired")


def test_daily_readings_count_only_the_hours_that_were_watched(read):
    rows = [
        (f"2026-01-{day:02}", drive, age + 24 * day, int(day == 20 and age > 5000))
        for drive, age in (("A", 0), ("B", 900), ("C", 30_000))
        for day in range(1, 21)
    ]
    assert read("date,serial,power on hours,failure", rows) == (1, 24 * (20 + 19 + 19), "counts")


@pytest.mark.parametrize(("before", "expected"), [(0, (10, 3500)), (40, (50, 15_500))])
def test_a_long_first_reading_counts_where_it_has_the_failures_to_match(read, before, expected):
    rows = [(12_000 + 700 * month, before + 2 * month) for month in range(6)]
    assert read("cumulative hours,failures", rows) == (*expected, "counts")
