"""The points nomogram as geometry. The screen, the PDF and the workbook all draw this."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, repeated
from clinpred_desktop.scoring.axes import Axis, Case, monotone, sloping, steps_along, ticks_along
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.sums import Sum
from clinpred_desktop.scoring.terms import Feature, features_of, group_names
from clinpred_desktop.scoring.ticks import round_ticks
from clinpred_desktop.values import number_text

__all__ = ["Axis", "Case", "Nomogram"]

_MOST_AXES = 200  # For one input, when several interactions multiply.
_RISK_TICKS = (
    50, 10, 90, 1, 99, 5, 20, 80, 30, 70, 95, 2, 40, 60, 0.1, 0.5, 0.2, 15, 25, 3, 35, 45,
)  # fmt: skip


@dataclass
class _Scale:
    """The share of the score that is read off one input's axes."""

    input: Input
    given: list[Input] = field(default_factory=list)
    # Each part is a term, its sign, and any input of it that is held at its typical value.
    parts: list[tuple[int, int, Case]] = field(default_factory=list)
    zero: float = 0.0

    def take(self, part: tuple[int, int, Case], others: Sequence["_Scale"]) -> None:
        self.parts.append(part)
        self.given += [other.input for other in others if other.input not in self.given]


class Nomogram:
    """Each scale starts at its lowest risk, and the widest spans 100 points."""

    def __init__(
        self, model: Model, grids: Mapping[str, Floats] | None = None, case: Case | None = None
    ) -> None:
        """`case` picks the stratum, and the bands, where they differ between patients."""
        self.model, self._sum = model.for_patient(case or {}), Sum(model, case or {})
        self.caption = self._sum.caption
        self._features = features_of(model.predictor.terms)
        self._ticks = {item.name: ticks_along(item) for item in model.inputs}
        self._grids = {
            item.name: np.array(sorted({*_values(model, item), *self._ticks[item.name]}))
            for item in model.inputs
        } | dict(grids or {})
        for name, feature in self._features.items():
            if feature.cuts:  # One value stands for each band.
                self._ticks[name] = (float(model.input(name).grid(2)[0]), *feature.cuts)
                self._grids[name] = np.array(self._ticks[name])
        self._scales = _share_out(model, self._sum.terms)
        spans = []
        for scale in self._scales:
            effects = self._along(scale, *_conditions(scale, fine=True))
            scale.zero = float(np.min(effects))
            spans.append(float(np.ptp(effects)))
        self.points_per_unit = 100 / (max(spans, default=0) or 1)
        self.score_at_zero = self._sum.constant + sum(scale.zero for scale in self._scales)
        self.most_points = sum(spans) * self.points_per_unit
        self._latest: dict[str, tuple[list[dict[str, float]], list[Axis]]] = {}

    def axes(self, case: Case | None = None) -> list[Axis]:
        """An input that interacts with a number gets its axis for the case's own value of it."""
        axes = []
        for scale in self._scales:
            name, wanted = scale.input.name, self._conditions_for(scale, case)
            if name not in self._latest or self._latest[name][0] != wanted:
                made = [axis for given in wanted for axis in self._axes(scale, given)]
                self._latest[name] = wanted, made
            axes += self._latest[name][1]
        return axes

    def _conditions_for(self, scale: _Scale, case: Case | None) -> list[dict[str, float]]:
        # A published equation has too many interactions to show the axes that are not in use.
        if case is not None and isinstance(self.model.predictor, FormulaPredictor):
            return [{other.name: case.get(other.name, other.typical) for other in scale.given}]
        if case and _has_number(scale.given) and all(other.name in case for other in scale.given):
            return [{other.name: case[other.name] for other in scale.given}]
        return _conditions(scale)

    def points(self, case: Case) -> dict[str, float]:
        """The points of each input that has an axis and all the values that it needs."""
        cases = repeated(case, 1)
        return {
            scale.input.name: float(self._points(scale, self._effect(scale, cases))[0])
            for scale in self._scales
            if all(item.name in case for item in (scale.input, *scale.given))
        }

    def figure_at(self, total: Floats | float) -> Floats:
        return self._sum.figure_at(self.score_at_zero + np.asarray(total) / self.points_per_unit)

    def total_at(self, figure: Floats) -> Floats:
        ends = self.score_at_zero, self.score_at_zero + self.most_points / self.points_per_unit
        return (self._sum.sum_at(figure, *ends) - self.score_at_zero) * self.points_per_unit

    def figure_ticks(self) -> list[float]:
        """Round figures that some total gives, the most useful first."""
        low, high = np.sort(self.figure_at(np.array([0, self.most_points])))
        if self.model.is_number or self.model.is_rate:
            return round_ticks(low, high, 12)
        return [percent / 100 for percent in _RISK_TICKS if low <= percent / 100 <= high]

    def _effect(self, scale: _Scale, cases: Mapping[str, Floats]) -> Floats:
        size = len(cases[scale.input.name])
        total = np.zeros(size)
        for term, sign, held in scale.parts:
            total += sign * self._sum.effect(term, {**cases, **repeated(held, size)})
        return total

    def _along(self, scale: _Scale, *conditions: Case) -> Floats:
        """The whole of its grid, under each condition in turn."""
        values = self._grids[scale.input.name]
        cases = {
            other.name: np.repeat([given[other.name] for given in conditions], len(values))
            for other in scale.given
        }
        return self._effect(scale, cases | {scale.input.name: np.tile(values, len(conditions))})

    def _points(self, scale: _Scale, effect: Floats) -> Floats:
        return (effect - scale.zero) * self.points_per_unit

    def _axes(self, scale: _Scale, given: Case) -> list[Axis]:
        item, values = scale.input, self._grids[scale.input.name]
        points = self._points(scale, self._along(scale, given))
        conditions = [f"{o.label}: {o.describe(given[o.name], 4)}" for o in scale.given]
        feature = self._features.get(item.name) or Feature(input=item.name)
        if feature.cuts or isinstance(item, CategoryInput):
            names, ticks = tuple(group_names(feature, item)), tuple(values.tolist())
            caption = ", ".join(conditions)
            return [Axis(item, given, caption, values, points, ticks, names, feature.cuts)]
        stretches = monotone(points)
        axes = []
        for stretch in stretches:
            low, high = values[stretch][[0, -1]]
            part = (
                [f"{number_text(low, 4)} to {number_text(high, 4)}"] if len(stretches) > 1 else []
            )
            low, high = values[stretch][sloping(points[stretch])][[0, -1]]
            inside = [tick for tick in self._ticks[item.name] if low <= tick <= high]
            ticks = tuple(dict.fromkeys([low, high, *inside]))
            caption = ", ".join(conditions + part)
            axes.append(Axis(item, given, caption, values[stretch], points[stretch], ticks))
        return axes


