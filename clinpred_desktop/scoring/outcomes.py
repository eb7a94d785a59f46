"""What a model predicts, and the readings that it gives of it.

A predictor's scores become readings, on a scale such as log odds, and links make those figures.
"""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats, cumulative_shares, ratio_shares, safe_logit
from clinpred_desktop.values import number_text, yes_or_no
from clinpred_desktop.wording import listed, quoted

MOST_OUTCOME_LEVELS, MOST_HORIZONS = 12, 6
# The readings of a number.
PREDICTION, MEAN, PAST_CUTOFF = range(3)


class _Outcome(Frozen):
    column: str
    population: str = ""
    judgment: bool = False  # The column holds clinicians' ratings, not what happened.

    @property
    def score_count(self) -> int:
        return 1

    @property
    def lead(self) -> int:
        """Which reading the bands apply to."""
        return 0

    def readings(self, scores: Floats) -> Floats:
        return scores


class _Event(_Outcome):
    events: tuple[str, ...] = Field(min_length=1)
    non_events: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    happens: str = ""  # Completes "Of 100 people like this, about 24 ...".

    @property
    def is_plain_yes(self) -> bool:
        """Whether the column's name says it all. Beside 2 and 3, a 1 is no yes."""
        return all(map(yes_or_no, self.events)) and all(
            yes_or_no(level) is False for level in self.non_events
        )

    @property
    def _what(self) -> str:
        events = listed(self.events, "or")
        named = self.column if self.is_plain_yes else f"{self.column}: {events}"
        if self.judgment:
            return f"get a clinician's rating of “{self.happens or named}”"
        return self.happens or f"have “{named}”"


class BinaryOutcome(_Event):
    kind: Literal["binary"] = "binary"
    horizon: str = ""

    @property
    def phrase(self) -> str:
        return f"{self._what} {self.horizon}".strip()

    @property
    def names(self) -> list[str]:
        return ["Risk"]


class SurvivalOutcome(_Event):
    """An event, or else censoring, at the time in another column."""

    kind: Literal["survival"] = "survival"
    time: str
    unit: str = ""
    horizons: tuple[PositiveFloat, ...] = Field(min_length=1, max_length=MOST_HORIZONS)
    rate: bool = False  # Its figure is a rate. It is validated as a risk within one year.

    @property
    def score_count(self) -> int:
        return len(self.horizons)

    @property
    def phrase(self) -> str:
        return f"{self._what} {self.by_when(self.horizons[0])}"

    @property
    def names(self) -> list[str]:
        if self.rate:
            return ["Rate per 100 person-years"]
        return [f"Risk {self.by_when(horizon)}" for horizon in self.horizons]

    def by_when(self, horizon: float) -> str:
        unit, years = self.unit, round(horizon / 365.25)
        if not unit:
            return f"by the time {self.time} is {number_text(horizon)}"
        if unit == "days" and years and abs(horizon - 365.25 * years) <= 0.25 * years + 0.5:
            horizon, unit = years, "years"
        return f"within {number_text(horizon)} {unit.removesuffix('s') if horizon == 1 else unit}"


class NumberOutcome(_Outcome):
    kind: Literal["number"] = "number"
    label: str = ""
    unit: str = ""
    cutoff: float | None = None
    below: bool = False  # Whether the cut-off is passed by falling under it.

    @property
    def phrase(self) -> str:
        return f"{'clinicians’ rating of ' * self.judgment}{self.label or self.column}"

    @property
    def names(self) -> list[str]:
        if self.cutoff is None:
            return ["Prediction", "Average"]
        cutoff = self.with_unit(number_text(self.cutoff))
        past = f"under {cutoff}" if self.below else f"{cutoff} or more"
        return ["Prediction", "Average", f"Chance of {past}"]

    def with_unit(self, text: str) -> str:
        return f"{text}{'' if self.unit == '%' else ' '}{self.unit}".strip()


class _Levels(_Outcome):
    levels: tuple[str, ...] = Field(min_length=2, max_length=MOST_OUTCOME_LEVELS)
    left_out: tuple[str, ...] = ()
    label: str = ""

    @property
    def score_count(self) -> int:
        return len(self.levels) - 1

    @property
    def title(self) -> str:
        return f"{'clinicians’ rating of ' * self.judgment}{self.label or self.column}"


class OrderedOutcome(_Levels):
    """Its scores are the log odds of reaching each level after the first."""

    kind: Literal["ordered"] = "ordered"
    onward: Literal["worse", "higher"] = "higher"  # What each level is, beside the one before.
    concern: int = Field(default=1, ge=1)  # The bands are for this level or beyond.

    @model_validator(mode="after")
    def _concerns_a_level(self) -> Self:
        if self.concern >= len(self.levels):
            raise ValueError("there is no such level")
        return self

    @property
    def lead(self) -> int:
        return self.concern - 1

    @property
    def phrase(self) -> str:
        return f"have {self.title} {self.reaching(self.concern)}"

    @property
    def names(self) -> list[str]:
        return [*map(self.reaching, range(1, len(self.levels))), *self.levels]

    def reaching(self, level: int) -> str:
        return quoted(self.levels[level]) + f" or {self.onward}" * (level < len(self.levels) - 1)

    def shares(self, scores: Floats) -> Floats:
        return cumulative_shares(scores)

    def readings(self, scores: Floats) -> Floats:
        return np.hstack([scores, safe_logit(self.shares(scores))])


class UnorderedOutcome(_Levels):
    """Its scores are the log odds of each later level against the first. A level is its band."""

    kind: Literal["unordered"] = "unordered"

    @property
    def phrase(self) -> str:
        return self.title

    @property
    def names(self) -> list[str]:
        return list(self.levels)

    def shares(self, scores: Floats) -> Floats:
        return ratio_shares(scores)

    def readings(self, scores: Floats) -> Floats:
        return safe_logit(self.shares(scores))


EventOutcome = BinaryOutcome | SurvivalOutcome
LevelsOutcome = OrderedOutcome | UnorderedOutcome
Outcome = EventOutcome | LevelsOutcome | NumberOutcome
AnyOutcome = Annotated[Outcome, Field(discriminator="kind")]
