"""One axis of a nomogram: its values, their points, and which of them are labelled."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.ticks import round_step
from clinpred_desktop.values import number_text

Case = Mapping[str, float]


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
        if self.names:
            return self.names[self._group(tick)]
        values = self.values[self._sloping]
        if len(values) == 1 < len(self.values):
            return "any"
        if self.values[0] < values[0] == tick:
            return f"≤{number_text(tick, 4)}"
        return "≥" * bool(tick == values[-1] < self.values[-1]) + number_text(tick, 4)

    @cached_property
    def _sloping(self) -> slice:
        return sloping(self.points)

    def _group(self, values: Floats | float) -> Ints:
        return np.searchsorted(self.cuts, values, "right") if self.cuts else np.asarray(values, int)

    def holds_for(self, case: Case) -> bool:
        if self.input.name not in case or any(case.get(n) != v for n, v in self.given.items()):
            return False
        value = np.clip(case[self.input.name], *self._reach)
        return bool(self.cuts or self.values[0] <= value <= self.values[-1])

    @cached_property
    def _reach(self) -> Floats:
        return self.input.grid(2)[[0, -1]]

    def points_at(self, values: Floats) -> Floats:
        if self.cuts:
            return self.points[self._group(values)]
        return np.interp(values, self.values, self.points)

    def value_at(self, points: float) -> float:
        """The value that a marker dragged to `points` stands for."""
        item = self.input
        if self.names or isinstance(item, CategoryInput):
            return float(self.values[np.abs(self.points - points).argmin()])
        values, earned = self.values[self._sloping], self.points[self._sloping]
        order = np.argsort(earned)
        value = float(np.interp(points, earned[order], values[order]))
        rounded = round(value) if item.seen.whole else float(f"{value:.3g}")
        value = float(np.clip(rounded, values[0], values[-1]))
        if item.below is not None and value >= item.below:  # The axis's end is not itself allowed.
            step = 1 if item.seen.whole else round_step(item.below - item.seen.lowest, 400)
            return round(item.below - step, 12)
        return value


def _moving(points: Floats) -> Ints:
    return np.flatnonzero(np.abs(np.diff(points)) > 1e-9)


def sloping(points: Floats) -> slice:
    """Without the flat ends that a clamp makes, where many values share one place."""
    moving = _moving(points)
    return slice(moving[0], moving[-1] + 2) if len(moving) else slice(0, 1)


def monotone(points: Floats) -> list[slice]:
    moving = _moving(points)
    turns = moving[1:][np.diff(np.sign(np.diff(points)[moving])) != 0]
    return [slice(a, b + 1) for a, b in pairwise([0, *turns.tolist(), len(points) - 1])]


def steps_along(item: Input) -> Floats:
    """A count or an age turns, if it turns at all, at a whole number."""
    grid = item.grid(80)
    whole = isinstance(item, NumberInput) and item.seen.whole and item.above is None
    return grid.round() if whole and np.ptp(grid) >= 40 else grid


def ticks_along(item: Input) -> tuple[float, ...]:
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
