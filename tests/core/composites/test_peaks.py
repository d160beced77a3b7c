"""Modes and highest-density intervals that only a search can find."""

import pytest
from scipy import optimize, stats

import xlbayes as xb


@pytest.mark.parametrize(
    ("text", "truth", "width"),
    [
        ("LogNormal(0.2, 0.36)", stats.lognorm(0.36, scale=1.2214027581601699), 3.6),
        ("Gamma(3, 2)", stats.gamma(3, scale=0.5), 1),
        ("Weibull(1.4, 1)", stats.weibull_min(1.4), 0.5),
    ],
)
def test_less_a_uniform_the_mode_is_where_the_window_has_level_ends(text, truth, width):
    mode = optimize.brentq(
        lambda z: truth.logpdf(z) - truth.logpdf(z + width), 1e-9, truth.median(), xtol=1e-15
    )
    assert xb.Difference(xb.parse(text), xb.Uniform(0, width)).mode() == pytest.approx(mode, rel=1e-8)


def test_a_top_too_flat_to_place_is_refused():
    with pytest.raises(xb.OutOfRange, match="no single mode"):
        xb.Difference(xb.Normal(0, 0.08), xb.Uniform(0, 1.2)).mode()


def test_a_density_that_fails_in_a_far_corner_does_not_hide_the_mode():
    difference = xb.Difference(xb.Beta(37.87, 3.084), xb.Beta(0.9983, 1.334))
    a, b = stats.beta(37.87, 3.084), stats.beta(0.9983, 1.334)
    peak = optimize.minimize_scalar(lambda z: -a.expect(lambda x: b.pdf(x - z), lb=z), bounds=(0.6, 0.95))
    assert difference.mode() == pytest.approx(peak.x, abs=1e-4)


@pytest.mark.parametrize("weight", [0.49995, 0.50005])
def test_of_two_peaks_the_higher_wins_though_the_scan_falls_on_the_other(weight):
    height = stats.gamma(9).pdf(8)
    mixture = xb.Mixture([xb.Gamma(9, 1), xb.Normal(100, stats.norm.pdf(0) / height)], [weight, 1 - weight])
    assert mixture.mode() == pytest.approx(8 if weight > 0.5 else 100, rel=1e-9)


def test_an_interval_may_end_on_the_steep_flank_that_a_narrow_operand_leaves():
    difference = xb.Difference(xb.PERT(0, 0.25, 7), xb.Normal(0.45, 0.002))
    low, high = difference.hdi(0.9)
    pert, noise = stats.beta(1 + 1 / 7, 1 + 27 / 7, scale=7), stats.norm(0.45, 0.002)
    at_low, at_high = (
        noise.expect(lambda b, z=z: pert.pdf(z + b), lb=max(-z, 0.43), ub=0.47) for z in (low, high)
    )
    assert at_low == pytest.approx(at_high, rel=1e-6)
    held = noise.expect(lambda b: pert.cdf(high + b) - pert.cdf(low + b), lb=0.43, ub=0.47)
    assert held == pytest.approx(0.9, rel=1e-7)


def test_a_region_in_pieces_is_refused_under_the_users_own_name():
    with pytest.raises(xb.OutOfRange, match=r"region of Uplift.* is not one interval"):
        xb.parse("Uplift(Mixture(0.5*Beta(10, 90), 0.5*Beta(90, 10)), Beta(500, 500))").hdi()


@pytest.mark.parametrize(
    ("family", "truth", "gap", "level"),
    [(xb.Normal, stats.norm, 1.5, 0.826), (xb.Cauchy, stats.cauchy, 23, 0.978)],
)
def test_a_region_that_is_only_just_whole_is_not_refused(family, truth, gap, level):
    """The valley at 0 is a little higher than the ends of the central interval."""
    end = optimize.brentq(lambda x: truth.sf(x - gap) + truth.sf(x + gap) - (1 - level), 0, 99, xtol=1e-14)
    assert truth.pdf(end - gap) + truth.pdf(end + gap) < 2 * truth.pdf(gap)
    assert xb.Mixture([family(-gap, 1), family(gap, 1)]).hdi(level) == pytest.approx((-end, end), rel=1e-8)


def test_the_densest_uplift_over_a_loss():
    assert xb.Uplift(xb.Normal(-8, 1), xb.PointMass(-10)).hdi() == pytest.approx(
        stats.norm(0.2, 0.1).interval(0.95)
    )


@pytest.mark.parametrize("mean", [0, 0.3])
def test_a_vague_prior_cut_to_a_short_range_keeps_its_mode(mean):
    assert xb.truncate(xb.Normal(mean, 1000), 0, 1).mode() == pytest.approx(mean, abs=1e-7)
