"""What both hosts ask of xlbayes, with no host."""

import os
import subprocess
import sys
from pathlib import Path

from support.books import workbook
from xlbayes_addin.service import answer


def test_a_values_only_copy_names_its_first_error_and_leaves_no_draft_behind(tmp_path):
    draft = answer("draft", "copy")
    workbook({"B2": "=BETA_POSTERIOR(1,1,12,10)"}).save(draft)
    said = answer("save_values", draft, str(tmp_path / "values.xlsx"))
    assert "It has errors (1). The first, in Sheet!B2" in said
    assert not Path(draft).parent.exists()


def test_linear_algebra_gets_one_thread_before_numpy_is_imported():
    code = "import xlbayes_addin, os, sys; print('numpy' in sys.modules, os.environ['OPENBLAS_NUM_THREADS'])"
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).split() == [b"False", b"1"]
