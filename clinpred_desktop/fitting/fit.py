"""A recipe and a cohort to a validated model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from itertools import pairwise
from platform import python_version
from typing import Any

import numpy as np

from clinpred_desktop import __version__
from clinpred_desktop.errors import Progress, unwatched
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.fitting import stability
from clinpred_desktop.fitting.cautions import cautions
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.dependence import dependence
from clinpred_desktop.fitting.describing import describe_envelope, describe_input
from clinpred_desktop.fitting.feasibility import check_method, check_question
from clinpred_desktop.fitting.methods.registry import BASE_RATE, FOREST, METHODS, method_of
from clinpred_desktop.fitting.out_of_fold import OutOfFold
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.fitting.resampling import checkpoint, job, run_batches, share_of
from clinpred_desktop.fitting.residuals import residuals_of
from clinpred_desktop.fitting.stability import Movement
from clinpred_desktop.fitting.study import Assumption, Estimated, Study, Tuned
from clinpred_desktop.fitting.validation import (
    Validated,
    validate,
)
from clinpred_desktop.scoring.arrays import Ints
from clinpred_desktop.scoring.estimate import Estimate, Figures
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import NumberOutcome, Outcome, UnorderedOutcome
from clinpred_desktop.scoring.provenance import Dependence, Performance, Provenance
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.scoring.terms import features_of
from clinpred_desktop.scoring.uncertainty import Covariance
from clinpred_desktop.values import number_text

_MOST_CURVES = 6


@dataclass(frozen=True)
class Fit:
    model: Model
    evaluation: Evaluation
    study: Study
    tuned: Tuned | None
    assumption: Assumption | None
    movement: Movement | None
    judged_rows: Ints  # Those of the cohort that the evaluation's sample holds.


def fit(
    recipe: Recipe,
    cohort: Cohort,
    source: str,
    progress: Progress = unwatched,
    done: tuple[Estimated, Validated] | None = None,
) -> Fit:
    """`done` is what a comparison has already worked out for this recipe."""
    with job(progress, cohort.cells) as report:
        report(0)
        return _fit(checked_study(recipe, cohort), source, report, done)


def _fit(
    study: Study, source: str, progress: Progress, done: tuple[Estimated, Validated] | None
) -> Fit:
    method, rows = method_of(study.recipe), stability.watched_rows(study)
    estimated = done[0] if done else method.fit(study, share_of(progress, 0, 0.15))
    middle = 0.9 if method.plain else 0.6 if method.name == FOREST else 0.3
    validated = (
        done[1] if done else validate(study, estimated, share_of(progress, 0.15, middle), rows)
    )
    refits = validated.refits
    if refits is None:
        refits = stability.refit(study, estimated, rows, share_of(progress, middle, 1))
    steadiness, movement = stability.summarise(study, estimated, rows, refits)

    model = assemble(study, estimated, source, validated.folds).replace(stability=steadiness)
    checkpoint()
    evaluation, assumption = _with_coverage(model, validated), estimated.assumption()
    importance = estimated.importance()
    origin = model.provenance.replace(
        performance=Performance(basis=evaluation.method, measures=evaluation.headline),
        importance=importance,
        dependence=_dependence(study, model, importance),
        notes=(*estimated.notes, *cautions(study, assumption)),
    )
    return Fit(
        model.replace(provenance=origin),
        evaluation,
        study,
        estimated.tuned,
        assumption,
        movement,
        validated.folds.first[0],
    )


def checked_study(recipe: Recipe, cohort: Cohort) -> Study:
    study = method_of(recipe).study(Study(recipe, cohort))
    check_question(study.recipe, study.cohort)
    check_method(study)
    return study


def assemble(
    study: Study, estimated: Estimated, source: str, folds: OutOfFold | None = None
) -> Model:
    """A tuned model of a number takes its prediction interval from `folds`."""
    recipe, used = study.recipe, features_of(estimated.predictor.terms)
    cohort = study.cohort.only(used)
    inputs = tuple(describe_input(p, cohort) for p in recipe.predictors if p.column in used)
    residuals = estimated.residuals
    if cohort.numeric and residuals is None and folds:
        rows, scores = folds.first
        residuals = residuals_of(cohort.outcomes[rows] - scores[:, 0], cohort.complete_rows[rows])
    tuned, baseline = estimated.tuned, baseline_of(study, own_residuals=estimated.residuals is None)
    return Model(
        name=recipe.outcome.column[:200],
        outcome=recipe.outcome,
        inputs=inputs,
        predictor=estimated.predictor,
        links=study.links,
        covariance=None if estimated.covariance is None else Covariance.of(estimated.covariance),
        residuals=residuals,
        baseline=baseline,
        bands=default_bands(recipe.outcome, baseline, flat=not inputs),
        envelope=describe_envelope(inputs, cohort),
        provenance=Provenance(
            created=datetime.now(UTC).replace(microsecond=0),
            method=estimated.method or method_of(recipe).name,
            source=source,
            rows=len(cohort),
            events=cohort.event_count,
            data_fingerprint=cohort.fingerprint,
            seed=recipe.seed,
            versions=versions(),
            performance=Performance(basis="", measures={}),
            tuning=tuned.settings[tuned.best] if tuned else "",
            recipe=stored(recipe),
        ),
    )


def stored(recipe: Recipe) -> dict[str, Any]:
    plain = recipe.model_dump(mode="json", exclude_defaults=True)
    plain["outcome"]["kind"] = recipe.outcome.kind
    return plain


@cache
def versions() -> dict[str, str]:
    libraries = {"NumPy": np.__version__, "scikit-learn": version("scikit-learn")}
    return {"ClinPred": __version__, "Python": python_version(), **libraries}


def default_bands(
    outcome: Outcome, baseline: Sequence[Estimate], *, flat: bool = False
) -> tuple[Band, ...]:
    """Split at about the base rate. What to do in a band is the clinic's to say."""
    if isinstance(outcome, UnorderedOutcome):
        return tuple(Band(name=level) for level in outcome.levels)
    if flat:  # Everyone has the same figure.
        return (Band(name="Everyone"),)
    usual = baseline[outcome.lead].estimate or 0.0
    if isinstance(outcome, NumberOutcome):
        cut = float(number_text(usual, 3)) if outcome.cutoff is None else outcome.cutoff
        return Band(name="Lower"), Band(name="Higher", start=cut)
    cut = min(float(number_text(usual, 2)), 0.99)
    return Band(name="Lower risk"), Band(name="Higher risk", start=cut)


