"""What a reader sees on merely opening a template in LibreOffice, with the add-in and without."""

from support.libreoffice import running_calc
from support.templates import example
from xlbayes_workbooks.kit import style


def opened(calc, folder, name):
    path = folder / f"{name}.xlsx"
    path.write_bytes(example(name)[2].to_xlsx())
    calc.open(path)


def test_with_the_add_in_the_self_test_passes(tmp_path):
    with running_calc() as calc:
        opened(calc, tmp_path, "self-test")
        assert calc.value("finding_1") == "PASS"


def test_an_axis_follows_the_unit_that_is_typed(tmp_path):
    with running_calc() as calc:
        opened(calc, tmp_path, "birth-rates")
        assert calc.x_axis_titles() == ["Children per woman"]
        calc.enter("unit", "falls per bed")
        assert calc.x_axis_titles() == ["Falls per bed"]


def test_without_the_add_in_a_template_says_how_to_install_it(tmp_path):
    with running_calc(with_extension=False) as calc:
        opened(calc, tmp_path, "self-test")
        assert calc.value("finding_1") == "FAIL"
        opened(calc, tmp_path, "birth-rates")
        assert "xlbayes install" in calc.value("status")
        calc.enter("events_1", 100.0)
        assert calc.value("finding_1") == "No finding: a check fails."


def test_a_typed_number_keeps_its_sign(tmp_path):
    with running_calc(with_extension=False) as calc:
        opened(calc, tmp_path, "bayes-rule")
        for number, shown in ((-40.5, "-40.5"), (0.25, "0.25"), (150000, "150,000")):
            calc.enter("condition", f'=TEXT({number};"{style.TYPED}")')
            assert calc.value("condition") == shown
