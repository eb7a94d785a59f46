"""Small inputs on which a measure could be plausible and wrong. Answers are by arithmetic."""

import numpy as np
import pytest

from clinpred_desktop.evaluation import calibration, discrimination
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.evaluation.thresholds import EACH_PERCENT, at_thresholds, in_bands
from tests.reference import cases_in, sample_of


def sample(events, risks):
    return BinarySample(np.array(events, dtype=bool), np.array(risks, dtype=float))


def external(events, risks):
    rows = sample(events, risks)
    return Evaluation(Basis.EXTERNAL, "a test", rows.measures(), rows)


def test_the_wrong_event_level_is_warned_of_and_never_flipped():
    result = external([0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1])
    assert result.measures["auc"].estimate == 0
    assert "Check that the event is the right level" in result.warnings[0]


def test_a_group_is_drawn_at_its_own_mean_risk_and_none_is_empty():
    rows = sample([1] * 2 + [0] * 98, [0.02] * 100)
    [group] = calibration.tenths(rows)
    assert (group.mean_risk, group.observed.estimate) == pytest.approx((0.02, 0.02))
    measures = rows.measures()
    assert measures["ici"].estimate == pytest.approx(0)
    assert measures["calibration_slope"].estimate is None


def test_the_leading_intercept_holds_the_slope_at_one():
    # Odds of 1/4 and 4 were observed where 1/4 and 1 were predicted: slope 2, and beside it log 4.
    rows = sample([1] * 2 + [0] * 8 + [1] * 8 + [0] * 2, [0.2] * 10 + [0.5] * 10)
    measures = rows.measures()
    assert measures["calibration_intercept"].estimate == pytest.approx(np.log(2))
    assert measures["calibration_slope"].estimate == pytest.approx(2)
    assert calibration.indexes(rows).intercept_beside_slope == pytest.approx(np.log(4))


def test_risks_of_zero_and_one_stay_in_the_brier_score_and_are_counted():
    result = external([1, 0, 1, 1], [0, 0.2, 0.8, 1])
    assert result.measures["brier"].estimate == pytest.approx(0.27)
    assert any(warning.startswith("2 risks of 0 or 1") for warning in result.warnings)


def test_a_risk_equal_to_the_threshold_is_positive():
    for percent, threshold in enumerate(EACH_PERCENT, 1):
        rows = sample([1, 0], [float(f"0.{percent:02}"), 0.001])
        assert at_thresholds(rows, [threshold])[0].tp == 1
        assert in_bands(rows, [threshold])[1].events == 1


def test_few_events_are_said_to_be_too_few():
    warnings = external([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.8]).warnings
    assert any(warning.startswith("Too few events to tell") for warning in warnings)


@pytest.mark.parametrize(
    "risks", [[0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 1, 1], [1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9]]
)
def test_degenerate_risks_have_no_slope_and_break_nothing(risks):
    rows = sample([0, 0, 1, 1], risks)
    assert rows.measures()["calibration_slope"].estimate is None
    calibration.indexes(rows)
    at_thresholds(rows, EACH_PERCENT)


def test_repeating_each_patient_narrows_no_interval():
    once = sample_of(cases_in("calibration")[0])
    repeated = BinarySample(
        *(np.repeat(x, 4) for x in (once.events, once.risks, np.arange(len(once))))
    )

    def widths(rows):
        measures, [at] = rows.measures(), at_thresholds(rows, [0.3])
        figures = list(measures.values())
        figures += [at.flagged, at.sensitivity, at.ppv, at.npv, at.lr_positive, at.net_benefit]
        band = (rows.smooth.upper - rows.smooth.lower).mean()
        return [band, *(figure.upper - figure.lower for figure in figures)]

    assert widths(repeated) == pytest.approx(widths(once), rel=0.1)


def test_one_risk_for_everyone_is_off_by_its_gap_from_the_rate():
    for risk in (41 / 113, 0.3, 0.7):
        curve = calibration.curve(BinarySample(np.arange(113) < 41, np.full(113, risk)))
        assert curve.ici.estimate == pytest.approx(abs(41 / 113 - risk), abs=1e-9)


def test_a_perfect_ranking_is_not_given_an_interval_of_no_width():
    figure = discrimination.auc(BinarySample(np.arange(10) >= 5, np.linspace(0.1, 0.9, 10)))
    assert (figure.estimate, figure.lower, figure.upper) == (1, None, None)
