"""The workings for the primary metric: from its totals to distributions, and the figures read from those."""

from xlbayes_workbooks.kit import Array, Column, Formula, Sheet, style
from xlbayes_workbooks.templates._groups import FAMILY, by_outcome
from xlbayes_workbooks.templates._shared import interval_columns
from xlbayes_workbooks.templates.ab_test.plan import ARM, Plan

# The rows of AB_CHECKS.
_FOUND = (
    *("day_count", "is_paired", "split_changes", "share_used", "unit_dispersion", "day_dispersion"),
    *("freedom", "variance_removed", "covariate_balance", "fewest_events"),
)


def workings(sheet: Sheet, plan: Plan) -> None:
    _data(sheet, plan)
    _arms(sheet, plan)
    _contenders(sheet)
    _distributions(sheet, plan)


def _data(sheet: Sheet, plan: Plan) -> None:
    sheet.heading("Each arm's data")
    columns = [
        Column(None, "", shown=None),
        *(Column(f"arm_{key}", "") for key in ("units", "sizes", "totals", "levels", "errors")),
        Column("data", "", shown=None),
    ]
    sheet.table(plan.rows, Array(plan.call("AB_DATA(@,outcome,names)"), columns, headed=True))
    sheet.heading("What was found in it")
    found = [Column(None, "Finding", shown=None), Column("found", "Figure")]
    sheet.table(len(_FOUND), Array(plan.call("AB_CHECKS(@,outcome)"), found))
    for at, name in enumerate(_FOUND):
        sheet.book.name(name, sheet.book.places["found"].row(at))


def _arms(sheet: Sheet, plan: Plan) -> None:
    def for_arms(formula: str) -> Formula:
        return Formula(f'IF([@keys]="","",{formula})')

    def for_rivals(formula: str) -> Formula:
        return for_arms(f'IF([@is_control]=1,"",{formula})')

    sheet.heading("The arms")
    is_first = 'SUMPRODUCT(--(INDEX(keys,1):[@keys]<>""))=1'
    by_default = f'IF(COUNTIF(keys,"control*")=1,LEFT([@keys],7)="control",{is_first})'
    is_control = f'--IF(control="",{by_default},[@keys]=LOWER(SUBSTITUTE(control," ","")))'
    sheet.table(
        plan.rows,
        Column("keys", "Arm, as it is matched", Formula('LOWER(SUBSTITUTE(INDEX(names,[#])," ",""))'), None),
        Column("is_control", "Is the control", for_arms(is_control), "0"),
        Column("namesakes", "Arms of that name", for_arms("SUMPRODUCT(--(keys=[@keys]))"), "0"),
        Column("rival_chances", "Chance of being best, rivals", for_rivals("INDEX(probs_best,[#])")),
        Column(
            "rival_scores", "Estimate, best highest", for_rivals('INDEX(means,[#])*IF(best="highest",1,-1)')
        ),
        Array.of("shortfalls", "Expected loss, in its units", "EXPECTED_LOSS(compared,best)"),
        Array.of("differences", "Difference", "POSTERIOR_MEDIAN(gaps)"),
        interval_columns("gap_lows", "gap_highs", "gaps"),
    )


