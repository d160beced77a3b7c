"""An experiment with two to ten arms: its metrics, guardrails, days and segments, and the verdict."""

from xlbayes_workbooks.kit import Book
from xlbayes_workbooks.templates import Template
from xlbayes_workbooks.templates.ab_test import (
    analysis,
    assumptions,
    breakdowns,
    findings,
    method,
    metrics,
    model,
    scorecard,
    summary,
    typed,
    verdict,
)
from xlbayes_workbooks.templates.ab_test.experiment import Assumption, Experiment, Extreme, Metric, Total
from xlbayes_workbooks.templates.ab_test.plan import MOST_ARMS

MOST_SEGMENTINGS = 20

__all__ = [
    "LISTS",
    "MOST_ARMS",
    "TEMPLATE",
    "Assumption",
    "Experiment",
    "Extreme",
    "Metric",
    "Total",
    "build",
]


def _listing(*endings: str, **names: str) -> dict[str, list[str]]:
    return {key: [name + ending for ending in endings or [""]] for key, name in names.items()}


def _uplifts(names: str) -> dict[str, str]:
    keys = {"name": "names", "uplift": "uplifts", "uplift_low": "lows", "uplift_high": "highs"}
    return {key: names.format(name) for key, name in keys.items()}


# The JSON's lists: for each key of their entries, the columns that hold it. A report has only some of them.
LISTS = {
    "groups": _listing(
        name="names",
        n="arm_sizes",
        units="arm_units",
        mean="means",
        low="lows",
        high="highs",
        prob_best="probs_best",
        expected_loss="losses",
        prob_beats_control="probs_beat_control",
        uplift="uplifts",
        uplift_low="uplift_lows",
        uplift_high="uplift_highs",
    ),
    "metrics": _listing(
        **_uplifts("score_{}"),
        is_relative="score_is_relative",
        control="score_controls",
        variant="score_rivals",
        prob_beats_control="score_chances",
        guardrail="score_limits",
        reading="score_readings",
    ),
    "segments": _listing(
        *(f"_{at}" for at in range(1, MOST_SEGMENTINGS + 1)),
        **_uplifts("segment_{}"),
        by="segment_by",
        units="segment_units",
        observed="segment_observed",
    ),
    "days": _listing(
        **_uplifts("day_{}"), units="day_units", prob_beats_control="day_chances", observed="day_alone"
    ),
}


def build(experiment: Experiment | None = None) -> Book:
    """The template to type over, or a report of an `experiment`."""
    if experiment:
        # It needs scipy, which a report loads while it reads its file.
        from xlbayes_workbooks.templates.ab_test.reported import Reported

        reported = Reported(experiment)
    plan = reported.plan if experiment else typed.PLAN
    book = Book("A/B test")
    source = typed.SOURCE if plan.is_typed else ""
    summary.write(book.sheet("Summary", "A/B test", source, plan.widened(summary.WIDTHS)), plan)
    if len(plan.measures) > 1:
        metrics.write(book, plan)
    if plan.is_typed:
        typed.detail(book)
    if plan.days:
        breakdowns.days(book, plan)
    if plan.segmentings:
        breakdowns.segments(book, plan)
    analysis.comparison(book, plan)
    analysis.priors(book, plan)
    analysis.split(book, plan)
    analysis.next_test(book, plan)
    method.write(book)
    (reported.write if experiment else typed.tables)(book)
    workings = book.workings(
        "Model",
        "each distribution is a cell's text: copy one, and use it as the prior for the next test.",
        (34, *[18] * 15),
    )
    for part in (model, metrics, scorecard, breakdowns, verdict, findings):
        part.workings(workings, plan)
    assumptions.write(book, plan)
    return book


TEMPLATE = Template("ab-test", "Ship, hold or stop: 2 to 10 arms, with guardrails, days and segments.", build)
