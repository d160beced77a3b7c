"""--where gives what deleting the rows gives, and other options leave alone what is not theirs."""

import numpy as np
import pytest

from support.exports import save
from xlbayes_reports import Request, make_report
from xlbayes_reports.fillers.ab_test.reading import read_experiment
from xlbayes_workbooks.errors import InputError

_rng = np.random.default_rng(8)
_user = _rng.integers(0, 600, 3000)
EVENTS = {
    "user_id": _user,
    "date": np.array([f"2026-03-0{1 + each % 7} 1{each % 9}:00" for each in _user]),
    "variant": np.array(["control", "new", "holdout"])[_user % 3],
    "device": np.array(["ios", "android"])[_user % 2],
    "release": np.array(["1.1", "1.10", "1.2"])[_user // 200],
    "bought": 1 * (_rng.random(3000) < 0.3),
}
_visitors = _rng.integers(800, 1500, 28)
DAYS = {
    "date": np.repeat([f"2026-03-0{day}" for day in range(1, 8)], 4),
    "variant": np.tile(["control", "new"], 14),
    "device": np.tile(["ios", "ios", "android", "android"], 7),
    "visitors": _visitors,
    "conversions": _rng.binomial(_visitors, np.repeat(_rng.uniform(0.05, 0.15, 14), 2)),
}


@pytest.fixture
def ask(tmp_path):
    return lambda columns, **options: Request(save(tmp_path / "rows.csv", columns), **options)


def groups(template, request):
    made = make_report(template, request)
    return made.lists(made.compute().named)["groups"]


def only(columns, kept):
    return {name: each[kept] for name, each in columns.items()}


@pytest.mark.parametrize(
    ("columns", "where", "kept"),
    [
        (EVENTS, ["user_id!=3"], _user != 3),
        (EVENTS, ["variant!=holdout"], _user % 3 < 2),
        (EVENTS, ["variant=control", "Variant=NEW"], _user % 3 < 2),
        (EVENTS, ["date!=2026-03-01"], _user % 7 > 0),
        (EVENTS, ["release=1.1"], _user < 200),
        (EVENTS, ["device=ios", "release!=1.10"], (_user % 2 == 0) & (_user // 200 != 1)),
        (DAYS, ["visitors!=0"], _visitors > 0),
        (DAYS, ["conversions!=0", "variant!=x"], _visitors > 0),
        (DAYS, ["date!=2026-03-07"], np.arange(28) < 24),
    ],
)
@pytest.mark.parametrize("template", ["ab-test", "ranking"])
def test_a_filter_gives_what_deleting_the_rows_gives(ask, template, columns, where, kept):
    options = {"metrics": ("bought",)} if columns is EVENTS else {}
    filtered = groups(template, ask(columns, where=tuple(where), **options))
    assert filtered == groups(template, ask(only(columns, kept), **options))


def test_columns_are_judged_by_the_rows_that_are_kept(ask):
    """However far down those are."""
    outcome = np.where(np.arange(3000) < 2000, "pending", EVENTS["bought"])
    columns = {"variant": EVENTS["variant"], "bought": outcome}
    kept = groups("ranking", ask(columns, where=("bought!=pending",)))
    assert kept == groups("ranking", ask(only(columns, outcome != "pending")))


@pytest.mark.parametrize(
    ("where", "meant"),
    [("device!=andriod", "android"), ("device!=ios,android", "ios"), ("date!=3/1/2026", "2026-03-01")],
)
def test_a_value_that_seems_misspelled_is_refused(ask, where, meant):
    with pytest.raises(InputError, match=f'No row has .* spelled like "{meant}"'):
        read_experiment(ask(DAYS, where=(where,)))


@pytest.mark.parametrize("value", ["bot", "non-android"])
def test_a_value_that_is_only_absent_is_mentioned(ask, value):
    report = make_report("ab-test", ask(DAYS, where=(f"device!={value}",)))
    assert f'No row has "{value}" for device.' in report.source


def test_leaving_out_one_goal_does_not_vouch_for_the_rest(ask):
    goals = DAYS | {"goal": np.repeat(["cart", "purchase"], 14)}
    with pytest.raises(InputError, match="would mix"):
        read_experiment(ask(goals, where=("goal!=view",)))
    assert read_experiment(ask(goals, where=("goal=cart", "goal=purchase")))


@pytest.mark.parametrize("options", [{"by": ("date",)}, {"guardrails": ("visitors:-30%",)}])
def test_further_options_leave_the_main_result_alone(ask, options):
    plain = groups("ab-test", ask(DAYS, metrics=("conversions",)))
    found = groups("ab-test", ask(DAYS, metrics=("conversions",), **options))
    assert found == [pytest.approx(each) for each in plain]


def test_a_store_that_is_named_as_a_covariate_is_still_the_unit(ask):
    stores = {"store": _user % 30, "variant": EVENTS["variant"], "sales": _rng.normal(50 + _user % 30 % 7, 1)}
    result = read_experiment(ask(stores, group="variant", metrics=("sales",), covariates=("store",)))
    assert sum(each.units for each in result.experiment.metrics[0].totals) == 30


def test_blanks_in_a_metric_that_decides_nothing_are_no_doubt(ask):
    columns = EVENTS | {"basket": np.where(EVENTS["bought"], (_user % 50 + 9.5).astype(str), "")}
    result = read_experiment(ask(columns, metrics=("bought", "basket")))
    assert all(each.holds for each in result.experiment.assumptions)
    assert any("Left out of basket" in each for each in result.remarks)
    result = read_experiment(ask(columns, metrics=("bought",), guardrails=("basket:-5%",)))
    assert not all(each.holds for each in result.experiment.assumptions)


def test_a_column_that_is_fixed_is_no_outcome(ask):
    columns = {name: EVENTS[name] for name in ("variant", "bought")} | {"basket": _user % 50 + 9.5}
    assert read_experiment(ask(columns, where=("bought=1",))).experiment.metrics[0].name == "basket"


def test_a_quantity_that_is_fixed_still_counts(ask):
    lives = {"hours": [120, 340, 560, 700, 810], "status": [*"FFSFS"], "qty": [3, 3, 3, 1, 3]}
    named = make_report("reliability", ask(lives, where=("qty=3",))).compute().named
    assert named["failures"] == 6
