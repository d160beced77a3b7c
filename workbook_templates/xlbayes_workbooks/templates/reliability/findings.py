"""The sentences of the first sheet."""

from xlbayes_workbooks.kit import words
from xlbayes_workbooks.templates.reliability.fleet import Fleet
from xlbayes_workbooks.templates.reliability.life import FAR, either

PER = f'IF(per=1,exposure_unit,{words.whole("per")}&" "&exposure_is)'  # what rates are quoted per
_GROUPS_DIFFER = "MAX(group_b10_lows)>MIN(group_b10_highs)"
_OLDEST = f"IF(oldest=INT(oldest),{words.whole('oldest')},{words.figure('oldest')})"


def typed(value: str) -> str:
    """An input, as it was typed."""
    return f'IF({value}=INT({value}),{words.whole(value)},{value}&"")'


def findings(fleet: Fleet) -> list[str]:
    sentences = [
        either(fleet, _life(fleet), _mtbf(fleet)),
        either(fleet, _shape(fleet), _rate()),
        _outlook(fleet),
    ]
    if fleet.compares_lives:  # a mix of unlike lives has a shape that none of them has
        mixed = words.quoted(" Only for this mix of groups.")
        by_lives = f"AND(COUNT(group_b10_lives)>1,{_GROUPS_DIFFER})"
        by_rates = "AND(COUNT(group_b10_lives)<units,units_above+units_below>0)"
        sentences[0] += f'&IF(OR(mix_is_flatter,{by_lives},{by_rates}),{mixed},"")'
    if fleet.may_be_inspected:  # a list of claims looks just like a test in which all failed
        whole = words.quoted(" Only if no survivors were left out.")
        sentences[0] += f'&IF(still_running=0,{whole},"")'
    if fleet.lives:
        sentences.append(_other_curve(fleet))
    if fleet.units and (len(fleet.units) > 1 or not fleet.lives):
        sentences.append(_units(fleet))
    return [*sentences, either(fleet, _prior_unused(), _prior())]


def _interval(name: str, spread: str | None = None) -> str:
    ends = {end: words.figure(f"{name}_{end}", spread) for end in ("low", "high")}
    return words.sentence("({level} interval {low} to {high})", **ends)


def _record() -> str:
    return words.sentence(
        "From {failures} {events} in {exposure} {exposure_is}",
        failures=words.whole("failures"),
        events='LEFT(events_are,LEN(events_are)-AND(failures=1,RIGHT(events_are,1)="s"))',
        exposure=f"IF(exposure<100,{words.amount('exposure')},{words.whole('exposure')})",
    )


def _mtbf(fleet: Fleet) -> str:
    # Young units that seldom fail say nothing of how long they last.
    limit = words.sentence(", up to an age of {age}", age=_OLDEST)
    figures = {
        "mtbf": words.figure("mtbf"),
        "bound": words.figure("mtbf_bound"),
        "limit": f'IF(mtbf_bound>oldest,{limit},"")' if fleet.lives else '""',
    }
    usual = (
        "The mean time between {events_are} is {mtbf} {exposure_is}, and {level} sure to exceed "
        "{bound}{limit}."
    )
    faultless = (
        "With no {events_are} yet, the mean time between them is {level} sure to exceed {bound} "
        "{exposure_is}{limit}."
    )
    return f"IF(failures=0,{words.sentence(faultless, **figures)},{words.sentence(usual, **figures)})"


def _life(fleet: Fleet) -> str:
    def by_shape(rising: str, falling: str, unclear: str) -> str:
        rising, falling, unclear = map(words.quoted, (rising, falling, unclear))
        return f'IF(AND(life_in_use="Weibull",rate_changes),IF(shape>1,{rising},{falling}),{unclear})'

    if fleet.repaired:
        return words.sentence(
            "{events} {pace}: the mean time between them is {now}{mtbf} {exposure_is} {interval}.",
            events=words.capitalised("events_are"),
            pace=by_shape("come faster with age", "come slower with age", "may depend on age"),
            now='IF(life_in_use="Weibull","now ","")',
            mtbf=words.figure("mtbf"),
            interval=_interval("mtbf"),
        )
    seen_to_survive = "INDEX(life_seen,ROWS(life_seen))"
    reached = words.sentence(
        "10% fail by {b10} {exposure_is} {interval}.",
        b10=words.figure("b10_life"),
        interval=_interval("b10_life"),
    )
    unreached = words.sentence(
        "{share} fail by {age} {exposure_is}, the oldest age seen.",
        share=f'IF({seen_to_survive}>0.999,"","only ")&{words.chance(f"1-{seen_to_survive}")}',
        age=_OLDEST,
    )
    is_unreached = f'AND({seen_to_survive}>0.9,OR(life_in_use="observed",b10_life>{FAR}*oldest))'
    kind = by_shape("These wear out", "These fail young", "By a Weibull fit")
    kind = f'IF(life_in_use="observed","From the data alone",{kind})'
    return words.sentence(
        "{kind}: {b10}",
        kind=f'IF(groups_wear,"These wear out",{kind})' if fleet.compares_lives else kind,
        b10=f"IF({is_unreached},{unreached},{reached})",
    )


def _rate() -> str:
    spread = "(per*(rate_high-rate_low)/4)"
    usual = words.sentence(
        "{record}, the rate is {rate} per {per} ({level} interval {low} to {high}).",
        record=_record(),
        rate=words.figure("rate*per", spread),
        per=PER,
        low=words.figure("rate_low*per", spread),
        high=words.figure("rate_high*per", spread),
    )
    widened = words.sentence(
        " That allows for {times} times the variance of chance.", times="FIXED(dispersion,1)"
    )
    return f'{usual}&IF(dispersion>1,{widened},"")'


