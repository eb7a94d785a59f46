"""Risks beside outcomes, and the intervals that every measure is given."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.scoring.arrays import Z95, Flags, Floats, Ints, logit
from clinpred_desktop.scoring.model import Estimate

# A risk of exactly 0 or 1 has no log odds, so for those measures alone it moves in this far.
CLIP = 1e-12


@dataclass(frozen=True)
class Sample:
    events: Flags
    risks: Floats
    patients: Ints | None = None  # Where rows repeat, each row's patient, numbered from 0.

    def __len__(self) -> int:
        return len(self.events)

    @cached_property
    def event_count(self) -> int:
        return int(self.events.sum())

    @cached_property
    def log_odds(self) -> Floats:
        return logit(self.risks.clip(CLIP, 1 - CLIP))

    @property
    def clipped(self) -> int:
        return int(((self.risks < CLIP) | (self.risks > 1 - CLIP)).sum())

    def standard_error(self, influence: Floats) -> float:
        """Of an estimate whose error is the sum of each row's `influence`."""
        if self.patients is not None:
            influence = np.bincount(self.patients, influence).astype(float)
        return math.sqrt(influence @ influence)

    def mean(self, values: Floats, low: float = -np.inf, high: float = np.inf) -> Estimate:
        mean = float(values.mean())
        return wald(mean, self.standard_error(values - mean) / len(values), low, high)

    def design_effect(self, hits: Flags, among: Flags) -> float:
        """How much repeated patients inflate the variance of a proportion."""
        if self.patients is None or not (hits & among).any() or hits[among].all():
            return 1.0
        influence = among * (hits - hits[among].mean())
        return max(1.0, self.standard_error(influence) ** 2 / (influence @ influence))


def wald(estimate: float, error: float, low: float = -np.inf, high: float = np.inf) -> Estimate:
    if error < 1e-12:  # As with an AUC of 1: the data show no spread, which is not certainty.
        return Estimate.of(estimate)
    bounds = np.clip([estimate - Z95 * error, estimate + Z95 * error], low, high)
    return Estimate.of(estimate, *bounds)


def log_wald(estimate: float, log_error: float) -> Estimate:
    if not 0 < estimate < math.inf:
        return Estimate.of(estimate)
    return Estimate.of(estimate, *(estimate * np.exp([-Z95 * log_error, Z95 * log_error])))


def wilson(hits: int, total: int, design_effect: float = 1.0) -> Estimate:
    if total == 0:
        return Estimate(estimate=None)
    share, pull = hits / total, Z95**2 * design_effect / total
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    lower, upper = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return Estimate.of(share, max(0.0, min(lower, share)), min(1.0, max(upper, share)))


def moved(figure: Estimate, to: float, low: float = -np.inf, high: float = np.inf) -> Estimate:
    """The same interval around a validated estimate. Such an interval is only approximate."""
    if figure.estimate is None or figure.lower is None or figure.upper is None:
        return Estimate.of(np.clip(to, low, high))
    shifted = np.array([figure.estimate, figure.lower, figure.upper]) + to - figure.estimate
    return Estimate.of(*shifted.clip(low, high))


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
