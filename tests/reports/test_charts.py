import io
import zipfile

import openpyxl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from clinpred_desktop.reports import excel
from clinpred_desktop.reports.charts import draw_chart
from clinpred_desktop.reports.content import Charts, Report, Section
from clinpred_desktop.reports.pictures.ink import LIGHT, load_fonts
from clinpred_desktop.reports.plotting import dot_chart, series

AWKWARD = ["=1+1", r"$\bad{$", "_hidden", "<b>&\x07"]


def chart_of(names):
    drawn = [series(name, "points", [at], [at], shade=at) for at, name in enumerate(names)]
    return dot_chart(names[0], names, names[1], drawn)


def drawn(chart, width):
    load_fonts()
    figure = Figure((width / 96, 330 / 96), dpi=96)
    draw_chart(figure, chart, LIGHT)
    FigureCanvasAgg(figure).draw()
    return figure


def test_users_text_stays_text_on_the_screen():
    figure = drawn(chart_of(AWKWARD[:3]), 600)
    assert [text.get_text() for text in figure.legends[0].get_texts()] == AWKWARD[:3]
    assert [text.get_text() for text in figure.axes[0].get_yticklabels()] == AWKWARD[:3]


@pytest.mark.parametrize("width", [450, 640])
@pytest.mark.parametrize("names", [["A", "B"], [f"A long name for level {n}" for n in range(12)]])
def test_the_key_is_whole_and_covers_no_point(names, width):
    figure = drawn(chart_of(names), width)
    key, plot = figure.legends[0].get_window_extent(), figure.axes[0].get_window_extent()
    assert key.y0 >= plot.y1 and key.x0 >= 0 and key.x1 <= width


def test_users_text_stays_text_in_a_workbooks_chart():
    section = Section(title="Effects", blocks=[Charts(charts=[chart_of(AWKWARD)])])
    report = Report(title="", label="", status=None, example=False, sections=[section])
    written = io.BytesIO(excel.to_bytes(report))
    book = openpyxl.load_workbook(written)
    assert not [c for sheet in book for row in sheet.rows for c in row if c.data_type in "fe"]
    chart = zipfile.ZipFile(written).read("xl/charts/chart1.xml").decode()
    assert "<v>=1+1</v>" in chart and ">&lt;b&gt;&amp; </v>" in chart
