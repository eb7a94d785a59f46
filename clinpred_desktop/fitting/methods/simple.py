"""Rules that estimate almost nothing, and so have almost nothing to overfit."""

import math

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.design import Design, standardising
from clinpred_desktop.fitting.logistic import solve
from clinpred_desktop.fitting.methods.common import estimated_by, roundest, without_unused
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.predictors import LinearPredictor
from clinpred_desktop.scoring.terms import Feature, Term, column_spans, design_matrix

_FEWEST_ON_A_SIDE = 5


def take_the_best(study: Study, _progress: Progress) -> Estimated:
    """The one predictor, and the one split of it, that gives the greatest likelihood."""
    events = study.cohort.outcomes

    def rule(design: Design, weights: Floats) -> LinearPredictor:
        splits = [
            _best_split(t.features[0], design.cases[t.inputs[0]], events, weights)
            for t in design.terms
        ]
        _, feature, sides = max(splits, key=lambda split: split[0], default=(0, None, None))
        if feature is None or sides is None:
            return LinearPredictor(terms=(), coefficients=(_log_odds(events, weights),))
        term = Term(features=(feature,))
        high = design_matrix([term], design.cases) @ np.append(sides[0], sides[1:] - sides[0])
        levels = np.array([_log_odds(events, weights * side) for side in (1 - high, high)])[sides]
        return LinearPredictor(terms=(term,), coefficients=[levels[0], *(levels[1:] - levels[0])])

    return estimated_by(study, rule)


def _log_odds(events: Flags, weights: Floats) -> float:
    """With half an event and half a non-event added, so that neither side is ever certain."""
    return math.log((weights @ events + 0.5) / (weights @ ~events + 0.5))


def _best_split(
    feature: Feature, values: Floats, events: Flags, weights: Floats
) -> tuple[float, Feature | None, Ints | None]:
    """Its log likelihood, its coding, and which side each of its levels or bands is on."""
    checkpoint()
    sizes: Floats
    hits: Floats
    if feature.levels:
        shares = feature.replace(finding=True).columns(values)
        sizes, hits = weights @ shares, (weights * events) @ shares
        order = np.argsort(hits / sizes.clip(min=1e-12), kind="stable")
        sizes, hits = sizes[order], hits[order]
    else:
        drawn = weights > 0
        distinct, group = np.unique(values[drawn], return_inverse=True)
        sizes, hits = (np.bincount(group, w[drawn]) + 0.0 for w in (weights, weights * events))
    below = np.cumsum([hits, sizes - hits], axis=1)
    cells = np.array([below[:, :-1], below[:, -1:] - below[:, :-1]]).clip(min=1e-12)
    totals = cells.sum(axis=1, keepdims=True)
    heights = (cells * np.log(cells / totals)).sum(axis=(0, 1))
    heights[totals.min(axis=(0, 1)) < _FEWEST_ON_A_SIDE] = -np.inf
    if heights.max(initial=-np.inf) == -np.inf:
        return -np.inf, None, None
    best = int(heights.argmax())
    if feature.levels:
        return heights[best], feature, (order.argsort() > best).astype(int)
    cut = roundest(*distinct[best : best + 2])
    return heights[best], Feature(input=feature.input, cuts=(cut,)), np.array([0, 1])


def unit_weights(study: Study, _progress: Progress) -> Estimated:
    """Each standardised predictor counts the same. Only their signs and one scale are fitted."""
    outcomes = study.cohort.outcomes

    def rule(design: Design, weights: Floats) -> LinearPredictor:
        scaling = standardising(design.matrix, weights)
        columns, shares = design.matrix @ scaling, weights / weights.sum()
        signs = np.sign(((shares * (outcomes - shares @ outcomes)) @ columns).round(12))
        for span in column_spans(design.terms):  # A category's dummies count as one predictor.
            signs[span] /= math.sqrt(shares @ (columns[:, span] @ signs[span]) ** 2) or 1
        signs[0] = 0
        total = columns @ signs
        if study.cohort.numeric:
            line = shares @ outcomes, (shares * total) @ outcomes / (shares @ total**2 or 1)
        else:
            matrix = np.column_stack([columns[:, 0], total])
            line = tuple(solve(matrix, outcomes, weights, firth=False).coefficients)
        signs *= line[1]
        signs[0] = line[0]
        return without_unused(design.terms, scaling @ signs)

    return estimated_by(study, rule)
