"""Past runs: to look back at, to set side by side, and to replay."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView, QWidget

from clinpred_desktop.library.history import Run
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.report.table import TextRows, fit_columns, plain_look
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets.opening import ask_sheet
from clinpred_desktop.ui.widgets import (
    STRETCH,
    caption,
    clear,
    column,
    label,
    scrolling,
    spaced_grid,
)
from clinpred_desktop.wording import local_time
from clinpred_desktop.workflows.runs import run_columns, run_summary

_JOBS = {"fit": "Fit", "comparison": "Comparison", "test": "Final test"}
_MOST_COMPARED = 3


class HistoryDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, replay: Callable[[Run, Path], object]
    ) -> None:
        super().__init__(parent, "History")
        self._replay = replay
        self._runs: list[Run] = []
        self.list = QTableView()
        self.list.setAccessibleName("Runs")
        plain_look(self.list)
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.horizontalHeader().setStretchLastSection(True)
        self._rows = TextRows(self, ["When", "What", "Method", "Result", "Rows", "Data"])
        self.list.setModel(self._rows)
        self.list.selectionModel().selectionChanged.connect(self._show_chosen)
        self.details = spaced_grid(24, 6)
        self._about = label("Nothing has been fitted yet.", "muted")
        body = (self.list, 2), (scrolling(column(self.details, STRETCH)), 3)
        self.lay_out(self._about, *body, action="Replay on a file…", width=0)
        self.cancel.setText("Close")
        self.primary.setEnabled(False)
        history = session.clinic.history
        session.job(self).start(lambda _: history.runs(), self._show_runs, self.problem.say)

    def submit(self) -> None:
        if path := ask_sheet(self):
            self._replay(self._chosen()[0], path)
            self.accept()

    def _chosen(self) -> list[Run]:
        rows = sorted(index.row() for index in self.list.selectionModel().selectedRows())
        return [self._runs[index] for index in rows[:_MOST_COMPARED]]

    def _show_runs(self, runs: list[Run]) -> None:
        self._runs = runs
        self._rows.set_rows(
            [
                [
                    local_time(r.at),
                    _JOBS[r.job],
                    r.results[0].label,
                    run_summary(r),
                    f"{r.rows:,}",
                    r.source,
                ]
                for r in runs
            ]
        )
        fit_columns(self.list)
        if runs:
            self._about.setText(
                "Hold Ctrl to choose up to three, and see them side by side. No patient rows "
                "are kept here."
            )
            self.list.selectRow(0)

    def _show_chosen(self) -> None:
        runs = self._chosen()
        self.primary.setEnabled(len(runs) == 1)
        self.attempt(lambda: self._lay_out_facts(runs))

    def _lay_out_facts(self, runs: Sequence[Run]) -> None:
        clear(self.details)
        for line, (name, texts) in enumerate(run_columns(runs)):
            self.details.addWidget(caption(name), line, 0, Qt.AlignmentFlag.AlignTop)
            for place, text in enumerate(texts, 1):
                self.details.addWidget(
                    label(text, "strong" if len(set(texts)) > 1 else ""), line, place
                )
        for place in range(1, 1 + _MOST_COMPARED):
            self.details.setColumnStretch(place, place <= len(runs))
