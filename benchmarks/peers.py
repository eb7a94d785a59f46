"""Time fitting and validation against the R packages that an analyst would use, on the same rows.

    python benchmarks/peers.py --rscript /path/to/Rscript [JOB ...]

No time includes starting up, loading libraries or reading data. R needs rms, glmnet, caret, pROC
and ranger. A "whole fit" is all that Build does: the model, its validation and its stability.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cohorts import cohort, rows_of, with_follow_up

from clinpred_desktop.evaluation.calibration import indexes
from clinpred_desktop.fitting.comparison import compare
from clinpred_desktop.fitting.fit import checked_study, fit
from clinpred_desktop.fitting.methods.registry import method_of, methods_for
from clinpred_desktop.fitting.recipe import Predictor, Recipe, Tuning, Validation
from clinpred_desktop.fitting.resampling import job as running
from clinpred_desktop.scoring.arrays import expit
from clinpred_desktop.scoring.outcomes import BinaryOutcome, SurvivalOutcome
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.workflows.assess import assess
from clinpred_desktop.workflows.gathering import Request, ScoreColumn
from clinpred_desktop.workflows.validate import validate

PREDICTORS, FRESH_ROWS = 20, 10_000
PLAIN = Recipe(
    outcome=BinaryOutcome(column="event", events=("1",)),
    predictors=[Predictor(column=f"x{number + 1}") for number in range(PREDICTORS)],
)
SURVIVAL = SurvivalOutcome(column="event", events=("1",), time="years", horizons=(5,))
GRID = Tuning(widths=(5, 10, 15), node_sizes=(2, 5, 8), leaves=(1,), folds=3)


@dataclass(frozen=True)
class Job:
    rows: int
    target: int
    recipe: Recipe
    # The validated measures that R gives too. With none, R only tunes and fits, so only that is
    # timed here, and the models are judged by their Brier scores in a fresh sample.
    measures: tuple[str, ...] = ()


JOBS = {
    "bootstrap": Job(5000, 50, PLAIN, ("auc", "calibration_slope")),
    "cox": Job(5000, 5, PLAIN.replace(outcome=SURVIVAL), ("c_index", "calibration_slope")),
    "loo": Job(2000, 20, PLAIN.replace(validation=Validation(scheme="loo")), ("brier",)),
    "lasso": Job(5000, 2, PLAIN.replace(method="lasso")),
    "forest": Job(2000, 2, PLAIN.replace(method="forest", tuning=GRID)),
}


def timed(
    work: Callable[[], Any], clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    start = clock()
    result = work()
    return clock() - start, result


def in_clinpred(job: Job, table: pd.DataFrame, fresh: pd.DataFrame) -> list[float]:
    rows = rows_of(table)
    if job.measures:
        seconds, found = timed(lambda: fit(job.recipe, rows, "a benchmark"))
        return [seconds, *(found.evaluation.measures[name].estimate for name in job.measures)]
    with running(lambda _: None):
        seconds, found = timed(lambda: method_of(job.recipe).fit(checked_study(job.recipe, rows)))
    risks = expit(found.predictor.scores(rows_of(fresh).cases)[:, 0])
    return [seconds, np.mean((risks - fresh["event"]) ** 2)]


def in_r(name: str, table: pd.DataFrame, fresh: pd.DataFrame, rscript: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "fitted.csv"), Path(folder, "fresh.csv")
        for part, file in zip((table, fresh), files, strict=True):
            part.to_csv(file, index=False)
        command = [rscript, Path(__file__).with_suffix(".R"), name, *files]
        return [float(word) for word in subprocess.check_output(command, text=True).split()]


def race(name: str, rscript: str | None) -> None:
    job = JOBS[name]
    everyone = cohort(job.rows + FRESH_ROWS, PREDICTORS, seed=1)
    everyone = with_follow_up(everyone, seed=1) if name == "cox" else everyone
    table, fresh = everyone[: job.rows], everyone[job.rows :]
    what = "whole fit" if job.measures else "tuning and fitting"
    print(f"\n{name}, {job.rows:,} rows, {what}: {', '.join(job.measures) or 'fresh Brier score'}")
    # Ours are short enough for one hiccup to matter, so each is the median of three.
    results = {"ClinPred": sorted(in_clinpred(job, table, fresh) for _ in range(3))[1]}
    if rscript:
        results["R"] = in_r(name, table, fresh, rscript)
    show_race(results, job.target)


def show_race(results: dict[str, list[float]], target: int) -> None:
    for side, (seconds, *figures) in results.items():
        print(f"  {side:<9}{seconds:7.2f} s  ", *(f"{figure:.4f}" for figure in figures))
    if "R" in results:
        ratio = results["R"][0] / results["ClinPred"][0]
        print(f"  {ratio:.1f} times as fast (target: {target})", flush=True)


def validated(file: Path) -> list[float]:
    """The whole workflow, from typing the columns on, and the further figures of val.prob."""
    table = Table(Sheet(read_grid(file, Layout(), lambda _: None)), Reading())

    def work() -> Any:
        evaluation = validate(table, [ScoreColumn("risk")], Request(PLAIN.outcome)).evaluation
        indexes(evaluation.sample)
        return evaluation.measures

    seconds, measures = timed(work, time.process_time)
    auc, others = measures["auc"], ("calibration_slope", "brier", "ici")
    return [seconds, auc.estimate, auc.lower, auc.upper, *(measures[n].estimate for n in others)]


def external(rscript: str | None) -> None:
    table = cohort(1_000_000, 2, seed=1)
    score = 8 * (np.random.default_rng(2).standard_normal(len(table)) - table["x1"])
    # Rounded scores tie, which makes R's ROC curve much shorter.
    for kind, scores in (("tied", score.round(1)), ("distinct", score)):
        rows = pd.DataFrame({"event": table["event"], "risk": expit(-1.7 + scores / 16)})
        print(f"\nexternal, {len(rows):,} {kind} risks, CPU time: AUC, bounds, slope, Brier, ICI")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "risks.csv")
            rows.to_csv(file, index=False)
            results = {"ClinPred": sorted(validated(file) for _ in range(3))[1]}
        if rscript:
            results["R"] = in_r("external", rows, rows[:1], rscript)
        show_race(results, 5)


def comparison() -> None:
    rows, start = rows_of(cohort(2000, PREDICTORS, seed=1)), time.perf_counter()
    print("\ncomparison, 2,000 rows: when each row is in (targets: R's forest job, and a third)")

    def show(found: Any) -> None:
        print(f"  {found.entries[-1].label:<28}{time.perf_counter() - start:7.2f} s", flush=True)

    compare(PLAIN, rows, show=show)


def whole_fits(size: int) -> None:
    rows = rows_of(cohort(size, PREDICTORS, seed=1))
    print(f"\nmethods, {size:,} rows: a whole fit; one case, with 0, 1, 3 and 20 inputs unknown")
    for method in methods_for("binary"):
        recipe = PLAIN.replace(method=method.name)
        seconds, found = timed(lambda recipe=recipe: fit(recipe, rows, "a benchmark"))
        cases = (f"{1000 * one_case(found.model, unknown):5.1f} ms" for unknown in (0, 1, 3, 20))
        print(f"  {method.name:<14}{seconds:7.2f} s  ", *cases, flush=True)


def one_case(model: Any, unknown: int) -> float:
    values = model.typical_case | dict.fromkeys(list(model.typical_case)[:unknown])
    return np.median([timed(lambda: assess(model, Status.DRAFT, values))[0] for _ in range(21)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", default=[*JOBS, "external", "comparison", "methods"])
    parser.add_argument("--rscript", default=shutil.which("Rscript"), help="R's Rscript program")
    parser.add_argument("--rows", type=int, default=2000, help="for `methods`")
    options = parser.parse_args()
    import_module("sklearn.tree")
    for name in options.jobs:
        if name == "comparison":
            comparison()
        elif name == "external":
            external(options.rscript)
        elif name == "methods":
            whole_fits(options.rows)
        else:
            race(name, options.rscript)


if __name__ == "__main__":
    main()
