"""Reading distributions and data from text such as `Gamma(shape=219, rate=112)`.

Text is split into its numbers and its skeleton, which is all the rest. A skeleton is parsed once into a
plan, and a plan builds one array-valued object from the numbers of every row that shares it.
"""

import numpy as np

from xlbayes.arrays import quiet
from xlbayes.distribution import Distribution
from xlbayes.errors import Unreadable
from xlbayes.notation.grammar import LONGEST_TEXT, kind_spelled, plan_and_pieces
from xlbayes.value import Value

__all__ = ["LONGEST_TEXT", "family_named", "parse"]


@quiet
def parse(text: str) -> Value:
    """The distribution or data that `text` spells. Nothing in it is ever run as code."""
    plan, pieces = plan_and_pieces(text)
    value: Value = plan([np.float64(piece) for piece in pieces[1::2]])
    return value


def family_named(name: str) -> type[Distribution]:
    """The family of distributions with that name, in any letter case and spacing."""
    kind = kind_spelled(name.lower())
    if kind is None or not issubclass(kind, Distribution) or not kind.is_family:
        raise Unreadable('family is "{name}", but must be a name such as Beta, Gamma or Normal.', name=name)
    return kind
