"""The sections of a report that say how good some risks are."""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.discrimination import Roc
from clinpred_desktop.evaluation.performance import Basis, Evaluation, Measures
from clinpred_desktop.evaluation.thresholds import AtThreshold
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Charts,
    Format,
    Heading,
    Scale,
    Section,
    Series,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.plain_words import MEANINGS
from clinpred_desktop.scoring.model import Estimate
from clinpred_desktop.scoring.nomogram import round_step

CALIBRATION = ("Calibration intercept", "Calibration slope", "O/E ratio", "ICI", "Brier score")
_ROC_POINTS = 300


def _figures(measures: Measures) -> dict[str, Estimate]:
    return {
        "AUC": measures.auc,
        "Calibration slope": measures.calibration_slope,
        "Calibration intercept": measures.calibration_intercept,
        "O/E ratio": measures.oe_ratio,
        "ICI": measures.ici,
        "Brier score": measures.brier,
    }


def measures_table(evaluation: Evaluation, names: Sequence[str]) -> Table:
    internal = evaluation.basis is Basis.INTERNAL
    group = f"{evaluation.basis.title()}, {'approximate' if internal else '95%'} interval"
    apparent = [_figures(evaluation.apparent)] if evaluation.apparent else []
    return Table.of(
        [
            Heading(title="Measure"),
            *with_interval(group, Format.THREE_PLACES),
            *(Heading(title="Apparent", format=Format.THREE_PLACES) for _ in apparent),
            Heading(title="How to read it"),
        ],
        (
            [name, *cells(figure), *(one[name].estimate for one in apparent), MEANINGS[name]]
            for name in names
            for figure in [_figures(evaluation.measures)[name]]
        ),
    )


def _risks_used(evaluation: Evaluation) -> str:
    if evaluation.basis is Basis.INTERNAL:
        return "Each patient's risk is from a fit that did not see them (out of fold)."
    return f"These figures are {evaluation.basis}."


def _top(risks: Sequence[float] | np.ndarray) -> float:
    """A round end for an axis of risk."""
    return next(top for top in (0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0) if top >= min(1, np.max(risks)))


def calibration_chart(evaluation: Evaluation) -> Chart:
    curve, groups = evaluation.measures.curve, calibration.tenths(evaluation.sample)
    top = _top([curve.risks[-1], *(group.observed.estimate or 0 for group in groups)])
    return Chart(
        title="Calibration",
        x=Scale(title="Predicted risk", high=top),
        y=Scale(title="Observed rate", high=top),
        series=(
            Series(name="Ideal", style="reference", x=(0, top), y=(0, top)),
            Series(
                name="Smooth curve",
                style="main",
                x=curve.risks.tolist(),
                y=curve.observed.tolist(),
                lower=curve.lower.tolist(),
                upper=curve.upper.tolist(),
            ),
            Series(
                name="Tenths of patients",
                style="points",
                x=[group.mean_risk for group in groups],
                y=[group.observed.estimate for group in groups],
                lower=[group.observed.lower for group in groups],
                upper=[group.observed.upper for group in groups],
            ),
        ),
    )


def _spread_chart(evaluation: Evaluation) -> Chart:
    sample = evaluation.sample
    edges = np.linspace(0, _top(sample.risks), 21)
    series = []
    for name, style, rows in (
        ("With the event", "main", sample.events),
        ("Without it", "other", ~sample.events),
    ):
        shares = np.histogram(sample.risks[rows], edges)[0] / rows.sum()
        steps = {"x": np.repeat(edges, 2).tolist(), "y": [0, *np.repeat(shares, 2).tolist(), 0]}
        series.append(Series.model_validate({"name": name, "style": style, **steps}))
    return Chart(
        title="Spread of risks",
        x=Scale(title="Predicted risk", high=edges[-1]),
        y=Scale(title="Share of the group", high=_top([max(one.y) for one in series])),
        series=series,
    )


def calibration_section(evaluation: Evaluation) -> Section:
    curve, sample = evaluation.measures.curve, evaluation.sample
    groups = Table.of(
        [
            Heading(title="Group"),
            *with_interval("Observed rate, 95% interval", Format.PERCENT),
            Heading(title="Mean risk", format=Format.PERCENT),
            Heading(title="Events", format=Format.COUNT),
            Heading(title="Patients", format=Format.COUNT),
        ],
        (
            [f"Group {n}", *cells(g.observed), g.mean_risk, g.events, g.rows]
            for n, g in enumerate(calibration.tenths(sample), 1)
        ),
    )
    further = [
        ("Median gap (E50)", curve.e50),
        ("90th centile gap (E90)", curve.e90),
        ("Largest gap (Emax)", curve.emax),
    ]
    if evaluation.basis is not Basis.INTERNAL and sample.patients is None:
        more = calibration.indexes(sample)
        further += [
            ("Scaled Brier score", more.scaled_brier),
            ("Intercept beside the slope", more.intercept_beside_slope),
            ("Nagelkerke's R²", more.nagelkerke_r2),
            ("Discrimination index D", more.discrimination),
            ("Unreliability index U", more.unreliability),
            ("p for unreliability", more.unreliability_p),
            ("Spiegelhalter's z", more.spiegelhalter_z),
            ("p for Spiegelhalter's z", more.spiegelhalter_p),
        ]
    value = Heading(title="Value", format=Format.THREE_PLACES)
    blocks: list[Block] = [
        Text(text="Does the event happen as often as the risks say? On the dashed line, it does."),
        Charts(charts=(calibration_chart(evaluation), _spread_chart(evaluation))),
        note(
            "The curve is a lowess smooth with its approximate band. "
            f"Checked by {evaluation.method}."
        ),
        measures_table(evaluation, CALIBRATION),
        heading("Patients grouped by risk"),
        note(_risks_used(evaluation)),
        groups,
        heading("Further figures"),
        Table.of([Heading(title="Figure"), value], further),
    ]
    return Section(title="Calibration", blocks=blocks)


