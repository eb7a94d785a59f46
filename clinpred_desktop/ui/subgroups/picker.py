"""Choosing the columns, and the cuts, that make subgroups."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.widgets import (
    Choice,
    button,
    column,
    label,
    line_edit,
    named,
    panel,
    row,
    titled,
)
from clinpred_desktop.values import DecimalMark, number_text, parse_number
from clinpred_desktop.workflows.grouping import By, Split, can_group


class Part(QWidget):
    """One column, which may be crossed with another."""

    changed = Signal()

    def __init__(self, table: Table, names: Sequence[str], by: By, mark: DecimalMark) -> None:
        super().__init__()
        self._table, self._name, self._mark = table, by[0].column, mark
        others = [(f"Crossed with {name}", name) for name in names if name != self._name]
        self.crossed = Choice("Crossed with", [("Not crossed", None), *others])
        self.crossed.select(by[-1].column)
        self.crossed.picked.connect(self._follow)
        self.cuts = [line_edit(f"Cuts {n}", "Cuts, as in 60; 70; 80") for n in (1, 2)]
        for editor, split in zip(self.cuts, by, strict=False):
            editor.setText("; ".join(number_text(cut).replace(".", mark) for cut in split.cuts))
        for editor in self.cuts:
            editor.textEdited.connect(self.changed)
        self.remove = button("Remove", None, "link")
        top = row((label(self._name, "strong"), 1), self.remove)
        fields = column(top, self.cuts[0], self.crossed, self.cuts[1], spacing=4, margin=8)
        self.setLayout(column(panel(fields, "tile")))
        self._follow()

    def read(self) -> By:
        splits = []
        for name, editor in zip((self._name, self.crossed.value), self.cuts, strict=True):
            texts = re.split(r";|,\s", editor.text()) if self._is_number(name) else []
            cuts = tuple(parse_number(text, mark=self._mark) for text in texts if text.strip())
            splits += [Split(name, cuts)] if name else []
        return tuple(splits)

    def _is_number(self, name: str | None) -> bool:
        return name is not None and self._table.column(name).kind is Kind.NUMBER

    def _follow(self) -> None:
        for name, editor in zip((self._name, self.crossed.value), self.cuts, strict=True):
            editor.setVisible(self._is_number(name))
        self.changed.emit()


class Picker(QWidget):
    changed = Signal()

    def __init__(self, table: Table, chosen: Sequence[By], mark: DecimalMark) -> None:
        super().__init__()
        self._table, self._mark = table, mark
        self._names = [one.name for one in table.columns if can_group(one)]
        self.add = Choice("Group by", named(self._names), "Add a column")
        self.add.picked.connect(lambda name: self._add((Split(name),)))
        self.parts: list[Part] = []
        self._list = column()
        hint = "With no cuts, a number is split near its quartiles."
        self.setLayout(column(titled("Group by", self.add, hint), self._list))
        for by in chosen:
            self._add(by)

    def read(self) -> tuple[By, ...]:
        return tuple(part.read() for part in self.parts)

    def _add(self, by: By) -> None:
        part = Part(self._table, self._names, by, self._mark)
        part.changed.connect(self.changed)
        part.remove.clicked.connect(partial(self._remove, part))
        self.parts.append(part)
        self._list.addWidget(part)
        self.add.select(None)
        self.changed.emit()

    def _remove(self, part: Part) -> None:
        self.add.setFocus()
        self.parts.remove(part)
        part.hide()
        part.deleteLater()
        self.changed.emit()
