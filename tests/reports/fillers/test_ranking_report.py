"""Ratings and amounts to rank, and every sentence of the ranking."""

import numpy as np
import pytest
from scipy import stats

from support.templates import run
from xlbayes_reports import Request, make_report
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates import ranking
from xlbayes_workbooks.templates._groups import Tally


@pytest.fixture
def report(tmp_path):
    def results(heading, rows, **options):
        path = tmp_path / "items.csv"
        path.write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]), encoding="utf-8")
        made = make_report("ranking", Request(path, **options))
        computed = made.compute()
        assert computed.failures == []
        return {**computed.named, **made.lists(computed.named), "source": made.source}

    return results


STARS = {
    "A": (0, 0, 0, 1, 40),
    "B": (10, 4, 20, 50, 200),
    "C": (30, 2, 1, 2, 33),
    "D": (0, 0, 0, 0, 2),
    "E": (3, 0, 0, 0, 0),
}
ROWS = [(name, stars) for name, counts in STARS.items() for stars in np.repeat(range(1, 6), counts)]
LONG = [(name, stars, count) for name, counts in STARS.items() for stars, count in enumerate(counts, 1)]
WIDE = [(name, *counts) for name, counts in STARS.items()]


def test_one_sd_stands_for_a_column_of_them(report):
    rows = [(f"Film {at}", 3 + at / 5, 4 * at * at + 2) for at in range(9)]
    expected = report("film,rating,reviews,sd", [(*row, 1.1) for row in rows])["groups"]
    assert report("film,rating,reviews", rows, sd="1.1")["groups"] == [
        pytest.approx(each) for each in expected
    ]
    with pytest.raises(InputError, match="One for all will do"):
        report("film,rating,reviews", rows)


def test_stars_stay_within_their_scale(report):
    result = report("product,stars", ROWS)
    assert all(1 <= each["low"] < each["mean"] < each["high"] <= 5 for each in result["groups"])
    assert [each["name"] for each in result["groups"]] == list("ADBCE")
    # With plenty of ratings an interval is the textbook's, for those that divide opinion too.
    for each in result["groups"][2:4]:
        own = [stars for name, stars in ROWS if name == each["name"]]
        assert each["high"] - each["low"] == pytest.approx(3.92 * stats.sem(own), rel=0.1)
    assert result["finding_1"].endswith(" out of 5.")


@pytest.mark.parametrize(
    ("heading", "rows", "options"),
    [
        ("product,1,2,3,4,5", [[cell or "" for cell in row] for row in WIDE], {}),
        (
            "product,5 stars,4 stars,3 stars,2 stars,1 star",
            [(name, *counts[::-1]) for name, *counts in WIDE],
            {},
        ),
        (
            "product,one_star,two_star,three_star,four_star,five_star,total",
            [(*row, sum(row[1:])) for row in WIDE],
            {},
        ),
        (
            "product,ratings_1,ratings_2,ratings_3,ratings_4,ratings_5",
            [*WIDE, ("Total", 43, 6, 21, 53, 275)],
            {},
        ),
        ("product,stars,count", LONG, {}),
        ("product,Sterne,Anzahl", LONG, {}),
        ("product,rating,reviews", LONG, {"size": "reviews"}),
        ("product,y,people", LONG, {"count": "people"}),
    ],
)
def test_a_count_for_each_star_gives_what_the_rows_give(report, heading, rows, options):
    expected = report("product,stars", ROWS)["groups"]
    assert report(heading, rows, **options)["groups"] == [pytest.approx(each) for each in expected]


def test_a_count_of_unfamiliar_name_is_not_ignored(report):
    with pytest.raises(InputError, match=r"guests may be how many.*--count.*--size 1"):
        report("hotel,stars,guests", LONG, metrics=("stars",))
    assert len(report("hotel,stars,guests", LONG, metrics=("stars",), size="1")["groups"]) == 5
    rows = [(*row, at % 4 + 1) for at, row in enumerate(ROWS)]
    assert "Not used: guests" in report("hotel,stars,guests", rows, metrics=("stars",))["source"]


@pytest.mark.parametrize(("yes", "no", "options"), [("yes", "no", {}), (1, 0, {"count": "count"})])
def test_a_count_for_each_answer(report, yes, no, options):
    result = report(
        "item,liked,count", [("A", yes, 30), ("A", no, 5), ("B", yes, 10), ("B", no, 20)], **options
    )
    assert [(each["n"], each["observed"]) for each in result["groups"]] == [(35, 30 / 35), (30, 10 / 30)]


@pytest.mark.parametrize(("heading", "rows"), [("product,stars", ROWS), ("product,1,2,3,4,5", WIDE)])
def test_where_keeps_some_rows(report, heading, rows):
    result = report(
        f"{heading},shop", [(*row, row[0] in "BC") for row in rows], group="product", where=("shop=true",)
    )
    assert [each["name"] for each in result["groups"]] == ["B", "C"]
    assert result["source"].endswith("Only rows where shop=true.")


