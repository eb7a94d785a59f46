"""A grid in which the header and the patients' rows have been found."""

import re
from collections import Counter

import numpy as np

from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.grid import Cells, Grid, letter, too_many_cells
from clinpred_desktop.spreadsheets.layout import find_table
from clinpred_desktop.spreadsheets.numbers import decimal_mark
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.typed import Raw
from clinpred_desktop.values import DecimalMark, fold, read_numeral
from clinpred_desktop.wording import count, quoted, rows_named

_NAME_AND_UNIT = re.compile(r"(.+?) ?[(\[（]([^()\[\]]{1,24})[)\]）]")


class Sheet:
    def __init__(self, grid: Grid, header_row: int | None = None) -> None:
        found = find_table(grid, header_row)
        self.grid = grid
        self.header_row = found.header + grid.first_row
        self.rows = found.body + grid.first_row
        self.set_aside = found.set_aside
        unbroken = found.body[-1] - found.body[0] + 1 == len(found.body)
        body = slice(found.body[0], found.body[-1] + 1) if unbroken else found.body
        cells = [column.take(body) for column in grid.columns]
        names = found.names
        if grid.widths is not None and found.header < len(grid.widths):
            for spare in cells[grid.widths[found.header] :]:
                if spare.filled().any():
                    raise too_many_cells(self.rows[spare.filled().argmax()])
        # Titles may stand in columns that hold nothing else.
        used = [index for index, name in enumerate(names) if name or cells[index].filled().any()]
        mark = _file_mark([cells[index] for index in used])
        labels = Counter(map(fold, grid.labels))
        self.columns: dict[int, Column] = {}
        for index in used:
            name = names[index] or f"Column {letter(index)}"
            aliases: tuple[str, ...] = ()
            if grid.labels and grid.labels[index] and labels[fold(grid.labels[index])] == 1:
                name, aliases = grid.labels[index], (name,)
            parts = _NAME_AND_UNIT.fullmatch(name)
            label, unit = parts.groups() if parts else (name, found.units[index])
            order = grid.orders.get(index, ())
            raw = Raw(name, cells[index], self.rows, {}, order, unit, mark, grid.separator)
            self.columns[index] = Column(raw, label, aliases, Kind.CATEGORY if order else None)

    @property
    def notes(self) -> list[str]:
        notes = [f"Set aside {rows_named(item.rows)}: {item.reason}." for item in self.set_aside]
        if len(self.grid.sheets) > 1:
            others = count(len(self.grid.sheets), "sheet")
            notes.insert(0, f"Read the sheet {quoted(self.grid.sheet or '')}, of {others}.")
        if hidden := self.rows[np.isin(self.rows, self.grid.hidden_rows)].tolist():
            notes.append(f"Hidden or filtered rows are included: {rows_named(hidden)}.")
        return notes


def _file_mark(columns: list[Cells]) -> DecimalMark | None:
    """The decimal mark that the file's own numbers show, if they show one."""
    step = max(1, len(columns) // 50)
    texts = (text for cells in columns[::step] for text in cells.texts[:300])
    numerals = (read_numeral(text) for text in texts if "," in text or "." in text)
    return decimal_mark(numeral for numeral in numerals if numeral and not numeral.suffix)
