"""The ways to split rows into those that a recipe is fitted to and those that it is judged on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.performance import Basis
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.recipe import Validation
from clinpred_desktop.fitting.resampling import deal_folds, draw_resamples, stratified_order
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.wording import count

EVENTS_PER_PARAMETER = 10
_FOLDS, _MOST_REPEATS, _OUT_OF_BAG = 10, 10, 100
# Repeats calm the luck of the deal, of which there is less in a large sample.
_PREDICTIONS_WANTED = 2000
_MOST_LEFT_OUT = 20_000


@dataclass(frozen=True)
class Plan:
    text: str  # Completes "Checked by ...".
    rounds: Sequence[int]  # For each split. Within a round, no row is judged twice.
    split: Callable[[int], tuple[Floats, Ints]]  # The weights to fit with, and the rows to judge.
    names: Sequence[str] = ()  # Where each split is a site or a period.
    pooled: bool = False  # The splits are too small to rank within.
    basis: Basis = Basis.INTERNAL


def plan_for(cohort: Cohort, validation: Validation, seed: int) -> Plan:
    """The bootstrap's correction is no split, so there it gives the one pass that tables need."""
    match validation.scheme:
        case "out-of-bag":
            return _out_of_bag(cohort, validation.resamples or _OUT_OF_BAG, seed)
        case "loo":
            return _leave_one_out(cohort)
        case "site" | "time":
            return _by_group(cohort, forward=validation.scheme == "time")
    count = min(validation.folds or max(2, min(_FOLDS, cohort.rarest)), cohort.unit_count)
    usual = min(_MOST_REPEATS, math.ceil(_PREDICTIONS_WANTED / cohort.unit_count))
    repeats = 1 if validation.scheme == "bootstrap" else validation.repeats or usual
    random = np.random.default_rng([seed, 0])
    return folded([deal_folds(cohort, count, random) for _ in range(repeats)])


def folded(dealings: Sequence[Ints]) -> Plan:
    count = int(dealings[0].max()) + 1

    def split(index: int) -> tuple[Floats, Ints]:
        inside = dealings[index // count] == index % count
        return 1.0 - inside, np.flatnonzero(inside)

    repeated = f", repeated {len(dealings)} times" * (len(dealings) > 1)
    rounds = [index // count for index in range(count * len(dealings))]
    return Plan(f"{count}-fold cross-validation{repeated}", rounds, split)


def _leave_one_out(cohort: Cohort) -> Plan:
    if cohort.unit_count > _MOST_LEFT_OUT:
        raise UserError(
            f"Leaving one out would take {cohort.unit_count:,} fits, and the most is "
            f"{_MOST_LEFT_OUT:,}.",
            "Use cross-validation, which is as good with this many.",
        )
    unit = "row" if cohort.patients is None else "patient"
    return replace(folded([cohort.units]), text=f"leaving out one {unit} at a time", pooled=True)


def _out_of_bag(cohort: Cohort, count: int, seed: int) -> Plan:
    def split(index: int) -> tuple[Floats, Ints]:
        [weights] = draw_resamples(cohort, 1, np.random.default_rng([seed, 4, index]))
        return weights, np.flatnonzero(weights == 0)

    return Plan(f"the rows left out of {count:,} bootstrap resamples", range(count), split)


def _by_group(cohort: Cohort, *, forward: bool) -> Plan:
    groups, units = cohort.groups, cohort.units
    present = [] if groups is None else np.unique(groups).tolist()
    if groups is None or len(present) < 2:
        what = "period" if forward else "site"
        raise UserError(f"There is only one {what}.", "Choose another column, or another scheme.")
    judged = present[forward:]

    def split(index: int) -> tuple[Floats, Ints]:
        inside = groups == judged[index]
        if forward:  # A patient who has been seen before is no test.
            fitted = groups < judged[index]
            return fitted + 0.0, np.flatnonzero(inside & ~np.isin(units, units[fitted]))
        return 1.0 - np.isin(units, units[inside]), np.flatnonzero(inside)

    names = [cohort.group_names[group] for group in judged]
    if forward:
        text = f"predicting each of {count(len(judged), 'period')} from those before it"
        return Plan(text, [0] * len(judged), split, names, basis=Basis.TEMPORAL)
    return Plan(f"leaving out each of {len(judged)} sites in turn", [0] * len(judged), split, names)


def held_out(cohort: Cohort, share: float, seed: int) -> Flags:
    """A test set, with the same mix of outcomes as the rest and no patient in common."""
    order = stratified_order(cohort, np.random.default_rng([seed, 3]))
    chosen = np.zeros(len(order), dtype=bool)
    chosen[order] = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    return chosen[cohort.units]
