"""How good some predicted numbers are."""

import numpy as np

from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Charts,
    Format,
    Heading,
    Section,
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
)
from clinpred_desktop.reports.sections.decisions import band_table
from clinpred_desktop.reports.sections.tables import measures_table, predictions_used
from clinpred_desktop.scoring.model import Model


def number_calibration_chart(sample: NumberSample) -> Chart:
    groups = sample.tenths()
    points = estimates(
        "Tenths of patients", "points", [g.predicted for g in groups], [g.observed for g in groups]
    )
    scale = number_scale("Predicted", [*points.x, *reach([points])])
    lines = diagonal(scale.low, scale.high), points
    return Chart(title="Calibration", x=scale, y=scale.replace(title="Observed mean"), series=lines)


def _error_chart(sample: NumberSample) -> Chart:
    errors = sample.values - sample.predicted
    scale = number_scale("Observed less predicted", np.quantile(errors, [0.002, 0.998]))
    counts, edges = np.histogram(errors.clip(scale.low, scale.high), 24, (scale.low, scale.high))
    steps = series(
        "Errors", "main", np.repeat(edges, 2), [0, *np.repeat(counts / len(errors), 2), 0]
    )
    return Chart(
        title="Spread of errors",
        x=scale,
        y=risk_scale("Share of patients", steps.y),
        series=(steps,),
    )


def number_sections(
    model: Model | None, evaluation: Evaluation, sample: NumberSample
) -> list[Section]:
    groups = Table.of(
        [
            Heading(title="Group"),
            *with_interval("Observed mean, 95% interval", Format.TWO_PLACES),
            Heading(title="Predicted", format=Format.TWO_PLACES),
            Heading(title="Patients", format=Format.COUNT),
        ],
        (
            [f"Group {n}", *cells(g.observed), g.predicted, g.rows]
            for n, g in enumerate(sample.tenths(), 1)
        ),
    )
    blocks: list[Block] = [
        Text(text="Are the values as high as predicted? On the dashed line, they are."),
        Charts(charts=(number_calibration_chart(sample), _error_chart(sample))),
        note(predictions_used(evaluation)),
        measures_table(evaluation, evaluation.measures),
        heading("Patients grouped by prediction"),
        groups,
    ]
    if model and model.has_bands:
        blocks += [heading("The model's bands"), band_table(model, evaluation)]
    return [Section(title="Calibration", blocks=blocks)]
