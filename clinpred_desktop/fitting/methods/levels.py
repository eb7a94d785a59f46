"""Proportional odds for ordered levels, and multinomial regression for the rest."""

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.design import Design, standardising
from clinpred_desktop.fitting.distributions import chi_squared_tail
from clinpred_desktop.fitting.level_likelihoods import LevelRegression
from clinpred_desktop.fitting.methods.common import STEADIED, check_settled, sandwich
from clinpred_desktop.fitting.study import Assumption, Estimated, Study
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.predictors import LinearPredictor, MultinomialPredictor
from clinpred_desktop.scoring.terms import column_spans


def regression(study: Study, _progress: Progress) -> Estimated:
    outcome, cohort, terms = study.recipe.outcome, study.cohort, study.whole.terms
    count, ordered = outcome.score_count, outcome.kind == "ordered"
    scaling = standardising(study.whole.matrix, study.everyone)

    def on(matrix: Floats) -> LevelRegression:
        return LevelRegression(matrix, cohort.outcomes, count + 1, ordered=ordered)

    whole = on(study.whole.matrix @ scaling)
    found = whole.maximise(study.everyone, None, 1e-9)
    check_settled(found.parameters)
    covariance = np.linalg.inv(found.information)
    if cohort.patients is not None:
        gradients = whole.row_gradients(whole.derivatives(found.parameters)[1]) @ whole.spread
        covariance = sandwich(covariance, gradients, cohort.patients)

    def refit(design: Design, weights: Floats) -> Floats:
        same = design is study.whole
        own = whole if same else on(design.matrix @ standardising(design.matrix, weights))
        return own.scores(
            own.maximise(weights, found.parameters if same else None, 1e-4).parameters
        )

    width = len(scaling)
    unscaling = np.eye(len(covariance)) if ordered else np.kron(np.eye(count), scaling)
    unscaling[:width, :width] = scaling
    parameters = unscaling @ found.parameters
    predictor = (
        LinearPredictor(
            terms=terms, coefficients=parameters[:width].tolist(), steps=parameters[width:].tolist()
        )
        if ordered
        else MultinomialPredictor(terms=terms, coefficients=parameters.reshape(count, -1).tolist())
    )
    testable = ordered and count > 1 and terms and not found.steadied
    return Estimated(
        predictor,
        whole.scores(found.parameters),
        study.one_by_one(refit),
        unscaling @ covariance @ unscaling.T,
        notes=(STEADIED,) * found.steadied,
        assumption=lambda: _proportional_odds(study, whole, found.parameters) if testable else None,
    )


def _proportional_odds(study: Study, fitted: LevelRegression, parameters: Floats) -> Assumption:
    """Score tests, of letting a term's slopes differ from one level to the next."""
    design, (_, slopes, curvatures) = study.whole, fitted.derivatives(parameters)
    information, shared = fitted.information(curvatures, study.everyone), fitted.spread
    places = np.arange(len(information)).reshape(slopes.shape[1], -1)
    # What is left of each coefficient's score, once the fitted parameters have had their say.
    explained = shared @ np.linalg.solve(shared.T @ information @ shared, shared.T @ information)
    left, gradients = np.eye(len(information)) - explained, fitted.row_gradients(slopes)
    variance = information @ left
    if study.cohort.patients is not None:
        variance = sandwich(np.eye(len(left)), gradients @ left, study.cohort.patients)
    tests = []
    spans = [*column_spans(design.terms), slice(1, None)]
    for name, span in zip([*design.names, "All together"], spans, strict=True):
        freed = places[1:, span].ravel()
        score = gradients[:, freed].sum(axis=0)
        statistic = max(0.0, score @ np.linalg.pinv(variance[np.ix_(freed, freed)]) @ score)
        tests.append((name, statistic, len(freed), chi_squared_tail(statistic, len(freed))))
    meaning = "each predictor changes the odds of reaching every level by the same factor"
    return Assumption("Proportional odds", meaning, tests)
