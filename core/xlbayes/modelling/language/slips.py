"""Calls that can be read, but surely not as they were meant."""

import re
from itertools import pairwise

from xlbayes.errors import Unreadable
from xlbayes.modelling.language.grammar import Call, Syntax, key_of, keyword_of, parts_of
from xlbayes.value import Value

_QUOTED_OR_NESTED = re.compile(r'"[^"]*+"|\[[^\[\]]*+\]|\([^()]*+\)|\{[^{}]*+\}')
_ARRAY = re.compile(r"\{[^{};]*+\}")
_THOUSANDS = re.compile(r"(?<![\w.])[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9])")
# The log of about 2e17. Nobody types a median like that.
_LARGEST_MEANLOG = 40


def refuse_slips(syntax: Syntax) -> None:
    for call in (part for part in parts_of(syntax) if isinstance(part, Call)):
        _refuse_thousands(call)
        if (name := key_of(call.name)) == "exp":
            _refuse_base_ten(call, call.arguments)
        elif name == "lognormal" and call.arguments:
            keyword, first = keyword_of(call.arguments[0])
            _refuse_base_ten(call, (first,) if keyword in (None, "meanlog") else ())
            if keyword is None and isinstance(first, float) and first > _LARGEST_MEANLOG:
                raise Unreadable(
                    f"LogNormal takes the mean and SD of the log, and {first:g} is no log; write "
                    f"LogNormal(LN({first:g}), 0.2) for a median of {first:g}, give or take 20%."
                )


def _refuse_base_ten(call: Call, arguments: tuple[Syntax, ...]) -> None:
    for part in parts_of(arguments):
        if isinstance(part, Call) and key_of(part.name) == "log" and len(part.arguments) == 1:
            raise Unreadable(
                f"LOG is to base 10, as in Excel, but {call.name} works in natural logs; write LN, or LOG10."
            )


def _refuse_thousands(call: Call) -> None:
    """1,500 is one number beside commas that have spaces, and in MIN and MAX, which need no two constants."""
    if not _THOUSANDS.search(own := call.text[call.text.index("(") + 1 : -1]):
        return
    doubtful = [array for array in _ARRAY.findall(own) if ", " in array]
    while (outer := _QUOTED_OR_NESTED.sub("_", own)) != own:
        own = outer
    name, are_numbers = key_of(call.name), [isinstance(each, float) for each in call.arguments]
    is_idle = name in ("min", "max") and any(map(all, pairwise(are_numbers))) and not all(are_numbers)
    is_complete = name in Value.spelled and len(Value.spelled[name].parameters) == len(call.arguments)
    if is_idle or (", " in own and not is_complete):
        doubtful.append(own)
    if found := _THOUSANDS.search(" ".join(doubtful)):
        raise Unreadable(
            f"{found[0]} may be one number or several; write {found[0].replace(',', '')}, or put a space "
            "after each comma."
        )
