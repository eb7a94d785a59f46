"""The risk and its interval, on a bar that shows the bands and the base rate."""

from itertools import pairwise

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush, text_width
from clinpred_desktop.scoring.model import Estimate, Model
from clinpred_desktop.scoring.rounding import percent, threshold_text

HEIGHT = 66
_MARGIN, _TOP, _DEPTH = 8, 17, 16


def paint_risk_bar(
    brush: Brush, width: float, model: Model, risk: Estimate | None, colour: str
) -> None:
    ink = brush.ink
    # For a rare outcome the bar ends early, or everything would crowd into its first inch.
    needed = max(2 * model.base_rate, 1.5 * model.bands[-1].start, (risk and risk.upper) or 0)
    end = next((end for end in (0.02, 0.05, 0.1, 0.25, 0.5) if needed <= end), 1.0)

    def x_at(value: float) -> float:
        return _MARGIN + (width - 2 * _MARGIN) * value / end

    bottom, taken = _TOP + _DEPTH, text_width("0%", 11) + _MARGIN
    edges = [0, *model.thresholds, end]
    brush.text(_MARGIN, bottom + 11, "0%", ink.muted)
    for index, (band, (low, high)) in enumerate(zip(model.bands, pairwise(edges), strict=True)):
        area = QRectF(x_at(low) + 1, _TOP, max(1, x_at(high) - x_at(low) - 2), _DEPTH)
        brush.box(area, ink.band(index, len(model.bands)), 4)
        brush.text(
            area.center().x(), bottom + 24, band.name, ink.muted, anchor=0.5, room=area.width()
        )
        label, anchor = threshold_text(high), 1 if high == end else 0.5
        left = x_at(high) - anchor * text_width(label, 11)
        if left > taken + 4:
            brush.text(left, bottom + 11, label, ink.muted)
            taken = left + text_width(label, 11)

    base, label = x_at(model.base_rate), f"Base rate {percent(model.base_rate)}"
    brush.line(base, _TOP - 5, base, bottom, ink.muted, 1.2, dashed=True)
    half = text_width(label, 11) / 2
    brush.text(
        min(max(base, _MARGIN + half), width - half), _TOP - 12, label, ink.muted, anchor=0.5
    )
    if risk and risk.lower is not None and risk.upper is not None:
        middle, left, right = _TOP + _DEPTH / 2, x_at(risk.lower), x_at(risk.upper)
        brush.line(left, middle, right, middle, colour, 3, dashed=risk.estimate is None)
        for x in (left, right):
            brush.line(x, middle - 5, x, middle + 5, colour, 2)
        if risk.estimate is not None:
            brush.dot(x_at(risk.estimate), middle, 7, colour, ink.surface)
