"""Simulated values against exact ones, and what they refuse to say."""

import numpy as np
import pytest
from scipy import stats

from xlbayes import BayesModel, Dirichlet, OutOfRange, cache, parse, posterior_of, prob_greater

N = "Normal(0, 1)"
CHANCES = np.array([0.025, 0.25, 0.5, 0.75, 0.975])


@pytest.mark.parametrize(
    ("formula", "inputs", "exact"),
    [
        ("a + a", [N], stats.norm(0, 2)),
        ("a - b", [N, N], stats.norm(0, 2**0.5)),
        ("a*b", ["Beta(2, 3)", "Gamma(5, 1)"], stats.gamma(2)),
        ("a/(1-a)", ["Beta(8, 9)"], stats.betaprime(8, 9)),
        ("a^2 + b^2 + c^2", [N] * 3, stats.chi2(3)),
        ("MAX(a, b)", ["Uniform(0, 1)"] * 2, stats.beta(2, 1)),
        ("a[1] + a[3]", ["Dirichlet(2, 3, 4)"], stats.beta(6, 3)),
        ("(a[mean] - 1)/a[sd]", ["NormalGamma(1, 4, 3, 2)"], stats.norm(0, 0.5)),
        ("Normal(a, 2)", ["Normal(1, 1.5)"], stats.norm(1, 2.5)),
        ("Truncated(Normal(a*0, 1), low=0)", [N], stats.halfnorm()),
        ("Mixture(a*Beta(3, 1), (1-a)*Beta(2, 2))", ["Beta(2, 1)"], stats.beta(2, 1)),
        ("a", ["Posterior(Gamma(2, 1), PoissonData(5, 3))"], stats.gamma(7, scale=0.25)),
        ("a", ["Normal(1e9, 0.1)"], stats.norm(1e9, 0.1)),
        ("+".join("abcdefghijklmnopqrst"), ["Exponential(1)"] * 20, stats.gamma(20)),
    ],
)
def test_within_three_thousandths_of_an_sd(formula, inputs, exact):
    found = parse(repr(posterior_of(formula, zip("abcdefghijklmnopqrst", inputs, strict=False))))
    figures = [found.mean(), found.sd(), *found.quantile(CHANCES)]
    assert figures == pytest.approx(
        [exact.mean(), exact.std(), *exact.ppf(CHANCES)], abs=0.003 * exact.std(), rel=0
    )
    assert found.cdf(exact.ppf(CHANCES)) == pytest.approx(CHANCES, abs=0.001)


def test_a_rough_formula_gets_more_draws_than_a_smooth_one():
    inputs = dict.fromkeys("abcdefgh", "LogNormal(0, 1)")
    assert posterior_of("a", a=N).draws == 8 * 2**16 < posterior_of("MAX(a*b, c*d) + e*f*g*h", inputs).draws


def test_two_peaks_have_no_shortest_interval():
    with pytest.raises(OutOfRange, match="more than one peak"):
        posterior_of("a + 8*b", a=N, b="Bernoulli(0.5)").hdi()


def test_density_mode_and_shortest_interval():
    found = posterior_of("a + b", a="Gamma(2, 1)", b="Gamma(3, 1)")
    assert found.pdf([2, 4, 8]) == pytest.approx(stats.gamma.pdf([2, 4, 8], 5), rel=0.01)
    assert found.mode() == pytest.approx(4, abs=0.05)
    assert stats.gamma.pdf(found.hdi()[0], 5) == pytest.approx(stats.gamma.pdf(found.hdi()[1], 5), rel=0.05)


@pytest.mark.parametrize(
    ("formula", "inputs", "exact"),
    [
        ("a + b", ["Poisson(1)", "Poisson(2)"], stats.poisson(3)),
        ("a + b", ["Poisson(20000)", "Poisson(3)"], stats.poisson(20_003)),
        ("Binomial(a, 0.25)", ["Poisson(400)"], stats.poisson(100)),
        ("Poisson(a)", ["Gamma(0.5, 0.01)"], stats.nbinom(0.5, 1 / 101)),
        ("a[2]", ["DirichletMultinomial(10, 1, 2, 3)"], stats.betabinom(10, 2, 4)),
    ],
)
def test_whole_numbers_stay_counts(formula, inputs, exact):
    found, counts = posterior_of(formula, zip("ab", inputs, strict=False)), exact.ppf(CHANCES)
    assert found.counts
    assert found.cdf(counts) == pytest.approx(exact.cdf(counts), abs=0.002)
    assert found.pdf(counts) == pytest.approx(exact.pmf(counts), rel=0.08)
    assert found.median() % 1 == 0


def test_a_point_mass_keeps_its_chance():
    found = posterior_of("MAX(a, 0)", a="Normal(1, 2)")
    assert found.probability(0, 0) == pytest.approx(stats.norm.cdf(-0.5), abs=1e-4)
    assert list(found.quantile([0.3, 0.5])) == pytest.approx([0, 1], abs=0.002)
    assert (found.cdf(-1), found.mode()) == (0, 0)
    assert posterior_of("a - a", a=N).sd() == 0


