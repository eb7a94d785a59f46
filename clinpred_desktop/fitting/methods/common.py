"""What several methods share."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.newton import PRIOR_SD
from clinpred_desktop.fitting.design import Design
from clinpred_desktop.fitting.resampling import deal_folds
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.predictors import MOST_COEFFICIENTS, Additive, LinearPredictor
from clinpred_desktop.scoring.terms import Term, column_spans

STEADIED = (
    "The data are separated: some values of the predictors settle the outcome, and the likelihood "
    f"has no maximum. Each effect was given a weak prior (normal, with SD {PRIOR_SD} for one SD of "
    "its column), and the intervals are only a guide."
)


def check_settled(parameters: Floats) -> None:
    if np.isnan(parameters).any():
        raise UserError("The fit did not settle.", "Use fewer predictors, knots or levels.")


def sandwich(inverse: Floats, scores: Floats, groups: Ints) -> Floats:
    """Robust to rows that go together. `scores` has each row's share of the gradient."""
    totals = np.array([np.bincount(groups, column) for column in scores.T])
    count = totals.shape[1]
    return inverse @ totals @ totals.T @ inverse * count / max(1, count - len(inverse))


def without_unused(terms: Sequence[Term], coefficients: Floats) -> LinearPredictor:
    """The form need not ask for an input whose every coefficient is 0."""
    pairs = list(zip(terms, column_spans(terms), strict=True))
    used = {name for term, span in pairs if coefficients[span].any() for name in term.inputs}
    kept = [
        (term, span)
        for term, span in pairs
        if coefficients[span].any() or (len(term.inputs) == 1 and term.inputs[0] in used)
    ]
    slopes = [value for _, span in kept for value in coefficients[span].tolist()]
    if len(slopes) >= MOST_COEFFICIENTS:
        raise UserError(
            f"This model keeps {len(slopes):,} coefficients, and the most is "
            f"{MOST_COEFFICIENTS:,}.",
            "Use fewer predictors, or the LASSO.",
        )
    return LinearPredictor(
        terms=[term for term, _ in kept], coefficients=[coefficients[0], *slopes]
    )


def roundest(low: float, high: float) -> float:
    """The number with the fewest figures that is above `low` and at most `high`."""
    for power in range(math.ceil(math.log10(max(abs(low), abs(high)))), -16, -1):
        for step in (10.0**power, 10.0**power / 2):
            found = float(f"{round((low + high) / 2 / step) * step:.15g}")
            if low < found <= high:
                return found
    return high


def tuning_folds(study: Study, weights: Floats) -> Ints:
    """For each repeat, each row's fold. Copies of a row, and a patient's rows, stay together."""
    tuning, random = study.recipe.tuning, np.random.default_rng([study.recipe.seed, 2])
    count = max(2, min(tuning.folds or 10, study.cohort.rarest - 1))
    return np.array(
        [deal_folds(study.cohort, count, random, weights) for _ in range(tuning.repeats)]
    )


def estimated_by(study: Study, rule: Callable[[Design, Floats], Additive]) -> Estimated:
    """For a method that is simply run again on each resample."""
    predictor = rule(study.whole, study.everyone)
    shape = len(study.cohort), predictor.score_count  # With no terms, there is only one case.
    replay = study.one_by_one(lambda design, weights: rule(design, weights).scores(design.cases))
    return Estimated(predictor, np.broadcast_to(predictor.scores(study.whole.cases), shape), replay)
