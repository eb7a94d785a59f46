"""What a workbook's own parts say and calamine does not pass on.

Calamine sets aside memory for every cell up to the last one in use, and ends the process if there
is not enough. So a sheet's size is checked here first.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.spreadsheets.grid import check_size, letter

_CHUNK = 2**20
_SMALL_PART = 2**23
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*[^/>])?>')
_NO_VALUE = rb"(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></(?:\w+:)?v>)?</(?:\w+:)?c>"
_UNCALCULATED = re.compile(rb"(?:f>|f [^>]*/>)" + _NO_VALUE)
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_XLSB_DIMENSIONS = b"\x94\x01\x10"  # The record's type and length.
PERCENT = "%"


@dataclass
class SheetFacts:
    hidden_rows: list[int] = field(default_factory=list)
    uncalculated: dict[int, list[int]] = field(default_factory=dict)  # Rows by column, from 0.
    # By column, the rows that are shown as PERCENT or padded with zeros, as by "00000".
    formatted: dict[int, dict[str, list[int]]] = field(default_factory=dict)

    def shown_as(self, number_format: str, column: int) -> list[int]:
        return self.formatted.setdefault(column, {}).setdefault(number_format, [])


def _check_extent(rows: int, columns: int, part_size: int) -> None:
    check_size(rows, columns)
    if rows * columns > max(2_000_000, 5 * part_size):
        raise UserError(
            f"The sheet reaches row {rows:,} and column {letter(columns - 1)}, and is nearly "
            "all empty.",
            "Clear the stray far-off cell (Ctrl+End finds it), or copy the table to a new sheet.",
        )


def sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    paths = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = next(targets[link] for key, link in sheet.items() if key.endswith("}id"))
        paths[sheet.attrib["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
    return paths


def value_count(archive: zipfile.ZipFile, path: str, progress: Progress) -> int:
    """Roughly. The size of the part would also count cells that are only formatted."""
    total = 0
    for xml in _whole_rows(archive, path):
        total += xml.count(b"v>") + xml.count(b"is>")
        progress(0)
    return total


def survey_xlsx(archive: zipfile.ZipFile, path: str, progress: Progress) -> SheetFacts:
    facts, formats = SheetFacts(), _telling_formats(archive)
    size = archive.getinfo(path).file_size
    styled = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*? s="(%b)"' % b"|".join(formats))
    # In a large part, only columns past Z can make the sheet much larger than its contents.
    letters = b"[A-Z]+" if size < _SMALL_PART else b"[A-Z][A-Z]+"
    in_use = re.compile(rb' r="(%b)\d+"(?:[^>]*[^/>])?>(?!</)' % letters)
    rows = columns = done = 0
    for xml in _whole_rows(archive, path):
        done += len(xml)
        if last := _last_cell(xml):
            rows = max(rows, int(last[2]))
        columns = max([columns, 1, *(_column_index(name) + 1 for name in set(in_use.findall(xml)))])
        _check_extent(rows, columns, size)
        for column, row, style in styled.findall(xml) if formats else ():
            facts.shown_as(formats[style], _column_index(column)).append(int(row) - 1)
        # Looking for a single letter is many times quicker, and usually settles it.
        if b"h" in xml and b" hidden=" in xml:
            hidden = re.findall(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"', xml)
            facts.hidden_rows += map(int, hidden)
        if b"f" in xml and (b"f>" in xml or b"<f " in xml):
            for formula in _UNCALCULATED.finditer(xml):
                cell = _last_cell(xml, formula.start())
                # A formula whose result is an empty text has been calculated.
                if cell and b't="str"' not in (cell[3] or b""):
                    blanks = facts.uncalculated.setdefault(_column_index(cell[1]), [])
                    blanks.append(int(cell[2]) - 1)
        progress(done / size)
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


def _telling_formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The styles that change what a number means, by their numbers."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        item.attrib["numFmtId"]: item.attrib["formatCode"]
        for item in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId", ""), "")
        if "%" in re.sub(r'"[^"]*"|[\\_].', "", code):
            formats[b"%d" % number] = PERCENT
        elif re.fullmatch("00+", code):
            formats[b"%d" % number] = code
    return formats


def check_xlsb(archive: zipfile.ZipFile) -> None:
    for entry in archive.infolist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.bin", entry.filename):
            with archive.open(entry) as stream:
                record = stream.read(4096).partition(_XLSB_DIMENSIONS)[2]
            if len(record) >= 16:
                _, last_row, _, last_column = struct.unpack_from("<4I", record)
                _check_extent(last_row + 1, last_column + 1, entry.file_size)


def survey_ods(archive: zipfile.ZipFile, progress: Progress) -> dict[str, SheetFacts]:
    """Of every sheet, since calamine loads them all."""
    size = archive.getinfo("content.xml").file_size
    survey, parser = _OdsSurvey(size), expat.ParserCreate()
    parser.StartElementHandler = survey.enter
    with archive.open("content.xml") as stream:
        while chunk := stream.read(_CHUNK):
            parser.Parse(chunk)
            progress(stream.tell() / size)
    return survey.sheets


class _OdsSurvey:
    """Rows and cells have no addresses here: each follows the last, and may be repeated."""

    def __init__(self, size: int) -> None:
        self.sheets: dict[str, SheetFacts] = {}
        self._size, self._facts = size, SheetFacts()
        self._rows = self._columns = range(0)
        self._width, self._hidden = 0, False

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._facts = self.sheets[attributes.get("table:name", "")] = SheetFacts()
            self._rows, self._width = range(0), 0
        elif tag == "table:table-row":
            self._rows = _following(self._rows, attributes.get("table:number-rows-repeated"))
            self._columns = range(0)
            self._hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = attributes.get("table:number-columns-repeated")
            self._columns = _following(self._columns, repeats)
            if kind := attributes.get("office:value-type"):
                self._note_value(kind)

    def _note_value(self, kind: str) -> None:
        self._width = max(self._width, self._columns.stop)
        _check_extent(self._rows.stop, self._width, self._size)
        if self._hidden:
            self._facts.hidden_rows += [row + 1 for row in self._rows]
            self._hidden = False
        for column in self._columns if kind == "percentage" else ():
            self._facts.shown_as(PERCENT, column).extend(self._rows)


def _following(last: range, repeats: str | None) -> range:
    return range(last.stop, last.stop + (int(repeats) if repeats and repeats.isdecimal() else 1))
