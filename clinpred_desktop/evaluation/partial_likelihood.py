"""Cox's partial likelihood and baseline hazard, with Efron's handling of tied times."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation.follow_up import FollowUp, clustered_covariance
from clinpred_desktop.scoring.arrays import Floats, Ints


class PartialLikelihood:
    """Of the slopes of standardised columns. A row of weight 3 is three tied rows.

    Rows and event times run from latest to earliest, so that a risk set is a running total.
    """

    def __init__(self, x: Floats, follow_up: FollowUp, weights: Floats | None = None) -> None:
        weights = np.ones(len(follow_up)) if weights is None else weights
        self.rows = follow_up.latest_first.compress(weights[follow_up.latest_first] > 0)
        self.weights = weights[self.rows]
        self.event_weights = self.weights * follow_up.events[self.rows]
        self.x, self.centres, self.scales = _standardised(x.take(self.rows, axis=0), self.weights)

        event_rows = np.flatnonzero(self.event_weights > 0)
        exits = follow_up.exits[self.rows[event_rows]]
        edges = np.flatnonzero(np.concatenate([[-1], exits]) != np.concatenate([exits, [-1]]))
        self._starts, self._ends = event_rows[edges[:-1]], event_rows[edges[1:] - 1] + 1
        self.times = follow_up.times[self.rows[self._starts]]
        # For each row, the latest event time at which it is at risk.
        self.reach = np.bincount(self._ends, minlength=len(self.rows) + 1)[:-1].cumsum()

        # Each of d tied events meets a risk set from which 0, 1/d, 2/d... of them have gone.
        self.tied = self.totals(self.event_weights)[1].round().astype(int)
        self.time_of = np.arange(len(self.tied)).repeat(self.tied)
        earlier = (self.tied.cumsum() - self.tied)[self.time_of]
        self.gone = (np.arange(len(earlier)) - earlier) / self.tied[self.time_of]

    def totals(self, values: Floats) -> tuple[Floats, Floats]:
        """At each event time, over the rows at risk and over those with the event."""
        running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
        values.cumsum(axis=-1, out=running[..., 1:])
        at_risk = running.take(self._ends, axis=-1)
        return at_risk, at_risk - running.take(self._starts, axis=-1)

    def for_rows(self, values: Floats) -> Floats:
        """The value at each row's latest event time, or 0 if it left before the first."""
        padded = np.concatenate([values, np.zeros((*values.shape[:-1], 1))], axis=-1)
        return padded.take(self.reach, axis=-1)

    def last_step(self, tolerance: float) -> float:
        """A Newton step leaves an error of about the square of the most that it moves any row."""
        return tolerance**0.5 / max(self.x.max(initial=1), -self.x.min(initial=0))

    def __call__(self, slopes: Floats) -> tuple[float, Floats, Floats]:
        hazards = Hazards(self, slopes)
        score, information = hazards.derivatives()
        overflowed = not np.isfinite(information).all()
        return -np.inf if overflowed else hazards.log_likelihood, score, information