def _contenders(sheet: Sheet) -> None:
    sheet.heading("The control, its strongest rival and the leader")
    overall = by_outcome(
        "(SUM(arm_totals)+0.5)/(SUM(arm_sizes)+1)",
        "(SUM(arm_totals)+0.5)/SUM(arm_sizes)",
        "SUM(arm_totals)/SUM(arm_sizes)",
    )
    scale = by_outcome("MIN(overall,1-overall)", "overall", "IF(is_relative,ABS(overall),control_sd)")
    # Chances that are all but 0 cannot tell the rivals apart.
    likeliest, highest = (f"MATCH(MAX({each}),{each},0)" for each in ("rival_chances", "rival_scores"))
    error, units = "INDEX(arm_errors,control_row)", "INDEX(arm_units,control_row)"
    whole, text, number, chance = style.WHOLE, style.GENERAL, style.NUMBER, style.CHANCE
    for label, name, formula, shown in (
        ("Arms", "arms", "COUNT(arm_sizes)", whole),
        ("Control's row", "control_row", "MATCH(1,is_control,0)", whole),
        ("Rival's row", "rival_row", f"IF(MAX(rival_chances)>0.001,{likeliest},{highest})", whole),
        ("Leader's row", "leader_row", "MATCH(MAX(probs_best),probs_best,0)", whole),
        ("Control", "control_name", 'INDEX(names,control_row)&""', text),
        ("Its estimate", "control_mean", "INDEX(means,control_row)", number),
        ("Low", "control_low", "INDEX(lows,control_row)", number),
        ("High", "control_high", "INDEX(highs,control_row)", number),
        ("SD of one unit", "control_sd", f"IF({error}>0,{error}*SQRT({units}),SQRT(control_mean))", number),
        ("Rival", "rival", 'INDEX(names,rival_row)&""', text),
        ("Its estimate", "rival_mean", "INDEX(means,rival_row)", number),
        ("Its chance of beating it", "prob_beats_control", "INDEX(probs_beat_control,rival_row)", chance),
        ("A ratio makes sense", "is_relative", 'OR(outcome<>"averages",control_low>0)', text),
        ("Uplift, or else difference", "uplift", "INDEX(uplifts,rival_row)", number),
        ("Low", "uplift_low", "INDEX(uplift_lows,rival_row)", number),
        ("High", "uplift_high", "INDEX(uplift_highs,rival_row)", number),
        ("Leader", "leader", 'INDEX(names,leader_row)&""', text),
        ("Its chance of being best", "leader_prob_best", "MAX(probs_best)", chance),
        ("Its expected loss", "leader_loss", "INDEX(losses,leader_row)", number),
        ("What a loss is a share of", "yardstick", "IF(is_relative,control_mean,control_sd)", number),
        ("Overall figure", "overall", overall, number),
        ("It needs more decimals", "is_rare", "overall<0.005", text),
        ("The sceptic's SD", "sceptic_sd", f"doubt*{scale}", number),
        ("Leader's chance, for the sceptic", "other_prob_best", "INDEX(other_probs_best,leader_row)", chance),
        (
            "The prior matters",
            "prior_matters",
            "ABS(other_prob_best-leader_prob_best)>=shift_that_matters",
            text,
        ),
        # One yes or no for each unit has a coin's spread, whatever the truth.
        (
            "The units show their spread",
            "units_show_spread",
            'AND(ISNUMBER(unit_dispersion),OR(outcome<>"yes/no",SUM(arm_units)<>SUM(arm_sizes)))',
            text,
        ),
        # With fewer days, counts that vary widely too often look steady.
        (
            "The spread was learned from the data",
            "learned_spread",
            'OR(units_show_spread,outcome="averages",AND(ISNUMBER(day_dispersion),day_count>=3))',
            text,
        ),
        ("The spread is known", "knows_spread", 'OR(outcome<>"counts",learned_spread)', text),
    ):
        sheet.output(name, label, formula, shown)


def _distributions(sheet: Sheet, plan: Plan) -> None:
    sceptical = f"PRIOR_FROM_MOMENTS({FAMILY},overall,sceptic_sd)"
    lists = {
        "contenders": (
            ("Control", "control_posterior", "INDEX(posteriors,control_row)"),
            ("Rival", "rival_posterior", "INDEX(posteriors,rival_row)"),
        ),
        "other_contenders": (
            ("Alternative prior", "other_prior_used", f'IF(other_prior="",{sceptical},other_prior)'),
            ("Control, after it", "other_control", "INDEX(other_posteriors,control_row)"),
            ("Rival, after it", "other_rival", "INDEX(other_posteriors,rival_row)"),
        ),
    }
    sheet.heading("Distributions to chart")
    for list_name, members in lists.items():
        for label, name, formula in members:
            sheet.output(name, label, formula, None)
        sheet.book.join(list_name, members[0][1], members[-1][1])
    shrunk = 'IF(uplift_prior="",posteriors,AB_SHRINK(posteriors,control_row,uplift_prior))'
    base = "INDEX(compared,control_row)"
    for heading, name, formula in (
        ("Posterior", "posteriors", "POSTERIOR(prior_used,data)"),
        ("After any prior on the uplift", "compared", shrunk),
        ("Of a rival", "rivals", 'IF((is_control=1)+(LEN(compared)=0),"",compared)'),
        ("Minus the control", "gaps", f"POSTERIOR_DIFFERENCE(rivals,{base})"),
        ("Uplift, or else difference", "effects", f"IF(is_relative,POSTERIOR_UPLIFT(rivals,{base}),gaps)"),
        ("After the alternative", "other_posteriors", "POSTERIOR(other_prior_used,data)"),
    ):
        sheet.row += 1
        sheet.table(plan.rows, ARM, Array.of(name, heading, formula, None))
