"""Hamiltonian Monte Carlo, with all chains moving as one array.

The integrator follows a standard normal's orbits exactly and is kicked only by the target's
departure from it (split HMC). In a frame that fits the target, one step of a quarter turn gives an
almost independent draw; other targets get more and shorter steps.
"""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from xlbayes.arrays import Array
from xlbayes.sampling.atlas import Charts
from xlbayes.sampling.frame import Frame
from xlbayes.sampling.target import Target

QUARTER_TURN = math.pi / 2
MAX_STEPS = 128
DIVERGENCE = 1000.0  # the error in energy that marks a trajectory as having blown up, as in Stan
_MOST_OVER_CLIFFS = 0.5  # of the trajectories; any more are put down to the step
Coordinates = TypeVar("Coordinates", bound=Frame | Charts)


class Chains(ABC, Generic[Coordinates]):
    """Chains on one target, with their tuning and a budget of evaluations.

    A move follows the energy H = |momentum|^2 / 2 - log density, and is kept with chance exp(-rise in H).
    Call `warm_up`, then `run`.

    The budget counts work and not time, so that a result never depends on the machine's speed.
    A `log_concave` target has no funnels, so a divergence there means only a cliff with nothing beyond
    it. Tuning then looks past those, where it would otherwise shrink the steps to the cliff's width.
    """

    def __init__(
        self,
        target: Target,
        frame: Coordinates,
        count: int,
        random: np.random.Generator,
        budget: int,
        log_concave: bool = False,
    ) -> None:
        self.target, self.frame, self.count, self.random = target, frame, count, random
        self.duration = QUARTER_TURN
        self.step = QUARTER_TURN
        self.budget, self.log_concave = budget, log_concave
        self._start()

    @property
    def steps(self) -> int:
        # One step can strand a chain in a heavy tail. Only a cheap target has this many chains.
        fewest = 2 if self.count >= 64 else 1
        return min(max(math.ceil(self.duration / self.step - 0.25), fewest), MAX_STEPS)

    def can_afford(self, iterations: int) -> bool:
        return iterations * self.steps <= self.budget

    def warm_up(self, windows: list[int], acceptance: float) -> None:
        """Tune the step for this acceptance rate, and between windows refit the frame to the draws."""
        for remaining, window in zip(reversed(range(len(windows))), windows, strict=True):
            positions, gradients, log_steps, rates, has_cliff = [], [], [], [], False
            for _ in range(window):
                if not self.can_afford(1):
                    return
                rate, diverged = self._advance()
                fell = min(diverged / self.count, _MOST_OVER_CLIFFS) * self.log_concave
                has_cliff |= fell > 0
                rates.append(rate / (1 - fell))
                self.step *= math.exp(min((rates[-1] - acceptance) / (1 - acceptance), 1) / 8)
                self.step = min(max(self.step, self.duration / MAX_STEPS), self.duration)
                positions.append(self.position)
                gradients.append(self.kick - self.position)
                log_steps.append(math.log(self.step))
            if (
                not has_cliff
                and self.duration / self.step < 1.25
                and np.mean(rates) > 1 - (1 - acceptance) / self.steps**2
            ):
                return  # as good as normal, so draws would only add noise to the frame
            self.step = math.exp(np.mean(log_steps[window // 2 :]))
            self._rescue(stuck=(positions[window // 3] == self.position).all(axis=1))
            if remaining:
                settled = slice(window // 3, -1)
                slopes = None if has_cliff else [*gradients[settled], self.kick - self.position]
                sds = self._refit([*positions[settled], self.position], slopes)
                self.duration = QUARTER_TURN * max(1.0, sds.max(initial=0))
                self.step = min(self.step, self.duration)

    @abstractmethod
    def run(self, iterations: int) -> tuple[Array, int]:
        """Points shaped (chains, iterations, size), and how many trajectories diverged."""

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _rescue(self, stuck: Array) -> None:
        """Move those chains onto others."""

    @abstractmethod
    def _refit(self, positions: list[Array], gradients: list[Array] | None) -> Array:
        """Fit the frame to the positions, which end with the present ones. Gives their SDs in it."""

    def _place(self, position: Array) -> None:
        self.position = position
        self.excess, self.kick = self._departure(position)

    def _departure(self, position: Array) -> tuple[Array, Array]:
        """The target's log density less a standard normal's, and the gradient of that."""
        self.budget -= 1
        value, gradient = self.frame.evaluate(self.target, position)
        return value + half_square(position), gradient + position

    def _advance(self) -> tuple[float, int]:
        """One transition of every chain: the mean acceptance rate, and the number of divergences."""
        steps = self.steps
        # A step of its own for each chain breaks up cycles, and lets a chain out of a tight corner.
        step = self.random.uniform(0.7, 1.3, (self.count, 1)) * (self.duration / steps)
        cos, sin = np.cos(step), np.sin(step)
        position, momentum = self.position, self.random.standard_normal(self.position.shape)
        energy = half_square(position) + half_square(momentum) - self.excess
        momentum = momentum + step / 2 * self.kick
        for remaining in reversed(range(steps)):
            position, momentum = cos * position + sin * momentum, cos * momentum - sin * position
            value, gradient = self.frame.evaluate(self.target, position)
            kick = gradient + position
            momentum += (step if remaining else step / 2) * kick
        self.budget -= steps
        error = half_square(momentum) - value - energy
        error[~np.isfinite(error)] = np.inf
        chance = np.exp(-np.maximum(error, 0))
        accepted = self.random.random(self.count) < chance
        self.excess = np.where(accepted, value + half_square(position), self.excess)
        self.position = np.where(accepted[:, None], position, self.position)
        self.kick = np.where(accepted[:, None], kick, self.kick)
        return chance.sum() / self.count, int(np.count_nonzero(error > DIVERGENCE))


class FramedChains(Chains[Frame]):
    """All in one frame, which is fitted to their draws."""

    def run(self, iterations: int) -> tuple[Array, int]:
        positions = np.empty((self.count, iterations, self.frame.size))
        divergences = 0
        for iteration in range(iterations):
            divergences += self._advance()[1]
            positions[:, iteration] = self.position
        return self.frame.points(positions), divergences

    def _start(self) -> None:
        """Scatter the chains over the frame, drawing in any that land where there is no mass."""
        peak = self._departure(np.zeros((1, self.frame.size)))[0]
        position = self.random.standard_normal((self.count, self.frame.size))
        for _ in range(30):
            self._place(position)
            lost = ~(self.excess > peak - 3 - self.frame.size)
            if not lost.any():
                break
            position = np.where(lost[:, None], position / 2, position)

    def _rescue(self, stuck: Array) -> None:
        if stuck.any() and not stuck.all():
            donors = self.random.choice(np.flatnonzero(~stuck), self.count)
            self._place(np.where(stuck[:, None], self.position[donors], self.position))

    def _refit(self, positions: list[Array], gradients: list[Array] | None) -> Array:
        self.frame, moved = self.frame.refitted(np.vstack(positions), gradients and np.vstack(gradients))
        self._place(moved[-self.count :])
        return moved.std(axis=0)[: self.frame.root.shape[1]]


class JumpingChains(FramedChains):
    """For a density with jumps, as at a change point. No step is small enough for those, so none is tuned."""

    def warm_up(self, windows: list[int], acceptance: float) -> None:
        self.step = self.duration * 3 * (1 - acceptance) ** 0.5 / 4
        for window in windows * 3:
            if not self.can_afford(window):
                return
            before, positions = self.position, []
            for _ in range(window):
                self._advance()
                positions.append(self.position)
            self._rescue(stuck=(before == self.position).all(axis=1))
            self._refit([*positions[window // 3 : -1], self.position], None)

    def _advance(self) -> tuple[float, int]:
        """A fall over a cliff is an ordinary rejection."""
        return super()._advance()[0], 0


def half_square(rows: Array) -> Array:
    result: Array = (rows * rows) @ np.full(rows.shape[1], 0.5)
    return result
