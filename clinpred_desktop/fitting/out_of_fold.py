"""Judging a recipe on rows that each of its fits never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.performance import Part, Predictions
from clinpred_desktop.evaluation.resamples import means
from clinpred_desktop.evaluation.sample import moved
from clinpred_desktop.fitting.resampling import checkpoint, run_batches
from clinpred_desktop.fitting.splits import Plan
from clinpred_desktop.fitting.study import Replay, Study
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class Judged:
    """One split's rows, and the scores that they were given."""

    split: int
    rows: Ints
    scores: Floats


@dataclass(frozen=True)
class OutOfFold:
    study: Study
    plan: Plan
    splits: list[Judged]  # Without those that could not be fitted.

    @cached_property
    def first(self) -> tuple[Ints, Floats]:
        """Each row that was ever judged, and the first scores that it was given."""
        rows, scores = _joined(self.splits)
        distinct, places = np.unique(rows, return_index=True)
        return distinct, scores[places]

    @cached_property
    def sample(self) -> Predictions:
        rows, scores = self.first
        return self.study.sample(scores, rows)

    @cached_property
    def rounds(self) -> list[tuple[Ints, Predictions]]:
        grouped = groupby(self.splits, lambda judged: self.plan.rounds[judged.split])
        joined = (_joined(list(splits)) for _, splits in grouped)
        return [(rows, self.study.sample(scores, rows)) for rows, scores in joined]

    def losses(self) -> Floats:
        """Each row's, averaged over the rounds. NaN for a row that was never judged."""
        totals, counts = np.zeros((2, len(self.study.cohort)))
        for rows, sample in self.rounds:
            totals[rows] += sample.losses()
            counts[rows] += 1
        return totals / np.where(counts, counts, np.nan)

    def measures(self) -> dict[str, Estimate]:
        points = means([_points(sample) for _, sample in self.rounds])
        if not self.plan.pooled:
            # Within splits, because pooling their differing intercepts biases a ranking downwards.
            within = means([self._sample(judged).ranking() for judged in self.splits])
            points |= {key: value for key, value in within.items() if not np.isnan(value)}
        checkpoint()
        figures = moved_to(self.sample.measures(), points)
        return _of_a_constant(figures) if self._constant() else figures

    def groups(self) -> tuple[Part, ...]:
        named = self.splits if self.plan.names else []
        pairs = [(self.plan.names[judged.split], self._sample(judged)) for judged in named]
        return tuple(Part(name, len(s), s.measures() if s.points() else {}) for name, s in pairs)

    def _constant(self) -> bool:
        """Whether no fit used a predictor, as where a penalty leaves them all out."""
        if not self.study.recipe.predictors:
            return True
        varied = any((judged.scores != judged.scores[0]).any() for judged in self.splits)
        return not varied and not self.plan.pooled

    def _sample(self, judged: Judged) -> Predictions:
        return self.study.sample(judged.scores, judged.rows)


def out_of_fold(
    study: Study, replay: Replay, plan: Plan, progress: Progress = unwatched, batch: int = 1
) -> OutOfFold:
    def work(start: int) -> list[Judged]:
        indices = range(start, min(start + batch, len(plan.rounds)))
        weights, judged = zip(*map(plan.split, indices), strict=True)
        replayed = zip(indices, judged, replay(np.array(weights)), strict=True)
        return [Judged(index, rows, scores[rows]) for index, rows, scores in replayed]

    batches = run_batches(work, range(0, len(plan.rounds), batch), progress)
    usable = [j for some in batches for j in some if len(j.rows) and np.isfinite(j.scores).all()]
    found = OutOfFold(study, plan, usable)
    if not usable or not found.sample.points():
        raise UserError(
            "The model cannot be validated: too few patients have one of the outcomes.",
            "Use more patients, fewer predictors, or another scheme.",
        )
    return found


def moved_to(figures: Mapping[str, Estimate], points: Mapping[str, float]) -> dict[str, Estimate]:
    """Each interval, carried to its validated estimate."""
    return {
        key: moved(figure, points[key], *_LIMITS.get(key.split()[0], ()))
        if key in points
        else figure
        for key, figure in figures.items()
    }


_LIMITS: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("auc", "c_index", "brier", "accuracy"), (0, 1)),
    **dict.fromkeys(("oe_ratio", "rmse", "mae"), (0, np.inf)),
    "r_squared": (-np.inf, 1),
}


def _of_a_constant(figures: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """With no predictors, any ranking or slope comes only from how the rows were split."""
    fixed = {"auc": 0.5, "c_index": 0.5, "calibration_slope": np.nan}
    return {
        key: Estimate.of(fixed[name]) if (name := key.split()[0]) in fixed else figure
        for key, figure in figures.items()
    }


def _points(sample: Predictions) -> dict[str, float]:
    checkpoint()
    return sample.points()


def _joined(splits: Sequence[Judged]) -> tuple[Ints, Floats]:
    return np.concatenate([j.rows for j in splits]), np.concatenate([j.scores for j in splits])