def baseline_of(study: Study, *, own_residuals: bool) -> list[Estimate]:
    plain = METHODS[BASE_RATE].study(study)
    estimated = METHODS[BASE_RATE].fit(plain)
    means = plain.figures(estimated.scores[:1])[0]
    if estimated.residuals is None or estimated.covariance is None:
        return [Estimate.of(mean) for mean in means]
    residuals, values = estimated.residuals, plain.cohort.outcomes
    if own_residuals:  # Like for like, or a skewed outcome would flatter the ratio of the two.
        residuals = residuals_of(values - means, plain.cohort.complete_rows)
    return Figures(means, *residuals.interval(means, np.sqrt(estimated.covariance[0]))).estimates()


def _with_coverage(model: Model, validated: Validated) -> Evaluation:
    """Of the model's own interval, put round each prediction from a fit that lacked the row."""
    evaluation, sample = validated.evaluation, validated.evaluation.sample
    if not isinstance(sample, NumberSample):
        return evaluation
    rows = validated.folds.first[0]
    cases = validated.folds.study.whole.cases
    own = model.unchecked_figures({name: values[rows] for name, values in cases.items()})[:, 0]
    shift = sample.predicted - own.estimate
    coverage = sample.coverage(own.lower + shift, own.upper + shift)
    notes = evaluation.notes
    if model.residuals and model.residuals.sd is None:
        notes += ("The interval was set from these same errors, so only other data can test it.",)
    return replace(evaluation, measures={**evaluation.measures, "coverage": coverage}, notes=notes)


def _dependence(study: Study, model: Model, importance: Mapping[str, float]) -> list[Dependence]:
    """On each of the most important inputs, and on the first two together."""
    ranked = sorted(importance, key=lambda name: -importance[name])[:_MOST_CURVES]
    items = [model.input(name) for name in ranked]
    wanted = [(item, None) for item in items] + [(a, b) for a, b in pairwise(items[:2])]
    curves = run_batches(lambda pair: dependence(study, model.predictor, *pair), wanted, unwatched)
    return [curve for some in curves for curve in some]
