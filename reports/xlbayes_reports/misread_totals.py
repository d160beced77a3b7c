"""Rows beside a size that cannot be added up: averages, and rows that count the same people again."""

import re
from itertools import combinations

import numpy as np

from xlbayes_reports.files import FileColumn
from xlbayes_reports.reducing import Totals
from xlbayes_reports.reducing.readers import Labels
from xlbayes_reports.reducing.sums import Floats, ratio, sums_by
from xlbayes_reports.wording import some, spoken
from xlbayes_workbooks.errors import InputError

_FEWEST_FOR_A_SLOPE = 5  # rows
MOST_ROWS_OF_TOTALS = (
    100_000  # beyond which a table is no hand's work, and each further column costs a reading
)
_MOST_LABELS, _MOST_COMBINED = 100, 10
_EVERYONE = re.compile(
    "(all|totals?|overall|everyone)"
    "( (users|visitors|sessions|traffic|customers|devices|platforms|channels|countries|regions|segments))?",
    re.IGNORECASE,
)


def refuse_averages(totals: Totals) -> None:
    """A total grows in step with its size. An average or a percentage stays where it is."""
    values, sizes, roles = totals.values, totals.sizes, totals.roles
    if sizes is None or roles.value_is_mean or roles.size_is_frequency or roles.size_is_rest:
        return
    if len(values) < _FEWEST_FOR_A_SLOPE or values.min() <= 0 or sizes.min() == sizes.max():
        return
    # Whole numbers may be counts that chance keeps level, unless they are steadier than counts can be.
    if "fraction" not in totals.first and not (values.max() <= 100 and max(values.var(), 10) < values.mean()):
        return
    x, y = (logs - logs.mean() for logs in (np.log(sizes), np.log(values)))
    slope = x @ y / (x @ x)
    error = np.sqrt(np.sum((y - slope * x) ** 2) / (len(x) - 2) / (x @ x))
    if abs(slope) < 0.2 and error < 0.15:
        value, size = spoken(roles.value, "The outcome"), spoken(roles.size, "the size")
        raise InputError(
            f"{value} does not grow with {size}, so it looks like an average or a percentage, where a total "
            "belongs: give the totals, or its SD with --sd. If it is a total, say what of with --outcome."
        )


def refuse_overlaps(totals: Totals) -> None:
    """A subtotal under any name, or the same people divided up twice, as by device and by country."""
    table, roles = totals.frame.table, totals.roles
    if (
        not isinstance(roles.size, FileColumn)
        or totals.sizes is None
        or table.likely_rows > MOST_ROWS_OF_TOTALS
    ):
        return
    taken = roles.group, roles.value, roles.size, *table.hand_picked
    for column in (each for each in table.columns if each not in taken and _may_divide(each)):
        codes = totals.frame[labels := Labels(column)]
        shape = len(labels.names), len(totals.rows)
        if shape[0] > _MOST_LABELS:
            continue
        cells = codes.astype(np.int64) * shape[1] + totals.frame[totals.labels]
        sizes, values = (
            sums_by(cells, shape[0] * shape[1], each).reshape(shape) for each in (totals.sizes, totals.values)
        )
        used = np.flatnonzero(sizes.any(axis=1))
        if again := _counted_again([labels.names[at] for at in used], sizes[used], values[used]):
            raise InputError(
                f"In {column.name}, the rows of {some(again, 3)} seem to count the same "
                f"{spoken(roles.size, 'trials')} as the others do. Keep to one lot, as with "
                + " ".join(f'--where "{column.name}={each}"' for each in again)
                + ", or give --where for each label that belongs."
            )


def _may_divide(column: FileColumn) -> bool:
    has_words = any(re.search(r"[^\W\d]{3}", text) for text in column.sample)
    return has_words and column.kind != "dates" and 1 < len(column.sample) <= _MOST_LABELS


def _counted_again(names: list[str], sizes: Floats, values: Floats) -> list[str]:
    """The labels that cover what the others do. The figures have a row a label, and a column a group."""
    for name, own in zip(names, sizes, strict=True):
        if _EVERYONE.fullmatch(name) and len(names) > 1 and (own >= sizes).all():
            return [name]
    rates = np.where(sizes > 0, ratio(values, sizes), ratio(values.sum(axis=0), sizes.sum(axis=0)))
    # Equal sizes add up by design, and where the rates are equal too, so do the values.
    if len(names) < 3 or np.ptp(sizes[sizes > 0]) == 0 or np.allclose(rates, rates[0]):
        return []
    figures = np.stack([sizes, values], axis=2)
    halves = figures.sum(axis=0) / 2
    for count in range(1, 1 + (len(names) // 2 if len(names) <= _MOST_COMBINED else 1)):
        for lot in combinations(range(len(names)), count):
            sums = figures[[*lot]].sum(axis=0)
            if (occurs := sums[:, 0] > 0).sum() > 1 and np.allclose(sums[occurs], halves[occurs], rtol=1e-9):
                return [names[at] for at in lot]
    return []
