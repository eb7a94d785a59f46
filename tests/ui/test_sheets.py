"""Reading, correcting and questioning a sheet, in the window."""

import json
import zipfile
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.ui.sheets.questions import Question
from tests.support import SPREADSHEETS, data_file

EXPECTED = json.loads((SPREADSHEETS / "expected.json").read_text(encoding="utf-8"))["logistic"]
CLEAN = SPREADSHEETS / "same" / "clean.csv"


def ask_about_readmission(user, path):
    build = user.open_in_build(path)
    age = "age" if "spellings" in path.name else "Age"
    user.ask(build, "Readmitted", "Yes", age, "CRP", "Self-harm")
    return build


def questions(widget):
    return [question for question in widget.findChildren(Question) if question.isVisible()]


def cells(build, column, rows=3):
    return [build.data.page.preview.cells.index(row, column).data().strip() for row in range(rows)]


def select(user, build, column):
    preview = build.data.page.preview
    preview.view.setCurrentIndex(preview.cells.index(0, column))
    user.until(lambda: preview.panel.shown is build.build.sheet.table.columns[column])
    return preview.panel


@pytest.mark.parametrize("path", sorted((SPREADSHEETS / "same").iterdir()), ids=lambda p: p.name)
def test_each_form_of_the_cohort_gives_the_same_risk_with_no_question(user, path):
    model = user.fit(ask_about_readmission(user, path)).model
    inputs = {model.input(name): str(value) for name, value in EXPECTED["case"].items()}
    risk = model.predict(repeated({i.name: i.parse(text) for i, text in inputs.items()}, 1))
    found = {name: getattr(risk, name)[0] for name in EXPECTED["risk"]}
    assert found == pytest.approx(EXPECTED["risk"], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "asked", "answer", "rows"),
    [
        ("age-999.csv", "Age: 999 in rows 7, 32 and 79", "Treat as missing", 117),
        ("below-detection.csv", "“<0.5” in rows 10 and 66", "Use half, 0.25", 120),
        ("letter-in-number.csv", "Age: “4o” in row 14", "It is 40", 120),
        ("comma-among-points.csv", "“1,250” in row 22", "It is 1.25", 120),
        ("two-age-columns.csv", "Age: columns D and F", "Use column D", 120),
    ],
)
def test_a_doubt_stops_the_fit_until_it_is_answered(user, name, asked, answer, rows):
    build = ask_about_readmission(user, SPREADSHEETS / "ask" / name)
    user.sees(asked, build.question)
    assert not build.onward.isEnabled()
    [question] = questions(build.question)
    user.click(next(choice for choice in question.choices if choice.text() == answer))
    if rows < 120:
        user.sees("Loses 3 rows of 120", build)
        user.click(build.question.review.options["drop"])
    model = user.fit(build).model
    assert model.provenance.rows == rows
    assert model.input("Age").seen.highest < 90


def test_uncalculated_formulas_are_named_as_such(user):
    build = ask_about_readmission(user, SPREADSHEETS / "ask" / "formulas-never-calculated.xlsx")
    user.sees("Age: the formulas in rows 2, 3", build.question)
    assert not build.onward.isEnabled()


def test_a_third_outcome_must_be_placed(user):
    build = ask_about_readmission(user, SPREADSHEETS / "ask" / "third-outcome.csv")
    user.sees("“Transferred”, in rows 4 and 11", build.question)
    buttons = build.question.review.findChildren(QPushButton)
    user.click([button for button in buttons if button.text() == "Leave out"][-1])
    assert user.fit(build).model.provenance.rows == 118


def test_a_doubt_in_an_unused_column_stops_nothing(user):
    build = user.open_in_build(SPREADSHEETS / "ask" / "age-999.csv")
    user.click(build.data.page.preview.only_doubts)
    user.sees("Showing 3 of 120", build)
    assert cells(build, 3) == ["? 999"] * 3
    user.ask(build, "Readmitted", "Yes", "CRP")
    assert user.fit(build).model.provenance.rows == 120


def test_imputing_keeps_every_row(user):
    build = user.open_in_build(CLEAN)
    user.ask(build, "Readmitted", "Yes", "Age", "Weight")
    user.sees("5 rows have no value for Weight", build)
    assert not build.onward.isEnabled()
    user.click(build.question.review.options["impute"])
    assert user.fit(build).model.provenance.rows == 120


def test_the_table_sorts_and_filters_and_keeps_the_sheets_row_numbers(user):
    build = user.open_in_build(data_file("asah.csv"))
    preview = build.data.page.preview
    for _ in range(2):
        preview.view.horizontalHeader().sectionClicked.emit(6)
    user.until(lambda: cells(build, 6, 1) == ["419.19"])
    assert preview.cells.headerData(0, Qt.Orientation.Vertical) == "56"
    select(user, build, 1)
    user.type(preview.filter, "poor")
    user.sees("Showing 41 of 113", build)


