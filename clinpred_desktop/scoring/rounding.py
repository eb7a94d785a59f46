"""Figures in words. Rounding never crosses a threshold, and never shows 0% or 100%."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial

import numpy as np

from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import NumberOutcome, UnorderedOutcome
from clinpred_desktop.values import number_text

RARE = 0.02
RATE_UNIT = "per 100 person-years"


def out_of(people: int, risk: float, thresholds: Sequence[float] = ()) -> int:
    """How many of `people` have the event, rounded towards the risk's own band."""
    events = round(risk * people)
    drift = bisect_right(thresholds, events / people) - bisect_right(thresholds, risk)
    return events - (drift > 0) + (drift < 0)


def percent(risk: float, thresholds: Sequence[float] = ()) -> str:
    band = bisect_right(thresholds, risk)
    for decimals in range(1, 9):
        steps = 100 * 10**decimals
        shown = min(max(out_of(steps, risk, thresholds), 1), steps - 1)
        # Only a band narrower than one step needs another decimal.
        if bisect_right(thresholds, shown / steps) == band:
            break
    sign = "<" if risk * steps < 0.5 else ">" if risk * steps > steps - 0.5 else ""
    return f"{sign}{100 * shown / steps:.{decimals}f}%"


def threshold_text(threshold: float) -> str:
    return f"{number_text(100 * threshold, 10)}%"


def figure_name(model: Model) -> str:
    """What the leading figure is, in a few words."""
    outcome = model.outcome
    if isinstance(outcome, NumberOutcome):
        return f"Prediction ({outcome.unit})" if outcome.unit else "Prediction"
    if isinstance(outcome, UnorderedOutcome):
        return "Probability"
    name = outcome.names[outcome.lead]
    return f"Risk of {name}" if outcome.kind == "ordered" else name


def decimals_of(model: Model) -> int:
    """For a predicted number: three figures of the outcome's own spread."""
    if model.is_rate:
        return 1
    plain = model.baseline[0] if model.baseline else Estimate(estimate=None)
    spread = ((plain.upper or 0) - (plain.lower or 0)) / 4
    if not spread and model.residuals:
        spread = float(np.std(model.residuals.quantiles)) / 2
    if not spread:
        spread = abs(float(model.predict(repeated(model.typical_case, 1)).estimate[0])) / 10
    return max(0, 2 - math.floor(math.log10(spread if spread > 0 else 1)))


def figure_text(model: Model, figure: float, *, unit: bool = True) -> str:
    """The model's leading figure: a risk, or a number."""
    cuts = model.thresholds
    if not (model.is_number or model.is_rate):
        return percent(figure, cuts)
    for decimals in range(decimals_of(model), 16):
        if bisect_right(cuts, round(figure, decimals)) == bisect_right(cuts, figure):
            break
    text = f"{figure:z,.{decimals}f}"
    return _with_unit(model, text) if unit else text


def edge_text(model: Model, edge: float, *, unit: bool = True) -> str:
    """A threshold or a tick, in full."""
    if not (model.is_number or model.is_rate):
        return threshold_text(edge)
    return _with_unit(model, number_text(edge, 10)) if unit else number_text(edge, 10)


def _with_unit(model: Model, text: str) -> str:
    return model.outcome.with_unit(text) if isinstance(model.outcome, NumberOutcome) else text


def standing_alone(model: Model, text: str) -> str:
    """A rate's unit is too long for an axis or a sentence, but a lone figure needs it."""
    return f"{text} {RATE_UNIT}" if model.is_rate else text


def base_rate_text(model: Model, column: int | None = None) -> str:
    """Blank where it is not known."""
    if not model.baseline:
        return ""
    plain = model.baseline[model.outcome.lead if column is None else column]
    if not model.is_number:
        return f"Base rate {figure_text(model, plain.estimate or 0)}"
    low, high = (
        figure_text(model, plain.lower or 0, unit=False),
        figure_text(model, plain.upper or 0),
    )
    return f"With no predictors: {low} to {high}"


def band_span(model: Model, starts: Sequence[float], index: int) -> str:
    write = number_text if model.bands_on_score else partial(edge_text, model)
    edges, score = [write(start) for start in starts], "score " * model.bands_on_score
    if score and index < len(starts) and not np.mod(starts, 1).any():  # A score is in whole points.
        last = number_text(starts[index] - 1)
        first = edges[index - 1] if index else last if last == "0" else ""
        return (
            f"score {last}"
            if first == last
            else f"score {first} to {last}"
            if first
            else f"score {last} or less"
        )
    if index == 0:
        return f"{score}under {edges[0]}"
    if index == len(edges):
        return f"{score}{edges[-1]} or more"
    return f"{score}{edges[index - 1]} to under {edges[index]}"


def band_title(model: Model, index: int) -> str:
    name, rules = model.bands[index].name, model.band_rules
    if not model.starts:
        return name
    who = f", {rules[0].who}" if rules and rules[0].starts == model.starts else ""
    return f"{name} ({band_span(model, model.starts, index)}{who})"


def crowd_size(model: Model, risk: float) -> int:
    """100 people, or 1,000 where 100 cannot show the risk."""
    shown = out_of(100, risk, model.thresholds) / 100
    fits_band = model.band_index(shown) == model.band_index(risk)
    return 100 if not 0 < model.base_rate < RARE and 0.01 <= risk <= 0.99 and fits_band else 1000


def _is_fair(people: int, risk: float, thresholds: Sequence[float]) -> bool:
    """Whether the count is in the risk's band, without a nudge that is large beside it."""
    events = out_of(people, risk, thresholds)
    in_band = bisect_right(thresholds, events / people) == bisect_right(thresholds, risk)
    return in_band and (events == round(risk * people) or 5 <= events <= people - 5)


def frequency_sentence(model: Model, risk: float) -> str:
    people = crowd_size(model, risk)
    # A threshold finer than 1 in 1,000 can need a larger crowd than a picture could show.
    while 1000 <= people < 10**6 and not _is_fair(people, risk, model.thresholds):
        people *= 10
    events = out_of(people, risk, model.thresholds)
    opening, phrase = f"Of {people:,} people like this,", model.outcome.phrase
    if events <= 0:
        return f"{opening} fewer than 1 is expected to {phrase}."
    if events >= people:
        return f"{opening} more than {people - 1:,} {phrase}."
    who = "1 is expected to" if events == 1 else f"{events:,}"
    rest = "1 does" if people - events == 1 else f"{people - events:,} do"
    return f"{opening} about {who} {phrase} and {rest} not."


def interval_title(model: Model) -> str:
    """What the bounds of its leading figure may truthfully be called."""
    predictor, updated = model.predictor, [r for r in model.adjustments if not r.when]
    if model.is_number:
        return "95% prediction interval" if model.residuals else "no interval"
    if updated:
        return "95% interval" if updated[-1].covariance else "no interval"
    if isinstance(predictor, FormulaPredictor) and not model.covariance:
        return predictor.bounds_name if predictor.bounds else "no interval was published"
    return (
        "95% interval"
        if model.covariance
        else "stability range"
        if model.stability
        else "no interval"
    )
