"""The test set, the history and replays, and models of a sample or of a judge."""

import pytest
from openpyxl import load_workbook

from clinpred_desktop.cli.main import run
from clinpred_desktop.scoring import model_file
from tests.cli.cohort import CASE, PREDICTORS, QUESTIONS, mixed_rows, quick, write_rows

ROWS = mixed_rows()
BINARY = [*QUESTIONS["binary"], *PREDICTORS]
TESTED = [*QUESTIONS["binary"], "--test-share", "20%"]


@pytest.fixture
def sheet(tmp_path):
    return write_rows(tmp_path / "a.csv", ROWS)


def cells(path):
    return [row for page in load_workbook(path).worksheets for row in page.values]


def rows_kept_back(report):
    [row] = [row for row in cells(report) if "Left out: kept back for the final test" in row]
    listed = [cell for cell in row if cell][-1]
    return {int(number) - 2 for number in listed.replace(" and", ",").split(",")}


@pytest.mark.parametrize("kind", QUESTIONS)
@pytest.mark.parametrize(
    ("scheme", "words"),
    [
        (["bootstrap"], "corrected for optimism"),
        (["out-of-bag"], "left out of 4 bootstrap"),
        (["loo", "--patient", "Patient ID"], "one patient at a time"),
        (["site", "--by", "site"], "each of 3 sites"),
        (["time", "--by", "year"], "each of 3 periods"),
    ],
)
def test_every_scheme_suits_every_outcome(fit, tmp_path, kind, scheme, words):
    rows = [row | {"Patient ID": f"P{n // 12}"} for n, row in enumerate(mixed_rows(kind))]
    options = [*QUESTIONS[kind], "--predictor", "age", "--refits", 20, "--validation", *scheme]
    assert words in fit(write_rows(tmp_path / "a.csv", rows), *options)["validation"]["basis"]


def test_the_test_rows_are_the_same_whatever_the_predictors(fit, tmp_path):
    rows = [row | {"sodium": ""} if n % 5 == 0 else row for n, row in enumerate(ROWS)]
    sheet, report, found = write_rows(tmp_path / "a.csv", rows), tmp_path / "r.xlsx", []
    for name in ("age", "sodium"):
        fit(sheet, *TESTED, "--predictor", name, "--missing", "drop", "--report", report)
        found.append(rows_kept_back(report))
    assert len(found[0]) == 60
    assert found[1] == {row for row in found[0] if row % 5}


@pytest.mark.parametrize("method", ["logistic", "lasso", "forest"])
def test_the_test_rows_have_no_say_in_the_model(fit, tmp_path, method):
    rows = [row | {"marker": ""} if n % 5 == 0 else row for n, row in enumerate(ROWS)]
    options = [*TESTED, *PREDICTORS, *quick(method), "--spline", "age:3", "--missing", "impute"]
    report = tmp_path / "r.xlsx"
    before = fit(write_rows(tmp_path / "a.csv", rows), *options, "--report", report)
    for row in rows_kept_back(report):
        rows[row] = rows[row] | {"age": 110 - rows[row]["age"], "sodium": 160}
    after = fit(write_rows(tmp_path / "a.csv", rows), *options)
    for key in ("fingerprint", "validation", "tuning"):
        assert after[key] == before[key]
    assert after["test"]["auc"] != before["test"]["auc"]


def test_a_second_look_is_labelled_and_the_same_model_again_is_not(fit, sheet, model):
    for _ in range(2):
        assert "opened once" in fit(sheet, *TESTED, "--predictor", "age")["test"]["basis"]
    for look, more in enumerate([["sex"], ["--seed", 2]], 2):
        result = fit(sheet, *TESTED, "--predictor", "age", *more)
        assert f"look {look}" in result["test"]["basis"]
        assert "no longer independent" in " ".join(result["warnings"])
        assert "no longer independent" in " ".join(model_file.load(model).provenance.notes)


def test_a_comparison_alone_does_not_open_the_test_set(clinpred, fit, sheet):
    result = clinpred("compare", sheet, *TESTED, *PREDICTORS, "--method", "logistic")
    assert result["rows_used"] == 240
    assert "opened once" in fit(sheet, *TESTED, "--predictor", "age")["test"]["basis"]


@pytest.mark.parametrize(("fitting", "checking"), [("drop", "impute"), ("impute", "drop")])
@pytest.mark.parametrize("method", ["logistic", "take-the-best"])
def test_the_development_sheet_is_known_whichever_rows_are_left_out(
    clinpred, fit, model, tmp_path, method, fitting, checking
):
    rows = [row | {"sex": ""} if n % 9 == 0 else row for n, row in enumerate(ROWS)]
    fit(write_rows(tmp_path / "a.csv", rows), *BINARY, *quick(method), "--missing", fitting)
    copy = write_rows(tmp_path / "copy.csv", rows)
    assert clinpred("validate", model, copy, "--missing", checking)["basis"] == "apparent"


