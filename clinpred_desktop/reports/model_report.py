"""The report on a model: from its own fit, or from validating it on another sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.evaluation.thresholds import EACH_PERCENT, at_thresholds, in_bands
from clinpred_desktop.fitting.fit import versions
from clinpred_desktop.reports import model_sections, performance_sections
from clinpred_desktop.reports.content import (
    Block,
    Charts,
    Facts,
    Format,
    Heading,
    Report,
    Section,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.model_facts import INTENDED_USE, model_facts
from clinpred_desktop.reports.plain_words import BASES, reading
from clinpred_desktop.scoring.model import Model, Status
from clinpred_desktop.scoring.rounding import band_span
from clinpred_desktop.wording import local_time


@dataclass(frozen=True)
class DataUsed:
    """Where the rows came from, and what became of each."""

    source: str
    fingerprint: str
    flow: Sequence[tuple[str, int, str]]  # A step, its count of rows, and which rows.
    notes: Sequence[str]
    changes: Sequence[str]


def build_report(
    model: Model | None,
    status: Status | None,
    evaluation: Evaluation,
    data: DataUsed,
    warnings: Sequence[str],
    thresholds: Sequence[float] = (),
) -> Report:
    """With no model, it is a report on a ready-made column of risks."""
    own = model.thresholds if model else ()
    rows = at_thresholds(evaluation.sample, sorted({*EACH_PERCENT, *thresholds, *own}))
    decisions: list[Block] = [
        Text(
            text="Is following the model better than acting on everyone, or on no one? Net benefit "
            "is the events caught for each patient, less the false alarms weighted by the odds of "
            "the threshold. The highest line at your threshold is the best policy."
        ),
        Charts(charts=(performance_sections.decision_chart(rows),)),
    ]
    if model:
        decisions += [heading("The model's bands"), band_table(model, evaluation)]
    sections = [
        _summary(model, evaluation, data, warnings),
        performance_sections.calibration_section(evaluation),
        performance_sections.discrimination_section(evaluation),
        Section(title="Decisions", blocks=decisions),
        performance_sections.threshold_section(evaluation, rows),
    ]
    if model:
        sections.append(model_sections.model_section(model))
    if model and model.inputs:
        sections.append(model_sections.nomogram_section(model))
    sections.append(_provenance(model, evaluation, data))
    return Report(
        title=model.title if model else f"Risks in {data.source}",
        label=f"{BASES[evaluation.basis]}, {local_time(datetime.now(UTC))}",
        status=status,
        example=model is not None and model.example,
        sections=sections,
    )


def band_table(model: Model, evaluation: Evaluation) -> Table:
    return Table.of(
        [
            Heading(title="Band"),
            Heading(title="Patients", format=Format.COUNT),
            Heading(title="Events", format=Format.COUNT),
            *with_interval("Observed rate", Format.PERCENT),
            *with_interval("Likelihood ratio", Format.TWO_PLACES),
        ],
        (
            [
                f"{model.bands[index].name} ({band_span(model, index)})",
                *(band.events + band.non_events, band.events),
                *cells(band.observed),
                *cells(band.likelihood_ratio),
            ]
            for index, band in enumerate(in_bands(evaluation.sample, model.thresholds))
        ),
    )


def _summary(
    model: Model | None,
    evaluation: Evaluation,
    data: DataUsed,
    warnings: Sequence[str],
) -> Section:
    sample = evaluation.sample
    facts = model_facts(model)[:3] if model else []
    facts += [
        (
            "Checked on",
            f"{len(sample):,} rows with {sample.event_count:,} events "
            f"({sample.event_count / len(sample):.1%}), from {data.source}",
        ),
        ("Checked by", f"{BASES[evaluation.basis]}: {evaluation.method}"),
    ]
    notes = list(evaluation.notes)
    if evaluation.basis is Basis.INTERNAL:
        notes.append("These figures are for patients like the ones that it was built on.")
    if evaluation.basis is Basis.EXTERNAL:
        notes.append("These figures take it that none of these patients helped to build the model.")
    names = ["AUC", *performance_sections.CALIBRATION]
    blocks: list[Block] = [
        Facts(items=facts),
        heading("In plain words"),
        *(Text(text=sentence) for sentence in reading(evaluation)),
        *([heading("Cautions")] if warnings else []),
        *(Text(text=caution, style="warning") for caution in warnings),
        heading("The figures"),
        performance_sections.measures_table(evaluation, names),
        *(note(text) for text in [*notes, INTENDED_USE]),
    ]
    return Section(title="Summary", blocks=blocks)


def _provenance(model: Model | None, evaluation: Evaluation, data: DataUsed) -> Section:
    facts = [("Data", data.source), ("Data fingerprint", data.fingerprint)]
    if model:
        facts += [("Model fingerprint", model.fingerprint), ("Seed", str(model.provenance.seed))]
        facts.append(("Fitted with", _versions(model.provenance.versions)))
    facts += [("Validation", evaluation.method), ("Report made with", _versions(versions()))]
    changes = [
        heading("Cells that were read as something else"),
        *(Text(text=change) for change in data.changes),
    ]
    headings = [Heading(title="Step"), Heading(title="Rows", format=Format.COUNT)]
    blocks: list[Block] = [
        heading("What became of each row"),
        Table.of([*headings, Heading(title="Which, as the sheet numbers them")], data.flow),
        *(note(text) for text in data.notes),
        *(change.replace(quotes_cells=True) for change in changes if data.changes),
        heading("For repeating this work"),
        Facts(items=facts),
    ]
    return Section(title="Provenance", blocks=blocks)


def _versions(found: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in found.items())
