"""Putting a chosen threshold, and the reason for it, into a model's bands."""

import math
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.library import Library
from clinpred_desktop.reports.threshold_words import unseen_text
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import band_title, edge_text, standing_alone
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.values import number_text, tidy
from clinpred_desktop.wording import quoted
from clinpred_desktop.workflows.build import checked_bands
from clinpred_desktop.workflows.exploring import SEARCHED, Chosen
from clinpred_desktop.workflows.versions import derived

# Beside the number of a band whose start is to move.
ADDED, AFRESH = -1, 0
_OURS, _EARLIER = "The threshold of ", "Before that: "
_LOWER = "Lower risk"


@dataclass(frozen=True)
class Decision:
    chosen: Chosen
    place: int
    name: str = ""  # Of a new band.
    action: str = ""
    why: str = ""
    who: str = ""
    data: str = ""  # The name of the sheet that was explored.
    harm: float = 0.0


def places_in(model: Model) -> list[tuple[str, int]]:
    """A threshold on the risk cannot sit among bands on a score, or be added to every rule's."""
    if not model.thresholds:
        return [("The upper of two new bands", AFRESH)]
    places = [(band_title(model, at), at) for at in range(1, len(model.bands))]
    if not model.band_rules:
        places.append(("A new band, beside the others", ADDED))
    return [*places, ("The upper of two new bands, in place of these", AFRESH)]


def usual_place(model: Model, threshold: float) -> int:
    """The band that now starts nearest to it."""
    gaps = [abs(start - start_for(model, threshold)) for start in model.thresholds]
    return gaps.index(min(gaps)) + 1 if gaps else AFRESH


def caution_for(model: Model) -> str:
    if model.bands_on_score:
        return "Its bands are on the score. Two bands on the risk will replace them."
    if model.band_rules:
        return (
            "Its bands now start at other risks for some patients. This threshold was explored "
            "for everyone, and will hold for everyone."
        )
    return ""


def start_for(model: Model, threshold: float) -> float:
    """A rate is explored as the risk within one year."""
    return float(f"{-100 * math.log1p(-threshold):.4g}") if model.is_rate else threshold


def with_threshold(model: Model, decision: Decision) -> Model:
    start, place = start_for(model, decision.chosen.threshold), decision.place
    if place > 0:
        changed = _moved(model, place, start)
    else:
        if not tidy(decision.name):
            raise UserError("The new band needs a name.")
        band = Band(name=tidy(decision.name), start=start, action=tidy(decision.action))
        others = model.bands if place == ADDED else (Band(name=_LOWER),)
        bands = checked_bands([*others, band], model.outcome)
        changed = model.replace(bands=bands, band_rules=(), bands_on_score=False)
    earlier = [
        line if line.startswith((_OURS, _EARLIER)) else _EARLIER + line
        for line in reasons_that_hold(changed).splitlines()
        if len(changed.starts) > 1 and not line.startswith(_opening(changed, start))
    ]
    return changed.replace(band_source="\n".join([_reason(changed, start, decision), *earlier]))


def _moved(model: Model, place: int, start: float) -> Model:
    def starts_from(old: tuple[float, ...]) -> tuple[float, ...]:
        new = (*old[: place - 1], start, *old[place:])
        if any(low >= high for low, high in pairwise(new)):
            raise UserError(
                f"{quoted(model.bands[place].name)} cannot start at {edge_text(model, start)}: "
                "the bands would be out of order.",
                "Choose another band, or another threshold.",
            )
        return new

    starts = starts_from(model.starts)
    rules = [rule.replace(starts=starts_from(rule.starts)) for rule in model.band_rules]
    bands = [b.replace(start=s) for b, s in zip(model.bands, (None, *starts), strict=True)]
    needed = any(rule.starts != starts for rule in rules)
    return model.replace(bands=bands, band_rules=rules if needed else ())


def _opening(model: Model, start: float) -> str:
    return f"{_OURS}{standing_alone(model, edge_text(model, start))} was "


def _reason(model: Model, start: float, decision: Decision) -> str:
    chosen, today, why = decision.chosen, datetime.now().astimezone(), tidy(decision.why)
    parts = [f"{_opening(model, start)}{chosen.reason}."]
    if chosen.unseen:
        parts.append(unseen_text(chosen.unseen, decision.harm))
    if decision.harm:
        most = number_text(1 / decision.harm, 6)
        parts.append(f"It was judged worth testing up to {most} patients to catch one.")
    if why:
        parts.append(why if why.endswith((".", "!", "?")) else f"{why}.")
    by = f" by {decision.who}" if decision.who else ""
    parts.append(f"Chosen{by} on {today.day} {today:%B %Y}, looking at {decision.data}.")
    return tidy(" ".join(parts))


def reasons_that_hold(model: Model) -> str:
    """Its `band_source`, without the reason for any threshold that has since been moved."""
    openings = tuple(_opening(model, start) for start in model.thresholds)
    lines = model.band_source.splitlines()
    return "\n".join(x for x in lines if x.startswith(openings) or not x.startswith(_OURS))


def without_searches(band_source: str) -> str:
    """A threshold that met an aim under one fit need not meet it under the next."""
    return "\n".join(x for x in band_source.splitlines() if f" was {SEARCHED} " not in x)


def keep_threshold(library: Library, model: Model, decision: Decision) -> Model:
    """As a new version. It predicts just as its parent does, so the parent's check holds for it."""
    changed = with_threshold(model, decision)
    start = standing_alone(model, edge_text(model, start_for(model, decision.chosen.threshold)))
    parts = ("bands", "bands_on_score", "band_rules", "band_source")
    changes = {part: getattr(changed, part) for part in parts}
    version = library.add(derived(model, f"setting a threshold at {start}", **changes))
    if check := library.local_check(model):
        library.note_check(version, check)
    return version
