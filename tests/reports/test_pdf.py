import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise

import pytest

from clinpred_desktop.reports import pdf
from clinpred_desktop.reports.content import (
    Charts,
    Facts,
    Format,
    Heading,
    Report,
    Section,
    Table,
    Text,
    heading,
    with_interval,
)
from clinpred_desktop.reports.plotting import dot_chart, series
from tests.support import data_file

LEFT, RIGHT, FOOT = 52, 742, 1052  # The margins of A4, in pixels.


def report_of(*blocks):
    section = Section(title="Section", blocks=blocks)
    return Report(title="Title", label="Label", status=None, example=False, sections=[section])


def pages_of(drawn):
    """Without their footers."""
    runs = groupby(drawn, lambda line: line.y > FOOT)
    return [list(lines) for in_footer, lines in runs if not in_footer]


def assert_nothing_collides(drawn):
    for page in pages_of(drawn):
        assert all(line.left >= LEFT - 1 and line.right <= RIGHT + 1 for line in page)
        for one, following in pairwise(page):
            assert one.y != following.y or one.right < following.left


def test_a_long_wide_table_loses_no_cell_and_repeats_its_header(drawn):
    groups = [column for n in range(9) for column in with_interval(f"M{n}", Format.COUNT)]
    rows = [[f"Row {r}", *range(100 * r, 100 * r + 27)] for r in range(80)]
    written = pdf.to_bytes(report_of(Table.of([Heading(title="Name"), *groups], rows)))
    assert_nothing_collides(drawn)
    texts, pages = [line.text for line in drawn], pages_of(drawn)
    for row in rows:
        for at in range(1, 28, 3):
            assert texts.count("{:,} ({:,} to {:,})".format(*row[at : at + 3])) == 1
    assert len(pages) == len(re.findall(rb"/Type /Page\b", written)) > 2
    assert all("Name" in [line.text for line in page[:4]] for page in pages)
    assert f"Page 2 of {len(pages)}" in texts


def test_text_longer_than_a_line_or_a_page_is_all_there(drawn):
    word, essay = "Ж" * 400, "😀 ж " * 3000
    table = Table.of([Heading(title="A"), Heading(title="B")], [[word, essay]])
    pdf.to_bytes(report_of(Text(text=word), Facts(items=[(word, word)]), table))
    assert_nothing_collides(drawn)
    printed = "".join(line.text for page in pages_of(drawn) for line in page)
    assert [printed.count(letter) for letter in "Жж😀"] == [1600, 3000, 3000]


def test_no_page_ends_with_a_heading(drawn):
    table = Table.of([Heading(title="Name")], [["Cell"]] * 3)
    blocks = [b for n in range(60) for b in (*[Text(text="Words")] * (n % 5), heading("H"), table)]
    pdf.to_bytes(report_of(*blocks))
    pages = pages_of(drawn)
    assert len(pages) > 5 and {page[-1].text for page in pages} <= {"Cell", "Words"}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_what_is_copied_from_the_page_is_what_was_written():
    lines = ["0.009 (-0.154 to 0.172)", "17:04, 3x4 -> 5", "<b>a&amp;</b> $x$ =1+1", "Μέγεθος"]
    written = pdf.to_bytes(report_of(*(Text(text=line) for line in lines)))
    read = subprocess.run(["pdftotext", "-", "-"], input=written, capture_output=True, check=True)
    assert set(lines) <= set(read.stdout.decode().splitlines())


def test_workers_can_draw_at_the_same_time():
    chart = dot_chart("Chart", ["A", "B"], "Axis", [series("", "points", [0, 1], [2, 3])])
    report = report_of(*[Charts(charts=[chart, chart])] * 6)
    alone = len(pdf.to_bytes(report))
    with ThreadPoolExecutor(3) as pool:
        assert [len(one) for one in pool.map(pdf.to_bytes, [report] * 6)] == [alone] * 6


def test_a_command_writes_a_pdf_with_no_display_and_leaves_nothing_else(tmp_path):
    bare = {k: v for k, v in os.environ.items() if not k.endswith(("DISPLAY", "QPA_PLATFORM"))}
    (folder := tmp_path / "out").mkdir()
    risks = "--risk-column", "risk_2y", "--outcome", "event_2y", "--event", "1"
    command = "validate", data_file("gbsg_predictions.csv"), *risks, "--report", folder / "r.PDF"
    subprocess.run(
        [sys.executable, "-m", "clinpred_desktop", *command],
        env=bare | {"TMPDIR": str(folder)},
        capture_output=True,
        check=True,
    )
    assert [path.read_bytes()[:4] for path in folder.iterdir()] == [b"%PDF"]
