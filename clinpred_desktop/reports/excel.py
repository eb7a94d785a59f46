"""A report as a workbook: a sheet for each section, laid out for the screen and for paper."""

import io
import math
from collections.abc import Sequence
from itertools import groupby

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from clinpred_desktop.reports import workbook
from clinpred_desktop.reports.content import (
    Charts,
    Facts,
    Format,
    NomogramOf,
    Report,
    Section,
    Table,
    Text,
)
from clinpred_desktop.reports.excel_charts import ChartMaker
from clinpred_desktop.reports.pictures.nomogram import nomogram_drawing
from clinpred_desktop.reports.workbook import ACCENT, MUTED, RULE, WARNING, font, put, put_header

_PAGE = 128  # In characters. Text is wrapped to this width.
_FIRST, _OTHER = 26, 13
_PIXELS = 7  # In the width of a character.
_EMU = 9525  # In a pixel.
_CHART_ROWS = 18
_PAGE_DEPTH = 7.2  # In points, for each character across a portrait page.
_STYLES = {
    "body": font(),
    "heading": font(13, ACCENT, bold=True),
    "note": font(10, MUTED),
    "warning": font(11, WARNING),
}
_RULED = Border(bottom=Side("thin", RULE))


def to_bytes(report: Report) -> bytes:
    book = Workbook()
    data = book.worksheets[0]
    data.title = "Chart data"
    charts = ChartMaker(data)
    for position, section in enumerate(report.sections):
        _SheetWriter(book.create_sheet(section.title, position), section, charts).write(report)
    _set_up_page(data, report, wide=True)
    data.print_title_rows = "1:1"
    if not any(isinstance(block, Charts) for one in report.sections for block in one.blocks):
        book.remove(data)
    book.active = 0
    book.properties.title = workbook.clean(report.title)
    return workbook.to_bytes(book)


def _widths(tables: Sequence[Table]) -> list[float]:
    """Of columns that all of a sheet's tables share."""
    prose = [table for table in tables if table.is_prose]
    if prose and all(table.headings == prose[0].headings for table in tables):
        together = prose[0].replace(rows=[row for table in tables for row in table.rows])
        return [max(12, _PAGE * share) for share in together.shares()]
    widths: list[float] = [_FIRST, *[_OTHER] * max([0, *(len(t.headings) - 1 for t in tables)])]
    for table in tables:
        # A last column of words runs on over those that follow.
        count = len(table.headings) - (table.headings[-1].format is Format.TEXT)
        for row in table.rows:
            for at, cell in enumerate(row[: max(1, count)]):
                if isinstance(cell, str):
                    widths[at] = max(widths[at], min(len(cell) + 3, 30 if at else 42))
    while sum(widths) < _PAGE:
        widths.append(_OTHER)
    return widths


def _set_up_page(sheet: Worksheet, report: Report, *, wide: bool) -> None:
    sheet.page_setup.paperSize = 9  # A4
    sheet.page_setup.orientation = "landscape" if wide else "portrait"
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = (
        2 if wide else 1,
        int(report.one_page),
    )
    sheet.page_margins.left = sheet.page_margins.right = 0.5
    sheet.page_margins.top = sheet.page_margins.bottom = 0.7
    if footer := sheet.oddFooter:
        # In a footer, & starts a code.
        footer.left.text = workbook.clean(report.title)[:80].replace("&", "&&")
        footer.right.text = "&A, page &P of &N"


