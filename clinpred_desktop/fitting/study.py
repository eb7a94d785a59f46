"""A recipe with its rows, and what a method makes of them."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation.performance import Predictions
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.design import Design, lost_levels, make_design, plain_features
from clinpred_desktop.fitting.imputation import impute
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.fitting.samples import sample_of
from clinpred_desktop.scoring.arrays import Cases, Floats, Ints, logit
from clinpred_desktop.scoring.links import HazardLink, Link, LogisticLink, ShiftLink
from clinpred_desktop.scoring.outcomes import NumberOutcome, SurvivalOutcome
from clinpred_desktop.scoring.predictors import Predictor
from clinpred_desktop.scoring.uncertainty import Residuals

_MOST_KEPT_CELLS = 30_000_000

# Replays the whole recipe once for each row of weights, and gives every row's scores from each:
# an array of replays by rows by scores, with NaN for a replay that could not be fitted.
Replay = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Tuned:
    """A search among settings."""

    settings: Sequence[str]
    losses: Floats
    errors: Floats
    best: int
    loss: str  # What was minimised, and how it was found.
    penalties: Floats | None = None


@dataclass(frozen=True)
class Assumption:
    """A test of what a regression takes for granted, for each term and then for all."""

    name: str
    meaning: str
    tests: Sequence[tuple[str, float, int, float]]  # The term, chi-squared, its df, and p.


@dataclass(frozen=True)
class Estimated:
    predictor: Predictor
    scores: Floats
    replay: Replay
    covariance: Floats | None = None
    residuals: Residuals | None = None
    method: str | None = None  # Where it is not the one that was asked for.
    tuned: Tuned | None = None
    notes: tuple[str, ...] = ()
    # Worked out only for the model that is kept, and not for each in a comparison.
    assumption: Callable[[], Assumption | None] = lambda: None
    importance: Callable[[], dict[str, float]] = dict
    # A forest's own: its replay for stability, and its scores from trees that lack the row.
    refit: Replay | None = None
    out_of_bag: Floats | None = None


@dataclass(frozen=True)
class Study:
    recipe: Recipe
    cohort: Cohort
    # Methods that are compared on the same folds share their imputations.
    imputations: dict[object, Cases] | None = None

    @cached_property
    def everyone(self) -> Floats:
        return np.ones(len(self.cohort))

    @cached_property
    def whole(self) -> Design:
        return make_design(self.recipe, self.cohort, self.everyone, self._filled(self.everyone))

    @cached_property
    def fixed_design(self) -> bool:
        """Whether one design serves every resample that has all the levels."""
        return self.cohort.complete and not any(p.knots for p in self.recipe.predictors)

    def design(self, weights: Floats) -> Design:
        """Learnt from the rows that have weight, and applied to every row."""
        if self.fixed_design and not lost_levels(self.cohort, weights):
            return self.whole
        return make_design(self.recipe, self.cohort, weights, self._filled(weights))

    def shares_design(self, weights: Floats) -> bool:
        """Whether these weights can be fitted, and to the whole cohort's own design."""
        return self.fixed_design and self._varies(weights) and self.design(weights) is self.whole

    def one_by_one(self, refit: Callable[[Design, Floats], Floats]) -> Replay:
        def replay(weights: Floats) -> Floats:
            scores = np.full((*weights.shape, self.recipe.outcome.score_count), np.nan)
            for index, drawn in enumerate(weights):
                checkpoint()
                if self._varies(drawn):
                    scores[index] = refit(self.design(drawn), drawn)
            return scores

        return replay

    @cached_property
    def links(self) -> tuple[Link, ...]:
        if isinstance(self.recipe.outcome, NumberOutcome):
            return ()
        if isinstance(self.recipe.outcome, SurvivalOutcome):
            return (HazardLink(),)
        if self.recipe.base_rate is None:
            return (LogisticLink(),)
        shift = logit(self.recipe.base_rate) - logit(self.cohort.outcomes.mean())
        return ShiftLink(by=float(shift)), LogisticLink()

    def figures(self, scores: Floats) -> Floats:
        # Rounded, since patients with the same values must tie exactly.
        figures = self.recipe.outcome.readings(scores).round(10) if self.links else scores
        for link in self.links:
            figures = link.apply(figures)
        return figures

    def sample(self, scores: Floats, rows: Ints | None = None) -> Predictions:
        cohort = self.cohort if rows is None else self.cohort.only(()).take(rows)
        return sample_of(self.recipe.outcome, cohort, self.figures(scores), self.recipe.base_rate)

    def _varies(self, weights: Floats) -> bool:
        outcomes = self.cohort.outcomes[weights > 0]
        if self.cohort.times is not None or not len(outcomes):
            return bool(outcomes.any())
        # With one outcome only, a base rate can still be had.
        return not self.recipe.predictors or bool(outcomes.min() != outcomes.max())

    def _filled(self, weights: Floats) -> Cases:
        cases, kept = self.cohort.cases, self.imputations
        if self.cohort.complete:
            return cases
        key = tuple(cases), hashlib.blake2b(weights.tobytes()).digest()
        if kept is not None and key in kept:
            return kept[key]
        filled = impute(list(plain_features(self.recipe, self.cohort).values()), cases, weights)
        if kept is not None and len(kept) * len(cases) * len(weights) < _MOST_KEPT_CELLS:
            kept[key] = filled
        return filled
