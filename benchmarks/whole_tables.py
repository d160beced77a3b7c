"""Prints the CPU milliseconds of each function that reads a whole table, on a short table and a long one."""

import time
from collections.abc import Callable
from functools import partial

import click
import numpy as np

import xlbayes_udfs as sheet
from benchmarks.jobs_conjugate import column
from xlbayes import cache

# A table of groups has a tenth as many rows as one of observations.
SIZES = (200, 100_000)


def calls(rows: int, rng: np.random.Generator) -> dict[str, Callable[[], object]]:
    users, amounts = rng.integers(0, rows // 2, rows), rng.lognormal(3, 1, rows).round(2)
    times = np.datetime64("2026-03-01") + rng.integers(0, 28 * 86_400, rows).astype("timedelta64[s]")
    arms, ids = (
        column(np.array(["control", "B", "C"])[users % 3]),
        column(np.char.add("u", users.astype(str))),
    )
    days, segments = column(times.astype(str)), column(np.array(list("PQRSTUVW"))[users % 8])
    revenue, answers = column(amounts * (rng.random(rows) < 0.3)), column(rng.choice(["yes", "no"], rows))
    y, x = column(amounts), rng.normal(size=(rows, 5)).tolist()
    totals = sheet.AB_TOTALS(arms, revenue, None, days, segments)
    lives = [[age, "F" if rng.random() < 0.3 else "S"] for age in (100 * rng.weibull(1.5, rows)).tolist()]
    trials = rng.integers(20, 2000, rows // 10)
    shares = rng.beta(5, 50, trials.size)
    groups = sheet.BINOMIAL_DATA(column(1.0 * rng.binomial(trials, shares)), column(1.0 * trials))
    sizes, shares = column(1.0 * trials), column(shares)
    return {
        "SUFFICIENT_STATS": partial(sheet.SUFFICIENT_STATS, "coin", answers),
        "GROUP_STATS": partial(sheet.GROUP_STATS, "normal", segments, y),
        "AB_TOTALS": partial(sheet.AB_TOTALS, arms, answers),
        "AB_TOTALS, with timestamps, segments and units": partial(
            sheet.AB_TOTALS, arms, revenue, None, days, segments, None, ids
        ),
        "AB_TOTALS, with 5 covariates": partial(sheet.AB_TOTALS, arms, revenue, None, None, None, x),
        "AB_DATA": partial(sheet.AB_DATA, totals),
        "AB_DATA, a row for each user": partial(
            sheet.AB_DATA, [["arm", "total"], *([*arm, *value] for arm, value in zip(arms, y, strict=True))]
        ),
        "AB_CHECKS": partial(sheet.AB_CHECKS, totals),
        **{
            f"AB_UPLIFT by {by}": partial(sheet.AB_UPLIFT, totals, by)
            for by in ("arm", "day", "segment", "part")
        },
        "BAYES_FACTOR_ANOVA": partial(sheet.BAYES_FACTOR_ANOVA, segments, y),
        "BAYES_FACTOR_REGRESSION, 5 columns": partial(sheet.BAYES_FACTOR_REGRESSION, y, x),
        "BAYES_REGRESSION_PRIORS, 5 columns": partial(sheet.BAYES_REGRESSION_PRIORS, y, x),
        "LIFE_SUMMARY": partial(sheet.LIFE_SUMMARY, lives),
        "LIFE_SUMMARY, observed": partial(sheet.LIFE_SUMMARY, lives, "observed"),
        "LIFE_SURVIVAL, 50 lengths": partial(sheet.LIFE_SURVIVAL, lives, y[:50]),
        "LIFE_FORECAST": partial(sheet.LIFE_FORECAST, lives, 10.0),
        "BAYES_RULE, of groups": partial(sheet.BAYES_RULE, sizes, shares),
        "BAYES_RANK, of groups": partial(sheet.BAYES_RANK, x[: trials.size], 1.0),
        "SHRUNK_SD, of groups": partial(sheet.SHRUNK_SD, sizes, shares),
        "AMOUNT_SUMMARY, of groups": partial(sheet.AMOUNT_SUMMARY, sizes, shares, shares),
        "HIERARCHICAL_SUMMARY, of groups": partial(sheet.HIERARCHICAL_SUMMARY, groups),
        "HIERARCHICAL_POSTERIOR, of at most 1,000 groups": partial(
            sheet.HIERARCHICAL_POSTERIOR, groups[:1000], "new"
        ),
    }


def milliseconds(call: Callable[[], object]) -> float:
    """With no fit remembered from an earlier call."""
    cache.forget()
    start = time.process_time()
    result = call()
    if isinstance(result, sheet.CellError):
        raise click.ClickException(result.message)
    return 1000 * (time.process_time() - start)


@click.command()
@click.argument("word", default="")
def main(word: str) -> None:
    """Time the calls whose names hold WORD, or all of them: the least of three runs."""
    tables = [calls(rows, np.random.default_rng(1)) for rows in SIZES]
    click.echo(f"| function | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |\n|---|--:|--:|")
    for name in filter(lambda name: word in name, tables[0]):
        times = (min(milliseconds(table[name]) for _ in range(3)) for table in tables)
        click.echo(f"| {name} | {' | '.join(f'{each:.{int(each < 10)}f}' for each in times)} |")


if __name__ == "__main__":
    main()
