"""A result: the same view for the case in hand and for one reopened from the casebook."""

from collections.abc import Mapping

from PySide6 import QtGui
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from clinpred_desktop.casebook.records import Assessment
from clinpred_desktop.reports.pictures import risk_bar
from clinpred_desktop.reports.result_words import interval_meaning, subject_sentence
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import RATE_UNIT
from clinpred_desktop.ui.assess.canvases import Canvas
from clinpred_desktop.ui.assess.tabs import PictureTabs
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    caption,
    card,
    column,
    label,
    panel,
    row,
    set_role,
)
from clinpred_desktop.wording import capitalised, listed


class ResultView(QWidget):
    supposed = Signal(object)
    returned = Signal()  # From a what-if to the patient.

    def __init__(self, model: Model, *, live: bool) -> None:
        super().__init__()
        self._model = model
        self.figure = caption("", "figure")
        headline = column(self.figure, *[caption(RATE_UNIT, "hint")] * model.is_rate, spacing=0)
        self.later = label(role="strong")  # The other horizons.
        self.sentence, self.interval = label(role="sentence"), label(role="muted")
        self.back = button("Back to the patient", self.returned.emit, icon="rotate-ccw", keys="Esc")
        self._what_if = panel(row(label("What if: not this patient", "chip-what-if"), self.back))
        self._bar = Canvas(
            "The result on a bar, with the bands and the base rate", risk_bar.bar_height(model)
        )
        self.band, self.action, self.notices = label(role="heading"), label(), Banner()
        self.steadiness = caption("", "hint")
        band = column(self.band, self.action, STRETCH, spacing=2)
        advice = panel(
            row(
                (band, 2 * model.has_bands),
                (column(self.notices, self.steadiness, STRETCH, spacing=3), 3),
                spacing=16,
            )
        )
        self.steadiness.setAlignment(Qt.AlignmentFlag.AlignRight)
        if model.has_bands:
            advice.setMinimumHeight(54)  # Room for a notice, so that the pictures below stay put.
        words = column(STRETCH, self.sentence, self.later, self.interval, STRETCH, spacing=1)
        self._summary = card(
            row(headline, (words, 1), self._what_if, spacing=18),
            self._bar,
            advice,
            spacing=5,
            margin=14,
        )
        self.tabs = PictureTabs(model, live=live)
        self.tabs.supposed.connect(self.supposed)
        pictures = card(self.tabs)
        if layout := pictures.layout():
            layout.setContentsMargins(14, 4, 10, 6)
        self.setLayout(column(self._summary, (pictures, 1), spacing=10))
        self.later.setVisible(model.outcome.kind == "survival" and model.outcome.score_count > 1)
        for words_of_band in (self.band, self.action):
            words_of_band.setVisible(model.has_bands)
        self.steadiness.setVisible(model.stability is not None)

    def show_waiting(self, reason: str, known: Mapping[str, float]) -> None:
        model = self._model.for_patient(known)
        self._set_mood("figure-blank", what_if=False)
        self.figure.setText("–")
        self.sentence.setText(reason)
        self.interval.setText(subject_sentence(model))
        for words in (self.band, self.action, self.steadiness, self.later):
            words.clear()
        self.notices.say()
        self._bar.draw(
            lambda brush, area: risk_bar.paint_risk_bar(brush, area.width(), model, None, "")
        )
        self.tabs.show_case(known, None, None)

    def show_result(self, shown: Assessment, patient: Assessment | None = None) -> None:
        """With `patient`, what is shown is a what-if."""
        model = self._model.for_patient(shown.known)
        self._set_mood("figure-what-if" if patient else "figure", what_if=patient is not None)
        headline = shown.headline.removesuffix(RATE_UNIT).strip()
        if headline != self.figure.text() and QtGui.QAccessible.isActive():
            QtGui.QAccessible.updateAccessibility(
                QtGui.QAccessibleAnnouncementEvent(self, shown.sentence)
            )
        self.figure.setText(headline)
        if not self.later.isHidden():
            self.later.setText("; ".join(f"{d.name}: {d.text}" for d in shown.details[1:]))
        if patient:
            changes = [
                f"{e.label} at {e.text}"
                for e in shown.entered
                if e.value != patient.known.get(e.input)
            ]
            self.sentence.setText(f"With {listed(changes, most=3)}")
            self.interval.setText(f"The patient's own is {patient.headline}")
        else:
            self.sentence.setText(shown.sentence)
            meaning = interval_meaning(model, shown.figure)
            self.interval.setText(capitalised(shown.interval) + (meaning and f": {meaning}"))
        self.band.setText(shown.band_text)
        self.action.setText("" if patient else shown.action or "No action has been set for this.")
        self.steadiness.setText("" if patient else shown.steadiness)
        notices = [n.text for n in shown.notices if not patient or n.kind == "extrapolation"]
        self.notices.say("\n".join(notices), "error" if shown.extrapolated else "warning")
        self._bar.draw(
            lambda b, area: risk_bar.paint_risk_bar(
                b, area.width(), model, shown.figure, b.ink.what_if if patient else b.ink.accent
            )
        )
        self.tabs.show_case(shown.known, shown, patient.known if patient else None)

    def _set_mood(self, figure: str, *, what_if: bool) -> None:
        set_role(self.figure, figure)
        set_role(self._summary, "what-if" if what_if else "card")
        self._what_if.setVisible(what_if)
