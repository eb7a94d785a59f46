"""Time a whole fit with its bootstrap validation, against rms::validate on the same rows.

    python benchmarks/bootstrap.py --rscript /path/to/Rscript

Neither side's time includes starting up or reading the data. R needs the rms package.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import cohort

from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.scoring.model import BinaryOutcome

TARGET = 50
R_JOB = """
suppressMessages(library(rms))
given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[1])
formula <- reformulate(setdiff(names(rows), "event"), "event")
set.seed(1)
took <- system.time(
  checked <- validate(lrm(formula, rows, x = TRUE, y = TRUE), B = as.integer(given[2]))
)
corrected <- checked[, "index.corrected"]
cat(took[["elapsed"]], (corrected[["Dxy"]] + 1) / 2, corrected[["Slope"]], corrected[["B"]])
"""


def in_clinpred(table: pd.DataFrame, resamples: int, knots: int, missing: float) -> list[float]:
    """The seconds taken, then the corrected AUC, calibration slope and Brier score."""
    random = np.random.default_rng(0)
    cases = {name: table[name].to_numpy(float, copy=True) for name in table.columns.drop("event")}
    for name in list(cases)[:5]:
        cases[name][random.random(len(table)) < missing] = np.nan
    recipe = Recipe(
        outcome=BinaryOutcome(column="event", events=("1",)),
        predictors=tuple(
            Predictor(column=name, knots=knots if name in ("x1", "x2") else 0) for name in cases
        ),
        missing="impute",
        validation="bootstrap",
        resamples=resamples,
    )
    rows = Cohort(cases, {}, table["event"].to_numpy() == 1)
    start = time.perf_counter()
    found = fit(recipe, rows, "a benchmark").evaluation.measures
    seconds = time.perf_counter() - start
    figures = (found.auc, found.calibration_slope, found.brier)
    return [seconds, *(figure.estimate or np.nan for figure in figures)]


def in_r(table: pd.DataFrame, resamples: int, rscript: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "cohort.csv"), Path(folder, "job.R")
        table.to_csv(data, index=False)
        script.write_text(R_JOB, encoding="utf-8")
        command = [rscript, str(script), str(data), str(resamples)]
        return [float(word) for word in subprocess.check_output(command, text=True).split()]


def show(name: str, result: list[float]) -> None:
    print("{:<9}{:8.2f} s   AUC {:.4f}   slope {:.3f}   Brier {:.4f}".format(name, *result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rscript", default=shutil.which("Rscript"), help="R's Rscript program")
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--predictors", type=int, default=20)
    parser.add_argument("--resamples", type=int, default=500)
    parser.add_argument("--knots", type=int, default=0, help="make x1 and x2 splines")
    parser.add_argument("--missing", type=float, default=0, help="blank this share of x1 to x5")
    options = parser.parse_args()

    table = cohort(options.rows, options.predictors, seed=1)
    print(f"{options.rows:,} rows, {options.predictors} predictors, {options.resamples} resamples")
    ours = in_clinpred(table, options.resamples, options.knots, options.missing)
    show("ClinPred", ours)
    if options.knots or options.missing:
        print("No comparison: rms does not place knots or impute again in each resample.")
    elif not options.rscript:
        print("No comparison: give --rscript.")
    else:
        theirs = in_r(table, options.resamples, options.rscript)
        show("rms", theirs)
        print(f"{theirs[0] / ours[0]:.0f} times as fast (target: {TARGET})")


if __name__ == "__main__":
    main()
