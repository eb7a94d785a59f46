"""What follows from acting on a model: at each threshold, and in each of its bands."""

import math
from collections.abc import Sequence
from dataclasses import replace

from clinpred_desktop.evaluation import survival_decisions, thresholds
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.levels import LevelSample
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import (
    AtAnyThreshold,
    Evaluation,
    RiskSample,
    at_each,
    risks_in,
)
from clinpred_desktop.reports.content import (
    Block,
    Cell,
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
from clinpred_desktop.reports.sections.costs import cost_blocks
from clinpred_desktop.reports.sections.tables import predictions_used
from clinpred_desktop.reports.threshold_charts import decision_chart, shown_rows
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import band_title


def risk_thresholds(model: Model | None) -> tuple[float, ...]:
    """A rate's are turned into risks within one year."""
    if model is None:
        return ()
    return tuple(-math.expm1(-t / 100) if model.is_rate else t for t in model.thresholds)


def decision_sections(
    model: Model | None, evaluation: Evaluation, sample: RiskSample, chosen: Sequence[float]
) -> list[Section]:
    own = risk_thresholds(model)
    rows = at_each(sample, sorted({*thresholds.EACH_PERCENT, *chosen, *own}))
    about = (
        "Is following the model better than acting on everyone, or on no one? Net benefit is the "
        "events caught for each patient, less the false alarms weighted by the odds of the "
        "threshold. The highest line at your threshold is the best policy."
    )
    if model and model.outcome.kind != "binary":
        about += f" Here the event is to {model.outcome.phrase}."
    blocks: list[Block] = [Text(text=about), Charts(charts=(decision_chart(shown_rows(rows)),))]
    blocks += cost_blocks(evaluation, sample, rows, [*chosen, *own])
    if model and model.has_bands:
        blocks += [heading("The model's bands"), band_table(model, evaluation)]
    return [Section(title="Decisions", blocks=blocks), _threshold_section(evaluation, rows)]


def _threshold_section(evaluation: Evaluation, rows: Sequence[AtAnyThreshold]) -> Section:
    whole = all(round(100 * row.threshold, 9) % 1 == 0 for row in rows)
    # With censoring, no one can be counted as a false alarm or as cleared.
    counted = isinstance(rows[0], thresholds.AtThreshold)
    counts = ("Caught (TP)", "False alarm (FP)", "Missed (FN)", "Cleared (TN)") * counted
    shares = ("Share flagged", "Sensitivity", "Specificity", "PPV", "NPV")
    ratios = ("Positive likelihood ratio", "Negative likelihood ratio") * counted
    headings = [
        Heading(title="Threshold", format=Format.WHOLE_PERCENT if whole else Format.PERCENT),
        *(Heading(title=title, format=Format.COUNT, group="Patients") for title in counts),
        *(column for group in shares for column in with_interval(group, Format.PERCENT)),
        *(column for group in ratios for column in with_interval(group, Format.TWO_PLACES)),
        *with_interval("Net benefit", Format.THREE_PLACES),
        Heading(title="Net benefit of all", format=Format.THREE_PLACES),
        Heading(title="Actions avoided", format=Format.THREE_PLACES),
        *[
            Heading(title="Accuracy", format=Format.PERCENT),
            Heading(title="F1", format=Format.THREE_PLACES),
        ]
        * counted,
    ]
    body = []
    for r in rows:
        figures = [r.flagged, r.sensitivity, r.specificity, r.ppv, r.npv]
        first, last = [r.threshold], [r.treat_all, r.interventions_avoided]
        if isinstance(r, thresholds.AtThreshold):
            first += [r.tp, r.fp, r.fn, r.tn]
            figures += [r.lr_positive, r.lr_negative]
            last += [r.accuracy, r.f1]
        body.append(
            [*first, *(c for figure in [*figures, r.net_benefit] for c in cells(figure)), *last]
        )
    about = (
        f"A risk at or above the threshold is flagged. {predictions_used(evaluation)} Intervals "
        f"are {'approximate' if evaluation.basis.resampled else '95%'}; a blank is undefined."
    )
    if isinstance(evaluation.sample, BinarySample) and evaluation.sample.base_rate:
        about += " Counts are the sample's own; shares and net benefit are at the true base rate."
    return Section(title="Thresholds", blocks=(note(about), Table.of(headings, body)))


def band_table(model: Model, evaluation: Evaluation) -> Table:
    sample, cuts = evaluation.sample, model.thresholds
    if evaluation.bands is not None and not isinstance(sample, LevelSample):
        # Each row's band stands in for its prediction, to be cut between the whole numbers.
        places, cuts = evaluation.bands.astype(float), tuple(range(1, len(model.bands)))
        if isinstance(sample, NumberSample):
            sample = replace(sample, predicted=places)
        else:
            sample = replace(sample, risks=places)
    risks = risks_in(sample, model.outcome.lead)
    events = [
        Heading(title="Events", format=Format.COUNT),
        *with_interval("Observed rate", Format.PERCENT),
    ]
    rows: list[list[Cell]]
    if isinstance(risks, BinarySample):
        headings = events + with_interval("Likelihood ratio", Format.TWO_PLACES)
        rows = [
            [b.events + b.non_events, b.events, *cells(b.observed), *cells(b.likelihood_ratio)]
            for b in thresholds.in_bands(risks, cuts)
        ]
    elif risks is not None:
        headings = events
        rows = [
            [b.rows, b.events, *cells(b.observed)] for b in survival_decisions.in_bands(risks, cuts)
        ]
    elif isinstance(sample, NumberSample):
        headings = with_interval("Observed mean", Format.TWO_PLACES)
        rows = [[size, *cells(mean)] for size, mean in sample.in_bands(cuts)]
    else:
        assert isinstance(sample, LevelSample)
        headings = with_interval("Really at that level", Format.PERCENT)
        chosen = [sample.likeliest == level for level in range(sample.level_count)]
        rows = [
            [int(c.sum()), *cells(part.observed(c))]
            for c, part in zip(chosen, sample.parts, strict=True)
        ]
    titles = [
        band.name if model.band_rules else band_title(model, index)
        for index, band in enumerate(model.bands)
    ]
    return Table.of(
        [Heading(title="Band"), Heading(title="Patients", format=Format.COUNT), *headings],
        ([title, *row] for title, row in zip(titles, rows, strict=True)),
    )
