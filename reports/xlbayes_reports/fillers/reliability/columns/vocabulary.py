"""The words that head the columns of a failure log."""

import re

from xlbayes_reports.files import FileColumn
from xlbayes_reports.headings import TIME_UNITS, name_words, word_set
from xlbayes_udfs.cells.words import SURVIVOR_NAMES

STATUSES = word_set("status state event outcome result indicator flag fate censor cens censoring")
SURVIVORS = SURVIVOR_NAMES | word_set("okay good healthy functional operational active")
_SAMPLES = word_set("tested inspected sample samples")
TESTED = _SAMPLES | word_set("size devices population")
END_OF_RECORD = frozenset({"end", "end of observation"})
MODES = word_set("mode cause reason")
TIMES = TIME_UNITS | word_set(
    "time exposure service life lifetime lifespan ttf tbf mileage odometer distance duration"
)
NOT_TIMES = word_set("downtime down repair outage cost per rate mtbf mttf mttr")
MEASURES = word_set("inches metres meters microns grams pounds tons newtons amps watts degrees")
SCALED = re.compile(r"thousand|million|kilo\b|\bk\b|[0-9]")
FAILURES = word_set(
    "failed fail failure failures fails events incidents incident defects faults breakdowns died dead "
    "death deaths"
)
QUANTITIES = TESTED | word_set(
    "quantity qty count counts frequency freq units n num number pieces parts items pcs anzahl"
)
UNITS = word_set(
    "unit id serial sn system engine machine asset equipment vehicle truck bus car pump aircraft plane "
    "turbine compressor generator locomotive device tag"
)
STRESSES = word_set("temp temperature celsius fahrenheit kelvin volt volts voltage stress load")
KINDS = STRESSES | word_set(
    "type kind group brand make model design version variant supplier vendor manufacturer lot batch material "
    "alloy treatment condition level product sku name item plant site"
)
REMARKS = MODES | word_set("comment comments note notes description remarks")
PERIODS = word_set("year quarter month week day date period")
# What a cause of failure, or a note, says of a unit that may not have failed.
NO_FAILURE = re.compile(
    r"^-$|\b(none|nff|pm|ok|no (fail|fault)\w*|not fail\w*|run.?out|prevent\w+|scheduled|planned|routine"
    r"|upgrade\w*|test (stopped|ended)|end of test|suspen[ds]ed|censored|survived|still running)\b"
)


def names_a_unit(column: FileColumn) -> bool:
    return bool(name_words(column) & UNITS) and not names_a_kind(column) and "date" not in name_words(column)


def names_a_kind(column: FileColumn) -> bool:
    return bool(name_words(column) & KINDS - {"name"})


def names_those_at_risk(column: FileColumn) -> bool:
    words = name_words(column)
    return "risk" in words and bool(words & {"at", "n"}) and not words & TIMES


def names_a_sample(column: FileColumn) -> bool:
    return bool(name_words(column) & _SAMPLES) or names_those_at_risk(column)
