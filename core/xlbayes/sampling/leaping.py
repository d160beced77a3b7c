"""Chains that leap between the peaks of an atlas.

A leap is a Metropolis-Hastings move, so a poor atlas slows the chains and does not bias them.
"""

import numpy as np

from xlbayes.arrays import Array
from xlbayes.sampling.atlas import Atlas, Charts
from xlbayes.sampling.hmc import QUARTER_TURN, Chains, half_square
from xlbayes.sampling.target import Target

# Leaps go to unlikely sites more often than their mass asks, or a chain that got to one could not leave.
_WARMTH = 1.5
_LEAPS = 2


class LeapingChains(Chains[Charts]):
    """By turns, the mapped coordinates leap, and the rest follow a trajectory with those held still."""

    def __init__(
        self, target: Target, atlas: Atlas, count: int, random: np.random.Generator, budget: int, cliffs: bool
    ) -> None:
        self.atlas = atlas
        charts, self._log_proposals = atlas.charted(atlas.near(random, count, _WARMTH)[1], _WARMTH)
        super().__init__(target, charts, count, random, budget, cliffs)

    def run(self, iterations: int) -> tuple[Array, int]:
        points, divergences = [], 0
        for _ in range(iterations):
            divergences += self._advance()[1]
            points.append(self.frame.points(self.position))
        return np.stack(points, axis=1), divergences

    def _start(self) -> None:
        self._place(np.zeros((self.count, self.frame.size)))
        for _ in range(10 * _LEAPS):
            self._leap()

    def _advance(self) -> tuple[float, int]:
        for _ in range(_LEAPS):
            self._leap()
        return super()._advance() if self.frame.size else (1.0, 0)

    def _leap(self) -> None:
        ahead = self.atlas.near(self.random, self.count, _WARMTH)[1]
        charts, log_proposals = self.atlas.charted(ahead, _WARMTH)
        # The rest keep their standard scores in part. All new suits few of them, and all old suits many.
        turn = self.random.uniform(0, QUARTER_TURN, (self.count, 1))
        fresh = self.random.standard_normal(self.position.shape)
        position = np.cos(turn) * self.position + np.sin(turn) * fresh
        value, gradient = charts.evaluate(self.target, position)
        # That turn is reversible under a standard normal, so only the excess over one counts.
        excess, kick = value + half_square(position), gradient + position
        gain = (
            excess
            - log_proposals
            - (np.where(np.isfinite(self.excess), self.excess, -np.inf) - self._log_proposals)
        )
        taken = np.flatnonzero(np.isfinite(excess) & (gain > -self.random.standard_exponential(self.count)))
        self._take(taken, taken, [*charts, log_proposals, position, excess, kick])

    def _rescue(self, stuck: Array) -> None:
        if stuck.any() and not stuck.all():
            self._take(stuck, self.random.choice(np.flatnonzero(~stuck), stuck.sum()), self._state())

    def _refit(self, positions: list[Array], gradients: list[Array] | None) -> Array:
        """The frames are the atlas's."""
        return np.vstack(positions).std(axis=0)

    def _state(self) -> list[Array]:
        return [*self.frame, self._log_proposals, self.position, self.excess, self.kick]

    def _take(self, chains: Array, sources: Array, others: list[Array]) -> None:
        state = [own.copy() for own in self._state()]
        for own, other in zip(state, others, strict=True):
            own[chains] = other[sources]
        self.frame = Charts(*state[:2])
        self._log_proposals, self.position, self.excess, self.kick = state[2:]
