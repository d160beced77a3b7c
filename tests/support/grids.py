"""Models typed on one line, and their exact posteriors on a grid."""

import numpy as np
import pytest
from scipy import special


def lines(text):
    return [line.split(" ~ ") for line in text.split("; ")]


def assert_agrees(model, expected):
    """Means and SDs, within four standard errors of 2,000 effective draws."""
    found = model.summary()
    for name, (mean, sd) in expected.items():
        place = found.names.index(name)
        assert (found.figures.mean[place], found.figures.sd[place]) == pytest.approx(
            (mean, sd), abs=0.09 * sd, rel=0
        )
    assert np.nanmin(found.diagnostics.bulk_ess) >= 2000


def moments(log_density, **axes):
    weights = special.softmax(log_density)
    means = {name: (weights * values).sum() for name, values in axes.items()}
    return {name: (mean, np.sqrt((weights * (axes[name] - mean) ** 2).sum())) for name, mean in means.items()}


def midpoints(low, high, count):
    return low + (np.arange(count) + 0.5) * (high - low) / count
