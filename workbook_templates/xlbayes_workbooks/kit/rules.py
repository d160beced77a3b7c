"""What an input may hold. A rule both guards typing and is a check, since pasting skips the guard."""

from typing import NamedTuple

from xlbayes_workbooks.kit.words import quoted


class Rule(NamedTuple):
    wording: str  # completes "must be ..."
    test: str  # a formula without its "=", where @ stands for the cell
    options: tuple[str, ...] = ()

    def holds(self, cell: str) -> str:
        return self.test.replace("@", cell)


def number(wording: str, condition: str = "TRUE") -> Rule:
    return Rule(wording, f"IF(ISNUMBER(@),{condition},FALSE)")


def whole(low: int, high: int | None = None) -> Rule:
    if high is None:
        return number(f"a whole number, {low:,} or more", f"AND(@=INT(@),@>={low})")
    return number(f"a whole number from {low:,} to {high:,}", f"AND(@=INT(@),@>={low},@<={high})")


def choice(*options: str) -> Rule:
    tests = ",".join(f"@={quoted(option)}" for option in options)
    return Rule("one of: " + ", ".join(options), f"OR({tests})", options)


def optional(rule: Rule) -> Rule:
    return Rule(f"empty, or {rule.wording}", f'IF(@="",TRUE,{rule.test})', rule.options)


NUMBER = number("a number")
POSITIVE = number("a number above 0", "@>0")
NOT_NEGATIVE = number("a number, 0 or more", "@>=0")
PROBABILITY = number("above 0% and below 100%", "AND(@>0,@<1)")
LEVEL = number("from 50% to 99.9%", "AND(@>=0.5,@<=0.999)")
COUNT = whole(0)
SEED = whole(0, 1_000_000_000)
TEXT = Rule("filled in", "LEN(@)>0")
LABEL = Rule("a name of 1 to 30 characters", "AND(LEN(@)>0,LEN(@)<=30)")
