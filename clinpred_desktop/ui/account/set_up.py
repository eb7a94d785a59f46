"""The one dialog that starts a clinic's casebook."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from clinpred_desktop.casebook.keys import new_recovery_code, plain_code
from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.account.entry import EntryDialog, NewPassphrase
from clinpred_desktop.ui.account.gate import sign_in
from clinpred_desktop.ui.dialogs import ask_folder
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    button,
    centred,
    column,
    label,
    line_edit,
    panel,
    row,
    titled,
)
from clinpred_desktop.workflows.clinic import machine_folder


class SetUpDialog(EntryDialog):
    def __init__(self, parent: QWidget, session: Session, then: Callable[[], object]) -> None:
        super().__init__(parent, session, then, "Set up the casebook")
        self.name = line_edit("Your name", "As it should appear on records")
        self.passphrase = NewPassphrase()
        self.code = centred(new_recovery_code(), "code")
        self.typed_code = line_edit("Recovery code", "Type it back, from what you wrote")
        self.shared = QCheckBox("Share it with everyone who uses this computer")
        self.folder = line_edit("Shared folder", text=str(machine_folder()))
        self.folder.setMaxLength(1000)
        place = panel(row((self.folder, 1), button("Choose…", self._choose_folder)))
        place.hide()
        self.shared.toggled.connect(place.setVisible)
        keep = (
            "Write this down and keep it somewhere safe. It is shown only once, and is the only "
            "way in if the passphrases are lost."
        )
        self.lay_out(
            label(
                "Records are encrypted and stay on this computer. You will be the lead, "
                "who adds colleagues and approves models.",
                "muted",
            ),
            row(
                (titled("Your name", self.name), 1),
                (titled("PIN for this shift", self.pin), 1),
                spacing=12,
            ),
            self.passphrase.layout(),
            column(
                label("Recovery code", "strong"),
                label(keep, "hint"),
                self.code,
                self.typed_code,
                spacing=6,
            ),
            column(self.shared, place, spacing=4),
            action="Set up",
            width=560,
            beside=(
                button("Join an existing casebook…", lambda: self.attempt(self._join), "link"),
            ),
        )
        self.name.setFocus()

    def submit(self) -> None:
        name, passphrase, code = self.name.text(), self.passphrase.checked(), self.code.text()
        if plain_code(self.typed_code.text()) != plain_code(code):
            raise UserError("The recovery code does not match.", "Check what you wrote down.")
        shared = Path(self.folder.text().strip()) if self.shared.isChecked() else None
        if shared and not shared.is_absolute():
            raise UserError("The shared folder is not a full path.", "Pick it with Choose.")
        self.enter(lambda: self._session.clinic.set_up(name, passphrase, code, shared))

    def _choose_folder(self) -> None:
        if folder := ask_folder(self, "Folder for the casebook"):
            self.folder.setText(str(folder))

    def _join(self) -> None:
        if folder := ask_folder(self, "Folder of the casebook"):
            self._session.clinic.use_folder(folder)
            self.reject()
            sign_in(self._parent, self._session, self._then)
