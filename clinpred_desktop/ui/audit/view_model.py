"""The list of recorded cases."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QObject, Signal

from clinpred_desktop.casebook.casebook import Casebook, Listed
from clinpred_desktop.casebook.records import Case
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.session import Session
from clinpred_desktop.wording import count, local_time

TITLES = "When", "Patient", "Model", "Risk", "Model's band", "Decision", "Reason", "Clinician"
PAGE = 200


class AuditViewModel(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._searching, self._opening = session.casebook_job(self), session.casebook_job(self)
        self.practice = not session.clinic.is_set_up
        self.text, self.only_overrides = "", False
        self.cases: list[Listed] = []
        self.more = False
        self.problem: UserError | None = None
        session.recorded.connect(self.search)
        session.user_changed.connect(self._follow_user)

    @property
    def needs_sign_in(self) -> bool:
        return not self.practice and self._session.user is None

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [
            (
                local_time(datetime.fromisoformat(c.at)),
                c.patient,
                c.model,
                c.risk,
                c.band,
                c.decision,
                c.reason,
                c.clinician,
            )
            for c in self.cases
        ]

    @property
    def tally(self) -> str:
        if self.more:
            return f"The newest {len(self.cases):,} cases"
        return (
            f"{count(len(self.cases), 'case')}, "
            f"{sum(c.overridden for c in self.cases):,} overridden"
        )

    def search(self, most: int = PAGE) -> None:
        if self.needs_sign_in:
            self._searching.cancel()
            self._show([], most)
            return
        text, only = self.text, self.only_overrides
        self._session.ask(
            self._searching,
            self.practice,
            lambda book: book.search(text, overridden=only, most=most + 1),
            lambda cases: self._show(cases, most),
            self._fail,
        )

    def reopen(self, row: int, show: Callable[[Case, Model], object]) -> None:
        case_id = self.cases[row].id

        def fetch(book: Casebook) -> tuple[Case, Model]:
            case = book.case(case_id)
            return case, book.model(case.assessment.model)

        self._session.ask(
            self._opening, self.practice, fetch, lambda found: show(*found), self._fail
        )

    def _follow_user(self) -> None:
        self.practice = self.practice and self._session.user is None
        self.search()

    def _show(self, cases: list[Listed], most: int) -> None:
        self.cases, self.more, self.problem = cases[:most], len(cases) > most, None
        self.changed.emit()

    def _fail(self, error: UserError) -> None:
        self.cases, self.problem = [], error
        self.changed.emit()
