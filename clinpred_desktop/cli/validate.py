"""clinpred validate"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output
from clinpred_desktop.cli.sheets import (
    chosen_columns,
    named_outcome,
    open_table,
    questions_as_options,
)
from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.thresholds import at_thresholds
from clinpred_desktop.reports.plain_words import BASES, reading
from clinpred_desktop.scoring.model import BinaryOutcome, Model
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import parse_probability
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.exports import check_report_path, save_report
from clinpred_desktop.workflows.matching import reading_of
from clinpred_desktop.workflows.validate import Request, validate_model, validate_risks

_MEASURES = {
    "auc": "AUC",
    "brier": "Brier score",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "oe_ratio": "O/E ratio",
    "ici": "ICI",
}


def run(options: Namespace) -> Output:
    if bool(options.model) == bool(options.risk_column):
        raise UserError("Give either a model or --risk-column, and then the file.")
    if options.report:
        check_report_path(options.report, options.file)
    clinic = Clinic()
    model = clinic.find_model(options.model) if options.model else None
    thresholds = [parse_probability(text) for text in options.threshold]
    table = open_table(options.file, options, reading_of(model) if model else None)
    columns = chosen_columns(model, options) if model else {}
    request = Request(
        _outcome(model, table, options), options.missing, options.patient, columns, options.overlap
    )
    with questions_as_options():
        if model:
            validated = validate_model(model, table, request)
        else:
            validated = validate_risks(table, options.risk_column, request)
    if options.report:
        status = clinic.status(model) if model else None
        save_report(validated.report(status, thresholds), options.report)

    evaluation, sample = validated.evaluation, validated.evaluation.sample
    rows = at_thresholds(sample, thresholds or (model.thresholds if model else ()))
    measures = {key: getattr(evaluation.measures, key) for key in _MEASURES}
    lines = [
        f"{BASES[evaluation.basis]} on {len(sample):,} rows with {sample.event_count:,} events:",
        *(f"  {_MEASURES[key]} {figure.text(3)}" for key, figure in measures.items()),
        *(
            f"At {threshold_text(row.threshold)}: {row.tp:,} caught, {row.fn:,} missed, {row.fp:,} "
            f"false alarms, {row.tn:,} cleared; net benefit {row.net_benefit.text(3)}"
            for row in rows
        ),
        *reading(evaluation),
    ]
    data = {
        "rows_read": len(table),
        "rows_used": len(sample),
        "events": sample.event_count,
        "basis": evaluation.basis,
        "measures": {key: figure.model_dump() for key, figure in measures.items()},
        "thresholds": [
            {name: getattr(row, name) for name in ("threshold", "tp", "fp", "fn", "tn")}
            | {
                name: getattr(row, name).model_dump()
                for name in ("sensitivity", "specificity", "net_benefit")
            }
            for row in rows
        ],
    }
    return Output(lines, data, validated.warnings)


def _outcome(model: Model | None, table: Table, options: Namespace) -> BinaryOutcome:
    if model is None:
        if not options.outcome:
            raise UserError("A column of risks needs an outcome.", "Give --outcome and --event.")
        return named_outcome(table, options)
    options.outcome = options.outcome or model.outcome.column
    if options.event:
        return named_outcome(table, options)
    own = model.outcome
    return own.replace(
        column=options.outcome,
        non_events=(*own.non_events, *options.no_event),
        left_out=(*own.left_out, *options.leave_out),
    )
