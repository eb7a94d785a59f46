"""How precise an external validation can be, if the model turns out to be well calibrated.

Riley et al. (2021), Stat Med 40:4230, and for a number Archer et al. (2021), Stat Med 40:133.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Z95, Floats, expit, logit

# Half of the interval widths that Riley et al. suggest.
_AIMS = {"auc": 0.05, "calibration_slope": 0.1, "oe_ratio": 0.1}


def expected_widths(rows: int, rate: float, auc: float) -> dict[str, float]:
    """Half the width of each 95% interval."""
    require_between("The number of rows", rows, 0)
    log_odds, shares = binormal_log_odds(rate, auc)
    variance = shares * expit(log_odds) * expit(-log_odds)
    information = variance @ (log_odds - variance @ log_odds / variance.sum()) ** 2
    # Newcombe's variance of the AUC, which needs no shape for the risks.
    pairs = 1 + (rows / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    log_margin = Z95 * math.sqrt((1 - rate) / (rows * rate))
    with np.errstate(over="ignore"):  # Where far less than one event is expected.
        return {
            "auc": Z95 * math.sqrt(auc * (1 - auc) * pairs / (rate * (1 - rate))) / rows,
            "calibration_slope": Z95 / math.sqrt(rows * information),
            "oe_ratio": float(np.sinh(log_margin)),
        }


def rows_needed(rate: float, auc: float) -> int:
    """For intervals no wider than 0.1 for the AUC, and 0.2 for the slope and for O/E."""

    def enough(rows: int) -> bool:
        return all(half <= _AIMS[name] for name, half in expected_widths(rows, rate, auc).items())

    return least(enough, 1)


def expected_number_widths(rows: int, r_squared: float) -> dict[str, float]:
    """Half the width of each 95% interval, for a numeric outcome."""
    require_between("The number of rows", rows, 1)
    require_between("R-squared", r_squared, 0, 1)
    return {
        "r_squared": Z95 * 2 * (1 - r_squared) * math.sqrt(r_squared / rows),
        "calibration_slope": Z95 * math.sqrt((1 - r_squared) / (r_squared * (rows - 1))),
    }


def binormal_log_odds(rate: float, auc: float) -> tuple[Floats, Floats]:
    """True log odds on a grid, and the share of people at each.

    They are taken to be normal, with one variance, in people with the event and in those without.
    """
    require_between("The rate of the event", rate, 0, 1)
    require_between("The AUC", auc, 0.5, 1)
    spread = math.sqrt(2) * NormalDist().inv_cdf(auc)
    z = np.linspace(-9, 9, 361)
    density = np.exp(-(z**2) / 2)
    log_odds = logit(rate) + spread * np.concatenate([z + spread / 2, z - spread / 2])
    return log_odds, np.concatenate([rate * density, (1 - rate) * density]) / density.sum()


def least(enough: Callable[[int], bool], start: int) -> int:
    """The first whole number from `start` that is enough, given that all later ones are."""
    short, ample = start - 1, start
    while not enough(ample):
        short, ample = ample, 2 * ample
    while ample - short > 1:
        middle = (short + ample) // 2
        short, ample = (short, middle) if enough(middle) else (middle, ample)
    return ample


def require_between(name: str, value: float, low: float, high: float = math.inf) -> None:
    if not low < value < high:
        limit = f" and below {high:.3g}" if high < math.inf else ""
        raise UserError(f"{name} must be above {low:g}{limit}.")
