"""What a model says of rows: new observations, or a formula for each row."""

import math

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes.modelling.forward.drawing import drawn
from xlbayes.modelling.forward.tails import moment_orders
from xlbayes.modelling.graph.nodes import Node, by_row, spread
from xlbayes.modelling.language.model import Model
from xlbayes.modelling.posterior.fitting import Updated, known
from xlbayes.sampling.summaries import summarise
from xlbayes.summary import Summary

# Draws for each row: the most, and the fewest that many rows are left with.
_MOST_DRAWS, _FEWEST_DRAWS = 20_000, 4000
# Draws for all the rows together, and for those that are held at once.
_IN_ALL, _AT_ONCE = 5_000_000, 2**20


def predicted(model: Model, node: Node, fit: Updated | None, first: int, level: float, seed: int) -> Summary:
    """The figures of each row from `first` on, from the prior if there is no fit."""
    node = spread(by_row(node), model.rows)
    rows = usable_rows(model, node, first)
    count = min(max(_FEWEST_DRAWS, _IN_ALL // len(rows)), _MOST_DRAWS, len(fit.rows) if fit else _MOST_DRAWS)
    given = known(model, fit.posterior, fit.thinned(count)) if fit else {}
    figures = np.full((len(Summary._fields), model.rows.size - first), np.nan)
    for some in np.array_split(rows, math.ceil(len(rows) * count / _AT_ONCE)):
        part = model.on_rows(node, some)
        ordered = np.ascontiguousarray(drawn(model, [part], given, count, seed)[0].T)
        ordered.sort()
        figures[:, some - first] = summarise(ordered, level, orders=moment_orders(model, part, given))
    return Summary(*figures)


def usable_rows(model: Model, node: Node, first: int = 0, most: int | None = None) -> Array:
    """The rows that have all that the node reads; or `most` of those, evenly spread."""
    rows = first + np.flatnonzero(model.complete(node)[first:] & model.table.occupied()[first:])
    if not rows.size:
        blank = [
            model.table.headings[key]
            for key in sorted(node.columns)
            if not model.table.filled(key)[first:].any()
        ]
        raise Unreadable(
            f"No row has all that is needed to predict it; fill in {', '.join(blank) or 'its columns'}."
        )
    return rows[np.arange(most) * len(rows) // most] if most and most < len(rows) else rows
