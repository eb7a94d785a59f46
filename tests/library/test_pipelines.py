"""Every expected figure here is scikit-learn's own prediction."""

import io
import json
import pickle
import subprocess
import sys
import zlib

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.pipelines import reader
from clinpred_desktop.library.pipelines.description import Description, InputWords, described
from clinpred_desktop.library.pipelines.pipeline import from_bytes
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.workflows.assess import assess
from tests.library.pipelines import FIXTURES, fitted, patients, predictions, prepared, recipes

OLD = FIXTURES / "1.3.2"
OLD_PREDICTIONS = json.loads((OLD / "predictions.json").read_text())


def dumped(estimator, **options):
    buffer = io.BytesIO()
    joblib.dump(estimator, buffer, **options)
    return buffer.getvalue()


def converted(data, event="died"):
    pipeline = from_bytes(data, "theirs.joblib")
    ranges = {s.name: InputWords(usual=(0, 100)) for s in pipeline.sources if not s.usual}
    return described(pipeline, Description("Theirs", "die", event, inputs=ranges))


def assert_agrees(model, frame, expected):
    cases = {
        item.name: np.array(
            [np.nan if pd.isna(x) else item.parse(str(x)) for x in frame[item.name]]
        )
        for item in model.inputs
    }
    figures, outcome = model.figures(cases), model.outcome
    names = getattr(outcome, "levels", None) or getattr(outcome, "events", ["value"])
    for at, name in enumerate(names):
        np.testing.assert_allclose(figures.estimate[:, at], expected[name], rtol=0, atol=1e-9)
    assert np.isnan(figures.lower).all()


@pytest.mark.parametrize("name", recipes())
def test_current_pipeline_gives_its_predictions(name):
    outcome, estimator = recipes()[name]
    data, (cases, _) = dumped(fitted(estimator, outcome)), patients(500, seed=3)
    for event in ("died", "lived"):
        assert_agrees(converted(data, event), cases, predictions(estimator, cases))


@pytest.mark.parametrize("name", OLD_PREDICTIONS)
def test_older_pipeline_gives_its_predictions(name):
    model = converted((OLD / f"{name}.joblib").read_bytes())
    assert_agrees(model, pd.read_csv(OLD / "cases.csv"), OLD_PREDICTIONS[name])


def test_every_packing_gives_the_same_model():
    estimator = fitted(recipes()["forest"][1])
    files = [dumped(estimator, compress=way) for way in ("zlib", "gzip", "bz2", "xz", "lzma")]
    files += [pickle.dumps(estimator, protocol) for protocol in (2, 3, 4, 5)]
    expected = converted(dumped(estimator)).fingerprint
    assert [converted(data).fingerprint for data in files] == [expected] * len(files)


@pytest.mark.parametrize("scaler", [None, StandardScaler(), RobustScaler(), MinMaxScaler((-1, 1))])
def test_value_exactly_on_a_cut_goes_the_same_way(scaler):
    # Fitted on even tenths, so every cut is at an odd one, give or take rounding.
    x, noise = np.arange(0, 400, 2)[:, None] / 10, np.random.default_rng(0).normal(size=200)
    estimator = make_pipeline(scaler, RandomForestRegressor(5, random_state=0)).fit(x, noise)
    odd = np.arange(1, 400, 2) / 10
    expected = predictions(estimator, odd[:, None])
    assert_agrees(converted(dumped(estimator)), {"x1": odd}, expected)


def test_stand_in_that_the_encoder_never_saw_has_no_dummy():
    wards = pd.DataFrame({"ward": ["A", "B", "B", "A"]})
    estimator = make_pipeline(
        SimpleImputer(strategy="constant", fill_value="other"),
        OneHotEncoder(handle_unknown="ignore"),
        LinearRegression(),
    ).fit(wards, [1, 5, 6, 2])
    cases = pd.DataFrame({"ward": ["A", np.nan, "B"]})
    assert_agrees(converted(dumped(estimator)), cases, predictions(estimator, cases))


def test_blank_with_no_imputer_gives_no_figure():
    estimator = fitted(RandomForestRegressor(3, random_state=0), "number", ["age", "falls"])
    model = converted(dumped(estimator))
    figures = model.predict({"age": np.array([np.nan, 50]), "falls": np.ones(2)}).estimate
    assert np.isnan(figures[0])
    assert figures[1] == pytest.approx(
        estimator.predict(pd.DataFrame({"age": [50], "falls": 1}))[0]
    )


def test_event_is_never_guessed():
    with pytest.raises(UserError, match=r"which class is the event\. Choose “died” or “lived”"):
        converted((OLD / "logistic.joblib").read_bytes(), event="")


def test_small_leaves_get_a_note_and_no_rows_are_carried_over():
    estimator = prepared(RandomForestRegressor(30, oob_score=True, max_depth=6, random_state=0))
    model = converted(dumped(fitted(estimator, "number")))
    assert "smallest leaf holds 1 patient" in model.provenance.notes[0]
    assert not converted((OLD / "forest.joblib").read_bytes()).provenance.notes
    held = model.predictor.packed + model.model_dump_json(context={}).encode()
    for value in estimator[-1].oob_prediction_:
        assert value.tobytes() not in held
        assert str(value).encode() not in held
    assert "id" not in model.typical_case
    assert model_file.from_bytes(model_file.to_bytes(model), "copy") == model