def _standardised(x: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """With a row for each column, since running totals are faster along a row."""
    shares = weights / weights.sum()
    centres = shares @ x
    columns = np.subtract(x.T, centres[:, None], order="C")
    scales = np.sqrt((columns * columns) @ shares)
    constant = scales <= 1e-11 * np.abs(centres)
    scales[constant], columns[constant] = 1, 0
    columns *= 1 / scales[:, None]
    return columns, centres, scales


class Hazards:
    """What follows from one set of slopes. Baselines are for the columns at their means."""

    def __init__(self, likelihood: PartialLikelihood, slopes: Floats) -> None:
        self._of = likelihood
        predictor = slopes @ likelihood.x
        self._ratios = np.exp(predictor)
        at_risk, ending = likelihood.totals(likelihood.weights * self._ratios)
        time_of = likelihood.time_of
        self._steps = 1 / (at_risk[time_of] - likelihood.gone * ending[time_of])
        self._increments = self._by_time(self._steps)
        self.log_likelihood = float(
            likelihood.event_weights @ predictor + np.log(self._steps).sum()
        )

    def _by_time(self, values: Floats) -> Floats:
        return np.bincount(self._of.time_of, values).astype(float, copy=False)

    @cached_property
    def _spared(self) -> Floats:
        """The part of each increment that the tied events themselves are not exposed to."""
        return self._by_time(self._steps * self._of.gone)

    @cached_property
    def _squares(self) -> list[Floats]:
        squares, gone = self._steps**2, self._of.gone
        return [self._by_time(each) for each in (squares, squares * gone, squares * gone**2)]

    @cached_property
    def _moments(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The two totals of x, then the increments and spared parts times the mean x at risk."""
        at_risk, ending = self._of.totals(self._of.x * (self._of.weights * self._ratios))
        a, b, c = self._squares
        return at_risk, ending, a * at_risk - b * ending, b * at_risk - c * ending

    def _exposure(self, increments: Floats, spared: Floats) -> Floats:
        """What each row accumulates while it is at risk."""
        of, accumulated = self._of, increments[..., ::-1].cumsum(axis=-1)[..., ::-1]
        whole = of.weights * of.for_rows(accumulated)
        return self._ratios * (whole - of.event_weights * of.for_rows(spared))

    def derivatives(self, g: Floats | None = None) -> tuple[Floats, Floats]:
        """The score and the information, with each event time's part multiplied by `g`."""
        x, observed = self._of.x, self._of.event_weights
        at_risk, ending, means, spared_means = self._moments
        increments, spared = self._increments, self._spared
        if g is not None:
            observed = observed * self._of.for_rows(g)
            increments, spared, at_risk, ending = (
                g * each for each in (increments, spared, at_risk, ending)
            )
        expected = self._exposure(increments, spared)
        information = (x * expected) @ x.T - at_risk @ means.T + ending @ spared_means.T
        return x @ (observed - expected), information

    def slope_influences(self, information: Floats) -> Floats:
        """A row for each slope, and a column for each of the likelihood's `rows`."""
        of, (at_risk, ending, means, spared_means) = self._of, self._moments
        mean = (self._increments * at_risk - self._spared * ending) / of.tied
        residuals = of.event_weights * (of.x - of.for_rows(mean))
        residuals -= of.x * self._exposure(self._increments, self._spared)
        return np.linalg.solve(information, residuals + self._exposure(means, spared_means))

    def _within(self, horizons: Sequence[float]) -> Floats:
        return (self._of.times <= np.array(horizons)[:, None]).astype(float)

    def baselines(self, horizons: Sequence[float]) -> Floats:
        """Cumulative hazards. NaN with no event by then."""
        baselines = self._within(horizons) @ self._increments
        return np.where(baselines > 0, baselines, np.nan)

    def covariance(
        self, horizons: Sequence[float], information: Floats, patients: Ints | None
    ) -> Floats:
        """Of the log baselines and then the slopes."""
        of, count = self._of, len(horizons)
        shares = self._within(horizons) / self.baselines(horizons)[:, None]
        squares, spared_squares, _ = self._squares
        # First as if the slopes were known when the baselines were estimated.
        if patients is None:
            apart: Floats = np.zeros((count + len(of.x),) * 2)
            apart[:count, :count] = (shares * squares) @ shares.T
            apart[count:, count:] = np.linalg.inv(information)
        else:
            own = of.event_weights * of.for_rows(shares * self._increments / of.tied)
            own -= self._exposure(shares * squares, shares * spared_squares)
            influences = np.vstack([own, self.slope_influences(information)])
            apart = clustered_covariance(influences, patients[of.rows])
        return shifted(apart, shares @ self._moments[2].T)


def shifted(covariance: Floats, by: Floats) -> Floats:
    """Once `by @ slopes` is taken off the log baselines. One that is NaN spoils no other."""
    count, moved = len(by), covariance.copy()
    moved[:count] -= by @ moved[count:]
    moved[:, :count] -= moved[:, count:] @ by.T
    return moved
