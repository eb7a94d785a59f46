"""What pushes a case above or below a typical one."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush, text_width
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.explanation import contributions
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.rounding import decimals_of, figure_text
from clinpred_desktop.wording import quoted, shortened

_HEAD, _ROW, _NAMES = 52, 40, 230
_MOST_ROWS = 25


def drivers_height(model: Model, most: int = _MOST_ROWS) -> int:
    return _HEAD + _ROW * min(most, len(model.inputs))


def paint_drivers(
    brush: Brush, width: float, model: Model, case: Mapping[str, float], most: int = _MOST_ROWS
) -> None:
    ink, (start, found) = brush.ink, contributions(model, case)
    forest, what = (
        isinstance(model.predictor, ForestPredictor),
        "prediction" if model.is_number else "risk",
    )
    who = (
        "The average patient"
        if forest
        else "A typical patient, with each value at its median or commonest level,"
    )
    # A published or imported model has no data behind it to take medians from.
    has_medians = all(
        not item.seen.usual if item.kind == "number" else any(item.counts) for item in model.inputs
    )
    if not (has_medians or forest):
        who = "A reference patient, with the values in grey,"
    usual = "typically" if has_medians else "against"
    if model.outcome.kind == "unordered":
        likeliest = model.outcome.names[model.readings(repeated(case, 1)).argmax()]
        what = f"chance, for {quoted(likeliest)},"
    brush.text(
        0, 10, f"{who} has a {what} of {figure_text(model, start)}.", ink.text, 13, room=width
    )
    middle, reach = (_NAMES + width) / 2, (width - _NAMES) / 2 - 100
    brush.text(middle - 10, 38, "← lowers it", ink.muted, anchor=1)
    brush.text(middle + 10, 38, "raises it →", ink.muted)
    least = 10.0 ** (2 - decimals_of(model)) if model.is_number else 0.5
    largest, found = max([least, *(abs(one.shift) for one in found)]), found[:most]
    for row, one in enumerate(found):
        y, item = _HEAD + _ROW * (row + 0.5), one.input
        value = f": {item.describe(one.value, 6)}"
        name = item.label + value
        while text_width(name, 13, bold=True) > _NAMES and len(name) > len(value) + 8:
            name = shortened(item.label, len(name) - len(value) - 2) + value
        brush.text(0, y - 7, name, ink.text, 13, bold=True, room=_NAMES)
        if has_medians or not forest:
            typical = f"{usual} {item.describe(item.typical, 4)}"
            brush.text(0, y + 9, typical, ink.muted, room=_NAMES)
        length = reach * one.shift / largest
        colour = ink.raises if one.shift > 0 else ink.accent
        brush.box(QRectF(middle, y - 9, length, 18).normalized(), colour, 3)
        side = -1 if length < 0 else 1
        brush.text(
            middle + length + 8 * side, y, _words(model, one.shift), ink.text, 12, anchor=length < 0
        )
    brush.line(middle, 30, middle, drivers_height(model, most), ink.edge)


def _words(model: Model, shift: float) -> str:
    if model.is_number and not round(shift, decimals_of(model)):
        return "no real change"
    if model.is_number:
        return f"{shift:+z,.{decimals_of(model)}f}".replace("-", "−")
    factor, scale = (
        math.exp(min(abs(shift), 20)),
        "hazard" if model.outcome.kind == "survival" else "odds",
    )
    size = f"{factor:.1f}" if factor < 100 else "over 100"
    return "no real change" if factor < 1.05 else f"{scale} {'×' if shift > 0 else '÷'} {size}"
