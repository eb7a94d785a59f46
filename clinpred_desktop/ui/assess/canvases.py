"""Widgets that show the bedside pictures."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QMoveEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from clinpred_desktop.reports.pictures.fagan import fagan_height, paint_fagan, step_at
from clinpred_desktop.reports.pictures.files import Drawing
from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.reports.pictures.nomogram import NomogramPicture, blank_nomogram
from clinpred_desktop.scoring.axes import Axis, Case
from clinpred_desktop.scoring.findings import can_start, steps_of
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.sums import settings_of
from clinpred_desktop.ui import theme
from clinpred_desktop.wording import listed

Painting = Callable[[Brush, QRectF], None]


class Canvas(QWidget):
    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumHeight(height)
        self._painting: Painting | str = ""

    def draw(self, painting: Painting | str) -> None:
        """A picture, or the words that stand in for it."""
        self._painting = painting
        self.update()

    def drawing(self) -> Drawing:
        return Drawing(self.accessibleName(), self.width(), self.height(), self._paint)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(Brush(painter, theme.ink()))

    def _paint(self, brush: Brush) -> None:
        area = QRectF(self.rect())
        if isinstance(self._painting, str):
            middle = area.center()
            brush.text(middle.x(), middle.y(), self._painting, brush.ink.muted, 13, anchor=0.5)
        else:
            self._painting(brush, area)


class NomogramCanvas(QWidget):
    supposed = Signal(object)  # The values that a dragged marker stands for.

    def __init__(self, model: Model) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Nomogram. The other tabs explain the result in words.")
        self._model, self.nomogram = model, Nomogram(model)
        self._nomograms = {self._settings({}): self.nomogram}
        self.draggable = False
        self._case: Case = {}
        self._patient: Case | None = None
        self._axes = self.nomogram.axes({})
        self._dragged: Axis | None = None

    def mark(self, case: Case, patient: Case | None = None) -> None:
        self._case, self._patient = case, patient
        settings = self._settings(case)
        if settings not in self._nomograms and can_start(self._model, case):
            self._nomograms[settings] = Nomogram(self._model, case=case)
        self.nomogram = self._nomograms.get(settings, self.nomogram)
        axes = self.nomogram.axes(case)
        if list(map(id, axes)) != list(map(id, self._axes)):
            self._axes = axes
            self._lay_out()
        self.update()

    def _settings(self, case: Case) -> tuple[object, ...]:
        """What picks this patient's stratum and bands."""
        return self._model.for_patient(case).starts, *map(case.get, settings_of(self._model))

    def _lay_out(self) -> None:
        self.picture = NomogramPicture(
            self.nomogram, self._axes, max(self.width(), 480), self.height()
        )
        self.setMinimumHeight(self.picture.least_height)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._lay_out()  # One always comes before the first paint.

    def moveEvent(self, _event: QMoveEvent) -> None:
        self.update()  # It has been scrolled, and its foot stays in sight.

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            brush = Brush(painter, theme.ink())
            if not can_start(self._model, self._case) and self._case:
                names = listed([self._model.input(name).label for name in settings_of(self._model)])
                brush.text(
                    self.width() / 2,
                    60,
                    f"The nomogram depends on {names}.",
                    brush.ink.muted,
                    13,
                    anchor=0.5,
                )
                return
            self.picture.paint(brush, self._case, self._patient, self._visible())

    def drawing(self) -> Drawing:
        picture = blank_nomogram(self.nomogram, self._axes, 860)
        case = self._case if can_start(self._model, self._case) else {}
        paint = partial(picture.paint, case=case, patient=self._patient if case else None)
        return Drawing(f"Nomogram of {self._model.title}", picture.width, picture.height, paint)

    def _visible(self) -> QRectF:
        region = self.visibleRegion().boundingRect()
        return QRectF(region if self._case and region.height() > 160 else self.rect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._dragged = self._axis_under(event)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if axis := self._dragged:
            value = axis.value_at(self.picture.points_at(event.position().x()))
            self.supposed.emit({**axis.given, axis.input.name: value})
        over = self._dragged or self._axis_under(event)
        self.setCursor(Qt.CursorShape.SizeHorCursor if over else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._dragged = None

    def _axis_under(self, event: QMouseEvent) -> Axis | None:
        row = self.picture.row_at(event.position().x(), event.position().y())
        covered = event.position().y() > self.picture.foot_within(self._visible())
        return row.axis if row and self.draggable and not covered else None


class FaganCanvas(QWidget):
    """A click or the arrow keys choose which finding's line is drawn."""

    def __init__(self, model: Model) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Probability nomogram. The Points tab has the same as a table.")
        self.setMinimumHeight(fagan_height(len(model.predictor.term_inputs)))
        self._model, self._what_if = model, False
        self.chosen: int | None = None
        self.mark({})

    def mark(self, case: Case, patient: Case | None = None) -> None:
        self._started = can_start(self._model, case)
        self.steps, self.chosen, self._what_if = (
            steps_of(self._model, case),
            None,
            patient is not None,
        )
        self.update()

    def drawing(self) -> Drawing:
        return Drawing("Probability nomogram", self.width(), self.height(), self._paint)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(Brush(painter, theme.ink()))

    def _paint(self, brush: Brush) -> None:
        ink = brush.ink
        if self._started:
            colour = ink.what_if if self._what_if else ink.accent
            paint_fagan(brush, QRectF(self.rect()), self.steps, self.chosen, colour)
        else:
            words = "This starts from the base rate."
            brush.text(self.width() / 2, 60, words, ink.muted, 13, anchor=0.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self.chosen = step_at(QRectF(self.rect()), point.x(), point.y(), len(self.steps.steps))
        self.setFocus()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step is None:
            super().keyPressEvent(event)
            return
        choices = [*range(len(self.steps.steps)), None]
        self.chosen = choices[(choices.index(self.chosen) + step) % len(choices)]
        self.update()
