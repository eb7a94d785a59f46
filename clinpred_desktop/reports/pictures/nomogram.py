"""Drawing the points nomogram, with a case marked on it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from clinpred_desktop.reports.pictures.files import Drawing
from clinpred_desktop.reports.pictures.ink import Brush, load_fonts, text_width
from clinpred_desktop.scoring.axes import Axis, Case
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.rounding import (
    edge_text,
    figure_name,
    figure_text,
)
from clinpred_desktop.scoring.ticks import round_step
from clinpred_desktop.wording import shortened

_NAMES, _WIDEST_NAMES, _VALUES, _GUTTER = 165, 220, 62, 24
_RULER, _FOOT, _LANE = 28, 80, 12
_TIGHTEST, _LOOSEST = 33, 72
_LONGEST_LEVEL = 22


@dataclass(frozen=True)
class Label:
    x: float
    left: float
    right: float
    lane: int
    text: str


@dataclass(frozen=True)
class Row:
    axis: Axis
    y: float
    labels: list[Label]
    bars: list[QRectF]
    caption_y: float | None  # Of a caption too long to go under the name.


def place_labels(
    wanted: Iterable[tuple[float, str]], needed: int, low: float, high: float
) -> list[Label]:
    """The first `needed` move down a lane where they would collide. The rest are dropped."""
    placed: list[Label] = []
    for index, (x, text) in enumerate(wanted):
        width = text_width(text, 11)
        left = min(max(x - width / 2, low), high - width)
        busy = {p.lane for p in placed if left < p.right + 6 and p.left < left + width + 6}
        lane = next(lane for lane in range(len(placed) + 1) if lane not in busy)
        if index < needed or not busy:
            placed.append(Label(x, left, left + width, lane, text))
    return placed


class NomogramPicture:
    """A nomogram laid out for one size. It grows past `height` if its rows need more."""

    def __init__(self, nomogram: Nomogram, axes: list[Axis], width: float, height: float) -> None:
        self.nomogram, self.width = nomogram, width
        titles = [text_width(axis.input.title, 12, bold=True) + 2 for axis in axes]
        self._names = min(max([_NAMES, *titles]), _WIDEST_NAMES if width > 700 else _NAMES)
        self._left, self._right = self._names + _GUTTER, width - _VALUES - _GUTTER
        labels = [self._axis_labels(axis) for axis in axes]
        lanes = [_LANE * max(label.lane for label in row) for row in labels]
        heads = [(_LANE + 3) * (text_width(axis.caption, 11) > self._names) for axis in axes]
        fixed = _RULER + _FOOT + sum(lanes) + sum(heads)
        spare = (height - fixed) / max(1, len(axes))
        pitch = min(max(spare, _TIGHTEST), _LOOSEST)
        self.rows: list[Row] = []
        top = float(_RULER)
        for axis, row_labels, extra, head in zip(axes, labels, lanes, heads, strict=True):
            y = round(top + head + pitch - 18) + 0.5
            bars = self._bars(axis, y, min(pitch - 23, 26))
            above = min([y - 6, *(bar.top() for bar in bars)]) - 8
            self.rows.append(Row(axis, y, row_labels, bars, above if head else None))
            top += head + pitch + extra
        self._foot = round(top) + 6.5
        self.height = math.ceil(top + _FOOT)
        self.least_height = fixed + _TIGHTEST * len(axes)
        self._step = round_step(nomogram.most_points or 100, 12)
        self._most = self._step * max(1, math.ceil(nomogram.most_points / self._step - 1e-9))
        figures = [*nomogram.model.thresholds, *nomogram.figure_ticks()]
        totals = nomogram.total_at(np.array(figures))
        self._cuts = totals[: len(nomogram.model.thresholds)]
        self._figure_labels = self._placed(
            (self._total_x(total), edge_text(nomogram.model, figure, unit=False))
            for figure, total in zip(figures, totals, strict=True)
            if 0 <= total <= self._most
        )

    def x_at(self, points: float) -> float:
        return self._left + (self._right - self._left) * min(max(points, 0), 100) / 100

    def points_at(self, x: float) -> float:
        return 100 * (x - self._left) / (self._right - self._left)

    def row_at(self, x: float, y: float) -> Row | None:
        for row in self.rows:
            start, end = self.x_at(row.axis.points.min()), self.x_at(row.axis.points.max())
            if abs(y - row.y) < 14 and start - 12 < x < end + 12:
                return row
        return None

    def _total_x(self, total: float) -> float:
        return self.x_at(100 * total / self._most)

    def _placed(self, wanted: Iterable[tuple[float, str]], needed: int = 0) -> list[Label]:
        return place_labels(wanted, needed, self._names, self.width - _VALUES)

    def _axis_labels(self, axis: Axis) -> list[Label]:
        xs = map(self.x_at, axis.points_at(np.array(axis.ticks)))
        names = (shortened(axis.name_of(tick), _LONGEST_LEVEL) for tick in axis.ticks)
        wanted = list(zip(xs, names, strict=True))
        return self._placed(sorted(wanted), len(wanted)) if axis.names else self._placed(wanted, 2)

    def _bars(self, axis: Axis, y: float, tallest: float) -> list[QRectF]:
        """How the development patients were spread along the axis."""
        item = axis.input
        if axis.cuts:
            return []
        if isinstance(item, CategoryInput):
            xs = np.array([self.x_at(points) for points in axis.points])
            lefts, widths, heights = xs - 4, np.full(len(xs), 8.0), np.array(item.counts, float)
        else:
            edges = np.clip(item.seen.edges, axis.values[0], axis.values[-1])
            xs = np.array([self.x_at(points) for points in axis.points_at(edges)])
            lefts, widths = np.minimum(xs[:-1], xs[1:]), np.abs(np.diff(xs))
            heights = np.array(item.seen.counts, float)
            if item.seen.graded:
                grades = np.floor(np.array(item.seen.edges[1:]) + 1e-9)
                lefts = np.array([self.x_at(points) for points in axis.points_at(grades)]) - 4
                widths = 8.0 * (widths > 0)
        heights *= tallest / max(1, heights.max())
        return [
            QRectF(left, y - max(height, 1.5), max(width - 0.8, 0.6), max(height, 1.5))
            for left, width, height in zip(lefts, widths, heights, strict=True)
            if height and width
        ]

    def paint(
        self, brush: Brush, case: Case, patient: Case | None = None, visible: QRectF | None = None
    ) -> None:
        """With `patient`, the case is a what-if, and rings show where the patient is.

        Where only part is `visible`, the total and the risk stay at the foot of that part.
        """
        ink = brush.ink
        colour = ink.accent if patient is None else ink.what_if
        visible = visible or QRectF(0, 0, self.width, self.height)
        self._paint_ruler(brush)
        points = self.nomogram.points(case)
        marked = set()
        for row in self.rows:
            name = row.axis.input.name
            in_use = name in points and name not in marked and row.axis.holds_for(case)
            depth = 20 + _LANE * len(row.labels)
            if visible.top() - depth < row.y < visible.bottom():
                self._paint_row(brush, row, faded=name in points and not in_use)
            if patient is not None and row.axis.holds_for(patient):
                x = self.x_at(float(row.axis.points_at(np.array(patient[name]))))
                brush.dot(x, row.y, 4.5, ink.surface, ink.accent)
            if in_use:
                marked.add(name)
                # Past the end of the axis, a dashed line shows that this is extrapolation.
                end = self.x_at(float(row.axis.points_at(np.array(case[name]))))
                brush.line(end, row.y, self.x_at(points[name]), row.y, ink.error, dashed=True)
                self._mark(brush, self.x_at(points[name]), row.y, f"{points[name]:z.1f}", colour)

        foot = self.foot_within(visible)
        self._paint_foot(brush, foot)
        if len(case) >= len(self.nomogram.model.inputs):
            total = sum(points.values())
            figure = figure_text(
                self.nomogram.model, float(self.nomogram.figure_at(total)), unit=False
            )
            x = self._total_x(total)
            brush.line(x, foot + 22, x, foot + 48, colour, 1.5)
            self._mark(brush, x, foot + 22, f"{total:z.1f}", colour)
            self._mark(brush, x, foot + 48, figure, colour)

    def foot_within(self, visible: QRectF) -> float:
        return self._foot - max(0, self.height - visible.bottom())

    def _mark(self, brush: Brush, x: float, y: float, text: str, colour: str) -> None:
        brush.dot(x, y, 6.5, colour, brush.ink.surface)
        brush.text(self.width - 4, y, text, colour, 13, bold=True, anchor=1)

    def _paint_ruler(self, brush: Brush) -> None:
        ink = brush.ink
        brush.text(
            0,
            12,
            self.nomogram.caption or "Points",
            ink.muted,
            11 if self.nomogram.caption else 12,
            room=self._names + 14,
        )
        for points in range(0, 101, 10):
            x = round(self.x_at(points)) + 0.5
            brush.text(x, 12, str(points), ink.muted, anchor=0.5)
            brush.line(x, 21, x, self._foot - 4, ink.sunken if points else ink.line)

    def _paint_foot(self, brush: Brush, foot: float) -> None:
        ink, model = brush.ink, self.nomogram.model
        brush.box(QRectF(0, foot, self.width, _FOOT), ink.surface)
        for name, y in (("Total points", foot + 22), (figure_name(model), foot + 48)):
            brush.text(0, y, name, ink.text, 12, bold=True, room=self._names + 10)
        brush.line(0, foot, self.width, foot, ink.line)
        brush.line(self._left, foot + 22, self._right, foot + 22, ink.muted)
        for total in np.arange(0, self._most + 1e-9, self._step):
            brush.line(self._total_x(total), foot + 18, self._total_x(total), foot + 22, ink.muted)
            brush.text(self._total_x(total), foot + 10, f"{total:g}", ink.muted, anchor=0.5)
        cuts = self._cuts
        for index, (low, high) in enumerate(pairwise(map(self._total_x, [0, *cuts, self._most]))):
            brush.box(QRectF(low, foot + 43, high - low, 10), ink.band(index, len(cuts) + 1))
        self._paint_labels(brush, self._figure_labels, foot + 52, ink.muted)

    def _paint_row(self, brush: Brush, row: Row, *, faded: bool) -> None:
        ink, axis, y = brush.ink, row.axis, row.y
        colour = ink.muted if faded else ink.text
        under = bool(axis.caption) and row.caption_y is None
        brush.text(0, y - 7 * under, axis.input.title, colour, 12, bold=True, room=self._names)
        if row.caption_y is not None:
            room = self.width - self._left
            brush.text(self._left, row.caption_y, f"With {axis.caption}", ink.muted, room=room)
        elif under:
            brush.text(0, y + 7, axis.caption, ink.muted)
        wash = QColor(ink.muted if faded else ink.accent)
        wash.setAlphaF(0.22)
        brush.painter.setPen(Qt.PenStyle.NoPen)
        brush.painter.setBrush(wash)
        brush.painter.drawRects(row.bars)
        brush.line(self.x_at(axis.points.min()), y, self.x_at(axis.points.max()), y, colour)
        self._paint_labels(brush, row.labels, y, colour)

    def _paint_labels(self, brush: Brush, labels: list[Label], y: float, colour: str) -> None:
        for label in labels:
            if label.lane:
                brush.line(label.x, y, label.x, y + 6 + _LANE * label.lane, brush.ink.edge, 0.7)
        for label in labels:
            brush.line(label.x, y, label.x, y + 4, colour)
            brush.text(label.left, y + 12 + _LANE * label.lane, label.text, colour)


def blank_nomogram(nomogram: Nomogram, axes: list[Axis], width: float) -> NomogramPicture:
    return NomogramPicture(nomogram, axes, width, 100 + 44 * len(axes))


def nomogram_drawing(model: Model, width: int = 860) -> Drawing:
    load_fonts()
    nomogram = Nomogram(model)
    picture = blank_nomogram(nomogram, nomogram.axes(), width)
    title = f"Nomogram of {model.title}"
    return Drawing(title, width, picture.height, lambda brush: picture.paint(brush, {}))
