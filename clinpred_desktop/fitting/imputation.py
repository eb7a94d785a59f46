"""Filling in missing predictors by regression on the other predictors, never on the outcome."""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Cases, Floats
from clinpred_desktop.scoring.terms import Feature

_ROUNDS = 10
_RIDGE = 1e-6
_SETTLED = 0.02  # The most that any guess moves in a round, in SDs.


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
    # A guess varies less than the value would. Left at that, predictors that fill each other's
    # gaps would look more alike at each round, so the variance that is lost is put back, as in EM.
    unexplained = np.zeros_like(products)
    guessed = [np.append(weights @ absent - weights[rows] @ absent[rows], 0) for *_, rows in gaps]
    for round_ in range(_ROUNDS if len(gaps) > 1 else 1):
        moved = 0.0
        for (_feature, own, rows), guesses in zip(gaps, guessed, strict=True):
            checkpoint()
            # Taking the incomplete rows out of the cross-products is cheaper than starting again.
            block, drawn = scaled[rows], weights[rows]
            products -= (block.T * drawn) @ block
            # Emptying the feature's own rows of the equations gives its own columns no slope.
            steadied = products + unexplained * guesses
            steadied[own] = 0
            slopes = np.linalg.solve(steadied + ridge, steadied[:, own])
            unexplained[own, own] = (products[own, own] - products[own] @ slopes) / total[own]
            better = (block @ slopes).clip(lowest[own], highest[own])
            moved = max(moved, np.abs(better - block[:, own])[drawn > 0].max(initial=0))
            block[:, own] = scaled[rows, own] = better
            products += (block.T * drawn) @ block
        if moved < _SETTLED and round_ > 0:
            break

    filled = dict(cases)
    for feature, own, rows in gaps:
        columns = scaled[:, own] * spread[own] + centre[own]
        if feature.levels:
            columns /= columns.sum(axis=1, keepdims=True).clip(min=1)  # So no share is negative.
            filled[feature.input] = np.column_stack([1 - columns.sum(axis=1), columns])
        else:
            guess, shift = columns[rows, 0], feature.log_shift
            filled[feature.input] = cases[feature.input].copy()
            filled[feature.input][rows] = guess if shift is None else np.exp(guess) - shift
    return filled
