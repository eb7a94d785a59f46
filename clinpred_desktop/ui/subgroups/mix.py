"""Trying other shares of the groups, and other base rates in them."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.breakdown import Breakdown, WhatIf
from clinpred_desktop.reports.sections.mix import ASSUMPTION, mix_results
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.report.sections import block_item
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    caption,
    card,
    clear,
    column,
    label,
    line_edit,
    named,
    refill,
    row,
    scrolling,
    spaced_grid,
    titled,
)
from clinpred_desktop.values import parse_risk
from clinpred_desktop.workflows.mix import OtherMix, what_if

_BLANKS = "A blank rate stays as it is. Blank shares divide what is left, as they do now."


class MixDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        found: Breakdown,
        keep: Callable[[OtherMix | None], object],
    ) -> None:
        super().__init__(parent, "What if our mix changes?")
        self._found, self._keep, self._mark = found, keep, session.mark
        self._job = session.job(self)
        self.by = Choice("Groups", named(found.groupings))
        self.by.picked.connect(self._show_fields)
        self._grid, self._results = spaced_grid(8, 6), column(spacing=8)
        fields = scrolling(column(self._grid, STRETCH))
        side = card(titled("Groups", self.by, _BLANKS), fields, width=400, margin=12)
        self.lay_out(
            label(ASSUMPTION, "muted"),
            (row(side, (scrolling(self._results), 1), spacing=14), 1),
            action="Keep this mix",
            width=0,
        )
        self.resize(min(1320, self.screen().availableGeometry().width() - 40), self.height())
        self.finished.connect(self._job.cancel)
        self._show_fields()

    def submit(self) -> None:
        self.accept()
        self._keep(self._mix if self._mix.shares or self._mix.rates else None)

    def _show_fields(self) -> None:
        clear(self._grid)
        self.shares: dict[str, QLineEdit] = {}
        self.rates: dict[str, QLineEdit] = {}
        for place, title in enumerate(("Share (%)", "Base rate (%)"), 1):
            self._grid.addWidget(caption(title), 0, place)
        for index, group in enumerate(self._found.groupings[self.by.value], 1):
            self._grid.addWidget(label(group.name), index, 0)
            for place, (fields, what) in enumerate(((self.shares, "Share"), (self.rates, "Rate"))):
                editor = fields[group.name] = line_edit(f"{what} of {group.name}")
                editor.setFixedWidth(90)
                editor.textEdited.connect(self._work)
                self._grid.addWidget(editor, index, place + 1)
        self._grid.setColumnStretch(0, 1)
        self._work()

    def _typed(self, fields: dict[str, QLineEdit]) -> dict[str, float]:
        texts = {name: editor.text().strip() for name, editor in fields.items()}
        return {name: parse_risk(text, self._mark) for name, text in texts.items() if text}

    def _work(self) -> None:
        self._job.cancel()
        self.primary.setEnabled(False)
        self.problem.say()
        refill(self._results, [])
        try:
            mix = self._mix = OtherMix(self._typed(self.shares), self._typed(self.rates))
        except UserError as error:
            self.problem.say(error)
            return
        judging, groups = self._found.judging, {"": self._found.groupings[self.by.value]}
        self._job.start(lambda _: what_if(judging, groups, mix), self._show, self.problem.say)

    def _show(self, found: WhatIf) -> None:
        for fields, figures in ((self.shares, found.other.shares), (self.rates, found.other.rates)):
            for editor, figure in zip(fields.values(), figures, strict=True):
                editor.setPlaceholderText(f"{100 * figure:.1f}".replace(".", self._mark))
        refill(self._results, [*map(block_item, mix_results(self._found, found)), STRETCH])
        self.primary.setEnabled(True)
