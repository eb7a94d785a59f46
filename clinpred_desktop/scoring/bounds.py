"""Limits that no values of the unknowns can pass, where trying some values would miss the worst.

Each function gives the lowest and the highest of every reading. They may be a little too wide.
"""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, expit, repeated, safe_logit
from clinpred_desktop.scoring.inputs import Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor, leaf_scores
from clinpred_desktop.scoring.terms import design_matrix

# By the number of unknowns. Cutting their ranges into pieces tightens the limits, and takes time.
_PIECES = {1: 24, 2: 4}


def forest_bounds(
    model: Model, forest: ForestPredictor, known: Mapping[str, float]
) -> tuple[Floats, Floats]:
    """As if every tree gave the lowest, or the highest, of the leaves that the case could reach."""
    unknown = [item for item in model.inputs if item.name not in known]
    lows, highs = [], []
    for box in product(*(_pieces(item, _PIECES.get(len(unknown), 1)) for item in unknown)):
        size = max(map(len, box))
        cases = repeated(known, size)
        cases |= {i.name: np.resize(piece, size) for i, piece in zip(unknown, box, strict=True)}
        design = design_matrix(forest.terms, cases)[:, 1:]
        lows.append(design.min(axis=0))
        highs.append(design.max(axis=0))
    values, starts = forest.trees.within(np.array(lows), np.array(highs))
    if forest.scale != "value":  # Trees are averaged as chances.
        values = expit(model.outcome.readings(leaf_scores(values, forest.scale, forest.floor)))
    shape = len(lows), len(forest.trees), -1
    low = np.minimum.reduceat(values, starts).reshape(shape).mean(axis=1).min(axis=0)
    high = np.maximum.reduceat(values, starts).reshape(shape).mean(axis=1).max(axis=0)
    return (low, high) if forest.scale == "value" else (safe_logit(low), safe_logit(high))


def _pieces(item: Input, count: int) -> list[Floats]:
    grid = item.grid(count + 1)
    overlap = isinstance(item, NumberInput)  # No number may fall between two pieces.
    places = np.array_split(np.arange(len(grid)), min(count, len(grid)))
    return [grid[some[0] : some[-1] + 1 + overlap] for some in places]


def level_bounds(start: Floats, groups: Sequence[Floats]) -> tuple[Floats, Floats]:
    """From the scores of one case, and of each group of unknowns run over its range alone.

    The log odds of one level against another add up over the groups, although a chance does not.
    """
    [own] = _between_levels(start)
    moves = [_between_levels(scores) - own for scores in groups]
    others = np.where(np.eye(len(own)), -np.inf, own)
    most = others + sum(move.max(axis=0) for move in moves)
    least = others + sum(move.min(axis=0) for move in moves)
    return -np.logaddexp.reduce(most, axis=0), -np.logaddexp.reduce(least, axis=0)


def _between_levels(scores: Floats) -> Floats:
    every = np.insert(scores, 0, 0, axis=1)
    return every[:, :, None] - every[:, None]
