"""Tables of measures, which several sections share."""

from collections.abc import Iterable, Sequence

from clinpred_desktop.evaluation.performance import Evaluation, Part
from clinpred_desktop.reports.content import Format, Heading, Table, cells, with_interval
from clinpred_desktop.reports.measures import measure
from clinpred_desktop.scoring.estimate import Estimate


def interval_name(evaluation: Evaluation) -> str:
    return f"{'approximate' if evaluation.approximate else '95%'} interval"


def predictions_used(evaluation: Evaluation) -> str:
    if evaluation.basis.resampled:
        return "Each patient's figure is from a fit that did not see them (out of fold)."
    return f"These figures are {evaluation.basis}."


def measures_table(evaluation: Evaluation, keys: Iterable[str]) -> Table:
    group = f"{evaluation.basis.capitalize()}, {interval_name(evaluation)}"
    apparent = [evaluation.apparent] if evaluation.apparent else []
    return Table.of(
        [
            Heading(title="Measure"),
            *with_interval(group, Format.THREE_PLACES),
            *(Heading(title="Apparent", format=Format.THREE_PLACES) for _ in apparent),
            Heading(title="How to read it"),
        ],
        (
            [
                measure(evaluation.kind, key).name,
                *cells(evaluation.measures[key]),
                *(one[key].estimate if key in one else None for one in apparent),
                measure(evaluation.kind, key).meaning,
            ]
            for key in keys
        ),
    )


def parts_table(
    title: str, kind: str, parts: Sequence[Part], keys: Sequence[str], counted: str = "Rows"
) -> Table:
    names = [measure(kind, key).name for key in keys]
    blank = Estimate(estimate=None)
    return Table.of(
        [
            Heading(title=title),
            Heading(title=counted, format=Format.COUNT),
            *(column for name in names for column in with_interval(name, Format.THREE_PLACES)),
        ],
        (
            [p.name, p.rows, *(c for key in keys for c in cells(p.measures.get(key, blank)))]
            for p in parts
        ),
    )


def figures_table(figures: Iterable[tuple[str, float]]) -> Table:
    return Table.of(
        [Heading(title="Figure"), Heading(title="Value", format=Format.THREE_PLACES)], figures
    )