def test_a_stray_among_stars_is_named(report):
    with pytest.raises(InputError, match='row 2 has "44"'):
        report("product,stars", [("A", 44), *ROWS])


def test_a_share_for_each_star_is_refused(report):
    with pytest.raises(InputError, match="whole count"):
        report("product,1,2,3,4,5", [("A", 0.1, 0.1, 0.1, 0.2, 0.5), ("B", 0, 0, 0, 0.5, 0.5)])


@pytest.mark.parametrize(
    ("heading", "values", "scale"),
    [
        ("rating", [0.5, 3, 4.5], (0.5, 5)),
        ("rating", [0, 0, 0, 5, 1], (0, 5)),
        ("score", [2, 6, 9], (1, 10)),
        ("score", [20, 60, 100], (0, 100)),
        ("score", [20, 60, 93], (None, None)),
        ("startup", [2, 6, 9], (None, None)),
        ("answer", [3, 4, 5], (1, 5)),
        ("minutes", [2.25, 3, 4], (None, None)),
    ],
)
def test_a_scale_is_taken_only_where_there_is_one(report, heading, values, scale):
    result = report(f"item,{heading}", [(f"P{at % 7}", values[at % len(values)]) for at in range(60)])
    assert (result["outcome"], result["scale_low"], result["scale_high"]) == ("averages", *scale)


def test_many_ratings_show_a_scale_of_seven(report):
    assert report("item,rating", [(f"P{at % 5}", 1 + at % 7) for at in range(210)])["scale_high"] == 7


def test_a_wild_item_is_not_given_the_others_precision(report):
    rng = np.random.default_rng(1)
    rows = [(f"S{at}", amount) for at in range(12) for amount in rng.normal(20 + at / 2, 2, 100).round(2)]
    result = report("store,basket", [*rows, *(("Wild", amount) for amount in (1, 2, 3, 4, 150))])
    by_name = {each["name"]: each["high"] - each["low"] for each in result["groups"]}
    assert result["leader"] == "S11"
    assert by_name["S11"] == pytest.approx(3.92 * 0.2, rel=0.1)
    assert by_name["Wild"] > 8 * by_name["S11"]


def test_the_leader_among_skewed_amounts_gets_the_width_of_its_own_size(report):
    rng = np.random.default_rng(3)
    rows = [(f"S{at}", 2**at * each) for at in range(12) for each in rng.lognormal(0, 0.7, 40).round(3)]
    result = report("store,basket", rows)
    relative_error = stats.lognorm(0.7).std() / stats.lognorm(0.7).mean() / 40**0.5
    for each in result["groups"]:
        assert np.log(each["high"] / each["low"]) == pytest.approx(3.92 * relative_error, rel=0.15)
    assert result["population"].startswith("LogNormal")
    assert not report("store,basket", [*rows, ("S5", -1)])["is_skewed"]


def test_an_item_that_never_sold_is_bounded_as_its_share_of_buyers_is(report):
    rows = [(f"S{at}", 20.5 * (visit < 10 * at)) for at in range(8) for visit in range(200)]
    amounts = {each["name"]: each for each in report("store,basket", rows)["groups"]}
    shares = report("store,bought", [(name, int(each > 0)) for name, each in rows])["groups"]
    for share in shares:
        assert amounts[share["name"]]["high"] == pytest.approx(20.5 * share["high"], rel=0.01)


def test_an_item_far_from_all_the_others_keeps_its_own_interval(report):
    rows = [*((f"T{at}", 400, 195 + at % 11) for at in range(300)), ("Odd", 60, 50)]
    odd, *others = report("team,trials,wins", rows)["groups"]
    assert (odd["low"], odd["high"]) == pytest.approx(stats.beta(50.5, 10.5).interval(0.95))
    assert max(each["high"] - each["low"] for each in others) < 0.05


def test_ids_that_differ_in_case_are_different_items(report):
    rows = [
        (name, int(at % 10 < wins))
        for name, wins in (("aB3x", 1), ("Ab3X", 6), ("zz", 3))
        for at in range(100)
    ]
    result = report("video_id,liked", rows)
    assert [each["name"] for each in result["groups"]] == ["Ab3X", "zz", "aB3x"]
    assert "Kept apart, differing only in letter case" in result["source"]


@pytest.mark.parametrize(("swing", "is_tested"), [(1e9, True), (50, False)])
def test_daily_totals_get_the_width_of_their_own_spread(report, swing, is_tested):
    rng = np.random.default_rng(2)
    chances = np.linspace(0.1, 0.5, 6)[:, None]
    clicks = rng.binomial(500, rng.beta(swing * chances, swing * (1 - chances), (6, 60)))
    result = report(
        "advert,views,clicks", [(f"A{at}", 500, each) for at, days in enumerate(clicks) for each in days]
    )
    widths = [each["high"] - each["low"] for each in result["groups"]]
    assert np.mean(widths) == pytest.approx(3.92 * stats.sem(clicks / 500, axis=1).mean(), rel=0.1)
    assert ("observations that are independent" in result["status"]) == is_tested


