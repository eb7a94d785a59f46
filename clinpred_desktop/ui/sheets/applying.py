"""What scoring a sheet and validating on one share: a file, matched to a model's inputs."""

from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets import opening
from clinpred_desktop.ui.sheets.edits import LayoutDialog
from clinpred_desktop.ui.sheets.page import SheetPage
from clinpred_desktop.ui.sheets.questions import Review
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    button,
    card,
    column,
    label,
    named,
    panel,
    row,
    scrolling,
    spaced_grid,
)
from clinpred_desktop.wording import count, listed
from clinpred_desktop.workflows.matching import reading_of, suggest_column


class ApplyingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, model: Model, title: str) -> None:
        super().__init__(parent, title)
        self.setAcceptDrops(True)
        self._parent, self._session, self._model = parent, session, model
        self.sheet = SheetViewModel(session, self, reading_of(model))
        self._checking, self._working = session.job(self), session.job(self)
        self.finished.connect(self._stop)
        self._file = label("Choose a file, drop one here, or paste cells.", "muted")
        self.choose = button(
            "Choose a file…", lambda: opening.choose_file(self, self.sheet), icon="folder-open"
        )
        self.inspect = button("See or correct the data…", self._show_sheet, "link")
        self._undo = button("Undo", self.sheet.undo, "link")
        self.columns = {
            item.name: Choice(item.title, prompt="Choose a column") for item in model.inputs
        }
        self.review = Review(self.sheet)
        self.sheet.opened.connect(self._suggest)
        self.sheet.changed.connect(self.follow_sheet)
        self.sheet.failed.connect(self._fail)

    def lay_out_job(self, about: str, action: str, *extra: QWidget) -> None:
        grid = spaced_grid(8, 5)
        for index, item in enumerate(self._model.inputs):
            grid.addWidget(label(item.title), index, 0)
            grid.addWidget(self.columns[item.name], index, 1)
            self.columns[item.name].picked.connect(self.check)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        left = column(*extra, label("The sheet's column for each input", "strong"), grid, STRETCH)
        right = column(label("Before you go on", "strong"), self.review, STRETCH)
        self._body = panel(
            row(
                (card(scrolling(left), margin=14), 1),
                (card(scrolling(right), margin=14), 1),
                spacing=10,
            )
        )
        self._body.setFixedHeight(430)
        paste = button("Paste", lambda: opening.paste(self.sheet), icon="clipboard-paste")
        self.ways_in = row(self.choose, paste, 4, (self._file, 1), self._undo, self.inspect)
        self.lay_out(
            label(about, "muted"),
            self.ways_in,
            self._body,
            action=action,
            width=840,
            beside=(JobBar(self.sheet.job, "Reading"), JobBar(self._working, "Working")),
        )
        for widget in (self._body, self.inspect, self._undo, self.primary):
            widget.setEnabled(False)

    def follow_sheet(self) -> None:
        self.check()

    def check(self) -> None:
        self.primary.setEnabled(False)
        self.problem.say()
        self._checking.cancel()
        self._undo.setEnabled(self.sheet.can_undo)
        if table := self.sheet.table:
            for choice in self.columns.values():
                found = self.sheet.renamed(choice.value) if choice.value else None
                choice.offer(named(column.name for column in table.columns), found)
            if lacking := [
                i.label for i in self._model.inputs if self.columns[i.name].value is None
            ]:
                self.review.show_review(
                    None, [(f"Choose the column for {listed(lacking)}.", "warning")]
                )
            else:
                self.check_table(
                    table, {name: choice.value for name, choice in self.columns.items()}
                )

    def check_table(self, table: Table, columns: dict[str, str]) -> None:
        raise NotImplementedError

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        self.sheet.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def _suggest(self) -> None:
        if table := self.sheet.table:
            self._file.setText(f"{table.name}: {count(len(table), 'row')}")
            self._body.setEnabled(True)
            self.inspect.setEnabled(True)
            for item in self._model.inputs:
                found = suggest_column(table, item)
                self.columns[item.name].offer(
                    named(c.name for c in table.columns), found and found.name
                )

    def _show_sheet(self) -> None:
        if self.sheet.unread:
            LayoutDialog(self, self.sheet).open()
            return
        dialog = Dialog(self, "The data")
        dialog.lay_out(
            (SheetPage(self.sheet), 1), width=0, beside=(JobBar(self.sheet.job, "Reading"),)
        )
        self.sheet.failed.connect(dialog.problem.say)
        self.sheet.changed.connect(dialog.problem.hide)
        dialog.open()

    def _fail(self, error: UserError) -> None:
        self.problem.say(error)
        self.inspect.setEnabled(bool(self.sheet.unread or self.sheet.table))

    def _stop(self) -> None:
        for job in (self.sheet.job, self._checking, self._working):
            job.cancel()
