"""The limit on the work within one integral."""

import pytest
from scipy import stats

import xlbayes as xb
from xlbayes.composites.compound import Predictive
from xlbayes.errors import OutOfRange
from xlbayes.numerics import effort

# Its density is an integral, and the evidence integrates that. It is Normal(0, 5).
NESTED = "Predictive(Normal(0, 3), normal, extra=4)"


def evidence():
    return xb.log_evidence(xb.parse(NESTED), xb.EstimateData(2, 12))


def test_inner_integrals_share_one_allowance_and_the_next_call_has_its_own(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(effort, "_FOR_ANY", 200)
        patch.setattr(effort, "_FOR_EACH_ROW", 0)
        assert xb.parse(NESTED).pdf(1) == pytest.approx(stats.norm.pdf(1, 0, 5), rel=1e-8)
        with pytest.raises(OutOfRange, match="too many integrals"):
            evidence()
    assert evidence() == pytest.approx(stats.norm.logpdf(2, 0, 13), rel=1e-8)


def test_the_allowance_grows_with_the_rows(monkeypatch):
    monkeypatch.setattr(effort, "_FOR_ANY", 0)
    x = [k / 100 for k in range(500)]
    rows = Predictive(xb.Normal(x, 3), "normal", extra=4)
    assert rows.pdf(0) == pytest.approx(stats.norm.pdf(0, x, 5), rel=1e-8)
