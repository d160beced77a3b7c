"""`xlbayes report`, from a file to its findings. Expected figures come from scipy.stats and arithmetic."""

import gzip
import json
import math
import random
import statistics
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from scipy import integrate, stats

from xlbayes_addin.cli import main
from xlbayes_workbooks.recalc import compute

TOTALS = "variant,visitors,conversions\ngate_30,44700,8502\ngate_40,45489,8279\n"


def table(heading, rows):
    return heading + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(template, content, *options, output=("-o", "out.xlsx")):
        Path("data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(
            main, ["report", template, "data.csv", *output, *options], catch_exceptions=False
        )

    return invoke


@pytest.fixture
def report(run):
    def results(*arguments):
        result = run(*arguments, "--json")
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout)

    return results


def formulas():
    cells = (cell for sheet in openpyxl.load_workbook("out.xlsx") for cell in sheet._cells.values())
    return " ".join(getattr(cell.value, "text", cell.value) for cell in cells if cell.data_type == "f")


def test_a_yes_no_test_matches_direct_integration(report):
    result = report("ab-test", TOTALS, "--control", "GATE_30")
    arms = stats.beta(8503, 36199), stats.beta(8280, 37211)
    for group, arm, size in zip(result["groups"], arms, (44700, 45489), strict=True):
        assert [group[key] for key in ("n", "mean", "low", "high")] == pytest.approx(
            [size, arm.mean(), *arm.interval(0.95)], rel=1e-9
        )

    def expectation(function):
        return integrate.quad(lambda x: arms[0].pdf(x) * function(x), 0.17, 0.21, epsabs=1e-13)[0]

    assert result["groups"][0]["prob_best"] == pytest.approx(expectation(arms[1].cdf), abs=1e-9)
    for name, share in (("uplift_low", 0.025), ("uplift", 0.5), ("uplift_high", 0.975)):
        assert expectation(lambda x, name=name: arms[1].cdf(x * (1 + result[name]))) == pytest.approx(share)
    assert result["groups"][0]["uplift"] is None
    assert result["findings"].startswith("Stop. gate_30 is best for conversions: the chance is over 99.9%.")
    assert result["safe_to_choose"] is True


def test_a_report_needs_no_add_in_unless_it_is_live(run):
    assert run("ab-test", TOTALS).exit_code == 0
    assert "PROB_BEST(" not in formulas()
    stored = openpyxl.load_workbook("out.xlsx", data_only=True)
    assert stored["Summary"]["A3"].value.startswith("Stop. gate_30 is best")
    assert [cell for sheet in stored for cell in sheet._cells.values() if cell.data_type == "e"] == []
    assert run("ab-test", TOTALS, "--live").exit_code == 0
    assert "PROB_BEST(" in formulas()


@pytest.mark.parametrize("template", ["ab-test", "ranking"])
def test_the_same_rows_in_any_order_give_the_same_bytes(run, template):
    source = random.Random(1)
    rows = [(source.choice(["a", "A", "b ", "C", "d", "e"]), source.uniform(2, 90)) for _ in range(500)]
    outputs = []
    for pack in (bytes, gzip.compress):
        source.shuffle(rows)
        result = run(template, pack(table("arm,revenue", rows).encode()), "--json")
        outputs.append((result.exit_code, result.stdout, Path("out.xlsx").read_bytes()))
    assert outputs[0] == outputs[1]
    assert outputs[0][0] == 0


def test_overdispersed_counts_get_the_width_of_their_own_spread(report):
    source = random.Random(2)
    counts = {arm: [int(source.paretovariate(2.5) * 30) - 30 for _ in range(2000)] for arm in "AB"}
    result = report("ab-test", table("arm,rounds", [(arm, each) for arm in counts for each in counts[arm]]))
    assert result["outcome"] == "counts"
    for group in result["groups"]:
        own = counts[group["name"]]
        assert group["mean"] == pytest.approx(statistics.mean(own), rel=0.002)
        assert group["high"] - group["low"] == pytest.approx(3.92 * stats.sem(own), rel=0.01)


