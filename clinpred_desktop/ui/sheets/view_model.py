"""An open sheet, and the user's corrections to how it is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.library.examples import Example, example_at
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.grid import Grid
from clinpred_desktop.spreadsheets.reading import Kind, Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import Source, read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.spreadsheets.typed import Doubt
from clinpred_desktop.ui.session import Session
from clinpred_desktop.values import parse_number, tidy


@dataclass(frozen=True)
class _Wanted:
    source: Source
    layout: Layout
    reading: Reading
    history: tuple[Reading, ...] = ()


class SheetViewModel(QObject):
    opened = Signal()  # Another file, sheet or header.
    changed = Signal()  # That, or the same cells read another way.
    failed = Signal(object)

    def __init__(self, session: Session, parent: QObject, kept: Reading | None = None) -> None:
        """`kept` is how a model's own data were read."""
        super().__init__(parent)
        self.session, self._kept = session, kept or Reading()
        self.job = session.job(self)
        self.job.busy_changed.connect(self._forget_if_stopped)
        self.table: Table | None = None
        self.unread: Source | None = None  # A file that a correction to its layout might open.
        # Whoever has work resting on this sheet can ask the user first.
        self.before_replacing: Callable[[Callable[[], object]], object] = lambda go_on: go_on()
        self._before: Table | None = None
        self._shown: _Wanted | None = None
        self._pending: _Wanted | None = None

    @property
    def source(self) -> Source | None:
        return self._shown.source if self._shown else None

    @property
    def example(self) -> Example | None:
        return example_at(self.source)

    @property
    def layout(self) -> Layout:
        return self._shown.layout if self._shown and not self.unread else Layout()

    @property
    def reading(self) -> Reading:
        """With any change that is still being worked through, so that quick answers add up."""
        wanted = self._pending or self._shown
        return wanted.reading if wanted else self._kept

    @property
    def can_undo(self) -> bool:
        return bool(self._shown and self._shown.history)

    def open(
        self, source: Source, layout: Layout | None = None, reading: Reading | None = None
    ) -> None:
        wanted = _Wanted(source, layout or Layout(), reading or self._kept)
        self.before_replacing(lambda: self._load(wanted, None))

    def lay_out(self, layout: Layout) -> None:
        if source := self.unread or self.source:
            only_header = layout.replace(header_row=None) == self.layout.replace(header_row=None)
            grid = self.table.sheet.grid if self.table and only_header and not self.unread else None
            self.before_replacing(lambda: self._load(_Wanted(source, layout, self._kept), grid))

    def read_as(self, reading: Reading) -> None:
        wanted = self._pending or self._shown
        if wanted and self.table and reading != wanted.reading:
            self._load(
                replace(wanted, reading=reading, history=(*wanted.history, wanted.reading)),
                self.table,
            )

    def undo(self) -> None:
        if (shown := self._shown) and shown.history:
            self._load(
                replace(shown, reading=shown.history[-1], history=shown.history[:-1]), self.table
            )

    def answer(self, doubt: Doubt, reply: str) -> None:
        self.read_as(self.reading.answer(doubt.column, doubt.subject, reply))

    def answer_with_number(self, doubt: Doubt, text: str) -> None:
        self.answer(doubt, repr(parse_number(text, mark=self.session.mark)).removesuffix(".0"))

    def set_kind(self, column: Column, kind: Kind) -> None:
        self.read_as(self.reading.with_kind(column.name, kind))

    def rename_level(self, column: Column, position: int, name: str) -> None:
        """Giving two levels one name merges them."""
        cells, reading = column.raw.cells.as_texts(), self.reading
        for code in np.flatnonzero(np.bincount(cells.codes[column.values == position])).tolist():
            reading = reading.answer(column.name, cells.texts[code], tidy(name))
        levels = [
            tidy(name) if index == position else old for index, old in enumerate(column.levels)
        ]
        reading = reading.with_level_renamed(column.name, column.levels[position], tidy(name))
        kind = Kind.CATEGORY if column.kind is Kind.YES_NO else column.kind
        self.read_as(
            reading.with_kind(column.name, kind).with_order(
                column.name, dict.fromkeys(filter(None, levels))
            )
        )

    def move_level(self, column: Column, position: int, step: int) -> None:
        levels = list(column.levels)
        levels.insert(max(0, position + step), levels.pop(position))
        self.read_as(self.reading.with_order(column.name, levels))

    def renamed(self, name: str) -> str | None:
        """What a column is called now. Saying which of two is meant gives that one their name."""
        now = self.table
        assert now is not None
        old = self._before.find(name) if self._before else None
        found = now.find(old.twin.column) if old and old.twin else None
        if found is None or found.twin:
            found = now.find(name)
        return found.name if found else None

    def _load(self, wanted: _Wanted, basis: Table | Grid | None) -> None:
        def work(progress: Progress) -> Table:
            if isinstance(basis, Table):
                table = Table(basis.sheet, wanted.reading, basis)
            else:
                grid = basis or read_grid(
                    wanted.source, wanted.layout, lambda done: progress(0.7 * done)
                )
                table = Table(Sheet(grid, wanted.layout.header_row), wanted.reading)
            # Typed here, so that the window never has to wait for it.
            for index, column in enumerate(table.columns):
                progress(0.7 + 0.3 * index / len(table.columns))
                if column.kind not in (Kind.IDENTIFIER, Kind.TEXT):
                    table.doubts([column])
            return table

        def done(table: Table) -> None:
            self._before = basis if isinstance(basis, Table) else None
            self.table, self._shown, self.unread = table, wanted, None
            if not isinstance(basis, Table):
                self._note_recent(wanted.source)
                self.opened.emit()
            self.changed.emit()

        def failed(error: UserError) -> None:
            self.unread = None if isinstance(basis, Table) else wanted.source
            self.failed.emit(error)

        self.job.start(work, done, failed)
        self._pending = wanted if isinstance(basis, Table) else None

    def _forget_if_stopped(self, busy: bool) -> None:
        if not busy:
            self._pending = None

    def _note_recent(self, source: Source) -> None:
        if isinstance(source, Path) and not self.example:
            self.session.remember(
                recent_files=self.session.settings.with_recent(source).recent_files
            )
