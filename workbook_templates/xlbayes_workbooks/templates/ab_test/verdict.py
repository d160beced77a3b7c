"""The decision to ship, hold or stop, and the sentence that gives it."""

from xlbayes_workbooks.kit import Column, Formula, Sheet, style, words
from xlbayes_workbooks.templates.ab_test.phrases import BETTER, BREAKS, MAY_BREAK
from xlbayes_workbooks.templates.ab_test.plan import Plan, only_if

_IS_BEST = "{leader} is best for {measure}: the chance is {chance}"
_IS_CLEAR = "AND(leader_row<>control_row,leader_prob_best>=ship_bar)"
_ALL_OUT = "SUM(ruled_out)=arms-1"
_IS_PROBABLE = "AND(leader_row<>control_row,leader_prob_best>=level)"
_RIVAL_BREAKS = "INDEX(broken,rival_row)>0"
_BREAKS = "{rival} {though}breaks the guardrail on {broken}."
_LEADS = "{leader} leads for {measure}"
# The first case that holds gives the verdict, and its reason.
_CASES = (
    (
        "NOT(knows_spread)",
        "hold",
        _LEADS + ". The chance that it is best is {chance} only if the counts are Poisson.",
    ),
    ("has_doubts", "hold", _LEADS + ", and its chance of being best is {chance}, but see the warning below."),
    (
        f"AND({_IS_CLEAR},INDEX(broken,rival_row)+INDEX(in_doubt,rival_row)=0)",
        "ship",
        _IS_BEST + "{all_hold}.",
    ),
    (f"AND({_ALL_OUT},{_RIVAL_BREAKS})", "stop", _BREAKS),
    (_ALL_OUT, "stop", _IS_BEST + ". Keep it."),
    (
        f"AND({_RIVAL_BREAKS},SUM(is_sound)>0)",
        "hold",
        _BREAKS + " Consider {sound}, which is better and breaks none.",
    ),
    (
        f"AND(INDEX(losses,control_row)<threshold,NOT({_IS_PROBABLE}),COUNTIF(readings_1,{BETTER})=0)",
        "stop",
        "Keep {control_name}: no variant is likely to gain enough in {measure} to matter.",
    ),
    (_RIVAL_BREAKS, "hold", _BREAKS + " The other variants are not settled yet."),
    (_IS_CLEAR, "hold", "{leader} is best for {measure}, but may break the guardrail on {in_doubt}."),
    (
        f"COUNTIF(readings_1,{BETTER})>1",
        "hold",
        "{winners} variants beat {control_name} for {measure}, but none is clearly best: {leader} leads, "
        "at {chance}.",
    ),
    (
        _IS_PROBABLE,
        "hold",
        "{leader} is probably best for {measure}: the chance is {chance}, and shipping needs {needed}.",
    ),
    (
        "TRUE",
        "hold",
        "No clear winner for {measure}: {leader} leads, and its chance of being best is {chance}.",
    ),
)


def workings(sheet: Sheet, plan: Plan) -> None:
    sheet.heading("The verdict: the first case that holds")
    sheet.table(
        len(_CASES),
        Column("case_verdicts", "Verdict", [verdict for _, verdict, _ in _CASES], None),
        Column("cases", "Holds", [Formula(f"--IF(checks_pass,{test},FALSE)") for test, *_ in _CASES], "0"),
    )
    holds = "INDEX(broken,leader_row)+INDEX(in_doubt,leader_row)=0"
    is_safe = f"AND(leader_loss<threshold,NOT(has_doubts),{holds})"
    days = f"IFERROR(day_count*{plan.days_in_a_period},0)"
    if plan.is_typed:
        days = f"IF({days}>1,{days},0)"  # totals with no day count as one
    needed = "IF(leader_row=control_row,(1+level)/2,IF(days_of_looks>0,AB_SHIP_CHANCE(0),ship_bar))"
    to_clear = f"AB_MORE_DATA(leader_prob_best,{needed},IF(leader_row=control_row,0,days_of_looks))"
    to_lead = f"IF(leader_prob_best>0.5,{to_clear},1E9)"
    # Where the gain is below the threshold, the control's loss is about half of it and a part that shrinks.
    gain = 'MAX(0,INDEX(differences,rival_row)*IF(best="highest",1,-1)/yardstick)'
    to_stop = f"IF({gain}<threshold,((INDEX(losses,control_row)-{gain}/2)/(threshold-{gain}/2))^2-1,1E9)"
    wait = f"IF({_IS_PROBABLE},MAX({to_lead},score_waits),MIN(MAX({to_lead},score_waits),{to_stop}))"
    is_waiting = f'IF(verdict="hold",NOT(OR(has_doubts,{_RIVAL_BREAKS})),FALSE)'
    scale = "yearly_units*SUM(arm_sizes)/SUM(arm_units)"
    for label, name, formula in (
        ("Days of looking, which set the bar", "days_of_looks", f"IF(ISNUMBER(ship_chance),0,{days})"),
        ("An assumption is in doubt", "has_doubts", 'COUNTIF(assumption_results,"Warning")>0'),
        ("The case", "case_number", only_if("checks_pass", "MATCH(1,cases,0)")),
        ("Verdict", "verdict", only_if("checks_pass", "INDEX(case_verdicts,case_number)")),
        ("Ship", "ship", 'verdict="ship"'),
        ("The leader is safe to choose", "safe_to_choose", f"IF(checks_pass,{is_safe},FALSE)"),
        ("Times more data to settle it", "more_data", only_if(is_waiting, wait)),
        (
            "That in days",
            "more_days",
            only_if(
                "AND(ISNUMBER(more_data),day_count>1)" if plan.days else "FALSE",
                "ROUNDUP(more_data*day_count,0)",
            ),
        ),
        *(
            (
                f"A year's gain{end.replace('_', ', ')}",
                f"yearly_gain{end}",
                only_if("ISNUMBER(yearly_units)", f"INDEX({source},rival_row)*{scale}"),
            )
            for end, source in (("", "differences"), ("_low", "gap_lows"), ("_high", "gap_highs"))
        ),
        ("Its worth", "yearly_worth", only_if("COUNT(yearly_gain,worth)=2", "yearly_gain*worth")),
    ):
        sheet.output(name, label, formula, style.GENERAL)


def headline() -> str:
    def guardrail(reading: str) -> str:
        return f"INDEX(score_names,MATCH({reading},score_readings,0))"

    days = words.counted("days_of_looks", "day", "days")
    pieces = {
        "chance": words.chance("leader_prob_best"),
        "needed": f'{words.as_typed("ship_bar")}&IF(days_of_looks>0," after "&{days},"")',
        "all_hold": 'IF(COUNT(score_limits)>0,", and every guardrail holds","")',
        "though": f'IF(INDEX(readings_1,rival_row)={BETTER},"is better for "&measure&", but ","")',
        "broken": guardrail(BREAKS),
        "in_doubt": guardrail(MAY_BREAK),
        "sound": "INDEX(names,MATCH(1,is_sound,0))",
        "winners": f"COUNTIF(readings_1,{BETTER})",
    }
    reasons = (words.sentence(f"{verdict.capitalize()}. {reason}", **pieces) for _, verdict, reason in _CASES)
    return f"CHOOSE(case_number,{','.join(reasons)})"
