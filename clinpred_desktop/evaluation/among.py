"""Some of a sample's rows, with weights and errors that respect how the whole was gathered."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.performance import RiskSample
from clinpred_desktop.evaluation.resamples import clustered_error, patients_among
from clinpred_desktop.evaluation.sample import wald
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class Among:
    whole: RiskSample
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def case_control(self) -> BinarySample | None:
        whole = self.whole
        return whole if isinstance(whole, BinarySample) and whole.base_rate else None

    @cached_property
    def sample(self) -> RiskSample:
        """In a case-control sample, a group has a base rate of its own, and not the whole's."""
        whole, rows = self.case_control, self.rows
        if whole is None:
            return self.whole.take(rows)
        part = BinarySample(
            whole.events[rows], whole.risks[rows], patients_among(whole.patients, rows)
        )
        if part.event_count in (0, len(part)):
            return part
        return replace(part, base_rate=float(np.average(part.events, weights=whole.weights[rows])))

    @property
    def events(self) -> Flags:
        sample = self.sample
        return sample.events if isinstance(sample, BinarySample) else sample.had_event

    @property
    def weights(self) -> Floats:
        """Their mean is 1. They are NaN where no one is followed as far as the horizon."""
        sample = self.sample
        if isinstance(sample, BinarySample):
            return sample.weights
        return sample.kaplan_meier.censoring_weights

    @cached_property
    def rarer(self) -> int:
        """The patients known to have had the event or known not to, whichever are fewer."""
        known, patients = self.weights > 0, self.sample.patients
        sides = known & self.events, known & ~self.events
        if patients is None:
            return min(int(side.sum()) for side in sides)
        return min(len(np.unique(patients[side])) for side in sides)

    @property
    def share(self) -> float:
        """Of the population."""
        whole = self.case_control
        return float(whole.weights[self.rows].sum() if whole else len(self)) / len(self.whole)

    @property
    def observed(self) -> Estimate:
        if isinstance(self.sample, SurvivalSample):
            return self.sample.observed
        assert isinstance(self.whole, BinarySample)
        inside = np.zeros(len(self.whole), dtype=bool)
        inside[self.rows] = True
        return self.whole.observed(inside)

    @property
    def expected(self) -> float:
        weights = self.weights if self.case_control else None
        return float(np.average(self.sample.risks, weights=weights))

    def error(self, terms: Floats) -> float:
        """Of an estimate whose error is the sum of these weighted terms."""
        if isinstance(self.sample, SurvivalSample):
            terms = self.sample.kaplan_meier.through_censoring(terms)
        if whole := self.case_control:
            everywhere = np.zeros(len(whole))
            everywhere[self.rows] = terms
            return whole.standard_error(everywhere)
        return clustered_error(terms, self.sample.patients)

    def mean(self, values: Floats, low: float = -math.inf) -> Estimate:
        mean = float(self.weights @ values) / len(self)
        return wald(mean, self.error(self.weights * (values - mean)) / len(self), low)
