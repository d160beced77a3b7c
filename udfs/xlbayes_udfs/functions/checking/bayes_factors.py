"""Evidence, Bayes factors and checks of fit."""

import numpy as np

from xlbayes import (
    Data,
    Distribution,
    log_bayes_factor,
    log_bayes_factor_groups,
    log_evidence,
    model_probabilities,
    validate,
)
from xlbayes.arrays import Array, Numbers
from xlbayes.composites.posterior import IMPOSSIBLE
from xlbayes.errors import refuse
from xlbayes.evidence.checks import Statistic, loo_score, predictive_check
from xlbayes.model import model_named
from xlbayes_udfs.boundary.arguments import Hypothesis, Text
from xlbayes_udfs.boundary.lists import data_in, numbers_for, numbers_in
from xlbayes_udfs.boundary.observations import observed_for
from xlbayes_udfs.cells import Grid, placed_like
from xlbayes_udfs.registry import Section, worksheet

_STRENGTHS = ("Weak", "Moderate", "Strong", "Very strong", "Extreme")
_STRENGTH_STARTS = (3, 10, 30, 100)


def reported(log_factor: Array, log: bool) -> Array:
    """A Bayes factor as the `log` switch asks for it."""
    refuse(
        log_factor == np.inf,
        "The data is impossible under the second hypothesis, so the Bayes factor is infinite.",
    )
    if log:
        refuse(
            log_factor == -np.inf,
            "The data is impossible under the first hypothesis, so the Bayes factor is 0 and has no log.",
        )
        return log_factor
    factor: Array = np.exp(log_factor)
    refuse(
        factor == np.inf, "The Bayes factor is e^{x}, too large for a cell; set log to TRUE.", x=log_factor
    )
    return factor


@worksheet(Section.CHECKING, '=LOG_EVIDENCE("Beta(2, 2)", BINOMIAL_DATA(70, 100))', -63.028491)
def LOG_EVIDENCE(prior: Hypothesis, data: Data) -> Array:
    """The natural log of the probability of the observations, in their order, under a prior.

    For totals the likelihood is p^k (1-p)^(n-k) or rate^k exp(-rate × exposure), so the evidences of
    different splits of one data set add up and compare.

    prior: a proper distribution, or a number for a point hypothesis
    data: a data value
    """
    result = log_evidence(prior, data)
    refuse(result == -np.inf, IMPOSSIBLE, prior=prior, data=data)
    return result


@worksheet(Section.CHECKING, '=BAYES_FACTOR("Beta(1, 1)", 0.5, BINOMIAL_DATA(140, 250))', 0.47672336)
def BAYES_FACTOR(prior1: Hypothesis, prior0: Hypothesis, data: Data, log: bool = False) -> Array:
    """How many times more probable the data is under the first hypothesis than under the second.

    prior1: the first hypothesis: a proper distribution or a number
    prior0: the second hypothesis: a proper distribution or a number
    data: a data value
    log: TRUE for the natural log of the factor
    """
    return reported(log_bayes_factor(prior1, prior0, data), log)


@worksheet(
    Section.CHECKING, '=BAYES_FACTOR_GROUPS("Gamma(2, 1)", POISSON_DATA({217;66}, {111;44}))', 1.1282676
)
def BAYES_FACTOR_GROUPS(prior: Distribution, data: Grid, log: bool = False) -> Array:
    """The Bayes factor for each group having its own parameter, against one shared by all.

    With a Dirichlet prior and CATEGORY_DATA for each row, it tests a contingency table.

    prior: the proper prior for each group's parameter, and for the shared one
    data: a range with a data value for each group; blanks are skipped
    log: TRUE for the natural log of the factor
    """
    return reported(log_bayes_factor_groups(prior, data_in(data)[1]), log)


