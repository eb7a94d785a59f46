"""What follows from acting on everyone whose risk is at or above a threshold."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clinpred_desktop.evaluation.sample import (
    Sample,
    log_wald,
    posterior,
    wald,
    weighted_sum,
    wilson,
)
from clinpred_desktop.scoring.arrays import Flags, Floats
from clinpred_desktop.scoring.estimate import Estimate

# Divided, not multiplied: 0.01 * 35 is a hair above 0.35.
EACH_PERCENT = tuple(percent / 100 for percent in range(1, 100))


@dataclass(frozen=True)
class AtThreshold:
    threshold: float
    tp: int
    fp: int
    fn: int
    tn: int
    flagged: Estimate
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    lr_positive: Estimate
    lr_negative: Estimate
    net_benefit: Estimate
    treat_all: float  # The net benefit of acting on everyone.
    outcome_weights: tuple[float, float] = (1.0, 1.0)

    @property
    def accuracy(self) -> float:
        right = np.dot(self.outcome_weights, [self.tp, self.tn])
        return float(right) / (self.tp + self.fp + self.fn + self.tn)

    @property
    def f1(self) -> float:
        if not self.tp + self.fp + self.fn:
            return np.nan
        event_weight, other_weight = self.outcome_weights
        return 2 * self.tp / (2 * self.tp + self.fp * other_weight / event_weight + self.fn)

    @property
    def interventions_avoided(self) -> float:
        """For each patient, against acting on everyone, with no more events missed."""
        benefit = self.net_benefit.estimate or 0.0
        return (benefit - self.treat_all) * (1 - self.threshold) / self.threshold


def at_thresholds(sample: Sample, thresholds: Iterable[float]) -> list[AtThreshold]:
    events, others = np.sort(sample.risks[sample.events]), np.sort(sample.risks[~sample.events])
    rows = []
    for threshold in thresholds:
        fn, tn = int(events.searchsorted(threshold)), int(others.searchsorted(threshold))
        rows.append(_at(sample, threshold, len(events) - fn, len(others) - tn, fn, tn))
    return rows


def benefits(sample: Sample, threshold: float) -> Floats:
    """Each row's weighted net benefit. Their mean is the net benefit."""
    event_weight, other_weight = sample.outcome_weights
    if_flagged = np.where(sample.events, event_weight, -_harm(threshold) * other_weight)
    return np.where(sample.risks >= threshold, if_flagged, 0.0)


def _harm(threshold: float) -> float:
    """Of a false positive, where a true positive is worth 1."""
    return threshold / (1 - threshold) if threshold < 1 else math.nan


def _at(sample: Sample, threshold: float, tp: int, fp: int, fn: int, tn: int) -> AtThreshold:
    rows, harm = len(sample), _harm(threshold)
    benefit = (tp - harm * fp) / rows
    if sample.patients is None:
        effects = [1.0] * 5
        error = math.sqrt(max(0, (tp + harm**2 * fp) / rows - benefit**2) / rows)
        net_benefit = wald(benefit, error)
    else:
        flagged, events = sample.risks >= threshold, sample.events
        pairs: list[tuple[Flags, Flags]] = [
            (flagged, np.ones(rows, dtype=bool)),
            *((flagged, among) for among in (events, ~events)),
            *((events, among) for among in (flagged, ~flagged)),
        ]
        effects = [sample.design_effect(*pair) for pair in pairs]
        net_benefit = sample.mean(benefits(sample, threshold))
    row = AtThreshold(
        threshold,
        *(tp, fp, fn, tn),
        flagged=wilson(tp + fp, rows, effects[0]),
        sensitivity=wilson(tp, tp + fn, effects[1]),
        specificity=wilson(tn, tn + fp, effects[2]),
        ppv=wilson(tp, tp + fp, effects[3]),
        npv=wilson(tn, tn + fn, effects[4]),
        lr_positive=likelihood_ratio(tp, tp + fn, fp, fp + tn, effects[1:3]),
        lr_negative=likelihood_ratio(fn, tp + fn, tn, fp + tn, effects[1:3]),
        net_benefit=net_benefit,
        treat_all=(tp + fn - harm * (fp + tn)) / rows,
    )
    return row if sample.base_rate is None else _in_population(row, sample, effects[1:3])


def _in_population(row: AtThreshold, sample: Sample, effects: Sequence[float]) -> AtThreshold:
    """A case-control sample gives sensitivity and specificity. The base rate gives the rest."""
    rate, cost = sample.rate, _harm(row.threshold) * (1 - sample.rate)
    missed = wilson(row.fn, row.tp + row.fn, effects[0])
    false_alarms = wilson(row.fp, row.fp + row.tn, effects[1])
    return replace(
        row,
        flagged=weighted_sum([rate, 1 - rate], [row.sensitivity, false_alarms]),
        ppv=posterior(rate, row.sensitivity, false_alarms),
        npv=posterior(1 - rate, row.specificity, missed),
        net_benefit=weighted_sum([rate, -cost], [row.sensitivity, false_alarms]),
        treat_all=rate - cost,
        outcome_weights=sample.outcome_weights,
    )


def likelihood_ratio(
    in_events: int, events: int, in_others: int, others: int, design_effects: Sequence[float]
) -> Estimate:
    """By the log method with nothing added, so that a ratio of 0 or infinity has no interval."""
    if not (in_events and in_others):
        return Estimate(estimate=0.0 if in_others else None)
    variance = np.dot(design_effects, [1 / in_events - 1 / events, 1 / in_others - 1 / others])
    return log_wald(in_events / events / (in_others / others), math.sqrt(variance))


@dataclass(frozen=True)
class InBand:
    events: int
    non_events: int
    observed: Estimate
    likelihood_ratio: Estimate


def in_bands(sample: Sample, thresholds: Sequence[float]) -> list[InBand]:
    bands = []
    all_events, all_others = sample.event_count, len(sample) - sample.event_count
    for start, end in pairwise([-math.inf, *thresholds, math.inf]):
        inside = (sample.risks >= start) & (sample.risks < end)
        events, others = int((inside & sample.events).sum()), int((inside & ~sample.events).sum())
        effects = [sample.design_effect(inside, rows) for rows in (sample.events, ~sample.events)]
        ratio = likelihood_ratio(events, all_events, others, all_others, effects)
        bands.append(InBand(events, others, sample.observed(inside), ratio))
    return bands
