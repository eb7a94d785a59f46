"""Why a case has its figure, how firm that is, and what it could be where something is unknown."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, logit, normal_cdf, repeated, size_of
from clinpred_desktop.scoring.equation import FormulaPredictor, numbers_in
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.sums import settings_of
from clinpred_desktop.scoring.syntax import parse
from clinpred_desktop.scoring.terms import column_spans, design_matrix

_MOST_COMBINATIONS, _MOST_SETTINGS, _MIDDLE_CASES = 4096, 48, 200
_FOREST_CASES = 60  # As many as a forest can score between two keys.


@dataclass(frozen=True, slots=True)
class Contribution:
    """How far one value moves the leading reading."""

    input: Input
    value: float
    shift: float


def contributions(model: Model, case: Mapping[str, float]) -> tuple[float, list[Contribution]]:
    """The figure that they start from, and each input's share of the way, the largest first."""
    lead = int(model.lead_of(model.readings(repeated(case, 1)))[0])
    if isinstance(model.predictor, ForestPredictor):
        start, shifts = _along_paths(model, model.predictor, case, lead)
    else:
        start, shifts = _from_typical(model, case, lead)
    found = [
        Contribution(item, case[item.name], shifts.get(item.name, 0.0)) for item in model.inputs
    ]
    return float(model.figure_at(np.array(start))), sorted(found, key=lambda c: -abs(c.shift))


def _from_typical(
    model: Model, case: Mapping[str, float], lead: int
) -> tuple[float, dict[str, float]]:
    """An interaction is shared equally."""
    typical, count = model.typical_case, len(model.inputs)
    # The rows: typical; typical but for each input; the case; the case but for each input.
    cases = {}
    for position, name in enumerate(typical):
        values = np.repeat([typical[name], case[name]], count + 1)
        values[[1 + position, count + 2 + position]] = case[name], typical[name]
        cases[name] = values
    added, removed = np.resize(model.readings(cases)[:, lead], (2, count + 1))
    shifts = (added[1:] - added[0] + removed[0] - removed[1:]) / 2
    return added[0], dict(zip(typical, shifts.tolist(), strict=True))


def _along_paths(
    model: Model, forest: ForestPredictor, case: Mapping[str, float], lead: int
) -> tuple[float, dict[str, float]]:
    """From the average patient. Each split that the case passes is credited to its input."""
    root, steps = forest.trees.contributions(design_matrix(forest.terms, repeated(case, 1))[0, 1:])
    wanted = slice(lead + 1, None) if forest.scale == "cumulative" else slice(lead, lead + 1)
    start, moves = root[wanted].sum(), np.append(0, steps[:, wanted].sum(axis=1))
    if forest.scale != "value":  # Shares are stretched, so that they add up on the log odds.
        odds, gap = logit(start), moves.sum()
        end = model.outcome.readings(forest.scores(repeated(case, 1)))[0, lead]
        moves *= abs((end - odds) / gap) if abs(gap) > 0.01 else 1 / (start * (1 - start))
        start = odds
    if model.adjustments:  # An update moves the start, and stretches every step alike.
        start, stretched = model.adjusted(np.array([[start], [start + 1]]), repeated(case, 1))[0][
            :, 0
        ]
        moves *= stretched - start
    spans = zip(forest.terms, column_spans(forest.terms), strict=True)
    return start, {term.inputs[0]: float(moves[span].sum()) for term, span in spans}


def crossing_share(model: Model, case: Mapping[str, float]) -> float | None:
    """How often a refit would put the case in another band, going by the spread of the refits."""
    if model.stability is None or model.adjustments or not model.thresholds:
        return None
    cases, lead = repeated(case, 1), model.outcome.lead
    scores = model.predictor.scores(cases)
    error = model.stability.spread.errors(model.predictor, model.outcome, cases, scores)[0, lead]
    reading = model.outcome.readings(scores)[0, lead]
    edges = np.array([-np.inf, *model.reading_at(np.array(model.thresholds)), np.inf])
    band = model.band_index(model.figure_at(np.array(reading)))
    below, within = normal_cdf((edges[band : band + 2] - reading) / max(error, 1e-12))
    return float(1 - within + below)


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
        points = min(100, max(2, int(_MOST_COMBINATIONS ** (1 / len(group)) / 2)))
        if isinstance(predictor, ForestPredictor):
            points = max(2, _FOREST_CASES // (2 * len(unknown)))
        combinations = _combine([model.input(name).grid(points) for name in group])
        values = dict(zip(group, combinations, strict=True))
        cases = model.completed(repeated(start, len(combinations[0])) | values)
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
    if isinstance(
        predictor, FormulaPredictor
    ):  # Nor need a table rise, so the middle is tried too.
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
