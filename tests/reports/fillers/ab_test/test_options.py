"""Several metrics, filters, segments, covariates and caps, from rows to totals."""

import numpy as np
import pytest
from benchmarks.coverage.ab_tests import arms

from support.exports import by_arm, read, save
from xlbayes_reports import Request
from xlbayes_reports.fillers.ab_test.reading import read_experiment
from xlbayes_workbooks.errors import InputError

_rng, N = np.random.default_rng(7), 400
IS_NEW = _rng.random(N) < 0.5
USERS = {
    "arm": arms(IS_NEW),
    "country": _rng.choice(["DE", "NA", "us", "US"], N),
    "bought": _rng.integers(0, 2, N),
    "spend": _rng.lognormal(2, 1, N).round(2) * (_rng.random(N) < 0.6),
    "before": _rng.normal(50, 9, N).round(1),
    "sessions": _rng.integers(1, 9, N),
    "crashes": _rng.poisson(1, N),
    "status": _rng.choice(["paid", "free", "trial"], N),
    "answer": _rng.integers(1, 3, N),
}
LEAKS = {"paid_on": np.where(USERS["bought"], "2026-03-09", "2026-03-02"), "fee": 3 * USERS["bought"] + 1}


def metrics(folder, *names, columns=USERS, **options):
    return read(folder, columns, *names, **options).experiment.metrics


def new_total(metric):
    return next(each for each in metric.totals if each.arm == "new")


def test_each_metric_has_its_own_kind_size_and_direction(tmp_path):
    guardrails = ("bought:-3%", "before: +0,5 %")
    found = metrics(tmp_path, "bought", "spend/sessions", "crashes", "status=Paid", guardrails=guardrails)
    assert [(each.name, each.outcome, each.size_name, each.best, each.guardrail) for each in found] == [
        ("bought", "yes/no", None, "highest", -0.03),
        ("spend/sessions", "averages", "sessions", "highest", None),
        ("crashes", "counts", None, "lowest", None),
        ("status = Paid", "yes/no", None, "highest", None),
        ("before", "averages", None, "lowest", 0.005),
    ]
    assert new_total(found[3]).sums[0] == np.sum(USERS["status"][IS_NEW] == "paid")


def test_a_missing_value_leaves_its_row_out_of_that_metric_only(tmp_path):
    columns = USERS | {"bought": np.where(np.arange(N) < 30, "", USERS["bought"].astype(str))}
    found = metrics(tmp_path, "bought", "spend", columns=columns)
    assert [new_total(each).units for each in found] == [IS_NEW[30:].sum(), IS_NEW.sum()]


def test_scatter_is_that_of_the_value_the_size_and_the_covariates(tmp_path):
    total = new_total(metrics(tmp_path, "spend/sessions", covariates=("before", "crashes"))[0])
    own = np.array([USERS[name][IS_NEW] for name in ("spend", "sessions", "before", "crashes")])
    assert total.sums == pytest.approx(own.sum(axis=1))
    assert total.scatter == pytest.approx(np.cov(own, ddof=0) * IS_NEW.sum())


def test_an_empty_covariate_is_given_the_mean(tmp_path):
    before = np.where(np.arange(N) < 30, np.nan, USERS["before"])
    result = read(tmp_path, USERS | {"before": before}, "spend", covariates=("before",))
    filled = np.nan_to_num(before, nan=np.nanmean(before))
    assert new_total(result.experiment.metrics[0]).sums[2] == pytest.approx(filled[IS_NEW].sum())
    assert "Where before is empty (30 rows), its mean stands in." in result.remarks


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["country=US"], np.isin(USERS["country"], ["us", "US"])),
        (["Country = de", "country=NA"], np.isin(USERS["country"], ["DE", "NA"])),
        (["country!=NA", "bought=TRUE"], (USERS["country"] != "NA") & (USERS["bought"] == 1)),
        (["sessions=2.0"], USERS["sessions"] == 2),
    ],
)
def test_a_filter_gives_what_its_rows_alone_give(tmp_path, where, kept):
    alone = metrics(tmp_path, "spend", columns={name: each[kept] for name, each in USERS.items()})
    spoilt = USERS | {"spend": np.where(kept, USERS["spend"].astype(str), "oops")}
    (filtered,) = metrics(tmp_path, "spend", columns=spoilt, where=tuple(where))
    assert filtered.totals == alone[0].totals
    highest = np.flatnonzero(kept & IS_NEW)[USERS["spend"][kept & IS_NEW].argmax()]
    assert filtered.extremes[0].where == f"row {highest + 2}"


