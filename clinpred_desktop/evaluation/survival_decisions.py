"""What follows from acting on a risk by a horizon, when some rows were censored before it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clinpred_desktop.evaluation.follow_up import KaplanMeier, clustered_covariance, log_log
from clinpred_desktop.evaluation.sample import wald, wilson
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class AtThreshold:
    threshold: float
    flagged: Estimate
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    net_benefit: Estimate
    treat_all: float  # The net benefit of acting on everyone.

    @property
    def interventions_avoided(self) -> float:
        """For each patient, against acting on everyone, with no more events missed."""
        benefit = math.nan if self.net_benefit.estimate is None else self.net_benefit.estimate
        return (benefit - self.treat_all) * (1 - self.threshold) / self.threshold


def at_thresholds(sample: SurvivalSample, thresholds: Iterable[float]) -> list[AtThreshold]:
    order = np.argsort(sample.risks)
    risks, everyone = sample.risks[order], sample.kaplan_meier.take(order)
    patients = None if sample.patients is None else sample.patients[order]
    return [_at(t, everyone, int(risks.searchsorted(t)), len(risks), patients) for t in thresholds]


def _at(
    threshold: float, everyone: KaplanMeier, cut: int, rows: int, patients: Ints | None
) -> AtThreshold:
    """Every figure follows from the share flagged, their risk, and the risk of the rest."""
    flagged, rest = everyone.take(slice(cut, None)), everyone.take(slice(cut))
    share, harm = (rows - cut) / rows, _harm(threshold)
    share_variance = share * (1 - share) / rows
    if patients is None:
        covariance = np.diag([share_variance, flagged.variance, rest.variance])
    else:
        influences = np.zeros((3, rows))
        influences[0, :cut], influences[0, cut:] = -share / rows, (1 - share) / rows
        influences[1, cut:], influences[2, :cut] = flagged.influence(), rest.influence()
        covariance = clustered_covariance(influences, patients)

    def error(gradient: Floats) -> float:
        return float(np.sqrt(np.abs(gradient @ covariance @ gradient)))

    def part(hits: Floats, misses: Floats, count: int) -> Estimate:
        total = hits[0] + misses[0] or math.nan
        gradient = (misses[0] * hits[1:] - hits[0] * misses[1:]) / total**2
        return log_log(hits[0] / total, error(gradient), count)

    # Each cell of the two-by-two table as a share of all rows, followed by its gradient.
    high, low = flagged.risk if share else 0, rest.risk if cut else 0
    tp = np.array([share * high, high, share, 0])
    fp = np.array([share * (1 - high), 1 - high, -share, 0])
    fn = np.array([(1 - share) * low, -low, 0, 1 - share])
    tn = np.array([(1 - share) * (1 - low), low - 1, 0, share - 1])
    benefit = tp - harm * fp
    design_effect = max(1, covariance[0, 0] / share_variance) if share_variance else 1
    return AtThreshold(
        threshold,
        flagged=wilson(rows - cut, rows, design_effect),
        sensitivity=part(tp, fn, everyone.events),
        specificity=part(tn, fp, everyone.event_free),
        ppv=flagged.interval(math.sqrt(covariance[1, 1])),
        npv=_complement(rest.interval(math.sqrt(covariance[2, 2]))),
        net_benefit=wald(benefit[0], error(benefit[1:])),
        treat_all=everyone.risk - harm * (1 - everyone.risk),
    )


def _harm(threshold: float) -> float:
    return threshold / (1 - threshold) if threshold < 1 else math.nan


def _complement(risk: Estimate) -> Estimate:
    return Estimate.of(*1 - np.array([risk.estimate, risk.upper, risk.lower], float))


def benefits(sample: SurvivalSample, threshold: float) -> Floats:
    """Each row's part in the net benefit. Those still followed stand in for those censored."""
    gains = np.where(sample.had_event, 1, -_harm(threshold)) * (sample.risks >= threshold)
    return sample.kaplan_meier.censoring_weights * gains


@dataclass(frozen=True)
class InBand:
    rows: int
    events: int  # By the horizon.
    observed: Estimate


def in_bands(sample: SurvivalSample, thresholds: Sequence[float]) -> list[InBand]:
    bands = []
    for start, end in pairwise([-math.inf, *thresholds, math.inf]):
        inside = (sample.risks >= start) & (sample.risks < end)
        events = int(sample.had_event[inside].sum())
        bands.append(InBand(int(inside.sum()), events, sample.observed_in(inside)))
    return bands
