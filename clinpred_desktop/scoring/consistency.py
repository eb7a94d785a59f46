"""Whether a model's parts fit together. A file can hold anything."""

from typing import TYPE_CHECKING

import numpy as np

from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.outcomes import NumberOutcome, UnorderedOutcome
from clinpred_desktop.scoring.rules import BandRule, Caution, Rescale

if TYPE_CHECKING:
    from clinpred_desktop.scoring.model import Model


def check_parts(model: "Model") -> None:
    _check_inputs(model)
    _check_outcome(model)
    _check_bands(model)
    cases = repeated(model.typical_case, 1)
    asked = [item.asked_if for item in model.inputs]
    rules: list[Rescale | BandRule | Caution] = [
        *model.adjustments,
        *model.band_rules,
        *model.cautions,
    ]
    asked += [rule.when for rule in rules]
    for condition in filter(None, asked):
        model.holds(condition, cases)  # Raises if it cannot be worked out.


def _check_inputs(model: "Model") -> None:
    levels = {i.name: i.levels if isinstance(i, CategoryInput) else () for i in model.inputs}
    if isinstance(model.predictor, FormulaPredictor):
        fit = model.predictor.levels.items() <= levels.items()
    else:
        fit = model.predictor.levels <= {(name, len(own)) for name, own in levels.items()}
    if not fit or len(levels) != len(model.inputs):
        raise ValueError("the terms do not fit the inputs")


def _check_outcome(model: "Model") -> None:
    """Of its links, the last gives the figure, and any before that only shift the reading."""
    outcome, number, count = model.outcome, model.is_number, model.outcome.score_count
    needs_residuals = isinstance(outcome, NumberOutcome) and outcome.cutoff is not None
    if (
        {model.predictor.score_count, *(len(r.intercepts) for r in model.adjustments)} != {count}
        or number == bool(model.links)
        or any((link.kind == "shift") == (at == 0) for at, link in enumerate(model.links[::-1]))
        or (needs_residuals if model.residuals is None else not number)
        or len(model.baseline) not in (0, 1 if number else len(outcome.names))
        or any(figure.estimate is None for figure in model.baseline)
        or not (number or model.is_rate or 0 <= model.base_rate <= 1)
        or (model.is_rate and count > 1)
    ):
        raise ValueError("the predictor does not fit the outcome")
    spreads = [model.covariance, model.stability and model.stability.spread]
    if not all(spread.fits(model.predictor) for spread in spreads if spread):
        raise ValueError("the uncertainty does not fit the predictor")


def _check_bands(model: "Model") -> None:
    names = tuple(band.name for band in model.bands)
    if isinstance(model.outcome, UnorderedOutcome):
        fit = not (model.starts or model.band_rules) and names == model.outcome.levels
    else:
        free = model.is_number or model.is_rate or model.bands_on_score
        low, high = (-np.inf, np.inf) if free else (0, 1)
        low = 0 if model.is_rate and not model.bands_on_score else low
        fit = model.bands[0].start is None and all(
            len(starts) == len(names) - 1 and np.diff([low, *starts, high]).min() > 0
            for starts in (model.starts, *(rule.starts for rule in model.band_rules))
        )
    if not fit or (model.bands_on_score and model.points(repeated(model.typical_case, 1)) is None):
        raise ValueError("the bands do not fit the outcome")
