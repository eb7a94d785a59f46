"""One case: from what was typed to what is shown and recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.casebook.records import (
    LONGEST_NOTE,
    Assessment,
    Decision,
    Entered,
    Notice,
    Reason,
)
from clinpred_desktop.errors import UserError
from clinpred_desktop.reports.result_words import (
    details_of,
    doubt_sentence,
    result_sentence,
    span_text,
    steadiness_sentence,
    subject_sentence,
)
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.estimate import Estimate, Figures
from clinpred_desktop.scoring.explanation import crossing_share, figures_within_reach
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model, Status
from clinpred_desktop.scoring.outcomes import NumberOutcome, Outcome, UnorderedOutcome
from clinpred_desktop.scoring.rounding import (
    band_title,
    base_rate_text,
    edge_text,
    figure_name,
    figure_text,
    interval_title,
)
from clinpred_desktop.values import (
    UNKNOWN,
    DecimalMark,
    fold,
    match_level,
    parse_number,
    parse_risk,
)
from clinpred_desktop.wording import listed, quoted

UNUSUAL = "this combination of values was very unusual in the development data"


def read_value(item: Input, text: str, mark: DecimalMark = ".") -> float | None:
    """None for "unknown", unless the model has a level of that name."""
    is_level = isinstance(item, CategoryInput) and match_level(text, item.levels) is not None
    return None if fold(text) in UNKNOWN and not is_level else item.parse(text, mark)


def outside_text(item: NumberInput) -> str:
    return f"{item.label} is outside the development data ({item.seen_text})"


def assess(model: Model, status: Status, values: Mapping[str, float | None]) -> Assessment:
    """`values` has every input. None stands for unknown."""
    known = {name: value for name, value in values.items() if value is not None}
    unknown = [item.label for item in model.inputs if item.name not in known]
    figures = figures_within_reach(model, known) if unknown else model.figures(repeated(known, 1))
    if not np.isfinite(figures.estimate).all():
        raise UserError("These values are too extreme to give a result.", "Check each of them.")
    result = _ranged(model, figures, unknown) if unknown else _exact(model, figures, known)
    index = result.bands[0] if len(result.bands) == 1 else None
    if index is None:
        band_text = listed([model.bands[band].name for band in result.bands], "or")
        action = f"Find out {listed(unknown)} to settle the band, or record your own judgment."
    else:
        band_text, action = band_title(model, index), model.bands[index].action
    subject = figure_name(model)
    return Assessment(
        model=model.fingerprint,
        model_title=model.title,
        status=status,
        entered=[
            Entered(
                input=item.name,
                label=item.label,
                text=item.describe(known[item.name]) if item.name in known else "unknown",
                value=known.get(item.name),
            )
            for item in model.inputs
        ],
        figure=result.figures[result.lead],
        details=details_of(model, result.figures),
        subject=model.outcome.names[result.lead] if model.outcome.kind == "unordered" else subject,
        headline=result.headline,
        interval=result.interval,
        sentence=result.sentence,
        base_rate=base_rate_text(model, result.lead),
        band=None if index is None else model.bands[index].name,
        band_text=band_text,
        action=action,
        steadiness=result.steadiness,
        notices=[*_extrapolation(model, known), *result.notices],
    )


@dataclass(frozen=True)
class _Result:
    figures: list[Estimate]
    lead: int
    bands: list[int]  # That it could be in.
    headline: str
    interval: str
    sentence: str
    steadiness: str = ""
    notices: Sequence[Notice] = ()


def _exact(model: Model, figures: Figures, known: Mapping[str, float]) -> _Result:
    each, lead = figures[0].estimates(), int(model.lead_of(figures.estimate)[0])
    figure, band = each[lead], int(model.bands_of(figures.estimate)[0])
    doubt = doubt_sentence(model, each, band)
    return _Result(
        each,
        lead,
        [band],
        figure_text(model, figure.estimate or 0),
        f"{interval_title(model)} {span_text(model, figure)}".strip(),
        result_sentence(model, each, lead),
        steadiness_sentence(crossing_share(model, known)),
        [Notice(kind="threshold", text=doubt)] if doubt else [],
    )


def _ranged(model: Model, figures: Figures, unknown: Sequence[str]) -> _Result:
    """`figures` are of the cases that the unknowns allow."""
    lows, highs = figures.estimate.min(axis=0), figures.estimate.max(axis=0)
    each = [Estimate.of(np.nan, low, high) for low, high in zip(lows, highs, strict=True)]
    lead, bands = int(model.lead_of(highs[None])[0]), np.unique(model.bands_of(figures.estimate))
    outcome = model.outcome
    what = subject_sentence(model)
    if isinstance(outcome, UnorderedOutcome):
        what = f"The chance of {quoted(outcome.levels[lead])}"
    else:
        bands = np.arange(bands[0], bands[-1] + 1)
    sentence = f"{what} depends on {listed(unknown)}."
    return _Result(
        each,
        lead,
        bands.tolist(),
        span_text(model, each[lead]),
        "the range that the unknowns allow",
        sentence,
    )


def _extrapolation(model: Model, known: Mapping[str, float]) -> list[Notice]:
    causes = [
        outside_text(item)
        for item in model.inputs
        if isinstance(item, NumberInput)
        and item.extrapolated(np.array(known.get(item.name, np.nan)))
    ]
    if not causes and len(known) == len(model.inputs) and model.unusual(repeated(known, 1))[0]:
        causes = [UNUSUAL]
    text = f"Extrapolation: {'; '.join(causes)}. The result may be wrong."
    return [Notice(kind="extrapolation", text=text)] if causes else []


def acceptance(assessment: Assessment) -> Decision:
    if assessment.band is None:
        raise UserError("There is no single band to accept.", assessment.action)
    return Decision(kind="accepted", band=assessment.band)


def override(
    model: Model,
    band: str | None,
    own: str,
    reason: Reason | None,
    note: str,
    mark: DecimalMark = ".",
) -> Decision:
    """The clinician's own risk or number, if they give one, sets the band."""
    figure = parse_figure(model.outcome, own, mark) if own.strip() else None
    band = band if figure is None else model.bands[model.band_index(figure)].name
    if band is None:
        raise UserError("Your own judgment is missing.", "Choose a band, or type your own figure.")
    if reason is None:
        raise UserError("The reason is missing.", "Choose the nearest one.")
    if reason is Reason.OTHER and not note.strip():
        raise UserError("“Other” needs a few words.", "Add a note.")
    if len(note.strip()) > LONGEST_NOTE:
        raise UserError("The note is too long.", f"Use up to {LONGEST_NOTE:,} characters.")
    text = "" if figure is None else edge_text(model, figure)
    return Decision(
        kind="overridden",
        band=band,
        figure=figure,
        figure_text=text,
        reason=reason,
        note=note.strip(),
    )


def parse_figure(outcome: Outcome, text: str, mark: DecimalMark = ".") -> float:
    """A percentage or, for a number, a value in its unit."""
    if isinstance(outcome, NumberOutcome):
        return parse_number(text, outcome.unit, mark)
    return parse_risk(text, mark)
