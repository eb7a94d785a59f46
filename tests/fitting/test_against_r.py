"""Fits and their internal validation, against R. Each case holds the call that made it."""

import numpy as np
import pytest

from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.discrimination import auc_of
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.fitting.bootstrap import correct_by
from clinpred_desktop.fitting.effects import effects
from clinpred_desktop.fitting.fit import checked_study, fit
from clinpred_desktop.fitting.knots import place_knots
from clinpred_desktop.fitting.out_of_fold import out_of_fold
from clinpred_desktop.fitting.recipe import Validation
from clinpred_desktop.fitting.splits import folded, plan_for
from clinpred_desktop.scoring.arrays import expit
from clinpred_desktop.scoring.terms import spline_basis
from tests.reference import (
    assert_agrees,
    cases_in,
    columns_of,
    each_case,
    estimated,
    new_cases_of,
    study_of,
    unvalidated,
    whickham,
)


def headline(measures):
    keys = {"auc": "auc", "slope": "calibration_slope", "brier": "brier"}
    return {name: measures[key].estimate for name, key in keys.items()}


def as_polynomial_contrasts(coefficients, covariance, levels=5):
    """The same fit in R's coding of an ordered factor, whose dummies are the last columns."""
    q, r = np.linalg.qr(np.vander(np.arange(levels), increasing=True))
    contrasts = (q * np.sign(r.diagonal()))[:, 1:]
    to_dummies = np.eye(len(coefficients))
    to_dummies[0, 1 - levels :] = contrasts[0]
    to_dummies[1 - levels :, 1 - levels :] = contrasts[1:] - contrasts[0]
    back = np.linalg.inv(to_dummies)
    return back @ coefficients, back @ covariance @ back.T


@each_case("logistic", "firth", "splines", where=lambda case: "terms" in case)
def test_fit(case):
    recipe, cohort = study_of(case)
    model = unvalidated(recipe, cohort)
    coefficients, covariance = model.predictor.parameters, model.covariance.matrix
    if "ordered(wfns)" in case["terms"]:
        coefficients, covariance = as_polynomial_contrasts(coefficients, covariance)
    robust = covariance
    if patient := case.get("options", {}).get("cluster"):
        robust = estimated(*study_of(case, patient)).covariance

    log_odds = np.broadcast_to(model.readings(cohort.cases)[:, 0], len(cohort)).round(10)
    new = new_cases_of(case, cohort)
    risks = model.predict(new)
    score = model.readings(new)[:, 0]
    variances = model.predictor.score_covariances(new, model.covariance.matrix).ravel()
    got = {
        "n": len(cohort),
        "events": int(cohort.outcomes.sum()),
        "coefficients": [
            {
                "term": theirs["term"],
                "estimate": coefficients[i],
                "se": covariance[i, i] ** 0.5,
                "cluster_robust_se": robust[i, i] ** 0.5,
            }
            for i, theirs in enumerate(case["expected"]["coefficients"])
        ],
        "log_likelihood": (cohort.outcomes * log_odds - np.logaddexp(0, log_odds)).sum(),
        "apparent_auc": auc_of(cohort.outcomes, log_odds),
        "apparent_brier": calibration.brier(Sample(cohort.outcomes, expit(log_odds))).estimate,
        "predictions": [
            {
                "name": theirs["name"],
                "lp": score[i],
                "lp_se": variances[i] ** 0.5,
                "risk": risks.estimate[i],
                "lower": risks.lower[i],
                "upper": risks.upper[i],
            }
            for i, theirs in enumerate(case["new_cases"])
        ],
        "knots": {f.input: f.knots for term in model.predictor.terms for f in term.features},
    }
    assert len(coefficients) == len(case["expected"]["coefficients"])
    assert_agrees(got, case["expected"], 1e-6)


