"""The meta-analysis report, on made-up tables in the shapes that reviews and their software write."""

import math

import pytest

from xlbayes_reports import Request, make_report
from xlbayes_workbooks.errors import InputError

COUNTS = {"Ames": (14, 120, 21, 139), "Boyd": (8, 45, 15, 47), "Chen": (30, 300, 41, 310)}
Z_90 = 1.6448536269514722


def with_effects():
    for name, (a, n1, c, n2) in COUNTS.items():
        log, se = math.log(a / n1 / (c / n2)), math.sqrt(1 / a - 1 / n1 + 1 / c - 1 / n2)
        low, ratio, high = (math.exp(log + z * se) for z in (-1.959963984540054, 0, 1.959963984540054))
        counts = {"name": name, "a": a, "n1": n1, "c": c, "n2": n2, "b": n1 - a, "d": n2 - c}
        counts |= {"low_90": ratio / math.exp(Z_90 * se), "high_90": ratio * math.exp(Z_90 * se)}
        yield counts | {"log": log, "se": se, "v": se * se, "low": low, "ratio": ratio, "high": high}


@pytest.fixture
def report(tmp_path):
    def made(heading, row, ending="", **options):
        path = tmp_path / "studies.csv"
        path.write_text(
            "\n".join([heading, *(row.format(**each) for each in with_effects()), ending]), "utf-8"
        )
        return make_report("meta-analysis", Request(path, **options))

    return made


PLAIN = ("Study,Treated events,Treated total,Control events,Control total", "{name},{a},{n1},{c},{n2}")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (("author,ai,n1i,ci,n2i", PLAIN[1], "Total (95% CI),52,465,77,496"), {}),
        (("trial;event.c;n.c;event.e;n.e", "{name};{c};{n2};{a};{n1}", ";;;;"), {}),
        (("id,author,tpos,tneg,cpos,cneg", "7,{name},{a},{b},{c},{d}"), {}),
        (("Study,Aspirin deaths,Aspirin N,Placebo deaths,Placebo N", PLAIN[1]), {}),
        (
            ("Study,RR,Lower 95% CI,Upper 95% CI,SE", "{name},{ratio},{low},{high},9", "Overall,0.7,0.5,1,9"),
            {},
        ),
        (("Study,Treatment n/N,Control n/N", "{name},{a}/{n1},{c}/{n2}"), {}),
        (("Study,Placebo deaths/total,Aspirin deaths/total", "{name},{c} of {n2},{a} / {n1} (9%)"), {}),
        (("Test,Variant conversions,Variant visitors,Control conversions,Control visitors", PLAIN[1]), {}),
        (
            ("Study,Events 1,Total 1,Events 2,Total 2,Effect", PLAIN[1] + ",0.7", "Stroke,52,465,77,496,0.7"),
            {},
        ),
        (("Study,log RR (SE)", "{name},{log} ({se})"), {}),
        (("Study,Measure,Effect size,Lower,Upper", "{name},RR,{ratio},{low},{high}"), {}),
        (("studlab,logRR,selogRR", "{name},{log},{se}", "Dunn,NA,0.3"), {}),
        (("Study,log(RR),SE", "{name},{log},{se}"), {}),
        (("Study,RR (log),vi", "{name},{log},{v}"), {"sd": "vi"}),
        (("Study,RR (adjusted),SE (log RR)", "{name},{ratio},{se}"), {}),
        (("Study,RR,90% CI lower,90% CI upper", "{name},{ratio},{low_90},{high_90}"), {}),
        (("Study,RR (95% CI)", "{name},{ratio} ({low}-{high})"), {}),
        (("Study,Risk ratio 90% CI", '{name},"{ratio} [{low_90}, {high_90}]"'), {}),
        (("Study,ages,RR,95% CI", "{name},18-65,{ratio},{low} to {high}"), {}),
        (
            ("Study,OR (95% CI),RR (95% CI)", "{name},2 (1-4),{ratio} ({low}; {high})"),
            {"metrics": ("RR (95% CI)",)},
        ),
        (("Study,RR,logRR,SE", "{name},{ratio},{log},{se}"), {}),
        *(
            (("Study,RR,lower,upper", "{name},{ratio},{low},{high}", f"{pooled},0.7,0.5,0.98"), {})
            for pooled in ("Fixed", "D+L Overall", "I-V pooled ES", "Prediction interval")
        ),
        (("Study,logRR,varlogRR", "{name},{log},{v}"), {}),
        (("Study,end,logRR,SE", "{name},a,{log},{se}", "Ames,b,2,1"), {"where": ("end=a",)}),
        (("Study,ln RR,Variance", "{name},{log},{v}"), {}),
        (("who,Risk ratio,spread", "{name},{ratio},{se}"), {"sd": "spread", "group": "who"}),
    ],
)
def test_each_shape_of_one_review_gives_one_answer(report, table, options):
    has_counts = "{a}" in table[1]  # which alone can be weighted by the counts to expect
    plain = report(*PLAIN) if has_counts else report("Study,logRR,SE", "{name},{log},{se}")
    other = report(*table, **options)
    expected, named = plain.compute().named, other.compute().named
    assert named["measure"] == "risk ratio"
    assert named["average_low"] == pytest.approx(expected["average_low"], rel=1e-7)  # pooled to nine digits
    studies = other.lists(named)["studies"]
    assert [study["name"] for study in studies] == list(COUNTS)
    assert [study["high"] for study in studies] == pytest.approx([each["high"] for each in with_effects()])


