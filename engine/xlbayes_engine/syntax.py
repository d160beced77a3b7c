"""The text of formulas: parsing it, and the many spellings of a function's name."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeAlias

import formualizer

from xlbayes_engine.errors import NAME, Uncomputable, WorkbookError, uncomputable
from xlbayes_udfs import FUNCTIONS

Node: TypeAlias = dict[str, Any]

SKIPPED: Node = {"node_type": "Omitted"}

# The parser gives the error #N/A and the text "#N/A" alike, so errors are turned into calls of this.
ERROR_CONSTANT = "ERROR.CONSTANT"

_QUOTED = r""""[^"]*"|\[(?>(?:'.|[^]['])*)\]|'[^']*'"""
_LIBREOFFICE_PREFIX = re.compile(rf"({_QUOTED})|\bORG\.XLBAYES\.FUNCTIONS\.", re.IGNORECASE)
_ERROR = re.compile(
    rf"(?:(?:'[^']*')+!|\b\w+!)?(#(?:N/A|NAME\?|(?:NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC)!))[$\w:]*(?:#REF!)?|{_QUOTED}",
    re.IGNORECASE,
)
_PARTS: dict[str, Callable[[Node], list[Node]]] = {
    "UnaryOp": lambda node: [node["operand"]],
    "BinaryOp": lambda node: [node["left"], node["right"]],
    "Function": lambda node: node["args"],
    "Call": lambda node: [*node["args"], node["callee"]],
}
_STORAGE_PREFIX = re.compile(r"^(?:_XL(?:FN|WS|L|UDF)\.)+")


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    if "#" in text:
        text = _ERROR.sub(lambda found: f'{ERROR_CONSTANT}("{found[1]}")' if found[1] else found[0], text)
    try:
        tree: Node = formualizer.parse("=" + text).to_dict()
    except (formualizer.ParserError, formualizer.TokenizerError) as error:
        raise uncomputable(f"The formula cannot be read: {_complaint(text, str(error))}.", NAME) from error
    if tree["node_type"] == "BinaryOp" and tree["operator"] in ("+", "-") and not _is_bracketed(text):
        tree["operator"] = "final " + tree["operator"]
    return tree


def _is_bracketed(text: str) -> bool:
    """Whether one pair of brackets holds the whole formula, which the parser's tree does not show."""
    if not text.lstrip().startswith("("):
        return False
    depths = accumulate({"(": 1, ")": -1}.get(mark, 0) for mark in re.sub(_QUOTED, "x", text).strip())
    return list(depths).count(0) == 1


def typed(formula: str) -> str:
    """A formula that the user has just typed, without its equals sign. Bad syntax is bad usage."""
    text = formula.strip().removeprefix("=")
    try:
        parse(text)
    except Uncomputable as stop:
        raise WorkbookError(f"{stop.error.message} It is: {formula[:200]}") from None
    return text


def _complaint(text: str, parser_message: str) -> str:
    if "too deep" in parser_message or "limit" in parser_message:
        return "it is too long or too deeply nested"
    if ";" in re.sub(rf"{_QUOTED}|{{[^}}]*}}", "", text):
        return "separate arguments with commas, and write decimals with a point"
    return "check its brackets, quotes and operators"


def constant(value: object) -> Node:
    return {"node_type": "Literal", "value": value}


def walk(root: Node, enters: Callable[[Node], bool] = bool) -> Iterator[Node]:
    """Each node from left to right, less what lies inside those that it does not enter."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if node["node_type"] in _PARTS and enters(node):
            pending += reversed(_PARTS[node["node_type"]](node))


@lru_cache(maxsize=1024)
def function_name(spelling: str) -> str:
    """The name as a user types it, without what Excel or LibreOffice put before it in a file."""
    name = _STORAGE_PREFIX.sub("", bare_names(spelling).upper())
    linked = name.rpartition("!")[2]
    return linked if linked in FUNCTIONS else name


def bare_names(text: str) -> str:
    """The formula without LibreOffice 7.4's prefix on our functions, which Excel cannot read."""
    return _LIBREOFFICE_PREFIX.sub(r"\1", text) if "XLBAYES." in text.upper() else text
