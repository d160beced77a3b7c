"""What looking every morning costs: how often `ship` turns TRUE, and when.

    python -m benchmarks.experiments.looks [RUNS]

Each day brings 1,000 users an arm, and 10% of the control's convert. Each look analyses the days so far as a
report does. The uplift of 6.4% is the one that a single look after four weeks, at 95%, finds four times in
five. For two years of equal arms, the looks are those of a normal random walk.
"""

import sys

import numpy as np
from scipy import special

from benchmarks.experiments.intervals import from_days
from xlbayes.decisions.best import prob_best
from xlbayes.experiments.arms import analyse
from xlbayes.experiments.estimates import default_posterior
from xlbayes.experiments.looks import LOWEST_BAR, bar

DAYS, USERS, RATE = 56, 1000, 0.1
TESTS = {
    "A/A": (0, 0),
    "A/A/A/A": (0, 0, 0, 0),
    "+6.4%": (0, 0.064),
    "+10%": (0, 0.1),
}


def chances(rng, uplifts):
    """The best variant's chance of being best, on each day."""
    rates = RATE * (1 + np.array(uplifts))[:, None]
    cells = from_days(rng.binomial(USERS, rates, (len(uplifts), DAYS)), USERS)
    looks = (analyse(cells[:, : day + 1], "yes/no").estimates.data() for day in range(DAYS))
    return [prob_best(default_posterior(data))[1:].max() for data in looks]


def walks(rng, runs, days):
    """The same for two equal arms, in the limit of many users."""
    return special.ndtr(rng.normal(size=(runs, days)).cumsum(axis=1) / np.sqrt(np.arange(1, days + 1)))


def row(name, paths):
    bars = 0.95, LOWEST_BAR, bar(np.arange(1.0, paths.shape[1] + 1))
    shares = [np.mean(paths[:, -1] >= 0.95), *((paths >= each).any(axis=1).mean() for each in bars)]
    ships = paths >= bars[-1]
    day = np.median(ships[ships.any(axis=1)].argmax(axis=1) + 1) if ships.any() else np.nan
    return f"| {name} | {paths.shape[1]} | {' | '.join(f'{share:.1%}' for share in shares)} | {day:.0f} |"


def main(runs=2000):
    print("| truth | days | one look, at 95% | daily, at 95% | at 99% | at the default | its median day |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, uplifts in TESTS.items():
        rng = np.random.default_rng(1)
        paths = np.array([chances(rng, uplifts) for _ in range(runs)])
        print(row(name, paths[:, : DAYS // 2]), row(name, paths), sep="\n", flush=True)
    print(row("A/A, as a walk", walks(np.random.default_rng(1), 10 * runs, 730)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
