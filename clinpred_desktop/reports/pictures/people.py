"""A risk as a crowd of 100 people, or of 1,000."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import crowd_size, out_of

_LEGEND = 210


def _figure(colour: QColor, pixels: int) -> QImage:
    """Head and shoulders. Stamping an image is much quicker than filling a hundred shapes."""
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(pixels, pixels)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(QRectF(0.32, 0.06, 0.36, 0.36))
        painter.drawRoundedRect(QRectF(0.18, 0.47, 0.64, 0.44), 0.2, 0.2)
    return image


def paint_people(brush: Brush, area: QRectF, model: Model, risk: Estimate, colour: str) -> None:
    ink, painter = brush.ink, brush.painter
    low, high = (risk.lower or 0, risk.upper or 0) if risk.estimate is None else [risk.estimate] * 2
    people = crowd_size(model, high)
    sure, possible = (min(people, max(0, out_of(people, r, model.thresholds))) for r in (low, high))
    columns, rows = (20, 5) if people == 100 else (50, 20)
    cell = max(4, int(min((area.width() - _LEGEND) / columns, area.height() / rows, 60)))
    top = area.top() + (area.height() - rows * cell) // 2
    unsure = QColor(colour)
    unsure.setAlphaF(0.5)
    fills = QColor(colour), unsure, QColor(ink.line if people == 100 else ink.edge)

    for fill, start, end in zip(fills, (0, sure, possible), (sure, possible, people), strict=True):
        places = [divmod(person, rows) for person in range(start, end)]
        squares = [QRectF(area.left() + x * cell, top + y * cell, cell, cell) for x, y in places]
        if people == 100:
            figure = _figure(fill, round(cell * painter.device().devicePixelRatio()))
            for square in squares:
                painter.drawImage(square, figure)
        else:
            gap = cell // 4
            for square in squares:
                painter.fillRect(square.adjusted(0, 0, -gap, -gap), fill)

    # Nobody is told that a risk is none or certain.
    having = "Fewer than 1" if sure == 0 else f"More than {people - 1}" if sure == people else sure
    spared = "The rest" if possible in (0, people) else people - possible
    entries = [
        (having, model.outcome.phrase),
        (possible - sure, "may, given what is unknown"),
        (spared, "do not"),
    ]
    x, y = area.left() + columns * cell + 28, top + 8
    for fill, (number, words) in zip(fills, entries, strict=True):
        if number:
            brush.box(QRectF(x, y + 3, 14, 14), fill, 4)
            brush.text(x + 24, y + 10, str(number), ink.text, 18, bold=True)
            y += 36 + brush.paragraph(QRectF(x + 24, y + 22, _LEGEND - 56, 0), words, ink.muted, 13)
