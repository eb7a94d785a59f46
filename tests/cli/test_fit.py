import pytest

from tests.cli.cohort import OUTCOME, READMISSION, altered, read_rows, write_rows
from tests.spreadsheets.samples import CLEAN
from tests.support import data_file

ESTIMATE = {"estimate", "lower", "upper"}


def test_whickham_interaction_matches_r(clinpred, fit, model):
    # R: glm(outcome == "Dead" ~ age * smoker, binomial), with a Wald interval on the log odds.
    question = [
        "--outcome",
        "outcome",
        "--event",
        "Dead",
        "--predictor",
        "age",
        "--predictor",
        "smoker",
    ]
    result = fit(data_file("whickham.csv"), *question, "--interaction", "age:smoker")
    assert (result["rows_used"], result["method"]) == (1314, "logistic")
    assert isinstance(result["warnings"], list)
    for key in ("auc", "calibration_slope", "brier"):
        assert result["validation"][key].keys() == ESTIMATE
    risk = clinpred("score", model, "age=50", "smoker=Yes")["risk"]
    assert risk == pytest.approx(
        {"estimate": 0.238383, "lower": 0.197260, "upper": 0.285036}, abs=1e-6
    )


def test_incomplete_rows_need_a_choice(fit):
    arguments = [CLEAN, *READMISSION, "Weight"]
    message = fit(*arguments, fails=True)
    assert "5 rows have no value for Weight" in message and "--missing drop" in message
    assert fit(*arguments, "--missing", "drop")["rows_used"] == 115
    assert fit(*arguments, "--missing", "impute")["rows_used"] == 120


def test_outcomes_are_never_imputed(fit, tmp_path):
    path = altered(tmp_path / "a.csv", lambda n, _: {"Readmitted": ""} if n < 5 else {})
    result = fit(path, *READMISSION, "--missing", "impute")
    assert result["rows_used"] == 117
    assert "Left out: no Readmitted (3 rows)." in result["warnings"]


def test_restrictions_are_counted_and_kept(clinpred, fit, model):
    wanted = sum(int(row["Age"]) >= 50 and row["Site"] != "Évry" for row in read_rows())
    result = fit(CLEAN, *READMISSION, "--where", "age >= 50", "--where", "Site!=évry")
    assert result["rows_used"] == clinpred("validate", model, CLEAN)["rows_used"] == wanted


def test_a_derived_outcome_does_not_stop_new_patients_being_scored(clinpred, fit, model, tmp_path):
    question = ["--cutoff", "Bad=Self-harm>=Mild", "--outcome", "Bad", "--event", "Yes"]
    assert fit(CLEAN, *question, "--predictor", "Age")["events"] == 63
    for harm in ("", "None"):
        cases = write_rows(tmp_path / "new.csv", [{"Age": 50, "Self-harm": harm}])
        result = clinpred("score", model, "--cases", cases, "--out", tmp_path / "out.csv")
        assert result["rows_scored"] == 1


@pytest.mark.parametrize(
    ("value", "finding"),
    [
        (lambda n, row: int(row["Age"]) * 12 + n % 3, "Age and X are nearly collinear"),
        (lambda n, row: "C" if n < 6 else "AB"[n % 2], "fewer than 5 rows at “C”"),
        (lambda n, row: 7500 if n == 9 else 60 + n % 30, "X is far from the rest in row 9"),
        (lambda n, row: n % 3 + 1, "If its values are codes"),
        (
            lambda n, row: "" if row["Readmitted"] == "Yes" and n % 3 == 0 else n % 17,
            "X is missing for",
        ),
    ],
)
def test_checks_of_a_predictor(fit, tmp_path, value, finding):
    path = altered(tmp_path / "a.csv", lambda n, row: {"X": value(n, row)})
    result = fit(path, *OUTCOME, "--predictor", "Age", "X", "--missing", "drop")
    assert finding in " ".join(result["warnings"])


@pytest.mark.parametrize(
    ("value", "message"),
    [(lambda row: 5, "X is constant"), (lambda row: 2 * int(row["Age"]), "collinear")],
)
def test_a_predictor_that_adds_nothing_is_refused(fit, tmp_path, value, message):
    path = altered(tmp_path / "a.csv", lambda _, row: {"X": value(row)})
    assert message in fit(path, *OUTCOME, "--predictor", "Age", "X", fails=True)


