"""A limit on the work within one integral, since a spreadsheet cannot interrupt a formula.

Each integral has a limit of its own, but where they nest those multiply, to many minutes.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from xlbayes.errors import OutOfRange

# In panels, of which a million take about a second.
_FOR_ANY, _FOR_EACH_ROW = 4_000_000, 20_000
_LEFT = ContextVar("panels_left", default=math.inf)


@contextmanager
def limited(rows: int) -> Iterator[None]:
    """Around an integral of so many rows. Those within it draw on the same allowance."""
    token = _LEFT.set(_FOR_ANY + _FOR_EACH_ROW * rows) if _LEFT.get() == math.inf else None
    try:
        yield
    finally:
        if token:
            _LEFT.reset(token)


def spend(panels: int) -> None:
    _LEFT.set(left := _LEFT.get() - panels)
    if left < 0:
        raise OutOfRange(
            "These distributions need too many integrals within an integral; use fewer, or simpler ones."
        )
