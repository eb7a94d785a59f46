"""clinpred fit"""

from argparse import Namespace
from typing import Any

from clinpred_desktop.cli.output import Output
from clinpred_desktop.cli.sheets import (
    malformed,
    named_outcome,
    open_table,
    pairs,
    questions_as_options,
    split_at_column,
)
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.fitting.odds_ratios import odds_ratios
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.library.examples import example_at
from clinpred_desktop.reports.model_facts import method_text
from clinpred_desktop.reports.plain_words import reading
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Band
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import match_level, parse_number, parse_probability
from clinpred_desktop.workflows.build import build, checked_bands, prepare
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.exports import check_report_path, save_report
from clinpred_desktop.workflows.rows import no_such_level, outcome_column

_USUAL_KNOTS = 4


def run(options: Namespace) -> Output:
    check_writable(options.out, options.file)
    if options.report:
        check_report_path(options.report, options.file)
        if options.report.resolve() == options.out.resolve():
            raise UserError("--out and --report are the same file.", "Give each its own name.")
    bands = checked_bands([_band(text) for text in options.band]) if options.band else ()
    table = open_table(options.file, options)
    with questions_as_options():
        prepared = prepare(table, _recipe(table, options), example_at(options.file))
    built = build(prepared)
    built = built.finished(options.name or options.out.stem, bands or built.model.bands)
    model, evaluation = built.model, built.evaluation
    model_file.save(model, options.out)
    if options.report:
        save_report(built.report(Clinic().status(model)), options.report)

    origin, figures, ratios = model.provenance, model.provenance.performance, odds_ratios(model)
    lines = [
        f"{method_text(model)} on {origin.rows:,} rows with {origin.events:,} events.",
        *(["Odds ratios, with 95% intervals:"] if ratios else []),
        *(f"  {row.predictor}, {row.comparison}: {row.ratio.text()}" for row in ratios),
        f"Validated by {evaluation.method}, with approximate intervals:",
        f"  AUC {figures.auc.text()}",
        f"  Calibration slope {figures.calibration_slope.text()}",
        f"  Brier score {figures.brier.text(3)}",
        *reading(evaluation),
        f"Saved {options.out}, as a draft.",
    ]
    data = {
        "rows_read": len(table),
        "rows_used": origin.rows,
        "events": origin.events,
        "method": origin.method,
        "validation": figures.model_dump(),
        "odds_ratios": [
            {"predictor": row.predictor, "comparison": row.comparison, **row.ratio.model_dump()}
            for row in ratios
        ],
        "fingerprint": model.fingerprint,
    }
    return Output(lines, data, [*built.warnings, *prepared.row_notes, *evaluation.notes])


def _band(text: str) -> Band:
    start, name, action = [*text.split(":", 2), "", ""][:3]
    if not name.strip():
        raise malformed(text, "START:NAME or START:NAME:ACTION")
    lowest = start.strip(" %") == "0"
    return Band(
        name=name.strip(), start=0 if lowest else parse_probability(start), action=action.strip()
    )


def _recipe(table: Table, options: Namespace) -> Recipe:
    if options.seed < 0 or not 2 <= options.resamples <= 100_000:
        raise UserError("--seed must be 0 or more, and --resamples from 2 to 100,000.")
    shapes: dict[str, dict[str, Any]] = {table.column(name).name: {} for name in options.predictor}

    def shape(name: str) -> dict[str, Any]:
        if table.column(name).name not in shapes:
            raise UserError(f"{name} is not a predictor.", f'Add --predictor "{name}".')
        return shapes[table.column(name).name]

    for name, knots in (split_at_column(table, text) for text in options.spline):
        if knots and not knots.isdecimal():
            raise malformed(knots, "a number of knots, from 3 to 7")
        shape(name)["knots"] = int(knots or _USUAL_KNOTS)
    for name, shift in (split_at_column(table, text) for text in options.log):
        shape(name)["log_shift"] = parse_number(shift or "0")
    for field in ("label", "unit"):
        for name, text in pairs(getattr(options, field), "COL=TEXT"):
            shape(name)[field] = text
    outcome = named_outcome(table, options).replace(
        happens=options.happens, horizon=options.by_when, population=options.population
    )
    interactions = [split_at_column(table, text) for text in options.interaction]
    for first, second in interactions:
        if not second:
            raise malformed(first, "COL:COL")
    column = outcome_column(table, outcome.column)
    for event in outcome.events:  # A misspelt one would leave its rows to count as no event.
        if not column.doubts and match_level(event, column.levels) is None:
            raise no_such_level(column, [event])
    return Recipe(
        outcome=outcome,
        predictors=[Predictor(column=name, **fields) for name, fields in shapes.items()],
        interactions=interactions,
        method=options.method,
        missing=options.missing,
        patient=options.patient,
        validation=options.validation,
        resamples=options.resamples,
        seed=options.seed,
    )
