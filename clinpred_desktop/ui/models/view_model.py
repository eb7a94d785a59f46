"""The library, and the model that is selected in it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from clinpred_desktop.casebook.records import Approval
from clinpred_desktop.errors import UserError
from clinpred_desktop.library.library import matching, parent_of, relatives
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.ui.jobs import Failed
from clinpred_desktop.ui.session import Session
from clinpred_desktop.wording import count


class LibraryViewModel(QObject):
    changed = Signal()
    said = Signal(object, str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._job = session, session.casebook_job(self)
        self._reading = session.casebook_job(self)
        self.words = ""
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
            status = approval.text
        here = (
            f"{clinic.checked_here(model)}, on {count(check.rows, 'row')}. {check.verdict}"
            if check
            else "Not yet validated on your patients."
        )
        return [("Status", status), ("Here", here)]

    @property
    def versions(self) -> list[tuple[str, Model]]:
        """Its relatives, each with a line that says what it is."""
        found = []
        for other in relatives(self.current, self._session.clinic.library.models()):
            parent = other.provenance.parent
            words = [other.title, self.status(other).text]
            words += ["its parent"] * (other.fingerprint == parent_of(self.current))
            words += [f"made by {parent.change}"] if parent else []
            found.append((" · ".join(words), other))
        return found

    def read_decisions(self, show: Callable[[str], object]) -> None:
        """The log is in the casebook, so it needs someone to be signed in."""
        self._reading.cancel()
        fingerprint = self.current.fingerprint

        def listed(decisions: list[Approval]) -> None:
            show("\n".join(decision.text for decision in reversed(decisions)) or "None yet.")

        if self._session.user:
            self._session.ask(
                self._reading,
                False,
                lambda book: book.statuses(fingerprint),
                listed,
                lambda error: show(str(error)),
            )
        elif self._session.clinic.approval(self.current):
            show("Sign in to see every decision about it.")
        else:
            show("None yet.")

    @property
    def is_removable(self) -> bool:
        """So far as can be told without the casebook."""
        clinic = self._session.clinic
        return clinic.library.is_own(self.current) and clinic.approval(self.current) is None

    def remove(self) -> None:
        clinic, model = self._session.clinic, self.current

        def failed(error: UserError) -> None:
            self.said.emit(error, "error")

        def go_on(used: bool) -> None:
            try:
                clinic.remove_draft(model, used=used)
            except UserError as error:
                failed(error)
                return
            self._session.library_changed.emit()
            self.said.emit(f"{model.title} has been removed.", "good")

        if clinic.is_set_up:
            self._session.ask(
                self._job, False, lambda book: book.has_used(model.fingerprint), go_on, failed
            )
        else:
            go_on(False)

    def show(self, model: Model) -> None:
        self.current = model
        self.search("")

    def search(self, words: str) -> None:
        self.words = words
        if words and (found := matching(self._session.clinic.library.models(), words)):
            self.current = found[0]
        self.refresh()

    def refresh(self) -> None:
        found = matching(self._session.clinic.library.models(), self.words)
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
        self.words = ""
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
