"""Array types and the few functions on them that every layer needs."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

# One array for each input: numbers as they are, categories as the position of their level.
Cases = Mapping[str, Floats]

Z95 = 1.959963984540054


def expit(log_odds: ArrayLike) -> Floats:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(np.negative(log_odds)))


def logit(risk: ArrayLike) -> Floats:
    return np.log(risk) - np.log1p(np.negative(risk))


def safe_logit(risk: Floats) -> Floats:
    return logit(risk.clip(1e-15, 1 - 1e-15))


def normal_cdf(z: Floats) -> Floats:
    return np.vectorize(math.erfc, otypes=[float])(-z / math.sqrt(2)) / 2


def cumulative_shares(log_odds: Floats) -> Floats:
    """Each level's share, from the log odds of reaching each level after the first."""
    return -np.diff(expit(log_odds), axis=1, prepend=1, append=0)


def ratio_shares(log_ratios: Floats) -> Floats:
    """Each level's share, from the log odds of each later level against the first."""
    logs = np.insert(log_ratios, 0, 0, axis=1)
    ratios = np.exp(logs - logs.max(axis=1, keepdims=True))
    return ratios / ratios.sum(axis=1, keepdims=True)


def stepped_covariances(design: Floats, covariance: Floats) -> Floats:
    """Of each case's sum and its steps. `covariance` is of the coefficients, then the steps."""
    width = design.shape[1]
    padded = np.insert(np.insert(covariance, width, 0, axis=0), width, 0, axis=1)
    products = design @ padded[:width]
    shared, crossed = np.vecdot(products[:, :width], design), products[:, width:]
    return shared[:, None, None] + crossed[:, None] + crossed[..., None] + padded[width:, width:]


def repeated(case: Mapping[str, float], times: int) -> dict[str, Floats]:
    return {name: np.full(times, value, dtype=float) for name, value in case.items()}


def size_of(cases: Cases) -> int:
    """A model with no inputs has exactly one case."""
    return max((len(values) for values in cases.values()), default=1)
