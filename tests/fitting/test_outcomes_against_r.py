"""Models of numbers and of levels, against R. Each case holds the call that made it."""

from dataclasses import replace

import numpy as np
import pytest

from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.recipe import Validation
from clinpred_desktop.reports.result_words import interval_ratio
from clinpred_desktop.scoring.outcomes import MEAN, PREDICTION
from tests.reference import (
    assert_agrees,
    cases_in,
    each_case,
    estimated,
    new_cases_of,
    study_of,
    unvalidated,
)


def named(expected, **columns):
    """Rows with R's own names for them, and our figures."""
    rows = zip(expected, *columns.values(), strict=True)
    return [theirs | dict(zip(columns, ours, strict=True)) for theirs, *ours in rows]


def assert_coefficients_agree(estimates, covariance, expected):
    assert_agrees(estimates, [row["estimate"] for row in expected], 1e-5)
    assert_agrees(np.sqrt(covariance.diagonal()), [row["se"] for row in expected], 1e-4)


@each_case("linear")
def test_linear(case):
    recipe, cohort = study_of(case, validation=Validation(scheme="loo"), refits=20)
    fitted, expected = fit(recipe, cohort, ""), case["expected"]
    model, rows = fitted.model, len(cohort)
    predictions = []
    figures = model.figures(new_cases_of(case, cohort))
    for index, new in enumerate(case["new_cases"]):
        own = figures[index].estimates()
        predictions.append(
            {
                "name": new["name"],
                "estimate": own[PREDICTION].estimate,
                "confidence_lower": own[MEAN].lower,
                "confidence_upper": own[MEAN].upper,
                "prediction_lower": own[PREDICTION].lower,
                "prediction_upper": own[PREDICTION].upper,
                "width_relative_to_null": interval_ratio(model, own[PREDICTION]),
            }
        )
    errors = np.sqrt(model.covariance.matrix.diagonal())
    got = {
        "n": rows,
        "coefficients": named(
            expected["coefficients"], estimate=model.predictor.coefficients, se=errors
        ),
        "residual_sd": model.residuals.sd,
        "residual_df": rows - len(errors),
        "r_squared": fitted.evaluation.apparent["r_squared"].estimate,
        "adjusted_r_squared": 1 - model.residuals.sd**2 / cohort.outcomes.var(ddof=1),
        "leave_one_out_rmse": fitted.evaluation.measures["rmse"].estimate,
        "predictions": predictions,
    }
    assert_agrees(got, expected, 1e-8)


@each_case("ordinal", "multinomial")
def test_the_chance_of_each_level(case):
    recipe, cohort = study_of(case)
    model, levels = unvalidated(recipe, cohort), recipe.outcome.levels
    fitted, new = (
        model.figures(cases).estimate[:, -len(levels) :]
        for cases in (cohort.cases, new_cases_of(case, cohort))
    )
    likelihood = np.log(fitted[np.arange(len(cohort)), cohort.outcomes]).sum()
    assert_agrees(likelihood, case["expected"]["log_likelihood"], 1e-5)
    for chances, theirs in zip(new, case["expected"]["predictions"], strict=True):
        assert_agrees(dict(zip(levels, chances, strict=True)), theirs["probabilities"], 1e-5)
    assert model.provenance.rows == case["expected"]["n"]


def as_lrm_has_it(parameters, covariance, width):
    """An intercept for each level in place of the steps, and then the slopes."""
    order = np.eye(len(parameters))[[0, *range(width, len(parameters)), *range(1, width)]]
    order[: 1 + len(parameters) - width, 0] = 1
    return order @ parameters, order @ covariance @ order.T


@each_case("ordinal")
def test_ordinal_coefficients(case):
    model, expected = unvalidated(*study_of(case)), case["expected"]
    estimates, covariance = as_lrm_has_it(
        model.predictor.parameters, model.covariance.matrix, len(model.predictor.coefficients)
    )
    rows = expected["lrm_intercepts"] + expected["coefficients"]
    assert_coefficients_agree(estimates, covariance, rows)
    cutpoints = list(expected["polr_cutpoints"].values())
    assert_agrees(-estimates[: len(cutpoints)], cutpoints, 1e-5)


@each_case("multinomial")
def test_multinomial_coefficients(case):
    model = unvalidated(*study_of(case))
    assert_coefficients_agree(
        model.predictor.parameters, model.covariance.matrix, case["expected"]["coefficients"]
    )


def test_the_score_test_of_proportional_odds():
    # R: u' solve(I) u at lrm's fit, with u and I from numerical derivatives of the likelihood in
    # which each level has its own slopes, for one term freed at a time and then for all.
    tests = estimated(*study_of(cases_in("ordinal")[0])).assumption().tests
    _, statistics, freedoms, p_values = zip(*tests, strict=True)
    assert statistics == pytest.approx([0.163714, 2.325716, 0.616700, 2.491655], abs=1e-4)
    assert freedoms == (1, 1, 1, 3)
    assert p_values[-1] == pytest.approx(0.4768, abs=1e-4)  # pchisq(2.491655, 3, lower = FALSE)


def clustered(case):
    """Each three rows of the arthritis trial as one patient: g <- (seq_len(84) - 1) %/% 3."""
    recipe, cohort = study_of(case)
    result = estimated(recipe, replace(cohort, patients=np.arange(84) // 3))
    # R's figures are without the small-sample factor, patients / (patients - parameters).
    return result.predictor.parameters, result.covariance * (28 - len(result.covariance)) / 28


def test_clustered_linear_errors():
    # R: sandwich::vcovCL(lm(Age ~ Treatment + Sex), g, type = "HC0", cadjust = FALSE)
    case = {key: cases_in("ordinal")[0][key] for key in ("data", "levels")}
    _, covariance = clustered(
        case | {"outcome": "Age", "terms": ["Treatment", "Sex"], "model": "linear"}
    )
    assert np.sqrt(covariance.diagonal()) == pytest.approx([3.401222430, 4.077758972, 4.917976317])


def test_clustered_ordinal_errors():
    # R: rms::robcov(lrm(Improved ~ Treatment + Sex + Age), g)
    _, covariance = as_lrm_has_it(*clustered(cases_in("ordinal")[0]), width=4)
    expected = [1.017033931, 1.051579404, 0.454300128, 0.690788231, 0.019145298]
    assert np.sqrt(covariance.diagonal()) == pytest.approx(expected, rel=1e-5)


def test_clustered_multinomial_errors():
    # R: with m from nnet::multinom and r its residuals, U <- rowsum(cbind(X * r[, 2], X * r[, 3]),
    # g); vcov(m) %*% crossprod(U) %*% vcov(m)
    _, covariance = clustered(cases_in("multinomial")[0])
    some = [1.715278066, 0.600824558, 0.731804916, 0.031714117]
    marked = [1.313613811, 0.552396522, 0.811063223, 0.024001679]
    assert np.sqrt(covariance.diagonal()) == pytest.approx(some + marked, rel=1e-5)
