"""Whether validation can be flattered: on pure noise, and against a large fresh sample.

    python benchmarks/honesty.py [noise] [repeated] [cohorts]

It prints the tables in docs/validation.md. At the defaults it takes hours, nearly all of it
for forests, and `--repeats 1 --trees 50` takes minutes.
"""

import argparse
from collections import defaultdict

import numpy as np
from cohorts import cohort, rows_of

from clinpred_desktop.evaluation.discrimination import auc_of
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.comparison import Entry, compare
from clinpred_desktop.fitting.fit import checked_study
from clinpred_desktop.fitting.methods.registry import method_of
from clinpred_desktop.fitting.recipe import Predictor, Recipe, Tuning, Validation
from clinpred_desktop.fitting.validation import usual_scheme, validate
from clinpred_desktop.scoring.outcomes import BinaryOutcome

NOISE_ROWS, NOISE_PREDICTORS = 200, 50
COHORT_ROWS, COHORT_PREDICTORS, FRESH_ROWS = 600, 10, 10_000


def noise(seed: int, rows_each: int) -> Cohort:
    """A patient's rows are near copies with one outcome. Five predictors are 10% blank."""
    random = np.random.default_rng([seed, rows_each])
    patients = np.arange(NOISE_ROWS) // rows_each
    x = random.standard_normal((NOISE_PREDICTORS, NOISE_ROWS))[:, patients]
    x += 0.3 * random.standard_normal(x.shape)
    x[:5][random.random((5, NOISE_ROWS)) < 0.1] = np.nan
    events = (random.random(NOISE_ROWS) < 0.3)[patients]
    cases = {f"x{number}": values for number, values in enumerate(x, 1)}
    return Cohort(cases, {}, events, patients if rows_each > 1 else None)


def recipe_for(rows: Cohort, seed: int, options: argparse.Namespace) -> Recipe:
    return Recipe(
        outcome=BinaryOutcome(column="event", events=("1",)),
        predictors=[Predictor(column=name) for name in rows.cases],
        missing="impute",
        validation=Validation(repeats=options.repeats),
        tuning=Tuning(trees=options.trees),
        seed=seed,
    )


def labelled(rows: Cohort, seed: int, options: argparse.Namespace) -> list[tuple[str, Entry]]:
    found = compare(recipe_for(rows, seed, options), rows)
    return [*((e.label, e) for e in found.fitted), ("The recommended one", found.recommended)]


def on_noise(rows_each: int, options: argparse.Namespace) -> None:
    aucs, called_noise = defaultdict(list), 0
    for seed in range(options.seeds):
        entries = labelled(noise(seed, rows_each), seed, options)
        for label, entry in entries:
            evaluation = entry.evaluation
            aucs[label].append(
                [m["auc"].estimate for m in (evaluation.apparent, evaluation.measures)]
            )
        called_noise += entries[-1][1] is entries[0][1]
    show(f"Noise, {rows_each} for each patient", ("Apparent", "Validated"), aucs)
    print(f"The base rate was recommended for {called_noise} of {options.seeds} seeds.", flush=True)


def on_cohorts(options: argparse.Namespace) -> None:
    aucs = defaultdict(list)
    for seed in range(options.seeds):
        everyone = rows_of(cohort(COHORT_ROWS + FRESH_ROWS, COHORT_PREDICTORS, seed))
        rows, fresh = map(everyone.take, np.split(np.arange(len(everyone)), [COHORT_ROWS]))
        found = [
            (label, entry.estimated, entry.evaluation)
            for label, entry in labelled(rows, seed, options)
            if entry.recipe.predictors or label == "The recommended one"
        ]
        # Fitted alone, a plain regression with enough events has the bootstrap instead.
        for name in ("logistic", "firth"):
            recipe = recipe_for(rows, seed, options).replace(method=name, validation=Validation())
            study = checked_study(recipe, rows)
            if usual_scheme(study) == "bootstrap":
                estimated = method_of(recipe).fit(study)
                evaluation = validate(study, estimated).evaluation
                found.append((f"{name.capitalize()}, by bootstrap", estimated, evaluation))
        for label, estimated, evaluation in found:
            scores = np.resize(estimated.predictor.scores(fresh.cases), FRESH_ROWS)
            validated, truth = evaluation.measures["auc"].estimate, auc_of(fresh.outcomes, scores)
            aucs[label].append([validated, truth, validated - truth])
    show("Cohorts", ("Validated", "Fresh sample", "Difference"), aucs)


def show(title: str, columns: tuple[str, ...], aucs: dict[str, list[list[float]]]) -> None:
    """The mean of each column, and the standard error of the last."""
    print(f"\n| {title} | {' | '.join(columns)} | SE | Seeds |\n{'|---' * (len(columns) + 3)}|")
    for label, each in aucs.items():
        values = np.array(each)
        figures = [*values.mean(axis=0), values[:, -1].std() / np.sqrt(len(values))]
        print(f"| {label} | {' | '.join(f'{x:.3f}' for x in figures)} | {len(each)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["noise", "repeated", "cohorts"])
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--repeats", type=int, help="of cross-validation, in place of the usual")
    parser.add_argument("--trees", type=int, default=Tuning().trees)
    options = parser.parse_args()
    if "noise" in options.parts:
        on_noise(1, options)
    if "repeated" in options.parts:
        on_noise(4, options)
    if "cohorts" in options.parts:
        on_cohorts(options)


if __name__ == "__main__":
    main()
