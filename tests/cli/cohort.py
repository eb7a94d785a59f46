"""Invented cohorts as sheets, and the questions that are asked of them."""

import csv

import numpy as np

from tests.reference import LEVELS, mixed_cohort
from tests.spreadsheets.samples import CLEAN

OUTCOME = ["--outcome", "Readmitted", "--event", "Yes"]
READMISSION = [*OUTCOME, "--predictor", "Age", "CRP (µg/mL)", "Self-harm"]


def read_rows(path=CLEAN):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def altered(path, change):
    """`change` takes a row's number in the sheet and the row, and gives its new cells."""
    return write_rows(
        path, [row | change(number, row) for number, row in enumerate(read_rows(), 2)]
    )


QUESTIONS = {
    "binary": ["--outcome", "y", "--event", "Yes"],
    "number": ["--outcome", "y", "--above", "10"],
    "ordered": ["--outcome", "y", "--order", ",".join(LEVELS)],
    "unordered": ["--outcome", "y"],
    "survival": [
        *["--outcome", "y", "--event", "Yes", "--time", "years"],
        *["--horizon", "2", "--horizon", "4"],
    ],
}
PREDICTORS = ["--predictor", "age", "sodium", "marker", "sex", "stage"]
CASE = ["age=70", "sodium=133", "marker=1.5", "sex=Male", "stage=II"]


def mixed_rows(kind="binary", rows=300, seed=0):
    """Invented patients with an outcome of any kind, from three sites over four years."""
    cohort = mixed_cohort(rows, seed, kind)
    columns = {
        name: np.take(cohort.levels[name], values.astype(int)) if name in cohort.levels else values
        for name, values in cohort.cases.items()
    }
    names = LEVELS if "ordered" in kind else ("No", "Yes")
    columns["y"] = cohort.outcomes if kind == "number" else np.take(names, cohort.outcomes + 0)
    if kind == "survival":
        columns["years"] = cohort.times
    return [
        {"Patient ID": f"MRN-{70000 + row}", "site": "ABC"[row % 3], "year": 2020 + row % 4}
        | {name: values[row] for name, values in columns.items()}
        for row in range(rows)
    ]


def quick(method):
    """Few folds, refits and trees."""
    tuning = ["--tuning-folds", 2, "--refits", 20]
    if method == "forest":
        tuning = ["--trees", 50, "--mtry", 2, "--leaf", 10]
    return ["--method", method, "--folds", 3, "--repeats", 1, *tuning]
