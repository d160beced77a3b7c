"""The parts of a file besides its cells: names, rules, tables and links."""

import re
from collections.abc import Callable, Iterator, Mapping

from xlbayes_engine.book import Book, Name
from xlbayes_engine.xlsx import markup
from xlbayes_engine.xlsx.charts import chart_parts
from xlbayes_engine.xlsx.package import (
    Parts,
    checked,
    link_id,
    linked,
    links,
    links_part,
    tree,
    workbook_part,
)

_MARK = b"<!--xlbayes formulas were replaced by their values-->"
_RULES = {"conditionalFormatting": "conditional format", "dataValidation": "validation rule"}


def rewrite_names(parts: Parts, book: Book, texts: Mapping[Name, str | None]) -> None:
    """Give those names another formula, or with None remove them."""
    sheets = list(book.sheets.values())

    def rewrite(entry: re.Match[str]) -> str:
        stated = markup.attributes(entry[2])
        scope = sheets[int(stated["localSheetId"])] if "localSheetId" in stated else None
        if (name := book.names[scope, stated["name"].lower()]) not in texts:
            return entry[0]
        text = texts[name]
        return "" if text is None else f"<{entry[1]}{entry[2]}>{markup.escape(text)}</{entry[1]}>"

    if texts:
        main = workbook_part(parts)
        parts[main] = markup.element("definedName").sub(rewrite, parts[main].decode()).encode()
        _remove_if_empty(parts, main, b"definedNames")


def formulas_outside_cells(parts: Parts, book: Book) -> Iterator[tuple[str, str]]:
    """Those of conditional formats, validation rules and charts: where each is, in words, and its text."""
    for sheet in (sheet for sheet in book.sheets.values() if sheet.part):
        tail = parts[sheet.part].rpartition(b"sheetData")[2].decode()
        for element, kind in _RULES.items():
            for _, attributes, content in markup.element(element).findall(tail):
                listed = markup.element("sqref").search(content)
                cells = markup.attributes(attributes).get("sqref") or (listed and listed[3])
                texts = re.findall(r"<(?:\w+:)?(?:f|formula[12]?)>([^<]+)", content)
                for text in texts + re.findall(r'cfvo\b[^>]*\bval="([^"]*)', content):
                    yield f"the {kind} of {sheet.name}!{cells}", markup.unescape(text)
    for part in chart_parts(parts):
        for _, _, text in markup.FORMULA.findall(parts[part].decode()):
            yield "a chart", markup.unescape(text)


def remove_table_formulas(parts: Parts, book: Book, is_unwanted: Callable[[str], bool]) -> None:
    """Excel would fill a new row with a column's formula, and flag the values that differ from it."""

    def kept(column: re.Match[str]) -> str:
        xml = column[0]
        for formula in markup.element("(?:calculatedColumn|totalsRow)Formula").finditer(xml):
            if is_unwanted(markup.unescape(formula[3] or "")):
                xml = xml.replace(formula[0], "")
                if "totalsRow" in formula[1]:
                    xml = xml.replace(column[2], markup.without(column[2], "totalsRowFunction"), 1)
        return xml

    for sheet in book.sheets.values():
        for part in linked(parts, sheet.part, "table"):
            parts[part] = markup.element("tableColumn").sub(kept, checked(parts, part).decode()).encode()


def mark_frozen(parts: Parts) -> None:
    """Leave a note in the workbook's XML, which a spreadsheet program ignores."""
    main = workbook_part(parts)
    body, bracket, end = parts[main].rpartition(b"</")
    parts[main] = body + _MARK + bracket + end


def is_frozen(parts: Parts) -> bool:
    return any(_MARK in xml[-200:] for xml in parts.values())


def drop_leftovers(parts: Parts) -> None:
    """Remove the parts that only the frozen formulas needed."""
    main = workbook_part(parts)
    related = links(parts, main)
    # Excel reports damage if its chain names a cell with no formula, and rebuilds one that is absent.
    for key in (key for key, link in related.items() if link.kind == "calcChain"):
        _drop(parts, main, key, related[key].part)
    if not any(link.kind == "externalLink" for link in related.values()):
        return
    # A link to the add-in makes Excel ask for it. Links are known by position, so it must be past all in use.
    for position, entry in enumerate(tree(parts, main).iterfind("*/{*}externalReference"), 1):
        key = link_id(entry)
        to_add_in = (
            key in related and b"xlbayes.xlam" in parts.get(links_part(related[key].part), b"").lower()
        )
        if to_add_in and position > _last_link_used(parts):
            _drop(parts, main, key, related[key].part)
            _remove(parts, main, "externalReference", key)
            _remove_if_empty(parts, main, b"externalReferences")


def _last_link_used(parts: Parts) -> int:
    holders = (xml for name, xml in parts.items() if name.endswith(".xml") and "sharedStrings" not in name)
    return max((int(number) for xml in holders for number in re.findall(rb"\[(\d{1,4})\]", xml)), default=0)


def _drop(parts: Parts, main: str, key: str, part: str) -> None:
    parts.pop(part, None)
    parts.pop(links_part(part), None)
    _remove(parts, links_part(main), "Relationship", key)
    _remove(parts, "[Content_Types].xml", "Override", f"/{part}")


def _remove(parts: Parts, part: str, element: str, attribute_value: str) -> None:
    def unless_named(entry: re.Match[str]) -> str:
        return "" if attribute_value in markup.attributes(entry[2]).values() else entry[0]

    parts[part] = markup.element(element).sub(unless_named, checked(parts, part).decode()).encode()


def _remove_if_empty(parts: Parts, part: str, element: bytes) -> None:
    parts[part] = re.sub(rb"<((?:\w+:)?%s)>\s*</\1>" % element, b"", parts[part])
