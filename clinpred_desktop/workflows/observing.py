"""Reading an outcome, of any kind, from a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats, Ints
from clinpred_desktop.scoring.outcomes import (
    MOST_OUTCOME_LEVELS,
    EventOutcome,
    LevelsOutcome,
    NumberOutcome,
    OrderedOutcome,
    Outcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.deriving import DAYS
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import DecimalMark, fold, match_level, parse_number, yes_or_no
from clinpred_desktop.wording import listed, quoted, rows_named
from clinpred_desktop.workflows.matching import usual_label
from clinpred_desktop.workflows.matching_units import check_unit, stated_unit
from clinpred_desktop.workflows.rows import Selection

_TIME_UNITS = re.compile(r"(?<![a-z])(hour|day|week|month|year)s?(?![a-z])")


class UnplacedLevel(UserError):
    """An outcome has a level that is neither the event nor its absence."""

    def __init__(self, column: str, level: str, rows: Sequence[int]) -> None:
        super().__init__(
            f"{column}: is {quoted(level)}, in {rows_named(rows)}, the event, no event, "
            "or to be left out?"
        )
        self.level = level


@dataclass(frozen=True)
class Observed:
    """For every row of the table. Those with no usable outcome have been left out."""

    outcome: Outcome  # In the sheet's own spellings.
    values: NDArray[Any]
    times: Floats | None = None

    @property
    def events(self) -> Flags | None:
        return self.values if self.values.dtype == bool else None

    def two_sides(self, rows: Flags) -> Flags:
        """The outcome as yes or no, which is enough to see whether a predictor gives it away."""
        if self.events is not None or not rows.any():
            return self.values.astype(bool)
        if isinstance(self.outcome, NumberOutcome):
            return self.values > np.median(self.values[rows])
        return self.values != np.bincount(self.values[rows]).argmax()

    def cohort(
        self,
        rows: Flags,
        cases: Cases,
        levels: Mapping[str, tuple[str, ...]],
        patients: Ints | None,
    ) -> Cohort:
        times = None if self.times is None else self.times[rows]
        return Cohort(cases, levels, self.values[rows], patients, times)


def outcome_columns(table: Table, outcome: Outcome) -> list[Column]:
    if isinstance(outcome, NumberOutcome):
        return [table.column(outcome.column).as_kind(Kind.NUMBER)]
    columns = [outcome_column(table, outcome.column)]
    if isinstance(outcome, SurvivalOutcome):
        time = table.column(outcome.time)
        if time.kind is Kind.DATE or time.name == columns[0].name:
            raise UserError(
                f"{time.name} is not a length of follow-up.",
                "Choose a column of times, or derive one from two dates (--duration).",
            )
        columns.append(time.as_kind(Kind.NUMBER))
    return columns


def time_unit(column: Column, said: str = "") -> str:
    """From what was `said`, or else its unit or its name, where that is plain."""
    found = _TIME_UNITS.search(fold(f"{said} {stated_unit(column)} {column.name}"))
    return f"{found[1]}s" if found else ""


def parse_horizon(text: str, unit: str, mark: DecimalMark = ".") -> float:
    """In `unit`, which is the time column's. It may be typed in another, as in “5 years”."""
    typed = _TIME_UNITS.search(fold(text))
    if typed and not unit:
        raise UserError(
            f"{quoted(text.strip())} has a unit, and the time has none.", "Say the time's unit."
        )
    horizon = parse_number(_TIME_UNITS.sub("", fold(text)), mark=mark)
    if horizon <= 0:
        raise UserError("A horizon must be later than the start.", "Give a time above 0.")
    return round(horizon * (DAYS[f"{typed[1]}s"] / DAYS[unit] if typed else 1), 9)


def observe(selection: Selection, outcome: Outcome, columns: Sequence[Column]) -> Observed:
    column = columns[0]
    for one in columns:
        selection.leave_out(np.isnan(one.values), f"no {one.name}")
    if isinstance(outcome, NumberOutcome):
        check_unit(column, outcome.unit, outcome.phrase)
        label, unit = outcome.label or usual_label(column), outcome.unit or column.typed.unit
        return Observed(outcome.replace(column=column.name, label=label, unit=unit), column.values)
    if isinstance(outcome, OrderedOutcome | UnorderedOutcome):
        return _levels(selection, outcome, column)
    outcome = place_levels(selection.table, column, outcome)
    _leave_out(selection, column, outcome.left_out)
    events = np.isin(column.values, [column.levels.index(level) for level in outcome.events])
    if not isinstance(outcome, SurvivalOutcome):
        return Observed(outcome, events)
    time, unit = columns[1], time_unit(columns[1])
    if (negative := (time.values < 0) & selection.kept).any():
        where = rows_named(selection.table.rows[negative].tolist())
        raise UserError(f"{time.name} is negative in {where}.", "Correct it, or restrict the rows.")
    if unit and outcome.unit and unit != outcome.unit:
        raise UserError(
            f"{time.name} is in {unit}, and the horizon is in {outcome.unit}.",
            "Convert the column, or correct the unit in its name.",
        )
    return Observed(outcome.replace(time=time.name, unit=outcome.unit or unit), events, time.values)


