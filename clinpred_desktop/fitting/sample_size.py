"""How many rows it takes to develop a model, by Riley's criteria.

Riley et al. (2019), Stat Med 38:1262 for a number, and 38:1276 for an event or the time to one.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from clinpred_desktop.evaluation.precision import binormal_log_odds, least, require_between
from clinpred_desktop.fitting.distributions import student_quantiles
from clinpred_desktop.scoring.arrays import Z95, expit

_SHRINKAGE = 0.9
_OPTIMISM = 0.05
_RISK_MARGIN = 0.05
_RESIDUAL_DEGREES = 234  # Enough to give the residual SD to within 10%.

_LITTLE_SHRINKAGE = "Overfitting shrinks effects by under 10%"
_LITTLE_OPTIMISM = "Overfitting flatters R-squared by under 0.05"
_PRECISE_RISK = "The overall risk is known to within 5 percentage points"


@dataclass(frozen=True)
class Criterion:
    aim: str
    size: int


@dataclass(frozen=True)
class Binary:
    rate: float
    r_squared: float  # Cox-Snell, as expected in new patients.

    def __post_init__(self) -> None:
        require_between("The rate of the event", self.rate, 0, 1)

    @classmethod
    def with_auc(cls, rate: float, auc: float) -> Self:
        log_odds, shares = binormal_log_odds(rate, auc)
        log_likelihood = shares @ (expit(log_odds) * log_odds - np.logaddexp(0, log_odds))
        return cls(rate, -math.expm1(2 * (_null_log_likelihood(rate) - log_likelihood)))

    @property
    def most_r_squared(self) -> float:
        return -math.expm1(2 * _null_log_likelihood(self.rate))

    def sizes(self, parameters: int) -> list[Criterion]:
        size = math.ceil((Z95 / _RISK_MARGIN) ** 2 * self.rate * (1 - self.rate))
        return [*_against_overfitting(self, parameters), Criterion(_PRECISE_RISK, size)]


@dataclass(frozen=True)
class Survival:
    rate: float  # Events for each unit of person-time.
    horizon: float
    mean_follow_up: float
    r_squared: float  # Cox-Snell, as expected in new patients.

    def __post_init__(self) -> None:
        require_between("The rate of the event", self.rate, 0)
        require_between("The horizon", self.horizon, 0)
        require_between("The mean follow-up", self.mean_follow_up, 0)

    @property
    def most_r_squared(self) -> float:
        events = min(1, self.rate * self.mean_follow_up)  # For each person.
        return -math.expm1(2 * events * (math.log(events) - 1))

    def sizes(self, parameters: int) -> list[Criterion]:
        """The last is a check on the size that the others give, so it is never below them."""
        earlier = _against_overfitting(self, parameters)
        # Under a constant hazard, the risk's interval reaches further down than up.
        hazard = self.rate * self.horizon
        margin = np.logaddexp(0, hazard + math.log(_RISK_MARGIN)) / self.horizon
        size = math.ceil(self.rate * (Z95 / margin) ** 2 / self.mean_follow_up)
        return [*earlier, Criterion(_PRECISE_RISK, max(size, _largest(earlier)))]


@dataclass(frozen=True)
class Continuous:
    mean: float
    sd: float
    r_squared: float  # Adjusted, as expected in new patients.

    def __post_init__(self) -> None:
        require_between("The standard deviation", self.sd, 0)

    def sizes(self, parameters: int) -> list[Criterion]:
        """The last is a check on the size that the others give, so it is never below them."""
        require_between("R-squared", self.r_squared, 0, 1)
        unexplained = 1 - self.r_squared
        earlier = [
            Criterion(_LITTLE_SHRINKAGE, self._size_for_shrinkage(parameters)),
            Criterion(_LITTLE_OPTIMISM, math.ceil(1 + parameters * unexplained / _OPTIMISM)),
            Criterion("The residual spread is known to within 10%", _RESIDUAL_DEGREES + parameters),
        ]
        # 10% of a mean near 0 is out of any study's reach, and says nothing about the model.
        if abs(self.mean) >= self.sd / 2:
            aim, margin = "The mean is known to within 10%", 0.1 * abs(self.mean) / self.sd
        else:
            aim, margin = "The mean is known to within 5% of a standard deviation", 0.05

        def precise(rows: int) -> bool:
            [multiplier] = student_quantiles(np.array([Z95]), rows - parameters - 1)
            return multiplier * math.sqrt(unexplained / rows) <= margin

        return [*earlier, Criterion(aim, least(precise, _largest(earlier)))]

    def _size_for_shrinkage(self, parameters: int) -> int:
        def enough(rows: int) -> bool:
            log_unexplained = math.log1p(-self.r_squared) + math.log1p(-parameters / (rows - 1))
            return 1 + (parameters - 2) / (rows * log_unexplained) >= _SHRINKAGE

        # Copas's formula can also pass a model with about as many parameters as rows.
        saturated = parameters + 2
        return least(enough, saturated if enough(2 * saturated) else 2 * saturated)


Setting = Binary | Continuous | Survival


def minimum_size(setting: Setting, parameters: int) -> int:
    """`parameters` counts every candidate term, but not the intercept."""
    return _largest(setting.sizes(parameters))


def most_parameters(setting: Setting, rows: int) -> int:
    """0 where the rows cannot bear one, or cannot even pin down the overall risk or mean."""
    return least(lambda parameters: minimum_size(setting, parameters) > rows, 1) - 1


def _against_overfitting(setting: Binary | Survival, parameters: int) -> list[Criterion]:
    r_squared, most = setting.r_squared, setting.most_r_squared
    require_between("At this rate of the event, Cox-Snell R-squared", r_squared, 0, most)

    def size(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r_squared / shrinkage)))

    return [
        Criterion(_LITTLE_SHRINKAGE, size(_SHRINKAGE)),
        Criterion(_LITTLE_OPTIMISM, size(r_squared / (r_squared + _OPTIMISM * most))),
    ]


def _largest(criteria: list[Criterion]) -> int:
    return max(criterion.size for criterion in criteria)


def _null_log_likelihood(rate: float) -> float:
    """For each row."""
    return rate * math.log(rate) + (1 - rate) * math.log1p(-rate)
