"""PROB_BEST and EXPECTED_LOSS against mpmath, closed forms and each other's rules."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from support.exact_contest import beta, exact_contest, gamma, normal
from xlbayes.decisions.adaptive import chances_by_quadrature, loss_by_quadrature
from xlbayes.decisions.arms import Arms
from xlbayes.decisions.best import expected_loss, prob_best
from xlbayes.decisions.pairs import compare_pair
from xlbayes.decisions.shared_grid import chances_on_grid, loss_on_grid
from xlbayes.errors import OutOfRange
from xlbayes.families import Beta, Gamma, Normal, StudentT, Uniform
from xlbayes_udfs import EXPECTED_LOSS, PROB_BEST
from xlbayes_udfs.cells import NUM, VALUE, CellError

FAMILIES = {beta: Beta, gamma: Gamma, normal: Normal}
BOTH = pytest.mark.parametrize("function", [PROB_BEST, EXPECTED_LOSS], ids=lambda function: function.name)


def evenly(centre, width, reach=22, panels=40):
    return centre + width * np.linspace(-reach, reach, panels + 1)


def outward(far_left, far_right, panels=50):
    return np.sinh(np.linspace(-np.arcsinh(far_left), np.arcsinh(far_right), panels + 1))


CONTESTS = {
    "an ordinary pair": (beta, [(501, 9501), (561, 9441)], evenly(-2.9, 0.045, 12, 16)),
    "a pair with few trials": (beta, [(1, 21), (4, 38)], outward(45, 4)),
    "Jeffreys priors and no successes": (beta, [(0.5, 30.5), (0.5, 200.5)], outward(80, 3)),
    "no data against much": (beta, [(1, 1), (30, 300)], outward(40, 40, 90)),
    "a pair 1e-100 apart": (beta, [(5e4, 95e4), (56800, 943200)], evenly(-2.88, 0.0044, 27, 60)),
    "a pair of 1e12 trials": (beta, [(3e11, 7e11), (3.00009e11, 6.99991e11)], evenly(-0.847276, 2.2e-6)),
    "a pair next to 1": (beta, [(1e12, 3), (1e12, 9)], 26 + outward(3, 20)),
    "tiny shapes": (beta, [(0.001, 0.003), (0.002, 5)], outward(4e4, 2e4, 70)),
    "two rates": (gamma, [(219, 112), (68, 45)], evenly(0.5, 0.1, 14, 24)),
    "two rates far apart": (gamma, [(100, 1), (100, 30)], evenly(2.7, 0.1, 30, 110)),
    "two rates of 1e12 events": (gamma, [(1e12, 1e9), (1.000008e12, 1e9)], evenly(6.907759, 1e-6, 16, 24)),
    "two means": (normal, [(0, 1), (20, 0.8)], evenly(10, 1, 20, 60)),
    "three arms": (beta, [(51, 951), (71, 931), (60, 840)], evenly(-2.8, 0.13, 14, 24)),
    "a straggler": (beta, [(4000, 96000), (5000, 95000), (5050, 94950)], evenly(-3.05, 0.015, 19, 50)),
    "a clear leader": (gamma, [(1e4, 100), (1e4, 101), (1e4, 80)], evenly(4.7, 0.01, 22, 50)),
    "three next to 1": (beta, [(1e12, 3), (1e12, 5), (1e11, 1)], 26 + outward(4, 40)),
    "three of 1e12 events": (gamma, [(1e12 + k * 4e6, 1e12) for k in range(3)], evenly(4e-6, 1e-6, 14, 24)),
    "three tiny shapes": (gamma, [(0.001, 1), (0.002, 1), (0.5, 9)], outward(4e4, 4, 70)),
    "unlike shapes": (
        beta,
        [(3.5, 141.4), (168.5, 964.2), (0.2275, 3.149)],
        -1.75 + 0.3 * outward(600, 80, 70),
    ),
    "unequal means": (normal, [(0, 3), (1, 0.5), (-1, 1)], outward(30, 30, 40)),
}


@pytest.mark.parametrize("lowest", [False, True], ids=["highest", "lowest"])
@pytest.mark.parametrize("name", CONTESTS)
def test_conjugate_arms_match_mpmath_however_small_the_result(name, lowest):
    family, parameters, edges = CONTESTS[name]
    chances, losses = exact_contest(family, parameters, edges, lowest)
    arms = FAMILIES[family](*np.transpose(parameters))
    assert_allclose(prob_best(arms, lowest=lowest), chances, rtol=1e-9)
    assert_allclose(expected_loss(arms, lowest=lowest), losses, rtol=1e-9)


def summed_upset(a, b, c, d):
    """P(X > Y) as what it loses, term by term, while b and c grow without end (Cook, 2005)."""
    a, b, c, d = map(mp.mpf, (a, b, c, d))
    term, total = mp.beta(a + c, b + d) / (mp.beta(a, b) * mp.beta(c, d)), 0
    while term > total * 1e-18:
        total += term / b
        term *= (b + d) * (a + b) / ((a + b + c + d) * b)
        b += 1
        total += term / c
        term *= (a + c) * (c + d) / ((a + b + c + d) * c)
        c += 1
    return total


@mp.workdps(30)
def test_a_sweep_of_beta_pairs_matches_a_series():
    rng = np.random.default_rng(5)
    sizes = 10 ** rng.uniform(0.5, 3.5, (60, 1)) * 10 ** rng.uniform(-0.5, 0.5, (60, 2))
    shares = np.sort(10 ** rng.uniform(-3, -0.3, (60, 1)) * rng.uniform(0.5, 1.5, (60, 2)))
    alphas, betas = sizes * shares + 0.5, sizes * (1 - shares) + 0.5
    chances, losses = [], []
    for (a, c), (b, d) in zip(alphas, betas, strict=True):
        a, b, c, d = map(mp.mpf, (a, b, c, d))
        chances.append(float(summed_upset(a, b, c, d)))
        losses.append(
            float(a / (a + b) * summed_upset(a + 1, b, c, d) - c / (c + d) * summed_upset(a, b, c + 1, d))
        )
    assert_allclose(prob_best(Beta(alphas, betas))[:, 0], chances, rtol=1e-10)
    assert_allclose(expected_loss(Beta(alphas, betas))[:, 1], losses, rtol=1e-9)


def test_the_pair_route_takes_ordinary_tests_and_leaves_what_it_cannot_vouch_for():
    with np.errstate(all="ignore"):
        chance = compare_pair(Beta([1, 51, 0.001], [21, 951, 1]), Beta([1, 71, 0.002], [201, 931, 1])).chance
        assert np.isnan(chance).tolist() == [False, False, True]
        assert np.isnan(compare_pair(Beta(1, 2), Gamma(1, 2)).chance)


def test_a_hundred_exponentials_have_their_closed_forms():
    rates = np.geomspace(1, 1000, 100)
    assert_allclose(prob_best(Gamma(1, rates), lowest=True), rates / rates.sum(), rtol=1e-9)
    assert_allclose(expected_loss(Gamma(1, rates), lowest=True), 1 / rates - 1 / rates.sum(), rtol=1e-9)


def test_a_hundred_powers_of_a_uniform_have_their_closed_forms():
    powers = np.geomspace(0.5, 500, 100)
    assert_allclose(prob_best(Beta(powers, 1)), powers / powers.sum(), rtol=1e-9)
    assert_allclose(expected_loss(Beta(powers, 1)), 1 / (powers + 1) - 1 / (powers.sum() + 1), rtol=1e-9)


@pytest.mark.parametrize(
    ("arms", "best", "chances", "losses"),
    [
        # These are Beta(1, 1), Beta(2, 1) and Beta(3, 1) in disguise.
        (
            [
                "Truncated(Uniform(-1, 5), low=0, high=1)",
                "Posterior(Uniform(0, 1), BinomialData(1, 1))",
                "Beta(3, 1)",
            ],
            "highest",
            [1 / 6, 2 / 6, 3 / 6],
            [6 / 7 - 1 / 2, 6 / 7 - 2 / 3, 6 / 7 - 3 / 4],
        ),
        (["Pareto(2, 1)", "Pareto(3, 1)"], "lowest", [2 / 5, 3 / 5], [2 - 5 / 4, 3 / 2 - 5 / 4]),
        (
            ["Mixture(0.5*0.25, 0.5*Uniform(0, 1))", "Uniform(0, 1)"],
            "highest",
            [3 / 8, 5 / 8],
            [43 / 192, 19 / 192],
        ),
        (
            ["Mixture(0.5*0.25, 0.5*Uniform(0, 1))", "Uniform(0, 1)"],
            "lowest",
            [5 / 8, 3 / 8],
            [19 / 192, 43 / 192],
        ),
        (["Uniform(0, 1)", "Uniform(2, 3)"], "highest", [0, 1], [2, 0]),
    ],
)
def test_any_kinds_of_arm_compete(arms, best, chances, losses):
    assert_allclose(PROB_BEST([arms], best)[0], chances, rtol=1e-8)
    assert_allclose(EXPECTED_LOSS([arms], best)[0], losses, rtol=1e-8)


@pytest.mark.parametrize("flat", [3, 20])
def test_one_very_narrow_arm_among_flat_ones(flat):
    """It wins with the mean of x^flat, and the best of all has that moment's successor in its mean."""
    size = 1e7
    moments = np.cumprod((size + np.arange(flat + 1)) / (2 * size + np.arange(flat + 1)))
    shapes = [size] + [1] * flat
    chances, losses = prob_best(Beta(shapes, shapes)), expected_loss(Beta(shapes, shapes))
    assert_allclose(chances, [moments[-2]] + [(1 - moments[-2]) / flat] * flat, rtol=1e-9)
    assert_allclose(losses, (flat + moments[-1]) / (flat + 1) - 0.5, rtol=1e-9)


