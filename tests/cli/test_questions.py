import json
import re

import numpy as np
import pytest

from tests.cli.cohort import OUTCOME, READMISSION, altered, read_rows, write_rows
from tests.spreadsheets.samples import shown, table_of
from tests.support import SPREADSHEETS

EXPECTED = json.loads((SPREADSHEETS / "expected.json").read_text("utf-8"))
ASK = SPREADSHEETS / "ask"


@pytest.mark.parametrize("path", sorted((SPREADSHEETS / "same").iterdir()), ids=lambda p: p.name)
def test_every_way_of_saving_the_cohort_gives_the_same(clinpred, fit, model, path):
    found = clinpred("inspect", path)
    columns = {column["name"].casefold(): column for column in found["columns"]}
    assert found["rows"] == EXPECTED["rows"]
    assert not [warning for warning in found["warnings"] if "Answer with" in warning]
    assert sorted(columns["site"]["levels"]) == EXPECTED["sites"]
    levels = columns["self-harm"]["levels"]
    assert {level.capitalize(): n for level, n in levels.items()} == EXPECTED["self_harm"]
    assert columns["seen on"]["summary"].startswith(EXPECTED["first_seen_on"])
    weights = table_of(path).column("Weight").values
    assert {"missing": np.isnan(weights).sum(), "mean": np.nanmean(weights)} == pytest.approx(
        EXPECTED["weight"]
    )
    assert shown(table_of(path).column("Patient ID"))[0] == EXPECTED["first_patient_id"]

    assert fit(path, *READMISSION)["events"] == EXPECTED["events"]
    case = [f"{name}={value}" for name, value in EXPECTED["logistic"]["case"].items()]
    risk = clinpred("score", model, *case)["risk"]
    assert risk == pytest.approx(EXPECTED["logistic"]["risk"], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "column", "where", "rows_used"),
    [
        ("age-999.csv", "Age", "rows 7, 32 and 79", [117, 120]),
        ("below-detection.csv", "CRP (µg/mL)", "rows 10 and 66", [120, 120, 118]),
        ("letter-in-number.csv", "Age", "row 14", [120, 119]),
        ("comma-among-points.csv", "CRP (µg/mL)", "row 22", [120, 120, 119]),
        ("third-outcome.csv", "Readmitted", "rows 4 and 11", [120, 120, 118]),
        ("two-age-columns.csv", "Age", "columns D and F", [120, 115]),
    ],
)
def test_a_doubt_stops_the_fit_and_each_offered_answer_works(fit, name, column, where, rows_used):
    arguments = [ASK / name, *READMISSION, "--missing", "drop"]
    message = fit(*arguments, fails=True)
    assert f"{column}:" in message and where in message
    offered = re.findall(r'(--[a-z-]+) "([^"]+)"', message)
    assert [fit(*arguments, *answer)["rows_used"] for answer in offered] == rows_used


def test_uncalculated_formulas_are_not_merely_empty(fit):
    message = fit(ASK / "formulas-never-calculated.xlsx", *READMISSION, fails=True)
    assert "Age: the formulas in rows 2, 3" in message and "Excel" in message


@pytest.mark.parametrize("name", ["age-999.csv", "below-detection.csv", "two-age-columns.csv"])
def test_a_doubt_in_an_unused_column_stops_nothing(fit, name):
    assert fit(ASK / name, *OUTCOME, "--predictor", "Self-harm")["rows_used"] == 120


def test_answers_about_values_are_kept_with_the_model(clinpred, fit, model, tmp_path):
    fit(ASK / "age-999.csv", *READMISSION, "--answer", "Age:999=missing", "--missing", "drop")
    rows = [{"Years": row.pop("Age"), **row} for row in read_rows(ASK / "age-999.csv")]
    renamed = [write_rows(tmp_path / "next.csv", rows), "--column", "Age=Years"]
    for arguments in ([ASK / "age-999.csv"], renamed):
        assert clinpred("validate", model, *arguments, "--missing", "drop")["rows_used"] == 117


def test_answers_about_rows_are_not(clinpred, fit, model):
    path = ASK / "letter-in-number.csv"
    fit(path, *READMISSION, "--answer", "Age:@14=40")
    assert "row 14" in clinpred("validate", model, path, fails=True)


def test_the_place_of_a_third_outcome_is_kept(clinpred, fit, model):
    path = ASK / "third-outcome.csv"
    fit(path, *READMISSION, "--leave-out", "Transferred")
    assert clinpred("validate", model, path)["rows_used"] == 118


def test_day_against_month_is_asked_once_the_dates_are_used(clinpred, fit, model, tmp_path):
    def dates(number, _row):
        return {"In": "03/04/2020", "Out": f"{number % 8 + 5:02}/{number % 7 + 6:02}/2020"}

    path = altered(tmp_path / "a.csv", dates)
    fit(path, *READMISSION)
    stay = [*OUTCOME, "--duration", "Stay=In:Out:days", "--cutoff", "Long=Stay>150"]
    stay += ["--predictor", "Long"]
    assert "In:@dates=day-first" in fit(path, *stay, fails=True)
    fit(path, *stay, "--answer", "In:@dates=day-first", "--answer", "Out:@dates=day-first")
    assert clinpred("validate", model, path)["basis"] == "apparent"
