from dataclasses import dataclass

import pytest
from PySide6.QtCore import QPointF

from clinpred_desktop.reports.pictures.ink import Brush, load_fonts, text_width


@dataclass(frozen=True)
class Drawn:
    text: str
    left: float
    right: float
    y: float
    size: float


@pytest.fixture
def drawn(monkeypatch):
    """Each line of text that is painted, and where it lands."""
    load_fonts()
    lines, paint = [], Brush.text

    def text(brush, x, y, words, colour, size=11, *, bold=False, anchor=0, room=None):
        width = min(text_width(words, size, bold=bold), room or float("inf"))
        place = brush.painter.transform()
        start, end = (place.map(QPointF(x + (side - anchor) * width, y)) for side in (0, 1))
        lines.append(Drawn(words, start.x(), end.x(), start.y(), size * place.m22()))
        paint(brush, x, y, words, colour, size, bold=bold, anchor=anchor, room=room)

    monkeypatch.setattr(Brush, "text", text)
    return lines
