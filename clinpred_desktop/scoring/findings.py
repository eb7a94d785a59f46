"""A probability worked out step by step: a base rate, then a likelihood ratio for each finding."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clinpred_desktop.scoring.arrays import safe_logit
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.terms import column_spans, group_names

INDEPENDENCE = "This takes the findings to be independent. Where they overlap, it overstates them."


@dataclass(frozen=True)
class Step:
    name: str
    before: float
    after: float

    @property
    def ratio(self) -> float:
        return float(np.exp(np.diff(safe_logit(np.array([self.before, self.after]))))[0])


@dataclass(frozen=True)
class Steps:
    subject: str  # What the probability is of, where there is a choice.
    start: float
    steps: list[Step]
    thresholds: tuple[float, ...]


def has_findings(model: Model) -> bool:
    return any(term.features[0].finding for term in model.predictor.terms)


def steps_of(model: Model, known: Mapping[str, float]) -> Steps:
    """Through the known findings. Of several levels, it follows the one that ends likeliest."""
    predictor = model.predictor
    assert not isinstance(predictor, ForestPredictor)
    coefficients = np.atleast_2d(predictor.coefficients)
    names, shifts = [], [coefficients[:, 0]]
    for term, span in zip(predictor.terms, column_spans(predictor.terms), strict=True):
        [feature] = term.features
        if feature.input in known:
            item, group = (
                model.input(feature.input),
                int(feature.group_of(np.array(known[feature.input]))),
            )
            names.append(f"{item.label}: {group_names(feature, item)[group]}")
            shifts.append(coefficients[:, span][:, group])
    figures = model.figure_at(model.outcome.readings(np.cumsum(shifts, axis=0)))
    lead = model.lead_of(figures)[-1]
    chances = figures[:, lead].tolist()
    subject = model.outcome.names[lead] if model.outcome.kind == "unordered" else ""
    pairs = zip(names, pairwise(chances), strict=True)
    return Steps(subject, chances[0], [Step(name, *pair) for name, pair in pairs], model.thresholds)
