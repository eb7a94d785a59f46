"""Audit: find a case, and see it as it was shown."""

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTableView, QWidget

from clinpred_desktop.ui.account.gate import sign_in
from clinpred_desktop.ui.audit.case_dialog import CaseDialog
from clinpred_desktop.ui.audit.view_model import PAGE, TITLES, AuditViewModel
from clinpred_desktop.ui.report.table import TextRows, fit_columns, plain_look
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Segments,
    button,
    caption,
    card,
    centred,
    column,
    emblem,
    label,
    line_edit,
    panel,
    row,
)

_CLINIC, _PRACTICE = "Clinic", "Practice"


class AuditView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.audit = audit = AuditViewModel(session, self)
        self.book = Segments("Casebook", [_CLINIC, _PRACTICE])
        self.book.setFixedWidth(190)
        self.book.picked.connect(self._pick_book)
        self._marked = label("Practice cases, with invented IDs", "chip-warning")
        self.search = line_edit("Search", "Search by patient, clinician, model, reason or note")
        self.search.setClearButtonEnabled(True)
        self.search.setFixedWidth(380)
        self.search.textChanged.connect(self._filter)
        self.only_overrides = QCheckBox("Overrides only")
        self.only_overrides.toggled.connect(self._filter)

        self.table = QTableView()
        self.table.setAccessibleName("Recorded cases")
        plain_look(self.table)
        self.table.verticalHeader().setDefaultSectionSize(34)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.rows = TextRows(self, TITLES)
        self.table.setModel(self.rows)
        self.table.activated.connect(self._reopen)
        self._empty_title, self._empty_text = centred("", "heading"), centred("", "muted")
        self.sign_in = button("", lambda: sign_in(self, session), "primary")
        empty = column(
            STRETCH,
            emblem("clipboard-list"),
            self._empty_title,
            self._empty_text,
            6,
            row(STRETCH, self.sign_in, STRETCH),
            STRETCH,
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(panel(empty))

        self._problem, self._tally = Banner(), caption("")
        self.older = button(
            "Show older cases", lambda: audit.search(len(audit.cases) + 5 * PAGE), "link"
        )
        self.open = button(
            "Open the case", lambda: self._reopen(self.table.currentIndex()), "primary"
        )
        header = row(
            caption("Audit", "title"),
            12,
            self.book,
            self._marked,
            STRETCH,
            self.only_overrides,
            8,
            self.search,
        )
        footer = row(self._tally, self.older, STRETCH, self.open)
        self.setLayout(
            column(
                header,
                self._problem,
                (card(self._pages, margin=10), 1),
                footer,
                spacing=10,
                margin=12,
            )
        )
        self.setFocusProxy(self.search)
        audit.changed.connect(self._show)
        self._show()
        audit.search()

    @property
    def shows_patients(self) -> bool:
        return bool(self.search.text())

    def _pick_book(self, name: str) -> None:
        self.audit.practice = name == _PRACTICE
        self.audit.search()

    def _filter(self) -> None:
        self.audit.text, self.audit.only_overrides = (
            self.search.text(),
            self.only_overrides.isChecked(),
        )
        self.audit.search()

    def _reopen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.audit.reopen(index.row(), lambda case, model: CaseDialog(self, case, model).open())

    def _show(self) -> None:
        audit = self.audit
        self.book.select(_PRACTICE if audit.practice else _CLINIC)
        self._marked.setVisible(audit.practice)
        self._problem.say(audit.problem)
        self.rows.set_rows(audit.rows)
        fit_columns(self.table)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.selectRow(0)
        self._pages.setCurrentIndex(0 if audit.cases else 1)
        self._tally.setText(audit.tally if audit.cases else "")
        self.older.setVisible(audit.more)
        self.open.setEnabled(bool(audit.cases))
        self.sign_in.setVisible(audit.needs_sign_in)
        self.sign_in.setText("Sign in" if self._session.clinic.is_set_up else "Set up the casebook")
        if audit.needs_sign_in:
            self.search.clear()
            title, text = "The casebook is locked", "Sign in to see the clinic's cases."
        elif audit.text or audit.only_overrides:
            title, text = "No case matches", "Try fewer words."
        else:
            kind = "an example model" if audit.practice else "one of your models"
            title, text = (
                "No cases yet",
                f"In Assess, enter a case with {kind}, then accept or override it.",
            )
        self._empty_title.setText(title)
        self._empty_text.setText(text)
