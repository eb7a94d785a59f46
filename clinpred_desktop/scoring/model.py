"""A model is data: what it asks, how it works out a risk, and where it came from."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import AwareDatetime, Field, JsonValue, model_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats, Ints, size_of
from clinpred_desktop.scoring.envelope import Envelope
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.predictors import LinearPredictor, LogisticLink
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted


class Status(StrEnum):
    """A clinic's view of a model. It is kept in the casebook, never in the model."""

    DRAFT = "draft"
    APPROVED = "approved"

    @property
    def text(self) -> str:
        return "Approved" if self is Status.APPROVED else "Draft, not approved"


class Estimate(Frozen):
    """A figure and its interval. None means undefined."""

    estimate: float | None
    lower: float | None = None
    upper: float | None = None

    @classmethod
    def of(cls, estimate: float, lower: float = np.nan, upper: float = np.nan) -> Self:
        a, b, c = (float(x) if np.isfinite(x) else None for x in (estimate, lower, upper))
        return cls(estimate=a, lower=b, upper=c)

    def text(self, digits: int = 2) -> str:
        if self.estimate is None:
            return "not estimable"
        if self.lower is None or self.upper is None:
            return f"{self.estimate:z.{digits}f}"
        return f"{self.estimate:z.{digits}f} ({self.lower:z.{digits}f} to {self.upper:z.{digits}f})"


class BinaryOutcome(Frozen):
    kind: Literal["binary"] = "binary"
    column: str
    events: tuple[str, ...] = Field(min_length=1)
    non_events: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    # These complete "Of 100 people like this, about 24 <happens> <horizon>".
    happens: str = ""
    horizon: str = ""
    population: str = ""

    @property
    def phrase(self) -> str:
        events = listed(self.events, "or")
        named = self.column if fold(events) == "yes" else f"{self.column}: {events}"
        return f"{self.happens or f'have “{named}”'} {self.horizon}".strip()


class Band(Frozen):
    name: str = Field(min_length=1)
    start: float = Field(ge=0, lt=1)  # A risk equal to this is in the band.
    action: str = ""


class Performance(Frozen):
    """The headline figures of the model's own internal validation."""

    basis: str
    auc: Estimate
    calibration_slope: Estimate
    brier: Estimate


class Provenance(Frozen):
    created: AwareDatetime
    method: str
    source: str  # The data's file name, or the citation of a bundled example.
    rows: int
    events: int
    data_fingerprint: str
    seed: int
    versions: dict[str, str]
    performance: Performance
    notes: tuple[str, ...] = ()
    # Owned by higher layers, which check them when they use them.
    recipe: dict[str, JsonValue] = Field(default_factory=dict)
    reading: dict[str, JsonValue] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Risks:
    """For each case, the probability of the event and the 95% interval of that estimate."""

    estimate: Floats
    lower: Floats
    upper: Floats


class Model(Frozen):
    name: str = Field(min_length=1, max_length=200)
    version: int = Field(default=1, ge=1)
    example: bool = False  # Cases scored with an example go to the practice casebook.
    outcome: BinaryOutcome
    inputs: tuple[Input, ...]
    predictor: LinearPredictor
    links: tuple[LogisticLink, ...] = Field(min_length=1)
    base_rate: float = Field(gt=0, lt=1)
    bands: tuple[Band, ...] = Field(min_length=1, max_length=20)
    envelope: Envelope | None = None
    provenance: Provenance

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        starts = [band.start for band in self.bands]
        if starts[0] != 0 or any(low >= high for low, high in pairwise(starts)):
            raise ValueError("the bands must rise from 0")
        levels = {
            item.name: len(item.levels) if isinstance(item, CategoryInput) else 0
            for item in self.inputs
        }
        used = {(f.input, f.levels) for term in self.predictor.terms for f in term.features}
        if len(levels) != len(self.inputs) or used != set(levels.items()):
            raise ValueError("the terms do not fit the inputs")
        return self

    @cached_property
    def fingerprint(self) -> str:
        """Covers every number and word that a result can show."""
        # Without the defaults, so that a field added in a later release changes no fingerprint.
        content = self.model_dump(
            mode="json", exclude={"provenance", "version"}, exclude_defaults=True
        )
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def title(self) -> str:
        return f"{self.name}, version {self.version}"

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(band.start for band in self.bands[1:])

    @property
    def typical_case(self) -> dict[str, float]:
        return {item.name: item.typical for item in self.inputs}

    def input(self, name: str) -> Input:
        """The input with this column name or, failing that, this label."""
        matches = [item for item in self.inputs if item.name == name] or sorted(
            (i for i in self.inputs if fold(name) in map(fold, (i.name, i.label, i.title))),
            key=lambda item: fold(item.name) != fold(name),
        )
        if not matches:
            names = listed([item.name for item in self.inputs], most=30)
            raise UserError(f"This model has no input {quoted(name)}.", f"Its inputs are {names}.")
        return matches[0]

    def predict(self, cases: Cases) -> Risks:
        """One case or a million. A blank or impossible value gives NaN."""
        checked = {
            item.name: np.where(item.impossible(cases[item.name]), np.nan, cases[item.name])
            for item in self.inputs
        }
        with np.errstate(over="ignore", invalid="ignore"):
            return Risks(*map(self.risk_at, self.predictor.score_with_interval(checked)))

    def risk_at(self, score: Floats) -> Floats:
        for link in self.links:
            score = link.apply(score)
        # Rounded, so that arithmetic noise cannot put a risk of exactly 20% below a 20% threshold.
        return np.where(score > 1e-4, score.round(12), score)

    def score_at(self, risk: Floats) -> Floats:
        for link in reversed(self.links):
            risk = link.invert(risk)
        return risk

    def band_index(self, risk: Floats | float) -> Ints:
        return np.asarray(np.searchsorted(self.thresholds, risk, side="right"))

    def unusual(self, cases: Cases) -> Flags:
        if self.envelope is None:
            return np.zeros(size_of(cases), dtype=bool)
        return self.envelope.unusual(self.inputs, cases)
