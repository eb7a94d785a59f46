"""CSV and its relations, and ranges pasted from a spreadsheet."""

import csv
import io
import locale
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, zip_longest
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
from charset_normalizer import from_bytes

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.spreadsheets.grid import Cells, Grid, Joiner, check_size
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
_HEAD_ROWS = 200
_CHUNK_CELLS = 500_000
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,10})([.,][0-9]+)?([eE][+-][0-9]{1,2})?").fullmatch
_NO_MARK = "\x01"  # As pandas' decimal mark, this leaves any cell with a real one as text.


def read_delimited(name: str, data: bytes, layout: Layout, progress: Progress) -> Grid:
    lines = _line_count(data)
    check_size(lines - 1, 1)
    encoding = layout.encoding or _encoding(name, data)
    try:
        raw = io.BytesIO(data)
        with io.TextIOWrapper(raw, encoding) as stream:
            separator = layout.separator or _separator(_rewound(stream).read(200_000))
            head = list(islice(_records(_rewound(stream), separator), _HEAD_ROWS))
            check_size(lines - 1, max(map(len, head), default=0))

            def tick(_done: float) -> None:
                progress(raw.tell() / len(data))

            columns = None
            if head and len(data) >= _SMALL_FILE:
                columns = _read_quickly(
                    _columns_of(head), stream, separator, lines, b'"' in data, tick
                )
            if columns is None:
                columns = _read_exactly(_records(_rewound(stream), separator), tick)
            elif len(columns[0]) < lines:
                # A cell spans lines, and pandas would not notice if it had swallowed rows.
                for _ in _chunks(_records(_rewound(stream), separator)):
                    tick(0)
    except (UnicodeError, LookupError):
        raise UserError(f"{name} is not {encoding} text.", "Choose another encoding.") from None
    widths = np.array([len(record) for record in head])
    return Grid(name, columns, encoding=encoding, separator=separator, widths=widths)


def _line_count(data: bytes) -> int:
    ending = ord("\n" if b"\n" in data else "\r")
    view, step = np.frombuffer(data, np.uint8), 2**18
    parts = (view[start : start + step] for start in range(0, len(view), step))
    return sum(int(np.count_nonzero(part == ending)) for part in parts) + (data[-1] != ending)


def _rewound(stream: TextIO) -> TextIO:
    """At the first character after any byte-order mark."""
    stream.seek(0)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def _encoding(name: str, data: bytes) -> str:
    sample = data[:_SMALL_FILE] if data.isascii() else data  # The rest would tell it nothing.
    # Other text is all but never valid UTF-8, while any UTF-8 can pass for a Windows code page.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=0.9)  # Signs count as mess.
    best = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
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
    if present == [","] and "," not in lines[0] and all(map(_PLAIN_NUMBER, lines[1:])):
        return ";"  # A single column, with decimal commas.
    if len(present) < 2:
        return (present or [","])[0]
    from clevercsv import Detector  # Slow to load, and most files leave it nothing to decide.

    dialect = Detector().detect(sample, delimiters=present)
    return (dialect and dialect.delimiter) or max(present, key=sample.count)


