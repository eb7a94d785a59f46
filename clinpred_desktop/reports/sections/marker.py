"""How well a raw score or marker tells patients apart."""

from collections.abc import Sequence

from clinpred_desktop.evaluation.markers import Marker
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.reports.content import (
    Block,
    Charts,
    Facts,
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
from clinpred_desktop.reports.model_report import checked_on
from clinpred_desktop.reports.sections.risks import roc_chart
from clinpred_desktop.reports.sections.tables import measures_table
from clinpred_desktop.reports.verdict import Verdict
from clinpred_desktop.values import number_text


def marker_sections(
    name: str, marker: Marker, evaluation: Evaluation, verdict: Verdict, warnings: Sequence[str]
) -> list[Section]:
    side = "Higher" if marker.sign > 0 else "Lower"
    facts = [
        ("Checked on", checked_on(evaluation)),
        ("Direction", f"{side} values of {name} were said to point to the event"),
        (
            "Youden's cut",
            f"{number_text(marker.youden, 8)} {marker.rule}, found on these same rows",
        ),
    ]
    summary: list[Block] = [
        *verdict.blocks,
        Facts(items=facts),
        *(Text(text=caution, style="warning") for caution in warnings),
        measures_table(evaluation, ["auc"]),
        Charts(charts=(roc_chart({name: marker.sample}),)),
        heading("Likelihood ratios by band"),
        _bands(marker),
        note(verdict.rules),
    ]
    about = f"A value of the cut-off {marker.rule} is flagged. Intervals are 95%."
    return [
        Section(title="Summary", blocks=summary),
        Section(title="Cut-offs", blocks=(note(about), _cuts(marker))),
    ]


def _bands(marker: Marker) -> Table:
    return Table.of(
        [
            Heading(title="Band"),
            Heading(title="Events", format=Format.COUNT),
            Heading(title="No event", format=Format.COUNT),
            *with_interval("Observed rate", Format.PERCENT),
            *with_interval("Likelihood ratio", Format.TWO_PLACES),
        ],
        (
            [name, b.events, b.non_events, *cells(b.observed), *cells(b.likelihood_ratio)]
            for name, b in marker.bands().items()
        ),
    )


def _cuts(marker: Marker) -> Table:
    counts = ("Caught (TP)", "False alarm (FP)", "Missed (FN)", "Cleared (TN)")
    shares = ("Sensitivity", "Specificity", "PPV", "NPV")
    ratios = ("Positive likelihood ratio", "Negative likelihood ratio")
    headings = [
        Heading(title="Cut-off", format=Format.FULL),
        *(Heading(title=title, format=Format.COUNT, group="Patients") for title in counts),
        *(column for group in shares for column in with_interval(group, Format.PERCENT)),
        *(column for group in ratios for column in with_interval(group, Format.TWO_PLACES)),
    ]
    rows = []
    for r in marker.at_cuts(spread=True):
        figures = r.sensitivity, r.specificity, r.ppv, r.npv, r.lr_positive, r.lr_negative
        rows.append([r.threshold, r.tp, r.fp, r.fn, r.tn, *(c for f in figures for c in cells(f))])
    return Table.of(headings, rows)
