"""Models as people type them in cells."""

import numpy as np
import pytest
from scipy import stats

import xlbayes_udfs as x
from xlbayes import cache
from xlbayes.sampling.hmc import FramedChains
from xlbayes_udfs import CellError

MODEL = [
    ["mu", "Normal(0, 5)"],
    ["t[shop]", "Normal(mu, 1)"],
    ["y", "Normal(t[shop], 1)"],
    ["gap", 't["A"] - t[B]'],
]
DATA = [["shop", "y"], ["A", 1.0], ["B", 3.0], ["A", 2.0]]
RISK = [
    ["volume", "Normal(100, 20)"],
    ["income", "3*volume"],
    ["outlay", "2*volume + fixed"],
    ["fixed", "Normal(50, 10)"],
]


def test_the_table():
    table = x.BAYES_MODEL([*MODEL, ["k", 3.0], ["rows", "2*y"]], DATA)
    assert table[0] == ["name", "mean", "sd", "low", "high", "R-hat", "ESS", "median"]
    assert [row[0] for row in table[1:]] == ["mu", "t[A]", "t[B]", "gap"]
    assert all(row[5] < 1.01 and row[6] > 2000 for row in table[1:])
    assert x.BAYES_MODEL(RISK)[1][1:7] == pytest.approx([100, 20, 60.80072, 139.19928, "", ""])


def test_a_messy_sheet_gives_the_same_table():
    model = [["My model", None], ["Name", "Definition"], [" mu", "=normal(0; 5)"], [None, ""], *MODEL[1:]]
    data = [["Sales", None, None], ["Shop", "Y", "notes"], ["A", "1,0", CellError("#N/A")], [None] * 3]
    data += [["B", 3.0, None], ["B", "", "closed"], ["a ", 2.0, None], [None] * 3]
    assert x.BAYES_MODEL(model, data) == x.BAYES_MODEL(MODEL, DATA)


def test_words_for_outcomes_and_failures():
    model = [["r", "Gamma(1, 1)"], ["hours", 'Censored(Exponential(r*(1 + (site="new"))), status)']]
    data = [["hours", "status", "site"], [1.0, "failed", "old"], [2.0, "running", "New"], [4.0, "F", "old"]]
    assert x.BAYES_MODEL(model, data)[1][1] == pytest.approx(3 / 10, abs=0.01)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            [["mu", "Normal(0, 1)"], ["y", "Normal(mo, 1)"]],
            'line y, the name "mo" is not defined; the nearest is mu',
        ),
        ([["mu", "Nromal(0, 1)"], ["y", "Normal(mu, 1)"]], "the nearest is Normal"),
        (
            [["total", "incme"], ["income", "Normal(0, 1)"], ["y", "Normal(income, 1)"]],
            "the nearest is income",
        ),
        ([["mu", "Normal(0, 1)"], ["yy", "Normal(mu, 1)"]], 'such as "y"; the nearest is yy'),
        ([["t[shp]", "Normal(0, 1)"], ["y", "Normal(t[shp], 1)"]], "the nearest is shop"),
        ([*MODEL[:3], ["c", 't["C"]']], 'line c, there is no "C" in t; it has A, B'),
        ([["t[shop]", "Normal(y, 1)"]], "one value for each shop, but is blank or differs for A"),
        ([["a", "Normal(b, 1)"], ["b", "a + 1"]], "circle: a uses b uses a"),
        ([["y", "Normal(y, 1)"]], "circle"),
        ([["a", "1"], ["A", "2"]], "Two lines are named A"),
        ([["mu", "Normal(0, 1)"], ["y", "mu + 1"]], "must be the proper distribution"),
        ([["mu", "Normal(0, 1)"], [None, "Normal(mu, 1)"]], "Row 2 of model"),
        ([["a", "Normal(0, 1)"], ["y", "Mixture(0.5*a, 0.5*Normal(3, 1))"]], "must be written out"),
        ([["mu"], ["y"]], "two columns"),
    ],
)
def test_a_slip_names_its_line(model, message):
    error = x.BAYES_MODEL(model, DATA)
    assert error.code == "#VALUE!"
    assert message in error.message


