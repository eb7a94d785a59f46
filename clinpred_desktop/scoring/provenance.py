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


class Parent(Frozen):
    title: str
    fingerprint: str
    change: str  # Completes "From <title>, by ...".


class WorkedExample(Frozen):
    values: dict[str, str]  # As they would be typed.
    # As printed, so that their digits say how closely they must agree: a risk in percent, for
    # each horizon; a rate; or a number.
    results: tuple[str, ...] = Field(min_length=1)
    bounds: tuple[str, str] | None = None
    score: float | None = None
    origin: str = ""


class Provenance(Frozen):
    created: AwareDatetime
    method: str
    source: str  # The data's file name, or a citation.
    parent: Parent | None = None
    # Of a model that was fitted, or updated, here.
    rows: int = 0
    events: int | None = None
    data_fingerprint: str = ""
    earlier_data: tuple[str, ...] = ()  # The fingerprints of the data behind its parents.
    seed: int = 0
    versions: dict[str, str] = Field(default_factory=dict)
    performance: Performance = Field(default_factory=lambda: Performance(basis="", measures={}))
    # Of a model that was published, typed in or imported.
    specialty: str = ""
    checked: str = ""  # How its numbers were checked, and how far they were not.
    caveats: tuple[str, ...] = ()
    examples: tuple[WorkedExample, ...] = ()
    test: Performance | None = None  # On rows that were held out.
    tuning: str = ""  # What the search chose.
    importance: dict[str, float] = Field(default_factory=dict)  # A forest's, by input.
    dependence: tuple[Dependence, ...] = ()
    notes: tuple[str, ...] = ()
    # Owned by higher layers, which check them when they use them.
    recipe: dict[str, JsonValue] = Field(default_factory=dict)
    reading: dict[str, JsonValue] = Field(default_factory=dict)
