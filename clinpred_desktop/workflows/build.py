"""From a table and a recipe to a model and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.library.examples import Example
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_report import DataUsed, build_report
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.model import Band, Model, Status
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Reading
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import fold, tidy
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.checks import Finding, check_data
from clinpred_desktop.workflows.rows import (
    IncompleteRows,
    MissingCost,
    Selection,
    outcome_column,
    place_levels,
    stop_at_doubts,
)


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe  # In the sheet's own spellings, with labels and units filled in.
    reading: Reading  # What the model keeps of how the sheet was read.
    cohort: Cohort
    data: DataUsed
    missing: MissingCost | None
    findings: list[Finding]
    row_notes: list[str]
    example: Example | None


@dataclass(frozen=True)
class Built:
    model: Model
    evaluation: Evaluation
    prepared: Prepared

    @property
    def warnings(self) -> list[str]:
        findings = [finding.text for finding in self.prepared.findings]
        return [*self.model.provenance.notes, *findings, *self.evaluation.warnings]

    def finished(self, name: str, bands: Sequence[Band]) -> "Built":
        if not 0 < len(tidy(name)) <= 200:
            raise UserError("The model needs a name.", "Type one of up to 200 characters.")
        return replace(self, model=self.model.replace(name=tidy(name), bands=checked_bands(bands)))

    def report(self, status: Status) -> Report:
        return build_report(self.model, status, self.evaluation, self.prepared.data, self.warnings)


def checked_bands(bands: Sequence[Band]) -> tuple[Band, ...]:
    ordered = tuple(sorted(bands, key=lambda band: band.start))
    if len({band.start for band in ordered}) < len(ordered):
        raise UserError("Two bands start at the same risk.", "Change or remove one of them.")
    if len({fold(band.name) for band in ordered}) < len(ordered):
        raise UserError("Two bands have the same name.", "Rename one of them.")
    if not 0 < len(ordered) <= 20 or ordered[0].start != 0:
        raise UserError("The lowest band must start at 0%.", "Give up to 20 bands, from 0% up.")
    return ordered


def prepare(table: Table, recipe: Recipe, example: Example | None = None) -> Prepared:
    """Everything short of fitting. It stops at the first thing that the user must decide."""
    outcome = outcome_column(table, recipe.outcome.column)
    recipe, predictors = _in_sheet_terms(table, recipe, outcome)
    columns = [outcome, *predictors.values()]
    stop_at_doubts(table, columns)
    recipe = recipe.replace(outcome=place_levels(table, outcome, recipe.outcome))

    selection = Selection(table)
    events = selection.events(outcome, recipe.outcome)
    findings = check_data(table, recipe, predictors, selection.kept, events)
    everything = {name: column.values for name, column in predictors.items()}
    missing = selection.missing_cost(everything, events)
    try:
        selection.handle_missing(everything, events, recipe.missing)
    except IncompleteRows as stop:
        # A predictor that gives the outcome away is often the one that is missing.
        stop.advice = [finding.text for finding in findings if finding.serious]
        raise
    if not selection.kept.any():
        raise UserError("No rows are left to fit.", " ".join(selection.warnings))

    cases, levels = {}, {}
    for name, column in predictors.items():
        cases[name] = column.values[selection.kept]
        if column.kind.has_levels:
            cases[name], levels[name] = _levels_in_use(cases[name], column.levels)
    cohort = Cohort(cases, levels, events[selection.kept], selection.patients(recipe.patient))
    source = f"the example {example.title} ({example.citation})" if example else table.name
    deciding = [table.column(condition.column) for condition, _ in table.restrictions]
    used = [c for column in columns + deciding for c in column.with_sources]
    reading = table.reading
    # The next file may lack a level that a condition names, or too many to show their order.
    for column in deciding + [source for c in used for source in c.sources]:
        if column.kind.has_levels:
            reading = reading.with_kind(column.name, column.kind)
            reading = reading.with_order(column.name, column.raw.order or column.levels)
    reading = reading.lasting(name for c in used for name in (c.name, c.label, *c.aliases))
    data = selection.data_used(cohort, used, source)
    return Prepared(recipe, reading, cohort, data, missing, findings, selection.warnings, example)


def build(prepared: Prepared, progress: Progress = unwatched) -> Built:
    # A predictor that gives the outcome away must be known to whoever later uses the model.
    serious = [finding.text for finding in prepared.findings if finding.serious]
    try:
        fitted = fit(prepared.recipe, prepared.cohort, prepared.data.source, progress)
    except UserError as error:
        # It may also be why nothing could be fitted.
        raise UserError(error.cause, " ".join([error.remedy, *serious]).strip()) from None
    origin = fitted.model.provenance
    provenance = origin.replace(
        reading=prepared.reading.model_dump(mode="json"),
        notes=(*serious, *origin.notes),
    )
    model = fitted.model.replace(provenance=provenance, example=prepared.example is not None)
    rest = replace(prepared, findings=[f for f in prepared.findings if not f.serious])
    return Built(model, fitted.evaluation, rest)


def _in_sheet_terms(
    table: Table, recipe: Recipe, outcome: Column
) -> tuple[Recipe, dict[str, Column]]:
    columns: dict[str, Column] = {}
    predictors = []
    for predictor in recipe.predictors:
        column = table.column(predictor.column)
        if column.name == outcome.name or column.name in columns:
            role = "the outcome" if column.name == outcome.name else "a predictor already"
            raise UserError(f"{column.name} is {role}.", "Take it out of the predictors.")
        if not column.kind.can_predict:
            texts = dict.fromkeys(column.raw.cells.text(row) for row in range(min(len(table), 50)))
            examples = listed([quoted(text) for text in texts if text][:3])
            raise UserError(
                f"{column.name} is of the type “{column.kind}”, which cannot be a predictor. "
                f"It holds {examples or 'no values at first'}.",
                "Leave it out or, if it is really a number or a category, change its type "
                "(--number or --category).",
            )
        columns[column.name] = column
        unit = column.typed.unit if predictor.unit is None else predictor.unit
        label = predictor.label or usual_label(column)
        predictors.append(predictor.replace(column=column.name, label=label, unit=unit))

    pairs = []
    for pair in recipe.interactions:
        names = tuple(table.column(name).name for name in pair)
        if names[0] == names[1] or not columns.keys() >= set(names):
            raise UserError(
                f"An interaction needs two different predictors, which {listed(names)} are not.",
                "Make both of them predictors.",
            )
        pairs += [] if names in pairs or names[::-1] in pairs else [names]
    patient = recipe.patient and table.column(recipe.patient).name
    return recipe.replace(predictors=predictors, interactions=pairs, patient=patient), columns


def usual_label(column: Column) -> str:
    """A name in brackets stays in the label unless it is the column's unit."""
    return (
        tidy((column.label if column.typed.unit else column.name).replace("_", " ")) or column.name
    )


def _levels_in_use(values: Floats, levels: Sequence[str]) -> tuple[Floats, tuple[str, ...]]:
    """A level that no fitted row has is unknown to the model."""
    used = np.unique(values[~np.isnan(values)])
    renumbered = np.where(np.isnan(values), np.nan, used.searchsorted(values))
    return renumbered, tuple(levels[int(position)] for position in used)
