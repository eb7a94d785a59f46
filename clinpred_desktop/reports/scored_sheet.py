"""A sheet's own columns beside their risks, as a workbook or as CSV."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.reports.content import Format
from clinpred_desktop.spreadsheets.grid import Cells

EXCEL_ROWS = 1_048_576
_CHUNK_CELLS = 100_000
_SIGNED_NUMBER = re.compile(r" *[-+][\d.,]*([eE][-+]?\d+)?%? *").fullmatch
# The separators of other regions too, or Excel there would split the text and run its second part.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]').search
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,10})(\.[0-9]+)?").fullmatch


@dataclass(frozen=True)
class OutputColumn:
    title: str
    cells: Cells
    format: Format = Format.FULL
    width: float = 0


def _chunks(
    columns: Sequence[OutputColumn],
    text: Callable[[str, Format], str],
    numbers: Sequence[str],
    progress: Progress,
) -> Iterator[Iterator[tuple[str, ...]]]:
    """Rows of written cells. `numbers` holds each column's template. A text is written once."""
    written, sources = [], []
    for column, template in zip(columns, numbers, strict=True):
        progress(0)
        cells, texts = column.cells, [text(t, column.format) for t in column.cells.texts]
        present = cells.numbers == cells.numbers
        # Measurements repeat, so each is formatted once. Risks seldom do.
        if len(np.unique(cells.numbers[present][:20_000])) < 18_000:
            distinct, which = np.unique(cells.numbers[present], return_inverse=True)
            codes = cells.codes.copy()
            codes[present] = len(texts) + which
            texts += [template % number for number in distinct.tolist()]
            cells = Cells.of_codes(codes, ())
        written.append(np.array(texts, dtype=object))
        sources.append(cells)
    total, step = len(columns[0].cells), max(1, _CHUNK_CELLS // len(columns))
    for start in range(0, total, step):
        progress(start / total)
        parts = []
        for source, spelt, template in zip(sources, written, numbers, strict=True):
            cells = source.take(slice(start, start + step))
            part, present = spelt[cells.codes], cells.numbers == cells.numbers
            part[present] = [template % number for number in cells.numbers[present].tolist()]
            parts.append(part.tolist())
        yield zip(*parts, strict=True)


def to_csv(columns: Sequence[OutputColumn], progress: Progress) -> bytes:
    def field(text: str, _: Format = Format.TEXT) -> str:
        # A spreadsheet would run this as a formula when it opened the file.
        if text.lstrip()[:1] in ("=", "+", "-", "@") and not _SIGNED_NUMBER(text):
            text = f"'{text}"
        return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES(text) else text

    def encoded(rows: Iterable[Iterable[str]]) -> bytes:
        return ("\r\n".join(map(",".join, rows)) + "\r\n").encode(errors="replace")

    stream = io.BytesIO()
    stream.write(codecs.BOM_UTF8)  # Excel needs the mark.
    stream.write(encoded([[field(column.title) for column in columns]]))
    for rows in _chunks(columns, field, ["%.15g"] * len(columns), progress):
        stream.write(encoded(rows))
    return stream.getvalue()


def to_xlsx(
    columns: Sequence[OutputColumn], about: Sequence[tuple[str, str]], progress: Progress
) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import Cell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    from clinpred_desktop.reports import workbook

    rows = len(columns[0].cells)
    if rows >= EXCEL_ROWS:
        raise UserError(f"Excel cannot hold {rows:,} rows and a header.", "Save as CSV instead.")
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes, sheet.print_title_rows = "Risks", "A2", "1:1"
    sheet.page_setup.orientation = "landscape"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{rows + 1}"
    sheet.row_dimensions[1].height = 20
    templates = []
    for position, column in enumerate(columns, 1):
        workbook.put_header(sheet, 1, position, column.title)
        longest = max(len(column.cells.text(row)) for row in range(min(rows, 100)))
        width = column.width or min(40, max(len(column.title) + 6, longest + 2))
        sheet.column_dimensions[get_column_letter(position)].width = width
        styled = Cell(sheet, row=1, column=1)
        styled.number_format = column.format.value
        if column.format is Format.PERCENT:
            styled.alignment = Alignment(horizontal="right", indent=3)
        templates.append(f'<c s="{styled.style_id}"><v>%.15g</v></c>')
    facts = book.create_sheet("About")
    facts.column_dimensions["A"].width, facts.column_dimensions["B"].width = 22, 110
    for row, pair in enumerate(about, 1):
        for position, words in enumerate(pair, 1):
            cell = workbook.put(facts, row, position, words)
            cell.alignment = Alignment(vertical="top", wrap_text=True)

    def text(value: str, shown_as: Format) -> str:
        if not value or (shown_as is not Format.TEXT and _PLAIN_NUMBER(value)):
            return f"<c><v>{value}</v></c>" if value else "<c/>"
        safe = escape(workbook.clean(value), quote=False)
        return f'<c t="inlineStr"><is><t xml:space="preserve">{safe}</t></is></c>'

    # The header alone would be recorded as the sheet's extent, and some readers trust that.
    sheet.calculate_dimension = lambda: str(sheet.auto_filter.ref)  # type: ignore[method-assign]
    xml = (
        "".join(f"<row>{''.join(row)}</row>" for row in chunk)
        for chunk in _chunks(columns, text, templates, progress)
    )
    return workbook.to_bytes(book, xml)
