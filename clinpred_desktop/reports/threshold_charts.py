"""The charts by which a threshold is chosen, for the report and the explorer alike.

`harm` is that of the test itself, in misses for each patient. `at` is the row to mark.
"""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.evaluation.consequences import event_rate, precision_recall, two_by_two
from clinpred_desktop.evaluation.cuts import Cuts, weight_of
from clinpred_desktop.evaluation.performance import AtAnyThreshold, RiskSample
from clinpred_desktop.reports.content import Chart, Format, Scale, Series, cells
from clinpred_desktop.reports.plotting import series, top_risk
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.ticks import round_ends, round_step
from clinpred_desktop.values import number_text

PEOPLE = 1000
_MODEL, _EVERYONE, _NO_ONE = "Follow the model", "Act on everyone", "Act on no one"
_MOST_STEPS = 100
Rows = Sequence[AtAnyThreshold]


def marked(chart: Chart, x: float | None, y: float | None) -> Chart:
    """With a line at `x`, and a dot on it at `y`, as far as they are known."""
    if x is None:
        return chart
    marks = [series("", "reference", (x, x), (chart.y.low, chart.y.high))]
    if y is not None and np.isfinite(y):
        marks.append(series("", "chosen", [x], [y]))
    return chart.replace(series=(*chart.series, *marks))


def shown_rows(rows: Rows) -> Rows:
    """As far as a round threshold beyond which no one is flagged."""
    end = min(0.9, top_risk([0.05, *(row.threshold for row in rows if row.flagged.estimate)]))
    return [row for row in rows if row.threshold <= end]


def _thresholds(rows: Rows) -> Scale:
    return Scale(title="Threshold for action", high=top_risk([rows[-1].threshold]))


def _benefits(rows: Rows, harm: float) -> Floats:
    """The estimates, the lower bounds and the upper bounds."""
    return np.array([cells(row.net_benefit) for row in rows], dtype=float).T - harm


def decision_chart(rows: Rows, harm: float = 0.0) -> Chart:
    x, top = [row.threshold for row in rows], top_risk([event_rate(rows[0])])
    foot = -round_step(top, 6)
    # Acting on all plunges; it stops at the foot of the chart, and does not run along it.
    everyone = [row for row in rows if row.treat_all >= foot] or rows[:1]
    return Chart(
        title="Decision curve",
        x=_thresholds(rows),
        y=Scale(title="Net benefit", low=foot, high=top, format=Format.TWO_PLACES),
        series=(
            series(_NO_ONE, "reference", (0, x[-1]), (0, 0)),
            series(
                _EVERYONE, "other", [r.threshold for r in everyone], [r.treat_all for r in everyone]
            ),
            series(_MODEL, "main", x, *_benefits(rows, harm).clip(min=foot)),
        ),
    )


def avoided(row: AtAnyThreshold, harm: float) -> float:
    """For 1,000 patients, against acting on everyone, after allowing for the events missed."""
    return PEOPLE * (row.interventions_avoided - harm / weight_of(row.threshold))


def avoided_chart(rows: Rows, harm: float = 0.0) -> Chart:
    x, y = [row.threshold for row in rows], np.array([avoided(row, harm) for row in rows])
    top = round_ends(0, np.nanmax([100, *y]))[1]
    foot = -round_step(top, 6)
    return Chart(
        title="Actions avoided",
        x=_thresholds(rows),
        y=Scale(title="Actions avoided, in 1,000", low=foot, high=top, format=Format.COUNT),
        series=(
            series(_EVERYONE, "other", (0, x[-1]), (0, 0)),
            series(_MODEL, "main", x, y.clip(min=foot)),
        ),
    )


def exchange_text(threshold: float) -> str:
    """What a threshold says of the two errors."""
    weight = weight_of(threshold)
    ratio = max(weight, 1 / weight)
    number = f"{ratio:,.0f}" if ratio >= 100 else number_text(ratio, 2 if 2 <= ratio < 10 else 3)
    if number == "1":
        return "one miss is as bad as one false alarm"
    if weight > 1:
        return f"one false alarm is as bad as {number} misses"
    return f"one miss is as bad as {number} false alarms"


def cost_chart(rows: Rows, at: AtAnyThreshold, harm: float = 0.0) -> Chart:
    """Of every threshold, with the two errors weighed as they are at the marked one."""
    weight, rate = weight_of(at.threshold), event_rate(at)
    x = [row.threshold for row in rows]
    costs = np.array([two_by_two(row).cost(weight) for row in rows]) + harm
    own, of_all = two_by_two(at).cost(weight) + harm, weight * (1 - rate)
    top = round_ends(0, PEOPLE * np.nanmax([1.5 * rate, 1.1 * own]))[1]
    inside = PEOPLE * costs <= top
    drawn: list[Series] = [series(_NO_ONE, "reference", (0, x[-1]), [PEOPLE * rate] * 2)]
    if PEOPLE * of_all <= top:
        drawn.append(series(_EVERYONE, "other", (0, x[-1]), [PEOPLE * of_all] * 2))
    if inside.any():
        drawn.append(series(_MODEL, "main", np.array(x)[inside], PEOPLE * costs[inside]))
    shown_as = Format.COUNT if top >= 6 else Format.ONE_PLACE
    chart = Chart(
        title="Expected cost",
        x=_thresholds(rows),
        y=Scale(title="Cost, as misses in 1,000", high=top, format=shown_as),
        series=drawn,
    )
    return marked(chart, at.threshold, PEOPLE * own)


def precision_chart(sample: RiskSample, cuts: Cuts) -> Chart:
    """In steps, since a straight line between two cuts would promise more than either gives."""
    precision, recall = precision_recall(sample, cuts, _MOST_STEPS)
    ends = np.append(0, recall).repeat(2)[1:-1]
    return Chart(
        title="Precision and recall",
        x=Scale(title="Events that are caught (recall)"),
        y=Scale(title="Flags that are right (precision)"),
        series=(
            series(_EVERYONE, "other", (0, 1), [cuts.rate] * 2),
            series(_MODEL, "main", ends, precision.repeat(2)),
        ),
    )
