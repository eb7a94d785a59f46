"""What a model must say about itself, where its fit gives grounds for doubt."""

import numpy as np

from clinpred_desktop.fitting.methods.registry import method_of
from clinpred_desktop.fitting.splits import EVENTS_PER_PARAMETER
from clinpred_desktop.fitting.study import Assumption, Study
from clinpred_desktop.fitting.validation import has_enough_events, information, parameter_count
from clinpred_desktop.wording import count, listed

_SUSPECT = 0.01  # Large samples find harmless departures, and several terms are tested.
_MOST_IMPUTED = 0.25  # Simulation shows that intervals cover with a fifth imputed.


def cautions(study: Study, assumption: Assumption | None) -> list[str]:
    return [*size_notes(study), *_imputation_notes(study), *_assumption_notes(assumption)]


def size_notes(study: Study) -> list[str]:
    if not method_of(study.recipe).plain or has_enough_events(study):
        return []
    unit = count(information(study), "row" if study.cohort.patients is None else "patient")
    which = {
        "binary": "had the rarer outcome",
        "survival": "had the event",
        "ordered": "lay outside the commonest level",
        "unordered": "had the rarest level",
        "number": "could be used",
    }[study.recipe.outcome.kind]
    figures = "predictions" if study.cohort.numeric else "risks"
    return [
        f"Only {unit} {which}, for {count(parameter_count(study), 'parameter')}. With fewer than "
        f"{EVENTS_PER_PARAMETER} for each, {figures} may be too extreme and their "
        "intervals too narrow."
    ]


def _imputation_notes(study: Study) -> list[str]:
    cases = study.cohort.cases
    sparse = [name for name, values in cases.items() if np.isnan(values).mean() > _MOST_IMPUTED]
    if not sparse or not method_of(study.recipe).plain:
        return []
    return [
        f"Over {_MOST_IMPUTED:.0%} of the values of {listed(sparse)} were imputed. The intervals "
        "do not allow for that, and may be too narrow."
    ]


def _assumption_notes(assumption: Assumption | None) -> list[str]:
    if assumption is None or assumption.tests[-1][3] >= _SUSPECT:
        return []
    worst = min(assumption.tests[:-1], key=lambda test: test[3])[0]
    return [
        f"{assumption.name} is in doubt, most of all for {worst}: the model takes it that "
        f"{assumption.meaning}. Check its calibration."
    ]
