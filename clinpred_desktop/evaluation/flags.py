"""Tests of whether a model lets a group down, and Holm's adjustment over all of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from clinpred_desktop.evaluation.among import Among
from clinpred_desktop.evaluation.lines import Lines
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.resamples import clustered_error
from clinpred_desktop.evaluation.sample import two_sided_p
from clinpred_desktop.scoring.arrays import Flags, Floats

ALPHA = 0.05
FEWEST_EVENTS, FEWEST_VALUES = 10, 20
# A departure inside these limits is too small to matter, however sure it is.
OE_LIMITS, SLOPE_LIMITS, ERROR_IN_SDS = (0.9, 1.1), (0.8, 1.2), 0.1

Fault = Literal["low", "high", "extreme", "timid", "worse-than-none", "worse-than-all"]


@dataclass(frozen=True)
class Check:
    fault: Fault  # The way that the data lean.
    p: float
    matters: bool
    level: int | None = None  # Of an outcome with several, where it is about one of them.
    adjusted_p: float = 1.0

    @property
    def flagged(self) -> bool:
        return self.matters and self.adjusted_p < ALPHA


def holm(p_values: Sequence[float]) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def level_checks(group: Among, level: int | None = None) -> list[Check]:
    """Of the risks on the whole. Few events can tell, where many were expected."""
    lines = _lines(group, group.sample.risks)
    if lines is None:
        return []
    expected = float(lines.weights @ lines.risks())
    if max(group.rarer, min(expected, len(group) - expected)) < FEWEST_EVENTS:
        return []
    z = _shift_z(lines, group)
    ratio = (group.observed.estimate or 0) / max(group.expected, 1e-300)
    matters = not OE_LIMITS[0] <= ratio <= OE_LIMITS[1]
    return [Check("low" if z > 0 else "high", two_sided_p(z), matters, level)]


def slope_checks(group: Among, slope: float | None) -> list[Check]:
    """`slope` is the one that the report shows."""
    lines = _lines(group, group.sample.risks)
    if lines is None or slope is None or group.rarer < FEWEST_EVENTS or not lines.has_spread:
        return []
    shifted, free = lines.fit(free_slope=False), lines.fit(free_slope=True)
    risks = lines.risks(shifted.intercept)
    centre = np.average(lines.readings, weights=lines.weights * risks * (1 - risks))
    scores = (lines.events - risks) * (lines.readings - centre)
    z = _root(shifted.deviance - free.deviance, scores, lines.weights, group)
    # With censoring, the slope shown is of another model, and the two must agree.
    matters = slope < SLOPE_LIMITS[0] if free.slope < 1 else slope > SLOPE_LIMITS[1]
    return [Check("extreme" if slope < 1 else "timid", two_sided_p(z), matters)]


def harm_checks(group: Among, flagged: Flags, threshold: float) -> list[Check]:
    """Acting on no one is better just when those flagged have a rate below the threshold.

    Acting on everyone is better just when the rest have a rate above it.
    """
    sides: list[tuple[Fault, Flags, int]] = [
        ("worse-than-none", flagged, -1),
        ("worse-than-all", ~flagged, 1),
    ]
    checks = []
    for fault, rows, sign in sides:
        some = Among(group.whole, group.rows[rows])
        if len(some) >= FEWEST_EVENTS and (lines := _lines(some, np.full(len(some), threshold))):
            z = sign * _shift_z(lines, some)
            checks.append(Check(fault, math.erfc(z / math.sqrt(2)) / 2, z > 0))
    return checks


def number_checks(sample: NumberSample, outcome_sd: float) -> list[Check]:
    """Of the mean error and the slope, with errors that allow for leverage."""
    from scipy.special import stdtr  # Models and Assess must open without it.

    patients = len(sample) if sample.patients is None else int(sample.patients.max()) + 1
    if patients < FEWEST_VALUES:
        return []

    def p_of(estimate: float, influence: Floats, leverage: Floats) -> float:
        if sample.patients is not None:
            leverage = np.bincount(sample.patients, leverage)[sample.patients].astype(float)
        error = clustered_error(influence / (1 - leverage.clip(max=0.99)), sample.patients)
        return float(2 * stdtr(patients - 2, -abs(estimate) / max(error, 1e-100)))

    errors, even = sample.values - sample.predicted, np.full(len(sample), 1 / len(sample))
    mean, centred = float(errors.mean()), sample.predicted - sample.predicted.mean()
    p = p_of(mean, (errors - mean) * even, even)
    checks = [Check("low" if mean > 0 else "high", p, abs(mean) > ERROR_IN_SDS * outcome_sd)]
    if centred.std() > ERROR_IN_SDS * outcome_sd:
        shares = centred / (centred @ centred)
        tilt = float(shares @ errors)
        p = p_of(tilt, shares * (errors - mean - tilt * centred), even + shares * centred)
        matters = not SLOPE_LIMITS[0] <= 1 + tilt <= SLOPE_LIMITS[1]
        checks.append(Check("extreme" if tilt < 0 else "timid", p, matters))
    return checks


def _lines(group: Among, risks: Floats) -> Lines | None:
    if np.isnan(group.weights).any():
        return None
    lines = Lines.of(risks, group.events, group.weights)
    if whole := group.case_control:
        # Sampling by outcome only shifts the log odds, so the rows can be tested as they are.
        of_events, of_others = whole.outcome_weights
        readings = lines.readings + math.log(of_others / of_events)
        return replace(lines, readings=readings, weights=np.ones(len(group)))
    return lines


def _shift_z(lines: Lines, group: Among) -> float:
    """Above 0 where there are more events than the risks say."""
    scores = lines.events - lines.risks()
    fall = lines.deviance() - lines.fit(free_slope=False).deviance
    return math.copysign(_root(fall, scores, lines.weights, group), lines.weights @ scores)


def _root(fall: float, scores: Floats, weights: Floats, group: Among) -> float:
    """Of a fall in deviance, which keeps its size in a small group where Wald's test does not.

    Rao and Scott's design effect allows for repeated patients, and for censoring weights.
    """
    variance = clustered_error(weights * scores, group.sample.patients) ** 2
    effect = max(1.0, variance / max(float(weights @ scores**2), 1e-300))
    return math.sqrt(max(0.0, fall) / effect)
