"""Where a model's posterior lies: its peaks, and a frame for the sampler on the main one."""

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.modelling.graph.nodes import substituted
from xlbayes.modelling.language.compounds import Blending
from xlbayes.modelling.posterior.climbing import PROBE, Climbers, Surface, climb
from xlbayes.modelling.posterior.propriety import refuse_if_improper, require_proper
from xlbayes.modelling.posterior.rescaling import Rescaling
from xlbayes.modelling.posterior.straightening import Bend
from xlbayes.modelling.posterior.target import ModelTarget
from xlbayes.sampling.peaks import Peak, distinct, weighed
from xlbayes.sampling.target import Gaussian, triangular_factor

_ITERATIONS = 80
_MOST_STARTS = 24
# In the sampler's units of cost, what one step from all the starts may take.
_BUDGET = 1e5
# Past this many coordinates, a search for other peaks would take longer than the sampling.
MOST_SEARCHED = 200
_SHORT_OF_NEWTON = np.array([1, 0.99, 0.9, 0.7, 0.4, 0])


def survey(target: ModelTarget, random: np.random.Generator) -> list[Peak]:
    """The peak with most mass, then any others that matter. Chains on one would never notice another."""
    centres, widths = prior_guesses(target, random)
    frame = np.diag(np.minimum(widths[0], 1))
    # At first the groups are pooled, and their spreads stay where the priors put them.
    held = np.isin(np.arange(target.size), [*target.grouped, *target.spreads])
    candidates = _scattered(target, centres, widths, random)
    starts = _finite(target, candidates, _affordable(target, int(np.sum(~held)), 4))
    if not len(starts):
        raise _impossible(target, centres[0])
    surface = Surface(target)
    found = climb(surface, starts, np.array([frame[:, ~held]] * len(starts)), _ITERATIONS)
    if not found.settled[best := _highest(found)]:
        found = climb(surface, found.centres[best, None], found.roots[best, None], 3 * _ITERATIONS)
    others = np.empty((0, target.size))
    if target.rescalings:
        others = np.array([normal.centre for normal in _peaks_of(found)[1:3]]).reshape(-1, target.size)
        best, surface = _highest(found), Surface.averaged(target, random)
        found = _tuned(surface, found.centres[best], np.hstack([found.roots[best], frame[:, held]]))
    best = _highest(found)
    if found.settled[best] and target.size < MOST_SEARCHED:
        more = _rivals(surface, Gaussian(found.centres[best], found.roots[best]), centres, others, random)
        found = Climbers(*map(np.concatenate, zip(found, more, strict=True)))
        best = _highest(found)
    if found.settled[best]:
        peaks = weighed(target, _peaks_of(found))
    else:
        stuck = Gaussian(found.centres[best], found.roots[best])
        if target.smooth:
            refuse_if_improper(target, np.ones(target.size, dtype=bool), stuck)
        peaks = [Peak(_smoothed(target, stuck.centre, frame), 0.0)]
    require_proper(target, peaks[0].normal)
    return peaks


def _affordable(target: ModelTarget, free: int, least: int) -> int:
    # Nothing has as many peaks as a mixture.
    if any(isinstance(seen.law, Blending) for seen in target.model.observations.values()):
        least *= 4
    return int(np.clip(_BUDGET / (target.cost * (free + 4)), least, _MOST_STARTS))


def _highest(found: Climbers) -> int:
    """A start that found no peak counts only if it got well above those that did."""
    return int(np.argmax(found.heights + found.settled))


def prior_guesses(target: ModelTarget, random: np.random.Generator) -> tuple[Array, Array]:
    """Rows of centres and widths for the coordinates. A mixture's differ from row to row."""
    centres, widths = np.zeros((8 * _MOST_STARTS, target.size)), np.ones((8 * _MOST_STARTS, target.size))
    for unknown, _, place in target.blocks:
        if place.start not in target.grouped:
            spreads = unknown.law.spreads()
            widths[:, place], picks = np.inf, random.integers(len(spreads) or 1, size=len(centres))
            for pick, own in enumerate(spreads):
                rows, program = picks == pick, target.program(substituted(own, target.done))
                centres[rows, place], widths[rows, place] = target.run(program, centres[rows])
    return np.nan_to_num(centres, posinf=0, neginf=0), np.where(widths > 0, widths, 1.0)


