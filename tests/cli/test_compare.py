"""Comparing methods, the schemes of validation, and what keeps them honest."""

import numpy as np
import pytest

from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.comparison import compare
from clinpred_desktop.fitting.methods.registry import methods_for
from clinpred_desktop.fitting.recipe import Tuning, Validation
from clinpred_desktop.scoring import model_file
from tests.cli.cohort import PREDICTORS, QUESTIONS, mixed_rows, write_rows
from tests.reference import mixed_cohort, recipe_for

QUICK = ["--folds", 3, "--repeats", 1, "--trees", 50, "--mtry", 2, "--leaf", 10]
QUICK += ["--tuning-folds", 2, "--penalty", "0.1,0.01"]
SMALL = {
    "validation": Validation(folds=3, repeats=1),
    "tuning": Tuning(penalties=[0.1, 0.01], widths=[3], leaves=[2], trees=50, folds=2),
}


@pytest.fixture
def compared(clinpred, tmp_path):
    def command(rows, *options, kind="binary", fails=False):
        path = write_rows(tmp_path / "a.csv", rows)
        return clinpred("compare", path, *QUESTIONS[kind], *QUICK, *options, fails=fails)

    return command


@pytest.mark.parametrize("kind", QUESTIONS)
def test_the_simplest_method_within_noise_of_the_best_is_recommended(compared, tmp_path, kind):
    report = tmp_path / "report.xlsx"
    options = [*PREDICTORS, "--spline", "sodium:3", "--report", report]
    result = compared(mixed_rows(kind), *options, kind=kind)
    rows = result["methods"]
    assert [row["method"] for row in rows] == [method.name for method in methods_for(kind)]
    gaps = {row["method"]: row["loss_above_best"] for row in rows}
    assert min(gap["estimate"] for gap in gaps.values()) == gaps[result["best"]]["estimate"] == 0
    within = [name for name, gap in gaps.items() if (gap["lower"] or 0) <= 0]
    assert result["recommended"] == within[0]
    assert report.exists()


def test_every_method_is_judged_on_the_same_splits():
    cohort = mixed_cohort(150)
    found = compare(recipe_for(cohort, **SMALL), cohort)
    splits = {tuple(tuple(s.rows) for s in e.validated.folds.splits) for e in found.entries}
    assert (len(found.entries), len(splits)) == (10, 1)


def test_it_says_when_nothing_beats_the_base_rate(compared):
    rows = mixed_rows()
    shuffled = [row | {"y": other["y"]} for row, other in zip(rows, rows[::-1], strict=True)]
    result = compared(shuffled, *PREDICTORS)
    assert result["recommended"] == "base-rate"
    assert "Nothing beats" in result["reason"]


@pytest.mark.parametrize(("costly", "without"), [("marker", ["marker"]), ("sodium", [])])
def test_a_costly_test_is_kept_only_if_it_helps(compared, model, costly, without):
    """Risk depends on sodium, and not on the marker."""
    options = [*PREDICTORS, "--spline", "sodium:3", "--method", "logistic", "--costly", costly]
    result = compared(mixed_rows(rows=800), *options, "--out", model)
    assert (result["recommended"], result["recommended_without"]) == ("logistic", without)
    assert len(model_file.load(model).inputs) == 5 - len(without)


def test_a_method_that_cannot_be_fitted_stops_no_other(compared):
    rows = [row | {"months": 12 * row["age"]} for row in mixed_rows()]
    result = compared(rows, *PREDICTORS, "months", "--method", "logistic", "--method", "ridge")
    problems = {row["method"]: row["problem"] for row in result["methods"]}
    assert "collinear" in problems["logistic"]
    assert not problems["ridge"]


@pytest.mark.parametrize("visits", [1, 4])
def test_pure_noise_validates_at_chance_for_every_method(visits):
    """With four rows each, one patient on both sides would give a forest an AUC near 1."""
    aucs = []
    for seed in range(6):
        random, patients = np.random.default_rng(seed), np.arange(200) // visits
        cases = {f"x{i}": random.normal(size=200)[patients] for i in range(12)}
        cases["x0"][::9] = np.nan
        events = (random.random(200) < 0.4)[patients]
        cohort = Cohort(cases, {}, events, patients if visits > 1 else None)
        found = compare(recipe_for(cohort, missing="impute", **SMALL), cohort)
        entries = [*found.entries, found.recommended]
        aucs.append([entry.evaluation.measures["auc"].estimate for entry in entries])
    # One run has an SD of about 0.05 with 200 patients, and twice that with 50.
    assert np.mean(aucs, axis=0) == pytest.approx(0.5, abs=0.06 * visits**0.5)
