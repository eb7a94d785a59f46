"""The likelihoods of proportional odds and multinomial regression.

Each has a score for every level after the first. Proportional odds gives them all the same slopes.
"""

import numpy as np

from clinpred_desktop.evaluation.newton import Maximum, maximise_or_steady
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import (
    Floats,
    Ints,
    cumulative_shares,
    expit,
    logit,
    ratio_shares,
)


class LevelRegression:
    def __init__(self, matrix: Floats, levels: Ints, count: int, *, ordered: bool) -> None:
        """`matrix` is standardised. In order, the parameters are a row of it and then the steps."""
        self._x, self._levels, self._ordered = matrix, levels, ordered
        self._seen = np.eye(count)[levels]
        scores, width = count - 1, matrix.shape[1]
        steps = np.kron(np.eye(scores)[:, 1:], np.eye(width)[:, :1])
        # From the parameters to a full set of coefficients for each score.
        shared = np.hstack([np.tile(np.eye(width), (scores, 1)), steps])
        self.spread = shared if ordered else np.eye(scores * width)
        self._slopes = self.spread[np.arange(scores * width) % width > 0].any(axis=0) + 0.0

    def scores(self, parameters: Floats) -> Floats:
        return self._x @ (self.spread @ parameters).reshape(-1, self._x.shape[1]).T

    def maximise(self, weights: Floats, start: Floats | None, tolerance: float) -> Maximum:
        def likelihood(parameters: Floats) -> tuple[float, Floats, Floats]:
            checkpoint()
            chances, slopes, curvatures = self.derivatives(parameters)
            gradient = self.spread.T @ ((slopes.T * weights) @ self._x).ravel()
            information = self.spread.T @ self.information(curvatures, weights) @ self.spread
            height = weights @ np.log(chances, where=weights > 0, out=np.zeros(len(weights)))
            return -np.inf if np.isnan(height) else float(height), gradient, information

        start = self._null(weights) if start is None else start
        return maximise_or_steady(likelihood, start, self._slopes, tolerance)

    def derivatives(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's likelihood, and its log's slopes and negated curvatures in the scores."""
        scores = self.scores(parameters)
        shares = (cumulative_shares if self._ordered else ratio_shares)(scores)
        chances = np.vecdot(shares, self._seen)
        diagonal: Floats
        if self._ordered:
            reached = expit(scores)
            sides = self._seen[:, 1:] - self._seen[:, :-1]
            slopes = sides * reached * (1 - reached) / np.where(chances > 0, chances, 1)[:, None]
            curvatures, diagonal = slopes[:, :, None] * slopes[:, None], slopes * (2 * reached - 1)
        else:
            slopes, diagonal = (self._seen - shares)[:, 1:], shares[:, 1:]
            curvatures = -diagonal[:, :, None] * diagonal[:, None]
        each = np.arange(scores.shape[1])
        curvatures[:, each, each] += diagonal
        return chances, slopes, curvatures

    def information(self, curvatures: Floats, weights: Floats) -> Floats:
        """About the full set of coefficients."""
        count, width = curvatures.shape[1], self._x.shape[1]
        blocks = np.zeros((count, width, count, width))
        for a, b in zip(*np.triu_indices(count), strict=True):
            if not self._ordered or b - a <= 1:  # A level lies between two scores, and no more.
                blocks[a, :, b] = blocks[b, :, a] = (
                    self._x.T * (weights * curvatures[:, a, b])
                ) @ self._x
        return blocks.reshape(count * width, -1)

    def row_gradients(self, slopes: Floats) -> Floats:
        return (slopes[:, :, None] * self._x[:, None]).reshape(len(slopes), -1)

    def _null(self, weights: Floats) -> Floats:
        counts = weights @ self._seen + 0.5
        reached = counts[:0:-1].cumsum()[::-1] / counts.sum()
        full = np.zeros((len(reached), self._x.shape[1]))
        full[:, 0] = logit(reached) if self._ordered else np.log(counts[1:] / counts[0])
        return np.linalg.lstsq(self.spread, full.ravel())[0]
