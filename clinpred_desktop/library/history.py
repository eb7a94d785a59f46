"""Every fit, comparison and final test: its recipe and its results, and none of its rows."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue, ValidationError

from clinpred_desktop.files import make_folder, write_atomically
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.provenance import Performance


class Result(Frozen):
    label: str
    performance: Performance


class Run(Frozen):
    at: AwareDatetime
    job: Literal["fit", "comparison", "test"]
    source: str
    data_fingerprint: str
    rows: int
    kind: str  # Of outcome.
    results: tuple[Result, ...] = Field(min_length=1)  # A comparison's recommendation is first.
    versions: dict[str, str]
    # Owned by higher layers, which check them when they use them.
    recipe: dict[str, JsonValue]
    reading: dict[str, JsonValue]
    test_key: str = ""  # Names the rows that a test set was drawn from.
    predictor_digest: str = ""

    @property
    def id(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:8]


class History:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, run: Run) -> None:
        path = make_folder(self._folder) / f"run-{run.at:%Y%m%dT%H%M%S%f}-{run.id}.json"
        write_atomically(path, run.model_dump_json().encode())

    def runs(self) -> list[Run]:
        """The newest first."""
        runs = []
        for path in sorted(self._folder.glob("run-*.json"), reverse=True):
            with suppress(ValidationError, OSError):  # One damaged record must not hide the rest.
                runs.append(Run.model_validate_json(path.read_bytes()))
        return runs

    def find(self, name: str) -> Run | None:
        return next((run for run in self.runs() if run.id == name), None)
