import pytest

from clinpred_desktop.cli.main import run
from tests.cli.cohort import READMISSION
from tests.spreadsheets.samples import CLEAN


@pytest.fixture
def model(tmp_path):
    """Where `fit` saves."""
    return tmp_path / "model.clinpred"


@pytest.fixture
def fit(clinpred, model):
    def command(*arguments, fails=False):
        return clinpred("fit", "--resamples", 4, "--out", model, *arguments, fails=fails)

    return command


@pytest.fixture(scope="session")
def readmission(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "readmission.clinpred"
    assert run(["fit", str(CLEAN), *READMISSION, "--resamples", "4", "--out", str(path)]) == 0
    return path
