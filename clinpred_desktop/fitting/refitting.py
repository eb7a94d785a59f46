"""A model's own terms, under new coefficients."""

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.design import independent_columns
from clinpred_desktop.fitting.local_fits import Line
from clinpred_desktop.scoring.arrays import Cases, Floats
from clinpred_desktop.scoring.equation import FormulaPredictor, Item
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import LinearPredictor
from clinpred_desktop.scoring.terms import design_matrix
from clinpred_desktop.scoring.uncertainty import Covariance

_RESULTS = {
    "logistic": "expit({})",
    "hazard": "1 - exp(-exp({}))",
    "rate": "exp({})",
    "value": "{}",
}


def term_columns(model: Model, cases: Cases, rows: int) -> Floats:
    """Without the intercept. Raises if the terms cannot be fitted afresh to these rows."""
    predictor = model.predictor
    if isinstance(predictor, LinearPredictor):
        columns = design_matrix(predictor.terms, cases, rows)[:, 1:]
    elif not isinstance(predictor, FormulaPredictor):
        raise UserError("A forest has no terms to refit.", "Build a new one instead.")
    elif predictor.score or predictor.form != "equation":
        raise UserError("A refit would change its points or ratios, and so make another score.")
    elif len(predictor.strata) > 1 or predictor.settings:
        raise UserError("It is not one sum for everyone, so it has no one set of terms to refit.")
    else:
        columns = predictor.columns(cases)[:, _varying(predictor)]
    if not columns.shape[1]:
        raise UserError("It has no terms to refit.")
    matrix = np.column_stack([np.ones(rows), columns])
    if len(independent_columns(matrix, np.ones(rows))) < matrix.shape[1]:
        raise UserError(
            "These rows cannot estimate every term: one never varies here, or follows from others."
        )
    return columns


def refitted(model: Model, line: Line) -> tuple[LinearPredictor | FormulaPredictor, Covariance]:
    predictor, count, width = model.predictor, len(line.intercepts), len(line.slopes)
    # From the intercepts and slopes to one intercept, the slopes, and steps to later horizons.
    order = np.eye(count + width)[[0, *range(count, count + width), *range(1, count)]]
    order[1 + width :, 0] = -1
    parameters = (order @ np.concatenate([line.intercepts, line.slopes])).tolist()
    coefficients, steps, spread = (
        parameters[: 1 + width],
        parameters[1 + width :],
        line.covariance(),
    )
    assert spread is not None
    covariance = Covariance.of(order @ spread @ order.T)
    if not isinstance(predictor, FormulaPredictor):
        terms = predictor.terms
        return LinearPredictor(terms=terms, coefficients=coefficients, steps=steps), covariance
    items = [Item(formula="1", coefficients=[0], label="Intercept")]
    items += [predictor.items[index] for index in _varying(predictor)]
    sums = ["sum", *(f"sum {'-' if step < 0 else '+'} {abs(step):.12f}" for step in steps)]
    return predictor.replace(
        items=[item.replace(coefficients=[c]) for item, c in zip(items, coefficients, strict=True)],
        results=[_RESULTS[predictor.scale].format(own) for own in sums],
        bounds=None,
    ), covariance


def _varying(predictor: FormulaPredictor) -> list[int]:
    return [index for index, inputs in enumerate(predictor.term_inputs) if inputs]
