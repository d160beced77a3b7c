"""Assumptions that only the rows can test, and whose failure keeps a report from saying ship."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from xlbayes_reports.fillers.ab_test.export import Export
from xlbayes_reports.fillers.ab_test.pairing import split_varies
from xlbayes_reports.grouped import IF_EMPTY_MEANS_NO, MOST_LEFT_OUT
from xlbayes_reports.reducing.sums import Floats, ratio
from xlbayes_reports.wording import doubts_of_direction, spoken
from xlbayes_workbooks.templates.ab_test.experiment import Assumption, Metric

_FEWEST_IN_A_HALF = 4  # periods
_CLEAR = 0.005  # the p-value of one half's effect; both must reach it, with opposite signs
_CLEAR_SCORE = 3.3  # standard errors, which chance passes once in 1,000


def assumptions(export: Export, primary: Metric, noun: str, control: str) -> list[Assumption]:
    return [
        *_of_the_rows(export, noun),
        *_splits_of_segments(export, primary),
        *_rows_a_unit(export, primary, noun, control),
        *_lasting_effect(export, primary, control),
    ]


def _of_the_rows(export: Export, noun: str) -> Iterator[Assumption]:
    plan = export.plan
    if export.unit and not export.afresh:
        arms = "both arms" if len(export.arm_names) == 2 else "both one arm and another"
        remedy = (
            f"{export.crossed_units:,} of {export.all_units:,} values of {export.unit.column.name} are in "
            f"{arms}, which blurs any difference. Mend the assignment; or if something smaller was "
            "randomised, name it with --unit, or say --unit row."
        )
        yield Assumption(f"each {noun} keeps to one arm", export.keeps_to_arms, remedy, is_fatal=True)
    for metric, measure in zip(plan.metrics, export.measures, strict=True):
        decides = metric is plan.metrics[0] or metric.guardrail
        if decides and (share := export.share_missing(measure)) > MOST_LEFT_OUT:
            remedy = (
                f"{metric.name} is empty in {share:.0%} of the rows, which are left out. {IF_EMPTY_MEANS_NO}"
            )
            yield Assumption(f"nearly every row has {metric.name}", False, remedy)
    for doubt in doubts_of_direction(plan.metrics[0].value, plan.request):
        yield Assumption("more is better", False, doubt)


def _splits_of_segments(export: Export, primary: Metric) -> Iterator[Assumption]:
    """Where one segment has more of an arm, adding the segments up confuses the two (Simpson's paradox)."""
    for position, column in enumerate(export.plan.by if primary.totals[0].scatter else ()):
        units: dict[str, Floats] = defaultdict(lambda: np.zeros(len(export.arm_names)))
        for total in primary.totals:
            units[total.segments[position]][export.arm_names.index(total.arm)] += total.units
        remedy = (
            f"The split between the arms differs by {column.name}, so the overall result may be an effect of "
            "that. Read each segment's own, or keep to one with --where."
        )
        holds = not split_varies(np.array(list(units.values())))
        yield Assumption(f"the same split in each {spoken(column, 'segment')}", holds, remedy)


def _rows_a_unit(export: Export, primary: Metric, noun: str, control: str) -> Iterator[Assumption]:
    """An arm that brings more orders or visits can have the lower average of a row, and the higher total."""
    asked, repeats = export.plan.metrics[0], export.repeats
    if not (repeats and export.unit) or asked.is_per_unit or asked.has_named_size or asked.roles.size != 1:
        return
    figures = {}
    for arm in export.arm_names:
        cells = [each for each in primary.totals if each.arm == arm and each.scatter]
        if not cells:
            return
        units, value, rows = np.sum([[each.units, *each.sums[:2]] for each in cells], axis=0)
        squares = sum(each.scatter[1][1] + each.sums[1] ** 2 / each.units for each in cells if each.scatter)
        variance = (squares - rows**2 / units) / units**2
        figures[arm] = np.array([value / rows, value / units, rows / units, variance])
    for arm, own in figures.items():
        (a_row, a_unit, rows, _), variance = own - figures[control], own[3] + figures[control][3]
        if a_row * a_unit < 0 and rows**2 > _CLEAR_SCORE**2 * variance:
            name, column = asked.name, export.unit.column.name
            remedy = (
                f"{arm} has {'more' if rows > 0 else 'fewer'} rows for each {noun} than {control}, so {name} "
                f"goes one way for a row and the other for a {noun}. For a {noun}'s total, say "
                f'--value "{name}/{column}"; for the average of a row, "{name}/1".'
            )
            yield Assumption(f"as many rows for each {noun} in every arm", False, remedy)
            return


def _lasting_effect(export: Export, primary: Metric, control: str) -> Iterator[Assumption]:
    """A novelty that has worn off, or an effect that has turned, still shows in the whole test's average."""
    if not (export.periods and export.periods.is_timed):
        return
    days = {day: at for at, day in enumerate(dict.fromkeys(each.day for each in primary.totals))}
    values, sizes = sums = np.zeros((2, len(export.arm_names), len(days)))
    for total in primary.totals:
        sums[:, export.arm_names.index(total.arm), days[total.day]] += total.sums[:2]
    base, rates = export.arm_names.index(control), ratio(values, sizes)
    for at, arm in enumerate(export.arm_names):
        gaps = (rates[at] - rates[base])[(sizes[at] > 0) & (sizes[base] > 0)]
        if len(gaps) >= 2 * _FEWEST_IN_A_HALF:
            early, late = map(_clear_sign, np.array_split(gaps, 2))
            if early * late < 0:
                first, then = ("above", "below")[::early]
                remedy = (
                    f"{arm} is clearly {first} {control} in the first half of the test, and clearly "
                    f"{then} it in the second, so the average may not last. See Days."
                )
                yield Assumption("an effect that keeps its sign", False, remedy)
                return


def _clear_sign(gaps: Floats) -> int:
    """By Student's t test of their mean; 0 where it is not clear."""
    from scipy.special import stdtrit

    error = gaps.std(ddof=1) / np.sqrt(len(gaps))
    return int(np.sign(gaps.mean())) if abs(gaps.mean()) > error * stdtrit(len(gaps) - 1, 1 - _CLEAR) else 0
