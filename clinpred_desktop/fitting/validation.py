"""Internal validation: how a recipe would do on new patients from the same source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.discrimination import auc_of
from clinpred_desktop.evaluation.performance import Basis, Evaluation, Measures
from clinpred_desktop.evaluation.sample import Sample, moved
from clinpred_desktop.fitting import bootstrap
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.methods import Estimated, Replay
from clinpred_desktop.fitting.recipe import Recipe, Scheme
from clinpred_desktop.fitting.resampling import batch_size, deal_folds, draw_resamples, run_batches
from clinpred_desktop.scoring.arrays import Floats, Ints, expit
from clinpred_desktop.wording import count

EVENTS_PER_PARAMETER = 10
_FOLDS = 10
_REPEATS = 10


def default_scheme(cohort: Cohort, parameters: int) -> Scheme:
    """The bootstrap flatters a model that has few events for each parameter."""
    return "bootstrap" if cohort.rarer_patients >= EVENTS_PER_PARAMETER * parameters else "cv"


def validate(
    recipe: Recipe, cohort: Cohort, estimated: Estimated, progress: Progress = unwatched
) -> Evaluation:
    parameters = len(estimated.predictor.coefficients) - 1
    if (recipe.validation or default_scheme(cohort, parameters)) == "bootstrap":
        return _by_bootstrap(recipe, cohort, estimated, progress)
    return _by_folds(recipe, cohort, estimated, progress)


def _sample(cohort: Cohort, log_odds: Floats) -> Sample:
    return Sample(cohort.events, expit(log_odds.round(10)), cohort.patients)


def _fold_count(cohort: Cohort) -> int:
    """As many as can each hold both outcomes, up to ten."""
    return max(2, min(_FOLDS, cohort.rarer_patients))


def out_of_fold(
    replay: Replay, cohort: Cohort, dealings: Sequence[Ints], progress: Progress = unwatched
) -> Floats:
    """For each dealing of the rows into folds, each row's log odds from a fit without its fold."""
    log_odds = np.empty((len(dealings), len(cohort)))
    jobs = [
        (repeat, fold) for repeat, folds in enumerate(dealings) for fold in range(folds.max() + 1)
    ]

    def work(batch: list[tuple[int, int]]) -> None:
        held_out = np.array([dealings[repeat] == fold for repeat, fold in batch])
        replayed = replay((~held_out).astype(float))
        for (repeat, _), rows, scores in zip(batch, held_out, replayed, strict=True):
            log_odds[repeat, rows] = scores[rows]

    size = min(batch_size(cohort), _FOLDS)
    run_batches(work, [jobs[at : at + size] for at in range(0, len(jobs), size)], progress)
    return log_odds.round(10)


@dataclass(frozen=True)
class _Folded:
    dealings: list[Ints]
    log_odds: Floats
    failed: int


def _cross_validate(
    recipe: Recipe, cohort: Cohort, replay: Replay, repeats: int, progress: Progress
) -> _Folded:
    random = np.random.default_rng([recipe.seed, 0])
    dealings = [deal_folds(cohort, _fold_count(cohort), random) for _ in range(repeats)]
    log_odds = out_of_fold(replay, cohort, dealings, progress)
    whole = ~np.isnan(log_odds).any(axis=1)
    if not whole.any():
        raise UserError(
            "The model cannot be validated: too few patients have one of the outcomes.",
            "Use more patients, or fewer predictors.",
        )
    kept = [dealings[repeat] for repeat in np.flatnonzero(whole)]
    return _Folded(kept, log_odds[whole], repeats - len(kept))


def mean_fold_auc(cohort: Cohort, folds: Ints, log_odds: Floats) -> float:
    """Within folds, because pooling their differing intercepts biases the AUC downwards."""
    inside = (folds == fold for fold in range(folds.max() + 1))
    return _mean([auc_of(cohort.events[rows], log_odds[rows]) for rows in inside])


def _mean(values: Sequence[float | None] | Floats) -> float:
    known = np.array(values, dtype=float)
    known = known[~np.isnan(known)]
    return float(known.mean()) if len(known) else np.nan


def _by_folds(
    recipe: Recipe, cohort: Cohort, estimated: Estimated, progress: Progress
) -> Evaluation:
    folded = _cross_validate(recipe, cohort, estimated.replay, _REPEATS, progress)
    samples = [_sample(cohort, log_odds) for log_odds in folded.log_odds]
    first = Measures.of(samples[0])
    repeats = zip(folded.dealings, folded.log_odds, strict=True)
    auc = _mean([mean_fold_auc(cohort, *repeat) for repeat in repeats])
    brier, intercept, slope, oe_ratio = (
        _mean([measure(sample).estimate for sample in samples])
        for measure in (
            calibration.brier,
            calibration.intercept,
            calibration.slope,
            calibration.oe_ratio,
        )
    )
    measures = replace(
        first,
        auc=moved(first.auc, auc, 0, 1),
        brier=moved(first.brier, brier, 0, 1),
        calibration_intercept=moved(first.calibration_intercept, intercept),
        calibration_slope=moved(first.calibration_slope, slope),
        oe_ratio=moved(first.oe_ratio, oe_ratio, 0),
    )
    notes = ["Cross-validated calibration is pessimistic in a small sample."]
    if folded.failed:
        notes.append(f"{count(folded.failed, 'repeat')} could not be fitted, and did not count.")
    return Evaluation(
        Basis.INTERNAL,
        f"{_fold_count(cohort)}-fold cross-validation, repeated {_REPEATS} times",
        measures,
        samples[0],
        Measures.of(_sample(cohort, estimated.log_odds)),
        tuple(notes),
    )


def _by_bootstrap(
    recipe: Recipe, cohort: Cohort, estimated: Estimated, progress: Progress
) -> Evaluation:
    size = batch_size(cohort)

    def work(start: int) -> bootstrap.Replays:
        random = np.random.default_rng([recipe.seed, 1, start])
        weights = draw_resamples(cohort, min(size, recipe.resamples - start), random)
        return bootstrap.replay_resamples(estimated.replay, cohort.events, weights)

    replays = bootstrap.pooled(run_batches(work, range(0, recipe.resamples, size), progress))
    sample = _sample(cohort, estimated.log_odds)
    apparent = Measures.of(sample)
    notes = []
    if failed := recipe.resamples - len(replays.slope):
        notes.append(f"{count(failed, 'resample')} could not be fitted, and did not count.")
    # Threshold tables need a risk for each row from a fit that never saw it.
    folded = _cross_validate(recipe, cohort, estimated.replay, 1, lambda _: progress(1))
    return Evaluation(
        Basis.INTERNAL,
        f"{recipe.resamples:,} bootstrap resamples, corrected for optimism",
        corrected(apparent, replays),
        _sample(cohort, folded.log_odds[0]),
        apparent,
        tuple(notes),
    )


def corrected(apparent: Measures, replays: bootstrap.Replays) -> Measures:
    auc = (apparent.auc.estimate or 0) - _mean(replays.auc_optimism)
    brier = (apparent.brier.estimate or 0) - _mean(replays.brier_optimism)
    optimism = bootstrap.curve_optimism(replays, apparent.curve.risks)
    return Measures(
        auc=moved(apparent.auc, auc, 0, 1),
        brier=moved(apparent.brier, brier, 0, 1),
        calibration_intercept=moved(apparent.calibration_intercept, _mean(replays.intercept)),
        calibration_slope=moved(apparent.calibration_slope, _mean(replays.slope)),
        oe_ratio=moved(apparent.oe_ratio, _mean(replays.oe_ratio), 0),
        curve=apparent.curve.less(optimism),
    )
