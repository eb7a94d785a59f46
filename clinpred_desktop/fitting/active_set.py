"""The elastic net's Newton step: the lowest point of a quadratic with a LASSO penalty added.

Every array has one row for each fit of a batch.
"""

import numpy as np

from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints

# Gives collinear columns a step. It shortens steps, and so does not move the point where they end.
_DAMPING = 1e-10
# A column that rounding error alone would let in stays at exactly 0.
_ROUNDING = 1e-12
_MOST_ROUNDS = 1000
_MOST_PAIR_CELLS = 100_000


class Information:
    """Each fit's X'VX. With more columns than rows it is too large to hold, and V is kept."""

    def __init__(self, xt: Floats, fits: int) -> None:
        width, rows = xt.shape
        self.wide = width > rows
        self._xt = xt
        self._held = np.zeros((fits, rows) if self.wide else (fits, width, width))
        # For a small matrix, one product for all the fits is much faster than one for each.
        self._pairs: Floats | None = None
        if not self.wide and fits > 1 and rows * width**2 / 2 <= _MOST_PAIR_CELLS:
            first, second = np.triu_indices(width)
            self._pairs = (xt[first] * xt[second]).T
            self._places = np.zeros((width, width), dtype=int)
            self._places[first, second] = self._places[second, first] = np.arange(len(first))

    def keep(self, fits: Flags) -> None:
        self._held = self._held[fits]

    def renew(self, fits: Ints, variances: Floats) -> None:
        if self.wide:
            self._held[fits] = variances
            return
        if self._pairs is not None:
            self._held[fits] = (variances @ self._pairs).take(self._places, axis=1)
            return
        weighted = np.empty_like(self._xt)
        for fit, root in zip(fits, np.sqrt(variances), strict=True):
            checkpoint()
            np.multiply(self._xt, root, out=weighted)
            self._held[fit] = weighted @ weighted.T

    def times(self, steps: Floats) -> Floats:
        if self.wide:
            return (steps @ self._xt * self._held) @ self._xt.T
        return np.matvec(self._held, steps)

    def solve(self, active: Flags, ridge: Floats, pull: Floats) -> Floats:
        """The Newton step in the active columns, and 0 in the others."""
        counts = active.sum(axis=1)
        fits, size = np.flatnonzero(counts), counts.max()
        # Each fit's active columns, padded with idle ones so that all are solved in one call.
        columns = np.argsort(~active[fits], axis=1, kind="stable")[:, :size]
        cells = fits[:, None] * active.shape[1] + columns
        used = active.take(cells)
        # A vast diagonal holds an idle column still.
        diagonal = np.where(used, ridge.take(cells) + _DAMPING, 1e100)
        if self.wide:
            roots = self._xt[columns]
            roots *= np.sqrt(self._held[fits])[:, None, :]
            found = _solve_from_roots(roots, diagonal, pull.take(cells))
        else:
            block = self._held.take(cells[:, :, None] * active.shape[1] + columns[:, None, :])
            found = _solve(block, diagonal, pull.take(cells))
        steps = np.zeros(active.shape)
        steps.put(cells, found * used)
        return steps


def _solve(matrices: Floats, diagonal: Floats | float, right: Floats) -> Floats:
    np.einsum("kii->ki", matrices)[:] += diagonal
    return np.asarray(np.linalg.solve(matrices, right[:, :, None])[:, :, 0], dtype=float)


def _solve_from_roots(roots: Floats, diagonal: Floats, right: Floats) -> Floats:
    """For the matrices `roots @ roots.mT`, by Woodbury's identity where that is the smaller job."""
    if roots.shape[1] <= roots.shape[2]:
        return _solve(roots @ roots.mT, diagonal, right)
    scale = diagonal**-0.5
    roots *= scale[:, :, None]
    right = right * scale
    by_row = _solve(roots.mT @ roots, 1, np.vecmat(right, roots))
    return scale * (right - np.matvec(roots, by_row))


def newton_step(
    information: Information, beta: Floats, score: Floats, lasso: Floats, ridge: Floats
) -> tuple[Floats, Floats]:
    """The new coefficients, and the length of each fit's step as its information measures it.

    With the signs fixed the problem is linear. A column leaves when it would change sign, and
    joins when the pull on it outweighs its penalty.
    """
    smooth, threshold = lasso == 0, lasso + _ROUNDING
    first = pull = score - ridge * beta
    found, signs = beta, np.sign(beta)
    blocked = np.zeros((len(beta), 1), dtype=bool)
    for turn in range(_MOST_ROUNDS):
        checkpoint()
        joining = (signs == 0) & (np.abs(pull) > threshold) & ~blocked
        going = blocked | joining.any(axis=1, keepdims=True) | (turn == 0)
        if not going.any():
            break
        signs = np.where(joining, np.sign(pull), signs)
        net = pull - lasso * signs
        step = information.solve(((signs != 0) | smooth) & going, ridge, net)
        leaving = ((found + step) * signs < 0) & ~smooth
        blocked = leaving.any(axis=1, keepdims=True)
        if blocked.any():
            # Dropping them all at once is quickest. Where that leads uphill, stop at the first.
            bold = np.where(leaving, -found, step)
            uphill = np.vecdot(bold, (information.times(bold) + ridge * bold) / 2 - net) >= 0
            reach = np.divide(-found, step, out=np.ones_like(step), where=leaving)
            share = np.where(uphill, reach.min(axis=1), 1)[:, None]
            leaving &= reach <= share
            step = np.where(leaving, -found, step * share)
            signs[leaving] = 0
        found = found + step
        pull = first - information.times(found - beta) - (ridge + _DAMPING) * (found - beta)
    return found, np.sqrt(np.abs(np.vecdot(found - beta, first - pull)))
