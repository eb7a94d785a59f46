"""A chart in matplotlib. Its axes and key are kept, so that new curves take only a moment."""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, Transform
from PySide6.QtCore import QRectF

from clinpred_desktop.reports.content import MARKED, Chart, Scale, Series
from clinpred_desktop.reports.pictures.chart import FOOT, KEY_ROW, TOP
from clinpred_desktop.reports.pictures.ink import FONT_FILES, Brush, Ink, text_width
from clinpred_desktop.reports.pictures.renderer import DPI, Recorder, Stroke
from clinpred_desktop.wording import shortened

for _path in FONT_FILES:
    font_manager.fontManager.addfont(_path)

_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
_WORDS: dict[str, Any] = {"family": "Inter", "parse_math": False}
_RIGHT, _KEY, _LONGEST_KEY = 18, 44, 230  # In pixels.
_TURN = threading.Lock()  # matplotlib is not thread-safe, and an export runs in a worker.


@dataclass(frozen=True)
class Frame:
    """All of a chart but its data."""

    figure: Figure
    strokes: list[Stroke]
    plot: QRectF
    box: Bbox
    place: Transform


def frame_of(chart: Chart, width: float, height: float, ink: Ink) -> Frame:
    blank = {"x": (), "y": (), "lower": (), "upper": ()}
    keys = tuple(series.replace(**blank) for series in chart.series if series.name)
    with _TURN:
        return _frame(chart.replace(series=keys), width, height, ink)


def paint_chart(brush: Brush, chart: Chart, width: float, height: float) -> None:
    frame, data = frame_of(chart, width, height, brush.ink), Recorder(width, height)
    with _TURN:
        artists = [_interval(one, brush.ink, chart.sideways) for one in chart.series if one.lower]
        for series in sorted(chart.series, key=lambda one: one.style in MARKED):
            artists.append(_line(series, brush.ink, chart))
        for artist in artists:
            artist.set_figure(frame.figure)
            artist.set_transform(frame.place)
            artist.set_clip_box(frame.box)
            artist.draw(data)
    for stroke in (*frame.strokes, *data.strokes):
        stroke(brush)


@lru_cache(maxsize=16)
def _frame(chart: Chart, width: float, height: float, ink: Ink) -> Frame:
    figure = Figure((width / DPI, height / DPI), dpi=DPI, frameon=False)
    title = _fitted(chart.title, width - 8, 14, bold=True)
    figure.text(4 / width, 1 - 16 / height, title, _WORDS, color=ink.text, size=10.5, weight=600)
    top = TOP + _draw_key(figure, chart, ink, beside=text_width(title, 14, bold=True))
    across, up = (chart.y, chart.x) if chart.sideways else (chart.x, chart.y)
    ticks = [(place, _fitted(text, 0.48 * width)) for place, text in _ticks(up, 6)]
    left = (33 if up.title else 11) + max([24, *(text_width(text, 11) for _, text in ticks)])
    plot = QRectF(left, top, max(1, width - _RIGHT - left), max(1, height - FOOT - top))
    box = Bbox.from_bounds(left, FOOT, plot.width(), plot.height())
    axes = figure.add_axes(box.transformed(figure.transFigure.inverted()).bounds, facecolor="none")
    _label(axes.yaxis, ticks, _fitted(up.title, plot.height() + 24, 12), ink)
    longest = max((text_width(text, 11) for _, text in _ticks(across, 6)), default=0)
    ticks = _ticks(across, max(2, min(6, int(plot.width() / (longest + 12)))))
    if across.names:
        ticks = [(place, _fitted(text, plot.width() / len(ticks) - 4)) for place, text in ticks]
    _label(axes.xaxis, ticks, _fitted(across.title, min(width - 8, plot.width() + 30), 12), ink)
    axes.set(xlim=_limits(across), ylim=_limits(up)[:: -1 if chart.sideways else 1])
    axes.tick_params(colors=ink.muted, labelsize=8.25, length=0, pad=5, labelfontfamily="Inter")
    axes.grid(color=ink.line, linewidth=0.6)
    axes.spines[:].set_color(ink.line)
    recorder = Recorder(width, height)
    figure.draw(recorder)
    return Frame(
        figure, recorder.strokes, plot, box, Affine2D(axes.transData.get_affine().get_matrix())
    )


