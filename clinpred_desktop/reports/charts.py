"""A report's chart as a matplotlib figure. Build and draw figures on one thread only."""

import math
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from clinpred_desktop.reports.content import MARKED, Chart, Series
from clinpred_desktop.reports.pictures.ink import FONT_FILES, Ink, text_width
from clinpred_desktop.wording import shortened

for _path in FONT_FILES:
    font_manager.fontManager.addfont(_path)


_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
_WORDS: dict[str, Any] = {"family": "Inter", "parse_math": False}
_LONGEST_KEY = 26
# In pixels, at 96 to the inch.
_LEFT, _RIGHT, _TOP, _FOOT = 58, 18, 26, 42
_KEY, _KEY_ROW, _NAME_ROW = 46, 20, 15


def least_height(chart: Chart) -> int:
    keys = sum(bool(series.name) for series in chart.series)
    plot = _NAME_ROW * len(chart.x.names) if chart.sideways else 180
    return _TOP + _FOOT + plot + _KEY_ROW * (keys // 2) * (keys > 3)


def draw_chart(figure: Figure, chart: Chart, ink: Ink) -> None:
    width, height = 96 * figure.get_size_inches()
    left = _LEFT
    figure.set_facecolor(ink.surface)
    axes = figure.add_subplot(facecolor=ink.surface)
    for series in chart.series:
        _draw_series(axes, series, ink, sideways=chart.sideways)
    across, up = (chart.y, chart.x) if chart.sideways else (chart.x, chart.y)
    title = _fitted(chart.title, 0.8 * width)
    figure.text(4 / width, 1 - 16 / height, title, _WORDS, color=ink.text, size=10.5, weight=600)
    for axis, scale, along in ((axes.xaxis, across, 0.8 * width), (axes.yaxis, up, 0.9 * height)):
        axis.set_label_text(_fitted(scale.title, along), _WORDS, color=ink.muted, size=9)
        if scale.names:
            room = 0.48 * width if axis is axes.yaxis else (width - _LEFT) / len(scale.names) - 8
            names = [_fitted(name, room) for _, name in scale.names]
            if axis is axes.yaxis:
                left = round(16 + max(text_width(name, 12) for name in names))
            axis.set_ticks([place for place, _ in scale.names], names, parse_math=False)
        else:
            axis.set_major_formatter(FuncFormatter(lambda value, _, s=scale: s.format.show(value)))
            axis.get_major_locator().set_params(nbins=6, steps=[1, 2, 5, 10])  # type: ignore[call-arg]
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high))
    axes.yaxis.set_inverted(chart.sideways)
    axes.tick_params(colors=ink.muted, labelsize=8.5, length=0, pad=5, labelfontfamily="Inter")
    axes.grid(color=ink.line, linewidth=0.6)
    for spine in axes.spines.values():
        spine.set_color(ink.line)
    top = _TOP + _draw_key(figure, axes, chart, ink, beside=text_width(title, 14, bold=True))
    figure.subplots_adjust(left / width, _FOOT / height, 1 - _RIGHT / width, 1 - top / height)


def _fitted(text: str, room: float) -> str:
    excess = text_width(text, 12) / room
    return text if excess <= 1 else shortened(text, max(4, int(len(text) / excess)))


def _draw_key(figure: Figure, axes: Axes, chart: Chart, ink: Ink, beside: float) -> int:
    """Above the plot, where it hides nothing. Gives the height that it needs under the title."""
    lines = [line for line, one in zip(axes.lines, chart.series, strict=True) if one.name]
    names = [shortened(one.name, _LONGEST_KEY) for one in chart.series if one.name]
    if len(names) < 2:
        return 0
    width, height = 96 * figure.get_size_inches()
    sizes = [_KEY + text_width(name, 11) for name in names]
    across = len(names) if sum(sizes) < width else max(1, int(width / max(sizes)))
    rows = 0 if sum(sizes) < width - beside - 20 else math.ceil(len(names) / across)
    key = figure.legend(
        lines,
        [""] * len(names),  # A name that starts with _ would be left out.
        loc="upper left" if rows else "upper right",
        bbox_to_anchor=(0, 1 - 22 / height) if rows else (1 - 12 / width, 1 - 2 / height),
        ncols=across,
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.5,
        prop={"family": "Inter", "size": 8.5},
        labelcolor=ink.text,
    )
    for text, name in zip(key.get_texts(), names, strict=True):
        text.set(parse_math=False, text=name)
    return _KEY_ROW * rows + 4 * bool(rows)


def _draw_series(axes: Axes, series: Series, ink: Ink, *, sideways: bool) -> None:
    shade = ink.shades[series.shade % len(ink.shades)]
    colours = {"other": ink.raises, "reference": ink.muted, "points": ink.text, "rings": ink.raises}
    colour = colours.get(series.style, shade)
    place = (series.y, series.x) if sideways else (series.x, series.y)
    if series.style in MARKED:
        if series.lower:
            bars = axes.hlines if sideways else axes.vlines
            bars(series.x, series.lower, series.upper, color=ink.muted, linewidth=0.8)
        fill = "none" if series.style == "rings" else colour
        size = 8 if series.style == "chosen" else 4.5
        axes.plot(*place, "o", color=colour, markerfacecolor=fill, markersize=size, clip_on=False)
        return
    if series.lower:
        axes.fill_between(series.x, series.lower, series.upper, color=colour, alpha=0.15, lw=0)
    dashes = "--" if series.style == "reference" else _DASHES[series.shade % len(_DASHES)]
    axes.plot(
        *place, color=colour, linestyle=dashes, linewidth=2 if series.style == "main" else 1.2
    )
