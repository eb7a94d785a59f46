import json
import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the real data folder, or another test's."""
    monkeypatch.setenv("CLINPRED_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def qapp_args():
    return ["clinpred", "-style", "Fusion"]


@pytest.fixture(scope="session", autouse=True)
def _application(qapp):
    """The window's application must exist before a report starts a windowless one."""


@pytest.fixture
def clinpred(capsys):
    """Runs a command with --json. Gives its result, or with `fails`, its one message."""
    from clinpred_desktop.cli.main import run

    def command(*arguments, fails=False):
        code = run([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        assert code == (2 if fails else 0), err or out
        return err if fails else json.loads(out)

    return command
