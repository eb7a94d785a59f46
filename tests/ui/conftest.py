import shutil

import pytest

from clinpred_desktop.casebook import keys
from clinpred_desktop.workflows.clinic import Clinic
from tests.support import data_file
from tests.ui.driver import User


@pytest.fixture
def user(qtbot, monkeypatch):
    # The least that a casebook accepts. Its own tests use the full strength.
    monkeypatch.setattr(keys, "_MEMORY_KIB", 8192)
    made = User(qtbot, monkeypatch)
    yield made
    made.quit()


@pytest.fixture
def asah(tmp_path):
    """A copy, which the program takes for a clinic's own file."""
    return shutil.copy(data_file("asah.csv"), tmp_path / "our patients.csv")


@pytest.fixture
def clinic_model():
    """The Whickham model as a clinic's own, so that its cases are real ones."""
    library = Clinic().library
    return library.add(library.named("whickham").replace(name="Ours", example=False))


@pytest.fixture
def real_case(clinic_model, user):
    user.restart()
    assess = user.go("Assess")
    user.type(assess.patient, "ZX-90417")
    user.fill_in(assess, age="50", smoker="Yes")
    return assess
