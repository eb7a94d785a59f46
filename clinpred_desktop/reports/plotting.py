"""Arrays to the series and scales of a chart."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from clinpred_desktop.reports.content import Chart, Format, Scale, Series, Style, cells
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.ticks import round_ends


def series(
    name: str, style: Style, x: ArrayLike, y: ArrayLike, *bounds: ArrayLike, shade: int = 0
) -> Series:
    """Undefined points are left out, and an undefined bound falls on its point."""
    columns = np.array([x, y, *bounds], dtype=float)
    columns = columns[:, np.isfinite(columns[:2]).all(axis=0)]
    if not np.isfinite(columns[2:]).any():
        columns = columns[:2]
    lists = np.where(np.isfinite(columns), columns, columns[1]).tolist()
    values = dict(zip(("x", "y", "lower", "upper"), lists, strict=False))
    return Series(name=name, style=style, shade=shade, **values)


def estimates(
    name: str, style: Style, x: ArrayLike, figures: Sequence[Estimate], shade: int = 0
) -> Series:
    columns = np.array([cells(figure) for figure in figures], dtype=float).reshape(-1, 3).T
    return series(name, style, x, *columns, shade=shade)


def diagonal(low: float, high: float, name: str = "Ideal") -> Series:
    return series(name, "reference", (low, high), (low, high))


def reach(drawn: Iterable[Series]) -> list[float]:
    return [value for one in drawn for value in (*one.y, *one.lower, *one.upper)]


def top_risk(risks: ArrayLike) -> float:
    """A round end for an axis of risk."""
    highest = min(1, np.max(risks, initial=0))
    return next(top for top in (0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0) if top >= highest)


def risk_scale(title: str, risks: ArrayLike) -> Scale:
    return Scale(title=title, high=top_risk(risks))


def number_scale(title: str, values: ArrayLike) -> Scale:
    known = np.ravel(values)[np.isfinite(values).ravel()]
    low, high = round_ends(known.min(), known.max()) if len(known) else (0, 1)
    return Scale(title=title, low=low, high=high, format=Format.FULL)


def named_scale(title: str, names: Sequence[str]) -> Scale:
    """The names stand at 0, 1, 2 and so on."""
    return Scale(title=title, low=-0.5, high=len(names) - 0.5, names=tuple(enumerate(names)))


def dot_chart(title: str, names: Sequence[str], axis: str, drawn: Sequence[Series]) -> Chart:
    """A row for each name, from the top down."""
    scale = number_scale(axis, reach(drawn))
    return Chart(title=title, x=named_scale("", names), y=scale, series=drawn, sideways=True)
