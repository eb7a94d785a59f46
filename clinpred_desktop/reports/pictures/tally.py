"""A points score: each row with the patient's points, then what each total gives."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush, text_width
from clinpred_desktop.scoring.rounding import figure_name, figure_text
from clinpred_desktop.scoring.tally import Tally

_ROW, _FOOT, _NAMES, _POINTS = 29, 96, 190, 56


def tally_height(tally: Tally) -> int:
    return _ROW * len(tally.labels) + _FOOT


def paint_tally(
    brush: Brush, width: float, tally: Tally, known: Mapping[str, float], colour: str
) -> None:
    ink, model, earned = brush.ink, tally.model, tally.earned(known)
    for index, (label, options, (points, chosen)) in enumerate(
        zip(tally.labels, tally.options, earned, strict=True)
    ):
        y, x = _ROW * (index + 0.5), float(_NAMES)
        brush.text(
            0, y, label, ink.text, 12, bold=True, room=(_NAMES if options else width - _POINTS) - 10
        )
        share = (width - _NAMES - _POINTS) / max(1, len(options)) - 5
        for place, option in enumerate(options):
            text = f"{option.text}: {option.points:zg}"
            length = min(
                text_width(text, 12) + 18, max(share, 60) * 1.3 if len(options) < 5 else share
            )
            _chip(brush, QRectF(x, y - 11, length, 22), text, colour if place == chosen else "")
            x += length + 5
        if points is not None:
            brush.text(width - 4, y, f"{points:zg}", colour, 13, bold=True, anchor=1)

    top, known_points = _ROW * len(tally.labels) + 6, [p for p, _ in earned if p is not None]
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
