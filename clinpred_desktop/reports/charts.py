"""A report's chart as a matplotlib figure. Build and draw figures on one thread only."""

import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from clinpred_desktop.reports.content import Chart
from clinpred_desktop.reports.pictures.ink import FONT_FILES, Ink

for _path in FONT_FILES:
    font_manager.fontManager.addfont(_path)


def draw_chart(figure: Figure, chart: Chart, ink: Ink) -> None:
    figure.clear()
    figure.set_facecolor(ink.surface)
    axes = figure.add_subplot(facecolor=ink.surface)
    colours = {"main": ink.accent, "other": ink.raises, "reference": ink.muted, "points": ink.text}
    for series in chart.series:
        colour = colours[series.style]
        if series.style == "points":
            bars = np.abs(np.array([series.lower, series.upper]) - series.y)
            axes.errorbar(series.x, series.y, bars, fmt="none", ecolor=ink.muted, elinewidth=0.8)
            axes.plot(series.x, series.y, "o", color=colour, markersize=4, label=series.name)
            continue
        if series.lower:
            axes.fill_between(series.x, series.lower, series.upper, color=colour, alpha=0.15, lw=0)
        dashes = "--" if series.style == "reference" else "-"
        width = 2 if series.style == "main" else 1.2
        axes.plot(series.x, series.y, dashes, color=colour, linewidth=width, label=series.name)

    words = {"family": "Inter", "parse_math": False}
    axes.set_title(chart.title, words, loc="left", color=ink.text, size=10.5, weight="semibold")
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
    for axis, scale in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        axis.set_label_text(scale.title, words, color=ink.muted, size=9)
        axis.set_major_formatter(FuncFormatter(lambda value, _, s=scale: s.format.show(value)))
        axis.get_major_locator().set_params(nbins=6, steps=[1, 2, 5, 10])  # type: ignore[call-arg]
    axes.tick_params(colors=ink.muted, labelsize=8.5, length=0, labelfontfamily="Inter")
    axes.grid(color=ink.line, linewidth=0.6)
    for spine in axes.spines.values():
        spine.set_color(ink.line)
    legend = axes.legend(prop={"family": "Inter", "size": 8.5}, labelcolor=ink.text)
    legend.get_frame().set(facecolor=ink.surface, edgecolor="none")
