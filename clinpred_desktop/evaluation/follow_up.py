"""How long each row was followed, whether that ended in the event, and the Kaplan-Meier risk."""

import math
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation.sample import log_wald, wilson
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


class FollowUp:
    """Each row's `exit` numbers the way out that it took, in order of time.

    Exit 0 is censoring before any event, 1 an event at the first event time, 2 censoring from
    then until the second, and so on. So on a shared day, events come before censorings.
    """

    def __init__(self, times: Floats, events: Flags) -> None:
        self.times, self.events = np.asarray(times, dtype=float), np.asarray(events, dtype=bool)
        self._event_times = np.unique(self.times[self.events])
        self.exits: Ints = 2 * self._event_times.searchsorted(self.times, "right") - self.events

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def latest_first(self) -> Ints:
        return np.argsort(-self.exits, kind="stable")

    def take(self, rows: Ints | Flags) -> "FollowUp":
        return FollowUp(self.times[rows], self.events[rows])

    def at_risk(self, horizon: float) -> int:
        return int((self.times >= horizon).sum())

    def events_by(self, horizon: float) -> int:
        return int(self.had_event(horizon).sum())

    def had_event(self, horizon: float) -> Flags:
        return self.events & (self.times <= horizon)

    def kaplan_meier(self, horizon: float, weights: Floats | None = None) -> "KaplanMeier":
        last = 2 * int(self._event_times.searchsorted(horizon, "right")) + 1
        left = (self.times < horizon) | self.had_event(horizon)
        return KaplanMeier(np.where(left, self.exits, last), last, weights)

    def risk_by(self, horizon: float, patients: Ints | None = None) -> Estimate:
        return self.kaplan_meier(horizon).estimate(patients)

    def curve(
        self, points: int = 100, patients: Ints | None = None
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Times, risks and their bounds. The end is rounded down, to be no patient's own time."""
        longest = self.times.max(initial=0)
        unit = 10.0 ** (math.floor(math.log10(longest or 1)) - 1)
        times = np.linspace(0, longest // unit * unit, points).clip(max=longest)
        risks = [self.risk_by(time, patients) for time in times]
        risk, lower, upper = np.array([(r.estimate, r.lower, r.upper) for r in risks], float).T
        return times, risk, lower, upper


class KaplanMeier:
    """The risk by one horizon. The `last` exit is to reach the horizon without the event."""

    def __init__(self, exits: Ints, last: int, weights: Floats | None = None) -> None:
        self._exits, self._last = exits, last
        counts = np.bincount(exits, weights, last + 1).astype(float)
        self._events, self._event_free = counts[1:-1:2], counts[-1]
        entering = counts[::-1].cumsum()[::-1]
        # Counts are whole, so the floor only keeps an empty risk set from dividing by zero.
        self._staying = np.maximum(entering - counts, 1)
        self._counts, self._hazards = counts, counts / np.maximum(entering, 1)
        self._survival = float(np.prod(1 - self._hazards[1:-1:2]))
        # Unknown if follow-up ends before the horizon with someone still free of the event.
        self.risk = 1 - self._survival if self._event_free or not self._survival else math.nan

    def take(self, rows: Ints | Flags | slice) -> "KaplanMeier":
        return KaplanMeier(self._exits[rows], self._last)

    @property
    def events(self) -> int:
        return int(self._events.sum())

    @property
    def event_free(self) -> int:
        return int(self._event_free)

    @cached_property
    def variance(self) -> float:
        """Greenwood's."""
        return self._survival**2 * float(self._greenwood[1:-1:2].sum())

    @cached_property
    def _greenwood(self) -> Floats:
        return self._hazards / self._staying

    def influence(self) -> Floats:
        """Of each row on the risk. The squares add up to Greenwood's variance."""
        exposed = np.zeros(self._last + 1)
        exposed[1:-1:2] = 1
        return self._survival * self._martingale(exposed)

    def _martingale(self, stakes: Floats) -> Floats:
        """Each row's influence on the sum, over exits, of stake times -log(1 - hazard)."""
        return (stakes / self._staying - (stakes * self._greenwood).cumsum())[self._exits]

    def error(self, patients: Ints | None) -> float:
        if patients is None:
            return math.sqrt(self.variance)
        return standard_error(self.influence(), patients)

    def estimate(self, patients: Ints | None = None) -> Estimate:
        return self.interval(self.error(patients))

    def interval(self, error: float) -> Estimate:
        return log_log(self.risk, error, self.events if self.risk else self.event_free)

    @cached_property
    def censoring_weights(self) -> Floats:
        """One over the chance of still being followed, and 0 for a row that was censored early."""
        if math.isnan(self.risk):
            return np.full(len(self._exits), np.nan)
        weights = np.zeros(self._last + 1)
        weights[1::2] = (1 + self._counts[::2] / self._staying[::2]).cumprod()
        return weights[self._exits]

    def through_censoring(self, terms: Floats) -> Floats:
        """Each row's influence on a sum of censoring-weighted terms, as the weights are fitted."""
        stakes = np.bincount(self._exits, terms, self._last + 1)[::-1].cumsum()[::-1]
        stakes[1::2] = 0
        return terms + self._martingale(stakes.astype(float))


def by_patient(influence: Floats, patients: Ints | None) -> Floats:
    return influence if patients is None else np.bincount(patients, influence).astype(float)


def standard_error(influence: Floats, patients: Ints | None) -> float:
    return float(np.linalg.norm(by_patient(influence, patients)))


def clustered_covariance(influences: Floats, patients: Ints | None) -> Floats:
    """Of several estimates, given a row of `influences` for each."""
    summed = np.array([by_patient(influence, patients) for influence in influences])
    return summed @ summed.T


def log_log(risk: float, error: float, rows: int) -> Estimate:
    """A risk of 0 or 1 has no such interval, and takes Wilson's for that many `rows`."""
    if risk in (0, 1):
        return wilson(int(risk) * rows, rows)
    hazard = -math.log1p(-risk)
    if math.isnan(hazard) or error < 1e-12:
        return Estimate.of(risk)
    # The cap is far past the point at which the bounds are 0 and 1, and prevents an overflow.
    hazards = log_wald(hazard, min(error / (1 - risk) / hazard, 100))
    return Estimate.of(risk, *-np.expm1(-np.array([hazards.lower, hazards.upper], float)))
