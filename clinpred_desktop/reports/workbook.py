"""The one way in which workbooks are written: users' text stays text, and nothing is spooled."""

import io
import zipfile
from collections.abc import Iterable
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

ACCENT, INK, MUTED, RULE, WASH, WARNING = "0B6E75", "1B2730", "5A6872", "D9E0E5", "EAF4F4", "8A4B00"
_LONGEST_CELL = 32767


def clean(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return ILLEGAL_CHARACTERS_RE.sub(" ", text).translate({0xFFFE: 32, 0xFFFF: 32})[:_LONGEST_CELL]


def put(sheet: Worksheet, row: int, column: int, value: str | float | None) -> Cell:
    cell = sheet.cell(row, column)
    assert isinstance(cell, Cell)
    cell.value = clean(value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type = "s"  # Or openpyxl makes "=..." a formula, and "#N/A" an error.
    return cell


def font(size: float = 11, colour: str = INK, *, bold: bool = False) -> Font:
    return Font(name="Calibri", size=size, color=colour, bold=bold)


def put_header(sheet: Worksheet, row: int, column: int, title: str, align: str = "left") -> None:
    cell = put(sheet, row, column, title)
    cell.font, cell.fill = font(10, "FFFFFF", bold=True), PatternFill("solid", fgColor=ACCENT)
    cell.alignment = Alignment(
        horizontal=align, vertical="center", wrap_text=True, indent=align != "center"
    )
    cell.border = Border(left=Side("thin", "FFFFFF"))


class _MemoryWriter(ExcelWriter):
    """openpyxl writes each sheet through a temporary file, where patients' rows must not go."""

    more_rows: Iterable[str] = ()

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts, ws._drawing.images = ws._charts, ws._images
        writer: Any = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels
        top, end, rest = writer.read().partition(b"</sheetData>")
        with self._archive.open(ws.path[1:], "w") as part:  # type: ignore[attr-defined]
            part.write(top)
            for rows in self.more_rows:
                part.write(rows.encode(errors="replace"))
            part.write(end + rest)
        self.more_rows = ()
        self.manifest.append(ws)


def to_bytes(book: Workbook, more_rows: Iterable[str] = ()) -> bytes:
    """`more_rows` is XML that continues the first sheet, for more cells than objects can bear."""
    book.properties.creator = "ClinPred"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        writer = _MemoryWriter(book, archive)
        writer.more_rows = more_rows
        writer.write_data()
    return buffer.getvalue()
