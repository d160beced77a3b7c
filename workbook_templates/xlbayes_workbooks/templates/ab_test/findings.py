"""The sentences of the first sheet: a few under the verdict, and the rest below the tables."""

import textwrap
from collections.abc import Iterator

from xlbayes_workbooks.kit import Column, Field, Formula, Sheet, style, words
from xlbayes_workbooks.templates._groups import in_words
from xlbayes_workbooks.templates.ab_test import breakdowns, outliers, parts, phrases, scorecard, verdict
from xlbayes_workbooks.templates.ab_test.phrases import BETTER, UNCLEAR, WORSE
from xlbayes_workbooks.templates.ab_test.plan import Plan, only_if, plural

_METRICS_TO_A_LINE = 3
_LINE = 160  # characters
_TOO_LONG = 10  # times the data so far
_WORTH_SAYING = 1.05  # times the variance


def _first(plan: Plan) -> Iterator[str]:
    yield verdict.headline()
    yield _comparison()
    if plan.rows > 2:
        yield only_if("arms>2", _variants(plan))
    if not plan.is_typed:
        yield from (outliers.sentence(each) for each in plan.measures if each.outlier)
    yield 'IF(outlook="",about_loss,outlook)'


def _further(plan: Plan) -> Iterator[str]:
    if plan.is_typed:  # the first screen has no line to spare
        yield outliers.sentence(plan.primary)
    if plan.primary.has_parts != "FALSE":
        yield parts.sentence(plan, plan.primary)
    if not plan.is_typed:
        for first in range(2, len(plan.measures) + 1, _METRICS_TO_A_LINE):
            yield scorecard.sentence(first, min(first + _METRICS_TO_A_LINE - 1, len(plan.measures)))
    for at in range(1, len(plan.segmentings) + 1):
        yield only_if(f"COUNT(by_{at}_units)>0", f"about_segments_{at}")
    yield only_if('outlook<>""', "about_loss")
    yield _sensitivity()
    yield _allowances(plan)
    if plan.unused:
        yield '"Columns not used: "&unused_columns&"."'


def workings(sheet: Sheet, plan: Plan) -> None:
    sheet.heading("What there is to say")
    if plan.unused:
        listed = textwrap.shorten(", ".join(plan.unused), _LINE, placeholder=" and more")
        sheet.fields("Columns not used", Field("unused_columns", listed, None))
    for label, name, formula in (
        ("How much longer", "longer", _longer(plan)),
        ("That, and a year's gain", "outlook", f'TRIM(longer&" "&{_yearly(plan)})'),
        ("On the loss", "about_loss", _loss()),
    ):
        sheet.output(name, label, only_if("checks_pass", formula), None)
    for at in range(1, len(plan.segmentings) + 1):
        sentence = only_if("checks_pass", breakdowns.about_segments(plan, at))
        sheet.output(f"about_segments_{at}", "On the segments", sentence, None)
    for name, sentences in (("first", _first(plan)), ("further", _further(plan))):
        texts = [Formula(only_if("checks_pass", each)) for each in sentences]
        so_far = Formula(f'SUMPRODUCT(--(INDEX({name}_texts,1):[@{name}_texts]<>""))')
        sheet.row += 1
        sheet.table(
            len(texts),
            Column(f"{name}_lines", "Line", so_far, "0"),
            Column(f"{name}_texts", "Text", texts, None),
        )


def _closed_up(name: str, sentences: Iterator[str]) -> list[str]:
    """A line for each sentence, with the empty ones last."""
    return [
        f'IF(MAX({name}_lines)<{line},"",INDEX({name}_texts,MATCH({line},{name}_lines,0)))'
        for line, _ in enumerate(sentences, 1)
    ]


def write_first(sheet: Sheet, plan: Plan) -> None:
    sheet.findings(*_closed_up("first", _first(plan)))
    if len(plan.assumptions) + bool(plan.covariates) > 2:  # the list of those tested must fit its line
        sheet.restyle(sheet.book.places["status"], style.Look(9, style.GOOD))
    headline = sheet.book.places["finding_1"]
    for word, colour in (("ship", style.GOOD), ("stop", style.BAD)):
        sheet.colour_when(headline, f'verdict="{word}"', colour)


def write_further(sheet: Sheet, plan: Plan) -> None:
    sheet.heading("Further findings")
    for line in _closed_up("further", _further(plan)):
        sheet.line(Formula(line), name=sheet.book.next_finding())


def _comparison() -> str:
    spread = "(control_high-control_low)/4"
    return words.sentence(
        "{rival} is estimated at {rival_mean} against {control_mean} for {control}: {kind} of {uplift} "
        "({level} interval {interval}){prior}.",
        control='IF(ISNUMBER(SEARCH("control",control_name)),"","the control, ")&control_name',
        rival_mean=in_words("rival_mean", spread),
        control_mean=in_words("control_mean", spread),
        kind='IF(is_relative,"a change","a difference")',
        uplift=phrases.effect("uplift", "uplift_low", "uplift_high"),
        interval=phrases.interval("uplift_low", "uplift_high"),
        prior='IF(uplift_prior="",""," after your prior on it")',
    )


