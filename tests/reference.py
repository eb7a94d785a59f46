"""R's results in data/reference, and how a case there becomes a recipe and a cohort."""

import csv
import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.fit import assemble, checked_study
from clinpred_desktop.fitting.methods.registry import METHODS, method_of
from clinpred_desktop.fitting.out_of_fold import out_of_fold
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.fitting.splits import folded
from clinpred_desktop.scoring.arrays import Z95
from clinpred_desktop.scoring.outcomes import (
    BinaryOutcome,
    NumberOutcome,
    OrderedOutcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from tests.support import DATA, data_file

OUTCOME = BinaryOutcome(column="y", events=("1",), happens="die")
LEVELS = ("Mild", "Moderate", "Severe")
OUTCOMES = {
    "binary": OUTCOME,
    "number": NumberOutcome(column="y", cutoff=10),
    "ordered": OrderedOutcome(column="y", levels=LEVELS),
    "unordered": UnorderedOutcome(column="y", levels=LEVELS),
    "survival": SurvivalOutcome(column="y", events=("1",), time="years", horizons=(2, 4)),
}
_TERM = re.compile(r"(?:(\w+)\()?`?(.+?)`?(?:(?:, | \+ )(\d+))?\)?")


def cases_in(topic):
    return json.loads((DATA / "reference" / f"{topic}.json").read_text(encoding="utf-8"))


def each_case(*topics, where=lambda case: True):
    chosen = {f"{t}-{case['id']}": case for t in topics for case in cases_in(t) if where(case)}
    assert chosen
    return pytest.mark.parametrize("case", chosen.values(), ids=chosen)


def each_method(where=lambda method, kind: True):
    """Listing a method in the registry enrols it, for each kind of outcome that it suits."""
    pairs = [(m.name, k) for m in METHODS.values() for k in m.kinds.split() if where(m, k)]
    return pytest.mark.parametrize(("method", "kind"), pairs)


def assert_agrees(got, expected, tolerance, path="expected"):
    """Walks `expected`, so that no value in it can go unchecked. None and "Inf" have no figure."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_agrees(got[key], value, tolerance, f"{path}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(got, expected, strict=True)):
            assert_agrees(*pair, tolerance, f"{path}[{index}]")
    elif expected is None or (expected == "Inf" and got is None):
        assert got is None, path
    elif expected in ("Inf", "-Inf"):
        assert got == float(expected), path
    elif isinstance(expected, str) or isinstance(got, int):
        assert got == expected, path
    else:
        limit = tolerance * max(1, abs(expected))
        assert got is not None and math.fabs(got - expected) <= limit, (path, got, expected)


def with_error(figure):
    """A Wald interval, with the standard error that its width implies."""
    return figure.model_dump() | {"se": (figure.upper - figure.lower) / (2 * Z95)}


def columns_of(case, names):
    """As text, without the rows that lack any of them."""
    if case["data"] == "inline":
        return {name: np.array(case["inline_data"][name]).astype(str) for name in names}
    with data_file(case["data"]).open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if all(row[name] for name in names)]
    if "rows" in case:
        column, value = case["rows"].split(" == ")
        rows = [row for row in rows if row[column] == value]
    return {name: np.array([row[name] for row in rows]) for name in names}


def _events(case, columns):
    outcomes = columns[case["outcome"]]
    return np.isin(outcomes, [f"{e}{end}" for e in np.ravel(case["event"]) for end in ("", ".0")])


def sample_of(case, score=None):
    score = score or case["score"]
    columns = columns_of(case, [case["outcome"], score])
    return BinarySample(_events(case, columns), columns[score].astype(float))


def study_of(case, patient=None, **options):
    """The recipe and cohort of a case's R formula."""
    predictors, factors = [], []
    for part in [part for term in case["terms"] if term != "1" for part in term.split(" * ")]:
        function, name, number = _TERM.fullmatch(part).groups(default=0)
        shape = {"rcs": {"knots": int(number)}, "log": {"log_shift": int(number)}}
        predictors.append(Predictor(column=name, **shape.get(function, {})))
        factors += [name] if function in ("factor", "ordered") else []
    names = [predictor.column for predictor in predictors]
    others = filter(None, [case["outcome"], case.get("time"), patient])
    columns = columns_of(case, [*names, *others])
    levels = {name: tuple(np.unique(columns[name]).tolist()) for name in factors}
    levels |= {name: tuple(order) for name, order in case.get("levels", {}).items()}
    patients = np.unique(columns[patient], return_inverse=True)[1] if patient else None
    cases = {name: _coded(columns[name], levels.get(name)) for name in names}
    outcome, outcomes = _outcome_of(case, columns)
    times = columns[case["time"]].astype(float) if "time" in case else None
    recipe = Recipe(
        outcome=outcome,
        predictors=predictors,
        interactions=[term.split(" * ") for term in case["terms"] if " * " in term],
        patient=patient,
        **{"method": case["model"]} | options,
    )
    return recipe, Cohort(cases, levels, outcomes, patients, times)


def _outcome_of(case, columns):
    values = columns[case["outcome"]]
    if "time" in case:
        outcome = OUTCOMES["survival"].replace(horizons=[case["options"]["horizon"]])
        return outcome, _events(case, columns)
    if "event" in case:
        return OUTCOME, _events(case, columns)
    for key, kind in (("outcome_order", "ordered"), ("outcome_levels", "unordered")):
        if key in case:
            levels = [str(level) for level in case[key]]
            places = [levels.index(value.removesuffix(".0")) for value in values]
            return OUTCOMES[kind].replace(levels=levels), np.array(places)
    return NumberOutcome(column="y"), values.astype(float)


def new_cases_of(case, cohort):
    return {
        name: _coded([str(new[name]) for new in case["new_cases"]], cohort.levels.get(name))
        for name in cohort.cases
    }


def _coded(texts, levels):
    return np.array([levels.index(text) if levels else float(text) for text in texts], dtype=float)


def recipe_for(cohort, shapes=None, kind="binary", **options):
    """Every column of the cohort as a predictor. `shapes` gives some a spline or a log."""
    predictors = [Predictor(column=n, **(shapes or {}).get(n, {})) for n in cohort.cases]
    return Recipe(outcome=OUTCOMES[kind], predictors=predictors, **options)


def estimated(recipe, cohort):
    return method_of(recipe).fit(checked_study(recipe, cohort))


def unvalidated(recipe, cohort):
    """The model that `fit` gives, without the wait for its validation."""
    study = checked_study(recipe, cohort)
    result, folds = method_of(recipe).fit(study), None
    if cohort.numeric and result.residuals is None:
        folds = out_of_fold(study, result.replay, folded([cohort.units % 2]))
    return assemble(study, result, "a test", folds).replace(name="Test")


def mixed_cohort(rows=600, seed=0, kind="binary"):
    """Invented patients. Risk is U-shaped in sodium, and depends on age more in men."""
    random = np.random.default_rng(seed)
    age = random.integers(20, 90, rows).astype(float)
    cases = {
        "age": age,
        "sodium": random.normal(140, 5, rows).round(1),
        "marker": np.exp(0.04 * (age - 55) + random.normal(0, 0.4, rows)).round(3),
        "sex": random.integers(2, size=rows).astype(float),
        "stage": random.integers(3, size=rows).astype(float),
    }
    log_odds = (
        -1.8
        + (0.02 + 0.03 * cases["sex"]) * (age - 55)
        + 0.025 * (cases["sodium"] - 140) ** 2
        + 0.4 * cases["stage"]
    )
    levels = {"sex": ("Female", "Male"), "stage": ("I", "II", "III")}
    latent = log_odds - random.logistic(size=rows)
    cohort = Cohort(cases, levels, latent > 0)
    if kind == "number":
        return replace(cohort, outcomes=(10 + latent).round(2))
    if kind in ("ordered", "unordered"):
        return replace(cohort, outcomes=np.digitize(latent, [-1.5, 0.5]))
    if kind == "survival":
        event = random.exponential(3 * np.exp(-log_odds / 2))
        censoring = random.uniform(1, 8, rows)
        times = np.minimum(event, censoring).round(2) + 0.01
        return replace(cohort, outcomes=event < censoring, times=times)
    return cohort


def whickham():
    """Death within 20 years, by age * smoker."""
    return unvalidated(*study_of(cases_in("logistic")[0]))
