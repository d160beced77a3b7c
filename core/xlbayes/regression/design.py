"""A regression's predictors, centred and scaled so that their units and origins cannot matter."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlbayes.arrays import Array
from xlbayes.errors import OutOfRange
from xlbayes.limits import require_moderate, require_size
from xlbayes.sampling.target import triangular_factor

INTERCEPT = "Intercept"


def blocks(length: int, width: int) -> Iterator[slice]:
    """Slices of an axis such that each, `width` deep, fits in the processor's cache."""
    step = max(2**13 // width, 16)
    return (slice(start, start + step) for start in range(0, length, step))


class Design:
    """An intercept and named predictors. `standard` has a column of ones, then means of 0 and SDs of 1."""

    def __init__(self, x: Array, names: Sequence[str]) -> None:
        require_size(*x.shape)
        self.names, self.size = [INTERCEPT, *names], len(names) + 1
        lowest, highest = x.min(axis=0), x.max(axis=0)
        # A range this small is rounding in the last 2 of a cell's 15 digits.
        for column in np.flatnonzero(highest - lowest <= 1e-13 * abs(highest)).tolist():
            raise OutOfRange(
                f'x has {highest[column]:g} for "{names[column]}" in every row used, and a predictor must '
                "vary; leave that column out, since the intercept is added for you."
            )
        require_moderate("x", np.maximum(highest, -lowest))
        means = x.mean(axis=0)
        self.scales = np.append(1.0, x.std(axis=0))
        self.standard = np.column_stack([np.ones(len(x)), (x - means) / self.scales[1:]])
        self.two_valued = np.append(False, ((x == lowest) | (x == highest)).all(axis=0))
        # These take coefficients as reported to standardised ones, and back.
        self.standardise, self.to_reported = np.diag(self.scales), np.diag(1 / self.scales)
        self.standardise[0, 1:], self.to_reported[0, 1:] = means, -means / self.scales[1:]
        # A dependence this close is exact, as far as the 15 digits of a cell can tell.
        self.tolerance = 1e-9 + 1e-14 * abs(self.to_reported[0]).max()
        self._triangle = triangular_factor(self.standard) / np.sqrt(len(x))

    def inflation(self) -> Array:
        """Each predictor's SD over that of its part that the others do not explain.

        A year and its square need huge, opposite coefficients, which a prior scaled to their SDs forbids.
        """
        inverse = np.linalg.pinv(self._triangle, rcond=self.tolerance)
        inflation: Array = np.maximum(np.linalg.norm(inverse, axis=1), 1.0)
        return inflation[1:]

    def span(self, standard: Array, chosen: Array) -> Array:
        """Columns that span the chosen terms, for rows laid out as `self.standard` is."""
        # Centring subtracts a multiple of the intercept, so it is harmless only when that is chosen too.
        return standard[:, chosen] if chosen[0] else standard @ (self.standardise / self.scales)[:, chosen]

    def require_independent(self, flat: Array) -> None:
        """Refuse terms with flat priors that the data cannot tell apart."""
        if not flat.any():
            return
        _, sizes, directions = np.linalg.svd(self.span(self._triangle, flat))
        if len(sizes) == flat.sum() and sizes[-1] > self.tolerance:
            return
        involved = np.flatnonzero(flat)[abs(directions[-1]) > 1e-4]
        listed = ", ".join(f'"{self.names[term]}"' for term in involved[:5])
        raise OutOfRange(
            f"x is collinear (in the rows used, one of {listed} follows from the others), so under Flat "
            "priors their coefficients have no bound; drop a column, or leave priors blank for the "
            "default ones."
        )
