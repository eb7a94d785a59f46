"""How a saved model, or a ready-made column of risks, does on a sheet with known outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.performance import Basis, Evaluation, Measures
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.imputation import impute
from clinpred_desktop.fitting.recipe import Missing
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_report import DataUsed, build_report
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.model import BinaryOutcome, Model, Status
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import count, rows_named
from clinpred_desktop.workflows.checks import repeated_patients
from clinpred_desktop.workflows.matching import match_inputs
from clinpred_desktop.workflows.rows import Selection, outcome_column, place_levels, stop_at_doubts


@dataclass(frozen=True)
class Request:
    outcome: BinaryOutcome
    missing: Missing | None = None
    patient: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # For inputs that are named otherwise.
    overlap: bool = False  # Whether any of these patients helped to build the model.


@dataclass(frozen=True)
class Validated:
    model: Model | None
    evaluation: Evaluation
    data: DataUsed
    warnings: list[str]

    def report(self, status: Status | None, thresholds: Sequence[float] = ()) -> Report:
        return build_report(
            self.model, status, self.evaluation, self.data, self.warnings, thresholds
        )


@dataclass(frozen=True)
class Gathered:
    """The rows that a validation will use."""

    selection: Selection
    cohort: Cohort
    columns: list[Column]
    warnings: list[str]


def gather(model: Model, table: Table, request: Request) -> Gathered:
    """Stops at the first thing that the user must decide."""
    matched = match_inputs(model, table, request.columns)
    columns = [match.column for match in matched.values()]
    selection, events = _start(table, request, columns)
    for match in matched.values():
        for refusal in match.refusals:
            rows = np.zeros(len(table), dtype=bool)
            rows[refusal.positions] = True
            selection.leave_out(rows, refusal.reason.rpartition(". It must be")[0])
    values = {name: match.values for name, match in matched.items()}
    levels = {i.name: i.levels for i in model.inputs if isinstance(i, CategoryInput)}
    return _finish(selection, request, values, levels, events, columns)


def validate_model(model: Model, table: Table, request: Request) -> Validated:
    gathered = gather(model, table, request)
    cohort, origin = gathered.cohort, model.provenance
    cases = cohort.cases
    if not cohort.complete:
        features = [term.features[0] for term in model.predictor.terms if len(term.features) == 1]
        cases = impute(features, cases, np.ones(len(cohort)))
    risks = np.broadcast_to(model.risk_at(model.predictor.score(cases)), len(cohort))
    outside = np.logical_or.reduce([i.extrapolated(cohort.cases[i.name]) for i in model.inputs])
    if np.any(outside):
        rows = count(int(outside.sum()), "row has", "rows have")
        gathered.warnings.append(f"{rows} a value outside the development data.")
    apparent = request.overlap or cohort.fingerprint == origin.data_fingerprint
    if not apparent and table.name == origin.source:
        gathered.warnings.append(
            f"The model was developed on a file also called {table.name}. If any of these patients "
            "were in it, the figures flatter the model."
        )
    return _evaluated(model, gathered, risks, Basis.APPARENT if apparent else Basis.EXTERNAL)


def validate_risks(table: Table, name: str, request: Request) -> Validated:
    column = table.column(name).as_kind(Kind.NUMBER)
    selection, events = _start(table, request, [column])
    risks = column.values / 100 if column.typed.unit == "%" else column.values
    if (wrong := ((risks < 0) | (risks > 1)) & selection.kept).any():
        raise UserError(
            f"{column.name} is not a risk in {rows_named(table.rows[wrong].tolist())} "
            f"(such as {number_text(column.values[wrong][0])}).",
            "Risks run from 0 to 1. For percentages, end the column's name with “(%)”.",
        )
    selection.leave_out(np.isnan(risks), f"no {column.name}")
    if column.typed.unit == "%" and np.fmax.reduce(column.values) <= 1:
        selection.notes.append(
            f"{column.name} is read as percentages, and none is above 1%. If they are fractions, "
            "take “%” out of its name."
        )
    gathered = _finish(selection, request, {name: risks}, {}, events, [column])
    basis = Basis.APPARENT if request.overlap else Basis.EXTERNAL
    return _evaluated(None, gathered, gathered.cohort.cases[name], basis)


def _start(table: Table, request: Request, columns: list[Column]) -> tuple[Selection, Flags]:
    outcome = outcome_column(table, request.outcome.column)
    columns.append(outcome)
    stop_at_doubts(table, columns)
    selection = Selection(table)
    applied = [condition for condition, _ in table.restrictions]
    selection.notes += [
        f"The model is for rows where {condition.text}, which this sheet cannot show."
        for condition in table.reading.restrictions
        if condition not in applied
    ]
    return selection, selection.events(outcome, place_levels(table, outcome, request.outcome))


def _finish(
    selection: Selection,
    request: Request,
    values: Cases,
    levels: Mapping[str, tuple[str, ...]],
    events: Flags,
    columns: list[Column],
) -> Gathered:
    selection.handle_missing(dict(values), events, request.missing)
    kept = selection.kept
    cases = {name: column[kept] for name, column in values.items()}
    cohort = Cohort(cases, levels, events[kept], selection.patients(request.patient))
    if not cohort.rarer:
        raise UserError(
            f"Too few events to tell: {cohort.events.sum():,} of the {len(cohort):,} usable rows "
            f"have the event. {' '.join(selection.warnings)}".strip(),
            "A validation needs rows with the event and rows without it.",
        )
    repeats = [] if request.patient else [f.text for f in repeated_patients(selection.table, kept)]
    return Gathered(selection, cohort, columns, selection.warnings + repeats)


def _evaluated(model: Model | None, gathered: Gathered, risks: Floats, basis: Basis) -> Validated:
    cohort, selection = gathered.cohort, gathered.selection
    sample = Sample(cohort.events, risks, cohort.patients)
    method = "comparing its risks with the outcomes in this sheet"
    evaluation = Evaluation(basis, method, Measures.of(sample), sample)
    data = selection.data_used(cohort, gathered.columns, selection.table.name)
    return Validated(model, evaluation, data, evaluation.warnings + gathered.warnings)