@pytest.mark.parametrize("lowest", [False, True], ids=["highest", "lowest"])
@pytest.mark.parametrize("family", [Beta, Gamma, StudentT])
def test_the_grid_agrees_with_adaptive_quadrature_on_very_unlike_arms(family, lowest):
    rng = np.random.default_rng(8)
    first, second = 10 ** rng.uniform(-3, 5, (2, 40, 3))
    arms = (
        family(first, second)
        if family is not StudentT
        else StudentT(1.5 + first, rng.normal(size=(40, 3)), second**0.25)
    )
    experiments = Arms((arms,), (3,), 40, lowest)
    with np.errstate(all="ignore"):
        leaders = experiments.gaps_to_best_mean().argmin(axis=1)
        quick = np.append(chances_on_grid(experiments), loss_on_grid(experiments, leaders))
        slow = np.append(
            chances_by_quadrature(experiments, *np.divmod(np.arange(120), 3)),
            loss_by_quadrature(experiments, leaders),
        )
    vouched = ~np.isnan(quick)
    assert vouched.mean() > 0.8
    gaps = abs(quick - slow)[vouched] / (slow[vouched] + 1e-240)
    assert gaps.max() < 1e-9


def test_many_arms_with_corners_have_their_closed_form():
    """Below a common corner, Truncated(Beta(k, 1)) is a power law; the last arm is of another kind."""
    powers = np.arange(1.0, 31)
    arms = [f"Truncated(Beta({power}, 1), low=0, high=0.5)" for power in powers[:0:-1]] + ["Uniform(0, 0.5)"]
    assert_allclose(PROB_BEST([arms])[0], powers[::-1] / powers.sum(), rtol=1e-8)
    assert_allclose(EXPECTED_LOSS([arms])[0], 0.5 / (powers[::-1] + 1) - 0.5 / (powers.sum() + 1), rtol=1e-8)


