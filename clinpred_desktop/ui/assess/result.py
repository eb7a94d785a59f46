"""A result: the same view for the case in hand and for one reopened from the casebook."""

from collections.abc import Callable, Mapping

from PySide6 import QtGui
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QTabWidget, QWidget

from clinpred_desktop.casebook.records import Assessment
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.reports.pictures import risk_bar
from clinpred_desktop.reports.pictures.drivers import drivers_height, paint_drivers
from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.reports.pictures.people import paint_people
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import crowd_size
from clinpred_desktop.ui.assess.canvases import Canvas, NomogramCanvas
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Item,
    button,
    caption,
    card,
    column,
    facts,
    label,
    panel,
    row,
    scrolling,
    set_role,
)
from clinpred_desktop.wording import capitalised, listed

_PEOPLE = 1


class ResultView(QWidget):
    supposed = Signal(object)
    returned = Signal()  # From a what-if to the patient.

    def __init__(self, model: Model, *, live: bool) -> None:
        super().__init__()
        self._model, self._live = model, live
        self.figure = caption("", "figure")
        self.sentence, self.interval = label(role="sentence"), label(role="muted")
        self.back = button("Back to the patient", self.returned.emit, icon="rotate-ccw", keys="Esc")
        self._what_if = panel(row(label("What if: not this patient", "chip-what-if"), self.back))
        self._bar = Canvas("The risk on a bar, with the bands and the base rate", risk_bar.HEIGHT)
        self.band, self.action, self.notices = label(role="heading"), label(), Banner()
        advice = panel(
            row(
                (column(self.band, self.action, STRETCH, spacing=2), 2),
                (self.notices, 3),
                spacing=16,
            )
        )
        advice.setMinimumHeight(48)  # Room for a notice, so that the pictures below stay put.
        words = column(STRETCH, self.sentence, self.interval, STRETCH, spacing=1)
        self._summary = card(
            row(self.figure, (words, 1), self._what_if, spacing=18),
            self._bar,
            advice,
            spacing=5,
            margin=14,
        )

        self.nomogram = NomogramCanvas(model)
        self.nomogram.supposed.connect(self.supposed)
        self._people = Canvas("The risk as a crowd of people", 150)
        self._drivers = Canvas(
            "What pushes this case above or below a typical one", drivers_height(model)
        )
        for canvas in (self._people, self._drivers):  # Owned from the start, though not yet shown.
            canvas.setParent(self)
            canvas.hide()
        # A tab is laid out when it is first opened.
        self._unopened: dict[int, Callable[[], Item]] = dict(
            enumerate(
                [
                    lambda: self.nomogram,
                    lambda: self._people,
                    lambda: self._drivers,
                    self._points,
                    lambda: column(facts(model_facts(model)), STRETCH),
                ]
            )
        )
        self.tabs = QTabWidget()
        for title in ("Nomogram", "100 people", "What drives it", "Points", "About the model"):
            self.tabs.addTab(QWidget(), title)
        self.tabs.currentChanged.connect(self._fill_tab)
        self._hint = caption("Drag a marker to ask “what if?”", "hint")
        self._hint.setMinimumHeight(30)
        self.tabs.setCornerWidget(self._hint, Qt.Corner.TopRightCorner)
        self._fill_tab(0)
        pictures = card(self.tabs)
        if layout := pictures.layout():
            layout.setContentsMargins(14, 4, 10, 6)
        self.setLayout(column(self._summary, (pictures, 1), spacing=10))

    def show_waiting(self, reason: str, known: Mapping[str, float]) -> None:
        self._set_mood("figure-blank", what_if=False)
        self.figure.setText("–")
        self.sentence.setText(reason)
        self.interval.setText(f"The chance that people like this {self._model.outcome.phrase}")
        self._name_crowd(self._model.base_rate)
        self.band.clear()
        self.action.clear()
        self.notices.say()
        self._bar.draw(
            lambda brush, area: risk_bar.paint_risk_bar(brush, area.width(), self._model, None, "")
        )
        self._mark(known, None)
        for canvas in (self._people, self._drivers):
            canvas.draw("This appears once the form is complete.")

    def show_result(self, shown: Assessment, patient: Assessment | None = None) -> None:
        """With `patient`, what is shown is a what-if."""
        model, known = self._model, shown.known
        self._set_mood("figure-what-if" if patient else "figure", what_if=patient is not None)
        if shown.headline != self.figure.text() and QtGui.QAccessible.isActive():
            QtGui.QAccessible.updateAccessibility(
                QtGui.QAccessibleAnnouncementEvent(self, shown.sentence)
            )
        self.figure.setText(shown.headline)
        if patient:
            changes = [f"{e.label} at {e.text}" for e in shown.entered if e not in patient.entered]
            self.sentence.setText(f"With {listed(changes, most=3)}")
            self.interval.setText(f"The patient's own risk is {patient.headline}")
        else:
            self.sentence.setText(shown.sentence)
            meaning = "" if shown.risk.estimate is None else ": the uncertainty in this estimate"
            self.interval.setText(capitalised(shown.interval) + meaning)
        self.band.setText(shown.band_text)
        self.action.setText(
            "" if patient else shown.action or "No action has been set for this band."
        )
        notices = [n.text for n in shown.notices if not patient or n.kind == "extrapolation"]
        self.notices.say("\n".join(notices), "error" if shown.extrapolated else "warning")

        def colour(brush: Brush) -> str:
            return brush.ink.what_if if patient else brush.ink.accent

        self._bar.draw(
            lambda b, area: risk_bar.paint_risk_bar(b, area.width(), model, shown.risk, colour(b))
        )
        self._mark(known, patient.known if patient else None)
        self._people.draw(lambda b, area: paint_people(b, area, model, shown.risk, colour(b)))
        self._name_crowd(shown.risk.estimate or shown.risk.upper or 0)
        if shown.risk.estimate is None:
            self._drivers.draw("This needs every value to be known.")
        else:
            self._drivers.draw(lambda brush, area: paint_drivers(brush, area.width(), model, known))

    def _name_crowd(self, risk: float) -> None:
        title = f"{crowd_size(self._model, risk):,} people"
        if title != self.tabs.tabText(_PEOPLE):  # Setting it lays out and repaints every tab.
            self.tabs.setTabText(_PEOPLE, title)

    def _mark(self, known: Mapping[str, float], patient: Mapping[str, float] | None) -> None:
        self.nomogram.draggable = self._live and 0 < len(known) == len(self._model.inputs)
        self.nomogram.mark(known, patient)
        self._hint.setVisible(self.nomogram.draggable and self.tabs.currentIndex() == 0)

    def _set_mood(self, figure: str, *, what_if: bool) -> None:
        set_role(self.figure, figure)
        set_role(self._summary, "what-if" if what_if else "card")
        self._what_if.setVisible(what_if)

    def _fill_tab(self, index: int) -> None:
        self._hint.setVisible(self.nomogram.draggable and index == 0)
        if index in self._unopened and (page := self.tabs.widget(index)):
            content = column(self._unopened.pop(index)())
            content.setContentsMargins(0, 12 if index else 4, 4, 0)
            page.setLayout(column(scrolling(content)))
            for canvas in page.findChildren(Canvas):
                canvas.show()

    def _points(self) -> QLayout:
        from clinpred_desktop.reports.points import points_table, risk_table
        from clinpred_desktop.ui.report.table import TableView

        nomogram = self.nomogram.nomogram
        return column(
            label("Points for each value", "heading"),
            TableView(points_table(nomogram)),
            label("From total points to risk", "heading"),
            TableView(risk_table(nomogram)),
            STRETCH,
        )
