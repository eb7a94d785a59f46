"""Recording the clinician's own judgment."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QPlainTextEdit, QRadioButton, QWidget

from clinpred_desktop.casebook.records import LONGEST_NOTE, Reason
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.outcomes import NumberOutcome
from clinpred_desktop.scoring.rounding import band_title
from clinpred_desktop.ui.assess.view_model import CaseViewModel
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.widgets import (
    Choice,
    caption,
    label,
    line_edit,
    panel,
    row,
    spaced_grid,
    titled,
)
from clinpred_desktop.values import DecimalMark
from clinpred_desktop.workflows.assess import override, parse_figure


class OverrideDialog(Dialog):
    def __init__(self, parent: QWidget, case: CaseViewModel, mark: DecimalMark) -> None:
        super().__init__(parent, "Record your own judgment")
        self._case, self._mark = case, mark
        shown = case.assessment
        assert shown is not None
        model = self._model = case.model.for_patient(shown.known)
        bands = [(band_title(model, i), band.name) for i, band in enumerate(model.bands)]
        self.band = Choice("Your band", bands, "Choose")
        outcome = model.outcome
        what, unit = (
            ("number", outcome.unit) if isinstance(outcome, NumberOutcome) else ("risk", "%")
        )
        what, unit = ("rate", "per 100") if model.is_rate else (what, unit)
        self.figure = line_edit(f"Your {what}, {unit}".strip(", "), "Optional" * model.has_bands)
        # A risk does not say which band of scores is meant, so there it can only be an extra.
        whose = "And your" if model.bands_on_score else "Or your" if model.has_bands else "Your"
        own = panel(titled(f"{whose} {what}", row(self.figure, caption(unit))))
        choice = panel(
            titled("Your choice" if outcome.kind == "unordered" else "Your band", self.band)
        )
        result = shown.headline + f": {shown.band_text}" * model.has_bands
        if not model.bands_on_score:
            self.band.picked.connect(self.figure.clear)
            self.figure.textEdited.connect(self._follow_figure)
        self.reasons = {reason: QRadioButton(reason.text) for reason in Reason}
        group, grid = QButtonGroup(self), spaced_grid(8, 2)
        for index, option in enumerate(self.reasons.values()):
            group.addButton(option)
            grid.addWidget(option, index % 3, index // 3)
        self.note = QPlainTextEdit(
            placeholderText="What do you know that the model does not?", tabChangesFocus=True
        )
        self.note.setAccessibleName("Note")
        self.note.setFixedHeight(76)
        self.lay_out(
            label(f"The model gives {result}. Its result is kept beside yours.", "muted"),
            row((choice, 2), (own, 1), spacing=12),
            titled("Main reason", grid),
            titled("Note", self.note),
            action="Record",
            width=560,
        )
        choice.setVisible(model.has_bands)
        own.setVisible(outcome.kind != "unordered")
        self.primary.setDefault(False)  # Plain Enter never records.
        self.primary.setToolTip("Ctrl+Enter")
        keys = [
            QKeySequence(Qt.Modifier.CTRL | key) for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        ]
        for sequence in keys:
            QShortcut(sequence, self, self.primary.click)
        (self.band if model.has_bands else self.figure).setFocus()

    def reject(self) -> None:
        if self._case.editable:  # Not while it is being written.
            super().reject()

    def submit(self) -> None:
        note = self.note.toPlainText()
        if len(note) > LONGEST_NOTE:
            raise UserError(
                f"The note has {len(note):,} characters.", f"Shorten it to {LONGEST_NOTE:,}."
            )
        reason = next((r for r, option in self.reasons.items() if option.isChecked()), None)
        decision = override(
            self._model, self.band.value, self.figure.text(), reason, note, self._mark
        )
        self._case.record(decision, self.accept, self.problem.say)

    def _follow_figure(self, text: str) -> None:
        model = self._model
        try:
            self.band.select(
                model.bands[model.band_index(parse_figure(model.outcome, text, self._mark))].name
            )
        except UserError:
            self.band.select(None)
