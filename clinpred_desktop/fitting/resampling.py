"""Drawing resamples and folds, and running batches of them on all cores."""

import os
import threading
from collections import deque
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
_running = threading.local()


def batch_size(cohort: Cohort) -> int:
    """Set by the rows alone, so that the number of cores cannot change a result."""
    return max(1, min(50, _CELLS_IN_A_BATCH // len(cohort)))


def draw_resamples(cohort: Cohort, count: int, random: np.random.Generator) -> Floats:
    """How many times each row is drawn, for each of `count` bootstrap resamples."""
    size = cohort.unit_count
    drawn = np.empty((count, size))
    for index, picks in enumerate(random.integers(size, size=(count, size))):
        drawn[index] = np.bincount(picks, minlength=size)
    return drawn if cohort.patients is None else drawn[:, cohort.patients]


def stratified_order(
    cohort: Cohort, random: np.random.Generator, weights: Floats | None = None
) -> Ints:
    """The patients that have weight, with like outcomes together and otherwise at random."""
    units = cohort.units
    sizes = np.bincount(units)
    keys: list[Floats] = [random.random(len(sizes)), np.bincount(units, cohort.outcomes) / sizes]
    if cohort.numeric:  # By tenths, or each repeat would deal the same folds.
        keys[1] = np.quantile(keys[1], np.arange(1, 10) / 10).searchsorted(keys[1]) + 0.0
    order = np.lexsort(keys)
    return order if weights is None else order[np.bincount(units, weights)[order] > 0]


def deal_folds(
    cohort: Cohort, count: int, random: np.random.Generator, weights: Floats | None = None
) -> Ints:
    """Each row's fold. Outcomes are shared out evenly, and a patient's rows stay together."""
    order = stratified_order(cohort, random, weights)
    folds = np.zeros(cohort.unit_count, dtype=int)
    folds[order] = np.arange(len(order)) % count
    return folds[cohort.units]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def run_batches(
    work: Callable[[Batch], Result], batches: Sequence[Batch], progress: Progress
) -> list[Result]:
    """Inside another such run, the cores are already taken, and it keeps to its own thread."""
    results: dict[int, Result] = {}
    waiting, watch = iter(range(len(batches))), getattr(_running, "watch", None)

    def drain() -> None:
        def report() -> None:
            progress(len(results) / len(batches))

        _running.watch = watch or report
        try:
            for index in waiting:
                _running.watch()  # The outer run's too, so that Cancel reaches in here.
                results[index] = work(batches[index])
        finally:
            _running.watch = watch
            deque(waiting, maxlen=0)  # After a failure, the other threads stop too.

    if watch:
        drain()
    else:
        # Threads, because a process pool would start the frozen program again. The matrices are
        # too small for BLAS's own threads to help.
        workers = max(1, min(os.cpu_count() or 1, 8, len(batches)))
        with _libraries().limit(limits=1):
            Parallel(workers, prefer="threads")(delayed(drain)() for _ in range(workers))
    return [results[index] for index in range(len(batches))]


def share_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stage of a job."""
    return lambda done: progress(start + done * (end - start))
