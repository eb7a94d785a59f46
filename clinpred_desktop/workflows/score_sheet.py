"""Scoring every row of a sheet. A bad row gets its reason, and no number."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.files import write_atomically
from clinpred_desktop.fitting.resampling import run_batches
from clinpred_desktop.reports import scored_sheet
from clinpred_desktop.reports.content import Format
from clinpred_desktop.reports.model_facts import INTENDED_USE, model_facts
from clinpred_desktop.reports.scored_sheet import OutputColumn
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats, Ints
from clinpred_desktop.scoring.estimate import Figures
from clinpred_desktop.scoring.inputs import NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import (
    PAST_CUTOFF,
    PREDICTION,
    OrderedOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.rounding import interval_title
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.grid import Cells
from clinpred_desktop.spreadsheets.reading import DATES, DECIMAL, TWIN, Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.spreadsheets.typed import Doubt
from clinpred_desktop.wording import count, rows_named
from clinpred_desktop.workflows.assess import UNUSUAL, outside_text
from clinpred_desktop.workflows.matching import Sources, match_inputs, open_questions
from clinpred_desktop.workflows.rows import Unanswered


class _Remarks:
    """Sentences for each row. Rows with the same sentences share one text."""

    def __init__(self, rows: int) -> None:
        self.codes = np.zeros(rows, dtype=np.int32)
        self.texts = [""]

    def add(self, rows: Flags | Ints, sentence: str) -> None:
        before, which = np.unique(self.codes[rows], return_inverse=True)
        self.codes[rows] = len(self.texts) + which
        self.texts += [f"{self.texts[code]} {sentence}".strip() for code in before]

    @property
    def cells(self) -> Cells:
        return Cells.of_codes(self.codes, self.texts)


@dataclass(frozen=True)
class Scored:
    model: Model
    status: Status
    table: Table
    figures: Figures
    bands: Ints
    points: Floats | None
    problems: Cells
    cautions: Cells
    notes: list[str]  # How the sheet was read, and matched to the inputs.
    questions: list[Doubt]  # Whose answers would let more rows be scored.

    @property
    def refused(self) -> int:
        return int(np.count_nonzero(self.problems.codes))

    @property
    def summary(self) -> str:
        total, cautioned = len(self.table), int(np.count_nonzero(self.cautions.codes))
        parts = [f"Scored {total - self.refused:,} of {count(total, 'row')}."]
        for rows, what in ((self.refused, "a reason instead"), (cautioned, "a caution")):
            if rows:
                parts.append(f"{count(rows, 'row has', 'rows have')} {what}.")
        return " ".join(parts)

    @property
    def reasons(self) -> list[str]:
        """The commonest reasons for having no number, with their rows."""
        counts = self.problems.counts
        return [
            f"Not scored, {rows_named(self.table.rows[self.problems.codes == code].tolist())}: "
            + self.problems.texts[code]
            for code in sorted(counts, key=lambda code: -counts[code])[:5]
        ]

    def save(self, path: Path, progress: Progress = unwatched) -> None:
        check_suffix(path)
        columns = self._columns()
        if path.suffix.lower() == ".csv":
            write_atomically(path, scored_sheet.to_csv(columns, progress))
            return
        about = [
            ("Model", self._model_text),
            ("Rows", " ".join([self.summary, *self.notes])),
        ]
        about += [*model_facts(self.model), ("Use", INTENDED_USE)]
        write_atomically(path, scored_sheet.to_xlsx(columns, about, progress))

    @property
    def _model_text(self) -> str:
        example = "; an example, for practice" if self.model.example else ""
        return f"{self.model.title} ({self.status.text.lower()}{example})"

    def _columns(self) -> list[OutputColumn]:
        model = self.model
        scored = (self.problems.codes == 0).astype(np.int32)
        bands = (self.bands + 1) * scored
        added = [
            *(
                []
                if self.points is None
                else [OutputColumn("Score", Cells.of_numbers(self.points))]
            ),
            *_figure_columns(model, self.figures),
            OutputColumn("Band", Cells.of_codes(bands, ["", *(band.name for band in model.bands)])),
            OutputColumn(
                "Action", Cells.of_codes(bands, ["", *(band.action for band in model.bands)])
            ),
            OutputColumn("Why not scored", self.problems),
            OutputColumn("Caution", self.cautions),
            OutputColumn("Sheet row", Cells.of_numbers(self.table.rows.astype(float))),
            OutputColumn("Model", Cells.of_codes(scored, ["", self._model_text])),
        ]
        taken = {column.title.casefold() for column in added}
        own = []
        for column in self.table.columns:
            title = f"{column.name} (original)" if column.name.casefold() in taken else column.name
            own.append(_as_written(title, column))
        return own + added


def _figure_columns(model: Model, figures: Figures) -> Iterator[OutputColumn]:
    """The leading figure first."""
    outcome = model.outcome
    bounds = interval_title(model).replace(" prediction", "").removesuffix(" interval")
    bounds = "stability" if model.stability and not model.covariance else bounds
    for column in sorted(range(len(outcome.names)), key=lambda column: column != outcome.lead):
        name, own = outcome.names[column], figures[:, column]
        if isinstance(outcome, OrderedOutcome | UnorderedOutcome):
            if outcome.kind == "ordered" and column == outcome.score_count - 1:
                continue  # Reaching the last level is the same as being at it.
            name = f"Chance of {name}"
        number = model.is_rate or (model.is_number and column < PAST_CUTOFF)
        shown_as = Format.FULL if number else Format.PERCENT
        yield OutputColumn(name, Cells.of_numbers(own.estimate), shown_as, max(13, len(name) + 2))
        if np.isnan(own.lower).all() and not (model.covariance and column == 0):
            continue
        kind = "95%" if number and column == PREDICTION else bounds
        for side, values in (("lower", own.lower), ("upper", own.upper)):
            title = f"{name}, {side} {kind}" if len(outcome.names) > 1 else f"{side.title()} {kind}"
            yield OutputColumn(title, Cells.of_numbers(values), shown_as, max(15, len(title) + 2))


def _as_written(title: str, column: Column) -> OutputColumn:
    cells = column.raw.cells
    if column.kind is Kind.IDENTIFIER:
        return OutputColumn(title, cells, Format.TEXT)
    if column.kind is not Kind.NUMBER or column.raw.mark != "," or column.typed.unit == "%":
        return OutputColumn(title, cells.as_texts() if cells.suffix else cells)
    # Beside risks with decimal points, this sheet's 1.250 would pass for one and a quarter.
    read = ~np.isnan(column.values)
    numbers, codes = np.where(read, column.values, cells.numbers), np.where(read, 0, cells.codes)
    shown_as = Format.TEXT if column.doubts else Format.FULL
    return OutputColumn(title, Cells(numbers, codes, cells.texts), shown_as)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise UserError(f"{path.name} is neither .xlsx nor .csv.", "End the name with one of them.")


def score_sheet(
    model: Model,
    status: Status,
    table: Table,
    chosen: Sources,
    progress: Progress = unwatched,
) -> Scored:
    matched = match_inputs(model, table, chosen)
    doubts = [d for match in matched.values() if match.column for d in match.column.doubts]
    # A doubt about a whole column would leave nothing worth writing.
    general = [doubt for doubt in doubts if doubt.subject in (TWIN, DECIMAL, DATES)]
    unread = [m for m in matched.values() if m.doubts and np.isnan(m.values).all()]
    if general or unread:
        raise Unanswered(general or [doubt for match in unread for doubt in match.doubts])

    problems, cautions = _Remarks(len(table)), _Remarks(len(table))
    cases = model.completed({name: match.values for name, match in matched.items()})
    for item in model.inputs:
        match = matched[item.name]
        blank = np.isnan(cases[item.name])
        reasons = (
            [(d.positions, d.without_rows) for d in match.column.doubts] if match.column else []
        )
        doubted = np.zeros(len(table), dtype=bool)
        for rows, _ in reasons:
            doubted[rows] = True
        reasons += [(r.positions[~doubted[r.positions]], r.reason) for r in match.refusals]
        for rows, reason in reasons:
            problems.add(rows, reason)
            blank[rows] = False
        problems.add(blank, f"{item.label} is missing.")

    figures, unusual = _predict(model, cases, len(table), progress)
    extreme = ~np.isfinite(figures.estimate).all(axis=1) & (problems.codes == 0)
    problems.add(extreme, "The values are too extreme to give a result.")
    scored = problems.codes == 0
    for item in model.inputs:
        if isinstance(item, NumberInput):
            cautions.add(
                item.extrapolated(cases[item.name]) & scored,
                f"Extrapolation: {outside_text(item)}.",
            )
    cautions.add(unusual & scored & (cautions.codes == 0), f"Extrapolation: {UNUSUAL}.")
    for condition, met in table.restrictions:
        cautions.add(~met & scored, f"The model is for rows where {condition.text}.")
    for caution in model.cautions:
        cautions.add((model.holds(caution.when, cases) == 1) & scored, caution.text)
    for item in (item for item in model.inputs if item.fill is not None):
        cautions.add(
            np.isnan(matched[item.name].values) & scored,
            f"{item.label} is missing, so the model's own stand-in was used.",
        )
    bands, points = model.bands_of(figures.estimate, cases), model.points(cases)
    spans = model.bands_of(figures.lower, cases) != model.bands_of(figures.upper, cases)
    spans &= model.outcome.kind != "unordered"
    cautions.add(spans & scored, "The interval spans a threshold.")
    for values in (figures.estimate, figures.lower, figures.upper):
        values[~scored] = np.nan
    points = None if points is None else np.where(scored, points, np.nan)
    notes = [*table.sheet.notes, *(match.note for match in matched.values() if match.note)]
    questions = open_questions(table, matched.values())
    return Scored(
        model,
        status,
        table,
        figures,
        bands,
        points,
        problems.cells,
        cautions.cells,
        notes,
        questions,
    )


def _predict(model: Model, cases: Cases, rows: int, progress: Progress) -> tuple[Figures, Flags]:
    """The figures, and which cases are unusual. In batches, to keep the working arrays small."""
    figures = Figures(*np.empty((3, rows, len(model.outcome.names))))
    unusual, size = np.empty(rows, dtype=bool), 2000 if model.predictor.kind == "forest" else 20_000

    def work(start: int) -> None:
        batch = slice(start, start + size)
        some = {name: values[batch] for name, values in cases.items()}
        found = model.figures(some)
        figures.estimate[batch], unusual[batch] = found.estimate, model.unusual(some)
        figures.lower[batch], figures.upper[batch] = found.lower, found.upper

    run_batches(work, range(0, rows, size), progress)
    return figures, unusual
