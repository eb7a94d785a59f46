"""clinpred recalibrate"""

from argparse import Namespace

from clinpred_desktop.cli.applying import request_from
from clinpred_desktop.cli.output import Output, aligned, as_json
from clinpred_desktop.cli.sheets import chosen_sources, open_matched, questions_as_options
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.fitting.comparison import Comparison
from clinpred_desktop.fitting.updating import REFIT, UNCHANGED
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.reports.updates import gain, recommendation, way_name, way_of
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.values import parse_probability
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.gathering import Applied
from clinpred_desktop.workflows.updating import check_updatable, find_updates, keep_update
from clinpred_desktop.workflows.validate import validate
from clinpred_desktop.workflows.versions import with_base_rate


def run(options: Namespace) -> Output:
    clinic = Clinic()
    model = clinic.find_model(options.model)
    if options.out:
        check_writable(options.out, *filter(None, [options.file]))
    if options.file:
        return _from_data(clinic, model, options)
    if not options.base_rate or options.method:
        raise UserError("Give either a sheet of your own patients, or --base-rate alone.")
    version = with_base_rate(model, parse_probability(options.base_rate))
    lines, data = _kept(clinic, version, options)
    return Output(
        lines,
        data,
        [note for note in version.provenance.notes if note not in model.provenance.notes],
    )


def _from_data(clinic: Clinic, model: Model, options: Namespace) -> Output:
    check_updatable(model)
    if options.seed < 0:
        raise UserError("A seed cannot be negative.", "Give 0 or more.")
    table = open_matched(options.file, options, model)
    [sources] = chosen_sources([model], options)
    with questions_as_options():
        validated = validate(table, [Applied(model, sources)], request_from(model, table, options))
    updates = find_updates(validated, options.seed)
    comparison = updates.comparison
    way = options.method or way_of(comparison.recommended)
    lines = [f"By {comparison.scheme}:", *_table(comparison), recommendation(comparison)]
    data: dict[str, object] = {
        "rows_used": len(comparison.cohort),
        "recommended": way_of(comparison.recommended),
        "method": way,
        "options": {
            way_of(entry): {"problem": entry.problem}
            if entry.problem
            else as_json({**entry.evaluation.headline, "gain": gain(comparison, entry)})
            for entry in comparison.entries
        },
        "saved": False,
    }
    if way == UNCHANGED:
        lines.append("Nothing was saved. To update it anyway, choose a --method.")
    else:
        version = updates.version(way)
        said, kept = _kept(clinic, version, options)
        lines, data = lines + said, data | kept
        if way != REFIT:
            data |= version.adjustments[-1].model_dump(include={"intercepts", "slope"})
    return Output(lines, data, [*updates.warnings, *validated.data_warnings])


def _table(comparison: Comparison) -> list[str]:
    kind = comparison.entries[0].evaluation.kind
    rows = [
        ["Update", *(measure(kind, key).name for key in leading(kind)), "Fall in squared error"]
    ]
    for entry in comparison.fitted:
        figures = [entry.evaluation.measures[key].estimate for key in leading(kind)]
        fall = gain(comparison, entry).text(4) if way_of(entry) != UNCHANGED else ""
        rows.append([way_name(entry), *("" if f is None else f"{f:.3f}" for f in figures), fall])
    refused = [f"{way_name(e)}: not offered. {e.problem}" for e in comparison.entries if e.problem]
    return aligned(rows) + refused


def _kept(
    clinic: Clinic, version: Model, options: Namespace
) -> tuple[list[str], dict[str, object]]:
    lines = []
    if options.save:
        version = keep_update(clinic.library, version)
        lines.append(f"{version.title} is in the library, as a draft.")
    if options.out:
        model_file.save(version, options.out)
        lines.append(f"Saved {version.title} as {options.out}.")
    parent = version.provenance.parent
    data: dict[str, object] = {
        "saved": bool(lines),
        "version": version.version,
        "fingerprint": version.fingerprint,
        "parent": parent and parent.model_dump(),
    }
    return lines or ["Nothing was saved. Give --save for the library, or --out for a file."], data
