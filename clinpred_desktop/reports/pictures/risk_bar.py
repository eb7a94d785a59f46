"""A figure and its interval, on a bar that shows the bands and the figure with no predictors."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush, text_width
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import base_rate_text, edge_text
from clinpred_desktop.scoring.ticks import round_ends

HEIGHT = 66
_MARGIN, _TOP, _DEPTH = 8, 17, 16


def bar_height(model: Model) -> int:
    return {"unordered": 0, "number": HEIGHT + 8}.get(model.outcome.kind, HEIGHT)


def _ends(model: Model, figure: Estimate | None) -> tuple[float, float]:
    if model.residuals:
        reach = [x for one in (model.baseline[0], figure) if one for _, x in one if x is not None]
        margin = 0.04 * np.ptp([*reach, *model.thresholds])
        return round_ends(
            min([*reach, *model.thresholds]) - margin, max([*reach, *model.thresholds]) + margin, 12
        )
    # For a rare outcome the bar ends early, or everything would crowd into its first inch.
    needed = max(
        2 * model.base_rate,
        1.5 * (model.bands[-1].start or 0),
        (figure and (figure.upper or figure.estimate)) or 0,
    )
    return 0, next((end for end in (0.02, 0.05, 0.1, 0.25, 0.5) if needed <= end), 1.0)


def paint_risk_bar(
    brush: Brush, width: float, model: Model, figure: Estimate | None, colour: str
) -> None:
    if not bar_height(model):
        return
    ink, (start, end) = brush.ink, _ends(model, figure)

    def x_at(value: float) -> float:
        return _MARGIN + (width - 2 * _MARGIN) * (value - start) / (end - start)

    top = _TOP + bar_height(model) - HEIGHT
    bottom, taken = top + _DEPTH, text_width(edge_text(model, start), 11) + _MARGIN
    edges = [start, *model.thresholds, end]
    brush.text(_MARGIN, bottom + 11, edge_text(model, start), ink.muted)
    for index, (band, (low, high)) in enumerate(zip(model.bands, pairwise(edges), strict=True)):
        area = QRectF(x_at(low) + 1, top, max(1, x_at(high) - x_at(low) - 2), _DEPTH)
        brush.box(area, ink.band(index, len(model.bands)), 4)
        brush.text(
            area.center().x(), bottom + 24, band.name, ink.muted, anchor=0.5, room=area.width()
        )
        label, anchor = edge_text(model, high), 1 if high == end else 0.5
        left = x_at(high) - anchor * text_width(label, 11)
        if left > taken + 4:
            brush.text(left, bottom + 11, label, ink.muted)
            taken = left + text_width(label, 11)

    base, label = x_at(model.base_rate), base_rate_text(model)
    if model.residuals:
        paint_interval(brush, x_at, _TOP, model.baseline[0], ink.muted, 1.5)
    else:
        brush.line(base, top - 5, base, bottom, ink.muted, 1.2, dashed=True)
    half = text_width(label, 11) / 2
    brush.text(
        min(max(base, _MARGIN + half), width - half), _TOP - 12, label, ink.muted, anchor=0.5
    )
    if figure:
        paint_interval(brush, x_at, top + _DEPTH / 2, figure, colour, 3)


def paint_interval(
    brush: Brush,
    x_at: Callable[[float], float],
    y: float,
    figure: Estimate,
    colour: str,
    weight: float,
) -> None:
    if figure.lower is not None and figure.upper is not None:
        left, right = x_at(figure.lower), x_at(figure.upper)
        brush.line(left, y, right, y, colour, weight, dashed=figure.estimate is None)
        for x in (left, right):
            brush.line(x, y - 2 - weight, x, y + 2 + weight, colour, min(2, weight))
    if figure.estimate is not None:
        brush.dot(x_at(figure.estimate), y, 1 + 2 * weight, colour, brush.ink.surface)
