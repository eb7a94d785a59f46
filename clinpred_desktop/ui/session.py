"""What every place shares: the clinic, the preferences, and who is signed in."""

import hmac
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLocale, QObject, Signal

from clinpred_desktop.casebook.records import Person
from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.jobs import Failed, Job, Result, Workers
from clinpred_desktop.values import DecimalMark
from clinpred_desktop.wording import count
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.settings import Settings

if TYPE_CHECKING:
    from clinpred_desktop.casebook.casebook import Casebook

PIN_TRIES = 3
SHIFT_SECONDS = 12 * 3600


class Pin:
    """Kept in memory only, so that there is nothing on the disk to guess against."""

    def __init__(self, digits: str) -> None:
        if digits and not (digits.isdecimal() and 4 <= len(digits) <= 8):
            raise UserError("A PIN is 4 to 8 digits.", "Type one, or leave it empty.")
        self._digits, self._tries = digits, PIN_TRIES
        self._expires = time.time() + SHIFT_SECONDS  # Not monotonic, which stops during sleep.

    @property
    def usable(self) -> bool:
        return bool(self._digits) and self._tries > 0 and time.time() < self._expires

    def check(self, typed: str) -> None:
        if self.usable and hmac.compare_digest(typed.encode(), self._digits.encode()):
            self._tries = PIN_TRIES
            return
        self._tries -= 1
        if not self.usable:
            raise UserError("The PIN can no longer be used.", "Sign in with your passphrase.")
        raise UserError("That PIN is not right.", f"{count(self._tries, 'try', 'tries')} left.")


class Session(QObject):
    user_changed = Signal()
    library_changed = Signal()
    recorded = Signal()
    model_wanted = Signal(object)  # To assess with.
    replay_wanted = Signal(object, object)  # A model, and the file to fit its recipe to.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.clinic = Clinic()
        self.settings = Settings.read(self.clinic.home)
        self.workers = Workers(self)
        self.mark: DecimalMark = "," if QLocale().decimalPoint() == "," else "."
        self.pin = Pin("")
        self._book: Casebook | None = None
        self._practice: Casebook | None = None

    @property
    def user(self) -> Person | None:
        return self._book.user if self._book else None

    def remember(self, **changes: Any) -> None:
        if any(getattr(self.settings, name) != value for name, value in changes.items()):
            self.settings = self.settings.replace(**changes)
            self.workers.casebook.submit(self.settings.write, self.clinic.home)

    def job(self, parent: QObject) -> Job:
        return Job(self.workers, parent)

    def casebook_job(self, parent: QObject) -> Job:
        return Job(self.workers, parent, self.workers.casebook)

    def ask(
        self,
        job: Job,
        practice: bool,
        work: Callable[["Casebook"], Result],
        done: Callable[[Result], object],
        failed: Failed,
    ) -> None:
        """Have a `casebook_job` do some work with the practice casebook, or with the real one."""
        real = self._book

        def opened() -> "Casebook":
            if practice:
                self._practice = self._practice or self.clinic.practice_casebook()
                return self._practice
            if real is None:
                raise UserError("Nobody is signed in.", "Sign in and try again.")
            return real

        job.start(lambda _: work(opened()), done, failed)

    def admit(self, book: "Casebook | None", pin: Pin) -> None:
        """Take over a casebook that someone has signed in to. None signs out."""
        if self._book:
            self.workers.casebook.submit(self._book.close)
        self._book, self.pin = book, pin
        if self.user:
            self.remember(last_person=self.user.id)
        self.user_changed.emit()
        self.library_changed.emit()

    def sign_out(self) -> None:
        self.admit(None, Pin(""))

    def close(self) -> None:
        self.workers.close()
        for book in (self._book, self._practice):
            if book:
                book.close()
        self._book = self._practice = None
