"""What a column of estimates holds: differences, or ratios or their logs."""

import re
from dataclasses import replace

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.headings import words_and_numbers
from xlbayes_reports.wording import some
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.meta_analysis import Measure

# Each pattern is for a whole name, in lower case with one space between its words. The first to fit holds.
LOG = r"(?:log|ln) ?"
_OF_ANY_MEASURE = "(?:meta )?es|(?:.* )?(?:estimate|effect)(?: size)?"
MEASURES: dict[Measure, str] = {
    "odds ratio": "a?or|odds ratio",
    "risk ratio": "a?rr|risk ratio|relative risk",
    "hazard ratio": "a?hr|hazard ratio",
    "ratio": "irr|(?:.* )?ratio",
    "risk difference": "rd|risk difference",
    "standardised difference": "smd|d|g|cohen(?: ?s)? d|hedges(?: s)? g|standardi[sz]ed (?:mean )?difference",
    "difference": f"md|wmd|(?:mean )?diff(?:erence)?|yi?|te|b|beta|coef(?:ficient)?|{_OF_ANY_MEASURE}",
}


def plain_name(column: FileColumn) -> str:
    """Less a remark in brackets at its end, unless that is of logs, as in log(OR) and SE (log OR)."""
    name = re.sub(r"(?<=\w)[ ,]*[(\[]?9[059] ?% ?CI[)\]]?$", "", column.name, flags=re.IGNORECASE)
    name = re.sub(r"(.+?) *\((log|ln)\)$", r"\2 \1", name, flags=re.IGNORECASE)
    if not re.search(rf"\b{LOG}\(?\w{{2,3}}\)", name, re.IGNORECASE):
        name = re.sub(r"\(.*\)$", "", name) or name
    return " ".join(words_and_numbers(replace(column, name=name)))


def measure_of(estimate: FileColumn) -> tuple[Measure, bool]:
    name = plain_name(estimate)
    bare = re.sub(f"^{LOG}", "", name)
    measure: Measure = next(
        (each for each, words in MEASURES.items() if re.fullmatch(words, bare)), "difference"
    )
    return measure, bare != name and measure.endswith("ratio")


def is_plain(estimate: FileColumn) -> bool:
    return bool(re.fullmatch(_OF_ANY_MEASURE, plain_name(estimate)))


def stated_measure(table: Table) -> Measure | None:
    """From a column that has HR, OR or the like in each row."""
    for column in (each for each in (*table.columns, *table.hand_picked) if each.kind == "text"):
        names = {text: plain_name(replace(column, name=text)) for text in column.sample}
        if all(re.fullmatch("|".join(MEASURES.values()), name) and name[1:] for name in names.values()):
            measures = {measure_of(replace(column, name=text))[0] for text in names}
            if len(measures) == 1:
                return measures.pop()
            if column not in table.hand_picked:
                raise InputError(
                    f"{column.name} has {some(sorted(names), 3)}, which cannot be pooled as they stand: keep "
                    f'to one, as with --where "{column.name}={min(names)}".'
                )
    return None
