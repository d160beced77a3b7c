"""Fitting a family with all its parameters unknown."""

from functools import partial

from xlbayes import validate
from xlbayes.arrays import spread_out
from xlbayes.errors import Unreadable
from xlbayes.model import Outcomes
from xlbayes.modelling.fits import FAMILY_FITS, FamilyFit
from xlbayes.sampling.fitting import Method
from xlbayes_udfs.boundary.observations import observations_in
from xlbayes_udfs.cells import Grid
from xlbayes_udfs.functions.beyond.fitted import (
    draws_table,
    fitted_once,
    priors_in,
    require_draws,
    summary_table,
)
from xlbayes_udfs.registry import Section, worksheet


@worksheet(
    Section.BEYOND,
    '=INDEX(BAYES_FIT("Weibull", {3;5;7;18;43;85;91;98;100;130;230;487}, "Flat", 1, "laplace"), 2, 2)',
    0.793944,
)
def BAYES_FIT(
    family: str,
    observations: Grid,
    priors: Grid | None = None,
    failed: Grid | None = None,
    method: Method = "mcmc",
    seed: int = 1,
    level: float = 0.95,
) -> Grid:
    """Fits a distribution with all its parameters unknown, to observations that may be censored.

    The result has a heading row, then for each parameter its name, mean, sd, low and high, R-hat and the
    effective sample size (for an approximation its Pareto k), and the median. The parameters are
    Weibull(shape, scale), Gamma(shape, rate), Beta(alpha, beta), LogNormal(meanlog, sdlog),
    NegativeBinomial(size, mean) and StudentT(df, location, scale).

    family: Weibull, Gamma, Beta, LogNormal, NegativeBinomial or StudentT
    observations: a range; blanks and a heading are skipped
    priors: blank for weak ones that suit the data, "Flat", or a range with a distribution for each parameter
    failed: beside each observation, 1 if it is exact or 0 if the true value is at least that; the
        reverse under a heading such as "censored"
    method: "mcmc" (default), or the approximation "vi" or "laplace"
    seed: any whole number; 1 by default
    level: the probability inside the central interval; 0.95 by default
    """
    validate.open_probability("level", level)
    inputs = family, observations, priors, failed
    return summary_table(
        fitted_once(partial(_model(*inputs).fitted, method, seed), (*inputs, method, seed)), level
    )


@worksheet(
    Section.BEYOND,
    '=INDEX(DRAWS_SUMMARY(BAYES_FIT_DRAWS("LogNormal", {3;5;7;18;43;85;91;98;100;130;230;487})), 2, 1)',
    3.828588,
    rel=0.02,
)
def BAYES_FIT_DRAWS(
    family: str,
    observations: Grid,
    priors: Grid | None = None,
    failed: Grid | None = None,
    method: Method = "mcmc",
    seed: int = 1,
    draws: int = 1000,
) -> Grid:
    """A heading row, then a column of posterior draws for each parameter of BAYES_FIT.

    Each row is one plausible set of parameters, so any formula filled down beside them, such as the
    chance of surviving a year, gives draws of that quantity.

    family: Weibull, Gamma, Beta, LogNormal, NegativeBinomial or StudentT
    observations: a range; blanks and a heading are skipped
    priors: as in BAYES_FIT
    failed: as in BAYES_FIT
    method: "mcmc" (default), or the approximation "vi" or "laplace"
    seed: any whole number; 1 by default
    draws: how many rows; 1000 by default
    """
    inputs = family, observations, priors, failed
    model = _model(*inputs)
    require_draws(draws, len(model.parameters))
    return draws_table(
        fitted_once(partial(model.fitted, method, seed), (*inputs, method, seed), draws), draws
    )


def _model(family: str, observations: Grid, priors: Grid | None, failed: Grid | None) -> FamilyFit:
    letters = "".join(filter(str.isalpha, family))
    kind = next((kind for name, kind in FAMILY_FITS.items() if name.lower() == letters), None)
    if kind is None:
        raise Unreadable(
            f'family is "{family}", but must be one of {", ".join(FAMILY_FITS)}; for a normal, exponential '
            "or Poisson model, give SUFFICIENT_STATS to POSTERIOR."
        )
    observed = observations_in(observations).as_one_sample()
    flags = spread_out(
        1 if failed is None else observed.beside(failed, "failed", Outcomes.TWO_WAY), observed.values.shape
    )
    validate.require(
        (flags == 0) | (flags == 1), "failed", flags, "1 for an exact value or 0 for a censored one"
    )
    return kind(validate.finite("a value of observations", observed.values), flags == 1, priors_in(priors))
