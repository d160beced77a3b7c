"""Random distributions of every kind, built by the worksheet functions as a user would build them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import xlbayes_udfs as sheet

# For each kind of quantity, the models whose parameter it can be.
MODELS = {"share": ["binomial", "geometric"], "rate": ["poisson", "exponential"], "level": ["normal"]}


@dataclass
class Maker:
    """Distributions of one kind of quantity around one centre, so that they overlap as rivals do."""

    rng: np.random.Generator
    quantity: str
    centre: float
    # The greatest SD over the centre is 3, and this is the least.
    narrowest: float
    most_parts: int

    @classmethod
    def of(cls, rng: np.random.Generator, most_parts: int) -> "Maker":
        quantity = str(rng.choice(list(MODELS)))
        centre = 10 ** (rng.uniform(-4, -0.2) if quantity == "share" else rng.uniform(-4, 5))
        return cls(rng, quantity, centre, rng.choice([0.1, 0.01, 1e-5]), most_parts)

    def pick(self, *options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def between(self, low: float, high: float) -> float:
        """Evenly in the log, to four digits."""
        return float(f"{np.exp(self.rng.uniform(np.log(low), np.log(high))):.4g}")

    def count(self, low: int, high: int) -> int:
        return round(self.between(low, high))

    def value(self) -> float:
        value = self.between(self.centre / 1.3, self.centre * 1.3)
        return value * self.pick(1, 1, 1, -1) if self.quantity == "level" else value

    def family_name(self) -> str:
        bounded, positive = ["Uniform", "PERT", "Triangular"], ["Gamma", "Gamma", "LogNormal", "Weibull"]
        positive += ["InverseGamma", "Exponential", "HalfNormal", "HalfCauchy", "Pareto", "Lomax"]
        names = {"share": ["Beta"] * 6, "rate": positive, "level": ["Normal", "Normal", "StudentT", "Cauchy"]}
        return self.pick(*names[self.quantity], *bounded)

    def family(self, name: str | None = None) -> str:
        name, x, cv = name or self.family_name(), self.value(), self.between(self.narrowest, 3)
        least, most = {"share": (0, 1), "rate": (0, np.inf), "level": (-np.inf, np.inf)}[self.quantity]
        sd = abs(x) * cv
        low, high = max(x - self.between(0.5, 3) * sd, least), min(x + self.between(0.5, 5) * sd, most)
        numbers = {
            "Beta": (cv**-2, cv**-2 * (1 - x) / x),
            "Gamma": (cv**-2, cv**-2 / x),
            "LogNormal": (np.log(abs(x)), cv),
            "Weibull": (1 / cv, x),
            "InverseGamma": (cv**-2, x * cv**-2),
            "Exponential": (1 / x,),
            "HalfNormal": (x,),
            "HalfCauchy": (x,),
            "Pareto": (1 / cv, x),
            "Lomax": (1 / cv, x / cv),
            "Normal": (x, sd),
            "StudentT": (self.between(1, 100), x, sd),
            "Cauchy": (x, sd),
            "Uniform": (low, high),
            "PERT": (low, x, high),
            "Triangular": (low, x, high),
        }[name]
        return f"{name}({', '.join(f'{number:.8g}' for number in numbers)})"

    def counts(self) -> str:
        mean, size = self.between(0.1, 1e7), self.between(0.2, 1e4)
        trials = int(mean * self.between(1.1, 100)) + 1
        return self.pick(
            f"Poisson({mean})",
            f"Binomial({trials}, {mean / trials:.6g})",
            f"NegativeBinomial({size}, {mean})",
            f"BetaBinomial({trials}, {size}, {size * trials / mean:.6g})",
        )

    def model(self) -> str:
        return self.pick(*MODELS[self.quantity])

    def data(self, events: int | None = None) -> str:
        events, x = events or self.count(1, min(1e6, self.narrowest**-2)), self.value()
        if self.quantity == "share":
            return sheet.BINOMIAL_DATA(events - 1, round(events / x))
        if self.quantity == "rate":
            return sheet.POISSON_DATA(events - 1, events / x)
        sd = abs(x) * self.between(0.3, 3)
        return self.pick(sheet.NORMAL_DATA(events + 1, x, sd), sheet.ESTIMATE_DATA(x, sd / events**0.5))

    def mixture(self) -> str:
        name = self.pick(None, self.family_name())
        parts = [self.family(name) for _ in range(self.count(2, self.most_parts))]
        parts[0] = self.pick(*[parts[0]] * 7, self.value())
        return sheet.PRIOR_MIXTURE([parts], [[self.between(0.01, 1) for _ in parts]])

    def prior(self) -> str:
        """A family or a mixture, perhaps truncated, and perhaps updated."""
        prior = self.pick(self.family, self.mixture)()
        if self.rng.random() < 0.25:
            low, high = sorted([self.value(), self.value()])
            prior = sheet.PRIOR_TRUNCATE(prior, *self.pick((low, None), (None, high), (low, high)))
        return sheet.POSTERIOR(prior, self.data()) if self.rng.random() < 0.4 else prior

    def predictive(self) -> str:
        model = self.model()
        size = self.count(1, 10_000) if model in ("binomial", "poisson") else None
        extra = abs(self.value()) if model == "normal" else None
        return sheet.POSTERIOR_PREDICTIVE(self.prior(), model, size, extra)

    def rivals(self, count: int) -> list[str]:
        """Of one family, of any, or from one prior after different data."""
        name, prior, events = self.family_name(), self.prior(), self.count(1, 10_000)
        ways = [lambda: self.family(name), self.family, lambda: sheet.POSTERIOR(prior, self.data(events))]
        make = self.pick(*ways, *([self.prior, self.prior, self.predictive] if count < 10 else []))
        return [make() for _ in range(count)]

    def combination(self) -> str:
        combine = self.pick(sheet.POSTERIOR_DIFFERENCE, sheet.POSTERIOR_RATIO, sheet.POSTERIOR_UPLIFT)
        return combine(*self.rivals(2))

    def readable(self) -> str:
        return self.pick(self.prior, self.prior, self.predictive, self.counts, *[self.combination] * 4)()
