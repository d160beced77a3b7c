import json
from dataclasses import astuple

import numpy as np
import pytest

from support.arviz_reference import REFERENCE, chain_sets, log_weight_sets
from xlbayes.sampling.diagnostics import diagnose, pareto_k

ARVIZ = json.loads(REFERENCE.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ARVIZ["chains"])
def test_r_hat_and_effective_sizes_equal_arviz(name):
    ours = diagnose(chain_sets()[name][None])
    assert np.ravel([ours.r_hat, ours.bulk_ess, ours.tail_ess]) == pytest.approx(
        ARVIZ["chains"][name], rel=1e-9
    )


@pytest.mark.parametrize("name", ARVIZ["pareto_k"])
def test_pareto_k_equals_arviz(name):
    assert pareto_k(log_weight_sets()[name]) == pytest.approx(ARVIZ["pareto_k"][name], rel=1e-9)


def test_parameters_taken_together_keep_their_own_figures():
    steps = np.random.default_rng(1).normal(size=(4, 101))
    draws = np.array([steps, steps.cumsum(axis=1), steps.round()])
    alone = np.hstack([astuple(diagnose(one[None])) for one in draws])
    assert np.array(astuple(diagnose(np.asfortranarray(draws)))) == pytest.approx(alone, rel=1e-12)
