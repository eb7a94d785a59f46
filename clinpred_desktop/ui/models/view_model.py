"""The library, and the model that is selected in it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.library import matching
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.ui.jobs import Failed
from clinpred_desktop.ui.session import Session
from clinpred_desktop.wording import count, local_time


class LibraryViewModel(QObject):
    changed = Signal()
    said = Signal(object, str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._job = session, session.casebook_job(self)
        self._words = ""
        self.current = session.clinic.library.open(session.settings.last_model)
        self.refresh()
        session.library_changed.connect(self.refresh)

    @property
    def problems(self) -> str:
        return "\n".join(self._session.clinic.library.problems)

    def status(self, model: Model) -> Status:
        return self._session.clinic.status(model)

    def is_favourite(self, model: Model) -> bool:
        return model.name in self._session.settings.favourites

    @property
    def moves(self) -> list[Status]:
        """What a lead can make of the current model."""
        wanted = () if self.current.example else (Status.APPROVED, Status.SUSPENDED, Status.RETIRED)
        return [status for status in wanted if status is not self.status(self.current)]

    @property
    def standing(self) -> list[tuple[str, str]]:
        clinic, model = self._session.clinic, self.current
        if model.example:
            return [
                (
                    "Status",
                    "An example. Its cases go to the practice casebook, and it cannot be approved.",
                )
            ]
        status, check = (
            "A draft. Every result says so until a lead approves it.",
            clinic.library.local_check(model),
        )
        if approval := clinic.approval(model):
            status = (
                f"{approval.status.text} by {approval.by}, {local_time(approval.at)}. "
                f"{approval.reason}"
            ).strip()
        here = (
            f"{clinic.checked_here(model)}, on {count(check.rows, 'row')}. {check.verdict}"
            if check
            else "Not yet validated on your patients."
        )
        return [("Status", status), ("Here", here)]

    def search(self, words: str) -> None:
        self._words = words
        self.refresh()

    def refresh(self) -> None:
        found = matching(self._session.clinic.library.models(), self._words)
        self.models = sorted(found, key=lambda model: not self.is_favourite(model))
        same = (m for m in self.models if m.fingerprint == self.current.fingerprint)
        self.current = next(same, self.models[0] if self.models else self.current)
        self.changed.emit()

    def toggle_favourite(self) -> None:
        self._session.remember(
            favourites=sorted({*self._session.settings.favourites} ^ {self.current.name})
        )
        self._session.library_changed.emit()

    def add(self, make: Callable[[], Model]) -> None:
        try:
            self.current = self._session.clinic.library.add(make())
        except UserError as error:
            self.said.emit(error, "error")
            return
        self._words = ""
        self._session.library_changed.emit()
        self.said.emit(f"{self.current.title} is in the library.", "good")

    def export(self, path: Path) -> None:
        try:
            model_file.save(self.current, path)
            self.said.emit(f"Wrote {path.name}. It holds no patient rows.", "good")
        except UserError as error:
            self.said.emit(error, "error")

    def set_status(
        self, status: Status, reason: str, done: Callable[[], object], failed: Failed
    ) -> None:
        model = self.current

        def logged(_: None) -> None:
            self._session.library_changed.emit()
            done()

        self._session.ask(
            self._job, False, lambda book: book.set_status(model, status, reason), logged, failed
        )
