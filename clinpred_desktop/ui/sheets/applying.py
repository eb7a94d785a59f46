"""What scoring a sheet and validating on one share: a file, matched to a model's inputs."""

from collections.abc import Sequence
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
from clinpred_desktop.ui.sheets.inputs_panel import InputsPanel
from clinpred_desktop.ui.sheets.page import SheetPage
from clinpred_desktop.ui.sheets.questions import Review
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Item,
    button,
    card,
    column,
    label,
    panel,
    row,
    scrolling,
)
from clinpred_desktop.wording import count, listed
from clinpred_desktop.workflows.matching import Sources, reading_of


class ApplyingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, model: Model | None, title: str) -> None:
        super().__init__(parent, title)
        self.setAcceptDrops(True)
        self._parent, self._session, self._model = parent, session, model
        self.sheet = SheetViewModel(session, self, reading_of(model) if model else None)
        self._checking, self._working = session.job(self), session.job(self)
        self.finished.connect(self._stop)
        self._file = label("Choose a file, drop one here, or paste cells.", "muted")
        self.choose = button(
            "Choose a file…", lambda: opening.choose_file(self, self.sheet), icon="folder-open"
        )
        self.inspect = button("See or correct the data…", self._show_sheet, "link")
        self._undo = button("Undo", self.sheet.undo, "link")
        self.inputs = InputsPanel(model, self.sheet) if model else None
        if self.inputs:
            self.inputs.changed.connect(self.check)
        self.review = Review(self.sheet)
        self.sheet.opened.connect(self._suggest)
        self.sheet.changed.connect(self.follow_sheet)
        self.sheet.failed.connect(self._fail)

    def lay_out_job(
        self, about: str, action: str, first: Sequence[QWidget] = (), then: Sequence[QWidget] = ()
    ) -> None:
        """`first` has a card of its own, and `then` goes under the inputs."""
        heading = "The sheet's column for each input"
        inputs: list[Item] = [label(heading, "strong"), self.inputs] if self.inputs else []
        parts: list[tuple[Sequence[Item], int]] = [
            (first, 9),
            ([*inputs, *then], 12),
            ([label("Before you go on", "strong"), self.review], 10),
        ]
        cards = [
            (card(scrolling(column(*items, STRETCH)), margin=14), share)
            for items, share in parts
            if items
        ]
        self._body = panel(row(*cards, spacing=10))
        self._body.setFixedHeight(470)
        paste = button("Paste", lambda: opening.paste(self.sheet), icon="clipboard-paste")
        self.ways_in = row(self.choose, paste, 4, (self._file, 1), self._undo, self.inspect)
        self.lay_out(
            label(about, "muted"),
            self.ways_in,
            self._body,
            action=action,
            width=min(1200 if first else 900, self.screen().availableGeometry().width() - 40),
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
            if self.inputs:
                self.inputs.follow_sheet()
            if self.inputs and (lacking := self.inputs.lacking):
                asked = f"Choose the column for {listed(lacking)}, or one value for everyone."
                self.review.show_review(None, [(asked, "warning")])
            else:
                self.check_table(table, self.inputs.sources if self.inputs else {})

    def check_table(self, table: Table, sources: Sources) -> None:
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
            if self.inputs:
                self.inputs.suggest()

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
