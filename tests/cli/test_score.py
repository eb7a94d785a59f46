import subprocess
import sys
import tempfile

import pytest
from openpyxl import load_workbook

from tests.cli.cohort import OUTCOME, altered, read_rows, write_rows
from tests.spreadsheets.samples import CLEAN, table_of, written

CASE = ["age=60", "CRP=4.5 µg/mL", "self-harm=severe"]
RISK = 0.608852583
CASES = """ID,Age,CRP (µg/mL),Self-harm,Note
007,60,4.5,Severe,=1+1
7,4o,4.5,Severe,#N/A
008,60,4.5,Extreme,a<b & c
009,60,,Severe,-5%
010,110,4.5,Severe,
"""


def test_one_case(clinpred, readmission):
    result = clinpred("score", readmission, "--json", *CASE)
    assert result["risk"]["estimate"] == pytest.approx(RISK)
    assert isinstance(result["warnings"], list)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*CASE[:2], "self-harm=Extreme"], "never seen “Extreme”"),
        (["age=1,500", *CASE[1:]], "could mean"),
        (CASE[1:], "no value for Age"),
        ([*CASE, "Age=61"], "twice"),
        ([*CASE, "height=2"], "no input"),
        ([*CASE, "tall"], "NAME=VALUE"),
        (["--cases", CLEAN], "--out"),
    ],
)
def test_a_bad_case_gets_no_number(clinpred, readmission, values, message):
    assert message in clinpred("score", readmission, *values, fails=True)


def test_one_case_loads_no_heavy_library(readmission):
    program = (
        "import sys; from clinpred_desktop.__main__ import main; code = main(); "
        "heavy = {'pandas', 'scipy', 'sklearn', 'matplotlib'} & {*sys.modules}; "
        "sys.exit(code or heavy or 0)"
    )
    subprocess.run([sys.executable, "-c", program, "score", readmission, *CASE], check=True)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_sheet(clinpred, readmission, tmp_path, monkeypatch, suffix):
    cases, out = written(tmp_path / "cases.csv", CASES), tmp_path / f"out.{suffix}"
    # With no temporary folder, any attempt to put rows there fails.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    result = clinpred("score", readmission, "--cases", cases, "--out", out)
    assert (result["rows_read"], result["rows_scored"]) == (5, 2)
    assert cases.read_text("utf-8") == CASES

    if suffix == "csv":
        rows = read_rows(out)
        assert [row["Note"] for row in rows[:4]] == ["'=1+1", "#N/A", "a<b & c", "-5%"]
    else:
        sheet = load_workbook(out).worksheets[0]
        assert [(cell.value, cell.data_type) for cell in sheet["E"][1:4]] == [
            (text, "s") for text in ("=1+1", "#N/A", "a<b & c")
        ]
        names, *values = sheet.values
        rows = [dict(zip(names, row, strict=True)) for row in values]
    assert [row["ID"] for row in rows[:2]] == ["007", "7"]
    assert float(rows[0]["Risk"]) == pytest.approx(RISK)
    for row, reason in zip(rows[1:4], ["“4o”", "“Extreme”", "CRP is missing"], strict=True):
        assert reason in row["Why not scored"]
        assert not any(row[name] for name in ("Risk", "Lower 95%", "Upper 95%", "Band"))
    assert "Extrapolation" in rows[4]["Caution"]
    assert len(table_of(out)) == 5


def test_a_german_sheets_thousands_stay_thousands(clinpred, readmission, tmp_path):
    text = "Age;CRP;Self-harm;Cost\n60;4,5;Severe;1.250\n61;3,2;Mild;1.980,5\n"
    out = tmp_path / "out.xlsx"
    clinpred("score", readmission, "--cases", written(tmp_path / "a.csv", text), "--out", out)
    assert load_workbook(out).worksheets[0]["D2"].value == 1250


def test_a_target_that_cannot_be_written(clinpred, readmission, tmp_path):
    cases = written(tmp_path / "cases.csv", CASES)
    for name in ("open.xlsx", "~$open.xlsx", "locked.csv"):
        (tmp_path / name).write_text("kept")
    (tmp_path / "locked.csv").chmod(0o444)
    for name, message in {
        "cases.csv": "the file being read",
        "open.xlsx": "open in Excel",
        "locked.csv": "read-only",
        "nowhere/out.csv": "folder",
        "out.pdf": "neither",
    }.items():
        arguments = ["--cases", cases, "--out", tmp_path / name]
        assert message in clinpred("score", readmission, *arguments, fails=True)
    assert (tmp_path / "open.xlsx").read_text() == (tmp_path / "locked.csv").read_text() == "kept"


@pytest.fixture
def score_rows(clinpred, model, tmp_path):
    def command(rows, fails=False):
        cases = write_rows(tmp_path / "cases.csv", rows)
        return clinpred(
            "score", model, "--cases", cases, "--out", tmp_path / "out.csv", fails=fails
        )

    return command


def test_another_unit_is_refused(fit, score_rows, tmp_path):
    path = altered(tmp_path / "a.csv", lambda n, _: {"EF": f"{30 + n % 40}%"})
    fit(path, *OUTCOME, "--predictor", "EF", "CRP")
    assert "is in mg/dL" in score_rows([{"EF": 55, "CRP (mg/dL)": 3}], fails=True)
    for name in ("EF", "EF (%)"):
        assert "fractions" in score_rows([{name: 0.55, "CRP": 3}], fails=True)


def test_a_level_that_the_model_knows_is_not_doubted(fit, score_rows, tmp_path):
    levels = ["N", "Prone", "Pronate"]
    path = altered(tmp_path / "a.csv", lambda n, _: {"Lie": levels[n % 3]})
    fit(path, *OUTCOME, "--predictor", "Lie")
    for lies in (["Prone"] * 9 + ["Pronate"], ["N"]):
        assert score_rows([{"Lie": lie, "Bed": 1} for lie in lies])["rows_scored"] == len(lies)
