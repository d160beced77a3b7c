"""Which column is the unit, learned from how its values repeat."""

import uuid

import numpy as np
import pytest
from benchmarks.coverage.ab_tests import arms, dates

from support.exports import by_arm, read, units_in
from xlbayes_workbooks.errors import InputError

USERS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def events(rng, users=USERS):
    """The columns, each row's user, and each user's arm."""
    is_new, user = (
        rng.random(users) < 0.5,
        rng.permutation(np.repeat(range(users), rng.integers(1, 9, users))),
    )
    clicked = rng.random(len(user)) < rng.beta(1, 2, users)[user]
    return {"arm": arms(is_new[user]), "clicked": clicked * 1}, user, is_new


def one_row_each(rng, n=3000):
    is_new = rng.random(n) < 0.5
    return {"arm": arms(is_new), "clicked": (rng.random(n) < 0.2 + 0.1 * is_new) * 1}, is_new


SPELLINGS = {
    "serial numbers": lambda rng, n: rng.permutation(n),
    "scattered numbers": lambda rng, n: rng.choice(10**15, n, replace=False),
    "numbers too long for 64 bits": lambda rng, n: [f"1{'0' * 20}{at}" for at in range(n)],
    "floats": lambda rng, n: rng.permutation(n) * 1.0,
    "two numbers and a point": lambda rng, n: [f"{10**8 + 7 * at}.{17 * 10**8 + at}" for at in range(n)],
    "UUIDs": lambda rng, n: [str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(n)],
    "addresses": lambda rng, n: [f"{'é' * (at % 19)}{at}@example.com" for at in range(n)],
    "codes that differ in case": lambda rng, n: [f"{'xX'[at % 2]}{at // 2}" for at in range(n)],
    "numbers and codes": lambda rng, n: [str(at) if at % 9 else f"guest-{at}" for at in range(n)],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_users_are_found_under_any_heading_and_spelling(tmp_path, rng, spelling):
    columns, user, is_new = events(rng)
    result = read(tmp_path, columns | {"wer": np.array(SPELLINGS[spelling](rng, USERS))[user]}, "clicked")
    (total,) = (each for each in result.experiment.metrics[0].totals if each.arm == "new")
    own = np.array([np.bincount(user, columns["clicked"]), np.bincount(user)])[:, is_new]
    assert [total.units, *total.sums] == [is_new.sum(), *own.sum(axis=1)]
    assert total.scatter == pytest.approx(np.cov(own, ddof=0) * is_new.sum())
    assert result.experiment.unused == []


@pytest.mark.parametrize("order", ["by arm", "by user", "by round"])
def test_users_are_found_whatever_the_first_rows_show(tmp_path, rng, order):
    user = np.tile(np.arange(1500), 3)
    is_new = (rng.random(1500) < 0.5)[user]
    rows = np.argsort({"by arm": is_new, "by user": user, "by round": 0 * user}[order], kind="stable")
    columns = {"kto": user, "arm": arms(is_new), "clicked": rng.integers(0, 2, 4500)}
    assert units_in(read(tmp_path, {name: each[rows] for name, each in columns.items()}, "clicked")) == 1500


def test_the_largest_thing_that_keeps_to_an_arm_is_the_unit(tmp_path, rng):
    store = rng.integers(0, 30, USERS)
    user = rng.integers(0, USERS, 4000)
    is_new = (rng.permutation(30) < 15)[store][user]
    columns = {
        "visit": 3 * user + rng.integers(0, 3, 4000),
        "user_id": user,
        "filiale": store[user],
        "arm": arms(is_new),
        "clicked": rng.integers(0, 2, 4000),
    }
    assert units_in(read(tmp_path, columns, "clicked")) == 30


def test_what_some_users_happen_to_share_is_not_the_unit(tmp_path, rng):
    columns, user, _ = events(rng)
    result = read(tmp_path, columns | {"balance": rng.integers(0, 5000, USERS)[user], "key": user}, "clicked")
    assert (units_in(result), result.experiment.unused) == (USERS, ["balance"])


HARMLESS = {
    "country": lambda rng, is_new: rng.choice(["DE", "FR", "NA"], len(is_new)),
    "postcode": lambda rng, is_new: rng.integers(10_000, 99_999, len(is_new)),
    "age": lambda rng, is_new: rng.integers(18, 80, len(is_new)),
    "income": lambda rng, is_new: rng.lognormal(11, 0.5, len(is_new)).astype(int),
    "product_id": lambda rng, is_new: rng.integers(0, 900, len(is_new)),
    "item_id": lambda rng, is_new: rng.integers(0, 300, len(is_new)) + 200 * is_new,
    "ip": lambda rng, is_new: [
        f"10.20.{at // 256}.{at % 256}" for at in rng.integers(0, 30_000, len(is_new))
    ],
    "name": lambda rng, is_new: [f"Name{a} Family{b}" for a, b in rng.integers(0, 150, (len(is_new), 2))],
    "shown": lambda rng, is_new: np.where(is_new, "new", "old"),
    "shown, with slips": lambda rng, is_new: np.where(
        is_new ^ (rng.random(len(is_new)) < 0.01), "new", "old"
    ),
    "banner": lambda rng, is_new: np.where(is_new, rng.choice(["red", "green", "blue"], len(is_new)), "grey"),
    "ad": lambda rng, is_new: np.char.add(arms(is_new), rng.choice(["-1", "-2"], len(is_new))),
    "coupon": lambda rng, is_new: np.where(is_new, rng.integers(0, 300, len(is_new)).astype(str), ""),
    "load_ms": lambda rng, is_new: rng.normal(900 + 500 * is_new, 150).astype(int),
    "load_ms, apart": lambda rng, is_new: rng.integers(100, 300, len(is_new)) + 500 * is_new,
    "seconds": lambda rng, is_new: rng.normal(60 + 90 * is_new, 10).round(1),
    "": lambda rng, is_new: np.where(is_new, is_new.cumsum(), (~is_new).cumsum()),
    "url": lambda rng, is_new: np.char.add(arms(is_new), rng.integers(0, 40, len(is_new)).astype(str)),
}


@pytest.mark.parametrize("heading", HARMLESS)
def test_an_ordinary_column_changes_nothing(tmp_path, rng, heading):
    columns, is_new = one_row_each(rng)
    plain = read(tmp_path, columns, "clicked").experiment
    experiment = read(tmp_path, columns | {heading: HARMLESS[heading](rng, is_new)}, "clicked").experiment
    assert (experiment.metrics, experiment.assumptions) == (plain.metrics, [])
    assert experiment.unused == [heading or "column 3"]


def test_a_few_values_in_each_arm_that_matter_need_the_users_word(tmp_path, rng):
    kind = rng.integers(0, 6, 3000)
    columns = {"thing": kind, "arm": arms(kind % 2), "clicked": (rng.random(3000) < 0.1 + 0.1 * kind) * 1}
    with pytest.raises(InputError, match=r'--unit "thing".*--unit row'):
        read(tmp_path, columns, "clicked")
    assert [units_in(read(tmp_path, columns, "clicked", unit=each)) for each in ("thing", "row")] == [6, 3000]
    columns["store"] = columns.pop("thing")
    assert units_in(read(tmp_path, columns, "clicked")) == 6


def test_clusters_numbered_arm_by_arm_are_found_where_they_matter(tmp_path, rng):
    cluster = np.repeat(np.arange(40), 50)
    columns = {"nr": cluster, "arm": arms(cluster >= 20), "score": rng.normal(rng.normal(9, 1, 40)[cluster])}
    assert units_in(read(tmp_path, columns, "score")) == 40


def test_days_are_the_units_where_the_arms_take_turns(tmp_path, rng):
    day = rng.integers(0, 30, 3000)
    columns = {"date": dates(day), "arm": arms(day % 2), "wait": rng.normal(rng.normal(9, 1, 30)[day])}
    assert units_in(read(tmp_path, columns, "wait")) == 30


@pytest.mark.parametrize("heading", ["user_id", "Nummer"])
def test_a_few_users_in_both_arms_are_left_out(tmp_path, rng, heading):
    columns, is_new = one_row_each(rng)
    again = {"arm": arms(~is_new[:20]), "clicked": np.ones(20, int)}
    both = {name: np.r_[columns[name], again[name]] for name in columns} | {heading: np.r_[:3000, :20]}
    result = read(tmp_path, both, "clicked")
    expected = read(tmp_path, {name: each[20:] for name, each in columns.items()}, "clicked")
    assert by_arm(result.experiment.metrics[0]) == by_arm(expected.experiment.metrics[0])
    assert "Left out, for being in both arms: 20 of them (40 rows)." in result.remarks
    assert result.experiment.assumptions[0].holds


@pytest.mark.parametrize(("heading", "share"), [("Visitor ID", 1), ("wer", 0.3)])
def test_many_users_in_both_arms_are_a_fault_of_the_test(tmp_path, rng, heading, share):
    columns, user, _ = events(rng)
    columns["arm"] = np.where(user < share * USERS, arms(rng.random(len(user)) < 0.5), columns["arm"])
    crossed = sum(len(set(columns["arm"][user == each])) > 1 for each in range(USERS))
    (assumption,) = read(tmp_path, columns | {heading: user}, "clicked").experiment.assumptions
    assert (assumption.holds, assumption.is_fatal) == (False, True)
    assert assumption.remedy.startswith(f"{crossed} of {USERS} values of {heading} are in both arms")


def test_one_placeholder_for_many_users_is_not_quietly_left_out(tmp_path, rng):
    columns, _ = one_row_each(rng)
    result = read(tmp_path, columns | {"user_id": np.maximum(np.arange(3000), 900)}, "clicked")
    assert not result.experiment.assumptions[0].holds


def test_each_row_without_a_user_is_one_of_its_own(tmp_path, rng):
    columns, user, _ = events(rng)
    ids = np.where(user < 50, rng.choice(["", "NULL", "NaN"], len(user)), user.astype(str))
    assert units_in(read(tmp_path, columns | {"user_id": ids}, "clicked")) == USERS - 50 + np.sum(user < 50)


def test_a_users_figure_copied_onto_its_events_counts_once(tmp_path, rng):
    columns, user, is_new = events(rng)
    bought = rng.integers(0, 2, USERS)
    metric = read(tmp_path, columns | {"user": user, "bought": bought[user]}, "bought").experiment.metrics[0]
    assert by_arm(metric)["new"] == [is_new.sum(), bought[is_new].sum(), is_new.sum()]


def test_a_total_for_each_user_is_asked_for_by_dividing_by_the_unit(tmp_path, rng):
    columns, user, is_new = events(rng)
    result = read(tmp_path, columns | {"user_id": user}, "clicked", "clicked/user_id")
    per_row, per_user = result.experiment.metrics
    clicks = columns["clicked"][is_new[user]]
    assert (per_row.outcome, by_arm(per_row)["new"][1:]) == ("yes/no", [clicks.sum(), len(clicks)])
    assert (per_user.outcome, by_arm(per_user)["new"][1:]) == ("counts", [clicks.sum(), is_new.sum()])


def test_a_user_enters_on_its_first_day_and_in_that_days_segment(tmp_path):
    columns = {
        "user": [1, 1, 2, 2, 3, 3],
        "arm": ["old", "old", "new", "new", "new", "new"],
        "date": dates([1, 0, 1, 2, 0, 0]),
        "device": ["app", "web", "web", "app", "app", "app"],
        "clicked": [1, 0, 1, 1, 0, 0],
    }
    totals = read(tmp_path, columns, "clicked", unit="user", by=("device",)).experiment.metrics[0].totals
    assert [(each.arm, each.day.day, each.segments, each.sums) for each in totals] == [
        ("new", 7, ("app",), [0, 2]),
        ("old", 7, ("web",), [1, 2]),
        ("new", 8, ("web",), [2, 2]),
    ]


@pytest.mark.parametrize(("crossed", "holds"), [(30, True), (31, False)])
def test_up_to_one_user_in_a_hundred_may_be_in_both_arms(tmp_path, rng, crossed, holds):
    columns, is_new = one_row_each(rng)
    user = np.r_[:3000, :crossed]
    both = {
        "user_id": user,
        "arm": arms(np.r_[is_new, ~is_new[:crossed]]),
        "clicked": columns["clicked"][user],
    }
    assert read(tmp_path, both, "clicked").experiment.assumptions[0].holds == holds


def test_users_who_come_back_only_until_they_convert_are_not_copies(tmp_path):
    user = np.r_[:100, :40]
    columns = {"user_id": user, "arm": arms(user % 2), "clicked": (user >= 80) * 1}
    assert by_arm(read(tmp_path, columns, "clicked").experiment.metrics[0])["new"] == [50, 10, 70]


def test_a_users_covariate_counts_once_however_many_rows_it_has(tmp_path, rng):
    columns, user, is_new = events(rng)
    before = rng.normal(50, 9, USERS).round(1)
    result = read(
        tmp_path, columns | {"user": user, "before": before[user]}, "clicked", covariates=("before",)
    )
    assert result.experiment.metrics[0].totals[0].sums[2] == pytest.approx(before[is_new].sum())


def test_the_units_that_pull_a_ratio_hardest_are_offered_as_extremes(tmp_path):
    clicks, sessions = [50, 20, 0, 1, 5] * 2, [500, 20, 90, 10, 50] * 2
    columns = {"user_id": range(10), "arm": arms(np.arange(10) // 5), "clicks": clicks, "sessions": sessions}
    extremes = read(tmp_path, columns, "clicks/sessions").experiment.metrics[0].extremes
    assert [each.where for each in extremes] == ["row 8", "row 9", "row 3", "row 4"]


def numbered_in_each_arm(rng, rates, rows=6000):
    """`rates` has a row for each number, and a column for each arm."""
    number, arm = rng.integers(0, len(rates), rows), rng.integers(0, 2, rows)
    return {"arm": arms(arm), "clicked": (rng.random(rows) < np.array(rates)[number, arm]) * 1}, number + 1


@pytest.mark.parametrize(("heading", "prefix"), [("Proband", ""), ("participant", "P")])
def test_subjects_numbered_afresh_in_each_arm_are_units(tmp_path, rng, heading, prefix):
    columns, number = numbered_in_each_arm(rng, rng.beta(2, 4, (100, 2)))
    result = read(tmp_path, columns | {heading: [f"{prefix}{each}" for each in number]}, "clicked")
    apart = read(tmp_path, columns | {"user_id": 2 * number + (columns["arm"] == "new")}, "clicked")
    assert (units_in(result), result.experiment.assumptions) == (200, [])
    assert result.experiment.metrics[0].totals == apart.experiment.metrics[0].totals
    assert f"Rows with the same {heading} and arm are taken together: 200 in all." in result.remarks


def test_a_few_stores_numbered_afresh_need_the_users_word(tmp_path, rng):
    columns, number = numbered_in_each_arm(rng, rng.beta(6, 14, (8, 2)))
    columns["store"] = number
    with pytest.raises(InputError, match=r'--unit "store".*--unit row'):
        read(tmp_path, columns, "clicked")
    assert [units_in(read(tmp_path, columns, "clicked", unit=each)) for each in ("store", "row")] == [
        16,
        6000,
    ]
    assert units_in(read(tmp_path, columns, "clicked", by=("store",))) == 6000
    columns["clicked"] = rng.permutation(columns["clicked"])
    assert units_in(read(tmp_path, columns, "clicked", unit="store")) == 16


SEGMENTS = {
    "too few to show that they agree": [[0.1, 0.15], [0.2, 0.3], [0.3, 0.45]],
    "alike in both arms": [[0.1, 0.1], [0.2, 0.2], [0.4, 0.4]] * 2,
    "that only the new arm tells apart": [[0.2, 0.1], [0.2, 0.3], [0.2, 0.5]] * 2,
    "whose effect differs too": [[rate, rate + 0.1 * (at % 2)] for at, rate in enumerate(np.r_[0.1:0.8:0.1])],
}


@pytest.mark.parametrize("kind", SEGMENTS)
def test_numbered_segments_are_not_units(tmp_path, rng, kind):
    columns, number = numbered_in_each_arm(rng, SEGMENTS[kind], 20_000)
    assert read(tmp_path, columns | {"tier": number}, "clicked").experiment.unused == ["tier"]


def test_a_count_that_drives_the_outcome_is_not_a_unit(tmp_path, rng):
    for _ in range(10):
        tenure, is_new = rng.geometric(0.1, 3000), rng.random(3000) < 0.5
        clicked = rng.random(3000) < tenure / 200 * (1 + 0.3 * is_new)
        columns = {"arm": arms(is_new), "tenure": tenure, "clicked": clicked * 1}
        assert units_in(read(tmp_path, columns, "clicked")) == 3000


def test_a_long_file_is_judged_by_some_of_its_rows_and_then_used_whole(tmp_path, rng, monkeypatch):
    monkeypatch.setattr("xlbayes_reports.fillers.ab_test.units._ROWS_TO_COMPARE", 2500)
    columns, number = numbered_in_each_arm(rng, rng.beta(2, 4, (30, 2)))
    totals = by_arm(read(tmp_path, columns | {"nr": number}, "clicked").experiment.metrics[0])
    assert np.add(*totals.values()).tolist() == [60, columns["clicked"].sum(), 6000]


@pytest.mark.parametrize("order", ["as they came", "by outcome"])
def test_a_column_that_was_only_sampled_is_read_whole_if_it_is_the_unit(tmp_path, rng, monkeypatch, order):
    monkeypatch.setattr("xlbayes_reports.files.table._LONG", 0)
    monkeypatch.setattr("xlbayes_reports.files.delimited._HEAD_BYTES", 1 << 14)
    monkeypatch.setattr("xlbayes_reports.files.lines._BLOCK_BYTES", 1 << 14)
    columns, number = numbered_in_each_arm(rng, rng.beta(2, 4, (30, 2)), 10_000)
    rows = np.argsort(columns["clicked"], kind="stable") if order == "by outcome" else slice(None)
    columns = {name: each[rows] for name, each in (columns | {"nr": number}).items()}
    totals = by_arm(read(tmp_path, columns, "clicked").experiment.metrics[0])
    assert np.add(*totals.values()).tolist() == [60, columns["clicked"].sum(), 10_000]