def _variants(plan: Plan) -> str:
    def those(reading: str, words_before: str) -> str:
        names = [
            f'IF(INDEX(readings_1,{at})={reading},", "&INDEX(names,{at}),"")'
            for at in range(1, plan.rows + 1)
        ]
        return only_if(
            f"COUNTIF(readings_1,{reading})>0", f'"{words_before}: "&{phrases.joined(names, ", ")}&". "'
        )

    groups = (
        those(BETTER, "Better than the control"),
        those(UNCLEAR, "Not clearly different from the control"),
        those(WORSE, "Worse"),
    )
    return f"TRIM({'&'.join(groups)})"


def _loss() -> str:
    otherwise = 'IF(COUNT(score_limits)>0,"For "&measure&" alone, the","The")'
    is_not_safe = f'IF(leader_loss<threshold,{otherwise},"Too soon to choose: the")'
    waiting = f'IF(safe_to_choose,"If you cannot wait, little is at risk: the",{is_not_safe})'
    waiting = f'IF(has_doubts,"Were it not for the warning, the",{waiting})'
    return words.sentence(
        "{opening} expected loss from choosing {leader} {verb} {loss} of {basis}, {side} your threshold of "
        "{threshold}.",
        opening=f'IF(verdict="hold",{waiting},{otherwise})',
        loss=f'IF(leader_loss<0.00001,"under "&{words.percent("0.00001", 3)},'
        f'{words.figure("100*leader_loss", "(100*leader_loss)")}&"%")',
        verb='IF(has_doubts,"would be","is")',
        basis='IF(is_relative,"the control\'s figure","one observation\'s SD")',
        side='IF(leader_loss<threshold,"below","above")',
        threshold=words.as_typed("threshold"),
    )


def _rounded(value: str) -> str:
    """To two digits, as suits a forecast."""
    return words.rounded(value, f"MAX(ABS({value}),10)")


def _longer(plan: Plan) -> str:
    count = "ROUNDUP(more_data*SUM(arm_units),0)"
    units = f'{_rounded(count)}&" more "&IF({count}=1,{words.quoted(plan.unit)},{words.quoted(plan.units)})'
    days = words.counted("more_days", f"more {plan.period}", f"more {plural(plan.period)}")
    subjects = words.counted(f"ROUNDUP(more_data*{plan.subjects},0)", "more subject", "more subjects")
    both = f'IF(ISNUMBER(more_days),{days}&" ("&{units}&")",{units})'
    needs = words.sentence(
        "To settle it, the test is likely to need about {amount}.",
        amount=subjects if plan.subjects else both if plan.days else units,
    )
    no_end = (
        f'"On the figures so far, settling it is likely to take over {_TOO_LONG} times as much data again."'
    )
    return only_if("N(more_data)>0", f"IF(more_data<={_TOO_LONG},{needs},{no_end})")


def _yearly(plan: Plan) -> str:
    def signed(value: str) -> str:
        return f'IF({value}>0,"+","")&{_rounded(value)}'

    def with_ends(times: str) -> str:
        ends = f"yearly_gain_low{times},yearly_gain_high{times}"
        gain, low, high = map(signed, (f"yearly_gain{times}", f"MIN({ends})", f"MAX({ends})"))
        return f'{gain}&" ("&{low}&" to "&{high}&")"'

    sentence = words.sentence(
        "With {count} {units} a year, {rival} changes {measure} by {gain} a year{worth}.",
        count=words.whole("yearly_units"),
        units=words.quoted(plan.units),
        gain=with_ends(""),
        worth=only_if("ISNUMBER(worth)", f'", worth "&{with_ends("*worth")}'),
    )
    return only_if("ISNUMBER(yearly_units)", sentence)


def _allowances(plan: Plan) -> str:
    def times(name: str, what: str) -> str:
        figure = f"FIXED({name},IF({name}<10,1,0))"
        return only_if(f"N({name})>={_WORTH_SAYING}", words.sentence(f"; {what}", times=figure))

    period = plan.period.replace("{", "(")
    covariates = words.quoted(", ".join(plan.covariates)[:60] or "the covariate")
    share = only_if("share_used<0.95", f'", which leaves "&{words.percent("share_used", 0)}&" of the data"')
    pieces = [
        times(
            "unit_dispersion",
            plan.units.replace("{", "(") + " vary {times} times as much as independent trials",
        ),
        times("day_dispersion", f"the gap varies by {period} {{times}} times as much as chance gives"),
        only_if(
            "split_changes=1",
            words.sentence(
                f"; the split varies, so arms are compared within each {period}{{share}}", share=share
            ),
        ),
        only_if(
            "ISNUMBER(variance_removed)",
            words.sentence(
                "; {which} took out {share} of the variance",
                which=covariates,
                share=words.percent("MAX(0,variance_removed)", 0),
            ),
        ),
    ]
    return f'IF(LEN({"&".join(pieces)})=0,"","Allowed for: "&{phrases.joined(pieces, "; ")}&".")'


def _sensitivity() -> str:
    return words.sentence(
        "Under {which} prior the chance that {leader} is best is {other}, so the prior {verdict}.",
        which='IF(other_prior="","a sceptical","the alternative")',
        other=words.chance("other_prob_best"),
        verdict='IF(prior_matters,"matters","matters little")',
    )
