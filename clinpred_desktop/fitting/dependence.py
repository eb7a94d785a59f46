"""Partial dependence: a model's average figures over real patients, as an input is moved."""

import numpy as np

from clinpred_desktop.fitting.study import Study
from clinpred_desktop.scoring.arrays import Floats, repeated
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.predictors import Predictor
from clinpred_desktop.scoring.provenance import Dependence

_PATIENTS, _POINTS, _MOST_LINES = 60, 12, 6


def dependence(
    study: Study, predictor: Predictor, item: Input, by: Input | None = None
) -> list[Dependence]:
    """With `by`, one curve for each of a few values of that second input."""
    rows = np.random.default_rng(0).permutation(len(study.cohort))[:_PATIENTS]
    values = _values(item, np.linspace(0.02, 0.98, _POINTS))
    patients = {
        name: np.concatenate([own[rows]] * len(values)) for name, own in study.whole.cases.items()
    }
    cases = patients | {item.name: values.repeat(len(rows))}
    held = (
        [(by.name, v) for v in _values(by, np.array([0.1, 0.5, 0.9]))[:_MOST_LINES]]
        if by
        else [None]
    )
    curves = []
    for pair in held:
        fixed = repeated(dict([pair]), len(values) * len(rows)) if pair else {}
        figures = study.figures(predictor.scores(cases | fixed)).reshape(len(values), len(rows), -1)
        curves.append(
            Dependence(
                input=item.name,
                values=values.tolist(),
                figures=figures.mean(axis=1).tolist(),
                held=pair,
            )
        )
    return curves


def _values(item: Input, shares: Floats) -> Floats:
    if isinstance(item, CategoryInput):
        return item.grid(0)
    quantiles = item.seen.quantiles
    values = np.interp(shares, np.linspace(0, 1, len(quantiles)), quantiles)
    values = np.unique(values.round() if item.seen.whole else values)
    return values if len(values) > 1 else np.array([item.seen.lowest, item.seen.highest])
