"""A search along the few unknowns that may have peaks anywhere, as a change point or a period does."""

import numpy as np

from xlbayes.arrays import Array
from xlbayes.modelling.posterior.climbing import Surface, climb, root_holding
from xlbayes.modelling.posterior.sites import Ladder
from xlbayes.modelling.posterior.sliding import sliding_places
from xlbayes.modelling.posterior.survey import MOST_SEARCHED
from xlbayes.modelling.posterior.target import ModelTarget
from xlbayes.sampling.atlas import Atlas, Sites
from xlbayes.sampling.peaks import NEGLIGIBLE, Peak
from xlbayes.sampling.target import Gaussian

# The sites of one round, and in the sampler's units of cost, what one step from all of them may take.
_SITES, _BUDGET = (24, 96), 1e6
# A sweep along one coordinate may cost this many rounds. Its sites get few steps, and the best are kept.
_SWEEP_OF_ROWS, _SWEEP_OF_CYCLES, _KEPT = 16, 200, 4
_ITERATIONS, _ITERATIONS_OF_SWEEP = 10, 2
# Sites go first wherever the density is not hopeless, and at last where the mass is.
_TEMPERATURES = (16, 8, 4, 3, 2)
# For each coordinate: the most rounds, and how many sites must share the mass.
_MOST_ROUNDS, _SHARED_BY = 10, 30
# The share of the variance that may lie this many SDs from the peak, if the chains are to need no leaps.
_FAR, _SLIGHT = 8, 0.01
# Peaks are alike if the differences in the rows' log likelihoods have a smaller sum of squares than this.
_ALIKE = 0.5
# An SD this many times that at the peak belongs to an unknown that nothing holds.
_ADRIFT = 1e6


def scanned(
    target: ModelTarget, peaks: list[Peak], random: np.random.Generator, needed: bool
) -> Atlas | None:
    """The rest are fitted with those unknowns fixed, first all over their priors, then around the best.

    There is no atlas if leaps would not serve, or if they are not `needed` and one peak stands alone.
    """
    places, peak = sliding_places(target, with_components=needed), peaks[0].normal
    if not len(places) or target.size >= MOST_SEARCHED:
        return None
    surface = Surface.averaged(target, random) if target.rescalings else Surface(target)
    if any(
        _swapped(target, peak, own.normal) or _off_the_map(surface, places, peak, own.normal)
        for own in peaks[1:]
    ):
        return None
    affordable = _BUDGET / (target.cost * (target.size + 4))
    scan = _Scan(surface, places, peak, int(np.clip(affordable, *_SITES)), random)
    if not (atlas := scan.begun(peaks)):
        return None
    for ladder in scan.ladders:
        atlas = scan.swept(atlas, ladder.place, ladder.at_cycles(int(_SWEEP_OF_CYCLES * affordable)))
    if not (needed or target.jumps) and len(peaks) == 1 and _stands_alone(peak, atlas):
        return None
    for ladder in [] if target.jumps else scan.ladders:
        atlas = scan.swept(atlas, ladder.place, ladder.at_rows(_SWEEP_OF_ROWS * scan.count))
    return scan.refined(atlas if target.jumps or len(places) == 1 else scan.proportioned(atlas))


