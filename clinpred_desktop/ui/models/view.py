"""Models: each model's facts, status and reports."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring.model import Status
from clinpred_desktop.ui.account.gate import when_signed_in
from clinpred_desktop.ui.dialogs import MODEL, ask_open, ask_save, confirm
from clinpred_desktop.ui.models.view_model import LibraryViewModel
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    caption,
    card,
    column,
    facts,
    label,
    refill,
    row,
    scrolling,
    set_role,
    tip,
)
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.exports import kept_reports


class ModelsView(QWidget):
    shows_patients = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.library = library = LibraryViewModel(session, self)
        self.list = QListWidget()
        self.list.setAccessibleName("Models")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._select)
        self._name, self.status, self.message = label(role="title"), label(role="chip"), Banner()
        self._problems = Banner()
        self._details = column(spacing=10)
        self.use = button(
            "Assess a case",
            lambda: session.model_wanted.emit(library.current),
            "primary",
            "stethoscope",
        )
        self.validate = button("Validate on my data…", self._validate, icon="flask-conical")
        self.approve = button(
            "Approve…", lambda: when_signed_in(self, session, self._confirm), icon="shield-check"
        )
        self.replay = button("Refit to a file…", self._replay, icon="rotate-ccw")
        self.replay.setToolTip(tip("Replay its recipe in Build, on the same file or a newer one."))
        self.export = button("Export…", self._export, icon="download")
        self.add = button("Import a model…", self._import, icon="upload")
        right = card(
            row((self._name, 1), self.status),
            row(self.use, self.validate, self.approve, self.replay, self.export, STRETCH),
            self.message,
            (scrolling(self._details), 1),
            spacing=14,
            margin=20,
        )
        body = row(card(self.list, width=330, margin=8), (right, 1), spacing=10)
        header = row(caption("Models", "title"), STRETCH, self.add)
        self.setLayout(column(header, self._problems, (body, 1), spacing=10, margin=12))
        self.setFocusProxy(self.list)
        library.changed.connect(self._show_list)
        library.said.connect(self.message.say)
        self._show_list()

    def open_file(self, path: Path) -> None:
        self.library.add_file(path)

    def _show_list(self) -> None:
        library = self.library
        with QSignalBlocker(self.list):
            self.list.clear()
            for model in library.models:
                standing = "Example" if model.example else library.status(model).text
                standing += " · Of judgment" * model.outcome.judgment
                item = QListWidgetItem(f"{model.name}\nVersion {model.version} · {standing}")
                item.setSizeHint(QSize(0, 56))
                self.list.addItem(item)
        self.list.setCurrentRow(library.models.index(library.current))
        self._problems.say(library.problems, "warning")

    def _select(self, index: int) -> None:
        library = self.library
        model = library.current = library.models[index]
        status = library.status(model)
        self._name.setText(model.title)
        self.status.setText(status.text)
        set_role(self.status, "chip-good" if status is Status.APPROVED else "chip-warning")
        self.approve.setVisible(library.can_approve)
        self.message.say()
        reports = kept_reports(self._session.clinic.library, model)
        links = [
            row(button(r.label, partial(self._show_report, r), "link"), STRETCH) for r in reports
        ]
        nothing = label(
            "None yet. Validate it on your own patients to see how it does here.", "muted"
        )
        refill(
            self._details,
            [
                facts([("Status", library.standing), *model_facts(model)]),
                8,
                label("Reports", "heading"),
                column(*links, spacing=0) if links else nothing,
                STRETCH,
            ],
        )

    def _show_report(self, report: Report) -> None:
        status = self.library.status(self.library.current)
        ReportDialog(self, self._session, report.replace(status=status)).open()

    def _import(self) -> None:
        if path := ask_open(self, "Import a model", MODEL):
            self.open_file(path)

    def _export(self) -> None:
        if path := ask_save(
            self, "Export the model", f"{self.library.current.name}.clinpred", MODEL
        ):
            self.library.export(path)

    def _replay(self) -> None:
        from clinpred_desktop.ui.sheets.opening import ask_sheet

        if path := ask_sheet(self):
            self._session.replay_wanted.emit(self.library.current, path)

    def _validate(self) -> None:
        from clinpred_desktop.ui.sheets.validate_dialog import ValidateDialog

        ValidateDialog(self, self._session, self.library.current).open()

    def _confirm(self) -> None:
        if not (self._session.user and self._session.user.lead):
            self.message.say("Only a lead can approve a model. Ask one to sign in.")
            return
        model = self.library.current
        idle = [band.name for band in model.bands if not band.action]
        paragraphs = [
            f"{model.title} will show as approved for use in this clinic. The "
            "casebook logs your name and the time.",
            *model.provenance.notes,
            *([f"There is no action for {listed(idle, 'or')}."] if idle else []),
        ]
        confirm(
            self, "Approve this model?", "\n\n".join(paragraphs), "Approve", self.library.approve
        )
