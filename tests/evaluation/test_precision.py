"""The precision of an external validation, against pmvalsampsize and against simulation."""

import numpy as np
import pytest
from scipy import stats

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.calibration import oe_ratio, slope
from clinpred_desktop.evaluation.discrimination import auc_of
from clinpred_desktop.evaluation.precision import (
    expected_number_widths,
    expected_widths,
    rows_needed,
)
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.scoring.arrays import Z95, expit, logit


# pmvalsampsize(type="b", prevalence=rate, cstatistic=auc, lpcstat=-2.1 or -0.275). It rounds
# the standard errors that it aims for, and simulates the slope's.
@pytest.mark.parametrize(
    ("rate", "auc", "for_oe", "for_slope", "for_auc"),
    [(0.2, 0.8, 1538, 2670, 471), (0.5, 0.7, 385, 3583, 416)],
)
def test_widths_agree_with_pmvalsampsize(rate, auc, for_oe, for_slope, for_auc):
    assert expected_widths(for_oe, rate, auc)["oe_ratio"] == pytest.approx(0.1, rel=0.005)
    assert expected_widths(for_auc, rate, auc)["auc"] == pytest.approx(0.05, rel=0.005)
    assert rows_needed(rate, auc) == pytest.approx(for_slope, rel=0.01)


def test_a_rare_event_needs_its_rows_for_the_oe_ratio():
    # (1 - 0.018) / (0.018 * (asinh(0.1) / 1.959964)^2) = 21027.01
    assert rows_needed(0.018, 0.9) == 21028


def test_widths_agree_with_the_spread_of_simulated_validations():
    random, gap, found = np.random.default_rng(0), 2**0.5 * stats.norm.ppf(0.75), []
    for _ in range(1000):
        events = random.random(1000) < 0.3
        log_odds = logit(0.3) + gap * random.normal(gap * (events - 0.5))
        sample = Sample(events, expit(log_odds))
        found.append([auc_of(events, log_odds), slope(sample).estimate])
    widths = expected_widths(1000, 0.3, 0.75)
    expected = [widths["auc"], widths["calibration_slope"]]
    assert Z95 * np.std(found, axis=0) == pytest.approx(expected, rel=0.07)


def test_the_oe_width_is_that_of_the_interval_which_a_validation_reports():
    found = oe_ratio(Sample(np.arange(200) < 20, np.full(200, 0.1)))
    half = (found.upper - found.lower) / 2
    assert expected_widths(200, 0.1, 0.7)["oe_ratio"] == pytest.approx(half)


def test_widths_for_a_number_agree_with_the_spread_of_simulated_validations():
    random = np.random.default_rng(0)
    predicted = random.normal(0, 0.6**0.5, (2000, 400))
    observed = random.normal(predicted, 0.4**0.5)
    correlations = stats.pearsonr(predicted, observed, axis=1).statistic
    slopes = correlations * observed.std(axis=1) / predicted.std(axis=1)
    spread = {"r_squared": Z95 * np.std(correlations**2), "calibration_slope": Z95 * slopes.std()}
    assert expected_number_widths(400, 0.6) == pytest.approx(spread, rel=0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda: expected_widths(0, 0.2, 0.7),
        lambda: rows_needed(1, 0.7),
        lambda: rows_needed(0.2, 0.5),
        lambda: expected_number_widths(1, 0.5),
        lambda: expected_number_widths(100, 0),
    ],
)
def test_an_impossible_study_is_refused(call):
    with pytest.raises(UserError, match="must be above"):
        call()
