"""Everything that decides a fit, apart from the data."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.outcomes import AnyOutcome

Missing = Literal["drop", "impute"]
Scheme = Literal["bootstrap", "out-of-bag", "cv", "loo", "site", "time"]
KNOTS = range(3, 8)
REFITS = 200


class Predictor(Frozen):
    column: str
    log_shift: float | None = None
    knots: int = 0
    # How the form asks for it. Blanks are filled in from the column.
    label: str = ""
    unit: str | None = None
    minimum: float | None = None
    maximum: float | None = None


class Validation(Frozen):
    """Whatever is None follows the rules in splits.py."""

    scheme: Scheme | None = None
    folds: int | None = Field(default=None, ge=2, le=100)
    repeats: int | None = Field(default=None, ge=1, le=100)
    resamples: int | None = Field(default=None, ge=2, le=100_000)
    column: str | None = None  # Of sites, or of dates.
    test_share: float = Field(default=0, ge=0, le=0.5)


class Tuning(Frozen):
    """What to search among. An empty list stands for the usual grid."""

    penalties: tuple[PositiveFloat, ...] = Field(default=(), max_length=200)
    mix: float = Field(default=0.5, gt=0, lt=1)  # The elastic net's share of LASSO.
    widths: tuple[PositiveInt, ...] = Field(default=(), max_length=10)
    node_sizes: tuple[PositiveInt, ...] = Field(default=(2,), min_length=1, max_length=10)
    leaves: tuple[PositiveInt, ...] = Field(default=(5, 20), min_length=1, max_length=10)
    trees: int = Field(default=500, ge=50, le=2000)
    folds: int | None = Field(default=None, ge=2, le=20)  # None is 10, or out of bag for a forest.
    repeats: int = Field(default=1, ge=1, le=10)


class Recipe(Frozen):
    outcome: AnyOutcome
    predictors: tuple[Predictor, ...]
    interactions: tuple[tuple[str, str], ...] = ()
    method: str | None = None  # None is the plain regression for the outcome.
    missing: Missing | None = None  # Must be chosen when any row is incomplete.
    patient: str | None = None
    base_rate: float | None = Field(default=None, gt=0, lt=1)  # The true one, for case-control.
    validation: Validation = Field(default_factory=Validation)
    tuning: Tuning = Field(default_factory=Tuning)
    # For stability. None is REFITS or, for a forest, a few quick ones.
    refits: int | None = Field(default=None, ge=20, le=1000)
    seed: int = Field(default=1, ge=0)

    def without(self, columns: Iterable[str]) -> "Recipe":
        gone = set(columns)
        return self.replace(
            predictors=[p for p in self.predictors if p.column not in gone],
            interactions=[pair for pair in self.interactions if gone.isdisjoint(pair)],
        )