class _Scan:
    """Rounds of `count` sites, each of which gives a fuller atlas."""

    def __init__(
        self, surface: Surface, places: Array, peak: Gaussian, count: int, random: np.random.Generator
    ) -> None:
        self.surface, self.places, self.peak, self.count, self.random = surface, places, peak, count, random
        self.ladders = [Ladder(surface.target, peak, place, random) for place in places]

    def begun(self, peaks: list[Peak]) -> Atlas | None:
        starts = np.tile(self.peak.centre, (self.count, 1))
        for ladder in self.ladders:
            starts[:, ladder.place] = ladder.coarse(self.count, self.random)
        starts = np.vstack([*(own.normal.centre for own in peaks), starts])
        roots = np.array([root_holding(self.peak.sds, self.places)] * len(starts))
        sites = self._fitted(starts, roots)
        enough = len(sites.heights) > len(peaks)
        return Atlas(self.places, sites, starts[:, self.places].std(axis=0)) if enough else None

    def swept(self, atlas: Atlas, place: int, values: Array) -> Atlas:
        if not len(values):
            return atlas
        best = np.full(len(values), atlas.log_densities.argmax())
        starts, roots = atlas.sites.centres[best], atlas.sites.roots[best]
        starts[:, place] = values
        found = climb(self.surface, starts, roots, _ITERATIONS_OF_SWEEP)
        kept = np.argsort(-found.heights)[: _KEPT * self.count]
        return atlas.extended(self._fitted(found.centres[kept], found.roots[kept]))

    def proportioned(self, atlas: Atlas) -> Atlas:
        """In the best peak's SDs, since a week's length may be known far more closely than a year's."""
        start = atlas.sites.centres[[atlas.log_densities.argmax()]]
        found = climb(self.surface, start, np.diag(self.peak.sds)[None], 4 * _ITERATIONS)
        if not found.settled[0]:
            return atlas
        sds = np.linalg.norm(found.roots[0], axis=1)
        top = self._fitted(found.centres, root_holding(sds, self.places)[None])
        return Atlas(self.places, atlas.extended(top).sites, sds[self.places])

    def refined(self, atlas: Atlas) -> Atlas:
        for turn in range(_MOST_ROUNDS * len(self.places)):
            if turn >= len(_TEMPERATURES) and atlas.effective_sites >= _SHARED_BY * len(self.places):
                break
            temperature = _TEMPERATURES[min(turn, len(_TEMPERATURES) - 1)]
            picks, starts = atlas.near(self.random, self.count, temperature)
            if len(self.ladders) > 1:
                # One of several may be well placed while another is not, so some look afresh for one.
                ladder, some = self.ladders[turn % len(self.ladders)], self.count // 3
                starts[:some, ladder.place] = ladder.coarse(some, self.random)
            atlas = atlas.extended(self._fitted(starts, atlas.sites.roots[picks]))
        return atlas

    def _fitted(self, starts: Array, roots: Array) -> Sites:
        centres, roots, heights, _ = climb(self.surface, starts, roots, _ITERATIONS)
        sound = np.isfinite(heights + np.linalg.slogdet(np.delete(roots, self.places, axis=1))[1])
        # A change beyond the last row leaves a term with no data. Under a Flat prior that has no weight.
        held = np.linalg.norm(roots, axis=2) < _ADRIFT * self.peak.sds
        sound &= held[:, self.surface.target.improper].all(axis=1)
        return Sites(centres[sound], roots[sound], heights[sound])


def _swapped(target: ModelTarget, main: Gaussian, other: Gaussian) -> bool:
    """Whether they fit each row alike, as when signs or components swap. An average of such says nothing."""
    points = np.array([main.centre, other.centre])
    gaps = (np.square(np.subtract(*terms)).sum() for _, _, terms in target.row_likelihoods(points))
    return not target.jumps and bool(sum(gaps) < _ALIKE)


def _off_the_map(surface: Surface, places: Array, main: Gaussian, other: Gaussian) -> bool:
    """Whether the rest have a second peak beside the `other`. An atlas has room for only one at a site."""
    start = main.centre.copy()
    start[places] = other.centre[places]
    root = root_holding(main.sds, places)
    found = climb(surface, np.array([start, other.centre]), np.array([root, root]), 4 * _ITERATIONS)
    apart = (abs(np.subtract(*found.centres)) > np.linalg.norm(found.roots[1], axis=1)).any()
    return bool(apart and found.heights[0] > found.heights[1] + np.log(NEGLIGIBLE))


def _stands_alone(peak: Gaussian, atlas: Atlas) -> bool:
    """Whether the sites far from it, which is itself the first, would add nothing to its variance."""
    sds = peak.sds[atlas.places]
    distances = (abs(atlas.sites.centres - peak.centre)[:, atlas.places] / sds).max(axis=1)
    own = atlas.log_densities[0] + np.log(sds / atlas.units).sum()
    return bool((np.exp(atlas.log_masses - own) * distances**2)[distances > _FAR].sum() < _SLIGHT)
