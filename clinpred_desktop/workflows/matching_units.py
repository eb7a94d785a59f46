"""Which of an input's units a column is in. It is never guessed where two would fit."""

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.inputs import NumberInput
from clinpred_desktop.scoring.units import Unit, same_unit
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import UNIT
from clinpred_desktop.spreadsheets.typed import Choice, Doubt
from clinpred_desktop.values import number_text


def stated_unit(column: Column) -> str:
    """What the user has said, or else what its name says."""
    return column.raw.answers.get(UNIT) or column.typed.unit


def check_unit(column: Column, wanted: str, label: str) -> None:
    stated = stated_unit(column)
    if stated and wanted and not same_unit(stated, wanted):
        raise UserError(
            f"{column.name} is in {stated}, and the model wants {label} in {wanted}.",
            "Convert the column, or correct the unit in its name.",
        )


def unit_of(item: NumberInput, column: Column) -> Unit | None:
    """None where the user must say."""
    if stated := stated_unit(column):
        return item.unit_named(stated)
    own, *others = item.units
    known = _known(column)
    rivals = [unit for unit in others if unit != own.replace(name=unit.name)]
    if not (rivals and len(known)):
        return own
    plain = _fits(item, own, known) and not any(_fits(item, unit, known) for unit in rivals)
    return own if plain and not item.unit_required else None


def unit_doubt(item: NumberInput, column: Column) -> Doubt:
    """With the likeliest unit first."""
    known, stated = _known(column), stated_unit(column)
    median = np.median(known) if len(known) else np.float64(item.typical)

    def distance(unit: Unit) -> float:
        own = float(unit.to_own(np.array(median)))
        return abs(own - item.typical) / (abs(own) + abs(item.typical) or 1)

    finding = f"which unit is it in? Its median is {number_text(float(median), 3)}."
    if stated:
        finding = f"the model does not know the unit {stated}, so {finding}"
    choices = [
        Choice(
            f"{unit.name} (typically about {number_text(unit.from_own(item.typical), 2)})",
            unit.name,
        )
        for unit in sorted(item.units, key=distance)
    ]
    return column.raw.doubt(UNIT, finding, np.arange(len(column.values)), *choices)


def _known(column: Column) -> Floats:
    return column.values[~np.isnan(column.values)]


def _fits(item: NumberInput, unit: Unit, values: Floats) -> bool:
    own = unit.to_own(values)
    return bool(np.mean((own >= item.seen.lowest) & (own <= item.seen.highest)) >= 0.5)
