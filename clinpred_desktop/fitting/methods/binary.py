"""Logistic regression, by maximum likelihood or by Firth's method."""

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.design import Design
from clinpred_desktop.fitting.logistic import Regression, solve
from clinpred_desktop.fitting.methods.common import check_settled
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.predictors import LinearPredictor
from clinpred_desktop.scoring.terms import column_spans
from clinpred_desktop.wording import listed

_RESAMPLE_TOLERANCE = 1e-6


def logistic(study: Study, _progress: Progress) -> Estimated:
    return _fit(study, always_firth=False)


def firth(study: Study, _progress: Progress) -> Estimated:
    return _fit(study, always_firth=True)


def _fit(study: Study, *, always_firth: bool) -> Estimated:
    matrix, events = study.whole.matrix, study.cohort.outcomes
    solution = solve(matrix, events, study.everyone, firth=always_firth)
    coefficients, log_odds = solution.coefficients, matrix @ solution.coefficients
    check_settled(coefficients)
    regression = Regression(matrix, events)
    near = None if study.fixed_design or solution.firth else log_odds

    def refit(design: Design, drawn: Floats) -> Floats:
        found = solve(
            design.matrix,
            events,
            drawn,
            firth=always_firth,
            tolerance=_RESAMPLE_TOLERANCE,
            near=near,
        )
        return design.matrix @ found.coefficients[:, None]

    singly = study.one_by_one(refit)

    def together(weights: Floats) -> Floats:
        found = regression.maximise(weights, coefficients, _RESAMPLE_TOLERANCE)
        scores, failed = (found @ matrix.T)[..., None], np.isnan(found[:, 0])
        if failed.any():
            scores[failed] = singly(weights[failed])
        return scores

    separated = solution.firth and not always_firth
    return Estimated(
        LinearPredictor(terms=study.whole.terms, coefficients=coefficients.tolist()),
        log_odds[:, None],
        together if study.fixed_design and not solution.firth else singly,
        regression.covariance(coefficients, study.cohort.patients),
        method="firth" if separated else None,
        notes=(_separation_note(study),) if separated else (),
    )


def _separation_note(study: Study) -> str:
    design, alone = study.whole, []
    for name, span in zip(design.names, column_spans(design.terms), strict=True):
        matrix = np.column_stack([design.matrix[:, 0], design.matrix[:, span]])
        regression = Regression(matrix, study.cohort.outcomes)
        if np.isnan(regression.maximise(study.everyone[None], None, 1e-6)).any():
            alone.append(name)
    together = [predictor.column for predictor in study.recipe.predictors]
    culprit = listed(alone) if alone else f"{listed(together)} together"
    return (
        f"The data are separated: for some values of {culprit}, everyone or no one had the "
        "event. Ordinary logistic regression has no answer then, so Firth's method was used."
    )
