"""Paired designs, and what only looks like one."""

import numpy as np
import pytest
from benchmarks.coverage.ab_tests import arms, dates, interval
from scipy import stats

from support.exports import read, save
from xlbayes_reports import Request, make_report
from xlbayes_workbooks.errors import InputError

N = 30
SUBJECT, IS_NEW = np.indices((N, 2)).reshape(2, -1)
_rng = np.random.default_rng(4)
NOISE = _rng.normal(0, 1, 2 * N).round(2)
SCORES = 50 + 5 * _rng.normal(0, 1, N).round(2)[SUBJECT] + NOISE


def paired_by(folder, columns, **options):
    remarks = read(folder, {"arm": arms(IS_NEW), "score": SCORES} | columns, "score", **options).remarks
    return next((each.split()[-1][:-1] for each in remarks if each.startswith("The arms are paired")), None)


@pytest.mark.parametrize("heading", ["subject", "user_id", "query"])
@pytest.mark.parametrize("named", [False, True])
def test_subjects_in_every_arm_pair_the_arms(tmp_path, heading, named):
    columns = {heading: [f"s{each * 7 + 100}" for each in SUBJECT], "date": dates(SUBJECT % 3)}
    assert paired_by(tmp_path, columns, unit=heading if named else None) == heading


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"nr": SUBJECT, "score": 50 + NOISE}, {}),  # only counted in each arm
        ({"user_id": SUBJECT, "score": SCORES[::2].repeat(2)}, {}),  # copied by a join
        ({"country": SUBJECT % 6, "score": 50 + 5 * (SUBJECT % 6) + NOISE}, {}),  # a segment
        ({"user_id": np.r_[SUBJECT[:40], 100:120]}, {}),  # only some are in both
        ({"subject": SUBJECT, "date": dates(IS_NEW * 7 + SUBJECT % 2)}, {}),  # before and after
        ({"subject": SUBJECT}, {"unit": "row"}),
        ({"subject": SUBJECT, "age": SUBJECT % 7 + 30.5}, {"covariates": ("age",)}),
    ],
)
def test_what_only_looks_paired_is_not(tmp_path, columns, options):
    assert paired_by(tmp_path, columns, **options) in (None, "date")


@pytest.mark.parametrize(
    ("rows", "shifts"),
    [
        ([[190, 210], [210, 190], [200, 200]], [[0.2, -0.1], [-0.1, -0.1], [-0.1, 0.2]]),
        ([[10, 10]] * 3, [[0, 0]] * 3),
        ([[300, 100], [100, 200], [200, 300]], [[0, 0]] * 3),
    ],
)
def test_three_stores_an_arm_need_the_users_word_on_slight_evidence(tmp_path, rows, shifts):
    cells = np.arange(6).repeat(np.ravel(rows))
    amounts = 20 + np.ravel(shifts)[cells] + np.resize([1.5, -1.5], len(cells))
    columns = {"store": cells // 2 + 1, "arm": arms(cells % 2), "spend": amounts.round(2)}
    with pytest.raises(InputError, match='--unit "store"'):
        read(tmp_path, columns, "spend")


@pytest.mark.parametrize(("rows", "noise"), [(1, 8), (4, 20)])
def test_the_next_paired_test_has_the_size_that_a_paired_t_test_needs(tmp_path, rows, noise):
    rng = np.random.default_rng(5)
    subject, is_new, _ = np.indices((200, 2, rows)).reshape(3, -1)
    scores = (rng.normal(100, 30, 200)[subject] + rng.normal(0, noise, subject.size)).round(2)
    columns = {"tester": subject + 101, "arm": arms(is_new), "score": scores}
    request = Request(save(tmp_path / "export.csv", columns), "arm", ("score",))
    size = make_report("ab-test", request).compute().named["next_size"]
    gaps = rng.normal(5, noise * np.sqrt(2 / rows), (4000, int(size)))
    power = np.mean(stats.ttest_1samp(gaps, 0, axis=1, alternative="greater").pvalue < 0.05)
    assert power == pytest.approx(0.8, abs=0.07)


def test_yes_or_no_from_many_subjects_gets_mcnemars_width(tmp_path):
    rng = np.random.default_rng(6)
    subject, is_new = np.indices((600, 2)).reshape(2, -1)
    passed = 1 * (rng.random(1200) < rng.beta(0.3, 0.3, 600)[subject])
    columns = {"subject": subject + 101, "arm": arms(is_new), "passed": passed}
    low, high = interval(Request(save(tmp_path / "export.csv", columns), "arm", ("passed",)))
    differing = np.count_nonzero(np.diff(passed.reshape(-1, 2)))
    assert high - low == pytest.approx(3.92 * np.sqrt(differing) / (passed.sum() / 2), rel=0.15)


@pytest.mark.parametrize(("heading", "pairs"), [("tester", "tester"), ("user_id", None)])
def test_uneven_rows_are_a_design_only_for_subjects(tmp_path, heading, pairs):
    rows = np.arange(2 * N).repeat(_rng.integers(1, 6, 2 * N))
    scores = (SCORES[rows] + _rng.normal(0, 1, len(rows))).round(2)
    columns = {heading: SUBJECT[rows] + 500, "arm": arms(IS_NEW[rows]), "score": scores}
    assert paired_by(tmp_path, columns) == pairs
