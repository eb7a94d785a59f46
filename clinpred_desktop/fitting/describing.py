"""What a model remembers of its development data: counts and quantiles, never rows."""

import re

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.recipe import Predictor
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.envelope import Envelope, coordinates
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput, Spread

_BINS = 24
_OLDEST = 120
_MOST_ENVELOPED = 200  # Among more inputs than this, every combination is unusual.


def describe_input(predictor: Predictor, cohort: Cohort) -> Input:
    checkpoint()
    name, label = predictor.column, predictor.label or predictor.column
    values = cohort.cases[name][~np.isnan(cohort.cases[name])]
    if levels := cohort.levels.get(name):
        counts = np.bincount(values.astype(int), minlength=len(levels))
        return CategoryInput(name=name, label=label, levels=levels, counts=counts.tolist())
    minimum, maximum = usual_limits(name, predictor.unit or "", values)
    described = NumberInput(
        name=name,
        label=label,
        unit=predictor.unit or "",
        minimum=minimum if predictor.minimum is None else predictor.minimum,
        maximum=maximum if predictor.maximum is None else predictor.maximum,
        above=None if predictor.log_shift is None else 0.0 - predictor.log_shift,
        seen=_spread(values, predictor.log_shift),
    )
    if described.impossible(values).any():
        raise UserError(
            f"{label} runs from {described.seen_text} in the data, past its possible range.",
            "Widen the range, or restrict the rows.",
        )
    return described


def usual_limits(name: str, unit: str, values: Floats) -> tuple[float | None, float | None]:
    """The possible range, where the user gives none: only what the data make plain."""
    lowest, highest = np.nanmin(values), np.nanmax(values)
    in_years = unit.casefold()[:1] in ("", "y") and 18 <= highest <= _OLDEST
    is_age = re.fullmatch(r"age(\W+\(?(in )?y\w*\)?|_y\w*)?", name.strip(), re.I) and in_years
    return 0.0 if lowest >= 0 else None, _OLDEST if is_age else None


def _spread(values: Floats, log_shift: float | None) -> Spread:
    quantiles = np.quantile(values, np.linspace(0, 1, 21), method="nearest")
    low, high = quantiles[[0, -1]]
    whole = bool((values == values.round()).all())
    if whole and high - low <= 4 * _BINS and log_shift is None:
        step = np.ceil((high - low + 1) / _BINS)  # Equally many whole numbers in each bin.
        edges = np.arange(low - 0.5, high + step, step)
    elif log_shift is None:
        edges = np.linspace(low, high, _BINS + 1)
    else:
        edges = np.geomspace(low + log_shift, high + log_shift, _BINS + 1) - log_shift
        edges[[0, -1]] = low, high
    counts = np.histogram(values, edges)[0]
    return Spread(
        quantiles=quantiles.tolist(), edges=edges.tolist(), counts=counts.tolist(), whole=whole
    )


def describe_envelope(inputs: tuple[Input, ...], cohort: Cohort) -> Envelope | None:
    if not 2 <= len(inputs) <= _MOST_ENVELOPED:
        return None
    complete = cohort.complete_rows
    if complete.sum() < 10:
        return None
    points = coordinates(inputs, {name: values[complete] for name, values in cohort.cases.items()})
    envelope = Envelope(
        centre=points.mean(axis=0).tolist(),
        precision=np.linalg.pinv(np.cov(points.T), hermitian=True).tolist(),
        limit=0,
    )
    # The 99.9th centile of chi-squared (Wilson and Hilferty), unless the data reach further.
    third = 2 / (9 * points.shape[1])
    normal_limit = points.shape[1] * (1 - third + 3.09 * third**0.5) ** 3
    return envelope.replace(limit=max(normal_limit, np.quantile(envelope.distance(points), 0.995)))
