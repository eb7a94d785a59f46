"""What a model asks about a patient, and which answers it accepts."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Flags, Floats
from clinpred_desktop.values import DecimalMark, match_level, number_text, parse_number
from clinpred_desktop.wording import listed, quoted

MOST_LEVELS = 100


class Spread(Frozen):
    """A number's distribution in the development data, too coarse to give a patient away."""

    quantiles: tuple[float, ...] = Field(min_length=3)  # Evenly spaced, from lowest to highest.
    edges: tuple[float, ...]
    counts: tuple[NonNegativeInt, ...] = Field(min_length=1)
    whole: bool = False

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


class NumberInput(Frozen):
    kind: Literal["number"] = "number"
    name: str
    label: str
    unit: str = ""
    # Values past these limits are impossible, and refused. Values past `seen` are extrapolation.
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None  # A logarithm needs more than this.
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
        return f"{span}, in whole numbers" if self.seen.graded else span

    def describe(self, value: float, digits: int = 15) -> str:
        gap = "" if self.unit == "%" else " "
        return f"{number_text(value, digits)}{gap}{self.unit}".strip()

    def parse(self, text: str, mark: DecimalMark = ".") -> float:
        value = parse_number(text, self.unit, mark)
        if self.impossible(np.array(value)):
            raise UserError(f"{self.describe(value)} is not possible.", self.limits_text)
        return value

    def impossible(self, values: Floats) -> Flags:
        return (
            np.isinf(values)
            | (values < (-np.inf if self.minimum is None else self.minimum))
            | (values > (np.inf if self.maximum is None else self.maximum))
            | (values <= (-np.inf if self.above is None else self.above))
        )

    def extrapolated(self, values: Floats) -> Flags:
        between = self.seen.graded & (np.floor(values) < values)
        return (values < self.seen.lowest) | (values > self.seen.highest) | between

    @property
    def limits_text(self) -> str:
        limits = []
        if self.above is not None and (self.minimum is None or self.above >= self.minimum):
            limits.append(f"above {number_text(self.above)}")
        elif self.minimum is not None:
            limits.append(f"at least {number_text(self.minimum)}")
        if self.maximum is not None:
            limits.append(f"at most {number_text(self.maximum)}")
        return f"It must be {listed(limits)}."

    def grid(self, points: int) -> Floats:
        """Values across the development range, closer together where the patients were."""
        even = np.linspace(self.seen.lowest, self.seen.highest, points)
        quantiles = self.seen.quantiles
        steps = np.linspace(0, len(quantiles) - 1, points)
        both = np.concatenate([even, np.interp(steps, range(len(quantiles)), quantiles)])
        return np.array(sorted(set(both.tolist())))


class CategoryInput(Frozen):
    kind: Literal["category"] = "category"
    name: str
    label: str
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
