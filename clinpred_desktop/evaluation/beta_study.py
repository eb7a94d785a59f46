"""Simulated models of two groups: whom does one serve, if it is picked by AUROC or by AUPRC?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from clinpred_desktop.evaluation.beta_scores import Scores, areas
from clinpred_desktop.evaluation.cuts import common_cut
from clinpred_desktop.evaluation.discrimination import Roc, auc_of
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.scoring.arrays import Floats, logit

EVENT_MEANS, OTHER_MEANS = np.linspace(0.51, 0.80, 4), np.linspace(0.20, 0.49, 4)
CONCENTRATIONS = (0.10, 2.05, 4.00)
PREVALENCES, MINORITY_SHARES = (0.05, 0.20, 0.35, 0.50), (0.05, 0.15, 0.25)
EVENTS = [Scores(mean, c) for mean in EVENT_MEANS.tolist() for c in CONCENTRATIONS]
OTHERS = [Scores(mean, c) for mean in OTHER_MEANS.tolist() for c in CONCENTRATIONS]
# A model is its scores for the majority's events, the minority's, and then their non-events.
_SHAPE = len(EVENTS), len(EVENTS), len(OTHERS), len(OTHERS)
MODELS = int(np.prod(_SHAPE))

MEASURES, GROUPS = ("AUROC", "AUPRC"), ("majority", "minority")
BEST = 20
SIZES = (10, BEST, 50)  # The others show whether a finding rests on that number.
TIED = 1e-9
NEARLY_TIED = 2e-4  # Integration cannot be relied on to order models that are closer than this.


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

    @property
    def cells(self) -> Floats:
        """The shares of all patients, in the order of a model's scores."""
        with_event = self.shares * self.prevalences
        return np.concatenate([with_event, self.shares - with_event])


POPULATIONS = [
    Population(share, pair)
    for share in MINORITY_SHARES
    for pair in product(PREVALENCES, PREVALENCES)
]


def places(values: Floats, size: int) -> Floats:
    """How far each is among the `size` highest. Those that tie for last share what is left."""
    last = np.sort(values)[-size]
    above, tied = values > last + TIED, np.abs(values - last) <= TIED
    return above + tied * (size - above.sum()) / tied.sum()


def extremes(values: Floats, size: int, figures: Floats) -> tuple[Floats, Floats]:
    """Each row's least and greatest mean over the `size` highest, however near ties are broken."""
    ordered = np.sort(values)
    certain = values > ordered[-size - 1] + NEARLY_TIED
    possible = ~certain & (values >= ordered[-size] - NEARLY_TIED)
    left, total = size - certain.sum(), figures[:, certain].sum(axis=1)
    rising = np.sort(figures[:, possible], axis=1)
    least, most = (total + side[:, :left].sum(axis=1) for side in (rising, rising[:, ::-1]))
    return least / size, most / size


@dataclass(frozen=True)
class Average:
    """Over the best models, for each group, with the least and most that near ties allow."""

    mean: Floats
    least: Floats
    most: Floats


@dataclass(frozen=True)
class Served:
    """By the best models on one measure."""

    measure: float
    tied: bool  # Whether more than one model had a claim to the last place.
    auroc: Average  # Within the group.
    cost: Average  # At the common cut.
    least_cost: Average  # At the group's own best cut.


@dataclass(frozen=True)
class InPopulation:
    population: Population
    pooled: dict[str, Floats]  # Each measure, for every model.
    best: dict[tuple[str, int], Served]  # By measure and size.
    shared: float  # How many of the best by one measure are among the best by the other.


def tails_of(kinds: Sequence[Scores]) -> Floats:
    return np.array([one.tail for one in kinds])


def flagged(kinds: Sequence[Scores], cut: float) -> Floats:
    return np.array([one.above(logit(np.array(cut))) for one in kinds])


def costs(caught: Floats, alarms: Floats, prevalence: float, weight: float) -> Floats:
    """Expected cost for every pairing of a share of events and a share of non-events flagged."""
    return prevalence * (1 - caught[:, None]) + weight * (1 - prevalence) * alarms


