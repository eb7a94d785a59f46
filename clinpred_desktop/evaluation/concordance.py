"""Whether those with higher risks have their events sooner."""

import math

import numpy as np

from clinpred_desktop.evaluation.follow_up import FollowUp, KaplanMeier
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints


def harrell_c(follow_up: FollowUp, ranks: Ints, weights: Floats) -> Floats:
    """For each row of `weights`. `ranks` number the distinct risks upwards from 0."""
    concordant, _ = _concordant(follow_up, ranks, weights)
    outlived = follow_up.exits // 2
    pairs = np.array([_above(outlived, each) for each in weights])
    events = weights * follow_up.events
    with np.errstate(invalid="ignore"):
        return np.vecdot(events, concordant) / np.vecdot(events, pairs)


def harrell_c_influence(follow_up: FollowUp, ranks: Ints) -> tuple[float, Floats]:
    """The estimate, and each row's influence on it."""
    events, outlived = follow_up.events.astype(float), follow_up.exits // 2
    everyone = np.ones(len(events))
    (as_first, _), (_, as_second) = _concordant(follow_up, ranks, np.array([everyone, events]))
    later, earlier = events * _above(outlived, everyone), _below(outlived, events)
    pairs = later.sum() or math.nan
    c = float(events @ as_first / pairs)
    return c, (events * as_first + as_second - c * (later + earlier)) / pairs


def _below(keys: Ints, weights: Floats) -> Floats:
    totals = np.bincount(keys, weights)
    return (totals.cumsum() - totals)[keys]


def _above(keys: Ints, weights: Floats) -> Floats:
    return weights.sum() - np.bincount(keys, weights).cumsum()[keys]


def _concordant(follow_up: FollowUp, ranks: Ints, weights: Floats) -> Floats:
    """The weight of rows that last longer at a lower risk than each, and of the reverse."""
    outlived = follow_up.exits // 2  # How many event times the row came through.
    spread = ranks * (int(outlived.max(initial=0)) + 1)
    # Tied risks count for a half, which is the mean of breaking the ties each way.
    ways = (1, -1) if ranks.max(initial=0) + 1 < len(ranks) else (1,)
    orders = [np.argsort(spread + way * outlived) for way in ways]
    return np.mean([_inversions(outlived, order, weights) for order in orders], axis=0)


def _inversions(keys: Ints, order: Ints, weights: Floats) -> Floats:
    """With rows in this order, the weight of higher keys before each, and of lower keys after.

    The keys are sorted stably, one bit at a time from the top. Each pass moves a row one way
    only, past just those rows, so the distances that it moves add up to the two answers.
    """
    top = int(keys.max(initial=0))
    keys = keys.astype(np.min_scalar_type(top))[order]
    counts = weights.astype(np.int32).take(order, axis=1)
    start = place = counts.cumsum(axis=1, dtype=np.int32)
    first_order, travelled = order, np.zeros_like(place)
    for bit in reversed(range(top.bit_length())):
        # NumPy sorts the smallest integers in linear time.
        step = (keys >> bit).astype(np.min_scalar_type(top >> bit)).argsort(kind="stable")
        keys, order, counts = keys.take(step), order.take(step), counts.take(step, axis=1)
        before, place = place.take(step, axis=1), counts.cumsum(axis=1, dtype=np.int32)
        travelled = travelled.take(step, axis=1) + np.abs(place - before)
    last = _positions(order)
    forwards = start.take(_positions(first_order), axis=1) - place.take(last, axis=1)
    travelled = travelled.take(last, axis=1)
    return np.array([travelled + forwards, travelled - forwards]) / 2


def _positions(order: Ints) -> Ints:
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    return positions


def time_dependent_auc(ranks: Ints, had_event: Flags, weights: Floats) -> float:
    """Events by the horizon against those free of it then. `weights` allow for censoring."""
    cases = weights * had_event
    controls = weights - cases
    pairs = cases.sum() * controls.sum()
    return float(cases @ _midranks(ranks, controls) / pairs) if pairs > 0 else math.nan


def auc_influence(auc: float, ranks: Ints, had_event: Flags, follow_up: KaplanMeier) -> Floats:
    cases = follow_up.censoring_weights * had_event
    controls = follow_up.censoring_weights - cases
    cases, controls = (each / (each.sum() or math.nan) for each in (cases, controls))
    of_cases = cases * (_midranks(ranks, controls) - auc)
    return follow_up.through_censoring(of_cases + controls * (1 - _midranks(ranks, cases) - auc))


def _midranks(ranks: Ints, weights: Floats) -> Floats:
    totals = np.bincount(ranks, weights)
    return (totals.cumsum() - totals / 2)[ranks]
