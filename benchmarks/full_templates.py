"""Made-up data that fills each template to its last yellow row, by the names of its cells."""

import numpy as np

_rng = np.random.default_rng(1)


def _names(noun: str, count: int) -> list[str]:
    return [f"{noun} {at}" for at in range(1, count + 1)]


def _ab_test() -> dict:
    arms, days, segments = _names("Arm", 10), np.arange(2000) // 40 + 1, _names("Region", 20)
    units = _rng.integers(200, 300, 2000)
    sizes = units.reshape(-1, 10).sum(axis=0)
    cells = {"names": arms, "sizes": [], "totals": [], "detail_arms": arms * 200, "detail_days": days}
    cells |= {"detail_units": units, "detail_totals": _rng.binomial(units, 0.05)}
    cells["detail_segments"] = np.repeat(segments * 10, 10)
    for at in (2, 4):
        cells |= {f"sizes_{at}": sizes, f"totals_{at}": _rng.binomial(sizes, 0.6)}
    return cells | {"sizes_3": sizes, "totals_3": _rng.normal(2.5, 0.06, 10), "sds_3": [14] * 10}


def _forecast() -> dict:
    names = [f"cost_{at}" for at in range(19)]
    points = {name: [value] * 19 for name, value in (("lowest", 5), ("likeliest", 10), ("highest", 30))}
    formulas = [None] * 19 + ["320 - " + " - ".join(names)]
    return points | {"line_names": [*names, "profit"], "line_formulas": formulas, "counted": [], "out_of": []}


def _lifetimes() -> dict:
    failed = np.arange(500) % 3 > 0
    return {"life_ages": 1500 * _rng.weibull(2, 500), "life_failed": 1 * failed, "life_running": 1 - failed}


def _meta_analysis() -> dict:
    errors = _rng.uniform(0.5, 3, 30)
    return {"names": _names("Trial", 30), "estimates": _rng.normal(-4, np.hypot(errors, 2)), "errors": errors}


def _model() -> dict:
    spend = _rng.uniform(1, 40, 1000)
    return {"column_1": ["sales", *_rng.normal(120 * spend / (8 + spend), 6)], "column_2": ["spend", *spend]}


def _ranking() -> dict:
    sizes = _rng.integers(2, 400, 2000)
    return {
        "names": _names("Item", 2000),
        "sizes": sizes,
        "totals": _rng.binomial(sizes, _rng.beta(11, 5, 2000)),
    }


def _regression() -> dict:
    """Twelve terms: an intercept, four numbers and eight regions."""
    numbers, regions = _rng.normal(size=(4, 2000)), _rng.choice(_names("Region", 8), 2000)
    outcome = 1 * (_rng.logistic(size=2000) < numbers.sum(axis=0) / 3)
    cells = {f"predictor_{at}": [f"x{at}", *column] for at, column in enumerate([*numbers, regions], 1)}
    cases = {f"case_{at}": column[:15] for at, column in enumerate([*numbers, regions], 1)}
    return cases | {"outcome": ["Bought", *outcome], "sizes": [], "case_sizes": []} | cells


def _reliability() -> dict:
    hours = _rng.integers(4000, 44000, 200)
    failures = _rng.poisson(hours * _rng.gamma(4, 3e-5, 200))
    return {"names": _names("Pump", 200), "sizes": hours, "totals": failures}


_FULL = {
    "ab-test": _ab_test(),
    "bayes-rule": {"hypotheses": _names("Cause", 12), "priors": [1] * 12}
    | {f"likelihoods_{at}": _rng.random(12) for at in range(1, 5)},
    "birth-rates": {f"row_counts_{at}": _rng.poisson(2, 2000) for at in (1, 2)},
    "coin": {"tosses": _rng.choice(["H", "T"], 5000), "first_tosses": None},
    "forecast": _forecast(),
    "lifetimes": _lifetimes(),
    "meta-analysis": _meta_analysis(),
    "model": _model(),
    "ranking": _ranking(),
    "regression": _regression(),
    "reliability": _reliability(),
}
# A column of each that its main results follow.
DATA = {
    "ab-test": "detail_totals",
    "bayes-rule": "priors",
    "birth-rates": "row_counts_1",
    "coin": "tosses",
    "forecast": "highest",
    "lifetimes": "life_ages",
    "meta-analysis": "estimates",
    "model": "column_1",
    "ranking": "sizes",
    "regression": "predictor_1",
    "reliability": "totals",
}
FULL = {
    template: {name: np.array(cells, dtype=object).tolist() for name, cells in named.items()}
    for template, named in _FULL.items()
}
