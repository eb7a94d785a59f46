"""Validating a saved model on another sheet."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.fitting.recipe import Missing
from clinpred_desktop.library.examples import external_sheet
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_facts import rows_text
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets.applying import ApplyingDialog
from clinpred_desktop.ui.sheets.outcome import OutcomePicker
from clinpred_desktop.ui.widgets import Choice, button, line_edit, named, panel, titled
from clinpred_desktop.values import parse_risk
from clinpred_desktop.workflows.enough import precision_text
from clinpred_desktop.workflows.exports import keep_report
from clinpred_desktop.workflows.rows import IncompleteRows, MissingCost
from clinpred_desktop.workflows.validate import Gathered, Request, gather, validate_model


class ValidateDialog(ApplyingDialog):
    def __init__(self, parent: QWidget, session: Session, model: Model) -> None:
        super().__init__(parent, session, model, "Validate on my data")
        self._missing: Missing | None = None
        self.outcome = OutcomePicker(session.mark, model.outcome)
        self.outcome.changed.connect(self.check)
        self.patient = Choice("Patient column")
        self.patient.picked.connect(self.check)
        self.overlap = Choice(
            "Overlap", [("No, none of them", False), ("Yes, or I am not sure", True)], "Choose"
        )
        self.overlap.picked.connect(self.check)
        self.base_rate = line_edit("True base rate, in percent", "Only for a case-control sample")
        self.base_rate.textEdited.connect(self.check)
        rate = panel(titled("True base rate (%)", self.base_rate))
        self.review.level_placed.connect(self.outcome.place)
        self.review.missing_chosen.connect(self._choose_missing)
        self.sheet.opened.connect(self._suggest_outcome)
        about = f"Compares the predictions of {model.title} with what happened to your patients."
        self.lay_out_job(
            about,
            "Validate",
            panel(titled("Were any of these patients used to build the model?", self.overlap)),
            self.outcome,
            panel(titled("Patient column, if rows repeat", self.patient)),
            rate,
        )
        rate.setVisible(model.outcome.kind == "binary")
        if sheet := external_sheet(model):
            self.example = button(
                f"Use the example {sheet.name}", lambda: self.sheet.open(sheet), "link"
            )
            self.ways_in.insertWidget(2, self.example)

    def check_table(self, table: Table, columns: dict[str, str]) -> None:
        if (outcome := self.outcome.read()) is None:
            self.review.show_review(None, [("Choose the outcome, and mark the event.", "warning")])
            return
        try:
            if isinstance(outcome, UserError):
                raise outcome
            typed = self.base_rate.text().strip()
            base_rate = parse_risk(typed, self._session.mark) if typed else None
        except UserError as error:
            self.review.show_review(error)
            return
        model, missing = self._model, self._missing
        request = self._request = Request(
            outcome, missing, self.patient.value, columns, bool(self.overlap.value), base_rate
        )

        def work(_: Progress) -> tuple[Gathered, MissingCost | None]:
            try:
                return gather(model, table, replace(request, missing=None)), None
            except IncompleteRows as stop:
                if missing is None:
                    raise
                return gather(model, table, request), stop.cost

        self._checking.start(work, lambda found: self._show(*found), self.review.show_review)

    def submit(self) -> None:
        model, table, request = self._model, self.sheet.table, self._request
        clinic = self._session.clinic
        assert table is not None

        def work(progress: Progress) -> Report:
            report = validate_model(model, table, request).report(clinic.status(model))
            progress(1)
            keep_report(clinic.library, model, report)
            return report

        self._working.start(work, self._show_report, self.problem.say)

    def follow_sheet(self) -> None:
        said, table = self.outcome.read(), self.sheet.table
        assert table is not None
        self.outcome.show_table(
            table, None if isinstance(said, UserError) else said, self.outcome.column.value
        )
        super().follow_sheet()

    def _suggest_outcome(self) -> None:
        if table := self.sheet.table:
            self._missing = None
            self.overlap.select(None)
            self.outcome.show_table(table, self._model.outcome)
            names = [column.name for column in table.columns if column.kind is Kind.IDENTIFIER]
            self.patient.offer(
                [("Each row is a different patient", None), *named(names)], next(iter(names), None)
            )

    def _choose_missing(self, missing: Missing) -> None:
        self._missing = missing
        self.check()

    def _show(self, gathered: Gathered, cost: MissingCost | None) -> None:
        cohort = gathered.cohort
        texts = filter(None, [precision_text(self._model, cohort), *gathered.warnings])
        notes = [
            (f"{rows_text(len(cohort), cohort.event_count)} will be used.", "good"),
            *((text, "info") for text in texts),
        ]
        if cohort.fingerprint == self._model.provenance.data_fingerprint:
            self.overlap.select(True)
        if self.overlap.value is None:
            notes.insert(
                0, ("Say whether any of these patients were used to build the model.", "warning")
            )
        self.review.show_review(None, notes, cost, self._missing)
        self.primary.setEnabled(self.overlap.value is not None)

    def _show_report(self, report: Report) -> None:
        self._session.library_changed.emit()
        self.accept()
        ReportDialog(self._parent, self._session, report, self.sheet.source).open()
