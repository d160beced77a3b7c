"""An answer that an edit has outdated. Calc's order of events cannot be forced, so it is acted here."""

import importlib
import sys
from types import SimpleNamespace
from unittest.mock import Mock, patch

import pytest


@pytest.fixture
def inquiry():
    """The module, which otherwise only LibreOffice's own Python can import."""
    names = ("Base", "XCallback", "XModifyListener", "RuntimeException")
    uno = SimpleNamespace(**{name: type(name, (Exception,), {}) for name in names})
    modules = ("unohelper", "com.sun.star.awt", "com.sun.star.util", "com.sun.star.uno")
    with patch.dict(sys.modules, dict.fromkeys(modules, uno)):
        yield importlib.import_module("xlbayes_addin.libreoffice.in_calc.inquiry")


@pytest.mark.parametrize(("after", "calculations"), [("BLANK", 1), ("ZERO", 0)])
def test_a_first_answer_that_proves_wrong_has_the_document_calculated_again(inquiry, after, calculations):
    def survey(meaning):
        return Mock(meaning=lambda *_: inquiry.Zero[meaning], entries=lambda _: [])

    document = Mock()
    with patch.object(inquiry, "Survey", side_effect=[survey("ZERO"), survey(after)]):
        asked = inquiry.Inquiry(document, None)
        assert asked.meaning_of_zero("PRIOR_TRUNCATE", 1) is inquiry.Zero.ZERO
        asked.modified(None)
    assert not document.calculateAll.called
    with patch.object(inquiry, "enter_all") as enter_all:
        asked.conclude(may_mend=True)
    assert enter_all.call_count == calculations
