import pytest

from clinpred_desktop.errors import UserError
from tests.spreadsheets.samples import shown, table_of

HEADER = "Patient,Sex,Age,Weight"
PATIENTS = [f"P{n:02},{'FM'[n % 2]},{50 + n},{70 + n}.5" for n in range(12)]


def read(*lines):
    return table_of("\n".join(lines))


@pytest.mark.parametrize(
    "above",
    [
        ["Audit of admissions", ""],
        ["Exported:,2024-01-03", "By:,Ward 4"],
        ["Site,Leeds,North", "Year,2024", ""],
        [",Person,Measures,"],
        ["sep=,"],
    ],
)
def test_the_header_is_found_under(above):
    table = read(*above, HEADER, *PATIENTS)
    assert (table.sheet.header_row, len(table)) == (len(above) + 1, 12)
    assert [column.name for column in table.columns] == HEADER.split(",")


@pytest.mark.parametrize(
    "below",
    [
        ["Total,,666,912"],
        ["Mean,,55.5,76", "SD,,3.6,3.6", "Max,,61,81.5"],
        [",,666,912"],
        ["", "Exported by the records office"],
        ["End of report"],
        ["", "(12 rows affected)"],
        ["Total patients: 12"],
    ],
)
def test_footers_are_set_aside_visibly(below):
    table = read(HEADER, *PATIENTS, *below)
    assert len(table) == 12
    assert str(13 + len(below)) in table.sheet.notes[0]


@pytest.mark.parametrize(
    "lines",
    [
        ["ID,Age,Died", *(f"SD-{n:03},{50 + n},{n % 2}" for n in range(12))],
        ["Name,Age,Died", "Ann Roe,50,1", "Bo Li,61,0", "Min Lee,72,0", "Max Weber,44,1"],
        ["Name,Age,Died", "Ann,50,1", "Bo,61,0", "Cy,72,0", "Max,44,1"],
        ["Operation,Age,Died", "Hemi,50,1", "Hemi,61,0", "Total hip replacement,44,1"],
        ["Operation,Age,Died", "Total,50,1", "Hemi,61,0", "Hemi,63,0", "Total,44,1"],
        ["Operation,Age,Died", "Partial,50,1", "Subtotal colectomy,61,0", "Partial,44,1"],
        ["ID,Operation,Age", "1,Partial,50", "2,Subtotal,", "3,Total,44"],
        ["Hip,Age,Died", "Total,,1", "Hemi,61,0", "Total,63,0", "Hemi,44,1"],
        ["Smoker,Age", "Y,50", "Y,61", "N,44"],
        ["Smoker,Age", "Y,50", "N,61", "N,440"],
        [HEADER, *PATIENTS, "", "P12,,,"],
        ["ID,Hb,CRP", "P0,pending,pending", *(f"P{n},1{n},{n}.5" for n in range(1, 9))],
        ["Hb,CRP", "not done,not done", *(f"1{n},{n}.5" for n in range(1, 9))],
        ["Sex,Smoker,Died", "F,Yes,No", "M,No,No", "F,No,Yes"],
        [",Sex,Age", "a,F,", "b,M,61", "c,F,72"],
    ],
)
def test_no_patient_is_set_aside(lines):
    table = read(*lines)
    assert (len(table), table.sheet.notes) == (len([*filter(None, lines)]) - 1, [])


def test_a_rule_under_the_header_is_no_patient():
    assert len(read(HEADER, "-------,---,---,------", *PATIENTS)) == 12


def test_a_row_of_units_gives_the_units():
    table = read(HEADER, ",,years,(kg)", *PATIENTS)
    assert (len(table), table.column("Weight").typed.unit) == (12, "kg")


@pytest.mark.parametrize("line", [HEADER, "Subtotal,,315,438", "Leeds total,,315,438"])
def test_repeated_headers_and_subtotals_are_not_patients(line):
    table = read(HEADER, *PATIENTS[:6], line, *PATIENTS[6:])
    assert table.rows.tolist() == [*range(2, 8), *range(9, 15)]


def test_a_value_that_shifts_its_row_is_refused():
    with pytest.raises(UserError, match="Row 4 has more cells"):
        read(HEADER, *PATIENTS[:2], "P99,F,50,70,5", *PATIENTS[2:])


def test_a_stray_quotation_mark_cannot_swallow_rows():
    with pytest.raises(UserError, match="Row 2 has a quotation mark"):
        read("note,age", '"tired,50', "well,60", '"quite" well,70')


def test_quotation_marks_within_one_row_do_no_harm():
    table = read("note,age", '"tired" all day,50', '5" scar,60', '"two\nlines",70')
    assert shown(table.column("age")) == [50, 60, 70]


def test_a_sheet_without_names_is_refused():
    with pytest.raises(UserError, match="no row of column names"):
        read("1,50,0", "2,60,1")
