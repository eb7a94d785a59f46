"""Where a sheet comes from, and which reader suits it. The source is only ever read."""

import codecs
from dataclasses import dataclass
from pathlib import Path, PurePath

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.files import read_bytes
from clinpred_desktop.spreadsheets.grid import LARGEST_FILE, Grid
from clinpred_desktop.spreadsheets.reading import Layout
from clinpred_desktop.spreadsheets.statistical import READERS, read_statistical
from clinpred_desktop.spreadsheets.workbooks import COMPOUND_FILE, ZIP, read_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_DOCUMENTS = (b"<html", b"<!doctype", b"<?xml", b"<table", b"%pdf")
SUFFIXES = (*_WORKBOOKS, ".xls", ".csv", ".tsv", ".txt", *READERS)


@dataclass(frozen=True)
class Pasted:
    text: str
    name = "Pasted cells"


Source = Path | Pasted


def read_grid(source: Source, layout: Layout, progress: Progress = unwatched) -> Grid:
    name = source.name
    if isinstance(source, Pasted):
        data = source.text.encode(errors="replace")
        separator = layout.separator or ("\t" if "\t" in source.text else None)
        layout = layout.replace(encoding="utf_8", separator=separator)
    else:
        data = read_bytes(source, LARGEST_FILE)
    if not data or data.isspace():
        raise UserError(f"{name} is empty.", "Export it again.")
    suffix = PurePath(name).suffix.lower()
    if suffix in READERS:
        return read_statistical(name, data)
    # By content, because hospital systems often give the name .xls to delimited text.
    if data.startswith((ZIP, COMPOUND_FILE)) or suffix in _WORKBOOKS:
        return read_workbook(name, data, layout, progress)
    if data[:200].removeprefix(codecs.BOM_UTF8).lstrip().lower().startswith(_DOCUMENTS):
        raise UserError(
            f"{name} is a web page or a document, not a spreadsheet.",
            "Open it in Excel and save it as xlsx.",
        )
    from clinpred_desktop.spreadsheets.delimited import read_delimited

    return read_delimited(name, data, layout, progress)
