"""A new version of a model, which names the one that it came from."""

from datetime import UTC, datetime
from typing import Any

from clinpred_desktop.library.definitions import PRIOR
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.provenance import Parent
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.values import number_text


def derived(model: Model, change: str, **changes: Any) -> Model:
    """`change` completes "by ...". The worked examples were the parent's, and go no further."""
    parent = Parent(title=model.title, fingerprint=model.fingerprint, change=change)
    origin = changes.pop("provenance", model.provenance)
    origin = origin.replace(
        parent=parent, created=datetime.now(UTC).replace(microsecond=0), examples=()
    )
    return model.replace(**changes, version=model.version + 1, provenance=origin)


def needs_base_rate(model: Model) -> bool:
    return isinstance(model.predictor, FormulaPredictor) and PRIOR in model.predictor.levels


def with_local_prior(model: Model, rate: float) -> Model:
    """The form no longer asks for the base rate."""
    predictor = model.predictor
    assert isinstance(predictor, FormulaPredictor)
    fixed = predictor.replace(
        levels={name: levels for name, levels in predictor.levels.items() if name != PRIOR},
        variables=[(PRIOR, number_text(100 * rate, 12)), *predictor.variables],
    )
    return derived(
        model,
        f"setting the local base rate to {threshold_text(rate)}",
        predictor=fixed,
        inputs=[item for item in model.inputs if item.name != PRIOR],
        baseline=[Estimate(estimate=rate)],
    )
