"""LASSO, ridge and elastic net by glmnet's conventions, for many sets of weights at once.

A boolean outcome gets logistic regression, and a numeric one least squares.
"""

import numpy as np

from clinpred_desktop.fitting.active_set import Information, newton_step
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints, expit, logit

_EXACT = 1e-10
_MOST_STEPS = 100
_LEAST_VARIANCE = 1e-13
_CACHED_CELLS = 60_000
# How far standardised coefficients may move before the curvature there is no longer trusted.
_NEARBY = 0.5
LEAST_RISK = 1e-5
# A batch's arrays that have a row for each fit.
_BY_FIT = (
    *("_rows", "_shares", "_target", "_null", "_y_variances", "_entries", "_barred", "_lasso"),
    *("_ridge", "_renewed_at", "_beta", "_slope", "_penalties"),
)


class Batch:
    """One fit for each row of `weights`. Every row of the data must have weight in some fit.

    All share one standardised matrix. Standardising again for a fit only rescales its penalties.
    """

    def __init__(self, x: Floats, y: Floats | Flags, weights: Floats, mix: float) -> None:
        self.binomial = y.dtype == bool
        self._mix, self._rows = mix, weights.sum(axis=1)
        shares = weights / np.maximum(self._rows[:, None], 1e-300)
        everyone = weights.sum(axis=0) / weights.sum()
        self._xt = np.ones((1 + x.shape[1], len(x)))
        self._xt[1:] = x.T
        self._centres, self._scales = _standardise(self._xt[1:], everyone)
        self._y = y.astype(float)
        self._y_centre, self._y_scale = 0.0, 1.0
        if not self.binomial:
            self._y_centre, self._y_scale = map(float, _standardise(self._y, everyone))
        spreads, y_spreads = _spreads(self._xt, shares), _spreads(self._y[None], shares)
        # No pull can outweigh the penalty of a column that is constant in a fit.
        self._barred = np.where(spreads == 0, 1e30, 0)
        self._barred[:, 0] = 0
        self._lasso = mix * spreads / self._y_scale
        self._ridge = (1 - mix) * spreads**2
        if not self.binomial:
            self._ridge /= self._y_scale * np.where(y_spreads > 0, y_spreads, 1)
        means = shares @ self._y
        self._null = np.zeros_like(spreads)
        self._null[:, 0] = logit(means.clip(LEAST_RISK, 1 - LEAST_RISK)) if self.binomial else means
        # A fit with one outcome has nothing to learn, so it stays at the null model.
        self._shares = shares * (y_spreads > 0)
        self._target = (self._shares * self._y) @ self._xt.T
        self._y_variances = y_spreads[:, 0] ** 2
        pulls = self._target - means[:, None] * (self._shares @ self._xt.T)
        pulls = np.divide(np.abs(pulls), spreads, out=np.zeros_like(pulls), where=spreads > 0)
        # The penalty at which each fit's first column enters the LASSO.
        self._entries = pulls[:, 1:].max(axis=1, initial=0) * self._y_scale
        self._entries[self._entries < 1e-14 * self._y_scale] = 1
        self._information = Information(self._xt, len(weights))
        self._renewed_at, self._slope = self._null.copy(), np.zeros_like(self._null)
        self._beta = self._null
        self._penalties: Floats = np.zeros((len(weights), 1))
        self._renew(self._null, np.ones(len(weights), dtype=bool))

    def default_penalties(self, fits: Ints) -> Floats:
        """From glmnet's largest. Ridge starts 1,000 times as high, but ends as low as LASSO."""
        largest = 1 / max(self._mix, 1e-3)
        # With more columns than rows, the fit is all but perfect much sooner.
        smallest = 1e-2 if self._information.wide else 1e-4
        steps = largest * 10 ** -np.arange(0, np.log10(largest / smallest) + 0.05, 0.1)
        return np.outer(self._entries[fits], steps)

    def descend(self, penalties: Floats, tolerance: float) -> Floats:
        """Each fit's standardised coefficients, at a penalty that is no larger than its last."""
        beta, penalties = self._beta, penalties[:, None]
        fall = np.maximum(self._penalties - penalties, 0)
        # The path is nearly straight in the penalty, until a coefficient reaches 0.
        guess = beta + self._slope * fall
        found = self._minimise(np.where(guess * beta > 0, guess, 0), penalties, tolerance)
        np.divide(found - beta, fall, out=self._slope, where=fall > 0)
        self._beta, self._penalties = found, penalties
        return found

    def keep(self, fits: Flags) -> None:
        """The others have gone far enough down their paths."""
        self._information.keep(fits)
        for name in _BY_FIT:
            setattr(self, name, getattr(self, name)[fits])

    def exhausted(self, fits: Ints) -> Flags:
        """Whether lifting a fit's penalty would gain under half of what noise alone does.

        The gain is a score statistic, to which each column of noise adds about 1.
        """
        if self._information.wide:
            return np.ones(len(fits), dtype=bool)
        beta, score = self._beta, self._score(self._beta)
        asked = np.zeros(beta.shape, dtype=bool)
        asked[fits] = True
        gains = np.vecdot(score, self._information.solve(asked, np.zeros_like(beta), score))
        squares = self._y_variances + self._null[:, 0] ** 2
        variances = 1 if self.binomial else squares - np.vecdot(beta, self._target + score)
        return (self._rows * gains <= variances * beta.shape[1] / 2)[fits]

    def linear_predictors(self, beta: Floats) -> Floats:
        return beta * self._y_scale @ self._xt + self._y_centre

    def on_own_scale(self, beta: Floats) -> Floats:
        slopes = beta[..., 1:] * self._y_scale / self._scales
        intercepts = beta[..., 0] * self._y_scale + self._y_centre - slopes @ self._centres
        return np.concatenate([intercepts[..., None], slopes], axis=-1)

    def _minimise(self, beta: Floats, penalty: Floats, tolerance: float) -> Floats:
        lasso, ridge = penalty * self._lasso + self._barred, penalty * self._ridge
        previous, slow = np.full(len(beta), np.inf), np.zeros(len(beta), dtype=bool)
        for _ in range(_MOST_STEPS):
            checkpoint()
            # The information is costly, so it is reused until the fit drifts or the steps drag.
            drift = beta - self._renewed_at
            stale = slow | (np.vecdot(drift, drift) > _NEARBY**2) | self._information.wide
            if self.binomial and stale.any():
                self._renew(beta, stale)
            found, size = newton_step(self._information, beta, self._score(beta), lasso, ridge)
            if size.max() < tolerance:
                return found
            slow = size > np.maximum(0.2 * previous, tolerance)
            if self.binomial and np.abs(found - beta).max() > _NEARBY:
                found = self._shortened(beta, found, lasso, ridge)
            beta, previous = found, size
        return beta

    def _renew(self, beta: Floats, fits: Flags) -> None:
        variances = self._shares[fits]
        if self.binomial:
            risks = expit(beta[fits] @ self._xt)
            variances *= risks * (1 - risks)
        self._information.renew(np.flatnonzero(fits), variances)
        self._renewed_at[fits] = beta[fits]

    def _score(self, beta: Floats) -> Floats:
        if not self.binomial:
            return self._target - self._information.times(beta)
        score, length = self._target.copy(), 1 + _CACHED_CELLS // len(beta)
        with np.errstate(over="ignore"):
            for start in range(0, len(self._y), length):
                xt = self._xt[:, start : start + length]
                cells = -beta @ xt
                np.exp(cells, out=cells)
                cells += 1
                score -= np.divide(self._shares[:, start : start + length], cells, out=cells) @ xt.T
        return score

    def _shortened(self, beta: Floats, found: Floats, lasso: Floats, ridge: Floats) -> Floats:
        """A long step can overshoot, so it is halved until it leads downhill."""

        def objective(point: Floats) -> Floats:
            loss = np.vecdot(self._shares, np.logaddexp(0, point @ self._xt))
            penalty = np.vecdot(lasso, np.abs(point)) + np.vecdot(ridge, point**2) / 2
            return loss - np.vecdot(self._target, point) + penalty

        height = objective(beta) + 1e-12
        for _ in range(50):
            uphill = objective(found) > height
            if not uphill.any():
                break
            found[uphill] = (beta + found)[uphill] / 2
        return found


