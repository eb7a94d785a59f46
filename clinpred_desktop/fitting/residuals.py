"""Prediction intervals for a tuned model, from its errors on rows that it had not seen."""

from statistics import NormalDist

import numpy as np

from clinpred_desktop.scoring.arrays import Flags, Floats, normal_cdf
from clinpred_desktop.scoring.uncertainty import NORMAL_SCORES, Residuals

_FEWEST_COMPLETE = 60


def residuals_of(errors: Floats, complete: Flags) -> Residuals:
    """The i-th of n errors stands at i / (n + 1), so that a new error falls inside as promised."""
    # An imputed row is predicted less well than a new patient, whose values are all known.
    ordered = np.sort(errors[complete] if complete.sum() >= _FEWEST_COMPLETE else errors)
    count = len(ordered)
    quantiles = np.interp(normal_cdf(NORMAL_SCORES) * (count + 1), np.arange(1, count + 1), ordered)
    # Past the largest error seen, the tails are taken to be normal.
    reach = NormalDist().inv_cdf(count / (count + 1))
    beyond = NORMAL_SCORES - NORMAL_SCORES.clip(-reach, reach)
    return Residuals(quantiles=(quantiles + beyond * ordered.std()).tolist())
