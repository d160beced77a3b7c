"""The words in a column's heading, and what two headings say of each other."""

import re
from collections.abc import Sequence

from xlbayes_reports.files import FileColumn
from xlbayes_udfs.cells.meanings import spaced

# What is counted as a success, and beside it the trials that were not.
_OPPOSITES = (
    (r"success\w*|succeeded|pass(es|ed)?|ok|good", r"fail(s|ed|ures?)?|bad|defect\w*|reject(s|ed)?"),
    (r"wins?|won", r"loss(es)?|lost"),
    (r"yes(es)?", r"no(e?s)?"),
    (r"heads", r"tails"),
    (r"hits?|made|makes", r"miss(es|ed)?"),
    (r"(thumbs )?up(vote)?s?|likes?", r"(thumbs )?down(vote)?s?|dislikes?"),
    (r"pos(itives?)?", r"neg(atives?)?"),
    (r"correct|right", r"incorrect|wrong"),
    (r"surviv\w+|alive", r"died|dead|deaths"),
    (r"accepted|approved", r"rejected|declined|denied"),
    (r"retained|stayed|renewed", r"churned|left"),
    (r"helpful", r"unhelpful"),
)
_PERSON = re.compile(
    r"(full |unique |anonymous |anon )?"
    r"((user|visitor|customer|client|member|account|subscriber|player|participant|patient|cookie|person"
    r"|shopper|student|respondent|nutzer|kunde|utilisateur|usuario|cliente)( pseudo)?"
    r"( ?(id|key|no|number|uuid|hash|code))?|(device|anonymous|anon|distinct|subject|unit) ?id|uid)"
)
_RATINGS = re.compile(
    r"(star|rating|score|grade|étoile|estrella)s?|rated|satisf\w*|likert|nps|csat|sterne|bewertung"
)
FEWEST_PEOPLE = 20  # fewer values may be kinds of people
_NEGATION = re.compile(r"\b(?:not|non|no|never|without) ?")
_OF_A_TALLY = {"n", "num", "number", "of", "count", "total", "users", "visitors", "votes", "reviews"}
_STEM = 4  # letters, so that "conversions" and "not converted" agree
_CONTROLS = {"a", "control", "ctrl", "baseline", "original", "placebo", "old", "before"}
_VARIANTS = {"b", "treatment", "treated", "test", "variant", "variation", "experiment", "new", "after"}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TIME_UNITS = word_set(
    "seconds minutes hours hrs days weeks months years miles km kilometres kilometers cycles demands "
    "operations revolutions starts landings stunden heures horas"
)


def words_and_numbers(column: FileColumn) -> list[str]:
    """In small letters, however they were joined: userID and user_id both give user and id."""
    return re.findall(r"[^\W_]+", spaced(column.name).casefold())


def name_words(column: FileColumn) -> set[str]:
    return set(re.findall(r"[^\W\d]+", " ".join(words_and_numbers(column))))


def names_people(column: FileColumn) -> bool:
    return bool(_PERSON.fullmatch(" ".join(words_and_numbers(column))))


def is_rating(column: FileColumn | float) -> bool:
    return isinstance(column, FileColumn) and any(map(_RATINGS.fullmatch, name_words(column)))


def holds_ids(column: FileColumn) -> bool:
    """Of a column headed like people: `client` may also hold ios or web, and `subscriber` 1 or 0."""
    first, *more = words_and_numbers(column)
    are_numbered = column.holds_only(r".*\d.*") and not column.holds_only(r"[01](\.0)?")
    return bool(more) or first.endswith("id") or are_numbered or len(column.sample) >= FEWEST_PEOPLE


def _what_is_counted(column: FileColumn) -> str:
    words = " ".join(words_and_numbers(column))
    is_number_of = re.search(r"\bno of\b", words) or re.search(r"\bno\.", column.name.casefold())
    ignored = _OF_A_TALLY | {"no"} if is_number_of else _OF_A_TALLY
    return " ".join(word for word in words.split() if word not in ignored)


def counts_the_rest(column: FileColumn, successes: FileColumn) -> bool:
    """Whether it is headed as the trials that were not `successes`, as losses are beside wins."""
    own, theirs = _what_is_counted(column), _what_is_counted(successes)
    if any(re.fullmatch(good, theirs) and re.fullmatch(bad, own) for good, bad in _OPPOSITES):
        return True
    if not (negation := _NEGATION.search(own)) or len(theirs) < _STEM:
        return False
    # Every word must be negated: no_orders beside orders_returned is the number of orders.
    before, negated = _stems(own[: negation.start()]), _stems(own[negation.end() :])
    return bool(negated) and negated[0] in _stems(theirs) and {*_stems(theirs)} <= {*before, *negated}


def _stems(words: str) -> list[str]:
    return [word[:_STEM] for word in words.split()]


def are_complements(first: FileColumn, second: FileColumn) -> bool:
    return counts_the_rest(first, second) or counts_the_rest(second, first)


def headed_as_arms(columns: Sequence[FileColumn]) -> list[FileColumn]:
    """Two columns that look like one figure for two arms: control and treatment, or A_clicks and B_clicks."""
    values = [each for each in columns if each.kind == "values"]
    for control in (each for each in values if name_words(each) & _CONTROLS):
        for variant in (each for each in values if name_words(each) & _VARIANTS):
            if name_words(control) - _CONTROLS == name_words(variant) - _VARIANTS:
                return [control, variant]
    return []
