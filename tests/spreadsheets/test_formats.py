import random
import struct
import zipfile
from contextlib import suppress
from datetime import date

import pandas as pd
import pyreadstat
import pytest
from openpyxl.styles import PatternFill

from clinpred_desktop.errors import UserError
from clinpred_desktop.spreadsheets import grid, sources, workbooks
from clinpred_desktop.spreadsheets.reading import Kind
from tests.spreadsheets.samples import CLEAN, saved, shown, table_of, workbook, written, zipped
from tests.support import SPREADSHEETS

ROWS = [["ID", "EF"], *([n, n / 100] for n in range(7, 19))]


def ods(path, rows):
    content = (
        '<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x"><office:body>'
        f'<office:spreadsheet><table:table table:name="One">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(path, {"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def ods_row(value, kind="float", row="", before=""):
    attribute = "office:string-value" if kind == "string" else "office:value"
    cell = f'<table:table-cell office:value-type="{kind}" {attribute}="{value}"></table:table-cell>'
    return f"<table:table-row {row}>{before}{cell}</table:table-row>"


def xlsb(path, cells):
    """The fewest records of [MS-XLSB] that make a workbook. `cells` are by row and column."""

    def record(kind, body=b""):
        head = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
        return bytes([*head, len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    last_row, last_column = map(max, zip(*cells, strict=True))
    sheet = record(129) + record(148, struct.pack("<4I", 0, last_row, 0, last_column)) + record(145)
    for (row, column), value in cells.items():
        place = struct.pack("<2I", column, 0)
        sheet += record(0, struct.pack("<I", row) + bytes(13))
        is_text = isinstance(value, str)
        sheet += record(
            6 if is_text else 5, place + (text(value) if is_text else struct.pack("<d", value))
        )
    tab = record(156, struct.pack("<2I", 0, 1) + text("rId1") + text("One"))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships><Relationship Id="rId1" Type="{}/{}" Target="{}"/></Relationships>'
    return zipped(
        path,
        {
            "_rels/.rels": links.format(kind, "officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(131) + record(143) + tab + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": links.format(kind, "worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        },
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_delimited_text(tmp_path, encoding, separator):
    text = CLEAN.read_text("utf-8").replace(",", separator)
    table = table_of(written(tmp_path / "export.xls", text, encoding))
    assert table.columns[0].name == "Patient ID"
    assert shown(table.column("Site"))[:2] == ["Köln", "Évry"]


def test_pasted_cells_may_hold_commas():
    assert shown(table_of("Name\tDose, mg\r\nRoe, A\t2,5\r\nLi, B\t3\r\n").columns[1]) == [2.5, 3]


@pytest.mark.parametrize("suffix", ["xlsx", "xlsm"])
def test_numbers_are_read_as_they_are_shown(tmp_path, suffix):
    book = workbook(ROWS)
    for identifier, share in book.active.iter_rows(min_row=2):
        identifier.number_format, share.number_format = "000", "0.0%"
    table = table_of(saved(book, tmp_path / f"book.{suffix}"))
    assert shown(table.column("ID"))[:2] == ["007", "008"]
    assert (shown(table.column("EF"))[:2], table.column("EF").typed.unit) == ([7, 8], "%")


def test_a_cell_formatted_unlike_its_column_is_not_out_by_a_hundred(tmp_path):
    book = workbook([["A", "B"], *([0.5, 50] for _ in range(10)), [55, 0.55]])
    for cell in [*book.active["A"][1:-1], book.active["B12"]]:
        cell.number_format = "0%"
    mostly_percent, mostly_plain = table_of(saved(book, tmp_path / "book.xlsx")).columns
    assert shown(mostly_percent)[-2:] == [50, 55]
    assert "“55%” in row 12" in mostly_plain.doubts[0].question


def test_hidden_rows_are_read_and_mentioned(tmp_path):
    book = workbook(ROWS)
    book.active.row_dimensions[4].hidden = True
    table = table_of(saved(book, tmp_path / "book.xlsx"))
    assert (len(table), table.sheet.notes) == (12, ["Hidden or filtered rows are included: row 4."])


def test_the_visible_sheet_with_most_values_is_read(tmp_path):
    book = workbook([["Read me"], ["About the audit"]])
    for row in range(3, 300):
        book.active.cell(row, 1).fill = PatternFill("solid", fgColor="FFFF00")
    for name, rows in (("Data", ROWS), ("Old", ROWS + ROWS[1:])):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    path = saved(book, tmp_path / "book.xlsx")
    assert table_of(path).sheet.notes == ["Read the sheet “Data”, of 3 sheets."]
    assert len(table_of(path, sheet="old")) == 24
    with pytest.raises(UserError, match="Its sheets are Sheet, Data and Old"):
        table_of(path, sheet="New")


def test_ods_percentages_and_hidden_rows(tmp_path):
    hidden = ods_row(0.6, "percentage", 'table:visibility="filter" table:number-rows-repeated="2"')
    table = table_of(
        ods(tmp_path / "a.ods", ods_row("EF", "string") + ods_row(0.55, "percentage") + hidden)
    )
    assert shown(table.column("EF")) == [55, 60, 60]
    assert "rows 3 and 4" in table.sheet.notes[0]


def test_xlsb(tmp_path):
    path = xlsb(tmp_path / "a.xlsb", {(0, 0): "Age", (1, 0): 50, (2, 0): 61.5})
    assert shown(table_of(path).column("Age")) == [50, 61.5]


def test_stata_labels_and_dates(tmp_path):
    frame = pd.DataFrame(
        {"grade": [3, 1, 2], "age": [50, None, 70], "seen": [date(2024, 1, 3)] * 3}
    )
    labels = {"grade": {1: "Well", 2: "Ill", 3: "Dying"}}
    names = ["Grade", "Age (years)", None]
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", column_labels=names, variable_value_labels=labels
    )
    table = table_of(tmp_path / "a.dta")
    assert table.column("grade").levels == ("Well", "Ill", "Dying")
    assert (shown(table.column("age")), table.column("age").typed.unit) == ([50, None, 70], "years")
    assert table.column("seen").kind is Kind.DATE


def test_spss_declared_missing_codes(tmp_path):
    frame = pd.DataFrame({"age": [50, 777, 70]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"age": [777]})
    assert shown(table_of(tmp_path / "a.sav").column("age")) == [50, None, 70]
    pyreadstat.write_sav(frame[:0], tmp_path / "a.sav")
    with pytest.raises(UserError, match="no rows"):
        table_of(tmp_path / "a.sav")


def test_sas_transport(tmp_path):
    frame = pd.DataFrame({"ID": ["007", "7"], "AGE": [50, None]})
    pyreadstat.write_xport(frame, tmp_path / "a.xpt")
    assert [shown(c) for c in table_of(tmp_path / "a.xpt").columns] == [["007", "7"], [50, None]]


def test_a_password_is_named_as_the_cause(tmp_path):
    excel, spss = tmp_path / "a.xlsx", tmp_path / "a.sav"
    excel.write_bytes(workbooks.COMPOUND_FILE + bytes(600) + "EncryptedPackage".encode("utf-16-le"))
    spss.write_bytes(b"\x1c" + bytes(7) + b"ENCRYPTEDSAV" + bytes(100))
    libre = zipped(tmp_path / "a.ods", {"META-INF/manifest.xml": "<manifest:encryption-data/>"})
    for path in (excel, spss, libre):
        with pytest.raises(UserError, match="password"):
            table_of(path)


@pytest.mark.parametrize(
    "name", ["excel-97.xls", "libreoffice.ods", "spss-labels.sav", "title-gaps-footer.xlsx"]
)
def test_a_damaged_file_gets_a_message(tmp_path, name):
    data, path = (SPREADSHEETS / "same" / name).read_bytes(), tmp_path / name
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(UserError, match="damaged"):
        table_of(path)
    places = random.Random(1)
    for at in places.sample(range(len(data)), 25):
        path.write_bytes(data[:at] + bytes(64) + data[at + 64 :])
        with suppress(UserError):
            table_of(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf", "no cells"),
        (b"\xef\xbb\xbf<html><table>", "web page"),
        (random.Random(1).randbytes(3000), "not a spreadsheet"),
        (b"a\n" * (grid.MOST_ROWS + 2), "limit of 2,000,000 rows"),
        (b"a," * grid.MOST_COLUMNS + b"a\n1", "limit of 5,000 columns"),
        (b"a," * 4000 + b"a\n" + b"1\n" * 20_000, "limit of 50,000,000 cells"),
        (b"a," * 4000 + b"a\n" + b"1\n" * 600_000, "limit of 50,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_that_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        table_of(tmp_path / "a.csv")


def test_limits_on_bytes(tmp_path, monkeypatch):
    path = saved(workbook(ROWS), tmp_path / "a.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/scan.bmp", bytes(2**21))
    monkeypatch.setattr(workbooks, "LARGEST_UNPACKED", 2**20)
    with pytest.raises(UserError, match="unpacks to more"):
        table_of(path)
    monkeypatch.setattr(sources, "LARGEST_FILE", 1000)
    with pytest.raises(UserError, match="larger than the limit"):
        table_of(path)


@pytest.mark.parametrize(("row", "column"), [(1_048_576, 16_384), (1_048_576, 26), (9000, 4000)])
def test_a_far_off_cell_is_refused_before_memory_is_set_aside(tmp_path, row, column):
    book = workbook(ROWS)
    book.active.cell(row, column, 1)
    gap = f'<table:table-row table:number-rows-repeated="{row - 2}"/>'
    before = f'<table:table-cell table:number-columns-repeated="{column - 1}"/>'
    for path in (
        saved(book, tmp_path / "a.xlsx"),
        ods(tmp_path / "a.ods", ods_row("Age", "string") + gap + ods_row(1, before=before)),
        xlsb(tmp_path / "a.xlsb", {(0, 0): "Age", (row - 1, column - 1): 1}),
    ):
        with pytest.raises(UserError, match="far-off cell"):
            table_of(path)


def test_a_far_off_cell_that_is_only_formatted_does_no_harm(tmp_path):
    book = workbook(ROWS)
    book.active.cell(1_048_576, 16_384).number_format = "0%"
    assert len(table_of(saved(book, tmp_path / "a.xlsx"))) == 12


@pytest.mark.parametrize("sign", ["−", "≥", "≤", "–", "±", "µ"])
def test_utf8_whose_only_special_letters_are_signs_is_read_as_utf8(tmp_path, sign):
    path = tmp_path / "signs.csv"
    path.write_text("group,n\n" + f"{sign}65,1\nother,2\n" * 20, encoding="utf-8")
    assert table_of(path).sheet.grid.row(1) == [f"{sign}65", "1"]
