"""Where a model came from, and what its own data showed of it. No result depends on this."""

from pydantic import AwareDatetime, Field, JsonValue

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.estimate import Estimate


class Performance(Frozen):
    """The headline figures of the model's own internal validation."""

    basis: str
    measures: dict[str, Estimate]


class Dependence(Frozen):
    """A forest's figures, averaged over patients, as one input is moved across its range."""

    input: str
    values: tuple[float, ...] = Field(min_length=2)
    figures: tuple[tuple[float, ...], ...]  # For each value, every one of the outcome's figures.
    held: tuple[str, float] | None = None  # A second input, and the value that it was held at.


class Provenance(Frozen):
    created: AwareDatetime
    method: str
    source: str  # The data's file name, or the citation of a bundled example.
    rows: int
    events: int | None
    data_fingerprint: str
    seed: int
    versions: dict[str, str]
    performance: Performance
    test: Performance | None = None  # On rows that were held out.
    tuning: str = ""  # What the search chose.
    importance: dict[str, float] = Field(default_factory=dict)  # A forest's, by input.
    dependence: tuple[Dependence, ...] = ()
    notes: tuple[str, ...] = ()
    # Owned by higher layers, which check them when they use them.
    recipe: dict[str, JsonValue] = Field(default_factory=dict)
    reading: dict[str, JsonValue] = Field(default_factory=dict)
