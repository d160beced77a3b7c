"""What both hosts ask of xlbayes, with no host."""

from pathlib import Path

from support.books import workbook
from xlbayes_addin.service import answer


def test_a_values_only_copy_names_its_first_error_and_leaves_no_draft_behind(tmp_path):
    draft = answer("draft", "copy")
    workbook({"B2": "=BETA_POSTERIOR(1,1,12,10)"}).save(draft)
    said = answer("save_values", draft, str(tmp_path / "values.xlsx"))
    assert "It has errors (1). The first, in Sheet!B2" in said
    assert not Path(draft).parent.exists()
