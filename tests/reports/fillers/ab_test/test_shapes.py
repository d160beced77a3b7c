"""The whole report on each shape of export, against a textbook's answer, and the command's own rules."""

import json
import re
import shlex
from pathlib import Path

import duckdb
import numpy as np
import pytest
from benchmarks.coverage.ab_tests import SHAPES, a_few_users_in_both_arms, arms, by_day, dates, delta_method
from click.testing import CliRunner

from support.exports import save
from xlbayes_addin.cli import main
from xlbayes_reports import make_report

ROOT = Path(__file__).parents[4]
PAGE = (ROOT / "docs" / "reports.md").read_text(encoding="utf-8")


@pytest.fixture
def run(tmp_path):
    def invoke(path, options, template="ab-test"):
        arguments = ["report", template, str(path), *shlex.split(options), "-o", str(tmp_path / "out.xlsx")]
        return CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)

    return invoke


@pytest.fixture
def report(run, tmp_path):
    def results(data, options, template="ab-test"):
        result = run(save(tmp_path / "data.csv", data) if isinstance(data, dict) else data, options, template)
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout)

    return results


@pytest.mark.parametrize("draw", SHAPES.draws, ids=lambda draw: draw.__name__)
def test_a_shape_gets_the_textbooks_answer_with_no_doubt_raised(tmp_path, draw):
    export = draw(np.random.default_rng(1))
    request = export.request(tmp_path)
    named = make_report("ab-test", request).compute().named
    assert (named["checks_pass"], named["checks_warnings"]) == (True, 0), named["status"]
    assert SHAPES.interval(request) == pytest.approx((named["uplift_low"], named["uplift_high"]), rel=1e-6)
    if export.textbook:
        uplift, error = export.textbook
        assert named["uplift"] == pytest.approx(uplift, abs=error / 4)
        assert 0.95 < (named["uplift_high"] - named["uplift_low"]) / (2 * 1.96 * error) < 1.2


def test_users_in_both_arms_get_a_report_with_no_verdict(report):
    rng = np.random.default_rng(2)
    is_new = rng.random(3000) < 0.5
    columns = {
        "user_id": rng.integers(0, 2000, 3000),
        "arm": arms(is_new),
        "won": rng.random(3000) < 0.1 + 0.3 * is_new,
    }
    result = report(columns, "")
    assert (result["checks_pass"], result["ship"]) == (False, False)
    assert "are in both arms" in result["findings"] and "is best" not in result["findings"]
    assert report(columns, "--unit row")["ship"] is True


def test_the_row_that_decides_is_named_with_the_result_without_it(report):
    spend = np.repeat(np.random.default_rng(3).lognormal(2, 1, 2000).round(2), 2)
    spend[41] = 7500
    findings = report({"arm": arms(np.arange(4000) % 2), "spend": spend}, "")["findings"]
    rest = np.arange(4000) != 41
    without, _ = delta_method(spend[rest], 1, np.arange(4000)[rest] % 2 == 1)
    assert "row 43, with 7,500" in findings
    assert float(re.search(r"Without it new is at (\S+)%", findings)[1]) == pytest.approx(
        100 * without, abs=0.1
    )


@pytest.mark.parametrize("metrics", ["--value spend", "--value bought --guardrail spend:-5%"])
def test_a_metric_that_only_buyers_have_holds_a_winner_back(report, metrics):
    rng = np.random.default_rng(4)
    is_new = rng.random(3000) < 0.5
    bought = rng.random(3000) < 0.2 + 0.2 * is_new
    spend = np.where(bought, rng.normal(30 + 9 * is_new).round(2).astype(str), "")
    result = report({"arm": arms(is_new), "bought": bought, "spend": spend}, metrics)
    assert result["ship"] is False
    assert f"spend is empty in {1 - bought.mean():.0%} of the rows" in result["status"]


