"""The rules for every function: broadcasting, blanks and errors."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xlbayes_udfs as x
from support.densities import COMPOSITES, FAMILIES
from xlbayes import CategoryData
from xlbayes_udfs import FUNCTIONS, CellError
from xlbayes_udfs.boundary.results import as_table
from xlbayes_udfs.cells import FAULT, flat
from xlbayes_udfs.registry import row_by_row

NUM, VALUE, NA = CellError("#NUM!"), CellError("#VALUE!"), CellError("#N/A")


def column(*cells):
    return [[cell] for cell in cells]


def test_a_column_with_a_row_gives_a_grid():
    grid = x.POSTERIOR_CDF(column("Uniform(0, 1)", None, "Uniform(0, 2)"), [[0.5, 1]])
    assert grid == [[0.5, 1], ["", ""], [0.25, 0.5]]


def test_each_bad_row_gets_its_own_error():
    cells = column(
        "Beta(1, 3)",
        "Beta(-1, 3)",
        "Bta(1, 3)",
        NA,
        " ",
        2.0,
        "Cauchy(0, 1)",
        "gamma(2;4)",
        "PoissonData(1, 1)",
    )
    assert x.POSTERIOR_MEAN(cells) == column(0.25, NUM, VALUE, NA, "", VALUE, NUM, 0.5, VALUE)


@pytest.mark.parametrize(
    "odd",
    [
        "Beta(1, 000)",
        "Beta(1, )",
        "Beta(1,5 3)",
        "Beta(1.2.3, 3)",
        "Beta(1, 3)4",
        "4Beta(1, 3)",
        "Be-ta(1, 3)",
        "Beta(1, 3)\0Beta(1, 3)",
    ],
)
@pytest.mark.parametrize("row", range(3))
def test_a_text_that_differs_only_in_digits_is_read_on_its_own(odd, row):
    cells = ["Beta(1, 3)"] * 3
    cells[row] = odd
    assert flat(x.POSTERIOR_MEAN(column(*cells))) == list(map(x.POSTERIOR_MEAN, cells))


def test_each_error_names_its_own_value():
    errors = flat(x.BINOMIAL_DATA(column(12, 1, 15), 10))
    assert "successes is 12" in errors[0].message
    assert "successes is 15" in errors[2].message


def test_a_blank_beside_a_number_is_an_error_but_a_blank_row_is_empty():
    assert x.BETA_POSTERIOR(1, 1, column(1, None, ""), column(2, 2, None)) == column(
        "Beta(alpha=2, beta=2)", VALUE, ""
    )


def test_a_blank_optional_argument_is_the_default():
    expected = pytest.approx(np.array([[0.025, 0.975], [0.25, 0.75]]))
    assert x.CREDIBLE_INTERVAL(column("Beta(1, 1)", "Beta(1, 1)"), column(None, "50%"), "") == expected


def test_a_row_result_fills_its_width_with_an_error_or_a_blank():
    rows = x.POSTERIOR_PARAMS(column("Poisson(2)", "PERT(1, 2, 3)", "oops", None))
    assert rows == [[2, "", ""], [1, 2, 3], [VALUE] * 3, [""] * 3]


@pytest.mark.parametrize(
    ("result", "code", "words"),
    [
        (x.POISSON_DATA(column(1, 2), column(1, 2, 3)), VALUE, "equal length"),
        (x.CREDIBLE_INTERVAL([["Beta(1, 1)", "Beta(1, 1)"]]), VALUE, "give a column"),
        (x.POSTERIOR_SAMPLE("Beta(1, 1)", column(1, 2), 1), VALUE, "draws is 2 by 1"),
        (x.POSTERIOR_MEAN("Beta(1, 1)", 2), VALUE, "at most 1"),
        (x.POSTERIOR_MEAN(), VALUE, "distribution is blank"),
        (x.POSTERIOR_PDF("Beta(1, 1)", "1,234"), VALUE, 'x is "1,234"'),
        (x.POSTERIOR_PDF("Beta(1, 1)", math.nan), NUM, "finite"),
        (x.POSTERIOR_PDF("Beta(0.5, 1)", 0), NUM, "infinite"),
        (x.POSTERIOR_QUANTILE("Normal(0, 1)", 1), NUM, "infinite"),
        (x.POSTERIOR_MEAN("LogNormal(0, 100)"), NUM, "infinite"),
        (x.POSTERIOR_MEAN("Dirichlet(1, 2)"), NUM, "POSTERIOR_MARGINAL"),
        (x.POSTERIOR_PREDICTIVE(0, "exponential"), NUM, "undefined"),
        (x.BAYES_FACTOR_TTEST([4, 6, 7], 5), VALUE, "x minus it"),
        (x.POSTERIOR_MEAN("Jeffreys"), NUM, "improper"),
        (x.GAMMA_POSTERIOR(1, 1e308, 1, 1e308), NUM, "too large"),
        (x.BINOMIAL_DATA(0.05, 100), NUM, "not a rate"),
        (x.BAYES_FACTOR(0.4, 0.5, "BinomialData(1, 2)", 2), VALUE, "log is 2"),
        (x.BAYES_FACTOR("Beta(1, 1)", 0.5, "BinomialData(7000, 7000)"), NUM, "set log to TRUE"),
        (x.CREDIBLE_INTERVAL("Beta(1, 1)", 95), NUM, "write 95% as 0.95"),
        (x.CREDIBLE_INTERVAL("Beta(1, 1)", 0.9, "hpd"), VALUE, '"central", "hdi"'),
        (x.POSTERIOR_SAMPLE("Beta(1, 1)", 1e9, 1), NUM, "1,048,576"),
        (x.POSTERIOR_PDF(column(*["Beta(1, 1)"] * 3000), [[0.5] * 3000]), NUM, "5,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(result, code, words):
    assert result == code
    assert words in result.message


@pytest.mark.parametrize("cell", [7, "7", " 7\N{NO-BREAK SPACE}", "7,0", "700%", 0.07 * 100, np.int64(7)])
def test_a_count_in_any_form(cell):
    assert (
        x.POISSON_DATA(cell, 1)
        == x.POISSON_DATA(column(cell, 1), 1)[0][0]
        == "PoissonData(events=7, exposure=1)"
    )


def test_a_fault_in_our_own_code_is_not_a_refusal():
    @row_by_row
    def broken(number: float) -> float:
        return [][int(number)]

    assert broken(1) == CellError(FAULT)


def test_rows_whose_results_differ_in_form():
    assert x.POSTERIOR(
        "Mixture(1*0, 1*1, 2*0.5)", column("BinomialData(1, 1)", "BinomialData(1, 2)")
    ) == column("Mixture(0.5*1, 0.5*0.5)", "Mixture(1*0.5)")
    assert x.PRIOR_TRUNCATE("Normal(0, 1)", column(0, None, 0), column(None, 1, 1)) == column(
        "Truncated(Normal(0, 1), low=0)",
        "Truncated(Normal(0, 1), high=1)",
        "Truncated(Normal(0, 1), low=0, high=1)",
    )


READERS = {
    "POSTERIOR_MEAN": (),
    "POSTERIOR_SD": (),
    "POSTERIOR_MODE": (),
    "POSTERIOR_MEDIAN": (),
    "POSTERIOR_PDF": (1,),
    "POSTERIOR_PROB": (0.5, 3),
    "PROB_GREATER": ("Gamma(3, 2)",),
    "PRIOR_TRUNCATE": (0.5,),
    "POSTERIOR": ("PoissonData(3, 2)",),
    "LOG_EVIDENCE": ("PoissonData(3, 2)",),
    "POSTERIOR_PREDICTIVE": ("poisson",),
    "CREDIBLE_INTERVAL": (0.8, "hdi"),
}


@pytest.mark.parametrize("name", READERS)
def test_a_range_equals_its_cells_one_at_a_time(name):
    texts = [known.text for known in FAMILIES + COMPOSITES]
    # A twin with other digits shares its array with the original.
    texts += [text.replace("2", "3").replace("9", "8") for text in texts]
    together = FUNCTIONS[name](column(*texts), *READERS[name])
    for text, row in zip(texts, together, strict=True):
        alone = as_table(FUNCTIONS[name](text, *READERS[name]))[0]
        for mine, expected in zip(row, alone, strict=False):
            assert mine != CellError(FAULT), mine.message
            assert mine == (
                pytest.approx(expected, rel=1e-8, abs=1e-9) if type(expected) is float else expected
            ), text


CELLS = st.sampled_from(
    [
        *(None, "", True, NA, "oops", "{0}", "H", "hdi", "sd", "greater", "mean", "Beta", "Dirichlet"),
        *(0.0, 1.0, 2.0, -1.0, 0.3, 0.95, 7.0, 1e-300, 1e300, -1e300),
        *("coin", "poisson", "normal", "categorical", "exponential", "uniform", "lognormal"),
        *("Beta(2, 3)", "Beta(0, 0)", "Gamma(2, 1)", "Normal(0, 1)", "Flat", "Jeffreys", "Dirichlet(1, 2)"),
        *("Poisson(0)", "NormalGamma(0, 1, 1, 1)", "Mixture(1*0.5, 1*Beta(2, 2))", "Ratio(1, Gamma(2, 1))"),
        *(
            "BinomialData(3, 9)",
            "PoissonData(0, 0)",
            "NormalData(1, 2, 0)",
            "CategoryData(1, 2)",
            "EstimateData(0)",
        ),
    ]
)
GRIDS = st.integers(1, 2).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=3)
)


@pytest.mark.parametrize("name", FUNCTIONS)
@settings(max_examples=15)
@given(data=st.data())
def test_no_cell_content_raises_or_gives_nan(name, data):
    arguments = data.draw(st.lists(CELLS | GRIDS, max_size=len(FUNCTIONS[name].parameters)))
    for cell in flat(as_table(FUNCTIONS[name](*arguments))):
        assert type(cell) in (str, bool, CellError) or (type(cell) is float and math.isfinite(cell))
        assert cell != CellError(FAULT), cell.message


@pytest.mark.parametrize("rows", [[[1.0, 2.0], [3.0]], [[1.0], [2.0, 3.0]], [[1.0, 2.0], 3.0]])
def test_rows_of_unequal_length_are_refused(rows):
    assert "equal length; pad" in x.BINOMIAL_DATA(rows, 10).message


def test_lists_tuples_and_lone_cells_all_make_rows():
    assert x.POSTERIOR_MEAN([["Beta(1, 3)"], ("Beta(1, 1)",), "Beta(3, 1)"]) == column(0.25, 0.5, 0.75)


def test_text_that_its_digits_make_too_long_for_a_cell_is_an_error():
    def counts(each):
        return row_by_row(lambda: CategoryData(*[each] * 2500))()

    assert len(counts(1)) < 10_000
    assert "longer than" in counts(10**14).message