def test_a_blank_predictor_beside_an_observation_is_named():
    error = x.BAYES_MODEL(MODEL, [*DATA, [None, 4.0]])
    assert "shop is blank in row 4" in error.message


def test_an_error_in_a_used_cell_is_passed_on():
    missing = CellError("#N/A")
    assert x.BAYES_MODEL(MODEL, [*DATA, ["A", missing]]) is missing
    assert x.BAYES_MODEL([*MODEL, ["z", missing]], DATA) is missing
    assert x.POSTERIOR_OF("a", [[missing]]) is missing


def test_draws_are_joint_and_traces_are_chains():
    heading, *rows = x.BAYES_MODEL_DRAWS(MODEL, [["t[shop]"], ["gap"]], DATA, 500)
    a, b, gap = np.transpose(rows)
    assert (heading, len(rows)) == (["t[A]", "t[B]", "gap"], 500)
    assert gap == pytest.approx(a - b)
    prior = np.array(x.BAYES_MODEL_DRAWS(MODEL, "y", DATA, 4000, "prior")[1:])
    assert prior.std() == pytest.approx(27**0.5, rel=0.05)
    trace = x.BAYES_MODEL_DRAWS(MODEL, "mu", DATA, 150, "trace")
    assert (trace[0][3], len(trace)) == ("mu, chain 4", 151)
    assert len(x.BAYES_MODEL_DRAWS(MODEL, "mu", DATA, 30_000)) == 30_001


def test_predictions_line_up_with_their_rows():
    table = x.BAYES_MODEL_PREDICT(MODEL, [*DATA[:2], [None, None], *DATA[2:], [None, None]])
    assert [row[0] == "" for row in table[1:]] == [False, True, False, False, True]
    assert table[1][0] < table[3][0]


def test_results_of_one_model_are_never_taken_as_independent():
    for a, b in (
        [x.BAYES_MODEL_POSTERIOR(RISK, name) for name in ("income", "outlay")],
        [x.BAYES_MODEL_POSTERIOR(MODEL, name, DATA) for name in ("mu", "gap")],
    ):
        pairs = (x.PROB_GREATER, x.POSTERIOR_DIFFERENCE, x.POSTERIOR_RATIO, x.POSTERIOR_UPLIFT)
        errors = [compare(a, b) for compare in pairs]
        errors += [
            x.PROB_BEST([[a, b]])[0][0],
            x.EXPECTED_LOSS([[a, b]])[0][0],
            x.POSTERIOR_SAMPLE([[a, b]], 2, 1),
        ]
        errors += [x.POSTERIOR_OF("a - b", [[a, b]]), x.PROB_GREATER(x.POSTERIOR_OF("2*a", a), b)]
        assert all("common source" in error.message for error in errors)


def test_a_result_is_not_compared_with_its_own_input():
    total = x.POSTERIOR_OF("a + b", [["Normal(5, 2)", "Gamma(2, 4)"]])
    for error in (x.PROB_GREATER(total, "Normal(5, 2)"), x.POSTERIOR_RATIO("Gamma(2, 4)", total)):
        assert "is an input of" in error.message


def test_simulated_values_of_different_sources_are_compared():
    a, b = x.POSTERIOR_OF("3*a", "Normal(1, 1)"), x.POSTERIOR_OF("4*u", "Normal(0, 1)", "u")
    chance, loss = stats.norm.cdf(0.6), 5 * stats.norm.pdf(0.6) - 3 * stats.norm.sf(0.6)
    assert x.PROB_GREATER(a, [[b], ["Normal(0, 4)"], [3.0]]) == [
        [pytest.approx(p, abs=0.001)] for p in (chance, chance, 0.5)
    ]
    assert x.PROB_BEST([[a, None, b]], "lowest")[0] == pytest.approx([1 - chance, "", chance], abs=0.001)
    assert x.EXPECTED_LOSS([[a], [b]])[0] == pytest.approx([loss], abs=0.005)
    assert x.POSTERIOR_SD(x.POSTERIOR_DIFFERENCE(a, b)) == pytest.approx(5, rel=0.002)
    assert x.POSTERIOR_MEAN([[a], [b], [a]]) == [[pytest.approx(mean, abs=0.001)] for mean in (3, 0, 3)]
    assert x.PROB_BEST([[a, "Normal(100, 1)"]])[0][0].code == "#NUM!"


