"""Which columns of a table of studies hold what, by the names that reviews and their software give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from xlbayes_reports.files import FileColumn, Table
from xlbayes_reports.fillers.meta_analysis.measures import (
    LOG,
    MEASURES,
    is_plain,
    measure_of,
    plain_name,
    stated_measure,
)
from xlbayes_reports.fillers.meta_analysis.printed import printed_roles, with_parts
from xlbayes_reports.headings import words_and_numbers
from xlbayes_reports.request import Request
from xlbayes_udfs.cells.numbers import plain
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.templates.meta_analysis import Measure

# Each pattern is for a whole `plain_name`. The first to fit holds.
_INTERVAL = r"(?:.* )?(?:{})(?: .*)?".format
_OF_ESTIMATES = {
    "error": r"(?:.* )?(?:sei?|sete|selog\w*|seln\w*|std ?err(?:or)?|st err|standard error)(?: .*)?|sigma",
    "variance": rf"vi?|(?:var|(?:sampling )?variance)(?: ?{LOG}\w+)?",
    "low": _INTERVAL("low|lower|lb|ll|lcl|lci|cil|start"),
    "high": _INTERVAL("high|upper|ub|ul|ucl|uci|ciu|end"),
}
_ARMS = {
    "treated": "t|e|1|trt|treat|treated|treatment|exp|experimental|intervention|active|exposed|variant",
    "control": "c|2|0|ctl|ctrl|cont|control|controls|placebo|comparison|comparator|unexposed",
}
_CONTROLS = "placebo|control|sham|usual care|no treatment"
_NO_TREATMENT = _ARMS["control"] + "|all|total|overall|both"
_OF_ARMS = {
    "events": "r|x|events?|deaths?|cases|pos|responders|successes|conversions",
    "non-events": "neg|non ?events?",
    "size": "n|total|size|patients|participants|visitors|users",
    "mean": "m|mean",
    "sd": "sd",
}
# The short names of R's packages metafor and meta.
_CODES = {
    "ai": "treated events",
    "bi": "treated non-events",
    "ci": "control events",
    "di": "control non-events",
    "ee": "treated events",
    "ec": "control events",
    "sc": "control sd",
}
_ARM_PARTS: tuple[tuple[Measure, tuple[str, ...]], ...] = (
    ("difference", ("mean", "sd", "size")),
    ("risk ratio", ("events", "size")),
    ("risk ratio", ("events", "non-events")),
)
_OF_CORRELATIONS = {
    "correlation": "ri?|corr?|(?:pearson(?: s)? )?(?:r|correlation)(?: coefficient)?",
    "sample size": "ni?|sample(?: size)?|participants",
}
_NAMES = (
    "(?:first )?authors?|studlab|slab|name|label"
    "|(?:study|trial|paper|article|reference|citation)(?: ?(?:name|id|label))?"
)


@dataclass(frozen=True)
class Layout:
    """`figures` has the columns to read, by their roles: "estimate", "low", "treated size" and so on."""

    figures: Mapping[str, FileColumn]
    measure: Measure
    is_log: bool  # the estimates are the logs of ratios

    @property
    def is_guessed(self) -> bool:
        """Whether nothing says what the estimates are, and they are only taken for differences."""
        estimate = self.figures.get("estimate")
        return self.measure == "difference" and estimate is not None and is_plain(estimate)

    @property
    def printed(self) -> FileColumn | None:
        """The column that holds both ends of an interval."""
        return low if (low := self.figures.get("low")) is self.figures.get("high") else None

    @property
    def outcome(self) -> str:
        """A file may hold other events beside the deaths, so the finding says which were pooled."""
        events = self.figures.get("treated events")
        return "deaths" if events and "death" in plain_name(events) else "the outcome"


def level_of_intervals(layout: Layout) -> float:
    """As a heading such as "90% CI lower" states it."""
    low = layout.figures.get("low")
    stated = re.search(r"\b(8[05]|9[0589])\b", " ".join(words_and_numbers(low))) if low else None
    return float(stated[1]) / 100 if stated else 0.95


def choose_layout(table: Table, request: Request) -> Layout:
    """An estimate with its error, its variance or its interval; or else two arms' counts or means."""
    table = copy(table)
    table.columns = [part for column in table.columns for part in with_parts(column)]
    found: dict[str, list[FileColumn]] = {}
    for column in table.columns:
        role = next(_roles(plain_name(column)), None) if column.kind == "values" else None
        if role and not (role.endswith(" sd") and column.sample == {"0"}):  # RevMan's mark of no use
            found.setdefault(role, []).append(column)
    _prefer_logs(found, request)
    for role, name, option in (("estimate", request.value, "--value"), ("error", request.sd, "--sd")):
        if name:
            column = table.column(name, option)
            found = {key: rest for key, each in found.items() if (rest := [c for c in each if c != column])}
            is_variance = role == "error" and re.fullmatch(_OF_ESTIMATES["variance"], plain_name(column))
            if is_variance:
                found.pop("error", None)
            found["variance" if is_variance else role] = [column]
    if not request.sd and not {"low", "high"} <= found.keys():
        _add_printed(table, found)
    # An estimate that may be a ratio or a difference says less than the counts do.
    are_plain = not request.value and all(map(is_plain, found.get("estimate", ())))
    if are_plain and "control events" in found and (layout := _two_arms(table, found)):
        return layout
    for roles in _estimate_roles(found, is_told=bool(request.sd)):
        if all(role in found for role in roles):
            figures = _one_each(table, found, roles)
            if "low" in roles and re.fullmatch(
                _OF_CORRELATIONS["correlation"], plain_name(figures["estimate"])
            ):
                return Layout(figures, "correlation", is_log=False)
            if "low" in roles and is_plain(figures["estimate"]) and (stated := stated_measure(table)):
                are_logs = stated.endswith("ratio") and not figures["low"].holds_only("[^-\N{MINUS SIGN}].*")
                return Layout(figures, stated, are_logs)
            return Layout(figures, *measure_of(figures["estimate"]))
    if not request.value and (layout := _two_arms(table, found)):
        return layout
    # Beside a standard error or an arm, a correlation is more likely that between two readings of a person.
    if (request.value or not found) and (layout := _correlations(table, request)):
        return layout
    if not found.keys() & {"estimate", "error", "control size", "treated size"} and _has_one_arm(table):
        raise InputError(
            f"Each row of {table.name} seems to hold one arm. Put a study's two arms side by side, as "
            "treated events, treated total, control events and control total. To pool single proportions or "
            f"means, use the ranking report. {table.listing()}"
        )
    raise InputError(
        f"{table.name} does not show which columns hold each study's result. Name its estimate with --value "
        "and its standard error with --sd, or head the columns as estimate, lower and upper, or as treated "
        f"events, treated total, control events and control total. {table.listing()}"
    )


