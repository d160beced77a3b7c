"""`install`, `uninstall` and `doctor`, with LibreOffice's `unopkg` stood in for."""

import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from xlbayes_addin.cli import main
from xlbayes_addin.excel import host as excel
from xlbayes_addin.interpreter import failure_of
from xlbayes_addin.libreoffice import host as libreoffice


def xlbayes(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def unopkg(monkeypatch):
    """Answers as LibreOffice 7.4's does."""
    state = SimpleNamespace(version=None, refusal=None, registered="yes")

    def run(command, **_):
        if state.refusal:
            return subprocess.CompletedProcess(command, 1, b"", state.refusal.encode())
        if command[1] == "add":
            description = zipfile.ZipFile(command[-1]).read("description.xml").decode()
            state.version = description.split('<version value="')[1].split('"')[0]
        if command[1] == "remove":
            state.version = None
        ours = f"Identifier: org.xlbayes\n  Version: {state.version}\n  is registered: {state.registered}\n"
        another = "Identifier: org.xlbayes.other\n  Version: 1\n  is registered: no\n"
        return subprocess.CompletedProcess(command, 0, (ours * bool(state.version) + another).encode(), b"")

    monkeypatch.setattr(libreoffice, "subprocess", SimpleNamespace(run=run, DEVNULL=subprocess.DEVNULL))
    monkeypatch.setattr(libreoffice, "_unopkg_path", lambda: "unopkg")
    monkeypatch.setattr(libreoffice, "_has_python", lambda: True)
    monkeypatch.setattr(libreoffice, "failure_of", lambda _: None)
    monkeypatch.setattr(libreoffice.system_python, "_printed", lambda *_: "")
    return state


def test_into_only_writes_the_files(tmp_path):
    assert xlbayes("install", "--into", tmp_path / "new").exit_code == 0
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["xlbayes.oxt", "xlbayes.xlam"]


def test_installing_does_not_import_xlwings(tmp_path):
    script = "import sys, xlbayes_addin.excel.host as host; host.build(); sys.exit('xlwings' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("command", ["install", "uninstall", "doctor"])
def test_on_a_mac_it_says_what_works_instead(monkeypatch, command):
    monkeypatch.setattr(excel, "sys", SimpleNamespace(platform="darwin"))
    result = xlbayes(command, "excel")
    assert result.exit_code == (1 if command == "doctor" else 2)
    assert "LibreOffice Calc" in result.output


def test_with_no_name_it_installs_wherever_it_can(unopkg, monkeypatch):
    monkeypatch.setattr(excel, "absence", lambda: "Excel is not installed.")
    result = xlbayes("install")
    assert (result.exit_code, result.output.count("Installed in")) == (0, 1)
    assert "Excel is not installed" in result.stderr


def test_libreoffice_from_install_to_uninstall(unopkg, monkeypatch):
    assert "not installed" in xlbayes("doctor", "libreoffice").output
    assert xlbayes("install", "libreoffice").exit_code == 0
    assert xlbayes("doctor", "libreoffice").exit_code == 0
    monkeypatch.setattr("xlbayes_addin.libreoffice.extension.WORKER_COMMAND", ["moved"])
    assert "built for another" in xlbayes("doctor", "libreoffice").output
    assert "Removed" in xlbayes("uninstall", "libreoffice").output
    assert "Not installed" in xlbayes("uninstall", "libreoffice").output


def test_doctor_names_a_python_that_would_mislead_calc(unopkg, monkeypatch):
    xlbayes("install", "libreoffice")
    monkeypatch.setattr(libreoffice.system_python, "is_misled", lambda: True)
    assert "PATH=/usr/bin:$PATH soffice" in xlbayes("doctor", "libreoffice").output


def test_installing_fails_if_the_extension_is_left_turned_off(unopkg):
    unopkg.registered = "no"
    result = xlbayes("install", "libreoffice")
    assert (result.exit_code, "turned off" in result.output) == (1, True)


def test_libreoffices_refusal_is_passed_on(unopkg):
    unopkg.refusal = "ERROR: the lock file exists"
    result = xlbayes("install", "libreoffice")
    assert result.exit_code == 2
    assert "the lock file exists" in result.output


def test_a_libreoffice_without_python_is_told_what_to_install(unopkg, monkeypatch):
    monkeypatch.setattr(libreoffice, "_has_python", lambda: False)
    assert "python3-uno" in xlbayes("install", "libreoffice").output
    assert unopkg.version is None


def test_an_import_that_needs_pythonpath_counts_as_failing(tmp_path, monkeypatch):
    (tmp_path / "stray.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "No module named 'stray'" in failure_of("import stray")
    assert failure_of("import json") is None