def test_many_arms_with_corners_far_apart():
    chances = prob_best(Uniform(np.arange(12.0), np.arange(12.0) + 2))
    assert_allclose(chances, [0] * 10 + [1 / 8, 7 / 8], rtol=1e-8)


def test_many_mixtures_share_their_chances():
    """Each mixture's CDF is (x + x^3) / 2, and the last arm is flat."""
    flat = float(mp.quad(lambda x: ((x + x**3) / 2) ** 8, [0, 1]))
    chances = PROB_BEST([["Mixture(0.5*Beta(1, 1), 0.5*Beta(3, 1))"] * 8 + ["Beta(1, 1)"]])[0]
    assert_allclose(chances, [(1 - flat) / 8] * 8 + [flat], rtol=1e-8)


def test_an_arm_against_a_rival_with_a_pole():
    """An exponential exceeds X with probability E[exp(-X)], which for a Beta is Kummer's function."""
    chance = float(mp.hyp1f1(0.01, 0.02, -1))
    assert_allclose(PROB_BEST([["Gamma(1, 1)", "Beta(0.01, 0.01)"]])[0], [chance, 1 - chance], rtol=1e-7)


def test_arms_with_no_mean_have_chances_but_no_loss():
    arms = [["Cauchy(0, 1)", "Cauchy(3, 2)"]]
    assert_allclose(PROB_BEST(arms)[0], [0.25, 0.75], rtol=1e-9)
    assert EXPECTED_LOSS(arms) == [[CellError(NUM)] * 2]


