"""Computing an .xlsx file with no office suite.

`xlsx` turns a file into a `Book`, `calculation` runs the interpreter over its formulas, and `xlsx` puts the
results back into the file's own XML. `computed` joins those steps. `witness` weighs the results that the file
already held, and `ranges`, `criteria` and `recurring` keep formulas filled down a table in linear time.
"""
