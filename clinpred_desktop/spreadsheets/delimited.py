"""CSV and its relations, and ranges pasted from a spreadsheet."""

import csv
import io
import locale
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, TextIO

import numpy as np
from charset_normalizer import from_bytes
from clevercsv import Detector

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.spreadsheets.grid import Cells, Grid, check_size, too_many_cells
from clinpred_desktop.spreadsheets.kinds import names_an_identifier
from clinpred_desktop.spreadsheets.reading import Layout
from clinpred_desktop.values import read_numeral

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", _CODE_PAGE]

# A small file is read as exact text, which also spares it the time that pandas takes to load.
_SMALL_FILE = 1_000_000
_HEAD_ROWS = 1000
_CHUNK_CELLS = 500_000


def read_delimited(name: str, data: bytes, layout: Layout, progress: Progress) -> Grid:
    check_size(max(data.count(b"\n"), data.count(b"\r")) - 1, 1)
    encoding = layout.encoding or _encoding(name, data)
    try:
        raw = io.BytesIO(data)
        with io.TextIOWrapper(raw, encoding) as stream:
            opening = stream.read(200_000)
            stream.seek(0)
            if not opening.startswith("\ufeff") or not stream.read(1):
                stream.seek(0)
            separator = layout.separator or _separator(opening.lstrip("\ufeff"))
            small = len(data) < _SMALL_FILE
            head = list(islice(_records(stream, separator), None if small else _HEAD_ROWS))
            check_size(len(head), max(map(len, head), default=0))
            columns = [Cells.of_texts(texts) for texts in zip_longest(*head, fillvalue="")]
            if not small:
                columns = _with_body(
                    columns, stream, separator, lambda _: progress(raw.tell() / len(data))
                )
    except (UnicodeError, LookupError):
        raise UserError(f"{name} is not {encoding} text.", "Choose another encoding.") from None
    widths = np.array([len(record) for record in head])
    return Grid(name, columns, encoding=encoding, separator=separator, widths=widths)


def _encoding(name: str, data: bytes) -> str:
    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if best is None:
        raise UserError(
            f"{name} is not a spreadsheet, or is text in an unusual encoding.",
            "Save it as xlsx or as CSV UTF-8, or choose its encoding (--encoding).",
        )
    return best.encoding


def _separator(opening: str) -> str:
    if declared := re.match(r'"?sep=(.)"?\n', opening):
        return declared[1]
    lines = [line for line in opening.split("\n")[:60] if line.strip()]
    sample = "\n".join(lines[:-1] if len(lines) > 40 else lines).replace("\0", "")
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) < 2:
        return (present or [","])[0]
    dialect = Detector().detect(sample, delimiters=present)
    return (dialect and dialect.delimiter) or max(present, key=sample.count)


def _records(stream: TextIO, separator: str) -> Iterator[list[str]]:
    # Strict, or one stray quotation mark would swallow the rows below it without a word.
    reader = csv.reader(
        iter(stream.readline, ""), delimiter=separator, strict=True, skipinitialspace=True
    )
    row = 0
    try:
        for record in reader:
            row += 1
            yield record
    except csv.Error:
        raise UserError(
            f"Row {row + 1} has a quotation mark that is not closed, or a very long cell.",
            "Correct that row, or save the file again from Excel.",
        ) from None


def _with_body(head: list[Cells], stream: TextIO, separator: str, tick: Progress) -> list[Cells]:
    """The rest of a large file. Columns whose first rows are plain numbers are parsed in C."""
    import pandas as pd

    marks = [_plain_mark(cells) for cells in head]
    decimal = "," if marks.count(",") > marks.count(".") and separator != "," else "."
    native = [index for index, mark in enumerate(marks) if mark in ("", decimal)]
    width, rows = len(head), len(head[0])
    parts = [[cells] for cells in head]
    try:
        with pd.read_csv(
            stream,
            sep=separator,
            decimal=decimal,
            header=None,
            names=range(width + 1),  # One spare, in which a row that is too long shows itself.
            index_col=False,
            dtype={index: object for index in range(width + 1) if index not in native},
            keep_default_na=False,
            na_values={
                index: ["", "NA"] if index in native else [""] for index in range(width + 1)
            },
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(100, _CHUNK_CELLS // width),
        ) as chunks:
            for chunk in chunks:
                if chunk[width].notna().any():
                    raise too_many_cells(rows + 1 + int(chunk[width].notna().to_numpy().argmax()))
                rows += len(chunk)
                check_size(rows, width)
                for index, column in enumerate(parts):
                    column.append(_cells(chunk[index]))
                tick(0)
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise too_many_cells(len(head[0]) + int(line[1])) from None
        raise UserError(
            f"A quotation mark below row {rows} is not closed.",
            "Correct that row, or save the file again from Excel.",
        ) from None
    return [Cells.joined(parts.pop(0)) for _ in range(width)]


def _plain_mark(head: Cells) -> str | None:
    """The decimal mark of a column of plain numbers, "" if they are whole, or else None."""
    body = replace(head, codes=head.codes[len(head) // 10 :])
    texts = [head.texts[code] for code in body.counts if head.texts[code] != "NA"]
    if not all(re.fullmatch(r"-?(0|[1-9]\d{0,10})([.,]\d+)?(e[+-]\d+)?", t, re.I) for t in texts):
        return None
    if not texts or any(names_an_identifier(head.text(row)) for row in range(min(20, len(head)))):
        return None
    marks = {mark for mark in ".," if any(mark in text for text in texts)}
    if not marks:
        return ""
    certain = (not n.ambiguous for t in texts if not t.isdigit() and (n := read_numeral(t)))
    return marks.pop() if len(marks) == 1 and any(certain) else None


def _cells(series: "pd.Series") -> Cells:
    if series.dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=float)
        if not np.isinf(numbers).any():
            return Cells.of_numbers(numbers)
    codes, texts = series.factorize()
    return Cells(np.full(len(codes), np.nan), codes + 1, ["", *map(str, texts.tolist())])
