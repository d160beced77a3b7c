"""Rows that add up the others are no data."""

import pytest
from pytest import approx

import xlbayes_udfs as x

GROUPS = [["a", "PoissonData(events=9, exposure=2)"], ["b", "PoissonData(events=7, exposure=2)"]]


def grouped(labels, counts):
    table = x.GROUP_STATS("poisson", labels.split(","), counts)
    return [[name, text.split(", max_log_lik")[0].removesuffix(")") + ")"] for name, text in table]


@pytest.mark.parametrize(
    ("labels", "counts"),
    [
        ("a,a,b,b,Total", [4, 5, 1, 6, 16]),
        ("Grand Total:,a,a,b,b", [16, 4, 5, 1, 6]),
        ("a,a,a Total,b,b,b Total,Grand Total", [4, 5, 9, 1, 6, 7, 16]),
        ("a,a,Total,b,b,Total,Total", [4, 5, 9, 1, 6, 7, 16]),
    ],
)
def test_totals_are_no_groups(labels, counts):
    assert grouped(labels, counts) == GROUPS


@pytest.mark.parametrize(
    ("labels", "counts"),
    [
        ("partial,total,partial,total", [1, 2, 2, 1]),
        ("partial,total,partial,total", [0, 0, 0, 0]),
        ("good,poor,average", [1, 3, 2]),
        ("minor,major,total loss", [1, 4, 5]),
        ("Partial,Total", [3, 3]),
        ("partial,partial,total,partial,total", [1, 0, 1, 1, 1]),
        ("ALL,AML,CML", [5, 3, 2]),
        ("partial,partial,total,total", [0, 1, 1, 0]),
        ("Total knee,Total knee,Partial knee,Partial knee", [1, 0, 0, 1]),
        ("Shell,Total,BP", [1, 2, 4]),
    ],
)
def test_a_group_may_have_such_a_name(labels, counts):
    assert [name for name, _ in grouped(labels, counts)] == list(dict.fromkeys(labels.split(",")))


def test_a_total_that_adds_up_nothing_is_refused():
    studies = x.ESTIMATE_DATA([1, 2, 4, 2.1], [1, 2, 2, 0.8])
    assert (
        "row 4, which looks like a total"
        in x.HIERARCHICAL_SUMMARY(studies, ["A", "B", "C", "Total (95% CI)"]).message
    )


def test_every_function_with_labels_skips_it():
    labels, values = list("aaabbb"), [4, 5, 6, 5, 4, 8]
    with_total = [*labels, "Total"], [*values, 32]
    assert x.BAYES_FACTOR_ANOVA(*with_total) == x.BAYES_FACTOR_ANOVA(labels, values)
    assert x.BAYES_FACTOR_REGRESSION(*with_total[::-1]) == x.BAYES_FACTOR_REGRESSION(values, labels)
    wide = x.BAYES_FACTOR_ANOVA([["a", "b", "Total"]], [[4, 5, 9], [5, 4, 9], [6, 8, 14]])
    assert wide == approx(x.BAYES_FACTOR_ANOVA(labels, values))
    table = x.HIERARCHICAL_SUMMARY(x.BINOMIAL_DATA([2, 7, 9], [20, 30, 50]), ["N", "S", "Total"])
    assert table.pop(3) == [""] * 6
    assert table == x.HIERARCHICAL_SUMMARY(x.BINOMIAL_DATA([2, 7], [20, 30]), ["N", "S"])


def test_a_model_skips_it_though_no_line_reads_the_labels():
    data = [["site", "k", "n"], ["N", 2, 20], ["S", 7, 30], ["Total", 9, 50]]
    sd = x.BAYES_MODEL([["p", "Beta(1, 1)"], ["k", "Binomial(n, p)"]], data)[1][2]
    assert sd == approx((10 * 42 / 52**2 / 53) ** 0.5, rel=0.03)


def test_total_beside_a_rows_own_name_only_describes_it():
    data = [["item", "loss", "cost"], ["Fire", "Part", 10], ["Flood", "Part", 20], ["Theft", "Total", 30]]
    table = x.BAYES_MODEL([["risk[item]", "Normal(cost, 1)"], ["all", "SUM(risk)"]], data)
    assert table[-1][1] == approx(60, rel=1e-3)
