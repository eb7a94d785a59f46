"""LASSO, ridge and the elastic net, with the penalty chosen by cross-validation."""

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.design import Design
from clinpred_desktop.fitting.elastic_net import path
from clinpred_desktop.fitting.methods.common import check_settled, tuning_folds, without_unused
from clinpred_desktop.fitting.penalty_search import Search, search, searches
from clinpred_desktop.fitting.study import Estimated, Study, Tuned
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.terms import features_of
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import listed


def lasso(study: Study, _progress: Progress) -> Estimated:
    return _fit(study, 1.0)


def ridge(study: Study, _progress: Progress) -> Estimated:
    return _fit(study, 0.0)


def elastic_net(study: Study, _progress: Progress) -> Estimated:
    return _fit(study, study.recipe.tuning.mix)


def _fit(study: Study, mix: float) -> Estimated:
    outcomes, design = study.cohort.outcomes, study.whole
    given = np.array(sorted(set(study.recipe.tuning.penalties), reverse=True))
    grid = given if len(given) else None

    def solve(own: Design, weights: Floats, *, quick: bool) -> tuple[Floats, Search | None]:
        x = own.matrix[:, 1:]
        if len(given) == 1:
            return path(x, outcomes, weights, mix, given)[0], None
        folds = tuning_folds(study, weights)
        found = search(x, outcomes, weights, folds, mix, grid, quick=quick)
        return found.coefficients, found

    def refit(own: Design, weights: Floats) -> Floats:
        return own.matrix @ solve(own, weights, quick=True)[0][:, None]

    singly = study.one_by_one(refit)

    def replay(weights: Floats) -> Floats:
        shared = np.array([len(given) != 1 and study.shares_design(own) for own in weights])
        scores = np.empty((*weights.shape, 1))
        scores[~shared] = singly(weights[~shared])
        if shared.any():
            folds = [tuning_folds(study, own) for own in weights[shared]]
            found = searches(
                design.matrix[:, 1:], outcomes, weights[shared], folds, mix, grid, quick=True
            )
            scores[shared, :, 0] = np.array([own.coefficients for own in found]) @ design.matrix.T
        return scores

    coefficients, found = solve(design, study.everyone, quick=False)
    check_settled(coefficients)
    predictor = without_unused(design.terms, coefficients)
    dropped = [name for name in design.cases if name not in features_of(predictor.terms)]
    loss = "Mean squared error" if study.cohort.numeric else "Deviance"
    return Estimated(
        predictor,
        design.matrix @ coefficients[:, None],
        replay,
        tuned=None
        if found is None
        else Tuned(
            [f"penalty {number_text(penalty, 3)}" for penalty in found.penalties],
            found.losses,
            found.errors,
            found.best,
            f"{loss}, cross-validated",
            found.penalties,
        ),
        notes=(f"The penalty left out {listed(dropped)}.",) if dropped else (),
    )
