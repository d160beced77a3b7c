"""The `xlbayes` command, as a user runs it on Windows."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import uuid
import venv
import winreg
from pathlib import Path

import ntsecuritycon
import pytest
import win32api
import win32security
from click.testing import CliRunner

from support import automation  # noqa: F401  (it starts Wine's desktop)
from support.books import stored, workbook
from support.uv_tool import CLONE, install_as_a_tool
from xlbayes_addin.cli import main
from xlbayes_addin.excel import dll, host, windows

PROGRAM = Path(sysconfig.get_path("scripts"), "xlbayes.exe")
OFFICE = r"Microsoft\Office\16.0"
DEFENDER_RULES = r"Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
NO_CHILDREN, NO_WIN32 = "D4F940AB-401B-4EFC-AADC-AD5F3C50688A", "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b"
OUTSIDE_ANY_CODE_PAGE = "Ζωή 李 Łęcka"

needs_excel = pytest.mark.skipif(not (windows.has_excel() or os.environ.get("CI")), reason="no Excel")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user's folder, so that no test touches the real add-in."""
    folder = tmp_path / "Zoë d'Arc & Müller"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    return folder


def run(*command, expect=0):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300, check=False)
    said = done.stdout + done.stderr
    assert done.returncode == expect, said.decode("utf-8", "replace")
    return said.decode("utf-8").strip()


def test_eval_takes_a_star_for_times(home):
    (home / "2023").mkdir()
    assert run(PROGRAM, "eval", "2*3") == "6"


def test_a_message_through_a_pipe_keeps_its_letters(home):
    assert "Ζωή 李" in run(PROGRAM, "new", "Ζωή 李", expect=2)


def test_new_and_recalc(home):
    run(PROGRAM, "new", "coin", "-o", "pièce.xlsx")
    run(PROGRAM, "recalc", home / "pièce.xlsx", "--values", "-o", "李.xlsx")
    assert stored((home / "李.xlsx").read_bytes()) == stored((home / "pièce.xlsx").read_bytes())


def test_report(home):
    rows = ["arm,bought", *["témoin,0"] * 90, *["témoin,1"] * 10, *["李,0"] * 70, *["李,1"] * 30]
    (home / "données.csv").write_text("\n".join(rows), encoding="utf-8")
    options = ["--group", "arm", "--value", "bought", "--control", "témoin", "--json", "-o", "résultat.xlsx"]
    said = run(PROGRAM, "report", "ab-test", "données.csv", *options)
    assert "李" in json.loads(said.splitlines()[0])["findings"]
    assert (home / "résultat.xlsx").exists()


def test_a_folder_that_is_denied_is_refused_at_once(home):
    workbook({"A1": "=1+1"}).save(home / "in.xlsx")
    (home / "denied").mkdir()

    def allow(rights):
        rules = win32security.ACL()
        everyone = win32security.CreateWellKnownSid(win32security.WinWorldSid)
        rules.AddAccessAllowedAce(win32security.ACL_REVISION, rights, everyone)
        security = win32security.SECURITY_DESCRIPTOR()
        security.SetSecurityDescriptorDacl(True, rules, False)
        win32security.SetFileSecurity("denied", win32security.DACL_SECURITY_INFORMATION, security)

    allow(ntsecuritycon.FILE_GENERIC_READ | ntsecuritycon.FILE_GENERIC_EXECUTE | ntsecuritycon.WRITE_DAC)
    try:
        assert "Cannot write" in run(PROGRAM, "recalc", "in.xlsx", "-o", r"denied\out.xlsx", expect=2)
    finally:
        allow(ntsecuritycon.FILE_ALL_ACCESS)


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    """From the clone. Its Python is a launcher that starts the real one, as in any virtual environment."""
    return install_as_a_tool(CLONE, tmp_path_factory.mktemp("uv") / "Zoë Müller")


@needs_excel
def test_a_tool_installed_by_uv_answers_through_the_dll(tool, home):
    assert "Installed in Excel" in run(tool, "install", "excel")  # which fails unless its trial call works


@needs_excel
def test_install_doctor_and_uninstall(home):
    add_in = home / "Microsoft/Excel/XLSTART/xlbayes.xlam"
    assert "Installed in Excel" in run(PROGRAM, "install", "excel")
    assert add_in.exists()
    assert "Excel: no problem found" in run(PROGRAM, "doctor", "excel")
    assert "Removed" in run(PROGRAM, "uninstall", "excel")
    assert not add_in.exists()


