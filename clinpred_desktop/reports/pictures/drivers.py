"""What pushes a case above or below a typical one."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.explanation import contributions
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import percent

_HEAD, _ROW, _NAMES = 52, 40, 230


def drivers_height(model: Model) -> int:
    return _HEAD + _ROW * len(model.inputs)


def paint_drivers(brush: Brush, width: float, model: Model, case: Mapping[str, float]) -> None:
    ink, found = brush.ink, contributions(model, case)
    usual = percent(model.predict(repeated(model.typical_case, 1)).estimate[0], model.thresholds)
    opening = (
        "A typical patient, with each value at its median or "
        f"commonest level, has a risk of {usual}."
    )
    brush.text(0, 10, opening, ink.text, 13, room=width)
    middle, reach = (_NAMES + width) / 2, (width - _NAMES) / 2 - 90
    brush.text(middle - 10, 38, "← lowers the risk", ink.muted, anchor=1)
    brush.text(middle + 10, 38, "raises the risk →", ink.muted)
    largest = max([0.5, *(abs(one.shift) for one in found)])
    for row, one in enumerate(found):
        y, item = _HEAD + _ROW * (row + 0.5), one.input
        name = f"{item.label}: {item.describe(one.value, 6)}"
        brush.text(0, y - 7, name, ink.text, 13, bold=True, room=_NAMES)
        brush.text(0, y + 9, f"typically {item.describe(item.typical, 4)}", ink.muted, room=_NAMES)
        length, factor = reach * one.shift / largest, math.exp(min(abs(one.shift), 20))
        colour = ink.raises if one.shift > 0 else ink.accent
        brush.box(QRectF(middle, y - 9, length, 18).normalized(), colour, 3)
        size = f"{factor:.1f}" if factor < 100 else "over 100"
        words = "no real change" if factor < 1.05 else f"odds {'×' if length > 0 else '÷'} {size}"
        side = -1 if length < 0 else 1
        brush.text(middle + length + 8 * side, y, words, ink.text, 12, anchor=length < 0)
    brush.line(middle, 30, middle, drivers_height(model), ink.edge)
