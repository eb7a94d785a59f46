"""Native Excel charts, drawn from cells on a sheet of their own."""

from collections.abc import Sequence
from typing import Any

from openpyxl.chart import Reference, ScatterChart
from openpyxl.chart.data_source import NumDataSource, NumRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.series_factory import SeriesFactory
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from clinpred_desktop.reports.content import MARKED, Chart, Scale, Series
from clinpred_desktop.reports.pictures.ink import LIGHT
from clinpred_desktop.reports.workbook import INK, MUTED, RULE, clean, put, put_header
from clinpred_desktop.scoring.ticks import round_step
from clinpred_desktop.wording import shortened

_POINT = 12700  # In the units of Office's drawings.
_COLOURS = {"other": "C2701D", "rings": "C2701D", "reference": MUTED, "points": INK}


class ChartMaker:
    def __init__(self, data: Worksheet) -> None:
        self._data = data
        self._columns = 0
        data.freeze_panes = "A2"
        data.row_dimensions[1].height = 56

    def make(self, chart: Chart) -> ScatterChart:
        made: Any = ScatterChart(scatterStyle="lineMarker")
        made.title, made.roundedCorners = _title(chart.title, 1200, bold=True), False
        made.legend.position = "b"
        made.graphical_properties = GraphicalProperties(ln=LineProperties(solidFill=RULE))
        across, up = (chart.y, chart.x) if chart.sideways else (chart.x, chart.y)
        _shape_axis(made.x_axis, across)
        _shape_axis(made.y_axis, up)
        for series in chart.series:
            self._add(made, chart, series)
        for place, name in chart.x.names:
            self._add_name(made, chart, place, name)
        if sum(bool(series.name) for series in chart.series) < 2:
            made.legend = None
        return made

    def _plot(
        self, made: Any, chart: Chart, title: str, x: Sequence[float], y: Sequence[float]
    ) -> Any:
        name = f"{chart.title}: {title}"
        x = [chart.x.low + chart.x.high - place for place in x] if chart.sideways else x
        xs, ys = self._store(f"{name}, x", x), self._store(f"{name}, y", y)
        across, up = (ys, xs) if chart.sideways else (xs, ys)
        drawn = SeriesFactory(up, across, title=clean(title) or " ")
        made.series.append(drawn)
        if not title:
            _unlist(made)
        return drawn

    def _add(self, made: Any, chart: Chart, series: Series) -> None:
        if not series.x:
            return
        drawn = self._plot(made, chart, series.name, series.x, series.y)
        shade = LIGHT.shades[series.shade % len(LIGHT.shades)][1:]
        colour = _COLOURS.get(series.style, shade)
        if series.style in MARKED:
            drawn.graphicalProperties.line.noFill = True
            drawn.marker.symbol = "diamond" if series.style == "rings" else "circle"
            drawn.marker.size = 10 if series.style == "chosen" else 6
            drawn.marker.graphicalProperties = GraphicalProperties(solidFill=colour)
            if series.lower:
                self._add_bars(
                    drawn, series, f"{chart.title}: {series.name}", "x" if chart.sideways else "y"
                )
            return
        _as_line(
            drawn,
            colour,
            2.25 if series.style == "main" else 1.25,
            dashed=series.style == "reference",
        )
        for bound in filter(None, (series.lower, series.upper)):
            _as_line(self._plot(made, chart, "", series.x, bound), colour, 0.5, dashed=False)

    def _add_name(self, made: Any, chart: Chart, place: float, name: str) -> None:
        """A scatter chart has no named ticks, so each is the label of a point on the axis."""
        drawn = self._plot(made, chart, shortened(name, 46), [place], [chart.y.low])
        drawn.marker.symbol = "none"
        drawn.dLbls = DataLabelList(
            dLblPos="l" if chart.sideways else "b",
            showSerName=True,
            **dict.fromkeys(("showVal", "showCatName", "showLegendKey", "showPercent"), False),
        )
        _unlist(made)
        longest = max(len(name) for _, name in chart.x.names)
        left, foot = (min(0.55, 0.1 + 0.014 * longest), 0.26) if chart.sideways else (0.16, 0.3)
        made.layout = Layout(
            ManualLayout("inner", "edge", "edge", x=left, y=0.13, w=0.95 - left, h=0.87 - foot)
        )

    def _add_bars(self, drawn: Any, series: Series, name: str, direction: Any) -> None:
        minus, plus = (
            self._store(
                f"{name}, {side}", [abs(b - y) for b, y in zip(bound, series.y, strict=True)]
            )
            for side, bound in (("bar below", series.lower), ("bar above", series.upper))
        )
        drawn.errBars = ErrorBars(
            errDir=direction,
            errBarType="both",
            errValType="cust",
            noEndCap=True,
            plus=NumDataSource(NumRef(str(plus))),
            minus=NumDataSource(NumRef(str(minus))),
            spPr=GraphicalProperties(ln=LineProperties(solidFill=MUTED)),
        )

    def _store(self, title: str, values: Sequence[float]) -> Reference:
        self._columns += 1
        put_header(self._data, 1, self._columns, title, "center")
        self._data.column_dimensions[get_column_letter(self._columns)].width = 16
        for row, value in enumerate(values, 2):
            put(self._data, row, self._columns, value).number_format = "0.0000"
        return Reference(self._data, self._columns, 2, self._columns, len(values) + 1)


def _unlist(made: Any) -> None:
    made.legend.legendEntry.append(LegendEntry(idx=len(made.series) - 1, delete=True))


def _title(text: str, size: int, *, bold: bool = False) -> Title:
    style = CharacterProperties(sz=size, b=bold, solidFill=INK)
    paragraph = Paragraph(
        pPr=ParagraphProperties(defRPr=style), r=[RegularTextRun(style, clean(text))]
    )
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)


def _shape_axis(axis: Any, scale: Scale) -> None:
    axis.delete = False  # openpyxl's default hides the axes in Excel.
    axis.title = _title(scale.title, 1000) if scale.title else None
    axis.scaling.min, axis.scaling.max = scale.low, scale.high
    axis.majorUnit = round_step(scale.high - scale.low, 7)
    axis.number_format = ";;;" if scale.names else scale.format.value  # The first shows nothing.
    axis.tickLblPos, axis.crosses = "low", "min"
    axis.numFmt.sourceLinked = False
    if scale.names:
        axis.majorTickMark, axis.majorGridlines = "none", None
    else:
        axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="EDF1F3"))
    axis.spPr = GraphicalProperties(ln=LineProperties(solidFill=RULE))


def _as_line(drawn: Any, colour: str, points: float, *, dashed: bool) -> None:
    drawn.smooth, drawn.marker.symbol = False, "none"
    drawn.graphicalProperties.line = LineProperties(
        solidFill=colour, w=int(points * _POINT), prstDash="dash" if dashed else "solid"
    )
