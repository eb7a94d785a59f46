"""One case: from what was typed to what is shown and recorded."""

from collections.abc import Mapping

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
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.explanation import risk_range
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Estimate, Model, Status
from clinpred_desktop.scoring.rounding import band_span, frequency_sentence, percent, threshold_text
from clinpred_desktop.values import UNKNOWN, DecimalMark, fold, match_level, parse_risk
from clinpred_desktop.wording import listed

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
    if unknown:
        risk = Estimate.of(np.nan, *risk_range(model, known))
    else:
        risks = model.predict(repeated(known, 1))
        risk = Estimate.of(risks.estimate[0], risks.lower[0], risks.upper[0])
    if risk.lower is None or risk.upper is None:
        raise UserError("These values are too extreme to give a risk.", "Check each of them.")

    cuts = model.thresholds
    span = f"{percent(risk.lower, cuts)} to {percent(risk.upper, cuts)}"
    lowest, highest = int(model.band_index(risk.lower)), int(model.band_index(risk.upper))
    notices = _extrapolation(model, known)
    if risk.estimate is None:
        index = lowest if lowest == highest else None
        headline, interval = span, "the range that the unknowns allow"
        sentence = (
            f"The chance that people like this {model.outcome.phrase} depends on {listed(unknown)}."
        )
    else:
        index = int(model.band_index(risk.estimate))
        headline, interval = percent(risk.estimate, cuts), f"95% interval {span}"
        sentence = frequency_sentence(model, risk.estimate)
        if lowest != highest:
            crossed = listed([threshold_text(cut) for cut in cuts[lowest:highest]])
            others = [model.bands[i].name for i in range(lowest, highest + 1) if i != index]
            text = (
                f"The interval spans {crossed}, so the band could also be {listed(others, 'or')}."
            )
            notices.append(Notice(kind="threshold", text=text))
    if index is None:
        band_text = listed([band.name for band in model.bands[lowest : highest + 1]], "or")
        action = f"Find out {listed(unknown)} to settle the band, or record your own judgment."
    else:
        band_text = f"{model.bands[index].name} ({band_span(model, index)})"
        action = model.bands[index].action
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
        risk=risk,
        headline=headline,
        interval=interval,
        sentence=sentence,
        base_rate=f"Base rate {percent(model.base_rate)}",
        band=None if index is None else model.bands[index].name,
        band_text=band_text,
        action=action,
        notices=notices,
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
    text = f"Extrapolation: {'; '.join(causes)}. The risk may be wrong."
    return [Notice(kind="extrapolation", text=text)] if causes else []


def acceptance(assessment: Assessment) -> Decision:
    if assessment.band is None:
        raise UserError("There is no single band to accept.", assessment.action)
    return Decision(kind="accepted", band=assessment.band)


def override(
    model: Model,
    band: str | None,
    risk_text: str,
    reason: Reason | None,
    note: str,
    mark: DecimalMark = ".",
) -> Decision:
    """The clinician's own risk, if they give one, sets the band."""
    risk = parse_risk(risk_text, mark) if risk_text.strip() else None
    band = band if risk is None else model.bands[model.band_index(risk)].name
    if band is None:
        raise UserError("Your own judgment is missing.", "Choose a band, or type a risk.")
    if reason is None:
        raise UserError("The reason is missing.", "Choose the nearest one.")
    if reason is Reason.OTHER and not note.strip():
        raise UserError("“Other” needs a few words.", "Add a note.")
    if len(note.strip()) > LONGEST_NOTE:
        raise UserError("The note is too long.", f"Use up to {LONGEST_NOTE:,} characters.")
    return Decision(kind="overridden", band=band, risk=risk, reason=reason, note=note.strip())
