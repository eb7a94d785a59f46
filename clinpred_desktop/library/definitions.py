"""A model written out as text: the bundled ones, and those that a user types in."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, ValidationError, field_validator

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import read_bytes
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.equation import Form, FormulaPredictor, Item, Stratum
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput, Spread
from clinpred_desktop.scoring.links import HazardLink, Link, LogisticLink, RateLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import BinaryOutcome, NumberOutcome, Outcome, SurvivalOutcome
from clinpred_desktop.scoring.provenance import Provenance, WorkedExample
from clinpred_desktop.scoring.rules import NO_BANDS, Band, BandRule, Caution
from clinpred_desktop.scoring.uncertainty import NORMAL_SCORES, Covariance, Residuals
from clinpred_desktop.scoring.units import Unit

SUFFIX = ".toml"
LARGEST_FILE = 2**20
# The time and memory that tomllib takes grow with the square of the parts in a dotted key.
_LONG_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){12}"""
PRIOR = "prior"  # The input, in percent, of a model that needs a base rate.
YES_NO = ("No", "Yes")
_LINKS: dict[str, tuple[Link, ...]] = {
    "logistic": (LogisticLink(),),
    "hazard": (HazardLink(),),
    "rate": (RateLink(),),
    "value": (),
}


class InputDefinition(Frozen):
    """A category if it has levels, a number if it has a range, and otherwise yes or no."""

    name: str = Field(min_length=1, max_length=100)
    label: str = ""
    help: str = ""
    aliases: tuple[str, ...] = ()
    asked_if: str = ""
    levels: tuple[str, ...] = ()
    unit: str = ""
    other_units: tuple[Unit, ...] = ()
    unit_required: bool = False
    whole: bool = False
    # Past these a value is refused. Past the usual range it is only queried.
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None
    below: float | None = None
    usual: tuple[float, float] | None = None
    typical: float | None = None

    def input(self) -> Input:
        said = self.model_dump(exclude_defaults=True, exclude={"usual", "typical"})
        said["label"] = self.label or self.name
        if self.levels or (not self.usual and said.keys() <= CategoryInput.model_fields.keys()):
            levels = self.levels or YES_NO
            return CategoryInput.model_validate(
                said | {"levels": levels, "counts": [0] * len(levels)}
            )
        low, high = self.usual or (self.minimum, self.maximum)
        if low is None or high is None or low >= high:
            raise UserError(f"{said['label']} has no range.", "Give its lowest and highest values.")
        return NumberInput(**said, seen=Spread.between(low, high, self.typical, whole=self.whole))


