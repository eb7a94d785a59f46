"""Work off the GUI thread, with progress and Cancel."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QProgressBar, QWidget
from shiboken6 import isValid

from clinpred_desktop.errors import Cancelled, Progress, UserError
from clinpred_desktop.ui.widgets import button, caption, row

Result = TypeVar("Result")
Failed = Callable[[UserError], object]


class Workers(QObject):
    """Owns the threads, and outlives every job, so that no signal comes from a deleted object."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.general = ThreadPoolExecutor(4)
        self.casebook = ThreadPoolExecutor(1)  # One writer.
        self.closing = Event()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have `call` made on the GUI thread."""
        self._posted.emit(call)

    def close(self) -> None:
        self.closing.set()
        self.general.shutdown(cancel_futures=True)
        self.casebook.shutdown()  # A write that has been asked for is never dropped.

    @Slot(object)
    def _call(self, call: Callable[[], object]) -> None:
        if not self.closing.is_set():
            call()


class Job(QObject):
    """One kind of work. Starting it again cancels the last run and drops that run's result."""

    busy_changed = Signal(bool)
    progressed = Signal(float)

    def __init__(self, workers: Workers, parent: QObject, pool: Executor | None = None) -> None:
        super().__init__(parent)
        self._workers, self._pool = workers, pool or workers.general
        self._stop: Event | None = None

    @property
    def busy(self) -> bool:
        return self._stop is not None

    def start(
        self, work: Callable[[Progress], Result], done: Callable[[Result], object], failed: Failed
    ) -> None:
        if self._workers.closing.is_set():  # A field may still report its edit as it loses focus.
            return
        if self._stop:
            self._stop.set()
        self._stop = stop = Event()
        workers, shown = self._workers, 0.0

        def announce(share: float) -> None:
            if self._is_current(stop):
                self.progressed.emit(share)

        def progress(share: float) -> None:
            nonlocal shown
            if stop.is_set() or workers.closing.is_set():
                raise Cancelled
            if abs(share - shown) >= 0.02:
                shown = share
                workers.post(partial(announce, share))

        def deliver(future: Future[Result]) -> None:
            if not self._is_current(stop):
                return
            self.cancel()
            try:
                result = future.result()
            except UserError as error:
                failed(error)
            else:
                done(result)

        self.busy_changed.emit(True)
        future = self._pool.submit(work, progress)
        future.add_done_callback(lambda finished: workers.post(partial(deliver, finished)))

    def cancel(self) -> None:
        if self._stop:
            self._stop.set()
            self._stop = None
            self.busy_changed.emit(False)

    def _is_current(self, stop: Event) -> bool:
        """Checked on the GUI thread, so that a late result cannot slip in."""
        return isValid(self) and not stop.is_set()


class JobBar(QWidget):
    """Shows itself while its job runs."""

    def __init__(self, job: Job, text: str) -> None:
        super().__init__()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel = button("Cancel", job.cancel, "link")
        self.setLayout(row(caption(text), self._bar, self.cancel))
        self.hide()
        job.busy_changed.connect(self._show_busy)
        job.progressed.connect(self._show_share)

    def _show_busy(self, busy: bool) -> None:
        self._bar.setRange(0, 0)
        self.setVisible(busy)

    def _show_share(self, share: float) -> None:
        self._bar.setRange(0, 100)
        self._bar.setValue(round(100 * share))
