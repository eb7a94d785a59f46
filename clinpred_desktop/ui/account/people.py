"""A lead adds a colleague."""

from PySide6.QtWidgets import QCheckBox, QWidget

from clinpred_desktop.ui.account.entry import NewPassphrase
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import label, line_edit, titled


class PeopleDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "People")
        self._session, self._job = session, session.casebook_job(self)
        self.people = label()
        self.name = line_edit("Name", "As it should appear on records")
        self.passphrase = NewPassphrase()
        self.lead = QCheckBox("Also a lead, who may add people and approve models")
        self.lay_out(
            self.people,
            label("Add a colleague", "heading"),
            titled("Name", self.name),
            self.passphrase.layout(),
            label("Let them type it themselves, so that only they know it.", "hint"),
            self.lead,
            action="Add",
            width=500,
        )
        self.cancel.setText("Close")
        self._list_people()

    def submit(self) -> None:
        name, passphrase, lead = self.name.text(), self.passphrase.checked(), self.lead.isChecked()
        if not self._job.busy:
            self._session.ask(
                self._job,
                False,
                lambda book: book.add_person(name, passphrase, lead=lead),
                self._added,
                self.problem.say,
            )

    def _added(self, _: None) -> None:
        self.problem.say(f"{self.name.text().strip()} can now sign in.", "good")
        for field in (self.name, self.passphrase.first, self.passphrase.again):
            field.clear()
        self.lead.setChecked(False)
        self._list_people()

    def _list_people(self) -> None:
        people = self._session.clinic.people()
        self.people.setText(", ".join(p.name + (" (lead)" if p.lead else "") for p in people))