def test_counts_of_unknown_spread_are_never_safe(report):
    result = report("ab-test", "arm,users,rounds\nA,1000,52000\nB,1000,51000\n")
    assert "only if the counts are Poisson" in result["finding_1"]
    assert result["safe_to_choose"] is False


def test_labels_stay_text_and_missing_outcomes_are_counted(report):
    rows = [("=1+1", "yes"), ("001", "no"), ("001", "NA"), ("1", "yes"), ("=1+1", ""), ("gone", "")]
    result = report("ab-test", table("arm,bought", rows * 3), "--control", "001")
    assert [group["name"] for group in result["groups"]] == ["001", "1", "=1+1"]
    assert (result["control_name"], result["rows_used"], result["rows_left_out"]) == ("001", 9, 9)
    assert "Left out: 9 rows with no outcome." in result["findings"]
    assert any("gone" in advice for (advice,) in compute("out.xlsx").named["check_advice"])
    assert "1+1" not in formulas()


def test_something_else_recorded_of_each_user_is_not_taken_for_a_size(report):
    rows = [(at, "AB"[at % 2], 1 + at % 7, at % 3) for at in range(60)]
    result = report("ab-test", table("user_id,arm,sessions,orders", rows), "--value", "orders")
    assert [group["n"] for group in result["groups"]] == [30, 30]


@pytest.mark.parametrize(
    ("heading", "yes", "no", "options"),
    [("users", "yes", "no", "--size users"), ("count", "TRUE", "FALSE", ""), ("frequency", 1, 0, "")],
)
def test_a_table_of_frequencies_is_weighted(report, heading, yes, no, options):
    rows = [("A", yes, 50), ("A", no, 950), ("B", yes, 90), ("B", no, 910)]
    result = report(
        "ab-test", table(f"arm,converted,{heading}", rows), "--value", "converted", *options.split()
    )
    assert [group["mean"] for group in result["groups"]] == pytest.approx([51 / 1002, 91 / 1002])


@pytest.mark.parametrize(("failed", "fine"), [("failed", "running"), ("Failure", "Success")])
def test_in_reliability_a_failure_is_the_event(report, failed, fine):
    rows = [("P1", 100, failed), ("P2", 300, fine), ("P3", 250, failed)]
    result = report("reliability", table("unit,hours,status", rows))
    assert (result["failures"], result["exposure"]) == (2, 650)


def test_a_lopsided_split_is_unsafe_until_it_is_planned(run):
    lopsided = "arm,users,orders\nnew,9000,900\nControl,1000,130\n"
    result = run("ab-test", lopsided, "--require", "safe_to_choose")
    assert result.exit_code == 3
    assert "differ from the plan" in result.stdout
    assert "is estimated at 10.0% against 13.1% for Control:" in result.stdout
    plan = ["--set", "planned_1=10", "--set", "planned_2=90"]
    assert run("ab-test", lopsided, *plan, "--require", "safe_to_choose").exit_code == 0


def test_reliability_matches_the_gamma_formulas(report):
    log = "plant,trips,hours\nNorth,3,4000\nSouth,0,2500\nNorth,6,5000\nIdle,0,0\n"
    result = report("reliability", log, "--set", "mission=500", "--set", "target_mtbf=2000")
    idle, north, south = result["groups"]
    assert idle["mean"] is None
    for group, rate in ((north, stats.gamma(9.5, scale=1 / 9000)), (south, stats.gamma(0.5, scale=1 / 2500))):
        assert [group["mean"], group["low"], group["high"]] == pytest.approx(
            [rate.mean(), *rate.interval(0.95)]
        )
    assert south["mean"] < south["pooled_mean"] < north["pooled_mean"]
    assert result["mtbf_bound"] == pytest.approx(2 * 11500 / stats.chi2.ppf(0.95, 19))
    assert result["survival"] == pytest.approx((11500 / 12000) ** 9.5)
    following = stats.nbinom(9.5, 11500 / (11500 + result["next_exposure"]))
    assert [result["next_failures_low"], result["next_failures_high"]] == list(following.interval(0.95))
    assert result["demonstration_exposure"] == pytest.approx(1000 * stats.chi2.ppf(0.9, 1))


