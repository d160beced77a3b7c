"""The quick route for two distributions of one conjugate family."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from xlbayes.arrays import Array, choose, floats
from xlbayes.distribution import Distribution
from xlbayes.families import Beta, Gamma, Normal
from xlbayes.families.dirichlet import Share
from xlbayes.numerics.beta_pair import reversal


class Reversal(NamedTuple):
    """The chance and the expected amount by which the one of lower mean beats the other, or NaN."""

    chance: Array
    amount: Array
    # The first one's mean less the second's.
    gap: Array

    def chances(self) -> tuple[Array, Array]:
        """P(A > B) and P(B > A)."""
        behind, rest = self.gap < 0, 1 - self.chance
        return choose(behind, self.chance, rest), choose(behind, rest, self.chance)

    def shortfalls(self) -> tuple[Array, Array]:
        """E[max(B - A, 0)] and E[max(A - B, 0)]."""
        behind, larger = self.gap < 0, self.amount + abs(self.gap)
        return choose(behind, larger, self.amount), choose(behind, self.amount, larger)


def compare_pair(a: Distribution, b: Distribution) -> Reversal:
    """For two independent, proper distributions. The rows that this route cannot vouch for are NaN."""
    if (route := _ROUTES.get(type(a))) and route is _ROUTES.get(type(b)):
        return route(a, b)
    return Reversal(*floats([np.nan] * 3))


_reversal_lately: Callable[..., tuple[Array, Array, Array]] = lru_cache(8)(reversal)


def _reversal(*shapes: Array) -> tuple[Array, Array, Array]:
    """One calculation gives a pair's chances and its losses, which are mostly asked for in turn."""
    return reversal(*shapes) if np.ndarray in map(type, shapes) else _reversal_lately(*shapes)


def _of_betas(a: Beta, b: Beta) -> Reversal:
    return Reversal(*_reversal(a.alpha, a.beta, b.alpha, b.beta))


def _of_gammas(a: Gamma, b: Gamma) -> Reversal:
    """Gamma(shape, rate) is the limit of k Beta(shape, k rate), and a power of two scales exactly."""
    k = np.exp2(np.rint(np.log2((1 + a.alpha + b.alpha) / np.minimum(a.rate, b.rate))) + 80)
    chance, amount, gap = _reversal(a.alpha, k * a.rate, b.alpha, k * b.rate)
    return Reversal(chance, k * amount, k * gap)


def _of_normals(a: Normal, b: Normal) -> Reversal:
    gap, sd = a.location - b.location, np.hypot(a.scale, b.scale)
    z = abs(gap) / sd / np.sqrt(2)
    amount = sd * np.exp(-z * z) * abs(1 / np.sqrt(np.pi) - z * special.erfcx(z)) / np.sqrt(2)
    return Reversal(special.erfc(z) / 2, amount, gap)


_ROUTES: dict[type[Distribution], Callable[[Any, Any], Reversal]] = {
    Beta: _of_betas,
    Share: _of_betas,
    Gamma: _of_gammas,
    Normal: _of_normals,
}