def _add_printed(table: Table, found: dict[str, list[FileColumn]]) -> None:
    """Intervals in one cell, unless the arms' own figures are there, which are not rounded."""
    estimates = found.get("estimate")
    if not estimates and found.keys() & {"control size", "control non-events"}:
        return
    for column in table.columns:
        roles = printed_roles(column)
        if "estimate" not in roles:
            is_meant = bool({"ci", "cri", "interval"} & {*words_and_numbers(column)})
        elif estimates:
            is_meant, roles = column in estimates, roles[1:]
        else:
            is_meant = "estimate" in _roles(plain_name(column))
        for role in roles if is_meant else ():
            found[role] = [*found.get(role, ()), column]


def _prefer_logs(found: dict[str, list[FileColumn]], request: Request) -> None:
    """Of a ratio and its own log, the log is what an error goes with."""
    estimates = found.get("estimate", [])
    measures = sorted(map(measure_of, estimates))
    has_error = request.sd or found.keys() & {"error", "variance"}
    if len(estimates) == 2 and measures == [(measures[0][0], False), (measures[0][0], True)] and has_error:
        found["estimate"] = [each for each in estimates if measure_of(each)[1]]


def _refuse_control_first(table: Table, treated: FileColumn) -> None:
    """Arms that are only numbered may be named in another column, and the first may be the control."""
    if not re.search("1i?$", plain_name(treated)):
        return
    for column in table.columns:
        is_arm = re.fullmatch("(?:t|trt|treat|treatment|arm|group) ?1", plain_name(column))
        controls = [text for text in sorted(column.sample) if re.fullmatch(_CONTROLS, plain(text))]
        if is_arm and controls:
            raise InputError(
                f"Arm 1 would be read as the treated one, but {column.name} holds {controls[0]}. Head the "
                "arms' columns treated and control, with the same arm in the same columns in every row."
            )


def _two_arms(table: Table, found: dict[str, list[FileColumn]]) -> Layout | None:
    if "control sd" in found and "error" in found:  # meta's "Se", beside its "Sc"
        found.setdefault("treated sd", [column for column in found["error"] if plain_name(column) == "se"])
    for measure, parts in _ARM_PARTS:
        if all(f"control {part}" in found for part in parts):
            roles = [f"{arm} {part}" for arm in _ARMS for part in parts]
            both = _named_arm(table, parts) | {role: each for role, each in found.items() if each}
            if all(role in both for role in roles):
                _refuse_control_first(table, both[roles[0]][0])
                return Layout(_one_each(table, both, roles), measure, is_log=False)
    return None