def test_days_whose_outcome_has_yet_to_come_in_raise_no_doubt(report):
    visitors = np.full((10, 2), 1000)
    columns = by_day(np.random.default_rng(5).binomial(visitors, 0.1), visitors)
    result = report(columns | {"orders": [*columns["orders"][:12], *[""] * 8]}, "")
    assert (result["checks_warnings"], result["rows_left_out"], len(result["days"])) == (0, 8, 6)


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        ("ab-test", "--group variant --group device", "--group is given more than once"),
        ("ab-test", "--cap 5 --cap=6", "--cap is given more than once"),
        ("ab-test", "--failed 1", "no use for --failed"),
        ("coin", "--value bought --value came_back", "no use for a second --value"),
        ("coin", "--guardrail came_back:-3%", "no use for --guardrail"),
    ],
)
def test_an_option_is_never_dropped_in_silence(run, template, options, message):
    result = run(ROOT / "examples" / "checkout_test.csv", options, template)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_tutorials_command_finds_the_truth(report):
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    path, options = re.search(r"xlbayes report ab-test (\S+) (.*) -o ", tutorial).groups()
    result = report(ROOT / path, options)
    segments = {each["name"]: each for each in result["segments"]}
    assert result["ship"] is True
    assert [each["name"] for each in result["metrics"]] == ["bought", "revenue", "came_back"]
    assert len(result["days"]) == 21
    assert result["days"][-1]["uplift"] == pytest.approx(result["uplift"])
    for name, truth in (("phone", 0.3), ("desktop", 0.05)):
        assert segments[name]["uplift_low"] < truth < segments[name]["uplift_high"]


QUERIES = re.findall(r"for\s+`(--group[^`]*)`:\n\n```sql\n(.*?)```", PAGE, re.DOTALL)
FROM_ROWS = [
    "--value bought --date none",
    "--value revenue --date none",
    "--value revenue --value bought --value clicks/sessions --covariate spend_before --by device",
]


def assert_same(ours, theirs):
    for key in ("groups", "metrics", "segments", "days"):
        assert ours[key] == [pytest.approx(each, abs=1e-7) for each in theirs[key]]
    assert (ours["ship"], ours["finding_1"]) == (theirs["ship"], theirs["finding_1"])


@pytest.mark.parametrize(("at", "from_rows"), list(enumerate(FROM_ROWS)))
def test_a_warehouses_totals_give_the_report_that_its_rows_give(report, tmp_path, at, from_rows):
    rng, n = np.random.default_rng(6), 3000
    is_new, before, sessions = rng.random(n) < 0.5, rng.gamma(2, 20, n).round(2), rng.integers(1, 9, n)
    bought = rng.random(n) < 0.3 + 0.05 * is_new
    rows = {
        "variant": arms(is_new),
        "date": dates(rng.integers(0, 5, n)),
        "device": rng.choice(["app", "web"], n),
        "spend_before": before,
        "bought": bought * 1,
        "revenue": (bought * rng.gamma(9, 1 + before / 9)).round(2),
        "sessions": sessions,
        "clicks": rng.binomial(sessions, rng.beta(1, 2, n)),
    }
    path, totals, (options, query) = save(tmp_path / "users.csv", rows), tmp_path / "totals.csv", QUERIES[at]
    with duckdb.connect() as warehouse:
        warehouse.read_csv(str(path)).create_view("assignments")
        warehouse.sql(query).write_csv(str(totals))
    assert_same(report(totals, options), report(path, f"--group variant --size 1 {from_rows}"))


def test_a_warehouses_failures_give_the_report_that_its_rows_give(report, tmp_path):
    rng = np.random.default_rng(7)
    log = {
        "unit": rng.choice(list("XYZ"), 20),
        "failures": rng.poisson(1.5, 20),
        "hours": rng.integers(50, 99, 20),
    }
    path, totals, ((options, query),) = (
        save(tmp_path / "log.csv", log),
        tmp_path / "totals.csv",
        QUERIES[len(FROM_ROWS) :],
    )
    with duckdb.connect() as warehouse:
        warehouse.read_csv(str(path)).create_view("operating_log")
        warehouse.sql(query).write_csv(str(totals))
    expected = report(path, options, "reliability")["groups"]
    assert report(totals, options, "reliability")["groups"] == [pytest.approx(each) for each in expected]


def test_the_first_page_says_what_was_left_out_in_one_line_and_source_says_the_rest(tmp_path):
    export = a_few_users_in_both_arms(np.random.default_rng(8))
    computed = make_report("ab-test", export.request(tmp_path)).compute()
    line = computed.evaluate("A2")
    assert len(line) <= 160 and "Left out, for being in both arms: 20" in line
    assert any(
        "same user_id are taken together" in str(cell) for (cell,) in computed.evaluate("Source!A1:A60")
    )