def test_narrow_arms_far_from_zero_keep_their_accuracy():
    offsets, sds = np.array([0, 1, -0.5]) / 1024, np.array([1, 1, 2]) / 1000
    assert_allclose(prob_best(Normal(1e9 + offsets, sds)), prob_best(Normal(offsets, sds)), rtol=1e-10)


@pytest.mark.parametrize(
    "arms",
    [
        Beta([4266.8, 0.1324], [2.305e10, 2.865e10]),
        Beta([8222.8, 0.0168, 0.678], [18644, 2580, 45100]),
        Gamma([1e11, 4e9, 3e10], [7e6, 9e6, 2e6]),
    ],
)
def test_a_hopeless_arm_has_no_chance_rather_than_an_error(arms):
    assert sorted(prob_best(arms))[:-1] == [0] * (arms.shape[0] - 1)
    assert expected_loss(arms).min() == 0


def test_a_sure_leader_with_a_heavy_tail_loses_nothing():
    assert EXPECTED_LOSS([["InverseGamma(1.17, 3e5)", "Uniform(0, 1e-3)"]])[0][0] == 0


SHAPE = st.floats(-3, 9).map(lambda power: 10.0**power)


@given(
    st.sampled_from([Beta, Gamma]), st.lists(st.tuples(SHAPE, SHAPE), min_size=2, max_size=4), st.booleans()
)
def test_the_order_of_the_arms_is_immaterial(family, parameters, lowest):
    arms, reverse = family(*np.transpose(parameters)), family(*np.transpose(parameters[::-1]))
    chances = prob_best(arms, lowest=lowest)
    assert chances.sum() == pytest.approx(1, rel=1e-9)
    assert_allclose(prob_best(reverse, lowest=lowest)[::-1], chances, rtol=1e-9)
    assert_allclose(
        expected_loss(reverse, lowest=lowest)[::-1], expected_loss(arms, lowest=lowest), rtol=1e-9
    )


@given(st.lists(st.tuples(SHAPE, SHAPE), min_size=2, max_size=3))
def test_the_lowest_rate_of_success_is_the_highest_of_failure(parameters):
    a, b = np.transpose(parameters)
    assert_allclose(prob_best(Beta(a, b), lowest=True), prob_best(Beta(b, a)), rtol=2e-9)
    assert_allclose(expected_loss(Beta(a, b), lowest=True), expected_loss(Beta(b, a)), rtol=2e-9)


