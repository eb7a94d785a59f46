"""What an xlsx file's own XML says and calamine does not pass on."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from clinpred_desktop.errors import Progress
from clinpred_desktop.spreadsheets.grid import check_size

_CHUNK = 2**21
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*[^/>])?>')
_NO_VALUE = rb"(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></(?:\w+:)?v>)?</(?:\w+:)?c>"
_UNCALCULATED = re.compile(rb"(?:f>|f [^>]*/>)" + _NO_VALUE)
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}


@dataclass
class SheetFacts:
    hidden_rows: list[int] = field(default_factory=list)
    uncalculated: dict[int, list[int]] = field(default_factory=dict)  # Rows by column, from 0.
    number_formats: dict[int, str] = field(default_factory=dict)  # Each column's usual one.


def sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    paths = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = next(targets[link] for key, link in sheet.items() if key.endswith("}id"))
        paths[sheet.attrib["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
    return paths


def survey(archive: zipfile.ZipFile, path: str, progress: Progress) -> SheetFacts:
    """Also refuses a sheet past the limits, before calamine sets aside memory for every cell."""
    facts = SheetFacts()
    rows = columns = done = 0
    for xml in _whole_rows(archive, path):
        if not done:
            facts.number_formats = _number_formats(archive, xml)
        done += len(xml)
        if last := _last_cell(xml):
            rows = max(rows, int(last[2]))
        # Only columns past Z can take the cells over their limit before the rows are over theirs.
        wide = set(re.findall(rb'c r="([A-Z][A-Z]+)\d+"(?:[^>]*[^/>])?>', xml))
        columns = max([columns, 1, *(_column_index(name) + 1 for name in wide)])
        check_size(rows, columns)
        if b" hidden=" in xml:
            hidden = re.findall(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"', xml)
            facts.hidden_rows += map(int, hidden)
        if b"f>" in xml or b"<f " in xml:
            for formula in _UNCALCULATED.finditer(xml):
                cell = _last_cell(xml, formula.start())
                # A formula whose result is an empty text has been calculated.
                if cell and b't="str"' not in (cell[3] or b""):
                    column = facts.uncalculated.setdefault(_column_index(cell[1]), [])
                    column.append(int(cell[2]) - 1)
        progress(done / archive.getinfo(path).file_size)
    return facts


def _whole_rows(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    with archive.open(path) as stream:
        carried = b""
        while chunk := stream.read(_CHUNK):
            end = chunk.rfind(b"row>") + 1 or len(chunk)
            yield carried + chunk[:end]
            carried = chunk[end:]
        yield carried


def _last_cell(xml: bytes, end: int | None = None) -> re.Match[bytes] | None:
    """The last cell with any content that opens before `end`."""
    at = len(xml) if end is None else end
    while (at := xml.rfind(b'c r="', 0, at)) >= 0:
        if cell := _CELL.match(xml, xml.rfind(b"<", 0, at)):
            return cell
    return None


def _column_index(letters: bytes) -> int:
    index = 0
    for code in letters[:4]:
        index = 26 * index + code - 64
    return index - 1


def _number_formats(archive: zipfile.ZipFile, xml: bytes) -> dict[int, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        item.attrib["numFmtId"]: item.attrib["formatCode"]
        for item in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = [codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf")]
    seen: dict[bytes, Counter[str]] = {}
    for column, _, attributes in _CELL.findall(xml, 0, _CHUNK // 4):
        if b't="' not in attributes or b't="n"' in attributes:
            style = re.search(rb' s="(\d+)"', attributes)
            known = style is not None and int(style[1]) < len(formats)
            seen.setdefault(column, Counter())[
                formats[int(style[1])] if style and known else ""
            ] += 1
    return {_column_index(column): counts.most_common(1)[0][0] for column, counts in seen.items()}
