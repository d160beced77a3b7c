"""What a heading says of the values under it."""

import re
from collections.abc import Iterable

from xlbayes_udfs.cells.numbers import plain
from xlbayes_udfs.cells.words import FAILURE_NAMES, NAMED_NOES, SURVIVOR_NAMES

IDLE_WORDS = frozenset(
    {"is", "has", "was", "right", "unit", "units", "number", "num", "no", "n", "of", "at", "end", "test"}
    | {"flag", "indicator", "status", "y", "yes", "or", "true", "false"}
)
_SURVIVORS = SURVIVOR_NAMES - {"success"}  # which may be the very event that is waited for
# "No" may also be short for number, as in "No. failed".
_NEGATIONS = {"not", "non", "never"}
_NO_FAILURE = re.compile(r"\bno[ _]?failure\b", re.IGNORECASE)
# R and Minitab write 1 under these for a failure, and JMP and SAS often write 1 for a survivor.
_EITHER_WAY = {"censor", "cens", "censoring"}
# "1 = failed", and "failed = 1" or "failed (1)"; but not "censored (0/1)".
_LEGENDS = (
    re.compile(r"\b(?P<code>[01])[ _]?(?:[=:]|if|for)[ _]?(?P<fate>[^\W\d][^\d,;/()]*)"),
    re.compile(r"(?P<fate>[^\W\d][^\d,;/()=]*)(?:=|\(|\bif) ?(?P<code>[01])(?! ?(?:[/=:]|or|, ?[01]))"),
)
_SERIAL = re.compile(
    r"[0-9]+(st|nd|rd|th)?|\b([a-z]|[ivx]+|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|(jan|febr?)(uary)?|mar(ch)?"
    r"|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|oct(ober)?)\b"
)


def spaced(heading: str) -> str:
    """With a space where a capital starts a word, as in userID."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)


def words_in(heading: str) -> set[str]:
    """In small letters, however they were joined: isCensored and is_censored both give is and censored."""
    return set(re.findall(r"[^\W\d_]+", plain(spaced(heading))))


def fate_named(text: str) -> float | None:
    """1 if it speaks only of units that failed, and 0 if only of those that did not.

    Any further word may turn it round, as in "stopped working" and "event or censored".
    """
    words = words_in(text)
    if not words <= FAILURE_NAMES | _SURVIVORS | _NEGATIONS | IDLE_WORDS | {"still"}:
        return None
    failed, survived = bool(words & FAILURE_NAMES), bool(words & _SURVIVORS)
    is_negated = bool(words & _NEGATIONS or _NO_FAILURE.search(text))
    return None if failed == survived else float(failed != is_negated)


def code_of_failure(heading: str) -> float | None:
    """Whether 1 or 0 marks a failure under this heading, or None where programs differ on that."""
    for legend in _LEGENDS:
        for found in legend.finditer(plain(heading)):
            if (fate := fate_named(found["fate"].replace("event", "failure"))) is not None:
                return float(fate == float(found["code"]))
    if (fate := fate_named(heading)) is not None:
        return fate
    return None if words_in(heading) & _EITHER_WAY else 1.0


def counts_noes(heading: str) -> bool:
    """Whether it names the side that is otherwise 0, as "failures" does above Pass and Fail."""
    return plain(heading).removesuffix("?") in NAMED_NOES


def are_one_series(headings: Iterable[str]) -> bool:
    """Whether they differ only by a number, a letter, a weekday or a month, as Week 1 and Week 2 do."""
    return len({_SERIAL.sub("", plain(each).replace("_", " ")).strip() for each in headings}) < 2
