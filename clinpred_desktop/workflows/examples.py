"""Fitting the bundled examples."""

from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.library.examples import Example
from clinpred_desktop.scoring.model import Band
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.workflows.build import Built, build, prepare


def build_example(example: Example) -> Built:
    table = Table(Sheet(read_grid(example.data, Layout())), Reading())
    built = build(prepare(table, Recipe.model_validate(example.recipe), example))
    return built.finished(example.model_name, [Band(**band) for band in example.bands])
