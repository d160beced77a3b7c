"""Differences and ratios of mixtures, against mixtures that are known in closed form."""

from itertools import product

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import xlbayes_udfs as sheet
from xlbayes import Difference, Gamma, Mixture, Normal, Ratio
from xlbayes.errors import Refusal

PART = st.tuples(st.floats(-9, 0), st.floats(-3, 3), st.floats(-4, 1)).map(
    lambda logs: (10 ** logs[0], round(logs[1], 2), 10 ** logs[2])
)
PARTS = st.lists(PART, min_size=2, max_size=3)
SPIKE_AND_SLAB = [(0.5, 5, 0.001), (0.5, 5, 10)]


def normals(parts):
    return Mixture([Normal(mean, sd) for _, mean, sd in parts], [weight for weight, _, _ in parts])


def subtracted(first, second):
    total = sum(w for w, _, _ in first) * sum(w for w, _, _ in second)
    return [(w * v / total, m - n, np.hypot(s, t)) for (w, m, s), (v, n, t) in product(first, second)]


def exactly(function, parts, x):
    return mp.fsum(weight * function(x, mean, sd) for weight, mean, sd in parts)


@settings(max_examples=25)
@given(PARTS, PARTS)
def test_a_difference_of_normal_mixtures_is_one_too(first, second):
    found, parts = Difference(normals(first), normals(second)), subtracted(first, second)
    x = [mean + step * sd for _, mean, sd in parts for step in (-9, -1, 6)]
    assert_allclose(found.pdf(x), [float(exactly(mp.npdf, parts, at)) for at in x], rtol=1e-7)
    assert_allclose(found.cdf(x), [float(exactly(mp.ncdf, parts, at)) for at in x], rtol=1e-7)
    assert float(exactly(mp.ncdf, parts, found.quantile(0.025))) == pytest.approx(0.025, rel=1e-7)


@settings(max_examples=15)
@given(PARTS, PARTS)
def test_a_sketched_scan_finds_what_a_full_one_does(first, second):
    """The mixture's density is a formula, so all of its scan is exact."""

    def outcome(read, distribution):
        try:
            return np.array(read(distribution))
        except Refusal:
            return np.nan

    found, known = Difference(normals(first), normals(second)), normals(subtracted(first, second))
    assert_allclose(*(outcome(lambda d: d.hdi(0.9), d) for d in (found, known)), rtol=1e-6, atol=1e-8)
    if np.isfinite(mode := outcome(lambda d: d.mode(), known)):
        assert found.pdf(found.mode()) == pytest.approx(known.pdf(mode), rel=1e-7)


def test_the_interval_of_two_spikes_on_slabs():
    parts = subtracted(SPIKE_AND_SLAB, SPIKE_AND_SLAB)
    end = float(mp.findroot(lambda x: exactly(mp.ncdf, parts, x) - 0.975, 20))
    assert_allclose(
        Difference(normals(SPIKE_AND_SLAB), normals(SPIKE_AND_SLAB)).hdi(), [-end, end], rtol=1e-7
    )


def test_a_cliff_at_one_end_does_not_break_the_interval():
    text = "Difference(Exponential(0.0681), Mixture(0.185*Weibull(43611, 12.27), 0.815*HalfNormal(15.52)))"
    ((low, high),) = sheet.CREDIBLE_INTERVAL(text, 0.5, "hdi")
    assert low == pytest.approx(-12.27, abs=0.002)
    assert sheet.POSTERIOR_PROB(text, low, high) == pytest.approx(0.5, rel=1e-7)


def test_a_ratio_of_gamma_mixtures_in_rows_with_weights_of_zero():
    weights, shapes = np.array([0.3, 0, 1]), (3, 300)
    found = Ratio(*[Mixture([Gamma(shape, shape) for shape in shapes], [weights, 1 - weights])] * 2)
    for row, weight in enumerate(weights):
        pairs = [
            (w * v, a, b)
            for (w, a), (v, b) in product(zip((weight, 1 - weight), shapes, strict=True), repeat=2)
        ]
        below = sum(w * mp.betainc(a, b, 0, 0.99 * a / (0.99 * a + b), regularized=True) for w, a, b in pairs)
        mean = sum(w * b / (b - 1) for w, a, b in pairs)
        square = sum(w * (a + 1) / a * b * b / (b - 1) / (b - 2) for w, a, b in pairs)
        assert_allclose(
            [found.cdf(0.99)[row], found.mean()[row], found.variance()[row]],
            [float(below), mean, square - mean**2],
            rtol=1e-7,
        )


