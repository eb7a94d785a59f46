from functools import cache

import pytest

from clinpred_desktop.library import definitions

_load_once = cache(definitions.load)


@pytest.fixture(autouse=True)
def _read_each_file_once(monkeypatch):
    """Every command would otherwise read all thirteen afresh."""
    monkeypatch.setattr(definitions, "load", _load_once)
