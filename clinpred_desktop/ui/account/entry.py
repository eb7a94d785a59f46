"""What the dialogs that let someone in have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QWidget

from clinpred_desktop.casebook.casebook import Casebook
from clinpred_desktop.casebook.keys import SHORTEST_PASSPHRASE, check_passphrase
from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.session import Pin, Session
from clinpred_desktop.ui.widgets import line_edit, row, titled


class NewPassphrase:
    def __init__(self) -> None:
        self.first = line_edit(
            "Passphrase", f"{SHORTEST_PASSPHRASE} characters or more", secret=True
        )
        self.again = line_edit("Passphrase again", secret=True)

    def layout(self) -> QHBoxLayout:
        return row(
            (titled("Passphrase", self.first), 1),
            (titled("Passphrase again", self.again), 1),
            spacing=12,
        )

    def checked(self) -> str:
        check_passphrase(self.first.text())
        if self.first.text() != self.again.text():
            raise UserError("The two passphrases differ.", "Type them again.")
        return self.first.text()


class EntryDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, then: Callable[[], object], title: str
    ) -> None:
        super().__init__(parent, title)
        self._parent, self._session, self._then = parent, session, then
        self._job = session.casebook_job(self)
        self._job.busy_changed.connect(self._show_busy)
        self.pin = line_edit("PIN for this shift", "Optional, 4 to 8 digits", secret=True)

    def reject(self) -> None:
        if not self._job.busy:  # A casebook that is being made cannot be unmade.
            super().reject()

    def enter(self, opening: Callable[[], Casebook]) -> None:
        pin = Pin(self.pin.text().strip())

        def admitted(book: Casebook) -> None:
            self._session.admit(book, pin)
            self.accept()
            self._then()

        self._job.start(lambda _: opening(), admitted, self.problem.say)

    def _show_busy(self, busy: bool) -> None:
        self.primary.setEnabled(not busy)