def pooled(population: Population) -> dict[str, Floats]:
    caught, alarms = (
        (parts[0] * tails[:, None] + parts[1] * tails).reshape(-1, tails.shape[1])
        for parts, tails in (
            (population.cells[:2], tails_of(EVENTS)),
            (population.cells[2:], tails_of(OTHERS)),
        )
    )
    return {name: area.ravel() for name, area in zip(MEASURES, areas(caught, alarms), strict=True)}


def _in_groups(population: Population, weight: float) -> list[Floats]:
    """Own AUROC, cost and least cost, each with a row for a group and a column for a model."""
    cut, tails = common_cut(weight), (tails_of(EVENTS), tails_of(OTHERS))
    at_cut = flagged(EVENTS, cut), flagged(OTHERS, cut)
    auroc = areas(*tails)[0]
    kinds = np.indices(_SHAPE).reshape(len(_SHAPE), MODELS)
    groups = []
    for prevalence, events, others in zip(
        population.prevalences, kinds[:2], kinds[2:], strict=True
    ):
        cost = costs(*at_cut, prevalence, weight)
        least = np.minimum(cost, costs(*tails, prevalence, weight).min(axis=2))
        groups.append([figure[events, others] for figure in (auroc, cost, least)])
    return list(np.stack(groups, axis=1))


def _served(values: Floats, size: int, figures: Sequence[Floats]) -> Served:
    weights = places(values, size) / size
    averages = (Average(own @ weights, *extremes(values, size, own)) for own in figures)
    return Served(float(values @ weights), bool(np.count_nonzero(weights) > size), *averages)


def study_of(population: Population, weight: float) -> InPopulation:
    measures, figures = pooled(population), _in_groups(population, weight)
    best = {
        (name, size): _served(measures[name], size, figures)
        for name, size in product(MEASURES, SIZES)
    }
    first, second = (places(values, BEST) for values in measures.values())
    return InPopulation(population, measures, best, float(first @ second))


@dataclass(frozen=True)
class Check:
    """One model's pooled AUROC and AUPRC, and its sensitivity and specificity at the common cut."""

    population: Population
    scores: list[Scores]
    rows: int
    integrated: Floats
    sampled: Floats


def against_sampling(
    found: InPopulation, model: Sequence[int], weight: float, rows: int, random: np.random.Generator
) -> Check:
    kinds = [*(EVENTS[index] for index in model[:2]), *(OTHERS[index] for index in model[2:])]
    cells, cut = found.population.cells, common_cut(weight)
    above, position = flagged(kinds, cut), np.ravel_multi_index(tuple(model), _SHAPE)
    integrated = [
        *(values[position] for values in found.pooled.values()),
        np.average(above[:2], weights=cells[:2]),
        1 - np.average(above[2:], weights=cells[2:]),
    ]
    counts = np.round(rows * cells).astype(int)
    drawn = [kind.draw(count, random) for kind, count in zip(kinds, counts, strict=True)]
    scores = np.concatenate(drawn)
    events, positive = np.arange(len(scores)) < counts[:2].sum(), scores >= logit(cut)
    sampled = [
        auc_of(events, scores),
        Roc.of(Sample(events, scores)).average_precision,
        positive[events].mean(),
        1 - positive[~events].mean(),
    ]
    return Check(found.population, kinds, rows, np.array(integrated), np.array(sampled))


@dataclass(frozen=True)
class BetaStudy:
    weight: float
    found: list[InPopulation]
    checks: list[Check]

    @property
    def models(self) -> int:
        return MODELS * len(self.found)

    @property
    def largest_gap(self) -> float:
        """Between integration and sampling."""
        return float(max(np.abs(one.integrated - one.sampled).max() for one in self.checks))

    @property
    def prevalences(self) -> Floats:
        """A row for each population and a column for each group, as in `figure`."""
        return np.array([one.population.prevalences for one in self.found])

    def figure(self, name: str, measure: str, size: int = BEST) -> Average:
        """One of the averages of `Served`, with a row for each population."""
        each: list[Average] = [getattr(one.best[measure, size], name) for one in self.found]
        return Average(*np.stack([(one.mean, one.least, one.most) for one in each], axis=1))

    def cheaper(self, name: str, size: int = BEST) -> tuple[Floats, Floats]:
        """1 where each measure's best models cost less, however near ties are broken."""
        first, second = (self.figure(name, measure, size) for measure in MEASURES)
        return 1.0 * (first.most < second.least - TIED), 1.0 * (second.most < first.least - TIED)
