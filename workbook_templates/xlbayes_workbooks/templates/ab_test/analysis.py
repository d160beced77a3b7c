"""The sheets behind the decision: all arms compared, the prior, the traffic split and the next test."""

from xlbayes_workbooks.kit import Array, Book, Column, Entry, Formula, Sheet, rules, style, words
from xlbayes_workbooks.kit.charts import DENSITY, Axis, Chart, Series
from xlbayes_workbooks.kit.figures import Curve
from xlbayes_workbooks.kit.intervals import Intervals
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._groups import IS_YES_NO, RATE_SCALE, rate_axis
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, evidence_label
from xlbayes_workbooks.templates.ab_test import arms
from xlbayes_workbooks.templates.ab_test.plan import ARM, FEWEST_SUBJECTS, Plan

_WIDTHS = (30, 19, *[14.5] * 8)
_MULTIPLES = (0.5, 1, 2, 4)
_DIFFERENCE = Formula(f'"Difference"&IF({IS_YES_NO},", in points","")')
_NEARLY_EQUAL = 0.08  # of an equal share: nobody plans 47 to 53


def comparison(book: Book, plan: Plan) -> None:
    sheet = book.sheet(
        "Comparison",
        "Every arm against the control",
        "In the outcome's own units: a difference of rates is in percentage points.",
        plan.widened(_WIDTHS),
    )
    sheet.says(
        words.sentence(
            "The chance that {rival} beats {control_name} is {chance}.",
            chance=words.chance("prob_beats_control"),
        )
    )
    sheet.row += 1
    _compared_in_charts(sheet, plan)
    sheet.row += 1
    if plan.is_typed:
        arms.results(sheet, plan, ARM)
        sheet.row += 1
    low, high = INTERVAL_HEADINGS
    base = "INDEX(compared,control_row)"
    beats = f'IF(best="highest",PROB_GREATER(rivals,{base}),PROB_GREATER({base},rivals))'
    sheet.table(
        plan.rows,
        ARM,
        Array.of("probs_beat_control", "Chance of beating the control", beats, style.CHANCE),
        *(
            Array.of(None, heading, f'IF(ISNUMBER({name}),{name}*{RATE_SCALE},"")')
            for heading, name in ((_DIFFERENCE, "differences"), (low, "gap_lows"), (high, "gap_highs"))
        ),
    )


def _compared_in_charts(sheet: Sheet, plan: Plan) -> None:
    charts = sheet.book.charts
    each = Intervals("names", "means", "lows", "highs", plan.rows, scale=RATE_SCALE)
    axis, control = rate_axis(Formula("measure")), f"control_mean*{RATE_SCALE}"
    sheet.chart(charts.intervals("each_arm", "Each arm's estimate", axis, each, reference=control), "A:D", 15)
    # A difference is costly to integrate, so its curve has few points, and takes its ends from its interval.
    middle = "INDEX(differences,rival_row)"
    ends = [
        f"{middle}+(INDEX({end},rival_row)-{middle})*3.5/NORMSINV((1+level)/2)"
        for end in ("gap_lows", "gap_highs")
    ]
    looks: list[Curve] = [(Formula('rival&" minus "&control_name'), style.PLUM, "line")]
    curves = charts.curves("gap", "INDEX(gaps,rival_row)", looks, ends, points=60, scale=RATE_SCALE)
    charts.table(
        2, Column("zero_x", "Zero", [0, 0]), Column("zero_y", "No difference", [0, Formula("MAX(gap_1)")])
    )
    series = [*curves, Series("zero_x", "zero_y", style.GREY, "dashed")]
    sheet.chart(Chart("The strongest rival minus the control", Axis(_DIFFERENCE), DENSITY, series), "E:J", 15)
    sheet.below_charts()