def _shape(fleet: Fleet) -> str:
    weibull = words.sentence(
        "{record}, the Weibull shape is {shape} {interval}, where 1 is a constant rate.",
        record=_record(),
        shape=words.figure("shape"),
        interval=_interval("shape"),
    )
    observed = words.sentence(
        "{record}, survival is read off the data, up to an age of {age}{why}.",
        record=_record(),
        age=_OLDEST,
        why='IF(is_misfit,", since no Weibull curve follows them","")',
    )
    own = f'IF(life_in_use="Weibull",{weibull},{observed})'
    within = words.sentence(
        "{record}, the Weibull shape within each {unit_is} averages {shape} {interval}, where 1 is a "
        "constant rate. {mix}",
        record=_record(),
        shape=words.figure("within_shape"),
        interval=_interval("within_shape"),
        mix='IF(life_in_use="Weibull",'
        + words.sentence("That of their mix is {shape}.", shape=words.figure("shape"))
        + ',"Their mix is read off the data.")',
    )
    return f"IF(mix_is_flatter,{within},{own})" if fleet.compares_lives else own


def _outlook(fleet: Fleet) -> str:
    start = words.sentence(" from an age of {age}", age=typed("mission_start"))
    ends = words.sentence(
        " ({low} to {high})", low=words.chance("survival_low"), high=words.chance("survival_high")
    )
    mission = words.sentence(
        "The chance of no {events_are} in a mission of {mission} {exposure_is}{start} is {chance}{ends}.",
        ends=f'IF(OR(survival_low>0.999,survival_high<0.001),"",{ends})',
        mission=typed("mission"),
        start=either(fleet, f'IF(mission_start=0,"",{start})', '""'),
        chance=words.chance("survival"),
    )
    figures = {
        "next": typed("next_exposure"),
        "count": "FIXED(next_failures,IF(next_failures<10,1,0))",
        "low": words.whole("next_failures_low"),
        "high": words.whole("next_failures_high"),
    }
    constant = words.sentence(
        " In the next {next} {exposure_is}, expect {count} ({low} to {high}).", **figures
    )
    some = words.sentence("{count} ({low} to {high})", **figures)
    ageing = words.sentence(
        " If those still running share {next} more {exposure_is}, expect {outcome}.",
        outcome=some if fleet.repaired else f'IF(next_failures_low=still_running,"them all to fail",{some})',
        **figures,
    )
    return mission + "&" + either(fleet, f'IF(forecasts_running,{ageing},"")', constant)


def _other_curve(fleet: Fleet) -> str:
    rejected = words.sentence(
        "A constant rate would have put that mission at {chance}.", chance=words.chance("constant_survival")
    )
    verdict = 'IF(rate_changes,"The rate changes with age","No clear sign of wear or early failure")'
    kept = words.sentence(
        "{verdict}: the Weibull shape is {shape} {interval}, and its curve puts that mission at {chance}.",
        verdict=f'IF(mix_misleads,"For the mix of groups",{verdict})' if fleet.compares_lives else verdict,
        shape=words.figure("shape"),
        interval=_interval("shape"),
        chance=words.chance("weibull_survival"),
    )
    untested = words.quoted("This record cannot show whether the rate changes with age.")
    return f"IF(is_ageing,{rejected},IF(can_fit,{kept},{untested}))"


def _units(fleet: Fleet) -> str:
    differ = words.sentence(
        "Rates differ by {unit_is}: of {units}, {above} clearly worse than the fleet and {below} clearly "
        "better. Highest is {worst}, at {times} times the fleet's rate.",
        above='units_above&IF(units_above=1," is"," are")',
        below="units_below",
        worst="INDEX(ranked_names,1)",
        times="FIXED(INDEX(ranked_rates,1)/rate,1)",
    )
    alike = words.sentence("Of {units}, no {unit_is} is clearly better or worse than the fleet.")
    one = words.sentence("There is only one {unit_is}.")
    rates = f"IF(units<2,{one},IF(units_above+units_below>0,{differ},{alike}))"
    ageing = f'{rates}&" That is on average rates, whatever their ages."'
    if not fleet.compares_lives:
        return either(fleet, ageing, rates)
    ends = {}
    for end, pick in (("short", "MIN"), ("long", "MAX")):
        ends[end] = f"INDEX(names,MATCH({pick}(group_b10_lives),group_b10_lives,0))"
        ends[f"{end}_life"] = words.figure(f"{pick}(group_b10_lives)")
    lives = words.sentence(
        "By {unit_is}, {short} has the shortest B10 life ({short_life} {exposure_is}) and {long} the longest "
        "({long_life}){overlap}.",
        overlap=f'IF({_GROUPS_DIFFER},"",", though all their intervals overlap")',
        **ends,
    )
    has_curves = "AND(COUNT(group_b10_lives)>1,SUMPRODUCT(--has_own_curve)>0)"
    return f"IF({has_curves},{lives},{either(fleet, ageing, rates)})"


def _prior() -> str:
    return words.sentence(
        "With the prior {other_prior} instead of {rate_prior}, the bound on the MTBF moves by {shift}.",
        shift=words.percent("ABS(prior_shift)"),
    )


def _prior_unused() -> str:
    unused = words.sentence("The prior {rate_prior} is for a constant rate, and plays no part in this curve.")
    return f'IF(rate_prior="Jeffreys","",{unused})'
