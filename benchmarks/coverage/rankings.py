"""Exports to rank. The truth is the figure of the first item by name, which is drawn like the rest."""

import numpy as np

from benchmarks.coverage.shapes import Export, Shapes
from xlbayes_reports import make_report

_STARS = np.arange(1, 6)


def _names(items):
    return np.array([f"P{each}" for each in items])


def _sizes(rng, count=40):
    return np.ceil(rng.lognormal(2.5, 1, count)).astype(int)


def stars_in_rows(rng):
    """A row for each rating, mostly of 4 or 5 stars"""
    chances = rng.beta(3, 1, 40)
    item = np.arange(40).repeat(_sizes(rng))
    return Export(
        {"product": _names(item), "stars": 1 + rng.binomial(4, chances[item])}, {}, 1 + 4 * chances[0]
    )


def a_count_for_each_star(rng):
    """A column for each star, with reviewers who love or hate"""
    shares = rng.dirichlet([1.5, 0.6, 1, 2.5, 7], 40)
    counts = rng.multinomial(_sizes(rng), shares)
    columns = {f"{stars} star": counts[:, stars - 1] for stars in _STARS}
    return Export({"product": _names(range(40)), **columns}, {}, shares[0] @ _STARS)


def one_item_is_wild(rng):
    """Amounts, where the item judged has 5 rows and 25 times the others' SD"""
    means, item = rng.normal(22, 2, 21), np.arange(21).repeat([5] + [60] * 20)
    amounts = rng.normal(means[item], np.where(item == 0, 50, 2))
    return Export({"store": _names(item), "margin": amounts.round(2)}, {}, means[0])


def amounts_with_a_long_tail(rng):
    """Log-normal amounts, about 12 to an item"""
    means, item = rng.normal(22, 4, 40), np.arange(40).repeat(_sizes(rng))
    amounts = means[item] * rng.lognormal(-0.18, 0.6, item.size)
    return Export({"store": _names(item), "basket": amounts.round(2)}, {}, means[0])


def amounts_with_a_very_long_tail(rng):
    """The same, with an SD of three times the mean, and items that differ by half"""
    means, item = rng.lognormal(3, 0.5, 40), np.arange(40).repeat(_sizes(rng))
    amounts = means[item] * rng.lognormal(-1.125, 1.5, item.size)
    return Export({"store": _names(item), "basket": amounts.round(2)}, {}, means[0])


def amounts_that_are_mostly_zero(rng):
    """Revenue from the one visit in five that buys"""
    means, item = rng.lognormal(2, 0.3, 40), np.arange(40).repeat(_sizes(rng))
    amounts = means[item] * rng.lognormal(-0.5, 1, item.size) * 5 * (rng.random(item.size) < 0.2)
    return Export({"store": _names(item), "basket": amounts.round(2)}, {}, means[0])


def _sales(rng, visits, chances, baskets):
    """With the truth for each store."""
    item = np.arange(len(visits)).repeat(visits)
    amounts = baskets[item] * rng.lognormal(-0.5, 1, item.size) * (rng.random(item.size) < chances[item])
    return item, amounts.round(2), chances * baskets


def about_one_purchase_an_item(rng):
    """Revenue from about one purchase an item"""
    visits = rng.poisson(18, 40) + 2
    item, amounts, means = _sales(rng, visits, rng.beta(4, 76, 40), rng.lognormal(3, 0.5, 40))
    return Export({"store": _names(item), "basket": amounts}, {}, means[0])


def the_lowest_item(rng):
    """The item with the lowest raw figure, where nine amounts in ten are 0"""
    visits = 5 * _sizes(rng)
    item, amounts, means = _sales(rng, visits, rng.beta(3, 27, 40), rng.lognormal(3, 0.3, 40))
    lowest = np.lexsort([-visits, np.bincount(item, amounts) / visits])[0]
    return Export({"store": _names((item - lowest) % 40), "basket": amounts}, {}, means[lowest])


def dear_items_sell_less(rng):
    """Revenue, where the dearer items sell less often"""
    prices = rng.lognormal(3, 0.6, 40)
    chances = np.minimum(rng.lognormal(0.7, 0.3, 40) / prices, 1)
    item, amounts, means = _sales(rng, 5 * _sizes(rng), chances, prices)
    return Export({"store": _names(item), "basket": amounts}, {}, means[0])


def three_items_with_few_purchases(rng):
    """Revenue of three items, with about four purchases each"""
    item, amounts, means = _sales(rng, [80] * 3, rng.beta(5, 95, 3), rng.lognormal(3, 0.5, 3))
    return Export({"store": _names(item), "basket": amounts}, {}, means[0])


def ids_that_differ_in_case(rng):
    """Yes or no, for IDs that differ only in case"""
    chances, item = rng.beta(2, 5, 6), np.arange(6).repeat(150)
    names = np.array(["A1bC", "a1Bc", "k7Qz", "K7qZ", "m2Xw", "t9Yd"])
    return Export(
        {"clip_id": names[item], "liked": 1 * (rng.random(item.size) < chances[item])}, {}, chances[0]
    )


def daily_totals_that_swing(rng):
    """Clicks of views for each advert and day, with days that differ"""
    chances, item = rng.beta(20, 180, 30), np.arange(30).repeat(7)
    clicks = rng.binomial(400, rng.beta(100 * chances[item], 100 * (1 - chances[item])))
    return Export(
        {"advert": _names(item), "views": np.full(item.size, 400), "clicks": clicks}, {}, chances[0]
    )


def _interval(request):
    named = make_report("ranking", request).compute().named
    return named["lows"][0][0], named["highs"][0][0]


_DRAWS = (
    *(stars_in_rows, a_count_for_each_star, one_item_is_wild, amounts_with_a_long_tail),
    *(amounts_with_a_very_long_tail, amounts_that_are_mostly_zero, about_one_purchase_an_item),
    *(the_lowest_item, dear_items_sell_less, three_items_with_few_purchases),
    *(ids_that_differ_in_case, daily_totals_that_swing),
)
SHAPES = Shapes(_DRAWS, _interval)
