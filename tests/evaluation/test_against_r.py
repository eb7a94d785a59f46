"""Measures of performance, against R. Each case holds the call that made it."""

import math
from statistics import NormalDist

import numpy as np

from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.discrimination import Roc, auc, auc_difference, auc_of
from clinpred_desktop.evaluation.thresholds import at_thresholds, in_bands
from tests.reference import assert_agrees, each_case, sample_of, with_error

SMOOTHED = 5e-4


@each_case("discrimination", where=lambda case: "score" in case)
def test_discrimination(case):
    sample = sample_of(case)
    roc = Roc.of(sample)
    best = roc.youden
    youden = {
        "cut": roc.cuts[best],
        "proc_midpoint": roc.cuts[best : best + 2].mean(),
        "sensitivity": roc.sensitivity[best],
        "specificity": roc.specificity[best],
    }
    got = {
        "n": len(sample),
        "events": sample.event_count,
        "auc": with_error(auc(sample)),
        "average_precision": roc.average_precision,
        "youden": [youden],
    }
    assert_agrees(got, case["expected"], 1e-8)


@each_case("discrimination", where=lambda case: "scores" in case)
def test_paired_comparison(case):
    first, second = (sample_of(case, score) for score in case["scores"])
    difference, p_value = auc_difference(first, second)
    got = {
        "auc_first": auc(first).estimate,
        "auc_second": auc(second).estimate,
        "difference": with_error(difference),
        "z": math.copysign(NormalDist().inv_cdf(p_value / 2), difference.estimate),
        "p_value": p_value,
    }
    assert_agrees(got, case["expected"], 1e-8)


@each_case("calibration")
def test_calibration(case):
    sample = sample_of(case)
    indexes = calibration.indexes(sample)
    got = {
        "n": len(sample),
        "events": sample.event_count,
        "mean_risk": sample.risks.mean(),
        "oe_ratio": calibration.oe_ratio(sample).model_dump(),
        "calibration_intercept": with_error(calibration.intercept(sample)),
        "calibration_slope": with_error(calibration.slope(sample)),
        "intercept_beside_slope": indexes.intercept_beside_slope,
        "brier": calibration.brier(sample).estimate,
        "scaled_brier": indexes.scaled_brier,
        "tenths": [
            {"n": group.rows, "events": group.events, "mean_risk": group.mean_risk}
            for group in calibration.tenths(sample)
        ],
    }
    elsewhere = ("lowess", "lowess_curve", "val_prob")
    assert_agrees(got, {k: v for k, v in case["expected"].items() if k not in elsewhere}, 1e-6)


@each_case("calibration")
def test_smooth_curve(case):
    curve = calibration.curve(sample_of(case))
    got = {"ici": curve.ici.estimate, "e50": curve.e50, "e90": curve.e90, "emax": curve.emax}
    assert_agrees(got, case["expected"]["lowess"], SMOOTHED)
    for point in case["expected"].get("lowess_curve", ()):
        observed = np.interp(point["risk"], curve.risks, curve.observed)
        assert_agrees(observed, point["observed"], SMOOTHED)


@each_case("calibration")
def test_val_prob(case):
    sample = sample_of(case)
    indexes, curve, area = calibration.indexes(sample), calibration.curve(sample), auc(sample)
    exact = {
        # val.prob ranks the risks in 5,000 bins. That moves Dxy twice as far as it moves C.
        "Dxy": 2 * auc_of(sample.events, np.floor(5000 * sample.risks)) - 1,
        "R2": indexes.nagelkerke_r2,
        "D": indexes.discrimination,
        "D:Chi-sq": indexes.discrimination * len(sample) + 1,
        "D:p": None,  # R gives none either.
        "U": indexes.unreliability,
        "U:Chi-sq": indexes.unreliability * len(sample) + 2,
        "U:p": indexes.unreliability_p,
        "Q": indexes.discrimination - indexes.unreliability,
        "Brier": calibration.brier(sample).estimate,
        "Intercept": indexes.intercept_beside_slope,
        "Slope": calibration.slope(sample).estimate,
        "S:z": indexes.spiegelhalter_z,
        "S:p": indexes.spiegelhalter_p,
    }
    smoothed = {
        "C (ROC)": area.estimate,
        "Emax": curve.emax,
        "E90": curve.e90,
        "Eavg": curve.ici.estimate,
    }
    for name, value in case["expected"]["val_prob"].items():
        tolerance = SMOOTHED if name in smoothed else 1e-6
        assert_agrees((exact | smoothed)[name], value, tolerance, name)


@each_case("thresholds", where=lambda case: "thresholds" in case["expected"])
def test_two_by_two(case):
    sample = sample_of(case)
    figures = ("sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative")
    got = [
        vars(row)
        | {name: getattr(row, name).model_dump() for name in figures}
        | {"rows_equal_to_threshold": int((sample.risks == row.threshold).sum())}
        for row in at_thresholds(sample, [t["threshold"] for t in case["expected"]["thresholds"]])
    ]
    assert_agrees({"thresholds": got}, case["expected"], 1e-8)


@each_case("thresholds", where=lambda case: "bands" in case["expected"])
def test_likelihood_ratios_by_band(case):
    cuts, pretest = case["options"]["cuts"], 0.1
    edges = [-math.inf, *cuts, math.inf]
    got = []
    for index, band in enumerate(in_bands(sample_of(case), cuts)):
        ratio = band.likelihood_ratio.estimate
        odds = pretest / (1 - pretest) * (math.inf if ratio is None else ratio)
        got.append(
            vars(band)
            | {"from": edges[index], "below": edges[index + 1]}
            | {"likelihood_ratio": band.likelihood_ratio.model_dump()}
            | {"pretest": pretest, "posttest": 1 - 1 / (1 + odds)}
        )
    assert_agrees({"bands": got}, case["expected"], 1e-8)


@each_case("net_benefit", where=lambda case: "time" not in case)
def test_net_benefit(case):
    thresholds = [point["threshold"] for point in case["expected"]["curve"]]
    got = [
        vars(row)
        | {"model": row.net_benefit.estimate, "interventions_avoided": row.interventions_avoided}
        for row in at_thresholds(sample_of(case), thresholds)
    ]
    assert_agrees({"curve": got}, case["expected"], 1e-8)
