"""Choosing the elastic net's penalty by cross-validation, as cv.glmnet does."""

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
    rows = np.flatnonzero(weights)
    x, y, weights = x[rows], y[rows], weights[rows]
    folds = _Folds(dealings[:, rows], weights)
    batch = Batch(x, y, np.vstack([folds.training(), weights]), mix)
    grid = batch.default_penalties() if penalties is None else np.sort(penalties)[::-1]
    fits, losses, by_fold, best = [], [], [], 0
    for index, beta in enumerate(batch.descend(grid, _QUICK_TOLERANCE if quick else _TOLERANCE)):
        fits.append(beta[-1])
        by_fold.append(folds.means(_row_losses(y, folds.held_out(batch.linear_predictors(beta)))))
        losses.append(folds.loss(by_fold[-1]))
        # A tie, to within rounding, goes to the larger penalty.
        if losses[index] < losses[best] * (1 - 1e-12):
            best = index
        ending = quick or (penalties is None and losses[index] > _HOPELESS * losses[best])
        # Correlated columns, such as a spline's, can hide a second and deeper minimum.
        if ending and grid[index] * _WELL_PAST < grid[best] and batch.exhausted(beta):
            break
    return Search(
        grid[: len(losses)],
        np.array(losses),
        folds.errors(np.array(by_fold)),
        best,
        batch.on_own_scale(fits[best]) if quick else path(x, y, weights, mix, grid[[best]])[0],
    )


class _Folds:
    """The folds of every repeat, numbered in one run. Empty ones are left out."""

    def __init__(self, dealings: Ints, weights: Floats) -> None:
        repeats, rows = dealings.shape
        most = int(dealings.max()) + 1
        labels = dealings + most * np.arange(repeats)[:, None]
        filled = np.bincount(labels.ravel()) > 0
        self._folds = (np.cumsum(filled) - 1)[labels]
        self._repeats = np.flatnonzero(filled) // most
        self._cells = self._folds * rows + np.arange(rows)
        self._weights = weights
        self._sizes = np.bincount(self._folds.ravel(), np.tile(weights, repeats))

    def training(self) -> Floats:
        weights = np.tile(self._weights, (len(self._sizes), 1))
        weights.put(self._cells, 0)
        return weights

    def held_out(self, by_fit: Floats) -> Floats:
        """For each repeat and row, the value from the fit that did not see the row."""
        return by_fit.take(self._cells)

    def means(self, by_row: Floats) -> Floats:
        return np.bincount(self._folds.ravel(), (by_row * self._weights).ravel()) / self._sizes

    def loss(self, means: Floats) -> float:
        return float(means @ self._sizes / self._sizes.sum())

    def errors(self, means: Floats) -> Floats:
        """Repeats reuse the same rows, so their standard errors are averaged and do not shrink."""
        errors = []
        for repeat in range(len(self._folds)):
            own = self._repeats == repeat
            shares = self._sizes[own] / self._weights.sum()
            deviations = means[:, own] - (means[:, own] @ shares)[:, None]
            errors.append(np.sqrt(deviations**2 @ shares / max(own.sum() - 1, 1)))
        return np.mean(errors, axis=0)


def _row_losses(y: Floats | Flags, linear: Floats) -> Floats:
    if y.dtype != bool:
        return (y - linear) ** 2
    return -2 * np.log(expit(linear * (2.0 * y - 1)).clip(LEAST_RISK, 1 - LEAST_RISK))
