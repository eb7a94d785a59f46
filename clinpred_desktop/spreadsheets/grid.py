"""A sheet's cells as they are, before any header or type is looked for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, repeat

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.values import number_text

MOST_ROWS = 2_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 50_000_000
LARGEST_FILE = 2**30
LARGEST_UNPACKED = 2 * 2**30

UNCALCULATED = "(formula with no value)"


def check_size(rows: int, columns: int) -> None:
    for size, limit, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if size > limit:
            raise UserError(
                f"The sheet has more than the limit of {limit:,} {what}.",
                "Export only the rows and columns that you need, and clear any stray far-off cell.",
            )


def batches(size: int) -> Iterator[slice]:
    """Short enough that no one call on a batch keeps the window's thread waiting."""
    return (slice(start, start + 20_000) for start in range(0, size, 20_000))


def too_many_cells(row: int) -> UserError:
    return UserError(
        f"Row {row} has more cells than the header has names, so its values may have shifted.",
        "Put quotation marks round any value that contains the separator, or save as xlsx.",
    )


def letter(column: int) -> str:
    """A column's name in a spreadsheet: A for 0, AA for 26."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@dataclass(frozen=True)
class Cells:
    """One column. A cell holds a number, or the code of a text, or neither.

    Texts are read once however often they occur, and plain numbers are never read at all.
    """

    numbers: Floats  # NaN where there is none.
    codes: Ints  # 0 where there is no text.
    texts: Sequence[str]  # The first is empty. Some may be unused or repeated.
    suffix: str = ""  # Shown after each number, as a percentage's sign is.

    @classmethod
    def of_numbers(cls, numbers: Floats) -> "Cells":
        return cls(numbers, np.zeros(len(numbers), dtype=np.int32), [""])

    @classmethod
    def of_codes(cls, codes: Ints, texts: Sequence[str]) -> "Cells":
        return cls(np.broadcast_to(np.nan, len(codes)), codes, texts)

    @classmethod
    def blank(cls, rows: int) -> "Cells":
        return cls.of_codes(np.zeros(rows, dtype=np.int32), [""])

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Cells":
        code_of = defaultdict(count(1).__next__, {"": 0})
        codes = np.fromiter(map(code_of.__getitem__, texts), np.int32, len(texts))
        return cls.of_codes(codes, list(code_of))

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        joiner = Joiner(sum(map(len, parts)))
        for part in parts:
            joiner.add(part)
        return joiner.cells

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints | slice) -> "Cells":
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    def text(self, row: int) -> str:
        if code := self.codes[row]:
            return self.texts[code]
        number = float(self.numbers[row])
        return number_text(number) + self.suffix if number == number else ""

    def filled(self) -> Flags:
        spaces = np.fromiter(map(str.isspace, self.texts), bool, len(self.texts))
        written = self.codes > 0
        if spaces.any():
            written &= ~spaces[self.codes]
        return written | (self.numbers == self.numbers)

    @cached_property
    def tally(self) -> tuple[Ints, Ints]:
        """The codes of the texts that are in use, and how often each occurs."""
        times = np.bincount(self.codes[self.codes > 0])
        used = np.flatnonzero(times)
        return used, times[used]

    @cached_property
    def counts(self) -> dict[int, int]:
        used, times = self.tally
        counts: dict[int, int] = {}
        for batch in batches(len(used)):
            counts.update(zip(used[batch].tolist(), times[batch].tolist(), strict=True))
        return counts

    def with_texts(self, changes: Mapping[int, str]) -> "Cells":
        """With the cell in each of these rows replaced."""
        numbers, codes, texts = self.numbers.copy(), self.codes.copy(), list(self.texts)
        for row, text in changes.items():
            numbers[row], codes[row] = np.nan, len(texts) if text else 0
            texts.append(text)
        return replace(self, numbers=numbers, codes=codes, texts=texts)

    def as_texts(self, width: int = 0) -> "Cells":
        """With each number turned into its text, padded with zeros to `width`."""
        rows = np.flatnonzero(self.numbers == self.numbers)
        if not len(rows):
            return self
        numbers, codes = self.numbers[rows], self.codes.copy()
        distinct = np.unique(numbers)
        codes[rows] = len(self.texts) + distinct.searchsorted(numbers)
        spelt = [number_text(number).zfill(width) + self.suffix for number in distinct.tolist()]
        return Cells.of_codes(codes, [*self.texts, *spelt])


class Joiner:
    """Builds a column of at most `capacity` cells from parts, which need not be kept."""

    def __init__(self, capacity: int) -> None:
        self._texts, self._end = [""], 0
        self._code_of = {"": 0}
        self._numbers, self._codes = np.empty(capacity), np.zeros(capacity, dtype=np.int32)

    def add(self, part: Cells) -> None:
        rows = slice(self._end, self._end + len(part))
        self._numbers[rows], self._end = part.numbers, rows.stop
        if len(part.texts) > max(1000, 0.9 * len(part)):
            # Identifiers and time stamps seldom repeat, so looking each one up would not pay.
            self._codes[rows] = part.codes + (part.codes > 0) * (len(self._texts) - 1)
            self._texts += part.texts[1:]
        elif len(part.texts) > 1:
            known = np.fromiter(map(self._code_of.get, part.texts, repeat(-1)), np.int32)
            unknown = np.flatnonzero(known < 0)
            new = [part.texts[code] for code in unknown.tolist()]
            known[unknown] = len(self._texts) + np.arange(len(new))
            self._code_of.update(zip(new, count(len(self._texts))))
            self._texts += new
            self._codes[rows] = known[part.codes]

    @property
    def cells(self) -> Cells:
        return Cells(self._numbers[: self._end], self._codes[: self._end], self._texts)


@dataclass(frozen=True)
class Grid:
    name: str
    columns: Sequence[Cells]
    first_row: int = 1  # The sheet's own number for the grid's first row.
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    widths: Ints | None = None  # In delimited text, how many fields each of the first rows has.
    hidden_rows: tuple[int, ...] = ()
    # A statistics package's file has a known header, with labels and orders of levels.
    labels: Sequence[str] = ()
    orders: Mapping[int, tuple[str, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, index: int) -> list[str]:
        return [column.text(index).strip() for column in self.columns]
