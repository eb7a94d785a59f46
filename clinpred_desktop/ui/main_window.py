"""The window: a rail of four places, which are built when they are first visited."""

from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeySequence,
    QShortcut,
)
from PySide6.QtWidgets import QButtonGroup, QMainWindow, QMenu, QStackedWidget, QToolButton

from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui import theme
from clinpred_desktop.ui.account.lock import IdleLock
from clinpred_desktop.ui.account.menu import fill_account_menu
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import STRETCH, column, emblem, literal, panel, row
from clinpred_desktop.workflows.importing import is_model

PLACES = {
    "Assess": "stethoscope",
    "Build": "chart-line",
    "Models": "library",
    "Audit": "clipboard-list",
}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("ClinPred")
        self.setAcceptDrops(True)
        self.session = Session(self)
        self._apply_theme()
        self.setWindowIcon(QIcon(theme.picture("clinpred", "", 64)))
        self._places: dict[str, Any] = {}
        self._stack = QStackedWidget()
        self.rail = {
            name: _rail_button(name, icon, checkable=True) for name, icon in PLACES.items()
        }
        group = QButtonGroup(self)
        for number, (name, made) in enumerate(self.rail.items(), 1):
            group.addButton(made)
            QShortcut(QKeySequence(f"Ctrl+{number}"), made, made.click)
            made.setToolTip(f"Ctrl+{number}")
            made.clicked.connect(lambda _=False, name=name: self.go(name))
        self.account = _rail_button("Account", "user-round", checkable=False)
        self.account.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        menu.aboutToShow.connect(lambda: fill_account_menu(menu, self, self.session, self.lock))
        self.account.setMenu(menu)
        items = 6, emblem("clinpred", 34), 12, *self.rail.values(), STRETCH, self.account
        rail = panel(column(*items, spacing=4, margin=7))
        rail.setObjectName("rail")
        page = panel(row(rail, (self._stack, 1), spacing=0))
        self.lock: IdleLock = IdleLock(page, self.session, self._shows_patients)
        self.setCentralWidget(self.lock)
        self.addAction("Lock", QKeySequence("Ctrl+L")).triggered.connect(self.lock.engage)
        self.session.user_changed.connect(self._show_user)
        self.session.model_wanted.connect(self._assess_with)
        self.session.replay_wanted.connect(lambda model, path: self.go("Build").replay(model, path))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.go("Assess")

    def show_fitted(self) -> None:
        room = self.screen().availableGeometry()
        self.resize(min(1366, room.width()), min(800, room.height()))
        self.showMaximized() if room.width() <= 1440 else self.show()

    def go(self, name: str) -> Any:
        if name not in self._places:
            module = import_module(f"clinpred_desktop.ui.{name.lower()}.view")
            self._places[name] = getattr(module, f"{name}View")(self.session)
            self._stack.addWidget(self._places[name])
        self.rail[name].setChecked(True)
        self._stack.setCurrentWidget(self._places[name])
        self._places[name].setFocus()
        return self._places[name]

    def open_file(self, path: Path) -> None:
        self.go("Models" if is_model(path) else "Build").open_file(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile() and not self.lock.engaged)

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        build = self._places.get("Build")
        if build and build.build.unsaved and not self.lock.engaged:
            event.ignore()
            build.unless_unsaved(self.close)
            return
        if build:
            build.build.keep_unfinished()
        self.session.close()
        super().closeEvent(event)

    def _apply_theme(self) -> None:
        theme.apply(self.session.settings.appearance)

    def _assess_with(self, model: Model) -> None:
        self.go("Assess").case.use(model)

    def _shows_patients(self) -> bool:
        return any(place.shows_patients for place in self._places.values())

    def _show_user(self) -> None:
        name = self.session.user.name if self.session.user else "Account"
        fitted = self.account.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 66)
        self.account.setText(literal(fitted))


def _rail_button(name: str, icon: str, *, checkable: bool) -> QToolButton:
    made = QToolButton()
    made.setText(name)
    made.setCheckable(checkable)
    made.setIconSize(QSize(22, 22))
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    theme.set_icon(made, icon)
    return made
