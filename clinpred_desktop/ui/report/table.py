"""Tables of figures. On screen, an estimate and its interval share one column."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from clinpred_desktop.reports.columns import columns_of
from clinpred_desktop.reports.content import Table
from clinpred_desktop.ui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
ROW_HEIGHT = 29
_COMPACT_ROW, _COMPACT_WIDTH = 23, 1200
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TextRows(QAbstractTableModel):
    def __init__(
        self, parent: QWidget, titles: Sequence[str], numeric: Sequence[bool] = ()
    ) -> None:
        super().__init__(parent)
        self._titles, self._numeric = titles, numeric or [False] * len(titles)
        self.rows: Sequence[Sequence[str]] = []

    def set_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, _parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, _parent: Index = ROOT) -> int:
        return len(self._titles)

    def data(self, index: Index, role: int = 0) -> Any:
        text = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if role == Qt.ItemDataRole.ToolTipRole and len(text) > 40:
            return tip(text)
        return (
            self._alignment(index.column()) if role == Qt.ItemDataRole.TextAlignmentRole else None
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self._titles[section]
        return self._alignment(section) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self._numeric[column] else LEFT


def plain_look(view: QTableView) -> None:
    view.setShowGrid(False)
    view.setAlternatingRowColors(True)
    view.setWordWrap(False)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setResizeContentsPrecision(40)


def fit_columns(view: QTableView, padding: int = 18) -> None:
    header = view.horizontalHeader()
    header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
    for section in range(header.count()):
        header.resizeSection(section, min(340, header.sectionSize(section) + padding))


class TableView(QTableView):
    """As tall as its rows, unless it is to `scroll`."""

    def __init__(self, table: Table, *, scroll: bool = False, compact: bool = False) -> None:
        super().__init__()
        row_height = _COMPACT_ROW if compact else ROW_HEIGHT
        plain_look(self)
        self.verticalHeader().setMinimumSectionSize(row_height)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        titles, numeric, columns = [], [], []
        for index, shown in enumerate(columns_of(table)):
            # A gap, where words follow figures that are set flush right.
            gap = "     " if index and not shown.numeric else ""
            titles.append(gap + shown.title)
            numeric.append(shown.numeric)
            columns.append([gap + text for text in shown.joined("  ")])
        model = TextRows(self, titles, numeric)
        model.set_rows(list(zip(*columns, strict=True)))
        self.setModel(model)
        self.setAccessibleName(f"Table of {', '.join(map(str.strip, titles[:3]))}")
        self.ensurePolished()
        fit_columns(self)
        if compact and self.horizontalHeader().length() > _COMPACT_WIDTH:
            fit_columns(self, 4)
        self.horizontalHeader().setStretchLastSection(not numeric[-1])
        if not scroll:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self._fit_height()
            self.horizontalScrollBar().rangeChanged.connect(self._fit_height)

    def _fit_height(self) -> None:
        bar, header = self.horizontalScrollBar(), self.horizontalHeader().sizeHint().height()
        below = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(header + self.verticalHeader().length() + below + 2)
