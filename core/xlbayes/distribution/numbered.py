"""The base of distributions that keep costly workings, which every selection of their rows shares."""

from collections.abc import Callable
from typing import Self

from xlbayes.arrays import Array, Shape, row_numbers
from xlbayes.distribution import Distribution


class Numbered(Distribution, abstract=True):
    """`_row` tells each row where to look. It also saves walking nested terms to find their shape."""

    _row: Array = None

    def _number_rows(self) -> None:
        """To be called once all the terms are set."""
        self._row = row_numbers(self.shape)

    @property
    def shape(self) -> Shape:
        return super().shape if self._row is None else self._row.shape

    def mapped(self, change: Callable[[Array], Array]) -> Self:
        return super().mapped(change) if self.shape else self
