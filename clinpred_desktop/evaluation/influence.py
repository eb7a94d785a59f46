"""The AUC and average precision of weighted rows, each with every row's influence on it."""

import numpy as np

from clinpred_desktop.scoring.arrays import Z95, Flags, Floats, Ints, expit, logit
from clinpred_desktop.scoring.estimate import Estimate


def auc(risks: Floats, events: Flags, weights: Floats) -> tuple[float, Floats]:
    steps, hits, others = _at_each_risk(risks, events, weights)
    outscored = 1 - (others.cumsum() - others / 2) / others.sum()
    outscoring = (hits.cumsum() - hits / 2) / hits.sum()
    area = float(hits @ outscored / hits.sum())
    of_events, of_others = (outscored - area) / hits.sum(), (outscoring - area) / others.sum()
    return area, weights * np.where(events, of_events[steps], of_others[steps])


def average_precision(risks: Floats, events: Flags, weights: Floats) -> tuple[float, Floats]:
    steps, hits, others = _at_each_risk(risks, events, weights)
    flagged = (hits + others).cumsum().clip(min=1e-100)  # The highest may all be censored.
    precision = hits.cumsum() / flagged
    area = float(hits @ precision / hits.sum())

    def from_here_down(terms: Floats) -> Floats:
        return terms[::-1].cumsum()[::-1]

    of_events = precision - area + from_here_down(hits * (1 - precision) / flagged)
    of_others = -from_here_down(hits * precision / flagged)
    return area, weights * np.where(events, of_events[steps], of_others[steps]) / hits.sum()


def logit_wald(share: float, error: float) -> Estimate:
    if not (1e-12 < share < 1 - 1e-12 and error > 1e-12):
        return Estimate.of(share)
    margin = Z95 * error / (share * (1 - share))
    return Estimate.of(share, *expit(logit(share) + np.array([-margin, margin])))


def _at_each_risk(risks: Floats, events: Flags, weights: Floats) -> tuple[Ints, Floats, Floats]:
    """Each row's place from the highest risk down; and the events and the rest at each place."""
    steps = np.unique(-risks, return_inverse=True)[1]
    hits, others = (np.bincount(steps, weights * side).astype(float) for side in (events, ~events))
    return steps, hits, others
