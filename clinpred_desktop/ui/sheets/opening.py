"""The ways to bring a sheet in."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.spreadsheets.sources import SUFFIXES, Pasted
from clinpred_desktop.ui.dialogs import ask_open
from clinpred_desktop.ui.sheets.view_model import SheetViewModel


def ask_sheet(parent: QWidget) -> Path | None:
    kinds = f"Spreadsheets and data files ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
    return ask_open(parent, "Open a spreadsheet", kinds)


def choose_file(parent: QWidget, sheet: SheetViewModel) -> None:
    if path := ask_sheet(parent):
        sheet.open(path)


def paste(sheet: SheetViewModel) -> None:
    text = QGuiApplication.clipboard().text()
    if text.strip():
        sheet.open(Pasted(text))
    else:
        sheet.failed.emit(
            UserError("The clipboard holds no cells.", "Copy a range, with its header.")
        )
