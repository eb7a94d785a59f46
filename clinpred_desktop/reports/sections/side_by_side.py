"""Several models or columns, judged on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.reports.content import (
    Block,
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
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.reports.sections.risks import roc_chart
from clinpred_desktop.reports.verdict import verdict_on
from clinpred_desktop.scoring.estimate import Estimate

_BLANK = Estimate(estimate=None)


@dataclass(frozen=True)
class Rival:
    name: str
    evaluation: Evaluation
    gaps: Mapping[str, Estimate]  # Its figures less those of the first, which has none.

    def gap_name(self, key: str) -> str:
        return (
            "Squared error" if key == "squared_error" else measure(self.evaluation.kind, key).name
        )

    @property
    def reading(self) -> str:
        found = []
        for key, gap in self.gaps.items():
            higher, lower = ("is less accurate", "is more accurate")
            if key != "squared_error":
                higher, lower = ("ranks better", "ranks worse")
            if gap.lower is not None and gap.upper is not None and not gap.lower <= 0 <= gap.upper:
                found.append(higher if gap.lower > 0 else lower)
        return f"It {' and '.join(found)}" if found else "No clear difference"


def side_by_side_section(rivals: Sequence[Rival]) -> Section:
    first, *others = rivals
    kind = first.evaluation.kind
    keys = leading(kind)
    figures = Table.of(
        [
            Heading(title="Model or column"),
            *(
                c
                for key in keys
                for c in with_interval(measure(kind, key).name, Format.THREE_PLACES)
            ),
        ],
        (
            [
                rival.name,
                *(c for key in keys for c in cells(rival.evaluation.measures.get(key, _BLANK))),
            ]
            for rival in rivals
        ),
    )
    compared = list(dict.fromkeys(key for rival in others for key in rival.gaps))
    gaps = Table.of(
        [
            Heading(title="Model or column"),
            *(
                c
                for key in compared
                for c in with_interval(first.gap_name(key), Format.FOUR_PLACES)
            ),
            Heading(title="Beside the first"),
        ],
        (
            [r.name, *(c for key in compared for c in cells(r.gaps.get(key, _BLANK))), r.reading]
            for r in others
        ),
    )
    blocks: list[Block] = [
        Text(text="All are judged on the same rows: those that every one of them can score."),
        figures,
        heading("Verdicts"),
        *(Text(text=f"{r.name}: {verdict_on(r.evaluation).title}.") for r in rivals),
        heading(f"Each less {first.name}"),
        gaps,
        note("The differences are paired, with 95% intervals. A lower squared error is better."),
    ]
    samples = {r.name: s for r in rivals if isinstance(s := r.evaluation.sample, BinarySample)}
    if samples:
        blocks.append(Charts(charts=(roc_chart(samples),)))
    return Section(title="Side by side", blocks=blocks)
