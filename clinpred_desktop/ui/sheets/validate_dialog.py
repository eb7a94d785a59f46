"""Validating a saved model, or a ready-made column, on a sheet."""

from collections.abc import Callable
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
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets.applying import ApplyingDialog
from clinpred_desktop.ui.sheets.outcome import OutcomePicker
from clinpred_desktop.ui.sheets.subjects import Subjects
from clinpred_desktop.ui.sheets.update_dialog import (
    LocalRateDialog,
    ResultDialog,
    Shown,
    UpdateDialog,
)
from clinpred_desktop.ui.widgets import Choice, button, line_edit, named, panel, titled
from clinpred_desktop.values import parse_number, parse_risk
from clinpred_desktop.workflows.enough import precision_text
from clinpred_desktop.workflows.gathering import (
    Applied,
    Gathered,
    Request,
    ScoreColumn,
    Subject,
    gather,
)
from clinpred_desktop.workflows.matching import Sources
from clinpred_desktop.workflows.matching_outcomes import comparable
from clinpred_desktop.workflows.rows import IncompleteRows, MissingCost
from clinpred_desktop.workflows.validate import Validated, built_on, kept_validation, validate
from clinpred_desktop.workflows.versions import takes_base_rate


class OutcomesDialog(ApplyingDialog):
    """A sheet with known outcomes. `shown` is given any new version that comes of it."""

    def __init__(
        self, parent: QWidget, session: Session, model: Model | None, title: str, shown: Shown
    ) -> None:
        super().__init__(parent, session, model, title)
        self._shown = shown
        self._missing: Missing | None = None
        self.outcome = OutcomePicker(session.mark, model.outcome if model else None)
        self.outcome.changed.connect(self.check)
        self.patient = Choice("Patient column")
        self.patient.picked.connect(self.check)
        self.overlap = Choice(
            "Overlap", [("No, none of them", False), ("Yes, or I am not sure", True)], "Choose"
        )
        self.overlap.picked.connect(self.check)
        self.base_rate = line_edit("True base rate, in percent", "Only for a case-control sample")
        self.base_rate.textEdited.connect(self.check)
        self._rate = panel(titled("True base rate (%)", self.base_rate))
        self.review.level_placed.connect(self.outcome.place)
        self.review.missing_chosen.connect(self._choose_missing)
        self.sheet.opened.connect(self._suggest_outcome)

    def lay_out_outcomes(self, about: str, action: str, *further: QWidget) -> None:
        model = self._model
        used = "Were any of these patients used to build it?"
        patient = panel(titled("Patient column, if rows repeat", self.patient))
        first = panel(titled(used, self.overlap)), self.outcome, patient, self._rate
        self.lay_out_job(about, action, first, further)
        self._rate.setVisible(model is None or model.outcome.kind == "binary")
        if model and (sheet := external_sheet(model)):
            self.example = button(
                f"Use the example {sheet.name}", lambda: self.sheet.open(sheet), "link"
            )
            self.ways_in.insertWidget(2, self.example)

    def subjects(self, sources: Sources) -> list[Subject]:
        """Raises while something is still to be said."""
        return [Applied(self._model, sources)] if self._model else []

    def check_table(self, table: Table, sources: Sources) -> None:
        try:
            subjects, outcome = self.subjects(sources), self.outcome.read()
            if outcome is None or isinstance(outcome, UserError):
                raise outcome or UserError(self.outcome.still_needed)
            typed = self.base_rate.text().strip()
            base_rate = parse_risk(typed, self._session.mark) if typed else None
        except UserError as error:
            self.review.show_review(None, [(str(error), "warning")])
            return
        missing = self._missing
        request = Request(outcome, missing, self.patient.value, bool(self.overlap.value), base_rate)
        self._validate: Callable[[], Validated] = lambda: validate(table, subjects, request)

        def work(_: Progress) -> tuple[Gathered, MissingCost | None]:
            try:
                return gather(table, subjects, replace(request, missing=None)), None
            except IncompleteRows as stop:
                if missing is None:
                    raise
                return gather(table, subjects, request), stop.cost

        self._checking.start(work, lambda found: self._show(*found), self.review.show_review)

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
            self.outcome.show_table(table, self._model.outcome if self._model else None)
            names = [column.name for column in table.columns if column.kind is Kind.IDENTIFIER]
            self.patient.offer(
                [("Each row is a different patient", None), *named(names)], next(iter(names), None)
            )

    def _choose_missing(self, missing: Missing) -> None:
        self._missing = missing
        self.check()

    def _show(self, gathered: Gathered, cost: MissingCost | None) -> None:
        model, cohort = self._model, gathered.each[0].cohort
        texts = filter(None, [precision_text(model, cohort) if model else "", *gathered.warnings])
        notes = [
            (f"{rows_text(len(cohort), cohort.event_count)} will be used.", "good"),
            *((text, "info") for text in texts),
        ]
        if model and built_on(model, cohort):
            self.overlap.select(True)
        if self.overlap.value is None:
            notes.insert(0, ("Say whether any of these patients were used to build it.", "warning"))
        self.review.show_review(None, notes, cost, self._missing)
        self.primary.setEnabled(self.overlap.value is not None)


