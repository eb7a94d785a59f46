"""What a model asks about a patient, and which answers it accepts."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Flags, Floats
from clinpred_desktop.scoring.units import Unit, same_unit, split_unit
from clinpred_desktop.values import DecimalMark, match_level, number_text, parse_number, tidy
from clinpred_desktop.wording import listed, quoted

MOST_LEVELS = 100


class Spread(Frozen):
    """A number's distribution in the development data, too coarse to give a patient away."""

    quantiles: tuple[float, ...] = Field(min_length=3)  # Evenly spaced, from lowest to highest.
    edges: tuple[float, ...]
    counts: tuple[NonNegativeInt, ...] = Field(min_length=1)
    whole: bool = False
    usual: bool = False  # No data are behind it: it is only the range that is usual.

    @classmethod
    def between(
        cls, low: float, high: float, typical: float | None = None, *, whole: bool = False
    ) -> Self:
        middle = float(number_text((low + high) / 2, 2)) if typical is None else typical
        middle = min(max(round(middle) if whole else middle, low), high)
        return cls(
            quantiles=(low, middle, high), edges=(low, high), counts=(0,), whole=whole, usual=True
        )

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if len(self.edges) != len(self.counts) + 1 or np.diff(self.edges).min() <= 0:
            raise ValueError("the histogram's edges do not fit its counts")
        if np.diff(self.quantiles).min() < 0 or self.lowest == self.highest:
            raise ValueError("the quantiles do not rise")
        return self

    @property
    def lowest(self) -> float:
        return self.quantiles[0]

    @property
    def highest(self) -> float:
        return self.quantiles[-1]

    @property
    def graded(self) -> bool:
        """A few whole numbers, with nothing between them."""
        return self.whole and self.highest - self.lowest <= 10


class _Input(Frozen):
    name: str
    label: str
    help: str = ""
    aliases: tuple[str, ...] = ()  # What a sheet might call it.
    asked_if: str = ""  # A formula of the inputs before it. Blank for always.
    fill: float | None = None  # What an imported model puts in place of a blank.


