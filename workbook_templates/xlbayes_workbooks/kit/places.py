"""Where things are."""

from typing import NamedTuple

from xlbayes_engine.book import column_letters


class Place(NamedTuple):
    """A block of cells on a sheet. Rows and columns count from 1."""

    tab: str
    top: int
    left: int
    rows: int = 1
    columns: int = 1

    @property
    def bottom(self) -> int:
        return self.top + self.rows - 1

    @property
    def right(self) -> int:
        return self.left + self.columns - 1

    @property
    def corner(self) -> str:
        """Its first cell, as B5."""
        return f"{column_letters(self.left)}{self.top}"

    @property
    def a1(self) -> str:
        """As B5:C9."""
        is_cell = self.rows == self.columns == 1
        return self.corner if is_cell else f"{self.corner}:{column_letters(self.right)}{self.bottom}"

    @property
    def address(self) -> str:
        """As 'Summary'!$B$5:$C$9."""
        first = f"'{self.tab}'!${column_letters(self.left)}${self.top}"
        return (
            first
            if self.rows == self.columns == 1
            else f"{first}:${column_letters(self.right)}${self.bottom}"
        )

    def row(self, offset: int, columns: int = 1) -> "Place":
        """Cells from its first column, so many rows down. A table's headings are at -1."""
        return Place(self.tab, self.top + offset, self.left, 1, columns)

    def through(self, last: "Place") -> "Place":
        """The block from here to the far corner of `last`."""
        return self._replace(rows=last.bottom - self.top + 1, columns=last.right - self.left + 1)
