"""The full ranking, the items as entered, the method in words, and the model."""

from collections.abc import Sequence

from xlbayes_workbooks.kit import Array, Book, Column, Entry, Formula, rules, style, words
from xlbayes_workbooks.templates import _groups
from xlbayes_workbooks.templates._groups import SIZE_HEADING, VALUE_HEADING, Tally, by_outcome
from xlbayes_workbooks.templates._shared import INTERVAL_HEADINGS, RARE, check_computed
from xlbayes_workbooks.templates.ranking.summary import Items

# Below this, a log-normal amount is so nearly normal that the two ways of pooling agree.
_SKEWED_ABOVE = 0.25
_POOLED_AT = 7  # the column of Model at which either way's results start
METHOD = {
    "Why raw figures mislead": (
        "The best and the worst raw figures nearly always belong to the items with the least data, where "
        "luck has the most room. Two successes out of two is weaker evidence than 90 out of 100."
    ),
    "Shrinking": (
        "The items' true figures are taken to come from one population, which serves as the prior for each. "
        "An item with little data is drawn most of the way to the average, and one with plenty hardly "
        "moves. Items are ranked by these estimates, and equal estimates share a rank."
    ),
    "No prior to choose": (
        "The population's average and spread are learned from the items, and averaged over rather than fixed "
        "at their best fit. So the intervals stay honest with few or sparse items, and where the items show "
        "no spread. For the opposite assumption, that they say nothing about each other, see the observed "
        "figures."
    ),
    "Do the items differ at all?": (
        "A Bayes factor sets that population against one figure shared by all. Unless it passes the bar on "
        "the Model sheet, the headline says that the order means little."
    ),
    "Counts and averages": (
        "Counts are taken to be Poisson. Where they, or yes/no totals, vary more than chance allows, the "
        "dispersion on the Model sheet widens every interval. For ratings or amounts, choose averages, and "
        "give each item's mean and SD. An SD from few observations leans on the other items', unless it is "
        "wildly larger than theirs: then the item keeps it, and its average counts for little."
    ),
    "Amounts with a long tail": (
        "Revenue and the like vary more where they are larger. So averages that cannot be negative, and "
        "whose SDs are a large share of them, are pooled as logs: items then differ by a factor. Where "
        "many amounts are 0, say on Items how many are not: how often an item sells, and for how much, are "
        "then pooled apart, which narrows the intervals."
    ),
    "Stars": (
        "Given the ends of a scale, an average is pooled as a share of that scale, worth as many yes/no "
        "trials as its SD implies. So no estimate or interval leaves the scale."
    ),
}


def ranking(book: Book, tallies: Sequence[Tally], rows: int) -> None:
    sheet = book.sheet(
        "Ranking",
        "The full ranking",
        "Best first, by estimate.",
        _groups.widened((8, 36, *[13] * 7), (each.name for each in tallies), 1),
    )
    sheet.prints_whole = rows == len(tallies)
    sheet.status()
    sheet.freeze()
    low, high = INTERVAL_HEADINGS
    figures = [
        Column("ranked_observed", "Observed"),
        Column("ranked_means", "Estimate"),
        Column("ranked_lows", low),
        Column("ranked_highs", high),
    ]
    columns = [
        Column("ranks", "Rank", shown="#,##0_i_i"),
        Column("ranked_names", words.capitalised("item_is"), shown=None),
        Column("ranked_sizes", SIZE_HEADING, shown=style.TYPED),
        Column("ranked_totals", VALUE_HEADING, shown=style.GENERAL),
        Column(None, "SD, for\naverages"),
        *figures,
    ]
    sheet.table(rows, Array("BAYES_RANK(item_table,6,best)", columns), heading_lines=2)
    _groups.show_as_percent(sheet, [column.name or "" for column in figures])


