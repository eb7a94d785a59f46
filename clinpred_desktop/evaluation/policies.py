"""What a way of choosing a cut costs. Choosing is fitting, so other rows must judge it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.evaluation.cuts import Cuts, common_cut
from clinpred_desktop.evaluation.lines import LOGISTIC, Line, Lines, RiskLink
from clinpred_desktop.evaluation.resamples import clustered_mean
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.estimate import Estimate

_FOLDS, _PREDICTIONS_WANTED, _MOST_REPEATS = 10, 5000, 10
FEWEST_FOR_A_POLICY = 10  # Of the rarer outcome.

Rule = Callable[[Cuts], float]


@dataclass(frozen=True)
class Policy:
    cut: float  # On the model's own risks, from all the rows.
    cost: Estimate
    saving: Estimate  # Against the common cut, paired.
    apparent_cost: float


@dataclass(frozen=True)
class Policies:
    common: Policy
    own_cut: Policy
    recalibrated: Policy
    line: Line  # The recalibration, from all the rows.
    covariance: Floats


def flagged_out_of_fold(cuts: Cuts, rule: Rule, seed: int = 1) -> Floats:
    """How often each row is flagged by a cut that other patients chose."""
    units = np.arange(len(cuts.risks)) if cuts.patients is None else cuts.patients
    had_event, random = np.bincount(units, cuts.events) > 0, np.random.default_rng(seed)
    repeats = min(_MOST_REPEATS, math.ceil(_PREDICTIONS_WANTED / len(had_event)))
    flagged, folds = np.zeros(len(units)), np.empty(len(had_event), dtype=int)
    for _ in range(repeats):
        folds[np.lexsort([random.random(len(folds)), had_event])] = np.arange(len(folds)) % _FOLDS
        for fold in range(min(_FOLDS, len(folds))):
            inside = folds[units] == fold
            flagged[inside] += cuts.risks[inside] >= rule(cuts.reweighted(1.0 - inside))
    return flagged / repeats


def row_costs(cuts: Cuts, flagged: Floats, weight: float) -> Floats:
    """Their mean is the expected cost."""
    return cuts.weights / cuts.weights.mean() * np.where(cuts.events, 1 - flagged, weight * flagged)


def policies(
    cuts: Cuts, weight: float, link: RiskLink = LOGISTIC, seed: int = 1
) -> Policies | None:
    """None where there are too few events to tell. It recalibrates on the model's own `link`."""
    known = cuts.events[cuts.weights > 0]
    if min(known.sum(), (~known).sum()) < FEWEST_FOR_A_POLICY:
        return None
    common = common_cut(weight)
    usual = row_costs(cuts, (cuts.risks >= common) + 0.0, weight)
    lines = Lines.of(cuts.risks, cuts.events, cuts.weights, link)

    def own_cut(some: Cuts) -> float:
        """Rounded, so that the cut that is judged is the one that a clinician would be shown."""
        return float(f"{some.least_cost(weight):.3g}")

    def recalibrated_cut(some: Cuts) -> float:
        line = replace(lines, weights=some.weights).recalibration()
        return float(link.apply((link.invert(np.array(common)) - line.intercept) / line.slope))

    def judged(cut: float, costs: Floats) -> Policy:
        cost = clustered_mean(costs, cuts.patients, 0)
        saving = clustered_mean(usual - costs, cuts.patients)
        return Policy(cut, cost, saving, float(cuts.at(cut).cost(weight)))

    own, recalibrated = (
        judged(rule(cuts), row_costs(cuts, flagged_out_of_fold(cuts, rule, seed), weight))
        for rule in (own_cut, recalibrated_cut)
    )
    line = lines.recalibration()
    covariance = lines.covariance(line, cuts.patients)
    return Policies(judged(common, usual), own, recalibrated, line, covariance)
