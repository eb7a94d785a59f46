"""A figure and its interval, on a bar that shows the bands and the figure with no predictors."""

from collections.abc import Callable
from itertools import pairwise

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
    if model.is_number or model.is_rate:
        figures = [*model.baseline[:1], *([figure] if figure else [])]
        reach = [*(x for one in figures for _, x in one if x is not None), *model.thresholds]
        if model.is_rate:
            return round_ends(0, max([15, *reach]))
        low, high = (min(reach), max(reach)) if reach else (0, 1)
        margin = 0.04 * (high - low) or abs(high) / 2
        return round_ends(low - margin, high + margin, 12)
    if not (model.baseline or model.thresholds):
        return 0, 1  # With nothing to go by, an end that moved would make every risk look alike.
    # For a rare outcome the bar ends early, or everything would crowd into its first inch.
    needed = max(
        2 * model.base_rate,
        1.5 * max(model.thresholds, default=0),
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
    names = [band.name for band in model.bands] if model.thresholds else [""]
    # A narrow band's name can borrow the room that its neighbours' names leave.
    spans = zip(names, pairwise(edges), strict=True)
    spare = [0, *(x_at(b) - x_at(a) - text_width(name, 11) - 12 for name, (a, b) in spans), 0]
    for index, (name, (low, high)) in enumerate(zip(names, pairwise(edges), strict=True)):
        area = QRectF(x_at(low) + 1, top, max(1, x_at(high) - x_at(low) - 2), _DEPTH)
        brush.box(area, ink.band(index, len(names)), 4)
        room = area.width() + max(0, min(spare[index], spare[index + 2]))
        brush.text(area.center().x(), bottom + 24, name, ink.muted, anchor=0.5, room=room)
        label, anchor = edge_text(model, high), 1 if high == end else 0.5
        left = x_at(high) - anchor * text_width(label, 11)
        if left > taken + 4:
            brush.text(left, bottom + 11, label, ink.muted)
            taken = left + text_width(label, 11)

    base, label = x_at(model.base_rate), base_rate_text(model)
    if model.is_number and model.baseline:
        paint_interval(brush, x_at, _TOP, model.baseline[0], ink.muted, 1.5)
    elif model.baseline:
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
