"""One case's figures in words."""

from collections.abc import Sequence
from functools import partial

from clinpred_desktop.casebook.records import Detail
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import (
    PAST_CUTOFF,
    NumberOutcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.rounding import (
    edge_text,
    figure_text,
    frequency_sentence,
    interval_title,
    percent,
)
from clinpred_desktop.wording import listed, quoted


def subject_sentence(model: Model) -> str:
    """What is about to be worked out."""
    outcome = model.outcome
    if isinstance(outcome, NumberOutcome):
        return f"The predicted {outcome.phrase}"
    if isinstance(outcome, UnorderedOutcome):
        return f"The chance of each {outcome.phrase}"
    if isinstance(outcome, SurvivalOutcome) and outcome.rate:
        return f"The yearly rate at which people like this {outcome.happens}"
    return f"The chance that people like this {outcome.phrase}"


def span_text(model: Model, figure: Estimate) -> str:
    if figure.lower is None or figure.upper is None:
        return ""
    if figure_text(model, figure.lower) == figure_text(model, figure.upper):
        return figure_text(model, figure.upper)
    return f"{figure_text(model, figure.lower, unit=False)} to {figure_text(model, figure.upper)}"


def details_of(model: Model, figures: Sequence[Estimate]) -> list[Detail]:
    details = []
    for column, (name, figure) in enumerate(zip(model.outcome.names, figures, strict=True)):
        # Only the leading figure has bands for its rounding to respect.
        leading = column < PAST_CUTOFF if model.is_number else column == model.outcome.lead
        show = partial(figure_text, model) if leading else percent
        span = (
            ""
            if figure.lower is None or figure.upper is None
            else " to ".join(dict.fromkeys([show(figure.lower), show(figure.upper)]))
        )
        text, interval = (span, "") if figure.estimate is None else (show(figure.estimate), span)
        details.append(Detail(name=name, figure=figure, text=text, interval=interval))
    return details


def result_sentence(model: Model, figures: Sequence[Estimate], lead: int) -> str:
    outcome, figure = model.outcome, figures[lead]
    if isinstance(outcome, UnorderedOutcome):
        people = round(100 * (figure.estimate or 0))
        many = "more than 99" if people == 100 else f"about {people}"
        return (
            f"The likeliest {outcome.phrase} is {quoted(outcome.levels[lead])}: {many} of "
            "100 people like this."
        )
    if isinstance(outcome, SurvivalOutcome) and outcome.rate:
        return (
            f"Each year, about {figure_text(model, figure.estimate or 0)} in 100 people like this "
            f"{outcome.happens}."
        )
    if isinstance(outcome, NumberOutcome) and figure.lower is None:
        return (
            f"For people like this, {outcome.phrase} is about "
            f"{figure_text(model, figure.estimate or 0)} on average."
        )
    if not isinstance(outcome, NumberOutcome):
        return frequency_sentence(model, figure.estimate or 0)
    sentence = (
        f"In 95 of 100 people like this, {outcome.phrase} is from {span_text(model, figure)}."
    )
    if outcome.cutoff is None:
        return sentence
    return (
        f"{sentence} {outcome.names[PAST_CUTOFF]}: {percent(figures[PAST_CUTOFF].estimate or 0)}."
    )


def interval_ratio(model: Model, figure: Estimate) -> float | None:
    """A prediction interval's length, over that with no predictors."""
    if not model.baseline or figure.estimate is None or figure.lower is None:
        return None
    own, plain = ((one.upper or 0) - (one.lower or 0) for one in (figure, model.baseline[0]))
    return own / plain


def interval_meaning(model: Model, figure: Estimate) -> str:
    if figure.estimate is None or figure.lower is None:
        return ""
    if model.is_number:
        ratio = interval_ratio(model, figure)
        return "" if ratio is None else f"{ratio:.2f} times as long as with no predictors"
    steady = interval_title(model) == "stability range"
    return "how far refits moved it" if steady else "the uncertainty in this estimate"


def doubt_sentence(model: Model, figures: Sequence[Estimate], band: int) -> str:
    """Where the interval reaches into another band."""
    if isinstance(model.outcome, UnorderedOutcome):
        floor = figures[band].lower
        pairs = zip(model.outcome.levels, figures, strict=True)
        close = [
            quoted(level)
            for level, f in pairs
            if f is not figures[band] and floor and (f.upper or 0) >= floor
        ]
        return f"{listed(close, 'or')} could be as likely." if close else ""
    figure = figures[model.outcome.lead]
    if figure.lower is None or figure.upper is None or not model.thresholds:
        return ""
    lowest, highest = int(model.band_index(figure.lower)), int(model.band_index(figure.upper))
    crossed = listed([edge_text(model, cut) for cut in model.thresholds[lowest:highest]])
    others = listed([model.bands[i].name for i in range(lowest, highest + 1) if i != band], "or")
    if model.is_number and others:
        return f"The band goes by the prediction. This patient's own value could be in {others}."
    span = "interval" if interval_title(model).endswith("interval") else "range"
    return f"The {span} spans {crossed}, so the band could also be {others}." if others else ""


def steadiness_sentence(share: float | None) -> str:
    if share is None:
        return ""
    refits = "Fewer than 1" if share < 0.01 else f"About {round(100 * share)}"
    return f"{refits} in 100 refits would give another band."
