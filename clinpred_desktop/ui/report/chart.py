"""A report's chart on the screen."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from clinpred_desktop.reports.content import Chart
from clinpred_desktop.reports.pictures.chart import ChartPicture, chart_drawing, least_height
from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.ui import theme
from clinpred_desktop.ui.report.saving import SaveButton


class ChartView(QWidget):
    """It keeps its image, so that scrolling a page of charts draws none of them again."""

    def __init__(self, chart: Chart, height: int = 330) -> None:
        super().__init__()
        self.setMinimumSize(280, max(height, least_height(chart)))
        self.setMaximumWidth(640)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.image = QImage()
        self.save = SaveButton(self, lambda: chart_drawing(self._chart))
        self.show_chart(chart)

    def show_chart(self, chart: Chart) -> None:
        self.setAccessibleName(f"{chart.title}: {chart.y.title} against {chart.x.title}")
        self._chart = chart
        self._drawn_for: object = None
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        conditions = self.size(), self.devicePixelRatioF(), theme.ink()
        if self._drawn_for != conditions:
            self._draw()
            self._drawn_for = conditions
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self.image)

    def _draw(self) -> None:
        ratio = self.devicePixelRatioF()
        self.image = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        self.image.setDevicePixelRatio(ratio)
        self.image.fill(Qt.GlobalColor.transparent)
        with QPainter(self.image) as painter:
            picture = ChartPicture(self._chart, self.width(), self.height())
            picture.paint(Brush(painter, theme.ink()))
