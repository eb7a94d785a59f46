"""Two sets of predictions for the same rows. Paired, so that the luck of the sample cancels."""

import numpy as np

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.concordance import harrell_c_influence
from clinpred_desktop.evaluation.discrimination import auc_difference
from clinpred_desktop.evaluation.follow_up import standard_error
from clinpred_desktop.evaluation.performance import Predictions
from clinpred_desktop.evaluation.resamples import clustered_mean
from clinpred_desktop.evaluation.sample import wald
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.scoring.estimate import Estimate


def differences(first: Predictions, second: Predictions, *, errors: bool) -> dict[str, Estimate]:
    """The first less the second. A raw score has no `errors`, and can only be ranked."""
    found = {}
    if isinstance(first, BinarySample) and isinstance(second, BinarySample):
        found["auc"] = auc_difference(first, second)[0]
    if isinstance(first, SurvivalSample) and isinstance(second, SurvivalSample):
        (c_1, influence_1), (c_2, influence_2) = (
            harrell_c_influence(s.follow_up, np.unique(s.linear_predictor, return_inverse=True)[1])
            for s in (first, second)
        )
        error = standard_error(influence_1 - influence_2, first.patients)
        found["c_index"] = wald(c_1 - c_2, error)
    if errors:
        found["squared_error"] = clustered_mean(first.losses() - second.losses(), first.patients)
    return found