def test_segments_are_crossed_and_merge_by_case(tmp_path):
    (metric,) = metrics(tmp_path, "bought", by=("country", "status"))
    units = {(each.arm, *map(str.upper, each.segments)): each.units for each in metric.totals}
    assert len(metric.totals) == 2 * 3 * 3
    assert units["new", "NA", "FREE"] == np.sum(
        IS_NEW & (USERS["country"] == "NA") & (USERS["status"] == "free")
    )


@pytest.mark.parametrize(("cap", "limit"), [("20", 20), ("95%", np.sort(USERS["spend"])[379])])
def test_one_cap_holds_for_all_arms(tmp_path, cap, limit):
    spend = metrics(tmp_path, "bought", "spend", cap=cap)[1]
    for arm, own in (("new", IS_NEW), ("old", ~IS_NEW)):
        assert by_arm(spend)[arm][1] == pytest.approx(np.minimum(USERS["spend"][own], limit).sum())
    assert new_total(spend).nonzero == np.count_nonzero(USERS["spend"][IS_NEW])


def test_a_cap_is_on_a_units_total_and_an_amount_is_for_one_metric(tmp_path):
    user = np.arange(N) // 4
    columns = USERS | {"user_id": user, "arm": arms(user % 2)}
    spend, before = metrics(tmp_path, "spend", "before", columns=columns, cap="30")
    totals = np.bincount(user, USERS["spend"])[1::2]
    assert new_total(spend).sums[0] == pytest.approx(np.minimum(totals, 30).sum())
    assert new_total(before).sums[0] == pytest.approx(USERS["before"][user % 2 == 1].sum())
    assert before.extremes[0].where == f"user {2 * np.bincount(user, USERS['before'])[1::2].argmax() + 1}"


def test_one_and_two_are_read_as_the_user_says(tmp_path):
    twos = np.sum(USERS["answer"][IS_NEW] == 2)
    assert new_total(metrics(tmp_path, "answer=2")[0]).sums[0] == twos
    assert new_total(metrics(tmp_path, "answer", outcome="averages")[0]).sums[0] == IS_NEW.sum() + twos


def test_a_count_weights_each_row(tmp_path):
    repeated = {
        name: np.repeat(each, USERS["sessions"]) for name, each in USERS.items() if name in ("arm", "spend")
    }
    weighted, plain = (
        metrics(tmp_path, "spend", count="sessions"),
        metrics(tmp_path, "spend", columns=repeated),
    )
    assert new_total(weighted[0]).sums == pytest.approx(new_total(plain[0]).sums)
    assert new_total(weighted[0]).scatter[0] == pytest.approx(new_total(plain[0]).scatter[0])


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["answer"], {}, '--value "answer=1".*--outcome'),
        (["answer"], {"outcome": "yes/no"}, "only 1 and 2"),
        (["status=gone"], {}, 'No row has "gone"'),
        (["spend/visits"], {}, 'no column named "visits"'),
        (["spend", "Spend"], {}, "given twice"),
        (["spend"], {"guardrails": ("bought",)}, "needs a limit with its sign"),
        (["spend"], {"guardrails": ("bought:3%",)}, "needs a limit with its sign"),
        (["spend"], {"guardrails": ("bought:-3",)}, "needs a limit with its sign"),
        (["spend"], {"where": ("country",)}, "must be COL=VALUE"),
        (["spend"], {"where": ("sessions>=3",)}, "must be COL=VALUE"),
        (["spend"], {"where": ("country=FR",)}, "no rows that meet --where"),
        (["spend"], {"cap": "5%"}, "percentile from 50%"),
        (["spend"], {"cap": "lots"}, "an amount above 0"),
        (["bought"], {"cap": "99%"}, "every metric is yes/no"),
        (["spend"], {"by": ("spend",)}, "named for --value and for --by"),
        (["spend"], {"covariates": ("spend",)}, "named for --value and for --covariate"),
        (["spend"], {"unit": "arm"}, "named for --group and for --unit"),
        (["spend"], {"covariates": ("status",)}, "row 2 .* is not a number"),
        (["spend"], {"cumulative": True}, "--date"),
        (["status"], {}, "status holds free, paid, trial: say which means yes"),
        (["bought"], {"count": "before"}, "where a count belongs"),
    ],
)
def test_a_request_that_cannot_be_met_names_its_remedy(tmp_path, names, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, USERS, *names, **options)