def test_a_column_of_times_is_a_failure_each(report):
    result = report("reliability", "rownames,hours\n1,30\n2,50\n3,120\n")
    assert (result["failures"], result["exposure"]) == (3, 200)


def test_ranking_beats_raw_rates_and_its_intervals_cover(report):
    source = random.Random(4)
    truth = {f"item {at}": source.betavariate(4, 12) for at in range(400)}
    sizes = {name: source.choice([2, 5, 20, 100]) for name in truth}
    rows = [
        (name, size, sum(source.random() < truth[name] for _ in range(size))) for name, size in sizes.items()
    ]
    result = report("ranking", table("item,views,clicks", rows))
    groups = result["groups"]
    errors = {
        key: math.fsum((each[key] - truth[each["name"]]) ** 2 for each in groups)
        for key in ("mean", "observed")
    }
    assert errors["mean"] < errors["observed"] / 3
    assert (
        0.92 < statistics.mean(each["low"] <= truth[each["name"]] <= each["high"] for each in groups) < 0.98
    )
    assert [each["rank"] for each in groups] == [
        1 + sum(other["mean"] > each["mean"] + 1e-11 for other in groups) for each in groups
    ]
    assert result["items_differ"] is True


def test_items_with_no_spread_are_not_given_a_winner(report):
    source = random.Random(5)
    rows = [(at, 10, sum(source.random() < 0.3 for _ in range(10))) for at in range(200)]
    result = report("ranking", table("item,n,wins", rows))
    assert "order means little" in result["finding_1"]
    assert result["groups"][0]["mean"] - result["groups"][-1]["mean"] < 0.1


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        ([0, 1, 1], "yes/no"),
        ([3, 4, 5, 5], "averages"),
        ([0, 0, 1, 2], "counts"),
        ([0, 0, 0, 90], "averages"),
    ],
    ids=["clicks", "stars", "Poisson counts", "overdispersed counts"],
)
def test_ranking_picks_a_model_that_fits(report, values, outcome):
    source = random.Random(6)
    rows = [(source.randrange(8), source.choice(values)) for _ in range(200)]
    assert report("ranking", table("item,y", rows))["outcome"] == outcome


def test_coin_and_birth_rates_take_a_file(report):
    (coin,) = report("coin", "H\nT\nH\nheads\n")["groups"]
    assert (coin["n"], coin["mean"]) == (4, pytest.approx(5 / 8))
    groups = report(
        "birth-rates",
        "degree,children,women\nnone,217,111\nBA,66,44\n",
        "--value",
        "children",
        "--size",
        "women",
    )["groups"]
    assert [(each["name"], each["mean"]) for each in groups] == [
        ("BA", pytest.approx(68 / 45)),
        ("none", pytest.approx(219 / 112)),
    ]
    assert groups[1]["prob_best"] == pytest.approx(0.9725601)