def test_class_weights_are_a_caution_on_every_result():
    model = converted(dumped(fitted(prepared(LogisticRegression(class_weight={"died": 5})))))
    shown = assess(model, Status.DRAFT, model.typical_case)
    assert "class weights" in shown.notices[-1].text
    assert shown.interval == "no interval"


def before_logistic(*steps, columns=("sodium", "falls")):
    return fitted(make_pipeline(*steps, LogisticRegression()), columns=list(columns))


def coded(levels):
    return make_pipeline(OneHotEncoder(), LinearRegression()).fit([[x] for x in levels], [1, 2])


REFUSED = {
    "“PolynomialFeatures”": lambda: before_logistic(PolynomialFeatures()),
    "“GradientBoostingClassifier”": lambda: fitted(
        prepared(GradientBoostingClassifier(n_estimators=2))
    ),
    "FunctionTransformer": lambda: before_logistic(FunctionTransformer(np.log1p)),
    "add_indicator": lambda: before_logistic(SimpleImputer(add_indicator=True), columns=["age"]),
    "missing_values": lambda: before_logistic(SimpleImputer(missing_values=0)),
    "infrequent": lambda: before_logistic(OneHotEncoder(max_categories=3)),
    "with clip": lambda: before_logistic(MinMaxScaler(clip=True)),
    "already scaled": lambda: before_logistic(StandardScaler(), OneHotEncoder()),
    "“falls” twice": lambda: before_logistic(
        make_column_transformer((StandardScaler(), ["falls"]), ("passthrough", ["falls"]))
    ),
    "transformer_weights": lambda: before_logistic(
        make_column_transformer((StandardScaler(), ["falls"])).set_params(
            transformer_weights={"standardscaler": 2}
        )
    ),
    "one against the rest": lambda: fitted(LogisticRegression(), "classes", ["falls"]).set_params(
        solver="liblinear"
    ),
    "several outcomes": lambda: LinearRegression().fit([[1], [2]], [[1, 2], [3, 4]]),
    "two spellings of “male”": lambda: coded(["Male", "male"]),
    "“NA”, which reads as a blank": lambda: coded(["EU", "NA"]),
    "never fitted": LogisticRegression,
    "other than one model": lambda: {"model": LogisticRegression()},
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_converted_is_refused_by_name(reason):
    with pytest.raises(UserError, match=f"theirs.joblib cannot be imported.*{reason}"):
        from_bytes(dumped(REFUSED[reason]()), "theirs.joblib")


class Marker:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("in_an_array", [False, True])
def test_code_in_the_file_is_refused_and_not_run(tmp_path, in_an_array):
    marker, estimator = Marker(tmp_path / "marker"), before_logistic()
    estimator.extra_ = np.array([marker]) if in_an_array else marker
    with pytest.raises(UserError, match=r"io\.open”, which is not part of scikit-learn"):
        from_bytes(dumped(estimator), "theirs.joblib")
    assert not marker.path.exists()


def test_numpy_function_in_the_file_is_not_called_either(tmp_path):
    class Saver:
        def __reduce__(self):
            return np.save, (str(tmp_path / "marker.npy"), 1)

    with pytest.raises(UserError, match=r"“numpy\.save”"):
        from_bytes(dumped(Saver()), "theirs.joblib")
    assert not (tmp_path / "marker.npy").exists()


def test_file_that_unpacks_or_runs_on_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(reader, "LARGEST_FILE", 10_000)
    monkeypatch.setattr(reader, "_MOST_OPCODES", 1000)
    for data in (zlib.compress(bytes(10**6)), pickle.dumps([None] * 2000)):
        with pytest.raises(UserError, match="too large"):
            from_bytes(data, "theirs.joblib")


def test_pipeline_that_holds_itself_or_multiplies_is_refused():
    endless, wide = before_logistic(), make_pipeline("passthrough")
    endless.steps.insert(0, ("again", endless))
    for _ in range(8):
        wide = make_pipeline(*[wide] * 20)
    for estimator in (endless, wide):
        with pytest.raises(UserError, match="too large"):
            from_bytes(dumped(estimator), "theirs.joblib")


def test_conversion_imports_neither_scikit_learn_nor_joblib():
    script = (
        "import sys, pathlib\n"
        "from clinpred_desktop.library.pipelines import description, pipeline\n"
        "found = pipeline.load(pathlib.Path(sys.argv[1]))\n"
        "description.described(found, description.Description('Theirs', 'die', 'died'))\n"
        "print({'sklearn', 'joblib', 'pandas', 'scipy'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", script, OLD / "forest.joblib"]
    assert subprocess.check_output(command, text=True, cwd=FIXTURES.parents[2]) == "set()\n"