def _records(stream: TextIO, separator: str) -> Iterator[list[str]]:
    line = ""

    def lines() -> Iterator[str]:
        nonlocal line
        while line := stream.readline():
            yield line

    # Strict, or one stray quotation mark would swallow the rows below it without a word.
    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=True)
    for row in count(1):
        start = reader.line_num
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:
            one_line = reader.line_num == start + 1 and 0 < len(line) < csv.field_size_limit()
            if not one_line or line.count('"') % 2:
                raise UserError(
                    f"Row {row} has a quotation mark that is not closed, or a very long cell.",
                    "Correct that row, or save the file again from Excel.",
                ) from None
            # A note such as `"tired" all day`, from a system that escapes nothing.
            yield next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _chunks(records: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    for first in records:
        yield [first, *islice(records, min(2000, 100_000 // (len(first) + 1)))]


def _columns_of(records: list[list[str]]) -> list[Cells]:
    return [Cells.of_texts(texts) for texts in zip_longest(*records, fillvalue="")]


def _read_exactly(records: Iterator[list[str]], tick: Progress) -> list[Cells]:
    parts: list[list[Cells]] = []
    rows = 0
    for chunk in _chunks(records):
        width = max(len(parts), *map(len, chunk))
        check_size(rows + len(chunk), width)
        parts += [[Cells.blank(rows)] for _ in range(width - len(parts))]
        for column, cells in zip_longest(parts, _columns_of(chunk)):
            column.append(Cells.blank(len(chunk)) if cells is None else cells)
        rows += len(chunk)
        tick(0)
    return [Cells.joined(column) for column in parts]


def _read_quickly(
    head: list[Cells], stream: TextIO, separator: str, lines: int, has_quotes: bool, tick: Progress
) -> list[Cells] | None:
    """With the rest of a large file, or None if it is irregular. Plain numbers are parsed in C."""
    import pandas as pd

    start = stream.tell()
    if len(next(csv.reader([stream.readline()[:100_000]], delimiter=separator))) > len(head):
        return None  # Pandas would cut its first row short, where it refuses any other.
    stream.seek(start)
    marks = []
    for cells in head:
        marks.append(_plain_mark(cells))
        tick(0)
    decimal = "." if separator == "," else max((_NO_MARK, ".", ","), key=marks.count)
    native = {index for index, mark in enumerate(marks) if mark in ("", decimal)}
    width, rows = len(head), len(head[0])
    fields = range(width + 1)  # One spare, in which a row that is too long shows itself.
    blanks: Any = {index: ["", "NA"] if index in native else [""] for index in fields}
    columns = [Joiner(max(lines, rows)) for _ in head]
    for index, column in enumerate(columns):
        column.add(_parsed(head[index], decimal) if index in native else head[index])
    try:
        with (
            pd.read_csv(
                stream,
                sep=separator,
                decimal=decimal,
                header=None,
                names=fields,
                index_col=False,
                dtype={index: object for index in range(width) if index not in native},
                keep_default_na=False,
                na_values=blanks,
                skip_blank_lines=False,
                skipinitialspace=has_quotes,  # Slow, and matters only before a quotation mark.
                low_memory=False,
                chunksize=max(500, _CHUNK_CELLS // width),
            ) as chunks,
            ThreadPoolExecutor(1) as parser,
        ):
            # Parsing lets go of the interpreter, so the next chunk is parsed while this is sorted.
            coming = parser.submit(next, chunks, None)
            while (chunk := coming.result()) is not None:
                coming = parser.submit(next, chunks, None)
                rows += len(chunk)
                if rows > lines or chunk[width].notna().any():
                    return None
                for index, column in enumerate(columns):
                    column.add(_cells(chunk[index]))
                tick(0)
    except pd.errors.ParserError:
        return None
    return [column.cells for column in columns]


def _plain_mark(head: Cells) -> str | None:
    """The decimal mark of a column of plain numbers, "" if they are whole, or else None."""
    body = head.take(slice(len(head) // 10, None))
    texts = [head.texts[code] for code in body.counts if head.texts[code] != "NA"]
    if not texts or not all(map(_PLAIN_NUMBER, texts)):
        return None
    if any(names_an_identifier(text) for text in head.texts[:20] if not _PLAIN_NUMBER(text)):
        return None
    # Spelling matters in identifiers and codes, and a number keeps neither 007 nor 428.10.
    marks = set(".,") & set("".join(texts))
    if not marks:
        return "" if len(texts) < len(body) else None
    if len(texts) <= MOST_LEVELS // 2 and any(re.search(r"[.,]\d*[1-9]0+$", t) for t in texts):
        return None
    certain = (not n.ambiguous for t in texts if not t.isdigit() and (n := read_numeral(t)))
    return marks.pop() if len(marks) == 1 and any(certain) else None


def _parsed(head: Cells, decimal: str) -> Cells:
    """With its plain numbers as pandas will give those below. The texts still show the mark."""
    by_code = np.full(len(head.texts), np.nan)
    for code, text in enumerate(head.texts):
        if (number := _PLAIN_NUMBER(text)) and (number[2] or decimal)[0] == decimal:
            by_code[code] = float(text.replace(",", "."))
    numbers = by_code[head.codes]
    return Cells(numbers, np.where(np.isnan(numbers), head.codes, 0), head.texts)


def _cells(series: "pd.Series") -> Cells:
    if series.dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=float)
        if not np.isinf(numbers).any():
            return Cells.of_numbers(numbers)
    texts = series.to_numpy()
    if texts.dtype == object and len(set(texts[:1000])) == 1000:  # Such as IDs: nothing to share.
        present = np.equal(texts, texts)
        return Cells.of_codes(present.cumsum() * present, ["", *map(str, texts[present])])
    codes, distinct = series.factorize()
    return Cells.of_codes(codes + 1, ["", *map(str, np.asarray(distinct))])
