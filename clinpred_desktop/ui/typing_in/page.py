"""A page of the draft's fields, each with room under it for its fault."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLayout, QPlainTextEdit, QPushButton, QWidget

from clinpred_desktop.ui.faults import show_fault
from clinpred_desktop.ui.typing_in.rows import LONGEST_TEXT, Heading, Rows
from clinpred_desktop.ui.typing_in.view_model import DraftViewModel
from clinpred_desktop.ui.widgets import Banner, Choice, column, line_edit, titled


class Page(QWidget):
    def __init__(self, typed: DraftViewModel) -> None:
        super().__init__()
        self.typed = typed
        self.fields: dict[str, Any] = {}  # By their places in the draft.
        self.buttons: dict[str, QPushButton] = {}
        self._banners: dict[str, Banner] = {}

    def text(self, place: str, title: str, example: str = "", hint: str = "") -> QLayout:
        edit = line_edit(title, example)
        if place != "name":
            edit.setMaxLength(LONGEST_TEXT)
        edit.setText(getattr(self.typed.draft, place))
        edit.textEdited.connect(partial(self.typed.set, place))
        return self._titled(place, title, edit, hint)

    def lines(self, place: str, title: str, hint: str) -> QLayout:
        edit = QPlainTextEdit(tabChangesFocus=True)
        edit.setAccessibleName(title)
        edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        edit.setFixedHeight(110)
        edit.setPlainText(getattr(self.typed.draft, place))
        edit.textChanged.connect(lambda: self.typed.set(place, edit.toPlainText()))
        return self._titled(place, title, edit, hint)

    def choice(
        self, place: str, title: str, options: Iterable[tuple[str, object]], hint: str = ""
    ) -> QLayout:
        made = Choice(title, options, "Choose")
        made.select(getattr(self.typed.draft, place))
        made.picked.connect(partial(self.typed.set, place))
        return self._titled(place, title, made, hint)

    def table(self, place: str, headings: Sequence[Heading]) -> QLayout:
        rows = Rows(headings, getattr(self.typed.draft, place), partial(self.typed.set, place))
        return self._with_banner(place, rows)

    def show_faults(self) -> None:
        faults, insist = self.typed.review.faults, self.typed.insist
        for place, banner in self._banners.items():
            fault, field = faults.find(place), self.fields[place]
            # An empty field speaks for itself.
            obvious = fault and fault.blank and not insist and not isinstance(field, Rows)
            show_fault(banner, None if obvious else fault, insist=insist)
            for at, row in enumerate(field.rows if isinstance(field, Rows) else ()):
                show_fault(row.problem, faults.find(place, at), insist=insist)

    def _titled(self, place: str, title: str, field: QWidget, hint: str) -> QLayout:
        made = titled(title, self._with_banner(place, field), hint)
        made.addStretch(0)  # So that fields side by side stay level when one has a fault.
        return made

    def _with_banner(self, place: str, field: QWidget) -> QLayout:
        self.fields[place], self._banners[place] = field, Banner()
        return column(field, self._banners[place], spacing=2)
