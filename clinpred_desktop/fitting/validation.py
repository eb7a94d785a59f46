"""Internal validation: how a recipe would do on new patients from the same source."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.errors import Progress, unwatched
from clinpred_desktop.evaluation.performance import Basis, Evaluation, Part
from clinpred_desktop.fitting import bootstrap
from clinpred_desktop.fitting.design import column_count
from clinpred_desktop.fitting.methods.registry import FOREST, method_of
from clinpred_desktop.fitting.out_of_fold import OutOfFold, out_of_fold
from clinpred_desktop.fitting.recipe import REFITS, Scheme
from clinpred_desktop.fitting.resampling import share_of
from clinpred_desktop.fitting.samples import later_horizons
from clinpred_desktop.fitting.splits import EVENTS_PER_PARAMETER, Plan, plan_for
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.wording import count

_RESAMPLES = {"binary": 500, "number": 500}  # The rest cost more, and have 200.


@dataclass(frozen=True)
class Validated:
    evaluation: Evaluation
    folds: OutOfFold
    refits: Floats | None = None  # The watched rows' scores, where the bootstrap has them to spare.


def parameter_count(study: Study) -> int:
    outcome = study.recipe.outcome
    return column_count(study.recipe, study.cohort) * (
        outcome.score_count if outcome.kind == "unordered" else 1
    )


def information(study: Study) -> int:
    """The patients that the parameters have to share: events, or their like."""
    cohort = study.cohort
    if study.recipe.outcome.kind != "ordered":
        return cohort.rarest
    commonest = np.bincount(cohort.outcomes).argmax()
    return len(np.unique(cohort.units[cohort.outcomes != commonest]))


def has_enough_events(study: Study) -> bool:
    return information(study) >= EVENTS_PER_PARAMETER * parameter_count(study)


def usual_scheme(study: Study) -> Scheme:
    """The bootstrap flatters a tuned model, or one with few events for each parameter."""
    method, asked = method_of(study.recipe), study.recipe.validation
    if asked.scheme == "bootstrap" and method.name == FOREST:
        return "out-of-bag"  # A forest all but memorises its resample, which the correction misses.
    folds_asked = asked.folds or asked.repeats
    return asked.scheme or (
        "bootstrap" if method.plain and has_enough_events(study) and not folds_asked else "cv"
    )


def validate(
    study: Study, estimated: Estimated, progress: Progress = unwatched, watched: Ints | None = None
) -> Validated:
    scheme = usual_scheme(study)
    plan = plan_for(study.cohort, study.recipe.validation.replace(scheme=scheme), study.recipe.seed)
    if scheme != "bootstrap":
        return by_splits(study, estimated, plan, progress)
    # Tables of thresholds need a prediction for each row from a fit that never saw it.
    folds = out_of_fold(
        study, estimated.replay, plan, share_of(progress, 0, 0.05), batch_for(study, plan)
    )
    drawn = study.recipe.validation.resamples or _RESAMPLES.get(study.recipe.outcome.kind, REFITS)
    found = bootstrap.correct(study, estimated, drawn, watched, share_of(progress, 0.05, 1))
    evaluation = Evaluation(
        Basis.INTERNAL,
        f"{drawn:,} bootstrap resamples, corrected for optimism",
        found.measures,
        folds.sample,
        found.apparent,
        _failures(found.failed, "resample"),
        found.curve,
        later_horizons=_later_horizons(folds),
    )
    return Validated(evaluation, folds, found.refits)


def by_splits(
    study: Study, estimated: Estimated, plan: Plan, progress: Progress = unwatched
) -> Validated:
    folds = out_of_fold(study, estimated.replay, plan, progress, batch_for(study, plan))
    notes = ["Calibration on rows that were left out is pessimistic in a small sample."]
    if plan.pooled and not study.cohort.numeric:
        notes.append(
            "Leaving one out pools the risks of many fits, which biases the AUC downwards."
        )
    if study.recipe.validation.scheme == "bootstrap":
        notes.append("The bootstrap's correction would flatter a forest, so it was not used.")
    evaluation = Evaluation(
        plan.basis,
        plan.text + ", with the tuning repeated in each" * (estimated.tuned is not None),
        folds.measures(),
        folds.sample,
        study.sample(estimated.scores).measures(),
        (*notes, *_failures(len(plan.rounds) - len(folds.splits), "split")),
        groups=folds.groups(),
        later_horizons=_later_horizons(folds),
    )
    return Validated(evaluation, folds)


def batch_for(study: Study, plan: Plan) -> int:
    """At least two batches, so that two cores can share them."""
    most = method_of(study.recipe).batch(study)
    return max(1, min(most, len(plan.rounds) // 2))


def _later_horizons(folds: OutOfFold) -> tuple[Part, ...]:
    study, (rows, scores) = folds.study, folds.first
    return later_horizons(
        study.recipe.outcome, study.cohort.only(()).take(rows), study.figures(scores)
    )


def _failures(number: int, what: str) -> tuple[str, ...]:
    return (f"{count(number, what)} could not be fitted, and did not count.",) * (number > 0)
