"""A report's chart as a matplotlib figure. Build and draw figures on one thread only."""

from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from clinpred_desktop.reports.content import MARKED, Chart, Series
from clinpred_desktop.reports.pictures.ink import FONT_FILES, Ink
from clinpred_desktop.wording import shortened

for _path in FONT_FILES:
    font_manager.fontManager.addfont(_path)


_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
_WORDS: dict[str, Any] = {"family": "Inter", "parse_math": False}
LONGEST_NAME = 34


def draw_chart(figure: Figure, chart: Chart, ink: Ink) -> None:
    figure.clear()
    figure.set_facecolor(ink.surface)
    axes = figure.add_subplot(facecolor=ink.surface)
    for series in chart.series:
        _draw_series(axes, series, ink, sideways=chart.sideways)
    across, up = (chart.y, chart.x) if chart.sideways else (chart.x, chart.y)
    axes.set_title(chart.title, _WORDS, loc="left", color=ink.text, size=10.5, weight="semibold")
    for axis, scale in ((axes.xaxis, across), (axes.yaxis, up)):
        axis.set_label_text(scale.title, _WORDS, color=ink.muted, size=9)
        if scale.names:
            most = LONGEST_NAME if axis is axes.yaxis else max(6, 56 // len(scale.names))
            names = [shortened(name, most) for _, name in scale.names]
            axis.set_ticks([place for place, _ in scale.names], names, parse_math=False)
        else:
            axis.set_major_formatter(FuncFormatter(lambda value, _, s=scale: s.format.show(value)))
            axis.get_major_locator().set_params(nbins=6, steps=[1, 2, 5, 10])  # type: ignore[call-arg]
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high))
    axes.yaxis.set_inverted(chart.sideways)
    axes.tick_params(colors=ink.muted, labelsize=8.5, length=0, labelfontfamily="Inter")
    axes.grid(color=ink.line, linewidth=0.6)
    for spine in axes.spines.values():
        spine.set_color(ink.line)
    named = [
        (line, one.name) for line, one in zip(axes.lines, chart.series, strict=True) if one.name
    ]
    if len(named) > 1:
        legend = axes.legend(
            *zip(*named, strict=True), prop={"family": "Inter", "size": 8.5}, labelcolor=ink.text
        )
        legend.get_frame().set(facecolor=ink.surface, edgecolor="none")
        for text in legend.get_texts():
            text.set(parse_math=False, text=shortened(text.get_text(), LONGEST_NAME))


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
        axes.plot(*place, "o", color=colour, markerfacecolor=fill, markersize=size)
        return
    if series.lower:
        axes.fill_between(series.x, series.lower, series.upper, color=colour, alpha=0.15, lw=0)
    dashes = "--" if series.style == "reference" else _DASHES[series.shade % len(_DASHES)]
    axes.plot(
        *place, color=colour, linestyle=dashes, linewidth=2 if series.style == "main" else 1.2
    )
