"""Array types and the few functions on them that every layer needs."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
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


def repeated(case: Mapping[str, float], times: int) -> dict[str, Floats]:
    return {name: np.full(times, value, dtype=float) for name, value in case.items()}


def size_of(cases: Cases) -> int:
    """A model with no inputs has exactly one case."""
    return max((len(values) for values in cases.values()), default=1)
