"""A column once it has been read: its values, what was changed, and what is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.spreadsheets.grid import Cells
from clinpred_desktop.spreadsheets.reading import MISSING
from clinpred_desktop.values import DecimalMark, level_key, tidy
from clinpred_desktop.wording import quoted, rows_named


@dataclass(frozen=True)
class Choice:
    label: str
    reply: str


AS_MISSING = Choice("Treat as missing", MISSING)


@dataclass(frozen=True, eq=False)
class Doubt:
    column: str
    subject: str  # What `Reading.answer` is to be told.
    finding: str  # With a place, {rows}, for where it is.
    positions: Ints
    rows: Ints  # As the sheet numbers them.
    choices: tuple[Choice, ...]
    takes_number: bool = False  # Whether the user may type the right value instead.

    @property
    def question(self) -> str:
        where = rows_named(self.rows.tolist())
        return f"{self.column}: {self.finding.replace('{rows}', where)}"

    @property
    def without_rows(self) -> str:
        return f"{self.column}: {self.finding.replace('{rows}', 'this row')}"


@dataclass(frozen=True, eq=False)
class Change:
    column: str
    before: str
    after: str
    rows: Ints

    def text(self, most_rows: int) -> str:
        where = rows_named(self.rows.tolist(), most_rows)
        return f"{self.column}: {quoted(self.before)} was read as {self.after} in {where}."


@dataclass
class Typed:
    values: (
        Floats  # Numbers, days since 1970, or positions in `levels`. NaN if missing or in doubt.
    )
    levels: Sequence[str] = ()
    unit: str = ""
    doubts: list[Doubt] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True)
class Raw:
    """A column's cells, with all that is known about how to read them."""

    name: str
    cells: Cells
    rows: Ints
    answers: Mapping[str, str]
    order: Sequence[str] = ()
    unit: str = ""
    mark: DecimalMark | None = None  # The rest of the file's, if it shows one.
    separator: str | None = None

    def reply(self, code: int) -> str | None:
        return self.answers.get(level_key(self.cells.texts[code])) if self.answers else None

    def positions(self, codes: Sequence[int]) -> Ints:
        wanted = np.zeros(len(self.cells.texts), dtype=bool)
        wanted[list(codes)] = True
        return np.flatnonzero(wanted[self.cells.codes])

    def doubt(
        self, subject: str, finding: str, positions: Ints, *choices: Choice, typed: bool = False
    ) -> Doubt:
        return Doubt(self.name, subject, finding, positions, self.rows[positions], choices, typed)

    def changes(self, outcomes: Mapping[int, str]) -> list[Change]:
        """From what each of some codes was read as. Many different changes are listed as one."""
        grouped: dict[tuple[str, str], list[int]] = {}
        for code, after in outcomes.items():
            grouped.setdefault((tidy(self.cells.texts[code]), after), []).append(code)
        if len(grouped) > 50:
            grouped = {("various spellings", "their plain values"): list(outcomes)}
        return [
            Change(self.name, before, after or "missing", self.rows[self.positions(codes)])
            for (before, after), codes in grouped.items()
            if before
        ]