def _correlations(table: Table, request: Request) -> Layout | None:
    found = {
        role: [
            each for each in table.columns if each.kind == "values" and re.fullmatch(words, plain_name(each))
        ]
        for role, words in _OF_CORRELATIONS.items()
    }
    if request.value:
        found["correlation"] = [
            each for each in found["correlation"] if each is table.column(request.value, "--value")
        ]
    # Whole numbers under r are responders.
    if request.sd or not all(found.values()) or found["correlation"][0].holds_only(r"\s*[0-9]+([.,]0*)?\s*"):
        return None
    return Layout(_one_each(table, found, list(found)), "correlation", is_log=False)


def _has_one_arm(table: Table) -> bool:
    names = [plain_name(column) for column in table.columns if column.kind == "values"]
    has = {part for part, words in _OF_ARMS.items() for name in names if re.fullmatch(f"(?:{words})i?", name)}
    return "size" in has and bool(has & {"events", "mean"})


def _named_arm(table: Table, parts: Sequence[str]) -> dict[str, list[FileColumn]]:
    """The treated arm's columns, where they go by the treatment's name, as in "aspirin deaths"."""
    arms: dict[str, dict[str, list[FileColumn]]] = {}
    for column in table.columns:
        for part in parts:
            if arm := _arm_in(plain_name(column), r"\w+", _OF_ARMS[part], " "):
                arms.setdefault(arm, {}).setdefault(f"treated {part}", []).append(column)
    others = [
        each for arm, each in arms.items() if len(each) == len(parts) and not re.fullmatch(_NO_TREATMENT, arm)
    ]
    return others[0] if len(others) == 1 else {}


def _arm_in(name: str, arms: str, part: str, gap: str = " ?") -> str | None:
    found = re.fullmatch(f"({arms})(?: arm| group)?{gap}(?:{part})|(?:{part}){gap}(?:in )?({arms})i?", name)
    return found and (found[1] or found[2])


def _roles(name: str) -> Iterator[str]:
    if name in _CODES:
        yield _CODES[name]
    for arm, arm_words in _ARMS.items():
        yield from (f"{arm} {part}" for part, words in _OF_ARMS.items() if _arm_in(name, arm_words, words))
    yield from (role for role, pattern in _OF_ESTIMATES.items() if re.fullmatch(pattern, name))
    if any(re.fullmatch(f"(?:{LOG})?(?:{pattern})", name) for pattern in MEASURES.values()):
        yield "estimate"


def _estimate_roles(found: Mapping[str, Sequence[FileColumn]], is_told: bool) -> Iterator[tuple[str, ...]]:
    """Best first. Beside a ratio, a plain "SE" may be that of the ratio or of its log, so it needs --sd."""
    if "estimate" not in found:
        return
    measure, is_log = measure_of(found["estimate"][0])
    is_ratio = measure.endswith("ratio") and not is_log
    for role in ("error", "variance"):
        if role in found and (is_told or not is_ratio or re.search(LOG, plain_name(found[role][0]))):
            yield "estimate", role
    yield "estimate", "low", "high"
    if is_ratio and "error" in found:
        name = found["error"][0].name
        raise InputError(
            f'"{name}" may be the standard error of the ratio or of its log. If it is that of the log, say '
            f'--sd "{name}"; otherwise give each interval, in columns named lower and upper.'
        )


def _one_each(
    table: Table, found: Mapping[str, Sequence[FileColumn]], roles: Sequence[str]
) -> dict[str, FileColumn]:
    for role in roles:
        if len(found[role]) > 1:
            first, second = (column.name for column in found[role][:2])
            remedy = {"estimate": "choose one with --value", "error": "choose one with --sd"}
            raise InputError(
                f'In {table.name}, "{first}" and "{second}" could each be the {role}: '
                f"{remedy.get(role, 'rename one')}."
            )
    return {role: found[role][0] for role in roles}


def choose_names(table: Table, request: Request, taken: Sequence[FileColumn]) -> list[FileColumn]:
    """The columns that name a study: one of text, or else of numbers, and a year if there is one."""
    if request.group:
        return [table.column(request.group, "--group")]
    free = [column for column in table.columns if column not in taken and column.kind != "empty"]
    named = [column for column in free if re.fullmatch(_NAMES, plain_name(column))]
    named = named or [column for column in free if plain_name(column) == "source"]  # or a kind of paper
    # A column such as a country repeats, and would make separate studies look like one.
    distinct = [column for column in free if len(column.sample) > 0.8 * len(table.first_rows)]
    texts = [column for column in (*named, *distinct) if column.kind == "text"]
    years = [column for column in free if plain_name(column) in ("year", "publication year")]
    return [texts[0], *years[:1]] if texts else named[:1]
