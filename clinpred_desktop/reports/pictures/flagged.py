"""A threshold on the spread of risks, and 1,000 patients by what it does to them."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from clinpred_desktop.evaluation.cuts import TwoByTwo
from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.reports.threshold_charts import PEOPLE
from clinpred_desktop.reports.threshold_words import Crowd, people_text
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.scoring.ticks import round_ticks

_COLUMNS, _ROWS, _KEY_ROW = 40, 25, 27
_AMBER = "#dfa04e"  # Stands out on light and on dark.
_KEY = (
    ("caught", "flagged, and have the event"),
    ("false alarms", "flagged for nothing"),
    ("missed", "not flagged, but have the event"),
    ("rightly left alone", ""),
)


def track_area(area: QRectF) -> QRectF:
    return area.adjusted(18, 20, -18, -26)


def paint_track(
    brush: Brush, area: QRectF, spread: Sequence[float], end: float, threshold: float, focus: bool
) -> None:
    """`spread` is the height of each bar of a histogram from 0 to `end`, the tallest being 1."""
    ink, track = brush.ink, track_area(area)
    x = track.left() + track.width() * min(1, threshold / end)
    foot, width = track.bottom(), track.width() / len(spread)
    flagged = QRectF(x, track.top(), track.right() - x, track.height())
    brush.painter.fillRect(flagged, QColor(ink.accent_wash))
    for index, share in enumerate(spread):
        if share:
            height = max(1.5, share * track.height())
            bar = QRectF(track.left() + index * width, foot - height, width - 1, height)
            brush.painter.fillRect(bar, QColor(ink.edge))
            brush.painter.fillRect(bar.intersected(flagged), QColor(ink.accent))
    brush.line(track.left(), foot, track.right(), foot, ink.edge, 2)
    for tick in round_ticks(0, end, 10):
        place = track.left() + track.width() * tick / end
        brush.text(place, foot + 19, threshold_text(tick), ink.muted, anchor=0.5)
    brush.line(x, track.top() - 4, x, foot, ink.text, 2)
    if focus:
        brush.dot(x, foot, 11, ink.surface, ink.accent)
    brush.dot(x, foot, 8, ink.text, ink.surface)
    words = f"Flag at {threshold_text(threshold)} or more"
    along = (x - track.left()) / track.width()
    brush.text(x, area.top() + 7, words, ink.text, 12, bold=True, anchor=along)


@lru_cache(maxsize=2)
def _squares(left: float, top: float, cell: int, inset: int) -> list[QRectF]:
    places = (divmod(person, _ROWS) for person in range(PEOPLE))
    side = cell - 2 - 2 * inset
    return [QRectF(left + x * cell + inset, top + y * cell + inset, side, side) for x, y in places]


def paint_crowd(brush: Brush, area: QRectF, crowd: Crowd, table: TwoByTwo) -> None:
    """The missed are hollow, so that colour is not all that tells them from false alarms."""
    ink, painter = brush.ink, brush.painter
    cell = max(5, int(min(area.width() / _COLUMNS, (area.height() - 4 * _KEY_ROW - 8) / _ROWS)))
    colours = ink.accent, _AMBER, ink.error, ink.line
    start, y = 0, area.top() + _ROWS * cell + 20
    for people, share, colour, (name, meaning) in zip(crowd, table, colours, _KEY, strict=True):
        layers = [(0, colour), (2, ink.surface)] if name == "missed" else [(0, colour)]
        for inset, fill in layers:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(fill))
            painter.setRenderHint(painter.RenderHint.Antialiasing, False)
            if people:
                squares = _squares(area.left(), area.top(), cell, inset)
                painter.drawRects(squares[start : start + people])
            painter.setRenderHint(painter.RenderHint.Antialiasing)
            side = 14 - 3 * inset
            brush.box(QRectF(area.left() + 7 - side / 2, y - side / 2, side, side), fill, 2)
        number = people_text(people, share)
        brush.text(area.left() + 62, y, number, ink.text, 16, bold=True, anchor=1)
        brush.text(area.left() + 70, y, name, ink.text, 13, bold=True)
        brush.text(area.left() + 160, y, meaning, ink.muted, 12)
        start, y = start + people, y + _KEY_ROW
