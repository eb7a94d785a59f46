"""The public data sets that come with the program."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from clinpred_desktop.files import RESOURCES
from clinpred_desktop.scoring.model import Model

FOLDER = RESOURCES / "examples"


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    about: str
    citation: str
    licence: str
    model_name: str
    recipe: dict[str, Any]
    bands: list[dict[str, Any]]
    external: str = ""  # Another bundled sheet, to validate its model on.

    @property
    def data(self) -> Path:
        return FOLDER / f"{self.key}.csv"


@cache
def examples() -> tuple[Example, ...]:
    entries = tomllib.loads((FOLDER / "examples.toml").read_text(encoding="utf-8"))
    return tuple(Example(key, **entry) for key, entry in entries.items())


def example_at(source: object) -> Example | None:
    path = source.resolve() if isinstance(source, Path) else None
    return next((example for example in examples() if example.data.resolve() == path), None)


def external_sheet(model: Model) -> Path | None:
    """For a model of an example's data."""
    own = (
        e
        for e in examples()
        if model.example and e.external and e.citation in model.provenance.source
    )
    return next((FOLDER / f"{example.external}.csv" for example in own), None)
