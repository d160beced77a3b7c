"""An .xlsx file as a zip of named parts, read within limits and written the same way every time."""

import io
import posixpath
import re
import zipfile
import zlib
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers import expat

from xlbayes_engine.errors import WorkbookError

Parts: TypeAlias = dict[str, bytes]

MOST_BYTES = 400_000_000
_MOST_PARTS = 50_000
# Sheets pack about 10 to 1. A large file that packs far better was made to exhaust memory.
_MOST_PACKING = 200
_MOST_TREE_BYTES = 30_000_000
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class UnusableFile(WorkbookError):
    """Its text continues a sentence that starts with the file's name."""


def damaged(detail: str) -> UnusableFile:
    return UnusableFile(f"is damaged ({detail}): open it in Excel and save it again.")


def too_large(detail: str) -> UnusableFile:
    return UnusableFile(f"is too large: {detail}.")


def unpack(content: bytes, most_bytes: int = MOST_BYTES) -> Parts:
    if content.startswith(_OLE_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UnusableFile("is encrypted: save a copy without the password.")
        raise UnusableFile("is in an old Office format such as .xls: save it as .xlsx.")
    if not content.startswith(b"PK"):
        raise UnusableFile("is not an .xlsx workbook." if content else "is empty.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = archive.infolist()
            _check_entries(entries, len(content), most_bytes)
            # Asking for the declared size stops an entry that lies about it from unpacking further.
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except UnusableFile:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
    ) as error:
        raise damaged("it is cut short or corrupt") from error


def _check_entries(entries: list[zipfile.ZipInfo], packed: int, most_bytes: int) -> None:
    unpacked = sum(entry.file_size for entry in entries)
    if len(entries) > _MOST_PARTS:
        raise too_large(f"it has more than {_MOST_PARTS:,} parts")
    if unpacked > most_bytes:
        raise too_large(
            f"it unpacks to {unpacked / 1e6:,.0f} MB, and the limit is {most_bytes / 1e6:,.0f} MB"
        )
    if unpacked > max(_MOST_TREE_BYTES, _MOST_PACKING * packed):
        raise too_large(f"it unpacks to {unpacked // packed:,} times its size, which no real workbook does")
    if any(entry.flag_bits & 1 for entry in entries):
        raise UnusableFile("is encrypted: save a copy without the password.")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise damaged("it is packed in a way that Excel does not read")


def pack(parts: Parts) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in parts.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, whatever the day
            entry.create_system = 0
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return output.getvalue()


def without_timestamps(parts: Parts) -> Parts:
    """So that the same workbook gives the same bytes, whenever it was saved."""
    name = "docProps/core.xml"
    return parts | {name: re.sub(rb"<(\w+:(?:created|modified))\b.*?</\1>", b"", parts[name])}


def checked(parts: Parts, name: str) -> bytes:
    """A part that is known to be well-formed XML with no entities of its own."""
    if name not in parts:
        raise damaged(f"{name} is missing")

    def refuse(*_: object) -> None:
        raise damaged(f"{name} declares a document type")

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    try:
        parser.Parse(parts[name], True)
    except expat.ExpatError as error:
        raise damaged(f"{name} is not valid XML") from error
    return parts[name]


def tree(parts: Parts, name: str) -> ElementTree.Element:
    if len(parts.get(name, b"")) > _MOST_TREE_BYTES:
        raise too_large(f"{name} exceeds {_MOST_TREE_BYTES / 1e6:.0f} MB")
    return ElementTree.fromstring(checked(parts, name))


class Link(NamedTuple):
    kind: str
    part: str


def links_part(name: str) -> str:
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "_rels", file + ".rels")


def links(parts: Parts, name: str) -> dict[str, Link]:
    """The parts that one refers to, by relationship id. The package itself has the name ""."""
    if links_part(name) not in parts:
        return {}
    found = {}
    for link in tree(parts, links_part(name)):
        target = posixpath.normpath(posixpath.join("/", posixpath.dirname(name), link.get("Target", "")))
        found[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], unquote(target).lstrip("/"))
    return found


def link_id(entry: ElementTree.Element) -> str:
    return next((value for key, value in entry.items() if key.endswith("}id")), "")


def linked(parts: Parts, name: str, kind: str) -> list[str]:
    return [link.part for link in links(parts, name).values() if link.kind == kind]


def workbook_part(parts: Parts) -> str:
    if b"opendocument" in parts.get("mimetype", b""):
        raise UnusableFile("is an OpenDocument file: save it as .xlsx.")
    name = next(iter(linked(parts, "", "officeDocument")), "")
    if name.endswith(".bin"):
        raise UnusableFile("is a binary workbook (.xlsb): save it as .xlsx.")
    if not name:
        raise UnusableFile("is not an .xlsx workbook.")
    return name