@pytest.mark.parametrize("names", [["bought"], ["spend", "bought"]])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date": "paid_on"}, "say --date none"),
        ({"covariates": ("before", "fee"), "date": "none"}, "from before and fee"),
    ],
)
def test_a_date_or_covariate_that_gives_the_outcome_away_is_refused(tmp_path, names, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, USERS | LEAKS, *names, **options)


def test_a_metric_that_never_varies_is_not_blamed_on_the_date(tmp_path):
    columns = {"arm": USERS["arm"], "bought": [0] * N, "date": LEAKS["paid_on"]}
    assert new_total(metrics(tmp_path, "bought", columns=columns, date="date")[0]).sums[0] == 0


@pytest.mark.parametrize(
    ("heading", "control", "variant"),
    [
        ("cohort", "champion", "challenger"),
        ("Gruppe", "usual care", "new"),
        ("exp_arm", "0", "1"),
        ("arm", "before", "after"),
    ],
)
def test_arms_and_their_control_are_found_under_other_names(tmp_path, heading, control, variant):
    columns = {"uid": range(8), heading: [control, variant] * 4, "os": [*"aabbaabb"], "won": [0, 1, 1, 1] * 2}
    experiment = read_experiment(Request(save(tmp_path / "export.csv", columns))).experiment
    assert (experiment.control, experiment.metrics[0].name) == (control, "won")


def test_an_empty_cell_among_ticks_means_no(tmp_path):
    columns = {"arm": ["old", "new"] * 4, "paid": ["x", "x", "", "x", "", "", "", ""]}
    assert by_arm(read(tmp_path, columns, "paid=x").experiment.metrics[0])["new"] == [4, 2, 4]
    columns["paid"][-1] = "refused"
    assert by_arm(read(tmp_path, columns, "paid=x").experiment.metrics[0])["new"] == [3, 2, 3]


def test_users_who_buy_are_counted_from_a_log_of_events(tmp_path):
    user = np.r_[:60, :60, :20]
    events = ["view"] * 120 + ["shop/buy"] * 20
    columns = {"uid": user, "arm": np.where(user % 2, "new", "old"), "event": events}
    per_user, per_row = read(tmp_path, columns, "event=shop/buy/uid", "event=view").experiment.metrics
    assert (per_user.outcome, by_arm(per_user)["new"]) == ("yes/no", [30, 10, 30])
    assert by_arm(per_row)["new"] == [30, 60, 70]


TALLIED = {
    "arm": np.repeat(["new", "old"], 6),
    "shop": np.tile(np.repeat(["east", "west"], 3), 2),
    "orders": np.tile([0, 1, 2], 4),
    "Freq": np.array([90, 8, 2, 70, 5, 4, 95, 6, 3, 60, 9, 7]),
}


def test_a_table_of_frequencies_is_not_taken_for_rows(tmp_path):
    with pytest.raises(InputError, match="name it with --count"):
        read(tmp_path, TALLIED, "orders")
    total = new_total(metrics(tmp_path, "orders=1", columns=TALLIED)[0])
    assert (total.sums[0], total.units) == (13, 179)
