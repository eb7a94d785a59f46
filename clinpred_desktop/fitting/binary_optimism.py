"""The optimism of yes/no risks, for a whole batch of resamples at once."""

import numpy as np

from clinpred_desktop.evaluation.calibration import calibration_lines
from clinpred_desktop.evaluation.discrimination import Ranking
from clinpred_desktop.evaluation.smoothing import smooth_mean
from clinpred_desktop.scoring.arrays import Flags, Floats, expit

_BINS = 200


def optimism(
    events: Flags, weights: Floats, log_odds: Floats, *, shrunk: bool
) -> tuple[list[dict[str, float]], Floats]:
    """Each resample's, and by bin of risk the rows and their residuals, as drawn and as given."""
    log_odds.round(10, out=log_odds)  # Patients with the same values must tie exactly.

    with_event, without = np.flatnonzero(events), np.flatnonzero(~events)
    auc_optimism = np.empty(len(weights))
    for index, (scores, drawn) in enumerate(zip(log_odds, weights, strict=True)):
        ranking = Ranking(scores[with_event], scores[without])
        auc_optimism[index] = (
            ranking.weighted_auc(drawn[with_event], drawn[without]) - ranking.auc()
        )

    risks = expit(log_odds)
    residuals = events - risks
    drawn_residuals = weights * residuals
    drawn_brier = np.vecdot(drawn_residuals, residuals) / weights.sum(axis=1)
    expected = risks.sum(axis=1)
    bins = (np.sqrt(risks) * _BINS).astype(np.intp).ravel()
    totals = [weights, drawn_residuals, None, residuals]
    # Maximum likelihood is calibrated on its own resample, but a shrunk fit is a little timid.
    drawn_slopes = _drawn_slopes(events, weights, log_odds) if shrunk else 1
    surplus, drawn_expected = drawn_residuals.sum(axis=1), np.vecdot(weights, risks)
    drawn_intercepts = surplus / np.vecdot(weights, risks * (1 - risks)) if shrunk else 0
    columns = {
        "auc": auc_optimism,
        "brier": drawn_brier - np.vecdot(residuals, residuals) / len(events),
        "calibration_slope": drawn_slopes - calibration_lines(events, log_odds, 1e-6)[:, 1],
        # One Newton step from 0, which is all that an intercept this small needs.
        "calibration_intercept": drawn_intercepts
        + (expected - len(with_event)) / (expected - np.vecdot(risks, risks)),
        "oe_ratio": 1 + surplus / drawn_expected - len(with_event) / expected,
    }
    each = [
        dict(zip(columns, values, strict=True))
        for values in np.transpose(list(columns.values())).tolist()
    ]
    return each, np.array(
        [np.bincount(bins, t if t is None else t.ravel(), _BINS + 1) for t in totals]
    )


def _drawn_slopes(events: Flags, weights: Floats, log_odds: Floats) -> Floats:
    pairs = zip(log_odds, weights, strict=True)
    return np.array([calibration_lines(events, x[None], 1e-6, drawn)[0, 1] for x, drawn in pairs])


def curve_optimism(bins: Floats, grid: Floats) -> Floats:
    centres = ((np.arange(_BINS + 1) + 0.5) / _BINS) ** 2
    drawn, given = (
        smooth_mean(centres * counts, counts, residuals, grid)
        for counts, residuals in bins.reshape(2, 2, -1)
    )
    return drawn - given
