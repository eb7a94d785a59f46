"""Choosing the elastic net's penalty by cross-validation, as cv.glmnet does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.fitting.elastic_net import LEAST_RISK, Batch, path
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints, expit

_TOLERANCE = 1e-4
_QUICK_TOLERANCE = 1e-2
# A penalty this many times smaller than the best is well past it.
_WELL_PAST = 2.4
# The default grid ends at a loss this many times the best: the slowest fits lie beyond it.
_HOPELESS = 1.15


@dataclass(frozen=True)
class Search:
    penalties: Floats  # Descending.
    losses: Floats  # Held-out deviance or squared error, for each row.
    errors: Floats  # The standard error of each loss.
    best: int
    coefficients: Floats  # At the best penalty, from all the rows, with the intercept first.

    @property
    def one_error(self) -> int:
        """The largest penalty whose loss is within one standard error of the best."""
        return int(np.argmax(self.losses <= self.losses[self.best] + self.errors[self.best]))


def search(
    x: Floats,
    y: Floats | Flags,
    weights: Floats,
    dealings: Ints,
    mix: float,
    penalties: Floats | None = None,
    *,
    quick: bool = False,
) -> Search:
    """Each row of `dealings` is one repeat, and gives the fold of each row of `x`.

    A quick search is less exact, and leaves out the penalties that lie well past the best.
    """
    return searches(x, y, weights[None], [dealings], mix, penalties, quick=quick)[0]


def searches(
    x: Floats,
    y: Floats | Flags,
    weights: Floats,
    dealings: Sequence[Ints],
    mix: float,
    penalties: Floats | None = None,
    *,
    quick: bool = False,
) -> list[Search]:
    """One for each row of `weights`. On small data, many take little longer than one."""
    rows = np.flatnonzero(weights.any(axis=0))
    x, y, weights = x[rows], y[rows], weights[:, rows]
    folds = [_Folds(dealt[:, rows], own) for dealt, own in zip(dealings, weights, strict=True)]
    # Each search has a fit for each of its folds, and then one to all its rows.
    owners = np.repeat(np.arange(len(folds)), [len(own.sizes) + 1 for own in folds])
    held_out = np.vstack([np.vstack([own.held_out(), np.zeros(len(rows))]) for own in folds])
    batch = Batch(x, y, weights[owners] - held_out, mix)
    wholes = np.flatnonzero(np.diff(owners, append=-1))
    grids = batch.default_penalties(wholes)
    if penalties is not None:
        grids = np.tile(np.sort(penalties)[::-1], (len(folds), 1))
    hopeless = 0 if quick else _HOPELESS if penalties is None else np.inf
    totals, betas = _descend(
        batch, y, held_out, owners, grids, _QUICK_TOLERANCE if quick else _TOLERANCE, hopeless
    )
    found = []
    for index, own in enumerate(folds):
        by_fold = totals[:, owners == index][:, :-1]
        by_fold = by_fold[~np.isnan(by_fold[:, 0])]
        losses, grid = by_fold.sum(axis=1) / own.sizes.sum(), grids[index, : len(by_fold)]
        best = int(_best(losses))
        if quick:
            coefficients = batch.on_own_scale(betas[best, index])
        else:
            [coefficients] = path(x, y, weights[index], mix, grid[[best]])
        found.append(Search(grid, losses, own.errors(by_fold / own.sizes), best, coefficients))
    return found


def _descend(
    batch: Batch,
    y: Floats | Flags,
    held_out: Floats,
    owners: Ints,
    grids: Floats,
    tolerance: float,
    hopeless: float,
) -> tuple[Floats, Floats]:
    """By penalty, each fit's held-out loss and each search's coefficients. NaN once it ends."""
    count, length = grids.shape
    totals, losses = np.full((length, len(owners)), np.nan), np.full((length, count), np.inf)
    betas, going = [], np.arange(len(owners))
    cells = np.flatnonzero(held_out)
    for index in range(length):
        wholes = np.flatnonzero(np.diff(owners[going], append=-1))
        searching = owners[going[wholes]]
        beta = batch.descend(grids[owners[going], index], tolerance)
        betas.append(np.zeros((count, beta.shape[1])))
        betas[-1][searching] = beta[wholes]
        fits, rows = np.divmod(cells, len(y))
        by_row = _row_losses(y[rows], batch.linear_predictors(beta).take(cells))
        totals[index, going] = np.bincount(fits, by_row * held_out.take(cells), len(going))
        losses[index, searching] = np.bincount(owners[going], totals[index, going])[searching]
        best = _best(losses[: index + 1, searching])
        ending = grids[searching, index] * _WELL_PAST < grids[searching, best]
        ending &= losses[index, searching] / losses[best, searching].clip(min=1e-300) > hopeless
        if ending.any():
            # Correlated columns, such as a spline's, can hide a second and deeper minimum.
            ending[ending] = batch.exhausted(wholes[ending])
        if ending.all():
            break
        if ending.any():
            kept = ~np.isin(owners[going], searching[ending])
            batch.keep(kept)
            going, held_out = going[kept], held_out[kept]
            cells = np.flatnonzero(held_out)
    return totals, np.array(betas)


def _best(losses: Floats) -> Ints:
    """Down the first axis. A tie, to within rounding, goes to the larger penalty."""
    return np.asarray((losses <= losses.min(axis=0) * (1 + 1e-12)).argmax(axis=0))


class _Folds:
    """The folds of every repeat, numbered in one run. Empty ones are left out."""

    def __init__(self, dealings: Ints, weights: Floats) -> None:
        self._weights, self._rows = weights, np.flatnonzero(weights)
        dealings = dealings[:, self._rows]
        most = int(dealings.max()) + 1
        labels = dealings + most * np.arange(len(dealings))[:, None]
        filled = np.bincount(labels.ravel()) > 0
        self._folds = (np.cumsum(filled) - 1)[labels]
        self._repeats = np.flatnonzero(filled) // most
        self.sizes = np.bincount(self._folds.ravel(), np.tile(weights[self._rows], len(dealings)))

    def held_out(self) -> Floats:
        """For each fold, the weights of its rows."""
        weights = np.zeros((len(self.sizes), len(self._weights)))
        weights[self._folds, self._rows] = self._weights[self._rows]
        return weights

    def errors(self, means: Floats) -> Floats:
        """Repeats reuse the same rows, so their standard errors are averaged and do not shrink."""
        errors = []
        for repeat in range(len(self._folds)):
            own = self._repeats == repeat
            shares = self.sizes[own] / self._weights.sum()
            deviations = means[:, own] - (means[:, own] @ shares)[:, None]
            errors.append(np.sqrt(deviations**2 @ shares / max(own.sum() - 1, 1)))
        return np.mean(errors, axis=0)


def _row_losses(y: Floats | Flags, linear: Floats) -> Floats:
    if y.dtype != bool:
        return (y - linear) ** 2
    return -2 * np.log(expit(linear * (2.0 * y - 1)).clip(LEAST_RISK, 1 - LEAST_RISK))
