"""A long column of texts is read as each text would be alone."""

import random

import pytest

import xlbayes_udfs as cells


@pytest.mark.parametrize("usual", ["Normal(mean=2.5, sd=3)", "Normal(mean=-2e-07, sd=1e+15)"])
@pytest.mark.parametrize(
    "odd",
    [
        "Normal(mean=-7, sd=.5)",
        "Normal(mean=02.5, sd=3)",
        "Normal(mean=-02, sd=3)",
        "Normal(mean=1.2.3, sd=3)",
        "Normal(mean=1-2, sd=3)",
        "Nor1mal(mean=, sd=3)",
        "Normal(mean=2.5, sd=)3",
        "Normal(mean=2.5, sd=3)4",
        "Normal(mean=5e-1, sd=2e+1)",
        "Normal(mean=5e1, sd=2e+1)",
    ],
)
@pytest.mark.parametrize("place", [0, 17, 40])
def test_an_odd_text_among_many(usual, odd, place):
    column = [usual] * 40
    column.insert(place, odd)
    assert cells.POSTERIOR_MEAN(column) == [[cells.POSTERIOR_MEAN(text)] for text in column]


def test_a_range_of_several_blocks_keeps_its_rows_and_blanks():
    successes = [None if row % 9_999 == 0 else float(row % 7) for row in range(25_000)]
    means = cells.POSTERIOR_MEAN(cells.BETA_POSTERIOR(1, 1, successes, 8))
    assert means == [["" if count is None else (count + 1) / 10] for count in successes]


@pytest.mark.parametrize("longest", [3, 15, 22])
def test_whole_numbers_of_every_length_are_read_exactly(longest):
    rng = random.Random(longest)
    numbers = [[rng.randrange(1, 10 ** rng.randint(1, longest)) for _ in "ab"] for _ in range(200)]
    column = [f"Beta({a},{b})" for a, b in numbers]
    assert cells.POSTERIOR_PARAMS(column) == [[float(a), float(b)] for a, b in numbers]
