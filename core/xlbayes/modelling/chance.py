"""Where draws come from: a quasi-random lattice for a risk model, or a generator beside posterior draws."""

from functools import cache, lru_cache

import numpy as np
from scipy import special

from xlbayes.arrays import Array
from xlbayes.distribution import Distribution
from xlbayes.errors import OutOfRange
from xlbayes.families import PointMass
from xlbayes.numerics.monotone import MonotoneCurve
from xlbayes.numerics.point import Point

# The lattice's modulus is the prime 2^16 + 1, and the powers of 3 run through all its residues but 0.
_MODULUS, _PRIMITIVE_ROOT = 65_537, 3
BLOCK = _MODULUS - 1
MOST_BLOCKS = 32
# The cells at each end of an input's range, in which each block takes another point.
_OUTER = np.r_[:16, _MODULUS - 16 : _MODULUS]
# Normal scores past any that a draw reaches: those at which quantiles are computed, and then interpolated.
_COARSE, _FINE = np.linspace(-5.6, 5.6, 113), np.linspace(-5.6, 5.6, 2241)


class Chance:
    """Pseudo-random numbers for `count` draws at a time."""

    def __init__(self, random: np.random.Generator, count: int = 0) -> None:
        self.random, self.count = random, count

    def uniform(self, key: object, size: int) -> Array:
        return self.random.random((self.count, size))

    def draw(self, key: object, quantiles: "QuantileTable", size: int) -> Array:
        return quantiles(self.random.standard_normal((self.count, size)))


class Lattice(Chance):
    """A rank-1 lattice rule, shifted at random for each block, so that blocks show its error.

    Every input takes each of 65,537 equally likely cells once in a block. So its quantiles are computed
    once, and a draw costs one look-up. Sobol points would need scipy.stats, which takes a second to import.
    """

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__(random)
        self._inputs: dict[object, tuple[int, Array]] = {}
        self._tables: dict[object, tuple[Array, Array]] = {}

    def move_to(self, block: int, start: int, count: int) -> None:
        self._block, self._start, self.count = block, start, count

    def uniform(self, key: object, size: int) -> Array:
        if size > 1:
            return super().uniform(key, size)
        offset, shifts = self._input(key)
        cells = _residues()[offset : offset + self.count] + shifts[self._block]
        cells = np.where(cells < _MODULUS, cells, cells - _MODULUS)
        return ((cells + _within_cells()[self._block]) / _MODULUS)[:, None]

    def draw(self, key: object, quantiles: "QuantileTable", size: int) -> Array:
        if size > 1:
            return super().draw(key, quantiles, size)
        if key not in self._tables:
            outer = special.ndtri((_OUTER + _within_cells()[:, None]) / _MODULUS)
            self._tables[key] = quantiles(_cell_scores()), quantiles(outer)
        (table, outer), (offset, shifts) = self._tables[key], self._input(key)
        table[_OUTER] = outer[self._block]
        shifted = np.concatenate([table[shifts[self._block] :], table[: shifts[self._block]]])
        return shifted.take(_residues()[offset : offset + self.count], mode="clip")[:, None]

    def _input(self, key: object) -> tuple[int, Array]:
        """Where its cells start among the residues, and its shift in each block."""
        if key not in self._inputs:
            shifts = self.random.integers(_MODULUS, size=MOST_BLOCKS)
            dimension = len(self._inputs)
            self._inputs[key] = _offset(dimension), shifts
        offset, shifts = self._inputs[key]
        return offset + self._start, shifts


@cache
def _residues() -> Array:
    """The root's powers, twice over: multiplying them all by one of them only moves along this list."""
    powers = np.ones(1, dtype=np.int64)
    while len(powers) < 2 * BLOCK:
        powers = np.concatenate([powers, powers * pow(_PRIMITIVE_ROOT, len(powers), _MODULUS) % _MODULUS])
    return powers


@cache
def _cell_scores() -> Array:
    return special.ndtri((np.arange(_MODULUS) + 0.5) / _MODULUS)