def items(book: Book, tallies: Sequence[Tally], nonzero: Sequence[float], rows: int) -> None:
    sheet = book.sheet(
        "Items",
        "The items",
        "A row each, in any order.",
        _groups.widened((36, *[13] * 7, 16), (each.name for each in tallies)),
    )
    sheet.prints_whole = rows == len(tallies)
    sheet.status()
    sheet.freeze()
    low, high = INTERVAL_HEADINGS
    alone = 'POSTERIOR("Jeffreys",data)'
    ends = [f"POSTERIOR_QUANTILE({alone},(1{sign}level)/2)" for sign in "-+"]
    figures = zip(
        ("mean", "low", "high"),
        ("Estimate", low, high),
        (f"POSTERIOR_MEAN({alone})", *ends),
        strict=True,
    )
    sheet.table(
        rows,
        *_groups.entries(tallies, words.capitalised("item_is"), SIZE_HEADING, VALUE_HEADING, rules.NUMBER),
        Entry("sds", "SD, for\naverages", [each.sd for each in tallies], style.NUMBER, rules.NOT_NEGATIVE),
        Array.of("observed", "Observed", 'IF(LEN(data)=0,"",IF(outcome="averages",totals,totals/sizes))'),
        *(
            Array.of(
                f"{part}s",
                heading,
                f'IF(LEN(data)=0,"",IF(is_skewed,amount_{part}s,'
                f"scale_origin+scale_span*IF(AND(can_pool,NOT(has_strays)),pooled_{part}s,"
                f"IF(can_pool*(deviances<deviance_limit),pooled_{part}s,{unpooled}))))",
            )
            for part, heading, unpooled in figures
        ),
        Entry("nonzero", "Amounts above 0\n(optional)", nonzero, style.WHOLE, rules.NOT_NEGATIVE),
        heading_lines=2,
    )
    book.join("item_table", "names", "highs")
    _groups.show_as_percent(sheet, ["observed", "means", "lows", "highs"])


