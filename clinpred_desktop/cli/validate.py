"""clinpred validate"""

from argparse import Namespace
from dataclasses import asdict

from clinpred_desktop.cli.applying import request_from
from clinpred_desktop.cli.outcomes import check_threshold
from clinpred_desktop.cli.output import Output, as_json, measure_lines
from clinpred_desktop.cli.sheets import (
    chosen_sources,
    open_matched,
    questions_as_options,
    split_at_column,
)
from clinpred_desktop.cli.subgroups import asked_in, subgroup_json, subgroup_lines
from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.levels import EACH_PART, LevelSample
from clinpred_desktop.evaluation.markers import Marker
from clinpred_desktop.evaluation.performance import AtAnyThreshold, at_each, risks_in
from clinpred_desktop.evaluation.thresholds import AtThreshold
from clinpred_desktop.reports.model_facts import JUDGMENT
from clinpred_desktop.reports.model_report import checked_on
from clinpred_desktop.reports.plain_words import BASES, reading
from clinpred_desktop.reports.sections.decisions import risk_thresholds
from clinpred_desktop.reports.sections.side_by_side import Rival
from clinpred_desktop.reports.subgroup_words import flag_texts
from clinpred_desktop.reports.verdict import verdict_on
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text, parse_number, parse_probability
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.exports import check_report_path, save_report
from clinpred_desktop.workflows.gathering import Applied, ScoreColumn, Subject
from clinpred_desktop.workflows.validate import Validated, validate

Said = tuple[list[str], dict[str, object]]


def run(options: Namespace) -> Output:
    if not (options.model or options.risk_column or options.score_column):
        raise UserError("Give a model, --risk-column or --score-column, and then the file.")
    if options.report:
        check_report_path(options.report, options.file)
    clinic = Clinic()
    model = clinic.find_model(options.model) if options.model else None
    if model:
        check_threshold(options, model.outcome)
    elif len(options.horizon) > 1:
        raise UserError("A column of risks has one horizon.", "Give --horizon once.")
    models = [*filter(None, [model]), *map(clinic.find_model, options.also)]
    table = open_matched(options.file, options, model)
    applied = [*map(Applied, models, chosen_sources(models, options))]
    columns = [ScoreColumn(table.column(name).name) for name in options.risk_column]
    columns += [_score_column(table, text) for text in options.score_column]
    subjects: list[Subject] = [*applied, *columns] if model else [*columns, *applied]
    parse = parse_probability if model or options.risk_column else parse_number
    cuts = [parse(text) for text in options.threshold]
    with questions_as_options():
        validated = validate(table, subjects, request_from(model, table, options))
        validated = validated.by_subgroup(asked_in(options, table, cuts))
    if options.report:
        save_report(validated.report(clinic.status(model) if model else None, cuts), options.report)
    validated.note_in(clinic.library)

    evaluation, verdict, marker = validated.evaluation, validated.verdict, validated.marker(cuts)
    lines = [
        f"{verdict.title}. {verdict.reason}",
        f"{BASES[evaluation.basis]} on {checked_on(evaluation)}:",
        *measure_lines(evaluation.kind, evaluation.headline),
    ]
    data: dict[str, object] = {
        "verdict": asdict(verdict),
        "rows_read": len(table),
        "rows_used": len(evaluation.sample),
        "events": validated.rows.cohort.event_count,
        "basis": evaluation.basis,
        "measures": as_json(evaluation.headline),
    }
    own = _of_marker(marker) if marker else _of_predictions(validated, cuts)
    found = validated.subgroups
    by_group = subgroup_lines(found), subgroup_json(found)
    for more_lines, more_data in (own, _of_rivals(validated.rivals[1:]), by_group):
        lines, data = lines + more_lines, data | more_data
    judgment = [JUDGMENT] * bool(model and model.outcome.judgment)
    return Output(
        lines, data, [*flag_texts(found), *validated.warnings, *evaluation.notes, *judgment]
    )


def _score_column(table: Table, text: str) -> ScoreColumn:
    name, direction = split_at_column(table, text)
    if direction not in ("higher", "lower"):
        raise UserError(
            f"Do higher or lower values of {name} point to the event?",
            f'Write --score-column "{name}:higher" or --score-column "{name}:lower".',
        )
    return ScoreColumn(name, "higher" if direction == "higher" else "lower")


def _of_marker(marker: Marker) -> Said:
    rows, bands = marker.at_cuts(spread=False), marker.bands()
    lines = [
        f"At {number_text(r.threshold)} {marker.rule}: {_counts(r).rstrip('; ')}" for r in rows
    ]
    lines += [f"{name}: likelihood ratio {b.likelihood_ratio.text()}" for name, b in bands.items()]
    figures = "sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative"
    return lines, {
        "youden": marker.youden,
        "thresholds": [_threshold_json(row, *figures) for row in rows],
        "bands": [
            {"band": name, "events": band.events, "non_events": band.non_events}
            | as_json({"likelihood_ratio": band.likelihood_ratio})
            for name, band in bands.items()
        ],
    }


def _of_rivals(rivals: list[Rival]) -> Said:
    lines, data = [], []
    for rival in rivals:
        evaluation, verdict = rival.evaluation, verdict_on(rival.evaluation)
        lines += [
            f"{rival.name}: {verdict.title}.",
            *measure_lines(evaluation.kind, evaluation.headline),
        ]
        lines += [
            f"  {rival.gap_name(key)}, less the first's: {gap.text(4)}"
            for key, gap in rival.gaps.items()
        ]
        data.append(
            {
                "name": rival.name,
                "verdict": asdict(verdict),
                "measures": as_json(evaluation.headline),
                "less_the_first": as_json(rival.gaps),
            }
        )
    return lines, {"compared": data} if data else {}


def _threshold_json(row: AtAnyThreshold, *figures: str) -> dict[str, object]:
    counts = {name: getattr(row, name, None) for name in ("threshold", "tp", "fp", "fn", "tn")}
    return counts | as_json({name: getattr(row, name) for name in figures})


def _of_predictions(validated: Validated, cuts: list[float]) -> Said:
    model, evaluation = validated.model, validated.evaluation
    risks = risks_in(evaluation.sample, model.outcome.lead if model else 0)
    rows = [] if risks is None else at_each(risks, cuts or risk_thresholds(model))
    lines = [
        *(
            f"At {threshold_text(row.threshold)}: {_counts(row)}net benefit "
            f"{row.net_benefit.text(3)}"
            for row in rows
        ),
        *reading(evaluation),
        *filter(None, [validated.precision]),
    ]
    figures = "sensitivity", "specificity", "net_benefit"
    data: dict[str, object] = {"thresholds": [_threshold_json(row, *figures) for row in rows]}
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
    return lines, data


def _counts(row: AtAnyThreshold) -> str:
    if not isinstance(row, AtThreshold):
        return ""
    return f"{row.tp:,} caught, {row.fn:,} missed, {row.fp:,} false alarms, {row.tn:,} cleared; "
