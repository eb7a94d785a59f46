"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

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
from clinpred_desktop.spreadsheets import workbook_parts
from clinpred_desktop.spreadsheets.grid import (
    LARGEST_UNPACKED,
    UNCALCULATED,
    Cells,
    Grid,
    check_size,
)
from clinpred_desktop.spreadsheets.reading import Layout
from clinpred_desktop.spreadsheets.workbook_parts import PERCENT, SheetFacts
from clinpred_desktop.values import fold, number_text
from clinpred_desktop.wording import listed, quoted

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CHUNK_CELLS = 100_000
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError),
    *(KeyError, EOFError, NotImplementedError),
)


def read_workbook(name: str, data: bytes, layout: Layout, progress: Progress) -> Grid:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
        if _is_locked(data, archive):
            raise PasswordError
        surveys = _before_opening(name, archive, progress) if archive else {}
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return _read_sheet(name, book, archive, surveys, layout, progress)
    except PasswordError:
        raise UserError(
            f"{name} is protected by a password.", "Open it in Excel and save a copy without one."
        ) from None
    except BaseException as error:
        # Some damage makes calamine panic, and the class of that exception cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise UserError(
            f"{name} is damaged, or is not a workbook.",
            "Export it again, or open it in Excel and save a fresh copy.",
        ) from None


def _is_locked(data: bytes, archive: zipfile.ZipFile | None) -> bool:
    if archive is None:
        return data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data
    manifest = "META-INF/manifest.xml"
    return any(entry.flag_bits & 1 for entry in archive.infolist()) or (
        manifest in archive.namelist() and b"encryption-data" in archive.open(manifest).read(2**20)
    )


def _before_opening(
    name: str, archive: zipfile.ZipFile, progress: Progress
) -> dict[str, SheetFacts]:
    if sum(entry.file_size for entry in archive.infolist()) > LARGEST_UNPACKED:
        raise UserError(
            f"{name} unpacks to more than the limit of {LARGEST_UNPACKED // 2**30} GB.",
            "Export only the rows and columns that you need, or save it as CSV.",
        )
    workbook_parts.check_xlsb(archive)
    is_ods = "content.xml" in archive.namelist()
    return workbook_parts.survey_ods(archive, lambda done: progress(done / 2)) if is_ods else {}


def _read_sheet(
    name: str,
    book: CalamineWorkbook,
    archive: zipfile.ZipFile | None,
    surveys: Mapping[str, SheetFacts],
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
    if archive and "xl/workbook.xml" in archive.namelist():
        paths = workbook_parts.sheet_paths(archive)
        if len(wanted) > 1:
            sizes = {
                one: workbook_parts.value_count(archive, paths[one], progress) for one in wanted
            }
            wanted = [max(sizes, key=sizes.__getitem__)]
        survey = workbook_parts.survey_xlsx(
            archive, paths[wanted[0]], lambda done: progress(done / 4)
        )
        surveys = {wanted[0]: survey}
    sheets = (book.get_sheet_by_name(one, load_merged_cells=False) for one in wanted)
    sheet = max(sheets, key=lambda one: one.height * one.width)
    facts = surveys.get(sheet.name, SheetFacts())
    columns = _columns(sheet, progress)
    for index, cells in enumerate(columns):
        blanks = [row for row in facts.uncalculated.get(index, []) if row < len(cells)]
        cells = cells.with_texts(dict.fromkeys(blanks, UNCALCULATED)) if blanks else cells
        columns[index] = _as_shown(cells, facts.formatted.get(index, {}))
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
    margin = [Cells.blank(done)] * (width - sheet.width)
    return margin + [Cells.joined(column) for column in parts]


def cells_of(values: Sequence[object]) -> Cells:
    if set(map(type, values)) <= {float, int}:
        return Cells.of_numbers(np.fromiter(values, float, len(values)))
    objects = np.fromiter(values, object, len(values))
    is_number = np.fromiter(map({float, int}.__contains__, map(type, values)), bool, len(values))
    numbers, codes = np.full(len(values), np.nan), np.zeros(len(values), dtype=np.int32)
    numbers[is_number] = objects[is_number]
    rest = Cells.of_texts([v if type(v) is str else _text(v) for v in objects[~is_number].tolist()])
    codes[~is_number] = rest.codes
    return Cells(numbers, codes, rest.texts)


def _text(value: object) -> str:
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)


def _as_shown(cells: Cells, formatted: Mapping[str, list[int]]) -> Cells:
    """Read what the user sees, as a CSV of the same sheet would give: 007, and 12% for 0.12."""
    for number_format, places in formatted.items():
        numeric = np.flatnonzero(cells.numbers == cells.numbers)
        rows = numeric[np.isin(numeric, places)]
        numbers = cells.numbers[rows]
        if number_format != PERCENT:
            rows = rows[numbers % 1 == 0]
            texts = [f"{int(n):0{len(number_format)}}" for n in cells.numbers[rows].tolist()]
        elif 0 < len(rows) == len(numeric):
            return replace(cells, numbers=(100 * cells.numbers).round(12), suffix=PERCENT)
        else:
            texts = [f"{number_text(100 * number)}%" for number in numbers.tolist()]
        if texts:
            cells = cells.with_texts(dict(zip(rows.tolist(), texts, strict=True)))
    # As text, a bare 0.12 among percentages is asked about.
    return cells.as_texts() if PERCENT in formatted else cells
