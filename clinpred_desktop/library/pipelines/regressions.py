"""A linear or logistic regression's coefficients, on the inputs' own scales."""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.library.pipelines.saved import Saved, expect, numbers, plain
from clinpred_desktop.library.pipelines.sources import Source
from clinpred_desktop.library.pipelines.steps import Column, unsupported
from clinpred_desktop.scoring.arrays import Floats

LOGISTIC = ("LogisticRegression", "LogisticRegressionCV")
LINEAR = (
    "LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV",
    "LassoLars", "LassoLarsCV", "LassoLarsIC",
)  # fmt: skip


def coefficients_of(estimator: Saved, sources: Sequence[Source], classes: int) -> Floats:
    """A row for a number, or for each later class against the first. The intercept leads."""
    weights, intercepts = _against_first(estimator, classes)
    if weights.shape[1] != sum(len(source.columns) for source in sources):
        raise ValueError("the coefficients do not fit the columns")
    blocks = []
    for source in sources:
        block = np.zeros((len(weights), max(len(source.levels), 1)))
        for place, column in source.columns.items():
            intercepts = intercepts + weights[:, place] * column.scaled(np.zeros(1))
            block[:, column.category] = weights[:, place] * _slope(column)
        if source.levels:  # The first level becomes the reference.
            intercepts = intercepts + block[:, 0]
            block = block[:, 1:] - block[:, :1]
        blocks.append(block)
    return np.column_stack([intercepts, *blocks])


def _slope(column: Column) -> float:
    return float(np.prod([scaling.factor / scaling.divisor for scaling in column.scalings]))


def _against_first(estimator: Saved, classes: int) -> tuple[Floats, Floats]:
    weights = np.atleast_2d(numbers(estimator["coef_"]))
    if not classes and len(weights) > 1:
        raise unsupported("several outcomes at once", "Ask for one model for each.")
    if weights.ndim != 2 or len(weights) != (classes if classes > 2 else 1):
        raise ValueError("the coefficients do not fit the classes")
    intercepts = np.broadcast_to(numbers(estimator["intercept_"]), len(weights))
    if classes == 2 and estimator.get("multi_class") == "multinomial":
        return 2 * weights, 2 * intercepts  # The classes then have this sum and its negative.
    if classes <= 2:
        return weights, intercepts
    if _is_one_against_rest(estimator):
        raise unsupported(
            "a separate logistic regression for each class (one against the rest)",
            "Ask for a multinomial one.",
        )
    return weights[1:] - weights[0], intercepts[1:] - intercepts[0]


def _is_one_against_rest(estimator: Saved) -> bool:
    asked, solver = plain(estimator.get("multi_class")), plain(estimator["solver"])
    if asked in ("ovr", "multinomial"):
        return asked == "ovr"
    version = [
        int(part) for part in expect(plain(estimator["_sklearn_version"]), str).split(".")[:2]
    ]
    return solver == "liblinear" or (solver == "newton-cholesky" and version < [1, 6])
