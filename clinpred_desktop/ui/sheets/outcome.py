"""Choosing the outcome, and saying which of its levels is the event."""

from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from clinpred_desktop.scoring.model import BinaryOutcome
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.widgets import Choice, column, label, named, refill, row, titled
from clinpred_desktop.values import match_level
from clinpred_desktop.workflows.rows import MOST_OUTCOME_LEVELS, outcome_column

Role = Literal["events", "non_events", "left_out"]
ROLES: dict[Role, str] = {"events": "The event", "non_events": "No event", "left_out": "Leave out"}


def _could_be_outcomes(table: Table) -> list[str]:
    def has_few_values(values: np.ndarray) -> bool:
        some = values[:: len(values) // 2000 + 1]
        few = (len(set(part[part == part].tolist())) <= 10 for part in (some[:40], some))
        return all(few)

    return [
        c.name
        for c in table.columns
        if (c.kind.has_levels and len(c.levels) <= MOST_OUTCOME_LEVELS)
        or (c.kind is Kind.NUMBER and has_few_values(c.values))
    ]


class OutcomePicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.column = Choice("Outcome", prompt="Choose a column")
        self.column.picked.connect(self._pick_column)
        self.levels: dict[str, Choice] = {}
        self._rows = column(spacing=4)
        self.setLayout(column(titled("Outcome", self.column), self._rows))

    @property
    def outcome(self) -> BinaryOutcome | None:
        """None until the user has named the event."""
        roles = {r: [level for level, c in self.levels.items() if c.value == r] for r in ROLES}
        if not roles["events"]:
            return None
        return BinaryOutcome.model_validate({"column": self.column.value, **roles})

    def show_table(
        self, table: Table, outcome: BinaryOutcome | None, name: str | None = None
    ) -> None:
        self._table = table
        name = outcome.column if outcome else name
        found = table.find(name) if name else None
        self.column.offer(named(_could_be_outcomes(table)), found.name if found else None)
        self._show_levels(outcome)

    def place(self, level: str, role: Role) -> None:
        self.levels[level].select(role)
        self.changed.emit()

    def _pick_column(self) -> None:
        self._show_levels(None)
        self.changed.emit()

    def _show_levels(self, outcome: BinaryOutcome | None) -> None:
        self.levels, rows = {}, []
        if self.column.value:
            chosen = outcome_column(self._table, self.column.value)
            roles = {
                match_level(level, chosen.levels): role
                for role in ROLES
                for level in (getattr(outcome, role) if outcome else ())
            }
            for position, level in enumerate(chosen.levels):
                choice = self.levels[level] = Choice(
                    level, [(t, r) for r, t in ROLES.items()], "Choose"
                )
                choice.select(roles.get(position))
                choice.setFixedWidth(118)
                choice.picked.connect(partial(self._pick_role, level))
                size = int(((chosen.values == position) & self._table.included).sum())
                rows.append(row((label(f"{level}  ({size:,})"), 1), choice))
            self._complete_pair(next((lv for lv, c in self.levels.items() if c.value), ""))
        refill(self._rows, rows)
        for first, second in pairwise([self.column, *self.levels.values()]):
            self.setTabOrder(first, second)

    def _pick_role(self, level: str, _role: Role) -> None:
        self._complete_pair(level)
        self.changed.emit()

    def _complete_pair(self, level: str) -> None:
        """Of two levels, naming one settles the other."""
        opposite = {"events": "non_events", "non_events": "events"}
        if len(self.levels) == 2 and level and self.levels[level].value in opposite:
            [other] = (choice for name, choice in self.levels.items() if name != level)
            other.select(opposite[self.levels[level].value])
