"""Newton's method for a concave log likelihood, with an answer even where it has no maximum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.scoring.arrays import Floats

# The log likelihood, its gradient and its information. Out of bounds, the first is -inf.
Likelihood = Callable[[Floats], tuple[float, Floats, Floats]]

_MOST_STEPS = 40
# A normal prior with this SD, on the effect of one SD of a column, barely moves a real effect.
PRIOR_SD = 2.5


@dataclass(frozen=True)
class Maximum:
    parameters: Floats  # NaN where there is none.
    information: Floats
    log_likelihood: float
    steadied: bool = False  # The data are separated, so the prior was needed.


def maximise(likelihood: Likelihood, start: Floats, tolerance: float = 1e-9) -> Maximum:
    """The columns behind the parameters should be standardised, so that one tolerance serves."""
    at = start
    with np.errstate(all="ignore"):
        height, gradient, information = likelihood(at)
        for _ in range(_MOST_STEPS):
            if not np.isfinite(height) or np.linalg.eigvalsh(information).min(initial=1) < 1e-8:
                break
            step = np.linalg.solve(information, gradient)
            if np.abs(step).max(initial=0) < tolerance:
                return Maximum(at + step, information, height)
            for _ in range(30):
                trial = likelihood(at + step)
                if trial[0] >= height - 1e-10 * abs(height):
                    break
                step /= 2
            at = at + step
            height, gradient, information = trial
    return Maximum(np.full(len(start), np.nan), information, np.nan)


def maximise_or_steady(
    likelihood: Likelihood, start: Floats, slopes: Floats, tolerance: float = 1e-9
) -> Maximum:
    """With no finite, unique maximum, the parameters that are 1 in `slopes` get a weak prior."""
    found = maximise(likelihood, start, tolerance)
    if not np.isnan(found.log_likelihood):
        return found
    precision = slopes / PRIOR_SD**2

    def with_prior(at: Floats) -> tuple[float, Floats, Floats]:
        height, gradient, information = likelihood(at)
        pull = precision * at
        return height - float(pull @ at) / 2, gradient - pull, information + np.diag(precision)

    found = maximise(with_prior, start, tolerance)
    return Maximum(found.parameters, found.information, found.log_likelihood, steadied=True)
