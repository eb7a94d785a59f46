"""What a command has to say, for people and as JSON."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Output:
    lines: list[str]
    data: dict[str, object]
    warnings: list[str] = field(default_factory=list)
    exit_code: int = 0


Command = Callable[[Namespace], Output]
