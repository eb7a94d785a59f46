"""A sheet's columns as a model's inputs, for validating it or for scoring every row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import ValidationError

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind, Reading
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.spreadsheets.typed import Doubt
from clinpred_desktop.values import DecimalMark, fold, match_level, tidy
from clinpred_desktop.wording import quoted
from clinpred_desktop.workflows.matching_levels import level_doubts
from clinpred_desktop.workflows.matching_units import check_unit, stated_unit, unit_doubt, unit_of


class NoColumn(UserError):
    def __init__(self, name: str, lookup: UserError) -> None:
        super().__init__(lookup.cause, lookup.remedy)
        self.input = name


@dataclass(frozen=True)
class Constant:
    """A value that is the same for everyone, as it was typed."""

    text: str
    mark: DecimalMark = "."


# For an input, the column that holds it under another name, or a constant.
Sources = Mapping[str, str | Constant]


@dataclass(frozen=True)
class Refusal:
    """Rows whose value the model cannot take."""

    positions: Ints
    reason: str


@dataclass(frozen=True)
class Matched:
    column: Column | None
    values: Floats  # NaN where missing, in doubt or refused.
    refusals: list[Refusal] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # Beyond the column's own.
    note: str = ""  # What was taken to be so.


def reading_of(model: Model) -> Reading:
    """How the development data were read, so that the next export is read the same way."""
    try:
        return Reading.model_validate(model.provenance.reading)
    except ValidationError:
        raise UserError(
            f"The reading rules in {model.title} are damaged.", "Get a fresh copy of the model."
        ) from None


def suggest_column(table: Table, item: Input) -> Column | None:
    names = (item.name, item.title, item.label, *item.aliases)
    return next(filter(None, map(table.find, names)), None)


def match_inputs(model: Model, table: Table, chosen: Sources) -> dict[str, Matched]:
    matched = {item.name: _match(item, table, chosen.get(item.name)) for item in model.inputs}
    cases = model.completed({name: match.values for name, match in matched.items()})
    for item in (item for item in model.inputs if item.asked_if):
        # Where an input is not asked, whatever the sheet holds for it is of no account.
        asked, match = model.holds(item.asked_if, cases) != 0, matched[item.name]
        matched[item.name] = replace(
            match,
            values=np.where(asked, match.values, np.nan),
            refusals=[
                replace(r, positions=r.positions[asked[r.positions]]) for r in match.refusals
            ],
        )
    return matched


def open_questions(table: Table, matches: Iterable[Matched]) -> list[Doubt]:
    doubts: list[Doubt] = []
    for match in matches:
        doubts += table.doubts([match.column] if match.column else [])
        doubts += [doubt for doubt in match.doubts if table.included[doubt.positions].any()]
    return list({(doubt.column, doubt.subject): doubt for doubt in doubts}.values())


def _match(item: Input, table: Table, source: str | Constant | None) -> Matched:
    if isinstance(source, Constant):
        try:
            value = item.parse(source.text, source.mark)
        except UserError as error:
            raise UserError(f"{item.label}: {error.cause}", error.remedy) from None
        note = f"{item.label} was taken to be {item.describe(value, 6)} for everyone."
        return Matched(None, np.full(len(table), value), note=note)
    column = table.column(source) if source else suggest_column(table, item)
    if column is None and item.asked_if:
        return Matched(None, np.full(len(table), np.nan))
    try:
        column = column or table.column(item.name)
    except UserError as error:
        raise NoColumn(item.name, error) from None
    column = _read_as(item, column, table.reading)
    if isinstance(item, CategoryInput):
        return _as_levels(item, column.as_kind(Kind.CATEGORY))
    return _as_numbers(item, column.as_kind(Kind.NUMBER))


def _read_as(item: Input, column: Column, reading: Reading) -> Column:
    """With the input's own answers, whatever the column is called, and its levels not in doubt."""
    raw = column.raw
    answers = {**reading.answers.get(fold(item.name), {}), **raw.answers}
    order = item.levels if isinstance(item, CategoryInput) else raw.order
    if column.sources or (answers, order) == (raw.answers, raw.order):
        return column
    return replace(column, raw=replace(raw, answers=answers, order=order))


def _as_levels(item: CategoryInput, column: Column) -> Matched:
    positions = np.array([match_level(level, item.levels) for level in column.levels], dtype=float)
    known = ~np.isnan(column.values)
    values = np.full(len(known), np.nan)
    values[known] = positions[column.values[known].astype(int)]
    unseen = np.flatnonzero(known & np.isnan(values))
    order = unseen[column.values[unseen].argsort(kind="stable")]
    levels, starts = np.unique(column.values[order], return_index=True)
    refusals = []
    for level, rows in zip(levels, np.split(order, starts)[1:], strict=True):
        name = quoted(column.describe(level))
        reason = f"{item.label} is {name}, which this model has never seen. {item.limits_text}"
        refusals.append(Refusal(rows, reason))
    doubts = level_doubts(item, column, values)
    for doubt in doubts:
        guessed = doubt.positions[~np.isnan(values[doubt.positions])]
        refusals += [Refusal(guessed, doubt.without_rows)] * bool(len(guessed))
        values[guessed] = np.nan
    return Matched(column, values, refusals, doubts)


def _as_numbers(item: NumberInput, column: Column) -> Matched:
    values, unit, note = column.values, stated_unit(column), ""
    if not item.other_units:
        check_unit(column, item.unit, item.label)
    elif (found := unit_of(item, column)) is None:
        return Matched(column, np.full(len(values), np.nan), doubts=[unit_doubt(item, column)])
    elif found.name != item.unit:
        values = found.to_own(values)
        note = f"{column.name} was converted from {found.name} to {item.unit}."
    elif not unit:
        note = f"{column.name} was taken to be in {item.unit}, which its values fit."
    # A spreadsheet keeps 12% as 0.12, and which of the two is exported varies.
    if unit == "%" and not item.unit and item.seen.highest <= 1:
        values = values / 100
    elif (
        item.unit == "%"
        and np.fmax.reduce(values) <= 1
        and (item.seen.lowest > 1 or (not unit and item.typical > 2))
    ):
        raise UserError(
            f"{column.name} seems to hold fractions, and the model wants percentages.",
            "Multiply it by 100, or format it as a percentage in an xlsx file.",
        )
    impossible = item.impossible(values)
    if not impossible.any():
        return Matched(column, values, note=note)
    verdict = "is outside this model's range" if item.seen.usual else "is not possible"
    refusal = Refusal(np.flatnonzero(impossible), f"{item.label} {verdict}. {item.limits_text}")
    return Matched(column, np.where(impossible, np.nan, values), [refusal], note=note)


def usual_label(column: Column) -> str:
    """A name in brackets stays in the label unless it is the column's unit."""
    return (
        tidy((column.label if column.typed.unit else column.name).replace("_", " ")) or column.name
    )
