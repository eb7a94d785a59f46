"""Small sheets made on the spot, and the table that is read from each."""

import zipfile

import numpy as np
from openpyxl import Workbook

from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import Pasted, read_grid
from clinpred_desktop.spreadsheets.table import Table
from tests.support import SPREADSHEETS

CLEAN = SPREADSHEETS / "same" / "clean.csv"


def table_of(source, reading=None, **layout):
    """`source` is a path, or text as it would be pasted."""
    source = Pasted(source) if isinstance(source, str) else source
    grid = read_grid(source, Layout(**layout))
    return Table(Sheet(grid, layout.get("header_row")), reading or Reading())


def column_of(texts, name="x", reading=None):
    lines = [f"{name}\tother", *(f"{text}\t{row + 3}" for row, text in enumerate(texts))]
    return table_of("\n".join(lines), reading, header_row=1).columns[0]


def shown(column):
    """Each row's number or level, or None."""
    return [
        None if np.isnan(value) else column.levels[int(value)] if column.levels else value
        for value in column.values.tolist()
    ]


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, path):
    book.save(path)
    return path


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def zipped(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path
