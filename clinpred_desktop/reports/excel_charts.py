"""Native Excel charts, drawn from cells on a sheet of their own."""

from collections.abc import Sequence
from typing import Any

from openpyxl.chart import Reference, ScatterChart
from openpyxl.chart.data_source import NumDataSource, NumRef
from openpyxl.chart.error_bar import ErrorBars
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

from clinpred_desktop.reports.content import Chart, Scale, Series
from clinpred_desktop.reports.workbook import ACCENT, INK, MUTED, RULE, put, put_header
from clinpred_desktop.scoring.nomogram import round_step

_POINT = 12700  # In the units of Office's drawings.
_LINES = {"main": (ACCENT, 2.25), "other": ("C2701D", 1.5), "reference": (MUTED, 1.0)}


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
        _shape_axis(made.x_axis, chart.x)
        _shape_axis(made.y_axis, chart.y)
        for series in chart.series:
            name = f"{chart.title}: {series.name}"
            x = self._store(f"{name}, x", series.x)
            drawn = SeriesFactory(self._store(f"{name}, y", series.y), x, title=series.name)
            made.series.append(drawn)
            if series.style == "points":
                self._as_points(drawn, series, name)
                continue
            _as_line(drawn, *_LINES[series.style], dashed=series.style == "reference")
            for side, bound in (("lower", series.lower), ("upper", series.upper)):
                if bound:
                    edge = SeriesFactory(self._store(f"{name}, {side}", bound), x, title="Its band")
                    _as_line(edge, "86BCC0", 1.0, dashed=False)
                    made.series.append(edge)
            if series.upper:
                made.legend.legendEntry.append(LegendEntry(idx=len(made.series) - 1, delete=True))
        return made

    def _as_points(self, drawn: Any, series: Series, name: str) -> None:
        drawn.graphicalProperties.line.noFill = True
        drawn.marker.symbol, drawn.marker.size = "circle", 6
        drawn.marker.graphicalProperties = GraphicalProperties(solidFill=INK)
        minus, plus = (
            self._store(
                f"{name}, {side}", [abs(b - y) for b, y in zip(bound, series.y, strict=True)]
            )
            for side, bound in (("bar below", series.lower), ("bar above", series.upper))
        )
        drawn.errBars = ErrorBars(
            errDir="y",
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


def _title(text: str, size: int, *, bold: bool = False) -> Title:
    style = CharacterProperties(sz=size, b=bold, solidFill=INK)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=style), r=[RegularTextRun(style, text)])
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)


def _shape_axis(axis: Any, scale: Scale) -> None:
    axis.delete = False  # openpyxl's default hides the axes in Excel.
    axis.title = _title(scale.title, 1000)
    axis.scaling.min, axis.scaling.max = scale.low, scale.high
    axis.majorUnit = round_step(scale.high, 6)
    axis.number_format, axis.tickLblPos, axis.crosses = scale.format.value, "low", "min"
    axis.numFmt.sourceLinked = False
    axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="EDF1F3"))
    axis.spPr = GraphicalProperties(ln=LineProperties(solidFill=RULE))


def _as_line(drawn: Any, colour: str, points: float, *, dashed: bool) -> None:
    drawn.smooth, drawn.marker.symbol = False, "none"
    drawn.graphicalProperties.line = LineProperties(
        solidFill=colour, w=int(points * _POINT), prstDash="dash" if dashed else "solid"
    )
