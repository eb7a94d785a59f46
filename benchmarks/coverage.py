"""How often each 95% interval holds the truth, for new patients, where the model is right.

    python benchmarks/coverage.py [WORD ...]

Words choose the rows whose names start with them. It prints the table in docs/intervals.md.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, softmax
from threadpoolctl import threadpool_limits

from clinpred_desktop.fitting.cautions import size_notes
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.fit import assemble, checked_study
from clinpred_desktop.fitting.methods.registry import method_of
from clinpred_desktop.fitting.out_of_fold import out_of_fold
from clinpred_desktop.fitting.recipe import Predictor, Recipe, Tuning, Validation
from clinpred_desktop.fitting.splits import plan_for
from clinpred_desktop.fitting.validation import batch_for, information, parameter_count
from clinpred_desktop.scoring import outcomes

NEW_PATIENTS, HORIZON = 400, 5.0
SLOPES = np.array([0.7, -0.5, 0.6, 0.3])
LEVELS = ("a", "b", "c")
OUTCOMES = {
    "binary": outcomes.BinaryOutcome(column="y", events=("1",)),
    "number": outcomes.NumberOutcome(column="y"),
    "ordered": outcomes.OrderedOutcome(column="y", levels=LEVELS),
    "unordered": outcomes.UnorderedOutcome(column="y", levels=LEVELS),
    "survival": outcomes.SurvivalOutcome(column="y", events=("1",), time="t", horizons=(HORIZON,)),
}


@dataclass(frozen=True)
class Scenario:
    kind: str
    method: str
    # Each row of the table, and which of the model's figures it judges.
    rows: dict[str, slice]
    predictors: int = 4
    repeated: bool = False  # Two rows for each patient.
    case_control: bool = False
    intercept: float = -1.6
    sizes: tuple[int, ...] = (200, 2000)


def scenarios() -> list[Scenario]:
    first, second = slice(0, 1), slice(1, 2)
    found = []
    for repeated in (False, True):
        rows = ", repeated patients" * repeated
        plain = [
            ("binary", "base-rate", {"Base rate": first}),
            ("binary", "logistic", {"Logistic": first}),
            ("binary", "firth", {"Firth": first}),
            ("number", "base-rate", {"Mean alone: prediction": first, "Mean alone": second}),
            ("number", "linear", {"Linear: prediction": first, "Linear: average": second}),
            ("ordered", "ordinal", {"Ordinal: or worse": slice(2), "Ordinal: level": slice(2, 5)}),
            ("unordered", "multinomial", {"Multinomial: level": slice(3)}),
            ("survival", "base-rate", {"Kaplan-Meier": first}),
            ("survival", "cox", {"Cox": first}),
        ]
        for kind, method, judged in plain:
            named = {name + rows: figures for name, figures in judged.items()}
            predictors = 3 if kind == "unordered" else 4
            found.append(
                Scenario(kind, method, named, predictors, repeated, intercept=-1.6 + 0.3 * repeated)
            )
    found += [
        Scenario("binary", "logistic", {"Logistic, case-control": first}, 4, False, True, -3.5),
        Scenario("binary", "logistic", {"Logistic, too few events": first}, 20, sizes=(200,)),
        Scenario("survival", "cox", {"Cox, too few events": first}, 20, sizes=(200,)),
    ]
    for method in ("unit-weights", "lasso", "ridge", "elastic-net", "forest"):
        name = f"{method.replace('-', ' ').capitalize()}: prediction".replace("Lasso", "LASSO")
        found.append(Scenario("number", method, {name: first}))
    return found


def shared_normals(shape: tuple[int, int], repeated: bool, random: np.random.Generator):
    """Standard normal. A patient's two rows correlate at 0.5."""
    own = random.standard_normal(shape)
    if not repeated:
        return own
    patient = random.standard_normal((shape[0] // 2, shape[1])).repeat(2, axis=0)
    return (own + patient) / np.sqrt(2)


def patients(scenario: Scenario, rows: int, random: np.random.Generator):
    """Predictors that correlate at 0.3, of which the third is yes/no; outcomes; true figures."""
    normals = shared_normals((rows, scenario.predictors + 2), scenario.repeated, random)
    x = np.sqrt(0.3) * normals[:, :1] + np.sqrt(0.7) * normals[:, 2:]
    x[:, 2] = x[:, 2] > 0
    luck = ndtr(normals[:, 1])
    score = x[:, :4] @ SLOPES[: x.shape[1]] * (scenario.method != "base-rate")
    match scenario.kind:
        case "binary":
            risks = expit(scenario.intercept + score)
            return x, luck < risks, risks[:, None]
        case "number":
            values = score + ndtri(luck)
            return x, values, np.column_stack([values, score])
        case "survival":
            hazards = np.exp(scenario.intercept + score) / HORIZON
            return x, -np.log(luck) / hazards, -np.expm1(-hazards * HORIZON)[:, None]
        case "ordered":
            reached = expit(score[:, None] + logit([0.25, 0.1]))
            shares = -np.diff(reached, prepend=1, append=0)
            return x, (luck[:, None] < reached).sum(axis=1), np.hstack([reached, shares])
    shares = softmax(np.column_stack([0 * score, score - 0.4, 0.5 * x[:, 1] - 0.1]), axis=1)
    return x, (luck[:, None] > shares.cumsum(axis=1)).sum(axis=1), shares


def named(x) -> dict:
    return {f"x{number}": column.copy() for number, column in enumerate(x.T, 1)}


def study_of(scenario: Scenario, rows: int, missing: bool, random: np.random.Generator):
    x, y, _ = patients(scenario, rows * (20 if scenario.case_control else 1), random)
    times = base_rate = None
    if scenario.case_control:
        base_rate = population_rate(scenario.intercept)
        drawn = [*np.flatnonzero(y)[: rows // 4], *np.flatnonzero(~y)[: 3 * rows // 4]]
        x, y = x[drawn], y[drawn]
    if scenario.kind == "survival":
        censoring = random.uniform(0, 3 * HORIZON, rows)
        times, y = np.minimum(y, censoring), y <= censoring
    cases = named(x)
    for name in ("x1", "x2") if missing else ():  # At random: 10% or 30%, going by x3.
        cases[name][random.random(len(x)) < 0.1 + 0.2 * x[:, 2]] = np.nan
    recipe = Recipe(
        outcome=OUTCOMES[scenario.kind],
        predictors=[Predictor(column=name) for name in cases],
        method=scenario.method,
        missing="impute",
        base_rate=base_rate,
        # Only the first repeat sets a prediction interval. The forest is as small as is allowed.
        validation=Validation(scheme="cv", repeats=1),
        tuning=Tuning(trees=50, widths=(2,), leaves=(5,)),
    )
    ids = np.arange(rows) // 2 if scenario.repeated else None
    return checked_study(recipe, Cohort(cases, {"x3": ("no", "yes")}, y, ids, times))


@cache
def population_rate(intercept: float) -> float:
    scenario = Scenario("binary", "logistic", {}, intercept=intercept)
    return float(patients(scenario, 2_000_000, np.random.default_rng(0))[2].mean())


def one_data_set(scenario: Scenario, rows: int, missing: bool, seed: int) -> list[float]:
    """The events for each parameter, whether the model warns, and each row's coverage."""
    random = np.random.default_rng([rows, seed])
    study = study_of(scenario, rows, missing, random)
    method, folds = method_of(study.recipe), None
    estimated = method.fit(study)
    if not method.plain:
        plan = plan_for(study.cohort, study.recipe.validation, seed)
        folds = out_of_fold(study, estimated.replay, plan, batch=batch_for(study, plan))
    x, _, truth = patients(scenario, NEW_PATIENTS, random)
    figures = assemble(study, estimated, "a simulation", folds).unchecked_figures(named(x))
    inside = (figures.lower <= truth) & (truth <= figures.upper)
    return [
        information(study) / max(1, parameter_count(study)),
        bool(size_notes(study)),
        *(100 * inside[:, judged].mean() for judged in scenario.rows.values()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--sets", type=int, default=1000, help="data sets for each cell")
    options = parser.parse_args()
    print("| Interval | Events | Warns | 200 | 200, missing | 2,000 | 2,000, missing | SE |")
    print("|---" * 8 + "|")
    for scenario in scenarios():
        if options.words and not any(n.startswith(w) for w in options.words for n in scenario.rows):
            continue
        cells = []
        for rows, missing in product(scenario.sizes, (False, True)):
            cells.append(
                np.array([one_data_set(scenario, rows, missing, s) for s in range(options.sets)])
            )
        events, warns = cells[0][:, :2].mean(axis=0)
        for column, name in enumerate(scenario.rows, 2):
            means = [f"{cell[:, column].mean():.1f}" for cell in cells] + [""] * (4 - len(cells))
            error = max(cell[:, column].std() / np.sqrt(len(cell)) for cell in cells)
            line = [name, f"{events:.0f}", f"{warns:.0%}", *means, f"{error:.1f}"]
            print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
