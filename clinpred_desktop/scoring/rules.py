"""Parts of a model that hold only for some patients, or that were added after it was made."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats

NO_BANDS = "As calculated"  # The one band of a model that has none.


class Band(Frozen):
    name: str = Field(min_length=1)
    # A figure equal to this is in the band. The lowest band has none, nor has an unordered level.
    start: float | None = None
    action: str = ""


class BandRule(Frozen):
    """Other starts for the same bands. The first rule that holds is used."""

    when: str
    who: str  # As in "under 50".
    starts: tuple[float, ...]


class Caution(Frozen):
    text: str
    when: str = "1"


class Rescale(Frozen):
    """An update: each score becomes its intercept plus the slope times the score."""

    intercepts: tuple[float, ...] = Field(min_length=1)
    slope: float = Field(default=1, gt=0)
    # Of the intercepts and then the slope, from the local data.
    covariance: tuple[tuple[float, ...], ...] | None = None
    when: str = ""  # Blank for everyone.
    who: str = ""

    @model_validator(mode="after")
    def _has_matching_sizes(self) -> Self:
        rows = self.covariance
        if rows is not None and {len(rows), *map(len, rows)} != {len(self.intercepts) + 1}:
            raise ValueError("the covariance does not fit the intercepts")
        return self

    def apply(self, scores: Floats) -> Floats:
        return np.array(self.intercepts) + self.slope * scores

    def errors(self, scores: Floats) -> Floats:
        """Of the scores that it gives, from those that it is given."""
        if self.covariance is None:
            return np.full(scores.shape, np.nan)
        matrix = np.array(self.covariance)
        variances = (
            matrix.diagonal()[:-1] + 2 * scores * matrix[-1, :-1] + scores**2 * matrix[-1, -1]
        )
        return np.sqrt(variances.clip(min=0))
