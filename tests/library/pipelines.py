"""Pipelines fitted to invented patients, as a colleague might make them.

Run under an older scikit-learn, this writes the fixtures in tests/data/pipelines:
    python tests/library/pipelines.py
"""

import json
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import sklearn
from sklearn import ensemble, linear_model, tree
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler

FIXTURES = Path(__file__).parents[1] / "data" / "pipelines"
FEW = {"n_estimators": 5, "min_samples_leaf": 5, "random_state": 1}


def patients(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows),
            "age": random.integers(30, 90, rows).astype(float),
            "crp": random.lognormal(2, 1, rows).round(1),
            "sodium": random.integers(128, 148, rows).astype(float),
            "ward": random.choice(["Medical", "Surgical", "Frailty"], rows),
            "smoker": random.choice(["Never", "Former", "Current"], rows),
            "grade": random.integers(1, 4, rows),
            "falls": random.integers(0, 5, rows),
        }
    )
    signal = (frame.age - 60) / 15 + frame.crp / 20 + (frame.ward == "Frailty") - frame.grade / 2
    number = signal + frame.falls / 3 + random.normal(size=rows)
    for name in ("age", "crp", "ward", "smoker"):
        frame.loc[random.random(rows) < 0.1, name] = np.nan
    outcomes = {
        "number": number,
        "binary": np.where(number > 1, "died", "lived"),
        "classes": np.array(["home", "rehab", "care"])[np.digitize(number, [0, 1.5])],
    }
    return frame, outcomes


def prepared(*later, drop=None):
    encoder = OneHotEncoder(drop=drop, sparse_output=False)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), pd.Index(["age"])),
        (make_pipeline(RobustScaler(), SimpleImputer()), ["crp"]),
        (MinMaxScaler((-1, 1)), [3]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), ["ward"]),
        (OneHotEncoder(handle_unknown="ignore"), ["smoker", "grade"]),
        ("drop", ["id"]),
        remainder="passthrough",
        sparse_threshold=0,
    )
    return make_pipeline(columns, *later)


def recipes():
    """By name: the outcome, and what is fitted to it."""
    logistic = linear_model.LogisticRegression
    search = GridSearchCV(logistic(), {"C": [0.1, 1]}, cv=2)
    made = {
        "logistic": ("binary", prepared(logistic(), drop="first")),
        "logistic-cv": (
            "binary",
            prepared(
                StandardScaler(), linear_model.LogisticRegressionCV(Cs=2, cv=StratifiedKFold(2))
            ),
        ),
        "searched": ("binary", prepared("passthrough", search)),
        "multinomial": ("classes", prepared(logistic())),
        "linear": ("number", prepared(linear_model.LinearRegression(), drop="first")),
        "ridge": ("number", prepared(StandardScaler(with_mean=False), linear_model.RidgeCV())),
        "lasso": ("number", prepared(linear_model.Lasso(0.05, fit_intercept=False))),
        "forest": ("binary", prepared(ensemble.RandomForestClassifier(**FEW))),
        "forest-classes": (
            "classes",
            prepared(StandardScaler(), ensemble.RandomForestClassifier(**FEW), drop="first"),
        ),
        "forest-number": ("number", prepared(ensemble.RandomForestRegressor(**FEW))),
        "extra-trees": ("binary", prepared(MinMaxScaler(), ensemble.ExtraTreesClassifier(**FEW))),
        "tree": ("number", prepared(tree.DecisionTreeRegressor(random_state=1))),
    }
    if "multi_class" in logistic().get_params():
        made["two-class-softmax"] = "binary", prepared(logistic(multi_class="multinomial"))
    return made


def fitted(estimator, outcome="binary", columns=slice(None)):
    frame, outcomes = patients(150, seed=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of convergence, and of defaults that are to change.
        return estimator.fit(frame.loc[:, columns], outcomes[outcome])


def predictions(estimator, frame):
    """By class, or under "value"."""
    if hasattr(estimator, "classes_"):
        shares = estimator.predict_proba(frame).T.tolist()
        return dict(zip(map(str, estimator.classes_), shares, strict=True))
    return {"value": estimator.predict(frame).tolist()}


def write_fixtures():
    folder, (cases, _) = FIXTURES / sklearn.__version__, patients(40, seed=2)
    folder.mkdir(parents=True, exist_ok=True)
    cases.to_csv(folder / "cases.csv", index=False)
    expected = {}
    for name, (outcome, estimator) in recipes().items():
        joblib.dump(fitted(estimator, outcome), folder / f"{name}.joblib", compress=9)
        expected[name] = predictions(estimator, cases)
    (folder / "predictions.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    write_fixtures()
