"""Drawing resamples and folds, and running batches of them on all cores, within reach of Cancel."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
_SECONDS_BETWEEN_POLLS = 0.05
# On less data than this, threads spend longer waiting for the interpreter than they save.
_FEWEST_CELLS_FOR_THREADS = 5000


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
    present = np.bincount(units, weights) > 0
    strata: Floats = np.bincount(units, cohort.outcomes) / sizes
    if cohort.numeric:  # By tenths, or each repeat would deal the same folds.
        ordered = np.sort(strata[present])
        strata = ordered[len(ordered) * np.arange(1, 10) // 10].searchsorted(strata) + 0.0
    order = np.lexsort([random.random(len(sizes)), strata])
    return order[present[order]]


def deal_folds(
    cohort: Cohort, count: int, random: np.random.Generator, weights: Floats | None = None
) -> Ints:
    """Each row's fold. Outcomes are shared out evenly, and a patient's rows stay together."""
    order = stratified_order(cohort, random, weights)
    folds = np.zeros(cohort.unit_count, dtype=int)
    folds[order] = np.arange(len(order)) % count
    return folds[cohort.units]


class _Watch:
    """A job's progress, which can be asked again by code that does not know how far it is."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._done, self._due = progress, 0.0, 0.0

    def report(self, done: float) -> None:
        self._done, self._due = done, time.monotonic() + _SECONDS_BETWEEN_POLLS
        self._progress(done)

    def poll(self) -> None:
        if time.monotonic() >= self._due:
            self.report(self._done)


class _Thread(threading.local):
    watch: _Watch | None = None
    alone = False  # Whether it is to start no others.


_thread = _Thread()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _set(watch: _Watch | None, *, alone: bool) -> Iterator[None]:
    before = _thread.watch, _thread.alone
    _thread.watch, _thread.alone = watch, alone
    try:
        yield
    finally:
        _thread.watch, _thread.alone = before


@contextmanager
def job(progress: Progress, cells: int = _FEWEST_CELLS_FOR_THREADS) -> Iterator[Progress]:
    """Gives the progress to report to. Inside another job, it changes nothing."""
    if _thread.watch:
        yield progress
        return
    watch = _Watch(progress)
    # BLAS's own threads do not help with matrices this narrow, and would reorder its sums.
    with _libraries().limit(limits=1), _set(watch, alone=cells < _FEWEST_CELLS_FOR_THREADS):
        yield watch.report


def checkpoint() -> None:
    """Raises Cancelled if the job has been. Cheap enough for each step of any long loop."""
    if _thread.watch:
        _thread.watch.poll()


def run_batches(
    work: Callable[[Batch], Result], batches: Sequence[Batch], progress: Progress
) -> list[Result]:
    """Inside another such run, the cores are already taken, and it keeps to its own thread."""
    results: dict[int, Result] = {}
    waiting = iter(range(len(batches)))

    def drain(watch: _Watch | None, report: Progress, *, alone: bool) -> None:
        try:
            with _set(watch, alone=alone):
                for index in waiting:
                    report(len(results) / len(batches))
                    checkpoint()
                    results[index] = work(batches[index])
        finally:
            deque(waiting, maxlen=0)  # After a failure, the other threads stop too.

    with job(progress) as report:
        helpers = 0 if _thread.alone else min(os.cpu_count() or 1, 8, len(batches)) - 1
        if helpers < 1:
            drain(_thread.watch, report, alone=_thread.alone)
        else:
            # Threads, because a process pool would start the frozen program again.
            threads = Parallel(helpers + 1, prefer="threads", return_as="generator")
            others = threads([delayed(drain)(_thread.watch, report, alone=True)] * helpers)
            try:
                drain(_thread.watch, report, alone=True)
            finally:
                list(others)  # Waits for them, and raises what they raised.
    return [results[index] for index in range(len(batches))]


def share_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stage of a job."""
    return lambda done: progress(start + done * (end - start))
