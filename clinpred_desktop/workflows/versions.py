"""A new version of a model, which names the one that it came from."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.definitions import PRIOR
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.links import ShiftLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.provenance import Parent, Performance
from clinpred_desktop.scoring.rounding import percent, threshold_text
from clinpred_desktop.scoring.rules import Rescale
from clinpred_desktop.values import number_text

_NO_DATA = (
    "It was moved to a stated base rate, with no data. That overshoots if the rate differs only "
    "because patients here have other values of its inputs. Validate it."
)
PARTIAL_INTERVAL = "Its interval is of the update alone, and takes the rest of the model as right."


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


def without_own_spread(model: Model) -> dict[str, Any]:
    """The changes that drop what an update makes untrue, and any case-control shift."""
    predictor, origin = model.predictor, model.provenance
    if isinstance(predictor, FormulaPredictor):
        predictor = predictor.replace(bounds=None)
    return {
        "predictor": predictor,
        "covariance": None,
        "stability": None,
        "links": [link for link in model.links if not isinstance(link, ShiftLink)],
        "provenance": origin.replace(
            performance=Performance(basis="", measures={}),
            test=None,
            dependence=(),
            notes=[note for note in origin.notes if note not in (_NO_DATA, PARTIAL_INTERVAL)],
        ),
    }


def takes_base_rate(model: Model) -> bool:
    """Whether it can be moved to another with no data."""
    of_events = model.outcome.kind in ("binary", "survival") and not model.is_rate
    return needs_base_rate(model) or (of_events and model.base_rate > 0)


def with_base_rate(model: Model, rate: float) -> Model:
    """Everyone's odds, or hazard, is multiplied by the ratio that takes its own rate to this."""
    if needs_base_rate(model):
        return with_local_prior(model, rate)
    if not takes_base_rate(model):
        raise UserError(
            f"{model.title} has no base rate of its own to move from.",
            "Update it with a sheet of your own patients.",
        )
    own, wanted = model.reading_at(np.array([model.base_rate, rate]))
    baseline = model.reading_at(np.array([figure.estimate for figure in model.baseline]))
    shift = wanted - own + sum(link.by for link in model.links if isinstance(link, ShiftLink))
    changes = without_own_spread(model)
    origin = changes["provenance"]
    changes["provenance"] = origin.replace(notes=[*origin.notes, _NO_DATA])
    return derived(
        model,
        f"moving its base rate from {percent(model.base_rate)} to {threshold_text(rate)}",
        adjustments=[*model.adjustments, Rescale(intercepts=[shift] * model.outcome.score_count)],
        baseline=[Estimate.of(figure) for figure in model.figure_at(baseline + wanted - own)],
        **changes,
    )