def priors(book: Book, plan: Plan) -> None:
    sheet = book.sheet(
        "Priors",
        "Would another prior change the decision?",
        "A sceptic expects every arm to be close to the overall figure, and so discounts any lead.",
        plan.widened(_WIDTHS),
    )
    sheet.prints = False
    sheet.says(
        words.sentence(
            "The chance that {leader} is best is {own} under {prior_used}, and {other} under the "
            "alternative.",
            own=words.chance("leader_prob_best"),
            other=words.chance("other_prob_best"),
        )
    )
    looks: list[Curve] = [
        ("Alternative prior", style.GREY, "dashed"),
        (Formula("control_name"), style.NAVY, "line"),
        (Formula("rival"), style.TEAL, "medium"),
    ]
    ends = ("MIN(curve_x,INDEX(other_means,control_row))", "MAX(curve_x,INDEX(other_means,control_row))")
    curves = book.charts.curves("other_curve", "other_contenders", looks, ends, scale=RATE_SCALE)
    axis = rate_axis(Formula("measure"))
    sheet.chart(Chart("Under the alternative prior", axis, DENSITY, curves), "F:J", top=sheet.row + 1)
    sheet.heading("The alternative", 5)
    basis = _groups.by_outcome(
        'IF(overall>0.5,"the overall share of misses","the overall figure")',
        '"the overall figure"',
        'IF(is_relative,"the overall figure","one observation\'s SD")',
    )
    sheet.input(
        "doubt", "The sceptic's SD", 0.1, rules.PROBABILITY, "0%", Formula(f'"As a share of "&{basis}&"."')
    )
    sheet.input("other_prior", "Or your own", None, rules.optional(rules.TEXT), note="Such as Beta(40, 960).")
    sheet.input("shift_that_matters", "A shift in chance that matters", 0.05, rules.PROBABILITY, "0%")
    sheet.row += 1
    sheet.table(
        plan.rows,
        ARM,
        Array.of("own_means", "Estimate", "means"),
        Array.of("other_means", "Under the alternative", "POSTERIOR_MEAN(other_posteriors)"),
        Array.of("own_probs_best", "Chance of being best", "probs_best", style.CHANCE),
        Array.of(
            "other_probs_best", "Under the alternative", "PROB_BEST(other_posteriors,best)", style.CHANCE
        ),
    )
    _groups.show_as_percent(sheet, ["own_means", "other_means"])


def split(book: Book, plan: Plan) -> None:
    sheet = book.sheet(
        "Split",
        "Did the traffic split as planned?",
        "A split that is off by more than chance points to a fault in assignment or logging, which can fake "
        "a win. Leave the plan empty for equal shares.",
        plan.widened(_WIDTHS),
    )
    sheet.prints = False
    verdict = words.sentence(
        "The split {fits} the plan. For the arm furthest from it, there is {evidence}.",
        fits='IF(split_is_sound,"fits","does NOT fit")',
        evidence="LOWER(" + evidence_label("MAX(split_logs)", "a fault", "the planned share") + ")",
    )
    varies = '"The split varies, so enter the plan to have it checked."'
    exposures = '"The sizes are exposures, not users, so there is no split to check."'
    sheet.says(f"IF(split_is_tested,{verdict},IF(is_traffic,{varies},{exposures}))")
    sheet.row += 1
    sheet.input("split_alarm", "Bayes factor that raises a warning", 10, rules.number("1 or more", "@>=1"))
    sheet.row += 1
    has_data = "ISNUMBER(INDEX(arm_units,[#]))"
    share = "IF(COUNTA(planned)=0,1/arms,[@planned]/SUM(planned))"
    evidence = 'BAYES_FACTOR("Beta(1, 1)",planned_shares,BINOMIAL_DATA(arm_units,SUM(arm_units)),TRUE)'
    sheet.table(
        plan.rows,
        ARM,
        Entry("planned", "Planned weight, such as 90 and 10", (), style.GENERAL, rules.POSITIVE, False),
        Column("planned_shares", "Planned share", Formula(f'IF({has_data},{share},"")'), "0.00%"),
        Column(
            "actual_shares",
            "Actual share",
            Formula(f'IF({has_data},INDEX(arm_units,[#])/SUM(arm_units),"")'),
            "0.00%",
        ),
        Array.of("split_logs", "Log Bayes factor for a fault", f"IF(is_traffic,{evidence},0)", "0.0"),
    )
    fraction = Formula(f'IF({has_data},MOD(INDEX(arm_units,[#]),1),"")')
    book.charts.table(plan.rows, Column("fractions", "Fraction of a unit", fraction, style.GENERAL))
    planned = book.places["planned"]
    for at in range(planned.rows):
        sheet.book.name(f"planned_{at + 1}", planned.row(at))
    sheet.row += 1
    # Totals may count sessions or views, which an arm can change, so only units can be plainly wrong.
    furthest = "MAX(MAX(actual_shares)*arms-1,1-MIN(actual_shares)*arms)"
    is_near = f"AND(ISNUMBER(unit_dispersion),{furthest}<{_NEARLY_EQUAL})"
    for label, name, formula in (
        ("The sizes are whole", "is_traffic", "SUM(fractions)=0"),
        (
            "The split can be tested",
            "split_is_tested",
            "AND(is_traffic,OR(COUNTA(planned)>0,split_changes=0))",
        ),
        ("It fits the plan", "split_is_sound", "IF(split_is_tested,MAX(split_logs)<LN(split_alarm),TRUE)"),
        (
            "It is plainly broken",
            "split_is_broken",
            f"IF(split_is_sound,FALSE,OR(COUNTA(planned)>0,{is_near}))",
        ),
    ):
        sheet.output(name, label, formula, style.YES_OR_NO)


