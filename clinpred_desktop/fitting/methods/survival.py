"""Cox regression or, with no predictors, the Kaplan-Meier estimate."""

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.cox import Cox, CoxFit
from clinpred_desktop.fitting.design import Design
from clinpred_desktop.fitting.methods.common import STEADIED, check_settled
from clinpred_desktop.fitting.study import Assumption, Estimated, Study
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.outcomes import SurvivalOutcome
from clinpred_desktop.scoring.predictors import LinearPredictor


def cox(study: Study, _progress: Progress) -> Estimated:
    outcome, cohort, design = study.recipe.outcome, study.cohort, study.whole
    assert isinstance(outcome, SurvivalOutcome)
    whole = Cox(design.matrix[:, 1:], cohort.follow_up, outcome.horizons)
    found = whole.fit(study.everyone)
    count, width = len(outcome.horizons), len(found.slopes)
    # From the baselines and slopes to an intercept, the slopes, and steps to the later horizons.
    order = np.eye(count + width)[[0, *range(count, count + width), *range(1, count)]]
    order[1 + width :, 0] = -1
    parameters = order @ np.concatenate([found.log_baselines, found.slopes])
    check_settled(parameters)

    def refit(own: Design, weights: Floats) -> Floats:
        same = own is design
        model = whole if same else Cox(own.matrix[:, 1:], cohort.follow_up, outcome.horizons)
        return _scores(own, model.fit(weights, found if same else None, 1e-4))

    def proportional_hazards() -> Assumption | None:
        if found.steadied or not width:
            return None
        tests = zip(
            [*design.names, "All together"],
            whole.proportional_hazards(found, design.groups),
            strict=True,
        )
        meaning = "each predictor multiplies the hazard by the same factor at all times"
        return Assumption("Proportional hazards", meaning, [(name, *test) for name, test in tests])

    return Estimated(
        LinearPredictor(
            terms=design.terms,
            coefficients=parameters[: 1 + width].tolist(),
            steps=parameters[1 + width :].tolist(),
        ),
        _scores(design, found),
        study.one_by_one(refit),
        order @ whole.covariance(found, cohort.patients) @ order.T,
        notes=(STEADIED,) * found.steadied,
        assumption=proportional_hazards,
    )


def _scores(design: Design, found: CoxFit) -> Floats:
    return (design.matrix[:, 1:] @ found.slopes)[:, None] + found.log_baselines
