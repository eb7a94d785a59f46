"""The steps of a recipe that come before estimation: imputation, knots and coding."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.imputation import impute
from clinpred_desktop.fitting.knots import place_knots
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.scoring.arrays import Cases, Floats, Ints
from clinpred_desktop.scoring.terms import Feature, Term, design_matrix


@dataclass(frozen=True)
class Design:
    terms: tuple[Term, ...]
    cases: Cases  # With nothing missing.
    matrix: Floats


def make_design(recipe: Recipe, cohort: Cohort, weights: Floats) -> Design:
    """Learnt from the rows that have weight, and applied to every row."""
    features = {
        predictor.column: Feature(
            input=predictor.column,
            levels=len(cohort.levels.get(predictor.column, ())),
            log_shift=predictor.log_shift,
        )
        for predictor in recipe.predictors
    }
    cases = dict(cohort.cases)
    if not cohort.complete:
        cases = impute(list(features.values()), cases, weights)
    for name, levels in cohort.levels.items():
        known = ~np.isnan(cohort.cases[name])
        counts = np.bincount(cohort.cases[name][known].astype(int), weights[known], len(levels))
        if name in features and counts.any() and not counts.all():
            cases[name] = _without_lost_levels(cases[name], counts / counts.sum())
    for predictor in recipe.predictors:
        if predictor.knots:
            feature = features[predictor.column]
            drawn = np.repeat(feature.transform(cases[feature.input]), weights.astype(int))
            features[feature.input] = feature.replace(knots=place_knots(drawn, predictor.knots))
    terms = (
        *(Term(features=(feature,)) for feature in features.values()),
        *(Term(features=(features[a], features[b])) for a, b in recipe.interactions),
    )
    return Design(terms, cases, design_matrix(terms, cases, len(cohort)))


def _without_lost_levels(values: Floats, mix: Floats) -> Floats:
    """A level that no fitted row has becomes their mix of levels, never the reference level."""
    shares = values if values.ndim == 2 else np.eye(len(mix))[values.astype(int)]
    lost = mix == 0
    return shares * ~lost + np.outer(shares[:, lost].sum(axis=1), mix)


def learns_from_rows(recipe: Recipe, cohort: Cohort) -> bool:
    """If not, one design serves every resample that has all the levels."""
    return not cohort.complete or any(predictor.knots for predictor in recipe.predictors)


def independent_columns(matrix: Floats, weights: Floats) -> Ints:
    """The columns that earlier columns do not already determine, among the weighted rows."""
    # Centred, so that a column such as a calendar year is not mistaken for the intercept.
    centred = matrix[:, 1:] - weights @ matrix[:, 1:] / weights.sum()
    products = (centred.T * weights) @ centred
    floor = np.maximum(1e-11 * products.diagonal(), 1e-20 * weights @ matrix[:, 1:] ** 2)
    kept = [0]
    for column in range(len(products)):
        pivot = products[column, column]
        if pivot > floor[column]:
            kept.append(column + 1)
            rest = slice(column + 1, None)
            products[rest, rest] -= np.outer(products[rest, column], products[column, rest] / pivot)
    return np.array(kept)
