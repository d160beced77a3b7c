"""Every function's example, run in the user's own spreadsheet program."""

from typing import cast

from xlbayes_udfs import FUNCTIONS
from xlbayes_udfs.registry import Example
from xlbayes_workbooks.kit import Book, Column, Formula, style, words
from xlbayes_workbooks.kit.tables import Value
from xlbayes_workbooks.templates import Template

# LibreOffice 7.4 cannot compare text from an add-in until it has been joined to something.
_AGREES = (
    "IF(ISNUMBER([@expected]),ABS([@got]-[@expected])<=[@tolerance]*ABS([@expected]),"
    'EXACT([@got]&"",[@expected]))'
)
# What the functions' own examples leave untried: how cells and errors cross to Python and back.
_CROSSINGS = {
    "A range with a heading and a gap": Example('=MLE(SUFFICIENT_STATS("poisson",some_counts))', 2.0, 1e-9),
    "A skipped argument": Example('=INDEX(CREDIBLE_INTERVAL("Beta(1,1)",,"central"),1,1)', 0.025, 1e-9),
    "A long column of results": Example('=ROWS(POSTERIOR_SAMPLE("Beta(1,1)",1000,1))', 1000.0, 0),
    "Bad text is a real #VALUE!": Example('=ERROR.TYPE(SUM(POSTERIOR_MEAN("Gama(2,1)")))', 3.0, 0),
    "A bad number is a real #NUM!": Example('=ERROR.TYPE(SUM(POSTERIOR_QUANTILE("Beta(2,2)",95)))', 6.0, 0),
    "An error passes through": Example("=ERROR.TYPE(POSTERIOR_MEAN(NA()))", 7.0, 0),
}


def build() -> Book:
    book = Book("xlbayes self-test")
    sheet = book.sheet(
        "Self-test",
        "xlbayes self-test",
        "Open this in Excel or LibreOffice, with the add-in installed. It calls every function once.",
        (34, 12, 48, 48, 11, 3, 12),
    )
    # The file is saved with results, and a preview or Protected View shows them without computing
    # anything. They name xlbayes as their program, and so never read PASS.
    is_stored = 'IFERROR(called_by="xlbayes",FALSE)'
    not_run = '"NOT RUN YET: open the live file in Excel or LibreOffice, and enable editing."'
    outcome = 'IF(AND(checks_pass,passed=ROWS(results)),"PASS","FAIL")'
    verdict = f"IF({is_stored},{not_run},{outcome})"
    sheet.line(Formula(verdict), style.HEADLINE, name=book.next_finding(), points=30)
    sheet.colour_status(book.places["finding_1"], 'finding_1<>"FAIL"', 'finding_1="PASS"')
    tally = words.sentence(
        "{passed} of {all} examples gave the expected result, as computed by {by}.",
        all="ROWS(results)",
        by=f'IF({is_stored},"xlbayes when it wrote this file","your spreadsheet program")',
    )
    sheet.line(Formula(tally), style.FINDING, name=book.next_finding())
    sheet.status()
    sheet.row += 1
    # NOW makes this cell, and through it every example, recalculate whenever the file is opened.
    sheet.output("program", "Computed by", 'IF(NOW()>0,INFO("release"))', style.GENERAL)
    # A values-only copy keeps this one as it was, while the cell above moves on.
    sheet.output("called_by", "Functions called by", "IF(LEN(BAYES_HELP())>0,program)", style.GENERAL)
    sheet.output("passed", "Examples that agree", 'COUNTIF(results,"ok")', style.WHOLE)
    sheet.row += 1
    examples = {name: function.example for name, function in FUNCTIONS.items()} | _CROSSINGS
    calls = [Formula(f"IF(LEN(program)>0,{each.formula.removeprefix('=')})") for each in examples.values()]
    sheet.freeze()
    top = sheet.row
    sheet.table(
        len(examples),
        Column("functions", "Function", list(examples), None),
        Column("results", "Result", Formula(f'IFERROR(IF({_AGREES},"ok","WRONG"),"ERROR")'), None),
        Column("got", "Got", calls, None),
        Column("expected", "Expected", [cast(Value, each.result) for each in examples.values()], None),
        Column("tolerance", "Relative tolerance", [each.rel for each in examples.values()], "[=0]0;0E+00"),
    )
    sheet.row = top
    sheet.table(5, Column("some_counts", "Test range", ["count", 1, None, "2", 3], style.GENERAL), column=7)
    results = book.places["results"]
    sheet.colour_status(results, f'B{results.top}="ok"', "TRUE")
    first = 'INDEX(functions,MATCH("{}",results,0))'.format
    book.check(
        "Every example agrees",
        "passed=ROWS(results)",
        words.sentence(
            "{function} did not give the expected result. Run  xlbayes doctor  in a terminal.",
            function=f"IFERROR({first('ERROR')},{first('WRONG')})",
        ),
    )
    return book


TEMPLATE = Template("self-test", "Confirm that every function works in your spreadsheet program.", build)
