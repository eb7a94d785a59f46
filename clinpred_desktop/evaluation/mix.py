"""A validation reweighted to other shares of its groups, and other base rates in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation import influence
from clinpred_desktop.evaluation.among import Among
from clinpred_desktop.evaluation.cuts import TwoByTwo
from clinpred_desktop.evaluation.resamples import clustered_error
from clinpred_desktop.scoring.arrays import Flags, Floats
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class Mix:
    shares: list[float]
    rates: list[float]
    auc: Estimate
    average_precision: Estimate
    tables: list[TwoByTwo]  # Each as shares of its own group. Empty where nothing is acted on.

    @property
    def rate(self) -> float:
        return float(np.dot(self.shares, self.rates))

    @property
    def table(self) -> TwoByTwo:
        return TwoByTwo(*(np.array(self.shares) @ np.array(self.tables)).tolist())


def mixed(
    groups: Sequence[Among], shares: list[float], rates: list[float], flagged: Sequence[Flags]
) -> Mix:
    """The groups hold every row once, and each has rows of any outcome that its rate calls for."""
    whole, tables = groups[0].whole, []
    weights, cells = np.zeros(len(whole)), np.zeros(len(whole), dtype=int)
    events = np.zeros(len(whole), dtype=bool)
    for index, (group, share, rate) in enumerate(zip(groups, shares, rates, strict=True)):
        own = _at_rate(group, rate)
        weights[group.rows], events[group.rows] = share * own, group.events
        cells[group.rows] = 2 * index + group.events
        if flagged:
            cell = 2 * ~flagged[index] + ~group.events
            tables.append(TwoByTwo(*np.bincount(cell, own, 4).tolist()))

    def with_interval(figure: float, terms: Floats) -> Estimate:
        # The shares and rates are given, so only the risks within each cell are in doubt.
        means = np.bincount(cells, terms) / np.bincount(cells, weights).clip(min=1e-300)
        error = clustered_error(terms - weights * means[cells], whole.patients)
        return influence.logit_wald(figure, error)

    auc = with_interval(*influence.auc(whole.risks, events, weights))
    precision = with_interval(*influence.average_precision(whole.risks, events, weights))
    return Mix(shares, rates, auc, precision, tables)


def _at_rate(group: Among, rate: float) -> Floats:
    """They add up to 1."""
    others, events = np.bincount(group.events, group.weights, 2)
    return group.weights * np.where(group.events, rate / (events or 1), (1 - rate) / (others or 1))