@needs_excel
def test_a_python_and_a_user_installation_under_a_name_outside_the_code_page(home, monkeypatch):
    """The environment finds xlbayes only through the user's own packages, as after `pip install --user`."""
    profile = home / OUTSIDE_ANY_CODE_PAGE
    venv.create(profile / "python", system_site_packages=True)
    python = profile / "python/Scripts/python.exe"
    if not windows.fits_the_code_page(win32api.GetShortPathName(str(python))):
        pytest.skip("this disk keeps no short names")
    monkeypatch.setenv("APPDATA", str(profile))
    packages = Path(run(python, "-X", "utf8", "-m", "site", "--user-site"))
    packages.mkdir(parents=True)
    ours = sysconfig.get_path("purelib")
    # It leaves a mark when a Python with the server's options finds it.
    mark = f"sys.flags.no_site and open({str(home / 'found')!a}, 'w')"
    (packages / "ours.pth").write_text(f"import site, sys; site.addsitedir({ours!a}); {mark}")
    for bits in (32, 64):
        shutil.copy(dll.folder() / dll.name(bits), packages.parents[1])
    assert "Installed in Excel" in run(python, "-m", "xlbayes_addin", "install", "excel")
    assert (home / "found").exists()


@pytest.fixture
def doctor(home, monkeypatch):
    """Gives what `doctor` says after a good install, with the trial call left out."""
    monkeypatch.setattr(windows, "has_excel", lambda: True)
    monkeypatch.setattr(host, "failure_of", lambda _: None)
    host.install()

    def ask():
        result = CliRunner().invoke(main, ["doctor", "excel"], catch_exceptions=False)
        assert result.exit_code == ("no problem found" not in result.output)
        return result.output

    return ask


@pytest.fixture
def set_value():
    """Writes to a key that this process takes for the user's whole registry."""
    scratch = rf"Software\xlbayes-test-{uuid.uuid4().hex}"
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, scratch) as root:

        def write(path, name, value):
            kind = {int: winreg.REG_DWORD, str: winreg.REG_SZ, bytes: winreg.REG_BINARY}[type(value)]
            with winreg.CreateKey(root, path) as key:
                winreg.SetValueEx(key, name, 0, kind, value)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(winreg, "HKEY_CURRENT_USER", root)
            yield write
    win32api.RegDeleteTree(winreg.HKEY_CURRENT_USER, scratch)


@pytest.mark.parametrize(
    ("key", "name", "value", "remedy"),
    [
        (rf"{OFFICE}\Excel\Security", "RequireAddinSig", 1, "Trust Center"),
        (rf"Policies\{OFFICE}\Common", "VBAOff", 1, "administrator"),
        (rf"{OFFICE}\Excel\Resiliency\DisabledItems", "1A", "\\XLBAYES.xlam".encode("utf-16-le"), "Disabled"),
        (rf"Policies\{DEFENDER_RULES}", NO_CHILDREN, "1", "creating child processes"),
        (DEFENDER_RULES, NO_WIN32, 6, "Win32 API calls"),
        (r"Policies\Microsoft\Windows Defender\Policy Manager", "ASRRules", f"a=2|{NO_CHILDREN}=1", "child"),
        (DEFENDER_RULES, NO_CHILDREN, 2, "no problem found"),  # only audited
    ],
)
def test_doctor_names_a_setting_that_blocks_the_add_in(doctor, set_value, key, name, value, remedy):
    set_value(rf"Software\{key}", name, value)
    assert remedy in doctor()


def test_doctor_notices_that_xlwings_was_upgraded(doctor, monkeypatch):
    monkeypatch.setattr(dll, "version", lambda _: "9.9")
    said = doctor()
    assert "built for another" in said
    assert "xlwings64-9.9.dll should be in" in said


def test_doctor_names_the_places_where_it_cannot_work(doctor, home, monkeypatch):
    (home / "Packages/Microsoft.Office.Desktop_8wekyb3d8bbwe").mkdir(parents=True)
    folder = dll.folder()
    monkeypatch.setattr(dll, "folder", lambda: folder)
    monkeypatch.setattr(sys, "executable", rf"C:\{OUTSIDE_ANY_CODE_PAGE}\with no short name\python.exe")
    monkeypatch.setattr(sys, "prefix", r"C:\OneDrive - Firm\venv")
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    said = doctor()
    for cause in ("Excel is from the Microsoft Store", "code page", "in a OneDrive folder"):
        assert cause in said


def test_a_python_from_the_store_is_refused(doctor, monkeypatch):
    package = "PythonSoftwareFoundation.Python.3.12_3.12.2800.0_x64__qbz5n2kfra8p0"
    monkeypatch.setattr(sys, "base_prefix", rf"C:\Program Files\WindowsApps\{package}")
    assert "uv tool install" in doctor()
    assert CliRunner().invoke(main, ["install", "excel"]).exit_code == 2


def test_doctor_finds_a_server_that_only_the_dll_cannot_start(home, monkeypatch):
    failure_of = host.failure_of
    broken = "from xlbayes_addin.excel import dll; dll.python_command = lambda *_: ['nothing.exe']; "
    monkeypatch.setattr(host, "failure_of", lambda statement: failure_of(broken + statement))
    assert any("Could not create Python process" in problem for problem in host.problems())
