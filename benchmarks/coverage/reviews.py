"""Tables of trials. The truth is the average risk ratio."""

import numpy as np
from scipy import special

from benchmarks.coverage.shapes import Export, Shapes, from_workbook


def many_small_trials(rng):
    """Forty small trials with counts, of a risk ratio of 0.4 that varies"""
    sizes = np.ceil(rng.lognormal(np.log(60), 0.5, 40)).astype(int)
    risks, ratios = (
        special.expit(rng.normal(special.logit(0.2), 0.4, 40)),
        rng.lognormal(np.log(0.4), 0.5, 40),
    )
    columns = {
        "study": [f"Trial {at}" for at in range(40)],
        "treated events": rng.binomial(sizes, np.minimum(risks * ratios, 1)),
        "treated total": sizes,
        "control events": rng.binomial(sizes, risks),
        "control total": sizes,
    }
    return Export(columns, {}, 0.4)


SHAPES = Shapes((many_small_trials,), from_workbook("meta-analysis", "average_low", "average_high"))
