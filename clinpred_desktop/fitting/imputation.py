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
    plain = [feature.replace(knots=()) for feature in features]
    table = np.hstack([feature.columns(cases[feature.input]) for feature in plain])
    ends = np.cumsum([feature.width for feature in plain])
    absent = np.isnan(table)
    known = weights[:, None] * ~absent
    total = known.sum(axis=0).clip(min=1e-300)
    centre = np.vecdot(known, np.where(absent, 0, table), axis=0) / total
    scaled = np.where(absent, 0, table - centre)
    spread = np.sqrt(np.vecdot(known, scaled**2, axis=0) / total)
    spread[spread == 0] = 1
    scaled /= spread
    lowest = np.where(known > 0, scaled, 0).min(axis=0)
    highest = np.where(known > 0, scaled, 0).max(axis=0)

    gaps = [
        (feature, np.arange(end - feature.width, end), np.flatnonzero(absent[:, end - 1]))
        for feature, end in zip(plain, ends, strict=True)
        if absent[:, end - 1].any()
    ]
    scaled = np.column_stack([scaled, np.ones(len(scaled))])
    products = (scaled.T * weights) @ scaled
    for _ in range(_ROUNDS if len(gaps) > 1 else 1):
        for _feature, own, rows in gaps:
            # Taking the incomplete rows out of the cross-products is cheaper than starting again.
            block = scaled[rows]
            products -= (block.T * weights[rows]) @ block
            others = np.delete(np.arange(scaled.shape[1]), own)
            steadied = products[others][:, others] + _RIDGE * weights.sum() * np.eye(len(others))
            slopes = np.linalg.solve(steadied, products[others][:, own])
            block[:, own] = (block[:, others] @ slopes).clip(lowest[own], highest[own])
            scaled[rows] = block
            products += (block.T * weights[rows]) @ block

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
