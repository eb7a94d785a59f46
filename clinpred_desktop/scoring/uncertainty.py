"""How far a reading could be out, and how far a patient's number could be from its prediction."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Z95, Cases, Floats, normal_cdf
from clinpred_desktop.scoring.outcomes import LevelsOutcome, Outcome
from clinpred_desktop.scoring.packed import Packed
from clinpred_desktop.scoring.predictors import ForestPredictor, Predictor

# The normal scores at which residuals are tabulated. Two of them bound a 95% interval exactly.
NORMAL_SCORES = Z95 * np.arange(-20, 21) / 10
_LOWER, _UPPER = 10, 30
_NUDGE = 1e-5
_LARGEST_COVARIANCE = 1e100  # So that no error overflows.


class Covariance(Frozen):
    """Of an additive predictor's parameters."""

    kind: Literal["covariance"] = "covariance"
    packed: Packed

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        return cls(packed=matrix.astype("<f8").tobytes())

    @property
    def matrix(self) -> Floats:
        return np.frombuffer(self.packed, "<f8").reshape(math.isqrt(len(self.packed) // 8), -1)

    def fits(self, predictor: Predictor) -> bool:
        if isinstance(predictor, ForestPredictor):
            return False
        sized = len(self.packed) == 8 * len(predictor.parameters) ** 2
        return sized and bool((np.abs(self.matrix) < _LARGEST_COVARIANCE).all())

    def errors(
        self, predictor: Predictor, outcome: Outcome, cases: Cases, scores: Floats
    ) -> Floats:
        assert not isinstance(predictor, ForestPredictor)
        covariances = predictor.score_covariances(cases, self.matrix)
        if not isinstance(outcome, LevelsOutcome):
            return np.sqrt(covariances.diagonal(axis1=1, axis2=2).clip(min=0))
        # The delta method, since a level's share draws on several scores.
        nudges = _NUDGE * np.eye(scores.shape[1])
        gaps = [outcome.readings(scores + n) - outcome.readings(scores - n) for n in nudges]
        slopes = np.stack(gaps, axis=2) / (2 * _NUDGE)
        return np.sqrt(np.vecdot(slopes @ covariances, slopes).clip(min=0))


class ErrorsByReading(Frozen):
    """For a forest: how far refits moved the patients who had about this reading."""

    kind: Literal["by-reading"] = "by-reading"
    readings: tuple[float, ...] = Field(min_length=1)
    spreads: tuple[NonNegativeFloat, ...]

    def fits(self, predictor: Predictor) -> bool:
        return len(self.readings) == len(self.spreads)

    def errors(
        self, predictor: Predictor, outcome: Outcome, cases: Cases, scores: Floats
    ) -> Floats:
        return np.interp(outcome.readings(scores), self.readings, self.spreads)


class Stability(Frozen):
    """The spread of refits to resamples. It leaves out bias, so it is no 95% interval."""

    refits: int = Field(ge=2)
    spread: Annotated[Covariance | ErrorsByReading, Field(discriminator="kind")]


class Residuals(Frozen):
    """The quantiles of a new patient's value less its prediction, at NORMAL_SCORES."""

    quantiles: tuple[float, ...]
    # Least squares' own. Its quantiles are Student's, and widen where the mean is less sure.
    sd: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if len(self.quantiles) != len(NORMAL_SCORES) or np.diff(self.quantiles).min() < 0:
            raise ValueError("the quantiles do not rise")
        return self

    @property
    def multiplier(self) -> float:
        """Of a standard error, for a 95% interval."""
        return self.quantiles[_UPPER] / self.sd if self.sd else Z95

    def interval(self, means: Floats, errors: Floats) -> tuple[Floats, Floats]:
        widening = self._widening(errors)
        return means + widening * self.quantiles[_LOWER], means + widening * self.quantiles[_UPPER]

    def chance_below(self, cutoff: float, means: Floats, errors: Floats) -> Floats:
        gaps = (cutoff - means) / self._widening(errors)
        return normal_cdf(np.interp(gaps, self.quantiles, NORMAL_SCORES))

    def _widening(self, errors: Floats) -> Floats | float:
        return np.hypot(1, np.nan_to_num(errors) / self.sd) if self.sd else 1.0
