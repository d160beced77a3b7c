"""Runs under LibreOffice's own Python, and works a running office for support/libreoffice.py.

Each line of standard input is [method, arguments] as JSON, and gets one line in reply.
"""

import contextlib
import json
import sys
import time
import traceback
from pathlib import Path

import uno
from com.sun.star.beans import NamedValue, PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.sheet.CellFlags import DATETIME, FORMULA, STRING, VALUE
from com.sun.star.uno import RuntimeException

FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8", ".html": "HTML (StarCalc)"}


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def contents(cells):
    """Rows of values; an error is {"error": the text that Calc shows}, which is slow to ask for."""
    return [
        [
            {"error": cells.getCellByPosition(x, y).String} if value is None else value
            for x, value in enumerate(row)
        ]
        for y, row in enumerate(cells.DataArray)
    ]


class Calc:
    def __init__(self, pipe):
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
        self.document = None
        # It listens before it is ready, and with a new profile restarts itself once. It is ready
        # when it has opened the empty spreadsheet that its command line asks for.
        for _ in range(1200):
            with contextlib.suppress(NoConnectException, RuntimeException):
                self.context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
                self.desktop = self.service("com.sun.star.frame.Desktop")
                if self.desktop.Components.createEnumeration().hasMoreElements():
                    return
            time.sleep(0.1)
        raise TimeoutError("LibreOffice did not start")

    def service(self, name):
        return self.context.ServiceManager.createInstanceWithContext(name, self.context)

    def open(self, path=None, options=None):
        """Open a file, or a new spreadsheet, in place of the last."""
        if self.document:
            self.document.close(True)
        url = Path(path).as_uri() if path else "private:factory/scalc"
        options = {"Hidden": True, **(options or {})}
        self.document = self.desktop.loadComponentFromURL(url, "_blank", 0, properties(**options))

    def save(self, path):
        kind = FILTERS[Path(path).suffix]
        self.document.storeToURL(Path(path).as_uri(), properties(FilterName=kind))

    def cells(self, place):
        """`place` is a defined name, Sheet!A1:B2, or an address on the first sheet."""
        if self.document.NamedRanges.hasByName(place):
            return self.document.NamedRanges.getByName(place).ReferredCells
        sheet, _, address = place.rpartition("!")
        return self.document.Sheets[sheet or 0].getCellRangeByName(address)

    def enter(self, place, value):
        """Type into one cell, or an array formula into several; gives the seconds until all is computed."""
        cells = self.cells(place)
        started = time.perf_counter()
        if cells.Rows.Count * cells.Columns.Count > 1:
            cells.ArrayFormula = value
        elif isinstance(value, str):
            cells.getCellByPosition(0, 0).Formula = value
        else:
            cells.getCellByPosition(0, 0).Value = value
        self.document.calculate()
        return time.perf_counter() - started

    def type_into(self, place, text):
        """As from the keyboard, when Calc computes a formula before it is in its cell."""
        view = self.document.CurrentController
        view.select(self.cells(place))
        dispatcher = self.service("com.sun.star.frame.DispatchHelper")
        dispatcher.executeDispatch(view.Frame, ".uno:EnterString", "", 0, properties(StringName=text))

    def calculates_by_itself(self):
        return self.document.isAutomaticCalculationEnabled()

    def read(self, place):
        return contents(self.cells(place))

    def formula(self, place):
        return self.cells(place).getCellByPosition(0, 0).Formula

    def read_all(self):
        """Each sheet's rows, from A1 to its last cell with content."""
        sheets = {}
        for sheet in self.document.Sheets:
            used = sheet.queryContentCells(VALUE | DATETIME | STRING | FORMULA).RangeAddresses
            right = max((area.EndColumn for area in used), default=0)
            bottom = max((area.EndRow for area in used), default=0)
            sheets[sheet.Name] = contents(sheet.getCellRangeByPosition(0, 0, right, bottom))
        return sheets

    def x_axis_titles(self):
        """Of the charts on the first sheet."""
        return [shape.Model.Diagram.XAxisTitle.String for shape in self.document.Sheets[0].DrawPage]

    def clear(self, place):
        self.cells(place).clearContents(VALUE | DATETIME | STRING | FORMULA)

    def protect_all_but(self, place):
        protection = self.cells(place).CellProtection
        protection.IsLocked = False
        self.cells(place).CellProtection = protection
        self.document.Sheets[0].protect("secret")

    def menu_commands(self):
        def commands(menu):
            for item in map(menu.getByName, sorted(menu.ElementNames)):
                yield from [item.URL] if item.URL else commands(item.Submenu)

        provider = self.service("com.sun.star.configuration.ConfigurationProvider")
        node = properties(nodepath="/org.openoffice.Office.Addons/AddonUI/OfficeMenuBar/org.xlbayes/Submenu")
        return list(
            commands(
                provider.createInstanceWithArguments("com.sun.star.configuration.ConfigurationAccess", node)
            )
        )

    def run_macro(self, body):
        """The result of a Basic function, which unlike this driver leaves Calc no idle moment."""
        libraries = self.service("com.sun.star.script.ApplicationScriptLibraryContainer")
        libraries.loadLibrary("Standard")
        libraries.getByName("Standard").insertByName("Test", f"Function Run(sheet)\n{body}\nEnd Function")
        scripts = self.service(
            "com.sun.star.script.provider.MasterScriptProviderFactory"
        ).createScriptProvider("")
        script = scripts.getScript(
            "vnd.sun.star.script:Standard.Test.Run?language=Basic&location=application"
        )
        return script.invoke((self.document.Sheets[0],), (), ())[0]

    def wait_until_idle(self):
        self.service("com.sun.star.awt.Toolkit").processEventsToIdle()

    def choose(self, item, detail="", place="A1"):
        """An item of the xlbayes menu, with that place selected. Gives what it tells the user."""
        self.document.CurrentController.select(self.cells(place))
        given = {"item": item, "document": self.document, "detail": detail}
        return self.service("org.xlbayes.Menu").execute(tuple(map(NamedValue, given, given.values())))

    def take_the_unnamed(self):
        """Go on in the document that has no file, other than the one that Calc started with."""
        self.document.close(True)
        [self.document] = (each for each in self.desktop.Components if each.NamedRanges.Count)
        return self.document.URL

    def looks_edited(self):
        return self.document.isModified() or self.document.UndoManager.isUndoPossible()

    def wizard_help(self, name):
        descriptions = self.service("com.sun.star.sheet.FunctionDescriptions")
        found = {item.Name: item.Value for item in descriptions.getByName(name)}
        return [
            found["Description"],
            [[argument.Name, argument.Description] for argument in found["Arguments"]],
        ]


def main():
    calc = Calc(sys.argv[1])
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            reply = {"result": getattr(calc, method)(*arguments)}
        except Exception:
            reply = {"failure": traceback.format_exc()}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
