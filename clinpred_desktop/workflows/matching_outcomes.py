"""A sheet's outcome as the one that a model predicts."""

from collections.abc import Sequence
from dataclasses import replace

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import Outcome, SurvivalOutcome
from clinpred_desktop.scoring.units import same_unit
from clinpred_desktop.spreadsheets.deriving import DAYS
from clinpred_desktop.workflows.observing import Observed


class UnknownTimeUnit(UserError):
    def __init__(self, column: str, wanted: str) -> None:
        super().__init__(
            f"Which unit is {column} in? The model counts time in {wanted}.",
            "Choose it beside the column.",
        )
        self.column = column


def expected_outcome(model: Model) -> Outcome:
    """What to look for in a sheet. Only a fitted model has seen its column of times before."""
    outcome = model.outcome
    if isinstance(outcome, SurvivalOutcome) and not model.provenance.recipe:
        return outcome.replace(unit="")
    return outcome


def can_judge(model: Model, outcome: Outcome) -> bool:
    own = model.outcome
    if own.kind == "number" and outcome.kind == "number":
        return not (own.unit and outcome.unit) or same_unit(own.unit, outcome.unit)
    same = own.kind == outcome.kind or (own.kind, outcome.kind) == ("survival", "binary")
    return same and getattr(own, "levels", ()) == getattr(outcome, "levels", ())


def comparable(models: Sequence[Model], model: Model | None) -> list[Model]:
    """Those that could be judged beside it or, with none, beside a column of risks."""
    if model is None:
        return [other for other in models if other.outcome.kind in ("binary", "survival")]
    others = (other for other in models if other.fingerprint != model.fingerprint)
    return [other for other in others if can_judge(other, model.outcome)]


def check_comparable(models: Sequence[Model], outcome: Outcome) -> None:
    for model in models:
        if not can_judge(model, outcome):
            raise UserError(f"{model.title} does not predict this kind of outcome.", "Take it out.")
    timed = [model.outcome for model in models if isinstance(model.outcome, SurvivalOutcome)]
    for other in timed[1:]:
        first, second = (o.horizons[0] * DAYS.get(o.unit, 1) for o in (timed[0], other))
        if abs(first - second) > 0.005 * first:
            raise UserError(
                f"One model gives the risk {timed[0].by_when(timed[0].horizons[0])}, and another "
                f"{other.by_when(other.horizons[0])}.",
                "Compare models that predict over the same time.",
            )


def in_model_terms(model: Model, observed: Observed, notes: list[str]) -> Observed:
    """With any times in the model's unit. What was done is added to `notes`."""
    own, seen = model.outcome, observed.outcome
    if not isinstance(own, SurvivalOutcome):
        return replace(observed, outcome=own)
    if not isinstance(seen, SurvivalOutcome) or observed.times is None:
        notes.append(
            f"With no times, {seen.column} was taken to say whether the event came "
            f"{own.by_when(own.horizons[0])}. Anyone followed for less biases the figures."
        )
        return observed
    if own.unit in ("", seen.unit):
        return replace(observed, outcome=own)
    if not seen.unit:
        raise UnknownTimeUnit(seen.time, own.unit)
    if own.unit not in DAYS:
        raise UserError(
            f"{seen.time} is in {seen.unit}, and the model counts time in {own.unit}.",
            "Give the model its time in hours, days, weeks, months or years.",
        )
    notes.append(f"{seen.time} was converted from {seen.unit} to {own.unit}.")
    # Rounded, or a time that is on the horizon could land a hair short of it.
    times = (observed.times * DAYS[seen.unit] / DAYS[own.unit]).round(9)
    return Observed(own, observed.values, times)
