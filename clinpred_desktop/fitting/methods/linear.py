"""Least squares."""

import math

import numpy as np

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.fitting.design import Design, standardising
from clinpred_desktop.fitting.distributions import student_quantiles
from clinpred_desktop.fitting.methods.common import sandwich
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.predictors import LinearPredictor
from clinpred_desktop.scoring.uncertainty import NORMAL_SCORES, Residuals

_FEWEST_COMPLETE = 20


def linear(study: Study, _progress: Progress) -> Estimated:
    cohort, values = study.cohort, study.cohort.outcomes
    scaling = standardising(study.whole.matrix, study.everyone)
    matrix = study.whole.matrix @ scaling
    inverse = np.linalg.inv(matrix.T @ matrix)
    coefficients = np.linalg.lstsq(matrix, values)[0]
    errors = values - matrix @ coefficients

    # An imputed row is predicted less well than a new patient, whose values are all known.
    rows = cohort.complete_rows | (cohort.complete_rows.sum() < _FEWEST_COMPLETE + len(inverse))
    freedom = rows.sum() - np.vecdot(matrix[rows] @ inverse, matrix[rows]).sum()
    sd = math.sqrt(errors[rows] @ errors[rows] / freedom)
    if sd <= 1e-9 * values.std():
        raise UserError(
            "The predictors give the outcome exactly.", "Leave out what it was worked out from."
        )
    covariance = sd**2 * inverse
    if cohort.patients is not None or not cohort.complete:
        covariance = sandwich(inverse, matrix * errors[:, None], cohort.units)
        freedom = min(freedom, max(1, cohort.unit_count - 1))

    def refit(design: Design, weights: Floats) -> Floats:
        own = (
            matrix
            if design is study.whole
            else design.matrix @ standardising(design.matrix, weights)
        )
        weighted = own.T * weights
        return own @ np.linalg.lstsq(weighted @ own, weighted @ values, 1e-11)[0][:, None]

    quantiles = sd * student_quantiles(NORMAL_SCORES, freedom)
    return Estimated(
        LinearPredictor(terms=study.whole.terms, coefficients=(scaling @ coefficients).tolist()),
        matrix @ coefficients[:, None],
        study.one_by_one(refit),
        scaling @ covariance @ scaling.T,
        Residuals(quantiles=quantiles.tolist(), sd=sd),
    )