def test_copied_rows_and_repeated_patients(fit, tmp_path):
    rows = read_rows()
    path = write_rows(tmp_path / "a.csv", rows + rows[:2])
    warnings = " ".join(fit(path, *READMISSION)["warnings"])
    assert "2 rows repeat an earlier row exactly (rows 122 and 123)" in warnings
    assert "Patient ID repeats in 2 rows" in warnings
    named = fit(path, *READMISSION, "--patient", "patient id")
    assert "Patient ID repeats" not in " ".join(named["warnings"])


def test_007_and_7_are_two_patients(fit, tmp_path):
    path = altered(tmp_path / "a.csv", lambda n, _: {"Patient ID": "7"} if n == 3 else {})
    assert "repeat" not in " ".join(fit(path, *READMISSION)["warnings"])


def test_a_predictor_that_gives_the_outcome_away_is_flagged(fit):
    asah = [data_file("asah.csv"), "--outcome", "outcome", "--event", "Poor"]
    assert "gos6 may give" in " ".join(fit(*asah, "--predictor", "age", "gos6")["warnings"])
    flchain = [data_file("flchain.csv"), "--outcome", "death", "--event", "1"]
    message = fit(*flchain, "--predictor", "age", "chapter", "--missing", "drop", fails=True)
    assert "chapter may give the outcome away" in message


def test_a_duration_that_runs_backwards_is_flagged(fit, tmp_path):
    path = altered(tmp_path / "a.csv", lambda *_: {"Left": "2024-12-24"})
    result = fit(path, *OUTCOME, "--duration", "Stay=Seen on:Left:weeks", "--predictor", "Stay")
    assert "Stay ends before it starts in row 121. Check those dates." in result["warnings"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--predictor", "Wieght"], "Did you mean “Weight”"),
        (["--predictor", "Patient ID"], "cannot be a predictor"),
        (["--predictor", "Readmitted"], "is the outcome"),
        (["--outcome", "Age"], "too many for an outcome with levels"),
        (["--spline", "Age:2"], "knots"),
        (["--spline", "Age:many"], "knots"),
        (["--spline", "Self-harm"], "is a category"),
        (["--log", "Weight"], "not a predictor"),
        (["--log", "Age:-90"], "no logarithm"),
        (["--interaction", "Age"], "COL:COL"),
        (["--interaction", "Age:Age"], "two different"),
        (["--method", "magic"], "magic"),
        (["--seed", "-1"], "--seed"),
        (["--band", "20%:High"], "start at 0"),
        (["--band", "high"], "START:NAME"),
        (["--name", " "], "needs a name"),
        (["--where", "Age"], "cannot be understood"),
        (["--where", "Agee>5"], "no column"),
        (["--where", "Age>old"], "not a number"),
        (["--where", "Age>500"], "No rows"),
        (["--where", "Site>Köln"], "no order"),
        (["--where", "Site!=Koln"], "no level"),
        (["--cutoff", "Age=Weight>5"], "already a column"),
        (["--duration", "Stay=Seen on:Seen on:moons"], "START:END:UNIT"),
        (["--answer", "Age"], "COL:TEXT=VALUE"),
        (["--answer", "Age:@500=40"], "Row 500"),
        (["--header-row", "0"], "Row 0"),
        (["--encoding", "klingon"], "klingon"),
        (["--encoding", "ascii"], "not ascii text"),
        (["--report", "report.txt"], ".xlsx"),
        (["--out", CLEAN], "the file being read"),
        (["--colour"], "--help"),
    ],
)
def test_a_bad_option_gets_one_message(fit, model, options, message):
    assert message in fit(CLEAN, *READMISSION, *options, fails=True)
    assert not model.exists()


def test_the_event_must_be_named_and_exist(fit):
    arguments = [CLEAN, "--outcome", "Readmitted", "--predictor", "Age"]
    assert "--event: No or Yes" in fit(*arguments, fails=True)
    assert "no level “Dead”" in fit(*arguments, "--event", "Dead", fails=True)
    assert "no level “Ded”" in fit(*arguments, "--event", "Yes", "--event", "Ded", fails=True)
