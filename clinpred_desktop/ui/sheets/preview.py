"""The table of cells, with the selected column's profile beside it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableView, QWidget

from clinpred_desktop.scoring.arrays import Ints
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.report.table import plain_look
from clinpred_desktop.ui.sheets.column_panel import ColumnPanel
from clinpred_desktop.ui.sheets.table_model import CellsModel, arrange
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import STRETCH, caption, card, line_edit, row

_FITTED_COLUMNS = 200


class Preview(QWidget):
    def __init__(self, sheet: SheetViewModel) -> None:
        super().__init__()
        self._sheet, self._job = sheet, sheet.session.job(self)
        self._column, self._filtered = 0, 0
        self._sort: tuple[int, bool] | None = None
        self._fitted_to: list[tuple[str, str]] = []
        self.cells = CellsModel(self)
        self.view = QTableView()
        self.view.setAccessibleName("The sheet's cells")
        plain_look(self.view)
        self.view.setModel(self.cells)
        self.view.setShowGrid(True)
        self.view.setAlternatingRowColors(False)
        # By cell: selecting a whole column would make a call for each of a million rows.
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.setCornerButtonEnabled(False)
        self.view.verticalHeader().show()
        self.view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.view.verticalHeader().setDefaultSectionSize(26)
        self.view.verticalHeader().setSectionsClickable(False)
        header = self.view.horizontalHeader()
        header.setDefaultSectionSize(118)
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self._sort_by)
        self.view.selectionModel().currentChanged.connect(self._follow_cell)
        self.filter = line_edit("Filter")
        self.filter.setClearButtonEnabled(True)
        self.filter.setFixedWidth(300)
        self.filter.textChanged.connect(self._filter_changed)
        self.only_doubts = QCheckBox("Doubtful rows only")
        self.only_doubts.toggled.connect(self._arrange)
        self._tally = caption("")
        self.panel = ColumnPanel(sheet)
        tools = row(self.filter, 6, self.only_doubts, STRETCH, self._tally)
        self.setLayout(
            row(
                (card(tools, self.view, margin=12), 1),
                card(self.panel, width=310, margin=14),
                spacing=10,
            )
        )
        sheet.opened.connect(self._start_afresh)
        sheet.changed.connect(self._refresh)
        self._refresh()

    def select_column(self, index: int) -> None:
        if table := self._sheet.table:
            self._column = min(index, len(table.columns) - 1)
            self.panel.show_column(table.columns[self._column])
            self.filter.setPlaceholderText(
                f"Filter {table.columns[self._column].name}: text, or > 50"
            )

    def _start_afresh(self) -> None:
        self._column, self._filtered, self._sort = 0, 0, None
        self.view.horizontalHeader().setSortIndicatorShown(False)
        self.filter.clear()
        self.only_doubts.setChecked(False)
        if table := self._sheet.table:
            self._show(table, np.arange(len(table)))

    def _refresh(self) -> None:
        if table := self._sheet.table:
            last = len(table.columns) - 1
            self._filtered = min(self._filtered, last)
            self._sort = self._sort if self._sort and self._sort[0] <= last else None
            self.select_column(self._column)
            self._arrange()

    def _follow_cell(self, current: QModelIndex) -> None:
        if current.isValid() and current.column() != self._column:
            self.select_column(current.column())

    def _sort_by(self, index: int) -> None:
        """Up, then down, then as in the sheet."""
        self._sort = {(index, False): (index, True), (index, True): None}.get(
            self._sort or (-1, False), (index, False)
        )
        header = self.view.horizontalHeader()
        header.setSortIndicatorShown(self._sort is not None)
        descending = bool(self._sort and self._sort[1])
        header.setSortIndicator(
            index, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        )
        self.select_column(index)
        self._arrange()

    def _filter_changed(self) -> None:
        self._filtered = self._column
        self._arrange()

    def _arrange(self) -> None:
        if table := self._sheet.table:
            how = self._sort, (self._filtered, self.filter.text()), self.only_doubts.isChecked()
            self._job.start(
                lambda _: arrange(table, *how), partial(self._show, table), self._sheet.failed.emit
            )

    def _fit_columns(self, table: Table) -> None:
        width_of = self.view.fontMetrics().horizontalAdvance
        for index, column in enumerate(table.columns[:_FITTED_COLUMNS]):
            cells = (column.raw.cells.text(row)[:30] for row in range(min(len(table), 8)))
            widest = max(map(width_of, [column.name, f"{column.kind} ?", *cells]))
            self.view.setColumnWidth(index, min(260, widest + 32))

    def _show(self, table: Table, rows: Ints) -> None:
        self.cells.show(table, rows)
        if [(column.name, column.kind) for column in table.columns] != self._fitted_to:
            self._fitted_to = [(column.name, column.kind) for column in table.columns]
            self._fit_columns(table)
        by = f", by {table.columns[self._filtered].name}" if self.filter.text() else ""
        self._tally.setText(
            f"Showing {len(rows):,} of {len(table):,}{by}" if len(rows) < len(table) else ""
        )
