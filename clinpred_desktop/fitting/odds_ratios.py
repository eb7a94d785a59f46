"""A logistic model's coefficients as comparisons that a reader can picture."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from clinpred_desktop.evaluation.sample import log_wald
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.model import Estimate, Model
from clinpred_desktop.scoring.terms import Feature, design_matrix
from clinpred_desktop.values import number_text

_MOST_CONDITIONS = 12


@dataclass(frozen=True)
class OddsRatio:
    predictor: str
    comparison: str
    ratio: Estimate


def odds_ratios(model: Model) -> list[OddsRatio]:
    """Where inputs interact, one ratio for each level, or the typical value, of the other."""
    terms = model.predictor.terms
    coefficients = np.array(model.predictor.coefficients)
    covariance = np.array(model.predictor.covariance)
    features = {feature.input: feature for term in terms for feature in term.features}
    ratios = []
    for item in model.inputs:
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
            gap = rows[1] - rows[0]
            with np.errstate(over="ignore"):
                ratio = log_wald(np.exp(gap @ coefficients), np.sqrt(gap @ covariance @ gap))
            where = "".join(f", at {p.label} {p.describe(value, 4)}" for p, value in given)
            ratios.append(OddsRatio(item.label, text + where, ratio))
    return ratios


def _contrasts(item: Input, feature: Feature) -> list[tuple[str, tuple[float, float]]]:
    if isinstance(item, CategoryInput):
        return [
            (f"{level} against {item.levels[0]}", (0, position))
            for position, level in enumerate(item.levels[1:], 1)
        ]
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
