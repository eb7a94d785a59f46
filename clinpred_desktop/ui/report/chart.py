"""A report's chart on the screen."""

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from clinpred_desktop.reports.charts import LONGEST_NAME, draw_chart
from clinpred_desktop.reports.content import Chart
from clinpred_desktop.reports.pictures.ink import text_width
from clinpred_desktop.ui import theme
from clinpred_desktop.wording import shortened

_MARGINS = 58, 14, 30, 44  # Left, right, top and bottom, in pixels.


class ChartView(QWidget):
    """Draws between events, so that several charts on a page do not stall the window together."""

    def __init__(self, chart: Chart, height: int = 330) -> None:
        super().__init__()
        self.setAccessibleName(f"{chart.title}: {chart.y.title} against {chart.x.title}")
        self.setMinimumSize(280, max(height, 80 + 18 * len(chart.x.names) * chart.sideways))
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
        width, height, (left, right, top, bottom) = self.width(), self.height(), _MARGINS
        if self._chart.sideways:
            names = (shortened(name, LONGEST_NAME) for _, name in self._chart.x.names)
            left = round(14 + max(text_width(name, 12) for name in names))
        figure = Figure((width / 96, height / 96), dpi=96 * self.devicePixelRatioF())
        draw_chart(figure, self._chart, theme.ink())
        figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        self.image = QImage(pixels, size[0], size[1], QImage.Format.Format_RGBA8888).copy()
        self._drawn_for = self._conditions()
        self.update()