class _SheetWriter:
    def __init__(self, sheet: Worksheet, section: Section, charts: ChartMaker) -> None:
        self._sheet, self._section, self._charts = sheet, section, charts
        tables = [block for block in section.blocks if isinstance(block, Table)]
        columns = max([0, *(len(table.headings) for table in tables)])
        # A wide table alone on its sheet keeps its headings in sight, and prints on two pages.
        self._wide = columns > 12 and len(section.blocks) <= 2
        self._widths = [11.5] * columns if self._wide else _widths(tables)
        # The last column that wrapped text reaches.
        self._last = 13 if self._wide else len(self._widths)
        self._row = self._page_top = 1

    def write(self, report: Report) -> None:
        sheet = self._sheet
        sheet.sheet_view.showGridLines = False
        _set_up_page(sheet, report, wide=self._wide)
        for column, width in enumerate(self._widths, 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
        self._line(f"{self._section.title}: {report.title}", font(16, bold=True))
        self._line(report.subtitle, _STYLES["note"])
        sheet.freeze_panes = "A3"
        for index, block in enumerate(self._section.blocks):
            if isinstance(block, Text):
                if block.style == "heading":
                    self._keep_with_its_table(index)
                if block.style == "heading" or self._row == 3:
                    self._gap()
                self._line(block.text, _STYLES[block.style])
            elif isinstance(block, Facts):
                self._facts(block)
            elif isinstance(block, Table):
                self._table(block)
            elif isinstance(block, Charts):
                self._place_charts(block)
            else:
                self._nomogram(block)
        sheet.print_area = f"A1:{get_column_letter(len(self._widths))}{self._row}"

    def _gap(self) -> None:
        self._sheet.row_dimensions[self._row].height = 8
        self._row += 1

    def _span(self, text: str, first: int, last: int, style: Font, indent: int = 0) -> None:
        """Excel does not fit a row's height to merged cells, so it is worked out here."""
        cell = put(self._sheet, self._row, first, text)
        cell.font = style
        cell.alignment = Alignment("left", "center", wrap_text=True, indent=indent)
        if last > first:
            self._sheet.merge_cells(None, self._row, first, self._row, last)
        size = style.size or 11
        # A width is counted in digits, which are wider than the average letter.
        letters = (sum(self._widths[first - 1 : last]) - 2 * indent) * 11.6 / size
        lines = sum(max(1, math.ceil(len(line) / letters)) for line in text.split("\n"))
        row = self._sheet.row_dimensions[self._row]
        row.height = min(409, max(row.height or 0, lines * size * 1.35 + 4))

    def _line(self, text: str, style: Font) -> None:
        # Clear of a wide table's first column, which is repeated on each printed page.
        self._span(text, 1 + self._wide, self._last, style)
        self._row += 1

    def _facts(self, facts: Facts) -> None:
        self._gap()
        for name, text in facts.items:
            self._span(name, 1, 1, font(11, MUTED))
            self._span(text, 2, self._last, font())
            self._rule(self._last)
        self._gap()

    def _rule(self, last: int) -> None:
        for column in range(1, last + 1):
            self._sheet.cell(self._row, column).border = _RULED
        self._row += 1

    def _table(self, table: Table) -> None:
        count = len(table.headings)
        # A last column of words takes the rest of the page.
        end = self._last if table.headings[-1].format is Format.TEXT else count
        self._table_header(table, end)
        body, right = font(), Alignment("right", "center", indent=1)
        for values in table.rows:
            for column, (value, head) in enumerate(zip(values, table.headings, strict=True), 1):
                if head.format is Format.TEXT:
                    self._span(
                        str(value or ""), column, end if column == count else column, body, 1
                    )
                else:
                    cell = put(self._sheet, self._row, column, value)
                    cell.font, cell.alignment, cell.number_format = body, right, head.format.value
            self._rule(end)
        self._gap()

    def _table_header(self, table: Table, end: int) -> None:
        sheet, top = self._sheet, self._row
        self._row += any(head.group for head in table.headings)
        for group, members in groupby(enumerate(table.headings, 1), lambda pair: pair[1].group):
            columns = dict(members)
            for column, head in columns.items():
                align = "left" if head.format is Format.TEXT else "right"
                put_header(sheet, self._row if group else top, column, head.title, align)
                last = end if column == len(table.headings) else column
                if not group and (last > column or self._row > top):
                    sheet.merge_cells(None, top, column, self._row, last)
            if group:
                put_header(sheet, top, min(columns), group, "center")
                sheet.merge_cells(None, top, min(columns), top, max(columns))
        sheet.row_dimensions[top].height = 18
        titles = [head.title for head in table.headings if head.format is not Format.TEXT]
        lines = max([1 + self._wide, *(math.ceil(len(title) / _OTHER) for title in titles)])
        sheet.row_dimensions[self._row].height = 5 + 13 * lines
        self._row += 1
        if self._wide:
            sheet.freeze_panes = f"B{self._row}"
            sheet.print_title_rows, sheet.print_title_cols = f"{top}:{self._row - 1}", "A:A"
            starts = [n for n, head in enumerate(table.headings) if head.title == "Estimate"]
            sheet.col_breaks.append(Break(id=min(starts, key=lambda n: abs(2 * n - end))))

    def _marker(self, share: float, row: int) -> AnchorMarker:
        """The point that lies this share of the way across the page."""
        left, column = share * sum(self._widths), 0
        while left > self._widths[column] and column < len(self._widths) - 1:
            left, column = left - self._widths[column], column + 1
        return AnchorMarker(column, int(left * _PIXELS * _EMU), row - 1)

    def _place_charts(self, block: Charts) -> None:
        rows = max(_CHART_ROWS, *(6 + len(c.x.names) * c.sideways for c in block.charts))
        self._keep_on_one_page(rows)
        share = 1 / len(block.charts) if len(block.charts) > 1 else 0.65
        for position, chart in enumerate(block.charts):
            made = self._charts.make(chart)
            start = self._marker(position * share + 0.005, self._row)
            finish = self._marker((position + 1) * share - 0.005, self._row + rows)
            made.anchor = TwoCellAnchor("oneCell", start, finish)
            self._sheet.add_chart(made)
        self._reserve(rows)

    def _keep_with_its_table(self, index: int) -> None:
        """On paper, the rest of a table that runs over would have no headings."""
        near = self._section.blocks[index + 1 : index + 3]
        table = next((block for block in near if isinstance(block, Table)), None)
        if table and len(table.rows) <= 2 * _CHART_ROWS:
            self._keep_on_one_page(len(table.rows) + 5)

    def _keep_on_one_page(self, rows: int) -> None:
        heights = self._sheet.row_dimensions
        used = sum(heights[row].height or 15 for row in range(self._page_top, self._row))
        if used + 18 * rows > _PAGE_DEPTH * sum(self._widths):
            self._sheet.row_breaks.append(Break(id=self._row - 1))
            self._page_top = self._row

    def _nomogram(self, block: NomogramOf) -> None:
        image = Image(io.BytesIO(nomogram_drawing(block.model).png(2)))
        width = int(sum(self._widths) * _PIXELS) - 10
        image.width, image.height = width, image.height * width // image.width
        self._sheet.add_image(image, f"A{self._row}")
        self._reserve(math.ceil(image.height / 24))

    def _reserve(self, rows: int) -> None:
        for row in range(self._row, self._row + rows):
            self._sheet.row_dimensions[row].height = 18  # 24 pixels.
        self._row += rows
        self._gap()
