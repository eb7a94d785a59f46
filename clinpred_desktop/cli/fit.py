"""clinpred fit"""

import math
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from clinpred_desktop.cli.output import Output, as_json, measure_lines
from clinpred_desktop.cli.recipes import bands_from, recipe_from
from clinpred_desktop.cli.sheets import open_table, questions_as_options
from clinpred_desktop.cli.subgroups import asked_in, subgroup_json, subgroup_lines
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.fitting.effects import effects
from clinpred_desktop.fitting.methods.registry import FOREST
from clinpred_desktop.library.examples import example_at
from clinpred_desktop.reports.model_facts import JUDGMENT, method_text, rows_text
from clinpred_desktop.reports.plain_words import reading
from clinpred_desktop.reports.sections.effects import effect_name
from clinpred_desktop.reports.subgroup_words import flag_texts
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.workflows.build import Built, build
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.enough import Enough, enough_to_build
from clinpred_desktop.workflows.exports import check_report_path, save_report
from clinpred_desktop.workflows.grouping import groupings_of
from clinpred_desktop.workflows.preparing import Prepared, prepare
from clinpred_desktop.workflows.runs import open_test, record_fit


def run(options: Namespace) -> Output:
    prepared = prepared_from(options, options.method)
    bands = bands_from(options.band, prepared.recipe.outcome)
    check_tuning(options)
    asked = asked_in(options, prepared.table)
    with questions_as_options():  # So that a slip is found before the wait.
        groupings_of(prepared.table, prepared.positions, prepared.recipe.outcome, asked.by)
    return kept(replace(build(prepared), asked=asked), options, options.name, bands, options.expect)


def check_tuning(options: Namespace) -> None:
    """An option that the method would ignore is more likely a slip than a wish."""
    penalised = options.method in ("lasso", "ridge", "elastic-net")
    if options.penalty and not penalised:
        raise UserError(
            "--penalty is for a penalised method.", "Add --method lasso, ridge or elastic-net."
        )
    if options.mix is not None and options.method != "elastic-net":
        raise UserError("--mix is for the elastic net.", "Add --method elastic-net.")
    if (
        options.mtry or options.node_size or options.leaf or options.trees
    ) and options.method != FOREST:
        raise UserError("Those settings are for a forest.", "Add --method forest.")


def check_paths(options: Namespace) -> None:
    if options.out:
        check_writable(options.out, options.file)
    if options.report:
        check_report_path(options.report, options.file)
        if options.out and options.report.resolve() == options.out.resolve():
            raise UserError("--out and --report are the same file.", "Give each its own name.")


def prepared_from(options: Namespace, method: str | None) -> Prepared:
    check_paths(options)
    table = open_table(options.file, options)
    with questions_as_options():
        return prepare(table, recipe_from(table, options, method), example_at(options.file))


def kept(
    built: Built,
    options: Namespace,
    name: str | None,
    bands: Sequence[Band],
    expected: float | None = None,
) -> Output:
    """Tests it, if rows were kept back, and saves it."""
    clinic, prepared = Clinic(), built.prepared
    enough = enough_to_build(prepared, expected)
    built = built.finished(name or options.out.stem, bands or built.model.bands)
    warnings = recorded(lambda: record_fit(clinic.history, built))
    if prepared.test:
        built = open_test(clinic.history, built)
    model, evaluation, origin = built.model, built.fitted.evaluation, built.model.provenance
    subgroups = built.subgroups
    model_file.save(model, options.out)
    if options.report:
        save_report(built.report(clinic.status(model)), options.report)

    found, kind = effects(model), model.outcome.kind
    lines = [
        f"{method_text(model)} on {rows_text(origin.rows, origin.events)}.",
        *[f"{effect_name(model)}s{', with 95% intervals' * bool(model.covariance)}:"] * bool(found),
        *(f"  {e.predictor}, {e.comparison}: {_size_text(e.size, kind)}" for e in found),
        f"Validated by {evaluation.method}, with approximate intervals:",
        *measure_lines(kind, evaluation.headline),
        *(
            [f"Tested on {built.test.method}:", *measure_lines(kind, built.test.headline)]
            if built.test
            else []
        ),
        *reading(built.evaluation),
        *subgroup_lines(subgroups),
        f"{enough.text} {enough.assumption}",
        f"Saved {options.out}, as a draft.",
    ]
    tuned, assumption = built.fitted.tuned, built.fitted.assumption
    data: dict[str, object] = {
        "rows_read": prepared.data.flow[0][1],
        "rows_used": origin.rows,
        "events": origin.events,
        "method": origin.method,
        "validation": {"basis": evaluation.method, **as_json(evaluation.headline)},
        "test": built.test and {"basis": built.test.method, **as_json(built.test.headline)},
        "effect": effect_name(model).lower(),
        "effects": [
            {"predictor": e.predictor, "comparison": e.comparison, **e.size.model_dump()}
            for e in found
        ],
        "importance": origin.importance,
        "tuning": origin.tuning,
        "penalty": None
        if tuned is None or tuned.penalties is None
        else float(tuned.penalties[tuned.best]),
        "assumption": assumption
        and {
            "name": assumption.name,
            "p": {t[0]: Estimate.of(t[3]).estimate for t in assumption.tests},
        },
        "sample_size": size_json(enough),
        "fingerprint": model.fingerprint,
        **subgroup_json(subgroups),
    }
    warnings += [JUDGMENT] * model.outcome.judgment
    first = [*flag_texts(subgroups), *built.warnings, *prepared.row_notes, *evaluation.notes]
    return Output(lines, data, first + warnings)


def _size_text(size: Estimate, kind: str) -> str:
    """A difference has three significant figures, in whatever unit the outcome has."""
    if kind != "number":
        return size.text()
    return size.text(max(0, 2 - math.floor(math.log10(abs(size.estimate or 1)))))


def size_json(enough: Enough) -> dict[str, int]:
    return {
        "parameters": enough.parameters,
        "needed": enough.needed,
        "parameters_bearable": enough.bearable,
    }


def recorded(record: Callable[[], None]) -> list[str]:
    """A history that cannot be written is no reason to lose the model."""
    try:
        record()
    except UserError as error:
        return [f"This run is not in the history. {error}"]
    return []
