"""Every one of a result's figures: a bar for each level or horizon, or the details of a number."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from clinpred_desktop.casebook.records import Assessment, Detail
from clinpred_desktop.reports.pictures.ink import Brush, text_width
from clinpred_desktop.reports.pictures.risk_bar import paint_interval
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import NumberOutcome, OrderedOutcome
from clinpred_desktop.scoring.rounding import interval_title

_HEAD, _ROW, _GAP = 26, 34, 28


def chances_title(model: Model) -> str:
    """Blank where there is only the one figure."""
    titles = {
        "number": "Details",
        "survival": "Each horizon",
        "ordered": "Each level",
        "unordered": "Each level",
    }
    return titles[model.outcome.kind] if len(model.outcome.names) > 1 else ""


def chances_height(model: Model) -> int:
    outcome = model.outcome
    rows = len(outcome.levels if isinstance(outcome, OrderedOutcome) else outcome.names)
    return _HEAD + _ROW * rows + 6 if chances_title(model) else 0


def paint_chances(brush: Brush, width: float, model: Model, shown: Assessment, colour: str) -> None:
    outcome, details = model.outcome, list(shown.details)
    span = interval_title(model) if shown.figure.estimate is not None else "range"
    if not chances_title(model):
        return
    if isinstance(outcome, NumberOutcome):
        _paint_number(brush, width, details)
    elif isinstance(outcome, OrderedOutcome):
        half, reaching = (width - _GAP) / 2, len(outcome.levels) - 1
        _paint_bars(brush, 0, half, f"This level ({span})", details[reaching:], colour)
        _paint_bars(
            brush,
            half + _GAP,
            half,
            f"This level or {outcome.onward}",
            [None, *details[:reaching]],
            colour,
        )
    else:
        if outcome.kind == "unordered":
            details.sort(key=lambda detail: -(detail.figure.estimate or detail.figure.upper or 0))
        title = "From the likeliest" if outcome.kind == "unordered" else "Risk"
        _paint_bars(brush, 0, width, f"{title} ({span})", details, colour)


def _paint_bars(
    brush: Brush,
    left: float,
    width: float,
    title: str,
    details: Sequence[Detail | None],
    colour: str,
) -> None:
    ink = brush.ink
    names = min(0.34 * width, max(text_width(d.name, 13, bold=True) for d in details if d) + 14)
    start, length = left + names, width - names - 124
    brush.text(left, 10, title, ink.muted, 12, room=width)
    for index, detail in enumerate(details):
        if detail is None:
            continue
        y, figure = _HEAD + _ROW * (index + 0.5), detail.figure
        brush.text(left, y, detail.name, ink.text, 13, bold=True, room=names - 8)
        brush.box(QRectF(start, y - 9, length, 18), ink.sunken, 4)
        brush.box(QRectF(start, y - 9, length * (figure.estimate or 0), 18), ink.ramp[0], 4)
        paint_interval(brush, lambda chance: start + length * chance, y, figure, colour, 2)
        brush.text(
            left + width,
            y - 7 * bool(detail.interval),
            detail.text,
            colour,
            13,
            bold=True,
            anchor=1,
        )
        brush.text(left + width, y + 8, detail.interval, ink.muted, anchor=1)


def _paint_number(brush: Brush, width: float, details: Sequence[Detail]) -> None:
    meanings = (
        "Where this patient's own value is likely to lie: the prediction interval.",
        "How well the average of all such patients is known. It is not for one patient.",
        "The share of patients like this who pass the cut-off.",
    )
    for index, (detail, meaning) in enumerate(zip(details, meanings, strict=False)):
        y = 14 + (_ROW + 8) * index
        interval = f"  ({detail.interval})" if detail.interval else ""
        brush.text(
            0,
            y,
            f"{detail.name}: {detail.text}{interval}",
            brush.ink.text,
            13,
            bold=True,
            room=width,
        )
        brush.text(0, y + 17, meaning, brush.ink.muted, 12, room=width)
