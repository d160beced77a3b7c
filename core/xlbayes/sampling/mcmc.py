"""Sampling that goes on until the diagnostics pass, or else says why they never did."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.sampling.atlas import Atlas
from xlbayes.sampling.diagnostics import Diagnostics, diagnose
from xlbayes.sampling.frame import Frame
from xlbayes.sampling.hmc import FramedChains, JumpingChains
from xlbayes.sampling.leaping import LeapingChains
from xlbayes.sampling.target import Gaussian, Posterior

# The limit of Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021).
MAX_R_HAT = 1.01
# The standard error of a mean is then 1 / sqrt(2000) = 0.022 SD, and of a 95% interval's end about 0.08 SD.
MIN_BULK_ESS = 2000
MIN_TAIL_ESS = 1000
# Trajectories diverge about as often as they meet the region that they cannot enter. One in a thousand
# leaves out a twenty-fifth of what lies beyond the end of a 95% interval.
MAX_DIVERGENT_SHARE = 0.001
# Each fresh start steps more carefully, as when Stan's adapt_delta is raised, and runs to at most LONGEST
# times its first length: enough for 2,000 effective draws where they are 18 iterations apart.
ACCEPTANCE_RATES = (0.9, 0.97, 0.995)
LONGEST = 12
# Until chains times rows reach this, numpy's time for each call outweighs that of its arithmetic.
_ROWS_AT_ONCE = 2**14
# R-hat needs several chains to compare, and past 128 the checks take longer than the sampling.
_CHAINS = (8, 128)
# Even for chains that mix, R-hat is about 1 + (t - 1) / n for n iterations of which t make an effective
# draw. So 160 pass where t is under 2.6. And 3,072 draws are enough where t is under 1.5.
_FEWEST_ITERATIONS, _FEWEST_DRAWS = 160, 3072
# The rows that a fit may visit, which take some 20 s; but never too few evaluations for two fresh starts,
# nor more than a small model makes in a few seconds.
_ROWS_IN_ALL, _EVALUATIONS = 2e9, (3e3, 3e4)
NOT_CONVERGED = "The sampler did not converge"
AnyChains: TypeAlias = FramedChains | LeapingChains


class Run(NamedTuple):
    """The reported draws in rows, chain after chain, and the points (chains, iterations, size) checked."""

    rows: Array
    diagnostics: Diagnostics
    points: Array


def sample(
    target: Posterior,
    peak: Gaussian,
    random: np.random.Generator,
    at_least: int = 0,
    atlas: Atlas | None = None,
) -> Run:
    """Draws of the parameters, once they pass every check.

    Divergences warn of a funnel that the chains cannot enter, and a log-concave target has none. One with
    jumps is tuned in another way. With an `atlas`, the chains leap between its peaks.
    """
    report, names, log_concave = target.values, target.names, target.log_concave
    count = int(np.clip(2 ** math.floor(math.log2(_ROWS_AT_ONCE / target.cost)), *_CHAINS))
    first = max(_FEWEST_ITERATIONS, _FEWEST_DRAWS // count)
    budget = int(np.clip(_ROWS_IN_ALL / (count * target.cost), *_EVALUATIONS))
    chains: AnyChains
    if atlas:
        log_concave |= target.jumps
        chains = LeapingChains(target, atlas, count, random, budget, log_concave)
    else:
        kind = JumpingChains if target.jumps else FramedChains
        chains = kind(target, Frame.of(peak, target.apart), count, random, budget, log_concave)
    failure = "the posterior is too far from normal to explore in the time allowed"
    for acceptance in ACCEPTANCE_RATES:
        # Windows of warm-up. Fewer chains need longer ones to give as many draws for the frame.
        chains.warm_up([12, 24, 24] if count >= 32 else [15, 50, 50, 25], acceptance)
        draws, divergences, more = np.empty((count, 0, len(names))), 0, first
        visited = []
        while more and chains.can_afford(more):
            points, diverged = chains.run(more)
            visited.append(points)
            draws = np.concatenate([draws, report(points)], axis=1)
            divergences, length = divergences + diverged, draws.shape[1]
            if not log_concave and divergences > MAX_DIVERGENT_SHARE * count * length:
                failure = f"{divergences:,} of {count * length:,} trajectories diverged (the limit is 0.1%)"
                break
            diagnostics = diagnose(draws.transpose(2, 0, 1))
            shortfall, failure = _worst(diagnostics, names)
            if shortfall <= 1:
                return Run(_topped_up(draws, chains, report, at_least), diagnostics, np.hstack(visited))
            if shortfall * length > 2 * LONGEST * first:
                break
            # The shortfall is itself noisy: go a quarter beyond it, but look again at four times the length.
            wanted = int(length * min(1.25 * shortfall, 4))
            more = min(wanted, LONGEST * first) - length
    raise OutOfRange(f"{NOT_CONVERGED}, since {failure}; give tighter priors, more data or fewer terms.")


def _worst(diagnostics: Diagnostics, names: list[str]) -> tuple[float, str]:
    """About how many times longer the run must be to pass, and the check that asks for it."""
    r_hat, bulk, tail = diagnostics.r_hat, diagnostics.bulk_ess, diagnostics.tail_ess
    shortfalls = np.array([(r_hat - 1) / (MAX_R_HAT - 1), MIN_BULK_ESS / bulk, MIN_TAIL_ESS / tail])
    shortfalls[np.isnan(shortfalls)] = np.inf
    check, at = np.unravel_index(shortfalls.argmax(), shortfalls.shape)
    reasons = (
        f"R-hat for {names[at]} is {r_hat[at]:.3f} (the limit is {MAX_R_HAT})",
        f"the effective sample size for {names[at]} is {bulk[at]:,.0f} (it must reach {MIN_BULK_ESS:,})",
        f"the tails of {names[at]} rest on {tail[at]:,.0f} effective draws (they need {MIN_TAIL_ESS:,})",
    )
    return shortfalls.max(), reasons[check]


def _topped_up(draws: Array, chains: AnyChains, report: Callable[[Array], Array], at_least: int) -> Array:
    """Further draws go after the checked ones, so that asking for more never changes the first."""
    rows = draws.reshape(-1, draws.shape[2])
    more = math.ceil((at_least - len(rows)) / chains.count)
    if more <= 0:
        return rows
    if not chains.can_afford(more):
        raise OutOfRange(
            f"draws is {at_least:,}, more than can be sampled from this model in reasonable time; "
            f"ask for {len(rows):,} or fewer."
        )
    return np.vstack([rows, report(chains.run(more)[0]).reshape(-1, rows.shape[1])])
