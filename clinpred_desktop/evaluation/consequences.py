"""The two-by-two table and its cost, from a row of the threshold table, and searching for a cut."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.cuts import Cuts, TwoByTwo, weight_of
from clinpred_desktop.evaluation.performance import AtAnyThreshold, RiskSample, at_each
from clinpred_desktop.evaluation.resamples import clustered_mean
from clinpred_desktop.evaluation.sample import moved
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.estimate import Estimate

HIGHEST_THRESHOLD = 0.999


def two_by_two(row: AtAnyThreshold) -> TwoByTwo:
    """NaN on a side of the threshold where no one was followed to the horizon."""

    def split(share: float, right: Estimate) -> tuple[float, float]:
        if share < 1e-12:
            return 0.0, 0.0
        part = math.nan if right.estimate is None else right.estimate
        return share * part, share * (1 - part)

    flagged = row.flagged.estimate or 0.0
    caught, false_alarms = split(flagged, row.ppv)
    cleared, missed = split(1 - flagged, row.npv)
    return TwoByTwo(caught, false_alarms, missed, cleared)


def event_rate(row: AtAnyThreshold) -> float:
    return row.treat_all * (1 - row.threshold) + row.threshold


def expected_cost(sample: RiskSample, row: AtAnyThreshold) -> Estimate:
    """In misses for each patient, with a false alarm weighted by the odds of the threshold."""
    weight, flagged = weight_of(row.threshold), sample.risks >= row.threshold
    if isinstance(sample, BinarySample):
        return sample.mean(sample.weights * np.where(sample.events, ~flagged, weight * flagged), 0)
    costs = np.where(sample.had_event, ~flagged, weight * flagged)
    weighted = clustered_mean(sample.kaplan_meier.censoring_weights * costs, sample.patients)
    # The table has a Kaplan-Meier risk for each side, which differs a little from weighting.
    return moved(weighted, two_by_two(row).cost(weight), 0)


def round_cut(cuts: Cuts, cut: float, *, up: bool) -> float:
    """A short number that flags the same rows or, failing that, the next one up or down."""
    if math.isinf(cut):
        return cut
    exact = Decimal(repr(cut))
    for digits in (2, 3):
        below = min(float(Context(digits, ROUND_FLOOR).plus(exact)), HIGHEST_THRESHOLD)
        if cuts.at(below) == cuts.at(cut):
            return below
    return float(Context(3, ROUND_CEILING).plus(exact)) if up else below


@dataclass(frozen=True)
class Unseen:
    """How a cut that was searched for did on rows that took no part in the search."""

    flagged: float
    sensitivity: Estimate
    net_benefit: Estimate


def unseen(cuts: Cuts, row: AtAnyThreshold, flagged: Floats, share: float) -> Unseen:
    """The `row`'s figures, moved by what is lost when its flags give way to those `flagged`.

    Without censoring, that is just the figures of those flags. With it, both stay on the table's
    Kaplan-Meier footing, so that a change of method cannot pass for a gain.
    """
    changes = cuts.weights / cuts.weights.sum() * (flagged - (cuts.risks >= row.threshold))
    caught, alarms = changes[cuts.events].sum(), changes[~cuts.events].sum()

    def shifted(figure: Estimate, by: float, low: float) -> Estimate:
        return figure if figure.estimate is None else moved(figure, figure.estimate + by, low, 1)

    return Unseen(
        share,
        shifted(row.sensitivity, caught / cuts.rate, 0),
        shifted(row.net_benefit, caught - weight_of(row.threshold) * alarms, -np.inf),
    )


def precision_recall(sample: RiskSample, cuts: Cuts, steps: int) -> tuple[Floats, Floats]:
    """At about even steps of recall, worked out as the threshold table does it."""
    precision, recall = cuts.precision_recall
    kept = np.unique(recall.searchsorted(np.linspace(0, 1, steps + 1)[1:] - 1e-12))
    if isinstance(sample, BinarySample):
        return precision[kept], recall[kept]
    rows = at_each(sample, cuts.steps[0][1:][kept].tolist())
    figures = np.array([(row.ppv.estimate, row.sensitivity.estimate) for row in rows], dtype=float)
    known = figures[np.isfinite(figures).all(axis=1)]
    return known[:, 0], known[:, 1]
