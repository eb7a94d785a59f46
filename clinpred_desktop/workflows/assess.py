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
from clinpred_desktop.scoring.arrays import Cases, Ints, repeated
from clinpred_desktop.scoring.estimate import Estimate, Figures
from clinpred_desktop.scoring.explanation import crossing_share
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import (
    NumberOutcome,
    Outcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.rounding import (
    band_title,
    base_rate_text,
    edge_text,
    figure_name,
    figure_text,
    interval_title,
    standing_alone,
)
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.units import split_unit
from clinpred_desktop.scoring.unknowns import within_reach
from clinpred_desktop.values import (
    UNKNOWN,
    DecimalMark,
    fold,
    match_level,
    number_text,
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
    unit = f" {item.unit}" * item.seen.usual
    return f"{item.label} is outside {item.range_name} ({(item.seen_text + unit).strip()})"


def asked(model: Model, known: Mapping[str, float]) -> list[Input]:
    """Without the inputs that the other answers have made needless."""
    if not any(item.asked_if for item in model.inputs):
        return list(model.inputs)
    cases = repeated(dict.fromkeys(model.typical_case, np.nan) | dict(known), 1)
    return [
        item
        for item in model.inputs
        if not item.asked_if or model.holds(item.asked_if, cases)[0] != 0
    ]


def assess(
    model: Model,
    status: Status,
    values: Mapping[str, float | None],
    typed: Mapping[str, str] | None = None,
) -> Assessment:
    """`values` has every input that is asked. None stands for unknown."""
    given = {name: value for name, value in values.items() if value is not None}
    wanted = asked(model, given)
    given = {item.name: given[item.name] for item in wanted if item.name in given}
    filled = {i.name: i.fill for i in wanted if i.name not in given and i.fill is not None}
    skipped = model.typical_case.keys() - {item.name for item in wanted}
    known = given | filled | {name: model.input(name).typical for name in skipped}
    unknown = [item.label for item in wanted if item.name not in known]
    cases: Cases = repeated(known, 1)
    figures, cases = within_reach(model, known) if unknown else (model.figures(cases), cases)
    recorded, model = model, model.for_patient(known)
    if not np.isfinite(figures.estimate).all():
        raise UserError("These values are too extreme to give a result.", "Check each of them.")
    bands, points = (
        recorded.bands_of(figures.estimate, cases),
        None if unknown else model.points(cases),
    )
    if points is not None and not np.isfinite(points).all():
        raise UserError("These values give no score.", "Check each of them.")
    result = (
        _ranged(model, figures, bands, unknown)
        if unknown
        else _exact(model, figures, int(bands[0]), known)
    )
    score = None if points is None else float(points[0])
    index = result.bands[0] if len(result.bands) == 1 else None
    if index is None:
        band_text = listed([model.bands[band].name for band in result.bands], "or")
        action = f"Find out {listed(unknown)} to settle the band, or record your own judgment."
    else:
        band_text, action = band_title(model, index), model.bands[index].action
        if unknown and model.band_rules:  # Where it starts may depend on what is unknown.
            band_text = model.bands[index].name
    subject = "Rate" if model.is_rate else figure_name(model)
    return Assessment(
        model=recorded.fingerprint,
        model_title=model.title,
        status=status,
        entered=[
            Entered(
                input=item.name,
                label=item.label,
                text=_as_entered(item, given, (typed or {}).get(item.name, ""))
                if item.name not in skipped
                else "not asked",
                value=known.get(item.name),
            )
            for item in model.inputs
        ],
        score=score,
        figure=result.figures[result.lead],
        details=details_of(model, result.figures),
        subject=model.outcome.names[result.lead] if model.outcome.kind == "unordered" else subject,
        headline=standing_alone(model, result.headline),
        interval=result.interval,
        sentence=("" if score is None else f"Score {number_text(score, 6)}. ") + result.sentence,
        base_rate=base_rate_text(model, result.lead),
        band=None if index is None else model.bands[index].name,
        band_text=band_text,
        action=action,
        steadiness=result.steadiness,
        notices=[*_extrapolation(model, known), *result.notices, *_cautions(model, cases, filled)],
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


def _exact(model: Model, figures: Figures, band: int, known: Mapping[str, float]) -> _Result:
    each, lead = figures[0].estimates(), int(model.lead_of(figures.estimate)[0])
    figure = each[lead]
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


def _ranged(model: Model, figures: Figures, bands: Ints, unknown: Sequence[str]) -> _Result:
    """`figures` are of the cases that the unknowns allow."""
    lows, highs = figures.estimate.min(axis=0), figures.estimate.max(axis=0)
    each = [Estimate.of(np.nan, low, high) for low, high in zip(lows, highs, strict=True)]
    lead, bands = int(model.lead_of(highs[None])[0]), np.unique(bands)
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


def _as_entered(item: Input, given: Mapping[str, float], typed: str) -> str:
    """A value in another unit is kept as it was typed, beside what the model made of it."""
    if item.name not in given:
        return "unknown"
    unit = item.unit_named(split_unit(typed)[1]) if isinstance(item, NumberInput) else None
    if unit and isinstance(item, NumberInput) and unit.name != item.unit:
        return f"{split_unit(typed)[0]} {unit.name} ({item.describe(given[item.name], 5)})"
    return item.describe(given[item.name])


def _cautions(model: Model, cases: Cases, filled: Mapping[str, float]) -> list[Notice]:
    """Any that could apply, where something is unknown."""
    texts = [c.text for c in model.cautions if (model.holds(c.when, cases) == 1).any()]
    for name, value in filled.items():
        item = model.input(name)
        texts.append(
            f"{item.label} is unknown, so the model's own stand-in was used: "
            f"{item.describe(value, 4)}."
        )
    texts += [
        f"Recalibrated for {r.who}."
        for r in model.adjustments
        if r.when and model.holds(r.when, cases).all()
    ]
    return [Notice(kind="caution", text=text) for text in texts]


def _extrapolation(model: Model, known: Mapping[str, float]) -> list[Notice]:
    causes = [
        outside_text(item)
        for item in model.inputs
        if isinstance(item, NumberInput)
        and item.extrapolated(np.array(known.get(item.name, np.nan)))
    ]
    if not causes and len(known) == len(model.inputs) and model.unusual(repeated(known, 1))[0]:
        causes = [UNUSUAL]
    opening = (
        "Check this"
        if any(isinstance(i, NumberInput) and i.seen.usual for i in model.inputs)
        else "Extrapolation"
    )
    text = f"{opening}: {'; '.join(causes)}. The result may be wrong."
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
    if figure is None and not model.has_bands:
        raise UserError("Your own figure is missing.", "This model has no bands, so type one.")
    if figure is not None and not model.bands_on_score:
        band = model.bands[model.band_index(figure)].name
    if band is None:
        remedy = "Choose a band" + ", or type your own figure" * (not model.bands_on_score)
        raise UserError("Your own judgment is missing.", f"{remedy}.")
    if reason is None:
        raise UserError("The reason is missing.", "Choose the nearest one.")
    if reason is Reason.OTHER and not note.strip():
        raise UserError("“Other” needs a few words.", "Add a note.")
    if len(note.strip()) > LONGEST_NOTE:
        raise UserError("The note is too long.", f"Use up to {LONGEST_NOTE:,} characters.")
    text = "" if figure is None else standing_alone(model, edge_text(model, figure))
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
    if isinstance(outcome, SurvivalOutcome) and outcome.rate:
        return 100 * parse_risk(text, mark)
    return parse_risk(text, mark)
