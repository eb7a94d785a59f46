"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.spreadsheets import xlsx_parts
from clinpred_desktop.spreadsheets.grid import (
    LARGEST_UNPACKED,
    UNCALCULATED,
    Cells,
    Grid,
    check_size,
)
from clinpred_desktop.spreadsheets.reading import Layout
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CHUNK_CELLS = 100_000


def read_workbook(name: str, data: bytes, layout: Layout, progress: Progress) -> Grid:
    locked = UserError(
        f"{name} is protected by a password.", "Open it in Excel and save a copy without one."
    )
    if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise locked
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
        if archive and sum(entry.file_size for entry in archive.infolist()) > LARGEST_UNPACKED:
            raise UserError(
                f"{name} unpacks to more than the limit of {LARGEST_UNPACKED // 2**30} GB.",
                "Export only the rows and columns that you need, or save it as CSV.",
            )
        if archive and "META-INF/manifest.xml" in archive.namelist():  # noqa: SIM102
            if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                raise locked
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return _read_sheet(name, book, archive, layout, progress)
    except PasswordError:
        raise locked from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, EOFError):
        raise UserError(
            f"{name} is damaged, or is not a workbook.",
            "Export it again, or open it in Excel and save a fresh copy.",
        ) from None


def _read_sheet(
    name: str,
    book: CalamineWorkbook,
    archive: zipfile.ZipFile | None,
    layout: Layout,
    progress: Progress,
) -> Grid:
    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    names = tuple(tab.name for tab in tabs)
    if layout.sheet is None:
        wanted = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    else:
        wanted = [sheet for sheet in names if fold(sheet) == fold(layout.sheet)]
    if not wanted:
        raise UserError(
            f"{name} has no sheet {quoted(layout.sheet or 'of cells')}.",
            f"Its sheets are {listed(names)}.",
        )
    is_xlsx = archive is not None and "xl/workbook.xml" in archive.namelist()
    facts = xlsx_parts.SheetFacts()
    if archive and is_xlsx:
        paths = xlsx_parts.sheet_paths(archive)
        chosen = max(wanted, key=lambda sheet: archive.getinfo(paths[sheet]).file_size)
        facts = xlsx_parts.survey(archive, paths[chosen], lambda done: progress(done / 4))
        sheet = book.get_sheet_by_name(chosen)
    else:
        sheet = max(map(book.get_sheet_by_name, wanted), key=lambda one: one.height * one.width)
    columns = _columns(sheet, progress)
    for index, cells in enumerate(columns):
        blanks = [row for row in facts.uncalculated.get(index, []) if row < len(cells)]
        cells = cells.with_texts(dict.fromkeys(blanks, UNCALCULATED)) if blanks else cells
        columns[index] = _as_shown(cells, facts.number_formats.get(index, ""))
    return Grid(name, columns, sheets=names, sheet=sheet.name, hidden_rows=tuple(facts.hidden_rows))


def _columns(sheet: CalamineSheet, progress: Progress) -> list[Cells]:
    if sheet.end is None:
        return []
    height, width = sheet.end[0] + 1, sheet.end[1] + 1
    check_size(height, width)
    # These rows begin at the sheet's first row, but at the first column that is in use.
    rows = sheet.iter_rows(preserve_errors=True)
    parts: list[list[Cells]] = [[] for _ in range(sheet.width)]
    done = 0
    while chunk := list(islice(rows, max(1, _CHUNK_CELLS // width))):
        for column, values in zip(parts, zip(*chunk, strict=True), strict=True):
            column.append(cells_of(values))
        done += len(chunk)
        progress(0.6 + 0.4 * done / height)
    margin = [Cells.of_numbers(np.full(done, np.nan))] * (width - sheet.width)
    return margin + [Cells.joined(column) for column in parts]


def cells_of(values: Sequence[object]) -> Cells:
    kinds = set(map(type, values))
    if kinds <= {float, int}:
        return Cells.of_numbers(np.array(values, dtype=float))
    numbers = np.array([v if type(v) in (float, int) else np.nan for v in values], dtype=float)
    texts = [v if type(v) is str else "" if type(v) in (float, int) else _text(v) for v in values]
    return replace(Cells.of_texts(texts), numbers=numbers)


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _as_shown(cells: Cells, number_format: str) -> Cells:
    """Read what the user sees, as a CSV of the same sheet would give: 007, and 12% for 0.12."""
    if re.fullmatch("00+", number_format):
        return cells.as_texts(len(number_format)) if not (cells.numbers % 1 > 0).any() else cells
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return replace(cells, numbers=(100 * cells.numbers).round(12), suffix="%")
    return cells
