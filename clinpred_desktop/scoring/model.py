"""A model is data: what it asks, how it works out its figures, and where it came from."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Z95, Cases, Flags, Floats, Ints, repeated, size_of
from clinpred_desktop.scoring.consistency import check_parts
from clinpred_desktop.scoring.envelope import Envelope
from clinpred_desktop.scoring.equation import SCORE, FormulaPredictor
from clinpred_desktop.scoring.estimate import Estimate, Figures
from clinpred_desktop.scoring.formulas import compiled
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.links import Link
from clinpred_desktop.scoring.outcomes import (
    AnyOutcome,
    NumberOutcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.predictors import Predictor
from clinpred_desktop.scoring.provenance import Provenance
from clinpred_desktop.scoring.rules import NO_BANDS, Band, BandRule, Caution, Rescale
from clinpred_desktop.scoring.syntax import parse
from clinpred_desktop.scoring.uncertainty import Covariance, Residuals, Stability
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted

MOST_BANDS = 20


class Model(Frozen):
    name: str = Field(min_length=1, max_length=200)
    version: int = Field(default=1, ge=1)
    example: bool = False  # Cases scored with an example go to the practice casebook.
    outcome: AnyOutcome
    inputs: tuple[Input, ...]
    predictor: Predictor
    adjustments: tuple[Rescale, ...] = Field(default=(), max_length=100)
    links: tuple[Link, ...]
    covariance: Covariance | None = None  # Only where it gives intervals that cover.
    stability: Stability | None = None
    residuals: Residuals | None = None
    baseline: tuple[Estimate, ...] = ()  # The figures with no predictors, where they are known.
    bands: tuple[Band, ...] = Field(min_length=1, max_length=MOST_BANDS)
    bands_on_score: bool = False
    band_rules: tuple[BandRule, ...] = Field(default=(), max_length=100)
    band_source: str = ""  # Who set them, when, and why.
    cautions: tuple[Caution, ...] = Field(default=(), max_length=100)
    envelope: Envelope | None = None
    provenance: Provenance

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        check_parts(self)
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
    def starts(self) -> tuple[float, ...]:
        return tuple(band.start for band in self.bands if band.start is not None)

    @property
    def has_bands(self) -> bool:
        return self.bands[0].name != NO_BANDS

    @property
    def thresholds(self) -> tuple[float, ...]:
        """On the leading figure."""
        return () if self.bands_on_score else self.starts

    @property
    def base_rate(self) -> float:
        """The leading figure with no predictors: for a number, the mean. 0 if it is not known."""
        return (self.baseline[self.outcome.lead].estimate or 0.0) if self.baseline else 0.0

    @property
    def is_number(self) -> bool:
        return self.outcome.kind == "number"

    @property
    def is_rate(self) -> bool:
        return isinstance(self.outcome, SurvivalOutcome) and self.outcome.rate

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

    def holds(self, condition: str, cases: Cases) -> Floats:
        """1 where it does, 0 where it does not, and NaN where that cannot be told."""
        predictor, names = self.predictor, parse(condition).names
        if isinstance(predictor, FormulaPredictor) and not cases.keys() >= set(names):
            cases = {**cases, **predictor.values(cases)}
        levels = {item.name: item.levels for item in self.inputs if isinstance(item, CategoryInput)}
        # An imputed category is a share of each level, and a rule goes by the likeliest.
        cases = {n: v.argmax(axis=1) + 0.0 if v.ndim == 2 else v for n, v in cases.items()}
        found = compiled(condition, {name: levels.get(name, ()) for name in cases})(cases)
        return np.sign(np.abs(found)) + np.zeros(size_of(cases))

    def completed(self, cases: Cases) -> dict[str, Floats]:
        """With a stand-in for what is not asked, and the blanks that the model itself fills."""
        whole = dict(cases)
        for item in self.inputs:
            if item.fill is not None:
                whole[item.name] = np.where(np.isnan(whole[item.name]), item.fill, whole[item.name])
            if item.asked_if:
                whole[item.name] = np.where(
                    self.holds(item.asked_if, whole) == 0, item.typical, whole[item.name]
                )
        return whole

    def adjusted(self, scores: Floats, cases: Cases) -> tuple[Floats, Floats]:
        """After any updates; and the errors from the last that applies, NaN where none does."""
        errors = np.full(scores.shape, np.nan)
        for rescale in self.adjustments:
            holds = self.holds(rescale.when, cases)[:, None] if rescale.when else np.ones((1, 1))
            errors = np.where(holds == 1, rescale.errors(scores), errors)
            scores = np.where(holds == 1, rescale.apply(scores), scores + 0 * holds)
        return scores, errors

    def scores(self, cases: Cases) -> Floats:
        return self.adjusted(self.predictor.scores(cases), cases)[0]

    def readings(self, cases: Cases) -> Floats:
        return self.outcome.readings(self.scores(cases))

    def points(self, cases: Cases) -> Floats | None:
        """The score that the clinician is shown, for a model that has one."""
        predictor = self.predictor
        return (
            predictor.values(cases)[SCORE]
            if isinstance(predictor, FormulaPredictor) and predictor.score
            else None
        )

    def figures(self, cases: Cases) -> Figures:
        """A row for each of one case or a million, and a column for each of the outcome's names.

        A blank or impossible value gives NaN.
        """
        whole = self.completed(cases)
        checked = {
            item.name: np.where(item.impossible(whole[item.name]), np.nan, whole[item.name])
            for item in self.inputs
        }
        return self.unchecked_figures(checked)

    def unchecked_figures(self, cases: Cases) -> Figures:
        """Takes imputed cases too, in which a category can be a share of each level."""
        predictor, spread = (
            self.predictor,
            self.covariance or (self.stability and self.stability.spread),
        )
        with np.errstate(over="ignore", invalid="ignore"):
            own = predictor.scores(cases)
            scores, errors = self.adjusted(own, cases)
            readings, untouched = self.outcome.readings(scores), scores == own
            if spread:
                first = spread.errors(predictor, self.outcome, cases, own)
                if errors.shape != first.shape:  # Levels have more readings than scores.
                    errors, untouched = np.full(first.shape, np.nan), untouched[:, :1]
                errors = np.where(untouched, first, errors) if self.adjustments else first
            errors = errors if errors.shape == readings.shape else np.full(readings.shape, np.nan)
            if isinstance(self.outcome, NumberOutcome):
                return self._number_figures(self.outcome, self.figure_at(readings), errors)
            lower, upper = readings - Z95 * errors, readings + Z95 * errors
            if isinstance(predictor, FormulaPredictor) and predictor.bounds:
                lower, upper = np.where(
                    untouched, predictor.score_bounds(cases).T[..., None], [lower, upper]
                )
            return Figures(*map(self.figure_at, (readings, lower, upper)))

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

    def bands_of(self, estimates: Floats, cases: Cases | None = None) -> Ints:
        """Bands that have rules, or that are on the score, need the `cases`."""
        if isinstance(self.outcome, UnorderedOutcome):
            return self.lead_of(estimates)
        points = self.points(cases) if self.bands_on_score and cases is not None else None
        values = (
            estimates[:, self.outcome.lead] if points is None else points + np.zeros(len(estimates))
        )
        bands = np.searchsorted(self.starts, values, "right")
        for rule in reversed(self.band_rules) if cases is not None else ():
            own = np.searchsorted(rule.starts, values, "right")
            bands = np.where(self.holds(rule.when, cases or {}) == 1, own, bands)
        return bands

    def for_patient(self, known: Mapping[str, float]) -> "Model":
        """With the bands that hold for this patient. It is for showing, and not for recording."""
        if not self.band_rules:
            return self
        cases = repeated(dict.fromkeys(self.typical_case, np.nan) | dict(known), 1)
        holding = (self.holds(rule.when, cases)[0] == 1 for rule in self.band_rules)
        return next(
            (model for model, holds in zip(self._by_rule, holding, strict=True) if holds), self
        )

    @cached_property
    def _by_rule(self) -> list["Model"]:
        return [
            self.replace(
                bands=[
                    band.replace(start=start)
                    for band, start in zip(self.bands, (None, *rule.starts), strict=True)
                ],
                band_rules=(rule,),
            )
            for rule in self.band_rules
        ]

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
        if self.residuals is None:  # A typed-in or imported model may not know its errors.
            return Figures(*np.concatenate([(means, means * np.nan, means * np.nan)] * 2, axis=2))
        margins = self.residuals.multiplier * errors
        columns = [
            (means, *self.residuals.interval(means, errors)),
            (means, means - margins, means + margins),
        ]
        if outcome.cutoff is not None:
            below = self.residuals.chance_below(outcome.cutoff, means, errors)
            columns.append((below if outcome.below else 1 - below, means * np.nan, means * np.nan))
        return Figures(*np.concatenate(columns, axis=2))
