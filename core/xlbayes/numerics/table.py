"""A kernel integrated once and kept panel by panel, so that a tail needs only part of one more panel."""

from dataclasses import dataclass

import numpy as np

from xlbayes.arrays import Array
from xlbayes.numerics.quadrature import Integrand, Panels, Refined
from xlbayes.numerics.rows import count_up_to


@dataclass(frozen=True)
class PanelTable:
    """For each row, its panels' edges in order, and the probability and its error on each side of them."""

    log_total: Array
    edges: Array
    below: Array
    above: Array
    # The anchor and the reach of each panel.
    folds: Array

    @classmethod
    def of(cls, refined: Refined) -> "PanelTable":
        panels = refined.panels
        ends = np.sort(panels.unfolded(np.stack([panels.start, panels.stop], axis=1))[0])
        order = np.lexsort((ends[:, 0], panels.row))
        row = panels.row[order]
        column = np.arange(row.size) - np.searchsorted(row, row)
        edges = np.full((refined.log_total.size, column.max(initial=0) + 2), np.inf)
        edges[row, column + 1], edges[row, column] = ends[order, 1], ends[order, 0]
        shares, folds = np.zeros((2, 2, *edges.shape))
        folds[:, row, column] = panels.anchor[order], panels.reach[order]
        shares[:, row, column] = np.exp(
            np.array([refined.mass, refined.error])[:, order] - refined.log_total[row]
        )
        below, above = np.roll(shares, 1, axis=2).cumsum(axis=2), shares[..., ::-1].cumsum(axis=2)[..., ::-1]
        return cls(refined.log_total, edges, below, above, folds)

    def rough_quantile(self, p: float) -> Array:
        rows, below = np.arange(len(self.edges)), self.below[0]
        last = np.clip((below <= p).sum(axis=1) - 1, 0, self.edges.shape[1] - 2)
        share = (p - below[rows, last]) / (below[rows, last + 1] - below[rows, last])
        return self.edges[rows, last] * (1 - share) + share * self.edges[rows, last + 1]

    def tail(
        self, row: Array, cut: Array, upper: bool, kernel: Integrand, context: tuple[object, ...]
    ) -> Array:
        """The probability on one side of each cut, and its error, which is NaN beyond the table."""
        panel = np.clip(count_up_to(self.edges, row, cut) - 1, 0, self.edges.shape[1] - 2)
        left, right = self.edges[row, panel], self.edges[row, panel + 1]
        start, stop = (cut, right) if upper else (left, cut)
        sums = self.above if upper else self.below
        found, with_whole_panel = sums[:, row, panel + upper], sums[:, row, panel + (not upper)]
        negligible = with_whole_panel.sum(axis=0) < 1e-305
        if (partial := np.flatnonzero((stop > start) & (stop < np.inf) & ~negligible)).size:
            anchor, reach = self.folds[:, row[partial], panel[partial]]
            pieces = Panels.between(partial, start[partial], stop[partial], anchor, reach)
            found[:, partial] += np.exp(
                np.array(kernel.estimate(pieces, context)[:2]) - self.log_total[row[partial]]
            )
        covered = (cut >= left) & (cut <= right) & (right < np.inf)
        found[1, ~(negligible | covered)] = np.nan
        return found