@cache
def _within_cells() -> Array:
    """For each block a place within the cells, such that the first 2, 4, 8... are evenly spread."""
    order = [int(f"{block:05b}"[::-1], 2) for block in range(MOST_BLOCKS)]
    return ((np.array(order) + 4.5) / MOST_BLOCKS) % 1


@cache
def _offset(dimension: int) -> int:
    """A component of the generating vector, as a power of the root.

    Each is the best beside those before it: the fast construction of Nuyens and Cools (2006).
    """
    if not dimension:
        return 0
    earlier = [_offset(before) for before in range(dimension)]
    product = _product(dimension)
    errors = np.fft.irfft(_kernel()[1] * np.fft.rfft(product).conj())
    errors[earlier] = np.inf
    # Rounding must not choose between equally good ones, or machines would differ.
    return int(np.argmax(errors <= errors.min() + 1e-7 * product.max()))


@lru_cache(maxsize=2)
def _product(dimensions: int) -> Array:
    """Each point's term in the worst-case error of the first few dimensions, with weights that fall off."""
    factor = 1 + min(0.05, 1 / dimensions) * np.roll(_kernel()[0], -_offset(dimensions - 1))
    return factor * _product(dimensions - 1) if dimensions > 1 else factor


@cache
def _kernel() -> tuple[Array, Array]:
    """The Korobov kernel at the residues, which repeats after half of them, and its Fourier transform."""
    x = _residues()[: BLOCK // 2] / _MODULUS
    kernel = 2 * np.pi**2 * (x * x - x + 1 / 6)
    return kernel, np.fft.rfft(kernel)


class QuantileTable:
    """Turns normal scores into draws of one distribution, however costly its own quantiles are."""

    def __init__(self, distribution: Distribution) -> None:
        parts = [(weight, part) for weight, part in distribution.parts() if weight > 0]
        self._edges = np.cumsum([0.0, *(weight for weight, _ in parts)])
        self._edges /= self._edges[-1]
        self._points = np.array([part.value if isinstance(part, PointMass) else np.nan for _, part in parts])
        self._curves = {
            place: (part.counts, *_knots(part))
            for place, (_, part) in enumerate(parts)
            if not isinstance(part, PointMass)
        }

    def __call__(self, scores: Array) -> Array:
        if len(self._points) == 1 and self._curves:
            return self._of_part(0, scores)
        chances = special.ndtr(scores)
        places = np.searchsorted(self._edges[1:-1], chances)
        values = self._points[places]
        for place in self._curves:
            low, high = self._edges[place : place + 2]
            within = (chances[places == place] - low) / (high - low)
            values[places == place] = self._of_part(place, special.ndtri(within))
        return values

    def _of_part(self, place: int, scores: Array) -> Array:
        counts, knots, values = self._curves[place]
        if counts:
            return np.ceil(np.interp(scores, knots, values))
        # These knots are evenly spaced, so they need no search.
        places = (np.clip(scores, knots[0], knots[-1]) - knots[0]) / (knots[1] - knots[0])
        below = places.astype(np.intp)
        return values.take(below) + (places - below) * np.diff(values, append=values[-1]).take(below)


def _knots(part: Distribution) -> tuple[Array, Array]:
    """Normal scores, and values so close together that straight lines between them are exact enough."""
    middle = len(_COARSE) // 2
    tails = special.ndtr(-abs(_COARSE))
    halves = part.locate(tails[:middle], False), part.locate(tails[middle:], True)
    positions = np.concatenate([part.axis.position(half) for half in halves])
    if not np.isfinite(positions).all():
        raise OutOfRange("The far quantiles of {d} cannot be computed; use less extreme parameters.", d=part)
    values = part.axis.point(MonotoneCurve(_COARSE, np.maximum.accumulate(positions))(_FINE)).x
    if not part.counts:
        return _FINE, values
    counts = np.unique(np.concatenate([np.floor(values), np.ceil(values)]))
    return special.ndtri(np.minimum(part.tail(Point(counts), False), 1 - 1e-15)), counts
