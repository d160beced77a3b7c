"""The regression functions as a user calls them. The data are made up, except for the bioassay."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from xlbayes import parse
from xlbayes_udfs import (
    BAYES_REGRESSION,
    BAYES_REGRESSION_DRAWS,
    BAYES_REGRESSION_PREDICT,
    BAYES_REGRESSION_PRIORS,
    CellError,
)
from xlbayes_udfs.cells import FAULT, NUM, VALUE

BIOASSAY = ([0.0, 1, 3, 5], [-0.86, -0.3, -0.05, 0.73], "logistic", "Flat", 5.0)
X = [1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10]
Y = [2.3, 1.9, 3.4, 3.1, 4.6, 3.8, 5.5, 4.9, 6.8, 6.1]
OUTCOMES = [0.0, 0, 1, 0, 0, 1, 1, 0, 1, 1]
SHOPS = ["north", "East", "west", "east ", "North", "west", "EAST", "north", "west", "east"]


def block(*columns):
    return [list(row) for row in zip(*columns, strict=True)]


def numbers(table, columns=slice(1, 5)):
    assert isinstance(table, list), table.message
    return np.array([row[columns] for row in table[1:]], dtype=float)


def test_flat_linear_regression_is_classical_least_squares():
    line, table = stats.linregress(X, Y), BAYES_REGRESSION(Y, X, None, "Flat", None, None, None, 0.9)
    for row, centre, error in ((0, line.intercept, line.intercept_stderr), (1, line.slope, line.stderr)):
        t = stats.t(8, centre, error)
        assert numbers(table)[row] == pytest.approx([t.mean(), t.std(), *t.interval(0.9)], rel=1e-10)
    squares = np.var(Y) * 10 * (1 - line.rvalue**2)
    assert numbers(table)[2, 2:] == pytest.approx(
        np.sqrt(squares / stats.chi2.ppf([0.95, 0.05], 8)), rel=1e-10
    )
    assert [row[0] for row in table] == ["name", "Intercept", "x1", "Residual SD"]
    assert table[1][5:] == ["", "", pytest.approx(line.intercept)]
    assert table[3][7] == pytest.approx(np.sqrt(squares / stats.chi2.median(8)))


def test_flat_linear_predictions_are_the_classical_intervals():
    line = stats.linregress(X, Y)
    centre, scale = line.intercept + 12 * line.slope, line.stderr * np.sqrt(82.5)
    leverage = 0.1 + 6.5**2 / 82.5
    ends = [
        end
        for extra in (0, 1)
        for end in stats.t.interval(0.95, 8, centre, scale * np.sqrt(leverage + extra))
    ]
    assert BAYES_REGRESSION_PREDICT(Y, X, 12.0, "linear", "Flat")[1][2:] == pytest.approx(
        [*ends, centre], rel=1e-10
    )


@pytest.mark.parametrize("priors", [None, ["StudentT(5, 0, 10)", "Cauchy(0, 5)"]], ids=["exact", "sampled"])
def test_linear_predictions_agree_with_the_draws(priors):
    a, b, sd = numbers(BAYES_REGRESSION_DRAWS(Y, X, None, priors, None, None, 2, 20_000), slice(3)).T
    mean, _, low, high, *following, median = BAYES_REGRESSION_PREDICT(Y, X, 12.0, None, priors)[1]
    assert mean == pytest.approx((a + 12 * b).mean(), abs=0.03)
    assert [(a + 12 * b < end).mean() for end in (low, high)] == pytest.approx([0.025, 0.975], abs=0.008)
    assert median == pytest.approx(np.median(a + 12 * b), abs=0.03)
    chances = [special.ndtr((end - a - 12 * b) / sd).mean() for end in following]
    assert chances == pytest.approx([0.025, 0.975], abs=0.008)


def test_poisson_predictions_match_the_conjugate_answer_for_a_group():
    y, groups, exposure = [12.0, 18, 3, 5, 0], list("aabbb"), [2.0, 3, 1, 4, 0]
    row = BAYES_REGRESSION_PREDICT(y, groups, "B", "poisson", "Flat", exposure, None, None, 0.9, 10.0)[1]
    rate = stats.gamma(8, scale=1 / 5)
    assert row[:4] == pytest.approx([rate.mean(), rate.std(), *rate.interval(0.9)], rel=0.04)
    assert row[6] == pytest.approx(rate.median(), rel=0.04)
    assert row[4:6] == pytest.approx(stats.nbinom.interval(0.9, 8, 1 / 3), abs=1)


def test_laplace_reports_the_maximum_likelihood_fit_and_its_standard_errors():
    design = np.column_stack([np.ones(10), X])
    best = optimize.root(lambda b: (OUTCOMES - special.expit(design @ b)) @ design, [0, 0], tol=1e-13).x
    chance = special.expit(design @ best)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T * chance * (1 - chance) @ design)))
    margin = stats.norm.ppf(0.975) * errors
    table = BAYES_REGRESSION(OUTCOMES, X, "logistic", "Flat", None, "laplace")
    assert table[0] == ["name", "mode", "sd", "low", "high", "Pareto k", "", "median"]
    assert pytest.approx(np.array([best, errors, best - margin, best + margin]), rel=1e-5) == numbers(table).T


def test_a_uniform_prior_does_not_move_the_mode():
    table = BAYES_REGRESSION(*BIOASSAY[:3], ["Flat", "Uniform(0, 30)"], 5.0, "laplace")
    assert table[2][1] == pytest.approx(7.748817, rel=1e-5)


@pytest.mark.parametrize("method", ["mcmc", "vi", "laplace"])
@pytest.mark.parametrize(("family", "y"), [("linear", Y), ("logistic", OUTCOMES), ("poisson", OUTCOMES)])
def test_the_origin_and_unit_of_a_predictor_do_not_matter(method, family, y):
    plain = numbers(BAYES_REGRESSION(y, X, family, None, None, method))[1]
    moved = numbers(BAYES_REGRESSION(y, [1.7e12 + 1e4 * x for x in X], family, None, None, method))[1]
    assert moved * 1e4 == pytest.approx(plain, abs=0.15 * plain[1])


def test_default_priors_leave_room_for_a_year_and_its_square():
    years = np.arange(1990.0, 2020)
    y = ((years - 2005) ** 2 + np.sin(years)).tolist()
    curvature = np.polyfit(years - 2005, y, 2)[0]
    assert BAYES_REGRESSION(y, block(years, years**2))[3][1] == pytest.approx(curvature, rel=1e-4)


SKEWED = np.exp(2 * stats.norm.ppf((np.arange(40) + 0.5) / 40))
EVEN = np.linspace(-1, 1, 41)


@pytest.mark.parametrize(
    ("family", "x", "line", "size"),
    [
        ("logistic", SKEWED, SKEWED - 2, 10),
        ("logistic", EVEN, 25 * EVEN, 5),
        ("logistic", [*EVEN, 1e4], [*(0.6 * EVEN), 1e3], 10),
        ("logistic", [1.0, 2, 3, 1e4, 2e4, 3e4, 4e4], [-2, 0, 2, 99, 99, 99, 99], 20),
        ("poisson", SKEWED, 3 - SKEWED, 1),
        ("poisson", [0.0] * 30 + [1], [0] * 30 + [25], 1),
    ],
)
def test_default_priors_yield_to_clear_data(family, x, line, size):
    y = np.rint(size * (special.expit(line) if family == "logistic" else np.exp(line)))
    flat, default, *one_default = (
        numbers(BAYES_REGRESSION(y, x, family, priors, size, "laplace"))
        for priors in ("Flat", None, ["Flat", None], [None, "Flat"])
    )
    for fitted in one_default:
        assert (abs(fitted[:, 0] - flat[:, 0]) < 0.2 * flat[:, 1]).all()
        assert fitted[:, 1] == pytest.approx(flat[:, 1], rel=0.05)
    # With no prior stated, a logistic fit also takes off maximum likelihood's bias, under an SE.
    assert (abs(default[:, 0] - flat[:, 0]) < flat[:, 1]).all()


def test_a_default_logistic_fit_matches_a_grid():
    table = BAYES_REGRESSION([2.0, 8], ["a", "b"], "logistic", None, 10.0)
    priors = BAYES_REGRESSION_PRIORS([2.0, 8], ["a", "b"], "logistic", None, 10.0)
    middle, effect = np.meshgrid(np.linspace(-4, 4, 201), np.linspace(-5, 11, 401))
    weight = parse(priors[1][1]).pdf(middle) * parse(priors[2][1]).pdf(effect)
    weight *= (1 + (effect / 2 / 1.4) ** 2) ** -0.75
    # Each label gets half a trial at the pooled rate of a half, and keeps its size.
    for successes, sign in ((2.25 / 1.05, -1), (8.25 / 1.05, 1)):
        chance = special.expit(middle + sign * effect / 2)
        weight *= chance**successes * (1 - chance) ** (10 - successes)
    mean = np.average(effect, weights=weight)
    sd = np.average((effect - mean) ** 2, weights=weight) ** 0.5
    assert table[2][1:3] == pytest.approx([mean, sd], abs=0.06 * sd)


def test_a_label_with_no_event_gets_the_rate_of_jeffreys_prior():
    table = BAYES_REGRESSION([4000.0, 0], ["a", "b"], "poisson", None, [4000.0, 100])
    assert table[2][4] == pytest.approx(np.log(stats.gamma.ppf(0.975, 0.5) / 100), abs=0.25)


def test_a_default_logistic_fit_blends_in_trials_at_the_pooled_rate_for_each_label():
    table = BAYES_REGRESSION([30.0, 9999], ["a", "b"], "logistic", None, [1e4, 1e4], "laplace")
    # The joint prior pulls as much as 1.5 / 14.8 of a failure, at an effect of that size.
    assert table[1][1] + table[2][1] == pytest.approx(np.log(10_000 / (1.25 + 1.5 / 14.8)), abs=0.05)
    # At a half, that trial would make an event likelier under a label that has never had one.
    rare = BAYES_REGRESSION([10.0, 0], ["a", "b"], "logistic", None, [1e4, 30], "laplace")
    assert rare[2][1] < 0


def test_one_extreme_row_neither_pins_a_slope_nor_stops_the_sampler():
    # The others show no slope, and the last rules out only a negative one, so it is half a normal.
    error = (2.5 * EVEN @ EVEN) ** -0.5
    for priors in (None, "Flat"):
        table = BAYES_REGRESSION([5.0] * 41 + [10.0], [*EVEN, 1e4], "logistic", priors, 10.0)
        assert [table[2][7], table[2][4]] == pytest.approx(
            stats.halfnorm.ppf([0.5, 0.975], scale=error), rel=0.08
        )


def test_the_priors_shown_are_those_used():
    table = BAYES_REGRESSION_PRIORS(OUTCOMES, X, "logistic", [None, "Cauchy(0, 1)"], None, 4)
    assert table[1:] == [
        ["Intercept, at the mean of x", "Normal(mean=0, sd=2.5)"],
        ["x1", "Cauchy(location=0, scale=1)"],
        ["", ""],
    ]
    doses = ([1.0, 4, 12, 19, 20, 20, 20], [1.0, 3, 10, 30, 100, 300, 1000], "logistic")
    shown = BAYES_REGRESSION_PRIORS(*doses, None, 20.0)[2][1]
    stated, default = (
        numbers(BAYES_REGRESSION(*doses, priors, 20.0, "laplace"))
        for priors in (["Flat", shown], ["Flat", None])
    )
    assert stated == pytest.approx(default, rel=1e-3)  # the text has three digits


def test_the_range_of_one_trial_follows_from_its_chance():
    table = BAYES_REGRESSION_PREDICT(
        [10.0, 40, 500, 990], list("abcd"), list("abcd"), "logistic", None, 1000.0
    )
    assert [row[4:6] for row in table[1:]] == [[0, 0], [0, 1], [0, 1], [1, 1]]


def test_a_predicted_probability_keeps_its_mean_however_near_0():
    assert 0 < BAYES_REGRESSION_PREDICT([0.0, 0, 1, 1] * 9, X[:4] * 9, -3.0, "logistic")[1][0] < 1e-4


def test_bounded_priors_work_with_an_uncentred_predictor():
    years = [2000 + x for x in X]
    table = BAYES_REGRESSION(Y, years, None, ["Uniform(-1e4, 1e4)", "Uniform(0, 10)", "Jeffreys"])
    exact = numbers(BAYES_REGRESSION(Y, years, None, "Flat"))
    assert (abs(numbers(table) - exact) < 0.25 * exact[:, 1:2]).all()


def test_data_overrule_a_heavy_tailed_prior_in_the_wrong_units():
    y, x, trials = [10.0, 30, 55, 80], [1e-6, 2e-6, 3e-6, 4e-6], 100.0
    sceptical = numbers(BAYES_REGRESSION(y, x, "logistic", ["Flat", "Cauchy(0, 2.5)"], trials))
    assert sceptical[1, 0] == pytest.approx(
        numbers(BAYES_REGRESSION(y, x, "logistic", "Flat", trials))[1, 0], rel=0.05
    )


@pytest.mark.parametrize("method", ["mcmc", "vi", "laplace"])
def test_two_peaks_that_both_matter_are_refused(method):
    y, x = [30.0, 36, 50, 58], [0.001, 0.002, 0.003, 0.004]
    error = BAYES_REGRESSION(y, x, "logistic", ["Flat", "Cauchy(0, 0.1)"], 100.0, method)
    assert "x1 has separate peaks" in error.message


def test_a_seed_repeats_exactly_and_the_table_summarises_its_draws():
    table = BAYES_REGRESSION(*BIOASSAY, None, 7)
    assert table == BAYES_REGRESSION(*BIOASSAY, None, 7)
    assert table != BAYES_REGRESSION(*BIOASSAY, None, -7)
    assert table[0][5:] == ["R-hat", "ESS", "median"]
    many = BAYES_REGRESSION_DRAWS(*BIOASSAY, None, 7, 60_000)
    assert len(many) == 60_001
    assert BAYES_REGRESSION_DRAWS(*BIOASSAY, None, 7, 3, 4) == [[*row, "", ""] for row in many[:4]]
    assert numbers(many, slice(2)).mean(axis=0) == pytest.approx(numbers(table)[:, 0], rel=0.03)


def test_headings_blanks_and_text_read_as_the_clean_numbers_do():
    north, west = ([float(shop.lower() == level) for shop in SHOPS] for level in ("north", "west"))
    clean = BAYES_REGRESSION(Y, block(X, north, west))
    y = [None, "Sales", *map(str, Y[:4]), None, *Y[4:], ""]
    columns = [
        [None, name, *cells[:4], cells[0], *cells[4:], None]
        for name, cells in (("Price", X), ("Shop", SHOPS))
    ]
    spare = [None, "Unused", *[None] * 12]
    table = BAYES_REGRESSION(
        y, block(columns[0], spare, columns[1]), None, [None] * 12, spare, None, None, None, 8
    )
    assert [row[0] for row in table[1:]] == [
        "Intercept",
        "Price",
        "Shop: North",
        "Shop: west",
        "Residual SD",
        "",
        "",
    ]
    assert numbers(table[:6]) == pytest.approx(numbers(clean))


def test_data_along_rows_and_outcomes_in_words():
    words = [["yes" if outcome else "No" for outcome in OUTCOMES]]
    assert BAYES_REGRESSION(words, [X], "Logistic") == BAYES_REGRESSION(OUTCOMES, X, "logistic")
    assert BAYES_REGRESSION_PREDICT([Y], [X], [[3.0, 4.0]]) == BAYES_REGRESSION_PREDICT(Y, X, [3.0, 4.0])


def test_the_order_of_rows_does_not_change_a_sampled_result():
    backwards = BAYES_REGRESSION(OUTCOMES[::-1], X[::-1], "logistic")
    assert numbers(backwards) == pytest.approx(numbers(BAYES_REGRESSION(OUTCOMES, X, "logistic")), rel=1e-6)


def test_each_new_row_stands_alone():
    y, x = ["Sales", *Y], block(["Price", *X], ["Shop", *SHOPS])
    rows = [["west", 3.0], [None, None], ["south", 3.0], ["east", None], ["east", CellError("#N/A")]]
    table = BAYES_REGRESSION_PREDICT(y, x, [["shop", "PRICE"], *rows])
    assert table[0] == ["mean", "sd", "low", "high", "next low", "next high", "median"]
    assert table[1] == pytest.approx(BAYES_REGRESSION_PREDICT(y, x, [[3.0, "West"]])[1])
    assert [row[0] for row in table[2:]] == ["", CellError(NUM), CellError(VALUE), CellError("#N/A")]


def test_a_mean_that_does_not_exist_is_an_error_in_its_own_cell():
    row = BAYES_REGRESSION(Y[:3], X[:3], None, "Flat")[2]
    assert row[1:3] == [CellError(NUM)] * 2
    assert row[3] < 0.55 < row[4]


TWICE = block(X, [2 * x + 1 for x in X])


@pytest.mark.parametrize(
    ("arguments", "code", "reason"),
    [
        (([0.0, 0, 1, 1], X[:4], "logistic", "Flat"), NUM, "separates"),
        (([0.0, 0, 1, 1, 1], [1.0, 2, 2, 3, 4], "logistic", "Flat", None, "laplace"), NUM, "separates"),
        (([3.0, 2, 0, 0], list("aabb"), "poisson", "Flat", None, "vi"), NUM, "separates"),
        (([0.0] * 10, X, "logistic", ["Flat", "Normal(0, 1)"]), NUM, "separates"),
        ((Y, TWICE, "linear", "Flat"), NUM, 'one of "x1", "x2" follows'),
        ((OUTCOMES, TWICE, "logistic", "Flat"), NUM, "collinear"),
        ((X, X), NUM, "fits y exactly"),
        ((Y[:2], X[:2]), NUM, "2 rows for 2 coefficients"),
        (([4.0] * 10, X), NUM, "nothing to explain"),
        ((Y, block(X, [1.0] * 10)), NUM, "intercept is added for you"),
        ((Y, [1e200 * x for x in X]), NUM, "change its unit"),
        ((Y, X[:9]), VALUE, "x has 9 rows, but y has 10"),
        ((Y, [*X[:9], None]), VALUE, "blank in row 10"),
        ((Y, [*X[:9], "NA"]), VALUE, '"NA" in row 10'),
        ((Y, [f"{x:.0f},500" for x in X]), VALUE, "amounts stored as text"),
        ((["NA", *Y[1:]], X), VALUE, "y has text in row 1"),
        (([*OUTCOMES[:9], "NA"], X, "logistic"), VALUE, '"NA" in row 10'),
        ((Y, [*X[:9], CellError("#REF!", "its own")]), "#REF!", "its own"),
        ((Y, X, "poisson"), NUM, "whole number"),
        ((X, Y, "logistic"), NUM, "y is 2 in row 2"),
        ((X, Y, "poisson", None, 0.0), NUM, "0 for its exposure"),
        ((Y, X, "linear", None, X), VALUE, "no trials or exposure"),
        ((Y, X, "linear", "Normal(0, 1)"), NUM, "needs a cell for each"),
        ((Y, X, "linear", [None, "Poisson(3)"]), NUM, "continuous"),
        ((Y, X, "linear", [None, None, "Normal(0, 1)"]), NUM, "PRIOR_TRUNCATE"),
        ((Y, X, "linear", [None, "Mixture(0.5*Normal(0, 1), 0.5*Normal(9, 1))"]), NUM, "mixture"),
        ((Y, X, "linear", [None, "Uniform(-1, 0)"], None, "laplace"), NUM, "edge of its prior"),
        ((Y, X, None, None, None, None, None, None, 3), NUM, "the table needs 4"),
        ((Y * 20, [f"id{n}" for n in range(200)]), NUM, "the limit is 100"),
    ],
)
def test_refusals_say_why(arguments, code, reason):
    error = BAYES_REGRESSION(*arguments)
    assert error == CellError(code)
    assert reason in error.message


def test_default_priors_cope_with_separation_and_collinearity():
    assert numbers(BAYES_REGRESSION([0.0, 0, 1, 1], X[:4], "logistic"))[1, 0] > 0
    twice, once = (numbers(BAYES_REGRESSION_PREDICT(Y, x, x), slice(4)) for x in (TWICE, X))
    assert twice == pytest.approx(once, rel=0.01)


@given(st.lists(st.tuples(st.integers(-4, 4), st.integers(-2, 2), st.booleans()), min_size=6, max_size=12))
def test_separation_is_found_exactly_when_a_linear_program_finds_it(rows):
    *x, y = np.array(rows, dtype=float).T
    signed = np.column_stack([np.ones(len(y)), *x]) * (2 * y - 1)[:, None]
    reach = optimize.linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(y)), bounds=(-1, 1)).fun
    improper = np.linalg.matrix_rank(signed) < 3 or reach < -1e-9
    result = BAYES_REGRESSION(y, np.transpose(x), "logistic", "Flat", None, "laplace")
    assert isinstance(result, CellError) == improper


CELLS = st.sampled_from([0.0, 1.0, 1.0, 2.0, 7.0, -3.5, 1e-300, 1e300, 1e15, None, "a", "b", True])


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6),
    st.sampled_from(["linear", "logistic", "poisson"]),
)
def test_no_cells_cause_a_fault(rows, family):
    y, x = map(list, zip(*rows, strict=True))
    assert BAYES_REGRESSION_PREDICT(y, x, x, family, None, None, "laplace") != CellError(FAULT)
