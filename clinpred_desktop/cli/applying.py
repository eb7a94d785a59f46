"""The options that match a sheet to models: its columns, units, constants and outcome."""

from argparse import Namespace
from collections.abc import Sequence

from clinpred_desktop.cli.outcomes import event_outcome, horizons_in
from clinpred_desktop.cli.recipes import limits_as_options
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import BinaryOutcome, NumberOutcome, Outcome, SurvivalOutcome
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text, parse_probability
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.gathering import Request
from clinpred_desktop.workflows.matching_outcomes import expected_outcome
from clinpred_desktop.workflows.observing import time_unit


def request_from(model: Model | None, table: Table, options: Namespace) -> Request:
    base_rate = parse_probability(options.base_rate) if options.base_rate else None
    outcome = _model_outcome(model, table, options) if model else _column_outcome(table, options)
    return Request(outcome, options.missing, options.patient, options.overlap, base_rate)


def _column_outcome(table: Table, options: Namespace) -> Outcome:
    if not options.outcome:
        raise UserError("A column of risks needs an outcome.", "Give --outcome and --event.")
    with limits_as_options():
        return event_outcome(table, options)


def _model_outcome(model: Model, table: Table, options: Namespace) -> Outcome:
    own = expected_outcome(model)
    if options.horizon:
        _check_horizons(model, options.horizon)
    if not options.outcome and not table.find(own.column):
        raise UserError(
            f"{table.name} has no column “{own.column}” for the outcome.", "Name it with --outcome."
        )
    changes = {"column": options.outcome or own.column}
    if isinstance(own, BinaryOutcome | SurvivalOutcome):
        kept = (
            own.replace(events=options.event, non_events=(), left_out=()) if options.event else own
        )
        own = kept.replace(non_events=(*kept.non_events, *options.no_event))
    elif options.event:
        raise UserError(f"{model.title} does not predict an event.", "Leave --event out.")
    if not isinstance(own, NumberOutcome):
        changes["left_out"] = (*own.left_out, *options.leave_out)
    if isinstance(own, SurvivalOutcome):
        return _timed(own.replace(**changes), table, options)
    if options.time or options.no_time:
        raise UserError(f"{model.title} does not predict a time.", "Leave --time out.")
    return own.replace(**changes)


def _timed(own: SurvivalOutcome, table: Table, options: Namespace) -> Outcome:
    if options.no_time:
        return BinaryOutcome(
            **own.model_dump(include={"column", "events", "non_events", "left_out"})
        )
    if not options.time and not table.find(own.time):
        raise UserError(
            f"{table.name} has no column “{own.time}” for the time to the event.",
            "Name it with --time. For a plain yes or no by the horizon, give --no-time.",
        )
    column = table.column(options.time or own.time)
    familiar = column is table.find(own.time)
    return own.replace(time=column.name, unit=time_unit(column) or own.unit * familiar)


def _check_horizons(model: Model, texts: Sequence[str]) -> None:
    """A model is judged at each of its own."""
    outcome = model.outcome
    own, unit = (
        (outcome.horizons, outcome.unit) if isinstance(outcome, SurvivalOutcome) else ((), "")
    )
    if not own or tuple(horizons_in(texts, unit)) != own[: len(texts)]:
        choices = f"{listed([number_text(horizon) for horizon in own])} {unit}".strip()
        raise UserError(
            f"{model.title} predicts at {choices or 'no horizon'}.", "Leave --horizon out."
        )
