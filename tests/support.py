"""Where the tests' data are."""

from pathlib import Path

import pytest

from clinpred_desktop.files import RESOURCES

DATA = Path(__file__).parent / "data"
SPREADSHEETS = DATA / "spreadsheets"
# Data that may not be redistributed are read from beside the checkout, if they are there.
_NOT_BUNDLED = Path(__file__).parents[2] / "shared" / "data"


def data_file(name):
    for folder in (RESOURCES / "examples", DATA / "public", DATA / "reference", _NOT_BUNDLED):
        if (folder / name).exists():
            return folder / name
    return pytest.skip(f"{name} may not be redistributed, and there is no copy here")
