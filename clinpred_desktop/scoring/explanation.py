"""Why a case has its figure, and how firm that is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.scoring.arrays import logit, normal_cdf, repeated
from clinpred_desktop.scoring.inputs import Input
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.terms import column_spans, design_matrix


@dataclass(frozen=True, slots=True)
class Contribution:
    """How far one value moves the leading reading."""

    input: Input
    value: float
    shift: float


def contributions(model: Model, case: Mapping[str, float]) -> tuple[float, list[Contribution]]:
    """The figure that they start from, and each input's share of the way, the largest first."""
    readings = model.readings(repeated(case, 1))
    lead = int(model.lead_of(readings)[0])
    if isinstance(model.predictor, ForestPredictor):
        start, shifts = _along_paths(model, model.predictor, case, lead)
    else:
        start, shifts = _from_typical(model, case, lead)
    # Where effects do not simply add, what is left over is shared out by their sizes.
    left, sizes = readings[0, lead] - start - sum(shifts.values()), sum(map(abs, shifts.values()))
    shifts = {name: shift + left * abs(shift) / (sizes or 1) for name, shift in shifts.items()}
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
