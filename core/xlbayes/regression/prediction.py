"""What a fitted regression says about new rows."""

from typing import NamedTuple

import numpy as np

from xlbayes.arrays import Array, quiet
from xlbayes.regression.design import blocks
from xlbayes.regression.linear import ExactLinear
from xlbayes.regression.models import Regression
from xlbayes.sampling.fitting import Fit, stream
from xlbayes.sampling.summaries import central, summarise
from xlbayes.summary import Summary

DRAWS = 6000


class Prediction(NamedTuple):
    """The fitted curve at each row, and the interval for one new observation there."""

    curve: Summary
    next_low: Array
    next_high: Array


@quiet
def predict(model: Regression, fit: Fit, x: Array, sizes: Array, level: float, seed: int) -> Prediction:
    """`sizes` are the trials or exposure of each new observation."""
    rows = np.column_stack([np.ones(len(x)), x])
    if isinstance(fit, ExactLinear):
        observation = fit.combinations(rows, level, with_noise=True)
        return Prediction(fit.combinations(rows, level), observation.low, observation.high)
    distinct, places = np.unique(np.column_stack([rows, sizes]), axis=0, return_inverse=True)
    draws, figures = fit.draws(DRAWS), np.empty((7, len(distinct)))
    coefficients = np.ascontiguousarray(draws[:, : model.design.size].T)
    for block in blocks(len(distinct), len(draws)):
        expected = model.expected(distinct[block, :-1] @ coefficients)
        figures[:5, block] = summarise(np.sort(expected), level, orders=None if model.bounded else np.inf)
        if model.bounded and (distinct[block, -1] == 1).all():  # one trial succeeds with the mean chance
            figures[5:, block] = figures[0, block] > np.array([[1 + level], [1 - level]]) / 2
            continue
        # The same noise for every row keeps the band smooth, and a row's result its own.
        observations = [
            model.simulate(means, draws, size, stream(seed, 2))
            for means, size in zip(expected, distinct[block, -1], strict=True)
        ]
        figures[5:, block] = central(np.sort(observations, axis=1), level)
    *curve, next_low, next_high = figures[:, places.ravel()]
    return Prediction(Summary(*curve), next_low, next_high)