def _roc_chart(roc: Roc) -> Chart:
    some = np.unique(np.linspace(0, len(roc.cuts) - 1, _ROC_POINTS).round().astype(int))
    x, y = (1 - roc.specificity[some]).tolist(), roc.sensitivity[some].tolist()
    return Chart(
        title="ROC curve",
        x=Scale(title="False alarms (1 − specificity)"),
        y=Scale(title="Events caught (sensitivity)"),
        series=(
            Series(name="Coin toss", style="reference", x=(0, 1), y=(0, 1)),
            Series(name="Model", style="main", x=(0, *x), y=(0, *y)),
        ),
    )


def discrimination_section(evaluation: Evaluation) -> Section:
    roc = Roc.of(evaluation.sample)
    further = [
        ("Average precision", roc.average_precision),
        ("Youden's cut", roc.cuts[roc.youden]),
        ("Sensitivity at that cut", roc.sensitivity[roc.youden]),
        ("Specificity at that cut", roc.specificity[roc.youden]),
    ]
    moved = ", moved to the validated AUC" if evaluation.basis is Basis.INTERNAL else ""
    blocks: list[Block] = [
        Text(text="Are patients who have the event given higher risks than those who do not?"),
        Charts(charts=(_roc_chart(roc),)),
        note(f"{_risks_used(evaluation)} The AUC's interval is DeLong's{moved}."),
        measures_table(evaluation, ["AUC"]),
        heading("Further figures"),
        Table.of(
            [Heading(title="Figure"), Heading(title="Value", format=Format.THREE_PLACES)], further
        ),
        note(
            "Youden's cut was found on these same rows, and takes no account of what a miss or a "
            "false alarm costs. Choose a threshold from the decision curve instead."
        ),
    ]
    return Section(title="Discrimination", blocks=blocks)


def decision_chart(rows: Sequence[AtThreshold]) -> Chart:
    rate = (rows[0].tp + rows[0].fn) / (rows[0].tp + rows[0].fn + rows[0].fp + rows[0].tn)
    end = _top([0.05, *(row.threshold for row in rows if row.tp + row.fp)])
    rows = [row for row in rows if row.threshold <= min(end, 0.9)]
    x, top = [row.threshold for row in rows], _top([rate])

    foot = -round_step(top, 6)

    def drawn(values: list[float | None]) -> list[float]:
        return [max(foot, value or 0.0) for value in values]

    # Acting on all plunges; it stops at the foot of the chart, and does not run along it.
    everyone = [row for row in rows if row.treat_all >= foot] or rows[:1]
    return Chart(
        title="Decision curve",
        x=Scale(title="Threshold for action", high=min(end, 0.9)),
        y=Scale(title="Net benefit", low=foot, high=top, format=Format.TWO_PLACES),
        series=(
            Series(name="Act on no one", style="reference", x=(0, x[-1]), y=(0, 0)),
            Series(
                name="Act on everyone",
                style="other",
                x=[row.threshold for row in everyone],
                y=[row.treat_all for row in everyone],
            ),
            Series(
                name="Follow the model",
                style="main",
                x=x,
                y=drawn([row.net_benefit.estimate for row in rows]),
                lower=drawn([row.net_benefit.lower for row in rows]),
                upper=drawn([row.net_benefit.upper for row in rows]),
            ),
        ),
    )


def threshold_section(evaluation: Evaluation, rows: Sequence[AtThreshold]) -> Section:
    whole = all(round(100 * row.threshold, 9) % 1 == 0 for row in rows)
    counts = ("Caught (TP)", "False alarm (FP)", "Missed (FN)", "Cleared (TN)")
    shares = ("Share flagged", "Sensitivity", "Specificity", "PPV", "NPV")
    headings = [
        Heading(title="Threshold", format=Format.WHOLE_PERCENT if whole else Format.PERCENT),
        *(Heading(title=title, format=Format.COUNT, group="Patients") for title in counts),
        *(column for group in shares for column in with_interval(group, Format.PERCENT)),
        *with_interval("Positive likelihood ratio", Format.TWO_PLACES),
        *with_interval("Negative likelihood ratio", Format.TWO_PLACES),
        *with_interval("Net benefit", Format.THREE_PLACES),
        Heading(title="Net benefit of all", format=Format.THREE_PLACES),
        Heading(title="Actions avoided", format=Format.THREE_PLACES),
        Heading(title="Accuracy", format=Format.PERCENT),
        Heading(title="F1", format=Format.THREE_PLACES),
    ]
    body = []
    for r in rows:
        figures = [r.flagged, r.sensitivity, r.specificity, r.ppv, r.npv]
        figures += [r.lr_positive, r.lr_negative, r.net_benefit]
        bounds = [cell for figure in figures for cell in cells(figure)]
        others = r.treat_all, r.interventions_avoided, r.accuracy, r.f1
        body.append([r.threshold, r.tp, r.fp, r.fn, r.tn, *bounds, *others])
    about = (
        f"A risk at or above the threshold is flagged. {_risks_used(evaluation)} Intervals are "
        f"{'approximate' if evaluation.basis is Basis.INTERNAL else '95%'}; a blank is undefined."
    )
    return Section(title="Thresholds", blocks=(note(about), Table.of(headings, body)))
