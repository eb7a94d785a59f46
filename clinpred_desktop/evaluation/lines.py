"""An intercept and slope that bring some risks into line with their outcomes, on either link."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.follow_up import clustered_covariance
from clinpred_desktop.evaluation.sample import CLIP
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.links import HazardLink, LogisticLink

RiskLink = LogisticLink | HazardLink
LOGISTIC = LogisticLink()
_STEPS, _HALVINGS, _LONGEST_STEP = 30, 20, 2.0
_LEAST_SPREAD = 0.25  # Readings closer than this differ by little but the noise between folds.


@dataclass(frozen=True)
class Line:
    intercept: float
    slope: float
    deviance: float
    converged: bool


@dataclass(frozen=True)
class Lines:
    """Those that could be drawn through these rows."""

    readings: Floats
    events: Flags
    weights: Floats
    link: RiskLink = LOGISTIC

    @classmethod
    def of(
        cls, risks: Floats, events: Flags, weights: Floats, link: RiskLink = LOGISTIC
    ) -> "Lines":
        return cls(link.invert(risks.clip(CLIP, 1 - CLIP)), events, weights, link)

    @property
    def has_spread(self) -> bool:
        return bool(self.readings[self.weights > 0].std() >= _LEAST_SPREAD)

    def risks(self, intercept: float = 0, slope: float = 1) -> Floats:
        return self.link.apply(intercept + slope * self.readings).clip(CLIP, 1 - CLIP)

    def deviance(self, intercept: float = 0, slope: float = 1) -> float:
        risks = self.risks(intercept, slope)
        return -2 * float(self.weights @ np.log(np.where(self.events, risks, 1 - risks)))

    def fit(self, *, free_slope: bool) -> Line:
        """By Fisher's scoring. Where the outcomes are separated, it stops short of infinity."""
        at, deviance = np.array([0.0, 1.0]), self.deviance()
        for _ in range(_STEPS):
            step = self._influences(at[0], at[1], free_slope).sum(axis=1)
            size = np.abs(step).max()
            if size < 1e-6:
                return Line(float(at[0] + step[0]), float(at[1] + step[1]), deviance, True)
            step *= min(1, _LONGEST_STEP / size)
            for _ in range(_HALVINGS):
                if (tried := self.deviance(*(at + step))) <= deviance + 1e-9:
                    at, deviance = at + step, tried
                    break
                step /= 2
            else:
                break
        return Line(float(at[0]), float(at[1]), deviance, False)

    def recalibration(self) -> Line:
        """The slope stays at 1 where it cannot be found, or would turn the risks round."""
        if self.has_spread:
            line = self.fit(free_slope=True)
            if line.converged and line.slope > 0:
                return line
        return self.fit(free_slope=False)

    def covariance(self, line: Line, patients: Ints | None) -> Floats:
        """Of the intercept and slope, by the sandwich."""
        influences = self._influences(line.intercept, line.slope, line.slope != 1)
        return clustered_covariance(influences, patients)

    def _influences(self, intercept: float, slope: float, free_slope: bool) -> Floats:
        """Of each row on the intercept and on the slope. Their sums are the scoring step."""
        risks = self.risks(intercept, slope)
        factor = 1.0 if self.link == LOGISTIC else -np.log1p(-risks) / risks
        scores = self.weights * factor * (self.events - risks)
        information = self.weights * factor**2 * risks * (1 - risks)
        if not free_slope:
            return np.array([scores / information.sum(), np.zeros(len(scores))])
        centre = information @ self.readings / information.sum()
        centred = self.readings - centre
        on_slope = scores * centred / (information @ centred**2)
        return np.array([scores / information.sum() - centre * on_slope, on_slope])
