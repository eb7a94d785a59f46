"""Scoring every row of a sheet. A bad row gets its reason, and no number."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.files import write_atomically
from clinpred_desktop.reports import scored_sheet
from clinpred_desktop.reports.content import Format
from clinpred_desktop.reports.model_facts import INTENDED_USE, model_facts
from clinpred_desktop.reports.scored_sheet import OutputColumn
from clinpred_desktop.scoring.arrays import Flags, Ints
from clinpred_desktop.scoring.inputs import NumberInput
from clinpred_desktop.scoring.model import Model, Risks, Status
from clinpred_desktop.spreadsheets.grid import Cells
from clinpred_desktop.spreadsheets.reading import DATES, DECIMAL, TWIN, Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.wording import count, rows_named
from clinpred_desktop.workflows.assess import UNUSUAL, outside_text
from clinpred_desktop.workflows.matching import match_inputs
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
        return Cells(np.full(len(self.codes), np.nan), self.codes, self.texts)


@dataclass(frozen=True)
class Scored:
    model: Model
    status: Status
    table: Table
    risks: Risks
    problems: Cells
    cautions: Cells

    @property
    def refused(self) -> int:
        return int(np.count_nonzero(self.problems.codes))

    @property
    def summary(self) -> str:
        total, cautioned = len(self.table), int(np.count_nonzero(self.cautions.codes))
        parts = [f"Scored {total - self.refused:,} of {count(total, 'row')}."]
        parts += [f"{count(self.refused, 'row has', 'rows have')} a reason instead."] * bool(
            self.refused
        )
        parts += [f"{count(cautioned, 'row has', 'rows have')} a caution."] * bool(cautioned)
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
            ("Rows", " ".join([self.summary, *self.table.sheet.notes])),
        ]
        about += [*model_facts(self.model), ("Use", INTENDED_USE)]
        write_atomically(path, scored_sheet.to_xlsx(columns, about, progress))

    @property
    def _model_text(self) -> str:
        example = "; an example, for practice" if self.model.example else ""
        return f"{self.model.title} ({self.status.text.lower()}{example})"

    def _columns(self) -> list[OutputColumn]:
        model, risks, rows = self.model, self.risks, len(self.table)
        blank = np.full(rows, np.nan)
        scored = (self.problems.codes == 0).astype(np.int32)
        bands = (model.band_index(risks.estimate) + 1) * scored
        added = [
            OutputColumn("Risk", Cells.of_numbers(risks.estimate), Format.PERCENT, 10),
            OutputColumn("Lower 95%", Cells.of_numbers(risks.lower), Format.PERCENT, 15),
            OutputColumn("Upper 95%", Cells.of_numbers(risks.upper), Format.PERCENT, 15),
            OutputColumn("Band", Cells(blank, bands, ["", *(band.name for band in model.bands)])),
            OutputColumn(
                "Action", Cells(blank, bands, ["", *(band.action for band in model.bands)])
            ),
            OutputColumn("Why not scored", self.problems),
            OutputColumn("Caution", self.cautions),
            OutputColumn("Sheet row", Cells.of_numbers(self.table.rows.astype(float))),
            OutputColumn("Model", Cells(blank, scored, ["", self._model_text])),
        ]
        taken = {column.title.casefold() for column in added}
        own = []
        for column in self.table.columns:
            cells = column.raw.cells
            shown_as = Format.TEXT if column.kind is Kind.IDENTIFIER else Format.FULL
            title = f"{column.name} (original)" if column.name.casefold() in taken else column.name
            own.append(OutputColumn(title, cells.as_texts() if cells.suffix else cells, shown_as))
        return own + added


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise UserError(f"{path.name} is neither .xlsx nor .csv.", "End the name with one of them.")


def score_sheet(model: Model, status: Status, table: Table, chosen: Mapping[str, str]) -> Scored:
    matched = match_inputs(model, table, chosen)
    doubts = [doubt for match in matched.values() for doubt in match.column.doubts]
    # A doubt about a whole column would leave nothing worth writing.
    if general := [doubt for doubt in doubts if doubt.subject in (TWIN, DECIMAL, DATES)]:
        raise Unanswered(general)

    problems, cautions = _Remarks(len(table)), _Remarks(len(table))
    cases = {name: match.values.copy() for name, match in matched.items()}
    for item in model.inputs:
        match = matched[item.name]
        blank = np.isnan(match.values)
        reasons = [(d.positions, d.without_rows) for d in match.column.doubts]
        doubted = np.isin(np.arange(len(table)), [p for rows, _ in reasons for p in rows])
        reasons += [(r.positions[~doubted[r.positions]], r.reason) for r in match.refusals]
        for rows, reason in reasons:
            problems.add(rows, reason)
            cases[item.name][rows], blank[rows] = np.nan, False
        problems.add(blank, f"{item.label} is missing.")

    found = model.predict(cases)
    risks = Risks(
        *(np.broadcast_to(r, len(table)) for r in (found.estimate, found.lower, found.upper))
    )
    extreme = np.isnan(risks.estimate + risks.lower) & (problems.codes == 0)
    problems.add(extreme, "The values are too extreme to give a risk.")
    scored = problems.codes == 0
    for item in model.inputs:
        if isinstance(item, NumberInput):
            cautions.add(
                item.extrapolated(cases[item.name]) & scored,
                f"Extrapolation: {outside_text(item)}.",
            )
    cautions.add(
        model.unusual(cases) & scored & (cautions.codes == 0), f"Extrapolation: {UNUSUAL}."
    )
    for condition, met in table.restrictions:
        cautions.add(~met & scored, f"The model is for rows where {condition.text}.")
    spans = model.band_index(risks.lower) != model.band_index(risks.upper)
    cautions.add(spans & scored, "The interval spans a threshold.")
    risks = Risks(
        *(np.where(scored, r, np.nan) for r in (risks.estimate, risks.lower, risks.upper))
    )
    return Scored(model, status, table, risks, problems.cells, cautions.cells)
