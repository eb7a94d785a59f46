"""From a reading, link by link, to a risk. Every link rises."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats, expit, logit


class LogisticLink(Frozen):
    kind: Literal["logistic"] = "logistic"

    def apply(self, score: Floats) -> Floats:
        return expit(score)

    def invert(self, risk: Floats) -> Floats:
        return logit(risk)


class HazardLink(Frozen):
    """From the log of the cumulative hazard."""

    kind: Literal["hazard"] = "hazard"

    def apply(self, score: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return -np.expm1(-np.exp(score))

    def invert(self, risk: Floats) -> Floats:
        return np.log(-np.log1p(-risk))


class RateLink(Frozen):
    """From the log of the yearly hazard, to events for each 100 person-years."""

    kind: Literal["rate"] = "rate"

    def apply(self, score: Floats) -> Floats:
        return 100 * np.exp(score)

    def invert(self, risk: Floats) -> Floats:
        return np.log(risk / 100)


class ShiftLink(Frozen):
    """Moves log odds from one base rate to another."""

    kind: Literal["shift"] = "shift"
    by: float

    def apply(self, score: Floats) -> Floats:
        return score + self.by

    def invert(self, risk: Floats) -> Floats:
        return risk - self.by


Link = Annotated[LogisticLink | HazardLink | RateLink | ShiftLink, Field(discriminator="kind")]