class Definition(Frozen):
    name: str
    citation: str = Field(min_length=1)
    specialty: str = ""
    population: str = ""
    checked: str = ""
    caveats: tuple[str, ...] = ()
    # What it predicts: an event by a `horizon` in words, by `horizons` in time, or as a `rate`;
    # or else the number that it `measures`.
    happens: str = ""
    horizon: str = ""
    horizons: tuple[float, ...] = ()
    time_unit: str = ""
    rate: bool = False
    measures: str = ""
    unit: str = ""
    base_rate: float | None = Field(default=None, gt=0, lt=1)
    residual_sd: float | None = Field(default=None, gt=0)

    inputs: tuple[InputDefinition, ...] = Field(max_length=200)
    form: Form = "equation"
    strata: tuple[Stratum, ...] = Field(default_factory=lambda: (Stratum(),))
    variables: dict[str, str] = Field(default_factory=dict)
    terms: tuple[Item, ...]
    score: str = ""
    results: tuple[str, ...]
    bounds: tuple[str, str] | None = None
    bounds_name: str = "95% interval"
    covariance: tuple[tuple[float, ...], ...] | None = None  # Of the terms' coefficients.

    bands: tuple[Band, ...] = ()
    bands_on_score: bool = False
    band_rules: tuple[BandRule, ...] = ()
    band_source: str = ""
    cautions: tuple[Caution, ...] = ()
    examples: tuple[WorkedExample, ...] = Field(default=(), max_length=50)

    @field_validator("terms", mode="before")
    @classmethod
    def _from_rows(cls, terms: Any) -> Any:
        """A term can be a row, of its formula and its coefficients. One with none counts once."""

        def term(given: Any) -> Any:
            if isinstance(given, list) and given:
                return {"formula": given[0], "coefficients": given[1:] or [1]}
            return {"coefficients": [1]} | given if isinstance(given, dict) else given

        return [term(given) for given in terms] if isinstance(terms, list) else terms

    def model(self, method: str, created: datetime) -> Model:
        inputs = [one.input() for one in self.inputs]
        outcome, scale = self._outcome()
        count = len(self.strata)
        predictor = FormulaPredictor(
            form=self.form,
            levels={i.name: i.levels if isinstance(i, CategoryInput) else () for i in inputs},
            strata=self.strata,
            variables=list(self.variables.items()),
            items=[
                t.replace(coefficients=t.coefficients * count) if len(t.coefficients) == 1 else t
                for t in self.terms
            ],
            score=self.score,
            results=self.results,
            scale=scale,
            bounds=self.bounds,
            bounds_name=self.bounds_name,
        )
        sd, yes_no = (
            self.residual_sd,
            {i.name: YES_NO[0] for i in inputs if getattr(i, "levels", ()) == YES_NO},
        )
        return Model(
            name=self.name,
            outcome=outcome,
            inputs=inputs,
            predictor=predictor,
            links=_LINKS[scale],
            covariance=self._covariance(),
            residuals=Residuals(quantiles=(sd * NORMAL_SCORES).tolist(), sd=sd) if sd else None,
            baseline=[Estimate(estimate=self.base_rate)] if self.base_rate else [],
            bands=self.bands or [Band(name=NO_BANDS)],
            bands_on_score=self.bands_on_score,
            band_rules=self.band_rules,
            band_source=self.band_source,
            cautions=self.cautions,
            provenance=Provenance(
                created=created,
                method=method,
                source=self.citation,
                specialty=self.specialty,
                checked=self.checked,
                caveats=self.caveats,
                # In an example, a factor that is not named is absent.
                examples=[e.replace(values=yes_no | e.values) for e in self.examples],
            ),
        )

    def _outcome(self) -> tuple[Outcome, Any]:
        if self.measures:
            return NumberOutcome(
                column="outcome", label=self.measures, unit=self.unit, population=self.population
            ), "value"
        if not self.happens:
            raise UserError(
                "It does not say what it predicts.", "Give what happens, or what it measures."
            )
        words: dict[str, Any] = {
            "column": "outcome",
            "events": ["Yes"],
            "happens": self.happens,
            "population": self.population,
        }
        if self.rate:
            return SurvivalOutcome(
                **words, time="time", unit="years", horizons=[1], rate=True
            ), "rate"
        if self.horizons:
            return SurvivalOutcome(
                **words, time="time", unit=self.time_unit, horizons=self.horizons
            ), "hazard"
        return BinaryOutcome(**words, horizon=self.horizon), "logistic"

    def _covariance(self) -> Covariance | None:
        if self.covariance is None:
            return None
        if len(self.strata) > 1 or self.results not in (("expit(sum)",), ("sum",)) or self.horizons:
            raise UserError(
                "A covariance can be used only with one logistic or linear equation.",
                "Leave it out. With a baseline survival, it would miss the baseline's own "
                "uncertainty.",
            )
        return checked_covariance(self.covariance, len(self.terms))


def checked_covariance(rows: Sequence[Sequence[float]], size: int) -> Covariance:
    if {len(rows), *map(len, rows)} != {size}:
        raise UserError(
            f"The covariance is not {size} by {size}.",
            "Give a row and a column for each term, in order.",
        )
    matrix = np.array(rows)
    scale = np.sqrt(np.abs(matrix.diagonal())).clip(min=1e-150)
    with np.errstate(all="ignore"):
        correlation = matrix / scale / scale[:, None]
    sound = np.abs(correlation).max() < 1.01 and np.allclose(correlation, correlation.T, atol=0.01)
    if not sound or np.linalg.eigvalsh(correlation).min() < -1e-3:
        raise UserError(
            "That is not a covariance matrix.",
            "Check that it is symmetric, and has enough digits.",
        )
    return Covariance.of(matrix)


@contextmanager
def faults_named(name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        place = " › ".join(
            str(part + 1 if isinstance(part, int) else part) for part in problem["loc"]
        )
        why = problem["msg"].removeprefix("Value error, ")
        raise UserError(
            f"{name} cannot be used: {place and f'at {place}, '}{why[:1].lower()}{why[1:]}.",
            "Correct it.",
        ) from None


def load(path: Path, method: str = "typed-in") -> Model:
    """Its worked examples are not checked here."""
    try:
        text = read_bytes(path, LARGEST_FILE).decode("utf-8-sig")
        if re.search(_LONG_KEY, text):
            raise ValueError("a key has too many parts")
        given = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path.name} is not TOML text ({error}).", "Correct it, and save it as UTF-8."
        ) from None
    with faults_named(path.name):
        return Definition.model_validate(given).model(
            method, datetime.now(UTC).replace(microsecond=0)
        )
