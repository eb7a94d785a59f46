"""What a case's figures could be, where some of its inputs are unknown."""

from collections.abc import Mapping
from itertools import islice, product

import numpy as np

from clinpred_desktop.scoring.arrays import Cases, Floats, repeated, size_of
from clinpred_desktop.scoring.bounds import forest_bounds, level_bounds
from clinpred_desktop.scoring.equation import FormulaPredictor, numbers_in
from clinpred_desktop.scoring.estimate import Figures
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.sums import settings_of
from clinpred_desktop.scoring.syntax import parse

_MOST_COMBINATIONS, _MOST_SETTINGS, _MIDDLE_CASES = 4096, 48, 200


def within_reach(model: Model, known: Mapping[str, float]) -> tuple[Figures, Cases]:
    """The figures at their furthest, and a case for each row of them."""
    ruled = {name for rule in model.band_rules for name in parse(rule.when).names}
    settled = known.keys() >= {*ruled, *settings_of(model)}
    bounds = _sure_bounds(model, known) if settled else None
    if bounds is None:
        cases = cases_within_reach(model, known)
        return model.figures(cases), cases
    # Each reading at its highest with the rest at their lowest, to show whether it can lead.
    low, high = bounds
    readings = np.where(np.eye(len(low)), high, low) if len(low) > 1 else np.array([low, high])
    cases = repeated(model.typical_case | dict(known), len(readings))
    estimates = model.estimates_at(
        model.adjusted(readings, cases)[0] if len(low) == 1 else readings
    )
    return Figures(estimates, estimates * np.nan, estimates * np.nan), cases


def _sure_bounds(model: Model, known: Mapping[str, float]) -> tuple[Floats, Floats] | None:
    """For the models in which a search could miss the worst."""
    if isinstance(model.predictor, ForestPredictor):
        searched = model.adjustments and model.outcome.score_count > 1
        return None if searched else forest_bounds(model, model.predictor, known)
    start = model.typical_case | dict(known)
    groups = _interacting(model, [name for name in start if name not in known])
    if model.outcome.kind != "unordered" or len(groups) < 2:
        return None
    tries = (_tries(model, group) for group in groups)
    each = [model.scores(repeated(start, size_of(values)) | values) for values in tries]
    return level_bounds(model.scores(repeated(start, 1)), each)


def _tries(model: Model, group: list[str]) -> dict[str, Floats]:
    points = min(100, max(2, int(_MOST_COMBINATIONS ** (1 / len(group)) / 2)))
    points = 8 if isinstance(model.predictor, ForestPredictor) else points
    return dict(
        zip(group, _combine([model.input(name).grid(points) for name in group]), strict=True)
    )


def cases_within_reach(model: Model, known: Mapping[str, float]) -> dict[str, Floats]:
    """Those that push each figure furthest, as the unknown inputs run over their ranges."""
    unknown = [item.name for item in model.inputs if item.name not in known]
    ruled = [name for rule in model.band_rules for name in parse(rule.when).names]
    # Each of these changes what the others do, so the search is made for each of their values.
    outer = [
        name
        for name in unknown
        if name in settings_of(model)
        or (name in ruled and isinstance(model.input(name), CategoryInput))
    ]
    settings = islice(product(*(model.input(name).grid(2) for name in outer)), _MOST_SETTINGS)
    batches = [
        batch
        for values in settings
        for batch in _search(model, dict(known) | dict(zip(outer, values, strict=True)))
    ]
    batches += _beside_band_rules(model, batches, [name for name in unknown if name in ruled])
    return {
        item.name: np.concatenate([batch[item.name] for batch in batches]) for item in model.inputs
    }


def _beside_band_rules(
    model: Model, batches: list[dict[str, Floats]], names: list[str]
) -> list[dict[str, Floats]]:
    """The same cases on each side of, say, the age at which the bands change."""
    cuts = {cut for rule in model.band_rules for cut in numbers_in(rule.when)}
    return [
        batch | {name: np.full(size_of(batch), value)}
        for name in names
        for value in (cut + step for cut in sorted(cuts) for step in (-1e-6, 0, 1e-6))
        if not model.input(name).impossible(np.array(value))
        for batch in batches
    ]


def _search(model: Model, known: Mapping[str, float]) -> list[dict[str, Floats]]:
    start, predictor = model.typical_case | dict(known), model.predictor
    unknown = [item.name for item in model.inputs if item.name not in known]
    tried: list[dict[str, Floats]] = []
    extremes: dict[str, Floats] = {}
    for group in _interacting(model, unknown):
        values = _tries(model, group)
        cases = model.completed(repeated(start, size_of(values)) | values)
        # A table of risks can be flat where the points behind it are not.
        readings = (
            predictor.sums(cases)[:, None]
            if isinstance(predictor, FormulaPredictor)
            else model.readings(cases)
        )
        ends = np.concatenate([readings.argmin(axis=0), readings.argmax(axis=0)])
        extremes |= {name: values[name][ends] for name in group}
        tried.append({name: extremes[name] for name in group})
    # Where effects do not simply add, one unknown alone can reach further than all together.
    moves = [extremes, *tried[:8]]
    if isinstance(predictor, FormulaPredictor):
        # Nor need a table rise, so the middle is tried too.
        random = np.random.default_rng(0)
        moves.append(
            {
                name: random.choice(_in_each_band(predictor, model.input(name)), _MIDDLE_CASES)
                for name in unknown
            }
        )
    return [repeated(start, size_of(moved)) | moved for moved in moves]


def _in_each_band(predictor: FormulaPredictor, item: Input) -> Floats:
    """A coarse grid, with values on and between any cut-points that it would step over."""
    grid = item.grid(6)
    cuts = np.array(sorted(predictor.numbers_beside(item.name)))
    values = np.concatenate([grid, cuts, (cuts[1:] + cuts[:-1]) / 2])
    return values[(grid[0] <= values) & (values <= grid[-1]) & ~item.impossible(values)]


def _combine(grids: list[Floats]) -> list[Floats]:
    if np.prod([float(len(grid)) for grid in grids]) <= 16 * _MOST_COMBINATIONS:
        return [values.ravel() for values in np.meshgrid(*grids)]
    # Too many interacting unknowns to try every combination.
    random = np.random.default_rng(0)
    return [random.choice(grid, 16 * _MOST_COMBINATIONS) for grid in grids]


def _interacting(model: Model, names: list[str]) -> list[list[str]]:
    """`names` in groups that share no term, so that each group can be searched alone."""
    groups = [{name} for name in names]
    for inputs in model.predictor.term_inputs:
        touched = [group for group in groups if group & set(inputs)]
        if len(touched) > 1:
            groups = [group for group in groups if group not in touched] + [set().union(*touched)]
    return [sorted(group) for group in groups]
