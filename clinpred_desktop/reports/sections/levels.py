"""How good the probabilities of several levels are."""

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.levels import EACH_PART, LevelSample
from clinpred_desktop.evaluation.performance import Evaluation, Part
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Charts,
    Format,
    Heading,
    Scale,
    Section,
    Table,
    Text,
    heading,
    in_rows,
    note,
)
from clinpred_desktop.reports.plotting import diagonal, series
from clinpred_desktop.reports.sections.risks import calibration_chart, roc_chart
from clinpred_desktop.reports.sections.tables import parts_table, predictions_used
from clinpred_desktop.scoring.outcomes import LevelsOutcome


def _each_level(outcome: LevelsOutcome, sample: LevelSample) -> dict[str, BinarySample]:
    pairs = zip(outcome.levels, sample.parts[-sample.level_count :], strict=True)
    return {level: part for level, part in pairs if 0 < part.event_count < len(part)}


def levels_calibration_chart(outcome: LevelsOutcome, sample: LevelSample) -> Chart:
    lines = [
        series(level, "main", part.smooth.risks, part.smooth.observed, shade=shade)
        for shade, (level, part) in enumerate(_each_level(outcome, sample).items())
    ]
    scale = Scale(title="Predicted probability")
    return Chart(
        title="Calibration",
        x=scale,
        y=Scale(title="Observed rate"),
        series=(diagonal(0, 1), *lines),
    )


def confusion_table(outcome: LevelsOutcome, sample: LevelSample) -> Table:
    counts = [Heading(title=f"Likeliest: {level}", format=Format.COUNT) for level in outcome.levels]
    rows = zip(outcome.levels, sample.confusion.tolist(), strict=True)
    return Table.of([Heading(title="Level seen"), *counts], ([level, *row] for level, row in rows))


def level_sections(
    outcome: LevelsOutcome, evaluation: Evaluation, sample: LevelSample
) -> list[Section]:
    parts = [
        Part(
            name,
            part.event_count,
            {key: evaluation.measures[f"{key} {index}"] for key in EACH_PART},
        )
        for index, (name, part) in enumerate(zip(outcome.names, sample.parts, strict=True))
    ]
    if sample.ordered:  # Reaching the last level is the same as being at it.
        del parts[sample.level_count - 2]
    each = _each_level(outcome, sample)
    ranking: list[Block] = [
        Text(text="Is each level given more probability in the patients who have it?"),
        Charts(charts=(roc_chart(each),)),
        heading("Each level against the rest"),
        parts_table("Level", "binary", parts, EACH_PART, counted="Rows at it"),
        heading("Confusion matrix"),
        note(
            "Each column is the level that the model found likeliest. "
            f"{predictions_used(evaluation)}"
        ),
        confusion_table(outcome, sample),
    ]
    charts = [
        calibration_chart(part, title=f"{outcome.title}: {level}") for level, part in each.items()
    ]
    calibrated: list[Block] = [
        Text(
            text="Is each level seen as often as its probability says? On the dashed line, it is."
        ),
        note(predictions_used(evaluation)),
        *in_rows(charts),
    ]
    return [
        Section(title="Calibration", blocks=calibrated),
        Section(title="Discrimination", blocks=ranking),
    ]
