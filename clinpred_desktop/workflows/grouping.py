"""Splitting rows into groups: by a column, by bands of a number, or by two crossed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.outcomes import Outcome
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text
from clinpred_desktop.workflows.matching import usual_label
from clinpred_desktop.workflows.observing import outcome_columns
from clinpred_desktop.workflows.rows import stop_at_doubts

MOST_GROUPS, MOST_IN_ALL = 30, 60
_FEW_VALUES = 10
_LEEWAY = 0.08  # The share of rows that rounding a quartile may move to the next band.
_FEWER = "Use fewer cuts, merge some levels, or choose another column."


@dataclass(frozen=True)
class Split:
    column: str
    cuts: tuple[float, ...] = ()  # For a number: where each band starts. By default, quartiles.


By = tuple[Split, ...]  # One, or two crossed.


@dataclass(frozen=True)
class Factor:
    """One column's classes. The last is for rows with no value."""

    column: Column
    names: list[str]
    classes: Ints  # Each row's.
    cuts: Sequence[float] = ()


@dataclass(frozen=True)
class Group:
    name: str
    rows: Ints
    classes: tuple[int, ...]  # Of each factor.
    recorded: bool  # Whether its rows have a value for every factor.


@dataclass(frozen=True)
class Grouping:
    title: str
    factors: list[Factor]
    groups: list[Group]


def can_group(column: Column) -> bool:
    return column.kind.can_predict or column.kind is Kind.DATE


def groupings_of(
    table: Table, positions: Ints, outcome: Outcome, asked: Sequence[By]
) -> list[Grouping]:
    """`positions` are those in the table of the rows that are judged."""
    found = [_grouping([_factor(table, positions, outcome, s) for s in by]) for by in asked]
    by_title: dict[str, Grouping] = {}
    for grouping in found:
        earlier = by_title.setdefault(grouping.title, grouping)
        if [g.name for g in earlier.groups] != [g.name for g in grouping.groups]:
            raise UserError(f"{grouping.title} is split in two ways.", "Keep one of them.")
    if (total := sum(len(grouping.groups) for grouping in by_title.values())) > MOST_IN_ALL:
        raise UserError(f"That makes {total} groups in all, and the most is {MOST_IN_ALL}.", _FEWER)
    return list(by_title.values())


def _grouping(factors: list[Factor]) -> Grouping:
    if not 0 < len({factor.column.name for factor in factors}) == len(factors) <= 2:
        raise UserError("Subgroups are by one column, or by two different ones crossed.")
    title = " and ".join(usual_label(factor.column) for factor in factors)
    sizes = [len(factor.names) for factor in factors]
    cells = np.ravel_multi_index([factor.classes for factor in factors], sizes)
    used = np.flatnonzero(np.bincount(cells))
    if len(used) > MOST_GROUPS:
        raise UserError(f"{title} makes {len(used)} groups, and the most is {MOST_GROUPS}.", _FEWER)
    if len(used) < 2:
        raise UserError(
            f"By {title}, every row is in the same group.", "Choose other cuts, or another column."
        )
    groups = []
    for cell in used:
        classes = tuple(map(int, np.unravel_index(cell, sizes)))
        name = ", ".join(factor.names[at] for factor, at in zip(factors, classes, strict=True))
        recorded = all(at < size - 1 for at, size in zip(classes, sizes, strict=True))
        groups.append(Group(name, np.flatnonzero(cells == cell), classes, recorded))
    return Grouping(title, factors, groups)


def _factor(table: Table, positions: Ints, outcome: Outcome, split: Split) -> Factor:
    column = table.column(split.column)
    _check(column, split, outcome_columns(table, outcome))
    stop_at_doubts(table, [column])
    values = column.values[positions]
    known = ~np.isnan(values)
    cuts: list[float] = []
    if column.kind.has_levels:
        names, classes = list(column.levels), values[known].astype(int)
    elif column.kind is Kind.DATE:
        dates = np.floor(values[known]).astype("datetime64[D]")
        years, classes = np.unique(dates.astype("datetime64[Y]"), return_inverse=True)
        names = [f"in {year}" for year in years]
    else:
        cuts, names = _bands(values[known], split.cuts, column.typed.unit)
        classes = np.searchsorted(cuts, values[known], "right")
    every = np.full(len(values), len(names))
    every[known] = classes
    label = usual_label(column)
    blank = "left blank" if "not recorded" in names else "not recorded"
    return Factor(column, [f"{label} {name}" for name in [*names, blank]], every, cuts)


def _check(column: Column, split: Split, outcomes: Sequence[Column]) -> None:
    if not can_group(column):
        raise UserError(
            f"{column.name} is of the type “{column.kind}”, which cannot make subgroups.",
            "Choose a category, a number or a date.",
        )
    if column.name in [outcome.name for outcome in outcomes]:
        raise UserError(
            f"{column.name} is the outcome, and no model is calibrated within that.",
            "Group by something that is known when the prediction is made.",
        )
    if split.cuts and column.kind is not Kind.NUMBER:
        raise UserError(f"{column.name} is not a number, so it has no bands.", "Give it no cuts.")


def _bands(values: Floats, given: Sequence[float], unit: str) -> tuple[list[float], list[str]]:
    distinct, unit = np.unique(values).tolist(), unit and f" {unit}"
    if not given and len(distinct) <= _FEW_VALUES:
        return distinct[1:], [f"{number_text(value)}{unit}" for value in distinct]
    cuts = sorted(set(given)) or _round_quartiles(values)
    texts = [number_text(cut) for cut in cuts]
    whole = all(number % 1 == 0 for number in cuts) and not (values % 1).any()
    between = [_span(low, high, whole=whole) + unit for low, high in pairwise(cuts)]
    return cuts, [f"under {texts[0]}{unit}", *between, f"{texts[-1]}{unit} or more"]


def _span(low: float, high: float, *, whole: bool) -> str:
    if whole and high - low == 1:
        return number_text(low)
    end = number_text(high - 1) if whole else f"under {number_text(high)}"
    return f"{number_text(low)} to {end}"


def _round_quartiles(values: Floats) -> list[float]:
    ordered = np.sort(values)
    power = math.ceil(math.log10(ordered[-1] - ordered[0]))
    steps = [size * 10.0**at for at in range(power, power - 12, -1) for size in (1, 0.5)]
    above_lowest = ordered[ordered.searchsorted(ordered[0], "right")]
    cuts = set()
    for quartile in np.quantile(ordered, [0.25, 0.5, 0.75], method="nearest").clip(above_lowest):
        rounded = np.array([*(np.round(quartile / step) * step for step in steps), quartile])
        rounded = np.array([float(number_text(cut, 12)) for cut in rounded])
        below = ordered.searchsorted(rounded)
        near = abs(below - ordered.searchsorted(quartile)) <= _LEEWAY * len(ordered)
        cuts.add(float(rounded[(near & (below > 0) & (below < len(ordered))).argmax()]))
    return sorted(cuts)
