"""Whether people who have the event were given higher scores than people who do not."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.sample import Sample, two_sided_p, wald
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


class Ranking:
    """Where each event's score falls among the non-events', so that any weighting is cheap."""

    def __init__(self, event_scores: Floats, other_scores: Floats) -> None:
        self._event_order, self._other_order = event_scores.argsort(), other_scores.argsort()
        events, others = event_scores[self._event_order], other_scores[self._other_order]
        self._below = others.searchsorted(events, "left")
        self._not_above = others.searchsorted(events, "right")
        self._others = len(others)

    def auc(self) -> float:
        pairs = len(self._below) * self._others
        return (self._below.sum() + self._not_above.sum()) / (2 * pairs) if pairs else np.nan

    def weighted_auc(self, event_weights: Floats, other_weights: Floats) -> float:
        running = np.zeros(self._others + 1)
        other_weights[self._other_order].cumsum(out=running[1:])
        pairs = event_weights.sum() * running[-1]
        beaten = running[self._below] + running[self._not_above]
        return event_weights[self._event_order] @ beaten / (2 * pairs) if pairs else np.nan

    def placements(self) -> Floats:
        """For each event, the share of non-events that it outscores. A tie counts half."""
        shares = np.empty(len(self._below))
        shares[self._event_order] = (self._below + self._not_above) / (2 * self._others)
        return shares


def auc_of(events: Flags, scores: Floats) -> float:
    return Ranking(scores[events], scores[~events]).auc()


def auc(sample: Sample) -> Estimate:
    """With DeLong's interval. It is never flipped to exceed 0.5."""
    estimate, influence = _delong(sample)
    return wald(estimate, sample.standard_error(influence), 0, 1)


def auc_difference(first: Sample, second: Sample) -> tuple[Estimate, float]:
    """DeLong's paired comparison of two scores on the same rows, and its p value."""
    (auc_1, influence_1), (auc_2, influence_2) = _delong(first), _delong(second)
    error = first.standard_error(influence_1 - influence_2)
    return wald(auc_1 - auc_2, error), two_sided_p((auc_1 - auc_2) / error) if error else 1.0


def _delong(sample: Sample) -> tuple[float, Floats]:
    events, others = sample.risks[sample.events], sample.risks[~sample.events]
    of_events = Ranking(events, others).placements()
    of_others = 1 - Ranking(others, events).placements()
    estimate = float(of_events.mean())
    influence = np.empty(len(sample))
    for rows, shares in ((sample.events, of_events), (~sample.events, of_others)):
        divisor = np.sqrt(len(shares) * (len(shares) - 1.0)) or np.nan
        influence[rows] = (shares - estimate) / divisor
    return estimate, influence


@dataclass(frozen=True)
class Roc:
    """Counts at each distinct score, from the highest down."""

    cuts: Floats
    true_positives: Ints
    false_positives: Ints
    outcome_weights: tuple[float, float] = (1.0, 1.0)

    @classmethod
    def of(cls, sample: Sample) -> "Roc":
        order = sample.risks.argsort()[::-1]
        scores = sample.risks[order]
        last = np.append(np.flatnonzero(np.diff(scores)), len(scores) - 1)
        caught = sample.events[order].cumsum()[last]
        return cls(scores[last], caught, last + 1 - caught, sample.outcome_weights)

    @property
    def sensitivity(self) -> Floats:
        return self.true_positives / self.true_positives[-1]

    @property
    def specificity(self) -> Floats:
        return 1 - self.false_positives / self.false_positives[-1]

    @property
    def average_precision(self) -> float:
        event_weight, other_weight = self.outcome_weights
        caught = event_weight * self.true_positives
        precision = caught / (caught + other_weight * self.false_positives)
        return float(np.diff(self.sensitivity, prepend=0) @ precision)

    @property
    def youden(self) -> int:
        """The position of the cut with the greatest sensitivity plus specificity."""
        return int((self.sensitivity + self.specificity).argmax())
