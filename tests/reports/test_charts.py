import io
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
from PySide6.QtGui import QImage

from clinpred_desktop.reports import excel
from clinpred_desktop.reports.content import Chart, Charts, Report, Scale, Section
from clinpred_desktop.reports.pictures.chart import ChartPicture, chart_drawing
from clinpred_desktop.reports.pictures.files import Drawing
from clinpred_desktop.reports.pictures.ink import LIGHT, load_fonts
from clinpred_desktop.reports.plotting import dot_chart, series

AWKWARD = ["=1+1", r"$\bad{$", "_hidden", "<b>&\x07"]
MARGIN = 12


def chart_of(names):
    drawn = [series(name, "points", [at], [at], shade=at) for at, name in enumerate(names)]
    return dot_chart(names[0], names, names[1], drawn)


def test_users_text_stays_text_in_a_saved_chart():
    load_fonts()
    drawing = ElementTree.fromstring(chart_drawing(chart_of(AWKWARD[::-1])).svg())
    texts = [node.text.strip() for node in drawing.iterfind(".//{*}text") if node.text]
    for name in [*AWKWARD[:3], "<b>&"]:
        assert texts.count(name) >= 2  # In the key, and on the axis.


@pytest.mark.parametrize("width", [450, 640])
@pytest.mark.parametrize("names", [["A", "B"], [f"A long name for level {n}" for n in range(12)]])
def test_the_key_is_whole_and_covers_no_point(names, width, drawn):
    picture = ChartPicture(chart_of(names), width, 330)
    Drawing("", width, 330, picture.paint).png(1)
    key = drawn[-len(names) :]
    assert [line.text for line in key] == names
    for line in key:
        assert line.y - MARGIN + 6 <= picture.plot.top()
        assert line.left >= MARGIN and line.right <= MARGIN + width


@pytest.mark.parametrize("sideways", [False, True])
def test_a_point_lies_where_the_axes_say(sideways, drawn):
    point = series("", "chosen", [0.2], [40])
    y = Scale(title="", high=50, format="General")
    chart = Chart(title="", x=Scale(title=""), y=y, series=[point], sideways=sideways)
    image = QImage.fromData(chart_drawing(chart).png(1))
    across, up = ("40", "20%") if sideways else ("20%", "40")
    ticks = {line.text: line for line in drawn}
    place = round((ticks[across].left + ticks[across].right) / 2), round(ticks[up].y)
    assert image.pixelColor(*place).name() == LIGHT.accent


def test_users_text_stays_text_in_a_workbooks_chart():
    section = Section(title="Effects", blocks=[Charts(charts=[chart_of(AWKWARD)])])
    report = Report(title="", label="", status=None, example=False, sections=[section])
    written = io.BytesIO(excel.to_bytes(report))
    book = openpyxl.load_workbook(written)
    assert not [c for sheet in book for row in sheet.rows for c in row if c.data_type in "fe"]
    chart = zipfile.ZipFile(written).read("xl/charts/chart1.xml").decode()
    assert "<v>=1+1</v>" in chart and ">&lt;b&gt;&amp; </v>" in chart
