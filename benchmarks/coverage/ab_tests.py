"""Exports of A/B tests. The truth is the uplift of `new` over `old`, and no option names a unit or a date."""

import numpy as np

from benchmarks.coverage.shapes import Export, Shapes
from xlbayes.arrays import take
from xlbayes.composites import Uplift
from xlbayes.experiments.arms import analyse
from xlbayes.experiments.estimates import default_posterior
from xlbayes.experiments.totals import Totals, by_arm_and_day
from xlbayes_reports.fillers.ab_test.reading import read_experiment


def arms(is_new):
    return np.array(["old", "new"])[np.asarray(is_new, int)]


def dates(days):
    return (np.datetime64("2026-09-07") + np.asarray(days).astype("timedelta64[D]")).astype(str)


def options(value, **others):
    return {"group": "arm", "metrics": (value,), **others}


def delta_method(values, sizes, is_new):
    """For independent units: the uplift in the ratio of two sums, and its standard error."""
    sizes = np.broadcast_to(sizes, values.shape)
    (old, new), relative = np.zeros((2, 2)), 0.0
    for level, own in ((old, ~is_new), (new, is_new)):
        level[:] = values[own].sum(), sizes[own].sum()
        relative += np.var(values[own] / level[0] - sizes[own] / level[1], ddof=1) * own.sum()
    ratio = new[0] / new[1] / (old[0] / old[1])
    return ratio - 1, ratio * np.sqrt(relative)


def mantel_haenszel(orders, visitors):
    """For days by arms: the risk ratio less 1, and the standard error of Greenland and Robins (1985)."""
    (old, new), (n_old, n_new), both = orders.T, visitors.T, visitors.sum(axis=1)
    r, s = np.sum(new * n_old / both), np.sum(old * n_new / both)
    variance = np.sum((n_old * n_new * (old + new) - old * new * both) / both**2) / (r * s)
    return r / s - 1, r / s * np.sqrt(variance)


def by_day(orders, visitors):
    day, is_new = np.indices(orders.shape).reshape(2, -1)
    return {"date": dates(day), "arm": arms(is_new), "visitors": visitors.ravel(), "orders": orders.ravel()}


def users_with_other_columns(rng, n=4000):
    """A row a user, beside a country, a page, an age and a time"""
    is_new = rng.random(n) < 0.5
    bought = rng.random(n) < 0.2 * (1 + 0.1 * is_new)
    columns = {
        "visitor": rng.permutation(n),
        "seen": (
            np.datetime64("2026-09-07T00:00:00") + rng.integers(0, 14 * 86_400, n).astype("m8[s]")
        ).astype(str),
        "arm": arms(is_new),
        "layout": np.where(is_new, "grid", "list"),
        "country": rng.choice(["BR", "IN", "NA", "US"], n),
        "age": rng.integers(18, 80, n),
        "bought": bought * 1,
    }
    return Export(columns, options("bought"), 0.1, delta_method(bought, 1, is_new))


def revenue_of_users(rng, n=6000):
    """A row a user, with revenue that is mostly 0"""
    is_new = rng.random(n) < 0.5
    revenue = ((rng.random(n) < 0.15) * rng.lognormal(3, 0.7, n) * (1 + 0.05 * is_new)).round(2)
    columns = {"arm": arms(is_new), "revenue": revenue}
    return Export(columns, options("revenue"), 0.05, delta_method(revenue, 1, is_new))


def _clicking(rng, n):
    is_new, sessions = rng.random(n) < 0.5, 1 + rng.negative_binomial(1, 0.15, n)
    return is_new, sessions, rng.beta(0.6, 3, n) * (0.9 + 0.09 * is_new)


def clicks_of_sessions(rng, n=3000):
    """A row a user, with clicks out of sessions"""
    is_new, sessions, chances = _clicking(rng, n)
    clicks = rng.binomial(sessions, chances)
    columns = {"arm": arms(is_new), "sessions": sessions, "clicks": clicks}
    return Export(columns, options("clicks", size="sessions"), 0.1, delta_method(clicks, sessions, is_new))


