"""The meta-analysis template. The studies are made up; their effects and errors are from R's metafor 4."""

import numpy as np
import pytest
from scipy import integrate, stats

from support.templates import column, example, run
from xlbayes_workbooks.templates.meta_analysis import Arm, Review, Study, build

COUNTS = [(4, 120, 11, 139), (0, 45, 5, 47), (30, 300, 41, 310), (12, 80, 9, 75)]
TRIALS = [Study(str(row), treated=Arm(*row[:2]), control=Arm(*row[2:])) for row in COUNTS]
MEANS = [
    Study("a", treated=Arm(55, 155, 47), control=Arm(75, 156, 64)),
    Study("b", treated=Arm(27, 31, 7), control=Arm(29, 32, 4)),
]


def review(studies, measure="difference", **cells):
    return run(build(Review(studies, measure, "pain")), **cells)


def of_estimates(estimates, errors=0.2, **cells):
    pairs = zip(*np.broadcast_arrays(estimates, errors), strict=True)
    return review([Study(f"S{at}", float(y), float(se)) for at, (y, se) in enumerate(pairs)], **cells)


@pytest.mark.parametrize(
    ("studies", "measure", "effects", "errors"),
    [
        (
            TRIALS,
            "odds ratio",
            [-0.913161, -2.466104, -0.316085, 0.257829],
            [0.597781, 1.492423, 0.255235, 0.473605],
        ),
        (
            TRIALS,
            "risk ratio",
            [-0.864619, -2.355336, -0.279585, 0.223144],
            [0.570422, 1.462616, 0.226196, 0.410623],
        ),
        (TRIALS[::2], "risk difference", [-0.0458034, -0.0322581], [0.0281566, 0.0258885]),
        (MEANS, "difference", [-20, -2], [6.364591, 1.442444]),
        (MEANS, "standardised difference", [-0.355170, -0.347940], [0.114301, 0.253907]),
    ],
)
def test_two_arms_give_the_effects_that_metafor_does(studies, measure, effects, errors):
    named = review(studies, measure)
    assert column(named["effects"]) == pytest.approx(effects, rel=2e-5)
    assert column(named["effect_errors"]) == pytest.approx(errors, rel=2e-5)


def test_counts_are_weighted_by_the_table_to_expect_at_the_common_odds_ratio():
    a, n1, c, n2 = np.transpose(COUNTS)
    ratio = ((a * (n2 - c) / (n1 + n2)).sum() + 0.25) / ((c * (n1 - a) / (n1 + n2)).sum() + 0.25)
    errors = []
    for events, first, second in zip((a + c + 0.5) * (n1 + n2) / (n1 + n2 + 1), n1, n2, strict=True):
        treated = np.linspace(0, events, 200_001)[1:-1]
        cells = np.array([treated, first - treated, events - treated, second - events + treated])
        errors.append(
            (1 / cells[:, abs([1, -1, -1, 1] @ np.log(cells) - np.log(ratio)).argmin()]).sum() ** 0.5
        )
    named = review(TRIALS, "odds ratio", spread_prior=0)
    pooled = np.average(
        [1, -1, -1, 1] @ np.log(np.array([a, n1 - a, c, n2 - c]) + np.where(a, 0.25, 0.5)),
        weights=np.power(errors, -2),
    )
    assert np.log(named["average_median"]) == pytest.approx(pooled, rel=1e-4)


def test_small_trials_do_not_draw_a_strong_effect_towards_none():
    # Evenly spaced luck around a risk ratio of 0.4.
    luck = (np.arange(30) + 0.5) / 30
    pairs = zip(
        stats.binom.ppf(luck, 60, 0.08), stats.binom.ppf(luck[np.arange(30) * 7 % 30], 60, 0.2), strict=True
    )
    trials = [Study(f"S{at}", treated=Arm(a, 60), control=Arm(c, 60)) for at, (a, c) in enumerate(pairs)]
    assert review(trials, "risk ratio")["average_median"] == pytest.approx(0.4, abs=0.012)