A, B, C = "Beta(2, 3)", "Beta(alpha=30, beta=31)", "Gamma(2, 5)"


@BOTH
def test_a_block_is_its_rows_one_at_a_time(function):
    rng = np.random.default_rng(2)
    block = rng.choice([A, B, C, "Beta(0.001, 4)", "Beta(7, 9)", "", " "], (40, 3)).tolist()
    for row, got in zip(block, function(block), strict=True):
        filled = [[cell] for cell in row if cell.strip()]
        alone = np.ravel(function(filled)).tolist() if filled else []
        assert [cell == "" for cell in got] == [not cell.strip() for cell in row]
        assert_allclose([cell for cell in got if cell != ""], alone, rtol=1e-9)


@BOTH
def test_a_column_is_one_experiment_like_a_row(function):
    assert function([[A], [None], [C]]) == [[cell] for cell in function([[A, None, C]])[0]]
    assert function([[A], [B]]) == [[cell] for cell in function([[A, B]])[0]]


def test_a_lone_arm_is_sure_to_be_best():
    assert (PROB_BEST(A), EXPECTED_LOSS(A)) == (1.0, 0.0)


@BOTH
@pytest.mark.parametrize(
    ("cell", "code", "words"),
    [
        ("Poisson(3)", NUM, "Counts can tie"),
        ("Beta(0, 3)", NUM, "improper"),
        ("Beta(-1, 3)", NUM, "alpha is -1"),
        ("Dirichlet(1, 2)", NUM, "POSTERIOR_MARGINAL"),
        (f"Uplift({A}, {B})", NUM, "can only be read"),
        ("control", VALUE, "cannot be read"),
        (0.5, VALUE, "must be a distribution"),
        (CellError("#N/A", "from elsewhere"), "#N/A", ""),
    ],
)
def test_a_bad_arm_spoils_only_its_own_experiment(function, cell, code, words):
    good, bad, after = function([[A, "Beta(3, 3)"], [A, cell], [A, "Beta(3, 3)"]])
    assert good == after == pytest.approx(function([[A, "Beta(3, 3)"]])[0], rel=1e-12)
    assert bad == function([[A, cell]])[0] == [CellError(code)] * 2
    assert words in bad[0].message


def test_point_masses_that_can_tie_are_refused():
    spike = "Mixture(0.5*0.3, 0.5*Beta(2, 2))"
    assert "can tie" in PROB_BEST([[spike, spike]])[0][0].message


@BOTH
def test_best_must_be_highest_or_lowest(function):
    assert function([[A, B]], "most") == CellError(VALUE)
    assert function([[A, B]], " LOWEST ") == function([[A, B]], "lowest") != function([[A, B]])


@BOTH
def test_arms_narrower_than_a_float_can_show_are_refused(function):
    assert function([["Normal(1, 1e-20)"] * 3]) == [[CellError(NUM)] * 3]


def test_too_many_arms_are_refused():
    with pytest.raises(OutOfRange, match="201 arms"):
        prob_best(Uniform(0, np.ones(201)))


@pytest.mark.parametrize("lead", [0, 3, 7, 8, 12])
@pytest.mark.parametrize("lowest", [False, True])
def test_the_grid_keeps_the_digits_of_a_leaders_small_loss(lead, lowest):
    side = -1 if lowest else 1
    arms = Normal(side * np.array([lead, 0.0, -60.0]), 1)
    z = mp.mpf(lead) / mp.sqrt(2)
    exact = mp.sqrt(2) * (mp.npdf(z) - z * mp.ncdf(-z))
    assert expected_loss(arms, lowest=lowest)[0] == pytest.approx(float(exact), rel=1e-10, abs=0)
