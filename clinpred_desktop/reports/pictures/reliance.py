"""What a forest relies on: each input's importance, beside its partial dependence."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import figure_text

_HEAD, _ROW, _NAMES, _CURVE = 30, 46, 200, 300
_MOST_ROWS = 12


def reliance_height(model: Model) -> int:
    return _HEAD + _ROW * min(_MOST_ROWS, len(model.provenance.importance))


def paint_reliance(
    brush: Brush, width: float, model: Model, known: Mapping[str, float], column: int
) -> None:
    ink, origin = brush.ink, model.provenance
    ranked = sorted(origin.importance.items(), key=lambda pair: -pair[1])[:_MOST_ROWS]
    curves = {curve.input: curve for curve in origin.dependence if curve.held is None}
    figures = {name: np.array(curve.figures)[:, column] for name, curve in curves.items()}
    every = np.concatenate([np.zeros(0), *figures.values()])
    left = width - _CURVE - 130
    brush.text(
        _NAMES, 10, "Importance: error added when shuffled", ink.muted, 12, room=left - _NAMES - 10
    )
    brush.text(left, 10, "Average result, from its low to its high values", ink.muted, 12)
    for index, (name, size) in enumerate(ranked):
        y, item = _HEAD + _ROW * (index + 0.5), model.input(name)
        brush.text(0, y, item.label, ink.text, 13, bold=True, room=_NAMES - 10)
        length = (left - _NAMES - 30) * max(0, size) / max(ranked[0][1], 1e-300)
        brush.box(QRectF(_NAMES, y - 8, max(1, length), 16), ink.accent, 3)
        if name in curves:
            values = np.array(curves[name].values)
            xs = left + _CURVE * (values - values[0]) / np.ptp(values)
            ys = y + 18 - 36 * (figures[name] - every.min()) / (np.ptp(every) or 1)
            brush.box(QRectF(left - 6, y - 21, _CURVE + 12, 42), ink.sunken, 4)
            for (x1, y1), (x2, y2) in pairwise(zip(xs, ys, strict=True)):
                brush.line(x1, y1, x2, y2, ink.accent, 2, dashed=isinstance(item, CategoryInput))
            if name in known:
                x, at = (float(np.interp(known[name], values, along)) for along in (xs, ys))
                brush.dot(x, at, 5, ink.raises, ink.surface)
            ends = (figure_text(model, figures[name][end], unit=False) for end in (0, -1))
            brush.text(width, y, " to ".join(ends), ink.muted, 12, anchor=1)
