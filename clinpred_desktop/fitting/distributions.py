"""Student's t and chi-squared, since importing SciPy takes longer than most fits."""

import math
from functools import cache

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, normal_cdf

_NODES = 48


def student_quantiles(normal_scores: Floats, freedom: float) -> Floats:
    """The values of t that have the same tails as these values of z."""
    z = normal_scores
    if freedom > 2000:  # Fisher's series.
        first, second = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96
        return z + first / freedom + second / freedom**2
    # With t = sqrt(freedom) * tan(angle), the density is a power of the angle's cosine.
    height = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.pi**0.5
    nodes, weights = _quadrature()
    wanted, angles = normal_cdf(z) - 0.5, np.zeros(len(z))
    for _ in range(100):  # The density falls away from 0, so Newton's method never overshoots.
        area = height * angles * (np.cos(np.outer(angles, nodes)) ** (freedom - 1) @ weights)
        steps = (wanted - area) / (height * np.cos(angles) ** (freedom - 1))
        angles = angles + steps
        if np.abs(steps).max() < 1e-9:
            break
    return math.sqrt(freedom) * np.tan(angles)


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Gauss's, from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    return (nodes + 1) / 2, weights / 2


def chi_squared_tail(chi_squared: float, freedom: int) -> float:
    """For whole degrees of freedom, it is a finite sum."""
    half = chi_squared / 2
    if not half:
        return 1.0
    powers = np.arange(freedom % 2 / 2, freedom / 2)
    tail = sum(math.exp(a * math.log(half) - half - math.lgamma(a + 1)) for a in powers)
    return tail + freedom % 2 * math.erfc(math.sqrt(half))