def test_a_log_beside_the_interval_of_its_ratio_is_refused(report):
    with pytest.raises(InputError, match="outside its own interval"):
        report("Study,logRR,lower,upper", "{name},{log},{low},{high}")


def test_what_is_left_out_is_said(report):
    made = report(
        "Author,Year,yi,sei,Notes", "{name},2001,{log},{se},x", "Dunn,2003,,0.3,\nRE Model,,-0.3,0.1,"
    )
    named = made.compute().named
    assert "Skipped as already pooled: RE Model. Not used: Notes." in made.source
    assert named["status"].startswith("WARNING: Left out for a missing figure: Dunn 2003.")
    assert (named["measure"], named["studies"]) == ("difference", 3)


def test_means_can_be_standardised(report):
    made = report("Study,Ne,Me,Se,Nc,Mc,Sc", "{name},{n1},{a},10,{n2},{c},10")
    assert made.lists(made.compute().named)["studies"][0]["estimate"] == -7
    made = report("Study,n1,mean1,sd1,n2,mean2,sd2", "{name},{n1},{a},10,{n2},{c},10")
    named = made.compute({"measure": "standardised difference"}).named
    assert made.lists(named)["studies"][0]["estimate"] == pytest.approx(-0.7, rel=0.005)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (("Study,OR,SE", "{name},{ratio},{se}"), "of the ratio or of its log"),
        (("Study,smd,estimate,se", "{name},{log},{log},{se}"), "choose one with --value"),
        (("Study,events,total", "{name},{a},{n1}"), "seems to hold one arm"),
        (("Study,r,N", "{name},{a},{n1}"), "seems to hold one arm"),
        (("Study,year,score", "{name},{a},{n1}"), "does not show which columns"),
        (("Study,N,mean,SE,corr", "{name},{n1},{log},{se},0.5"), "does not show which columns"),
        (("Study,effect,se", "{name},{log},{se}", ",-0.4,0.1"), "alone has no name"),
        (("Study,RR (95% CI)", "{name},{ratio} ({low}-{high})", "Dunn,0.5 (0.2)"), "not written like"),
        (("Study,Effect (IQR)", "{name},{ratio} ({low}-{high})"), "does not show which columns"),
        (("Study;MD (95% CI)", "{name};1,200 (1,100 to 1,300)"), "could be 1200 or 1.2"),
        (("Study,treat1,event1,n1,event2,n2", "{name},Placebo,{c},{n2},{a},{n1}"), "treat1 holds Placebo"),
        (("Study,r,N", "{name},1.{a},{n1}"), "between -1 and 1"),
        (("Study,effect,se", "{name},{log},0"), 'row 2 has "0" for se, which must be above 0'),
        (("Study,effect,se", "Total,{log},{se}", "Ames,1,1"), "1 complete studies"),
    ],
)
def test_refusals_say_why(report, table, reason):
    with pytest.raises(InputError, match=reason):
        report(*table)


def test_correlations_are_pooled_as_fishers_z(report):
    made = report("Study,N,r", "{name},{n1},0.{a}")
    named = made.compute({"spread_prior": 0, "threshold": 0.2}).named
    zs, weights = [math.atanh(each) for each in (0.14, 0.8, 0.3)], [117, 42, 297]
    mean, error = sum(z * weight for z, weight in zip(zs, weights, strict=True)) / 456, 456**-0.5
    assert [named["average_median"], named["average_low"]] == pytest.approx(
        [math.tanh(mean), math.tanh(mean - 1.959963984540054 * error)]
    )
    assert named["average_above"] == pytest.approx(math.erfc((math.atanh(0.2) - mean) / error / 2**0.5) / 2)
    assert "the average correlation for" in named["finding_1"]


