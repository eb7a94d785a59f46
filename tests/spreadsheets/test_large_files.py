"""A large file goes through pandas, and must give what a small one would."""

import random

import pytest

from clinpred_desktop.errors import Cancelled, UserError
from clinpred_desktop.spreadsheets import delimited
from clinpred_desktop.spreadsheets.reading import Kind, Layout
from clinpred_desktop.spreadsheets.sources import read_grid
from tests.spreadsheets.samples import shown, table_of, written


@pytest.fixture
def as_large(monkeypatch):
    def switch():
        monkeypatch.setattr(delimited, "_SMALL_FILE", 0)
        monkeypatch.setattr(delimited, "_CHUNK_CELLS", 0)

    return switch


def cohort(separator=",", mark="."):
    draw = random.Random(1)
    rows = [["Ref", "Seen", "Age", "CRP", "Count", "Code", "Harm", "Note"]]
    for n in range(1300):
        crp, code = f"{draw.uniform(0, 90):.2f}", draw.choice(["428.1", "428.10", "250"])
        seen = f"{draw.randint(1, 28):02}/03/2024 {n % 24:02}:15"
        harm = draw.choice(["None", "Mild", "NA", "", "TRUE"])
        age, count = draw.choice([*range(20, 90), "NA", ""]), draw.randint(100, 400)
        rows.append([n * 3 + 7, seen, age, crp.replace(".", mark), count, code, harm, ""])
    return [separator.join(map(str, row)) for row in rows]


def contents(path):
    table = table_of(path)
    columns = [
        (column.name, column.kind, shown(column), [doubt.question for doubt in column.doubts])
        for column in table.columns
    ]
    codes = [shown(table.column(name).as_kind(Kind.IDENTIFIER)) for name in ("Ref", "Code")]
    return table.rows.tolist(), table.sheet.notes, columns, codes


@pytest.mark.parametrize(("separator", "mark"), [",.", ";,", "\t."])
@pytest.mark.parametrize(
    "late",
    [
        ["", "007|01/03/2024|999|<0.5|1.250|250|Mild|x", "Total||5000000"],
        ['8|02/03/2024| 40 |inf|4o|250|mild |"two\nlines"', '9|||||||"so" tired'],
        ["8||||||||||"],
    ],
)
def test_both_ways_give_the_same_table(tmp_path, as_large, separator, mark, late):
    lines = ["Audit", *cohort(separator, mark), *(row.replace("|", separator) for row in late)]
    path = written(tmp_path / "a.csv", "\r\n".join(lines), "utf-8-sig")
    small = contents(path)
    as_large()
    assert contents(path) == small


@pytest.mark.parametrize(("mark", "odd"), [(".", "1,250"), (",", "1.250")])
@pytest.mark.parametrize("row", [3, 100, 900])
def test_a_number_with_two_readings_is_asked_about_wherever_it_is(
    tmp_path, as_large, mark, odd, row
):
    lines = cohort(";", mark)
    lines.insert(row - 1, f"1;;50;{odd};200;250;;")
    as_large()
    [doubt] = table_of(written(tmp_path / "a.csv", "\n".join(lines))).column("CRP").doubts
    assert doubt.rows.tolist() == [row]


@pytest.mark.parametrize("row", [201, 700, 701, 900])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,,,,,,,,extra", "Row {} has more cells"),
        ("1,,,,,,,,,,extra", "Row {} has more cells"),
        ('1,,,,,,,"open\n2,,,,,,,\n3,,,,,,,"so" tired', "Row {} has a quotation mark"),
        ('1,,,,,,,"open', "Row {} has a quotation mark"),
    ],
)
def test_a_broken_row_is_refused_by_its_number(tmp_path, as_large, line, message, row):
    lines = cohort()
    lines.insert(row - 1, line)
    as_large()
    with pytest.raises(UserError, match=message.format(row)):
        table_of(written(tmp_path / "a.csv", "\n".join(lines)))


def test_reading_can_be_cancelled(tmp_path, as_large):
    def cancel(_done):
        raise Cancelled

    as_large()
    with pytest.raises(Cancelled):
        read_grid(written(tmp_path / "a.csv", "\n".join(cohort())), Layout(), cancel)
