"""The pictures under a result. Which there are depends on the model."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QStackedWidget, QTabWidget, QWidget

from clinpred_desktop.casebook.records import Assessment
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.reports.pictures.chances import chances_height, chances_title, paint_chances
from clinpred_desktop.reports.pictures.drivers import drivers_height, paint_drivers
from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.reports.pictures.people import paint_people
from clinpred_desktop.reports.pictures.reliance import paint_reliance, reliance_height
from clinpred_desktop.reports.pictures.tally import paint_tally, tally_height
from clinpred_desktop.scoring.additive import additive_parts
from clinpred_desktop.scoring.axes import Case
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.findings import has_findings
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.rounding import crowd_size
from clinpred_desktop.scoring.sums import settings_of
from clinpred_desktop.scoring.tally import Tally, has_points
from clinpred_desktop.ui.assess.canvases import Canvas, FaganCanvas, NomogramCanvas
from clinpred_desktop.ui.report.saving import SaveButton
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    Item,
    caption,
    column,
    facts,
    label,
    panel,
    row,
    scrolling,
)

_MOST_AXES = 60
_WAITING = "This appears once the form is complete."


class PictureTabs(QTabWidget):
    """A tab is laid out when it is first opened."""

    supposed = Signal(object)

    def __init__(self, model: Model, *, live: bool) -> None:
        super().__init__()
        self._model, self._live = model, live
        self._known: Case = {}
        self._patient: Case | None = None
        self.nomograms: list[NomogramCanvas] = []
        self.fagan = FaganCanvas(model) if has_findings(model) else None
        self._tally = Tally(model) if has_points(model) else None
        self._tallied = Canvas("Each row's points", tally_height(self._tally) if self._tally else 0)
        self._chances = Canvas("Each of the result's figures", chances_height(model))
        self._people = Canvas("The risk as a crowd of people", 150)
        self._drivers = Canvas("What pushes this case up or down", drivers_height(model))
        self._reliance = Canvas("What the forest relies on", reliance_height(model))
        for canvas in (
            self._tallied,
            self._chances,
            self._people,
            self._drivers,
            self._reliance,
            self.fagan,
        ):
            if canvas:  # Owned from the start, though not yet shown.
                canvas.setParent(self)
                canvas.hide()
        pages = self._pages()
        self._unopened = dict(enumerate(pages.values()))
        self._titles = list(pages)
        for title in pages:
            self.addTab(QWidget(), title)
        self.currentChanged.connect(self._fill_tab)
        self._hint = caption(
            "Choose a finding to see its step" if self.fagan else "Drag a marker to ask “what if?”",
            "hint",
        )
        self.save = SaveButton(None, lambda: self._pictures()[0].drawing())
        corner = panel(row(STRETCH, self._hint, self.save, spacing=4))
        corner.setMinimumHeight(30)
        self.setCornerWidget(corner, Qt.Corner.TopRightCorner)
        self._fill_tab(0)

    def _pages(self) -> dict[str, Callable[[], Item]]:
        model, kind = self._model, self._model.outcome.kind
        forest = model.predictor.kind == "forest"
        additive = not (forest or self._tally) and (
            self.fagan or 0 < len(model.inputs) <= _MOST_AXES
        )
        formula = isinstance(model.predictor, FormulaPredictor)
        # A nomogram's points would be taken for those of the score itself.
        scored = isinstance(model.predictor, FormulaPredictor) and model.predictor.score
        wanted: list[tuple[str, object, Callable[[], Item]]] = [
            (
                chances_title(model),
                kind in ("ordered", "unordered"),
                lambda: self._chances,
            ),
            ("Points", self._tally, lambda: self._tallied),
            ("Nomogram", additive, lambda: self.fagan or self._nomograms()),
            ("What drives it", forest, lambda: self._drivers),
            (
                chances_title(model),
                kind == "survival" and chances_title(model),
                lambda: self._chances,
            ),
            (
                "100 people",
                kind not in ("number", "unordered") and not model.is_rate,
                lambda: self._people,
            ),
            (
                "What drives it",
                model.inputs and not self._tally and not (formula and self.fagan),
                lambda: self._drivers,
            ),
            (chances_title(model), kind == "number", lambda: self._chances),
            ("Importance", model.provenance.importance, lambda: self._reliance),
            (
                "Ratios" if self.fagan else "Points",
                additive and not (formula and (self.fagan or scored or settings_of(model))),
                self._points,
            ),
            ("About the model", True, lambda: column(facts(model_facts(model)), STRETCH)),
        ]
        return {title: page for title, shown, page in wanted if shown}

    def show_case(self, known: Case, shown: Assessment | None, patient: Case | None) -> None:
        """With `patient`, what is shown is a what-if."""
        model, self._known, self._patient = self._model.for_patient(known), known, patient
        self._mark()

        def colour(brush: Brush) -> str:
            return brush.ink.accent if patient is None else brush.ink.what_if

        if tally := self._tally:
            self._tallied.draw(
                lambda b, area: paint_tally(b, area.width(), tally, known, colour(b))
            )
        lead = model.outcome.lead
        if shown is None:
            for canvas in (self._chances, self._people, self._drivers):
                canvas.draw(_WAITING)
        else:
            self._chances.draw(
                lambda b, area: paint_chances(b, area.width(), model, shown, colour(b))
            )
            self._people.draw(lambda b, area: paint_people(b, area, model, shown.figure, colour(b)))
            if shown.figure.estimate is None:
                self._drivers.draw("This needs every value to be known.")
            else:
                self._drivers.draw(lambda b, area: paint_drivers(b, area.width(), model, known))
            lead = [detail.figure for detail in shown.details].index(shown.figure)
        self._reliance.draw(lambda b, area: paint_reliance(b, area.width(), model, known, lead))
        if "100 people" in self._titles:
            risk = model.base_rate or 0.5
            if shown:
                risk = shown.figure.estimate or shown.figure.upper or 0
            index, title = self._titles.index("100 people"), f"{crowd_size(model, risk):,} people"
            if title != self.tabText(index):  # Setting it lays out and repaints every tab.
                self.setTabText(index, title)

    def _mark(self) -> None:
        draggable = self._live and 0 < len(self._known) == len(self._model.inputs)
        for canvas in self.nomograms:
            canvas.draggable = draggable
            canvas.mark(self._known, self._patient)
        if self.fagan:
            self.fagan.mark(self._known, self._patient)
        self._hint.setVisible(draggable and self._titles[self.currentIndex()] == "Nomogram")

    def _fill_tab(self, index: int) -> None:
        if index in self._unopened and (page := self.widget(index)):
            content = column(self._unopened.pop(index)())
            content.setContentsMargins(0, 4 if self._titles[index] == "Nomogram" else 12, 4, 0)
            page.setLayout(column(scrolling(content)))
            for canvas in (*page.findChildren(Canvas), *page.findChildren(FaganCanvas)):
                canvas.show()
        self.save.setVisible(bool(self._pictures()))
        self._mark()

    def _pictures(self) -> list[Canvas | FaganCanvas | NomogramCanvas]:
        """In the open tab."""
        page = self.currentWidget()
        found: list[Canvas | FaganCanvas | NomogramCanvas]
        found = [*page.findChildren(Canvas), *page.findChildren(FaganCanvas), *self.nomograms]
        shown = [one for one in found if page.isAncestorOf(one)]
        return [one for one in shown if not one.isHidden()] or shown

    def _nomograms(self) -> Item:
        parts = additive_parts(self._model)
        self.nomograms = [NomogramCanvas(part) for part in parts.values()]
        for canvas in self.nomograms:
            canvas.supposed.connect(self.supposed)
        if list(parts) == [""]:
            return self.nomograms[0]
        stack = QStackedWidget()
        for canvas in self.nomograms:
            stack.addWidget(canvas)
        self.level = Choice("Level", [(title, index) for index, title in enumerate(parts)])
        self.level.picked.connect(stack.setCurrentIndex)
        return column(row(caption("The chance of"), (self.level, 1)), (stack, 1))

    def _points(self) -> QLayout:
        from clinpred_desktop.reports.points import points_table, totals_table
        from clinpred_desktop.ui.report.table import TableView

        if self.fagan:
            from clinpred_desktop.reports.sections.effects import effects_table

            return column(TableView(effects_table(self._model)), STRETCH)
        items: list[Item] = []
        for title, part in additive_parts(self._model).items():
            nomogram, of = Nomogram(part), title and f": {title}"
            items += [
                label(f"Points for each value{of}", "heading"),
                TableView(points_table(nomogram)),
            ]
            items += [label("What the total gives", "heading"), TableView(totals_table(nomogram))]
        return column(*items, STRETCH)
