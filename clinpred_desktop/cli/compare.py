"""clinpred compare"""

from argparse import Namespace

from clinpred_desktop.cli.fit import kept, prepared_from, recorded, size_json
from clinpred_desktop.cli.outcomes import check_threshold
from clinpred_desktop.cli.output import Output, aligned, as_json
from clinpred_desktop.cli.recipes import bands_from
from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.comparison import Comparison, Entry, compare
from clinpred_desktop.fitting.methods.registry import BASE_RATE, method_of, methods_for
from clinpred_desktop.reports.comparison import (
    comparison_notes,
    comparison_report,
    comparison_table,
    price_sentence,
    usual_threshold,
    verdict,
)
from clinpred_desktop.reports.model_facts import JUDGMENT
from clinpred_desktop.values import fold, parse_probability
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.build import build, with_choice
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.enough import enough_to_build
from clinpred_desktop.workflows.exports import save_report
from clinpred_desktop.workflows.runs import record_comparison


def run(options: Namespace) -> Output:
    prepared = prepared_from(options, None)
    recipe, kind = prepared.recipe, prepared.recipe.outcome.kind
    check_threshold(options, recipe.outcome)
    bands, enough = (
        bands_from(options.band, recipe.outcome),
        enough_to_build(prepared, options.expect),
    )
    asked = {method_of(recipe.replace(method=name)).name for name in options.method}
    methods = [m for m in methods_for(kind) if not asked or m.name in {BASE_RATE, *asked}]
    names = {fold(p.column): p.column for p in recipe.predictors}
    if unknown := [name for name in options.costly if fold(name) not in names]:
        raise UserError(f"{listed(unknown)} is not a predictor.", "Add it with --predictor.")
    threshold = parse_probability(options.threshold) if options.threshold else None
    found = compare(
        recipe, prepared.cohort, [names[fold(name)] for name in options.costly], methods=methods
    )
    usual = usual_threshold(found)
    threshold, chosen = usual and (threshold or usual), found.recommended
    warnings = recorded(lambda: record_comparison(Clinic().history, prepared, found))

    table = comparison_table(found, threshold).without(
        lambda head: head.title in ("Lower", "Upper")
    )
    titles = [head.group or head.title for head in table.headings]
    rows = [
        [head.format.show(cell) for head, cell in zip(table.headings, row, strict=True)]
        for row in table.rows
    ]
    lines = [*aligned([titles, *rows]), verdict(found), *comparison_notes(found), enough.text]
    lines += [price_sentence(found)] if found.prices() else []
    data: dict[str, object] = {
        "rows_used": len(prepared.cohort),
        "basis": found.scheme,
        "recommended": chosen.recipe.method,
        "recommended_without": chosen.without,
        "best": found.best.recipe.method,
        "reason": verdict(found),
        "threshold": threshold,
        "sample_size": size_json(enough),
        "methods": [_as_row(found, entry, threshold) for entry in found.entries],
    }
    warnings += [*(finding.text for finding in prepared.findings), *prepared.row_notes]
    warnings += [JUDGMENT] * recipe.outcome.judgment
    if options.out:
        built = build(with_choice(prepared, chosen), comparison=found)
        saved = kept(built, options, options.name, bands, options.expect)
        return Output(
            [*lines, "", *saved.lines],
            data | {"fit": saved.data},
            list(dict.fromkeys(warnings + saved.warnings)),
        )
    if options.report:
        save_report(comparison_report(found, threshold, prepared.data.source), options.report)
    return Output(lines, data, warnings)


def _as_row(found: Comparison, entry: Entry, threshold: float | None) -> dict[str, object]:
    row: dict[str, object] = {
        "method": entry.recipe.method,
        "without": entry.without,
        "problem": entry.problem,
    }
    if entry.validated is None:
        return row
    gaps = {
        "loss_above_best": found.loss_gap(entry, found.best),
        "auc_against_best": found.auc_gap(entry, found.best),
        "net_benefit": found.net_benefit(entry, threshold) if threshold else None,
    }
    return row | {
        "inputs": entry.inputs,
        "validation": as_json(entry.evaluation.headline),
        "apparent": as_json(entry.evaluation.apparent or {}),
        **as_json({key: gap for key, gap in gaps.items() if gap}),
    }
