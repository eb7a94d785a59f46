"""Slips and odd data, for every kind of outcome. Each gets one message, and never a model."""

import pytest

from tests.cli.cohort import mixed_rows, write_rows

EVENT = "--outcome y --event Yes "
TIMED = EVENT + "--time years "
ORDERED = "--outcome level --order Mild,Moderate,Severe"
ROWS = [
    row
    | {"level": other["y"], "same": 3, "empty": "", "back": row["years"] - 1}
    | {"huge": row["marker"] * 1e200, "tiny": row["marker"] * 1e-200}
    for row, other in zip(mixed_rows("survival", 100), mixed_rows("ordered", 100), strict=True)
]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outcome same", "the same in every row"),
        ("--outcome empty", "empty in every row"),
        ("--outcome huge", "above 10^15"),
        (EVENT + "--predictor huge", "above 10^15"),
        ("--outcome tiny", "too small"),
        (EVENT + "--predictor tiny", "too small"),
        ("--outcome sodium --method logistic", "too many for an outcome with levels"),
        ("--outcome sodium --leave-out 140", "--leave-out is for"),
        ("--outcome sodium --band 140:High", "must have no start"),
        ("--outcome level --leave-out Mlid", "no level “Mlid”"),
        ("--outcome level --leave-out Mild --leave-out Severe", "fewer than two"),
        ("--outcome level --order Mild", "fewer than two"),
        ("--outcome level --order Mild,Severe", "“Moderate” in rows"),
        ("--outcome level --method ordinal", "In what order"),
        ("--outcome level --higher-is worse", "--higher-is is for"),
        (ORDERED + ",Dead --concern Dead", "No row used is “Dead”"),
        (TIMED + "--horizon 50", "No one is still followed at 50"),
        (TIMED + "--horizon 0.001", "Too few events"),
        (TIMED + "--horizon 2,4", "one horizon or two"),
        (TIMED + "--horizon 2 --method forest", "Choose base-rate or cox"),
        (EVENT + "--time back --horizon 2", "back is negative in rows"),
        (EVENT + "--no-event Yes", "is the event"),
        (EVENT + "--above 3", "--above is for"),
        (EVENT + "--mix 0.3", "--mix is for"),
        (EVENT + "--tuning-folds 1", "--tuning-folds is out of range"),
        (EVENT + "--test-share 0.1%", "no rows"),
        (EVENT + "--validation site --by same", "only one site"),
        (EVENT + "--validation time --by site", "no dates"),
    ],
)
def test_a_slip_is_named(fit, model, tmp_path, options, message):
    sheet = write_rows(tmp_path / "a.csv", ROWS)
    assert message in fit(sheet, "--predictor", "age", *options.split(), fails=True)
    assert not model.exists()


def test_a_level_that_nobody_has_is_said_to_be_left_out(clinpred, fit, model, tmp_path):
    result = fit(write_rows(tmp_path / "a.csv", ROWS), *f"{ORDERED},Dead".split())
    assert "No row used has “Dead”" in " ".join(result["warnings"])
    assert list(clinpred("score", model)["probabilities"]) == ["Mild", "Moderate", "Severe"]


def test_an_outcome_that_looks_like_codes_is_queried(fit, tmp_path):
    rows = [row | {"code": row["year"] - 2019} for row in ROWS]
    result = fit(write_rows(tmp_path / "a.csv", rows), "--outcome", "code", "--predictor", "age")
    assert "If its values are codes" in " ".join(result["warnings"])


def test_more_predictors_than_rows_need_a_penalty(fit, tmp_path):
    rows = [
        {"y": 3 * row["marker"]} | {f"x{i}": ROWS[(n + i) % 100]["marker"] for i in range(40)}
        for n, row in enumerate(ROWS[:25])
    ]
    question = [write_rows(tmp_path / "a.csv", rows), "--outcome", "y", "--predictor"]
    question += [*list(rows[0])[1:], "--folds", 3, "--repeats", 1, "--refits", 20]
    assert "or the LASSO" in fit(*question, fails=True)
    [effect] = fit(*question, "--method", "lasso", "--penalty", 0.1)["effects"]
    assert effect["predictor"] == "x0"


def test_validating_where_a_level_is_absent(clinpred, fit, model, tmp_path):
    fit(
        write_rows(tmp_path / "a.csv", ROWS), *f"{ORDERED} --concern Severe --predictor age".split()
    )
    sheet = write_rows(tmp_path / "b.csv", [row for row in ROWS if row["level"] != "Severe"])
    result = clinpred("validate", model, sheet, "--report", tmp_path / "report.xlsx")
    assert result["levels"]["Severe"]["auc"]["estimate"] is None
    assert "0 with the rarest level" in " ".join(result["warnings"])


def test_a_horizon_that_cannot_be_checked_is_named(clinpred, fit, model, tmp_path):
    fit(write_rows(tmp_path / "a.csv", ROWS), *f"{TIMED} --horizon 2 --horizon 5".split())
    sheet = write_rows(tmp_path / "b.csv", [row for row in ROWS if row["years"] < 4])
    assert "5 years was not checked" in " ".join(clinpred("validate", model, sheet)["warnings"])


def test_a_number_has_no_threshold_of_risk(clinpred, fit, model, tmp_path):
    sheet = write_rows(tmp_path / "a.csv", ROWS)
    fit(sheet, "--outcome", "sodium")
    assert "for a risk" in clinpred("validate", model, sheet, "--threshold", 0.2, fails=True)