@each_case("firth", where=lambda case: case["id"].startswith("toy"))
def test_separated_data_get_firths_fit_unasked(case):
    recipe, cohort = study_of(case)
    result = estimated(recipe.replace(method="logistic"), cohort)
    assert result.method == "firth"
    expected = [row["estimate"] for row in case["expected"]["coefficients"]]
    assert_agrees(result.predictor.coefficients, expected, 1e-6)


def test_odds_ratios_follow_the_interaction():
    _, age, _, both = (
        row["estimate"] for row in cases_in("logistic")[0]["expected"]["coefficients"]
    )
    ratios = {(r.predictor, r.comparison): r.size.estimate for r in effects(whickham())}
    assert ratios["age", "each 10 more, at smoker No"] == pytest.approx(np.exp(10 * age))
    assert ratios["age", "each 10 more, at smoker Yes"] == pytest.approx(np.exp(10 * (age + both)))


@each_case("splines", where=lambda case: "column" in case)
def test_knots(case):
    values = columns_of(case, [case["column"]])[case["column"]].astype(float)
    got = {wanted: place_knots(values, int(wanted)) for wanted in case["expected"]["knots"]}
    assert_agrees({"knots": got}, case["expected"], 1e-6)


@each_case("splines", where=lambda case: case["id"] == "basis")
def test_spline_basis(case):
    basis = spline_basis(np.array(case["inline_data"]["x"], float), case["options"]["knots"])
    assert_agrees({"columns": basis.T}, case["expected"], 1e-6)


@each_case("internal_validation", where=lambda case: "B" in case["options"])
def test_bootstrap_optimism(case):
    recipe, cohort = study_of(
        case, validation=Validation(scheme="bootstrap", resamples=case["options"]["B"])
    )
    evaluation = fit(recipe, cohort, "").evaluation
    expected = dict(case["expected"])
    for name, value in expected.pop("corrected").items():
        tolerance = case["monte_carlo"]["absolute_tolerance"][name]
        assert_agrees(headline(evaluation.measures)[name], value, tolerance, name)
    got = {"n": len(cohort), "events": int(cohort.outcomes.sum())}
    assert_agrees(got | {"apparent": headline(evaluation.apparent)}, expected, 1e-6)
    assert not evaluation.notes


@each_case("internal_validation", where=lambda case: "resamples" in case["options"])
def test_stored_resamples(case):
    recipe, cohort = study_of(case)
    result = estimated(recipe, cohort)
    drawn = np.array(case["options"]["resamples"]) - 1
    weights = np.array([np.bincount(rows, minlength=len(cohort)) for rows in drawn], dtype=float)
    corrected = correct_by(checked_study(recipe, cohort), result, weights)
    before, after = headline(corrected.apparent), headline(corrected.measures)
    optimism = {name: before[name] - after[name] for name in before}
    got = {"apparent": before, "optimism": optimism, "corrected": after}
    assert_agrees(got, case["expected"], 1e-6)


@each_case("internal_validation", where=lambda case: "folds" in case["options"])
def test_stored_folds(case):
    recipe, cohort = study_of(case)
    stored = case["options"]["folds"]
    if stored == "one per row":
        plan = plan_for(cohort, Validation(scheme="loo"), seed=1)
    else:
        plan = folded([np.array(stored) - 1])
    folds = out_of_fold(checked_study(recipe, cohort), estimated(recipe, cohort).replay, plan)
    got = {
        "pooled": headline(folds.sample.measures()),
        "mean_of_fold_aucs": folds.measures()["auc"].estimate,
        "out_of_fold_risk": folds.sample.risks,
    }
    assert_agrees(got, case["expected"], 1e-6)


@each_case("internal_validation", where=lambda case: case["id"].endswith("leave_one_out"))
def test_leave_one_out_as_a_fit_runs_it(case):
    evaluation = fit(*study_of(case, validation=Validation(scheme="loo")), "").evaluation
    got = {"pooled": headline(evaluation.measures), "out_of_fold_risk": evaluation.sample.risks}
    assert_agrees(got, case["expected"], 1e-6)
