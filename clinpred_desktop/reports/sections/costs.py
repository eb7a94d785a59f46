"""What the errors cost at the thresholds in use, and how often a flag is right."""

from collections.abc import Sequence

from clinpred_desktop.evaluation.consequences import event_rate, expected_cost
from clinpred_desktop.evaluation.cuts import Cuts, weight_of
from clinpred_desktop.evaluation.performance import Evaluation, RiskSample
from clinpred_desktop.reports import threshold_charts as charts
from clinpred_desktop.reports.content import (
    Block,
    Charts,
    Format,
    Heading,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.sections.tables import interval_name
from clinpred_desktop.scoring.rounding import threshold_text


def cost_blocks(
    evaluation: Evaluation, sample: RiskSample, rows: charts.Rows, in_use: Sequence[float]
) -> list[Block]:
    """The first threshold `in_use` is marked. With none, the one nearest the base rate is."""
    cuts = Cuts.of(sample)
    if not 0 < cuts.rate < 1 - 1e-12:
        return []
    by_threshold = {row.threshold: row for row in rows}
    wanted = in_use or [min(by_threshold, key=lambda threshold: abs(threshold - cuts.rate))]
    at = by_threshold[wanted[0]]
    about = (
        "Expected cost counts each miss as 1, and each false alarm as the odds of the threshold. "
        f"The dots are at {threshold_text(at.threshold)}, which says that "
        f"{charts.exchange_text(at.threshold)}; the cost curve keeps that weight throughout. "
        "If it dips well below its dot, the risks may need recalibrating."
    )
    end = max(at.threshold, charts.shown_rows(rows)[-1].threshold)
    cost = charts.cost_chart([row for row in rows if row.threshold <= end], at)
    precision = charts.precision_chart(sample, cuts)
    precision = charts.marked(precision, at.sensitivity.estimate, at.ppv.estimate)
    rate, places = event_rate(at), Format.THREE_PLACES
    table = Table.of(
        [
            Heading(title="Threshold", format=Format.PERCENT),
            *with_interval(f"Cost for each patient, {interval_name(evaluation)}", places),
            Heading(title="Acting on everyone", format=places),
            Heading(title="Acting on no one", format=places),
        ],
        (
            [t, *cells(expected_cost(sample, by_threshold[t])), weight_of(t) * (1 - rate), rate]
            for t in sorted(set(wanted))
        ),
    )
    return [
        heading("Expected cost, precision and recall"),
        Text(text=about),
        Charts(charts=(cost, precision)),
        table,
        note("Precision is the PPV, and recall is the sensitivity. A lower cost is better."),
    ]
