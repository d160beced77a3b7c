"""What the data could break, and the checks of the inputs and the arithmetic."""

from xlbayes_workbooks.kit import Book, Formula, words
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._shared import check_computed
from xlbayes_workbooks.templates.ab_test import typed
from xlbayes_workbooks.templates.ab_test.plan import Plan, plural

_IMBALANCE = 0.001  # a p-value, as is usual for a sample ratio mismatch


def write(book: Book, plan: Plan) -> None:
    _inputs(book, plan)
    for each in plan.assumptions:
        claim = each.claim[:1].lower() + each.claim[1:]
        book.assumption(claim, str(each.holds).upper(), each.remedy, warning=not each.is_fatal)
    _split(book)
    _spread(book, plan)
    _extremes(book, plan)
    book.untested("random assignment", "Totals cannot show who chose each arm, nor that an effect will last.")


def _inputs(book: Book, plan: Plan) -> None:
    if plan.is_typed:
        typed.checks(book)
    book.check(
        "The control is one of the arms", "SUM(is_control)=1", "The control arm is not in the table of arms."
    )
    why = plan.call('BAYES_WHY_ERROR("AB_DATA",@,outcome,names)')
    book.check("The totals can be used", "ISNUMBER(SUM(arm_errors))", Formula(why))
    if plan.is_typed:
        typed.detail_check(book)
    _groups.check_prior(book, "The prior", "prior_used", "data", "posteriors")
    why = '"The prior on the uplift: "&BAYES_WHY_ERROR("AB_SHRINK",posteriors,control_row,uplift_prior)'
    book.check("The prior on the uplift can be used", "SUMPRODUCT(--ISERROR(compared))=0", Formula(why))
    _groups.check_prior(book, "The alternative prior", "other_prior_used", "data", "other_posteriors")
    for each in plan.measures[1:]:
        at = each.number
        call = f'BAYES_WHY_ERROR("AB_UPLIFT",table_{at},"arm",control_name,names,outcome_{at})'
        book.check(
            f"Metric {at} can be used",
            f"ISNUMBER(SUM(by_arm_units_{at}))",
            Formula(f'"Metric {at}: "&{call}'),
        )
    if plan.is_typed:
        book.check(
            "The days and segments fit their sheets",
            "ISNUMBER(SUM(by_day_units,by_1_units))",
            f"Detail may have {plan.days} days and {plan.segmentings[0].rows} segments: group them, or use "
            "xlbayes report.",
        )
    check_computed(book, "means,uplift_lows,probs_best,losses,other_probs_best")
    book.check(
        "Every arm has enough events",
        'OR(outcome="averages",fewest_events>=5)',
        "There are very few events to go on, or very few misses, so the result leans on the "
        "prior. See Priors.",
        warning=True,
    )


def _split(book: Book) -> None:
    worst = "MATCH(MAX(split_logs),split_logs,0)"
    book.check(
        "The planned split covers every arm",
        'OR(COUNTA(planned)=0,SUMPRODUCT(--((names<>"")<>(ISNUMBER(planned)*(planned>0)>0)))=0)',
        "On Split, give every arm a planned weight above 0, or none of them.",
    )
    book.assumption(
        "the traffic split",
        "split_is_sound",
        words.sentence(
            "The arms' sizes differ from the plan by more than chance: {arm} has {actual}, not "
            "{plan}. Look for a fault in assignment or logging, or enter the plan on Split "
            "(planned_1...).",
            arm=f"INDEX(names,{worst})",
            actual=words.percent(f"INDEX(actual_shares,{worst})"),
            plan=words.percent(f"INDEX(planned_shares,{worst})"),
        ),
        warning="NOT(split_is_broken)",
        tested="split_is_tested",
        if_untested="The sizes are exposures, or the split varies and no plan is given on Split.",
    )


def _spread(book: Book, plan: Plan) -> None:
    units, days = (
        words.quoted(f"the spread between {each[:20]}") for each in (plan.units, plural(plan.period))
    )
    source = f"IF(units_show_spread,{units},{days})"
    book.assumption(
        Formula(f'IF(learned_spread,{source},"independent trials")'),
        "knows_spread",
        "With no SD, counts are taken to be Poisson. Most vary far more, which would make these chances much "
        "too sure. Give SDs, or a row for each user or day.",
        warning=True,
        tested='OR(learned_spread,outcome="counts")',
        if_untested="Trials are taken as independent. That is so if each is another user, and not if "
        "users repeat.",
    )
    if plan.days:
        book.assumption(
            f"arms run on the same {plural(plan.period)}",
            "share_used>0",
            f"No {plan.period} has data for every arm, so a gap between the arms may be one between "
            f"{plural(plan.period)}.",
            tested="day_count>1",
            if_untested="It needs days, on Detail.",
        )
    else:
        book.check("The arms can be paired", "share_used>0", f"No {plan.period} has data for every arm.")
    if plan.covariates or plan.is_typed:
        book.assumption(
            "covariate balance",
            f"covariate_balance>={_IMBALANCE}",
            "A covariate differs between the arms by more than chance. Either it was not measured before the "
            "test, or the split was not random.",
            tested="ISNUMBER(covariate_balance)",
            if_untested="There is too little data to use the covariate.",
            applies="COUNT(detail_covariates)>0" if plan.is_typed else "TRUE",
        )


def _extremes(book: Book, plan: Plan) -> None:
    deciding = [each for each in plan.measures if each.searched and (each is plan.primary or each.guardrail)]
    needs_users = "It needs a row for each user, on Detail."
    if plan.is_typed:
        book.assumption(
            "no deciding user",
            "stands_1",
            words.sentence("One user decides the result: {outlier_1}. Correct it, or cap it by typing less."),
            warning=True,
            tested="detail_has_users",
            if_untested=needs_users,
            applies='outcome<>"yes/no"',
        )
    elif deciding:
        stands, noun = [f"stands_{each.number}" for each in deciding if each.outlier], deciding[0].searched
        is_unit = noun != plan.period
        remedy = f"limit every {noun}'s amount with --cap 99.9%" if is_unit else "leave it out with --where"
        book.assumption(
            f"no deciding {noun}",
            f"AND({','.join(stands)})" if stands else "TRUE",
            f"One {noun} decides the result. Correct it if it is a mistake, or {remedy}.",
            warning=True,
            tested="TRUE" if stands else "MIN(arm_units)>8" if is_unit else "day_count>=7",
            if_untested="Among so few, none can stand out.",
        )
    if plan.is_typed or (plan.primary.outcome == "averages" and plan.is_amount):
        # Cochran's rule, n > 25 skewness^2, with the least skewness that amounts of 0 or more can have.
        variation = "SQRT(MIN(arm_units)/fewest_events)"
        book.assumption(
            "skewness",
            f"IF(fewest_events>0,OR({variation}<=1,MIN(arm_units)>=25*({variation}-1/{variation})^2),FALSE)",
            "A few large values carry an arm's average, so the chances and intervals are rough. "
            f"Get more data, {'cap them' if plan.is_typed else 'use --cap'}, or compare the share above 0.",
            warning=True,
            tested="AND(detail_has_users,MIN(detail_totals)>=0)" if plan.is_typed else "TRUE",
            if_untested=needs_users,
            applies='outcome="averages"' if plan.is_typed else "TRUE",
        )
