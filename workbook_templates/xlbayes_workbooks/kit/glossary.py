"""The terms of Bayes that a spreadsheet user may not know. A workbook explains those that it uses."""

_TERMS = {
    "prior": "Prior: what you believe before the data, as a range of values and how probable each is.",
    "posterior": "Posterior: the same, after the data. Every estimate, interval and chance is read from it.",
    "interval": "95% interval: the true value lies inside with a chance of 95%, if the model is right.",
    "likelihood": "Likelihood: how probable the data would be, under each value or hypothesis.",
    "density": "Probability density: a curve that is highest over the most probable values.",
    " sd": "SD, or standard deviation: how far, typically, a value lies from its mean.",
    "log evidence": "Log evidence: how well a model foresaw the data. The higher of two wins.",
    "bayes factor": "Bayes factor: how many times better one model foresaw the data. Over 10 is strong.",
    "expected loss": "Expected loss: what a choice costs on average, against choosing what is truly best.",
    "shrunk": "Shrunk: moved towards the average, and further where there is less data.",
    "r-hat": "R-hat: whether separate runs of the sampler agree. It is 1 when they do.",
    "effective": "Effective sample size, or draws: how many independent draws the sampler's are worth.",
    "weibull": "Weibull shape: above 1, units wear out; below 1, they fail young; at 1, age does not matter.",
}


def explanations(text: str) -> list[str]:
    """A line for each term in `text`."""
    text = text.lower()
    return [line for term, line in _TERMS.items() if term in text]