def events_of_users(rng, n=2000):
    """A row an event, with users under an unfamiliar heading"""
    is_new, sessions, chances = _clicking(rng, n)
    user = rng.permutation(np.repeat(np.arange(n), sessions))
    clicked = rng.random(len(user)) < chances[user]
    columns = {
        "ref": np.char.mod("k%x", rng.choice(10**9, n, replace=False))[user],
        "born": rng.integers(1950, 2008, n)[user],
        "arm": arms(is_new[user]),
        "clicked": clicked * 1,
    }
    return Export(
        columns, options("clicked"), 0.1, delta_method(np.bincount(user, clicked), sessions, is_new)
    )


def a_few_users_in_both_arms(rng, n=4000):
    """A row a visit, with 0.5% of users in both arms"""
    is_new = rng.random(n) < 0.5
    bought = rng.random(n) < 0.2 * (1 + 0.1 * is_new)
    twice = n // 200
    columns = {
        "user_id": np.r_[:n, :twice],
        "arm": arms(np.r_[is_new, ~is_new[:twice]]),
        "bought": np.r_[bought, np.ones(twice)].astype(int),
    }
    return Export(columns, options("bought"), 0.1, delta_method(bought[twice:], 1, is_new[twice:]))


def stores_by_week(rng, stores=24, weeks=6):
    """A row for each of 24 stores in each week"""
    is_new = rng.permutation(stores) % 2 == 1
    means = rng.normal(100, 15, stores) * (1 + 0.1 * is_new)
    sales = (means[:, None] + rng.normal(0, 5, weeks) + rng.normal(0, 5, (stores, weeks))).round(1)
    store, week = np.indices(sales.shape).reshape(2, -1)
    columns = {"outlet": store + 101, "week": week + 1, "arm": arms(is_new[store]), "sales": sales.ravel()}
    return Export(columns, options("sales"), 0.1, delta_method(sales.sum(axis=1), weeks, is_new))


def one_row_an_arm(rng):
    """A row of totals an arm"""
    visitors = rng.multinomial(20_000, [0.5, 0.5])
    orders = rng.binomial(visitors, [0.05, 0.055])
    columns = {"arm": ["old", "new"], "visitors": visitors, "orders": orders}
    return Export(columns, {}, 0.1, mantel_haenszel(orders[None], visitors[None]))


def _seasons(rng, days=28):
    visitors = rng.multinomial(rng.integers(4000, 12_000, days), [0.5, 0.5])
    return rng.binomial(visitors, rng.uniform(0.04, 0.12, (days, 1)) * [1, 1.03]), visitors


def days_that_move_both_arms(rng):
    """Daily totals, with good and bad days for both arms"""
    orders, visitors = _seasons(rng)
    return Export(by_day(orders, visitors), options("orders"), 0.03, mantel_haenszel(orders, visitors))


def days_that_move_each_arm(rng, days=35):
    """Daily totals, with good and bad days for each arm apart"""
    visitors = np.full((days, 2), 4000)
    orders = rng.binomial(visitors, rng.gamma(30, 0.1 / 30, (days, 2)) * [1, 1.03])
    ratio = orders[:, 1].sum() / orders[:, 0].sum()
    error = np.std(orders @ [-ratio, 1], ddof=1) * np.sqrt(days) / orders[:, 0].sum()
    return Export(by_day(orders, visitors), options("orders"), 0.03, (ratio - 1, error))


def daily_revenue(rng, days=28):
    """Daily totals of revenue, with no SD"""
    orders, visitors = _seasons(rng, days)
    revenue = rng.gamma(2 * orders, 20).round(2)
    columns = by_day(revenue, visitors)
    columns["revenue"] = columns.pop("orders")
    return Export(columns, options("revenue", size="visitors"), 0.03)


_RAMP = np.repeat([0.05, 0.25, 0.5, 0.8], 5)
_RISING = np.linspace(0.1, 0.2, len(_RAMP))


def totals_as_traffic_ramps_up(rng):
    """Daily totals, as the split goes from 5% to 80%"""
    visitors = rng.multinomial(8000, np.c_[1 - _RAMP, _RAMP])
    orders = rng.binomial(visitors, _RISING[:, None])
    return Export(by_day(orders, visitors), options("orders"), 0.0, mantel_haenszel(orders, visitors))


