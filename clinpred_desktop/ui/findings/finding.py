"""One finding: its name, and its likelihood ratio in whichever way its source gives that."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Choice,
    Segments,
    caption,
    column,
    icon_button,
    line_edit,
    named,
    panel,
    row,
)
from clinpred_desktop.workflows.likelihoods import NEGATIVE, NUMBERS, POSITIVE, RATIO, Finding


class FindingCard(QFrame):
    def __init__(
        self, finding: Finding, edited: Callable[[], object], removed: Callable[[Finding], object]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._finding, self._edited = finding, edited
        self.name = line_edit("Finding", "The finding or test", finding.name)
        self.name.textEdited.connect(partial(self._set, "name"))
        self.remove = icon_button("Remove this finding", partial(removed, finding), "x")
        self.kind = Choice("What is known of it", named(NUMBERS))
        self.kind.select(finding.kind)
        self.kind.picked.connect(partial(self._set, "kind"))
        self.result = Segments("This patient's result", [POSITIVE, NEGATIVE])
        self.result.select(finding.result)
        self.result.picked.connect(partial(self._set, "result"))
        self.numbers, self._groups = {}, {}
        for kind, titles in NUMBERS.items():
            for title in titles:
                edit = self.numbers[title] = line_edit(title, text=finding.numbers.get(title, ""))
                edit.textEdited.connect(partial(self._set_number, title))
            cells = [(column(caption(t, "hint"), self.numbers[t], spacing=2), 1) for t in titles]
            self._groups[kind] = panel(row(*cells, *[STRETCH] * (kind == RATIO), spacing=6))
        self.problem = Banner()
        self.setLayout(
            column(
                row((self.name, 1), self.remove, spacing=4),
                row((self.kind, 1), self.result, spacing=6),
                *self._groups.values(),
                self.problem,
                spacing=6,
                margin=10,
            )
        )
        self.fields = [self.name, self.kind, self.result, *self.numbers.values(), self.remove]
        self.setFocusProxy(self.name)
        self._show_kind()

    def _show_kind(self) -> None:
        self.result.setHidden(self._finding.kind == RATIO)
        for kind, group in self._groups.items():
            group.setHidden(kind != self._finding.kind)

    def _set(self, part: str, text: str) -> None:
        setattr(self._finding, part, text)
        self._show_kind()
        self._edited()

    def _set_number(self, title: str, text: str) -> None:
        self._finding.numbers[title] = text
        self._edited()
