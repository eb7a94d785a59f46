import pytest

from clinpred_desktop.cli.main import run
from tests.cli.cohort import READMISSION, altered
from tests.spreadsheets.samples import CLEAN, written

MEASURES = {"auc", "brier", "calibration_intercept", "calibration_slope", "oe_ratio", "ici"}
ESTIMATE = {"estimate", "lower", "upper"}


@pytest.fixture
def validate_risks(clinpred, tmp_path):
    def command(risks, outcomes, *options, fails=False):
        rows = [f"{risk},{outcome}" for risk, outcome in zip(risks, outcomes, strict=True)]
        path = written(tmp_path / "risks.csv", "\n".join(["risk,died", *rows]))
        question = ["--outcome", "died", "--event", "1", *options]
        return clinpred("validate", "--risk-column", "risk", path, *question, fails=fails)

    return command


def test_a_model_and_its_own_column_of_risks_agree(clinpred, readmission, tmp_path):
    result = clinpred("validate", readmission, "--threshold", "30%", CLEAN)
    assert (result["rows_used"], result["basis"]) == (120, "apparent")
    assert result["measures"].keys() == MEASURES
    assert all(figure.keys() == ESTIMATE for figure in result["measures"].values())
    [row] = result["thresholds"]
    assert (row["threshold"], row["tp"] + row["fn"], row["fp"] + row["tn"]) == (0.3, 45, 75)
    assert row["net_benefit"].keys() == ESTIMATE

    scored = tmp_path / "scored.xlsx"
    clinpred("score", readmission, "--cases", CLEAN, "--out", scored)
    question = ["--outcome", "Readmitted", "--event", "Yes", "--threshold", "0.3"]
    column = clinpred("validate", "--risk-column", "Risk", scored, *question)
    for key in MEASURES:
        assert column["measures"][key] == pytest.approx(result["measures"][key], abs=1e-6)


def test_the_wrong_event_level_is_a_warning_and_never_a_flip(validate_risks):
    result = validate_risks([0.9, 0.8, 0.2, 0.1], [0, 0, 1, 1])
    assert result["measures"]["auc"]["estimate"] == 0
    assert "event" in " ".join(result["warnings"])


def test_risks_of_exactly_0_and_1(validate_risks):
    result = validate_risks([0, 0.2, 0.8, 1], [1, 0, 1, 1])
    assert result["measures"]["brier"]["estimate"] == pytest.approx(0.27)


def test_a_risk_at_the_threshold_is_positive(validate_risks):
    result = validate_risks(["35%", "10%"], [1, 0], "--threshold", "0.35")
    assert result["thresholds"][0]["tp"] == 1


def test_bare_percentages_are_not_risks(validate_risks):
    assert "not a risk in rows 2 and 3" in validate_risks([35, 10], [1, 0], fails=True)


def test_an_unseen_level_is_left_out_by_name(clinpred, readmission, tmp_path):
    path = altered(tmp_path / "a.csv", lambda n, _: {"Self-harm": "Extreme"} if n < 4 else {})
    result = clinpred("validate", readmission, path)
    assert (result["rows_used"], result["basis"]) == (118, "external")
    assert "“Extreme”, which this model has never seen (2 rows)" in " ".join(result["warnings"])


def test_incomplete_rows_need_a_choice(clinpred, readmission, tmp_path):
    path = altered(tmp_path / "a.csv", lambda n, _: {"Age": ""} if n < 4 else {})
    assert "--missing" in clinpred("validate", readmission, path, fails=True)
    assert clinpred("validate", readmission, path, "--missing", "impute")["rows_used"] == 120


def test_the_commands_also_speak_in_words(model, tmp_path, capsys):
    for arguments, words in (
        (["inspect", CLEAN], "120 rows and 8 columns"),
        (["fit", CLEAN, *READMISSION, "--resamples", 4, "--out", model], "Odds ratios"),
        (["score", model, "Age=60", "CRP=4.5", "Self-harm=Severe"], "61"),
        (["validate", model, CLEAN, "--report", tmp_path / "report.xlsx"], "AUC"),
    ):
        assert run([*map(str, arguments)]) == 0
        assert words in capsys.readouterr().out