def shares(*records, best="highest"):
    return ranking.Items([Tally(*record) for record in records], "yes/no", "wins", best, "team")


SPREAD = [
    ("A", 400, 320),
    ("B", 400, 200),
    ("C", 400, 205),
    ("D", 400, 195),
    ("E", 400, 150),
    ("F", 400, 160),
]
SENTENCES = {
    "highest": (
        shares(*SPREAD),
        "A ranks first of 6 for wins, at an estimated 79.",
        "against 51.",
        "for the average team.",
        "1 is clearly better than average, and 2 clearly worse. The leader's interval overlaps no other.",
        "A leads on raw figures too, with 80.0%.",
    ),
    "lowest": (
        shares(*SPREAD, best="lowest"),
        "E ranks first of 6",
        "2 are clearly better than average, and 1 clearly worse. The leader's interval overlaps 1 other.",
        "E leads on raw figures too, with 37.5%.",
    ),
    "lucky": (
        shares(*SPREAD, ("G", 2, 2)),
        "On raw figures G would lead, with 100.0% from a sample of 2; allowing for luck, it ranks 2.",
    ),
    "alike": (shares(*SPREAD[1:4]), "no clear evidence that the 3 items differ in wins"),
    "too little": (
        shares(("A", 2, 2), ("B", 1, 1)),
        "too little data to tell whether the 2 items",
        "WARNING: There is too little",
    ),
    "an outlier": (
        shares(*((f"T{at}", 400, 195 + at % 11) for at in range(300)), ("Odd", 60, 50)),
        "WARNING: Odd stands far from the others",
    ),
}


@pytest.mark.parametrize("case", SENTENCES)
def test_what_the_workbook_says(case):
    items, *phrases = SENTENCES[case]
    named = run(ranking.build(items))
    text = "\n".join(text for name, text in named.items() if name.startswith(("finding_", "status")))
    assert [phrase for phrase in phrases if phrase not in text] == [], text


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ({"sds": [1, None, 0.5]}, "Assumptions that passed"),
        ({"sd": 1}, "Assumptions that passed"),
        ({"sd": 1, "scale_high": 4}, "every average between them"),
        ({"sd": 1, "scale_high": None}, "both ends of the scale"),
        ({}, "give the SD"),
    ],
)
def test_stars_typed_by_hand(cells, status):
    typed = {"totals": [4.9, 5, 3.1], "outcome": "averages", "scale_low": 1, "scale_high": 5} | cells
    named = run(ranking.build(shares(("A", 30, 1), ("B", 1, 1), ("C", 12, 1))), **typed)
    assert status in named["status"]
    assert not named["checks_pass"] or max(high for (high,) in named["highs"]) <= 5


def test_a_name_that_is_a_number_is_not_mistaken_for_a_figure(report):
    result = report("store,visits,sales", [(319, 900, 400), (12, 900, 100), (7, 900, 200)], group="store")
    assert result["finding_2"].startswith("Store 319 has an estimate of")


def test_means_of_amounts_with_a_long_tail_are_ranked(report):
    rows = [("A", 10, 4000, 12), ("B", 12, 5000, 15), ("C", 9, 7000, 11), ("D", 14, 4000, 20)]
    result = report("store,mean,n,sd", rows)
    assert result["is_skewed"]
    assert [each["mean"] for each in result["groups"]] == pytest.approx([14, 12, 10, 9], rel=0.01)


@pytest.mark.parametrize(("heading", "options"), [("Freq", {}), ("calls", {"count": "calls"})])
def test_one_value_can_mean_yes_in_rows_or_in_a_table_of_counts(report, heading, options):
    counts = [("A", "won", 5), ("A", "lost", 30), ("A", "open", 9), ("B", "won", 12), ("B", "lost", 7)]
    rows = [(name, fate) for name, fate, count in counts for _ in range(count)]
    for result in (
        report("agent,status", rows, metrics=("status=won",)),
        report(f"agent,status,{heading}", counts, metrics=("status=won",), **options),
    ):
        assert [each["observed"] for each in result["groups"]] == pytest.approx([12 / 19, 5 / 44])
    with pytest.raises(InputError, match="No row has"):
        report("agent,status", rows, metrics=("status=wno",))
    with pytest.raises(InputError, match="name it with --count"):
        report("agent,status,calls", counts, metrics=("status=won",))


def test_a_table_of_how_often_each_count_occurs_is_not_taken_for_rows(report):
    rows = [(name, orders, 50 - 20 * orders + at) for at, name in enumerate("ABCDE") for orders in range(3)]
    with pytest.raises(InputError, match="name it with --count"):
        report("store,orders,Freq", rows, metrics=("orders",))


@pytest.mark.parametrize(("size", "reason"), [(None, "trials or exposure"), ("1", "more items need")])
def test_a_namesake_does_not_give_the_spread_of_every_item(report, size, reason):
    rows = [(f"Film {at % 40}", 1 + at * 7 % 40 / 10 + at // 40, 9 + at) for at in range(41)]
    with pytest.raises(InputError, match=reason):
        report("film,rating,votes", rows, metrics=("rating",), size=size)
