"""Whether a file's stored results can be read as they stand. It is quick on sheets that hold only data."""

import re
from xml.etree.ElementTree import Element

from xlbayes_engine.xlsx.package import MOST_BYTES, linked, tree, unpack, workbook_part

_FORMULA = rb"[^>]*+><\1f\b[^>]*+>(?:[^<]*</\1f>)?"
# Only a text result can be stored as an empty value.
_VALUELESS = rb'<(\w+:|)c\b(?:%s|(?![^>]*t="str")%s<\1v(?: ?/|></\1v)>)</\1c>' % (_FORMULA, _FORMULA)


def asks_to_be_computed(workbook: Element) -> bool:
    """Programs that cannot compute formulas say so, and so does Excel if it saved before calculating."""
    return any(
        entry.get("fullCalcOnLoad") in ("1", "true")
        or entry.get("calcCompleted") in ("0", "false")
        or (entry.get("calcMode") == "manual" and entry.get("calcOnSave") in ("0", "false"))
        for entry in workbook.iterfind("{*}calcPr")
    )


def needs_computing(content: bytes, most_bytes: int = MOST_BYTES) -> bool:
    """Whether it is an .xlsx file with formulas whose results are missing or not to be trusted."""
    if not content.startswith(b"PK"):
        return False
    parts = unpack(content, most_bytes)
    if not any(re.search(r"/worksheets/.*xml$", name) and _has_formulas(parts[name]) for name in parts):
        return False
    main = workbook_part(parts)
    sheets = filter(_has_formulas, (parts.get(name, b"") for name in linked(parts, main, "worksheet")))
    return asks_to_be_computed(tree(parts, main)) or any(re.search(_VALUELESS, xml) for xml in sheets)


def _has_formulas(xml: bytes) -> bool:
    return b"</f>" in xml or b":f>" in xml
