"""From filled-in cases to a matrix: knots, coding, and levels that a resample has lost."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.knots import place_knots
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.scoring.arrays import Cases, Floats, Ints
from clinpred_desktop.scoring.terms import Feature, Term, column_spans, design_matrix


@dataclass(frozen=True)
class Design:
    terms: tuple[Term, ...]
    cases: Cases  # With nothing missing.
    matrix: Floats

    @property
    def groups(self) -> list[slice]:
        """Where each term lies among the columns after the intercept."""
        return [slice(span.start - 1, span.stop - 1) for span in column_spans(self.terms)]

    @property
    def names(self) -> list[str]:
        return [" × ".join(term.inputs) for term in self.terms]


def plain_features(recipe: Recipe, cohort: Cohort) -> dict[str, Feature]:
    return {
        predictor.column: Feature(
            input=predictor.column,
            levels=len(cohort.levels.get(predictor.column, ())),
            log_shift=predictor.log_shift,
        )
        for predictor in recipe.predictors
    }


def column_count(recipe: Recipe, cohort: Cohort) -> int:
    """Without the intercept, and without the cost of making the design."""
    widths = {
        p.column: max(len(cohort.levels.get(p.column, ())) - 1, p.knots - 1, 1)
        for p in recipe.predictors
    }
    return sum(widths.values()) + sum(widths[a] * widths[b] for a, b in recipe.interactions)


def lost_levels(cohort: Cohort, weights: Floats) -> dict[str, Floats]:
    """The mix of levels, for each category that has lost one from the weighted rows."""
    mixes = {}
    for name in cohort.cases.keys() & cohort.levels.keys():
        known = ~np.isnan(cohort.cases[name])
        levels = cohort.cases[name][known].astype(int)
        counts = np.bincount(levels, weights[known], len(cohort.levels[name]))
        if counts.any() and not counts.all():
            mixes[name] = counts / counts.sum()
    return mixes


def make_design(recipe: Recipe, cohort: Cohort, weights: Floats, filled: Cases) -> Design:
    features, cases = plain_features(recipe, cohort), dict(filled)
    for name, mix in lost_levels(cohort, weights).items():
        cases[name] = _without_lost_levels(cases[name], mix)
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


def standardising(matrix: Floats, weights: Floats) -> Floats:
    """Multiplied by this, each column after the intercept has mean 0 and SD 1, or is all 0."""
    centre = weights @ matrix / weights.sum()
    spread = np.sqrt(weights @ (matrix - centre) ** 2 / weights.sum())
    varies = spread > 1e-10 * np.abs(centre)
    scaling = np.diag(varies / np.where(varies, spread, 1))
    scaling[0] = -centre * scaling.diagonal()
    scaling[0, 0] = 1
    return scaling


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
