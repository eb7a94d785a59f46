"""Fitting the bundled examples."""

from clinpred_desktop.library.examples import Example
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.workflows.build import Built, build
from clinpred_desktop.workflows.drafts import replayable
from clinpred_desktop.workflows.preparing import prepare


def build_example(example: Example) -> Built:
    table, draft = Table(Sheet(read_grid(example.data, Layout())), Reading()), replayable(example)
    return build(prepare(table, draft.recipe, example)).finished(draft.name, draft.bands)