def model(book: Book, items: Items, rows: int) -> None:
    sheet = book.workings(
        "Model", "the population, and each item pooled with the others.", (52, 20, *[12] * 12)
    )
    sheet.heading("All items")
    sheet.input(
        "evidence_needed",
        "Bayes factor needed to say that items differ",
        30,
        rules.number("1 or more", "@>=1"),
    )
    _groups.dispersion_input(sheet, items.dispersion)
    sheet.input(
        "skewed_above",
        "Pool as logs where the median SD over mean exceeds",
        None if items.has_negatives else _SKEWED_ABOVE,
        rules.optional(rules.NOT_NEGATIVE),
        note="Empty it for amounts that can be negative.",
    )
    may_be_skewed = 'outcome="averages",NOT(is_bounded),ISNUMBER(skewed_above),NOT(ISNUMBER(sd)),items>=2'
    is_skewed = (
        f"IF(AND({may_be_skewed},MIN(totals)>=0),IFERROR(MEDIAN(relative_sds)>skewed_above,FALSE),FALSE)"
    )
    is_inside = "SUMPRODUCT((sizes>0)*(totals>scale_low)*(totals<scale_high))>0"
    can_pool = by_outcome(
        "SUMPRODUCT((totals>0)*(totals<sizes))>0",
        "SUM(totals)>0",
        f"IF(is_bounded,{is_inside},OR(is_skewed,items>=5))",
    )
    above, below = 'COUNTIF(highs,">="&INDEX(ranked_lows,1))', 'COUNTIF(lows,"<="&INDEX(ranked_highs,1))'
    overlapping = f'IF(best="highest",{above},{below})-1'
    evidence = "IF(can_pool,BAYES_FACTOR_GROUPS(population,data,TRUE),0)"
    evidence = f"IF(is_skewed,SUM(amount_evidences),{evidence})"
    for label, name, formula, shown in (
        (
            "Averages lie on a scale",
            "is_bounded",
            'AND(outcome="averages",COUNT(scale_low,scale_high)=2)',
            style.YES_OR_NO,
        ),
        ("Where the scale starts", "scale_origin", "IF(is_bounded,scale_low,0)", style.GENERAL),
        ("Its length", "scale_span", "IF(is_bounded,scale_high-scale_low,1)", style.GENERAL),
        ("There is enough to pool", "can_pool", f"AND(items>=2,{can_pool})", style.GENERAL),
        ("Averages are pooled as logs", "is_skewed", is_skewed, style.YES_OR_NO),
        # A deviance is nearly a chi-squared with one degree of freedom, and this bounds the largest of all.
        ("Deviance that is too far", "deviance_limit", f"NORMSINV(1-1/(2*{RARE}*items))^2", style.NUMBER),
        ("Some item is that far", "has_strays", "MAX(deviances)>=deviance_limit", style.YES_OR_NO),
        ("Log Bayes factor that items differ", "log_evidence_differ", evidence, "#,##0.0"),
        (
            "Items differ",
            "items_differ",
            "OR(log_evidence_differ>LN(evidence_needed),items_better+items_worse>(1-level)*items)",
            style.GENERAL,
        ),
        ("Leader", "leader", "INDEX(ranked_names,1)", style.GENERAL),
        ("Intervals that overlap the leader's", "overlapping", overlapping, style.WHOLE),
        ("Best raw figure", "raw_best", 'IF(best="highest",MAX(observed),MIN(observed))', style.NUMBER),
        ("Its place", "raw_row", "MATCH(raw_best,ranked_observed,0)", style.WHOLE),
        ("Its item", "raw_leader", "INDEX(ranked_names,raw_row)", style.GENERAL),
        ("Rates need more decimals", "is_rare", "average_item<0.005", style.GENERAL),
    ):
        sheet.output(name, label, formula, shown)
    family = f'IF(is_bounded,"Beta",{_groups.FAMILY})'
    population = f'IF(outcome="counts",{_groups.NEW_RATE},PRIOR_FROM_MOMENTS({family},new_mean,new_sd))'
    label = Formula('"The population: a prior for a new item"&IF(is_bounded,", from 0 to 1","")')
    of_amounts = 'PRIOR_FROM_QUANTILES("LogNormal",new_amount_low,new_amount_high,(1-level)/2,(1+level)/2)'
    sheet.output("population", label, f'IF(is_skewed,{of_amounts},IF(can_pool,{population},""))', None)
    sheet.heading("Each item")
    top = sheet.row = sheet.row + 1
    sheet.table(rows, *_each_item())
    sheet.row = top
    amounts = "AMOUNT_SUMMARY(sizes,totals,given_sds,nonzero,level,dispersion)"
    _groups.pooling(sheet, rows, _POOLED_AT, f"IF(is_skewed,{amounts},{_groups.POOLED})")
    for at, part in enumerate(("mean", "low", "high", "evidence", "deviance"), _POOLED_AT):
        book.name(f"amount_{part}s", sheet.place(top + 1, at, rows))
        if part in ("low", "high"):
            book.name(f"new_amount_{part}", sheet.place(top + rows + 1, at))
    _checks(book)
    _assumptions(book, items)


