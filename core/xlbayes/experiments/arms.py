"""Each arm's estimate, with the arms paired by day wherever the days make a difference."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from xlbayes.arrays import Array, quiet
from xlbayes.experiments import units
from xlbayes.experiments.estimates import Estimates, Outcome, trial_variance
from xlbayes.experiments.totals import Totals, overlap

_SIGN_OF_A_NEW_SPLIT = 0.001  # as is usual for a sample ratio mismatch
_SIGN_OF_DAYS = 0.01
# A test on a week's totals misses a quarter of the swings that triple the variance. So in a short experiment,
# past a dispersion at which a 95% interval would cover 91%, the days alone give the variance.
_LARGE_SWINGS = 4 / 3
# In degrees of freedom. With one, t is over six times as wide as the normal.
_SHORTEST = 2
_MANY_STRATA = 40
_NEARLY_ALL = 0.95  # of the data, which pairing must keep unless a changing split forces it
_DAYS_TO_SHOW_ORDER = 10  # of which chance puts one arm wholly first under 1% of the time


@dataclass(frozen=True)
class Analysis:
    """The arms' estimates, and what was found on the way. NaN stands for "could not be tested"."""

    estimates: Estimates
    fit: units.Fit
    is_paired: bool = False
    split_changes: bool = False
    share_used: float = 1.0  # of the units; 0 where the arms never ran side by side
    day_dispersion: float = np.nan  # the variance that is allowed for, over what it would be without days


@quiet
def analyse(cells: Totals, outcome: Outcome) -> Analysis:
    """From arms by days, where every arm has some data."""
    cells = cells.on_days(cells.sizes.any(axis=0))
    arms, days = cells.units.shape
    if days == 1 or arms == 1:
        return _unpaired(cells, outcome)
    changes = _split_changes(cells.units)
    shared = cells.on_days((cells.sizes > 0).all(axis=0))
    share = float(shared.units.sum() / cells.units.sum())
    if changes and arms > 2 and share < _NEARLY_ALL and (bridged := _with_short_arms(cells, outcome)):
        return bridged
    if not share:
        is_apart = changes or (days >= _DAYS_TO_SHOW_ORDER and not overlap(cells))
        return replace(_unpaired(cells, outcome), split_changes=changes, share_used=float(not is_apart))
    if cells.has_spread and not changes and share < _NEARLY_ALL:
        return _unpaired(cells, outcome)
    paired = units.fit(shared, outcome)
    estimates, dispersion = _with_daily_swings(paired)
    needs_days = not cells.has_spread and outcome != "yes/no"
    if changes or needs_days or dispersion > 1 or _days_differ(paired):
        return Analysis(estimates, paired, True, changes, share, dispersion)
    return replace(_unpaired(cells, outcome), day_dispersion=dispersion)


def _unpaired(cells: Totals, outcome: Outcome) -> Analysis:
    whole = units.fit(cells.over_all_days(), outcome)
    return Analysis(whole.estimates, whole)


def _with_short_arms(cells: Totals, outcome: Outcome) -> Analysis | None:
    """Where an arm started late or ended early, the others keep all their days.

    The short arm is compared with them on its own days, and so takes on their uncertainty for those days.
    """
    is_open = cells.sizes > 0
    is_long = is_open @ cells.units.sum(axis=0) >= _NEARLY_ALL * cells.units.sum()
    if not 2 <= is_long.sum() < len(is_long):
        return None
    analysis = analyse(cells[is_long], outcome)
    main = analysis.estimates
    levels, variances, freedom = figures = np.zeros((3, len(is_long)))
    figures[:, is_long] = main.levels, main.variances, main.freedom
    sizes = cells.sizes.sum(axis=1)
    shares = sizes[is_long] / sizes[is_long].sum()
    sizes[is_long] = main.sizes
    for arm in np.flatnonzero(~is_long):
        own = analyse(cells[np.append(np.flatnonzero(is_long), arm)][:, is_open[arm]], outcome).estimates
        if not own.are_known:
            return None
        always, then = shares @ main.levels, shares @ own.levels[:-1]
        scale = always / then if min(always, then) > 0 else 1.0
        levels[arm] = always + scale * (own.levels[-1] - then)
        borrowed = max(shares**2 @ (scale**2 * own.variances[:-1] - main.variances), 0)
        variances[arm], freedom[arm] = scale**2 * own.variances[-1] + borrowed, own.freedom[-1]
        spread = trial_variance(outcome, levels[arm])
        if not spread and levels[arm]:
            return None  # a share that was scaled past 100%
        sizes[arm] = spread / variances[arm] if spread else own.sizes[-1]
    estimates = Estimates(outcome, levels, sizes, freedom)
    return replace(analysis, estimates=estimates, is_paired=True, split_changes=True)


