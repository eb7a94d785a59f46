"""A sheet as a table of named, typed columns, in which every row is accounted for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import TypeVar

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Flags
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.deriving import derive, holds
from clinpred_desktop.spreadsheets.grid import letter
from clinpred_desktop.spreadsheets.reading import TWIN, Condition, Kind, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.typed import Choice, Doubt
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted

Rule = TypeVar("Rule")


class Table:
    def __init__(self, sheet: Sheet, reading: Reading, previous: "Table | None" = None) -> None:
        """Columns whose rules are as they were in `previous` are not typed again."""
        self.sheet, self.reading = sheet, reading
        self.name, self.rows = sheet.grid.name, sheet.rows
        earlier = previous.columns if previous and previous.sheet is sheet else []
        reusable = {column.name: column for column in earlier}
        self.columns: list[Column] = []
        for column in _with_unfilled_forms(_named_apart(sheet.columns, reading)):
            ruled = _with_rules(column, reading)
            same = reusable.get(ruled.name)
            self.columns.append(same if same and _rules(same) == _rules(ruled) else ruled)
        for item in reading.derived:
            # Another file may have this column ready made, or lack what it is made from.
            if not self.find(item.name) and all(map(self.find, item.sources)):
                self.columns.append(derive(item, self.column))

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, name: str) -> Column | None:
        """By name or label, whatever the letter case; failing that, whatever the punctuation."""
        for column in self.columns:
            if column.name == name:
                return column
        for key in (fold, _letters):
            for names in (lambda c: (c.name,), lambda c: c.aliases, lambda c: (c.label,)):
                found = [c for c in self.columns if key(name) in map(key, names(c))]
                if len(found) == 1 or (found and all(column.twin for column in found)):
                    return found[0]
        return None

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        names = [column.name for column in self.columns]
        near = get_close_matches(name, names, 1, 0.7)
        raise UserError(
            f"{self.name} has no column {quoted(name)}.",
            f"Did you mean {quoted(near[0])}?" if near else f"It has {listed(names, most=25)}.",
        )

    @cached_property
    def restrictions(self) -> list[tuple[Condition, Flags]]:
        """Each restriction that this file has the column for, and the rows that meet it."""
        return [
            (condition, holds(condition, column) == 1)
            for condition in self.reading.restrictions
            if (column := self.find(condition.column))
        ]

    @cached_property
    def included(self) -> Flags:
        return np.logical_and.reduce([np.ones(len(self), bool), *(r for _, r in self.restrictions)])

    def doubts(self, columns: Iterable[Column]) -> list[Doubt]:
        """Those that bear on a job with these columns, in the rows that it would use."""
        deciding = [self.column(condition.column) for condition, _ in self.restrictions]
        found = [doubt for column in deciding for doubt in column.doubts]
        for column in columns:
            found += [doubt for doubt in column.doubts if self.included[doubt.positions].any()]
        return list({(doubt.column, doubt.subject): doubt for doubt in found}.values())


def _letters(name: str) -> str:
    return re.sub(r"[\s_.()\[\]/-]", "", fold(name))


def _rule(rules: Mapping[str, Rule], column: Column) -> Rule | None:
    names = (column.name, *column.aliases, column.label)
    return next((rules[fold(name)] for name in names if fold(name) in rules), None)


def _with_rules(column: Column, reading: Reading) -> Column:
    answers = _rule(reading.answers, column) or {}
    order = _rule(reading.orders, column) or column.raw.order
    kind = _rule(reading.kinds, column) or column.chosen_kind
    return replace(column, raw=replace(column.raw, answers=answers, order=order), chosen_kind=kind)


def _rules(column: Column) -> tuple[object, ...]:
    raw = column.raw
    return id(raw.cells), raw.answers, raw.order, column.chosen_kind, column.twin is None


def _named_apart(columns: Mapping[int, Column], reading: Reading) -> list[Column]:
    """Columns that share a name are told apart by their letters until the user picks one."""
    sharing: dict[str, list[int]] = {}
    for index, column in columns.items():
        sharing.setdefault(fold(column.name), []).append(index)
    named = []
    for index, column in columns.items():
        letters = [letter(twin) for twin in sharing[fold(column.name)]]
        picked = reading.answers.get(fold(column.name), {}).get(TWIN, "").upper()
        if len(letters) > 1 and picked != letter(index):
            name = f"{column.name}, column {letter(index)}"
            if picked in letters:
                column = replace(column, label=name)
            else:
                finding = f"columns {listed(letters)} have this same name."
                choices = [Choice(f"Use column {twin}", twin) for twin in letters]
                doubt = column.raw.doubt(TWIN, finding, np.arange(len(column.raw.rows)), *choices)
                column = replace(column, aliases=(column.name,), twin=doubt)
            column = replace(column, raw=replace(column.raw, name=name))
        named.append(column)
    return named


def _with_unfilled_forms(columns: list[Column]) -> list[Column]:
    """REDCap exports 0 for each box of a form that nobody opened, and 0 for `form_complete`."""
    boxes: dict[str, list[int]] = {}
    for index, column in enumerate(columns):
        if "___" in column.name:
            boxes.setdefault(column.name.split("___")[0], []).append(index)
        elif column.name.endswith("_complete") and boxes:
            for group in boxes.values():
                involved = [column, *(columns[box] for box in group)]
                zeros = [replace(c, chosen_kind=Kind.NUMBER).values == 0 for c in involved]
                for box in group:
                    columns[box] = replace(columns[box], unfilled=np.logical_and.reduce(zeros))
            boxes = {}
    return columns