@pytest.mark.parametrize("kind", QUESTIONS)
def test_a_replay_gives_the_same_model_and_a_newer_file_another(
    clinpred, fit, model, tmp_path, kind
):
    old = write_rows(tmp_path / "old.csv", mixed_rows(kind))
    new = write_rows(tmp_path / "new.csv", mixed_rows(kind, 400, seed=1))
    shaping = ["--spline", "sodium:3", "--where", "age>=25", "--refits", 20, "--seed", 7]
    first = fit(old, *QUESTIONS[kind], *PREDICTORS, *shaping, "--label", "age=Age at entry")
    [recorded] = clinpred("history")["runs"]
    out = ["--out", model]
    for origin in (model, recorded["id"]):
        again = clinpred("replay", origin, old, *out)
        assert again["fingerprint"] == first["fingerprint"]
        assert again["validation"] == first["validation"]
    later = clinpred("replay", model, new, *out)
    assert later["rows_used"] == sum(row["age"] >= 25 for row in mixed_rows(kind, 400, seed=1))
    assert later["fingerprint"] != first["fingerprint"]


def test_the_history_keeps_each_run_and_outlives_a_damaged_one(clinpred, fit, sheet, home, capsys):
    results = [fit(sheet, *BINARY, "--seed", seed) for seed in (3, 4)]
    next(home.rglob("run-*.json")).with_name("run-0.json").write_text("{")
    runs = clinpred("history")["runs"]
    assert [one["recipe"]["seed"] for one in runs] == [4, 3]
    assert runs[0]["data_fingerprint"] == runs[1]["data_fingerprint"]
    kept = runs[0]["results"][0]["performance"]["measures"]
    assert kept["auc"] == results[1]["validation"]["auc"]
    assert run(["history", *(one["id"] for one in runs)]) == 0
    assert ["Seed", "4", "3"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    assert "no run nope" in clinpred("history", "nope", fails=True)


@pytest.mark.parametrize("method", ["base-rate", "naive-bayes", "logistic", "ridge", "forest"])
def test_a_case_control_sample_gives_the_cohorts_risks(clinpred, fit, model, tmp_path, method):
    """In the cohort, 20 of 1,000 unexposed have the event, and 40 of 200 exposed: 5% in all."""
    sizes = {("No", "Yes"): 200, ("Yes", "Yes"): 400, ("No", "No"): 490, ("Yes", "No"): 80}
    rows = [{"exposed": x, "y": y} for (x, y), size in sizes.items() for _ in range(size)]
    sheet = write_rows(tmp_path / "a.csv", rows)
    options = [*QUESTIONS["binary"], "--predictor", "exposed", "--base-rate", "5%", *quick(method)]
    fit(sheet, *options, *["--penalty", 1e-6] * (method == "ridge"))
    if method == "base-rate":
        assert clinpred("score", model)["risk"]["estimate"] == pytest.approx(0.05)
        return
    results = [clinpred("score", model, f"exposed={level}") for level in ("No", "Yes")]
    assert [r["risk"]["estimate"] for r in results] == pytest.approx([0.02, 0.2], rel=0.05)
    assert results[0]["base_rate"] == pytest.approx(0.05)
    checked = clinpred("validate", model, sheet, "--base-rate", "5%", "--threshold", "10%")
    benefit = checked["thresholds"][0]["net_benefit"]["estimate"]
    assert benefit == pytest.approx((40 - 160 / 9) / 1200)
    assert "case-control" in " ".join(clinpred("validate", model, sheet)["warnings"])


@pytest.mark.parametrize("kind", QUESTIONS)
def test_a_model_of_the_judge_says_so_everywhere(model, tmp_path, capsys, kind):
    sheet, book = write_rows(tmp_path / "a.csv", mixed_rows(kind)), tmp_path / "out.xlsx"
    question = [sheet, *QUESTIONS[kind], *PREDICTORS, "--judgment", "--report", book]
    for arguments in (
        ["compare", *question, "--method", "base-rate", "--repeats", 1],
        ["fit", *question, "--resamples", 4, "--refits", 20, "--out", model],
        ["score", model, *CASE],
        ["score", model, "--cases", sheet, "--out", book],
        ["validate", model, sheet, "--report", book],
        ["history"],
    ):
        for form in ([], ["--json"]):
            assert run([*map(str, arguments), *form]) == 0
            assert "judgment" in capsys.readouterr().out, (arguments[0], form)
        assert "judgment" in str(cells(book)), arguments[0]
