"""Doubts as questions with ready answers, and the other things to settle before a job."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QRadioButton, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.recipe import Missing
from clinpred_desktop.spreadsheets.typed import Doubt
from clinpred_desktop.ui.sheets.outcome_details import ROLES
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import (
    Banner,
    Item,
    button,
    column,
    label,
    line_edit,
    panel,
    refill,
    row,
)
from clinpred_desktop.wording import capitalised, count
from clinpred_desktop.workflows.observing import UnplacedLevel
from clinpred_desktop.workflows.rows import IncompleteRows, MissingCost, Unanswered

_MOST_SHOWN = 6


class Question(QFrame):
    def __init__(self, sheet: SheetViewModel, doubt: Doubt) -> None:
        super().__init__()
        self.setProperty("role", "question")
        self.text = label(doubt.question)
        self.choices = [
            button(c.label, partial(sheet.answer, doubt, c.reply)) for c in doubt.choices
        ]
        self._problem = Banner()
        items: list[Item] = [self.text, *self.choices]
        if doubt.takes_number:
            self.typed = line_edit("The right value", "Or type the value")
            use = partial(self._use, lambda: sheet.answer_with_number(doubt, self.typed.text()))
            items += [row((self.typed, 1), button("Use", use)), self._problem]
        self.setLayout(column(*items, spacing=6, margin=10))

    def _use(self, answer: Callable[[], None]) -> None:
        try:
            answer()
        except UserError as error:
            self._problem.say(error)


def question_items(sheet: SheetViewModel, doubts: Sequence[Doubt]) -> list[Item]:
    later = len(doubts) - _MOST_SHOWN
    more = [label(f"{count(later, 'more question')} will follow.", "hint")] if later > 0 else []
    return [*(Question(sheet, doubt) for doubt in doubts[:_MOST_SHOWN]), *more]


class Review(QWidget):
    """What stands between the user and the job, or else what is worth knowing first."""

    missing_chosen = Signal(object)
    level_placed = Signal(str, str)

    def __init__(self, sheet: SheetViewModel) -> None:
        super().__init__()
        self._sheet, self._items = sheet, column()
        self.options: dict[Missing, QRadioButton] = {}
        self.setLayout(self._items)

    def show_review(
        self,
        problem: UserError | None,
        notes: Sequence[tuple[str, str]] = (),
        cost: MissingCost | None = None,
        missing: Missing | None = None,
    ) -> None:
        """Each note is a text and its role."""
        items: list[Item] = [label(text, role) for text, role in notes if role == "good"]
        if isinstance(problem, Unanswered):
            items += question_items(self._sheet, problem.doubts)
        elif isinstance(problem, IncompleteRows):
            cost = problem.cost
            items += [label(text, "error") for text in (*problem.advice, problem.refusal) if text]
        elif isinstance(problem, UnplacedLevel):
            place = partial(self.level_placed.emit, problem.level)
            choices = [button(text, partial(place, role)) for role, text in ROLES.items()]
            items.append(
                panel(column(label(problem.cause), *choices, spacing=6, margin=10), "question")
            )
        elif problem:
            items.append(label(str(problem), "error"))
        if cost:
            items.append(self._missing_choice(cost, missing))
        refill(
            self._items, [*items, *(label(text, role) for text, role in notes if role != "good")]
        )

    def _missing_choice(self, cost: MissingCost, missing: Missing | None) -> QFrame:
        self.options = {
            "drop": QRadioButton("Leave those rows out"),
            "impute": QRadioButton("Impute the values"),
        }
        items: list[Item] = [label(cost.summary)]
        for (name, option), price in zip(
            self.options.items(), (cost.of_dropping, cost.of_imputing), strict=True
        ):
            option.setChecked(name == missing)
            option.clicked.connect(lambda _=False, name=name: self.missing_chosen.emit(name))
            items += [option, row(24, (label(f"{capitalised(price)}.", "hint"), 1), spacing=0)]
        return panel(column(*items, spacing=3, margin=10), "card" if missing else "question")
