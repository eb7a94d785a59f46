"""The points nomogram as geometry. The screen, the PDF and the workbook all draw this."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, product

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, Ints, repeated
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.sums import Sum
from clinpred_desktop.scoring.terms import Feature, features_of, group_names
from clinpred_desktop.scoring.ticks import round_step, round_ticks
from clinpred_desktop.values import number_text

Case = Mapping[str, float]
_MOST_AXES = 200  # For one input, when several interactions multiply.
_RISK_TICKS = (
    50, 10, 90, 1, 99, 5, 20, 80, 30, 70, 95, 2, 40, 60, 0.1, 0.5, 0.2, 15, 25, 3, 35, 45,
)  # fmt: skip


@dataclass(frozen=True)
class Axis:
    """A stretch of one input over which the points only rise or only fall."""

    input: Input
    given: Case  # The values of interacting inputs for which this axis holds.
    caption: str
    values: Floats
    points: Floats
    ticks: tuple[float, ...]  # The roundest first, so that crowding drops the least useful.
    names: tuple[str, ...] = ()  # Where the values are levels or bands, what each is called.
    cuts: tuple[float, ...] = ()

    def name_of(self, tick: float) -> str:
        return self.names[self._group(tick)] if self.names else number_text(tick, 4)

    def _group(self, values: Floats | float) -> Ints:
        return np.searchsorted(self.cuts, values, "right") if self.cuts else np.asarray(values, int)

    def holds_for(self, case: Case) -> bool:
        if self.input.name not in case or any(case.get(n) != v for n, v in self.given.items()):
            return False
        value = np.clip(case[self.input.name], *self.input.grid(2)[[0, -1]])
        return bool(self.cuts or self.values[0] <= value <= self.values[-1])

    def points_at(self, values: Floats) -> Floats:
        if self.cuts:
            return self.points[self._group(values)]
        return np.interp(values, self.values, self.points)

    def value_at(self, points: float) -> float:
        """The value that a marker dragged to `points` stands for."""
        if self.names or isinstance(self.input, CategoryInput):
            return float(self.values[np.abs(self.points - points).argmin()])
        order = np.argsort(self.points)
        value = float(np.interp(points, self.points[order], self.values[order]))
        rounded = round(value) if self.input.seen.whole else float(f"{value:.3g}")
        return float(np.clip(rounded, self.values[0], self.values[-1]))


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
        self._ticks = {item.name: _ticks(item) for item in model.inputs}
        self._grids = {
            item.name: np.array(sorted({*_steps(item).tolist(), *self._ticks[item.name]}))
            for item in model.inputs
        } | dict(grids or {})
        for name, feature in self._features.items():
            if feature.cuts:  # One value stands for each band.
                self._ticks[name] = (float(model.input(name).grid(2)[0]), *feature.cuts)
                self._grids[name] = np.array(self._ticks[name])
        self._scales = _share_out(model, self._sum.terms)
        spans = []
        for scale in self._scales:
            effects = [self._along(scale, given) for given in _conditions(scale, fine=True)]
            scale.zero = float(np.min(effects))
            spans.append(float(np.ptp(effects)))
        self.points_per_unit = 100 / (max(spans, default=0) or 1)
        self.score_at_zero = self._sum.constant + sum(scale.zero for scale in self._scales)
        self.most_points = sum(spans) * self.points_per_unit
        self._fixed_axes = [
            [axis for given in _conditions(scale) for axis in self._axes(scale, given)]
            for scale in self._scales
        ]

    def axes(self, case: Case | None = None) -> list[Axis]:
        """An input that interacts with a number gets its axis for the case's own value of it."""
        axes = []
        for scale, fixed in zip(self._scales, self._fixed_axes, strict=True):
            if case and all(other.name in case for other in scale.given):
                given = {other.name: case[other.name] for other in scale.given}
                if all(axis.given != given for axis in fixed) or _has_number(scale.given):
                    fixed = self._axes(scale, given)
            axes += fixed
        return axes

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

    def _along(self, scale: _Scale, given: Case) -> Floats:
        values = self._grids[scale.input.name]
        return self._effect(scale, repeated(given, len(values)) | {scale.input.name: values})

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
        stretches = _monotone(points)
        axes = []
        for stretch in stretches:
            low, high = values[stretch][[0, -1]]
            part = (
                [f"{number_text(low, 4)} to {number_text(high, 4)}"] if len(stretches) > 1 else []
            )
            inside = [tick for tick in self._ticks[item.name] if low <= tick <= high]
            ticks = tuple(dict.fromkeys([low, high, *inside]))
            caption = ", ".join(conditions + part)
            axes.append(Axis(item, given, caption, values[stretch], points[stretch], ticks))
        return axes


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


def _monotone(points: Floats) -> list[slice]:
    steps = np.diff(points)
    moving = np.flatnonzero(np.abs(steps) > 1e-9)
    turns = moving[1:][np.diff(np.sign(steps[moving])) != 0]
    return [slice(a, b + 1) for a, b in pairwise([0, *turns.tolist(), len(points) - 1])]


def _steps(item: Input) -> Floats:
    """A count or an age turns, if it turns at all, at a whole number."""
    grid = item.grid(80)
    whole = isinstance(item, NumberInput) and item.seen.whole and item.above is None
    return grid.round() if whole and np.ptp(grid) >= 40 else grid


def _ticks(item: Input) -> tuple[float, ...]:
    if isinstance(item, CategoryInput):
        return tuple(item.grid(0).tolist())
    low, high = item.seen.lowest, item.seen.highest
    ticks = []
    if item.above is not None:  # A log axis wants 1, 2, 5, 10.
        least = max(
            -item.above / 2, item.seen.whole
        )  # Below the shift, it is no longer a log axis.
        rounds = (m * 10.0**power for m in (1, 2, 5) for power in range(-6, 10))
        ticks += [tick for tick in rounds if tick >= least]
    for most_steps in (4, 8, 14):
        step = max(round_step(high - low, most_steps), item.seen.whole)
        ticks += [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    rounded = (float(f"{tick:.12g}") for tick in ticks)
    return tuple(dict.fromkeys(tick for tick in rounded if low <= tick <= high))
