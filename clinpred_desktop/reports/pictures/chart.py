"""A report's chart: the same strokes for the screen, a page and a file."""

from importlib import import_module

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.content import Chart
from clinpred_desktop.reports.pictures.files import Drawing
from clinpred_desktop.reports.pictures.ink import LIGHT, Brush

TOP, FOOT, KEY_ROW, _NAME_ROW = 28, 42, 20, 16  # In pixels.


def load_charts() -> None:
    """Call it in a worker, ahead of need: matplotlib takes half a second to import."""
    import_module("clinpred_desktop.reports.pictures.figure")


def least_height(chart: Chart) -> int:
    keys = sum(bool(series.name) for series in chart.series)
    plot = _NAME_ROW * len(chart.x.names) if chart.sideways else 180
    return TOP + FOOT + plot + KEY_ROW * (keys // 2) * (keys > 3)


class ChartPicture:
    """A chart at one size."""

    def __init__(self, chart: Chart, width: float, height: float) -> None:
        self._chart, self.width, self.height = chart, width, height

    @property
    def plot(self) -> QRectF:
        from clinpred_desktop.reports.pictures.figure import frame_of

        return frame_of(self._chart, self.width, self.height, LIGHT).plot

    def paint(self, brush: Brush) -> None:
        from clinpred_desktop.reports.pictures.figure import paint_chart

        paint_chart(brush, self._chart, self.width, self.height)


def chart_drawing(chart: Chart) -> Drawing:
    picture = ChartPicture(chart, 640, max(440, least_height(chart)))
    return Drawing(chart.title, picture.width, picture.height, picture.paint)
