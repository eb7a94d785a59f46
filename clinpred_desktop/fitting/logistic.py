"""Logistic regression by maximum likelihood or by Firth's method, for many resamples at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.fitting.design import independent_columns
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints, expit

_MOST_STEPS = 100
# Where the data are separated, each Newton step adds about 1 to some log odds for ever, and the
# information in that direction dies away. Overlapping data keep far more than this.
_LEAST_INFORMATION = 1e-10
_MOST_PAIR_CELLS = 8_000_000
EXACT = 1e-10


@dataclass(frozen=True)
class Solution:
    coefficients: Floats  # 0 for a column that the rows cannot estimate.
    firth: bool


class Regression:
    """One design matrix, to be fitted under any weights. A resample is a row of weights."""

    def __init__(self, matrix: Floats, events: Flags) -> None:
        self.matrix = matrix
        self.events = events
        # Orthonormal columns give one tolerance for every unit and keep splines well conditioned.
        self._to_own_scale = np.linalg.inv(np.linalg.qr(matrix, mode="r")) * np.sqrt(len(matrix))
        self._x = matrix @ self._to_own_scale
        self._xt = np.ascontiguousarray(self._x.T)
        self._y = events.astype(float)

    def maximise(self, weights: Floats, start: Floats | None, tolerance: float) -> Floats:
        """Coefficients for each row of `weights`: NaN where they are not finite and unique."""
        first = np.zeros(len(self._xt)) if start is None else self._from_own_scale(start)
        solved = np.full((len(weights), len(first)), np.nan)
        active = np.arange(len(weights))
        beta = np.tile(first, (len(weights), 1))
        target = (weights * self._y) @ self._x
        risks = np.tile(expit(self._x @ first), (len(weights), 1))
        inverse = self._inverse_information(weights, risks)
        previous = np.full(len(weights), np.inf)
        stale = np.zeros(len(weights), dtype=bool)
        with np.errstate(all="ignore"):
            for _ in range(_MOST_STEPS):
                checkpoint()
                if stale.any():
                    inverse[stale] = self._inverse_information(weights[stale], risks[stale])
                risks *= weights
                step = np.matvec(inverse, target - risks @ self._x)
                size = np.abs(step).max(axis=1)
                # The information is costly, so it is reused while the steps keep shrinking fast.
                stale = size > np.minimum(0.3 * previous, 0.5)
                # A long step from a poor start can overshoot.
                scale = np.maximum(2, np.abs(beta).max(axis=1))
                beta += step * np.minimum(1, scale / size)[:, None]
                # A NaN step, from separation, is neither done nor going.
                done, going = size < tolerance * scale / 2, size >= tolerance * scale / 2
                solved[active[done]] = beta[done]
                if not going.any():
                    break
                if not going.all():
                    active, beta, target, inverse, weights, stale, size = (
                        array[going]
                        for array in (active, beta, target, inverse, weights, stale, size)
                    )
                previous, risks = size, risks[: len(active)]
                np.exp(np.matmul(-beta, self._xt, out=risks), out=risks)
                risks += 1
                np.reciprocal(risks, out=risks)
        return solved @ self._to_own_scale.T

    def firth(self, weights: Floats, tolerance: float) -> Floats:
        """Maximise the likelihood times Jeffreys' prior, which always has a finite answer."""
        beta = np.zeros(len(self._xt))
        height, risks, information = self._penalised(beta, weights)
        for _ in range(1000):
            checkpoint()
            variance = risks * (1 - risks)
            leverage = weights * variance * np.vecdot(self._x @ np.linalg.inv(information), self._x)
            score = self._xt @ (weights * (self._y - risks) + leverage * (0.5 - risks))
            # The information of the data with Firth's half events added is the nearer curvature.
            step = np.linalg.solve((self._xt * ((weights + leverage) * variance)) @ self._x, score)
            if np.abs(step).max() < tolerance:
                return self._to_own_scale @ (beta + step)
            for _ in range(30):
                trial = self._penalised(beta + step, weights)
                if trial[0] >= height - 1e-9 * abs(height):
                    break
                step /= 2
            beta = beta + step
            height, risks, information = trial
        return np.full_like(beta, np.nan)

    def covariance(self, coefficients: Floats, patients: Ints | None) -> Floats:
        """Robust to repeated rows for one patient, where there are any."""
        risks = expit(self.matrix @ coefficients)
        inverse = np.linalg.inv((self._xt * (risks * (1 - risks))) @ self._x)
        if patients is not None:
            scores = np.array([np.bincount(patients, x * (self._y - risks)) for x in self._xt])
            inverse = inverse @ scores @ scores.T @ inverse
        return self._to_own_scale @ inverse @ self._to_own_scale.T

    def nearest(self, log_odds: Floats) -> Floats:
        """The coefficients that come closest to these log odds, by least squares."""
        return self._to_own_scale @ (self._xt @ log_odds) / len(log_odds)

    def _from_own_scale(self, coefficients: Floats) -> Floats:
        return np.linalg.solve(self._to_own_scale, coefficients)

    @cached_property
    def _pairs(self) -> Floats:
        """The product of each pair of columns, in the order of a lower triangle."""
        return np.vstack([self._xt[: index + 1] * x for index, x in enumerate(self._xt)])

    def _information(self, variances: Floats) -> Floats:
        """One matrix for each row of `variances`. Only its lower triangle is sure to be filled."""
        width = len(self._xt)
        information = np.zeros((len(variances), width, width))
        if len(variances) >= 4 and self._xt.size * width / 2 <= _MOST_PAIR_CELLS:
            # One product for the whole batch is several times as fast as one for each.
            information[:, np.tri(width, dtype=bool)] = variances @ self._pairs.T
        else:
            for index, root in enumerate(np.sqrt(variances)):
                weighted = self._xt * root
                information[index] = weighted @ weighted.T
        return information

    def _inverse_information(self, weights: Floats, risks: Floats) -> Floats:
        information = self._information(weights * risks * (1 - risks))
        values, vectors = np.linalg.eigh(np.nan_to_num(information), UPLO="L")
        values[values[:, 0] <= np.maximum(1e-13 * values[:, -1], _LEAST_INFORMATION)] = np.nan
        return (vectors / values[:, None, :]) @ vectors.mT

    def _penalised(self, beta: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
        log_odds = self._x @ beta
        risks = expit(log_odds)
        information = (self._xt * (weights * risks * (1 - risks))) @ self._x
        likelihood = weights @ (self._y * log_odds - np.logaddexp(0, log_odds))
        return likelihood + np.linalg.slogdet(information)[1] / 2, risks, information


def solve(
    matrix: Floats,
    events: Flags,
    weights: Floats,
    *,
    firth: bool,
    tolerance: float = EXACT,
    near: Floats | None = None,
) -> Solution:
    """One fit that always gives an answer: it drops aliased columns, and meets separation.

    `near` is a guess at each row's log odds. It only shortens the way to the answer.
    """
    rows = np.flatnonzero(weights)
    matrix, weights = matrix[rows], weights[rows]
    columns = independent_columns(matrix, weights)
    regression = Regression(matrix[:, columns], events[rows])
    found = np.array(np.nan)
    if not firth and near is not None:
        found = regression.maximise(weights[None], regression.nearest(near[rows]), tolerance)[0]
    if not firth and np.isnan(found).any():
        found = regression.maximise(weights[None], None, tolerance)[0]
    separated = bool(np.isnan(found).any())
    if not separated and tolerance == EXACT:
        # A last step with fresh information, so that 2 events in 10 give 0.2 and not a hair less.
        found = regression.maximise(weights[None], found, 1e-6)[0]
    coefficients = np.zeros(matrix.shape[1])
    coefficients[columns] = regression.firth(weights, tolerance) if separated else found
    return Solution(coefficients, separated)
