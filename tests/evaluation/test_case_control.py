"""With a base rate, a case-control sample must describe the population."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.discrimination import Roc, auc
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.evaluation.thresholds import at_thresholds, benefits, in_bands
from clinpred_desktop.scoring.arrays import expit, logit

RATE, GAP, THRESHOLD = 0.05, 1.2, 0.08


def drawn(random, cases=150, controls=300):
    """True risks, from a marker that is normal and GAP higher in cases."""
    events = np.arange(cases + controls) < cases
    log_odds = logit(RATE) + GAP * random.normal(GAP * (events - 0.5))
    return Sample(events, expit(log_odds), base_rate=RATE)


def figures(sample):
    """Those with an interval that a base rate changes."""
    [row] = at_thresholds(sample, [THRESHOLD])
    measures = calibration.brier, calibration.oe_ratio, calibration.intercept, calibration.slope
    return {
        **{measure.__name__: measure(sample) for measure in measures},
        **{name: getattr(row, name) for name in ("flagged", "ppv", "npv", "net_benefit")},
        "band": in_bands(sample, [0.02, THRESHOLD])[1].observed,
    }


def estimates(sample):
    [row], curve = at_thresholds(sample, [THRESHOLD]), calibration.curve(sample)
    return [
        *(figure.estimate for figure in figures(sample).values()),
        *(row.treat_all, row.accuracy, row.f1, row.interventions_avoided),
        *(curve.ici.estimate, curve.e50, curve.e90, curve.emax, *curve.observed),
        *(x for g in calibration.tenths(sample) for x in (g.mean_risk, g.observed.estimate)),
        Roc.of(sample).average_precision,
    ]


@pytest.mark.parametrize(("of_case", "of_control"), [(1, 1), (1, 7), (3, 1)])
@pytest.mark.parametrize("decimals", [2, 12])
def test_estimates_are_those_of_the_cohort_that_the_rows_stand_for(of_case, of_control, decimals):
    rows = drawn(np.random.default_rng(1))
    risks, copies = (0.01 + rows.risks).round(decimals), np.where(rows.events, of_case, of_control)
    cohort = Sample(rows.events.repeat(copies), risks.repeat(copies))
    sample = Sample(rows.events, risks, base_rate=cohort.rate)
    assert sample.weights == pytest.approx(copies / copies.mean())
    assert estimates(sample) == pytest.approx(estimates(cohort), abs=1e-9)


def test_what_is_measured_within_cases_and_within_controls_does_not_change():
    sample = drawn(np.random.default_rng(2))
    plain = replace(sample, base_rate=None)
    assert auc(sample).model_dump() == pytest.approx(auc(plain).model_dump())
    [row], [before] = (at_thresholds(one, [THRESHOLD]) for one in (sample, plain))
    for name in "tp", "fp", "fn", "tn", "sensitivity", "specificity", "lr_positive", "lr_negative":
        assert getattr(row, name) == getattr(before, name)


def two_by_two(tp, fn, fp, tn, base_rate):
    counts = [tp, fn, fp, tn]
    events, risks = np.repeat([True, True, False, False], counts), np.repeat([0.3, 0.1] * 2, counts)
    return Sample(events, risks, base_rate=base_rate)


def test_bayes_theorem_by_hand():
    # Of 1000 people, 10 have it and 9 of them are flagged, as are 198 of the other 990.
    sample = two_by_two(90, 10, 20, 80, base_rate=0.01)
    [row] = at_thresholds(sample, [0.2])
    assert row.flagged.estimate == pytest.approx(207 / 1000)
    assert row.ppv.estimate == pytest.approx(9 / 207)
    assert row.npv.estimate == pytest.approx(792 / 793)
    assert row.accuracy == pytest.approx(801 / 1000)
    assert row.net_benefit.estimate == pytest.approx((9 - 198 / 4) / 1000)
    assert benefits(sample, 0.2).mean() == pytest.approx((9 - 198 / 4) / 1000)
    assert benefits(replace(sample, base_rate=None), 0.2).mean() == pytest.approx(85 / 200)


def test_flagging_no_control_is_not_certainty():
    [row, above_all] = at_thresholds(two_by_two(30, 70, 0, 100, base_rate=0.01), [0.2, 0.5])
    assert row.ppv.estimate == row.ppv.upper == 1
    # Up to 3.7% of controls might be flagged (Wilson): 37 in 1000 people, against 3 cases.
    assert row.ppv.lower == pytest.approx(3 / 40, abs=0.005)
    assert row.net_benefit.lower < 0 < row.net_benefit.estimate
    assert above_all.ppv.estimate is None


def test_copies_of_a_patient_do_not_narrow_the_intervals():
    sample = drawn(np.random.default_rng(3))
    rows = np.arange(len(sample)).repeat(3)
    copied = figures(Sample(sample.events[rows], sample.risks[rows], rows, RATE))
    for name, figure in figures(sample).items():
        assert copied[name].model_dump() == pytest.approx(figure.model_dump()), name


def test_intervals_cover_the_truth():
    quantiles = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    cases, controls = (expit(logit(RATE) + GAP * (quantiles + s * GAP / 2)) for s in (1, -1))
    risks, events = np.concatenate([cases, controls]), np.arange(40_000) < 20_000
    people, flagged = np.where(events, RATE, 1 - RATE), risks >= THRESHOLD
    harm = THRESHOLD / (1 - THRESHOLD)
    truth = {
        "brier": np.average((events - risks) ** 2, weights=people),
        "oe_ratio": 1,
        "intercept": 0,
        "slope": 1,
        "flagged": np.average(flagged, weights=people),
        "ppv": np.average(events, weights=people * flagged),
        "npv": np.average(~events, weights=people * ~flagged),
        "net_benefit": np.average(flagged * np.where(events, 1, -harm), weights=people),
        "band": np.average(events, weights=people * ~flagged * (risks >= 0.02)),
    }
    random = np.random.default_rng(4)
    studies = [figures(drawn(random)) for _ in range(1000)]
    for name, true in truth.items():
        covered = np.mean([study[name].lower <= true <= study[name].upper for study in studies])
        assert 0.925 <= covered <= 0.975, name


def test_the_band_of_the_curve_is_as_wide_as_the_curve_varies():
    random, widths, heights = np.random.default_rng(5), [], []
    for _ in range(200):
        curve = calibration.curve(drawn(random, 100, 100))
        heights.append(np.interp(RATE, curve.risks, curve.observed))
        widths.append(np.interp(RATE, curve.risks, curve.upper - curve.lower))
    assert np.mean(widths) == pytest.approx(3.92 * np.std(heights), rel=0.2)


@pytest.mark.parametrize(("cases", "base_rate"), [(5, 0), (5, 1), (5, np.nan), (0, 0.1)])
def test_an_impossible_sample_is_refused(cases, base_rate):
    with pytest.raises(UserError):
        two_by_two(cases, 0, 5, 5, base_rate)
