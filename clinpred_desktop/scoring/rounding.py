"""Risks in words. Rounding never crosses a threshold, and never shows 0% or 100%."""

from bisect import bisect_right
from collections.abc import Sequence

from clinpred_desktop.scoring.model import Model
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


def band_span(model: Model, index: int) -> str:
    edges = [threshold_text(start) for start in model.thresholds]
    if not edges:
        return "any risk"
    if index == 0:
        return f"under {edges[0]}"
    if index == len(edges):
        return f"{edges[-1]} or more"
    return f"{edges[index - 1]} to under {edges[index]}"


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