@pytest.mark.parametrize("heading", ["studyid", "paper", "Article ID"])
def test_several_results_from_one_paper_get_no_finding(report, heading):
    named = report(f"{heading},yi,vi", "7,{log},{v}", "8,0.1,0.2").compute().named
    assert (named["checks_pass"], "share a name" in named["status"]) == (False, True)


def test_means_in_unlike_units_get_no_finding_until_standardised(report):
    made = report(
        "Study,n1,mean1,sd1,n2,mean2,sd2", "{name},{n1},{a},10,{n2},{c},10", "Dunn,50,0.1,0.1,50,0.2,0.1"
    )
    named = made.compute().named
    assert (named["checks_pass"], "different scales" in named["status"]) == (False, True)
    assert made.compute({"measure": "standardised difference"}).named["checks_pass"]


def test_the_finding_names_deaths_and_the_studies_without_any(report):
    made = report("Study,Aspirin deaths,Aspirin N,Placebo deaths,Placebo N", PLAIN[1], "Dunn,0,20,0,20")
    finding = made.compute().named["finding_1"]
    assert finding.startswith("Across 3 studies, the average risk ratio for deaths")
    assert "Left out: 1 more" in finding


def test_a_kind_of_source_does_not_name_a_study(report):
    assert report("studyid,source,yi,vi", "{a},journal,{log},{v}").compute().named["checks_pass"]


def test_printed_differences_keep_their_signs(report):
    texts = ("-1 (-2.5-0.5)", "-3 (-4--2)", "\N{MINUS SIGN}2 [\N{MINUS SIGN}3 \N{EN DASH} \N{MINUS SIGN}1]")
    made = report(
        "Study,MD (95% CI)", "", "\n".join(f"Total Care {at},{text}" for at, text in enumerate(texts))
    )
    studies = made.lists(made.compute().named)["studies"]
    figures = [each[part] for each in studies for part in ("estimate", "low", "high")]
    assert figures == pytest.approx([-1, -2.5, 0.5, -3, -4, -2, -2, -3, -1])


@pytest.mark.parametrize(
    ("heading", "rows", "figures"),
    [
        ("Study;MD (95% CI)", "Ames;0,5 (0,1-0,9)\nBoyd;1,200 (-1, 3,4)", [0.5, 0.1, 0.9, 1.2, -1, 3.4]),
        (
            "Study,MD (95% CI)",
            'Ames,"2 (0.5,3.5)"\nBoyd,"1,200 (900 to 1,500)"',
            [2, 0.5, 3.5, 1200, 900, 1500],
        ),
    ],
)
def test_printed_figures_follow_their_decimal_mark(report, heading, rows, figures):
    made = report(heading, "", rows)
    studies = made.lists(made.compute().named)["studies"]
    assert [each[part] for each in studies for part in ("estimate", "low", "high")] == pytest.approx(figures)
    assert "MD (95% CI) as the estimate and its interval." in made.source


def test_two_studies_leave_no_error_in_any_cell(report):
    assert report("Study,effect,se", "", "Ames,0.5,0.2\nBoyd,0.6,0.3").compute().failures == []


def test_means_with_their_sds_in_one_cell(report):
    apart = report(
        "Study,Drug mean,Drug sd,Drug n,Placebo mean,Placebo sd,Placebo n", "{name},{a},9,{n1},{c},8,{n2}"
    )
    joined = report(
        "Study,Drug mean (SD),Drug n,Placebo mean ± SD,Placebo n", "{name},{a} (9),{n1},{c} ± 8,{n2}"
    )
    assert joined.lists(joined.compute().named) == apart.lists(apart.compute().named)


@pytest.mark.parametrize(("heading", "passes"), [("ES", False), ("difference", True), ("HR", True)])
def test_narrow_ratios_are_not_taken_for_differences(report, heading, passes):
    made = report(f"Study,{heading},LCI,UCI", "{name},1.05,0.98,1.12", "Dunn,0.97,0.90,1.04")
    assert made.compute().named["checks_pass"] is passes


@pytest.mark.parametrize(
    ("heading", "first", "second"), [("Outcome", "Stroke", "Bleeding"), ("Type", "HR", "MD")]
)
def test_unlike_results_are_not_pooled(report, heading, first, second):
    estimate = "RR" if heading == "Outcome" else "Effect"
    with pytest.raises(InputError, match=f'--where "{heading}='):
        report(
            f"Study,{estimate},low,high,{heading}",
            "{name},{ratio},{low},{high}," + first,
            f"D,2,1,4,{second}",
        )