def _split_changes(counts: Array) -> bool:
    """Pearson's test that the arms' shares are the same on every day."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = np.nansum((counts - expected) ** 2 / expected)
    return bool(special.chdtrc((len(counts) - 1) * (counts.shape[1] - 1), statistic) < _SIGN_OF_A_NEW_SPLIT)


def _days_differ(fit: units.Fit) -> bool:
    """Whether all the arms rise and fall together."""
    cells, estimates = fit.cells, fit.estimates
    per_size = estimates.variances * units.weighted_sizes(cells)
    excess = cells.values.sum(axis=0) - estimates.levels @ cells.sizes
    statistic = (excess**2 / (per_size @ cells.sizes)).sum()
    return bool(special.chdtrc(len(excess) - 1, statistic) < _SIGN_OF_DAYS)


def _with_daily_swings(fit: units.Fit) -> tuple[Estimates, float]:
    """The estimates, widened where the gap between the arms swings from day to day by more than chance."""
    cells, estimates = fit.cells, fit.estimates
    if cells.units.shape[1] < 2:
        return estimates, np.nan
    swings, weights = daily_squares(cells, estimates.levels).sum(), cells.day_weights
    freedom = (len(estimates.levels) - 1) * max(1 / (weights @ weights) - 1, 1)
    if not estimates.are_known:
        sizes = units.weighted_sizes(cells)
        sizes = sizes * (1 / sizes).sum() / (swings or np.nan)
        return replace(estimates, sizes=sizes, freedom=np.full(len(sizes), freedom)), np.nan
    dispersion = float(swings / estimates.variances.sum())
    chance_of_more = special.fdtrc(freedom, min(estimates.freedom.sum(), 1e9), dispersion)
    # Totals of counts have only the days to show their spread. Units have shown their own already.
    is_only_sign = estimates.outcome == "counts" and not cells.has_spread
    sign = 1.0 if is_only_sign else _SIGN_OF_DAYS if cells.has_spread else units.SIGN_OF_EXCESS
    is_short = not cells.has_spread and _SHORTEST <= round(freedom) <= units.FEW_FREEDOM
    is_large = is_short and dispersion > (1 if round(freedom) == _SHORTEST else _LARGE_SWINGS)
    # Yes or no from many subjects in every arm varies less than trials do, by the few whose answers differ.
    differing = swings * cells.sizes.sum(axis=1).mean() ** 2
    is_matched = not cells.has_spread and freedom >= _MANY_STRATA and differing >= units.FEW_EVENTS
    is_small = (
        (is_only_sign or is_matched) and dispersion > 0 and chance_of_more > 1 - units.SIGN_OF_SHORTFALL
    )
    if is_large or is_small:
        own = np.full(len(estimates.sizes), freedom)
    elif dispersion > 1 and chance_of_more <= sign:
        own = 1 / (1 / units.freedom_of_excess(dispersion, freedom) + dispersion**-2 / estimates.freedom)
    else:
        return estimates, 1.0
    return replace(estimates, sizes=estimates.sizes / dispersion, freedom=own), dispersion


def daily_squares(cells: Totals, levels: Array) -> Array:
    """Each day's part of the arms' summed variance, by the sandwich estimator (HC2).

    A day moves all arms by one factor, or by one amount where values can be negative.
    """
    weights, rates = cells.day_weights, cells.values / cells.sizes
    response = levels if (levels > 0).all() and (rates >= 0).all() else np.ones_like(levels)
    shifts = (cells.values.sum(axis=0) - levels @ cells.sizes) / (response @ cells.sizes)
    residuals = rates - levels[:, None] - np.outer(response, shifts)
    residuals = np.where(abs(residuals) > 1e-12 * abs(rates), residuals, 0)
    leverage = response[:, None] * cells.sizes / (response @ cells.sizes)
    return (residuals**2 / (1 - leverage)).sum(axis=0) * weights**2 / (1 - weights @ weights)