def _each_item() -> list[Array]:
    """Its data value, the SD that goes into it, and how far the estimate strays from the data."""
    size = "IF(sizes>0,sizes,1)"
    given = 'IF(outcome<>"averages","",IF(ISNUMBER(sd),IF(sizes>0,sd,""),IF(ISNUMBER(sds),sds,"")))'
    # On a scale, an SD is relative to the most that its mean allows, which at either end says nothing.
    most = f"SQRT(ABS((totals-scale_low)*(scale_high-totals))+given_sds^2/{size})"
    relative = f'IF(outcome="averages",IFERROR(given_sds/IF(is_bounded,{most},totals),""),"")'
    unbounded = 'IF(ISNUMBER(sd),given_sds,IF(is_skewed,"",SHRUNK_SD(sizes,given_sds)))'
    estimates = f'IF(is_skewed,"amounts",ESTIMATE_DATA(totals,spreads*SQRT(dispersion/{size})))'
    spreads = f"IF(is_bounded,SHRUNK_SD(sizes,relative_sds),{unbounded})"
    share = "ROUND((totals-scale_origin)/scale_span,14)"
    data = by_outcome(
        f"IF(dispersion=1,BINOMIAL_DATA(totals,sizes),SHARE_DATA(totals/{size},sizes/dispersion))",
        _groups.discounted_counts("totals", "sizes"),
        f"IF(is_bounded,SHARE_DATA({share},sizes/dispersion/IF(spreads<1,spreads,1)^2),{estimates})",
    )
    at = 'IF(LEN(data)=0,"",{})'.format
    seen = at("ROUND((observed-scale_origin)/scale_span,14)")
    estimate = at("pooled_means")
    deviance = f"2*(LOG_LIKELIHOOD(data,{seen})-LOG_LIKELIHOOD(data,{estimate}))"
    return [
        Array.of("data", "Data", f'IF(sizes>0,{data},"")', None),
        Array.of("given_sds", "SD given", given),
        Array.of("relative_sds", "Relative SD", relative),
        Array.of("spreads", "SD in use", f'IF(outcome="averages",{spreads},"")'),
        Array.of("deviances", "Deviance", f"IF(is_skewed,amount_deviances,IF(can_pool,{at(deviance)},0))"),
    ]


def _assumptions(book: Book, items: Items) -> None:
    remedy = words.sentence(
        "{item} stands far from the others, so {treatment}.",
        treatment='IF(is_skewed,"it may be shrunk too much: see its observed figure","it is not shrunk")',
        item="INDEX(names,MATCH(MAX(deviances),deviances,0))",
    )
    book.assumption(
        words.sentence("one population, with no {item_is} far outside it"),
        "NOT(has_strays)",
        remedy,
        warning=True,
        tested="can_pool",
        if_untested="With too little data to pool, each item stands alone.",
    )
    _groups.independence(book, "observations that are independent", items.dispersion)
    book.untested(
        "sample sizes unrelated to merit",
        "Where the best items get the most data, those with little are drawn towards too good an average.",
    )


def _checks(book: Book) -> None:
    book.check("There are at least two items", "items>=2", "Enter at least two items with data on Items.")
    book.check(
        "Averages come with an SD",
        'OR(outcome<>"averages",ISNUMBER(sd),SUMPRODUCT(ISNUMBER(sds)*(sds>0)*(sizes>1))>0)',
        "For averages, give the SD of each item on Items, or one for all on Summary.",
    )
    book.check(
        "Averages lie within their scale",
        "IF(is_bounded,AND(scale_span>0,SUMPRODUCT((sizes>0)*((totals<scale_low)+(totals>scale_high)))=0),"
        'OR(outcome<>"averages",COUNT(scale_low,scale_high)=0))',
        "Give both ends of the scale on Summary, with every average between them, or neither.",
    )
    is_wrong = "ISNUMBER(nonzero)*((nonzero>sizes)+((nonzero>0)<>(totals>0)))"
    book.check(
        "The counts of amounts above 0 fit",
        f"IF(is_skewed,SUMPRODUCT({is_wrong})=0,TRUE)",
        "On Items, a count of amounts above 0 is at most the sample size, and 0 only where the mean is.",
    )
    why = by_outcome(
        'BAYES_WHY_ERROR("BINOMIAL_DATA",INDEX(totals,@),INDEX(sizes,@))',
        'BAYES_WHY_ERROR("POISSON_DATA",INDEX(totals,@),INDEX(sizes,@))',
        'BAYES_WHY_ERROR("ESTIMATE_DATA",INDEX(totals,@),INDEX(spreads,@))',
    )
    _groups.check_entries(book, "item", why)
    check_computed(book, "lows,ranks,log_evidence_differ")
    book.check(
        "There is enough to learn how items differ",
        "can_pool",
        "There is too little data to learn how much items differ, so each stands alone and nothing is "
        "shrunk.",
        warning=True,
    )