def _standardise(values: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """In place, along the last axis. Gives the means and the standard deviations."""
    # Measured from its first value, a constant column is exactly 0.
    origins = values[..., 0].copy()
    values -= origins[..., None]
    means = values @ shares
    values -= means[..., None]
    scales = np.sqrt(values**2 @ shares)
    scales = np.where(scales > 0, scales, 1)
    values /= scales[..., None]
    return origins + means, scales


def _spreads(xt: Floats, shares: Floats) -> Floats:
    """Each fit's standard deviation of each standardised column: exactly 0 if it is constant."""
    variances = shares @ (xt**2).T - (shares @ xt.T) ** 2
    return np.sqrt(np.where(variances > _LEAST_VARIANCE, variances, 0))


def path(x: Floats, y: Floats | Flags, weights: Floats, mix: float, penalties: Floats) -> Floats:
    """The intercept and coefficients at each penalty. `mix` is 1 for LASSO and 0 for ridge."""
    rows = np.flatnonzero(weights)
    batch = Batch(x[rows], y[rows], weights[None, rows], mix)
    # A small penalty is reached most surely by way of larger ones.
    way = batch.default_penalties(np.array([0]))[0, ::5]
    way = np.union1d(way[way > np.max(penalties)], penalties)
    found = np.concatenate([batch.descend(penalty, _EXACT) for penalty in way[::-1, None]])[::-1]
    return batch.on_own_scale(found[np.searchsorted(way, penalties)])
