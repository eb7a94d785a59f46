"""Everything that decides a fit, apart from the data."""

from typing import Literal

from pydantic import Field

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.model import BinaryOutcome

Missing = Literal["drop", "impute"]
Scheme = Literal["bootstrap", "cv"]
KNOTS = range(3, 8)


class Predictor(Frozen):
    column: str
    log_shift: float | None = None
    knots: int = 0
    # How the form asks for it. Blanks are filled in from the column.
    label: str = ""
    unit: str | None = None
    minimum: float | None = None
    maximum: float | None = None


class Recipe(Frozen):
    outcome: BinaryOutcome
    predictors: tuple[Predictor, ...]
    interactions: tuple[tuple[str, str], ...] = ()
    method: str = "logistic"
    missing: Missing | None = None  # Must be chosen when any row is incomplete.
    patient: str | None = None
    validation: Scheme | None = None  # None follows the rule in validation.py.
    resamples: int = Field(default=500, ge=2)
    seed: int = Field(default=1, ge=0)
