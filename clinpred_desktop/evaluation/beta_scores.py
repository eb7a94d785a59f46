"""Scores that follow a Beta distribution, and their AUROC and AUPRC by integration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc

from clinpred_desktop.scoring.arrays import Floats, expit

# At a concentration of 0.1, scores lie hundreds out on the log odds, where they round to 0 or 1.
# The steps widen from 0.015 in the middle.
LOG_ODDS = np.sinh(np.linspace(np.arcsinh(700), -np.arcsinh(700), 961))


@dataclass(frozen=True)
class Scores:
    """Beta(mean * concentration, (1 - mean) * concentration)."""

    mean: float
    concentration: float

    @property
    def shape(self) -> tuple[float, float]:
        return self.mean * self.concentration, (1 - self.mean) * self.concentration

    def above(self, log_odds: Floats) -> Floats:
        """Each tail is worked out from its own end, where the score has not rounded away."""
        a, b = self.shape
        return np.where(
            log_odds > 0, betainc(b, a, expit(-log_odds)), 1 - betainc(a, b, expit(log_odds))
        )

    @cached_property
    def tail(self) -> Floats:
        """The share above each step, from none to all."""
        return np.concatenate([[0], self.above(LOG_ODDS), [1]])

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        """Log odds, as the log ratio of two Gamma draws, which never rounds to 0 or 1."""
        # A Gamma(s) draw would underflow. It is a Gamma(s + 1) draw times a uniform to the 1/s.
        logs = [
            np.log(random.gamma(s + 1, size=count)) + np.log1p(-random.random(count)) / s
            for s in self.shape
        ]
        return logs[0] - logs[1]


def areas(caught: Floats, alarms: Floats) -> tuple[Floats, Floats]:
    """AUROC and AUPRC for every pairing of a row of `caught` with a row of `alarms`.

    Each row is the share of all patients who are above each step, from none to all.
    """
    recalled = np.diff(caught) / caught[:, -1:]
    true, false = ((tails[:, 1:] + tails[:, :-1]) / 2 for tails in (caught, alarms))
    auroc = 1 - recalled @ (false / alarms[:, -1:]).T
    false = false.clip(min=1e-300)  # No one is above the highest steps.
    auprc = [(1 / (own + false)) @ (own * steps) for own, steps in zip(true, recalled, strict=True)]
    return auroc, np.array(auprc)
