"""Reading, checking and scoring large sheets, against pandas' own readers.

    python benchmarks/reading.py [--folder KEEP_FILES_HERE] [FILE ...]

Each file is measured in a process of its own, so that its peak memory is its own.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from timeit import timeit
from typing import TypeVar

import numpy as np
import pandas as pd

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.scoring.outcomes import BinaryOutcome
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.workflows.build import build
from clinpred_desktop.workflows.preparing import prepare
from clinpred_desktop.workflows.score_sheet import score_sheet

Result = TypeVar("Result")
# Rows, columns, and whether some of them are identifiers, dates and categories.
FILES = {
    "numbers.xlsx": (100_000, 20, False),
    "clinic.xlsx": (100_000, 20, True),
    "numbers.csv": (1_000_000, 20, False),
    "clinic.csv": (1_000_000, 20, True),
    "wide.csv": (5_000, 2_000, False),
}
RECIPE = Recipe(
    outcome=BinaryOutcome(column="outcome", events=("1",)),
    predictors=tuple(Predictor(column=f"x{index}") for index in range(10)),
    missing="drop",
    resamples=2,
)


def invent(rows: int, columns: int, clinic: bool) -> pd.DataFrame:
    random = np.random.default_rng(1)
    made: dict[str, object] = {}
    if clinic:
        seen = np.datetime64("2015-01-01") + random.integers(0, 3650, rows)
        made = {
            "Patient ID": np.char.mod("H%08d", random.permutation(rows)),
            "Born": np.datetime64("1930-01-01") + random.integers(0, 25_000, rows),
            "Admitted": seen + random.integers(0, 1440, rows).astype("timedelta64[m]"),
            "Sex": random.choice(["Female", "Male"], rows),
            "Site": random.choice([f"Ward {letter}" for letter in "ABCDEFGH"], rows),
            "Smoker": random.choice(["Yes", "No", ""], rows, p=[0.3, 0.65, 0.05]),
        }
    made["outcome"] = (random.random(rows) < 0.2).astype(int)
    for index in range(columns - len(made)):
        values = random.normal(50, 10, rows).round(index % 4)
        made[f"x{index}"] = np.where(random.random(rows) < 0.01 * clinic, np.nan, values)
    return pd.DataFrame(made)


def watched(step: str, work: Callable[[Progress], Result]) -> Result:
    """Runs `work` beside a ticking thread, which stalls whenever a window would."""
    ticks, reports, done = [time.perf_counter()], [time.perf_counter()], threading.Event()

    def tick() -> None:
        while not done.wait(0.005):
            ticks.append(time.perf_counter())

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        result = work(lambda _: reports.append(time.perf_counter()))
    finally:
        end = time.perf_counter()
        done.set()
        ticker.join()
    stall, silence = (max(b - a for a, b in pairwise([*times, end])) for times in (ticks, reports))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"  {step:<14}{end - ticks[0]:6.2f} s   longest stall {1000 * stall:4.0f} ms   "
        f"longest without progress {silence:5.2f} s   peak so far {peak:.2f} GB"
    )
    return result


def read_and_type(path: Path, progress: Progress) -> Table:
    table = Table(Sheet(read_grid(path, Layout(), progress)), Reading())
    for position, column in enumerate(table.columns):
        progress(position / len(table.columns))
        assert not column.doubts, column.doubts[0].question
    return table


def measure(path: Path) -> None:
    print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB")
    table = watched("read and type", lambda progress: read_and_type(path, progress))
    prepared = watched("checks", lambda _: prepare(table, RECIPE))
    model = build(prepared).model
    scored = watched(
        "score", lambda progress: score_sheet(model, Status.DRAFT, table, {}, progress)
    )
    watched("save", lambda progress: scored.save(path.with_stem("scored"), progress))


def against_pandas(path: Path) -> str:
    def theirs() -> object:
        # openpyxl is the default, and pandas warns unless it is named.
        return (
            pd.read_csv(path) if path.suffix == ".csv" else pd.read_excel(path, engine="openpyxl")
        )

    def ours() -> object:
        return read_and_type(path, lambda _: None)

    times = [[timeit(job, "gc.enable()", number=1) for job in (ours, theirs)] for _ in range(3)]
    mine, pandas = np.median(times, axis=0)
    return f"read and type {mine:.2f} s, pandas {pandas:.2f} s: {mine / pandas:.2f}x its time"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=list(FILES), help=", ".join(FILES))
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--step", choices=["write", "measure"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.files:
            path = (options.folder or Path(scratch)) / name
            if options.step == "measure":
                measure(path)
                print("  medians of three, taken in turn:", against_pandas(path))
            elif options.step == "write":
                frame = invent(*FILES[name])
                (frame.to_csv if path.suffix == ".csv" else frame.to_excel)(path, index=False)
            else:
                for step in ["measure"] if path.exists() else ["write", "measure"]:
                    arguments = [name, "--folder", str(path.parent), "--step", step]
                    subprocess.run([sys.executable, __file__, *arguments], check=True)


if __name__ == "__main__":
    main()
