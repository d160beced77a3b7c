"""Formulas of uncertain quantities, and models written as a table of names and definitions.

`language` turns the table into a `graph`. With no data that is run `forward`, on the numbers of `chance`;
with data it becomes a `posterior` for the samplers. A result is kept in a cell as `simulated`. What users
call is in `results` and `formulas`. `fits` takes one family's density from the same graph.
"""