def test_codes_become_labelled_merged_ordered_levels_and_undo_takes_it_back(user, asah):
    build = user.open_in_build(asah)
    user.pick(select(user, build, 4).kind, "Ordered category")
    sheet = build.build.sheet
    for old, new in (("1", "Good"), ("2", "Good"), ("3", "Bad"), ("4", "Bad"), ("5", "Bad")):
        user.until(lambda old=old: old in sheet.table.columns[4].levels and not sheet.job.busy)
        name = next(n for n in select(user, build, 4).names if n.text() == old)
        user.type(name, new)
        user.press(Qt.Key.Key_Return)
    user.until(lambda: sheet.table.columns[4].levels == ("Good", "Bad"))
    buttons = select(user, build, 4).findChildren(QPushButton)
    user.click([b for b in buttons if b.accessibleName() == "Move Bad up"][-1])
    user.until(lambda: sheet.table.columns[4].levels == ("Bad", "Good"))
    user.click(build.data.page.undo)
    user.until(lambda: sheet.table.columns[4].levels == ("Good", "Bad"))
    user.ask(build, "outcome", "Poor", "wfns")
    assert user.fit(build).model.input("wfns").counts == (71, 42)


def test_rows_are_restricted_and_columns_derived(user, tmp_path):
    path = tmp_path / "stays.csv"
    rows = [f"{10 + n},2024-01-01,2024-01-{2 + n * 7 % 20:02}" for n in range(40)]
    path.write_text("\n".join(["Age,Admitted,Left", *rows]))
    build = user.open_in_build(path)
    user.click(build.data.page.restrict)
    dialog = user.dialog("Restrict")
    user.type(dialog.value, "18")
    user.click(dialog.primary)
    user.sees("32 of 40 rows", build)
    user.menu(build.data.page.derive, "Time between")
    dialog = user.dialog("Time between")
    user.type(dialog.name, "Stay")
    user.click(dialog.primary)
    user.until(lambda: build.data.page.preview.cells.columnCount() == 4)
    assert cells(build, 3) == ["1", "8", "15"]
    user.menu(build.data.page.derive, "Yes or no")
    dialog = user.dialog("Yes or no")
    user.pick(dialog.column, "Stay")
    user.type(dialog.value, "11")
    user.type(dialog.name, "Long stay")
    user.click(dialog.primary)
    user.sees("5 columns", build)
    user.ask(build, "Long stay", "Yes", "Age")
    origin = user.fit(build).model.provenance
    assert (origin.rows, origin.events) == (32, sum(n * 7 % 20 >= 10 for n in range(8, 40)))


def test_the_header_and_encoding_can_be_corrected(user, tmp_path):
    path = tmp_path / "ward.csv"
    path.write_bytes("a,b\nГород,Возраст\nОмск,50\nТула,60\n".encode("cp1251"))
    build = user.go("Build")
    user.drop(path)
    user.until(lambda: build.build.sheet.table or build.build.sheet.unread)
    user.click(build.data.page.layout_button if build.build.sheet.table else build.data.correct)
    dialog = user.dialog("How the file")
    user.pick(dialog.encoding, "Cyrillic")
    user.type(dialog.header, "2")
    user.click(dialog.primary)
    user.until(lambda: build.data.page.preview.cells.rowCount() and cells(build, 0, 1) == ["Омск"])


def test_what_was_set_aside_or_changed_is_listed(user):
    build = user.open_in_build(SPREADSHEETS / "same" / "title-gaps-footer.xlsx")
    user.sees("Set aside row 127", build)
    user.drop(SPREADSHEETS / "same" / "mixed-spellings.csv")
    user.sees("mixed-spellings.csv", build)
    user.click(build.data.page.changes)
    assert "“Y” was read as Yes in rows" in user.dialog("What was read").text.toPlainText()


def test_pasted_cells_open_and_a_damaged_file_leaves_them_alone(user, tmp_path):
    QGuiApplication.clipboard().setText("ID\tCRP\n007\t1,5\n7\t2,25\n")
    build = user.go("Build")
    user.click(build.data.paste)
    user.sees("2 rows, 2 columns", build)
    (tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04 cut short")
    user.drop(tmp_path / "broken.xlsx")
    user.sees("broken.xlsx is damaged", build)
    assert (cells(build, 0, 2), cells(build, 1, 2)) == (["007", "7"], ["1.5", "2.25"])


def test_a_stray_cell_is_listed_in_the_report_but_never_stored(user, tmp_path, home):
    path = tmp_path / "slip.csv"
    path.write_text(CLEAN.read_text("utf-8").replace(",84,", ",see MRN-ABC,", 1), "utf-8")
    build = ask_about_readmission(user, path)
    user.until(lambda: questions(build.question))
    user.type(questions(build.question)[0].typed, "84")
    user.click(questions(build.question)[0].findChildren(QPushButton)[-1])
    assert "MRN-ABC" in user.fit(build).report(None).model_dump_json()
    user.click(build.steps[-1])
    user.click(build.saving.save)
    user.sees("is in the library", build)
    [model] = home.rglob("*.clinpred")
    stored = [
        zipfile.ZipFile(model).read("model.json"),
        *map(Path.read_bytes, home.rglob("*.json")),
    ]
    assert len(stored) > 1 and not any(b"mrn-abc" in data.lower() for data in stored)
