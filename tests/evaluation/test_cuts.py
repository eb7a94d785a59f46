import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.consequences import expected_cost, round_cut, two_by_two
from clinpred_desktop.evaluation.cuts import Cuts, common_cut, weight_of
from clinpred_desktop.evaluation.follow_up import FollowUp
from clinpred_desktop.evaluation.performance import at_each
from clinpred_desktop.evaluation.survival import SurvivalSample

RISKS = np.array([0.9, 0.8, 0.6, 0.35, 0.35, 0.3, 0.2, 0.1, 0.1, 0.05])
EVENTS = np.array([1, 0, 1, 1, 0, 0, 1, 0, 0, 0], dtype=bool)
TEN = Cuts.of(BinarySample(EVENTS, RISKS))

# Coarse risks, so that ties and cuts that fall on a risk are common.
risk = st.integers(0, 20).map(lambda n: n / 20) | st.floats(0, 1)
patients = st.lists(st.tuples(st.booleans(), risk), max_size=40)
base_rates = st.none() | st.floats(0.01, 0.99)


def sample_of(rows, base_rate):
    events, risks = zip((True, 0.5), (False, 0.5), *rows, strict=True)
    return BinarySample(np.array(events), np.array(risks), base_rate=base_rate)


@settings(derandomize=True, deadline=None, database=None)
@given(patients, base_rates, risk, st.floats(0.001, 100))
def test_net_benefit_and_expected_cost_add_up_to_prevalence(rows, base_rate, cut, weight):
    sample = sample_of(rows, base_rate)
    table = Cuts.of(sample).at(cut)
    prevalence = base_rate or sample.events.mean()
    assert table.net_benefit(weight) + table.cost(weight) == pytest.approx(prevalence, abs=1e-12)
    assert table.caught == pytest.approx(prevalence * (sample.risks[sample.events] >= cut).mean())


@settings(derandomize=True, deadline=None, database=None)
@given(patients, base_rates, st.integers(1, 19))
def test_the_threshold_table_gives_the_same_cells_and_the_same_sum(rows, base_rate, twentieths):
    sample, cut = sample_of(rows, base_rate), twentieths / 20
    [row] = at_each(sample, [cut])
    assert two_by_two(row) == pytest.approx(Cuts.of(sample).at(cut), abs=1e-9)
    total = row.net_benefit.estimate + expected_cost(sample, row).estimate
    assert total == pytest.approx(base_rate or sample.events.mean())


def test_a_risk_on_the_cut_is_flagged():
    assert TEN.at(0.35) == pytest.approx((0.3, 0.2, 0.1, 0.4))
    assert TEN.at(math.inf) == pytest.approx((0, 0, 0.4, 0.6))
    assert (common_cut(0.25), weight_of(0.2)) == (0.2, 0.25)


def test_searches_by_hand():
    assert [TEN.for_sensitivity(s) for s in (0.25, 0.75, 0.76, 1)] == [0.9, 0.35, 0.2, 0.2]
    assert [TEN.for_capacity(s) for s in (0.05, 0.3, 0.4, 0.5)] == [math.inf, 0.6, 0.6, 0.35]
    assert TEN.least_cost(0.2) == pytest.approx(0.15)
    assert TEN.average_precision == pytest.approx((1 + 2 / 3 + 3 / 5 + 4 / 7) / 4)
    assert TEN.auc == pytest.approx((6 + 5 + 4.5 + 3) / 24)


def test_a_cut_is_rounded_to_the_safe_side():
    cuts = Cuts.of(BinarySample(EVENTS[:4], np.array([1, 0.45678, 0.12345, 0.12341])))
    assert round_cut(cuts, 0.45678, up=True) == 0.45
    assert round_cut(cuts, 1.0, up=True) == 0.999
    assert [round_cut(cuts, 0.12345, up=up) for up in (False, True)] == [0.123, 0.124]


def test_censored_patients_are_shared_out_by_kaplan_meier():
    # Flagged: 1 - (3/4)(1/2) = 5/8 by time 5. The rest: 1/4.
    times, events = np.array([1, 2, 3, 9, 4, 9, 9, 9]), np.array([1, 0, 1, 0, 1, 0, 0, 0])
    sample = SurvivalSample(FollowUp(times, events), 5, np.repeat([0.6, 0.1], 4))
    [row] = at_each(sample, [0.2])
    assert two_by_two(row) == pytest.approx((5 / 16, 3 / 16, 1 / 8, 3 / 8))
    assert expected_cost(sample, row).estimate == pytest.approx(1 / 8 + 3 / 64)