def test_a_divisor_whose_parts_have_opposite_signs_keeps_its_range_and_moments():
    text = "Ratio(Uniform(1, 2), Mixture(0.75*Uniform(1, 2), 0.25*Uniform(-2, -1)))"
    assert [sheet.POSTERIOR_QUANTILE(text, p) for p in (0, 1)] == [-2, 2]
    assert sheet.POSTERIOR_MEAN(text) == pytest.approx(0.75 * np.log(2), rel=1e-8)


def test_a_curve_shows_both_the_spike_and_the_slab():
    spike = "Mixture(0.95*Normal(5, 0.001), 0.05*Normal(5, 10))"
    x, density = np.transpose(sheet.POSTERIOR_CURVE(f"Difference({spike}, {spike})"))
    assert x[0] < -30 < 30 < x[-1]
    assert np.trapezoid(density, x) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "text",
    [
        "Difference(Gamma(0.5, 1), Gamma(0.5, 1))",
        "Difference(Beta(0.5, 30.5), Beta(0.5, 50.5))",
        "Difference(Beta(30.5, 0.5), Beta(50.5, 0.5))",
        "Uplift(Beta(30.5, 0.5), Beta(20.5, 0.5))",
        "Difference(Mixture(0.8*Gamma(20, 10), 0.2*Gamma(0.5, 0.1)), Gamma(0.5, 1))",
    ],
)
def test_two_poles_of_jeffreys_priors_make_an_infinite_density(text):
    """Both densities go as 1 / sqrt(d), and the integral of 1 / d has no end."""
    assert "is infinite at 0" in sheet.POSTERIOR_PDF(text, 0).message
    assert sheet.POSTERIOR_MODE(text) == 0


def test_two_milder_poles_do_not():
    exact = mp.gamma(0.2) / mp.gamma(0.6) ** 2 / 2**0.2
    assert Difference(Gamma(0.6, 1), Gamma(0.6, 1)).pdf(0) == pytest.approx(float(exact), rel=1e-7)


def test_a_density_that_is_level_up_to_an_end_has_an_interval_from_there():
    """It is 0.0150 from -1 to -0.95, and has fallen to 0.0140 at the 95% point."""
    prior = "Mixture(0.7*Triangular(0.02, 0.1, 0.2), 0.2*PERT(0.05, 0.08, 0.4), 0.1*Beta(1, 1))"
    ((low, high),) = sheet.CREDIBLE_INTERVAL(text := f"Uplift({prior}, {prior})", 0.95, "hdi")
    assert (low, sheet.POSTERIOR_CDF(text, high)) == (-1, pytest.approx(0.95, rel=1e-8))


def test_steps_inside_a_pool_and_a_margin():
    """A difference of two flat densities is a trapezoid, and these two hold 1/4 and 9/16 beyond 0."""
    steps, flat = "Mixture(0.5*Uniform(0, 1), 0.5*Uniform(1, 1.25))", "Uniform(0, 2)"
    assert sheet.POSTERIOR_PROB(f"Difference({steps}, {flat})", 0, 9) == pytest.approx(13 / 32, rel=1e-9)
    assert sheet.PROB_GREATER(steps, flat, -0.5) == pytest.approx(21 / 32, rel=1e-9)


@pytest.mark.parametrize("read", ["median", "interval", "hdi", "mode"])
def test_rows_of_pools_are_those_rows_alone(read):
    def lead(mean):
        return Difference(Mixture([Normal(mean, 0.1), Normal(1, 2)]), normals([(0.8, 0, 0.2), (0.2, 0.5, 1)]))

    means = [0.5, 1, 1.2]
    alone = [getattr(lead(mean), read)() for mean in means]
    assert_allclose(np.transpose(getattr(lead(means), read)()), alone, rtol=1e-7)
