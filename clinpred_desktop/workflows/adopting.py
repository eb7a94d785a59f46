"""A new version of a model, with cuts or recalibrations of their own for some groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.policies import Policies
from clinpred_desktop.library.library import Library
from clinpred_desktop.scoring.links import ShiftLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.scoring.rules import BandRule, Rescale
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.values import tidy
from clinpred_desktop.wording import capitalised, listed, local_time
from clinpred_desktop.workflows.group_rules import GroupRules
from clinpred_desktop.workflows.validate import Validated
from clinpred_desktop.workflows.versions import derived

if TYPE_CHECKING:
    from clinpred_desktop.casebook.casebook import Casebook

Remedy = Literal["own-cut", "recalibrate"]
_PARTIAL = (
    "In a recalibrated group, its interval is of the recalibration alone, and takes the rest of "
    "the model as right."
)
_ONE_FIGURE = "The recalibration was fitted to the leading figure, and moves the others alike."


def check_adoptable(model: Model, status: Status) -> None:
    if not status.in_use:
        raise UserError(status.warning, "A lead can approve it again first.")
    if not model.thresholds or model.is_rate:
        raise UserError(
            f"{model.title} has no threshold on a risk, for a policy to act on.",
            "Give it one first, and validate that version.",
        )
    if model.band_rules:
        raise UserError(
            f"{model.title} already has thresholds of their own for some groups.",
            "To replace them, validate a version that has none.",
        )


def with_policies(validated: Validated, title: str, chosen: Mapping[str, Remedy]) -> Model:
    """`chosen` is by group, of the grouping with this `title`. The rest have the common cut."""
    model, found = validated.model, validated.subgroups
    assert model is not None and found is not None and found.judging.threshold is not None
    if not chosen:
        raise UserError("Every group still has the common cut.", "Choose a policy for one.")
    grouping = next(g for g in validated.judged.groupings(validated.asked.by) if g.title == title)
    rules = GroupRules(validated, grouping)
    place, common = _common_cut(model, found.judging.threshold)
    starts = _starts(model.starts, place, common, "everyone")
    cuts, rescales, parts = [], [], []
    for group in (group for group in grouping.groups if group.name in chosen):
        policies, when = found.policies[group.name], rules.condition(group)
        if chosen[group.name] == "own-cut":
            own = _starts(starts, place, policies.own_cut.cut, group.name)
            cuts.append(BandRule(when=when, who=group.name, starts=own))
            parts.append(f"a cut of {threshold_text(own[place])} for {group.name}")
        else:
            rescales.append(_rescale(model, policies).replace(when=when, who=group.name))
            parts.append(f"a recalibration for {group.name}")
    if starts != model.starts:
        parts.append(f"a common cut of {threshold_text(common)}")
    bands = zip(model.bands, (None, *starts), strict=True)
    return derived(
        model,
        f"adopting {'; '.join(parts)}",
        bands=[band.replace(start=start) for band, start in bands],
        band_rules=cuts,
        adjustments=[*model.adjustments, *rescales],
        **rules.additions(),
        **_history(validated, rules, recalibrated=bool(rescales)),
    )


def adopt(book: "Casebook", library: Library, version: Model, reason: str) -> Model:
    """The decision is in the casebook before the version is in the library."""
    if not tidy(reason):
        raise UserError("The reason is missing.", "Say why these groups are treated differently.")
    parent = version.provenance.parent
    assert book.user is not None and parent is not None
    day = local_time(datetime.now(UTC)).partition(",")[0]
    source = f"Policy by group adopted by {book.user.name}, {day}: {tidy(reason)}"
    version = library.as_stored(
        version.replace(band_source=f"{version.band_source}\n{source}".strip())
    )
    book.set_status(version, Status.APPROVED, f"{capitalised(parent.change)}. {tidy(reason)}")
    return library.add(version)


def _common_cut(model: Model, threshold: float) -> tuple[int, float]:
    """Which of the model's thresholds the policies are about, and where it is to be."""
    place = int(np.abs(np.subtract(model.starts, threshold)).argmin())
    return place, threshold if threshold in model.starts else float(f"{threshold:.4g}")


def _starts(starts: Sequence[float], place: int, cut: float, who: str) -> tuple[float, ...]:
    moved = (*starts[:place], cut, *starts[place + 1 :])
    if not 0 < cut < 1:
        raise UserError(
            f"For {who}, it costs least to act on {'no one' if cut else 'everyone'}, which is no "
            "threshold.",
            "Recalibrate that group, or do not use the model in it.",
        )
    if np.diff(moved).min(initial=1) <= 0:
        others = [threshold_text(start) for at, start in enumerate(starts) if at != place]
        raise UserError(
            f"For {who}, a cut of {threshold_text(cut)} would pass another band's start "
            f"({listed(others)}).",
            "Recalibrate instead, or move the other bands first.",
        )
    return moved


def _rescale(model: Model, policies: Policies) -> Rescale:
    """The line is of the risks' own readings, and a case-control shift comes after the score."""
    shift = sum(link.by for link in model.links if isinstance(link, ShiftLink))
    line, scores = policies.line, model.outcome.score_count
    carried = np.array([*[[1, shift]] * scores, [0, 1]])
    return Rescale(
        intercepts=[line.intercept + (line.slope - 1) * shift] * scores,
        slope=line.slope,
        covariance=(carried @ policies.covariance @ carried.T).tolist(),
    )


def _history(validated: Validated, rules: GroupRules, *, recalibrated: bool) -> dict[str, Any]:
    """These rows chose the policies, so a validation on them would be apparent."""
    model, cohort = rules.model, replace(validated.rows.cohort, cases=rules.cases)
    complete = cohort.take(np.flatnonzero(cohort.complete_rows))
    origin = model.provenance
    notes = [*origin.notes, "Any figures from its development are from before its group policies."]
    if recalibrated:
        notes += [_PARTIAL, *[_ONE_FIGURE] * (model.outcome.score_count > 1)]
    return {
        "provenance": origin.replace(
            earlier_data=[
                *origin.earlier_data,
                *sorted({cohort.fingerprint, complete.fingerprint}),
            ],
            notes=list(dict.fromkeys(notes)),
        )
    }
