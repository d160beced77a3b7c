"""Bayes' rule for a table of hypotheses."""

import numpy as np

from xlbayes import bayes_rule
from xlbayes.arrays import Array
from xlbayes.errors import Unreadable
from xlbayes_udfs.boundary.lists import numbers_in
from xlbayes_udfs.cells import Grid, flat, placed_like
from xlbayes_udfs.registry import Section, worksheet


@worksheet(Section.UPDATING, "=INDEX(BAYES_RULE({0.01;0.99}, {0.9;0.1}), 1, 1)", 1 / 12)
def BAYES_RULE(priors: Grid, likelihoods: Grid) -> Grid:
    """The probability of each hypothesis after the evidence, shaped like priors.

    Each prior is multiplied by its likelihood, and the products are scaled to add up to 1. For several
    pieces of evidence that are independent under each hypothesis, give likelihoods a column for each.

    priors: the probability of each hypothesis beforehand, in any proportion; blanks are skipped
    likelihoods: beside each prior, the probability of the evidence if that hypothesis is true; 0 is allowed
    """
    positions, before = numbers_in(priors, "priors")
    after = bayes_rule(before, _beside(positions, priors, likelihoods))
    return placed_like(priors, positions.tolist(), after.tolist())


def _beside(positions: Array, priors: Grid, likelihoods: Grid) -> Array:
    """A row for each prior, with its likelihood for each piece of evidence that is filled in."""
    size, table = len(flat(priors)), np.full((len(likelihoods), len(likelihoods[0])), np.nan)
    filled, numbers = numbers_in(likelihoods, "likelihoods")
    table.flat[filled] = numbers
    if table.size == size:
        table = table.reshape(size, 1)
    elif len(priors) == 1 and table.shape[1] == size:
        table = table.T
    elif not (len(priors) == len(table) == size):
        raise Unreadable(
            f"priors is {len(priors)} by {len(priors[0])} cells, but likelihoods is {len(table)} by "
            f"{table.shape[1]}; give a likelihood beside each prior."
        )
    table = table[:, ~np.isnan(table).all(axis=0)]
    has_prior = np.isin(np.arange(size), positions)
    for row in np.flatnonzero((np.isnan(table) == has_prior[:, None]).any(axis=1)):
        lacks = "a prior but lacks a likelihood" if has_prior[row] else "a likelihood but no prior"
        raise Unreadable(f"Hypothesis {row + 1} has {lacks}; fill it in, with 0 if need be, or clear both.")
    return table[positions]
