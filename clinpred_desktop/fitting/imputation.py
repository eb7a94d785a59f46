"""Filling in missing predictors by regression on the other predictors, never on the outcome."""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.scoring.arrays import Cases, Floats
from clinpred_desktop.scoring.terms import Feature

_ROUNDS = 10
_RIDGE = 1e-6


def impute(features: Sequence[Feature], cases: Cases, weights: Floats) -> dict[str, Floats]:
    """Learns only from the rows that have weight, and fills every row.

    A logged number is imputed on the log scale. A category becomes a share of each level.
    """
    plain = [Feature(input=f.input, levels=f.levels, log_shift=f.log_shift) for f in features]
    table = np.hstack([feature.columns(cases[feature.input]) for feature in plain])
    ends = np.cumsum([feature.width for feature in plain])
    absent = np.isnan(table)
    total = (weights @ ~absent).clip(min=1e-300)
    table[absent] = 0
    centre = weights @ table / total
    table -= centre
    table[absent] = 0
    spread = np.sqrt(weights @ np.square(table) / total)
    spread[spread == 0] = 1
    scaled = np.ones((len(table), ends[-1] + 1))
    np.divide(table, spread, out=scaled[:, :-1])
    learnt = scaled[weights > 0]
    lowest, highest = learnt.min(axis=0), learnt.max(axis=0)

    gaps = [
        (feature, slice(end - feature.width, end), np.flatnonzero(absent[:, end - 1]))
        for feature, end in zip(plain, ends, strict=True)
        if absent[:, end - 1].any()
    ]
    ridge = _RIDGE * weights.sum() * np.eye(scaled.shape[1])
    products = (scaled.T * weights) @ scaled
    for _ in range(_ROUNDS if len(gaps) > 1 else 1):
        for _feature, own, rows in gaps:
            # Taking the incomplete rows out of the cross-products is cheaper than starting again.
            block, drawn = scaled[rows], weights[rows]
            products -= (block.T * drawn) @ block
            # Emptying the feature's own rows of the equations gives its own columns no slope.
            steadied = products.copy()
            steadied[own] = 0
            slopes = np.linalg.solve(steadied + ridge, steadied[:, own])
            block[:, own] = scaled[rows, own] = (block @ slopes).clip(lowest[own], highest[own])
            products += (block.T * drawn) @ block

    filled = dict(cases)
    for feature, own, rows in gaps:
        columns = scaled[:, own] * spread[own] + centre[own]
        if feature.levels:
            filled[feature.input] = np.column_stack([1 - columns.sum(axis=1), columns])
        else:
            guess, shift = columns[rows, 0], feature.log_shift
            filled[feature.input] = cases[feature.input].copy()
            filled[feature.input][rows] = guess if shift is None else np.exp(guess) - shift
    return filled