def _leave_out(selection: Selection, column: Column, levels: Iterable[str]) -> None:
    for level in levels:
        selection.leave_out(
            column.values == match_level(level, column.levels), f"{column.name} is {level}"
        )


def _levels(selection: Selection, outcome: LevelsOutcome, column: Column) -> Observed:
    _leave_out(selection, column, outcome.left_out)
    values = np.full(len(column.values), -1)
    for position, level in enumerate(outcome.levels):
        values[column.values == match_level(level, column.levels)] = position
    if (unplaced := (values < 0) & selection.kept).any():
        level = column.values[unplaced][0]
        where = rows_named(selection.table.rows[unplaced & (column.values == level)].tolist())
        raise UserError(
            f"{column.name} is {quoted(column.describe(level))} in {where}, which is not one of "
            f"{listed(outcome.levels, 'or', most=12)}.",
            "Give it a place, merge it with one of those, or leave it out (--leave-out).",
        )
    label = outcome.label or usual_label(column)
    return Observed(outcome.replace(column=column.name, label=label), values)


def without_empty_levels(observed: Observed, selection: Selection) -> Observed:
    """A level that no one has cannot be predicted."""
    outcome, used = observed.outcome, np.unique(observed.values[selection.kept])
    if not isinstance(outcome, OrderedOutcome | UnorderedOutcome) or len(used) in (
        1,
        len(outcome.levels),
    ):
        return observed
    empty = [quoted(level) for index, level in enumerate(outcome.levels) if index not in used]
    selection.notes.append(
        f"No row used has {listed(empty, 'or')}, so the model does not predict it."
    )
    changes: dict[str, Any] = {"levels": [outcome.levels[index] for index in used]}
    if isinstance(outcome, OrderedOutcome):
        if outcome.concern > 1 and not used[0] < outcome.concern <= used[-1]:
            raise UserError(
                f"{'No' if outcome.concern > used[-1] else 'Every'} row used is "
                f"{outcome.reaching(outcome.concern)}, which is what the bands are for.",
                "Choose another level of concern (--concern).",
            )
        changes["concern"] = int(used.searchsorted(outcome.concern).clip(1, len(used) - 1))
    return Observed(outcome.replace(**changes), used.searchsorted(observed.values))


def outcome_column(table: Table, name: str) -> Column:
    column = table.column(name).as_kind(Kind.CATEGORY)
    if len(column.typed.levels) > MOST_OUTCOME_LEVELS:
        raise UserError(
            f"{column.name} has {len(column.typed.levels):,} different values, which is "
            "too many for "
            "an outcome with levels.",
            "Predict it as a number, merge its levels, or derive an outcome from a cut-off.",
        )
    return column


def no_such_level(column: Column, events: Sequence[str]) -> UserError:
    return UserError(
        f"{column.name} has no level {listed([*map(quoted, events)], 'or')}.",
        f"Name the event from {listed(column.levels)}."
        if column.levels
        else "The column is empty.",
    )


def place_levels(table: Table, column: Column, outcome: EventOutcome) -> EventOutcome:
    """The outcome in this column's own spellings, with its plain opposite filled in."""
    levels = column.levels

    def found(names: Sequence[str]) -> list[str]:
        positions = (match_level(name, levels) for name in names)
        return list(dict.fromkeys(levels[p] for p in positions if p is not None))

    events, left_out = found(outcome.events), found(outcome.left_out)
    if not events:
        raise no_such_level(column, outcome.events)
    non_events = [level for level in found(outcome.non_events) if level not in events + left_out]
    rows = {
        level: table.rows[(column.values == p) & table.included] for p, level in enumerate(levels)
    }
    rest = [lv for lv in levels if lv not in events + left_out + non_events and len(rows[lv])]
    # "No" is the opposite of "Yes" whatever else has been named as no event.
    opposites = {not meaning for meaning in map(yes_or_no, events) if meaning is not None}
    plain = [level for level in rest if yes_or_no(level) in opposites]
    if rest and not (plain or non_events):
        plain = [max(rest, key=lambda level: (yes_or_no(level) is not None, len(rows[level])))]
    non_events, rest = plain + non_events, [level for level in rest if level not in plain]
    if rest:
        raise UnplacedLevel(column.name, rest[0], rows[rest[0]].tolist())
    return outcome.replace(
        column=column.name, events=events, non_events=non_events, left_out=left_out
    )
