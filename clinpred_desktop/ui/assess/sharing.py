"""Copying, printing and saving a case, wherever it is shown."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import write_atomically
from clinpred_desktop.ui.dialogs import ask_save
from clinpred_desktop.ui.widgets import button, menu_button, row

if TYPE_CHECKING:
    from PySide6.QtPrintSupport import QPrinter

    from clinpred_desktop.reports.case_page import CasePage


class SharingButtons(QWidget):
    def __init__(self, page: Callable[[], "CasePage"], say: Callable[[object, str], None]) -> None:
        super().__init__()
        self._page, self._say = page, say
        self.copy = button("Copy note", self._copy, icon="copy", keys="Ctrl+Shift+C")
        actions = {"Print…\tCtrl+P": self._choose_printer, "Save as PDF…": self._save_pdf}
        self.print = menu_button("Print", "printer", {**actions})
        QShortcut(QKeySequence.StandardKey.Print, self, self._choose_printer)
        self.setLayout(row(self.copy, self.print))

    def print_on(self, printer: "QPrinter") -> None:
        if not self._page().print_on(printer):
            self._say("The printer did not take the page. Check it, or save a PDF.", "error")

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._page().note())
        self._say("The note is ready to paste.", "info")

    def _choose_printer(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        if QPrintDialog(printer, self).exec():
            self.print_on(printer)

    def _save_pdf(self) -> None:
        page = self._page()
        # The patient's ID stays out of the name, which lists of recent files would keep.
        if path := ask_save(self, "Save as PDF", "Risk assessment.pdf", "PDF (*.pdf)"):
            try:
                write_atomically(path, page.pdf())
                self._say(f"Wrote {path.name}.", "info")
            except UserError as error:
                self._say(error, "error")
