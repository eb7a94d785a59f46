"""A probability worked out step by step: a base rate, then a likelihood ratio for each finding."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, repeated, safe_logit
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import Additive, ForestPredictor
from clinpred_desktop.scoring.sums import settings_of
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
    if isinstance(model.predictor, FormulaPredictor):
        return model.predictor.form == "ratios"
    return any(term.features[0].finding for term in model.predictor.terms)


def has_several_findings(model: Model) -> bool:
    return has_findings(model) and len(model.predictor.term_inputs) > 1


def steps_of(model: Model, known: Mapping[str, float]) -> Steps:
    """Through the known findings. Of several levels, it follows the one that ends likeliest."""
    predictor, cases = model.predictor, repeated(model.typical_case | dict(known), 1)
    assert not isinstance(predictor, ForestPredictor)
    if isinstance(predictor, FormulaPredictor):
        names, scores = _of_a_formula(model, predictor, known)
    else:
        names, scores = _of_a_fit(model, predictor, known)
    figures = model.figure_at(model.outcome.readings(model.adjusted(scores, cases)[0]))
    lead = model.lead_of(figures)[-1]
    chances = figures[:, lead].tolist()
    subject = model.outcome.names[lead] if model.outcome.kind == "unordered" else ""
    pairs = zip(names, pairwise(chances), strict=True)
    return Steps(subject, chances[0], [Step(name, *pair) for name, pair in pairs], model.thresholds)


def _of_a_fit(
    model: Model, predictor: Additive, known: Mapping[str, float]
) -> tuple[list[str], Floats]:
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
    return names, np.cumsum(shifts, axis=0)


def _of_a_formula(
    model: Model, predictor: FormulaPredictor, known: Mapping[str, float]
) -> tuple[list[str], Floats]:
    cases, names, sums = repeated(model.typical_case | dict(known), 1), [], [0.0]
    for item, inputs, shift in zip(
        predictor.items, predictor.term_inputs, predictor.contributions(cases)[0], strict=True
    ):
        if known.keys() >= set(inputs):
            values = [
                f"{model.input(name).label}: {model.input(name).describe(known[name])}"
                for name in inputs
            ]
            names.append(", ".join(values) or item.label)
            sums.append(sums[-1] + shift)
    return names, predictor.scores_from(np.array(sums), cases)


def can_start(model: Model, known: Mapping[str, float]) -> bool:
    """Whether the base rate is known, since some models ask for it."""
    return known.keys() >= set(settings_of(model))
