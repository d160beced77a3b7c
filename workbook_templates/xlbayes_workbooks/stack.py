"""Room for deep calls, such as a chain of imports."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_WORDS = 1 << 16


def with_room(work: Callable[[], Result]) -> Result:
    """CPython maps its stack 16 KB at a time, and unmaps each piece on leaving it.

    A loop that calls across the edge of one can double the time of a command's imports. One huge frame
    brings a piece with room to spare.
    """

    def call() -> Result:
        return work()

    call.__code__ = call.__code__.replace(co_stacksize=_WORDS)
    return call()
