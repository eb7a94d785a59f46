"""One column of a table. It is typed only when something asks, so unused columns cost little."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinpred_desktop.scoring.arrays import Flags, Floats
from clinpred_desktop.spreadsheets.categories import read_levels, read_texts
from clinpred_desktop.spreadsheets.dates import read_dates
from clinpred_desktop.spreadsheets.kinds import guess_kind
from clinpred_desktop.spreadsheets.numbers import read_numbers
from clinpred_desktop.spreadsheets.reading import MISSING, UNFILLED, Kind, subject_row
from clinpred_desktop.spreadsheets.typed import AS_MISSING, Change, Choice, Doubt, Raw, Typed
from clinpred_desktop.values import date_text, number_text


@dataclass(frozen=True, eq=False)
class Column:
    raw: Raw
    label: str  # The name without its unit.
    aliases: tuple[str, ...] = ()
    chosen_kind: Kind | None = None
    sources: tuple["Column", ...] = ()  # What a derived column was worked out from.
    twin: Doubt | None = None  # Where another column has the same name.
    unfilled: Flags | None = None  # Rows in which its REDCap form was never filled in.

    @property
    def name(self) -> str:
        return self.raw.name

    @cached_property
    def kind(self) -> Kind:
        return self.chosen_kind or guess_kind(self.name, self._edited[0].cells, self.raw.answers)

    @cached_property
    def typed(self) -> Typed:
        raw, edits = self._edited
        if self.sources and self.kind is Kind.NUMBER:  # A stay of 99 days is not a code.
            return Typed(raw.cells.numbers, unit=raw.unit)
        readers = {Kind.NUMBER: read_numbers, Kind.DATE: read_dates}
        typed = readers.get(self.kind, read_levels if self.kind.has_levels else read_texts)(raw)
        typed.changes += edits
        if self.unfilled is not None and self.unfilled.any():
            self._settle_unfilled(typed, self.unfilled)
        return typed

    @property
    def values(self) -> Floats:
        return self.typed.values

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(self.typed.levels)

    @property
    def doubts(self) -> list[Doubt]:
        if self.twin:
            return [self.twin]
        return [doubt for source in self.sources for doubt in source.doubts] + self.typed.doubts

    @property
    def with_sources(self) -> list["Column"]:
        return [self, *(column for source in self.sources for column in source.with_sources)]

    def as_kind(self, kind: Kind) -> "Column":
        same = self.kind == kind or (self.kind.has_levels and kind.has_levels)
        return self if same else replace(self, chosen_kind=kind)

    def describe(self, value: float) -> str:
        if self.kind is Kind.NUMBER:
            return number_text(value, 6)
        return date_text(value) if self.kind is Kind.DATE else self.typed.levels[int(value)]

    @cached_property
    def _edited(self) -> tuple[Raw, list[Change]]:
        """With the answers about single rows put in."""
        raw = self.raw
        edits: dict[int, str] = {}
        for subject, reply in raw.answers.items():
            if (row := subject_row(subject)) is not None:
                edits |= {int(position): reply for position in np.flatnonzero(raw.rows == row)}
        changes = [
            Change(raw.name, raw.cells.text(position), reply or "missing", raw.rows[[position]])
            for position, reply in edits.items()
        ]
        return replace(raw, cells=raw.cells.with_texts(edits)) if edits else raw, changes

    def _settle_unfilled(self, typed: Typed, unfilled: Flags) -> None:
        reply = self.raw.answers.get(UNFILLED)
        if reply not in (MISSING, "0"):
            finding = "no box is ticked in {rows}, and the form there was never completed."
            choices = AS_MISSING, Choice("They really are unticked", "0")
            typed.doubts.append(
                self.raw.doubt(UNFILLED, finding, np.flatnonzero(unfilled), *choices)
            )
        elif reply == MISSING:
            typed.values = np.where(unfilled, np.nan, typed.values)
            typed.changes.append(Change(self.name, "0", "missing", self.raw.rows[unfilled]))
