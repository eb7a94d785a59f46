import json
import shutil

import joblib
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from clinpred_desktop.files import RESOURCES
from tests.library.pipelines import FIXTURES

OLD = FIXTURES / "1.3.2"
EXPECTED = json.loads((OLD / "predictions.json").read_text())
DEATH = ["--event", "died", "--happens", "die"]


@pytest.mark.parametrize(
    ("name", "words", "key"),
    [
        ("logistic", DEATH, "died"),
        ("forest", DEATH, "died"),
        ("linear", ["--measures", "stay"], "value"),
        ("forest-number", ["--measures", "stay"], "value"),
        ("multinomial", ["--measures", "destination"], "rehab"),
        ("forest-classes", ["--measures", "destination"], "rehab"),
    ],
)
def test_imported_model_scores_a_sheet_with_blanks(clinpred, tmp_path, name, words, key):
    clinpred("import", OLD / f"{name}.joblib", "--name", "Theirs", "--range", "falls=0:5", *words)
    out = tmp_path / "scored.csv"
    done = clinpred("score", "Theirs", "--cases", OLD / "cases.csv", "--out", out)
    assert done["rows_scored"] == 40
    columns = pd.read_csv(out).select_dtypes("number").T.to_numpy().tolist()
    assert pytest.approx(EXPECTED[name][key], abs=1e-9) in columns


def test_it_asks_for_what_the_file_does_not_say(clinpred):
    command = ["import", OLD / "logistic.joblib", "--name", "Theirs"]
    assert "“died” and “lived”. Say what it is with --event" in clinpred(*command, fails=True)
    assert "--range falls=LOW:HIGH" in clinpred(*command, *DEATH, fails=True)
    assert "no column “sex”" in clinpred(*command, *DEATH, "--label", "sex=Sex", fails=True)
    assert "Leave out --measures" in clinpred(*command, "--measures", "stay", fails=True)
    assert "clinpred import" in clinpred("score", OLD / "logistic.joblib", fails=True)


def test_unnamed_columns_can_be_named(clinpred, tmp_path, home):
    theirs, out = tmp_path / "bare.joblib.gz", tmp_path / "bare.clinpred"
    # It is exactly 1 + 2 * x1 + 3 * x2.
    joblib.dump(LinearRegression().fit([[0, 0], [1, 0], [0, 1]], [1, 3, 4]), theirs)
    words = ["--name", "Stay", "--measures", "stay", "--unit", "outcome=days", "--unit", "x2=mg"]
    words += ["--rename", "x1=age", "--range", "age=0:90", "--range", "x2=-5:5"]
    assert clinpred("import", theirs, *words, "--out", out)["inputs"] == ["age", "x2"]
    value = clinpred("score", out, "age=10", "x2=2 mg")["value"]
    assert value == {"estimate": pytest.approx(27), "lower": None, "upper": None}
    assert not list(home.rglob("*.clinpred"))


def test_definition_and_model_file_are_added_to_the_library(clinpred, tmp_path):
    definition = shutil.copy(RESOURCES / "published" / "phq-9.toml", tmp_path)
    text = (tmp_path / "phq-9.toml").read_text("utf-8").replace('name = "', 'name = "Our ', 1)
    (tmp_path / "phq-9.toml").write_text(text, "utf-8")
    written = clinpred("import", definition, "--out", tmp_path / "ours.clinpred")
    added = clinpred("import", tmp_path / "ours.clinpred")
    assert added["fingerprint"] == written["fingerprint"]
    assert added["fingerprint"] in [model["fingerprint"] for model in clinpred("models")["models"]]
    assert "Leave out --name" in clinpred("import", definition, "--name", "Other", fails=True)
