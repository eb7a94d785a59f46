"""The report on a model: from its own fit, or from validating it on another sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.levels import LevelSample
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Basis, Evaluation, risks_in
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.fitting.fit import versions
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Evidence,
    Facts,
    Report,
    Section,
    Text,
    heading,
    note,
)
from clinpred_desktop.reports.model_facts import INTENDED_USE, outcome_facts, rows_text
from clinpred_desktop.reports.plain_words import BASES, reading
from clinpred_desktop.reports.sections.decisions import decision_sections
from clinpred_desktop.reports.sections.effects import effects_section
from clinpred_desktop.reports.sections.equation import model_section, nomogram_section
from clinpred_desktop.reports.sections.levels import level_sections, levels_calibration_chart
from clinpred_desktop.reports.sections.numbers import number_calibration_chart, number_sections
from clinpred_desktop.reports.sections.risks import (
    calibration_chart,
    calibration_section,
    discrimination_section,
    follow_up_section,
)
from clinpred_desktop.reports.sections.tables import measures_table
from clinpred_desktop.reports.verdict import Verdict
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import LevelsOutcome, SurvivalOutcome
from clinpred_desktop.scoring.status import Status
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
    further: Sequence[Section] = (),
    verdict: Verdict | None = None,
) -> Report:
    """With no model, it is a report on a ready-made column of risks."""
    sections = [
        _summary(model, evaluation, data, warnings, verdict),
        *performance_sections(model, evaluation),
    ]
    risks = risks_in(evaluation.sample, model.outcome.lead if model else 0)
    if risks is not None:
        sections += decision_sections(model, evaluation, risks, thresholds)
    sections += further
    if model:
        sections.append(model_section(model))
    if model and model.inputs:
        # An imported forest does not say what it relies on.
        described = model.predictor.kind != "forest" or model.provenance.importance
        sections += [effects_section(model)] if described else []
        sections += filter(None, [nomogram_section(model)])
    return Report(
        title=model.title if model else f"Risks in {data.source}",
        label=f"{BASES[evaluation.basis]}, {local_time(datetime.now(UTC))}",
        status=status,
        example=model is not None and model.example,
        sections=[*sections, provenance_section(model, evaluation, data)],
        evidence=Evidence(
            basis=evaluation.basis,
            rows=len(evaluation.sample),
            checked_on=f"{checked_on(evaluation)}, from {data.source}",
            measures=evaluation.headline,
            verdict=verdict.title if verdict else "",
        ),
    )


def performance_sections(model: Model | None, evaluation: Evaluation) -> list[Section]:
    sample = evaluation.sample
    if isinstance(sample, NumberSample):
        return number_sections(model, evaluation, sample)
    if isinstance(sample, BinarySample):
        return [calibration_section(evaluation, sample), discrimination_section(evaluation, sample)]
    outcome = model and model.outcome
    if isinstance(sample, LevelSample):
        assert isinstance(outcome, LevelsOutcome)
        return level_sections(outcome, evaluation, sample)
    time = (
        f"{outcome.time} ({outcome.unit})".removesuffix(" ()")
        if isinstance(outcome, SurvivalOutcome)
        else "Time"
    )
    return [calibration_section(evaluation, sample), follow_up_section(evaluation, sample, time)]


def leading_chart(model: Model, evaluation: Evaluation) -> Chart:
    """Of calibration."""
    sample = evaluation.sample
    if isinstance(sample, NumberSample):
        return number_calibration_chart(sample)
    if isinstance(sample, LevelSample):
        assert isinstance(model.outcome, LevelsOutcome)
        return levels_calibration_chart(model.outcome, sample)
    return calibration_chart(sample, evaluation.curve)


def checked_on(evaluation: Evaluation) -> str:
    sample = evaluation.sample
    if isinstance(sample, SurvivalSample):
        return f"{rows_text(len(sample), int(sample.had_event.sum()))} by the horizon"
    return rows_text(len(sample), sample.event_count if isinstance(sample, BinarySample) else None)


_STANDING = {
    Basis.INTERNAL: "These figures are for patients like the ones that it was built on.",
    Basis.EXTERNAL: "These figures take it that none of these patients helped to build the model.",
}


def _summary(
    model: Model | None,
    evaluation: Evaluation,
    data: DataUsed,
    warnings: Sequence[str],
    verdict: Verdict | None,
) -> Section:
    facts = outcome_facts(model) if model else []
    facts += [
        ("Checked on", f"{checked_on(evaluation)}, from {data.source}"),
        ("Checked by", f"{BASES[evaluation.basis]}: {evaluation.method}"),
    ]
    notes = [
        *evaluation.notes,
        _STANDING.get(evaluation.basis),
        verdict and verdict.rules,
        INTENDED_USE,
    ]
    blocks: list[Block] = [
        *(verdict.blocks if verdict else []),
        Facts(items=facts),
        heading("In plain words"),
        *(Text(text=sentence) for sentence in reading(evaluation)),
        *([heading("Cautions")] if warnings else []),
        *(Text(text=caution, style="warning") for caution in warnings),
        heading("The figures"),
        measures_table(evaluation, evaluation.headline),
        *(note(text) for text in notes if text),
    ]
    return Section(title="Summary", blocks=blocks)


def provenance_section(model: Model | None, evaluation: Evaluation, data: DataUsed) -> Section:
    facts = [("Data", data.source), ("Data fingerprint", data.fingerprint)]
    if model:
        facts.append(("Model fingerprint", model.fingerprint))
    if model and model.provenance.versions:
        facts.append(("Seed", str(model.provenance.seed)))
        facts.append(("Fitted with", _versions(model.provenance.versions)))
    facts += [("Validation", evaluation.method), ("Report made with", _versions(versions()))]
    changes = [
        heading("Cells that were read as something else"),
        *(Text(text=change) for change in data.changes),
    ]
    blocks: list[Block] = [
        *(change.replace(quotes_cells=True) for change in changes if data.changes),
        heading("For repeating this work"),
        Facts(items=facts),
    ]
    return Section(title="Provenance", blocks=blocks)


def _versions(found: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in found.items())
