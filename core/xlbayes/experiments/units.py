"""Uncertainty from the spread between units, by the delta method (Deng, Knoblich and Lu, 2018)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.experiments import covariates
from xlbayes.experiments.estimates import Estimates, Outcome, reach, trial_variance
from xlbayes.experiments.totals import SIZE, VALUE, Totals

# Trials count as independent until their spread is this unlikely. The first is lenient, because missing
# extra spread costs coverage, while allowing for none costs a little width. benchmarks/experiments has both.
SIGN_OF_EXCESS, SIGN_OF_SHORTFALL = 0.1, 0.001
FEW_FREEDOM = 12  # degrees of it, with which such a test misses much that matters
FEW_EVENTS = 10  # the usual least for a normal approximation


@dataclass(frozen=True)
class Fit:
    """Estimates for arms that all have data on each of the days, which are weighted alike in every arm."""

    cells: Totals  # less what the covariates explain
    estimates: Estimates
    dispersion: float = 1.0  # the variance that is allowed for, over that of independent trials
    variance_removed: float = np.nan
    covariate_balance: float = np.nan


def weighted_sizes(cells: Totals) -> Array:
    """What each arm's size is worth under the days' weights."""
    return 1 / (1 / cells.sizes @ cells.day_weights**2)


def fit(cells: Totals, outcome: Outcome) -> Fit:
    independent = _as_independent(cells, outcome)
    if not cells.has_spread:
        unknown = replace(independent, sizes=np.nan * independent.sizes)
        return Fit(cells, unknown if outcome == "averages" else independent)
    learned = _from_spread(cells, independent)
    freedom = float(np.maximum(cells.units - 1, 0).sum())
    events = np.minimum(cells.values, cells.sizes - cells.values) if outcome == "yes/no" else cells.values
    has_events = outcome == "averages" or events.sum(axis=1).min() >= FEW_EVENTS
    if 0 < cells.sums.shape[-1] - 2 < freedom - 2 and has_events:
        residuals, slopes = covariates.adjusted(cells)
        narrowed = _from_spread(residuals, _as_independent(residuals, outcome))
        # Fitted slopes flatter the residuals, and add an error of their own (Cox, 1957).
        left = 1 - slopes / freedom
        sizes = narrowed.sizes * left * (1 - slopes / (freedom - 1))
        narrowed = replace(narrowed, sizes=sizes, freedom=narrowed.freedom * left)
        removed = 1 - narrowed.variances.sum() / learned.variances.sum()
        return Fit(residuals, narrowed, 1.0, removed, covariates.balance(cells, freedom))
    if outcome == "averages":
        return Fit(cells, learned)
    if outcome == "yes/no" and not cells.has_sizes:
        return Fit(cells, independent)
    return _no_surer_than_trials(cells, independent, learned, has_events)


def _as_independent(cells: Totals, outcome: Outcome) -> Estimates:
    weights = cells.day_weights
    levels = cells.values / cells.sizes @ weights
    expected = np.outer(levels, cells.values.sum(axis=0) / (levels @ cells.sizes))
    sizes = trial_variance(outcome, levels) / (trial_variance(outcome, expected) / cells.sizes @ weights**2)
    return Estimates(
        outcome,
        levels,
        np.where(np.isfinite(sizes), sizes, weighted_sizes(cells)),
        np.full(len(levels), np.inf),
    )


def _from_spread(cells: Totals, independent: Estimates) -> Estimates:
    scatter, rates = cells.scatter, cells.values / cells.sizes
    gross = scatter[..., VALUE, VALUE] + rates**2 * scatter[..., SIZE, SIZE]
    squares = gross - 2 * rates * scatter[..., VALUE, SIZE]
    rounding = 1e-12 * gross + 1e-28 * cells.values**2
    squares = np.where(squares > rounding, squares, 0)
    # Units of unequal size are worth fewer of equal size (Kish).
    worth = cells.sizes**2 / (scatter[..., SIZE, SIZE] + cells.sizes**2 / cells.units)
    is_known = worth > 1 + 1e-9
    variances = np.where(is_known, squares * worth / (worth - 1), 0)
    # A day with one unit shows no spread, and takes that of its arm's other days.
    per_unit = variances.sum(axis=1) / (is_known * cells.units).sum(axis=1)
    variances = np.where(is_known, variances, per_unit[:, None] * cells.units)
    arms = variances / cells.sizes**2 @ cells.day_weights**2
    sizes = trial_variance(independent.outcome, independent.levels) / arms
    freedom = np.maximum(worth - 1, 0).sum(axis=1)
    # An arm with no spread, such as one with no buyer yet, takes the other arms'.
    is_own = arms > 0
    others = ((independent.sizes / sizes)[is_own] @ freedom[is_own]) / freedom[is_own].sum()
    return replace(
        independent,
        sizes=np.where(is_own, sizes, independent.sizes / others),
        freedom=np.maximum(np.where(is_own, freedom, freedom[is_own].sum()), 1),
    )


def _no_surer_than_trials(cells: Totals, independent: Estimates, learned: Estimates, has_events: bool) -> Fit:
    """Independent trials have a known variance, which is kept unless the units say otherwise."""
    times = independent.sizes / learned.sizes
    freedom = learned.freedom.sum()
    dispersion = float(times @ learned.freedom / freedom)
    chance_of_more = special.chdtrc(freedom, freedom * dispersion)
    if has_events and chance_of_more > 1 - SIGN_OF_SHORTFALL:
        return Fit(cells, learned, dispersion)
    # Counts seldom are Poisson, so for them any excess is believed.
    is_excess = dispersion > 1 and (independent.outcome == "counts" or chance_of_more <= SIGN_OF_EXCESS)
    # A few stores cannot show that they are alike, so they get Student's interval wherever that is the wider.
    most = freedom if has_events and freedom <= FEW_FREEDOM else np.inf
    if is_excess:
        times, own = np.maximum(times, 1), np.minimum(freedom_of_excess(dispersion, learned.freedom), most)
    elif most < np.inf and dispersion * (reach(most) / reach(np.inf)) ** 2 > 1:
        times, own = np.full_like(times, dispersion), np.full_like(times, most)
    else:
        return Fit(cells, independent)
    widened = replace(independent, sizes=independent.sizes / times, freedom=own)
    return Fit(cells, widened, dispersion)


def freedom_of_excess(dispersion: float, freedom: Array) -> Array:
    """Satterthwaite's degrees of freedom for a known variance of 1 and an estimated excess over it."""
    return freedom * (dispersion / (dispersion - 1)) ** 2