class NumberInput(_Input):
    kind: Literal["number"] = "number"
    unit: str = ""
    other_units: tuple[Unit, ...] = ()
    unit_required: bool = False  # Where values in one unit would pass for another's.
    whole: bool = False
    # Values past these limits are impossible, and refused. Values past `seen` are extrapolation.
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None  # A logarithm needs more than this.
    below: float | None = None
    seen: Spread

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def typical(self) -> float:
        return self.seen.quantiles[len(self.seen.quantiles) // 2]

    @property
    def seen_text(self) -> str:
        span = f"{number_text(self.seen.lowest, 6)} to {number_text(self.seen.highest, 6)}"
        span = span.replace(" to ", " to under ") if self.seen.highest == self.below else span
        return f"{span}, in whole numbers" if self.seen.graded else span

    @property
    def range_name(self) -> str:
        return "the usual range" if self.seen.usual else "the development data"

    def describe(self, value: float, digits: int = 15) -> str:
        gap = "" if self.unit == "%" else " "
        return f"{number_text(value, digits)}{gap}{self.unit}".strip()

    def parse(self, text: str, mark: DecimalMark = ".") -> float:
        value, unit = self.as_typed(text, mark)
        own = float(unit.to_own(np.array(value))) if unit else value
        if self.impossible(np.array(own)):
            verdict = "is outside this model's range" if self.seen.usual else "is not possible"
            said = self.describe(own, 6)
            said = f"{tidy(text)} ({said})" if unit and unit.converts else said
            raise UserError(f"{said} {verdict}.", self.limits_text)
        return own

    @property
    def units(self) -> tuple[Unit, ...]:
        return (Unit(name=self.unit), *self.other_units) if self.unit else ()

    @property
    def confusable(self) -> bool:
        """Whether a usual value in another unit could pass for a usual one in the model's own."""
        low, high = self.seen.lowest, self.seen.highest
        return self.unit_required or any(
            unit.converts and unit.from_own(low) <= high and low <= unit.from_own(high)
            for unit in self.other_units
        )

    def seen_in(self, unit: Unit | None) -> str:
        if unit is None or not unit.converts:
            return self.seen_text
        ends = (unit.from_own(end) for end in (self.seen.lowest, self.seen.highest))
        return " to ".join(number_text(end, 4) for end in ends)

    def unit_named(self, name: str) -> Unit | None:
        return next((unit for unit in self.units if same_unit(unit.name, name)), None)

    def as_typed(self, text: str, mark: DecimalMark = ".") -> tuple[float, Unit | None]:
        """The number, and the unit that was typed after it, if any was."""
        number, suffix = split_unit(text)
        unit, names = self.unit_named(suffix), listed([unit.name for unit in self.units], "or")
        if self.other_units and unit is None and (suffix or self.unit_required):
            parse_number(number, mark=mark)
            fault = "is not in a unit that this takes" if suffix else "needs its unit"
            raise UserError(f"{quoted(text)} {fault}.", f"Give it in {names}.")
        return parse_number(number if unit else text, self.unit, mark), unit

    def impossible(self, values: Floats) -> Flags:
        return (
            np.isinf(values)
            | (values < (-np.inf if self.minimum is None else self.minimum))
            | (values > (np.inf if self.maximum is None else self.maximum))
            | (values <= (-np.inf if self.above is None else self.above))
            | (values >= (np.inf if self.below is None else self.below))
            | (self.whole & (np.floor(values) < values))
        )

    def extrapolated(self, values: Floats) -> Flags:
        between = self.seen.graded & (np.floor(values) < values)
        return (values < self.seen.lowest) | (values > self.seen.highest) | between

    @property
    def limits_text(self) -> str:
        limits = ["a whole number"] * self.whole
        if self.above is not None and (self.minimum is None or self.above >= self.minimum):
            limits.append(f"above {number_text(self.above)}")
        elif self.minimum is not None:
            limits.append(f"at least {number_text(self.minimum)}")
        if self.maximum is not None:
            limits.append(f"at most {number_text(self.maximum)}")
        if self.below is not None:
            limits.append(f"under {number_text(self.below)}")
        return f"It must be {listed(limits)}{f' {self.unit}' * bool(self.other_units)}."

    def grid(self, points: int) -> Floats:
        """Values across the development range, closer together where the patients were."""
        even = np.linspace(self.seen.lowest, self.seen.highest, points)
        quantiles = self.seen.quantiles
        steps = np.linspace(0, len(quantiles) - 1, points)
        both = np.concatenate([even, np.interp(steps, range(len(quantiles)), quantiles)])
        if self.below is not None:  # A range such as 40 to under 70 has no last value.
            both = both.clip(max=self.below - (1 if self.whole else 1e-6 * abs(self.below)))
        return np.array(sorted(set((both.round() if self.whole else both).tolist())))


class CategoryInput(_Input):
    kind: Literal["category"] = "category"
    levels: tuple[str, ...] = Field(min_length=2, max_length=MOST_LEVELS)  # The reference first.
    counts: tuple[NonNegativeInt, ...]

    @model_validator(mode="after")
    def _counts_each_level(self) -> Self:
        if len(self.counts) != len(set(self.levels)) or len(self.counts) != len(self.levels):
            raise ValueError("the levels do not fit their counts")
        return self

    @property
    def title(self) -> str:
        return self.label

    @property
    def typical(self) -> float:
        return float(self.counts.index(max(self.counts)))

    def describe(self, value: float, digits: int = 15) -> str:
        return self.levels[int(value)]

    def parse(self, text: str, mark: DecimalMark = ".") -> float:
        position = match_level(text, self.levels)
        if position is None:
            raise UserError(f"This model has never seen {quoted(text)}.", self.limits_text)
        return float(position)

    def impossible(self, values: Floats) -> Flags:
        return (values < 0) | (values >= len(self.levels)) | (values % 1 > 0)

    def extrapolated(self, values: Floats) -> Flags:
        return np.zeros(np.shape(values), dtype=bool)

    @property
    def limits_text(self) -> str:
        return f"It must be {listed(self.levels, 'or', most=12)}."

    def grid(self, points: int) -> Floats:
        return np.arange(len(self.levels), dtype=float)


Input = Annotated[NumberInput | CategoryInput, Field(discriminator="kind")]
