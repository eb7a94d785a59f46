"""From a table to the rows that a job uses, with every other row accounted for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.recipe import Missing
from clinpred_desktop.reports.model_report import DataUsed
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.spreadsheets.typed import Doubt
from clinpred_desktop.wording import count, listed

# Past this, a coefficient mostly reflects the guesses, and can come out wild with a tight interval.
_MOST_IMPUTED = 0.5
_MOST_LISTED = 200


class Unanswered(UserError):
    """The job has stopped at questions about the sheet."""

    def __init__(self, doubts: Sequence[Doubt]) -> None:
        super().__init__(" ".join(doubt.question for doubt in doubts[:5]))
        self.doubts = doubts


@dataclass(frozen=True)
class MissingCost:
    """What leaving incomplete rows out would lose, and what imputing would make up."""

    rows: int
    incomplete: int
    events_lost: int | None
    cells: int
    columns: tuple[str, ...]

    @property
    def summary(self) -> str:
        rows = count(self.incomplete, "row has", "rows have")
        return f"{rows} no value for {listed(self.columns, 'or')}."

    @property
    def of_dropping(self) -> str:
        events = "" if self.events_lost is None else f" and {count(self.events_lost, 'event')}"
        share = self.incomplete / self.rows
        return f"loses {count(self.incomplete, 'row')} of {self.rows:,} ({share:.0%}){events}"

    @property
    def of_imputing(self) -> str:
        values = count(self.cells, "value")
        return f"keeps every row, with {values} estimated from the other predictors"


class IncompleteRows(UserError):
    """The user has yet to choose between leaving rows out and imputing, or cannot impute."""

    def __init__(self, cost: MissingCost, refusal: str = "") -> None:
        super().__init__(
            f"{cost.summary} {refusal}".strip(),
            "" if refusal else f"Leaving them out {cost.of_dropping}; imputing {cost.of_imputing}.",
        )
        self.cost, self.refusal = cost, refusal
        self.advice: list[str] = []


def stop_at_doubts(table: Table, columns: Iterable[Column]) -> None:
    if doubts := table.doubts(columns):
        raise Unanswered(doubts)


class Selection:
    """Rows are left out one reason at a time, and each step is noted."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.kept = np.ones(len(table), dtype=bool)
        self.flow = [("Read", len(table), "")]
        self.notes = list(table.sheet.notes)
        for condition, met in table.restrictions:
            self.leave_out(~met, f"not meeting “{condition.text}”")

    def leave_out(self, rows: Flags, reason: str) -> None:
        numbers = self.table.rows[rows & self.kept]
        if len(numbers):
            self.flow.append(
                (f"Left out: {reason}", len(numbers), listed(numbers.tolist(), most=_MOST_LISTED))
            )
            self.kept &= ~rows

    def missing_cost(self, cases: dict[str, Floats], events: Flags | None) -> MissingCost | None:
        gaps = {name: np.isnan(values) & self.kept for name, values in cases.items()}
        names = tuple(name for name, rows in gaps.items() if rows.any())
        if not names:
            return None
        incomplete = np.logical_or.reduce([gaps[name] for name in names])
        cells = sum(int(gaps[name].sum()) for name in names)
        lost = None if events is None else int((incomplete & events).sum())
        return MissingCost(int(self.kept.sum()), int(incomplete.sum()), lost, cells, names)

    def handle_missing(
        self, cases: dict[str, Floats], events: Flags | None, missing: Missing | None
    ) -> None:
        cost = self.missing_cost(cases, events)
        if cost is None:
            return
        for name in cost.columns:
            if np.isnan(cases[name][self.kept]).all():
                raise UserError(f"{name} is empty in every row.", "Leave it out, or fill it in.")
        if missing is None:
            raise IncompleteRows(cost)
        if missing == "impute":
            for name in cost.columns:
                if (share := np.isnan(cases[name][self.kept]).mean()) > _MOST_IMPUTED:
                    cause = f"{name} is missing in {share:.0%} of rows, too many to impute."
                    raise IncompleteRows(cost, f"{cause} Take it out, or leave those rows out.")
            self.notes.append(f"Imputed {count(cost.cells, 'value')} of {listed(cost.columns)}.")
        else:
            for name in cost.columns:
                self.leave_out(np.isnan(cases[name]), f"no {name}")

    def patients(self, name: str | None) -> Ints | None:
        """None where nobody has two rows. A row with no ID is a patient of its own."""
        if name is None:
            return None
        ids = self.table.column(name).as_kind(Kind.IDENTIFIER).values[self.kept]
        distinct, numbered = np.unique(ids, return_inverse=True, equal_nan=False)
        return numbered if len(distinct) < len(ids) else None

    def data_used(self, cohort: Cohort, columns: Iterable[Column], source: str) -> DataUsed:
        changes = [change.text(_MOST_LISTED) for c in columns for change in c.typed.changes]
        flow = [*self.flow, ("Used", len(cohort), "")]
        return DataUsed(source, cohort.fingerprint, flow, self.notes, changes)

    @property
    def warnings(self) -> list[str]:
        return self.notes + [f"{step} ({count(rows, 'row')})." for step, rows, _ in self.flow[1:]]