def _with_few(units: str) -> str:
    """A spread that is learned from the units takes a few more of them (Guenther, 1981)."""
    return f"ROUNDUP({units}+NORMSINV(confidence)^2/2,0)"


def _as_subjects(units: str, plan: Plan) -> str:
    subjects = _with_few(f"{units}*{plan.subjects}/INDEX(arm_units,control_row)")
    return f"IF({subjects}<{FEWEST_SUBJECTS},{FEWEST_SUBJECTS},{subjects})"


def next_test(book: Book, plan: Plan) -> None:
    sheet = book.sheet(
        "Next test",
        "How large should the next test be?",
        "For two arms, starting from the control's present figure.",
        (36, 14, 14, *[12.5] * 8),
    )
    sheet.prints = False
    enough = words.sentence(
        "To detect a {uplift} improvement with a chance of {power}, the next test needs {size} {each}, "
        "if you look once and ship at {bar}.",
        each=words.quoted("subjects, each in both arms" if plan.subjects else "per arm"),
        bar=words.as_typed("confidence"),
        uplift=words.as_typed("next_uplift"),
        power=words.as_typed("power"),
        size=words.whole("next_size"),
    )
    sheet.says(f'IF(ISNUMBER(next_size),{enough},"The control is too near 100% to improve by that much.")')
    axes = Axis("Improvement to detect"), Axis("Sample size per arm", style.WHOLE, low=0)
    bars = [Series("next_labels", "next_sizes", mark="bars")]
    sheet.chart(
        Chart("Half the improvement takes four times the data", *axes, bars), "D:K", 13, top=sheet.row + 1
    )
    sheet.heading("Assumptions", 3)
    sheet.input("next_uplift", "Improvement to detect", 0.05, rules.PROBABILITY, style.PERCENT)
    sheet.input("confidence", "Chance of being best, to ship", 0.95, rules.LEVEL, style.PERCENT)
    sheet.input("power", "Chance of reaching that (power)", 0.8, rules.LEVEL, style.PERCENT)
    sheet.output(
        "next_size", "Sample size per arm", f"INDEX(next_sizes,{_MULTIPLES.index(1) + 1})", style.WHOLE
    )
    sheet.heading("Other improvements", 3)
    signed = 'next_uplifts*IF(best="highest",1,-1)'
    level, error = "INDEX(arm_levels,control_row)", "INDEX(arm_errors,control_row)"
    design = f"IF({error}>0,control_sd^2/({level}*(1-{level})),1)"
    is_possible = f"({signed}>-1)*(control_mean*(1+{signed})<1)"
    sizes = f'AB_SAMPLE_SIZE(control_mean,IF({is_possible},{signed},""),confidence,power)'
    normal = "2*((NORMSINV(confidence)+NORMSINV(power))*control_sd/yardstick/next_uplifts)^2"
    binomial = f"{design}*{sizes}"
    if plan.subjects:
        binomial, normal = (_as_subjects(each, plan) for each in (binomial, normal))
    else:
        binomial, normal = (
            f"IF(units_show_spread,{_with_few(binomial)},ROUND({binomial},0))",
            _with_few(normal),
        )
    binomial = f'IF({is_possible},{binomial},"out of reach")'
    both = "[@next_sizes]" if plan.subjects else "2*[@next_sizes]"
    sheet.table(
        len(_MULTIPLES),
        Column(
            "next_uplifts", "Improvement", [Formula(f"{each}*next_uplift") for each in _MULTIPLES], "0.0#%"
        ),
        Array.of("next_sizes", "Per arm", f"IF({IS_YES_NO},{binomial},{normal})", style.WHOLE),
        Column(None, "Both arms", Formula(f'IF(ISNUMBER([@next_sizes]),{both},"")'), style.WHOLE),
    )
    label = Formula(words.as_typed("INDEX(next_uplifts,[#])"))
    book.charts.table(len(_MULTIPLES), Column("next_labels", "Improvement", label, style.GENERAL))
