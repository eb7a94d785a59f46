"""Columns worked out from others, and the conditions that restrict rows."""

import operator
from collections.abc import Callable

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.grid import Cells
from clinpred_desktop.spreadsheets.reading import Condition, Cutoff, Derived, Kind
from clinpred_desktop.spreadsheets.typed import Raw
from clinpred_desktop.values import match_level, parse_number, read_date
from clinpred_desktop.wording import listed, quoted

_OPERATORS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    "!=": operator.ne,
}
DAYS = {"hours": 1 / 24, "days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


def holds(condition: Condition, column: Column) -> Floats:
    """1 where it holds, 0 where it does not, and NaN where the value is missing."""
    if column.kind in (Kind.IDENTIFIER, Kind.TEXT):  # A model keeps its conditions.
        raise UserError(
            f"{column.name} could identify a patient, so a condition cannot use it.",
            "Use another column or, if this one is a number or a category, change its type.",
        )
    if np.isnan(column.values).all():  # New patients have no outcome yet, and so no levels.
        return column.values
    result = _OPERATORS[condition.comparison](column.values, _value(condition, column))
    return np.where(np.isnan(column.values), np.nan, result)


def _value(condition: Condition, column: Column) -> float:
    if column.kind is Kind.NUMBER:
        return parse_number(condition.value, column.typed.unit)
    if column.kind is Kind.DATE:
        reading = read_date(condition.value)
        days = {day for day in reading or () if day is not None}
        if len(days) != 1:
            raise UserError(f"{quoted(condition.value)} is not a clear date.", "Type 2024-01-31.")
        return days.pop()
    if condition.comparison not in ("=", "!=") and column.kind is not Kind.ORDERED:
        raise UserError(f"The levels of {column.name} have no order.", "Use “is” or “is not”.")
    position = match_level(condition.value, column.levels)
    known = column.raw.order
    if position is None and (place := match_level(condition.value, known)) is not None:
        # Nobody in this file has the level, so it falls between those on either side of it.
        return sum(match_level(level, known[:place]) is not None for level in column.levels) - 0.5
    if position is None:
        raise UserError(
            f"{column.name} has no level {quoted(condition.value)}.",
            f"Its levels are {listed(column.levels)}.",
        )
    return position


def derive(item: Derived, find: Callable[[str], Column]) -> Column:
    sources = tuple(find(name) for name in item.sources)
    rows = sources[0].raw.rows
    if isinstance(item, Cutoff):
        result = holds(item.condition, sources[0])
        codes = np.nan_to_num(result + 1).astype(np.int32)
        cells = Cells.of_codes(codes, ["", "No", "Yes"])
        return Column(
            Raw(item.name, cells, rows, {}, ("No", "Yes")), item.name, (), Kind.YES_NO, sources
        )
    start, end = sources = tuple(source.as_kind(Kind.DATE) for source in sources)
    cells = Cells.of_numbers(((end.values - start.values) / DAYS[item.unit]).round(6))
    raw = Raw(item.name, cells, rows, {}, unit=item.unit)
    return Column(raw, item.name, (), Kind.NUMBER, sources)
