"""A model as a paper prints it: a sum of terms, and a formula that turns the sum into a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import (
    Cases,
    Floats,
    Ints,
    safe_logit,
    size_of,
    stepped_covariances,
)
from clinpred_desktop.scoring.formulas import Formula, Levels, compiled
from clinpred_desktop.scoring.links import HazardLink
from clinpred_desktop.scoring.outcomes import MOST_HORIZONS
from clinpred_desktop.scoring.syntax import parse
from clinpred_desktop.scoring.terms import Term

SUM, SCORE = "sum", "score"
Form = Literal["equation", "points", "ratios"]  # For ratios, each term is the log of one.
_MOST = 300
_STRATUM = ""  # No formula can use this name.


def numbers_in(*formulas: str) -> set[float]:
    nodes = [parse(formula) for formula in formulas]
    for node in nodes:
        nodes.extend(node.parts)
    return {float(node.text) for node in nodes if node.kind == "number"}


class Item(Frozen):
    """A term of the sum."""

    formula: str
    coefficients: tuple[float, ...] = Field(min_length=1)  # One for each stratum.
    label: str = ""


class Stratum(Frozen):
    name: str = ""
    when: str = "1"  # A case is in the first stratum for which this holds.
    constants: dict[str, float] = Field(default_factory=dict, max_length=_MOST)


class FormulaPredictor(Frozen):
    kind: Literal["formula"] = "formula"
    form: Form = "equation"
    # Of each input; none for a number.
    levels: dict[str, tuple[str, ...]] = Field(max_length=_MOST)
    strata: tuple[Stratum, ...] = Field(default=(Stratum(),), min_length=1, max_length=24)
    # In order, so that each can use those before it.
    variables: tuple[tuple[str, str], ...] = Field(default=(), max_length=_MOST)
    items: tuple[Item, ...] = Field(max_length=_MOST)
    score: str = ""  # One that the clinician is shown, as a formula of the sum.
    # For each horizon: a risk from 0 to 1, a rate for each person-year, or a number.
    results: tuple[str, ...] = Field(min_length=1, max_length=MOST_HORIZONS)
    scale: Literal["logistic", "hazard", "rate", "value"]
    bounds: tuple[str, str] | None = None  # Of the one result.
    bounds_name: str = "95% interval"

    terms: ClassVar[tuple[Term, ...]] = ()  # It has none of a fitted model's.

    @model_validator(mode="after")
    def _can_be_worked_out(self) -> Self:
        names = [
            *self.levels,
            *self.strata[0].constants,
            *(name for name, _ in self.variables),
            SUM,
            SCORE,
        ]
        if len(set(names)) < len(names):
            raise ValueError(f"{max(names, key=names.count)} is the name of two things")
        if any(
            stratum.constants.keys() != self.strata[0].constants.keys() for stratum in self.strata
        ):
            raise ValueError("every stratum needs the same constants")
        if any(len(item.coefficients) != len(self.strata) for item in self.items):
            raise ValueError("every term needs one coefficient for each stratum")
        if self.bounds and len(self.results) > 1:
            raise ValueError("bounds are for a single result")
        self.figures_from(
            np.zeros(1), dict.fromkeys(self.levels, np.zeros(1)), self.results + (self.bounds or ())
        )
        self.columns(dict.fromkeys(self.levels, np.zeros(1)))
        return self

    @property
    def score_count(self) -> int:
        return len(self.results)

    @property
    def parameters(self) -> Floats:
        """A covariance is of these. It suits one stratum, whose scores are steps from the sum."""
        return np.array(
            [*(item.coefficients[0] for item in self.items), *[0.0] * (self.score_count - 1)]
        )

    @property
    def term_inputs(self) -> list[tuple[str, ...]]:
        return [self.inputs_of(item.formula) for item in self.items]

    @cached_property
    def settings(self) -> tuple[str, ...]:
        """The inputs that choose the stratum, or that reach the result by another way."""
        scored = any(SCORE in parse(result).names for result in self.results)
        whens = [stratum.when for stratum in self.strata]
        return self.inputs_of(*whens, *self.results, *[self.score or SUM] * scored)

    def inputs_of(self, *formulas: str) -> tuple[str, ...]:
        wanted = self._names_behind(*formulas)
        return tuple(name for name in self.levels if name in wanted)

    def _names_behind(self, *formulas: str) -> set[str]:
        wanted = {name for formula in formulas for name in parse(formula).names}
        for name, formula in reversed(self.variables):
            wanted |= set(parse(formula).names) if name in wanted else set()
        return wanted

    @cached_property
    def _term_variables(self) -> list[list[tuple[str, str]]]:
        behind = (self._names_behind(item.formula) for item in self.items)
        return [[pair for pair in self.variables if pair[0] in names] for names in behind]

    def numbers_beside(self, name: str) -> set[float]:
        """Those in the formulas that use an input. It is clamped or cut at some of them."""
        formulas = [*(formula for _, formula in self.variables), *(i.formula for i in self.items)]
        return numbers_in(*(formula for formula in formulas if name in parse(formula).names))

    def stratum_of(self, cases: Cases) -> Ints:
        """-1 for a case that is in none."""
        found = np.full(size_of(cases), -1)
        for index, stratum in reversed(list(enumerate(self.strata))):
            holds = self._value(stratum.when, {name: cases[name] for name in self.levels})
            found = np.where(np.isnan(holds), -1, np.where(holds != 0, index, found))
        return found

    def columns(self, cases: Cases) -> Floats:
        return self._columns(self._named(cases))

    def contributions(self, cases: Cases) -> Floats:
        """What each term adds to the sum."""
        return self._contributions(self._named(cases))

    def _contributions(self, named: Cases) -> Floats:
        table = np.array([[*item.coefficients, np.nan] for item in self.items]).reshape(
            len(self.items), len(self.strata) + 1
        )
        return self._columns(named) * table.T[named[_STRATUM].astype(int)]

    def contribution(self, index: int, stratum: int, cases: Cases) -> Floats:
        """Of one term, with nothing worked out that it does not need."""
        item, constants = self.items[index], self.strata[stratum].constants
        named = {**cases, **{name: np.array(value) for name, value in constants.items()}}
        for name, formula in self._term_variables[index]:
            named[name] = self._value(formula, named)
        coefficient = np.nan if stratum < 0 else item.coefficients[stratum]
        return coefficient * self._value(item.formula, named)

    def sums(self, cases: Cases) -> Floats:
        return self.values(cases)[SUM]

    def values(self, cases: Cases, sums: Floats | None = None) -> dict[str, Floats]:
        """Everything that has a name, the score included."""
        named = self._named(cases)
        if sums is None:
            sums = self._contributions(named).sum(axis=1)
            sums = np.where(np.isfinite(sums), sums, np.nan)
        named[SUM] = sums
        return named | {SCORE: self._value(self.score or SUM, named) + 0 * sums}

    def figures_from(self, sums: Floats | None, cases: Cases, formulas: Sequence[str]) -> Floats:
        """With no `sums`, from the cases' own."""
        values = self.values(cases, sums)
        return np.column_stack([self._value(one, values) + 0 * values[SUM] for one in formulas])

    def scores(self, cases: Cases) -> Floats:
        return self._as_scores(self.figures_from(None, cases, self.results))

    def scores_from(self, sums: Floats, cases: Cases) -> Floats:
        return self._as_scores(self.figures_from(sums, cases, self.results))

    def score_bounds(self, cases: Cases) -> Floats:
        assert self.bounds is not None
        return self._as_scores(self.figures_from(None, cases, self.bounds))

    def score_covariances(self, cases: Cases, covariance: Floats) -> Floats:
        return stepped_covariances(self.columns(cases), covariance)

    def _as_scores(self, figures: Floats) -> Floats:
        if self.scale == "value":
            return np.where(np.isfinite(figures), figures, np.nan)
        # A formula that gives an impossible risk gives none at all.
        possible = (figures >= 0) & (figures <= (1e6 if self.scale == "rate" else 1))
        figures = np.where(possible, figures, np.nan).clip(min=1e-15)
        if self.scale == "rate":
            return np.log(figures)
        return (
            safe_logit(figures)
            if self.scale == "logistic"
            else HazardLink().invert(figures.clip(max=1 - 1e-15))
        )

    def _named(self, cases: Cases) -> dict[str, Floats]:
        named = {name: cases[name] for name in self.levels}
        strata = self.stratum_of(cases)
        for name in self.strata[0].constants:
            named[name] = np.array([*(stratum.constants[name] for stratum in self.strata), np.nan])[
                strata
            ]
        for name, formula in self.variables:
            named[name] = self._value(formula, named)
        return named | {_STRATUM: strata.astype(float)}

    def _columns(self, named: Cases) -> Floats:
        columns = np.empty((len(named[_STRATUM]), len(self.items)))
        for index, item in enumerate(self.items):
            columns[:, index] = self._value(item.formula, named)
        return columns

    def _value(self, formula: str, named: Cases) -> Floats:
        key = formula, len(named)
        if key not in self._compiled.formulas:
            levels: Levels = {name: self.levels.get(name, ()) for name in named if name}
            self._compiled.formulas[key] = compiled(formula, levels)
        return self._compiled.formulas[key](named)

    @cached_property
    def _compiled(self) -> "_Cache":
        return _Cache()


@dataclass
class _Cache:
    formulas: dict[tuple[str, int], Formula] = field(default_factory=dict, compare=False)
