"""Why a recipe cannot be fitted to some rows, found before any time is spent on it."""

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.design import column_count, independent_columns
from clinpred_desktop.fitting.methods.registry import METHODS, method_of
from clinpred_desktop.fitting.recipe import KNOTS, Predictor, Recipe
from clinpred_desktop.fitting.study import Study
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.scoring.outcomes import BinaryOutcome, NumberOutcome, Outcome, SurvivalOutcome
from clinpred_desktop.scoring.predictors import MOST_COEFFICIENTS
from clinpred_desktop.scoring.terms import column_spans
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import count, listed, quoted

FEWEST_EVENTS, _FEWEST_ROWS = 2, 10
_MOST_CELLS, _MOST_COLUMNS = 200_000_000, 5000


def check_question(recipe: Recipe, cohort: Cohort) -> None:
    """What would stop every method."""
    check_outcomes(recipe.outcome, cohort, FEWEST_EVENTS if recipe.predictors else 1)
    if recipe.base_rate is not None and not isinstance(recipe.outcome, BinaryOutcome):
        raise UserError("A true base rate is only for a yes/no outcome.", "Leave it blank.")
    for predictor in recipe.predictors:
        _check_predictor(predictor, cohort)


def check_outcomes(outcome: Outcome, cohort: Cohort, fewest: int) -> None:
    outcomes, rows = cohort.outcomes, f"{len(cohort):,} rows used"
    if isinstance(outcome, NumberOutcome):
        if cohort.unit_count < _FEWEST_ROWS or outcomes.min() == outcomes.max():
            raise UserError(
                f"Too few patients to tell, or {outcome.column} is the same in all {rows}.",
                f"It takes at least {_FEWEST_ROWS}, with differing values.",
            )
        _check_magnitude(outcome.column, outcomes)
    elif isinstance(outcome, SurvivalOutcome):
        assert cohort.times is not None
        for horizon in outcome.horizons:
            if (events := cohort.follow_up.events_by(horizon)) < fewest:
                raise UserError(
                    f"Too few events to tell: {events} {outcome.by_when(horizon)}, in the {rows}.",
                    f"Choose a later horizon, in the units of {outcome.time}.",
                )
            if not ((cohort.times > horizon) | ((cohort.times == horizon) & ~outcomes)).any():
                raise UserError(
                    f"No one is still followed at {number_text(horizon)}: "
                    f"{outcome.time} goes up to "
                    f"{number_text(cohort.times.max(), 6)}.",
                    f"Choose an earlier horizon, in the units of {outcome.time}.",
                )
    elif isinstance(outcome, BinaryOutcome):
        if min(outcomes.sum(), (~outcomes).sum()) < fewest:
            raise UserError(
                f"Too few events to tell: {outcomes.sum():,} of the {rows} have the event.",
                f"It takes at least {count(fewest, 'row')} with it and {fewest} without.",
            )
    else:
        sizes = np.bincount(outcomes, minlength=len(outcome.levels))
        if rare := [
            quoted(lv) for lv, size in zip(outcome.levels, sizes, strict=True) if size < fewest
        ]:
            raise UserError(
                f"Too few events to tell: {listed(rare)} has fewer than {fewest} of the {rows}.",
                "Merge that level with another, or leave it out.",
            )


def check_method(study: Study) -> None:
    """What would stop this study's own method."""
    recipe, plain = study.recipe, method_of(study.recipe).plain
    if not (plain or recipe.predictors):
        raise UserError("This method needs predictors.", "Add some, or use the base rate.")
    lasso = plain and METHODS["lasso"].suits(recipe.outcome.kind)
    _check_size(recipe, study.cohort, plain=plain, lasso=lasso)
    design = study.whole
    for predictor, term in zip(recipe.predictors, design.terms, strict=False):
        if predictor.knots and not term.features[0].knots:
            raise UserError(
                f"{predictor.column} has too few different values for a spline.",
                "Use it as a straight line, or make it a category.",
            )
    if not plain:
        return
    kept = set(independent_columns(design.matrix, study.everyone).tolist())
    spans = zip(design.names, column_spans(design.terms), strict=True)
    if aliased := [name for name, span in spans if not kept >= set(range(span.start, span.stop))]:
        raise UserError(
            f"{listed(aliased)} cannot be estimated: it is collinear with the other predictors, "
            "or some of its combinations never occur.",
            f"Leave it out or merge its rare levels{', or use the LASSO' * lasso}.",
        )


def _check_magnitude(name: str, values: Floats) -> None:
    if np.abs(values).max() > 1e15:
        raise UserError(f"{name} has a value above 10^15.", "Correct it, or rescale the column.")


def _check_predictor(predictor: Predictor, cohort: Cohort) -> None:
    name = predictor.column
    values = cohort.cases[name][~np.isnan(cohort.cases[name])]
    if not len(values) or values.min() == values.max():
        raise UserError(f"{name} is constant in the rows used.", "Leave it out.")
    _check_magnitude(name, values)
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


def _check_size(recipe: Recipe, cohort: Cohort, *, plain: bool, lasso: bool) -> None:
    width = 1 + column_count(recipe, cohort)
    most = min(_MOST_COLUMNS, _MOST_CELLS // len(cohort))
    if plain:
        width *= recipe.outcome.score_count if recipe.outcome.kind == "unordered" else 1
        most = min(most, MOST_COEFFICIENTS, len(cohort) - 1)
    if width > most:
        raise UserError(
            f"This model has {width:,} coefficients, and {len(cohort):,} rows allow {most:,}.",
            f"Use fewer predictors, levels, knots or interactions{', or the LASSO' * lasso}.",
        )
