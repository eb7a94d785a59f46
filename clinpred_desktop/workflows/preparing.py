"""From a table and a recipe to the rows that will be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.recipe import Recipe, Validation
from clinpred_desktop.fitting.splits import held_out
from clinpred_desktop.library.examples import Example
from clinpred_desktop.reports.model_report import DataUsed
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind, Reading
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.checks import Finding, check_data
from clinpred_desktop.workflows.matching import usual_label
from clinpred_desktop.workflows.observing import observe, outcome_columns, without_empty_levels
from clinpred_desktop.workflows.rows import IncompleteRows, MissingCost, Selection, stop_at_doubts

_PERIODS, _MOST_GROUPS = 5, 50
_LEAST_SPREAD = 1e-15


@dataclass(frozen=True)
class TestSet:
    cohort: Cohort  # Every row, so that the test rows can be imputed from the others.
    rows: Flags
    # The same for any predictors, restrictions, seed or share, since each is a look at these data.
    key: str


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe  # In the sheet's own spellings, with labels and units filled in.
    reading: Reading  # What the model keeps of how the sheet was read.
    cohort: Cohort
    test: TestSet | None
    data: DataUsed
    missing: MissingCost | None
    findings: list[Finding]
    row_notes: list[str]
    example: Example | None
    table: Table
    positions: Ints  # In the table, of the cohort's rows.
    test_positions: Ints

    def fingerprint_for(self, model: Model) -> str:
        """Of the model's inputs in every row, the test set's included."""
        everyone = self.test.cohort if self.test else self.cohort
        # A later version may also ask for what chooses a group's policy.
        return everyone.only(i.name for i in model.inputs if i.name in everyone.cases).fingerprint


def prepare(table: Table, recipe: Recipe, example: Example | None = None) -> Prepared:
    """Everything short of fitting. It stops at the first thing that the user must decide."""
    outcomes = outcome_columns(table, recipe.outcome)
    recipe, predictors = _in_sheet_terms(table, recipe, outcomes)
    grouping = _grouping_column(table, recipe.validation)
    columns = [*outcomes, *predictors.values(), *filter(None, [grouping])]
    stop_at_doubts(table, columns)

    selection = Selection(table)
    observed = observe(selection, recipe.outcome, outcomes)
    if grouping:
        selection.leave_out(np.isnan(grouping.values), f"no {grouping.name}")
    for column in columns:
        _check_spread(column, selection.kept)
    # Drawn before any row is left out for a predictor, so that it is the same whichever are used.
    bare = observed.cohort(selection.kept, {}, {}, selection.patients(recipe.patient))
    testing = np.zeros(len(table), dtype=bool)
    if recipe.validation.test_share and len(bare):
        testing[selection.kept] = held_out(bare, recipe.validation.test_share, recipe.seed)
    findings = check_data(table, recipe, predictors, selection.kept & ~testing, observed)
    everything = {name: column.values for name, column in predictors.items()}
    missing = selection.missing_cost(everything, observed.events)
    try:
        selection.handle_missing(everything, observed.events, recipe.missing)
    except IncompleteRows as stop:
        # A predictor that gives the outcome away is often the one that is missing.
        stop.advice = [finding.text for finding in findings if finding.serious]
        raise
    if not (selection.kept & ~testing).any():
        raise UserError("No rows are left to fit.", " ".join(selection.warnings))

    observed, kept = without_empty_levels(observed, selection), selection.kept.copy()
    cases, levels = {}, {}
    for name, column in predictors.items():
        cases[name] = column.values[kept]
        if column.kind.has_levels:
            cases[name], levels[name] = _levels_in_use(cases[name], column.levels)
    cohort, test = observed.cohort(kept, cases, levels, selection.patients(recipe.patient)), None
    if grouping:
        groups, names = _groups(grouping, kept)
        cohort = replace(cohort, groups=groups, group_names=names)
    if recipe.validation.test_share:
        testing[kept] = _with_no_new_level(cohort, testing[kept])
        if not testing[kept].any():
            raise UserError("The test set would have no rows.", "Keep a larger share back.")
        test = TestSet(cohort, testing[kept], _sheet_key(outcomes[0]))
        cohort = cohort.take(np.flatnonzero(~test.rows))
        selection.leave_out(testing, "kept back for the final test")
    source = f"the example {example.title} ({example.citation})" if example else table.name
    deciding = [table.column(condition.column) for condition, _ in table.restrictions]
    used = [c for column in columns + deciding for c in column.with_sources]
    data = selection.data_used(cohort, used, source)
    reading = _lasting_reading(table, used, deciding)
    recipe = recipe.replace(outcome=observed.outcome)
    return Prepared(
        recipe,
        reading,
        cohort,
        test,
        data,
        missing,
        findings,
        selection.warnings,
        example,
        table,
        np.flatnonzero(selection.kept),
        np.flatnonzero(kept & testing),
    )


def _check_spread(column: Column, rows: Flags) -> None:
    values = column.values[rows & ~np.isnan(column.values)]
    if len(values) and 0 < np.ptp(values) < _LEAST_SPREAD:
        raise UserError(
            f"The differences in {column.name} are too small to work with.", "Rescale the column."
        )


def _sheet_key(outcome: Column) -> str:
    return Cohort({}, {}, outcome.values).fingerprint


def _lasting_reading(table: Table, used: list[Column], deciding: list[Column]) -> Reading:
    reading = table.reading
    # The next file may lack a level that a condition names, or too many to show their order.
    for column in deciding + [source for c in used for source in c.sources]:
        if column.kind.has_levels:
            reading = reading.with_kind(column.name, column.kind)
            reading = reading.with_order(column.name, column.raw.order or column.levels)
    return reading.lasting(name for c in used for name in (c.name, c.label, *c.aliases))


def _with_no_new_level(cohort: Cohort, testing: Flags) -> Flags:
    """A model cannot score a level that it never saw, so one patient who has it is moved over."""
    for name in cohort.levels:
        values = cohort.cases[name]
        for level in np.setdiff1d(values[testing & ~np.isnan(values)], values[~testing]):
            testing = testing & (cohort.units != cohort.units[(values == level).argmax()])
    return testing


def _grouping_column(table: Table, validation: Validation) -> Column | None:
    if validation.scheme not in ("site", "time"):
        return None
    what = "sites" if validation.scheme == "site" else "dates"
    if validation.column is None:
        raise UserError(f"This scheme needs a column of {what}.", "Choose one (--by).")
    column = table.column(validation.column)
    if validation.scheme == "time":
        if column.kind not in (Kind.DATE, Kind.NUMBER):
            raise UserError(f"{column.name} holds no dates or years.", "Choose another column.")
        return column
    column = column.as_kind(Kind.CATEGORY)
    if len(column.levels) > _MOST_GROUPS:
        raise UserError(
            f"{column.name} has over {_MOST_GROUPS} sites.",
            "Name it as the patient column instead.",
        )
    return column


def _groups(column: Column, rows: Flags) -> tuple[Ints, tuple[str, ...]]:
    """Sites; or periods, which are single values if there are few, and otherwise equal in rows."""
    values = column.values[rows]
    values = np.floor(values) if column.kind is Kind.DATE else values
    starts = np.unique(values)
    if not column.kind.has_levels and len(starts) > 2 * _PERIODS:
        starts = np.unique(np.quantile(values, np.arange(_PERIODS) / _PERIODS, method="lower"))
        names = [f"From {column.describe(start)}" for start in starts]
    else:
        names = [column.describe(start) for start in starts]
    return starts.searchsorted(values, "right") - 1, tuple(names)


def _in_sheet_terms(
    table: Table, recipe: Recipe, outcomes: Sequence[Column]
) -> tuple[Recipe, dict[str, Column]]:
    columns: dict[str, Column] = {}
    predictors = []
    for predictor in recipe.predictors:
        column = table.column(predictor.column)
        if column.name in [*(c.name for c in outcomes), *columns]:
            role = "a predictor already" if column.name in columns else "the outcome"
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


def _levels_in_use(values: Floats, levels: Sequence[str]) -> tuple[Floats, tuple[str, ...]]:
    """A level that no fitted row has is unknown to the model."""
    used = np.unique(values[~np.isnan(values)])
    renumbered = np.where(np.isnan(values), np.nan, used.searchsorted(values))
    return renumbered, tuple(levels[int(position)] for position in used)
