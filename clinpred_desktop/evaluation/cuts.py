"""Every possible cut of some risks at once, so that any can be looked up or searched for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.performance import RiskSample
from clinpred_desktop.evaluation.resamples import patients_among
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints


class TwoByTwo(NamedTuple):
    """The two-by-two table, as shares of all the patients."""

    caught: float
    false_alarms: float
    missed: float
    cleared: float

    def net_benefit(self, weight: float, harm: float = 0.0) -> float:
        """`weight` is a false alarm's cost over a miss's. `harm` is the test's own, in misses."""
        return self.caught - weight * self.false_alarms - harm

    def cost(self, weight: float) -> float:
        return self.missed + weight * self.false_alarms


def weight_of(threshold: float) -> float:
    return threshold / (1 - threshold)


def common_cut(weight: float) -> float:
    """The cut of least cost, if the risks are calibrated."""
    return round(weight / (1 + weight), 12)


@dataclass(frozen=True)
class Cuts:
    """From the highest risk down. Weights allow for censoring, or for case-control sampling."""

    risks: Floats
    events: Flags
    weights: Floats
    patients: Ints | None

    @classmethod
    def of(cls, sample: RiskSample) -> "Cuts":
        if isinstance(sample, BinarySample):
            events, weights = sample.events, sample.weights
        else:
            events, weights = sample.had_event, sample.kaplan_meier.censoring_weights
        return cls(sample.risks, events, weights, sample.patients).take(
            np.argsort(-sample.risks, kind="stable")
        )

    def take(self, rows: Ints) -> "Cuts":
        return Cuts(
            self.risks[rows],
            self.events[rows],
            self.weights[rows],
            patients_among(self.patients, rows),
        )

    def reweighted(self, factors: Floats) -> "Cuts":
        return replace(self, weights=self.weights * factors)

    @cached_property
    def steps(self) -> tuple[Floats, Floats, Floats]:
        """Infinity and then each distinct risk, with the shares caught and falsely alarmed."""
        used = np.flatnonzero(self.weights)
        risks, weights, events = self.risks[used], self.weights[used], self.events[used]
        last = np.append(np.flatnonzero(np.diff(risks)), len(risks) - 1)
        caught, alarms = (
            np.append(0, (weights * side).cumsum()[last]) / weights.sum()
            for side in (events, ~events)
        )
        return np.append(np.inf, risks[last]), caught, alarms

    @property
    def rate(self) -> float:
        return float(self.steps[1][-1])

    def at(self, threshold: float) -> TwoByTwo:
        risks, caught, alarms = self.steps
        index = len(risks) - 1 - int(risks[::-1].searchsorted(threshold))
        return TwoByTwo(
            caught[index], alarms[index], caught[-1] - caught[index], alarms[-1] - alarms[index]
        )

    def least_cost(self, weight: float) -> float:
        """Midway to the next risk down. Infinite where it is best to flag no one."""
        risks, caught, alarms = self.steps
        best = int((caught - weight * alarms).argmax())
        return float(risks[best] + risks[best + 1]) / 2 if best + 1 < len(risks) else 0.0

    def for_sensitivity(self, wanted: float) -> float:
        """The highest cut that catches this share of the events."""
        risks, caught, _ = self.steps
        return float(risks[max(1, int(caught.searchsorted(wanted * caught[-1] - 1e-12)))])

    def for_capacity(self, share: float) -> float:
        """The lowest cut that flags no more than this share. Infinite if even the highest does."""
        risks, caught, alarms = self.steps
        return float(risks[(caught + alarms).searchsorted(share + 1e-12, "right") - 1])

    @property
    def auc(self) -> float:
        _, caught, alarms = self.steps
        return float(np.trapezoid(caught, alarms) / (caught[-1] * alarms[-1] or np.nan))

    @property
    def precision_recall(self) -> tuple[Floats, Floats]:
        _, caught, alarms = (column[1:] for column in self.steps)
        return caught / (caught + alarms), caught / (caught[-1] or np.nan)

    @property
    def average_precision(self) -> float:
        precision, recall = self.precision_recall
        return float(np.diff(recall, prepend=0) @ precision)
