"""Bootstrap optimism: how much better a refit looks on its own resample than on all the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.calibration import calibration_lines
from clinpred_desktop.evaluation.discrimination import Ranking
from clinpred_desktop.evaluation.smoothing import smooth_mean
from clinpred_desktop.fitting.methods import Replay
from clinpred_desktop.scoring.arrays import Flags, Floats, expit

_BINS = 200


@dataclass(frozen=True)
class Replays:
    """What some resamples gave. Those that could not be fitted are left out."""

    auc_optimism: Floats
    brier_optimism: Floats
    # On all the rows. A fit is calibrated on its own resample, so these need no comparison.
    slope: Floats
    intercept: Floats
    oe_ratio: Floats
    # By bin of risk, pooled: the rows and their residuals, as drawn and then as given.
    bins: Floats


def replay_resamples(replay: Replay, events: Flags, weights: Floats) -> Replays:
    log_odds = replay(weights)
    usable = ~np.isnan(log_odds[:, 0])
    if not usable.all():
        log_odds, weights = log_odds[usable], weights[usable]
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
    return Replays(
        auc_optimism=auc_optimism,
        brier_optimism=drawn_brier - np.vecdot(residuals, residuals) / len(events),
        slope=calibration_lines(events, log_odds, 1e-6)[:, 1],
        # One Newton step from 0, which is all that an intercept this small needs.
        intercept=(len(with_event) - expected) / (expected - np.vecdot(risks, risks)),
        oe_ratio=len(with_event) / expected,
        bins=np.array(
            [np.bincount(bins, t if t is None else t.ravel(), _BINS + 1) for t in totals]
        ),
    )


def pooled(batches: Sequence[Replays]) -> Replays:
    measures = ("auc_optimism", "brier_optimism", "slope", "intercept", "oe_ratio")
    columns = [np.concatenate([getattr(batch, name) for batch in batches]) for name in measures]
    return Replays(*columns, bins=np.sum([batch.bins for batch in batches], axis=0))  # type: ignore[misc]


def curve_optimism(replays: Replays, grid: Floats) -> Floats:
    centres = ((np.arange(_BINS + 1) + 0.5) / _BINS) ** 2
    drawn, given = (
        smooth_mean(centres * counts, counts, residuals, grid)
        for counts, residuals in replays.bins.reshape(2, 2, -1)
    )
    return drawn - given
