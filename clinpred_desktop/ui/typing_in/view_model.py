"""The model that is being typed in. It outlives its dialog, so that closing that loses nothing."""

from PySide6.QtCore import QObject, Signal

from clinpred_desktop.ui.session import Session
from clinpred_desktop.workflows.typing_in.draft import Draft, Example, Table
from clinpred_desktop.workflows.typing_in.inputs import found_inputs
from clinpred_desktop.workflows.typing_in.review import review


class DraftViewModel(QObject):
    replaced = Signal()  # Fields have changed other than by being typed in.
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.start_again()

    def start_again(self) -> None:
        self.draft = Draft(mark=self._session.mark)
        self.insist = False  # Saving has been tried, so blanks are errors.
        self._replace()

    def set(self, place: str, value: object) -> None:
        setattr(self.draft, place, value)
        self.look_again()

    def choose_form(self, form: str) -> None:
        self.draft.form = form
        self._replace()

    def take_terms(self, rows: Table, *, exponentiated: bool) -> None:
        self.draft.terms, self.draft.exponentiated = rows, exponentiated
        self._replace()

    def find_inputs(self) -> None:
        self.draft.inputs = found_inputs(self.draft)
        self._replace()

    def add_example(self) -> None:
        self.draft.examples.append(Example())
        self.look_again()

    def remove_example(self, index: int) -> None:
        del self.draft.examples[index]
        self.look_again()

    def look_again(self) -> None:
        self.review = review(self.draft)
        self.changed.emit()

    def _replace(self) -> None:
        self.review = review(self.draft)
        self.replaced.emit()
        self.changed.emit()
