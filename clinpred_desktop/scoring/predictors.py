"""From inputs to scores: a row for each case, and a column for each that the outcome needs."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Cases, Floats, logit, stepped_covariances
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.packed import Packed
from clinpred_desktop.scoring.terms import Term, column_spans, design_matrix, width_of

if TYPE_CHECKING:
    from clinpred_desktop.scoring.trees import Trees

MOST_COEFFICIENTS = 1000
LeafScale = Literal["value", "cumulative", "ratios"]


class _OfTerms(Frozen):
    terms: tuple[Term, ...]

    @property
    def term_inputs(self) -> list[tuple[str, ...]]:
        return [term.inputs for term in self.terms]

    @property
    def levels(self) -> set[tuple[str, int]]:
        """Each input, and how many levels it is taken to have."""
        return {(feature.input, feature.levels) for term in self.terms for feature in term.features}


class LinearPredictor(_OfTerms):
    """One sum. Any further scores, for later levels or horizons, are `steps` away from it."""

    kind: Literal["linear"] = "linear"
    coefficients: tuple[float, ...] = Field(max_length=MOST_COEFFICIENTS)  # The intercept first.
    steps: tuple[float, ...] = ()

    @model_validator(mode="after")
    def _has_matching_sizes(self) -> Self:
        if len(self.coefficients) != width_of(self.terms):
            raise ValueError("the coefficients do not fit the terms")
        return self

    @property
    def score_count(self) -> int:
        return 1 + len(self.steps)

    @property
    def parameters(self) -> Floats:
        return np.array(self.coefficients + self.steps)

    def scores(self, cases: Cases) -> Floats:
        return self.scores_from(
            design_matrix(self.terms, cases) @ np.array(self.coefficients), cases
        )

    def scores_from(self, sums: Floats, _cases: Cases) -> Floats:
        return sums[:, None] + np.array((0, *self.steps))

    def score_covariances(self, cases: Cases, covariance: Floats) -> Floats:
        return stepped_covariances(design_matrix(self.terms, cases), covariance)

    def effect(self, term: int, cases: Cases) -> Floats:
        """What one term adds to the score."""
        coefficients = self.coefficients[column_spans(self.terms)[term]]
        return self.terms[term].columns(cases) @ np.array(coefficients)


class MultinomialPredictor(_OfTerms):
    """A sum of its own for each score."""

    kind: Literal["multinomial"] = "multinomial"
    coefficients: tuple[tuple[float, ...], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_matching_sizes(self) -> Self:
        if set(map(len, self.coefficients)) != {width_of(self.terms)}:
            raise ValueError("the coefficients do not fit the terms")
        return self

    @property
    def score_count(self) -> int:
        return len(self.coefficients)

    @property
    def parameters(self) -> Floats:
        return np.ravel(self.coefficients)

    def scores(self, cases: Cases) -> Floats:
        return design_matrix(self.terms, cases) @ np.array(self.coefficients).T

    def score_covariances(self, cases: Cases, covariance: Floats) -> Floats:
        design, count = design_matrix(self.terms, cases), self.score_count
        blocks = covariance.reshape(count, design.shape[1], count, -1)
        rows = [
            np.matvec((design @ b.reshape(len(b), -1)).reshape(len(design), count, -1), design)
            for b in blocks
        ]
        return np.stack(rows, axis=1)


class ForestPredictor(_OfTerms):
    """The mean of many trees, whose leaves hold a value or the share of each level."""

    kind: Literal["forest"] = "forest"
    packed: Packed
    scale: LeafScale
    # Every tree can agree, but no level is ever certain: each share is at least about this.
    floor: float = Field(gt=0, lt=0.5)

    @model_validator(mode="after")
    def _has_matching_sizes(self) -> Self:
        if self.trees.columns >= width_of(self.terms):
            raise ValueError("the trees do not fit the terms")
        return self

    @cached_property
    def trees(self) -> "Trees":
        from clinpred_desktop.scoring.trees import Trees

        return Trees.from_bytes(self.packed)

    @property
    def score_count(self) -> int:
        return self.trees.outputs - (self.scale != "value")

    def scores(self, cases: Cases) -> Floats:
        means = self.trees.mean(design_matrix(self.terms, cases)[:, 1:])
        return leaf_scores(means, self.scale, self.floor)


def leaf_scale(kind: str) -> LeafScale:
    """For this kind of outcome."""
    scales: dict[str, LeafScale] = {"number": "value", "unordered": "ratios"}
    return scales.get(kind, "cumulative")


def leaf_scores(means: Floats, scale: LeafScale, floor: float) -> Floats:
    if scale == "value":
        return means
    shares = (means + floor) / (means + floor).sum(axis=1, keepdims=True)
    if scale == "ratios":
        return np.log(shares[:, 1:] / shares[:, :1])
    return logit(shares[:, :0:-1].cumsum(axis=1)[:, ::-1])


Additive = LinearPredictor | MultinomialPredictor
Predictor = Annotated[Additive | ForestPredictor | FormulaPredictor, Field(discriminator="kind")]