def test_named_inputs_may_have_a_heading_blanks_and_numbers():
    names, cells = (
        [["Input"], ["unit price"], [None], ["sold"]],
        [["Estimate"], ["$5"], [None], ["Poisson(8)"]],
    )
    assert x.POSTERIOR_MEAN(x.POSTERIOR_OF("unit price*sold", cells, names)) == pytest.approx(40, abs=0.01)


def test_a_simulated_count_has_a_curve():
    curve = x.POSTERIOR_CURVE(x.POSTERIOR_OF("a + b", [["Bernoulli(0.5)"]] * 2))
    assert np.array(curve) == pytest.approx(np.array([[0, 0.25], [1, 0.5], [2, 0.25]]), abs=0.001)


LIVES, DOSES, DEATHS = (
    [[3.0], [5.0], [9.0], [20.0]],
    [[-0.9], [-0.3], [0.0], [0.7]],
    [[0.0], [1.0], [3.0], [5.0]],
)


@pytest.mark.parametrize(
    "calls",
    [
        [
            (x.BAYES_MODEL, MODEL, DATA),
            (x.BAYES_MODEL_POSTERIOR, MODEL, "gap*AVERAGE(y)", DATA),
            (x.BAYES_MODEL_EVIDENCE, MODEL, DATA),
            (x.BAYES_MODEL_DRAWS, MODEL, None, DATA),
            (x.BAYES_MODEL_PREDICT, MODEL, DATA, [["shop"], ["C"]]),
            (x.BAYES_MODEL_SENSITIVITY, MODEL, "gap", DATA),
        ],
        [(x.BAYES_FIT, "Weibull", LIVES), (x.BAYES_FIT_DRAWS, "Weibull", LIVES)],
        [
            (x.BAYES_REGRESSION, DEATHS, DOSES, "logistic", None, 5.0),
            (x.BAYES_REGRESSION_DRAWS, DEATHS, DOSES, "logistic", None, 5.0),
            (x.BAYES_REGRESSION_PREDICT, DEATHS, DOSES, 0.1, "logistic", None, 5.0),
        ],
    ],
    ids=["model", "family", "regression"],
)
def test_one_fit_serves_every_formula_and_changes_no_result(calls, monkeypatch):
    alone = [cache.forget() or function(*arguments) for function, *arguments in calls]
    starts, start = [], FramedChains._start
    monkeypatch.setattr(FramedChains, "_start", lambda chains: starts.append(start(chains)))
    cache.forget()
    assert [function(*arguments) for function, *arguments in reversed(calls)] == alone[::-1]
    assert len(starts) == 1
    assert not any(isinstance(result, CellError) for result in alone)


def test_another_seed_or_datum_is_another_fit():
    tables = [
        x.BAYES_MODEL(MODEL, DATA),
        x.BAYES_MODEL(MODEL, DATA, "mcmc", 2),
        x.BAYES_MODEL(MODEL, [*DATA[:3], ["B", 2.0]]),
    ]
    tables += [
        x.BAYES_FIT("Weibull", LIVES),
        x.BAYES_FIT("Weibull", LIVES, None, None, "mcmc", 2),
        x.BAYES_FIT("Gamma", LIVES),
    ]
    assert len({table[1][1] for table in tables}) == len(tables)


def test_another_method_is_another_fit():
    for fit in (
        lambda method: x.BAYES_MODEL(MODEL, DATA, method),
        lambda method: x.BAYES_FIT("Gamma", LIVES, None, None, method),
    ):
        assert len({fit(method)[1][1] for method in ("mcmc", "vi", "laplace")}) == 3


def test_a_chance_that_can_pass_one_is_pointed_to_logistic():
    model = [["a", "Beta(1, 1)"], ["lift", "Normal(0, 1)"], ["k", "Binomial(n, a + lift)"]]
    assert "put LOGISTIC around it" in x.BAYES_MODEL(model, [["k", "n"], [20, 20]]).message
