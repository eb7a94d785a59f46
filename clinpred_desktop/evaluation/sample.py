"""Risks beside outcomes, and the intervals that every measure is given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Z95, Flags, Floats, Ints, logit
from clinpred_desktop.scoring.estimate import Estimate

# A risk of exactly 0 or 1 has no log odds, so for those measures alone it moves in this far.
CLIP = 1e-12


@dataclass(frozen=True)
class Sample:
    events: Flags
    risks: Floats
    patients: Ints | None = None  # Where rows repeat, each row's patient, numbered from 0.
    # Where the rows are a case-control sample, the event's known rate in the population.
    base_rate: float | None = None

    def __post_init__(self) -> None:
        if self.base_rate is not None and not 0 < self.base_rate < 1:
            raise UserError("The true rate of the event must be above 0% and below 100%.")
        if self.base_rate is not None and self.event_count in (0, len(self)):
            raise UserError("A case-control sample needs both cases and controls.")

    def __len__(self) -> int:
        return len(self.events)

    @cached_property
    def event_count(self) -> int:
        return int(self.events.sum())

    @property
    def rate(self) -> float:
        return self.event_count / len(self) if self.base_rate is None else self.base_rate

    @cached_property
    def outcome_weights(self) -> tuple[float, float]:
        """The weight of a row with the event, and of one without."""
        if self.base_rate is None:
            return 1.0, 1.0
        own_rate = self.event_count / len(self)
        return self.base_rate / own_rate, (1 - self.base_rate) / (1 - own_rate)

    @cached_property
    def weights(self) -> Floats:
        """They make the rows stand for the population, and their mean is 1."""
        return np.where(self.events, *self.outcome_weights)

    @cached_property
    def frequencies(self) -> Floats:
        """How often each row would appear in the smallest cohort that holds the sample."""
        return self.weights / min(self.outcome_weights)

    @property
    def is_simple(self) -> bool:
        """Whether the rows are a simple random sample, as a likelihood's own errors assume."""
        return self.patients is None and self.base_rate is None

    @cached_property
    def log_odds(self) -> Floats:
        return logit(self.risks.clip(CLIP, 1 - CLIP))

    @property
    def clipped(self) -> int:
        return int(((self.risks < CLIP) | (self.risks > 1 - CLIP)).sum())

    def standard_error(self, influence: Floats) -> float:
        """Of an estimate whose error is the sum of each row's `influence`."""
        if self.base_rate is not None:  # The design fixes how many are cases and how many controls.
            means = influence[self.events].mean(), influence[~self.events].mean()
            influence = influence - np.where(self.events, *means)
        if self.patients is not None:
            influence = np.bincount(self.patients, influence).astype(float)
        return math.sqrt(influence @ influence)

    def mean(self, values: Floats, low: float = -np.inf, high: float = np.inf) -> Estimate:
        """For the population's mean, `values` must already be multiplied by `weights`."""
        mean = float(values.mean())
        return wald(mean, self.standard_error(values - mean) / len(values), low, high)

    def quantiles(self, values: Floats, shares: Sequence[float] | Floats) -> Floats:
        """In the population, by R's default rule."""
        if self.base_rate is None:
            return np.quantile(values, shares)
        order = values.argsort()
        ends = self.frequencies[order].cumsum()
        ranks = np.column_stack([ends - self.frequencies[order], ends - 1]).ravel()
        wanted = np.multiply(shares, ranks[-1])
        # Rounded, so that a quantile that falls on a row is not a hair below it.
        return np.interp(wanted.round(6), ranks.round(6), values[order].repeat(2))

    def observed(self, among: Flags) -> Estimate:
        """The population's rate of the event in people like these rows."""
        if self.base_rate is None:
            return self._share(self.events, among)
        shares = self._share(among, self.events), self._share(among, ~self.events)
        return posterior(self.base_rate, *shares)

    def _share(self, hits: Flags, among: Flags) -> Estimate:
        count, total = int(np.count_nonzero(hits & among)), int(np.count_nonzero(among))
        return wilson(count, total, self.design_effect(hits, among))

    def design_effect(self, hits: Flags, among: Flags) -> float:
        """How much repeated patients inflate the variance of a proportion."""
        if self.patients is None or not (hits & among).any() or hits[among].all():
            return 1.0
        influence = among * (hits - hits[among].mean())
        return max(1.0, self.standard_error(influence) ** 2 / (influence @ influence))


def wald(estimate: float, error: float, low: float = -np.inf, high: float = np.inf) -> Estimate:
    if error < 1e-12:  # As with an AUC of 1: the data show no spread, which is not certainty.
        return Estimate.of(estimate)
    bounds = np.clip([estimate - Z95 * error, estimate + Z95 * error], low, high)
    return Estimate.of(estimate, *bounds)


def log_wald(estimate: float, log_error: float) -> Estimate:
    if not 0 < estimate < math.inf:
        return Estimate.of(estimate)
    return Estimate.of(estimate, *(estimate * np.exp([-Z95 * log_error, Z95 * log_error])))


def wilson(hits: int, total: int, design_effect: float = 1.0) -> Estimate:
    if total == 0:
        return Estimate(estimate=None)
    share, pull = hits / total, Z95**2 * design_effect / total
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    lower, upper = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return Estimate.of(share, max(0.0, min(lower, share)), min(1.0, max(upper, share)))


def weighted_sum(weights: Sequence[float], shares: Sequence[Estimate]) -> Estimate:
    """Of independent shares. Their margins add in squares on each side (Zou's MOVER)."""
    terms = np.array([w * _figures(share) for w, share in zip(weights, shares, strict=True)])
    total = terms[:, 0].sum()
    down, up = (math.hypot(*(end - terms[:, 0])) for end in (terms.min(1), terms.max(1)))
    return Estimate.of(total, total - down, total + up)


def posterior(prior: float, if_so: Estimate, if_not: Estimate) -> Estimate:
    """Bayes' theorem, from a finding's share among those with an outcome and those without."""
    so, other = prior * _figures(if_so), (1 - prior) * _figures(if_not)
    if so[0] + other[0] == 0:
        return Estimate(estimate=None)
    low, high = _least_ratio(so, other), _least_ratio(other, so)
    return Estimate.of(so[0] / (so[0] + other[0]), low / (1 + low), 1 / (1 + high))


def _least_ratio(top: Floats, bottom: Floats) -> float:
    """Donner and Zou's lower limit of a ratio. Unlike the log method, it allows a count of 0."""
    if top[0] == 0:
        return 0.0
    product = top[0] * bottom[0]
    above, below = top[1] * (2 * top[0] - top[1]), bottom[2] * (2 * bottom[0] - bottom[2])
    return above / (product + math.sqrt(max(0, product**2 - above * below)))


def _figures(share: Estimate) -> Floats:
    return np.array([share.estimate, share.lower, share.upper], dtype=float)


def moved(figure: Estimate, to: float, low: float = -np.inf, high: float = np.inf) -> Estimate:
    """The same interval around a validated estimate. Such an interval is only approximate."""
    if figure.estimate is None or figure.lower is None or figure.upper is None:
        return Estimate.of(np.clip(to, low, high))
    shifted = np.array([figure.estimate, figure.lower, figure.upper]) + to - figure.estimate
    return Estimate.of(*shifted.clip(low, high))


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
