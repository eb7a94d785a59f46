"""How inputs become the columns of a regression. Fitting and scoring share this one coding."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Cases, Floats, size_of
from clinpred_desktop.scoring.inputs import MOST_LEVELS, CategoryInput, Input
from clinpred_desktop.values import number_text

MOST_SCALINGS = 5


class Scaling(Frozen):
    """One of an imported model's scalers. A tree's cut can turn on the last digit of the result."""

    centre: float = 0
    divisor: float = Field(default=1, gt=0)
    factor: float = Field(default=1, gt=0)
    offset: float = 0

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.divisor * self.factor + self.offset

    def invert(self, values: Floats) -> Floats:
        return (values - self.offset) / self.factor * self.divisor + self.centre


class Feature(Frozen):
    """One input, coded: dummies for its levels or bands; or the number, its log, or a spline."""

    input: str
    levels: int = Field(default=0, ge=0, le=MOST_LEVELS)
    log_shift: float | None = None
    knots: tuple[float, ...] = Field(default=(), max_length=20)  # On the log scale, if it has one.
    cuts: tuple[float, ...] = Field(default=(), max_length=MOST_LEVELS)  # Where bands start.
    # A finding has a dummy for its first level too, so that each is a log likelihood ratio.
    finding: bool = False
    # For an imported forest, whose trees split on scaled numbers, and on any level's dummy.
    scalings: tuple[Scaling, ...] = Field(default=(), max_length=MOST_SCALINGS)
    every_level: bool = False

    @model_validator(mode="after")
    def _has_one_usable_shape(self) -> Self:
        if self.knots and (len(self.knots) < 3 or np.diff(self.knots).min() <= 0):
            raise ValueError("a spline needs three or more rising knots")
        if self.cuts and (self.knots or self.levels or (np.diff(self.cuts) <= 0).any()):
            raise ValueError("bands need a plain number and rising cuts")
        if self.finding and not self.groups:
            raise ValueError("a finding needs levels or bands")
        return self

    @property
    def groups(self) -> int:
        """How many levels or bands it has."""
        return len(self.cuts) + 1 if self.cuts else self.levels

    @property
    def width(self) -> int:
        return max(self.groups - self._first_dummy, len(self.knots) - 1, 1)

    @property
    def _first_dummy(self) -> int:
        return 0 if self.finding or self.every_level else 1

    def transform(self, values: Floats) -> Floats:
        for scaling in self.scalings:
            values = scaling.apply(values)
        return values if self.log_shift is None else np.log(values + self.log_shift)

    def group_of(self, values: Floats) -> Floats:
        return np.searchsorted(self.cuts, values, "right") + 0 * values if self.cuts else values

    def columns(self, values: Floats) -> Floats:
        first = self._first_dummy
        if values.ndim == 2:  # An imputed category is a share of each level.
            return values[:, first:]
        if self.groups:
            # Multiplying keeps a blank as NaN, where a comparison would make it the reference.
            groups = self.group_of(values)[:, None]
            return (groups == np.arange(first, self.groups)) + 0 * groups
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


def width_of(terms: Sequence[Term]) -> int:
    return 1 + sum(term.width for term in terms)


def features_of(terms: Sequence[Term]) -> dict[str, Feature]:
    return {feature.input: feature for term in terms for feature in term.features}


def group_names(feature: Feature, item: Input) -> list[str]:
    """What its levels or bands are called."""
    if isinstance(item, CategoryInput):
        return list(item.levels)
    cuts = [number_text(cut, 8) for cut in feature.cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(cuts)]
    return [f"under {cuts[0]}", *between, f"{cuts[-1]} or more"]
