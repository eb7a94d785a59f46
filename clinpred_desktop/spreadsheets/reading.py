"""What a user has said about how a sheet is to be read."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field

from clinpred_desktop.schema import Frozen
from clinpred_desktop.values import fold, level_key

# An answer's subject is a cell's text, or one of these, or "@" and a row's number.
DATES, DECIMAL, TWIN, OTHER, UNFILLED = "@dates", "@decimal", "@column", "@other", "@unfilled"
UNIT = "@unit"
MISSING = ""

Comparison = Literal[">=", ">", "<=", "<", "=", "!="]
COMPARISONS: dict[Comparison, str] = {
    ">=": "is at least",
    ">": "is more than",
    "<=": "is at most",
    "<": "is less than",
    "=": "is",
    "!=": "is not",
}
TimeUnit = Literal["hours", "days", "weeks", "months", "years"]


class Kind(StrEnum):
    NUMBER = "number"
    YES_NO = "yes/no"
    CATEGORY = "category"
    ORDERED = "ordered category"
    DATE = "date"
    IDENTIFIER = "identifier"
    TEXT = "free text"

    @property
    def has_levels(self) -> bool:
        return self in (Kind.YES_NO, Kind.CATEGORY, Kind.ORDERED)

    @property
    def can_predict(self) -> bool:
        return self is Kind.NUMBER or self.has_levels


class Layout(Frozen):
    """Corrections for one file. None leaves the choice to the reader."""

    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    separator: str | None = None


class Condition(Frozen):
    column: str
    comparison: Comparison
    value: str

    @property
    def text(self) -> str:
        return f"{self.column} {COMPARISONS[self.comparison]} {self.value}"


class Cutoff(Frozen):
    """A yes/no column: whether a condition holds."""

    kind: Literal["cutoff"] = "cutoff"
    name: str
    condition: Condition

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.condition.column,)


class Duration(Frozen):
    kind: Literal["duration"] = "duration"
    name: str
    start: str
    end: str
    unit: TimeUnit

    @property
    def sources(self) -> tuple[str, ...]:
        return self.start, self.end


Derived = Annotated[Cutoff | Duration, Field(discriminator="kind")]


class Reading(Frozen):
    """Columns are keyed by their folded names."""

    kinds: dict[str, Kind] = Field(default_factory=dict)
    orders: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # Labelling and merging levels are answers too: each says what a cell's text stands for.
    answers: dict[str, dict[str, str]] = Field(default_factory=dict)
    derived: tuple[Derived, ...] = ()
    restrictions: tuple[Condition, ...] = ()

    def answer(self, column: str, subject: str, reply: str | None) -> Self:
        """A reply of None takes the answer back."""
        answers = self.answers.get(fold(column), {}) | {level_key(subject): reply}
        kept = {subject: reply for subject, reply in answers.items() if reply is not None}
        return self.replace(answers=self.answers | {fold(column): kept})

    def with_kind(self, column: str, kind: Kind) -> Self:
        return self.replace(kinds=self.kinds | {fold(column): kind})

    def with_order(self, column: str, levels: Iterable[str]) -> Self:
        return self.replace(orders=self.orders | {fold(column): tuple(levels)})

    def with_level_renamed(self, column: str, old: str, new: str) -> Self:
        """In the conditions that name it."""

        def renamed(condition: Condition) -> Condition:
            named = (fold(condition.column), level_key(condition.value)) == (
                fold(column),
                level_key(old),
            )
            return condition.replace(value=new) if named and new else condition

        derived = [
            item.replace(condition=renamed(item.condition)) if isinstance(item, Cutoff) else item
            for item in self.derived
        ]
        return self.replace(restrictions=list(map(renamed, self.restrictions)), derived=derived)

    def then(self, later: "Reading") -> "Reading":
        """Both, with `later` deciding where they differ."""
        columns = self.answers.keys() | later.answers.keys()
        return Reading(
            kinds=self.kinds | later.kinds,
            orders=self.orders | later.orders,
            answers={c: self.answers.get(c, {}) | later.answers.get(c, {}) for c in columns},
            derived=tuple({item.name: item for item in self.derived + later.derived}.values()),
            restrictions=tuple(dict.fromkeys(self.restrictions + later.restrictions)),
        )

    def lasting(self, columns: Iterable[str]) -> "Reading":
        """What a model keeps: the rules for its own columns, without any about single rows."""
        keys = {fold(column) for column in columns}
        answers = {
            key: {s: reply for s, reply in self.answers[key].items() if not _for_one_file(s)}
            for key in sorted(keys & self.answers.keys())
        }
        return Reading(
            kinds={key: kind for key, kind in self.kinds.items() if key in keys},
            orders={key: order for key, order in self.orders.items() if key in keys},
            answers={key: replies for key, replies in answers.items() if replies},
            derived=tuple(item for item in self.derived if fold(item.name) in keys),
            restrictions=self.restrictions,
        )


def row_subject(row: int) -> str:
    return f"@{row}"


def subject_row(subject: str) -> int | None:
    return int(subject[1:]) if subject[:1] == "@" and subject[1:].isdecimal() else None


def _for_one_file(subject: str) -> bool:
    return subject in (TWIN, OTHER) or subject_row(subject) is not None
