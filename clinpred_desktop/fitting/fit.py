"""A recipe and a cohort to a validated model."""

from dataclasses import dataclass
from datetime import UTC, datetime
from platform import python_version

import numpy as np

from clinpred_desktop import __version__
from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.describing import describe_envelope, describe_input
from clinpred_desktop.fitting.design import Design, independent_columns, make_design
from clinpred_desktop.fitting.methods import method_named
from clinpred_desktop.fitting.recipe import KNOTS, Predictor, Recipe
from clinpred_desktop.fitting.validation import EVENTS_PER_PARAMETER, validate
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.scoring.model import Band, Model, Performance, Provenance
from clinpred_desktop.scoring.predictors import MOST_COEFFICIENTS, LogisticLink
from clinpred_desktop.scoring.terms import column_spans
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import count, listed

FEWEST_EVENTS = 2
_MOST_CELLS = 200_000_000


@dataclass(frozen=True)
class Fit:
    model: Model
    evaluation: Evaluation


def fit(recipe: Recipe, cohort: Cohort, source: str, progress: Progress = unwatched) -> Fit:
    method = method_named(recipe.method)
    design = checked_design(recipe, cohort)
    inputs = tuple(describe_input(predictor, cohort) for predictor in recipe.predictors)
    progress(0)
    estimated = method.fit(recipe, cohort, design)
    evaluation = validate(recipe, cohort, estimated, progress)
    measures, base_rate = evaluation.measures, float(cohort.events.mean())
    provenance = Provenance(
        created=datetime.now(UTC).replace(microsecond=0),
        method=estimated.method,
        source=source,
        rows=len(cohort),
        events=int(cohort.events.sum()),
        data_fingerprint=cohort.fingerprint,
        seed=recipe.seed,
        versions=versions(),
        performance=Performance(
            basis=evaluation.method,
            auc=measures.auc,
            calibration_slope=measures.calibration_slope,
            brier=measures.brier,
        ),
        notes=(*estimated.notes, *_size_notes(cohort, design.matrix.shape[1] - 1)),
        recipe=recipe.model_dump(mode="json", exclude_defaults=True),
    )
    model = Model(
        name=recipe.outcome.column[:200],
        outcome=recipe.outcome,
        inputs=inputs,
        predictor=estimated.predictor,
        links=(LogisticLink(),),
        base_rate=base_rate,
        bands=default_bands(base_rate),
        envelope=describe_envelope(inputs, cohort),
        provenance=provenance,
    )
    return Fit(model, evaluation)


def versions() -> dict[str, str]:
    return {"ClinPred": __version__, "Python": python_version(), "NumPy": np.__version__}


def default_bands(base_rate: float) -> tuple[Band, ...]:
    """Split at about the base rate. What to do in a band is the clinic's to say."""
    cut = float(number_text(base_rate, 2))
    return Band(name="Lower risk", start=0), Band(name="Higher risk", start=min(cut, 0.99))


def checked_design(recipe: Recipe, cohort: Cohort) -> Design:
    """The design on all the rows, or the reason why the recipe cannot be fitted to them."""
    if cohort.rarer < (FEWEST_EVENTS if recipe.predictors else 1):
        raise UserError(
            f"Too few events to tell: {cohort.events.sum():,} of the {len(cohort):,} rows used "
            "have the event.",
            f"A model needs at least {FEWEST_EVENTS} rows with it and {FEWEST_EVENTS} without.",
        )
    for predictor in recipe.predictors:
        _check_predictor(predictor, cohort)
    _check_size(recipe, cohort)
    everyone = np.ones(len(cohort))
    design = make_design(recipe, cohort, everyone)
    for predictor, term in zip(recipe.predictors, design.terms, strict=False):
        if predictor.knots and not term.features[0].knots:
            raise UserError(
                f"{predictor.column} has too few different values for a spline.",
                "Use it as a straight line, or make it a category.",
            )
    kept = set(independent_columns(design.matrix, everyone).tolist())
    aliased = [
        " × ".join(term.inputs)
        for term, span in zip(design.terms, column_spans(design.terms), strict=True)
        if not kept.issuperset(range(span.start, span.stop))
    ]
    if aliased:
        raise UserError(
            f"{listed(aliased)} cannot be estimated: it is collinear with the other predictors, "
            "or some of its combinations never occur.",
            "Leave it out, or merge its rare levels.",
        )
    return design


def _check_predictor(predictor: Predictor, cohort: Cohort) -> None:
    name = predictor.column
    values = cohort.cases[name][~np.isnan(cohort.cases[name])]
    if not len(values) or values.min() == values.max():
        raise UserError(f"{name} is constant in the rows used.", "Leave it out.")
    if np.abs(values).max() > 1e15:
        raise UserError(f"{name} has a value above 10^15.", "Correct it, or rescale the column.")
    if name in cohort.levels:
        if predictor.knots or predictor.log_shift is not None:
            raise UserError(f"{name} is a category.", "Use a spline or a log only on a number.")
        if len(cohort.levels[name]) > MOST_LEVELS:
            raise UserError(f"{name} has over {MOST_LEVELS} levels.", "Merge some of them.")
    if predictor.knots and predictor.knots not in KNOTS:
        raise UserError(
            f"A spline cannot have {predictor.knots} knots.", f"Use {KNOTS[0]} to {KNOTS[-1]}."
        )
    if predictor.log_shift is not None and values.min() + predictor.log_shift <= 0:
        shift = number_text(np.floor(1 - values.min()))
        raise UserError(
            f"{name} goes down to {number_text(values.min())}, which has no logarithm.",
            f"Take the log of {name} + {shift} instead.",
        )


def _check_size(recipe: Recipe, cohort: Cohort) -> None:
    widths = {
        p.column: max(len(cohort.levels.get(p.column, ())) - 1, p.knots - 1, 1)
        for p in recipe.predictors
    }
    width = 1 + sum(widths.values()) + sum(widths[a] * widths[b] for a, b in recipe.interactions)
    most = min(MOST_COEFFICIENTS, len(cohort) - 1, _MOST_CELLS // len(cohort))
    if width > most:
        raise UserError(
            f"This model has {width:,} coefficients, and {len(cohort):,} rows allow {most:,}.",
            "Use fewer predictors, levels, knots or interactions.",
        )


def _size_notes(cohort: Cohort, parameters: int) -> list[str]:
    if cohort.rarer_patients >= EVENTS_PER_PARAMETER * parameters:
        return []
    unit = "row" if cohort.patients is None else "patient"
    return [
        f"Only {count(cohort.rarer_patients, unit)} had the rarer outcome, for "
        f"{count(parameters, 'parameter')}. With fewer than {EVENTS_PER_PARAMETER} for each, "
        "risks may be too extreme and their intervals too narrow."
    ]