def _scattered(target: ModelTarget, centres: Array, widths: Array, random: np.random.Generator) -> Array:
    """The priors' centres, and then by turns starts like the data and starts around those centres."""
    any_size = np.where(
        target.linked, 6.0, np.minimum(widths, 1e3) * 10 ** random.uniform(-6, 0, widths.shape)
    )
    like_prior = np.where(widths < np.inf, np.where(target.linked, np.minimum(widths, 2), widths), any_size)
    kinds = np.arange(len(widths))[:, None] % 6
    sizes = np.choose(kinds // 2, [any_size, np.minimum(widths, 1), like_prior])
    starts = centres + sizes * random.standard_normal(widths.shape)
    starts = np.where(kinds % 2, _like_data(target, len(starts), random), starts)
    starts[0], starts[:, target.grouped] = centres[0], 0
    return starts


def _like_data(target: ModelTarget, count: int, random: np.random.Generator) -> Array:
    """Starts whose locations are observed values, and whose scales and gaps are distances between those."""
    seen = next(iter(target.model.observations.values()))
    picks = seen.values.value[random.choice(seen.rows, (2, count, target.size))]
    if seen.law.low.equals(0):  # such data is often modelled in its log
        logged = random.random(count) < 0.5
        picks[:, logged] = np.nan_to_num(np.log(picks[:, logged]), neginf=0)
    distances = np.nan_to_num(
        np.log(abs(picks[1] - picks[0]) + picks.std(axis=(0, 2))[:, None] / 10), neginf=0
    )
    starts = random.normal(0, 0.7, distances.shape)
    for unknown, _, place in target.blocks:
        below, above = unknown.law.ends
        if not (below and above):
            starts[:, place] = distances[:, place] * (below - above) if below or above else picks[0, :, place]
    return starts


def _finite(target: ModelTarget, starts: Array, count: int) -> Array:
    """The first few that have a density."""
    for tried in (starts[: 2 * count], starts):
        found = tried[target.log_density(tried) > -np.inf][:count]
        if len(found) == count:
            break
    return found


def _rivals(
    surface: Surface, main: Gaussian, centres: Array, others: Array, random: np.random.Generator
) -> Climbers:
    """Climbs from `others`, from where the data alone would go, and from changes to the main peak.

    Some of its coordinates are moved back onto their priors, change sign, or take sizes from the data.
    """
    target = surface.target
    free = np.delete(np.arange(target.size), target.grouped)
    # First the one that lies furthest from its prior's centre, and so on.
    order = free[np.argsort(-abs(centres[0] - main.centre)[free] / main.sds[free])]
    count = _affordable(target, target.size, 2)
    starts = np.tile(main.centre, (3 * count, 1))
    like_data = _like_data(target, len(starts), random)
    for row, start in enumerate(starts):
        turn, kind = divmod(row, 3)
        some = order[turn // 2 :][:1] if turn % 2 == 0 else free[random.random(len(free)) < 0.5]
        if kind == 0:
            # The others follow, as they would along a ridge.
            covariance = main.root @ main.root[some].T
            start += covariance @ np.linalg.lstsq(covariance[some], (centres[row] - start)[some])[0]
        elif kind == 1:
            start[some] *= -1
        else:
            start[some] = like_data[row, some]
    target.prior_weight = 1e-3
    led_by_data = climb(surface, main.centre[None], main.root[None], _ITERATIONS // 8).centres
    target.prior_weight = 1.0
    others[:, [*target.grouped, *target.spreads]] = main.centre[[*target.grouped, *target.spreads]]
    starts = np.vstack([main.centre, led_by_data, others, _finite(target, starts, count)])
    roots = [main.root] + [np.diag(np.minimum(main.sds, 1))] * (len(starts) - 1)
    return climb(surface, starts, np.array(roots), _ITERATIONS // 2)


def _tuned(surface: Surface, centre: Array, root: Array) -> Climbers:
    """Climb by turns with tuning the groups' coordinates, until neither moves the other."""
    target, centre = surface.target, centre.copy()
    states = {own: target.program(substituted(own.state, target.done)) for own in reversed(target.rescalings)}
    others, apart = np.delete(np.arange(target.size), target.grouped), target.apart
    for turn in range(30):
        # Until the groups have a scale, a jitter of one SD would be the whole width of their prior.
        for measured in [surface] if turn else [Surface(target)] * 3 + [surface] * 3:
            for rescaling, state in states.items():
                gradient, curvatures = _curvatures(measured, centre, rescaling)
                rescaling.retune(centre, target.run(state, centre[None]), gradient, curvatures)
                # Coordinates of 0 are Newton's step for each group.
                trials = np.tile(centre, (len(_SHORT_OF_NEWTON), 1))
                trials[:, rescaling.places] *= _SHORT_OF_NEWTON[:, None, None]
                centre = trials[measured.log_density(trials).argmax()]
        # The groups are now standard normal, whatever the rest are.
        rest, root = triangular_factor(root[others].T).T, np.eye(target.size)
        root[np.ix_(others, others)] = rest
        before = surface.log_density(centre[None])[0]
        found = climb(surface, centre[None], np.delete(root, apart, axis=1)[None], 2, apart)
        centre, root = found.centres[0], found.roots[0]
        regression = np.zeros((target.size, target.size))
        sds = np.linalg.norm(root[others], axis=1)
        regression[:, others] = root @ np.linalg.pinv(root[others] / sds[:, None], rcond=1e-12) / sds
        for rescaling, state in states.items():
            rescaling.follow(centre, target.run(state, centre[None]), regression)
        if turn and not found.heights[0] - before > 0.05:
            break
    found = climb(surface, centre[None], root[None], _ITERATIONS // 2, apart)
    found = found._replace(roots=np.hstack([found.roots[0], np.eye(target.size)[:, apart]])[None])
    return found if found.settled[0] or not apart.size else climb(surface, *found[:2], _ITERATIONS // 2)


def _curvatures(surface: Surface, centre: Array, rescaling: Rescaling) -> tuple[Array, Array]:
    """The gradient, and each group's own negative Hessian. Independent groups are all probed at once."""
    places = rescaling.places
    rows = (
        np.arange(places.size).reshape(places.shape)
        % (places.shape[1] if rescaling.independent else places.size)
        + 1
    )
    probes = np.tile(centre, (rows.max() + 1, 1))
    probes[rows, places] += PROBE
    gradients = surface.evaluate(probes)[1]
    return gradients[0], (gradients[0][places][:, None] - gradients[rows[..., None], places[:, None]]) / PROBE


def _peaks_of(found: Climbers) -> list[Gaussian]:
    """Each once, the highest first."""
    order = np.argsort(-found.heights)
    return distinct(Gaussian(found.centres[at], found.roots[at]) for at in order[found.settled[order]])


def _smoothed(target: ModelTarget, centre: Array, frame: Array) -> Gaussian:
    """A frame for a peak with a kink or a cliff, from how far along each axis the density falls off."""
    ladders = np.diag(frame)[:, None] * 2.0 ** np.arange(-60, 61)
    height, sds = target.log_density(centre[None])[0], []
    for axis, ladder in zip(np.eye(target.size), ladders, strict=True):
        ahead, behind = (target.log_density(centre + sign * ladder[:, None] * axis) for sign in (1, -1))
        sds.append(ladder[np.argmax(np.append(np.maximum(ahead, behind)[:-1] < height - 0.5, True))])
    normal = Gaussian(centre, np.diag(sds))
    # Differences a whole SD wide smooth over the kink.
    for _ in range(4):
        gradients = normal.evaluate(target, np.vstack([np.eye(normal.size), -np.eye(normal.size)]))[1]
        hessian = np.nan_to_num(gradients[normal.size :] - gradients[: normal.size], posinf=0, neginf=0) / 2
        curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        normal = normal.moved(
            np.zeros(normal.size), axes / np.sqrt(np.where(curvatures > 0.05, curvatures, 1))
        )
    return normal


def straighten(target: ModelTarget, peaks: list[Peak]) -> None:
    """Take the bend out of each ridge that gains by it, the widest first. The peak and its frame stay."""
    if len(peaks) > 1:
        return
    normal = peaks[0].normal
    bounded = [block for block in target.blocks if block.unknown.law.fixed and any(block.unknown.law.ends)]
    places = [block.place.start for block in bounded if not block.unknown.axis]
    for place in sorted(places, key=lambda own: -normal.sds[own]):
        ridge = normal.root @ normal.root[place] / normal.sds[place]
        shifts = ridge / ridge[place]
        shifts[[place, *(bend.place for bend in target.bends)]] = 0
        bend = Bend(place, target.sides[place], normal.centre[place], shifts)
        points = normal.centre + np.array([[-2.0], [2.0]]) * ridge
        if (target.log_density(bend.applied(points)) - target.log_density(points)).min() > 1:
            target.bends.append(bend)


def _impossible(target: ModelTarget, point: Array) -> OutOfRange:
    """Why no start has a density."""
    for seen, rows, (terms,) in target.row_likelihoods(point[None]):
        if (wrong := rows[~np.isfinite(terms)]).size:
            return OutOfRange(
                f"In the line {seen.line}, the {seen.values.value[wrong[0]]:.15g} in "
                f"{target.model.table.place(wrong[0])} is impossible, or its distribution is undefined, "
                "for every value of the unknowns that was tried; check that row and the parameters."
            )
    return OutOfRange("Some prior is undefined for every value that was tried; check the parameters of each.")
