"""The library, and the model that is selected in it."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model, Status
from clinpred_desktop.ui.session import Session
from clinpred_desktop.wording import local_time


class LibraryViewModel(QObject):
    changed = Signal()
    said = Signal(object, str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._job = session, session.casebook_job(self)
        self.models = session.clinic.library.models()
        self.current = self.models[0]
        session.library_changed.connect(self.refresh)

    @property
    def problems(self) -> str:
        return "\n".join(self._session.clinic.library.problems)

    def status(self, model: Model) -> Status:
        return self._session.clinic.status(model)

    @property
    def can_approve(self) -> bool:
        return not self.current.example and self.status(self.current) is Status.DRAFT

    @property
    def standing(self) -> str:
        if approval := self._session.clinic.approval(self.current):
            return f"Approved by {approval.by}, {local_time(approval.at)}"
        if self.current.example:
            return "An example. Its cases go to the practice casebook, and it cannot be approved."
        return "A draft. Every result says so until a lead approves it."

    def refresh(self) -> None:
        self.models = self._session.clinic.library.models()
        same = (m for m in self.models if m.fingerprint == self.current.fingerprint)
        self.current = next(same, self.models[0])
        self.changed.emit()

    def add_file(self, path: Path) -> None:
        try:
            self.current = self._session.clinic.library.add(model_file.load(path))
        except UserError as error:
            self.said.emit(error, "error")
            return
        self._session.library_changed.emit()
        self.said.emit(f"{self.current.title} is in the library.", "good")

    def export(self, path: Path) -> None:
        try:
            model_file.save(self.current, path)
            self.said.emit(f"Wrote {path.name}. It holds no patient rows.", "good")
        except UserError as error:
            self.said.emit(error, "error")

    def approve(self) -> None:
        model = self.current
        self._session.ask(
            self._job,
            False,
            lambda book: book.approve(model),
            lambda _: self._session.library_changed.emit(),
            lambda error: self.said.emit(error, "error"),
        )
