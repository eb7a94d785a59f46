"""An additive model's coefficients as comparisons that a reader can picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from clinpred_desktop.scoring.arrays import Z95, Floats, repeated
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import UnorderedOutcome
from clinpred_desktop.scoring.predictors import (
    ForestPredictor,
    LinearPredictor,
    MultinomialPredictor,
)
from clinpred_desktop.scoring.terms import Feature, Term, design_matrix, features_of, group_names
from clinpred_desktop.values import number_text

_MOST_CONDITIONS = 12


@dataclass(frozen=True)
class Effect:
    predictor: str
    comparison: str
    size: Estimate  # A ratio or, for a number, a difference.


def effects(model: Model) -> list[Effect]:
    """Where inputs interact, one for each level, or the typical value, of the other."""
    if not isinstance(model.predictor, LinearPredictor | MultinomialPredictor):
        return []
    terms, features, found = model.predictor.terms, features_of(model.predictor.terms), []
    # An input may be there only to choose a group's policy.
    for item in (item for item in model.inputs if item.name in features):
        partners = [
            model.input(name)
            for term in terms
            for name in term.inputs
            if item.name in term.inputs and name != item.name
        ]
        choices = [p.grid(0) if isinstance(p, CategoryInput) else [p.typical] for p in partners]
        if np.prod([float(len(choice)) for choice in choices]) > _MOST_CONDITIONS:
            choices = [[partner.typical] for partner in partners]
        for (text, pair), values in product(
            _contrasts(item, features[item.name]), product(*choices)
        ):
            given = list(zip(partners, values, strict=True))
            case = model.typical_case | {partner.name: value for partner, value in given}
            rows = design_matrix(terms, repeated(case, 2) | {item.name: np.array(pair)})
            # A finding's coefficient is its likelihood ratio, and needs nothing to set it against.
            gap = rows[1] - rows[0]
            if features[item.name].finding:
                gap = rows[1] * _own_columns(terms, item.name)
            where = "".join(f", at {p.label} {p.describe(value, 4)}" for p, value in given)
            found += [
                Effect(item.label, text + where + of, size) for of, size in _sizes(model, gap)
            ]
    return found


def _own_columns(terms: Sequence[Term], name: str) -> Floats:
    return np.repeat([0.0, *(name in t.inputs for t in terms)], [1, *(t.width for t in terms)])


def _sizes(model: Model, gap: Floats) -> Iterator[tuple[str, Estimate]]:
    outcome, predictor = model.outcome, model.predictor
    assert not isinstance(predictor, ForestPredictor)
    parameters, sums = predictor.parameters, [""]
    if isinstance(outcome, UnorderedOutcome):
        sums = [f": {level} rather than {outcome.levels[0]}" for level in outcome.levels[1:]]
    for index, name in enumerate(sums):
        own = slice(index * len(gap), (index + 1) * len(gap))
        stretch = math.prod(r.slope for r in model.adjustments if not r.when)
        size, margin = stretch * gap @ parameters[own], np.nan
        if model.covariance:
            error = np.sqrt(gap @ model.covariance.matrix[own, own] @ gap)
            margin = float(error) * (model.residuals.multiplier if model.residuals else Z95)
        bounds = np.array([size, size - margin, size + margin])
        with np.errstate(over="ignore"):
            yield name, Estimate.of(*(bounds if model.is_number else np.exp(bounds)))


def _contrasts(item: Input, feature: Feature) -> list[tuple[str, tuple[float, float]]]:
    if feature.groups or isinstance(item, CategoryInput):
        names = group_names(feature, item)
        values = [item.grid(2)[0], *feature.cuts] if feature.cuts else item.grid(0).tolist()
        against = "" if feature.finding else f" against {names[0]}"
        pairs = [
            (name + against, (values[0], value)) for name, value in zip(names, values, strict=True)
        ]
        return pairs[not feature.finding :]
    quantiles = item.seen.quantiles
    low, high = quantiles[len(quantiles) // 4], quantiles[3 * len(quantiles) // 4]
    if low == high:
        low, high = item.seen.lowest, item.seen.highest
    if feature.knots or feature.log_shift:
        return [(f"{item.describe(high, 4)} against {number_text(low, 4)}", (low, high))]
    if feature.log_shift == 0:
        return [("each doubling", (item.typical, 2 * item.typical))]
    step = 10.0 ** np.floor(np.log10(high - low))
    return [(f"each {item.describe(step)} more", (item.typical, item.typical + step))]
