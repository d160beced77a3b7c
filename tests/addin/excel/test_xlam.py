"""The .xlam file, read back by other tools and held against the limits of VBA and Excel."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from oletools.olevba import VBA_Parser
from pyopenvba.interpreter import Interpreter
from pyopenvba.interpreter._inventory import member_exists

from support.books import parts_of
from support.templates import example
from support.tools import require
from xlbayes_addin.excel import sources
from xlbayes_addin.excel.xlam import build_xlam
from xlbayes_udfs import FUNCTIONS
from xlbayes_udfs.vba_names import vba_parameters
from xlbayes_workbooks.templates import catalogue


@pytest.fixture(scope="module")
def xlam():
    return build_xlam()


@pytest.fixture(scope="module")
def modules(xlam):
    return {name: code for _, _, name, code in VBA_Parser("xlbayes.xlam", data=xlam).extract_macros()}


def code_of(source):
    """Without its strings and comments."""
    return re.sub(r"\"[^\"\n]*\"|'.*", "", source)


def complaints_about(path):
    run = subprocess.run([require("ooxml-validator"), path], capture_output=True, text=True, check=False)
    return json.loads(run.stdout)["errors"]


def test_olevba_reads_back_exactly_our_modules(modules):
    ours = sources.vba_sources()
    assert set(modules) == {*ours, "Sheet1.cls"}
    for name, source in ours.items():
        assert modules[name].replace("\r\n", "\n").endswith(source.replace("\r\n", "\n"))


def test_the_same_installation_builds_the_same_bytes(xlam):
    assert build_xlam() == xlam


def test_the_add_in_passes_the_open_xml_validator(xlam, tmp_path):
    (tmp_path / "xlbayes.xlam").write_bytes(xlam)
    assert complaints_about(tmp_path / "xlbayes.xlam") == []


@pytest.mark.parametrize("name", catalogue())
def test_the_template_passes_the_open_xml_validator(name, tmp_path):
    (tmp_path / "template.xlsx").write_bytes(example(name)[2].to_xlsx())
    assert complaints_about(tmp_path / "template.xlsx") == []


def test_every_button_has_its_procedure_and_every_template_its_button(xlam, modules):
    buttons = ElementTree.fromstring(parts_of(xlam)["customUI/customUI.xml"]).findall(".//{*}button")
    procedures = re.findall(r"Public Sub (\w+)\(ByVal control As IRibbonControl\)", modules["Ribbon.bas"])
    assert {button.get("onAction") for button in buttons} == set(procedures)
    assert [button.get("tag") for button in buttons if button.get("tag")] == list(catalogue())


def test_cells_can_call_nothing_that_writes_or_starts_anything(modules):
    public = {
        name
        for file_name, source in modules.items()
        if file_name.endswith(".bas")
        for name in re.findall(r"(?m)^(?:Public )?Function (\w+)", source)
    }
    assert public - set(FUNCTIONS) == {"XlbayesCall", "XlbayesFunctionNames"}


def test_every_member_that_the_vba_uses_is_in_excels_type_library(modules):
    used = {name for source in modules.values() for name in re.findall(r"\.([A-Za-z]\w*)", code_of(source))}
    kinds = ("Application", "Workbook", "Worksheet", "Range", "Areas", "Font", "Name")
    unknown = {name for name in used if not any(member_exists(kind, name, "excel") for kind in kinds)}
    of_other_objects = {"Add", "Ask", "Restart", "Remove", "Raise", "Description", "Tag"}
    assert unknown <= of_other_objects


def test_no_line_or_procedure_is_too_long_for_vba(modules):
    for source in modules.values():
        assert max(map(len, source.splitlines())) <= 1023
        assert max(map(len, re.split(r"End (?:Sub|Function)", source))) < 20_000


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_the_function_is_within_excels_limits(function):
    names = vba_parameters(function)
    assert re.fullmatch(r"[A-Z][A-Z0-9_]*", function.name)
    assert not re.fullmatch(r"[A-Z]{1,3}\d+|R\d*C\d*|[RC]\d*", function.name), "reads as a cell address"
    assert not member_exists("WorksheetFunction", function.name, "excel"), "Excel has one of that name"
    assert all(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) for name in names)
    assert 1 <= len({name.lower() for name in names}) == len(function.parameters) <= 60
    assert len(",".join(names)) <= 255
    assert max(len(text) for text in (function.summary, *(each.help for each in function.parameters))) <= 255
    optional = [each.optional for each in function.parameters]
    assert optional == sorted(optional), "VBA allows no required argument after an optional one"


def test_any_path_to_python_stays_that_text_in_vba(monkeypatch):
    path = 'C:\\Users\\Zoë "Ζωή" & 😀\n$x\\python.exe'
    monkeypatch.setattr(sys, "executable", path)
    source = sources.vba_sources()["PythonServer.cls"]
    assert source.isascii()
    vba = Interpreter()
    function = re.search(r"(?s)Function PythonCommand.*?End Function", source)[0]
    vba.add_module(f"Dim launches As Long\n{function}", name="Only")
    command = vba.run("PythonCommand", []).encode("utf-16", "surrogatepass").decode("utf-16")
    assert command.startswith(subprocess.list2cmdline([path, "-E", "-P"]))