@pytest.mark.parametrize(
    ("template", "content", "options", "message"),
    [
        ("ab", TOTALS, "", "The reports are: ab-test,"),
        ("ab-test", "arm,day1,day7\nA,1,0\nB,0,1\n", "", "--value. Its columns are: arm, day1, day7."),
        ("ab-test", "city,shop,sold\nA,x,1\nB,z,0\n", "", "--group. Its columns are"),
        ("ranking", "name,hits,avg,n\nA,18,0.4,367\nB,17,0.3,426\n", "--value hits", "--size 1"),
        ("ab-test", TOTALS, "--control gate_50", "The groups are: gate_30, gate_40."),
        ("ab-test", TOTALS, "--value visitors --size VISITORS", "a different column"),
        ("ab-test", TOTALS.replace("8279", "82790"), "", 'row 3 has "82790" for conversions, which is more'),
        ("ab-test", TOTALS.replace("8502", "0.19"), "", "not a rate"),
        ("ab-test", "arm,sold\nA,120\nB,150\n", "", "look like totals"),
        ("ab-test", "arm,sold\nA,1\nA,0\n", "", "only one group"),
        ("ab-test", "arm,sold\n", "", "no rows below its headings"),
        ("ab-test", "arm,sold\nA,NA\nB,\n", "--value sold", "no row with an outcome"),
        ("ab-test", "arm,sold\nA,yes\nA,2\nB,no\n", "", 'row 3 has "2"'),
        ("ab-test", "arm,n,total,sd\nA,9,90,2\nB,9,80,2\n", "", "looks like a total"),
        ("ab-test", TOTALS, "--set threshold=5", "The input threshold"),
        ("ab-test", TOTALS, "--live --values", "one or the other"),
        ("reliability", "unit,failures\nA,1\n", "", "holds the exposure"),
        ("reliability", "unit,failures,hours\nA,-1,5\n", "", "cannot be negative"),
        ("coin", "flight,damage\n1,0\n2,NA\n3,Lost\n4,1\n", "--value damage", 'row 4 has "Lost"'),
        ("ab-test", "arm,won,users\nA,1,50\nA,0,950\nB,1,90\nB,0,910\n", "", "how often each 1 and 0"),
        ("ab-test", "arm,won,users\nA,yes,50\nA,no,950\nB,yes,90\nB,no,910\n", "", "--size"),
        ("birth-rates", "group,kids,freq\nA,2,50\nB,3,90\n", "--size freq", "how often each value"),
        ("ranking", "product,rating,reviews\nA,4,50\nB,5,90\n", "", "needs its SD"),
        ("reliability", "unit,failures,repair_cost\nA,1,70\nB,2,30\n", "", "holds the exposure"),
        ("reliability", "unit,failures,downtime_hours\nA,1,70\nB,2,30\n", "", "holds the exposure"),
        ("reliability", "unit,failures,hours\nA,2,50\nA,3,50\nA Total,5,100\n", "", "like a subtotal"),
        ("coin", "1\n0\n1\nvoid\n0\n1\n", "", 'row 4 has "void"'),
        ("ab-test", "A,1\nB,0\nA,void\nB,0\nA,1\nA,0\nB,1\n", "", "no heading row"),
        ("coin", TOTALS, "--control gate_30", "no use for --control"),
    ],
)
def test_a_doubtful_request_stops_with_its_remedy(run, template, content, options, message):
    result = run(template, content, *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not Path("out.xlsx").exists()


DAILY = table(
    "variant,day,emails,conversions", [(arm, day, 1000, 50 + day) for arm in "AB" for day in (1, 2)]
)
FLAGS = [(arm, row % 2) for arm in "AB" for row in range(40)]


@pytest.mark.parametrize(
    ("template", "content", "options", "message"),
    [
        ("ab-test", DAILY, ["--value", "conversions"], "--size"),
        ("ranking", "team,wins,games\nA,9,10\nB,30,100\nC,20,40\n", [], "--size"),
        ("birth-rates", "group,children,women\nA,217,111\nB,66,44\n", ["--value", "children"], "--size"),
        ("ab-test", "variant,users,conv %\nA,1000,5\nB,1000,7\n", [], "looks like a rate"),
        ("ab-test", table("variant,converted", [*FLAGS, ("B", -999)]), [], 'row 82 has "-999"'),
        ("ab-test", table("variant,converted", [*FLAGS, ("B", 9)]), [], 'row 82 has "9"'),
    ],
    ids=["emails", "games", "women", "percent", "code", "slip"],
)
def test_a_file_that_could_be_misread_stops(run, template, content, options, message):
    result = run(template, content, *options)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("template", ["ab-test", "ranking"])
@pytest.mark.parametrize(
    ("heading", "options"),
    [
        ("successes,failures", ()),
        ("conversions,non_converting_users", ()),
        ("emails_opened,emails_not_opened", ()),
        ("yes,no", ()),
        ("Up votes,Down votes", ("--value", "up votes")),
        ("failed,passed", ("--value", "failed", "--size", "passed", "--best", "lowest")),
    ],
)
def test_successes_beside_failures_are_out_of_both(report, template, heading, options):
    result = report(template, table(f"arm,{heading}", [("A", 100, 900), ("B", 700, 300)]), *options)
    assert [each["n"] for each in result["groups"]] == [1000, 1000]
    assert sorted(each["mean"] for each in result["groups"]) == pytest.approx([0.1, 0.7], abs=0.005)


@pytest.mark.parametrize(
    ("value", "size"),
    [
        ("Emails opened", "No. of emails"),
        ("orders_returned", "no_orders"),
        ("yes", "No of users"),
        ("conversions", "NoOfConversations"),
    ],
)
def test_no_for_number_is_not_a_negation(report, value, size):
    content = table(f"arm,{value},{size}", [("A", 100, 900), ("B", 200, 900)])
    result = report("ab-test", content, "--value", value, "--size", size)
    assert [each["n"] for each in result["groups"]] == [900, 900]


def test_the_subjects_of_emails_can_be_the_arms(report):
    content = table("subject,sent,opened", [("Hello", 1000, 200), ("Sale", 1000, 260)])
    assert report("ab-test", content)["leader"] == "Sale"


@pytest.mark.parametrize(
    ("template", "content", "options", "message"),
    [
        ("ab-test", "control,treatment\n1,0\n0,1\n1,1\n0,0\n", (), "two arms side by side"),
        ("birth-rates", "day,A_events,B_events\n1,4,5\n2,7,3\n", (), "two arms side by side"),
        ("ranking", table("team,wins,draws,losses", [(t, 5, 3, 2.0) for t in "aabb"]), (), "--size"),
        ("ab-test", "arm,n,mean,std_error\nA,99,50,.5\nB,99,52,.5\n", (), "SD of one observation"),
        ("ranking", "item,metric,value\nA,sales,5\nA,visits,90\nB,sales,7\n", (), '"metric=sales"'),
        ("ab-test", "arm,time,score\nA,Pre,5\nA,Post,9\nB,Pre,7\nB,Post,8\n", (), '"time=Post"'),
        ("ranking", "item,weight\nA,5.5\nA,-999\nB,7\nB,6\n", (), "code for no answer"),
        ("ab-test", "arm,age,subscriber\nA,31,1\nA,45,0\nB,28,0\nB,52,1\n", (), "holds the outcome"),
        ("ranking", "school,student,passed\nA,90,50\nB,70,60\n", ("--value", "passed"), "--size"),
        ("ab-test", "subject,arm\n1,A\n2,A\n3,B\n4,B\n", (), "holds the outcome"),
        ("reliability", "unit,failed,passed\na,4,60\nb,5,50\n", (), "must count them all"),
        (
            "ab-test",
            "arm,wins,losses,x\nA,5,4,1\nB,6,3,2\n",
            ("--size", "losses", "--value", "wins", "--value", "x"),
            "all the trials",
        ),
    ],
)
def test_columns_that_mean_something_else_are_not_misread(run, template, content, options, message):
    result = run(template, content, *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_arms_may_be_marked_by_a_column_each(report):
    rows = [(n % 2, 1 - n % 2, int(n % 3 == 0)) for n in range(60)]
    assert [
        each["n"] for each in report("ab-test", table("treatment,control,converted", rows))["groups"]
    ] == [
        30,
        30,
    ]


def test_a_total_under_a_longer_name_is_not_a_group(report):
    result = report("reliability", "unit,failures,hours\nA,5,1000\nB,7,1000\nFleet total,12,2000\n")
    assert [group["name"] for group in result["groups"]] == ["A", "B"]


def test_an_unwanted_outcome_is_not_safely_highest_by_default(report):
    content = "variant,users,churned\nA,1000,50\nB,1000,100\n"
    assert "--best lowest" in report("ab-test", content)["findings"]
    assert "--best lowest" not in report("ab-test", content, "--best", "lowest")["findings"]


def test_money_over_users_is_not_read_as_successes(report):
    result = report("ab-test", "variant,users,revenue\nA,1000,700\nB,1000,820\n")
    assert (result["outcome"], result["safe_to_choose"]) == ("counts", False)


@pytest.mark.parametrize(("buyers", "warns"), [(3, True), (100, False)])
def test_an_average_that_rests_on_a_few_values_gets_a_warning(report, buyers, warns):
    rows = [(arm, 19.99 * (user < buyers)) for arm in "AB" for user in range(1000)]
    assert (stats.skew([row[1] for row in rows]) ** 2 * 25 > 1000) == warns
    assert ("A few large values" in report("ab-test", table("arm,revenue", rows))["status"]) == warns


def test_a_rate_beside_its_counts_is_not_a_rival_outcome(report):
    result = report("ab-test", "variant,visitors,conversions,conversion rate\nA,98,9,9.2%\nB,98,4,4.1%\n")
    assert [group["mean"] for group in result["groups"]] == pytest.approx([0.1, 0.05])


@pytest.mark.parametrize("control", ["B (control)", "Kontrolle", "exp12_ctrl"])
def test_a_control_is_known_by_its_name(report, control):
    assert report("ab-test", f"arm,users,orders\nA,90,9\n{control},90,7\n")["control_name"] == control


def test_a_slower_arm_is_not_best_without_a_warning(report):
    rows = [(arm, time + extra) for arm, extra in (("A", 0), ("B", 50)) for time in (200.5, 210, 220)]
    assert "--best lowest" in report("ab-test", table("arm,latency_ms", rows))["status"]


@pytest.mark.parametrize(
    ("column", "events"),
    [("status", "failures"), ("failed", "failures"), ("Number of Trips", "trips"), ("n_leaks", "leaks")],
)
def test_reliability_names_its_events_in_plain_words(report, column, events):
    result = report("reliability", f"unit,hours,{column}\nA,100,1\nB,400,1\n")
    assert result["finding_1"].startswith(f"The mean time between {events} is 200 hours")


@pytest.mark.parametrize(("size", "unit"), [("hours", "hour"), ("40", "unit of exposure")])
def test_a_rate_is_per_one_unit_of_its_exposure(report, size, unit):
    result = report("birth-rates", "site,falls,hours\nA,9,40\nB,5,40\n", "--value", "falls", "--size", size)
    assert result["unit"] == f"falls per {unit}"


def test_a_note_below_a_table_is_named(report):
    assert (
        'skipped, from "Source: the warehouse"' in report("coin", "1\n0\nSource: the warehouse\n")["findings"]
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_read_like_a_file(tmp_path, pack):
    command = ["report", "coin", "-", "-o", str(tmp_path / "out.xlsx"), "--json"]
    result = CliRunner().invoke(main, command, input=pack(b"H\nT\nH\n"))
    assert json.loads(result.stdout)["tosses_used"] == 3


def test_long_names_stay_apart_and_in_view(report):
    names = [f"The northern region of the company - site {site}" for site in "AB"]
    content = table("group,events,exposure", [(name, 20, 100) for name in names])
    assert [group["name"][-6:] for group in report("birth-rates", content)["groups"]] == ["site A", "site B"]
    report("ab-test", content)
    book = openpyxl.load_workbook("out.xlsx")
    for tab in ("Summary", "Comparison", "Priors", "Split"):
        assert book[tab].column_dimensions["A"].width > len(names[0])


def test_long_names_do_not_push_a_chart_over_the_edge_of_the_page(report):
    report("ranking", table("item,n,wins", [("long name " * 6 + str(at), 50, 5 * at) for at in range(6)]))
    assert openpyxl.load_workbook("out.xlsx")["Summary"].page_setup.fitToWidth in (
        1,
        None,
    )  # its default is 1


def test_rare_events_are_predicted_over_enough_exposure_to_see_some(report):
    result = report("birth-rates", "site,events,hours\nA,12,250000\nB,3,90000\n")
    assert 1 < result["next_exposure"] * 15 / 340000 < 10


def test_a_german_export(report):
    content = "Variante;Umsatz\n" + "".join(
        f"{arm};{n},50 €\n" for arm in ("Größer", "Übrig") for n in (1, 2, 6)
    )
    groups = report("ab-test", content.encode("cp1252"))["groups"]
    assert [(group["name"], group["mean"]) for group in groups] == [("Größer", 3.5), ("Übrig", 3.5)]


def test_no_file_is_replaced_by_accident(run):
    assert "its own data" in run("ab-test", TOTALS, output=("-o", "data.csv")).stderr
    Path("ab-test-report.xlsx").write_text("mine")
    assert run("ab-test", TOTALS, output=()).exit_code == 2
    assert Path("ab-test-report.xlsx").read_text() == "mine"
