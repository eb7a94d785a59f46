"""A report's chart on the screen."""

import time

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from clinpred_desktop.reports.charts import draw_chart, least_height
from clinpred_desktop.reports.content import Chart
from clinpred_desktop.ui import theme

_REST = 0.012  # Seconds.


class ChartView(QWidget):
    """Draws between events, so that several charts on a page do not stall the window together."""

    _last_drawn = 0.0

    def __init__(self, chart: Chart, height: int = 330) -> None:
        super().__init__()
        self.setAccessibleName(f"{chart.title}: {chart.y.title} against {chart.x.title}")
        self.setMinimumSize(280, max(height, least_height(chart)))
        self.setMaximumWidth(640)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._chart, self.image = chart, QImage()
        self._drawn_for: object = None
        self._timer = QTimer(self, singleShot=True, interval=10)
        self._timer.timeout.connect(self._draw)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self._drawn_for != self._conditions():
            self._timer.start()
        if not self.image.isNull():
            with QPainter(self) as painter:
                painter.drawImage(self.rect(), self.image)

    def _conditions(self) -> object:
        return self.size(), self.devicePixelRatioF(), theme.ink()

    def _draw(self) -> None:
        if time.monotonic() - ChartView._last_drawn < _REST:  # Keys and clicks have their turn.
            self._timer.start()
            return
        figure = Figure((self.width() / 96, self.height() / 96), dpi=96 * self.devicePixelRatioF())
        draw_chart(figure, self._chart, theme.ink())
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        self.image = QImage(pixels, size[0], size[1], QImage.Format.Format_RGBA8888).copy()
        self._drawn_for, ChartView._last_drawn = self._conditions(), time.monotonic()
        self.update()
