"""A nomogram as tables, for working by hand and for screen readers."""

import numpy as np

from clinpred_desktop.reports.content import Cell, Format, Heading, Table
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.rounding import figure_name


def points_table(nomogram: Nomogram) -> Table:
    rows: list[list[Cell]] = []
    for axis in nomogram.axes():
        item = axis.input
        name = f"{item.title}, {axis.caption}" if axis.caption else item.title
        for value in sorted(axis.ticks):
            shown = axis.name_of(value) if axis.names else float(f"{value:.6g}")
            rows.append([name, shown, float(axis.points_at(np.array(value)))])
    value_column = Heading(title="Value", format=Format.FULL)
    points = Heading(title="Points", format=Format.ONE_PLACE)
    return Table.of([Heading(title="Input"), value_column, points], rows)


def totals_table(nomogram: Nomogram) -> Table:
    model = nomogram.model
    risks = sorted({*nomogram.figure_ticks(), *model.thresholds})
    totals = nomogram.total_at(np.array(risks)).tolist()
    return Table.of(
        [
            Heading(title="Band"),
            Heading(title="Total points", format=Format.ONE_PLACE),
            Heading(
                title=figure_name(model),
                format=Format.FULL if model.is_number or model.is_rate else Format.PERCENT,
            ),
        ],
        (
            [model.bands[model.band_index(risk)].name, total, risk]
            for risk, total in zip(risks, totals, strict=True)
        ),
    )
