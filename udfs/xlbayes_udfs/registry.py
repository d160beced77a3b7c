"""Worksheet functions are declared here once; every host, the wizard help and the reference follow."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, get_origin

from xlbayes_udfs.boundary.arguments import REQUIRED, Parameter, reader_for
from xlbayes_udfs.boundary.broadcasting import Boundary
from xlbayes_udfs.cells import Cell

__all__ = ["FUNCTIONS", "Example", "Parameter", "Section", "WorksheetFunction", "row_by_row", "worksheet"]


class Section(StrEnum):
    DATA = "Data"
    PRIORS = "Priors"
    UPDATING = "Updating"
    READING = "Reading any distribution"
    DECIDING = "Comparing and deciding"
    EXPERIMENTS = "Experiments"
    CHECKING = "Comparing and checking models"
    BEYOND = "Beyond conjugacy"
    MODELLING = "Formulas and models"
    HELP = "Help"


@dataclass(frozen=True)
class Example:
    """A formula that needs no cells, and its one result from an independent source."""

    formula: str
    result: Cell
    rel: float = 1e-6


@dataclass(frozen=True)
class WorksheetFunction(Boundary):
    name: str
    section: Section
    summary: str
    details: str
    example: Example

    @property
    def signature(self) -> str:
        names = (
            f"[{parameter.name}]" if parameter.optional else parameter.name for parameter in self.parameters
        )
        return f"{self.name}({', '.join(names)})"


FUNCTIONS: dict[str, WorksheetFunction] = {}


def worksheet(
    section: Section, formula: str, result: Cell, rel: float = 1e-6
) -> Callable[[Callable[..., Any]], WorksheetFunction]:
    """Declare a worksheet function, with an example and its result.

    The annotations say how cells are read (see `arguments`) and what comes back: a `Grid` is a table, a
    tuple is a row, and anything else is one cell. The docstring is the help: a summary, any further
    paragraphs, and last a paragraph with a `name: meaning` line for each parameter.
    """

    def declare(compute: Callable[..., Any]) -> WorksheetFunction:
        *paragraphs, last = inspect.cleandoc(compute.__doc__ or "").split("\n\n")
        summary, *details = (" ".join(paragraph.split()) for paragraph in paragraphs)
        helps = dict(line.split(": ", 1) for line in last.replace("\n    ", " ").splitlines())
        parameters, returns = described(compute, helps)
        function = WorksheetFunction(
            compute,
            parameters,
            returns,
            compute.__name__,
            section,
            summary,
            "\n\n".join(details),
            Example(formula, result, rel),
        )
        FUNCTIONS[function.name] = function
        return function

    return declare


def row_by_row(compute: Callable[..., Any]) -> Boundary:
    """The cell rules alone, for a worksheet function that follows them in only some of its uses."""
    return Boundary(compute, *described(compute, defaultdict(str)))


def described(compute: Callable[..., Any], helps: dict[str, str]) -> tuple[tuple[Parameter, ...], object]:
    signature = inspect.signature(compute)
    parameters = tuple(
        Parameter(
            name,
            helps[name],
            reader_for(own.annotation),
            REQUIRED if own.default is own.empty else own.default,
        )
        for name, own in signature.parameters.items()
    )
    returns = signature.return_annotation
    return parameters, tuple if get_origin(returns) is tuple else returns
