"""A table's cells for a view. Sorting and filtering are done on arrays, off the GUI thread."""

import re
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Flags, Ints
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.deriving import holds
from clinpred_desktop.spreadsheets.reading import Condition, Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui import theme
from clinpred_desktop.ui.report.table import LEFT, RIGHT, ROOT, Index
from clinpred_desktop.values import fold

_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole
_BACKGROUND, _FOREGROUND = Qt.ItemDataRole.BackgroundRole, Qt.ItemDataRole.ForegroundRole
_UNTYPED = (Kind.IDENTIFIER, Kind.TEXT)


def doubted(table: Table, column: Column) -> Flags | None:
    if column.kind in _UNTYPED or not column.typed.doubts:
        return None
    marks = np.zeros(len(table), dtype=bool)
    for doubt in column.typed.doubts:
        marks[doubt.positions] = True
    return marks


def arrange(
    table: Table, sort: tuple[int, bool] | None, where: tuple[int, str], only_doubts: bool
) -> Ints:
    """The rows to show. `sort` is a column and whether it descends; `where`, a column and text."""
    shown = np.ones(len(table), dtype=bool)
    if where[1].strip():
        shown &= _matches(table.columns[where[0]], where[1].strip())
    if only_doubts:
        marks = [doubted(table, column) for column in table.columns]
        shown &= np.logical_or.reduce([~shown, *(m for m in marks if m is not None)])
    rows = np.flatnonzero(shown)
    if sort is None:
        return rows
    column = table.columns[sort[0]]
    keys = column.values[rows]
    if column.kind in _UNTYPED:
        names = np.array([level[:24].casefold() for level in column.typed.levels])
        keys = np.append(names.argsort().argsort(), np.nan)[np.nan_to_num(keys, nan=-1).astype(int)]
    return rows[(-keys if sort[1] else keys).argsort(kind="stable")]


def _matches(column: Column, text: str) -> Flags:
    parts = re.fullmatch(r"(>=|<=|!=|>|<|=)?\s*(.*)", text, re.S)
    if parts and (column.kind is Kind.NUMBER or (parts[1] and column.kind is Kind.DATE)):
        try:
            return (
                holds(
                    Condition(column=column.name, comparison=parts[1] or "=", value=parts[2]),
                    column,
                )
                == 1
            )
        except UserError:
            pass  # Not a value, or not yet, so it is looked for as text.
    cells, wanted = column.raw.cells.as_texts(), fold(text)
    return np.array([wanted in one.casefold() for one in cells.texts])[cells.codes]


class CellsModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._columns: list[Column] = []
        self._marks: list[Flags | None] = []
        self._rows: Ints = np.arange(0)

    def show(self, table: Table, rows: Ints) -> None:
        self.beginResetModel()
        self._columns, self._rows = table.columns, rows
        self._numbers, self._included = table.rows, table.included
        self._marks = [doubted(table, column) for column in table.columns]
        self.endResetModel()

    def rowCount(self, _parent: Index = ROOT) -> int:
        return len(self._rows)

    def columnCount(self, _parent: Index = ROOT) -> int:
        return len(self._columns)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _ALIGNMENT:
            return RIGHT if self._columns[index.column()].kind is Kind.NUMBER else LEFT
        if role not in (_DISPLAY, _BACKGROUND, _FOREGROUND):
            return None
        row, marks = self._rows[index.row()], self._marks[index.column()]
        in_doubt = marks is not None and marks[row]
        if role == _DISPLAY:
            return f"  {self._text(self._columns[index.column()], row, bool(in_doubt))}  "
        if role == _BACKGROUND:
            return QColor(theme.ink().warning_wash) if in_doubt else None
        return None if self._included[row] else QColor(theme.ink().edge)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _DISPLAY:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self._numbers[self._rows[section]])
        column = self._columns[section]
        in_doubt = column.twin or self._marks[section] is not None
        return f"{column.name}\n{column.kind}{'  ?' if in_doubt else ''}"

    @staticmethod
    def _text(column: Column, row: int, in_doubt: bool) -> str:
        """As it was read. A cell in doubt is shown as it was written."""
        if in_doubt or column.kind in _UNTYPED:
            return f"{'? ' if in_doubt else ''}{column.raw.cells.text(row)[:200]}"
        value = column.values[row]
        if value != value:
            return ""
        return f"{value:.12g}" if column.kind is Kind.NUMBER else column.describe(value)
