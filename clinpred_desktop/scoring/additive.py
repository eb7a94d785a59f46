"""The parts of a model that add up points, and so can have a nomogram."""

from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import BinaryOutcome
from clinpred_desktop.scoring.predictors import ForestPredictor, LinearPredictor
from clinpred_desktop.scoring.rules import Band


def additive_parts(model: Model) -> dict[str, Model]:
    """By title. An unordered level's odds are additive only against one other: here, the first."""
    outcome, predictor = model.outcome, model.predictor
    if isinstance(predictor, ForestPredictor) or not model.inputs:
        return {}
    if isinstance(predictor, FormulaPredictor):
        return {"": model} if predictor.form == "equation" else {}
    if isinstance(predictor, LinearPredictor):
        return {"": model}
    names = outcome.names
    return {
        f"{names[level]}, if it is that or {names[0]}": model.replace(
            outcome=BinaryOutcome(column=outcome.column, events=(names[level],)),
            predictor=LinearPredictor(terms=predictor.terms, coefficients=coefficients),
            adjustments=[
                rescale.replace(intercepts=rescale.intercepts[level - 1 : level], covariance=None)
                for rescale in model.adjustments
            ],
            covariance=None,
            stability=None,
            baseline=model.baseline[level : level + 1],
            bands=(Band(name=names[level]),),
        )
        for level, coefficients in enumerate(predictor.coefficients, 1)
    }
