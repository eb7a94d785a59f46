"""Predicted numbers beside the values that were seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.resamples import (
    clustered_error,
    clustered_mean,
    differences,
    drawn_rows,
    patients_among,
    points_of,
)
from clinpred_desktop.evaluation.sample import Sample, wald, wilson
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate

_GROUPS = 10


@dataclass(frozen=True)
class Tenth:
    rows: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class NumberSample:
    values: Floats
    predicted: Floats
    patients: Ints | None = None

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> "NumberSample":
        patients = patients_among(self.patients, rows)
        return NumberSample(self.values[rows], self.predicted[rows], patients)

    def measures(self) -> dict[str, Estimate]:
        errors, squared = self.values - self.predicted, self.losses()
        mean_square = clustered_mean(squared, self.patients, 0).model_dump().values()
        return {
            "r_squared": self._r_squared(),
            "rmse": Estimate.of(*np.sqrt(np.array(list(mean_square), dtype=float))),
            "mae": clustered_mean(np.abs(errors), self.patients, 0),
            "calibration_slope": self._slope(),
            "mean_error": clustered_mean(errors, self.patients),
        }

    def ranking(self) -> dict[str, float]:
        return {}

    def points(self) -> dict[str, float]:
        return points_of(self.measures())

    def optimism(self, weights: Floats) -> dict[str, float]:
        return differences(self.take(drawn_rows(weights)).points(), self.points())

    def losses(self) -> Floats:
        return (self.values - self.predicted) ** 2

    @property
    def null_loss(self) -> float:
        return float(self.values.var())

    def coverage(self, lower: Floats, upper: Floats) -> Estimate:
        """How often the value lay in its prediction interval."""
        inside = (lower <= self.values) & (self.values <= upper)
        sample = Sample(inside, inside.astype(float), self.patients)
        effect = sample.design_effect(inside, np.ones(len(self), dtype=bool))
        return wilson(int(inside.sum()), len(self), effect)

    def tenths(self) -> list[Tenth]:
        """Tied predictions stay together, so there may be fewer than ten."""
        cuts = np.quantile(self.predicted, np.arange(1, _GROUPS) / _GROUPS)
        group = cuts.searchsorted(self.predicted)
        parts = (self.take(np.flatnonzero(group == index)) for index in np.unique(group))
        return [
            Tenth(
                len(part), float(part.predicted.mean()), clustered_mean(part.values, part.patients)
            )
            for part in parts
        ]

    def in_bands(self, thresholds: Sequence[float]) -> list[tuple[int, Estimate]]:
        """For each band of prediction, its rows and their mean value."""
        band = np.searchsorted(thresholds, self.predicted, "right")
        parts = (self.take(np.flatnonzero(band == index)) for index in range(len(thresholds) + 1))
        nothing = Estimate(estimate=None)
        return [
            (len(p), clustered_mean(p.values, p.patients) if len(p) else nothing) for p in parts
        ]

    def _r_squared(self) -> Estimate:
        """One less the error as a share of the variance, so that it can fall below 0."""
        spread = (self.values - self.values.mean()) ** 2
        if not spread.any():
            return Estimate(estimate=None)
        share = self.losses().sum() / spread.sum()
        error = clustered_error(self.losses() - share * spread, self.patients) / spread.sum()
        return wald(1 - share, error, high=1)

    def _slope(self) -> Estimate:
        centred = self.predicted - self.predicted.mean()
        if (total := centred @ centred) <= 1e-18 * (self.predicted @ self.predicted):
            return Estimate(estimate=None)
        slope = centred @ self.values / total
        left = self.values - self.values.mean() - slope * centred
        return wald(slope, clustered_error(centred * left, self.patients) / total)