class ValidateDialog(OutcomesDialog):
    """With no model, it judges columns of the sheet itself."""

    def __init__(
        self, parent: QWidget, session: Session, model: Model | None, shown: Shown
    ) -> None:
        title = "Validate on my data" if model else "Judge a risk or score column"
        super().__init__(parent, session, model, title, shown)
        others = comparable(session.clinic.library.models(), model)
        self.others = Subjects(self.sheet, "Compare it with" if model else "What to judge", others)
        self.others.changed.connect(self.check)
        self.cuts = line_edit("Cut-offs", "Optional, as in 2; 4")
        self.cuts.textEdited.connect(self.check)
        self._cuts_part = panel(titled("Cut-offs, for the score's bands", self.cuts))
        about = "Compares a ready-made risk, or any raw score or marker, with what happened."
        if model:
            about = (
                f"Compares the predictions of {model.title} with what happened to your patients."
            )
        self.lay_out_outcomes(about, "Validate", self.others, self._cuts_part)
        self._cuts_part.hide()

    def check(self) -> None:
        if self.sheet.table:
            self.others.follow_sheet()
        super().check()

    def subjects(self, sources: Sources) -> list[Subject]:
        subjects = [*super().subjects(sources), *self.others.read()]
        if not subjects:
            raise UserError("Add the column that is to be judged.")
        raw = isinstance(subjects[0], ScoreColumn) and subjects[0].meaning != "risk"
        self._cuts_part.setVisible(raw)
        texts = [text for text in self.cuts.text().split(";") if raw and text.strip()]
        self._cuts = [parse_number(text, mark=self._session.mark) for text in texts]
        return subjects

    def submit(self) -> None:
        validating, cuts, clinic = self._validate, self._cuts, self._session.clinic

        def work(progress: Progress) -> tuple[Validated, Report]:
            validated = validating()
            return validated, kept_validation(clinic, validated, cuts, progress)

        self._working.start(work, lambda found: self._show_report(*found), self.problem.say)

    def _show_report(self, validated: Validated, report: Report) -> None:
        self._session.library_changed.emit()
        self.accept()
        source = self.sheet.source
        ResultDialog(
            self._parent, self._session, validated, report, source, self._shown, self._cuts
        ).open()


class UpdateDataDialog(OutcomesDialog):
    def __init__(self, parent: QWidget, session: Session, model: Model, shown: Shown) -> None:
        super().__init__(parent, session, model, "Update with my data", shown)
        about = f"Tries each way of adjusting {model.title} to your patients. You then choose one."
        self.lay_out_outcomes(about, "Compare the updates")
        if takes_base_rate(model):
            self.no_data = button(
                "No data? Give a base rate…", lambda: self._ask_rate(model), "link"
            )
            self.ways_in.insertWidget(2, self.no_data)
            self.sheet.opened.connect(self.no_data.hide)

    def submit(self) -> None:
        updating = UpdateDialog(self, self._session, self._validate, self._shown)
        updating.accepted.connect(self.accept)
        updating.open()

    def _ask_rate(self, model: Model) -> None:
        self.reject()
        LocalRateDialog(self._parent, self._session, model, self._shown).open()
