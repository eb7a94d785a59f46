"""Simulated models of two groups, whose scores are Beta distributions, worked out by integration.

It asks whom a model serves when it is picked by its pooled AUROC, or by its pooled AUPRC.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import betainc

from clinpred_desktop.evaluation.cuts import Cuts, common_cut
from clinpred_desktop.scoring.arrays import Floats, Ints, expit, logit

EVENT_MEANS, OTHER_MEANS = np.linspace(0.51, 0.80, 4), np.linspace(0.20, 0.49, 4)
CONCENTRATIONS = (0.10, 2.05, 4.00)
PREVALENCES, MINORITY_SHARES = (0.05, 0.20, 0.35, 0.50), (0.05, 0.15, 0.25)
BEST = 20
# At a concentration of 0.1, scores lie as far out as 600 on the log odds, where they round to 0 or
# 1. The steps widen from 0.03 in the middle.
_LOG_ODDS = np.sinh(np.linspace(np.arcsinh(700), -np.arcsinh(700), 481))


@dataclass(frozen=True)
class Scores:
    """Beta(mean * concentration, (1 - mean) * concentration)."""

    mean: float
    concentration: float

    @property
    def shape(self) -> tuple[float, float]:
        return self.mean * self.concentration, (1 - self.mean) * self.concentration

    def above(self, log_odds: Floats) -> Floats:
        """Each tail is worked out from its own end, where the score has not rounded away."""
        a, b = self.shape
        return np.where(
            log_odds > 0, betainc(b, a, expit(-log_odds)), 1 - betainc(a, b, expit(log_odds))
        )

    @cached_property
    def tail(self) -> Floats:
        return np.concatenate([[0], self.above(_LOG_ODDS), [1]])

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        """Log odds, as the log ratio of two Gamma draws, which never rounds to 0 or 1."""
        logs = [
            np.log(random.gamma(s + 1, size=count)) + np.log1p(-random.random(count)) / s
            for s in self.shape
        ]
        return logs[0] - logs[1]


EVENTS = [Scores(mean, c) for mean in EVENT_MEANS.tolist() for c in CONCENTRATIONS]
OTHERS = [Scores(mean, c) for mean in OTHER_MEANS.tolist() for c in CONCENTRATIONS]


@dataclass(frozen=True)
class Population:
    minority_share: float
    prevalences: tuple[float, float]  # The majority's, then the minority's.

    @property
    def shares(self) -> Floats:
        return np.array([1 - self.minority_share, self.minority_share])

    @property
    def prevalence(self) -> float:
        return float(self.shares @ self.prevalences)


POPULATIONS = [
    Population(share, pair)
    for share in MINORITY_SHARES
    for pair in product(PREVALENCES, PREVALENCES)
]


def areas(caught: Floats, alarms: Floats) -> tuple[Floats, Floats]:
    """AUROC and AUPRC for every pairing of a row of `caught` with a row of `alarms`.

    Each row is the share of all patients who are above each step, from none to all.
    """
    recalled = np.diff(caught) / caught[:, -1:]
    hits, misses = (caught[:, 1:] + caught[:, :-1]) / 2, (alarms[:, 1:] + alarms[:, :-1]) / 2
    auroc = 1 - recalled @ (misses / alarms[:, -1:]).T
    auprc = [
        (1 / (own + misses).clip(min=1e-300)) @ (own * steps)
        for own, steps in zip(hits, recalled, strict=True)
    ]
    return auroc, np.array(auprc)


def one_group(events: Scores, others: Scores, prevalence: float) -> tuple[float, float]:
    auroc, auprc = areas(prevalence * events.tail[None], (1 - prevalence) * others.tail[None])
    return auroc.item(), auprc.item()


def cost_at(events: Scores, others: Scores, prevalence: float, weight: float, cut: float) -> float:
    log_odds = logit(np.array(cut))
    return float(
        prevalence * (1 - events.above(log_odds))
        + weight * (1 - prevalence) * others.above(log_odds)
    )


@dataclass(frozen=True)
class Served:
    """For the majority and the minority, averaged over the best models by one measure."""

    measure: float
    auroc: Floats
    net_benefit: Floats
    cost: Floats
    least_cost: Floats  # With the group's own best cut.


@dataclass(frozen=True)
class InPopulation:
    population: Population
    auroc: Floats  # Pooled: the mean, and the 5th and 95th centiles over the models.
    auprc: Floats
    best: dict[str, Served]
    shared: int  # How many of the best by one measure are among the best by the other.


class BetaStudy:
    def __init__(self, weight: float) -> None:
        self.weight = weight
        self._events, self._others = (
            np.array([one.tail for one in kind]) for kind in (EVENTS, OTHERS)
        )
        self._own_auroc = areas(self._events, self._others)[0]
        cut = logit(np.array(common_cut(weight)))
        self._flagged = [np.array([one.above(cut) for one in kind]) for kind in (EVENTS, OTHERS)]

    def pooled(self, population: Population) -> tuple[Floats, Floats]:
        """Indexed by the majority's and the minority's events, and then by their others."""
        with_event = population.shares * population.prevalences
        caught, alarms = (
            (parts[0] * tails[:, None] + parts[1] * tails).reshape(-1, tails.shape[1])
            for parts, tails in (
                (with_event, self._events),
                (population.shares - with_event, self._others),
            )
        )
        auroc, auprc = areas(caught, alarms)
        shape = len(EVENTS), len(EVENTS), len(OTHERS), len(OTHERS)
        return auroc.reshape(shape), auprc.reshape(shape)

    def run(self, population: Population) -> InPopulation:
        measures = dict(zip(("AUROC", "AUPRC"), self.pooled(population), strict=True))
        tops = {
            name: np.argsort(-values.round(9), axis=None, kind="stable")[:BEST]
            for name, values in measures.items()
        }
        auroc, auprc = (
            np.array([v.mean(), *np.quantile(v, [0.05, 0.95])]) for v in measures.values()
        )
        best = {name: self._served(population, measures[name], top) for name, top in tops.items()}
        return InPopulation(population, auroc, auprc, best, len(np.intersect1d(*tops.values())))

    def _served(self, population: Population, values: Floats, top: Ints) -> Served:
        chosen = np.array(np.unravel_index(top, values.shape))
        events, others, rates = chosen[:2], chosen[2:], np.array(population.prevalences)[:, None]
        benefit = (
            rates * self._flagged[0][events] - self.weight * (1 - rates) * self._flagged[1][others]
        )
        at_every_cut = (
            rates[..., None] * self._events[events]
            - self.weight * (1 - rates[..., None]) * self._others[others]
        )
        each = (
            self._own_auroc[events, others],
            benefit,
            rates - benefit,
            rates - np.maximum(benefit, at_every_cut.max(axis=2)),
        )
        return Served(float(values.flat[top].mean()), *(figures.mean(axis=1) for figures in each))


def sampled(
    population: Population, model: Sequence[int], rows: int, random: np.random.Generator
) -> tuple[float, float]:
    """AUROC and AUPRC of one model, from drawn patients, as a check on the integration."""
    with_event = population.shares * population.prevalences
    counts = np.round(rows * np.concatenate([with_event, population.shares - with_event])).astype(
        int
    )
    kinds = [*(EVENTS[index] for index in model[:2]), *(OTHERS[index] for index in model[2:])]
    scores = np.concatenate(
        [kind.draw(count, random) for kind, count in zip(kinds, counts, strict=True)]
    )
    events = np.arange(len(scores)) < counts[:2].sum()
    cuts = Cuts(scores, events, np.ones(len(scores)), None).take(np.argsort(-scores))
    return cuts.auc, cuts.average_precision
