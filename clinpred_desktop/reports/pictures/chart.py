"""Drawing a report's chart: the same strokes for the screen, a page and a file, on any thread."""

import math
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from clinpred_desktop.reports.content import MARKED, Chart, Scale, Series
from clinpred_desktop.reports.pictures.files import Drawing
from clinpred_desktop.reports.pictures.ink import Brush, Ink, text_width
from clinpred_desktop.scoring.ticks import round_step

_DASHES = ((), (5, 1.5), (1, 1.2), (5, 1.5, 1, 1.5))
_RIGHT, _TOP, _FOOT = 18, 28, 42
_SWATCH, _KEY_GAP, _KEY_ROW, _LONGEST_KEY, _NAME_ROW = 27, 14, 18, 230, 16


def least_height(chart: Chart) -> int:
    keys = sum(bool(series.name) for series in chart.series)
    plot = _NAME_ROW * len(chart.x.names) if chart.sideways else 180
    return _TOP + _FOOT + plot + _KEY_ROW * (keys // 2) * (keys > 3)


def _ticks(scale: Scale, most: int) -> Sequence[tuple[float, str]]:
    if scale.names:
        return scale.names
    step = round_step(scale.high - scale.low or 1, most)
    first, last = math.ceil(scale.low / step - 1e-9), math.floor(scale.high / step + 1e-9)
    places = [round(step * n, 12) for n in range(first, last + 1)]
    ticks = [(place, scale.format.show(place)) for place in places]
    distinct = len({text for _, text in ticks}) == len(ticks)
    return ticks if distinct or most <= 1 else _ticks(scale, most - 1)


def _colour(series: Series, ink: Ink) -> str:
    colours = {"other": ink.raises, "reference": ink.muted, "points": ink.text, "rings": ink.raises}
    return colours.get(series.style, ink.shades[series.shade % len(ink.shades)])


class ChartPicture:
    """A chart laid out for one size."""

    def __init__(self, chart: Chart, width: float, height: float) -> None:
        self._chart, self.width, self.height = chart, width, height
        self._across, self._up = (chart.y, chart.x) if chart.sideways else (chart.x, chart.y)
        self._keys = self._place_keys()
        top = max([_TOP, *(y + 14 for _, y, _ in self._keys)])
        self._up_ticks = _ticks(self._up, 6)
        widest = max((text_width(text, 11) for _, text in self._up_ticks), default=0)
        self._tick_room = min(widest, 0.48 * width)
        left = (26 if self._up.title else 4) + max(self._tick_room, 24) + 7
        self.plot = QRectF(left, top, width - _RIGHT - left, height - _FOOT - top)

    def _place_keys(self) -> list[tuple[float, float, Series]]:
        """Above the plot, where they hide nothing: beside the title, if there is room."""
        named = [series for series in self._chart.series if series.name]
        if len(named) < 2:
            return []
        sizes = [_SWATCH + min(text_width(s.name, 11), _LONGEST_KEY) + _KEY_GAP for s in named]
        x, y = self.width - sum(sizes), 11.0
        if x < text_width(self._chart.title, 14, bold=True) + 24:
            x, y = 4, 32
        keys = []
        for series, size in zip(named, sizes, strict=True):
            if x > 4 and x + size - _KEY_GAP > self.width:
                x, y = 4, y + _KEY_ROW
            keys.append((x, y, series))
            x += size
        return keys

    def _x(self, value: float) -> float:
        scale = self._across
        return self.plot.left() + self.plot.width() * _share(value, scale)

    def _y(self, value: float) -> float:
        share = _share(value, self._up)
        return self.plot.top() + self.plot.height() * (share if self._chart.sideways else 1 - share)

    def _points(self, xs: Iterable[float], ys: Iterable[float]) -> list[QPointF]:
        across, up = (ys, xs) if self._chart.sideways else (xs, ys)
        return [QPointF(self._x(x), self._y(y)) for x, y in zip(across, up, strict=True)]

    def paint(self, brush: Brush) -> None:
        ink, painter = brush.ink, brush.painter
        brush.text(4, 11, self._chart.title, ink.text, 14, bold=True, room=self.width - 8)
        for x, y, series in self._keys:
            if series.style in MARKED:
                _mark(brush, series, [QPointF(x + 14, y)])
            else:
                _stroke(brush, series, [QPointF(x, y), QPointF(x + _SWATCH - 6, y)])
            brush.text(x + _SWATCH, y, series.name, ink.text, room=_LONGEST_KEY)
        self._paint_axes(brush)
        painter.save()
        painter.setClipRect(self.plot.adjusted(-1, -1, 1, 1), Qt.ClipOperation.IntersectClip)
        for series in self._chart.series:
            self._paint_interval(brush, series)
        for series in self._chart.series:
            if series.style not in MARKED:
                _stroke(brush, series, self._points(series.x, series.y))
        painter.restore()
        inside = self.plot.adjusted(-1, -1, 1, 1).contains
        for series in self._chart.series:
            if series.style in MARKED:  # A point on the edge is drawn whole.
                _mark(brush, series, filter(inside, self._points(series.x, series.y)))

    def _paint_axes(self, brush: Brush) -> None:
        ink, plot = brush.ink, self.plot
        for place, text in self._up_ticks:
            y = self._y(place)
            brush.line(plot.left(), y, plot.right(), y, ink.line, 0.8)
            brush.text(plot.left() - 7, y, text, ink.muted, anchor=1, room=self._tick_room)
        longest = max((text_width(text, 11) for _, text in _ticks(self._across, 6)), default=0)
        ticks = _ticks(self._across, max(2, min(6, int(plot.width() / (longest + 12)))))
        room = plot.width() / len(ticks) - 4 if self._across.names else None
        for place, text in ticks:
            x = self._x(place)
            brush.line(x, plot.top(), x, plot.bottom(), ink.line, 0.8)
            x = x if room else min(x, self.width - text_width(text, 11) / 2)
            brush.text(x, plot.bottom() + 12, text, ink.muted, anchor=0.5, room=room)
        painter, middle = brush.painter, plot.center()
        painter.setPen(QPen(QColor(ink.line), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(plot)
        title, room = self._across.title, self.width - 8
        x = min(middle.x(), self.width - 4 - min(room, text_width(title, 12)) / 2)
        brush.text(x, self.height - 10, title, ink.muted, 12, anchor=0.5, room=room)
        painter.save()
        painter.translate(11, middle.y())
        painter.rotate(-90)
        brush.text(0, 0, self._up.title, ink.muted, 12, anchor=0.5, room=plot.height() + 24)
        painter.restore()

    def _paint_interval(self, brush: Brush, series: Series) -> None:
        if not series.lower:
            return
        lower, upper = self._points(series.x, series.lower), self._points(series.x, series.upper)
        if series.style in MARKED:
            for low, high in zip(lower, upper, strict=True):
                brush.line(low.x(), low.y(), high.x(), high.y(), brush.ink.muted)
            return
        wash = QColor(_colour(series, brush.ink))
        wash.setAlphaF(0.15)
        brush.painter.setPen(Qt.PenStyle.NoPen)
        brush.painter.setBrush(wash)
        brush.painter.drawPolygon(QPolygonF([*lower, *reversed(upper)]))


def chart_drawing(chart: Chart) -> Drawing:
    picture = ChartPicture(chart, 640, max(440, least_height(chart)))
    return Drawing(chart.title, picture.width, picture.height, picture.paint)


def _share(value: float, scale: Scale) -> float:
    """Held within reach, since a dashed line to a far-off point takes an age to draw."""
    return min(max((value - scale.low) / (scale.high - scale.low or 1), -100), 100)


def _stroke(brush: Brush, series: Series, points: list[QPointF]) -> None:
    pen = QPen(QColor(_colour(series, brush.ink)), 2.4 if series.style == "main" else 1.5)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    dashes = (3.7, 1.6) if series.style == "reference" else _DASHES[series.shade % len(_DASHES)]
    if dashes:
        pen.setDashPattern(list(dashes))
    brush.painter.setPen(pen)
    brush.painter.drawPolyline(QPolygonF(points))


def _mark(brush: Brush, series: Series, points: Iterable[QPointF]) -> None:
    colour, radius = QColor(_colour(series, brush.ink)), 5.3 if series.style == "chosen" else 3
    brush.painter.setPen(QPen(colour, 1.2))
    brush.painter.setBrush(Qt.BrushStyle.NoBrush if series.style == "rings" else colour)
    for point in points:
        brush.painter.drawEllipse(point, radius, radius)