def _values(model: Model, item: Input) -> list[float]:
    """With any at which a formula bends, so that the axis bends exactly there."""
    steps, predictor = steps_along(item).tolist(), model.predictor
    if isinstance(item, NumberInput) and isinstance(predictor, FormulaPredictor):
        steps += [x for x in predictor.numbers_beside(item.name) if steps[0] < x < steps[-1]]
    return list(steps)


def _share_out(model: Model, terms: Mapping[int, tuple[str, ...]]) -> list[_Scale]:
    """Give each term to an input's scale. An interaction splits one scale into several axes."""
    used = {name for inputs in terms.values() for name in inputs}
    scales = {item.name: _Scale(item) for item in model.inputs if item.name in used}
    for index, inputs in terms.items():
        owner, *others = sorted((scales[name] for name in inputs), key=_claim)
        owner.take((index, 1, {}), others)
        if others and isinstance(others[0].input, NumberInput):
            # The other number's own axis shows its effect in a patient with a typical owner.
            held = {owner.input.name: owner.input.typical}
            owner.parts.append((index, -1, held))
            others[0].take((index, 1, held), others[1:])
    for name, scale in list(scales.items()):
        # A category that already picks an axis needs none of its own.
        host = next((s for s in scales.values() if any(i.name == name for i in s.given)), None)
        if host and isinstance(scale.input, CategoryInput) and not scale.given:
            host.parts += scales.pop(name).parts
    return list(scales.values())


def _claim(scale: _Scale) -> float:
    """Numbers own an interaction before categories do, and more levels before fewer."""
    return -len(scale.input.levels) if isinstance(scale.input, CategoryInput) else -math.inf


def _has_number(inputs: list[Input]) -> bool:
    return any(isinstance(item, NumberInput) for item in inputs)


def _conditions(scale: _Scale, fine: bool = False) -> list[dict[str, float]]:
    choices = []
    for other in scale.given:
        values = other.grid(2).tolist()
        if isinstance(other, NumberInput):
            values.insert(1, other.typical)
            values += other.grid(8).tolist() if fine and len(scale.given) == 1 else []
        choices.append([(other.name, value) for value in dict.fromkeys(values)])
    return [dict(choice) for choice in islice(product(*choices), _MOST_AXES)]
