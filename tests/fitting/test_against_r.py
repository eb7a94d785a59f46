"""Fits and their internal validation, against R. Each case holds the call that made it."""

import numpy as np
import pytest

from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.discrimination import auc_of
from clinpred_desktop.evaluation.performance import Measures
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.fitting.bootstrap import replay_resamples
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.knots import place_knots
from clinpred_desktop.fitting.odds_ratios import odds_ratios
from clinpred_desktop.fitting.validation import corrected, mean_fold_auc, out_of_fold
from clinpred_desktop.scoring.arrays import Z95, expit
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
    figures = {"auc": measures.auc, "slope": measures.calibration_slope, "brier": measures.brier}
    return {name: figure.estimate for name, figure in figures.items()}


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
    coefficients, covariance = map(
        np.array, (model.predictor.coefficients, model.predictor.covariance)
    )
    if "ordered(wfns)" in case["terms"]:
        coefficients, covariance = as_polynomial_contrasts(coefficients, covariance)
    robust = covariance
    if patient := case.get("options", {}).get("cluster"):
        robust = np.array(estimated(*study_of(case, patient)).predictor.covariance)

    log_odds = np.broadcast_to(model.predictor.score(cohort.cases), len(cohort)).round(10)
    new = new_cases_of(case, cohort)
    risks = model.predict(new)
    score, _, upper = model.predictor.score_with_interval(new)
    got = {
        "n": len(cohort),
        "events": int(cohort.events.sum()),
        "coefficients": [
            {
                "term": theirs["term"],
                "estimate": coefficients[i],
                "se": covariance[i, i] ** 0.5,
                "cluster_robust_se": robust[i, i] ** 0.5,
            }
            for i, theirs in enumerate(case["expected"]["coefficients"])
        ],
        "log_likelihood": (cohort.events * log_odds - np.logaddexp(0, log_odds)).sum(),
        "apparent_auc": auc_of(cohort.events, log_odds),
        "apparent_brier": calibration.brier(Sample(cohort.events, expit(log_odds))).estimate,
        "predictions": [
            {
                "name": theirs["name"],
                "lp": score[i],
                "lp_se": (upper[i] - score[i]) / Z95,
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
    ratios = {(r.predictor, r.comparison): r.ratio.estimate for r in odds_ratios(whickham())}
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
    recipe, cohort = study_of(case, validation="bootstrap", resamples=case["options"]["B"])
    evaluation = fit(recipe, cohort, "").evaluation
    expected = dict(case["expected"])
    for name, value in expected.pop("corrected").items():
        tolerance = case["monte_carlo"]["absolute_tolerance"][name]
        assert_agrees(headline(evaluation.measures)[name], value, tolerance, name)
    got = {"n": len(cohort), "events": int(cohort.events.sum())}
    assert_agrees(got | {"apparent": headline(evaluation.apparent)}, expected, 1e-6)
    assert not evaluation.notes


@each_case("internal_validation", where=lambda case: "resamples" in case["options"])
def test_stored_resamples(case):
    recipe, cohort = study_of(case)
    result = estimated(recipe, cohort)
    drawn = np.array(case["options"]["resamples"]) - 1
    weights = np.array([np.bincount(rows, minlength=len(cohort)) for rows in drawn], dtype=float)
    sample = Sample(cohort.events, expit(result.log_odds))
    apparent = Measures.of(sample)
    replays = replay_resamples(result.replay, cohort.events, weights)
    before, after = headline(apparent), headline(corrected(apparent, replays))
    optimism = {name: before[name] - after[name] for name in before}
    got = {"apparent": before, "optimism": optimism, "corrected": after}
    assert_agrees(got, case["expected"], 1e-6)


@each_case("internal_validation", where=lambda case: "folds" in case["options"])
def test_stored_folds(case):
    recipe, cohort = study_of(case)
    stored = case["options"]["folds"]
    folds = np.arange(len(cohort)) if stored == "one per row" else np.array(stored) - 1
    [log_odds] = out_of_fold(estimated(recipe, cohort).replay, cohort, [folds])
    got = {
        "pooled": headline(Measures.of(Sample(cohort.events, expit(log_odds)))),
        "mean_of_fold_aucs": mean_fold_auc(cohort, folds, log_odds),
        "out_of_fold_risk": expit(log_odds),
    }
    assert_agrees(got, case["expected"], 1e-6)
