"""The rows of a sheet on which some models, or columns of scores, can all be judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.feasibility import check_outcomes
from clinpred_desktop.fitting.recipe import Missing
from clinpred_desktop.scoring.arrays import Cases, Floats
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import Outcome, SurvivalOutcome
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import rows_named
from clinpred_desktop.workflows.checks import repeated_patients
from clinpred_desktop.workflows.matching import Matched, Sources, match_inputs, open_questions
from clinpred_desktop.workflows.matching_outcomes import check_comparable, in_model_terms
from clinpred_desktop.workflows.matching_units import stated_unit
from clinpred_desktop.workflows.observing import observe, outcome_columns
from clinpred_desktop.workflows.rows import Selection, Unanswered


@dataclass(frozen=True)
class Applied:
    model: Model
    sources: Sources = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.model.title


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    # A ready-made risk, or else which values of a raw score point to the event.
    meaning: Literal["risk", "higher", "lower"] = "risk"


Subject = Applied | ScoreColumn


@dataclass(frozen=True)
class Request:
    outcome: Outcome  # As the sheet has it: a time's unit is that of its column.
    missing: Missing | None = None
    patient: str | None = None
    overlap: bool = False  # Whether any of these patients helped to build the first subject.
    base_rate: float | None = None  # The true one, where these rows are a case-control sample.


@dataclass(frozen=True)
class Rows:
    """The rows that are used, as one subject sees them."""

    subject: Subject
    outcome: Outcome
    cohort: Cohort
    as_given: Cases  # Without a model's own stand-ins.


@dataclass(frozen=True)
class Gathered:
    selection: Selection
    each: list[Rows]
    columns: list[Column]
    warnings: list[str]


def gather(table: Table, subjects: Sequence[Subject], request: Request) -> Gathered:
    """Stops at the first thing that the user must decide."""
    _check(subjects, request)
    matches = [_matched(table, subject) for subject in subjects]
    every = [match for some in matches for match in some.values()]
    outcomes = outcome_columns(table, request.outcome)
    if doubts := open_questions(table, every) + table.doubts(outcomes):
        raise Unanswered(doubts)
    selection = _selection(table, every)
    observed = observe(selection, request.outcome, outcomes)
    values = [_usable(selection, *pair) for pair in zip(subjects, matches, strict=True)]
    needed: dict[str, Floats] = {}
    for subject, some, own in zip(subjects, matches, values, strict=True):
        for name, match in some.items() if isinstance(subject, Applied) else ():
            title = match.column.name if match.column else name
            needed[title] = needed.get(title, 0) + own[name]  # Blank if either model lacks it.
    selection.handle_missing(needed, observed.events, request.missing)

    kept, patients, each = selection.kept, selection.patients(request.patient), []
    for subject, some, own in zip(subjects, matches, values, strict=True):
        seen, levels = observed, {}
        if isinstance(subject, Applied):
            seen = in_model_terms(subject.model, observed, selection.notes)
            levels = {
                i.name: i.levels for i in subject.model.inputs if isinstance(i, CategoryInput)
            }
        cohort = seen.cohort(kept, {name: own[name][kept] for name in own}, levels, patients)
        check_enough(seen.outcome, cohort, selection.warnings)
        each.append(Rows(subject, seen.outcome, cohort, {n: some[n].values[kept] for n in some}))
    selection.notes = list(dict.fromkeys(selection.notes))
    repeats = [] if request.patient else [f.text for f in repeated_patients(table, kept)]
    columns = {c.name: c for c in [*(m.column for m in every if m.column), *outcomes]}
    return Gathered(selection, each, list(columns.values()), selection.warnings + repeats)


def check_enough(outcome: Outcome, cohort: Cohort, losses: Sequence[str]) -> None:
    try:
        if len(np.unique(cohort.outcomes)) < 2 - (cohort.numeric or cohort.times is not None):
            raise UserError(
                f"Too few events to tell: all {len(cohort):,} usable rows have the same outcome."
                if len(cohort)
                else "No row can be used.",
                "A validation needs rows with the event and rows without it.",
            )
        if isinstance(outcome, SurvivalOutcome):
            # A later horizon that is out of reach is passed over.
            outcome = outcome.replace(horizons=outcome.horizons[:1])
        check_outcomes(outcome, cohort, int(cohort.times is not None))
    except UserError as error:
        raise UserError(" ".join([error.cause, *losses]), error.remedy) from None


def _check(subjects: Sequence[Subject], request: Request) -> None:
    kind = request.outcome.kind
    if request.base_rate is not None and kind != "binary":
        raise UserError("A true base rate is only for a yes/no outcome.", "Leave it blank.")
    check_comparable([s.model for s in subjects if isinstance(s, Applied)], request.outcome)
    for column in (subject for subject in subjects if isinstance(subject, ScoreColumn)):
        if kind != "binary" and (kind, column.meaning) != ("survival", "risk"):
            what = "a yes/no outcome" + ", or a time to an event" * (column.meaning == "risk")
            raise UserError(f"{column.name} can be judged only on {what}.", "Choose one.")


def _matched(table: Table, subject: Subject) -> dict[str, Matched]:
    if isinstance(subject, Applied):
        return match_inputs(subject.model, table, subject.sources)
    column = table.column(subject.name).as_kind(Kind.NUMBER)
    match = Matched(column, column.values)
    if subject.meaning == "risk" and stated_unit(column) == "%":
        match = replace(match, values=column.values / 100)
        if np.fmax.reduce(column.values) <= 1:
            note = (
                f"{column.name} is read as percentages, and none is above 1%. If they are "
                "fractions, take “%” out of its name."
            )
            match = replace(match, note=note)
    return {subject.name: match}


def _selection(table: Table, matches: Sequence[Matched]) -> Selection:
    selection = Selection(table)
    applied = [condition for condition, _ in table.restrictions]
    selection.notes += [
        f"The model is for rows where {condition.text}, which this sheet cannot show."
        for condition in table.reading.restrictions
        if condition not in applied
    ]
    selection.notes += [match.note for match in matches if match.note]
    return selection


def _usable(selection: Selection, subject: Subject, matches: dict[str, Matched]) -> Cases:
    """Its values, once the rows that it cannot take have been left out."""
    table, values = selection.table, {name: match.values for name, match in matches.items()}
    if isinstance(subject, ScoreColumn):
        scores = values[subject.name]
        wrong = ((scores < 0) | (scores > 1)) & selection.kept
        if subject.meaning == "risk" and wrong.any():
            column = matches[subject.name].column
            assert column is not None
            raise UserError(
                f"{column.name} is not a risk in {rows_named(table.rows[wrong].tolist())} "
                f"(such as {number_text(column.values[wrong][0])}).",
                "Risks run from 0 to 1. For percentages, end the column's name with “(%)”.",
            )
        selection.leave_out(np.isnan(scores), f"no {subject.name}")
        return values
    for refusal in (refusal for match in matches.values() for refusal in match.refusals):
        rows = np.zeros(len(table), dtype=bool)
        rows[refusal.positions] = True
        selection.leave_out(rows, refusal.reason.rpartition(". It must be")[0] or refusal.reason)
    model = subject.model
    values = model.completed(values)
    if isinstance(model.predictor, FormulaPredictor) and values:
        complete = ~np.isnan(sum(values.values()))
        undefined = np.isnan(model.scores(values)).any(axis=1)
        selection.leave_out(complete & undefined, f"{model.name} gives no result")
    return values
