"""What the casebook keeps."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.rules import NO_BANDS
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.values import tidy
from clinpred_desktop.wording import local_time, quoted

LONGEST_ID, LONGEST_NOTE = 64, 2000


class Entered(Frozen):
    input: str
    label: str
    text: str
    value: float | None  # None for "unknown".


class Notice(Frozen):
    kind: Literal["extrapolation", "threshold", "caution"]
    text: str


class Detail(Frozen):
    """One of a result's figures: for a level, for a horizon, or beside a predicted number."""

    name: str
    figure: Estimate
    text: str
    interval: str


class Assessment(Frozen):
    """A result with the very words that were shown, which later releases may phrase otherwise."""

    model: str  # Its fingerprint.
    model_title: str
    status: Status
    entered: tuple[Entered, ...]
    # Where something is unknown there is no estimate, and the bounds are the range of figures.
    figure: Estimate
    details: tuple[Detail, ...]  # In the order of the outcome's names.
    score: float | None = None  # Of a model that shows one.
    subject: str  # What the headline is.
    headline: str
    interval: str
    sentence: str
    base_rate: str
    band: str | None  # None where the unknowns could put the case in more than one.
    band_text: str
    action: str
    steadiness: str  # How often a refit would give another band.
    notices: tuple[Notice, ...]

    @property
    def known(self) -> dict[str, float]:
        return {item.input: item.value for item in self.entered if item.value is not None}

    @property
    def extrapolated(self) -> bool:
        return any(notice.kind == "extrapolation" for notice in self.notices)


class Reason(StrEnum):
    RARE_FACT = "rare-fact"
    DOUBTFUL_INPUT = "doubtful-input"
    OUTSIDE_POPULATION = "outside-population"
    PREFERENCE = "patient-preference"
    IMPRESSION = "clinical-impression"
    OTHER = "other"

    @property
    def text(self) -> str:
        return {
            Reason.RARE_FACT: "A rare fact outside the model",
            Reason.DOUBTFUL_INPUT: "An input is doubtful",
            Reason.OUTSIDE_POPULATION: "Outside the model's population",
            Reason.PREFERENCE: "The patient's preference",
            Reason.IMPRESSION: "Clinical impression",
            Reason.OTHER: "Other",
        }[self]


class Decision(Frozen):
    kind: Literal["accepted", "overridden"]
    band: str
    figure: float | None = None  # The clinician's own risk or number, if they gave one.
    figure_text: str = ""
    reason: Reason | None = None
    note: str = Field(default="", max_length=LONGEST_NOTE)

    @model_validator(mode="after")
    def _has_a_reason_to_override(self) -> Self:
        if (self.kind == "overridden") != (self.reason is not None):
            raise ValueError("an override, and only an override, has a reason")
        return self

    @property
    def text(self) -> str:
        if self.kind == "accepted":
            return "Accepted" if self.band == NO_BANDS else f"Accepted: {self.band}"
        if self.band == NO_BANDS:
            return f"Overridden: {self.figure_text}"
        return f"Overridden: {self.band}" + (f" ({self.figure_text})" if self.figure_text else "")


class Case(Frozen):
    """An assessment and its decision, as they are read back."""

    id: str
    at: AwareDatetime
    clinician: str
    patient: str
    assessment: Assessment
    decision: Decision


class WrappedKey(Frozen):
    """The casebook's key, sealed under one person's passphrase. Bytes are in hexadecimal."""

    salt: str
    nonce: str
    sealed: str
    memory_kib: int = Field(ge=8192, le=2**21)
    iterations: int = Field(ge=1, le=20)


class Person(Frozen):
    id: str
    name: str
    lead: bool
    key: WrappedKey


class Approval(Frozen):
    model: str
    status: Status
    by: str
    at: AwareDatetime
    reason: str = ""

    @property
    def text(self) -> str:
        return f"{self.status.text} by {self.by}, {local_time(self.at)}. {self.reason}".strip()


def checked_id(patient: str) -> str:
    if not 0 < len(tidy(patient)) <= LONGEST_ID:
        raise UserError("A record needs the patient's ID.", f"Use up to {LONGEST_ID} characters.")
    return tidy(patient)


def not_in_use(approval: Approval) -> UserError:
    return UserError(
        f"{approval.by} {approval.status} this model on {local_time(approval.at)}: "
        f"{quoted(approval.reason)}.",
        "No case can be recorded with it.",
    )
