"""Correlation and least squares."""

import math
from collections.abc import Callable
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlbayes_engine.builtins.declaring import ArrayCells, builtin, require
from xlbayes_engine.builtins.maths.matrices import WORST_CONDITION, grid_of, matrix
from xlbayes_engine.builtins.maths.sums import pairs_in
from xlbayes_engine.builtins.statistical.descriptive import average, deviations
from xlbayes_engine.errors import DIV0, GAP, REF, uncomputable
from xlbayes_udfs.cells import Grid


class _Line(NamedTuple):
    """The means of pairs, and the sums of the squares and products of their deviations."""

    n: int
    mean_x: float
    mean_y: float
    xx: float
    xy: float
    yy: float

    @property
    def slope(self) -> float:
        return self.xy / self.xx

    @property
    def correlation(self) -> float:
        return self.xy / math.sqrt(self.xx * self.yy)

    def at(self, x: float) -> float:
        return self.mean_y - self.slope * self.mean_x + self.slope * x

    def standard_error(self) -> float:
        require(self.n > 2, DIV0)
        return math.sqrt(max(0, self.yy - self.xy * self.slope) / (self.n - 2))


def _line(known_y: ArrayCells, known_x: ArrayCells) -> _Line:
    def fit() -> _Line:
        ys, xs = pairs_in(known_y, known_x)
        dx, dy = deviations(xs), deviations(ys)
        sums = (math.fsum(map(mul, a, b)) for a, b in ((dx, dx), (dx, dy), (dy, dy)))
        return _Line(len(xs), average(xs), average(ys), *sums)

    return known_y.remembered((_Line, known_x.series, known_x.shape), fit)


def _of_line(names: str, result: Callable[[_Line], float]) -> None:
    @builtin(names)
    def apply(known_y: ArrayCells, known_x: ArrayCells) -> float:
        return result(_line(known_y, known_x))


_of_line("CORREL PEARSON", lambda line: line.correlation)
_of_line("RSQ", lambda line: line.correlation**2)
_of_line("COVAR COVARIANCE.P", lambda line: line.xy / line.n)
_of_line("COVARIANCE.S", lambda line: line.xy / (line.n - 1))
_of_line("SLOPE", lambda line: line.slope)
_of_line("INTERCEPT", lambda line: line.at(0))
_of_line("STEYX", _Line.standard_error)


@builtin("FORECAST FORECAST.LINEAR")
def _forecast(x: float, known_y: ArrayCells, known_x: ArrayCells) -> float:
    return _line(known_y, known_x).at(x)


class _Fit:
    """Least squares of y on the columns of x, by a QR decomposition of the centred predictors."""

    def __init__(
        self, known_y: Grid, known_x: Grid | None, intercept: bool | None, logs: bool = False
    ) -> None:
        (height, width), self._intercept = (len(known_y), len(known_y[0])), intercept is not False
        rows, columns = (len(known_x), len(known_x[0])) if known_x else (height, width)
        self._is_simple, self._across = (rows, columns) == (height, width), width > 1
        require(self._is_simple or (width == 1 and rows == height) or (height == 1 and columns == width), REF)
        y = matrix(known_y).ravel()
        require(not logs or (y > 0).all())
        self._y = np.log(y) if logs else y
        self.given = matrix(known_x) if known_x else np.arange(1.0, y.size + 1).reshape(height, width)
        x = self._predictors(self.given)
        self._mean_x, self._mean_y = x.mean(axis=0) * self._intercept, self._y.mean() * self._intercept
        self._x = x - self._mean_x
        sizes = np.linalg.norm(self._x, axis=0)
        self._df = y.size - sizes.size - self._intercept
        if self._df < 0 or not sizes.all() or np.linalg.cond(self._x / sizes) > WORST_CONDITION:
            raise uncomputable("A regression on predictors that are redundant is not supported.")
        q, self._r = np.linalg.qr(self._x)
        self._slopes = np.linalg.solve(self._r, q.T @ (self._y - self._mean_y))
        self._constant = self._mean_y - self._mean_x @ self._slopes

    def _predictors(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        return x.reshape(-1, 1) if self._is_simple else x.T if self._across else x

    def predicted(self, new_x: Grid | None) -> NDArray[np.float64]:
        given = matrix(new_x) if new_x else self.given
        x = self._predictors(given)
        require(x.shape[1] == self._slopes.size, REF)
        y: NDArray[np.float64] = x @ self._slopes + self._constant
        return y.reshape(given.shape if self._is_simple else (1, -1) if self._across else (-1, 1))

    def coefficients(self) -> Grid:
        return grid_of(np.append(self._slopes[::-1], self._constant))

    def statistics(self) -> Grid:
        """The four rows below the coefficients. Excel pads them with #N/A, which is no failure."""
        centred = self._y - self._mean_y
        total, residual = centred @ centred, np.sum((centred - self._x @ self._slopes) ** 2)
        if not self._df or residual <= total / WORST_CONDITION**2:
            raise uncomputable("The fit is exact, so rounding decides its standard errors.")
        inverse, scatter, k = np.linalg.inv(self._r), residual / self._df, self._slopes.size
        leverage = 1 / self._y.size + np.sum((self._mean_x @ inverse) ** 2)
        (errors,) = grid_of(np.sqrt(scatter * np.append(np.sum(inverse**2, axis=1)[::-1], leverage)))
        explained = total - residual
        pairs = [
            [explained / total, np.sqrt(scatter)],
            [explained / k / scatter, self._df],
            [explained, residual],
        ]
        return [
            errors if self._intercept else [*errors[:-1], GAP],
            *([*row, *[GAP] * (k - 1)] for row in grid_of(np.array(pairs))),
        ]


@builtin("LINEST")
@np.errstate(all="ignore")
def _linear(
    known_y: Grid, known_x: Grid | None = None, intercept: bool | None = None, full: bool = False
) -> Grid:
    fit = _Fit(known_y, known_x, intercept)
    return fit.coefficients() + (fit.statistics() if full else [])


@builtin("TREND")
@np.errstate(all="ignore")
def _trend(
    known_y: Grid, known_x: Grid | None = None, new_x: Grid | None = None, intercept: bool | None = None
) -> Grid:
    return grid_of(_Fit(known_y, known_x, intercept).predicted(new_x))


@builtin("GROWTH")
@np.errstate(all="ignore")
def _growth(
    known_y: Grid, known_x: Grid | None = None, new_x: Grid | None = None, intercept: bool | None = None
) -> Grid:
    return grid_of(np.exp(_Fit(known_y, known_x, intercept, logs=True).predicted(new_x)))
