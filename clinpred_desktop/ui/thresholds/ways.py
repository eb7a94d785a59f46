"""The panel in which a threshold is typed, or worked out from what matters to the clinic."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.reports.threshold_charts import exchange_text
from clinpred_desktop.reports.threshold_words import unseen_text
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.ui.thresholds.view_model import (
    BY_HAND,
    CAPACITY,
    EXCHANGE,
    SENSITIVITY,
    VALUES,
    ExplorerViewModel,
)
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Choice,
    caption,
    column,
    label,
    line_edit,
    panel,
    row,
    titled,
)

# For each way: its name, a hint, and the words before and after each of its fields.
_WAYS = {
    BY_HAND: (
        "By hand",
        "Type it, drag it, or use the arrow keys. Go by what the errors cost: a threshold "
        "picked for looking best here will do less well in new patients.",
        [("Flag a risk of", "% or more")],
    ),
    EXCHANGE: (
        "By weighing a miss",
        "How many patients would you act on needlessly, to avoid missing one?",
        [("A miss is as bad as", "false alarms")],
    ),
    VALUES: (
        "By valuing the four results",
        "On any scale where higher is better. Type a cost with a minus sign.",
        [("Caught", ""), ("False alarm", ""), ("Missed", ""), ("Rightly left alone", "")],
    ),
    SENSITIVITY: (
        "By how many must be caught",
        "Finds the highest threshold that has this sensitivity.",
        [("Catch at least", "% of events")],
    ),
    CAPACITY: (
        "By how many we can see",
        "Finds the lowest threshold that stays within your capacity.",
        [("We can see", "% of patients")],
    ),
}
_HARM = "Leave it blank, unless getting the model’s inputs has a cost or a risk of its own."


class WaysPanel(QWidget):
    def __init__(self, explorer: ExplorerViewModel, mark: str) -> None:
        super().__init__()
        self._explorer, self._mark = explorer, mark
        self.way = Choice("How to set the threshold", [(w[0], way) for way, w in _WAYS.items()])
        self.way.picked.connect(self._pick)
        self.fields: dict[int, list[QLineEdit]] = {way: [] for way in _WAYS}
        self._pages = {way: self._page(way) for way in _WAYS}
        self._said, self._harm_problem = Banner(), Banner()
        self.harm = line_edit("Most patients worth testing to catch one", "any")
        self.harm.setFixedWidth(62)
        self.harm.textEdited.connect(explorer.enter_harm)
        harm = row(caption("Test up to", ""), self.harm, caption("to catch one", ""), STRETCH)
        self.setLayout(
            column(
                titled("Set the threshold", self.way),
                *self._pages.values(),
                self._said,
                STRETCH,
                titled("Harm of the test itself", harm, _HARM),
                self._harm_problem,
            )
        )
        self._show_page(BY_HAND)
        explorer.changed.connect(self._show)

    def follow_drag(self) -> None:
        self._show_page(BY_HAND)
        text = threshold_text(self._explorer.chosen.threshold)
        self.fields[BY_HAND][0].setText(text.rstrip("%").replace(".", self._mark))

    def _page(self, way: int) -> QWidget:
        _, hint, fields = _WAYS[way]
        lines = []
        for before, after in fields:
            editor = line_edit(f"{before} {after}".strip())
            editor.setFixedWidth(62 if after else 90)
            editor.textEdited.connect(partial(self._enter, way))
            self.fields[way].append(editor)
            rest = (editor, caption(after, ""), STRETCH) if after else (STRETCH, editor)
            lines.append(row(caption(before, ""), *rest, spacing=6))
        return panel(column(*lines, label(hint, "hint"), spacing=6))

    def _show_page(self, way: int) -> None:
        self.way.select(way)
        for one, page in self._pages.items():
            page.setVisible(one == way)

    def _pick(self, way: int) -> None:
        if way == BY_HAND:
            self.follow_drag()
        self._show_page(way)
        self.fields[way][0].setFocus()
        self._enter(way)

    def _enter(self, way: int, _text: str = "") -> None:
        self._explorer.enter(way, [editor.text() for editor in self.fields[way]])

    def _show(self) -> None:
        explorer = self._explorer
        self._harm_problem.say(explorer.harm_problem, "warning")
        if not explorer.answered:
            self._said.say(explorer.problem, "warning")
            return
        chosen = explorer.chosen
        text = f"{threshold_text(chosen.threshold)} says that {exchange_text(chosen.threshold)}."
        if chosen.unseen:
            text += f"\n\n{unseen_text(chosen.unseen, explorer.harm)}"
        self._said.say(text, "info")
