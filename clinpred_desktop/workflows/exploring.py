"""Choosing a threshold by what follows from it."""

from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.consequences import (
    HIGHEST_THRESHOLD,
    Unseen,
    expected_cost,
    round_cut,
    unseen,
)
from clinpred_desktop.evaluation.cuts import Cuts, TwoByTwo, common_cut
from clinpred_desktop.evaluation.performance import AtAnyThreshold, RiskSample, at_each
from clinpred_desktop.evaluation.policies import Rule, flagged_out_of_fold
from clinpred_desktop.reports.plotting import top_risk
from clinpred_desktop.reports.threshold_charts import exchange_text
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.scoring.ticks import round_ticks
from clinpred_desktop.values import number_text

SEARCHED = "found by a search,"  # Marks a reason that holds only for these predictions.
_MOST_STOPS, _BARS = 200, 100


@dataclass(frozen=True)
class Chosen:
    threshold: float
    reason: str  # Completes "The threshold was ...".
    unseen: Unseen | None = None


@dataclass(frozen=True)
class Stop:
    """A row of the report's threshold table, so that the two cannot disagree."""

    row: AtAnyThreshold
    cost: Estimate


def by_hand(threshold: float) -> Chosen:
    return Chosen(threshold, f"set by hand, and implies that {exchange_text(threshold)}")


def by_exchange(false_alarms: float) -> Chosen:
    """One miss is as bad as this many false alarms."""
    if false_alarms <= 0:
        raise UserError("The number of false alarms must be above 0.")
    threshold = _for_weight(1 / false_alarms)
    return Chosen(threshold, f"set on the judgment that {exchange_text(threshold)}")


def by_values(values: TwoByTwo) -> Chosen:
    """What each of the four results is worth, on any scale where higher is better."""
    if values.caught <= values.missed:
        raise UserError("Catching an event must be worth more than missing it.")
    if values.cleared <= values.false_alarms:
        raise UserError("Being rightly left alone must be worth more than a false alarm.")
    weight = (values.cleared - values.false_alarms) / (values.caught - values.missed)
    caught, alarm, missed, cleared = map(number_text, values)
    return Chosen(
        _for_weight(weight),
        f"set from values of {caught} for an event caught, {missed} for one missed, {alarm} for a "
        f"false alarm and {cleared} for being rightly left alone",
    )


def _for_weight(weight: float) -> float:
    threshold = float(f"{common_cut(weight):.3g}")
    if not 0 < threshold <= HIGHEST_THRESHOLD:
        raise UserError("One error outweighs the other so far that no threshold is needed.")
    return threshold


def harm_of_testing(patients: float) -> float:
    """In misses for each patient, if it is worth testing this many, and no more, to catch one."""
    if patients < 1:
        raise UserError("The number of patients worth testing must be 1 or more.")
    return 1 / patients


class Exploration:
    """Works out every stop of the slider in advance, so that a drag only looks them up."""

    def __init__(
        self, sample: RiskSample, own: tuple[float, ...] = (), progress: Progress = unwatched
    ) -> None:
        self._sample, self.cuts = sample, Cuts.of(sample)
        if not 0 < self.cuts.rate < 1 - 1e-12:
            raise UserError(
                "A threshold can be judged only on patients with the event and without it.",
                "Check the event, and that some patients were followed to the horizon.",
            )
        # A censored row has no weight, but it is flagged, and takes up a place, like any other.
        self._everyone = self.cuts
        if not isinstance(sample, BinarySample):
            self._everyone = replace(self.cuts, weights=np.ones(len(sample)))
        self.end = top_risk([float(np.quantile(sample.risks, 0.995)), *own])
        self.thresholds = [t for t in round_ticks(0, self.end, _MOST_STOPS) if 0 < t < 1]
        self.rows = at_each(sample, self.thresholds)
        self.stops: dict[float, Stop] = {}
        for row in self.rows:
            self.stops[row.threshold] = Stop(row, expected_cost(sample, row))
            progress(row.threshold / self.end)
        heights, _ = np.histogram(
            self._everyone.risks, _BARS, (0, self.end), weights=self._everyone.weights
        )
        self.spread: list[float] = (heights / heights.max()).tolist()

    def at(self, threshold: float) -> Stop:
        if threshold in self.stops:
            return self.stops[threshold]
        [row] = at_each(self._sample, [threshold])
        return Stop(row, expected_cost(self._sample, row))

    def nearest(self, risk: float) -> float:
        return min(self.thresholds, key=lambda threshold: abs(threshold - risk))

    def by_sensitivity(self, wanted: float) -> Chosen:
        def rule(cuts: Cuts) -> float:
            return round_cut(cuts, cuts.for_sensitivity(wanted), up=False)

        # Under censoring, the table's sensitivity can fall just short of the one searched on.
        found = rule(self.cuts)
        for threshold in [found, *(t for t in reversed(self.thresholds) if t < found)]:
            if threshold and (self.at(threshold).row.sensitivity.estimate or 0) >= wanted - 1e-12:
                aim = f"to catch at least {threshold_text(wanted)} of the events"
                return self._searched(threshold, aim, self.cuts, rule)
        raise UserError("To catch that many, everyone would have to be flagged.", "Ask for fewer.")

    def by_capacity(self, share: float) -> Chosen:
        def rule(cuts: Cuts) -> float:
            return round_cut(cuts, cuts.for_capacity(share), up=True)

        threshold = rule(self._everyone)
        if not 0 < threshold < 1:
            raise UserError(
                "More patients than that share the very highest risk, so no threshold fits.",
                "Allow for more patients.",
            )
        aim = f"to flag no more than {threshold_text(share)} of patients"
        return self._searched(threshold, aim, self._everyone, rule)

    def _searched(self, threshold: float, aim: str, cuts: Cuts, rule: Rule) -> Chosen:
        flagged = flagged_out_of_fold(cuts, rule)
        share = float(np.average(flagged, weights=self._everyone.weights))
        judged = unseen(self.cuts, self.at(threshold).row, flagged, share)
        return Chosen(threshold, f"{SEARCHED} {aim}", judged)