def test_the_example_matches_an_integral_over_the_spread():
    named = example("meta-analysis")[2].named
    y, se = (np.array(column(named[name])[:11]) for name in ("effects", "effect_errors"))
    assert se[4] == pytest.approx(5.5 / 1.959964)

    def expect(f):
        def term(tau):
            weights = 1 / (se**2 + tau**2)
            mean, variance = weights @ y / weights.sum(), 1 / weights.sum()
            likelihood = np.sqrt(variance * np.prod(weights * np.exp(-weights * (y - mean) ** 2)))
            return (
                1e6 * likelihood * stats.halfcauchy.pdf(tau, scale=3) * np.array([f(tau, mean, variance), 1])
            )

        total, whole = integrate.quad_vec(term, 0, np.inf)[0]
        return total / whole

    assert named["prior_used"] == f"HalfCauchy(scale={y.std(ddof=1):.2g})"
    assert expect(lambda _, m, v: stats.norm.cdf(named["average_low"], m, v**0.5)) == pytest.approx(
        0.025, rel=1e-4
    )
    assert expect(lambda t, m, v: stats.norm.sf(0, m, np.sqrt(v + t * t))) == pytest.approx(
        named["new_above"], rel=1e-4
    )
    assert "between -9.3 and 1.0, and below 0 with a chance of 95.3%" in named["finding_3"]
    assert column(named["shrunk_median"])[4] < y[4] - 2
    line = np.polyfit(se, y, 1, w=(se**2 + named["spread_median"] ** 2) ** -0.5, cov=True)
    assert named["funnel_score"] == pytest.approx(line[0][0] / line[1][0, 0] ** 0.5)


def test_ratios_are_pooled_as_logs_and_a_spread_of_zero_is_the_fixed_effect():
    studies = [
        Study("a", 0.5, low=0.25, high=1),
        Study("b", 2.0, 0.5),
        Study("c", treated=Arm(0, 9), control=Arm(0, 9)),
    ]
    named = review(studies, "odds ratio", spread_prior=0, study_level=0.9, threshold=0.5)
    weights = np.array([np.log(2) / stats.norm.ppf(0.95), 0.5]) ** -2
    pooled = stats.norm(np.average(np.log([0.5, 2]), weights=weights), weights.sum() ** -0.5)
    assert [named["average_low"], named["average_high"]] == pytest.approx(np.exp(pooled.interval(0.95)))
    assert named["average_above"] == pytest.approx(pooled.sf(np.log(0.5)))
    assert (named["studies"], named["spread_high"], named["checks_pass"]) == (2, 0, True)
    assert "above 0.5" in named["finding_2"]


ERRORS = np.linspace(0.05, 0.6, 12)
WOBBLE = np.resize([0.5, -0.5, 0.2], 12) * ERRORS


@pytest.mark.parametrize(
    ("named", "status"),
    [
        (lambda: of_estimates(WOBBLE, ERRORS), "Assumptions that passed"),
        (lambda: of_estimates([1.0] * 12, ERRORS), "Assumptions that passed"),
        (lambda: of_estimates(2 * ERRORS + WOBBLE, ERRORS), "WARNING: Small studies"),
        (lambda: of_estimates([0, 0.2, -0.1, 0.1, 9, -0.2]), "WARNING: S4 lies far"),
        (
            lambda: of_estimates([0, 0.2, 0.4], spread_prior="Normal(0, 1)"),
            "CHECK FAILS: spread_prior is Normal",
        ),
        (lambda: of_estimates([0, 0.2], [0.1, -1]), "CHECK FAILS: On Studies, S1 is incomplete"),
        (lambda: of_estimates([0.3]), "CHECK FAILS: Enter at least two"),
        (lambda: review([*MEANS, *MEANS]), "CHECK FAILS: Some rows share a name"),
        (lambda: review(TRIALS), "CHECK FAILS: On Studies, (4, 120, 11, 139) is incomplete"),
        (
            lambda: review([Study(n, 0.8, low=0.5, high=1.28) for n in "ab"]),
            "CHECK FAILS: The intervals are lop",
        ),
        (lambda: review([MEANS[0], Study("c", -1, low=-2, high=9)]), "WARNING: The estimate of c is far"),
        (
            lambda: review([Study(n, treated=Arm(1, 99), control=Arm(3, 99)) for n in "abc"], "risk ratio"),
            "CHECK FAILS: Most of the weight",
        ),
    ],
)
def test_the_status_says_what_the_data_break(named, status):
    assert named()["status"].startswith(status)


def test_a_star_in_a_name_is_no_wildcard():
    named = review([Study(name, 0.1 * at, 0.2) for at, name in enumerate(["Lee 2020", "Lee*", "Lee 202?"])])
    assert "one row for each study" in named["status"]


@pytest.mark.parametrize(("name", "passes"), [("Total (95% CI)", False), ("Total Care", True)])
def test_a_typed_row_that_is_already_pooled_fails_a_check(name, passes):
    assert run(build(), names=[*"ABCDEFGHIJ", name])["checks_pass"] is passes
