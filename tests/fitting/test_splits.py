"""No scheme lets a fit see the patients that it is judged on, or the future."""

from dataclasses import replace

import numpy as np
import pytest

from clinpred_desktop.fitting.recipe import Validation
from clinpred_desktop.fitting.splits import held_out, plan_for
from tests.reference import mixed_cohort

# Patients come back, sometimes to another site or in a later period.
PATIENTS = np.unique(np.random.default_rng(0).integers(80, size=160), return_inverse=True)[1]
COHORT = replace(
    mixed_cohort(160), patients=PATIENTS, groups=np.arange(160) // 40, group_names=tuple("ABCD")
)


def splits(scheme):
    plan = plan_for(COHORT, Validation(scheme=scheme), seed=1)
    return [plan.split(index) for index in range(len(plan.rounds))]


@pytest.mark.parametrize("scheme", ["bootstrap", "out-of-bag", "cv", "loo", "site", "time"])
def test_no_patient_is_on_both_sides(scheme):
    for weights, judged in splits(scheme):
        assert len(judged)
        assert set(PATIENTS[weights > 0]).isdisjoint(PATIENTS[judged])


def test_each_period_is_predicted_from_earlier_ones_alone():
    for period, (weights, judged) in enumerate(splits("time"), 1):
        assert set(COHORT.groups[judged]) == {period}
        assert set(COHORT.groups[weights > 0]) == set(range(period))


def test_each_site_is_predicted_from_the_others_alone():
    for site, (weights, judged) in enumerate(splits("site")):
        assert judged.tolist() == list(range(40 * site, 40 * site + 40))
        assert not weights[judged].any()


def test_a_test_set_is_stratified_and_shares_no_patient():
    testing = held_out(COHORT, 0.25, seed=1)
    assert set(PATIENTS[testing]).isdisjoint(PATIENTS[~testing])
    testing = held_out(mixed_cohort(160), 0.25, seed=1)
    assert testing.sum() == 40
    assert COHORT.outcomes[testing].sum() == pytest.approx(COHORT.outcomes.sum() / 4, abs=1)
