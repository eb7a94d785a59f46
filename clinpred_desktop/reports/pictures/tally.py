"""A points score: each row with the patient's points, then what each total gives."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush, text_width
from clinpred_desktop.scoring.rounding import figure_name, figure_text
from clinpred_desktop.scoring.tally import Tally

_FOOT, _NAMES, _POINTS = 96, 180, 40


def tally_height(tally: Tally) -> int:
    return _pitch(tally) * len(tally.labels) + _FOOT


def _pitch(tally: Tally) -> int:
    return 29 if len(tally.labels) <= 8 else 22


def paint_tally(
    brush: Brush, width: float, tally: Tally, known: Mapping[str, float], colour: str
) -> None:
    ink, model, earned = brush.ink, tally.model, tally.earned(known)
    pitch = _pitch(tally)
    depth = min(22, pitch - 3)
    for index, (label, options, (points, chosen)) in enumerate(
        zip(tally.labels, tally.options, earned, strict=True)
    ):
        y, x = pitch * (index + 0.5), float(_NAMES)
        brush.text(
            0, y, label, ink.text, 12, bold=True, room=(_NAMES if options else width - _POINTS) - 10
        )
        texts = [f"{option.text}: {option.points:zg}" for option in options]
        lengths = [text_width(text, 12) + 18 for text in texts]
        squeeze = min(1, (width - _NAMES - _POINTS) / (sum(lengths) + 5 * len(lengths) or 1))
        for place, (text, length) in enumerate(zip(texts, lengths, strict=True)):
            area = QRectF(x, y - depth / 2, length * squeeze, depth)
            _chip(brush, area, text, colour if place == chosen else "")
            x += (length + 5) * squeeze
        if points is not None:
            brush.text(width - 4, y, f"{points:zg}", colour, 13, bold=True, anchor=1)

    top, known_points = pitch * len(tally.labels) + 6, [p for p, _ in earned if p is not None]
    total = sum(known_points) if len(known_points) == len(earned) else None
    brush.line(0, top, width, top, ink.line)
    brush.text(0, top + 17, "Total", ink.text, 12, bold=True)
    if total is not None:
        brush.text(width - 4, top + 17, f"{total:zg}", colour, 15, bold=True, anchor=1)
    totals = tally.totals(known)
    length = min(150, (width - _NAMES) / len(totals))
    brush.text(0, top + 47, "With a total of", ink.muted, 12)
    brush.text(0, top + 71, figure_name(model), ink.muted, 12, room=_NAMES - 8)
    for place, one in enumerate(totals):
        x, inside = _NAMES + place * length, total is not None and one.low <= total <= one.high
        span = f"{one.low:zg}" if one.low == one.high else f"{one.low:zg} to {one.high:zg}"
        brush.text(x + length / 2 - 2, top + 47, span, ink.muted, 12, anchor=0.5)
        _chip(
            brush,
            QRectF(x, top + 60, length - 4, 22),
            figure_text(model, one.figure, unit=False),
            colour if inside else "",
        )


def _chip(brush: Brush, area: QRectF, text: str, fill: str) -> None:
    brush.box(area, fill or brush.ink.sunken, 6)
    words, centre = brush.ink.on_accent if fill else brush.ink.text, area.center()
    brush.text(centre.x(), centre.y(), text, words, 12, anchor=0.5, room=area.width() - 4)
