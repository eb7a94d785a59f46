"""A question with its words and bands: all of Build's work except the rows."""

from pathlib import Path

from pydantic import Field, ValidationError

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import make_folder, write_atomically
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.library.examples import Example
from clinpred_desktop.library.history import Run
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.table import Table

_NAME = "unfinished.json"


class Draft(Frozen):
    recipe: Recipe
    reading: Reading = Field(default_factory=Reading)
    name: str = ""
    bands: tuple[Band, ...] = ()
    band_source: str = ""


class Unfinished(Frozen):
    """The rows are not kept: they are read from their own file again."""

    path: str
    layout: Layout
    reading: Reading
    draft: Draft | None


def replayable(origin: Model | Run | Example) -> Draft:
    try:
        if isinstance(origin, Example):
            return Draft(recipe=origin.recipe, name=origin.model_name, bands=origin.bands)
        if isinstance(origin, Run):
            return Draft(recipe=origin.recipe, reading=origin.reading)
        recipe = origin.provenance.recipe | {"outcome": origin.outcome.model_dump(mode="json")}
        return Draft(
            recipe=recipe,
            reading=origin.provenance.reading,
            name=origin.name,
            bands=origin.bands,
            band_source=origin.band_source,
        )
    except ValidationError:
        raise UserError(
            "This has no recipe that can be replayed.", "Build the model afresh."
        ) from None


def without_cells(table: Table, draft: Draft | None) -> Reading:
    """The corrections that may be kept: those that the model itself would hold, and the types."""
    recipe = draft.recipe if draft else None
    used = [recipe.outcome.column, *(p.column for p in recipe.predictors)] if recipe else []
    reading = table.reading
    return reading.lasting(used).replace(kinds=reading.kinds, derived=reading.derived)


def keep_unfinished(folder: Path, work: Unfinished | None) -> None:
    if work is None:
        (folder / _NAME).unlink(missing_ok=True)
    else:
        write_atomically(make_folder(folder) / _NAME, work.model_dump_json().encode())


def unfinished(folder: Path) -> Unfinished | None:
    try:
        return Unfinished.model_validate_json((folder / _NAME).read_bytes())
    except (OSError, ValidationError):
        return None
