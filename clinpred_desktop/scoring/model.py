"""A model is data: what it asks, how it works out its figures, and where it came from."""

import hashlib
import json
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Z95, Cases, Flags, Floats, Ints, size_of
from clinpred_desktop.scoring.envelope import Envelope
from clinpred_desktop.scoring.estimate import Estimate, Figures
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.links import Link
from clinpred_desktop.scoring.outcomes import AnyOutcome, NumberOutcome, UnorderedOutcome
from clinpred_desktop.scoring.predictors import Predictor
from clinpred_desktop.scoring.provenance import Provenance
from clinpred_desktop.scoring.uncertainty import Covariance, Residuals, Stability
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted

MOST_BANDS = 20


class Status(StrEnum):
    """A clinic's view of a model. It is kept in the casebook, never in the model."""

    DRAFT = "draft"
    APPROVED = "approved"

    @property
    def text(self) -> str:
        return "Approved" if self is Status.APPROVED else "Draft, not approved"


class Band(Frozen):
    name: str = Field(min_length=1)
    # A figure equal to this is in the band. The lowest band has none, nor has an unordered level.
    start: float | None = None
    action: str = ""


class Model(Frozen):
    name: str = Field(min_length=1, max_length=200)
    version: int = Field(default=1, ge=1)
    example: bool = False  # Cases scored with an example go to the practice casebook.
    outcome: AnyOutcome
    inputs: tuple[Input, ...]
    predictor: Predictor
    links: tuple[Link, ...]
    covariance: Covariance | None = None  # Only where it gives intervals that cover.
    stability: Stability | None = None
    residuals: Residuals | None = None
    baseline: tuple[Estimate, ...] = Field(min_length=1)  # The figures with no predictors.
    bands: tuple[Band, ...] = Field(min_length=1, max_length=MOST_BANDS)
    envelope: Envelope | None = None
    provenance: Provenance

    @model_validator(mode="after")
    def _has_parts_that_fit(self) -> Self:
        levels = {
            item.name: len(item.levels) if isinstance(item, CategoryInput) else 0
            for item in self.inputs
        }
        used = {(f.input, f.levels) for term in self.predictor.terms for f in term.features}
        if len(levels) != len(self.inputs) or used != set(levels.items()):
            raise ValueError("the terms do not fit the inputs")
        outcome, number = self.outcome, isinstance(self.outcome, NumberOutcome)
        if (
            self.predictor.score_count != outcome.score_count
            or (number, number) != (self.residuals is not None, not self.links)
            or len(self.baseline) != (1 if number else len(outcome.names))
            or any(figure.estimate is None for figure in self.baseline)
        ):
            raise ValueError("the predictor does not fit the outcome")
        spreads = [self.covariance, self.stability and self.stability.spread]
        if not all(spread.fits(self.predictor) for spread in spreads if spread):
            raise ValueError("the uncertainty does not fit the predictor")
        return self

    @model_validator(mode="after")
    def _has_bands_that_fit(self) -> Self:
        cuts = self.thresholds
        if isinstance(self.outcome, UnorderedOutcome):
            fit = not cuts and tuple(band.name for band in self.bands) == self.outcome.levels
        else:
            limits = (-np.inf, np.inf) if isinstance(self.outcome, NumberOutcome) else (0, 1)
            rising = np.diff([limits[0], *cuts, limits[1]]).min() > 0
            fit = rising and self.bands[0].start is None and len(cuts) == len(self.bands) - 1
        if not fit:
            raise ValueError("the bands do not fit the outcome")
        return self

    @cached_property
    def fingerprint(self) -> str:
        """Covers every number and word that a result can show."""
        # Without the defaults, so that a field added in a later release changes no fingerprint.
        content = self.model_dump(
            mode="json", exclude={"provenance", "version"}, exclude_defaults=True, context={}
        )
        kinds = [part.kind for part in (self.outcome, self.predictor, *self.links)]
        return hashlib.sha256(json.dumps([kinds, content], sort_keys=True).encode()).hexdigest()

    @property
    def title(self) -> str:
        judged = " (predicts clinicians’ judgment)" * self.outcome.judgment
        return f"{self.name}, version {self.version}{judged}"

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(band.start for band in self.bands if band.start is not None)

    @property
    def base_rate(self) -> float:
        """The leading figure with no predictors. For a number, it is the mean."""
        return self.baseline[self.outcome.lead].estimate or 0.0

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

    def readings(self, cases: Cases) -> Floats:
        return self.outcome.readings(self.predictor.scores(cases))

    def figures(self, cases: Cases) -> Figures:
        """A row for each of one case or a million, and a column for each of the outcome's names.

        A blank or impossible value gives NaN.
        """
        checked = {
            item.name: np.where(item.impossible(cases[item.name]), np.nan, cases[item.name])
            for item in self.inputs
        }
        return self.unchecked_figures(checked)

    def unchecked_figures(self, cases: Cases) -> Figures:
        """Takes imputed cases too, in which a category can be a share of each level."""
        spread = self.covariance or (self.stability and self.stability.spread)
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self.predictor.scores(cases)
            readings = self.outcome.readings(scores)
            errors = np.full(readings.shape, np.nan)
            if spread:
                errors = spread.errors(self.predictor, self.outcome, cases, scores)
            if isinstance(self.outcome, NumberOutcome):
                return self._number_figures(self.outcome, self.figure_at(readings), errors)
            return Figures(*(self.figure_at(readings + z * errors) for z in (0, -Z95, Z95)))

    def predict(self, cases: Cases) -> Figures:
        """Each case's leading figure."""
        return self.leading(self.figures(cases))

    def leading(self, figures: Figures) -> Figures:
        return figures[np.arange(len(figures.estimate)), self.lead_of(figures.estimate)]

    def lead_of(self, estimates: Floats) -> Ints:
        """For each case, the column that its band rests on."""
        if isinstance(self.outcome, UnorderedOutcome):
            return estimates.argmax(axis=1)
        return np.full(len(estimates), self.outcome.lead)

    def bands_of(self, estimates: Floats) -> Ints:
        if isinstance(self.outcome, UnorderedOutcome):
            return self.lead_of(estimates)
        return self.band_index(estimates[:, self.outcome.lead])

    def figure_at(self, reading: Floats) -> Floats:
        for link in self.links:
            reading = link.apply(reading)
        # Rounded, so that arithmetic noise cannot put a risk of exactly 20% below a 20% threshold.
        # A risk next to 0 or 1 keeps all its digits, since its log odds depend on them.
        extreme = (abs(reading) <= 1e-4) | (bool(self.links) & (reading > 1 - 1e-5))
        return np.where(extreme, reading, reading.round(12))

    def estimates_at(self, readings: Floats) -> Floats:
        figures = self.figure_at(readings)
        if isinstance(self.outcome, NumberOutcome):
            return self._number_figures(self.outcome, figures, 0 * figures).estimate
        return figures

    def reading_at(self, figure: Floats) -> Floats:
        for link in reversed(self.links):
            figure = link.invert(figure)
        return figure

    def band_index(self, figure: Floats | float) -> Ints:
        return np.asarray(np.searchsorted(self.thresholds, figure, side="right"))

    def unusual(self, cases: Cases) -> Flags:
        if self.envelope is None:
            return np.zeros(size_of(cases), dtype=bool)
        return self.envelope.unusual(self.inputs, cases)

    def _number_figures(self, outcome: NumberOutcome, means: Floats, errors: Floats) -> Figures:
        assert self.residuals is not None
        margins = self.residuals.multiplier * errors
        columns = [
            (means, *self.residuals.interval(means, errors)),
            (means, means - margins, means + margins),
        ]
        if outcome.cutoff is not None:
            below = self.residuals.chance_below(outcome.cutoff, means, errors)
            columns.append((below if outcome.below else 1 - below, means * np.nan, means * np.nan))
        return Figures(*np.concatenate(columns, axis=2))