@pytest.mark.parametrize(
    ("formula", "inputs", "moments"),
    [
        ("a/b", [N, "Normal(0.5, 1)"], 0),
        ("a/b", [N, "Normal(8, 1)"], 0),
        ("a/(1-a)", ["Beta(3, 1)"], 0),
        ("a + b/1e6", [N, "Cauchy(0, 1)"], 0),
        ("EXP(a)", ["StudentT(30, 0, 0.1)"], 0),
        ("MAX(a - 10, 0)", [N], 0),
        ("a/(1-a)", ["Beta(3, 2)"], 1),
        ("1/a", ["Gamma(2, 1)"], 1),
        ("MAX(a - 4, 0)", [N], 1),
        ("a/b", [N, "Normal(100, 5)"], 2),
        ("a/(a + b)", ["HalfCauchy(1)"] * 2, 2),
        ("a/(1 + b*b)", [N, N], 2),
        ("a*b", ["Bernoulli(0.01)", "LogNormal(10, 0.5)"], 2),
    ],
)
def test_only_moments_that_exist_are_stated(formula, inputs, moments):
    found = posterior_of(formula, zip("ab", inputs, strict=False))
    for order, moment in enumerate((found.mean, found.sd), 1):
        if order <= moments:
            assert np.isfinite(moment())
        else:
            with pytest.raises(OutOfRange, match="too heavy"):
                moment()


@pytest.mark.parametrize("inputs", [[N, N], ["Poisson(0.1)"] * 2], ids=str)
def test_a_tail_beyond_the_draws_is_never_zero(inputs):
    found = posterior_of("a + b", a=inputs[0], b=inputs[1])
    for read in (
        lambda: found.sf(10),
        lambda: found.cdf(10),
        lambda: found.pdf(10),
        lambda: found.probability(10, 11),
        lambda: found.quantile(1 - 1e-7),
        lambda: prob_greater(found, parse("10")),
        lambda: prob_greater(parse("10"), found),
    ):
        with pytest.raises(OutOfRange, match="fewer than 10 of"):
            read()


def test_a_tail_beyond_what_is_possible_is_zero():
    assert list(posterior_of("a*b", a="Beta(2, 2)", b="Beta(2, 2)").cdf([0, 1])) == [0, 1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"a": "Normal(1, 1)", "root": "SQRT(a)", "q": "root + 1"}, "line root, .* undefined.* 16% of"),
        ({"a": N, "q": "IF(LN(a) > 0, 1, 0)"}, "undefined"),
        ({"a": "Normal(1, 1)", "b": "Normal(0, a)", "q": "2*b"}, "line b, for some draws, sd is -"),
        ({"a": "Flat", "q": "a"}, "line a, an improper"),
        ({"a": "Bernoulli(1e-7)", "b": N, "q": "1e9*a + b"}, "too rare"),
    ],
)
def test_what_cannot_be_simulated_names_its_line(lines, message):
    with pytest.raises(OutOfRange, match=message):
        BayesModel(lines).posterior("q")


def test_shares_of_one_dirichlet_are_drawn_jointly():
    poll = Dirichlet(481, 441, 81)
    lead = posterior_of("a - b", a=poll.marginal(1), b=poll.marginal(2))
    assert lead.cdf(0) == pytest.approx(stats.beta.cdf(0.5, 481, 441), abs=0.001)
    with pytest.raises(OutOfRange, match="common source"):
        posterior_of("a - b", a=posterior_of("a[1]", a=poll), b=poll.marginal(2))


def test_the_parts_of_a_mixture_come_from_one_component():
    found = posterior_of("a[1] - a[2]", a="Mixture(0.25*Dirichlet(900, 100), 0.75*Dirichlet(100, 900))")
    assert found.probability(0.5, 1) == pytest.approx(0.25, abs=0.001)
    assert found.cdf(-0.5) == pytest.approx(0.75, abs=0.001)


def test_the_words_of_a_cells_text_are_not_names():
    spread = "Spread(Posterior(Normal(0, 1), NormalData(n=8, mean=1, sd=2)), sd)"
    assert posterior_of("n", sd=spread, n="2*sd").mean() == pytest.approx(2 * parse(spread).mean(), rel=0.001)


def test_results_repeat_exactly_and_serve_as_inputs():
    first = repr(posterior_of("a + b", a=N, b="Normal(0, 2)"))
    cache.forget()
    assert repr(posterior_of("a + b", a=N, b="Normal(0, 2)")) == first == repr(parse(first))
    assert posterior_of("a + b", a=first, b="Normal(0, 2.0001)").sd() == pytest.approx(3, rel=0.002)


def test_shares_of_variance_and_tornado_ends():
    lines = {"a": "Normal(0, 1)", "b": "Normal(5, 2)", "c": "Bernoulli(0.5)", "idle": N, "q": "a - b + 2*c"}
    found = BayesModel(lines).sensitivity("q")
    reach = 2 * stats.norm.ppf(0.9)
    assert (found.names[0], sorted(found.names)) == ("b", ["a", "b", "c"])
    assert found.share == pytest.approx([4 / 6, 1 / 6, 1 / 6], abs=0.005)
    assert (found.low[0], found.high[0]) == pytest.approx((-4 + reach, -4 - reach), abs=0.03)
    assert found.high[found.names.index("c")] == pytest.approx(-3, abs=0.01)


def test_a_lone_input_explains_everything():
    found = BayesModel({"a": N, "q": "a"}).sensitivity("q")
    assert (found.names, found.share) == (["a"], pytest.approx([1], abs=0.002))


def test_data_may_only_describe_the_inputs():
    items = {"item": ["roof", "walls"], "low": [1, 2], "mode": [2, 3], "high": [5, 9]}
    found = BayesModel({"cost[item]": "PERT(low, mode, high)", "total": "SUM(cost)"}, items).summary()
    assert found.names == ["cost[roof]", "cost[walls]", "total"]
    assert found.figures.mean == pytest.approx([14 / 6, 23 / 6, 37 / 6], abs=0.002)