@worksheet(
    Section.CHECKING, "=INDEX(MODEL_PROBABILITIES({-1001;-1002;-1003}, {0.2;0.3;0.5}), 2, 1)", 0.2919435
)
def MODEL_PROBABILITIES(log_evidences: Grid, prior_probabilities: Grid | None = None) -> Grid:
    """The posterior probability of each model, shaped like the range.

    log_evidences: a LOG_EVIDENCE for each model; blanks are skipped
    prior_probabilities: one for each model, in any proportion; equal by default
    """
    positions, evidences = numbers_in(log_evidences, "log_evidences")
    priors: Numbers = 1.0
    if prior_probabilities:
        priors = numbers_for(positions.tolist(), log_evidences, prior_probabilities, "prior_probabilities")
    return placed_like(log_evidences, positions.tolist(), model_probabilities(evidences, priors).tolist())


@worksheet(
    Section.CHECKING,
    '=EVIDENCE_LABEL(0.2, "a biased coin", "a fair coin")',
    "Moderate evidence for a fair coin",
)
def EVIDENCE_LABEL(bayes_factor: Numbers, name1: Text = "H1", name0: Text = "H0") -> Array:
    """A Bayes factor in words: how strong the evidence is, and for which hypothesis.

    It is weak below 3, moderate from 3, strong from 10, very strong from 30 and extreme from 100. A
    factor below 1 is read as one over it, for the second hypothesis.

    bayes_factor: the factor itself, not its log
    name1: what to call the first hypothesis; "H1" by default
    name0: what to call the second; "H0" by default
    """
    factor = validate.non_negative("bayes_factor", bayes_factor)
    labels = [f"{strength} evidence for {name}" for name in (name1, name0) for strength in _STRENGTHS]
    strength = np.searchsorted(_STRENGTH_STARTS, np.maximum(factor, 1 / factor) * (1 + 1e-14), side="right")
    choice = np.where(abs(factor - 1) < 1e-14, -1, strength + len(_STRENGTHS) * (factor < 1))
    words: Array = np.array([*labels, "No evidence either way"], dtype=object)[choice]
    return words


@worksheet(
    Section.CHECKING,
    '=INDEX(PREDICTIVE_CHECK("Beta(1, 1)", "coin", {1;1;0;0;0;1;1;1}, "switches", 1), 1, 1)',
    2.0,
)
def PREDICTIVE_CHECK(
    prior: Distribution,
    model: str,
    observations: Grid,
    statistic: Statistic,
    seed: int,
    extra: Grid | None = None,
) -> tuple[float, float, float]:
    """A statistic of the data, its mean in data simulated from the posterior, and the mid-p of a larger one.

    A mid-p near 0 or 1 says that the model does not produce data like this. Dispersion is Pearson's
    chi-square over n - 1, about 1 when the model fits. Switches counts the changes between outcomes,
    or for measurements the crossings of their mean, and trend is the correlation with the row number;
    both test whether order matters. There are 10,000 replicates, or as few as 1,000 for long data.

    prior: a distribution, or Flat or Jeffreys
    model: the model's name, as in SUFFICIENT_STATS
    observations: a range, in the order in which they were made
    statistic: mean, variance, dispersion, zeros, min, max, switches or trend
    seed: any whole number
    extra: as in SUFFICIENT_STATS
    """
    observed, known = observed_for(model_named(model), observations, extra)
    return predictive_check(prior, model, observed.values, statistic, seed, known)


@worksheet(Section.CHECKING, '=LOO_SCORE("Gamma(2, 1)", "poisson", {0;1;1;2;0;7;1;0;3})', -20.300462)
def LOO_SCORE(prior: Distribution, model: str, observations: Grid, extra: Grid | None = None) -> Array:
    """The exact leave-one-out score: each observation's log probability given the others, summed.

    Higher is better. Unlike a Bayes factor it depends little on the prior, and accepts an improper one.

    prior: a distribution, or Flat or Jeffreys
    model: the model's name, as in SUFFICIENT_STATS
    observations: a range; blanks and a heading are skipped
    extra: as in SUFFICIENT_STATS
    """
    observed, known = observed_for(model_named(model), observations, extra)
    return loo_score(prior, model, observed.values, known)
