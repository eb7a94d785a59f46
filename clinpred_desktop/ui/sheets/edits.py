"""Small dialogs that correct a sheet's layout, restrict its rows and derive columns."""

from typing import get_args

from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.spreadsheets.deriving import holds
from clinpred_desktop.spreadsheets.reading import (
    COMPARISONS,
    Condition,
    Cutoff,
    Derived,
    Duration,
    Kind,
    Layout,
    TimeUnit,
)
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import Choice, Item, label, line_edit, named, row, titled
from clinpred_desktop.values import number_text, parse_number, tidy
from clinpred_desktop.wording import quoted

_ENCODINGS = {
    "UTF-8": "utf_8",
    "UTF-16": "utf_16",
    "Western European (Windows)": "cp1252",
    "Central European (Windows)": "cp1250",
    "Cyrillic (Windows)": "cp1251",
    "Greek (Windows)": "cp1253",
    "Turkish (Windows)": "cp1254",
    "Western European (Mac)": "mac_roman",
    "Japanese (Shift JIS)": "cp932",
    "Chinese (GB 18030)": "gb18030",
    "Korean": "cp949",
}
_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|"}


class LayoutDialog(Dialog):
    def __init__(self, parent: QWidget, sheet: SheetViewModel) -> None:
        super().__init__(parent, "How the file is laid out")
        self._sheet, layout = sheet, sheet.layout
        found = sheet.table.sheet if sheet.table and not sheet.unread else None
        grid = found.grid if found else None
        self.sheet = Choice("Sheet", named(grid.sheets if grid else ()))
        self.sheet.select(grid and grid.sheet)
        self.sheet.setEditable(grid is None)
        automatic = f"Found by itself{f': row {found.header_row}' if found else ''}"
        self.header = line_edit("Header row", automatic, str(layout.header_row or ""))
        self.encoding = Choice(
            "Encoding",
            [
                (
                    f"Found by itself: {grid.encoding}"
                    if grid and not layout.encoding
                    else "Found by itself",
                    None,
                ),
                *_ENCODINGS.items(),
            ],
        )
        self.encoding.select(layout.encoding)
        self.separator = Choice("Separator", [("Found by itself", None), *_SEPARATORS.items()])
        self.separator.select(layout.separator)
        items: list[Item] = [titled("Sheet", self.sheet)] if not grid or grid.sheets else []
        items.append(titled("Row with the column names", self.header))
        if not grid or grid.encoding:
            items += [titled("Encoding", self.encoding), titled("Separator", self.separator)]
        self.lay_out(*items, action="Read it again")
        self._as_found = self._chosen()

    def _chosen(self) -> Layout:
        header = self.header.text().strip()
        return Layout(
            sheet=self.sheet.currentText() or None,
            header_row=int(header) if header else None,
            encoding=self.encoding.value,
            separator=self.separator.value,
        )

    def submit(self) -> None:
        header = self.header.text().strip()
        if header and not header.isdecimal():
            raise UserError(
                f"{quoted(header)} is not a row's number.", "Type one, or leave it empty."
            )
        if (
            self._sheet.unread or self._chosen() != self._as_found
        ):  # Or answers would go for nothing.
            self._sheet.lay_out(self._chosen())
        self.accept()


class _ConditionDialog(Dialog):
    def __init__(self, parent: QWidget, sheet: SheetViewModel, table: Table, title: str) -> None:
        super().__init__(parent, title)
        self._sheet, self._table = sheet, table
        usable = [c.name for c in table.columns if c.kind.can_predict or c.kind is Kind.DATE]
        self.column = Choice("Column", named(usable))
        self.column.select(next((c.name for c in table.columns if c.kind is Kind.NUMBER), None))
        self.comparison = Choice("Comparison", [(text, sign) for sign, text in COMPARISONS.items()])
        self.value = line_edit("Value", "Value")
        self.column.picked.connect(self._suit_column)
        self._suit_column()

    def _suit_column(self) -> None:
        if self.column.value:
            column = self._table.column(self.column.value)
            self.comparison.select("=" if column.kind.has_levels else ">=")
            example = "2024-01-31" if column.kind is Kind.DATE else "Value"
            self.value.setPlaceholderText(", ".join(column.levels[:4]) or example)

    def _fields(self) -> QHBoxLayout:
        return row((self.column, 3), (self.comparison, 2), (self.value, 2))

    def _condition(self) -> Condition:
        column, value = self._table.column(self.column.value or ""), tidy(self.value.text())
        if column.kind is Kind.NUMBER:
            value = number_text(parse_number(value, column.typed.unit, self._sheet.session.mark))
        condition = Condition(column=column.name, comparison=self.comparison.value, value=value)
        if not (holds(condition, column) == 1).any():
            raise UserError(f"There is no row where {condition.text}.", "Change the value.")
        return condition


