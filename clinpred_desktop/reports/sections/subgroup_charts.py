"""Charts that set subgroups side by side."""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.evaluation.among import Among
from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.subgroups import Subgroup
from clinpred_desktop.reports.content import Chart, Scale, Series, Style
from clinpred_desktop.reports.plotting import (
    diagonal,
    dot_chart,
    estimates,
    reach,
    series,
    top_risk,
)
from clinpred_desktop.scoring.estimate import Estimate

MOST_ROWS, _MOST_LINES = 20, 5
_EVENTS_IN_A_STEP, _MOST_STEPS = 10, 5
# Each has a title, the title of its axis, and its ideal. With none, the line is everyone's figure.
_CHARTS = {
    "oe_ratio": ("Observed over expected events", "O/E ratio; the line is ideal", 1),
    "mean_error": ("Mean error", "Observed less predicted; the line is ideal", 0),
    "calibration_slope": ("Calibration slope", "Slope; the line is ideal", 1),
    "auc": ("AUC", "AUC; the line is everyone's", None),
    "gain": ("Gain over the better default", "Net benefit gained", 0),
}
_FLAGS_SHOWN = {
    "oe_ratio": ("low", "high"),
    "mean_error": ("low", "high"),
    "calibration_slope": ("extreme", "timid"),
    "gain": ("worse-than-none", "worse-than-all"),
}


def upright(at: float, rows: int) -> Series:
    return series("", "reference", (-0.5, rows - 0.5), (at, at))


def measure_charts(found: Breakdown) -> list[Chart]:
    """A group with too few events is left out, since its interval would dwarf the rest."""
    groups = [group for group in found.groups if group.flags or not group.too_few]
    return [
        _measure_chart(key, groups[start : start + MOST_ROWS], found.everyone.measures[key])
        for start in range(0, len(groups), MOST_ROWS)
        for key in _CHARTS
        if key in found.everyone.measures
    ]


def _measure_chart(key: str, groups: Sequence[Subgroup], overall: Estimate) -> Chart:
    title, axis, ideal = _CHARTS[key]
    figures = [group.measures.get(key, Estimate(estimate=None)) for group in groups]
    faults = _FLAGS_SHOWN.get(key, ())
    flagged = [any(c.fault in faults and c.level is None for c in g.flags) for g in groups]
    drawn = [upright((overall.estimate or 0) if ideal is None else ideal, len(groups))]
    marks: list[tuple[str, Style, bool]] = [("No flag", "points", False), ("Flag", "rings", True)]
    for name, style, wanted in marks:
        if places := [at for at, flag in enumerate(flagged) if flag == wanted]:
            drawn.append(estimates(name, style, places, [figures[at] for at in places]))
    return dot_chart(title, [group.name for group in groups], axis, drawn)


def calibration_charts(found: Breakdown) -> list[Chart]:
    charts = []
    for title, groups in found.groupings.items() if found.judging.threshold else ():
        shown = [group for group in groups if not group.too_few]
        count = -(-len(shown) // _MOST_LINES)
        for number, part in enumerate(np.array_split(range(len(shown)), count) if shown else (), 1):
            lines = [_steps(found, shown[at], shade) for shade, at in enumerate(part)]
            top = top_risk([*reach(lines), *(x for line in lines for x in line.x)])
            x, y = Scale(title="Predicted risk", high=top), Scale(title="Observed rate", high=top)
            drawn = (diagonal(0, top), *lines)
            named = f"Calibration by {title}" + f" ({number} of {count})" * (count > 1)
            charts.append(Chart(title=named, x=x, y=y, series=drawn))
    return charts


def _steps(found: Breakdown, subgroup: Subgroup, shade: int) -> Series:
    """The group in up to five equal parts, by risk."""
    group = found.judging.among(subgroup.rows)
    assert group is not None
    count, risks = np.clip(group.rarer // _EVENTS_IN_A_STEP, 2, _MOST_STEPS), group.sample.risks
    step = np.quantile(risks, np.arange(1, count) / count).searchsorted(risks)
    parts = [Among(group.whole, group.rows[step == at]) for at in np.unique(step)]
    observed = np.array([part.observed.estimate for part in parts], dtype=float)
    style: Style = "main" if len(parts) > 1 else "chosen"
    return series(subgroup.name, style, [part.expected for part in parts], observed, shade=shade)
