"""The probability nomogram: a line from the probability before, through a likelihood ratio."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.scoring.arrays import logit, safe_logit
from clinpred_desktop.scoring.findings import INDEPENDENCE, Step, Steps
from clinpred_desktop.scoring.rounding import percent
from clinpred_desktop.values import number_text

_ROW, _HEAD, _FOOT, _DRAWING = 30, 26, 38, 400
_CHANCES = (50, 10, 90, 1, 99, 0.1, 99.9, 30, 70, 3, 97)
_RATIOS = (1, 10, 0.1, 100, 0.01, 1000, 0.001, 3, 0.3)


def fagan_height(steps: int) -> int:
    return max(250, _HEAD + _ROW * (steps + 2))


def step_at(area: QRectF, x: float, y: float, steps: int) -> int | None:
    """Which finding's row is at this point."""
    index = int((y - area.top() - _HEAD) // _ROW) - 1
    return index if x > _DRAWING and 0 <= index < steps else None


def paint_fagan(brush: Brush, area: QRectF, steps: Steps, chosen: int | None, colour: str) -> None:
    """It draws the `chosen` finding, or else all of them as one step."""
    together = Step(
        "All together", steps.start, steps.steps[-1].after if steps.steps else steps.start
    )
    shown = together if chosen is None else steps.steps[chosen]
    shown = steps.steps[0] if len(steps.steps) == 1 else shown
    chances = [steps.start, *(step.after for step in steps.steps)]
    foot = min(area.height(), 350) - _FOOT
    _paint_scales(brush, foot, shown, chances, colour)
    _paint_steps(brush, area.width(), steps, together, shown, colour)
    if len(steps.steps) > 1:
        brush.paragraph(QRectF(0, foot + 6, _DRAWING - 24, 0), INDEPENDENCE, brush.ink.muted, 11)


def _paint_scales(
    brush: Brush, height: float, step: Step, chances: Sequence[float], colour: str
) -> None:
    ink, top, bottom = brush.ink, _HEAD + 8, height - 6
    reach = max(4.8, 1.05 * float(np.abs(safe_logit(np.array(chances))).max()))
    left, right = 56, _DRAWING - 76
    middle = (left + right) / 2

    def y_at(log_odds: float) -> float:
        return top + (bottom - top) * (1 - log_odds / reach) / 2

    # The first scale runs upside down, and the middle one at half size, so that a line adds them.
    risks = [(float(logit(chance / 100)), f"{chance:g}%") for chance in _CHANCES]
    scales = (
        (left, "Before", -1, [(-odds, text) for odds, text in risks]),
        (middle, "Likelihood ratio", 1, [(math.log(r) / 2, f"{r:g}") for r in _RATIOS]),
        (right, "After", 1, risks),
    )
    for x, title, side, ticks in scales:
        brush.text(x, 10, title, ink.text, 12, bold=True, anchor=0.5)
        brush.line(x, top, x, bottom, ink.edge)
        placed: list[float] = []
        for position, text in ticks:
            y = y_at(position)
            if abs(position) <= reach and all(abs(y - other) > 12 for other in placed):
                placed.append(y)
                brush.line(x, y, x + 4 * side, y, ink.edge)
                brush.text(x + 10 * side, y, text, ink.muted, anchor=side < 0)
    before, after = safe_logit(np.array([step.before, step.after])).tolist()
    brush.line(left, y_at(-before), right, y_at(after), colour, 2)
    for x, position in ((left, -before), (middle, (after - before) / 2), (right, after)):
        brush.dot(x, y_at(position), 5.5, colour, ink.surface)


def _paint_steps(
    brush: Brush, width: float, steps: Steps, together: Step, shown: Step, colour: str
) -> None:
    ink, ratios, chances = brush.ink, width - 110, width - 10
    brush.text(
        _DRAWING,
        10,
        f"Chance of {steps.subject}" if steps.subject else "Finding",
        ink.muted,
        12,
        room=ratios - _DRAWING - 50,
    )
    brush.text(ratios, 10, "Ratio", ink.muted, 12, anchor=1)
    brush.text(chances, 10, "Probability", ink.muted, 12, anchor=1)
    start = Step("Base rate", steps.start, steps.start)
    for index, step in enumerate([start, *steps.steps, *[together] * (len(steps.steps) > 1)]):
        y, marked = _HEAD + _ROW * (index + 0.5), step is shown
        if marked:
            brush.box(QRectF(_DRAWING - 8, y - 13, width - _DRAWING + 8, 26), ink.accent_wash, 6)
        words = colour if marked else ink.text
        brush.text(
            _DRAWING, y, step.name, words, 13, bold=step is together, room=ratios - _DRAWING - 60
        )
        if index:
            brush.text(ratios, y, f"× {number_text(step.ratio, 3)}", words, 13, anchor=1)
        brush.text(
            chances, y, percent(step.after, steps.thresholds), words, 13, bold=True, anchor=1
        )