class RestrictDialog(_ConditionDialog):
    def __init__(self, parent: QWidget, sheet: SheetViewModel, table: Table) -> None:
        super().__init__(parent, sheet, table, "Restrict the rows")
        hint = "The others are greyed and counted as left out. The model keeps this rule."
        self.lay_out(
            titled("Use only rows where", self._fields(), hint), action="Restrict", width=560
        )

    def submit(self) -> None:
        reading = self._sheet.reading
        self._sheet.read_as(
            reading.replace(restrictions=(*reading.restrictions, self._condition()))
        )
        self.accept()


def _derive(sheet: SheetViewModel, table: Table, item: Derived) -> None:
    if table.find(item.name):
        raise UserError(f"There is already a column {quoted(item.name)}.", "Use another name.")
    sheet.read_as(sheet.reading.replace(derived=(*sheet.reading.derived, item)))


class CutoffDialog(_ConditionDialog):
    def __init__(self, parent: QWidget, sheet: SheetViewModel, table: Table) -> None:
        super().__init__(parent, sheet, table, "Yes or no, from a cut-off")
        self.name = line_edit("Name", "Optional")
        hint = "To count several levels as the event, choose them in the Question step instead."
        self.lay_out(
            titled("Yes where", self._fields(), hint),
            titled("Name of the new column", self.name),
            action="Add",
            width=560,
        )

    def submit(self) -> None:
        condition = self._condition()
        _derive(
            self._sheet,
            self._table,
            Cutoff(name=tidy(self.name.text()) or condition.text, condition=condition),
        )
        self.accept()


class DurationDialog(Dialog):
    def __init__(self, parent: QWidget, sheet: SheetViewModel, table: Table) -> None:
        super().__init__(parent, "Time between two dates")
        self._sheet, self._table = sheet, table
        dates = [column.name for column in table.columns if column.kind is Kind.DATE]
        self.start, self.end = Choice("From", named(dates)), Choice("To", named(dates))
        self.end.select(dates[-1] if dates else None)
        self.unit = Choice("In", named(get_args(TimeUnit)))
        self.unit.select("days")
        self.name = line_edit("Name", "As in Age, or Length of stay")
        fields = row(
            (titled("From", self.start), 3),
            (titled("To", self.end), 3),
            (titled("In", self.unit), 2),
        )
        self.lay_out(fields, titled("Name of the new column", self.name), action="Add", width=560)

    def submit(self) -> None:
        start, end = self.start.value, self.end.value
        if start == end:
            raise UserError(
                "This needs two different columns of dates.",
                "If a column holds dates, set its type to date.",
            )
        name = tidy(self.name.text()) or f"{start} to {end}"
        _derive(
            self._sheet,
            self._table,
            Duration(name=name, start=start, end=end, unit=self.unit.value),
        )
        self.accept()


class ChangesDialog(Dialog):
    def __init__(self, parent: QWidget, table: Table) -> None:
        super().__init__(parent, "What was read as something else")
        typed = (c for c in table.columns if c.kind not in (Kind.IDENTIFIER, Kind.TEXT))
        lines = [change.text(1000) for column in typed for change in column.typed.changes]
        self.text = QPlainTextEdit(
            "\n\n".join([*table.sheet.notes, *lines]) or "Nothing.", readOnly=True
        )
        self.text.setFixedHeight(340)
        self.lay_out(
            label("Rows are numbered as in the sheet. The file itself is never changed.", "muted"),
            self.text,
            width=680,
        )
