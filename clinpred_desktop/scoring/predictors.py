"""From inputs to a score, and from the score, link by link, to a risk."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Z95, Cases, Floats, expit, logit
from clinpred_desktop.scoring.terms import Term, column_spans, design_matrix

MOST_COEFFICIENTS = 1000


class LinearPredictor(Frozen):
    kind: Literal["linear"] = "linear"
    terms: tuple[Term, ...]
    coefficients: tuple[float, ...] = Field(max_length=MOST_COEFFICIENTS)  # The intercept first.
    covariance: tuple[tuple[float, ...], ...]

    @model_validator(mode="after")
    def _has_matching_sizes(self) -> Self:
        width = 1 + sum(term.width for term in self.terms)
        if {len(self.coefficients), len(self.covariance), *map(len, self.covariance)} != {width}:
            raise ValueError("the coefficients do not fit the terms")
        return self

    def score(self, cases: Cases) -> Floats:
        return design_matrix(self.terms, cases) @ np.array(self.coefficients)

    def score_with_interval(self, cases: Cases) -> tuple[Floats, Floats, Floats]:
        design = design_matrix(self.terms, cases)
        score = design @ np.array(self.coefficients)
        variance = np.einsum("ij,ij->i", design @ np.array(self.covariance), design)
        margin = Z95 * np.sqrt(np.maximum(variance, 0))
        return score, score - margin, score + margin

    def effect(self, term: int, cases: Cases) -> Floats:
        """What one term adds to the score."""
        coefficients = self.coefficients[column_spans(self.terms)[term]]
        return self.terms[term].columns(cases) @ np.array(coefficients)


class LogisticLink(Frozen):
    kind: Literal["logistic"] = "logistic"

    def apply(self, score: Floats) -> Floats:
        return expit(score)

    def invert(self, risk: Floats) -> Floats:
        return logit(risk)
