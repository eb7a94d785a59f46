"""Scoring every row of a sheet."""

from pathlib import Path, PurePath

from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import Progress
from clinpred_desktop.files import check_writable
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.dialogs import WORKBOOK, ask_save
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets.applying import ApplyingDialog
from clinpred_desktop.workflows.matching import Sources
from clinpred_desktop.workflows.rows import Unanswered
from clinpred_desktop.workflows.score_sheet import Scored, score_sheet


class ScoreSheetDialog(ApplyingDialog):
    def __init__(self, parent: QWidget, session: Session, model: Model) -> None:
        super().__init__(parent, session, model, "Score a sheet")
        about = (
            f"Adds the risk from {model.title} to a copy of the sheet. "
            "Nothing is recorded in the casebook."
        )
        self.lay_out_job(about, "Save the risks…")
        self.cancel.setText("Close")

    def check_table(self, table: Table, sources: Sources) -> None:
        model = self._model
        assert model is not None
        status = self._session.clinic.status(model)

        def work(_: Progress) -> tuple[Scored, list[str]]:
            scored = score_sheet(model, status, table, sources)
            return scored, scored.reasons

        self._checking.start(work, lambda found: self._show(*found), self.review.show_review)

    def _show(self, scored: Scored, reasons: list[str]) -> None:
        self._scored = scored
        notes = [(text, "info") for text in [*reasons, *scored.notes]]
        questions = Unanswered(scored.questions) if scored.questions else None
        self.review.show_review(questions, [(scored.summary, "good"), *notes])
        self.primary.setEnabled(True)

    def submit(self) -> None:
        scored, source = self._scored, self.sheet.source
        name = f"{PurePath(scored.table.name).stem} with risks.xlsx"
        if path := ask_save(self, "Save the risks", name, f"{WORKBOOK};;CSV (*.csv)"):
            check_writable(path, *([source] if isinstance(source, Path) else []))
            self._working.start(
                lambda progress: scored.save(path, progress),
                lambda _: self.problem.say(f"Wrote {path.name}. {scored.summary}", "good"),
                self.problem.say,
            )
