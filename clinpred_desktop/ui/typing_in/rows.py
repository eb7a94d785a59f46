"""A table to type in. It always ends in a blank row, so that there is no row to add."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from clinpred_desktop.ui.widgets import (
    Banner,
    Choice,
    caption,
    column,
    icon_button,
    line_edit,
    named,
    row,
)
from clinpred_desktop.workflows.typing_in.draft import Table

LONGEST_TEXT, _BUTTON = 2000, 30


@dataclass(frozen=True)
class Heading:
    title: str
    share: int  # Of the width.
    example: str = ""
    options: Sequence[str] = ()
    only_if: tuple[int, tuple[str, ...]] | None = None  # Another column holds one of these.


class Row(QWidget):
    def __init__(self, headings: Sequence[Heading], texts: Sequence[str], *, first: bool) -> None:
        super().__init__()
        self.cells: list[QLineEdit | Choice] = []
        for heading, text in zip(headings, texts, strict=True):
            cell: QLineEdit | Choice
            if heading.options:
                cell = Choice(heading.title, named(heading.options), heading.title)
                cell.select(text)
            else:
                cell = line_edit(heading.title, heading.example * first)
                cell.setMaxLength(LONGEST_TEXT)
                cell.setText(text)
                cell.setCursorPosition(0)
            self.cells.append(cell)
        self.problem = Banner()
        self._headings = headings

    @property
    def texts(self) -> list[str]:
        return [c.value or "" if isinstance(c, Choice) else c.text() for c in self.cells]

    def enable_cells(self) -> None:
        texts = self.texts
        for cell, heading in zip(self.cells, self._headings, strict=True):
            if heading.only_if:
                other, wanted = heading.only_if
                cell.setEnabled(texts[other] in wanted)


class Rows(QWidget):
    def __init__(
        self, headings: Sequence[Heading], table: Table, edited: Callable[[Table], object]
    ) -> None:
        super().__init__()
        self._headings, self._edited = headings, edited
        self.rows: list[Row] = []
        titles = self._shared_out([caption(heading.title, "hint") for heading in headings])
        self._list = column(row(*titles, _BUTTON + 6, spacing=6), spacing=4)
        self.setLayout(self._list)
        for texts in table:
            self._add(texts)
        self._keep_a_blank_row()

    def _shared_out(self, cells: Sequence[QWidget]) -> list[tuple[QWidget, int]]:
        for cell in cells:
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return [(cell, heading.share) for cell, heading in zip(cells, self._headings, strict=True)]

    def _add(self, texts: Sequence[str]) -> None:
        made = Row(self._headings, texts, first=not self.rows)
        remove = icon_button("Remove this row", partial(self._remove, made), "x")
        remove.setFixedWidth(_BUTTON)
        remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # From the keyboard, a row is blanked.
        cells = row(*self._shared_out(made.cells), remove, spacing=6)
        made.setLayout(column(cells, made.problem, spacing=2))
        for cell in made.cells:
            (cell.picked if isinstance(cell, Choice) else cell.textEdited).connect(self._announce)
        self._list.addWidget(made)
        before = self.rows[-1].cells[-1:] if self.rows else []
        for first, second in pairwise([*before, *made.cells]):
            self.setTabOrder(first, second)
        self.rows.append(made)
        made.enable_cells()

    def _remove(self, gone: Row) -> None:
        if gone is not self.rows[-1]:
            self.rows.remove(gone)
            gone.hide()
            gone.deleteLater()
            self._announce()

    def _keep_a_blank_row(self) -> None:
        if not self.rows or any(self.rows[-1].texts):
            self._add([""] * len(self._headings))

    def _announce(self) -> None:
        self._keep_a_blank_row()
        for one in self.rows:
            one.enable_cells()
        self._edited([one.texts for one in self.rows])
