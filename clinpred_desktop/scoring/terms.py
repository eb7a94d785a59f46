"""How inputs become the columns of a regression. Fitting and scoring share this one coding."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Cases, Floats, size_of
from clinpred_desktop.scoring.inputs import MOST_LEVELS


class Feature(Frozen):
    """One input, coded: dummies for a category; else the number, its log, or a spline of either."""

    input: str
    levels: int = Field(default=0, ge=0, le=MOST_LEVELS)
    log_shift: float | None = None
    knots: tuple[float, ...] = ()  # On the log scale, where there is a log.

    @model_validator(mode="after")
    def _has_usable_knots(self) -> Self:
        if self.knots and (len(self.knots) < 3 or np.diff(self.knots).min() <= 0):
            raise ValueError("a spline needs three or more rising knots")
        return self

    @property
    def width(self) -> int:
        return max(self.levels - 1, len(self.knots) - 1, 1)

    def transform(self, values: Floats) -> Floats:
        return values if self.log_shift is None else np.log(values + self.log_shift)

    def columns(self, values: Floats) -> Floats:
        if values.ndim == 2:  # An imputed category is a share of each level.
            return values[:, 1:]
        if self.levels:
            # Multiplying keeps a blank as NaN, where a comparison would make it the reference.
            return (values[:, None] == np.arange(1, self.levels)) + 0 * values[:, None]
        scaled = self.transform(values)
        return spline_basis(scaled, self.knots) if self.knots else scaled[:, None]


class Term(Frozen):
    """A main effect, or the product of two features."""

    features: tuple[Feature, ...] = Field(min_length=1, max_length=2)

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(feature.input for feature in self.features)

    @property
    def width(self) -> int:
        return math.prod(feature.width for feature in self.features)

    def columns(self, cases: Cases) -> Floats:
        first, *others = (feature.columns(cases[feature.input]) for feature in self.features)
        for other in others:
            first = (other[:, :, None] * first[:, None, :]).reshape(len(first), self.width)
        return first


def spline_basis(x: Floats, knots: Sequence[float]) -> Floats:
    """A restricted cubic spline: x, then one cubic for each knot but the last two."""
    k = np.asarray(knots)
    past = np.maximum(x[:, None] - k, 0)
    cubes = past * past * past  # Several times as fast as a power.
    # These multiples of the last two cubes cancel all curvature beyond the last knot.
    tail = cubes[:, -2:-1] * (k[-1] - k[:-2]) - cubes[:, -1:] * (k[-2] - k[:-2])
    cubics = (cubes[:, :-2] - tail / (k[-1] - k[-2])) / (k[-1] - k[0]) ** 2
    return np.column_stack([x, cubics])


def design_matrix(terms: Sequence[Term], cases: Cases, rows: int | None = None) -> Floats:
    ones = np.ones((size_of(cases) if rows is None else rows, 1))
    return np.hstack([ones, *(term.columns(cases) for term in terms)])


def column_spans(terms: Sequence[Term]) -> list[slice]:
    """Where each term lies in the design matrix, whose first column is the intercept."""
    ends = np.cumsum([1, *(term.width for term in terms)]).tolist()
    return [slice(start, end) for start, end in pairwise(ends)]
