"""Drawing resamples and folds, and running batches of them on all cores."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.scoring.arrays import Floats, Ints

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_CELLS_IN_A_BATCH = 400_000


def batch_size(cohort: Cohort) -> int:
    """Set by the rows alone, so that the number of cores cannot change a result."""
    return max(1, min(50, _CELLS_IN_A_BATCH // len(cohort)))


def _units(cohort: Cohort) -> Ints:
    """What is drawn or dealt: patients, where rows repeat, and otherwise rows."""
    return np.arange(len(cohort)) if cohort.patients is None else cohort.patients


def draw_resamples(cohort: Cohort, count: int, random: np.random.Generator) -> Floats:
    """How many times each row is drawn, for each of `count` bootstrap resamples."""
    size = int(_units(cohort).max()) + 1
    drawn = np.empty((count, size))
    for index, picks in enumerate(random.integers(size, size=(count, size))):
        drawn[index] = np.bincount(picks, minlength=size)
    return drawn if cohort.patients is None else drawn[:, cohort.patients]


def deal_folds(cohort: Cohort, count: int, random: np.random.Generator) -> Ints:
    """Each row's fold. Events are shared out evenly, and a patient's rows stay together."""
    units = _units(cohort)
    event_share = np.bincount(units, cohort.events) / np.bincount(units)
    order = np.lexsort([random.random(len(event_share)), event_share])
    folds = np.empty(len(order), dtype=int)
    folds[order] = np.arange(len(order)) % count
    return folds[units]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def run_batches(
    work: Callable[[Batch], Result], batches: Sequence[Batch], progress: Progress
) -> list[Result]:
    results: list[Result | None] = [None] * len(batches)
    waiting, done = iter(range(len(batches))), 0

    def drain() -> None:
        nonlocal done
        for index in waiting:
            progress(done / len(batches))
            results[index] = work(batches[index])
            done += 1

    # Threads, because a process pool would start the frozen program again. The matrices are
    # too small for BLAS's own threads to help.
    workers = min(os.cpu_count() or 1, 4, len(batches))
    with _libraries().limit(limits=1):
        Parallel(workers, prefer="threads")(delayed(drain)() for _ in range(workers))
    return [result for result in results if result is not None]
