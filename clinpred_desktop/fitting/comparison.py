"""Every method on the same splits, and the simplest that is within noise of the best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.discrimination import auc_difference
from clinpred_desktop.evaluation.performance import Evaluation, at_each, benefits_of, risks_in
from clinpred_desktop.evaluation.resamples import clustered_mean, patients_among
from clinpred_desktop.evaluation.sample import moved
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.feasibility import check_method, check_question
from clinpred_desktop.fitting.methods.registry import (
    BASE_RATE,
    FOREST,
    Method,
    method_of,
    methods_for,
)
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.fitting.resampling import job, share_of
from clinpred_desktop.fitting.splits import Plan, plan_for
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.fitting.validation import Validated, by_splits
from clinpred_desktop.scoring.arrays import Cases, Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.method_names import method_label
from clinpred_desktop.scoring.terms import features_of
from clinpred_desktop.wording import listed


@dataclass(frozen=True, eq=False)
class Entry:
    """One method with one set of predictors."""

    recipe: Recipe
    without: tuple[str, ...]
    estimated: Estimated | None = None
    validated: Validated | None = None
    problem: str = ""  # Why it could not be fitted.

    @property
    def label(self) -> str:
        label = method_label(method_of(self.recipe).name, self.recipe.outcome.kind)
        return f"{label}, without {listed(self.without, most=2)}" if self.without else label

    @property
    def evaluation(self) -> Evaluation:
        assert self.validated is not None
        return self.validated.evaluation

    @cached_property
    def losses(self) -> Floats:
        assert self.validated is not None
        return self.validated.folds.losses()

    @property
    def inputs(self) -> int:
        return len(features_of(self.estimated.predictor.terms)) if self.estimated else 0


@dataclass(frozen=True)
class Comparison:
    entries: Sequence[Entry]  # From the simplest. While it runs, those that are in so far.
    cohort: Cohort
    scheme: str
    finished: bool

    @cached_property
    def fitted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.validated]

    @cached_property
    def best(self) -> Entry:
        """By a proper score, which asks for good ranking and good calibration together."""
        rows = self._judged_by_all
        return min(self.fitted, key=lambda entry: entry.losses[rows].mean())

    @cached_property
    def recommended(self) -> Entry:
        return next(entry for entry in self.fitted if self.within_noise(entry))

    def within_noise(self, entry: Entry) -> bool:
        gap = self.loss_gap(entry, self.best)
        return (gap.lower if gap.lower is not None else gap.estimate or 0) <= 1e-12

    def loss_gap(self, entry: Entry, other: Entry) -> Estimate:
        """Paired, so that the luck of who is in the sample cancels."""
        rows = self._judged_by_all
        gaps = (entry.losses - other.losses)[rows]
        return clustered_mean(gaps, patients_among(self.cohort.patients, rows))

    def auc_gap(self, entry: Entry, other: Entry) -> Estimate | None:
        first, second = entry.evaluation, other.evaluation
        if not (isinstance(first.sample, BinarySample) and isinstance(second.sample, BinarySample)):
            return None
        gap = (first.measures["auc"].estimate or 0) - (second.measures["auc"].estimate or 0)
        if len(first.sample) != len(second.sample):
            return Estimate.of(gap)
        return moved(auc_difference(first.sample, second.sample)[0], gap)

    def net_benefit(self, entry: Entry, threshold: float) -> Estimate | None:
        sample = risks_in(entry.evaluation.sample, entry.recipe.outcome.lead)
        return None if sample is None else at_each(sample, [threshold])[0].net_benefit

    def benefit_gap(self, entry: Entry, other: Entry, threshold: float) -> Estimate:
        first, second = (
            risks_in(e.evaluation.sample, e.recipe.outcome.lead) for e in (entry, other)
        )
        if first is None or second is None or len(first) != len(second):
            return Estimate(estimate=None)
        return clustered_mean(
            benefits_of(first, threshold) - benefits_of(second, threshold), first.patients
        )

    def prices(self) -> list[tuple[Entry, Entry]]:
        """Each method without the costly predictors, and with them."""
        full = {entry.recipe.method: entry for entry in self.fitted if not entry.without}
        return [
            (e, full[e.recipe.method]) for e in self.fitted if e.without and e.recipe.method in full
        ]

    @cached_property
    def _judged_by_all(self) -> Ints:
        return np.flatnonzero(np.isfinite([entry.losses for entry in self.fitted]).all(axis=0))


def compare(
    recipe: Recipe,
    cohort: Cohort,
    costly: Sequence[str] = (),
    progress: Progress = unwatched,
    show: Callable[[Comparison], object] = lambda _: None,
    methods: Sequence[Method] = (),
) -> Comparison:
    """With `costly`, every method is also run without those predictors."""
    check_question(recipe, cohort)
    # The bootstrap's correction flatters flexible methods more than plain ones.
    if recipe.validation.scheme in ("bootstrap", None):
        scheme = "out-of-bag" if recipe.validation.scheme else "cv"
        recipe = recipe.replace(validation=recipe.validation.replace(scheme=scheme))
    plan = plan_for(cohort, recipe.validation, recipe.seed)
    methods = methods or methods_for(recipe.outcome.kind)
    wanted = [
        (method, without)
        for method in methods
        for without in ([tuple(costly), ()] if costly and method.name != BASE_RATE else [()])
    ]
    efforts = np.cumsum([0, *(40 if m.name == FOREST else 5 if m.tuned else 1 for m, _ in wanted)])
    entries: list[Entry] = []
    imputations: dict[object, Cases] = {}
    stages = pairwise(efforts / efforts[-1])
    for (method, without), stage in zip(wanted, stages, strict=True):
        study = method.study(Study(recipe.without(without), cohort, imputations))
        with job(share_of(progress, *stage), cohort.cells) as report:
            entries.append(_entry(method, study, without, plan, report))
        found = Comparison(tuple(entries), cohort, plan.text, len(entries) == len(wanted))
        if found.fitted:
            show(found)
    if not found.fitted:
        raise UserError(entries[0].problem)
    return found


def _entry(
    method: Method, study: Study, without: tuple[str, ...], plan: Plan, progress: Progress
) -> Entry:
    try:
        progress(0)
        check_method(study)
        estimated = method.fit(study, share_of(progress, 0, 0.2))
        validated = by_splits(study, estimated, plan, share_of(progress, 0.2, 1))
    except UserError as error:
        return Entry(study.recipe, without, problem=str(error))
    return Entry(study.recipe, without, estimated, validated)
