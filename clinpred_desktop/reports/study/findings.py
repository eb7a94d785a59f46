"""What the study found, in sentences that are worked out from its figures."""

import numpy as np

from clinpred_desktop.evaluation.beta_study import (
    BEST,
    GROUPS,
    MEASURES,
    MINORITY_SHARES,
    PREVALENCES,
    SIZES,
    TIED,
    BetaStudy,
)
from clinpred_desktop.evaluation.cuts import common_cut
from clinpred_desktop.scoring.arrays import Flags, Ints
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import capitalised, listed

CUTS = {"cost": "at the common cut", "least_cost": "at its own best cut"}
INVENTED = (
    "The scores are invented: they come from Beta distributions, not from patients or fitted "
    "models, and are not calibrated. The study shows what can happen, not how often it does."
)
_CHANCE = 0.01  # Over four standard errors of any sampled figure.


def setting(study: BetaStudy) -> str:
    return (
        f"{study.models:,} models in {len(study.found)} populations. A false alarm costs "
        f"{number_text(study.weight)} times as much as a miss, so the common cut is "
        f"{common_cut(study.weight):.1%}. Costs are in misses for each 1,000 people in the group."
    )


def findings(study: BetaStudy) -> dict[str, list[str]]:
    """Under their headings."""
    groups = range(len(GROUPS))
    return {
        f"In short, at this w: average cost under the {listed(SIZES)} best models": [
            _in_short(study, name, group) for name in CUTS for group in groups
        ],
        "Prevalence and share": [_movement(study, measure) for measure in MEASURES],
        f"The {BEST} best models by AUROC, or by AUPRC": [
            *(_choice(study, name, group) for name in CUTS for group in groups),
            _discrimination(study),
        ],
        "A cut for each group": [_own_cut(study, group) for group in groups],
        "How firm this is": [_ties(study), agreement(study)],
    }


def cautions(study: BetaStudy) -> list[str]:
    doubt = "Integration and sampling differ by more than chance, so do not rely on these figures."
    return [INVENTED, *[doubt] * (study.largest_gap > _CHANCE)]


def agreement(study: BetaStudy) -> str:
    return (
        f"For {len(study.checks)} models, each with {study.checks[0].rows:,} drawn patients, "
        f"sampling and integration differ by at most {study.largest_gap:.4f}."
    )


def by_prevalence(study: BetaStudy) -> dict[str, Flags]:
    """The populations, by how the minority's prevalence compares with the majority's."""
    majority, minority = study.prevalences.T
    return {
        "lower": minority < majority,
        "the same": minority == majority,
        "higher": minority > majority,
    }


def _per_1000(cost: float) -> str:
    places = 1 if abs(cost) >= 0.001 else 3
    return f"{1000 * cost:,.{places}f}"


def _span(first: float, last: float) -> str:
    start, end = f"{first:.3f}", f"{last:.3f}"
    if start == end:
        return f"stays at {start}"
    return f"{'rises' if last > first else 'falls'} from {start} to {end}"


def _movement(study: BetaStudy, measure: str) -> str:
    values = np.array([one.pooled[measure] for one in study.found])
    shares = np.array([one.population.minority_share for one in study.found])
    rare, common = PREVALENCES[0], PREVALENCES[-1]
    few, many = MINORITY_SHARES[0], MINORITY_SHARES[-1]
    by_rate = (values[(study.prevalences == rate).all(axis=1)].mean() for rate in (rare, common))
    by_share = (values[shares == share].mean() for share in (few, many))
    return (
        f"Mean pooled {measure} {_span(*by_rate)} as both groups' prevalence goes from {rare:.0%} "
        f"to {common:.0%}. It {_span(*by_share)} as the minority's share goes from {few:.0%} to "
        f"{many:.0%}. Across the populations, one model's {measure} spans a median of "
        f"{np.median(np.ptp(values, axis=0)):.3f}."
    )


def _choice(study: BetaStudy, name: str, group: int) -> str:
    costs = [_per_1000(study.figure(name, measure).mean[:, group].mean()) for measure in MEASURES]
    wins = [int(cheaper[:, group].sum()) for cheaper in study.cheaper(name)]
    return (
        f"{capitalised(CUTS[name])}, the {GROUPS[group]}'s cost averages {costs[0]} under AUROC's "
        f"choice and {costs[1]} under AUPRC's. Of the {len(study.found)} populations, AUROC's "
        f"costs less in {wins[0]}, AUPRC's in {wins[1]}, and neither clearly in "
        f"{len(study.found) - sum(wins)}."
    )


def _discrimination(study: BetaStudy) -> str:
    first, second = (study.figure("auroc", measure).mean[:, 1] for measure in MEASURES)
    changes = [
        f"where it is {name}, {_span(first[among].mean(), second[among].mean())}"
        for name, among in by_prevalence(study).items()
    ]
    return (
        "The minority's own AUROC, from AUROC's choice to AUPRC's, by its prevalence beside the "
        f"majority's: {'; '.join(changes)}."
    )


def _own_cut(study: BetaStudy, group: int) -> str:
    common, own = (
        np.array([study.figure(name, measure).mean[:, group] for measure in MEASURES])
        for name in CUTS
    )
    rates = study.prevalences[:, group]
    default = np.minimum(rates, study.weight * (1 - rates))
    harmed = [
        int((study.figure("cost", m).least[:, group] > default + TIED).sum()) for m in MEASURES
    ]
    saved, moved = (common - own).mean(), np.abs(common[0] - common[1]).mean()
    return (
        f"Its own best cut saves the {GROUPS[group]} {_per_1000(saved)} on average, where the "
        f"choice of measure moves its cost at the common cut by {_per_1000(moved)}. At the common "
        "cut it is worse off than with the better of treating all and none in "
        f"{harmed[0]} of the {len(rates)} populations under AUROC's choice, and in {harmed[1]} "
        "under AUPRC's."
    )


def _ties(study: BetaStudy) -> str:
    tied = [sum(one.best[measure, BEST].tied for one in study.found) for measure in MEASURES]
    return (
        f"Models tie for place {BEST} in {tied[0]} of the populations by AUROC, and in {tied[1]} "
        "by AUPRC. Tied models share the place, and a cost is counted as less only if it is so "
        "however ties and near ties are broken."
    )


def _lean(study: BetaStudy, name: str, size: int) -> Ints:
    """For each group, which measure's models cost less on average: -1, 1, or 0 for neither."""
    first, second = (study.figure(name, measure, size) for measure in MEASURES)
    lower = first.most.mean(axis=0) < second.least.mean(axis=0) - TIED
    higher = second.most.mean(axis=0) < first.least.mean(axis=0) - TIED
    return higher.astype(int) - lower


def _in_short(study: BetaStudy, name: str, group: int) -> str:
    """A measure is named only if it wins however many of the best models are taken."""
    leans = {size: _lean(study, name, size)[group] for size in SIZES}
    verdicts = {-1: "AUROC picks cheaper models", 1: "AUPRC picks cheaper models"}
    start = f"For the {GROUPS[group]} {CUTS[name]}"
    if len(set(leans.values())) == 1:
        return f"{start}, {verdicts.get(leans[BEST], 'neither measure picks cheaper models')}."
    words = {-1: "AUROC", 0: "neither", 1: "AUPRC"}
    each = [f"{words[lean]} for the best {size}" for size, lean in leans.items()]
    return f"{start}, it depends how many are taken: {listed(each)}."
