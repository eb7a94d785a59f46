"""A comparison of methods in a table, a chart and a few sentences."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.performance import risks_in
from clinpred_desktop.fitting.comparison import Comparison
from clinpred_desktop.fitting.methods.registry import BASE_RATE
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Charts,
    Format,
    Heading,
    Report,
    Section,
    Series,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.reports.model_facts import JUDGMENT
from clinpred_desktop.reports.plotting import dot_chart, estimates, series
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import capitalised, count, listed, local_time


def verdict(comparison: Comparison) -> str:
    chosen, best = comparison.recommended, comparison.best
    if chosen.recipe.method == BASE_RATE:
        return (
            f"Nothing beats the {'mean' if _kind(comparison) == 'number' else 'base rate'} on "
            "these data: no method's error is "
            "lower by more than chance could explain. The predictors say little, or there are too "
            "few events to tell."
        )
    asks = f"It asks for {count(chosen.inputs, 'input')}."
    if chosen is best:
        return (
            f"{chosen.label} is recommended. It has the least error, and every simpler method is "
            f"worse by more than chance could explain. {asks}"
        )
    gap = comparison.loss_gap(chosen, best).text(_digits(comparison))
    return (
        f"{chosen.label} is recommended: it is the simplest method within noise of the best, which "
        f"is {best.label}. "
        f"Its {_loss_name(comparison)} is higher by {gap}, an interval that takes in 0. {asks}"
    )


def _kind(comparison: Comparison) -> str:
    return comparison.entries[0].recipe.outcome.kind


def _loss_name(comparison: Comparison) -> str:
    return "squared error" if _kind(comparison) == "number" else "Brier score"


def _digits(comparison: Comparison) -> int:
    return 2 if comparison.fitted[0].evaluation.sample.null_loss > 1 else 4


def usual_threshold(comparison: Comparison) -> float | None:
    """About the base rate, where following a model can gain the most."""
    entry = comparison.fitted[0]
    risks = risks_in(entry.evaluation.sample, entry.recipe.outcome.lead)
    if risks is None:
        return None
    rate = risks.rate if isinstance(risks, BinarySample) else risks.observed.estimate or 0.5
    return min(float(number_text(rate, 2)), 0.99)


def comparison_table(comparison: Comparison, threshold: float | None) -> Table:
    """A row for each entry that could be fitted."""
    kind, best = _kind(comparison), comparison.best
    ranking, slope, error = leading(kind)
    name, gaps = (
        measure(kind, ranking).name,
        Format.FOUR_PLACES if _digits(comparison) == 4 else Format.TWO_PLACES,
    )
    headings = [
        Heading(title="Method"),
        Heading(title="Inputs", format=Format.COUNT),
        Heading(title="Apparent", format=Format.THREE_PLACES),
        *with_interval(f"{name}, validated", Format.THREE_PLACES),
        Heading(title="Shrinkage", format=Format.THREE_PLACES),
        *with_interval("Calibration slope", Format.TWO_PLACES),
        *(
            with_interval(f"Net benefit at {threshold_text(threshold)}", Format.THREE_PLACES)
            if threshold
            else []
        ),
        Heading(title=measure(kind, error).name, format=Format.THREE_PLACES),
        *with_interval("Error above the best", gaps),
        *(with_interval("AUC against the best", Format.THREE_PLACES) if kind == "binary" else []),
    ]
    rows = []
    for entry in comparison.fitted:
        validated, apparent = (
            entry.evaluation.measures,
            (entry.evaluation.apparent or {})[ranking].estimate,
        )
        shrinkage = None if apparent is None else apparent - (validated[ranking].estimate or 0)
        benefit = comparison.net_benefit(entry, threshold) if threshold else None
        paired = [comparison.loss_gap(entry, best), comparison.auc_gap(entry, best)]
        rows.append(
            [
                entry.label,
                entry.inputs,
                apparent,
                *cells(validated[ranking]),
                shrinkage,
                *cells(validated[slope]),
                *(cells(benefit) if benefit else ()),
                validated[error].estimate,
                *(cell for gap in paired if gap for cell in cells(gap)),
            ]
        )
    return Table.of(headings, rows)


def comparison_charts(comparison: Comparison) -> tuple[Chart, Chart]:
    kind, entries = _kind(comparison), comparison.fitted
    key, places, names = leading(kind)[0], range(len(entries)), [entry.label for entry in entries]
    name, chosen = measure(kind, key).name, entries.index(comparison.recommended)
    apparent = [(entry.evaluation.apparent or {})[key].estimate or 0 for entry in entries]
    validated = [entry.evaluation.measures[key] for entry in entries]
    gaps = [comparison.loss_gap(entry, comparison.best) for entry in entries]

    def marked(figures: Sequence[Estimate]) -> list[Series]:
        return [
            estimates("Recommended", "chosen", [chosen], [figures[chosen]])
        ] * comparison.finished

    shrinkage = [
        series("Apparent", "rings", places, apparent),
        estimates("Validated", "points", places, validated),
        *marked(validated),
    ]
    paired = [
        series("", "reference", (-1, len(entries)), (0, 0)),
        estimates("", "points", places, gaps),
        *marked(gaps),
    ]
    return (
        dot_chart("Apparent against validated", names, name, shrinkage),
        dot_chart(
            "Error above the best, paired", names, capitalised(_loss_name(comparison)), paired
        ),
    )


def price_table(comparison: Comparison, threshold: float | None) -> Table:
    """What the costly predictors add to each method."""
    pairs, key = comparison.prices(), leading(_kind(comparison))[0]
    gaps = Format.FOUR_PLACES if _digits(comparison) == 4 else Format.TWO_PLACES
    headings = [
        Heading(title="Method"),
        *with_interval(f"Fall in {_loss_name(comparison)}", gaps),
        *with_interval(f"Gain in {measure(_kind(comparison), key).name}", Format.THREE_PLACES),
        *(
            with_interval(f"Net benefit gained at {threshold_text(threshold)}", Format.THREE_PLACES)
            if threshold
            else []
        ),
    ]
    rows = []
    for without, full in pairs:
        gain = (full.evaluation.measures[key].estimate or 0) - (
            without.evaluation.measures[key].estimate or 0
        )
        figures = [
            comparison.loss_gap(without, full),
            comparison.auc_gap(full, without) or Estimate.of(gain),
        ]
        figures += [comparison.benefit_gap(full, without, threshold)] if threshold else []
        rows.append([full.label, *(cell for figure in figures for cell in cells(figure))])
    return Table.of(headings, rows)


def price_sentence(comparison: Comparison) -> str:
    without, full = min(comparison.prices(), key=lambda pair: np.nanmean(pair[1].losses))
    gap, names = comparison.loss_gap(without, full), listed(without.without)
    size = f"the {_loss_name(comparison)} falls by {gap.text(_digits(comparison))}"
    if (gap.lower or 0) > 0:
        return f"Knowing {names} helps: with {full.label}, {size}."
    return f"These data do not show that knowing {names} helps: with {full.label}, {size}."


def failures(comparison: Comparison) -> list[str]:
    return [
        f"{entry.label} could not be fitted. {entry.problem}"
        for entry in comparison.entries
        if entry.problem
    ]


def fairness_note(comparison: Comparison) -> str:
    return (
        f"Every method was judged on the same splits, by {comparison.scheme}, with any tuning "
        "repeated inside each. "
        "Shrinkage is the apparent figure less the validated one. Intervals are approximate."
    )


def comparison_notes(comparison: Comparison) -> list[str]:
    return [*failures(comparison), fairness_note(comparison)]


def comparison_section(comparison: Comparison, threshold: float | None) -> Section:
    blocks: list[Block] = [
        Text(text=verdict(comparison)),
        Charts(charts=comparison_charts(comparison)),
        comparison_table(comparison, threshold),
        *map(note, comparison_notes(comparison)),
    ]
    if comparison.prices():
        blocks += [
            heading("What the costly predictors add"),
            Text(text=price_sentence(comparison)),
            price_table(comparison, threshold),
        ]
    return Section(title="Comparison", blocks=blocks)


def comparison_report(comparison: Comparison, threshold: float | None, source: str) -> Report:
    judged = f". {JUDGMENT}" * comparison.entries[0].recipe.outcome.judgment
    return Report(
        title=f"Methods for {source}",
        label=f"Comparison, {local_time(datetime.now(UTC))}{judged}",
        status=None,
        example=False,
        sections=(comparison_section(comparison, threshold),),
    )
