"""A sheet's columns as a model's inputs, for validating it or for scoring every row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from pydantic import ValidationError

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind, Reading
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import fold, match_level, tidy
from clinpred_desktop.wording import quoted


@dataclass(frozen=True)
class Refusal:
    """Rows whose value the model cannot take."""

    positions: Ints
    reason: str


@dataclass(frozen=True)
class Matched:
    column: Column
    values: Floats  # NaN where missing, in doubt or refused.
    refusals: list[Refusal]


def reading_of(model: Model) -> Reading:
    """How the development data were read, so that the next export is read the same way."""
    try:
        return Reading.model_validate(model.provenance.reading)
    except ValidationError:
        raise UserError(
            f"The reading rules in {model.title} are damaged.", "Get a fresh copy of the model."
        ) from None


def suggest_column(table: Table, item: Input) -> Column | None:
    return table.find(item.name) or table.find(item.title) or table.find(item.label)


def match_inputs(model: Model, table: Table, chosen: Mapping[str, str]) -> dict[str, Matched]:
    """`chosen` names the column for any input that the sheet calls something else."""
    matched = {}
    for item in model.inputs:
        if item.name in chosen:
            column = table.column(chosen[item.name])
        else:
            column = suggest_column(table, item) or table.column(item.name)
        column = _read_as(item, column, table.reading)
        if isinstance(item, CategoryInput):
            matched[item.name] = _as_levels(item, column.as_kind(Kind.CATEGORY))
        else:
            matched[item.name] = _as_numbers(item, column.as_kind(Kind.NUMBER))
    return matched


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
    return Matched(column, values, refusals)


def _as_numbers(item: NumberInput, column: Column) -> Matched:
    values, unit = column.values, column.typed.unit
    check_unit(column, item.unit, item.label)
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
        return Matched(column, values, [])
    refusal = Refusal(
        np.flatnonzero(impossible), f"{item.label} is not possible. {item.limits_text}"
    )
    return Matched(column, np.where(impossible, np.nan, values), [refusal])


def check_unit(column: Column, wanted: str, label: str) -> None:
    if column.typed.unit and wanted and not _same_unit(column.typed.unit, wanted):
        raise UserError(
            f"{column.name} is in {column.typed.unit}, and the model wants {label} in {wanted}.",
            "Convert the column, or correct the unit in its name.",
        )


def usual_label(column: Column) -> str:
    """A name in brackets stays in the label unless it is the column's unit."""
    return (
        tidy((column.label if column.typed.unit else column.name).replace("_", " ")) or column.name
    )


def _same_unit(first: str, second: str) -> bool:
    plain = [
        fold(unit).replace(" ", "").replace("μ", "u").replace("mcg", "ug")
        for unit in (first, second)
    ]
    return plain[0] == plain[1] or set(plain) <= {"y", "yr", "yrs", "year", "years"}
