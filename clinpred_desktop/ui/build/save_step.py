"""Build, step 6: name the model and keep it."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.dialogs import MODEL, ask_save
from clinpred_desktop.ui.report.documents import documents_button
from clinpred_desktop.ui.report.viewer import export_report
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    card,
    column,
    facts,
    label,
    line_edit,
    refill,
    row,
    scrolling,
    titled,
)


class SaveStep(QWidget):
    def __init__(self, build: BuildViewModel) -> None:
        super().__init__()
        self._build = build
        self._saved: Model | None = None
        self.name = line_edit("Name of the model")
        self.name.textEdited.connect(self._rename)
        self.message = Banner()
        self.save = button(
            "Save to the library", lambda: self._attempt(self._save), "primary", "library"
        )
        self.use = button(
            "Assess a case with it",
            lambda: build.session.model_wanted.emit(self._saved),
            "primary",
            "stethoscope",
        )
        self.to_file = button(
            "Save as a file…", lambda: self._attempt(self._save_file), icon="download"
        )
        self.export = button(
            "Export the report to Excel or PDF…",
            lambda: self._attempt(self._export),
            icon="file-spreadsheet",
        )
        self.documents = documents_button(
            self,
            build.session,
            self.message,
            self._settle,
            lambda: build.report_of(self._settled),
            lambda: build.sheet.source,
        )
        self._standing, self._facts = label(role="muted"), column()
        left = card(
            label("Keep this model", "heading"),
            titled("Name", self.name),
            self._standing,
            self.save,
            self.use,
            self.to_file,
            self.export,
            self.documents,
            self.message,
            STRETCH,
            width=400,
            spacing=10,
            margin=20,
        )
        right = card(
            label("What will be saved", "heading"), scrolling(self._facts), spacing=12, margin=20
        )
        self.setLayout(row(left, (right, 1), spacing=10))

    def showEvent(self, _event: QShowEvent) -> None:
        if self._build.built:
            self.name.setText(self._build.name)
            self._rename(self._build.name)
            model = self._build.banded(self._build.worded().model)
            advice = (
                f"The clinician will read {self._build.question.sentence} To put that into "
                "plain words, go "
                "back to Question. The fit will be kept."
            )
            prompt = [] if getattr(model.outcome, "happens", True) else [label(advice, "warning")]
            refill(self._facts, [*prompt, facts(model_facts(model)[:-1]), STRETCH])
            standing = (
                "It is built on example data, so its cases go to the practice casebook."
                if model.example
                else "It is a draft, and marked as one on every result, until "
                "a lead approves it in Models."
            )
            self._standing.setText(f"{standing} It holds no patient rows.")

    def _settle(self) -> Model:
        """The name and bands are read here, and not by the worker, while they may be changing."""
        self._settled = self._build.finished()
        return self._settled.model

    def _rename(self, name: str) -> None:
        self._build.name = name
        self.message.say()
        self.save.show()
        self.use.hide()

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except UserError as error:
            self.message.say(error)

    def _save(self) -> None:
        self._build.save_to_library(self._show_saved, self.message.say)

    def _show_saved(self, model: Model) -> None:
        self._saved = model
        self.message.say(f"{model.title} is in the library.", "good")
        self.save.hide()
        self.use.show()
        self.use.setFocus()

    def _save_file(self) -> None:
        name = self._build.finished().model.name
        if path := ask_save(self, "Save the model", f"{name}.clinpred", MODEL):
            self._build.save_to_file(path)
            self.message.say(f"Wrote {path.name}.", "good")

    def _export(self) -> None:
        build, built = self._build, self._build.finished()
        export_report(
            self,
            build.saving,
            built.model.name,
            lambda: build.report_of(built),
            self.message,
            build.sheet.source,
        )
