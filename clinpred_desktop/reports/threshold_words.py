"""What a threshold does to 1,000 patients, in plain words."""

import math
from typing import NamedTuple

from clinpred_desktop.evaluation.consequences import Unseen, event_rate, two_by_two
from clinpred_desktop.evaluation.cuts import TwoByTwo, weight_of
from clinpred_desktop.evaluation.performance import AtAnyThreshold
from clinpred_desktop.reports.threshold_charts import PEOPLE, avoided, exchange_text
from clinpred_desktop.scoring.estimate import Estimate

UNKNOWN = "Too few patients on one side of this threshold were followed for long enough to tell."


class Crowd(NamedTuple):
    """The cells of `TwoByTwo` in whole people."""

    caught: int
    false_alarms: int
    missed: int
    cleared: int


def crowd_of(table: TwoByTwo) -> Crowd | None:
    """The totals are rounded first, so that the number with the event holds still."""
    if math.isnan(sum(table)):
        return None
    caught = round(PEOPLE * table.caught)
    flagged = round(PEOPLE * (table.caught + table.false_alarms))
    missed = min(round(PEOPLE * (table.caught + table.missed)) - caught, PEOPLE - flagged)
    return Crowd(caught, flagged - caught, missed, PEOPLE - flagged - missed)


def people_text(people: int, share: float) -> str:
    """A few are never shown as none."""
    return "<1" if people == 0 and share > 1e-12 else f"{people:,}"


def flagged_text(row: AtAnyThreshold) -> str:
    table, share = two_by_two(row), row.flagged.estimate or 0.0
    crowd = crowd_of(table)
    people = crowd.caught + crowd.false_alarms if crowd else round(PEOPLE * share)
    number = people_text(people, share).replace("<", "fewer than ")
    return f"Of 1,000 patients, {number} {'is' if people <= 1 and share else 'are'} flagged"


def _share(figure: Estimate) -> str:
    def text(share: float) -> str:
        shown = f"{share:.0%}"
        if 1e-12 < share < 1 - 1e-12:
            return {"0%": "<1%", "100%": ">99%"}.get(shown, shown)
        return shown

    assert figure.estimate is not None
    if figure.lower is None or figure.upper is None:
        return text(figure.estimate)
    return f"{text(figure.estimate)} ({text(figure.lower)} to {text(figure.upper)})"


def _in_thousand(figure: Estimate, plus: float = 0.0) -> str:
    middle, *ends = (f"{PEOPLE * (x + plus):z,.1f}" for _, x in figure if x is not None)
    return f"{middle} ({ends[0]} to {ends[1]})" if ends else middle


def benefit_text(row: AtAnyThreshold, harm: float) -> str:
    benefit = row.net_benefit
    if benefit.estimate is None:
        return UNKNOWN
    best = max(row.treat_all, 0.0)
    rival = "acting on everyone" if row.treat_all > 0 else "acting on no one"
    gain = benefit.estimate - harm - best
    if abs(gain) < 1e-9:
        verdict = f"Here the model is no different from {rival}."
    elif gain < 0:
        verdict = f"Here the model does worse than {rival}."
    elif benefit.lower is not None and benefit.lower - harm > best:
        verdict = "Here the model beats acting on everyone, and on no one."
    else:
        verdict = f"Here the model is ahead of {rival}, which still lies within its band."
    return (
        f"{verdict} It is worth {_in_thousand(benefit, -harm)} events caught in 1,000 patients, "
        f"after paying for false alarms{' and the test' * bool(harm)}. Acting on everyone is "
        f"worth {PEOPLE * row.treat_all:z,.1f}."
    )


def avoided_text(row: AtAnyThreshold, harm: float) -> str:
    if row.net_benefit.estimate is None:
        return UNKNOWN
    number = round(avoided(row, harm))
    change = f"{number:,} fewer" if number >= 0 else f"{-number:,} more"
    return (
        f"Against acting on everyone, following the model is like {change} needless actions in "
        f"1,000 patients, after paying for the events it misses{' and the test' * bool(harm)}."
    )


def cost_text(row: AtAnyThreshold, cost: Estimate, harm: float) -> str:
    if cost.estimate is None:
        return UNKNOWN
    rate = event_rate(row)
    return (
        f"If {exchange_text(row.threshold)}, the errors{' and the test' * bool(harm)} cost as "
        f"much as {_in_thousand(cost, harm)} misses in 1,000 patients. Acting on no one costs "
        f"{PEOPLE * rate:,.1f}, and on everyone "
        f"{PEOPLE * weight_of(row.threshold) * (1 - rate):,.1f}. Lower is better."
    )


def precision_text(row: AtAnyThreshold) -> str:
    if not row.flagged.estimate:
        return "No one is flagged, so no event is caught."
    if row.sensitivity.estimate is None or row.ppv.estimate is None:
        return UNKNOWN
    return (
        f"It catches {_share(row.sensitivity)} of the events. Of the patients that it flags, "
        f"{_share(row.ppv)} have the event."
    )


def unseen_text(found: Unseen, harm: float) -> str:
    if found.sensitivity.estimate is None or found.net_benefit.estimate is None:
        return UNKNOWN
    return (
        f"On patients who took no part in the search, it flagged {found.flagged:.1%} and caught "
        f"{_share(found.sensitivity)} of the events, for a net benefit of "
        f"{_in_thousand(found.net_benefit, -harm)} in 1,000."
    )
