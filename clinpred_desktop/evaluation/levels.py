"""Probabilities of several levels beside the level that was seen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation import calibration, discrimination
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.resamples import (
    clustered_mean,
    differences,
    drawn_rows,
    means,
    patients_among,
    points_of,
)
from clinpred_desktop.evaluation.sample import moved
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate

# These are given for each part too, under a key such as "auc 2".
EACH_PART = ("auc", "calibration_slope", "oe_ratio")


@dataclass(frozen=True)
class LevelSample:
    levels: Ints
    # Where levels are ordered, the chance of reaching each after the first. Then each level's.
    chances: Floats
    ordered: bool
    patients: Ints | None = None

    def __len__(self) -> int:
        return len(self.levels)

    def take(self, rows: Ints) -> "LevelSample":
        patients = patients_among(self.patients, rows)
        return LevelSample(self.levels[rows], self.chances[rows], self.ordered, patients)

    @property
    def level_count(self) -> int:
        return (self.chances.shape[1] + 1) // 2 if self.ordered else self.chances.shape[1]

    @cached_property
    def parts(self) -> list[BinarySample]:
        """A yes/no question for each column of chances."""
        each = range(self.level_count)
        answers = [self.levels >= level for level in each[1:] if self.ordered]
        answers += [self.levels == level for level in each]
        pairs = zip(answers, self.chances.T, strict=True)
        return [BinarySample(events, risks, self.patients) for events, risks in pairs]

    @property
    def likeliest(self) -> Ints:
        return self.chances[:, -self.level_count :].argmax(axis=1)

    @property
    def confusion(self) -> Ints:
        """A row for each level seen, and a column for each that was likeliest."""
        count = self.level_count
        return np.bincount(self.levels * count + self.likeliest, minlength=count**2).reshape(
            count, -1
        )

    def measures(self) -> dict[str, Estimate]:
        judges = discrimination.auc, calibration.slope, calibration.oe_ratio
        each = {
            f"{key} {index}": judge(part)
            if 0 < part.event_count < len(part)
            else Estimate.of(np.nan)
            for key, judge in zip(EACH_PART, judges, strict=True)
            for index, part in enumerate(self.parts)
        }
        # Averaging the bounds errs on the wide side, as the parts are not perfectly correlated.
        averages = {
            key: Estimate.of(*means([_bounds(each[f"{key} {i}"]) for i in self._leading]).values())
            for key in EACH_PART[:2]
        }
        right = clustered_mean((self.likeliest == self.levels).astype(float), self.patients, 0)
        brier = clustered_mean(self.losses(), self.patients, 0)
        return (
            averages | {"brier": brier, "accuracy": moved(right, right.estimate or 0, 0, 1)} | each
        )

    def ranking(self) -> dict[str, float]:
        each = [part.ranking() for part in self.parts]
        average = means([each[index] for index in self._leading])
        return average | {f"auc {index}": one["auc"] for index, one in enumerate(each)}

    def points(self) -> dict[str, float]:
        return points_of(replace(self, patients=None).measures())

    def optimism(self, weights: Floats) -> dict[str, float]:
        return differences(self.take(drawn_rows(weights)).points(), self.points())

    def losses(self) -> Floats:
        """The mean Brier score of the leading parts: in order, the ranked probability score."""
        return np.mean([self.parts[index].losses() for index in self._leading], axis=0)

    @property
    def null_loss(self) -> float:
        return float(np.mean([self.parts[index].null_loss for index in self._leading]))

    @property
    def _leading(self) -> range:
        return range(self.level_count - self.ordered)


def _bounds(figure: Estimate) -> dict[str, float]:
    return {name: np.nan if value is None else value for name, value in figure}
