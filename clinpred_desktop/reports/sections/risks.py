"""How good some risks are: their calibration, and how well they rank."""

from collections.abc import Mapping

import numpy as np

from clinpred_desktop.evaluation import calibration
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.calibration import Curve
from clinpred_desktop.evaluation.discrimination import Roc
from clinpred_desktop.evaluation.performance import Evaluation, RiskSample
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Charts,
    Format,
    Heading,
    Scale,
    Section,
    Style,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.plotting import (
    diagonal,
    estimates,
    number_scale,
    reach,
    risk_scale,
    series,
    top_risk,
)
from clinpred_desktop.reports.sections.tables import (
    figures_table,
    measures_table,
    parts_table,
    predictions_used,
)
from clinpred_desktop.scoring.arrays import Floats

_ROC_POINTS = 300


def _tenths(sample: RiskSample) -> list[calibration.Group]:
    return calibration.tenths(sample) if isinstance(sample, BinarySample) else sample.tenths()


def calibration_chart(
    sample: RiskSample, corrected: Curve | None = None, title: str = "Calibration"
) -> Chart:
    curve = corrected or (sample.smooth if isinstance(sample, BinarySample) else sample.curve())
    groups = _tenths(sample)
    top = top_risk([curve.risks[-1], *(group.observed.estimate or 0 for group in groups)])
    return Chart(
        title=title,
        x=Scale(title="Predicted risk", high=top),
        y=Scale(title="Observed rate", high=top),
        series=(
            diagonal(0, top),
            series("Smooth curve", "main", curve.risks, curve.observed, curve.lower, curve.upper),
            estimates(
                "Tenths of patients",
                "points",
                [g.mean_risk for g in groups],
                [g.observed for g in groups],
            ),
        ),
    )


def _spread_chart(sample: RiskSample) -> Chart:
    edges, drawn = np.linspace(0, top_risk(sample.risks), 21), []
    groups: list[tuple[str, Style, Floats]] = [("Everyone", "main", sample.risks)]
    if isinstance(sample, BinarySample):
        groups = [
            ("With the event", "main", sample.risks[sample.events]),
            ("Without it", "other", sample.risks[~sample.events]),
        ]
    for name, style, risks in groups:
        shares = np.histogram(risks, edges)[0] / len(risks)
        drawn.append(series(name, style, np.repeat(edges, 2), [0, *np.repeat(shares, 2), 0]))
    return Chart(
        title="Spread of risks",
        x=Scale(title="Predicted risk", high=edges[-1]),
        y=risk_scale("Share of the group", reach(drawn)),
        series=drawn,
    )


def calibration_section(evaluation: Evaluation, sample: RiskSample) -> Section:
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
            for n, g in enumerate(_tenths(sample), 1)
        ),
    )
    binary = isinstance(sample, BinarySample)
    smooth = (
        "The curve is a lowess smooth with its approximate band."
        if binary
        else "The curve is a Cox model on a spline of the risks, and each point is a Kaplan-Meier "
        "estimate, so that no one who was censored early counts as free of the event."
    )
    keys = [key for key in evaluation.measures if key not in ("auc", "c_index")]
    blocks: list[Block] = [
        Text(text="Does the event happen as often as the risks say? On the dashed line, it does."),
        Charts(charts=(calibration_chart(sample, evaluation.curve), _spread_chart(sample))),
        note(f"{smooth} Checked by {evaluation.method}."),
        measures_table(evaluation, keys),
        heading("Patients grouped by risk"),
        note(predictions_used(evaluation)),
        groups,
    ]
    if isinstance(sample, BinarySample):
        blocks += [heading("Further figures"), figures_table(_further(evaluation, sample))]
    return Section(title="Calibration", blocks=blocks)


def _further(evaluation: Evaluation, sample: BinarySample) -> list[tuple[str, float]]:
    curve = evaluation.curve or sample.smooth
    further = [
        ("Median gap (E50)", curve.e50),
        ("90th centile gap (E90)", curve.e90),
        ("Largest gap (Emax)", curve.emax),
    ]
    if not evaluation.basis.resampled and sample.is_simple:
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
    return further


def roc_chart(samples: Mapping[str, BinarySample]) -> Chart:
    lines = []
    for shade, (name, sample) in enumerate(samples.items()):
        roc = Roc.of(sample)
        some = np.unique(np.linspace(0, len(roc.cuts) - 1, _ROC_POINTS).round().astype(int))
        x, y = [0, *(1 - roc.specificity[some])], [0, *roc.sensitivity[some]]
        lines.append(series(name, "main", x, y, shade=shade))
    return Chart(
        title="ROC curve",
        x=Scale(title="False alarms (1 − specificity)"),
        y=Scale(title="Events caught (sensitivity)"),
        series=(diagonal(0, 1, "Coin toss"), *lines),
    )


def discrimination_section(evaluation: Evaluation, sample: BinarySample) -> Section:
    roc = Roc.of(sample)
    further = [
        ("Average precision", roc.average_precision),
        ("Youden's cut", roc.cuts[roc.youden]),
        ("Sensitivity at that cut", roc.sensitivity[roc.youden]),
        ("Specificity at that cut", roc.specificity[roc.youden]),
    ]
    moved = ", moved to the validated AUC" if evaluation.basis.resampled else ""
    blocks: list[Block] = [
        Text(text="Are patients who have the event given higher risks than those who do not?"),
        Charts(charts=(roc_chart({"Model": sample}),)),
        note(f"{predictions_used(evaluation)} The AUC's interval is DeLong's{moved}."),
        measures_table(evaluation, ["auc"]),
        heading("Further figures"),
        figures_table(further),
        note(
            "Youden's cut was found on these same rows, and takes no account of what a miss or a "
            "false alarm costs. Choose a threshold from the decision curve instead."
        ),
    ]
    return Section(title="Discrimination", blocks=blocks)


def follow_up_section(evaluation: Evaluation, sample: SurvivalSample, time: str) -> Section:
    third = np.quantile(sample.risks, [1 / 3, 2 / 3]).searchsorted(sample.risks)
    groups = np.unique(third)
    names = ["Everyone"] if len(groups) == 1 else ["Lowest third", "Middle third", "Highest third"]
    lines = [
        series(
            names[group], "main", *sample.follow_up.take(third == group).curve(), shade=int(group)
        )
        for group in groups
    ]
    chart = Chart(
        title="Events over time, by predicted risk",
        x=number_scale(time, [0, *(x for one in lines for x in one.x)]),
        y=risk_scale("Had the event (Kaplan-Meier)", reach(lines)),
        series=lines,
    )
    blocks: list[Block] = [
        Text(text="Do patients who are given higher risks have the event sooner?"),
        Charts(charts=(chart,)),
        note(f"{predictions_used(evaluation)} Harrell's C uses all the follow-up."),
        measures_table(evaluation, ["c_index", "auc"]),
    ]
    if evaluation.later_horizons:
        keys = ["auc", "oe_ratio", "brier"]
        blocks += [
            heading("At the other horizons"),
            parts_table("Horizon", "survival", evaluation.later_horizons, keys),
        ]
    return Section(title="Discrimination", blocks=blocks)
