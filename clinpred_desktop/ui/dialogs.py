"""The frame that every dialog shares, and asking for files."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.widgets import STRETCH, Banner, Item, button, column, label, row

WORKBOOK = "Excel workbook (*.xlsx)"
MODEL = "ClinPred model (*.clinpred)"


class Dialog(QDialog):
    """Shown with `open`, never `exec`, so that the lock screen can hide it and bring it back."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.addActions(parent.window().actions())  # So that Ctrl+L locks from a dialog too.
        self.problem = Banner()

    def lay_out(
        self, *body: Item, action: str = "", width: int = 460, beside: tuple[Item, ...] = ()
    ) -> None:
        """The `action` button calls `submit`."""
        self.cancel = button("Cancel" if action else "Close", self.reject)
        self.primary = button(action, lambda: self.attempt(self.submit), "primary")
        buttons = row(*beside, STRETCH, self.cancel, *([self.primary] if action else []))
        title = label(self.windowTitle(), "title")
        layout = column(title, *body, self.problem, 4, buttons, spacing=12, margin=22)
        self.setLayout(layout)
        self.primary.setDefault(bool(action))
        if width:
            layout.addStrut(width - 44)
            layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        else:
            room = self.screen().availableGeometry()
            self.resize(min(1160, room.width() - 60), min(760, room.height() - 70))

    def submit(self) -> None:
        self.accept()

    def attempt(self, action: Callable[[], object]) -> None:
        self.problem.say()
        try:
            action()
        except UserError as error:
            self.problem.say(error)


def confirm(
    parent: QWidget, title: str, text: str, action: str, then: Callable[[], object]
) -> None:
    dialog = Dialog(parent, title)
    dialog.lay_out(label(text), action=action)
    dialog.cancel.setDefault(True)  # A stray Enter must not discard or approve anything.
    dialog.accepted.connect(then)
    dialog.open()


def _documents() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(folder) if Path(folder).is_dir() else Path.home()


def ask_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", f"{kinds};;All files (*)")
    return Path(name) if name else None


def ask_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    safe = "".join(letter if letter.isalnum() or letter in " .,()-_" else "-" for letter in name)
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(_documents() / safe), kinds)
    if not chosen:
        return None
    if f"*{Path(chosen).suffix.lower()})" in kinds:
        return Path(chosen)
    suffix = (kind or kinds).partition("*")[2].partition(")")[0]
    # The dialog did not ask about replacing this longer name, so an unused one is found.
    paths = (Path(f"{chosen}{f' ({n})' if n > 1 else ''}{suffix}") for n in range(1, 10_000))
    return next(path for path in paths if not path.exists())


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None
