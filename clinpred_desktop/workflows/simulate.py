"""Running the simulation study of choosing a model by AUROC or by AUPRC."""

import numpy as np

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.evaluation.beta_study import (
    POPULATIONS,
    BetaStudy,
    Population,
    against_sampling,
    study_of,
)

_CHECK_ROWS = 1_000_000
_CHECKED_IN = Population(0.25, (0.05, 0.05)), Population(0.15, (0.20, 0.50))
# Positions in EVENTS and OTHERS: c = 0.10 throughout, c = 4 throughout, and two mixtures.
_CHECKED = (9, 0, 0, 9), (11, 2, 2, 11), (11, 9, 1, 0), (3, 7, 5, 6)


def simulate(weight: float, progress: Progress = lambda _: None) -> BetaStudy:
    """`weight` is a false alarm's cost over a miss's."""
    if not 0.001 <= weight <= 1000:
        raise UserError(
            "The weight must be from 0.001 to 1000.",
            "It is a false alarm's cost over a miss's: 0.2 if one miss is as bad as five alarms.",
        )
    random, found, checks = np.random.default_rng(1), [], []
    for done, population in enumerate(POPULATIONS):
        found.append(study_of(population, weight))
        progress(done / len(POPULATIONS))
        for model in _CHECKED if population in _CHECKED_IN else ():
            checks.append(against_sampling(found[-1], model, weight, _CHECK_ROWS, random))
            progress(done / len(POPULATIONS))
    return BetaStudy(weight, found, checks)
