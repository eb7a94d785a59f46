"""Figures in words. Rounding never crosses a threshold, and never shows 0% or 100%."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import NumberOutcome, UnorderedOutcome
from clinpred_desktop.values import number_text

RARE = 0.02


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
    plain = model.baseline[0]
    spread = ((plain.upper or 0) - (plain.lower or 0)) / 4
    return max(0, 2 - math.floor(math.log10(spread or 1)))


def figure_text(model: Model, figure: float, *, unit: bool = True) -> str:
    """The model's leading figure: a risk, or a number."""
    cuts = model.thresholds
    if not isinstance(model.outcome, NumberOutcome):
        return percent(figure, cuts)
    for decimals in range(decimals_of(model), 16):
        if bisect_right(cuts, round(figure, decimals)) == bisect_right(cuts, figure):
            break
    text = f"{figure:z,.{decimals}f}"
    return model.outcome.with_unit(text) if unit else text


def edge_text(model: Model, edge: float, *, unit: bool = True) -> str:
    """A threshold or a tick, in full."""
    if not isinstance(model.outcome, NumberOutcome):
        return threshold_text(edge)
    return model.outcome.with_unit(number_text(edge, 10)) if unit else number_text(edge, 10)


def base_rate_text(model: Model, column: int | None = None) -> str:
    plain = model.baseline[model.outcome.lead if column is None else column]
    if not isinstance(model.outcome, NumberOutcome):
        return f"Base rate {percent(plain.estimate or 0)}"
    low, high = (
        figure_text(model, plain.lower or 0, unit=False),
        figure_text(model, plain.upper or 0),
    )
    return f"With no predictors: {low} to {high}"


def band_title(model: Model, index: int) -> str:
    name, edges = model.bands[index].name, [edge_text(model, cut) for cut in model.thresholds]
    if isinstance(model.outcome, UnorderedOutcome) or not edges:
        return name
    if index == 0:
        return f"{name} (under {edges[0]})"
    if index == len(edges):
        return f"{name} ({edges[-1]} or more)"
    return f"{name} ({edges[index - 1]} to under {edges[index]})"


def crowd_size(model: Model, risk: float) -> int:
    """100 people, or 1,000 where 100 cannot show the risk."""
    shown = out_of(100, risk, model.thresholds) / 100
    fits_band = model.band_index(shown) == model.band_index(risk)
    return 100 if model.base_rate >= RARE and 0.01 <= risk <= 0.99 and fits_band else 1000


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
    if model.residuals:
        return "95% prediction interval"
    return (
        "95% interval"
        if model.covariance
        else "stability range"
        if model.stability
        else "no interval"
    )
