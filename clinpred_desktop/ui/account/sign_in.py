"""Signing in, and what to do when a passphrase or the casebook itself is lost."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clinpred_desktop.casebook.casebook import Casebook
from clinpred_desktop.casebook.doorplate import DATABASE
from clinpred_desktop.casebook.log import missing
from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.account.entry import EntryDialog, NewPassphrase
from clinpred_desktop.ui.dialogs import Dialog, ask_folder
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import Choice, button, label, line_edit, titled
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed

_PIN_HINT = "Unlocks the window after it has been idle, for up to 12 hours."


class SignInDialog(EntryDialog):
    def __init__(self, parent: QWidget, session: Session, then: Callable[[], object]) -> None:
        super().__init__(parent, session, then, "Sign in")
        people = session.clinic.people()
        self.person = Choice("Name", [(person.name, person) for person in people])
        self.person.select(next((p for p in people if p.id == session.settings.last_person), None))
        self.passphrase = line_edit("Passphrase", secret=True)
        self.forgot = button("Use the recovery code…", self._recover, "link")
        self.lay_out(
            titled("Name", self.person),
            titled("Passphrase", self.passphrase),
            titled("PIN for this shift", self.pin, _PIN_HINT),
            action="Sign in",
            beside=(self.forgot,),
        )
        self.passphrase.setFocus()

    def submit(self) -> None:
        person, passphrase = self.person.value, self.passphrase.text()
        if person is None:
            raise UserError(
                "The list of people cannot be read.", "Use the recovery code to restore it."
            )
        self.passphrase.selectAll()
        self.enter(lambda: self._session.clinic.sign_in(person, passphrase))

    def _recover(self) -> None:
        name = self.person.currentText()
        self.reject()
        RecoveryDialog(self._parent, self._session, self._then, name).open()


class RecoveryDialog(EntryDialog):
    def __init__(
        self, parent: QWidget, session: Session, then: Callable[[], object], name: str
    ) -> None:
        super().__init__(parent, session, then, "Set a new passphrase")
        self.code = line_edit("Recovery code", "Six groups of five characters")
        self.name = line_edit("Name", text=name)
        self.passphrase = NewPassphrase()
        self.lay_out(
            label(
                "This needs the recovery code that was written down at "
                "set-up. The change is logged.",
                "muted",
            ),
            titled("Recovery code", self.code),
            titled("Name", self.name),
            self.passphrase.layout(),
            titled("PIN for this shift", self.pin, _PIN_HINT),
            action="Set and sign in",
            width=500,
        )

    def submit(self) -> None:
        code, name, passphrase = self.code.text(), self.name.text(), self.passphrase.checked()

        def recover() -> Casebook:
            book = self._session.clinic.recover(code)
            people = {fold(person.name): person for person in book.people()}
            if fold(name) not in people:
                book.close()
                names = listed([person.name for person in people.values()], "or")
                raise UserError("Nobody in the casebook has that name.", f"Use {names}.")
            book.reset_passphrase(people[fold(name)], passphrase)
            return book

        self.enter(recover)


class MissingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, found: Callable[[], object]) -> None:
        super().__init__(parent, "The casebook is missing")
        self._clinic, self._found = session.clinic, found
        self.lay_out(
            label(str(missing(self._clinic.folder / DATABASE))), action="Find it…", width=520
        )

    def submit(self) -> None:
        if folder := ask_folder(self, "Folder of the casebook"):
            self._clinic.use_folder(folder)
            self.accept()
            self._found()
