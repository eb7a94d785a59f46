"""Type in a model: its pages on the left, and its worked example always in sight."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.dialogs import Dialog, confirm
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.typing_in.example import ExamplePanel
from clinpred_desktop.ui.typing_in.page import Page
from clinpred_desktop.ui.typing_in.pages import FORMS, pages_for
from clinpred_desktop.ui.typing_in.view_model import DraftViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    button,
    caption,
    card,
    column,
    row,
    scrolling,
)


class TypeInDialog(Dialog):
    saved = Signal(object)  # The model, as it is in the library.

    def __init__(self, parent: QWidget, session: Session, typed: DraftViewModel) -> None:
        super().__init__(parent, "Type in a model")
        self._session, self._typed = session, typed
        self.form = Choice("Kind of model", FORMS)
        self.form.picked.connect(typed.choose_form)
        self.tabs = QTabWidget()
        self.pages: dict[str, Page] = {}
        self.example = ExamplePanel(typed)
        self.again = button("Start again…", self._start_again, "quiet", "rotate-ccw")
        self.onward = button("Next", self._next, icon="arrow-right")
        left = column(
            row(caption("Kind of model", "strong"), (self.form, 1), STRETCH, self.onward),
            (self.tabs, 1),
        )
        self.lay_out(
            (row((left, 1), card(self.example, width=340, margin=14), spacing=16), 1),
            action="Save to the library",
            width=0,
            beside=(self.again, caption("If you close this, it is kept until you quit.", "hint")),
        )
        self.cancel.setText("Close")
        self.primary.setDefault(False)  # Enter, after a cell, is not a wish to save.
        self.tabs.currentChanged.connect(self._show_place)
        typed.replaced.connect(self._lay_out_pages)
        typed.changed.connect(self._show_faults)
        self._lay_out_pages()
        self._show_faults()
        self._show_place()

    def submit(self) -> None:
        typed = self._typed
        if typed.review.model:
            stored = self._session.clinic.library.add(typed.review.model)
            self.accept()
            typed.start_again()
            self.saved.emit(stored)
            return
        typed.insist = True
        typed.look_again()
        fault = typed.review.faults[0]
        for at, page in enumerate(self.pages.values()):
            if fault.place in page.fields:
                self.tabs.setCurrentIndex(at)
        if fault.place == "examples":
            self.example.show_example(fault.row or 0)
            raise UserError("It cannot be saved yet.", "See the worked example.")
        raise UserError("It cannot be saved yet.", fault.text)

    def _lay_out_pages(self) -> None:
        current = max(self.tabs.currentIndex(), 0)
        self.form.select(self._typed.draft.form)
        while old := self.tabs.widget(0):
            self.tabs.removeTab(0)
            old.deleteLater()
        self.pages = {}
        for title, contents in pages_for(self._typed.draft.form).items():
            page = self.pages[title] = Page(self._typed)
            layout = column(*contents(page), STRETCH, spacing=12)
            layout.setContentsMargins(0, 14, 4, 0)
            page.setLayout(layout)
            self.tabs.addTab(scrolling(page), title)
        self.tabs.setCurrentIndex(min(current, len(self.pages) - 1))

    def _show_faults(self) -> None:
        self.problem.say()
        places = {fault.place for fault in self._typed.review.faults}
        for at, (title, page) in enumerate(self.pages.items()):
            page.show_faults()
            self.tabs.setTabText(at, title + " (to do)" * bool(places & page.fields.keys()))

    def _show_place(self) -> None:
        self.onward.setEnabled(self.tabs.currentIndex() < self.tabs.count() - 1)

    def _next(self) -> None:
        self.tabs.setCurrentIndex(self.tabs.currentIndex() + 1)

    def _start_again(self) -> None:
        text = "Everything that you have typed here will be cleared."
        confirm(self, "Start again?", text, "Clear it", self._typed.start_again)
