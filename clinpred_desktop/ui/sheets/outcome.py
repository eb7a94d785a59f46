"""Choosing the outcome: its column, its kind, and whatever that kind needs."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.outcomes import MOST_OUTCOME_LEVELS, Outcome, SurvivalOutcome
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.sheets.outcome_details import (
    Details,
    EventDetails,
    LevelDetails,
    NumberDetails,
    Role,
    SurvivalDetails,
)
from clinpred_desktop.ui.widgets import Choice, column, named, refill, titled
from clinpred_desktop.values import DecimalMark

_FEW = 10
_KINDS = {
    "binary": "Yes or no",
    "survival": "An event in follow-up",
    "number": "A number",
    "ordered": "Ordered levels",
    "unordered": "Unordered levels",
}


def _kinds_for(chosen: Column) -> list[str]:
    """The likeliest first."""
    if chosen.kind.has_levels:
        count = len(chosen.levels) if len(chosen.levels) <= MOST_OUTCOME_LEVELS else 0
    elif chosen.kind is Kind.NUMBER:
        some = chosen.values[:: len(chosen.values) // 2000 + 1]
        known = some[some == some]
        count = len(np.unique(known)) if len(set(known[:40].tolist())) <= _FEW else 0
        count *= count <= _FEW
    else:
        return []
    levels = ["ordered", "unordered"] * (count > 2)
    kinds = (
        ["binary", "survival"] * (count > 0) + ["number"] * (chosen.kind is Kind.NUMBER) + levels
    )
    return sorted(kinds, key=lambda kind: not (kind == "ordered" and chosen.kind is Kind.ORDERED))


class OutcomePicker(QWidget):
    changed = Signal()

    def __init__(self, mark: DecimalMark, fixed: Outcome | None = None) -> None:
        """`fixed` is a model's own outcome, which a sheet has only to be matched to."""
        super().__init__()
        self._mark, self._fixed = mark, fixed
        self.column = Choice("Outcome", prompt="Choose a column")
        self.column.picked.connect(self._pick_column)
        self.kind = Choice("Kind of outcome")
        self.kind.picked.connect(self._pick_kind)
        self.details: Details | None = None
        self._rows = column()
        self.setLayout(column(titled("Outcome", self.column), self.kind, self._rows))
        self.kind.hide()

    @property
    def still_needed(self) -> str:
        if isinstance(self.details, SurvivalDetails):
            return "Mark the event, and choose the column of times."
        return "Choose the outcome, and mark the event."

    def read(self) -> Outcome | UserError | None:
        """None until the user has said enough."""
        try:
            return self.details.outcome() if self.details else None
        except UserError as error:
            return error

    def show_table(self, table: Table, outcome: Outcome | None, name: str | None = None) -> None:
        self._table = table
        name = outcome.column if outcome else name
        found = table.find(name) if name else None
        wanted = {self._fixed.kind} if self._fixed else _KINDS.keys()
        if self._fixed and self._fixed.kind != "number":  # This sheet may lack some of the levels.
            wanted = {"binary"}
        columns = [c.name for c in table.columns if wanted & set(_kinds_for(c))]
        self.column.offer(named(columns), found.name if found else None)
        self._offer_kinds(outcome.kind if outcome else self.kind.value)
        self._show_details(outcome)

    def place(self, level: str, role: Role) -> None:
        assert isinstance(self.details, EventDetails)
        self.details.place(level, role)

    def _pick_column(self) -> None:
        self._offer_kinds(None)
        self._show_details(self._fixed)
        self.changed.emit()

    def _pick_kind(self) -> None:
        said = self.read()
        self._show_details(None if isinstance(said, UserError) else said)
        self.changed.emit()

    def _offer_kinds(self, current: str | None) -> None:
        kinds = _kinds_for(self._table.column(self.column.value)) if self.column.value else []
        kinds = [self._fixed.kind] if self._fixed and kinds else kinds
        options = [(_KINDS[kind], kind) for kind in kinds]
        if kinds and isinstance(self._fixed, SurvivalOutcome):
            by_when = self._fixed.by_when(self._fixed.horizons[0])
            options.append((f"Yes or no {by_when}, with no times", "binary"))
        self.kind.offer(options, current)
        self.kind.setVisible(len(options) > 1)

    def _show_details(self, known: Outcome | None) -> None:
        given, fixed = (
            (self._table, self.column.value, known or self._fixed),
            self._fixed is not None,
        )
        makers: dict[str, Callable[[], Details]] = {
            "binary": lambda: EventDetails(*given),
            "survival": lambda: SurvivalDetails(*given, self._mark, self._fixed),
            "number": lambda: NumberDetails(*given, self._mark, fixed=fixed),
            "ordered": lambda: LevelDetails(*given, ordered=True, fixed=fixed),
            "unordered": lambda: LevelDetails(*given, ordered=False, fixed=fixed),
        }
        self.details = makers[self.kind.value]() if self.kind.value else None
        refill(self._rows, [self.details] if self.details else [])
        if self.details:
            self.details.changed.connect(self.changed)
            stops = [
                w
                for w in self.details.findChildren(QWidget)
                if isinstance(w, Choice | QLineEdit | QCheckBox)
            ]
            for first, second in pairwise([self.column, self.kind, *stops]):
                self.setTabOrder(first, second)
