"""Why a case has its risk, and what its risk could be where something is unknown."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.inputs import Input
from clinpred_desktop.scoring.model import Model

_MOST_COMBINATIONS = 4096


@dataclass(frozen=True, slots=True)
class Contribution:
    """How far one value moves the score from a typical case's."""

    input: Input
    value: float
    shift: float


def contributions(model: Model, case: Mapping[str, float]) -> list[Contribution]:
    """The largest first. They sum to the whole gap, with an interaction shared equally."""
    typical = model.typical_case
    count = len(model.inputs)
    # The rows: typical; typical but for each input; the case; the case but for each input.
    cases = {}
    for position, name in enumerate(typical):
        values = np.repeat([typical[name], case[name]], count + 1)
        values[[1 + position, count + 2 + position]] = case[name], typical[name]
        cases[name] = values
    if not cases:
        return []
    added, removed = model.predictor.score(cases).reshape(2, count + 1)
    shifts = (added[1:] - added[0] + removed[0] - removed[1:]) / 2
    found = [
        Contribution(item, case[item.name], float(shift))
        for item, shift in zip(model.inputs, shifts, strict=True)
    ]
    return sorted(found, key=lambda contribution: -abs(contribution.shift))


def risk_range(model: Model, known: Mapping[str, float]) -> tuple[float, float]:
    """The lowest and highest risk as the other inputs run over the development data's range."""
    lowest, highest = model.typical_case | dict(known), model.typical_case | dict(known)
    for group in _interacting(model, [i.name for i in model.inputs if i.name not in known]):
        points = min(100, max(2, int(_MOST_COMBINATIONS ** (1 / len(group)) / 2)))
        grids = [model.input(name).grid(points) for name in group]
        combinations = dict(zip(group, _combine(grids), strict=True))
        cases = repeated(lowest, len(combinations[group[0]])) | combinations
        scores = model.predictor.score(cases)
        lowest |= {name: combinations[name][scores.argmin()] for name in group}
        highest |= {name: combinations[name][scores.argmax()] for name in group}
    ends = model.predict({name: np.array([lowest[name], highest[name]]) for name in lowest})
    return float(ends.estimate.min()), float(ends.estimate.max())


def _combine(grids: list[np.ndarray]) -> list[np.ndarray]:
    if np.prod([float(len(grid)) for grid in grids]) <= 16 * _MOST_COMBINATIONS:
        return [values.ravel() for values in np.meshgrid(*grids)]
    # Too many interacting unknowns to try every combination.
    random = np.random.default_rng(0)
    return [random.choice(grid, 16 * _MOST_COMBINATIONS) for grid in grids]


def _interacting(model: Model, names: list[str]) -> list[list[str]]:
    """`names` in groups that share no term, so that each group can be searched alone."""
    groups = [{name} for name in names]
    for term in model.predictor.terms:
        touched = [group for group in groups if group & set(term.inputs)]
        if len(touched) > 1:
            groups = [group for group in groups if group not in touched] + [set().union(*touched)]
    return [sorted(group) for group in groups]
