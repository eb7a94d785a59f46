"""How a saved model, or a ready-made column of risks, does on a sheet with known outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.feasibility import check_outcomes
from clinpred_desktop.fitting.imputation import impute
from clinpred_desktop.fitting.recipe import Missing
from clinpred_desktop.fitting.samples import later_horizons, sample_of
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_report import DataUsed, build_report
from clinpred_desktop.scoring.arrays import Cases
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.links import ShiftLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import Outcome, SurvivalOutcome
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.terms import features_of
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import count, rows_named
from clinpred_desktop.workflows.checks import repeated_patients
from clinpred_desktop.workflows.enough import precision_text
from clinpred_desktop.workflows.matching import match_inputs
from clinpred_desktop.workflows.observing import (
    Observed,
    observe,
    outcome_columns,
)
from clinpred_desktop.workflows.rows import Selection, stop_at_doubts

_METHOD = "comparing its predictions with the outcomes in this sheet"


@dataclass(frozen=True)
class Request:
    outcome: Outcome
    missing: Missing | None = None
    patient: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # For inputs that are named otherwise.
    overlap: bool = False  # Whether any of these patients helped to build the model.
    base_rate: float | None = None  # The true one, where these rows are a case-control sample.


@dataclass(frozen=True)
class Validated:
    model: Model | None
    evaluation: Evaluation
    data: DataUsed
    warnings: list[str]
    events: int | None
    precision: str  # What could be expected of this many rows.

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
    selection, observed = _start(table, request, columns)
    for match in matched.values():
        for refusal in match.refusals:
            rows = np.zeros(len(table), dtype=bool)
            rows[refusal.positions] = True
            selection.leave_out(rows, refusal.reason.rpartition(". It must be")[0])
    values = {name: match.values for name, match in matched.items()}
    levels = {i.name: i.levels for i in model.inputs if isinstance(i, CategoryInput)}
    return _finish(selection, request, values, levels, observed, columns)


def validate_model(model: Model, table: Table, request: Request) -> Validated:
    gathered = gather(model, table, request)
    cohort, origin = gathered.cohort, model.provenance
    cases = cohort.cases
    if not cohort.complete:
        cases = impute(
            list(features_of(model.predictor.terms).values()), cases, np.ones(len(cohort))
        )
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
    if request.base_rate is None and any(isinstance(link, ShiftLink) for link in model.links):
        gathered.warnings.append(
            "The model was built on a case-control sample. If this is one too, give its true base "
            "rate, or the risks will seem far too low."
        )
    basis = Basis.APPARENT if apparent else Basis.EXTERNAL
    return _evaluated(
        model, gathered, judge(model, cohort, cases, basis, _METHOD, request.base_rate)
    )


def judge(
    model: Model, cohort: Cohort, cases: Cases, basis: Basis, method: str, base_rate: float | None
) -> Evaluation:
    """`cases` are the cohort's, with nothing missing."""
    figures = model.unchecked_figures(cases)[np.arange(len(cohort)) * bool(model.inputs)]
    if not np.isfinite(figures.estimate).all():
        raise UserError("Some rows are too extreme for this model to score.", "Check their values.")
    sample = sample_of(model.outcome, cohort, figures.estimate, base_rate)
    measures = sample.measures()
    if isinstance(sample, NumberSample):
        measures["coverage"] = sample.coverage(figures.lower[:, 0], figures.upper[:, 0])
    later = later_horizons(model.outcome, cohort, figures.estimate)
    return Evaluation(basis, method, measures, sample, later_horizons=later)


def validate_risks(table: Table, name: str, request: Request) -> Validated:
    column = table.column(name).as_kind(Kind.NUMBER)
    selection, observed = _start(table, request, [column])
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
    gathered = _finish(selection, request, {name: risks}, {}, observed, [column])
    basis = Basis.APPARENT if request.overlap else Basis.EXTERNAL
    cohort = gathered.cohort
    sample = sample_of(request.outcome, cohort, cohort.cases[name][:, None], request.base_rate)
    return _evaluated(None, gathered, Evaluation(basis, _METHOD, sample.measures(), sample))


def _start(table: Table, request: Request, columns: list[Column]) -> tuple[Selection, Observed]:
    if request.base_rate is not None and request.outcome.kind != "binary":
        raise UserError("A true base rate is only for a yes/no outcome.", "Leave it blank.")
    outcomes = outcome_columns(table, request.outcome)
    columns += outcomes
    stop_at_doubts(table, columns)
    selection = Selection(table)
    applied = [condition for condition, _ in table.restrictions]
    selection.notes += [
        f"The model is for rows where {condition.text}, which this sheet cannot show."
        for condition in table.reading.restrictions
        if condition not in applied
    ]
    return selection, observe(selection, request.outcome, outcomes)


def _finish(
    selection: Selection,
    request: Request,
    values: Cases,
    levels: Mapping[str, tuple[str, ...]],
    observed: Observed,
    columns: list[Column],
) -> Gathered:
    selection.handle_missing(dict(values), observed.events, request.missing)
    kept = selection.kept
    cases = {name: column[kept] for name, column in values.items()}
    cohort = observed.cohort(kept, cases, levels, selection.patients(request.patient))
    check_enough(observed.outcome, cohort, selection.warnings)
    repeats = [] if request.patient else [f.text for f in repeated_patients(selection.table, kept)]
    return Gathered(selection, cohort, columns, selection.warnings + repeats)


def check_enough(outcome: Outcome, cohort: Cohort, losses: Sequence[str]) -> None:
    try:
        if len(np.unique(cohort.outcomes)) < 2 - (cohort.times is not None):
            raise UserError(
                f"Too few events to tell: all {len(cohort):,} usable rows have the same outcome.",
                "A validation needs rows with the event and rows without it.",
            )
        if isinstance(
            outcome, SurvivalOutcome
        ):  # A later horizon that is out of reach is passed over.
            outcome = outcome.replace(horizons=outcome.horizons[:1])
        check_outcomes(outcome, cohort, int(cohort.times is not None))
    except UserError as error:
        raise UserError(" ".join([error.cause, *losses]), error.remedy) from None


def _evaluated(model: Model | None, gathered: Gathered, evaluation: Evaluation) -> Validated:
    selection = gathered.selection
    data = selection.data_used(gathered.cohort, gathered.columns, selection.table.name)
    cohort, warnings = gathered.cohort, evaluation.warnings + gathered.warnings
    precision = precision_text(model, cohort) if model else ""
    return Validated(model, evaluation, data, warnings, cohort.event_count, precision)
