"""What a command has to say, for people and as JSON."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from clinpred_desktop.reports.measures import measure
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class Output:
    lines: list[str]
    data: dict[str, object]
    warnings: list[str] = field(default_factory=list)
    exit_code: int = 0


Command = Callable[[Namespace], Output]


def measure_lines(kind: str, measures: Mapping[str, Estimate]) -> list[str]:
    return [
        f"  {measure(kind, key).name} {measure(kind, key).text(f)}" for key, f in measures.items()
    ]


def as_json(figures: Mapping[str, Estimate]) -> dict[str, object]:
    return {key: figure.model_dump() for key, figure in figures.items()}


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
