"""Repeated users and running totals, in the reports that take totals for each group."""

from string import ascii_lowercase

import numpy as np
import pytest

from support.exports import save
from xlbayes_reports import Request, make_report
from xlbayes_workbooks.errors import InputError

_rng, USERS = np.random.default_rng(5), 600
TEAM = np.array([*"abcdef"])[np.arange(USERS) % 6]
OUTCOMES = {
    "clicked": 1 * (_rng.random(USERS) < 0.3),
    "events": _rng.poisson(3, USERS),
    "stars": _rng.integers(1, 6, USERS),
    "basket": _rng.lognormal(3, 0.7, USERS).round(2),
    "margin": _rng.normal(5, 9, USERS).round(2),
}


@pytest.fixture
def groups(tmp_path):
    def figures(template, columns, **options):
        made = make_report(template, Request(save(tmp_path / "rows.csv", columns), **options))
        listed = made.lists(made.compute().named)["groups"]
        return np.array([[each["low"], each["high"]] for each in sorted(listed, key=lambda g: g["name"])])

    return figures


@pytest.mark.parametrize(
    ("template", "outcome"),
    [("coin", "clicked"), ("birth-rates", "events"), *(("ranking", o) for o in OUTCOMES)],
)
def test_five_copies_of_each_user_say_no_more_than_one(groups, template, outcome):
    columns = {"user_id": np.arange(USERS), outcome: OUTCOMES[outcome]}
    if template != "coin":
        columns["team"] = TEAM if template == "ranking" else np.where(TEAM < "d", "a", "b")
    copies = {name: np.tile(each, 5) for name, each in columns.items()}
    assert np.diff(groups(template, copies)) == pytest.approx(np.diff(groups(template, columns)), rel=0.15)


@pytest.mark.parametrize(
    "user",
    [
        np.r_[:2000, np.random.default_rng(2).integers(0, 2000, 10_000)],
        np.tile(np.arange(1000, 2900), 5),
        np.r_[:5000, 5000 + np.arange(600) // 300],
    ],
    ids=["late", "far apart", "a few at the very end"],
)
def test_users_who_repeat_anywhere_in_a_long_file_are_found(groups, monkeypatch, user):
    for size in ("delimited._HEAD_BYTES", "lines._BLOCK_BYTES", "lines.TAIL_BYTES"):
        monkeypatch.setattr(f"xlbayes_reports.files.{size}", 1 << 12)
    rows = {"team": np.where(user % 2, "a", "b"), "events": user % 7}
    as_a_short_file = groups("birth-rates", rows | {"user_id": user})
    monkeypatch.setattr("xlbayes_reports.files.table._LONG", 0)
    assert np.array_equal(groups("birth-rates", rows | {"user_id": user}), as_a_short_file)
    assert np.all(np.diff(as_a_short_file) > 2 * np.diff(groups("birth-rates", rows)))


def test_users_who_rate_many_items_once_each_change_nothing(groups):
    columns = {"team": TEAM, "stars": OUTCOMES["stars"]}
    with_users = columns | {"user_id": [at // 6 if at % 2 else "" for at in range(USERS)]}
    assert np.array_equal(groups("ranking", with_users), groups("ranking", columns))


def test_batches_that_swing_get_the_width_of_their_own_spread(groups):
    heads = _rng.binomial(500, _rng.beta(90, 10, 60))
    ((low, high),) = groups("coin", {"heads": heads, "tosses": [500] * 60})
    assert high - low == pytest.approx(3.92 * np.std(heads / 500, ddof=1) / 60**0.5, rel=0.1)
    assert (low + high) / 2 == pytest.approx(heads.mean() / 500, abs=0.001)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("template", ["birth-rates", "ranking"])
def test_running_totals_are_noticed_and_only_the_last_is_used(groups, template, order):
    sizes = _rng.poisson(500, (2, 9))
    events = _rng.binomial(sizes, [[0.1], [0.2]])

    def table(sizes, events):
        team = np.repeat(["a", "b"], sizes.size // 2)
        return {"team": team[::order], "views": sizes.ravel()[::order], "clicks": events.ravel()[::order]}

    running = table(sizes.cumsum(axis=1), events.cumsum(axis=1))
    with pytest.raises(InputError, match=r"--cumulative.*--no-cumulative"):
        groups(template, running)
    totals = groups(template, table(sizes.sum(axis=1), events.sum(axis=1)))
    assert groups(template, running, cumulative=True) == pytest.approx(totals)
    assert np.all(np.diff(groups(template, running, cumulative=False)) < np.diff(totals) / 2)
    with pytest.raises(InputError, match="rise and fall"):
        groups(template, table(sizes, events), cumulative=True)


def test_rows_without_a_user_are_not_one_user(groups):
    columns = {"team": TEAM, "stars": OUTCOMES["stars"]}
    with_users = columns | {"user_id": np.where(OUTCOMES["stars"] > 3, "", np.arange(USERS).astype(str))}
    assert np.array_equal(groups("ranking", with_users), groups("ranking", columns))


@pytest.mark.parametrize(("heading", "kinds"), [("client", ["web", "ios"]), ("subscriber", [0, 1])])
def test_kinds_of_user_are_not_users(groups, heading, kinds):
    columns = {"team": TEAM, "stars": OUTCOMES["stars"]}
    with_kinds = columns | {heading: np.take(kinds, OUTCOMES["stars"] > 3)}
    assert np.array_equal(groups("ranking", with_kinds, group="team"), groups("ranking", columns))


def test_users_are_found_beside_a_kind_of_user_and_in_order_of_their_names(groups):
    user = np.repeat(np.arange(26), 100)
    columns = {"client": np.take(["web", "ios"], np.arange(2600) % 2), "clicked": user % 2}
    named = columns | {"user": np.take([letter * 3 for letter in ascii_lowercase], user)}
    assert np.diff(groups("coin", named)) > 5 * np.diff(groups("coin", columns))


@pytest.mark.parametrize(
    ("template", "outcome"), [("birth-rates", "events"), ("ranking", "clicked"), ("ranking", "stars")]
)
def test_a_count_of_each_users_rows_says_what_the_rows_say(groups, template, outcome):
    columns = {
        "user_id": np.arange(USERS),
        "team": np.where(TEAM < "d", "a", "b"),
        outcome: OUTCOMES[outcome],
    }
    copies = {name: np.repeat(each, 5) for name, each in columns.items()}
    tallied = groups(template, columns | {"n": np.full(USERS, 5)}, metrics=(outcome,), count="n")
    assert tallied == pytest.approx(groups(template, copies, metrics=(outcome,)), rel=1e-6)


@pytest.mark.parametrize("template", ["birth-rates", "ranking"])
def test_running_totals_are_kept_for_each_segment(groups, template):
    rng = np.random.default_rng(7)
    visits = rng.integers(200, 300, (8, 4)) * [1, 5, 1, 5]
    sums = {"visitors": visits.cumsum(axis=0), "orders": rng.binomial(visits, 0.1).cumsum(axis=0)}
    labels = {"variant": [*"aabb"], "device": ["ios", "web"] * 2}
    running = {name: each * 8 for name, each in labels.items()} | {
        name: each.ravel() for name, each in sums.items()
    }
    with pytest.raises(InputError, match="only ever grow"):
        groups(template, running)
    last = labels | {name: each[-1] for name, each in sums.items()}
    assert np.array_equal(groups(template, running, cumulative=True), groups(template, last))
