"""A report's chart on the screen."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from clinpred_desktop.reports.content import Chart
from clinpred_desktop.reports.pictures.chart import ChartPicture, chart_drawing, least_height
from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.ui import theme
from clinpred_desktop.ui.report.saving import SaveButton

_REST = 0.012  # Seconds.


class ChartView(QWidget):
    """Draws between events and keeps its image, so that a page of charts stalls nothing."""

    _last_drawn = 0.0

    def __init__(self, chart: Chart, height: int = 330) -> None:
        super().__init__()
        self.setMinimumSize(280, max(height, least_height(chart)))
        self.setMaximumWidth(640)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.image = QImage()
        self._timer = QTimer(self, singleShot=True, interval=10)
        self._timer.timeout.connect(self._draw)
        self.save = SaveButton(self, lambda: chart_drawing(self._chart))
        self.show_chart(chart)

    def show_chart(self, chart: Chart) -> None:
        self.setAccessibleName(f"{chart.title}: {chart.y.title} against {chart.x.title}")
        self._chart = chart
        self._drawn_for: object = None
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self._drawn_for != self._conditions():
            self._timer.start()
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self.image)

    def _conditions(self) -> object:
        return self.size(), self.devicePixelRatioF(), theme.ink()

    def _draw(self) -> None:
        if time.monotonic() - ChartView._last_drawn < _REST:  # Keys and clicks have their turn.
            self._timer.start()
            return
        ratio = self.devicePixelRatioF()
        self.image = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        self.image.setDevicePixelRatio(ratio)
        self.image.fill(Qt.GlobalColor.transparent)
        with QPainter(self.image) as painter:
            picture = ChartPicture(self._chart, self.width(), self.height())
            picture.paint(Brush(painter, theme.ink()))
        self._drawn_for, ChartView._last_drawn = self._conditions(), time.monotonic()
        self.update()