def _limits(scale: Scale) -> tuple[float, float]:
    return scale.low, scale.high if scale.high != scale.low else scale.low + 1


def _ticks(scale: Scale, most: int) -> list[tuple[float, str]]:
    """No more than its format can tell apart."""
    if scale.names:
        return list(scale.names)
    low, high = _limits(scale)
    places = np.round(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high), 12) + 0.0
    slack = 1e-9 * (high - low)
    ticks = [(at, scale.format.show(at)) for at in places if low - slack <= at <= high + slack]
    distinct = len({text for _, text in ticks}) == len(ticks)
    return ticks if distinct or most <= 1 else _ticks(scale, most - 1)


def _label(axis: Axis, ticks: list[tuple[float, str]], title: str, ink: Ink) -> None:
    axis.set_ticks([place for place, _ in ticks], [text for _, text in ticks], parse_math=False)
    axis.set_label_text(title, _WORDS, color=ink.muted, size=9)


def _fitted(text: str, room: float, size: int = 11, *, bold: bool = False) -> str:
    excess = text_width(text, size, bold=bold) / max(room, 1)
    return text if excess <= 1 else shortened(text, max(4, int(len(text) / excess)))


def _draw_key(figure: Figure, chart: Chart, ink: Ink, beside: float) -> int:
    """Above the plot, where it hides nothing. Gives the height that it needs under the title."""
    names = [_fitted(series.name, _LONGEST_KEY) for series in chart.series]
    if len(names) < 2:
        return 0
    width, height = DPI * figure.get_size_inches()
    sizes = [_KEY + text_width(name, 11) for name in names]
    across = len(names) if sum(sizes) < width else max(1, int(width / max(sizes)))
    rows = 0 if sum(sizes) < width - beside - 20 else math.ceil(len(names) / across)
    key = figure.legend(
        [_line(series, ink, chart) for series in chart.series],
        [""] * len(names),  # A name that starts with _ would be left out.
        loc="upper left" if rows else "upper right",
        bbox_to_anchor=(0, 1 - 22 / height) if rows else (1 - 12 / width, 1 - 1 / height),
        ncols=across,
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.5,
        prop={"family": "Inter", "size": 8.25},
        labelcolor=ink.text,
    )
    for text, name in zip(key.get_texts(), names, strict=True):
        text.set(parse_math=False, text=name)
    return KEY_ROW * rows + 2 * bool(rows)


def _colour(series: Series, ink: Ink) -> str:
    colours = {"other": ink.raises, "reference": ink.muted, "points": ink.text, "rings": ink.raises}
    return colours.get(series.style, ink.shades[series.shade % len(ink.shades)])


def _line(series: Series, ink: Ink, chart: Chart) -> Line2D:
    colour, x, y = _colour(series, ink), np.array(series.x), np.array(series.y)
    if series.style not in MARKED:
        dashes = "--" if series.style == "reference" else _DASHES[series.shade % len(_DASHES)]
        look: dict[str, Any] = {"ls": dashes, "lw": 1.8 if series.style == "main" else 1.1}
    else:  # A point on the edge is drawn whole.
        inside = _within(x, chart.x) & _within(y, chart.y)
        x, y = x[inside], y[inside]
        fill = "none" if series.style == "rings" else colour
        size = 8 if series.style == "chosen" else 4.5
        look = {"ls": "", "marker": "o", "mfc": fill, "ms": size, "clip_on": False}
    return Line2D(*((y, x) if chart.sideways else (x, y)), color=colour, **look)


def _within(values: Any, scale: Scale) -> Any:
    low, high = _limits(scale)
    return abs(values - (low + high) / 2) <= 0.503 * (high - low)


def _interval(series: Series, ink: Ink, sideways: bool) -> Artist:
    lower, upper = (np.column_stack([series.x, end]) for end in (series.lower, series.upper))
    if sideways:
        lower, upper = lower[:, ::-1], upper[:, ::-1]
    if series.style not in MARKED:
        return Polygon([*lower, *upper[::-1]], color=_colour(series, ink), alpha=0.15, lw=0)
    bars = np.stack([lower, upper, np.full_like(lower, np.nan)], axis=1).reshape(-1, 2)
    return Line2D(bars[:, 0], bars[:, 1], color=ink.muted, lw=0.8)