def users_as_traffic_ramps_up(rng, n=12_000):
    """A row a user, as the split goes from 5% to 80%"""
    day = rng.integers(0, len(_RAMP), n)
    is_new, bought = rng.random(n) < _RAMP[day], rng.random(n) < _RISING[day]
    orders, visitors = (np.bincount(2 * day + is_new, each).reshape(-1, 2) for each in (bought, None))
    columns = {"day": day + 1, "arm": arms(is_new), "bought": bought * 1}
    return Export(columns, options("bought"), 0.0, mantel_haenszel(orders, visitors))


def running_totals(rng):
    """Running totals, with `--cumulative`"""
    orders, visitors = _seasons(rng)
    columns = by_day(orders.cumsum(axis=0), visitors.cumsum(axis=0))
    return Export(columns, options("orders", cumulative=True), 0.03, mantel_haenszel(orders, visitors))


def spend_with_a_covariate(rng, n=3000):
    """A row a user, with `--covariate`"""
    is_new, before = rng.random(n) < 0.5, rng.gamma(3, 10, n).round(2)
    spend = (20 + before + is_new + rng.normal(0, 8, n)).round(2)
    design = np.c_[np.ones(n), is_new, before - before.mean()]
    slopes = np.linalg.solve(design.T @ design, design.T @ spend)
    variance = np.var(spend - design @ slopes) * np.linalg.inv(design.T @ design)[1, 1]
    columns = {"arm": arms(is_new), "before": before, "spend": spend}
    textbook = slopes[1] / slopes[0], np.sqrt(variance) / slopes[0]
    return Export(columns, options("spend", covariates=("before",)), 0.02, textbook)


def subjects_in_both_arms(rng, n=30):
    """A row for each of 30 subjects in each arm"""
    subject, is_new = np.indices((n, 2)).reshape(2, -1)
    scores = (rng.normal(100, 10, n)[subject] * (1 + 0.02 * is_new) + rng.normal(0, 2, 2 * n)).round(1)
    gaps = np.diff(scores.reshape(n, 2)) / scores[::2].mean()
    columns = {"subject": subject + 1, "arm": arms(is_new), "score": scores}
    return Export(columns, options("score"), 0.02, (gaps.mean(), gaps.std(ddof=1) / np.sqrt(n)))


def trials_of_subjects_in_both_arms(rng, n=30):
    """The same, with 10 rows each and an effect that differs by subject"""
    subject, is_new, _ = np.indices((n, 2, 10)).reshape(3, -1)
    effects = rng.normal(0.02, 0.03, n)[subject]
    scores = (rng.normal(100, 10, n)[subject] * (1 + effects * is_new) + rng.normal(0, 2, 20 * n)).round(1)
    gaps = np.diff(scores.reshape(n, 2, 10).mean(axis=2)) / scores[is_new == 0].mean()
    columns = {"tester": subject + 101, "arm": arms(is_new), "score": scores}
    return Export(columns, options("score"), 0.02, (gaps.mean(), gaps.std(ddof=1) / np.sqrt(n)))


def interval(request):
    """The report's, without the quarter of a second that its workbook takes. A test holds the two equal."""
    (metric,) = read_experiment(request).experiment.metrics
    totals, days = metric.totals, list(dict.fromkeys(each.day for each in metric.totals))
    sums, has_spread = np.array([each.sums for each in totals]), totals[0].scatter is not None
    scatter = np.array([each.scatter or np.zeros((sums.shape[1],) * 2) for each in totals])
    rows = Totals(np.array([each.units for each in totals]), sums, scatter, has_spread)
    places = np.array([[each.arm == "new", days.index(each.day)] for each in totals])
    cells = by_arm_and_day(rows if has_spread else rows.as_trials(), *places.T, (2, len(days)))
    posteriors = default_posterior(analyse(cells, metric.outcome).estimates.data())
    return tuple(Uplift(take(posteriors, 1), take(posteriors, 0)).quantile(np.array([0.025, 0.975])))


SHAPES = Shapes(
    [
        *(users_with_other_columns, revenue_of_users, spend_with_a_covariate, clicks_of_sessions),
        *(events_of_users, a_few_users_in_both_arms, stores_by_week, users_as_traffic_ramps_up),
        *(one_row_an_arm, days_that_move_both_arms, days_that_move_each_arm, daily_revenue),
        *(totals_as_traffic_ramps_up, running_totals, subjects_in_both_arms, trials_of_subjects_in_both_arms),
    ],
    interval,
)
