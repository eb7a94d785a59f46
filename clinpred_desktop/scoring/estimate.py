"""A figure and its interval: for one case, or for many."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats


class Estimate(Frozen):
    """A figure and its interval. None means undefined."""

    estimate: float | None
    lower: float | None = None
    upper: float | None = None

    @classmethod
    def of(cls, estimate: float, lower: float = np.nan, upper: float = np.nan) -> Self:
        a, b, c = (float(x) if np.isfinite(x) else None for x in (estimate, lower, upper))
        return cls(estimate=a, lower=b, upper=c)

    def text(self, digits: int = 2) -> str:
        if self.estimate is None:
            return "not estimable"
        if self.lower is None or self.upper is None:
            return f"{self.estimate:z.{digits}f}"
        return f"{self.estimate:z.{digits}f} ({self.lower:z.{digits}f} to {self.upper:z.{digits}f})"


@dataclass(frozen=True, slots=True)
class Figures:
    """NaN means undefined."""

    estimate: Floats
    lower: Floats
    upper: Floats

    def __getitem__(self, index: Any) -> "Figures":
        return Figures(self.estimate[index], self.lower[index], self.upper[index])

    def estimates(self) -> list[Estimate]:
        return [
            Estimate.of(*one) for one in zip(self.estimate, self.lower, self.upper, strict=True)
        ]
