"""The parts of a model that add up points, and so can have a nomogram."""

from clinpred_desktop.scoring.model import Band, Model
from clinpred_desktop.scoring.outcomes import BinaryOutcome
from clinpred_desktop.scoring.predictors import ForestPredictor, LinearPredictor


def additive_parts(model: Model) -> dict[str, Model]:
    """By title. An unordered level's odds are additive only against one other: here, the first."""
    outcome, predictor = model.outcome, model.predictor
    if isinstance(predictor, ForestPredictor) or not model.inputs:
        return {}
    if isinstance(predictor, LinearPredictor):
        return {"": model}
    first, *others = outcome.names
    return {
        f"{level}, if it is that or {first}": model.replace(
            outcome=BinaryOutcome(column=outcome.column, events=(level,)),
            predictor=LinearPredictor(terms=predictor.terms, coefficients=coefficients),
            covariance=None,
            stability=None,
            baseline=(baseline,),
            bands=(Band(name=level),),
        )
        for level, coefficients, baseline in zip(
            others, predictor.coefficients, model.baseline[1:], strict=True
        )
    }
