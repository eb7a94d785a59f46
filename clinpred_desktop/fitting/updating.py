"""The ways to update a model to local patients, each cross-validated on the same folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.fitting import local_fits
from clinpred_desktop.fitting.comparison import Comparison, Entry
from clinpred_desktop.fitting.feasibility import check_outcomes
from clinpred_desktop.fitting.local_fits import Line
from clinpred_desktop.fitting.out_of_fold import out_of_fold
from clinpred_desktop.fitting.refitting import term_columns
from clinpred_desktop.fitting.resampling import job, share_of
from clinpred_desktop.fitting.splits import Plan, plan_for
from clinpred_desktop.fitting.study import Study
from clinpred_desktop.fitting.validation import Validated
from clinpred_desktop.scoring.arrays import Cases, Floats, logit
from clinpred_desktop.scoring.links import HazardLink, Link, LogisticLink, ShiftLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import LevelsOutcome, SurvivalOutcome
from clinpred_desktop.scoring.predictors import LinearPredictor

UNCHANGED, INTERCEPT, SLOPE, REFIT = WAYS = "none", "intercept", "slope", "refit"  # Simplest first.
_FEWEST_EVENTS = 5


@dataclass(frozen=True, kw_only=True)
class Local(Study):
    """A model beside local rows. Its recipe's outcome is the one that the rows record."""

    model: Model
    cases: Cases  # With nothing missing.

    @cached_property
    def links(self) -> tuple[Link, ...]:
        if self.model.is_number:
            return ()
        return (HazardLink(),) if self.model.outcome.kind == "survival" else (LogisticLink(),)

    @cached_property
    def scores(self) -> Floats:
        """Before any case-control shift, which an update's intercept takes in."""
        shape = len(self.cohort), self.model.outcome.score_count
        return np.broadcast_to(self.model.scores(self.cases), shape)

    @cached_property
    def columns(self) -> Floats:
        return term_columns(self.model, self.cases, len(self.cohort))

    def fit(self, way: str, weights: Floats) -> Line:
        outcome, cohort, scores = self.recipe.outcome, self.cohort, self.scores
        if way == UNCHANGED:
            return Line(np.full(scores.shape[1], case_control_shift(self.model)), np.ones(1))
        if isinstance(outcome, LevelsOutcome):
            return local_fits.level_shifts(outcome, cohort, scores, weights)
        if isinstance(outcome, SurvivalOutcome):
            if way == REFIT:
                return local_fits.cox(cohort, self.columns, outcome.horizons, weights)
            free = way == SLOPE
            return local_fits.new_baselines(cohort, scores, outcome.horizons, weights, free=free)
        x = self.columns if way == REFIT else scores[:, : int(way == SLOPE)]
        offset = scores[:, 0] * (way == INTERCEPT)
        if cohort.numeric:
            line = local_fits.least_squares(cohort, x, offset, weights)
        else:
            hazard = self.model.outcome.kind == "survival"
            line = local_fits.binomial(cohort, x, offset, weights, hazard=hazard)
        if (rate := self.recipe.base_rate) is not None:
            shift = logit(rate) - logit(np.average(cohort.outcomes, weights=weights))
            line = replace(line, intercepts=line.intercepts + shift)
        return _with_slope_of_one(line) if way == INTERCEPT else line

    def predict(self, way: str, line: Line) -> Floats:
        if way == REFIT:
            return line.intercepts + (self.columns @ line.slopes)[:, None]
        return line.intercepts + line.slopes[0] * self.scores

    def checked_fit(self, way: str) -> Line:
        """To every row. Raises, with the reason, where this way is not sound."""
        outcome = self.recipe.outcome
        if isinstance(outcome, LevelsOutcome) and way != UNCHANGED:
            _check_for_levels(self.model, way)
        if way == SLOPE and np.ptp(self.scores[:, 0]) < 1e-9:
            raise UserError("It gives all these patients the same prediction, so it has no slope.")
        line = self.fit(way, self.everyone)
        if not np.isfinite(self.predict(way, line)).all():
            raise UserError("The fit has no answer: some values settle the outcome in these rows.")
        if way == SLOPE and line.slopes[0] <= 0:
            raise UserError(
                f"The slope would be {line.slopes[0]:z.2f}, turning the model upside down.",
                "Check that the event is the right level.",
            )
        return line


def case_control_shift(model: Model) -> float:
    return sum(link.by for link in model.links if isinstance(link, ShiftLink))


def compare_updates(local: Local, progress: Progress = unwatched) -> Comparison:
    """Each entry's recipe has its way for a method."""
    recipe, cohort = local.recipe, local.cohort
    if recipe.outcome.kind != local.model.outcome.kind:
        _check_untimed(local)
    try:
        check_outcomes(recipe.outcome, cohort, _FEWEST_EVENTS)
    except UserError as error:
        raise UserError(
            error.cause, "An update needs more patients, or longer follow-up."
        ) from None
    plan = plan_for(cohort, recipe.validation, recipe.seed)
    with job(progress, cohort.cells) as report:
        entries = [
            _entry(local, way, plan, share_of(report, index / len(WAYS), (index + 1) / len(WAYS)))
            for index, way in enumerate(WAYS)
        ]
    if entries[0].problem:
        raise UserError(entries[0].problem)
    return Comparison(entries, cohort, plan.text, finished=True)


def _entry(local: Local, way: str, plan: Plan, progress: Progress) -> Entry:
    def replay(weights: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.array([local.predict(way, local.fit(way, own)) for own in weights])

    recipe = local.recipe.replace(method=way)
    try:
        with np.errstate(invalid="ignore"):
            local.checked_fit(way)
        folds = out_of_fold(local, replay, plan, progress)
        # The folds that fail are the hard ones, so leaving them out would flatter it.
        if len(folds.splits) < 0.8 * len(plan.rounds):
            raise UserError("There are too few events to fit it in every fold.")
    except UserError as error:
        return Entry(recipe, (), problem=str(error))
    evaluation = Evaluation(plan.basis, plan.text, folds.measures(), folds.sample)
    return Entry(recipe, (), validated=Validated(evaluation, folds))


def _with_slope_of_one(line: Line) -> Line:

    def covariance() -> Floats | None:
        found = line.covariance()
        return None if found is None else np.pad(found, (0, 1))

    return replace(line, slopes=np.ones(1), covariance=covariance)


def _check_for_levels(model: Model, way: str) -> None:
    if way != INTERCEPT:
        raise UserError(
            "With several levels, only the intercepts can be updated.",
            "For more, build a new model.",
        )
    if model.outcome.kind == "ordered" and not isinstance(model.predictor, LinearPredictor):
        raise UserError(
            "New intercepts could put a forest's levels out of order.", "Build a new one instead."
        )


def _check_untimed(local: Local) -> None:
    if local.model.outcome.score_count > 1:
        raise UserError(
            "The model has several horizons, and a yes/no outcome speaks for only the first.",
            "To update it, give each patient's time to the event or to last contact.",
        )
    if local.recipe.base_rate is not None:
        raise UserError(
            "A case-control sample cannot update a model of time to an event.", "Use a cohort."
        )
