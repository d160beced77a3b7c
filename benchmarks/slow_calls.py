"""Searches at random for the slowest single call of the worksheet functions that take a distribution.

python -m benchmarks.slow_calls [WORD...] [--calls 2000] [--seed 1] [--parts 4]
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import click
import numpy as np

from benchmarks.made_up_distributions import Maker
from xlbayes.decisions.best import MOST_ARMS
from xlbayes_udfs import FUNCTIONS, CellError
from xlbayes_udfs.cells import FAULT

_LIMIT = 0.2


def _at_quantiles(make: Maker, count: int) -> tuple[Any, ...]:
    distribution = make.readable()
    shares = np.sort(make.rng.random(count)).tolist()
    return distribution, *(FUNCTIONS["POSTERIOR_QUANTILE"](distribution, p) for p in shares)


def _arms(make: Maker) -> tuple[Any, ...]:
    return [make.rivals(make.count(2, MOST_ARMS))], make.pick("highest", "lowest")


def _observed(make: Maker) -> tuple[Any, ...]:
    rng, size, x = make.rng, make.count(2, 1000), make.value()
    model, values, extra = {
        "share": lambda: ("binomial", rng.binomial(round(3 / x), x, size), round(3 / x)),
        "rate": lambda: ("poisson", rng.poisson(3, size), 3 / x),
        "level": lambda: ("normal", rng.normal(x, abs(x), size), make.pick(None, abs(x))),
    }[make.quantity]()
    return make.prior(), model, values.astype(float)[:, None].tolist(), extra


def _level(make: Maker) -> float:
    return make.pick(0.5, 0.8, 0.95, 0.95, 0.999)


CALLS: dict[str, Callable[[Maker], tuple[Any, ...]]] = {
    "POSTERIOR_MEAN": lambda make: (make.readable(),),
    "POSTERIOR_SD": lambda make: (make.readable(),),
    "POSTERIOR_MODE": lambda make: (make.readable(),),
    "POSTERIOR_QUANTILE": lambda make: (make.readable(), make.pick(1e-9, 0.001, 0.1, 0.5, 0.975)),
    "POSTERIOR_PDF": lambda make: _at_quantiles(make, 1),
    "POSTERIOR_CDF": lambda make: _at_quantiles(make, 1),
    "POSTERIOR_PROB": lambda make: _at_quantiles(make, 2),
    "CREDIBLE_INTERVAL": lambda make: (make.readable(), _level(make)),
    "CREDIBLE_INTERVAL hdi": lambda make: (make.readable(), _level(make), "hdi"),
    "POSTERIOR_SUMMARY": lambda make: (make.readable(),),
    "POSTERIOR_CURVE": lambda make: (make.readable(),),
    "PRIOR_TRUNCATE": lambda make: (make.prior(), make.value()),
    "PRIOR_SAMPLE_SIZE": lambda make: (make.prior(), make.model()),
    "POSTERIOR": lambda make: (make.prior(), make.data()),
    "POSTERIOR_PATH": _observed,
    "LOO_SCORE": _observed,
    "LOG_EVIDENCE": lambda make: (make.prior(), make.data()),
    "BAYES_FACTOR": lambda make: (make.prior(), make.pick(make.prior, make.value)(), make.data()),
    "BAYES_FACTOR_GROUPS": lambda make: (make.prior(), [[make.data()] for _ in range(make.count(2, 200))]),
    "PROB_GREATER": lambda make: (*make.rivals(2), make.pick(0, make.value() / 10)),
    "PROB_BEST": _arms,
    "EXPECTED_LOSS": _arms,
    "DEMONSTRATION_SIZE": lambda make: (
        *(make.prior(), make.model(), limit := make.value(), None),
        *(make.pick(0, 3), make.pick(0, limit / 2)),
    ),
    "PROB_TRIAL_SUCCESS": lambda make: (make.prior(), make.model(), make.count(1, 10**6), make.value()),
    "AB_SAMPLE_SIZE": lambda make: (make.between(1e-6, 0.9), make.between(1e-3, 3), _level(make)),
}


def cases(names: list[str], calls: int, seed: int, parts: int) -> Iterator[tuple[str, tuple[Any, ...]]]:
    for number in range(calls):
        name = names[number % len(names)]
        yield name, CALLS[name](Maker.of(np.random.default_rng([seed, number]), parts))


def timed(name: str, arguments: tuple[Any, ...]) -> tuple[float, Any]:
    start = time.process_time()
    result = FUNCTIONS[name.split()[0]](*arguments)
    return time.process_time() - start, result


@click.command(help=__doc__)
@click.argument("words", nargs=-1)
@click.option("--calls", default=2000)
@click.option("--seed", default=1)
@click.option("--parts", default=4, help="The most components of a mixture.")
def main(words: tuple[str, ...], calls: int, seed: int, parts: int) -> None:
    names = [name for name in CALLS if not words or any(word in name for word in words)]
    found: dict[str, list[tuple[float, bool]]] = {name: [] for name in names}
    for name, arguments in cases(names, calls, seed, parts):
        seconds, result = timed(name, arguments)
        if seconds > _LIMIT:
            # The first call of a kind may pay for an import.
            seconds = min(seconds, timed(name, arguments)[0])
        if seconds > _LIMIT or FAULT in str(result):
            print(f"{seconds:.2f} s: {name}{str(arguments)[:600]} gives {str(result)[:200]}", flush=True)
        found[name].append((seconds, isinstance(result, CellError)))
    print(f"| function | calls | refused | median, ms | slowest, ms | over {_LIMIT} s |\n|---|" + "--:|" * 5)
    found["all"] = [run for runs in found.values() for run in runs]
    for name, runs in found.items():
        times, refused = np.transpose(runs)
        figures = times.size, refused.sum(), np.median(times) * 1000, times.max() * 1000, sum(times > _LIMIT)
        print("| {} | {:,} | {:.0f} | {:.2g} | {:,.0f} | {} |".format(name, *figures))


if __name__ == "__main__":
    main()
