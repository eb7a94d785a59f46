"""What a flag says, and what the flags do to a verdict."""

from dataclasses import replace

from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.cuts import weight_of
from clinpred_desktop.evaluation.flags import Check, Fault
from clinpred_desktop.evaluation.performance import ENOUGH_EVENTS
from clinpred_desktop.evaluation.subgroups import Subgroup
from clinpred_desktop.reports.verdict import Verdict
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import listed

_FAULTS: dict[Fault, str] = {
    "low": "{}s too low",
    "high": "{}s too high",
    "extreme": "{}s too extreme",
    "timid": "{}s too close together",
    "worse-than-none": "worse than acting on no one",
    "worse-than-all": "worse than acting on everyone",
}


def cut_text(threshold: float) -> str:
    return f"{number_text(100 * threshold, 4)}%"


def ratio_text(threshold: float) -> str:
    return number_text(weight_of(threshold), 3)


def fault_text(found: Breakdown, check: Check) -> str:
    if check.level is not None:
        return f"chance of {found.level_names[check.level]} too {check.fault}"
    return _FAULTS[check.fault].format("value" if found.evaluation.kind == "number" else "risk")


def finding(found: Breakdown, group: Subgroup) -> str:
    few = "patients" if found.evaluation.kind == "number" else "events"
    if group.flags:
        return f"Flag: {'; '.join(fault_text(found, check) for check in group.flags)}"
    if group.too_few:
        return f"Too few {few} to tell"
    if not group.checks:
        return "Not tested"
    return "No flag" if group.evidence >= ENOUGH_EVENTS else f"No flag, but few {few}"


def flag_texts(found: Breakdown | None) -> list[str]:
    """One for each group that has a flag."""
    if found is None:
        return []
    return [
        f"Subgroup {group.name}: {'; '.join(_flag(found, group, c) for c in group.flags)}."
        for group in found.groups
        if group.flags
    ]


def no_flags_text(found: Breakdown) -> str:
    by = listed([f"by {title}" for title in found.groupings], "or")
    if not any(group.checks for group in found.groups):
        return f"No subgroup {by} could be tested for calibration or for harm."
    few = [group.name for group in found.groups if group.too_few]
    what = "patients" if found.evaluation.kind == "number" else "events"
    unknown = f" There are too few {what} to tell in {'; '.join(few)}." * bool(few)
    return f"No subgroup is flagged, {by}.{unknown}"


def tempered(verdict: Verdict, found: Breakdown | None) -> Verdict:
    flagged = [group.name for group in found.groups if group.flags] if found else []
    if not flagged:
        return verdict
    named = f"{len(flagged)} subgroups are" if len(flagged) > 1 else f"{flagged[0]} is"
    if verdict.code != "fit":
        return replace(verdict, reason=f"{verdict.reason} Besides, {named} flagged.")
    return replace(
        verdict,
        code="uneven",
        title="Fit on the whole, but not for every subgroup",
        reason=f"{verdict.reason.rstrip('.')} on the whole. But {named} flagged.",
    )


def _flag(found: Breakdown, group: Subgroup, check: Check) -> str:
    p = "under 0.001" if check.adjusted_p < 0.001 else f"{check.adjusted_p:.3f}"
    figures = [*filter(None, [_figures(group, check)]), f"adjusted p {p}"]
    return f"{fault_text(found, check)} ({', '.join(figures)})"


def _figures(group: Subgroup, check: Check) -> str:
    def figure(key: str) -> float:
        return group.measures.get(key, Estimate(estimate=None)).estimate or 0.0

    if check.level is not None:
        return ""
    if check.fault in ("extreme", "timid"):
        return f"calibration slope {figure('calibration_slope'):z.2f}"
    if check.fault == "worse-than-none":
        return f"net benefit {figure('net_benefit'):.3f} against 0"
    if check.fault == "worse-than-all":
        return f"net benefit {figure('net_benefit'):.3f} against {figure('treat_all'):.3f}"
    if "mean_error" in group.measures:
        return f"by {number_text(abs(figure('mean_error')), 3)} on average"
    return f"{figure('mean_risk'):.1%} predicted against {figure('base_rate'):.1%} observed"
