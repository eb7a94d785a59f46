"""clinpred validate"""

from argparse import Namespace
from collections.abc import Sequence

from clinpred_desktop.cli.outcomes import check_threshold, event_outcome, horizons_in
from clinpred_desktop.cli.output import Output, as_json, measure_lines
from clinpred_desktop.cli.recipes import limits_as_options
from clinpred_desktop.cli.sheets import (
    chosen_columns,
    open_table,
    questions_as_options,
)
from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.levels import EACH_PART, LevelSample
from clinpred_desktop.evaluation.performance import AtAnyThreshold, at_each, risks_in
from clinpred_desktop.evaluation.thresholds import AtThreshold
from clinpred_desktop.reports.model_facts import JUDGMENT
from clinpred_desktop.reports.model_report import checked_on
from clinpred_desktop.reports.plain_words import BASES, reading
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import BinaryOutcome, NumberOutcome, Outcome, SurvivalOutcome
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text, parse_probability
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.exports import check_report_path, save_report
from clinpred_desktop.workflows.matching import reading_of
from clinpred_desktop.workflows.validate import Request, validate_model, validate_risks


def run(options: Namespace) -> Output:
    if bool(options.model) == bool(options.risk_column):
        raise UserError("Give either a model or --risk-column, and then the file.")
    if options.report:
        check_report_path(options.report, options.file)
    clinic = Clinic()
    model = clinic.find_model(options.model) if options.model else None
    if model and options.horizon:
        _check_horizons(model, options.horizon)
    if model is None and len(options.horizon) > 1:
        raise UserError("A column of risks has one horizon.", "Give --horizon once.")
    if model:
        check_threshold(options, model.outcome)
    thresholds = [parse_probability(text) for text in options.threshold]
    table = open_table(options.file, options, reading_of(model) if model else None)
    columns = chosen_columns(model, options) if model else {}
    base_rate = parse_probability(options.base_rate) if options.base_rate else None
    request = Request(
        _outcome(model, table, options),
        options.missing,
        options.patient,
        columns,
        options.overlap,
        base_rate,
    )
    with questions_as_options():
        if model:
            validated = validate_model(model, table, request)
        else:
            validated = validate_risks(table, options.risk_column, request)
    if options.report:
        status = clinic.status(model) if model else None
        save_report(validated.report(status, thresholds), options.report)

    evaluation = validated.evaluation
    risks = risks_in(evaluation.sample, model.outcome.lead if model else 0)
    rows = (
        [] if risks is None else at_each(risks, thresholds or (model.thresholds if model else ()))
    )
    lines = [
        f"{BASES[evaluation.basis]} on {checked_on(evaluation)}:",
        *measure_lines(evaluation.kind, evaluation.headline),
        *(
            f"At {threshold_text(row.threshold)}: {_counts(row)}net benefit "
            f"{row.net_benefit.text(3)}"
            for row in rows
        ),
        *reading(evaluation),
        *filter(None, [validated.precision]),
    ]
    data: dict[str, object] = {
        "rows_read": len(table),
        "rows_used": len(evaluation.sample),
        "events": validated.events,
        "basis": evaluation.basis,
        "measures": as_json(evaluation.headline),
        "thresholds": [
            {name: getattr(row, name, None) for name in ("threshold", "tp", "fp", "fn", "tn")}
            | as_json(
                {name: getattr(row, name) for name in ("sensitivity", "specificity", "net_benefit")}
            )
            for row in rows
        ],
    }
    if model and isinstance(evaluation.sample, LevelSample):
        parts = enumerate(model.outcome.names)
        data["levels"] = {
            name: as_json({key: evaluation.measures[f"{key} {n}"] for key in EACH_PART})
            for n, name in parts
        }
        data["confusion"] = evaluation.sample.confusion.tolist()
    if evaluation.later_horizons:
        data["later_horizons"] = {
            part.name: as_json(part.measures) for part in evaluation.later_horizons
        }
        lines += [
            line
            for part in evaluation.later_horizons
            for line in [f"{part.name}:", *measure_lines("survival", part.measures)]
        ]
    judgment = bool(model and model.outcome.judgment)
    return Output(lines, data, [*validated.warnings, *evaluation.notes, *[JUDGMENT] * judgment])


def _counts(row: AtAnyThreshold) -> str:
    if not isinstance(row, AtThreshold):
        return ""
    return f"{row.tp:,} caught, {row.fn:,} missed, {row.fp:,} false alarms, {row.tn:,} cleared; "


def _outcome(model: Model | None, table: Table, options: Namespace) -> Outcome:
    if model is None:
        if not options.outcome:
            raise UserError("A column of risks needs an outcome.", "Give --outcome and --event.")
        with limits_as_options():
            return event_outcome(table, options)
    own, changes = model.outcome, {"column": options.outcome or model.outcome.column}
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
        changes["time"] = options.time or own.time
    elif options.time:
        raise UserError(f"{model.title} does not predict a time.", "Leave --time out.")
    return own.replace(**changes)


def _check_horizons(model: Model, texts: Sequence[str]) -> None:
    """A model is judged at each of its own."""
    outcome = model.outcome
    own, unit = (
        (outcome.horizons, outcome.unit) if isinstance(outcome, SurvivalOutcome) else ((), "")
    )
    if not own or tuple(horizons_in(texts, unit)) != own[: len(texts)]:
        choices = listed([number_text(horizon) for horizon in own]) or "no horizon"
        raise UserError(f"{model.title} predicts at {choices}.", "Leave --horizon out.")
